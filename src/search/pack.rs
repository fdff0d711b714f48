//! Packs tuples into as few partial rows as a greedy choice can.
//!
//! Each partial row keeps a full valid row that agrees with it, so it can always be completed.

use super::fill::fill_at_random;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::{Draft, Oracle, Problem};
use crate::random::Rng;

/// How many of the rows with room for a tuple are compared.
const ROWS_COMPARED: usize = 48;

pub(super) struct Packer<'a> {
    problem: &'a Problem,
    /// The values that each row holds for good.
    certain: Array,
    /// The values that conflict with none of those.
    allowed: Array,
    completions: BitMatrix,
    all_values: Vec<u64>,
    draft: Draft<'a>,
    banned: Vec<u64>,
    candidates: Vec<(usize, u32)>,
}

impl<'a> Packer<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let values = problem.layout().values();
        Self {
            problem,
            certain: Array::new(values, 64),
            allowed: Array::new(values, 64),
            completions: BitMatrix::new(0, values),
            all_values: set_of(values, 0..values as u32),
            draft: Draft::new(&problem.rules, &problem.valid_row),
            banned: set_of(values, []),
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
        let with_room = self.allowed.slots_with(tuple).take(ROWS_COMPARED);
        candidates.extend(with_room.map(|slot| (new_cells(slot), slot)));
        candidates.sort_unstable();
        let fitting = candidates
            .iter()
            .map(|&(_, slot)| slot)
            .find(|&slot| self.fits(slot, tuple, rng));
        self.candidates = candidates;
        let slot = if let Some(slot) = fitting {
            slot
        } else {
            let row = oracle.row_with(tuple)?;
            self.completions
                .push(row.ok_or_else(|| Error::Internal("a possible tuple has no row".into()))?);
            self.allowed.push(&self.all_values);
            self.certain.open_slot()
        };
        tuple.iter().for_each(|&value| self.commit(slot, value));
        Ok(())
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
        self.banned.copy_from_slice(&self.all_values);
        self.banned.take_all(self.allowed.row(slot));
        self.draft.load(self.completions.set(slot));
        self.draft.ban(&self.banned);
    }

    fn commit(&mut self, slot: u32, value: u32) {
        if self.certain.row(slot).has(value) {
            return;
        }
        let rules = &self.problem.rules;
        self.certain.write(slot, value);
        self.banned.copy_from_slice(self.allowed.row(slot));
        for lost in self.banned.common(rules.conflicts.of(value)) {
            self.allowed.erase(slot, lost);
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
