//! The moves of the annealer. Each keeps its row valid and every pattern held.
//!
//! A *drafted* move writes a gap, or a single value, with whatever else the rules then ask for, and
//! is weighed afterwards. A move that is *looked up* changes one cell whose worth a table knows.

use super::heat::Heat;
use super::space::{Part, Space};
use crate::bits::{Bits, set_of};
use crate::cover::{Array, Holders};
use crate::lists::Lists;
use crate::logic::draft::Refusal;
use crate::logic::{Cancel, Change, Draft, Oracle, Tuple};
use crate::random::{Rng, below};

/// A move of more cells is worked out only so often that it takes no more time than one of these.
const LONG_MOVE: usize = 24;
/// One dead end in this many is put to the solver, which costs about this much work.
const SOLVER: (usize, u64) = (16, 20_000);
/// How many prefixes one step searches for a gap.
const GAP_TRIES: usize = 4;
/// The values that one step looks up.
const LOOK_UPS: usize = 64;
/// Rules are loose if they refuse at most one single value in so many, out of this many tried.
const LOOSE: (usize, usize) = (4, 64);

pub(super) struct Mover<'a> {
    space: &'a Space<'a>,
    draft: Draft<'a>,
    oracle: Oracle<'a>,
    /// By value.
    patterns_with: Lists<u32>,
    /// The values of all parts.
    values: Vec<u32>,
    target: Tuple,
    /// The latest move.
    pub changes: Vec<Change>,
    scratch: Vec<u64>,
}

impl<'a> Mover<'a> {
    pub fn new(space: &'a Space<'a>, cancel: Cancel<'a>) -> Self {
        let problem = space.problem;
        let mut patterns = Lists::default();
        (problem.patterns.iter()).for_each(|pattern| patterns.push(pattern));
        Self {
            space,
            draft: Draft::new(&problem.rules, &problem.valid_row),
            oracle: Oracle::new(problem, cancel),
            patterns_with: patterns.index_by(space.width(), |value| value as usize),
            values: space.values(),
            target: Tuple::new(),
            changes: Vec::new(),
            scratch: set_of(space.width(), []),
        }
    }

    /// Whether any cell may take any value.
    pub fn is_free(&self) -> bool {
        let problem = self.space.problem;
        let is_bound = |&value: &u32| problem.rules.is_constrained(problem.layout().column(value));
        problem.patterns.is_empty() && !self.values.iter().any(is_bound)
    }

    /// Whether most cells of these rows may change alone.
    pub fn is_loose(&self, array: &Array, rng: &mut Rng) -> bool {
        let rules = &self.space.problem.rules;
        let is_refused = |_: &usize| {
            let row = array.row(below(rng, array.len()) as u32);
            let new = self.values[below(rng, self.values.len())];
            let old = rules.layout.value_in(row, rules.layout.column(new));
            old != new && !rules.allows_change(row, old, new)
        };
        (0..LOOSE.1).filter(is_refused).count() * LOOSE.0 <= LOOSE.1
    }

    /// The gain of the first single value to be accepted, out of a run of them.
    pub fn look_up(
        &mut self,
        array: &Array,
        slot: u32,
        worths: &[u16],
        heat: &mut Heat,
        work: &mut u64,
        rng: &mut Rng,
    ) -> Option<i64> {
        let (rules, row) = (&self.space.problem.rules, array.row(slot));
        let (before, after) = self.values.split_at(below(rng, self.values.len()));
        let (mut column, mut old) = (0..0, 0);
        let (offset, mut gain) = (Heat::luck(rng), 0);
        *work += 30;
        for (turn, &new) in after.iter().chain(before).take(LOOK_UPS).enumerate() {
            if !column.contains(&new) {
                column = rules.layout.range(rules.layout.column(new));
                old = rules.layout.value_in(row, rules.layout.column(new));
            }
            *work += 4;
            gain = i64::from(worths[new as usize]) - i64::from(worths[old as usize]);

            if gain >= heat.least_gain(offset + turn) && new != old {
                *work += 20 + row.len() as u64;
                self.changes.clear();
                self.changes.push(Change { old, new });
                if rules.allows_change(row, old, new) && self.keeps_patterns(array, slot, work) {
                    return Some(gain);
                }
            }
        }
        heat.note(gain);
        None
    }

    /// Drafts a move in a row. Returns whether it is one to weigh.
    pub fn draft(&mut self, array: &Array, slot: u32, work: &mut u64, rng: &mut Rng) -> bool {
        let row = array.row(slot);
        *work += 80 + row.len() as u64;
        if below(rng, 2) == 0 || !(0..GAP_TRIES).any(|_| self.aim_at_gap(array, row, work, rng)) {
            let value = self.values[below(rng, self.values.len())];
            let opposite = self.space.problem.layout().opposite(value);
            self.target.clear();
            (self.target).push(opposite.filter(|_| row.has(value)).unwrap_or(value));
        }
        self.draft.load(row);
        if self.draft.write(&self.target, rng) == Err(Refusal::DeadEnd) && below(rng, SOLVER.0) == 0
        {
            *work += SOLVER.1;
            // Without an answer, as after a cancellation, there is simply no move.
            if let Ok(Some(guide)) = self.oracle.row_with(&self.target) {
                let _ = (self.draft).write_cheaply(&self.target, |_| 1, Some(guide), rng);
            }
        }
        *work += 2 * std::mem::take(&mut self.draft.work);
        self.changes.clear();
        self.changes.extend_from_slice(self.draft.changes());
        let length = self.changes.len();
        length > 0 && below(rng, length) < LONG_MOVE && self.keeps_patterns(array, slot, work)
    }

    /// Draws all but one value of a tuple, most often from the row, and looks for a last value
    /// that no row has with them.
    fn aim_at_gap(&mut self, array: &Array, row: &[u64], work: &mut u64, rng: &mut Rng) -> bool {
        let space = self.space;
        let is_drawn = if below(rng, 4) == 0 {
            space.draw(rng, &mut self.target)
        } else {
            space.draw_from(row, rng, &mut self.target)
        };
        *work += 60 * self.target.len() as u64 + row.len() as u64;
        if !is_drawn || self.target.len() == 1 {
            return is_drawn && !array.covers(&self.target);
        }
        let length = self.target.len();
        let is_source = |part: &&Part| part.scope.strength == length && part.includes(&self.target);
        *work += space.parts.len() as u64;
        let Some(part) = space.parts.iter().find(is_source) else {
            return false;
        };
        self.target.swap_remove(below(rng, length));
        let open = &mut self.scratch[..];
        open.copy_from_slice(&part.values);
        for &value in &self.target {
            open.take_all(space.problem.rules.conflicts.of(value));
            open.take(value);
        }
        for slot in array.slots_with(&self.target) {
            *work += 6 + open.len() as u64 / 2;
            open.take_all(array.row(slot));
            if open.iter().all(|&word| word == 0) {
                return false;
            }
        }
        let last = open.ones().nth(below(rng, open.size()));
        self.target.extend(last);
        last.is_some()
    }

    fn keeps_patterns(&self, array: &Array, slot: u32, work: &mut u64) -> bool {
        let patterns = &self.space.problem.patterns;
        let changes = self.changes.iter();
        let mut touched = changes.flat_map(|change| self.patterns_with.get(change.old));
        touched.all(|&pattern| {
            let pattern = &patterns[pattern as usize];
            *work += 10;
            !pattern.iter().all(|&value| array.row(slot).has(value))
                || array.count(pattern) == Holders::Many
        })
    }
}
