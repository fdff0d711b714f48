//! Many-valued models with rules, patterns and groups.
//!
//! A file holds the model twice: as FastCA text for the tools, and as JSON in a comment for the
//! checks, which so need no reader that could share a fault with theirs.

use std::fmt;

use rand::RngExt;
use rand::seq::IndexedRandom;
use serde::{Deserialize, Serialize};

use super::brute;
use super::rule::{Rule, value_name};
use crate::support::Rng;

/// The most rows, valid or not, that a model may have.
pub const MAX_ROWS: usize = 4000;
/// Enough to pass the sizes at which encodings change.
const MAX_VALUES: usize = 10;
const MARK: &str = "-- fastca-lab ";

/// A column or parameter with one of its values.
pub type Cell = (usize, usize);

#[derive(Clone, Deserialize, Serialize)]
pub struct Parameter {
    pub size: usize,
    pub is_numeric: bool,
}

/// Columns to cover at a strength.
#[derive(Clone, Deserialize, Serialize)]
pub struct Group {
    pub columns: Vec<usize>,
    pub strength: usize,
}

#[derive(Clone, Default, Deserialize, Serialize)]
pub struct Model {
    pub parameters: Vec<Parameter>,
    /// The parameters from this one on are auxiliary.
    pub columns: usize,
    pub rules: Vec<Rule>,
    pub patterns: Vec<Vec<Cell>>,
    pub groups: Vec<Group>,
}

impl Model {
    pub fn random(rng: &mut Rng) -> Self {
        let mut model = Self::default();
        let (most, mut rows) = (rng.random_range(2..=5), 1);
        for _ in 0..rng.random_range(2..=9) {
            let size = match rng.random_range(0..20) {
                0 => 1,
                1 => rng.random_range(6..=MAX_VALUES),
                _ => rng.random_range(2..=most),
            };
            if rows * size <= MAX_ROWS {
                rows *= size;
                let is_numeric = rng.random();
                model.parameters.push(Parameter { size, is_numeric });
            }
        }
        let count = model.parameters.len();
        model.columns = count - usize::from(rng.random_bool(0.2)) * (count / 3);
        for _ in 0..rng.random_range(0..=count) {
            let rule = Rule::random(&model.parameters, rng.random_range(1..=3), rng);
            model.rules.push(rule);
        }
        let shown = model.columns;
        let some_columns = |rng: &mut Rng| {
            let count = rng.random_range(1..=shown);
            rand::seq::index::sample(rng, shown, count).into_vec()
        };
        for _ in 0..rng.random_range(-2..=2) {
            let columns = some_columns(rng);
            let strength = rng.random_range(1..=columns.len().min(4));
            model.groups.push(Group { columns, strength });
        }
        let valid = brute::of_model(&model).rows.unwrap_or_default();
        for _ in 0..rng.random_range(-3..=4) {
            // Now and then a pattern that may be impossible.
            let row = valid.choose(rng).filter(|_| rng.random_bool(0.95));
            let cells = some_columns(rng).into_iter();
            let cells = cells.map(|at| (at, row.map_or(0, |row| row[at])));
            model.patterns.push(cells.collect());
        }
        model
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let json = (text.split(['\n', '\r'])).find_map(|line| line.strip_prefix(MARK));
        let json = json.ok_or("only models from `fastca-lab fuzz generate` can be checked")?;
        let mut model: Self = serde_json::from_str(json).map_err(|error| error.to_string())?;
        let is_whole =
            model.is_sound() && (model.to_string().split_whitespace()).eq(text.split_whitespace());
        (is_whole.then_some(model)).ok_or("the model has been changed since it was written".into())
    }

    /// Whether it is within the limits, and all that it names exists.
    pub fn is_sound(&mut self) -> bool {
        let sizes: Vec<usize> = self.parameters.iter().map(|it| it.size).collect();
        let columns = self.columns;
        let exists = |(at, value): Cell| sizes.get(at).is_some_and(|&size| value < size);
        let is_group = |group: &Group| {
            (1..=group.columns.len()).contains(&group.strength)
                && group.columns.iter().all(|&at| at < columns)
        };
        (1..=sizes.len()).contains(&columns)
            && sizes.iter().all(|size| (1..=MAX_VALUES).contains(size))
            && sizes.iter().copied().fold(1, usize::saturating_mul) <= MAX_ROWS
            && self.groups.iter().all(is_group)
            && self.patterns.iter().flatten().all(|&(at, _)| at < columns)
            && self.cells().all(|(at, value)| exists((*at, value)))
    }

    /// Every mention of a parameter, with the value that is named, or else the first.
    pub fn cells(&mut self) -> impl Iterator<Item = (&mut usize, usize)> {
        let members = self.groups.iter_mut().flat_map(|it| &mut it.columns);
        let cells = self.patterns.iter_mut().flatten();
        (self.rules.iter_mut().flat_map(Rule::cells))
            .chain(cells.map(|(at, value)| (at, *value)))
            .chain(members.map(|at| (at, 0)))
    }

    pub fn values(&self, parameter: usize) -> Vec<String> {
        let Parameter { size, is_numeric } = self.parameters[parameter];
        (0..size).map(|it| value_name(it, is_numeric)).collect()
    }
}

impl fmt::Display for Model {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let names = |columns: &mut dyn Iterator<Item = usize>| {
            let names: Vec<String> = columns.map(|at| format!("p{at}")).collect();
            names.join(", ")
        };
        let declared = |at: usize| {
            let kind = ["enum", "int"][usize::from(self.parameters[at].is_numeric)];
            format!("p{at} ({kind}): {}", self.values(at).join(", "))
        };
        let related = |(number, Group { columns, strength }): (usize, &Group)| {
            let members = names(&mut columns.iter().copied());
            format!("R{number}: ({members}, {strength})")
        };
        let required = |pattern: &Vec<Cell>| {
            let mut cells = vec!["*".to_owned(); self.columns];
            for &(at, value) in pattern {
                cells[at] = self.values(at).swap_remove(value);
            }
            cells.join(", ")
        };
        let header = self.patterns.first().map(|_| names(&mut (0..self.columns)));
        let tests = header.into_iter().chain(self.patterns.iter().map(required));
        let hidden = self.columns..self.parameters.len();
        let sections: [(&str, Vec<String>); 5] = [
            ("Parameter", (0..self.columns).map(declared).collect()),
            ("Auxiliar", hidden.map(declared).collect()),
            (
                "Constraint",
                self.rules.iter().map(Rule::to_string).collect(),
            ),
            ("Relation", (1..).zip(&self.groups).map(related).collect()),
            ("Test Set", tests.collect()),
        ];
        for (title, lines) in sections.iter().filter(|(_, lines)| !lines.is_empty()) {
            writeln!(out, "[{title}]\n{}\n", lines.join("\n"))?;
        }
        let json = serde_json::to_string(self).map_err(|_| fmt::Error)?;
        writeln!(out, "{MARK}{json}")
    }
}
