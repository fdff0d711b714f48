//! Packs tuples into as few partial rows as a greedy choice can.
//!
//! Each partial row keeps a full valid row that agrees with it, so it can always be completed.

use crate::bits::{BitMatrix, Bits, is_empty, ones_in_blocks, set_of, words_in};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::fill::fill_at_random;
use crate::logic::{Draft, Oracle, Problem};
use crate::random::Rng;

/// How many of the rows with room for a tuple are compared.
const ROWS_COMPARED: usize = 48;
/// In a column of more values, to bar all the others one by one would cost more than the packing.
const MAX_NARROW: usize = 16;

pub(super) struct Packer<'a> {
    problem: &'a Problem,
    /// The values that each row holds for good.
    certain: Array,
    /// The values that conflict with one of those, but for the others of its column if that is wide.
    barred: Array,
    /// The wide columns in which each row holds a value for good.
    filled: Array,
    completions: BitMatrix,
    draft: Draft<'a>,
    fresh: Vec<u64>,
    candidates: Vec<(usize, u32)>,
}

impl<'a> Packer<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let values = problem.layout().values();
        Self {
            problem,
            certain: Array::new(values, 64),
            barred: Array::new(values, 64),
            filled: Array::new(problem.layout().columns(), 64),
            completions: BitMatrix::new(0, values),
            draft: Draft::new(&problem.rules, &problem.valid_row),
            fresh: set_of(values, []),
            candidates: Vec::new(),
        }
    }

    pub fn rows(&self) -> usize {
        self.certain.len()
    }

    /// Makes some row hold a possible tuple: the one that needs the fewest new cells, or a new one.
    pub fn place(&mut self, tuple: &[u32], oracle: &mut Oracle<'_>, rng: &mut Rng) -> Result<()> {
        if self.certain.covers(tuple) {
            return Ok(());
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        candidates.clear();
        let new_cells = |slot| {
            tuple
                .iter()
                .filter(|&&value| !self.certain.row(slot).has(value))
                .count()
        };
        let with_room = self.slots_with_room(tuple).take(ROWS_COMPARED);
        candidates.extend(with_room.map(|slot| (new_cells(slot), slot)));
        candidates.sort_unstable();
        let fitting = candidates
            .iter()
            .map(|&(_, slot)| slot)
            .find(|&slot| self.fits(slot, tuple, rng));
        if fitting.is_none() && candidates.len() == ROWS_COMPARED {
            candidates
                .iter()
                .for_each(|&(_, slot)| self.settle(slot, tuple));
        }
        self.candidates = candidates;
        let Some(slot) = fitting else {
            return self.open_row(tuple, oracle);
        };
        tuple.iter().for_each(|&value| self.commit(slot, value));
        Ok(())
    }

    /// Gives a possible tuple a row of its own.
    pub fn open_row(&mut self, tuple: &[u32], oracle: &mut Oracle<'_>) -> Result<()> {
        let row = oracle.row_with(tuple)?;
        (self.completions)
            .push(row.ok_or_else(|| Error::Internal("a possible tuple has no row".into()))?);
        self.barred.open_slot();
        self.filled.open_slot();
        let slot = self.certain.open_slot();
        tuple.iter().for_each(|&value| self.commit(slot, value));
        Ok(())
    }

    /// Makes a row's cells in a tuple's columns certain as they are. Under rules such as sums, rows
    /// that only seem to have room would else stand in the way of all later tuples.
    fn settle(&mut self, slot: u32, tuple: &[u32]) {
        let layout = self.problem.layout();
        for &value in tuple {
            self.commit(
                slot,
                layout.value_in(self.completions.set(slot), layout.column(value)),
            );
        }
    }

    /// The rows that hold nothing for good that conflicts with the tuple.
    fn slots_with_room<'b>(&'b self, tuple: &'b [u32]) -> impl Iterator<Item = u32> + 'b {
        let layout = self.problem.layout();
        let with_room = move |index: usize| {
            let mut slots = [!0; 8];
            for &value in tuple {
                let barred = &self.barred.holder_blocks(value)[index].0;
                slots = std::array::from_fn(|word| slots[word] & !barred[word]);
                let column = layout.column(value);
                if layout.size(column) > MAX_NARROW {
                    let filled = &self.filled.holder_blocks(column)[index].0;
                    let own = &self.certain.holder_blocks(value)[index].0;
                    slots = std::array::from_fn(|word| slots[word] & (own[word] | !filled[word]));
                }
                if tuple.len() > 6 && is_empty(&slots) {
                    break;
                }
            }
            slots
        };
        let rows = self.rows() as u32;
        ones_in_blocks(self.certain.blocks(), with_room).take_while(move |&slot| slot < rows)
    }

    /// Makes the row's completion hold the tuple, if that is easy.
    fn fits(&mut self, slot: u32, tuple: &[u32], rng: &mut Rng) -> bool {
        self.load(slot);
        let fits = self.draft.write(tuple, rng).is_ok();
        if fits {
            self.completions
                .set_mut(slot)
                .copy_from_slice(self.draft.row());
        }
        fits
    }

    fn load(&mut self, slot: u32) {
        let row = self.completions.set(slot);
        self.draft.load(row);
        self.draft.ban(self.barred.row(slot));
        for column in self.filled.row(slot).ones() {
            self.draft.keep(self.problem.layout().value_in(row, column));
        }
    }

    fn commit(&mut self, slot: u32, value: u32) {
        if self.certain.row(slot).has(value) {
            return;
        }
        let rules = &self.problem.rules;
        let column = rules.layout.column(value);
        self.certain.write(slot, value);
        self.fresh.fill(0);
        for (word, bits) in rules.conflicts.words_of(value) {
            self.fresh[word] = bits & !self.barred.row(slot)[word];
        }
        if rules.layout.size(column) > MAX_NARROW {
            self.filled.write(slot, column);
            words_in(rules.layout.range(column)).for_each(|(word, bits)| self.fresh[word] &= !bits);
        }
        for lost in self.fresh.ones() {
            self.barred.write(slot, lost);
            if let Some(implied) = rules.layout.opposite(lost) {
                self.certain.write(slot, implied);
            }
        }
    }

    /// Fills the free cells at random and adds the rows to an array.
    pub fn finish(mut self, array: &mut Array, rng: &mut Rng) {
        for slot in 0..self.rows() as u32 {
            self.load(slot);
            fill_at_random(self.problem.layout(), &mut self.draft, rng);
            array.push(self.draft.row());
        }
    }
}
