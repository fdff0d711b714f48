//! The main job: from a model to a small, checked suite.

use crate::error::{Error, Result};
use crate::model::{Model, Suite};
use crate::search::budget::{Budget, Observer, Stop};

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
}

impl Default for GenerateOptions {
    fn default() -> Self {
        Self {
            strength: None,
            budget: Budget::default(),
            seed: 1,
            threads: 1,
        }
    }
}

/// A complete suite, and what is known about it.
#[derive(Clone, Debug)]
pub struct Outcome {
    /// The rows; those that hold the model's patterns come first.
    pub suite: Suite,
    /// The strength that was covered.
    pub strength: usize,
    /// No complete suite is smaller.
    pub lower_bound: usize,
    /// Search steps taken.
    pub steps: u64,
    /// Why the search ended.
    pub stop: Stop,
    /// Values of covered parameters that no valid row holds.
    pub dead_values: Vec<(usize, u32)>,
}

/// Builds a suite of valid rows that covers every possible combination, and shrinks it.
///
/// # Errors
/// If the rules allow no row or contradict a pattern, the strength does not suit the model, the
/// job is past a limit, or it is cancelled before its first complete array.
pub fn generate(
    _model: &Model,
    _options: &GenerateOptions,
    _observer: &dyn Observer,
) -> Result<Outcome> {
    Err(Error::Internal("no engine yet".into()))
}
