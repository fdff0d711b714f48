//! How long a search may run, and how it is watched.

use std::time::Duration;

use crate::model::Suite;

/// Limits on a search. The first to run out ends it.
///
/// With no limit set, the search does an amount of counted work that grows with the model, and
/// repeats exactly. No limit cuts the first array short.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Budget {
    /// CPU time of the whole process, all threads together, counted from the start of the job.
    pub cpu_time: Option<Duration>,
    /// Elapsed time, counted from the start of the job.
    pub wall_time: Option<Duration>,
    /// Search steps, all threads together.
    pub steps: Option<u64>,
    /// Stop as soon as a complete array has at most this many rows.
    pub target_rows: Option<usize>,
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
        unlimited: false,
    };

    /// Whether neither time nor steps ever run out.
    pub(crate) fn is_endless(&self) -> bool {
        self.unlimited && self.cpu_time.or(self.wall_time).is_none() && self.steps.is_none()
    }
}

/// Why a search ended.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stop {
    /// The array meets the lower bound.
    Minimum,
    /// The array meets [`Budget::target_rows`].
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
