//! What all attempts of one search share: the best array, the bound and the budget.
//!
//! The best array is always valid and complete.

use std::sync::Arc;

use super::Found;
use super::bound::Bound;
use super::meter::Meter;
use crate::bits::BitMatrix;
use crate::budget::{Clock, Progress, Stop};
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Error, Result};
use crate::logic::Problem;
use crate::random::Rng;

/// The search for a better bound gets one part of the work in so many.
const BOUND_SHARE: u64 = 14;
/// It gets more for a while once the array stops shrinking, if it has reached this share of it.
const EAGER_BOUND_SHARE: u64 = 3;
const NEAR_BOUND: f64 = 0.75;
/// It takes its turn once it is owed this much, and a tenth of what it has had.
const LEAST_BOUND_TURN: u64 = 100_000;
/// What it takes to check, order and write one cell of the result.
const ENDING_WORK_PER_CELL: u64 = 60;
/// The observer hears from the search at least this often, in work.
const REPORT_INTERVAL: u64 = 20_000_000;

/// The search is over: the budget is spent, the goal is reached, or it was cancelled.
pub(super) struct Over;

pub(super) struct Run<'a> {
    pub problem: &'a Problem,
    /// The first array. A tuple is possible exactly when it covers it.
    pub witness: &'a Array,
    /// The work of a full scan, for each thread.
    pub scan_work: u64,
    pub threads: usize,
    pub meter: Meter<'a>,
    pub rng: Rng,
    best: Arc<BitMatrix>,
    /// Whether a full scan, and not only the books, has shown the best array complete.
    is_scanned: bool,
    bound: Bound<'a>,
    /// The work at which the bound last had its turn.
    bounded_at: u64,
    /// The work at which the array last shrank, and at which the bound last rose.
    improved_at: u64,
    raised_at: u64,
    reported_at: u64,
    is_late: bool,
    improved: &'a dyn Fn(&Arc<BitMatrix>),
}

impl<'a> Run<'a> {
    pub fn new(
        problem: &'a Problem,
        witness: &'a Array,
        scan_work: u64,
        clock: &'a Clock<'a>,
        threads: usize,
        rng: Rng,
        improved: &'a dyn Fn(&Arc<BitMatrix>),
    ) -> Self {
        let mut run = Self {
            problem,
            witness,
            scan_work: scan_work / threads as u64,
            threads,
            meter: Meter::new(
                clock,
                problem,
                scan_work,
                ENDING_WORK_PER_CELL * (witness.len() * problem.layout().columns()) as u64,
                threads,
            ),
            rng,
            best: Arc::new(witness.snapshot()),
            is_scanned: true,
            bound: Bound::new(problem, witness),
            bounded_at: 0,
            improved_at: 0,
            raised_at: 0,
            reported_at: 0,
            is_late: clock.is_out(),
            improved,
        };
        improved(&run.best);
        run.report();
        run
    }

    pub fn best(&self) -> &BitMatrix {
        &self.best
    }

    pub fn lower_bound(&self) -> usize {
        self.bound.rows()
    }

    /// No smaller array is wanted, or none exists.
    pub fn goal(&self) -> usize {
        self.lower_bound()
            .max(self.meter.clock.budget.target_rows.unwrap_or(0))
    }

    /// Keeps a complete array unless it is larger than the best. One of the same size is kept
    /// since the next attempt may have more luck with it.
    pub fn offer(&mut self, array: &Array, is_scanned: bool) {
        let before = self.best.len();
        if array.len() <= before {
            (self.best, self.is_scanned) = (Arc::new(array.snapshot()), is_scanned);
            self.meter.work += (array.len() * array.values() / 32) as u64;
        }
        if array.len() < before {
            self.improved_at = self.meter.work;
            (self.improved)(&self.best);
            self.report();
        }
    }

    /// To be called between pieces of work. Gives the bound and the observer their turns.
    pub fn poll(&mut self) -> std::result::Result<(), Over> {
        if self.best.len() <= self.goal()
            || self.meter.clock.observer.cancelled()
            || self.meter.spent().is_some_and(|spent| spent >= 1.0)
        {
            return Err(Over);
        }
        if self.meter.work >= self.reported_at + REPORT_INTERVAL {
            self.report();
        }
        let is_stalled = self.meter.work > self.improved_at + self.improved_at / 2;
        let is_near = self.lower_bound() as f64 >= NEAR_BOUND * self.best.len() as f64
            && (self.meter.work < 4 * self.raised_at.max(self.improved_at)
                || self.meter.work > 20 * self.improved_at);
        let share = if is_stalled && is_near {
            EAGER_BOUND_SHARE
        } else {
            BOUND_SHARE
        };
        let owed = (self.meter.work - self.bounded_at) / share;
        let copying = (self.best.len() * self.problem.layout().columns()) as u64 * 3;
        if owed
            >= LEAST_BOUND_TURN
                .max(4 * copying)
                .max(self.meter.work / BOUND_SHARE / 10)
        {
            let best = self.best_array();
            let (clock, before) = (self.meter.clock, self.lower_bound());
            self.meter.work += copying
                + self
                    .bound
                    .improve(&best, owed, &mut self.rng, &|| clock.should_stop());
            self.bounded_at = self.meter.work;
            if self.lower_bound() > before {
                self.raised_at = self.meter.work;
            }
            if let Some(smallest) = self.bound.take_array() {
                self.offer(&smallest, false);
            }
            return self.poll();
        }
        Ok(())
    }

    fn best_array(&self) -> Array {
        Array::of(self.problem.layout().values(), self.best.iter(), 0)
    }

    fn report(&mut self) {
        self.reported_at = self.meter.work;
        self.meter.clock.observer.progress(&Progress {
            rows: Some(self.best.len()),
            lower_bound: self.lower_bound(),
            steps: self.meter.steps,
            spent: self.meter.spent().map(|spent| spent.min(1.0)),
        });
    }

    /// Hands over the best array, once a full scan has shown it complete.
    pub fn finish(mut self) -> Result<Found> {
        if !self.is_scanned && !self.scan_finds_best_complete() {
            return Err(Error::Internal("the array misses a combination".into()));
        }
        self.report();
        let stop = if self.best.len() <= self.lower_bound() {
            Stop::Minimum
        } else if self.meter.clock.observer.cancelled() {
            Stop::Cancelled
        } else if self.best.len() <= self.goal() {
            Stop::Target
        } else if self.is_late {
            Stop::FirstArrayLate
        } else {
            Stop::Budget
        };
        Ok(Found {
            lower_bound: self.lower_bound(),
            rows: self.best,
            steps: self.meter.steps,
            stop,
        })
    }

    fn scan_finds_best_complete(&self) -> bool {
        let best = self.best_array();
        self.problem.scopes.iter().all(|scope| {
            let mut sinks = vec![
                Completeness {
                    witness: self.witness,
                    is_complete: true
                };
                self.threads
            ];
            Scanner::new(&self.problem.rules, &best, scope).scan(&best, &mut sinks);
            sinks.iter().all(|sink| sink.is_complete)
        })
    }
}

#[derive(Clone)]
struct Completeness<'a> {
    witness: &'a Array,
    is_complete: bool,
}

impl Sink for Completeness<'_> {
    const WANTS_SOLE: bool = false;

    fn gap(&mut self, tuple: &[u32]) {
        self.is_complete &= !self.witness.covers(tuple);
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.witness.covers(prefix)
    }
}
