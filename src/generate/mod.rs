//! The main job: from a model to a small, checked suite.

pub(crate) mod parts;
mod shrink;

use crate::bits::BitMatrix;
use crate::check::{CheckOptions, check};
use crate::error::{Diagnostic, Error, Result};
use crate::logic::Problem;
use crate::model::{Model, Suite};
use crate::search::Clock;
use crate::search::budget::{Budget, Observer, Stage, Stop};
use parts::{Cell, Part};
use shrink::{Piece, Shrinker};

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

/// What generating, resuming and updating have in common.
pub(crate) struct Job<'a> {
    pub model: &'a Model,
    pub options: &'a GenerateOptions,
    pub observer: &'a dyn Observer,
    /// A suite that has passed its check.
    pub start: Option<&'a Suite>,
    /// No two of the model's first so many patterns fit in one row.
    pub kept: usize,
    /// The result has no columns for the parameters from this one on.
    pub parameters: usize,
}

impl<'a> Job<'a> {
    pub fn new(model: &'a Model, options: &'a GenerateOptions, observer: &'a dyn Observer) -> Self {
        Self {
            model,
            options,
            observer,
            start: None,
            kept: 0,
            parameters: model.parameters.len(),
        }
    }

    pub fn run(&self, clock: &Clock<'_>) -> Result<Outcome> {
        let strength = self.model.validate(self.options.strength)?;
        let cancel = || self.observer.cancelled();
        self.observer.stage(Stage::Rules);
        let parts = parts::split(self.model, strength, &cancel)?;
        let pieces = parts.into_iter().filter(Part::is_needed).map(|part| {
            let problem = Problem::reduced(&part.model, strength, &cancel)?;
            Ok(Piece { part, problem })
        });
        let pieces: Vec<_> = pieces.collect::<Result<_>>()?;

        self.observer.stage(Stage::Search);
        let mut shrinker = Shrinker::new(self, clock, &pieces)?;
        shrinker.shrink(1.0)?;
        let rows = self.restore(&pieces, shrinker.standings().iter().map(|it| &it.rows));
        self.verify(&rows)?;
        let lower_bound = shrinker.lower_bound();
        let stop = if rows.len() <= lower_bound {
            Stop::Minimum
        } else if cancel() {
            Stop::Cancelled
        } else if (clock.budget.target_rows).is_some_and(|target| rows.len() <= target) {
            Stop::Target
        } else if shrinker.is_late {
            Stop::FirstArrayLate
        } else {
            Stop::Budget
        };
        Ok(Outcome {
            suite: self.suite(&rows),
            strength,
            lower_bound,
            steps: shrinker.steps,
            stop,
            dead_values: self.dead_values(&pieces),
        })
    }

    /// The pieces' arrays as rows over all parameters: those that hold the patterns, in the
    /// patterns' order, and then the others.
    fn restore<'b>(
        &self,
        pieces: &[Piece<'_>],
        arrays: impl Iterator<Item = &'b BitMatrix>,
    ) -> Vec<Vec<u32>> {
        let mut ranked = Vec::new();
        for (Piece { part, problem }, array) in pieces.iter().zip(arrays) {
            let first = ranked.len();
            let restore = |row| problem.restore(row, self.model.parameters.len());
            ranked.extend(array.iter().map(|row| (usize::MAX, restore(row))));
            for &at in &part.patterns {
                let holders = ranked[first..].iter_mut();
                let holders = holders.filter(|(_, row)| self.model.patterns[at].is_held_by(row));
                if let Some((rank, _)) = holders.min_by_key(|(rank, _)| *rank) {
                    *rank = at.min(*rank);
                }
            }
        }
        ranked.sort_by_key(|&(rank, _)| rank);
        ranked.into_iter().map(|(_, row)| row).collect()
    }

    /// Holds the result against the model as it was written.
    fn verify(&self, rows: &[Vec<u32>]) -> Result<()> {
        if let Some(rule) = rows.iter().find_map(|row| self.model.broken_rule(row)) {
            return Err(Error::Internal(format!("a row breaks rule {}", rule + 1)));
        }
        let mut patterns = self.model.patterns.iter();
        if !patterns.all(|pattern| rows.iter().any(|row| pattern.is_held_by(row))) {
            return Err(Error::Internal("a required row is missing".into()));
        }
        Ok(())
    }

    fn suite(&self, rows: &[Vec<u32>]) -> Suite {
        let columns = self.model.columns().map(|(parameter, _)| parameter);
        let columns: Vec<usize> = columns.filter(|&at| at < self.parameters).collect();
        let shown = |row: &Vec<u32>| columns.iter().map(|&at| row[at]).collect();
        Suite {
            rows: rows.iter().map(shown).collect(),
        }
    }

    fn dead_values(&self, pieces: &[Piece<'_>]) -> Vec<Cell> {
        let values = |at: usize| {
            let parameter = &self.model.parameters[at];
            let values = 0..parameter.values.len() as u32;
            let values = values.filter(|&value| Some(value) != parameter.blank);
            values.map(move |value| (at, value))
        };
        let is_dead = |&cell: &Cell| {
            let mut problems = pieces.iter().map(|piece| &piece.problem);
            problems.all(|problem| problem.translate(&[cell]).is_none())
        };
        (self.model.covered().flat_map(values).filter(is_dead)).collect()
    }
}
