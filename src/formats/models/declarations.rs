//! The declared parameters, and the look-up of names and values.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::limits;
use super::words::Text;
use crate::error::{Diagnostic, Result};
use crate::model::{Model, Parameter};

/// How the blank of a conditional parameter is written.
pub const BLANK: &str = "\"\"";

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
    pub values: Vec<String>,
    positions: FxHashMap<String, u32>,
    pub blank: Option<u32>,
    /// Its values as numbers, if all are whole numbers. The blank has one too, which means nothing.
    pub numbers: Option<Arc<[i64]>>,
    /// Whether all its values are `true` or `false`.
    pub is_boolean: bool,
    /// Whether its type is given as `enum`, which makes text of values that look like numbers.
    pub is_enum: bool,
}

impl<'a> Declarations<'a> {
    /// Adds a parameter, here and to the model.
    pub fn add(
        &mut self,
        name: Text<'a>,
        parameter: Parameter,
        is_enum: bool,
        model: &mut Model,
    ) -> Result<()> {
        if parameter.values.is_empty() {
            return name.fail(format!("{name} has no values"));
        }
        let declared = Declared::new(name, self.parameters.len(), &parameter, is_enum);
        if let Some(first) = self.get(&name) {
            let line = first.name.place().line();
            return name.fail(format!("{name} is already declared on line {line}"));
        }
        self.value_count += declared.values.len();
        limits::check_values(self.value_count, name)?;
        limits::check_parameters(declared.position + 1, name)?;
        self.longest_name = self.longest_name.max(name.len());
        self.positions.insert(name.as_str(), declared.position);
        model.parameters.push(parameter);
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
    fn new(name: Text<'a>, position: usize, parameter: &Parameter, is_enum: bool) -> Self {
        let (values, blank) = (parameter.values.clone(), parameter.blank);
        let is_blank = |at: u32| Some(at) == blank;
        let numbered = || values.iter().zip(0..);
        let number = |(value, at): (&String, u32)| match value.parse() {
            Err(_) if is_blank(at) => Some(0),
            number => number.ok(),
        };
        Self {
            name,
            position,
            positions: numbered().map(|(value, at)| (value.clone(), at)).collect(),
            numbers: numbered().map(number).collect(),
            is_boolean: numbered().all(|(value, at)| is_blank(at) || truth(value).is_some()),
            is_enum,
            blank,
            values,
        }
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
                    let is_meant =
                        |&at: &usize| numbers[at] == number && !self.values[at].is_empty();
                    (0..numbers.len()).find(is_meant)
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
            error
                .nearest(&bare, self.values.iter().map(String::as_str))
                .into()
        })
    }
}

/// The values without repeats, of which it warns.
pub fn distinct<'a>(
    name: Text<'_>,
    mut values: Vec<Text<'a>>,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Text<'a>> {
    let mut seen = FxHashSet::default();
    values.retain(|value| {
        let is_new = seen.insert(value.as_str());
        if !is_new {
            warnings.push(value.blame(format!("{name} lists {value} twice; it counts once")));
        }
        is_new
    });
    values
}

/// The values of the parameter `name`, which runs from `least` to `most`.
pub fn range(name: Text<'_>, least: i64, most: i64, step: i64) -> Result<Vec<String>> {
    if step < 1 || most < least {
        return name.fail(format!(
            "the range of {name} is empty, or its step is below 1"
        ));
    }
    let count = (most.abs_diff(least) / step as u64).saturating_add(1);
    limits::check_values(count.try_into().unwrap_or(usize::MAX), name)?;
    let numbers = (least..=most).step_by(step as usize);
    Ok(numbers.map(|number| number.to_string()).collect())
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
