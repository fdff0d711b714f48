//! The main job: from a model to a small, checked suite.

use crate::error::{Error, Result};
use crate::logic::Problem;
use crate::model::{Model, Suite};
use crate::search::budget::{Budget, Observer, Stop};
use crate::search::{Clock, search};
use crate::threads::thread_count;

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
    let clock = Clock::start(options.budget, observer);
    let strength = model.validate(options.strength)?;
    let problem = Problem::reduced(model, strength, &|| observer.cancelled())?;
    let found = search(
        &problem,
        None,
        &clock,
        options.seed,
        thread_count(options.threads),
        &|_| {},
    )?;
    let rows = found
        .rows
        .iter()
        .map(|row| problem.restore(row, model.parameters.len()));
    let rows = patterns_first(model, rows.collect())?;
    if let Some(rule) = rows.iter().find_map(|row| model.broken_rule(row)) {
        return Err(Error::Internal(format!("a row breaks rule {}", rule + 1)));
    }
    let shown = |row: &Vec<u32>| {
        model
            .columns()
            .map(|(parameter, _)| row[parameter])
            .collect()
    };
    let values = |parameter: usize| {
        (0..model.parameters[parameter].values.len() as u32).map(move |value| (parameter, value))
    };
    Ok(Outcome {
        suite: Suite {
            rows: rows.iter().map(shown).collect(),
        },
        strength,
        lower_bound: found.lower_bound,
        steps: found.steps,
        stop: found.stop,
        dead_values: model
            .covered()
            .flat_map(values)
            .filter(|&cell| problem.translate(&[cell]).is_none())
            .collect(),
    })
}

/// Moves the rows that hold the patterns to the front, in the patterns' order.
fn patterns_first(model: &Model, mut rows: Vec<Vec<u32>>) -> Result<Vec<Vec<u32>>> {
    let mut leading = 0;
    for pattern in &model.patterns {
        let position = rows.iter().position(|row| pattern.is_held_by(row));
        let position =
            position.ok_or_else(|| Error::Internal("a required row is missing".into()))?;
        if position >= leading {
            rows[leading..=position].rotate_right(1);
            leading += 1;
        }
    }
    Ok(rows)
}
