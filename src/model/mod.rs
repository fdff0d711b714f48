//! A model as its user wrote it. Every reader yields one, and every job takes one.
//!
//! Parameters and values are referred to by position. A *row* is a slice that holds, for each
//! parameter in order, the position of its value.

mod expr;
mod validate;

pub use expr::{Arithmetic, Comparison, Expr, Term};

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
    /// The strength that the file itself asks for, if its format has one.
    pub strength: Option<usize>,
    /// What the reader found odd but could read without doubt.
    pub warnings: Vec<Diagnostic>,
}

/// One input of the system under test.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// Its name, as written.
    pub name: String,
    /// Its values, as written. Never empty.
    pub values: Vec<String>,
    /// Whether it is covered and printed.
    pub role: Role,
    /// The position of the empty value that it takes where it does not apply. Combinations with that value need no covering.
    pub blank: Option<u32>,
    /// The positions of its invalid values, ascending. A row holds at most one invalid value, and then counts only for the combinations that include it.
    pub negative: Vec<u32>,
}

/// What a suite owes a parameter.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Role {
    /// Its combinations are covered and it has a column in the output.
    #[default]
    Covered,
    /// It has a column in the output, but its combinations need no covering.
    Shown,
    /// It only serves the rules: a row is valid if some value of it satisfies them.
    Hidden,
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

/// Tests for a model.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Suite {
    /// One test each: the position of a value for each of [`Model::columns`].
    pub rows: Vec<Vec<u32>>,
}

impl Parameter {
    /// A covered parameter.
    pub fn new(
        name: impl Into<String>,
        values: impl IntoIterator<Item = impl Into<String>>,
    ) -> Self {
        Self {
            name: name.into(),
            values: values.into_iter().map(Into::into).collect(),
            role: Role::Covered,
            blank: None,
            negative: Vec::new(),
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

    /// The position of the first rule that a row over all parameters breaks.
    pub fn broken_rule(&self, row: &[u32]) -> Option<usize> {
        self.rules.iter().position(|rule| !rule.expr.holds(row))
    }
}
