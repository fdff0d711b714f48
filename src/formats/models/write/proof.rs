//! Neither text format can quote a declaration, so its own reader judges what survives.

use std::fmt;

use super::unprefixed;
use crate::error::{Diagnostic, Error, Result, Source, shortened};
use crate::formats::models::{ModelFormat, ReadOptions, parse_model};
use crate::model::{Model, Role};

/// Refuses a text that does not read as the model that it was written from.
pub fn read_back(model: &Model, text: &str, format: ModelFormat) -> Result<()> {
    let options = ReadOptions {
        format: Some(format),
        ..ReadOptions::default()
    };
    let fault = match parse_model(&Source::new("the result", text), &options) {
        Ok(read) => match change(model, &read) {
            Some(fact) => Diagnostic::new(format!("{} would be misread", shortened(&fact, 200))),
            None => return Ok(()),
        },
        Err(Error::Input(fault)) => *fault,
        Err(error) => return Err(error),
    };
    let message = format!("a {format} model cannot spell this one: {}", fault.message);
    let help = "rename what holds the format's own signs";
    Err(Diagnostic::new(message).at(fault.place).help(help).into())
}

/// Something that the declarations or required rows of only one model say.
fn change(ours: &Model, theirs: &Model) -> Option<String> {
    if let Some(fact) = difference([ours, theirs].map(declarations)) {
        return Some(fact.to_string());
    }
    (0..ours.patterns.len().max(theirs.patterns.len())).find_map(|row| {
        let fact = difference([ours, theirs].map(|model| required(model, row)))?;
        Some(format!("{fact} in required row {}", row + 1))
    })
}

fn difference(mut sides: [Vec<Fact<'_>>; 2]) -> Option<Fact<'_>> {
    if sides[0] == sides[1] {
        return None;
    }
    sides.iter_mut().for_each(|facts| facts.sort_unstable());
    let only_in = |side: usize| {
        let mut facts = sides[side].iter().copied();
        facts.find(|fact| sides[1 - side].binary_search(fact).is_err())
    };
    only_in(0).or_else(|| only_in(1))
}

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Fact<'a> {
    Covered(&'a str),
    Value {
        parameter: &'a str,
        name: &'a str,
        kind: &'static str,
    },
}

impl<'a> Fact<'a> {
    fn value(model: &'a Model, (at, value): (usize, u32), name: &'a str) -> Self {
        let parameter = &model.parameters[at];
        let (kind, name) = match value {
            _ if parameter.blank == Some(value) => ("blank", name),
            _ if parameter.is_negative(value) => ("invalid value", unprefixed(name)),
            _ => ("value", name),
        };
        Self::Value {
            parameter: &parameter.name,
            name,
            kind,
        }
    }
}

impl fmt::Display for Fact<'_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Covered(name) => write!(out, "the covered parameter `{name}`"),
            Self::Value {
                parameter,
                name,
                kind,
            } => write!(out, "the {kind} `{name}` of `{parameter}`"),
        }
    }
}

fn declarations(model: &Model) -> Vec<Fact<'_>> {
    let mut facts = Vec::new();
    for (at, parameter) in model.parameters.iter().enumerate() {
        let names = parameter.names();
        facts.extend(names.map(|(name, value)| Fact::value(model, (at, value), name)));
        facts.extend((parameter.role == Role::Covered).then_some(Fact::Covered(&parameter.name)));
    }
    facts
}

fn required(model: &Model, row: usize) -> Vec<Fact<'_>> {
    let cells = model.patterns.get(row).into_iter().flat_map(|it| &it.cells);
    let facts = cells.map(|&(at, value)| {
        Fact::value(
            model,
            (at, value),
            &model.parameters[at].values[value as usize],
        )
    });
    facts.collect()
}
