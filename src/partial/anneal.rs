//! Simulated annealing on a fixed number of rows.
//!
//! A move writes a gap, or a single value, into a random row. Every row stays valid, every pattern
//! stays held, and so does every tuple of the space to keep, if there is one.

use rand::RngExt;

use super::meter::Meter;
use super::space::{Part, Space};
use super::worth::{Exact, Worth};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::cover::{Array, Holders};
use crate::lists::Lists;
use crate::logic::draft::Refusal;
use crate::logic::{Cancel, Change, Draft, Oracle, Tuple};
use crate::random::{Rng, below};

/// The first temperature, as a share of the square root of the typical loss of a move.
const HEAT: f64 = 0.3;
/// A run of fewer sweeps through all cells starts cooler, as it has no time to recover.
const SWEEPS_FOR_FULL_HEAT: f64 = 100.0;
/// The work between two looks at the budget.
const BATCH_WORK: u64 = 50_000;
/// A move of more cells is worked out only so often that it takes no more time than one of these.
const LONG_MOVE: usize = 24;
/// One dead end in this many is put to the solver, which costs about this much work.
const SOLVER: (usize, u64) = (16, 20_000);
/// How many prefixes one step searches for a gap.
const GAP_TRIES: usize = 4;

/// When a run ends.
#[derive(Clone, Copy)]
pub(super) struct Schedule {
    /// The share of the budget that is spent by then.
    pub until: f64,
    /// About how often it can try every value in every row.
    pub sweeps: f64,
    /// It ends early once it has gained this much.
    pub enough: i64,
}

pub(super) struct Annealer<'a> {
    space: &'a Space<'a>,
    keep: Option<Exact<'a>>,
    draft: Draft<'a>,
    oracle: Oracle<'a>,
    /// By value.
    patterns_with: Lists<u32>,
    /// The values of all parts.
    values: Vec<u32>,
    target: Tuple,
    scratch: Vec<u64>,
}

impl<'a> Annealer<'a> {
    /// The rows to be improved must be complete for `keep`.
    pub fn new(space: &'a Space<'a>, keep: Option<&'a Space<'a>>, cancel: Cancel<'a>) -> Self {
        let problem = space.problem;
        let mut patterns = Lists::default();
        (problem.patterns.iter()).for_each(|pattern| patterns.push(pattern));
        let mut values = set_of(space.width(), []);
        (space.parts.iter()).for_each(|part| values.add_all(&part.values));
        Self {
            space,
            keep: keep.map(Exact::new),
            draft: Draft::new(&problem.rules, &problem.valid_row),
            oracle: Oracle::new(problem, cancel),
            patterns_with: patterns.index_by(space.width(), |value| value as usize),
            values: values.ones().collect(),
            target: Tuple::new(),
            scratch: values,
        }
    }

    /// Replaces `best`, which has a row, by the best rows that it meets. Returns their gain.
    pub fn run(
        &mut self,
        best: &mut BitMatrix,
        worth: &mut impl Worth,
        schedule: Schedule,
        meter: &mut Meter<'_>,
        rng: &mut Rng,
    ) -> i64 {
        let mut array = Array::of(self.space.width(), best.iter(), 0);
        let mut rivals = set_of(array.len(), 0..array.len() as u32);
        // The slots whose row differs from the best.
        let mut moved = set_of(array.len(), []);
        let (mut gained, mut most) = (0, 0);
        let (unit, begun) = (worth.unit(), meter.spent());
        let heat = HEAT * (schedule.sweeps / SWEEPS_FOR_FULL_HEAT).min(1.0);
        let (mut typical_loss, mut temperature, mut next_look) = (unit, 0.0, 0);
        while most < schedule.enough && meter.has_steps_left() {
            if meter.work >= next_look {
                let spent = meter.spent();
                if spent >= schedule.until {
                    break;
                }
                meter.report(spent);
                let left = (schedule.until - spent) / (schedule.until - begun);
                temperature = heat * left * libm::sqrt(typical_loss * unit);
                next_look = meter.work + BATCH_WORK;
            }
            meter.steps += 1;
            let slot = below(rng, array.len()) as u32;
            if !self.propose(&array, slot, &mut meter.work, rng) {
                continue;
            }
            let least = (temperature * libm::log(1.0 - rng.random::<f64>())) as i64;
            rivals.take(slot);
            let mut trial = Trial {
                array: &array,
                rivals: &rivals,
                before: array.row(slot),
                changes: self.draft.changes(),
                scratch: &mut self.scratch,
                work: &mut meter.work,
            };
            let gain = trial.gain(worth, least);
            let is_taken =
                gain >= least && (self.keep.as_mut()).is_none_or(|keep| trial.gain(keep, 0) >= 0);
            rivals.add(slot);
            if gain < 0 {
                typical_loss += (-gain as f64 - typical_loss) / 256.0;
            }
            if !is_taken {
                continue;
            }
            for &Change { old, new } in self.draft.changes() {
                array.erase(slot, old);
                array.write(slot, new);
            }
            moved.add(slot);
            gained += gain;
            if gained > most {
                most = gained;
                (moved.ones()).for_each(|slot| best.set_mut(slot).copy_from_slice(array.row(slot)));
                moved.fill(0);
            }
        }
        most
    }

    /// Drafts a move in a row. Returns whether it is one to weigh.
    fn propose(&mut self, array: &Array, slot: u32, work: &mut u64, rng: &mut Rng) -> bool {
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
        let length = self.draft.changes().len();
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
        let changes = self.draft.changes().iter();
        let mut touched = changes.flat_map(|change| self.patterns_with.get(change.old));
        touched.all(|&pattern| {
            let pattern = &patterns[pattern as usize];
            *work += 10;
            !pattern.iter().all(|&value| array.row(slot).has(value))
                || array.count(pattern) == Holders::Many
        })
    }
}

/// A move that is being weighed.
struct Trial<'a> {
    array: &'a Array,
    rivals: &'a [u64],
    before: &'a [u64],
    changes: &'a [Change],
    scratch: &'a mut [u64],
    work: &'a mut u64,
}

impl Trial<'_> {
    /// What the move gains, or some number below `least` if it is less than that.
    fn gain(&mut self, worth: &mut impl Worth, least: i64) -> i64 {
        let mut gain = 0;
        for sign in [1, -1] {
            self.scratch.copy_from_slice(self.before);
            (self.changes.iter()).for_each(|change| self.scratch.take(change.old));
            for change in self.changes {
                let value = if sign > 0 { change.new } else { change.old };
                gain += sign * worth.of(self.array, self.rivals, self.scratch, value, self.work);
                if sign < 0 && gain < least {
                    break;
                }
                self.scratch.add(value);
            }
        }
        gain
    }
}
