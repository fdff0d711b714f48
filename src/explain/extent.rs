//! How much a model asks to be covered, and how many rows that takes.

use super::ExplainOptions;
use crate::error::Result;
use crate::limits::tuple_count;
use crate::model::Model;
use crate::{Budget, CheckOptions, GenerateOptions, Observer, check, generate};

/// The steps of the short search: enough to bring a hand-written model near its best size.
const STEPS: u64 = 2000;

/// The size of the job that a model sets.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Extent {
    /// The general strength.
    pub strength: usize,
    /// How many combinations a complete suite covers, as [`check`] counts them.
    pub combinations: u128,
    /// How many it would be with no rules, if every set of parameters has the general strength.
    pub without_rules: Option<u128>,
    /// No complete suite has fewer rows.
    pub lower_bound: usize,
    /// A short search found a complete suite of this many rows.
    pub rows: usize,
}

/// Counts the combinations to cover, and bounds the size of a complete suite from both sides.
///
/// # Errors
/// As [`generate`].
pub fn extent(model: &Model, options: &ExplainOptions, observer: &dyn Observer) -> Result<Extent> {
    let strength = strength(model, options)?;
    let search = GenerateOptions {
        strength: Some(strength),
        budget: Budget {
            steps: Some(STEPS),
            ..Budget::default()
        },
        ..GenerateOptions::default()
    };
    let outcome = generate(model, &search, observer)?;
    let counting = CheckOptions {
        strength: Some(strength),
        list: 0,
        ..CheckOptions::default()
    };
    let verdict = check(model, &outcome.suite, &counting, observer)?;
    let covered = || model.covered().map(|at| &model.parameters[at]);
    let is_plain = model.groups.is_empty()
        && model.sub_models.is_empty()
        && model.own_strengths.is_empty()
        && covered().all(|parameter| parameter.blank.is_none() && parameter.negative.is_empty());
    let sizes = covered().map(|parameter| parameter.values.len());
    Ok(Extent {
        strength,
        combinations: verdict.covered + verdict.missing,
        without_rules: is_plain.then(|| tuple_count(sizes, strength) as u128),
        lower_bound: outcome.lower_bound,
        rows: outcome.suite.rows.len(),
    })
}

/// Checks the model. Even one of a single parameter can be explained without naming a strength.
pub(super) fn strength(model: &Model, options: &ExplainOptions) -> Result<usize> {
    let lone = (model.covered().count() == 1).then_some(1);
    model.validate(options.strength.or(lone))
}
