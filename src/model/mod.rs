//! A model as its user wrote it. Every reader yields one, and every job takes one.
//!
//! Parameters and values are referred to by position. A *row* is a slice that holds, for each
//! parameter in order, the position of its value.

mod batch;
mod demands;
mod expr;
mod parameter;
mod validate;
mod weights;

pub use expr::{Arithmetic, Comparison, Expr, Term};
pub use parameter::{Parameter, Role};

use std::borrow::Cow;

use crate::error::{Diagnostic, Place};

/// Parameters, rules, required rows and strengths.
#[derive(Clone, Debug, Default)]
pub struct Model {
    /// The parameters, in the order of the output's columns.
    pub parameters: Vec<Parameter>,
    /// What every row must satisfy.
    pub rules: Vec<Rule>,
    /// Partial rows that must appear in the result.
    pub patterns: Vec<Pattern>,
    /// Sets of parameters to cover at a strength of their own, on top of the general one.
    pub groups: Vec<Group>,
    /// Sets of parameters that act as one at the general strength.
    pub sub_models: Vec<SubModel>,
    /// Parameters with a strength that replaces the general one: a combination is owed if none of
    /// its parameters has a strength below its size. Not for a model with sub-models.
    pub own_strengths: Vec<(usize, usize)>,
    /// The strength that the file itself asks for, if its format has one.
    pub strength: Option<usize>,
    /// What the reader found odd but could read without doubt.
    pub warnings: Vec<Diagnostic>,
}

/// A constraint on every row.
#[derive(Clone, Debug)]
pub struct Rule {
    /// What must be true.
    pub expr: Expr,
    /// Where it was written.
    pub place: Option<Place>,
}

/// A partial row that some row of the result must hold.
#[derive(Clone, Debug)]
pub struct Pattern {
    /// Parameters with their values; each parameter at most once.
    pub cells: Vec<(usize, u32)>,
    /// Where it was written.
    pub place: Option<Place>,
}

/// Parameters to cover at a strength of their own.
#[derive(Clone, Debug)]
pub struct Group {
    /// The members, each once.
    pub parameters: Vec<usize>,
    /// From 1 to the number of members.
    pub strength: usize,
}

/// Parameters that are covered among themselves at a strength of their own. Each of those
/// combinations then meets the other sub-models and parameters as one value would.
#[derive(Clone, Debug)]
pub struct SubModel {
    /// The members, each once.
    pub parameters: Vec<usize>,
    /// At least 1; the general strength unless given, and never more than the number of members.
    pub strength: Option<usize>,
}

/// Tests for a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// One test each: the position of a value for each of [`Model::columns`].
    pub rows: Vec<Vec<u32>>,
}

impl Rule {
    /// The rule that no row holds any of these combinations of parameters with their values.
    ///
    /// ```
    /// let rule = fastca::model::Rule::forbidding([vec![(0, 1), (1, 0)]]);
    /// assert!(rule.expr.holds(&[1, 1]) && !rule.expr.holds(&[1, 0]));
    /// ```
    pub fn forbidding(combinations: impl IntoIterator<Item = Vec<(usize, u32)>>) -> Self {
        let is_not = |(parameter, value)| Expr::Not(Box::new(Expr::Is(parameter, value)));
        let avoided = |cells: Vec<_>| Expr::Any(cells.into_iter().map(is_not).collect());
        Self {
            expr: Expr::All(combinations.into_iter().map(avoided).collect()),
            place: None,
        }
    }
}

impl Pattern {
    /// Whether a row over all parameters holds the pattern.
    pub fn is_held_by(&self, row: &[u32]) -> bool {
        self.cells
            .iter()
            .all(|&(parameter, value)| row[parameter] == value)
    }
}

impl Model {
    /// A model of these parameters, with no rules yet.
    pub fn new(parameters: impl IntoIterator<Item = Parameter>) -> Self {
        Self {
            parameters: parameters.into_iter().collect(),
            ..Self::default()
        }
    }

    /// The parameters that a suite has columns for, with their positions: all but the hidden.
    pub fn columns(&self) -> impl Iterator<Item = (usize, &Parameter)> {
        let parameters = self.parameters.iter().enumerate();
        parameters.filter(|(_, parameter)| parameter.role != Role::Hidden)
    }

    /// The positions of the parameters that are covered at the general strength.
    pub fn covered(&self) -> impl Iterator<Item = usize> {
        (0..self.parameters.len())
            .filter(|&position| self.parameters[position].role == Role::Covered)
    }

    /// The covered parameters, each with each of its values but the blank.
    pub(crate) fn covered_cells(&self) -> impl Iterator<Item = (usize, u32)> {
        self.covered().flat_map(|at| {
            let parameter = &self.parameters[at];
            let values = 0..parameter.values.len() as u32;
            let values = values.filter(|&value| Some(value) != parameter.blank);
            values.map(move |value| (at, value))
        })
    }

    /// A suite's rows as they are printed: a value's name and its aliases take turns.
    pub fn printed<'a>(&'a self, suite: &'a Suite) -> impl Iterator<Item = Vec<&'a str>> {
        let mut columns: Vec<(&Parameter, Vec<usize>)> = (self.columns())
            .map(|(_, parameter)| (parameter, vec![0; parameter.values.len()]))
            .collect();
        suite.rows.iter().map(move |row| {
            let cells = columns.iter_mut().zip(row);
            let names = cells.map(|(&mut (parameter, ref mut turns), &value)| {
                turns[value as usize] += 1;
                parameter.printed(value, turns[value as usize] - 1)
            });
            names.collect()
        })
    }

    /// The model with the limit of one invalid value in a row spelt out as a last rule.
    pub(crate) fn with_one_invalid_value_at_most(&self) -> Cow<'_, Self> {
        let with_invalid = self
            .parameters
            .iter()
            .enumerate()
            .filter(|(_, it)| !it.negative.is_empty());
        let is_invalid = |(at, parameter): (usize, &Parameter)| {
            Expr::Any(
                parameter
                    .negative
                    .iter()
                    .map(|&value| Expr::Is(at, value))
                    .collect(),
            )
        };
        let invalid: Vec<Expr> = with_invalid.map(is_invalid).collect();
        let mut model = Cow::Borrowed(self);
        if invalid.len() > 1 {
            let expr = Expr::AtMost(1, invalid);
            model.to_mut().rules.push(Rule { expr, place: None });
        }
        model
    }

    /// The position of the first rule that a row over all parameters breaks.
    pub fn broken_rule(&self, row: &[u32]) -> Option<usize> {
        self.rules.iter().position(|rule| !rule.expr.holds(row))
    }
}

/// Parameters of these sizes, and combinations that no row may hold.
#[cfg(test)]
pub(crate) fn model_of(sizes: &[usize], bans: &[&[(usize, u32)]]) -> Model {
    let parameter = |&size: &usize| Parameter::new("p", (0..size).map(|it| it.to_string()));
    let mut model = Model::new(sizes.iter().map(parameter));
    model
        .rules
        .extend(bans.iter().map(|cells| Rule::forbidding([cells.to_vec()])));
    model
}
