//! A budget as an amount of *effort* to plan with.
//!
//! Under a time limit, effort is nanoseconds. Otherwise it is counted work, whose unit is about a
//! nanosecond, and the search repeats exactly. Either way it is what one thread spends.

use crate::budget::Clock;
use crate::logic::Problem;

/// The default budget at strength 2, for each column and at least.
const DEFAULT_WORK_PER_COLUMN: f64 = 5e6;
const LEAST_DEFAULT_WORK: f64 = 6e7;
/// No default budget is less than this blink. With less, few columns often end a row above the bound.
const BLINK: f64 = 1.5e8;
/// More columns than this add nothing to the default budget but through their scans.
const MAX_COUNTED_COLUMNS: usize = 400;
/// The default budget has room for this many full scans.
const DEFAULT_SCANS: f64 = 20.0;
/// No more of a time limit than this is kept for the work after the search.
const MAX_ENDING_SHARE: f64 = 0.1;
/// Completing an array takes about this many scans.
const COMPLETION_SCANS: f64 = 3.0;
/// What a step is taken to cost until some have been made.
const GUESSED_STEP_WORK: f64 = 3000.0;
const GUESSED_STEPS: f64 = 100.0;

pub(super) struct Meter<'a> {
    pub clock: &'a Clock<'a>,
    pub work: u64,
    /// Of all threads together.
    pub steps: u64,
    /// The time limit in nanoseconds, if the plans follow it.
    time_limit: Option<f64>,
    /// The share of the time limit that the search may use.
    usable_time: f64,
    /// Infinite unless the budget is the default one.
    work_limit: f64,
    /// The effort of the first array, or what it would have been.
    completion: f64,
}

impl<'a> Meter<'a> {
    /// `ending` is the work that will follow the search, which a time limit must leave room for.
    pub fn new(
        clock: &'a Clock<'a>,
        problem: &Problem,
        scan_work: u64,
        ending: u64,
        threads: usize,
    ) -> Self {
        let budget = clock.budget;
        let cpu_time = budget.cpu_time.map(|time| time / threads as u32);
        let time = cpu_time.into_iter().chain(budget.wall_time).min();
        let is_default = time.is_none() && budget.steps.is_none() && !budget.unlimited;
        let mut meter = Self {
            completion: COMPLETION_SCANS * (scan_work / threads as u64) as f64,
            clock,
            usable_time: 1.0
                - time.map_or(0.0, |time| {
                    (ending as f64 / (time.as_nanos() as f64 + 1.0)).min(MAX_ENDING_SHARE)
                }),
            work: 0,
            steps: 0,
            time_limit: time
                .filter(|_| budget.steps.is_none())
                .map(|time| time.as_nanos() as f64),
            work_limit: if is_default {
                default_work(problem, scan_work)
            } else {
                f64::INFINITY
            },
        };
        meter.completion = meter.completion.max(meter.now());
        meter
    }

    /// The effort spent.
    pub fn now(&self) -> f64 {
        match self.time_limit {
            Some(limit) if limit > 0.0 => limit * self.clock.time_spent().unwrap_or(0.0),
            _ => self.work as f64,
        }
    }

    /// The effort at which the budget is expected to run out. It may be infinite.
    pub fn end(&self) -> f64 {
        let work = self.work as f64;
        let by_steps = self.clock.budget.steps.map(|_| {
            let step_work =
                (work + GUESSED_STEPS * GUESSED_STEP_WORK) / (self.steps as f64 + GUESSED_STEPS);
            work + self.steps_left() as f64 * step_work
        });
        self.time_limit
            .map(|limit| limit * self.usable_time)
            .or(by_steps)
            .unwrap_or(self.work_limit)
    }

    /// Whether a time limit leaves less than so many times what it takes to complete an array.
    pub fn is_short_of(&self, completions: f64) -> bool {
        self.time_limit.is_some() && self.now() + completions * self.completion > self.end()
    }

    pub fn steps_left(&self) -> u64 {
        self.clock
            .budget
            .steps
            .map_or(u64::MAX, |limit| limit.saturating_sub(self.steps))
    }

    /// The share of the budget that is spent, if it has an end. It may exceed 1.
    pub fn spent(&self) -> Option<f64> {
        let steps = self
            .clock
            .budget
            .steps
            .map(|limit| match self.steps_left() {
                0 => 1.0,
                _ => self.steps as f64 / limit as f64,
            });
        let work = self
            .work_limit
            .is_finite()
            .then(|| self.work as f64 / self.work_limit);
        [
            steps,
            work,
            self.clock
                .time_spent()
                .map(|spent| spent / self.usable_time),
        ]
        .into_iter()
        .flatten()
        .reduce(f64::max)
    }
}

/// A blink for 20 pairwise columns and a second for 200; more at higher strengths.
fn default_work(problem: &Problem, scan_work: u64) -> f64 {
    let of_scope = problem.scopes.iter().map(|scope| {
        let columns = scope.columns.len().min(MAX_COUNTED_COLUMNS);
        let factor = scope.strength.clamp(2, 4) - 1;
        (factor * factor) as f64 * LEAST_DEFAULT_WORK.max(DEFAULT_WORK_PER_COLUMN * columns as f64)
    });
    of_scope.fold(BLINK, f64::max) + DEFAULT_SCANS * scan_work as f64
}
