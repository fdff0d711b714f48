//! Judging a suite against a model.

use crate::error::{Error, Result};
use crate::model::{Model, Suite};

/// Settings of [`check`].
#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// How many parameters each combination spans. Unless given, the model's own, or else 2.
    pub strength: Option<usize>,
    /// How many missing combinations to list. All are counted.
    pub list: usize,
    /// How many threads to use; 0 takes every core.
    pub threads: usize,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            strength: None,
            list: 100,
            threads: 1,
        }
    }
}

/// A row that breaks the rules. It covers nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidRow {
    /// Its position in the suite.
    pub row: usize,
    /// The position of a rule that it breaks, unless hidden parameters share the blame.
    pub rule: Option<usize>,
}

/// What [`check`] found.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The strength that was checked.
    pub strength: usize,
    /// The rows that break the rules.
    pub invalid_rows: Vec<InvalidRow>,
    /// How many combinations the valid rows hold.
    pub covered: u128,
    /// How many possible combinations no valid row holds.
    pub missing: u128,
    /// The first of those, as parameters with their values.
    pub missing_listed: Vec<Vec<(usize, u32)>>,
    /// The positions of the model's patterns that no valid row holds.
    pub absent_patterns: Vec<usize>,
}

impl Verdict {
    /// Whether the suite is valid and complete.
    pub fn is_right(&self) -> bool {
        self.invalid_rows.is_empty() && self.missing == 0 && self.absent_patterns.is_empty()
    }
}

/// Says whether a suite is valid and complete, and what it lacks.
///
/// # Errors
/// If the rules allow no row, or the strength or the rows do not suit the model.
pub fn check(_model: &Model, _suite: &Suite, _options: &CheckOptions) -> Result<Verdict> {
    Err(Error::Internal("no engine yet".into()))
}
