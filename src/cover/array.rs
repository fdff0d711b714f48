//! Rows stored twice: for each row its values, and for each value the rows that hold it.
//!
//! A row keeps its slot for life. A removed row leaves an empty slot for the next new one.

use crate::bits::{BLOCK_BITS, BitMatrix, Bits, Block, is_empty, ones_in_blocks};

/// How many rows hold a tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Holders {
    None,
    /// Only the row in this slot.
    One(u32),
    Many,
}

#[derive(Clone, Debug)]
pub(crate) struct Array {
    rows: BitMatrix,
    holders: BitMatrix,
    capacity: usize,
    live: Vec<u32>,
    /// By slot: its position in `live`, while it has one.
    places: Vec<u32>,
    vacant: Vec<u32>,
}

impl Array {
    /// An empty array over `values` values, with room for `capacity` rows before it reallocates.
    pub fn new(values: usize, capacity: usize) -> Self {
        Self {
            rows: BitMatrix::new(0, values),
            holders: BitMatrix::new(values, capacity),
            capacity,
            live: Vec::new(),
            places: Vec::new(),
            vacant: Vec::new(),
        }
    }

    pub fn of<'a>(
        values: usize,
        rows: impl ExactSizeIterator<Item = &'a [u64]>,
        spare: usize,
    ) -> Self {
        let mut matrix = BitMatrix::new(0, values);
        rows.for_each(|row| matrix.push(row));
        Self::with_rows(values, matrix, spare)
    }

    pub fn with_rows(values: usize, rows: BitMatrix, spare: usize) -> Self {
        let capacity = rows.len() + spare;
        Self {
            holders: rows.transposed(values, capacity),
            capacity,
            live: (0..rows.len() as u32).collect(),
            places: (0..rows.len() as u32).collect(),
            vacant: Vec::new(),
            rows,
        }
    }

    pub fn len(&self) -> usize {
        self.live.len()
    }

    pub fn values(&self) -> usize {
        self.holders.len()
    }

    pub fn capacity(&self) -> usize {
        self.capacity
    }

    /// The slots that hold a row.
    pub fn live(&self) -> &[u32] {
        &self.live
    }

    /// The number of slots that have ever held a row.
    pub fn slots(&self) -> usize {
        self.rows.len()
    }

    /// The blocks of a set of rows that are in use.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        (self.live.len() + self.vacant.len()).div_ceil(BLOCK_BITS)
    }

    #[inline(always)]
    pub fn row(&self, slot: u32) -> &[u64] {
        self.rows.set(slot)
    }

    pub fn rows(&self) -> impl ExactSizeIterator<Item = &[u64]> + Clone {
        self.live.iter().map(|&slot| self.row(slot))
    }

    /// A copy of the rows alone.
    pub fn snapshot(&self) -> BitMatrix {
        let mut copy = BitMatrix::new(0, self.values());
        self.rows().for_each(|row| copy.push(row));
        copy
    }

    /// The slots whose row holds a value.
    #[inline(always)]
    pub fn holders(&self, value: u32) -> &[u64] {
        self.holders.set(value)
    }

    /// The same as [`Self::holders`], in [`Self::blocks`] blocks.
    #[inline(always)]
    pub fn holder_blocks(&self, value: u32) -> &[Block] {
        self.holders.blocks(value, self.blocks())
    }

    /// Adds a row, which need not be full, and returns its slot.
    pub fn push(&mut self, row: &[u64]) -> u32 {
        let slot = self.open_slot();
        row.ones().for_each(|value| self.write(slot, value));
        slot
    }

    /// Adds an empty row.
    pub fn open_slot(&mut self) -> u32 {
        let slot = self.vacant.pop().unwrap_or_else(|| {
            if self.slots() == self.capacity {
                self.grow();
            }
            self.rows.push(&vec![0; self.rows.words()]);
            self.places.push(0);
            self.slots() as u32 - 1
        });
        self.places[slot as usize] = self.live.len() as u32;
        self.live.push(slot);
        slot
    }

    fn grow(&mut self) {
        self.capacity = (2 * self.capacity).max(64);
        let mut holders = BitMatrix::new(self.values(), self.capacity);
        for (value, old) in (0..).zip(self.holders.iter()) {
            holders.set_mut(value).add_all(old);
        }
        self.holders = holders;
    }

    /// Gives up the slot of a row whose values have all been erased.
    pub fn close_slot(&mut self, slot: u32) {
        let place = self.places[slot as usize];
        self.live.swap_remove(place as usize);
        if let Some(&moved) = self.live.get(place as usize) {
            self.places[moved as usize] = place;
        }
        self.vacant.push(slot);
    }

    #[inline(always)]
    pub fn write(&mut self, slot: u32, value: u32) {
        self.rows.set_mut(slot).add(value);
        self.holders.set_mut(value).add(slot);
    }

    #[inline(always)]
    pub fn erase(&mut self, slot: u32, value: u32) {
        self.rows.set_mut(slot).take(value);
        self.holders.set_mut(value).take(slot);
    }

    /// The slots whose row holds all of these values, of which there is at least one.
    #[inline(always)]
    pub fn slots_with<'a>(&'a self, tuple: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        ones_in_blocks(
            self.blocks(),
            #[inline(always)]
            move |index| {
                let mut rows = self.holder_blocks(tuple[0])[index].0;
                for &value in &tuple[1..] {
                    let other = &self.holder_blocks(value)[index].0;
                    rows = std::array::from_fn(|word| rows[word] & other[word]);
                    if tuple.len() > 6 && is_empty(&rows) {
                        break;
                    }
                }
                rows
            },
        )
    }

    #[inline]
    pub fn covers(&self, tuple: &[u32]) -> bool {
        self.slots_with(tuple).next().is_some()
    }

    #[inline]
    pub fn count(&self, tuple: &[u32]) -> Holders {
        let mut slots = self.slots_with(tuple);
        match slots.next() {
            None => Holders::None,
            Some(only) if slots.next().is_none() => Holders::One(only),
            Some(_) => Holders::Many,
        }
    }
}
