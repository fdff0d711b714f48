//! The books of the search: losses, gaps and weights.
//!
//! Between moves, for every tracked tuple: if no row holds it, it is a gap; if exactly one does,
//! its weight is part of the loss of each of that row's cells in it. Trackers report each change
//! in a tuple's count of rows, and the ledger does the sums.

use rustc_hash::FxHashMap;

use super::{Array, Holders};
use crate::logic::{Layout, Tuple};

/// The weight of an ordinary tuple.
pub(crate) const UNIT: i32 = 100;
/// More would take gigabytes, and no walk would close them.
const MAX_GAPS: usize = 2_000_000;
const MAX_EXTRA_WEIGHT: u16 = 30_000;

/// Each bit of a byte spread over a lane.
static BYTE_MASKS: [[i32; 8]; 256] = {
    let mut masks = [[0; 8]; 256];
    let mut index = 0;
    while index < 8 * 256 {
        masks[index / 8][index % 8] = -((index as i32 / 8) >> (index % 8) & 1);
        index += 1;
    }
    masks
};

/// Names a tracked tuple.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) enum Id {
    /// One of the numbers from [`Ledger::reserve`].
    Numbered(u32),
    /// A hash of its values. A collision could only mislead the search, which a scan then shows.
    Hashed(u64),
}

/// A tracked tuple that no row holds.
#[derive(Clone, Debug)]
pub(crate) struct Gap {
    pub tuple: Tuple,
    pub weight: i32,
    id: Id,
    /// Where each of its values lists it.
    places: Tuple,
    /// Where [`Ledger::open`] lists it.
    position: u32,
}

#[derive(Clone)]
pub(crate) struct Ledger<'a> {
    layout: &'a Layout,
    /// By column, then slot.
    losses: Vec<i32>,
    stride: usize,
    /// Gaps, and the places of former ones, which `unused` lists.
    gaps: Vec<Gap>,
    unused: Vec<u32>,
    open: Vec<u32>,
    gaps_by_value: Vec<Vec<u32>>,
    gaps_by_id: FxHashMap<Id, u32>,
    /// Weight on top of a tuple's own, earned by being hard to cover.
    extra_numbered: Vec<u16>,
    extra_hashed: FxHashMap<u64, u16>,
    raised: Vec<(Id, Tuple)>,
}

impl<'a> Ledger<'a> {
    pub const UNIT: i32 = UNIT;

    pub(super) fn new(layout: &'a Layout, capacity: usize) -> Self {
        // An odd number of cache lines, so that a row's cells spread over the cache.
        let stride = 16 * (capacity.div_ceil(16) | 1);
        Self {
            layout,
            losses: vec![0; layout.columns() * stride],
            stride,
            gaps: Vec::new(),
            unused: Vec::new(),
            open: Vec::new(),
            gaps_by_value: vec![Vec::new(); layout.values()],
            gaps_by_id: FxHashMap::default(),
            extra_numbered: Vec::new(),
            extra_hashed: FxHashMap::default(),
            raised: Vec::new(),
        }
    }

    /// Sets aside `count` numbers for tuples and returns the first.
    pub(super) fn reserve(&mut self, count: usize) -> u32 {
        let first = self.extra_numbered.len();
        self.extra_numbered.resize(first + count, 0);
        first as u32
    }

    /// A dense number for a cell, below [`Self::cells`].
    #[inline(always)]
    pub fn cell(&self, slot: u32, column: u32) -> usize {
        column as usize * self.stride + slot as usize
    }

    pub fn cells(&self) -> usize {
        self.losses.len()
    }

    #[inline(always)]
    pub fn loss(&self, slot: u32, column: u32) -> i32 {
        self.losses[self.cell(slot, column)]
    }

    /// Adds each slot's loss in a column to its price, for the slots in `holders`.
    #[inline(always)]
    pub fn add_losses(&self, column: u32, holders: &[u64], prices: &mut [[i32; 8]]) {
        let (losses, _) = self.losses[self.cell(0, column)..][..self.stride].as_chunks::<8>();
        let bytes: &[u8] = bytemuck::cast_slice(holders);
        let flip = if cfg!(target_endian = "big") { 7 } else { 0 };
        for (index, (prices, losses)) in prices.iter_mut().zip(losses).enumerate() {
            let byte = bytes[index ^ flip];
            let mask = &BYTE_MASKS[byte as usize];
            *prices =
                std::array::from_fn(|lane| prices[lane].wrapping_add(losses[lane] & mask[lane]));
        }
    }

    /// The sum of each slot's losses.
    pub fn row_losses(&self) -> Vec<i64> {
        let mut sums = vec![0; self.stride];
        for column in self.losses.chunks(self.stride) {
            sums.iter_mut()
                .zip(column)
                .for_each(|(sum, &loss)| *sum += i64::from(loss));
        }
        sums
    }

    /// The sum of one slot's losses.
    pub fn row_loss(&self, slot: u32) -> i64 {
        self.losses[slot as usize..]
            .iter()
            .step_by(self.stride)
            .map(|&loss| i64::from(loss))
            .sum()
    }

    /// Whether there are too many gaps to list. Trackers then give up, and the books are of no use.
    pub fn is_swamped(&self) -> bool {
        self.open.len() > MAX_GAPS
    }

    /// How many tuples have extra weight.
    pub(super) fn raised_count(&self) -> usize {
        self.raised.len()
    }

    pub fn gap_count(&self) -> usize {
        self.open.len()
    }

    /// The gap at a position below [`Self::gap_count`].
    #[inline(always)]
    pub fn gap(&self, position: usize) -> &Gap {
        &self.gaps[self.open[position] as usize]
    }

