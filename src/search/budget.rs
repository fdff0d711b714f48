//! How long a search may run, and how it is watched.

use std::time::Duration;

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

/// Watches a job and may cancel it. `()` does neither.
pub trait Observer: Sync {
    /// Called for each smaller complete array, and many times a second in between.
    fn progress(&self, _progress: &Progress) {}

    /// Whether to stop now and return the best complete array so far. Called often.
    fn cancelled(&self) -> bool {
        false
    }
}

impl Observer for () {}
