//! Simulated annealing on a fixed number of rows.
//!
//! Every row stays valid, every pattern stays held, and so does every tuple of the space to keep,
//! if there is one. Where the tuples are pairs and the rules are loose, most moves are looked up in
//! a table, which is kept exact through every move of either kind.

use super::heat::Heat;
use super::meter::Meter;
use super::moves::Mover;
use super::pairs::PairWorths;
use super::space::Space;
use super::worth::{Exact, Worth};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::cover::Array;
use crate::logic::{Cancel, Change};
use crate::random::{Rng, below};

/// The work between two looks at the budget.
const BATCH_WORK: u64 = 50_000;
/// The table pays if filling it takes less work than this for each step that the run has room for.
const FILLING_PER_STEP: f64 = 100.0;
/// Under any rules, one step in this many is still a drafted move, which gets round them.
const DRAFTED_SHARE: usize = 4;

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
    mover: Mover<'a>,
    scratch: Vec<u64>,
}

impl<'a> Annealer<'a> {
    /// The rows to be improved must be complete for `keep`.
    pub fn new(space: &'a Space<'a>, keep: Option<&'a Space<'a>>, cancel: Cancel<'a>) -> Self {
        Self {
            space,
            keep: keep.map(Exact::new),
            mover: Mover::new(space, cancel),
            scratch: set_of(space.width(), []),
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
        let mut table = self.table(&array, schedule, &mut meter.work, rng);
        let mut heat = Heat::new(worth.unit(), schedule.sweeps, table.is_some());
        let (is_free, begun, mut next_look) = (self.mover.is_free(), meter.spent(), 0);
        while most < schedule.enough && meter.has_steps_left() {
            if meter.work >= next_look {
                let spent = meter.spent();
                if spent >= schedule.until {
                    break;
                }
                meter.report(spent);
                heat.cool((schedule.until - spent) / (schedule.until - begun));
                next_look = meter.work + BATCH_WORK;
            }
            meter.steps += 1;
            let (slot, work) = (below(rng, array.len()) as u32, &mut meter.work);
            let gain = match &table {
                Some(table) if is_free || below(rng, DRAFTED_SHARE) > 0 => {
                    (self.mover).look_up(&array, slot, table.of_row(slot), &mut heat, work, rng)
                }
                _ if self.mover.draft(&array, slot, work, rng) => {
                    let least = heat.least_gain(Heat::luck(rng));
                    rivals.take(slot);
                    let mut trial = Trial {
                        array: &array,
                        rivals: &rivals,
                        before: array.row(slot),
                        changes: &self.mover.changes,
                        scratch: &mut self.scratch,
                        work,
                    };
                    let gain = trial.gain(worth, least);
                    let is_taken = gain >= least
                        && (self.keep.as_mut()).is_none_or(|keep| trial.gain(keep, 0) >= 0);
                    rivals.add(slot);
                    heat.note(gain);
                    is_taken.then_some(gain)
                }
                _ => None,
            };
            let Some(gain) = gain else { continue };
            for &Change { old, new } in &self.mover.changes {
                array.erase(slot, old);
                if let Some(table) = &mut table {
                    *work += table.shift(&array, slot, old, 1) + table.shift(&array, slot, new, -1);
                }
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

    /// The table for these rows, if it pays.
    fn table(
        &self,
        array: &Array,
        schedule: Schedule,
        work: &mut u64,
        rng: &mut Rng,
    ) -> Option<PairWorths<'a>> {
        let filling = PairWorths::work(self.space, array.len())?;
        let steps = schedule.sweeps * self.space.sweep(array.len());
        let pays = filling < FILLING_PER_STEP * steps && self.mover.is_loose(array, rng);
        (pays && self.keep.is_none()).then(|| {
            *work += filling as u64;
            PairWorths::new(self.space, array)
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
