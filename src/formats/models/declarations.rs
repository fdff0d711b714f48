//! The declared parameters, and the look-up of names and values.

use std::cell::OnceCell;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::condition::Condition;
use super::limits::{self, Expansion};
use super::number::Number;
use super::ranking::Ranking;
use super::words::Text;
use crate::error::{Diagnostic, Result};
use crate::model::{Comparison, Model, Parameter};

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
    pub expansion: Expansion,
}

/// One parameter. What it can be used as follows from its values, since FastCA's files put
/// anything for the type.
pub struct Declared<'a> {
    pub name: Text<'a>,
    pub position: usize,
    pub values: Vec<String>,
    pub blank: Option<u32>,
    /// Its values as numbers, if all are whole numbers. The blank has one too, which means nothing.
    pub numbers: Option<Arc<[i64]>>,
    /// Whether all its values are `true` or `false`.
    pub is_boolean: bool,
    /// Whether its type is given as `enum`, which makes text of values that look like numbers.
    pub is_enum: bool,
    indexes: Indexes,
}

/// Each is made when a constraint first needs it.
#[derive(Default)]
struct Indexes {
    by_spelling: OnceCell<FxHashMap<String, u32>>,
    by_meaning: OnceCell<FxHashMap<String, u32>>,
    by_size: OnceCell<Ranking>,
    by_text: OnceCell<Ranking>,
    number: OnceCell<Number>,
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

        if let Some(first) = self.get(&name) {
            let line = first.name.place().line();
            return name.fail(format!("{name} is already declared on line {line}"));
        }
        self.value_count += parameter.values.len();
        limits::VALUES.check(self.value_count, name)?;
        let declared = Declared::new(name, self.parameters.len(), &parameter, is_enum);
        limits::PARAMETERS.check(declared.position + 1, name)?;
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
        let mut values = self.parameters.iter().flat_map(|it| &it.values);
        values.any(|value| value == spelling)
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
            indexes: Indexes::default(),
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
        let index = || self.values.iter().cloned().zip(0..).collect();
        let index = self.indexes.by_spelling.get_or_init(index);
        index.get(spelling).copied()
    }

    /// The position of the value that a text means: `TRUE` is `true` for a Boolean, `07` is `7`
    /// for an integer, and quotes may be left out or added.
    pub fn value(&self, text: &str) -> Option<u32> {
        let bare = unquoted(text);
        let spelt = self.spelt(text).or_else(|| self.spelt(bare));
        spelt.or_else(|| {
            let index = self.indexes.by_meaning.get_or_init(|| {
                let last_first = (0..self.values.len() as u32).zip(&self.values).rev();
                let meant = last_first.filter_map(|(at, own)| Some((self.meaning(own)?, at)));
                meant.collect()
            });
            index.get(&self.meaning(text)?).copied()
        })
    }

    /// What all spellings of one value have in common.
    fn meaning(&self, text: &str) -> Option<String> {
        let bare = unquoted(text);
        if self.is_integer() {
            Some(bare.parse::<i64>().ok()?.to_string())
        } else if self.is_boolean {
            Some(bare.to_ascii_lowercase())
        } else {
            Some(bare.to_owned())
        }
    }

    pub fn require(&self, text: Text<'_>) -> Result<u32> {
        (self.value(&text)).ok_or_else(|| self.unknown(text, &[]).into())
    }

    /// The message for a value that is not declared, which follows the `earlier` warnings.
    pub fn unknown(&self, text: Text<'_>, earlier: &[Diagnostic]) -> Diagnostic {
        let bare = text.part(unquoted(text.as_str()));
        let message = text.blame(format!("{} has no value {bare}", self.name));
        if !Diagnostic::is_early(earlier) {
            return message;
        }
        message.nearest(&bare, self.values.iter().map(String::as_str))
    }

    /// Its value as a term, if all are whole numbers.
    pub fn number(&self) -> Option<Number> {
        let numbers = self.numbers.as_ref()?;
        let lookup = || Number::lookup(self.position, Arc::clone(numbers));
        Some(self.indexes.number.get_or_init(lookup).clone())
    }

    /// That it compares so with a number, if all its values are whole numbers.
    pub fn compare_size(&self, comparison: Comparison, bound: i64) -> Option<Condition> {
        let numbers = self.numbers.as_ref()?;
        let ranking = || Ranking::of_numbers(self.position, Arc::clone(numbers));
        let ranking = self.indexes.by_size.get_or_init(ranking);
        Some(ranking.compare(comparison, |at| numbers[at].cmp(&bound)))
    }

    /// That it compares so with a text, by character code.
    pub fn compare_text(&self, comparison: Comparison, bound: &str) -> Condition {
        let text = |at: usize| unquoted(&self.values[at]);
        let ranking = || Ranking::new(self.position, self.values.len(), text);
        let ranking = self.indexes.by_text.get_or_init(ranking);
        ranking.compare(comparison, |at| text(at).cmp(bound))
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
    limits::VALUES.check(count.try_into().unwrap_or(usize::MAX), name)?;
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
