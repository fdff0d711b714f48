//! Judging a suite against a model.
//!
//! Rows are held against the rules as they were written, and the combinations are those of the
//! unreduced problem, with none skipped. An invalid row covers nothing.

mod rows;
mod tally;

pub(crate) use rows::Columns;

use crate::budget::{Observer, Stage};
use crate::error::{Diagnostic, Result};
use crate::logic::Problem;
use crate::logic::parts;
use crate::model::{Model, Suite};
use rows::Rows;

/// Settings of [`check`].
#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// How many parameters each combination spans. Unless given, the model's own, or else 2.
    pub strength: Option<usize>,
    /// How many missing combinations to list. All are counted.
    pub list: usize,
    /// How many threads to use; 0 takes every core.
    pub threads: usize,
    /// The share of the work to do.
    pub shard: Shard,
}

/// One of several shares of a check, for machines that work side by side. Each fault and each
/// combination belongs to one shard, so their counts add up to those of the whole.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Shard {
    index: usize,
    count: usize,
}

impl Shard {
    /// All of the work.
    pub const WHOLE: Self = Self { index: 0, count: 1 };

    /// Shard `number` of `count`, numbered from 1.
    ///
    /// # Errors
    /// If there is no such shard.
    pub fn new(number: usize, count: usize) -> Result<Self> {
        if (1..=count).contains(&number) {
            let index = number - 1;
            return Ok(Self { index, count });
        }
        let message = format!("there is no shard {number} of {count}; they are numbered from 1");
        Err(Diagnostic::new(message).into())
    }

    fn has(self, position: usize) -> bool {
        position % self.count == self.index
    }
}

impl std::fmt::Display for Shard {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "{}/{}", self.index + 1, self.count)
    }
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            strength: None,
            list: 100,
            threads: 1,
            shard: Shard::WHOLE,
        }
    }
}

/// A row that breaks the rules. It covers nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidRow {
    /// Its position in the suite.
    pub row: usize,
    /// The position of a rule that it breaks, unless hidden parameters share the blame, or it
    /// breaks none.
    pub rule: Option<usize>,
    /// Its invalid values, if it holds more than the one that a row may hold.
    pub invalid_values: Vec<(usize, u32)>,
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
    /// Values of covered parameters that no valid row can hold. No suite owes them anything.
    pub dead_values: Vec<(usize, u32)>,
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
/// If the rules allow no row, the strength or the rows do not suit the model, or the observer
/// cancels the job.
pub fn check(
    model: &Model,
    suite: &Suite,
    options: &CheckOptions,
    observer: &dyn Observer,
) -> Result<Verdict> {
    let cancel = || observer.cancelled();
    let strength = model.validate(options.strength)?;
    model.validate_suite(suite)?;
    let mut verdict = Verdict {
        strength,
        invalid_rows: Vec::new(),
        covered: 0,
        missing: 0,
        missing_listed: Vec::new(),
        absent_patterns: Vec::new(),
        dead_values: model.covered_cells().collect(),
    };
    observer.stage(Stage::Rules);
    let mut rows = Rows::new(model, suite);
    for part in parts::split(model, strength, &cancel)? {
        observer.stage(Stage::Rules);
        let problem = Problem::for_check(&part.model, strength, &cancel)?;
        verdict.dead_values.retain(|&cell| problem.is_dead(cell));
        let array = rows.valid_in(&part, &problem, &cancel)?;
        for (&at, pattern) in part.patterns.iter().zip(&problem.patterns) {
            let is_held = array.len() > 0 && (pattern.is_empty() || array.covers(pattern));
            if !is_held && options.shard.has(at) {
                verdict.absent_patterns.push(at);
            }
        }
        observer.stage(Stage::Scan);
        tally::count(&part, &problem, &array, options, &cancel, &mut verdict)?;
    }
    verdict.invalid_rows = rows
        .invalid()
        .filter(|it| options.shard.has(it.row))
        .collect();
    verdict.absent_patterns.sort_unstable();
    verdict.missing_listed.sort_unstable();
    verdict.missing_listed.truncate(options.list);
    Ok(verdict)
}
