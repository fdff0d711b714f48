//! How long a job may run, and how it is watched.

mod clock;

use std::time::Duration;

pub(crate) use clock::Clock;

use crate::model::Suite;

/// Limits on a search. The first to run out ends it.
///
/// With neither time nor steps set, the search does an amount of counted work that grows with the model, and
/// repeats exactly. No limit cuts the first array short.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Budget {
    /// CPU time of the whole process, all threads together, counted from the start of the job.
    pub cpu_time: Option<Duration>,
    /// Elapsed time, counted from the start of the job.
    pub wall_time: Option<Duration>,
    /// Search steps, all threads together.
    pub steps: Option<u64>,
    /// Stop as soon as a complete array has at most this many rows.
    pub target_rows: Option<usize>,
    /// Give at most this many rows, which cover as much as they can if a complete suite is larger.
    pub max_rows: Option<usize>,
    /// Give as few rows as cover this many per cent of the possible combinations, rounded up. If
    /// that takes more than [`max_rows`](Self::max_rows), it is not reached.
    pub coverage: Option<f64>,
    /// With no other limit, run until cancelled or at the lower bound.
    pub unlimited: bool,
}

impl Budget {
    /// The first array and nothing more.
    pub const NO_SEARCH: Self = Self {
        cpu_time: None,
        wall_time: None,
        steps: Some(0),
        target_rows: None,
        max_rows: None,
        coverage: None,
        unlimited: false,
    };

    /// How many of so many combinations [`coverage`](Self::coverage) asks for, if it is a limit.
    pub fn combinations_needed(&self, possible: u128) -> Option<u128> {
        /// Whole billionths of a per cent, in which 7% of 100 is 7 and not a hair more.
        const UNITS: f64 = 1e9;
        let percent = self.coverage.filter(|&percent| percent < 100.0)?;
        let units = ((percent * UNITS).round() as u128).max((percent > 0.0).into());
        Some(possible.saturating_mul(units).div_ceil(100 * UNITS as u128))
    }

    /// Whether a complete suite of this size is more than is wanted.
    pub(crate) fn cuts(&self, rows: usize) -> bool {
        self.max_rows.is_some_and(|most| most < rows) || self.combinations_needed(0).is_some()
    }

    /// Whether the search sets its own amount of work.
    pub(crate) fn is_default(&self) -> bool {
        !self.unlimited && !self.names_an_end()
    }

    pub(crate) fn is_endless(&self) -> bool {
        self.unlimited && !self.names_an_end()
    }

    fn names_an_end(&self) -> bool {
        self.cpu_time.is_some() || self.wall_time.is_some() || self.steps.is_some()
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The array meets the lower bound.
    Minimum,
    /// The array meets [`Budget::target_rows`], or is incomplete and the best that its limit allows.
    Target,
    /// The budget ran out.
    Budget,
    /// A time limit ran out before the first array, which was finished all the same.
    FirstArrayLate,
    /// [`Observer::cancelled`] said so.
    Cancelled,
}

/// Where a search stands.
#[derive(Clone, Copy, Debug)]
pub struct Progress {
    /// The size of the best complete array, once there is one.
    pub rows: Option<usize>,
    /// No complete array is smaller.
    pub lower_bound: usize,
    /// Search steps so far.
    pub steps: u64,
    /// The share of the budget that is spent, from 0 to 1, if the budget has an end.
    pub spent: Option<f64>,
}

/// What a job is busy with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Stage {
    /// Asking the solver what the rules allow. Hard rules can take any time here.
    Rules,
    /// Going through all combinations to see which a suite holds.
    Scan,
    /// Finding the fewest changes that make old rows valid.
    Repair,
    /// Building a complete array and shrinking it.
    Search,
    /// Choosing the rows of an incomplete suite.
    Cut,
    /// Counting the configurations of rules that are known to allow one.
    Count,
    /// Drawing and measuring samples.
    Sample,
}

/// Watches a job and may cancel it. `()` does neither.
pub trait Observer: Sync {
    /// Called for each smaller complete array, and many times a second in between.
    fn progress(&self, _progress: &Progress) {}

    /// Called when the job turns to another kind of work.
    fn stage(&self, _stage: Stage) {}

    /// Offers the best complete suite so far, of so many rows, after each call of
    /// [`progress`](Self::progress). The suite is only built if `suite` is called.
    fn offer(&self, _rows: usize, _suite: &dyn Fn() -> Suite) {}

    /// Whether to stop now and return the best complete array so far. Called often.
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}
