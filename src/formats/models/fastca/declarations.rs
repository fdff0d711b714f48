//! The declared parameters, and the look-up of names and values.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::{Rule, parse};
use crate::error::{Diagnostic, Result};
use crate::formats::models::limits;
use crate::formats::models::words::Text;
use crate::model::{Model, Parameter, Role};

/// All parameters, in the model's order.
#[derive(Default)]
pub struct Declarations<'a> {
    parameters: Vec<Declared<'a>>,
    positions: FxHashMap<&'a str, usize>,
    value_count: usize,
    /// In bytes.
    pub longest_name: usize,
}

/// One parameter. What it can be used as follows from its values, since FastCA's files put
/// anything for the type.
pub struct Declared<'a> {
    pub name: Text<'a>,
    pub position: usize,
    pub values: Vec<&'a str>,
    positions: FxHashMap<&'a str, u32>,
    /// Its values as numbers, if all are whole numbers.
    pub numbers: Option<Arc<[i64]>>,
    /// Whether all its values are `true` or `false`.
    pub is_boolean: bool,
    /// Whether its type is given as `enum`, which makes text of values that look like numbers.
    pub is_enum: bool,
}

impl<'a> Declarations<'a> {
    /// Reads a declaration, and adds its parameter and warnings to the model.
    pub fn add(&mut self, line: Text<'a>, role: Role, model: &mut Model) -> Result<()> {
        let declared = Declared::read(line, self.parameters.len(), &mut model.warnings)?;
        let name = declared.name;
        if let Some(first) = self.get(&name) {
            let line = first.name.place().line();
            return name.fail(format!("{name} is already declared on line {line}"));
        }
        self.value_count += declared.values.len();
        limits::check_values(self.value_count, name)?;
        limits::check_parameters(declared.position + 1, name)?;
        self.longest_name = self.longest_name.max(name.len());
        self.positions.insert(name.as_str(), declared.position);
        model.parameters.push(Parameter {
            role,
            ..Parameter::new(&*name, declared.values.iter().copied())
        });
        self.parameters.push(declared);
        Ok(())
    }

    pub fn get(&self, name: &str) -> Option<&Declared<'a>> {
        self.positions.get(name).map(|&position| &self[position])
    }

    pub fn require(&self, name: Text<'_>) -> Result<&Declared<'a>> {
        self.get(&name).ok_or_else(|| self.unknown(name).into())
    }

    /// Whether some parameter has this value.
    pub fn has_value(&self, spelling: &str) -> bool {
        self.parameters
            .iter()
            .any(|parameter| parameter.spelt(spelling).is_some())
    }

    /// The error for a name that is not declared.
    pub fn unknown(&self, name: Text<'_>) -> Diagnostic {
        let known = self.parameters.iter().map(|known| known.name.as_str());
        name.blame(format!("there is no parameter {name}"))
            .nearest(&name, known)
    }
}

impl<'a> std::ops::Index<usize> for Declarations<'a> {
    type Output = Declared<'a>;

    fn index(&self, position: usize) -> &Declared<'a> {
        &self.parameters[position]
    }
}

