//! Many-valued models, with their meaning as the manual gives it.
//!
//! A file holds the model twice: as text for the tools, and as JSON in a comment for the checks,
//! which so need no reader that could share a fault with theirs.

mod encoding;
pub mod random;
mod rule;
mod text;

use serde::{Deserialize, Serialize};

pub use self::rule::Rule;

/// The most rows, valid or not, that are tried one by one: in a model, or else in one rule.
pub const MAX_ROWS: usize = 4000;
/// What stands before the JSON, in a comment.
const MARK: &str = " fastca-lab ";

/// A column or parameter with one of its values.
pub type Cell = (usize, usize);

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Parameter {
    /// How many values it has. The blank comes after them.
    pub size: usize,
    /// What the values stand for, unless they are text.
    pub numbers: Vec<i64>,
    /// How many of the last values are invalid.
    pub invalid: usize,
    /// Where this is false, the parameter is blank.
    pub condition: Option<Rule>,
    /// In PICT's language, a strength of its own.
    pub order: Option<usize>,
}

/// Columns to cover at a strength.
#[derive(Clone, Deserialize, Serialize)]
pub struct Group {
    pub columns: Vec<usize>,
    pub strength: usize,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Model {
    /// Whether it is written in PICT's language and not as FastCA text.
    pub is_pict: bool,
    pub parameters: Vec<Parameter>,
    /// The parameters from this one on are auxiliary.
    pub columns: usize,
    pub rules: Vec<Rule>,
    pub patterns: Vec<Vec<Cell>>,
    /// Relations, or in PICT's language sub-models.
    pub groups: Vec<Group>,
}

impl Parameter {
    /// Its values and its blank.
    pub fn states(&self) -> usize {
        self.size + usize::from(self.condition.is_some())
    }

    pub fn is_invalid(&self, value: usize) -> bool {
        (self.size - self.invalid..self.size).contains(&value)
    }
}

impl Model {
    pub fn parse(text: &str) -> Result<Self, String> {
        let json = (text.split(['\n', '\r'])).find_map(|line| Some(line.split_once(MARK)?.1));
        let json = json.ok_or("only models from `fastca-lab fuzz generate` can be checked")?;
        let mut model: Self = serde_json::from_str(json)
            .map_err(|error| format!("{error}; write it again with `fastca-lab fuzz generate`"))?;
        let is_whole =
            model.is_sound() && (model.to_string().split_whitespace()).eq(text.split_whitespace());
        (is_whole.then_some(model)).ok_or("the model has been changed since it was written".into())
    }

    /// Whether a row of all parameters is valid.
    pub fn allows(&self, row: &[usize]) -> bool {
        let cells = self.parameters.iter().zip(row);
        cells.filter(|(it, value)| it.is_invalid(**value)).count() <= 1
            && (0..row.len()).all(|at| self.meets_condition(at, row))
            && (self.rules.iter()).all(|rule| rule.holds(row, &self.parameters))
    }

    /// Whether a parameter is blank exactly if it does not apply.
    fn meets_condition(&self, at: usize, row: &[usize]) -> bool {
        let parameter = &self.parameters[at];
        let applies =
            (parameter.condition.as_ref()).is_none_or(|it| it.holds(row, &self.parameters));
        applies == (row[at] < parameter.size)
    }

    /// How many rows these parameters have, valid or not.
    pub fn rows_of(&self, parameters: impl IntoIterator<Item = usize>) -> usize {
        let states = parameters
            .into_iter()
            .map(|at| self.parameters[at].states());
        states.fold(1, usize::saturating_mul)
    }

    /// Whether all that it names exists, and each rule is small enough to be tried out.
    pub fn is_sound(&mut self) -> bool {
        let states: Vec<usize> = self.parameters.iter().map(Parameter::states).collect();
        let exists = |(at, value): Cell| states.get(at).is_some_and(|&states| value < states);
        let is_parameter = |it: &Parameter| {
            it.invalid < it.size
                && it.size <= MAX_ROWS
                && [0, it.size].contains(&it.numbers.len())
                && it
                    .order
                    .is_none_or(|order| (1..=self.columns).contains(&order))
        };
        let is_group = |group: &Group| {
            (1..=group.columns.len()).contains(&group.strength)
                && group.columns.iter().all(|&at| at < self.columns)
        };
        (1..=states.len()).contains(&self.columns)
            && self.parameters.iter().all(is_parameter)
            && self.parameters[0].condition.is_none()
            && self.groups.iter().all(is_group)
            && (self.patterns.iter().flatten()).all(|&(at, _)| at < self.columns)
            && self.cells().all(|(at, value)| exists((*at, value)))
            && (self.rules.iter().chain(self.conditions().map(|(_, it)| it)))
                .all(|rule| self.rows_of(rule.scope()) <= MAX_ROWS)
    }

    pub fn conditions(&self) -> impl Iterator<Item = (usize, &Rule)> {
        let parameters = self.parameters.iter().enumerate();
        parameters.filter_map(|(at, it)| Some((at, it.condition.as_ref()?)))
    }

    /// Every mention of a parameter, with the value that is named, or else the first.
    pub fn cells(&mut self) -> impl Iterator<Item = (&mut usize, usize)> {
        let members = self.groups.iter_mut().flat_map(|it| &mut it.columns);
        let cells = self.patterns.iter_mut().flatten();
        let conditions = self.parameters.iter_mut().flat_map(|it| &mut it.condition);
        (self
            .rules
            .iter_mut()
            .chain(conditions)
            .flat_map(Rule::cells))
        .chain(cells.map(|(at, value)| (at, *value)))
        .chain(members.map(|at| (at, 0)))
    }
}
