//! The main job: from a model to a small, checked suite.

mod cut;
mod job;
mod order;
mod shrink;

pub(crate) use job::Job;

use crate::budget::{Budget, Clock, Observer, Stop};
use crate::check::{CheckOptions, check};
use crate::error::{Diagnostic, Result};
use crate::model::{Model, Suite};

/// Settings of [`generate`].
#[derive(Clone, Debug)]
pub struct GenerateOptions {
    /// How many parameters each combination spans. Unless given, the model's own, or else 2.
    pub strength: Option<usize>,
    /// When to stop shrinking the suite.
    pub budget: Budget,
    /// The same seed, thread count and counted budget give the same suite.
    pub seed: u64,
    /// How many threads to use; 0 takes every core.
    pub threads: usize,
    /// Whether to take dead values, fixed parameters and those that mirror another out of the
    /// model before the search. It is on unless set; off is for measuring what it saves.
    pub reduce: bool,
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            strength: None,
            budget: Budget::default(),
            seed: 1,
            threads: 1,
            reduce: true,
        }
    }
}

/// A suite, and what is known about it.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The rows. Those that hold the model's patterns come first, and then the most useful.
    pub suite: Suite,
    /// What the suite covers, if [`Budget::max_rows`] or [`Budget::coverage`] left it incomplete.
    pub coverage: Option<Coverage>,
    /// Whether that coverage is an estimate, because counting it would take far longer than the
    /// rows did. Never so with [`Budget::coverage`].
    pub is_estimated: bool,
    /// The strength that was covered.
    pub strength: usize,
    /// No complete suite is smaller.
    pub lower_bound: usize,
    /// Search steps taken.
    pub steps: u64,
    /// How often the SAT solver was asked what the rules allow. Proofs of bounds do not count.
    pub solver_calls: u64,
    /// Why the search ended.
    pub stop: Stop,
    /// Values of covered parameters that no valid row holds.
    pub dead_values: Vec<(usize, u32)>,
}

/// How many of the possible combinations a suite holds, as [`check`] counts them.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Coverage {
    /// The combinations in the suite.
    pub covered: u128,
    /// The combinations in any valid row.
    pub possible: u128,
}

/// Builds a suite of valid rows that covers every possible combination, and shrinks it.
///
/// # Errors
/// If the rules allow no row or contradict a pattern, the strength does not suit the model, the
/// patterns do not fit in [`Budget::max_rows`], the job is past a limit, or it is cancelled before
/// its first complete array.
pub fn generate(
    model: &Model,
    options: &GenerateOptions,
    observer: &dyn Observer,
) -> Result<Outcome> {
    Job::new(model, options, observer).run(&Clock::start(options.budget, observer))
}

/// Goes on shrinking a valid and complete suite, whoever made it. Any of its rows may change.
///
/// # Errors
/// If the suite is not valid and complete, and as [`generate`].
pub fn resume(
    model: &Model,
    suite: &Suite,
    options: &GenerateOptions,
    observer: &dyn Observer,
) -> Result<Outcome> {
    let clock = Clock::start(options.budget, observer);
    let verdict = check(model, suite, &options.for_check(), observer)?;
    if !verdict.is_right() {
        let message = format!(
            "the suite to resume is not valid and complete at strength {} \
             (invalid rows: {}, missing combinations: {}, absent required rows: {})",
            verdict.strength,
            verdict.invalid_rows.len(),
            verdict.missing,
            verdict.absent_patterns.len()
        );
        let help = "`fastca check` lists the faults, and --update mends them";
        return Err(Diagnostic::new(message).help(help).into());
    }
    let job = Job {
        start: Some(suite),
        ..Job::new(model, options, observer)
    };
    job.run(&clock)
}

impl GenerateOptions {
    /// The check that a result must pass.
    pub(crate) fn for_check(&self) -> CheckOptions {
        CheckOptions {
            strength: self.strength,
            list: 0,
            threads: self.threads,
            ..CheckOptions::default()
        }
    }
}