impl<'a> Declared<'a> {
    fn read(line: Text<'a>, position: usize, warnings: &mut Vec<Diagnostic>) -> Result<Self> {
        let mut parts = parse(Rule::parameter, line).into_iter().flatten();
        let Some((_, name)) = parts.next() else {
            return line.advise(
                "expected a parameter, as in `pay (enum): cash, card`",
                "constraints go under [Constraint], and a comment starts with `--`",
            );
        };
        if name.starts_with('#') || name.starts_with("//") {
            return name.advise("this looks like a comment", "a comment starts with `--`");
        }
        let mut kind = String::new();
        let mut items = Vec::new();
        for (rule, part) in parts {
            match rule {
                Rule::kind => kind = part.trim_end_matches(')').trim().to_ascii_lowercase(),
                Rule::item => items.push(part),
                _ if part.is_empty() => {}
                _ => {
                    return part.advise(
                        "invalid values, which ACTS lists after `;`, are not supported",
                        "separate values with commas, or take these out",
                    );
                }
            }
        }
        items.pop_if(|last| last.is_empty());
        if items.is_empty() {
            return name.fail(format!("{name} has no values"));
        }
        let mut values = Vec::new();
        let mut expects_numbers = kind == "int";
        let mut positions = FxHashMap::default();
        for item in items {
            let value = read_value(item, warnings)?;
            if expects_numbers && value.parse::<i64>().is_err() {
                expects_numbers = false;
                let warning = value.blame(format!(
                    "{value} is not a whole number, so the values of {name} are read as text"
                ));
                warnings
                    .push(warning.help(
                        "list each number, with commas between them, or declare it `(enum)`",
                    ));
            }
            let next = values.len() as u32;
            if *positions.entry(value.as_str()).or_insert(next) == next {
                values.push(value.as_str());
            } else {
                warnings.push(value.blame(format!("{name} lists {value} twice; it counts once")));
            }
        }
        Ok(Self {
            name,
            position,
            numbers: values.iter().map(|value| value.parse().ok()).collect(),
            is_boolean: values.iter().all(|value| truth(value).is_some()),
            is_enum: kind == "enum",
            values,
            positions,
        })
    }

    /// Whether its values are numbers in the sense of ACTS.
    pub fn is_integer(&self) -> bool {
        self.numbers.is_some() && !self.is_enum
    }

    /// The position of the value with exactly this spelling.
    pub fn spelt(&self, spelling: &str) -> Option<u32> {
        self.positions.get(spelling).copied()
    }

    /// The position of the value that a text means: `TRUE` is `true` for a Boolean, `07` is `7`
    /// for an integer, and quotes may be left out or added.
    pub fn value(&self, text: &str) -> Option<u32> {
        let bare = unquoted(text);
        let spelt = self.spelt(text).or_else(|| self.spelt(bare));
        spelt.or_else(|| {
            let position = match &self.numbers {
                Some(numbers) if !self.is_enum => {
                    let number: i64 = bare.parse().ok()?;
                    numbers.iter().position(|&own| own == number)
                }
                _ if self.is_boolean => self
                    .values
                    .iter()
                    .position(|own| own.eq_ignore_ascii_case(bare)),
                _ => self.values.iter().position(|own| unquoted(own) == bare),
            };
            position.map(|position| position as u32)
        })
    }

    pub fn require(&self, text: Text<'_>) -> Result<u32> {
        self.value(&text).ok_or_else(|| {
            let bare = text.part(unquoted(text.as_str()));
            let error = text.blame(format!("{} has no value {bare}", self.name));
            error.nearest(&bare, self.values.iter().copied()).into()
        })
    }
}

fn read_value<'a>(item: Text<'a>, warnings: &mut Vec<Diagnostic>) -> Result<Text<'a>> {
    // Brackets mark a base choice, which is a value like any other here.
    let base_choice = item
        .as_str()
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let value = base_choice.map_or(item, |inner| item.part(inner).trimmed());
    if value.is_empty() {
        return item.fail("a value is missing here");
    }
    if value.starts_with('"') && !value[1..].contains('"') {
        return value.advise(
            "this quote is not closed within the value",
            "values are declared without quotes, and cannot hold a comma",
        );
    }
    if value
        .words()
        .skip(1)
        .any(|word| matches!(&*word, "--" | "#" | "//"))
    {
        let warning = value.blame(format!("all of {value} is read as one value"));
        warnings.push(warning.help("a comment needs a line of its own, starting with `--`"));
    }
    Ok(value)
}

/// The truth value that a word spells, in any letter case.
pub fn truth(word: &str) -> Option<bool> {
    [("true", true), ("false", false)]
        .into_iter()
        .find_map(|(spelling, truth)| word.eq_ignore_ascii_case(spelling).then_some(truth))
}

/// A text without the quotes round it, if it has them.
pub fn unquoted(text: &str) -> &str {
    let inner = text
        .strip_prefix('"')
        .and_then(|rest| rest.strip_suffix('"'));
    inner.unwrap_or(text)
}