    #[inline(always)]
    pub fn gaps_with(&self, value: u32) -> impl ExactSizeIterator<Item = &Gap> {
        self.gaps_by_value[value as usize]
            .iter()
            .map(|&gap| &self.gaps[gap as usize])
    }

    /// Whether any tuple has extra weight. If none has, trackers need not look.
    #[inline(always)]
    pub(super) fn has_extra_weights(&self) -> bool {
        !self.raised.is_empty()
    }

    #[inline(always)]
    pub(super) fn extra_weight(&self, id: Id) -> i32 {
        i32::from(match id {
            Id::Numbered(number) => self.extra_numbered[number as usize],
            Id::Hashed(hash) => self.extra_hashed.get(&hash).copied().unwrap_or(0),
        })
    }

    fn set_extra_weight(&mut self, id: Id, weight: i32) {
        match id {
            Id::Numbered(number) => self.extra_numbered[number as usize] = weight as u16,
            Id::Hashed(hash) if weight == 0 => drop(self.extra_hashed.remove(&hash)),
            Id::Hashed(hash) => drop(self.extra_hashed.insert(hash, weight as u16)),
        }
    }

    #[inline(always)]
    pub(super) fn credit_cell(&mut self, slot: u32, column: u32, amount: i32) {
        let cell = self.cell(slot, column);
        // Only a first array far from any use could overflow, and it would only rank moves badly.
        self.losses[cell] = self.losses[cell].wrapping_add(amount);
    }

    /// Adds to the loss of the cells through which a row holds a tuple.
    #[inline(always)]
    pub(super) fn credit(&mut self, slot: u32, tuple: &[u32], amount: i32) {
        for &value in tuple {
            self.credit_cell(slot, self.layout.column(value), amount);
        }
    }

    /// Books that the row in `slot` gained or lost a tuple that `others` hold as well.
    #[inline(always)]
    pub(super) fn book(
        &mut self,
        slot: u32,
        gained: bool,
        others: Holders,
        tuple: &[u32],
        id: Id,
        own_weight: i32,
    ) {
        let weight = own_weight
            + if self.has_extra_weights() {
                self.extra_weight(id)
            } else {
                0
            };
        let signed = if gained { weight } else { -weight };
        match others {
            Holders::Many => {}
            Holders::One(other) => self.credit(other, tuple, -signed),
            Holders::None => {
                self.credit(slot, tuple, signed);
                if gained {
                    self.close_gap(id);
                } else {
                    self.open_gap(tuple, id, weight);
                }
            }
        }
    }

    pub(super) fn open_gap(&mut self, tuple: &[u32], id: Id, weight: i32) {
        let gap = Gap {
            tuple: Tuple::from_slice(tuple),
            weight,
            id,
            places: tuple
                .iter()
                .map(|&value| self.gaps_by_value[value as usize].len() as u32)
                .collect(),
            position: self.open.len() as u32,
        };
        let index = if let Some(index) = self.unused.pop() {
            self.gaps[index as usize] = gap;
            index
        } else {
            self.gaps.push(gap);
            self.gaps.len() as u32 - 1
        };
        self.open.push(index);
        self.gaps_by_id.insert(id, index);
        for &value in tuple {
            self.gaps_by_value[value as usize].push(index);
        }
    }

    fn close_gap(&mut self, id: Id) {
        let Some(index) = self.gaps_by_id.remove(&id) else {
            return;
        };
        for at in 0..self.gaps[index as usize].tuple.len() {
            let gap = &self.gaps[index as usize];
            let (value, place) = (gap.tuple[at], gap.places[at]);
            let list = &mut self.gaps_by_value[value as usize];
            list.swap_remove(place as usize);
            if let Some(&moved) = list.get(place as usize) {
                let Gap { tuple, places, .. } = &mut self.gaps[moved as usize];
                for (&other, its_place) in tuple.iter().zip(places) {
                    if other == value {
                        *its_place = place;
                    }
                }
            }
        }
        let position = self.gaps[index as usize].position;
        self.open.swap_remove(position as usize);
        if let Some(&moved) = self.open.get(position as usize) {
            self.gaps[moved as usize].position = position;
        }
        self.unused.push(index);
    }

    /// Adds weight to the gap at a position.
    pub(super) fn raise(&mut self, position: usize, amount: i32) {
        let index = self.open[position] as usize;
        let id = self.gaps[index].id;
        let before = self.extra_weight(id);
        let after = (before + amount).min(i32::from(MAX_EXTRA_WEIGHT));
        if before == 0 && after > 0 {
            self.raised.push((id, self.gaps[index].tuple.clone()));
        }
        self.set_extra_weight(id, after);
        self.gaps[index].weight += after - before;
    }

    /// Scales all extra weight by `keep`, which is below 1.
    pub(super) fn fade(&mut self, array: &Array, keep: f64) {
        let mut raised = std::mem::take(&mut self.raised);

        raised.retain(|(id, tuple)| {
            let before = self.extra_weight(*id);
            let after = (f64::from(before) * keep) as i32;
            self.set_extra_weight(*id, after);
            match array.count(tuple) {
                Holders::Many => {}
                Holders::One(slot) => self.credit(slot, tuple, after - before),
                Holders::None => {
                    if let Some(&gap) = self.gaps_by_id.get(id) {
                        self.gaps[gap as usize].weight += after - before;
                    }
                }
            }
            after > 0
        });
        self.raised = raised;
    }
}

#[cfg(test)]
impl Ledger<'_> {
    /// The tuples that have extra weight, with that weight.
    pub(super) fn raised(&self) -> impl Iterator<Item = (&Tuple, i32)> {
        self.raised
            .iter()
            .map(|(id, tuple)| (tuple, self.extra_weight(*id)))
    }
}
