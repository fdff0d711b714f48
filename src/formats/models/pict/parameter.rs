//! PICT's parameters: `Pay type: cash (3), card | debit, ~forged, <Other>`.

use std::cell::OnceCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::PictOptions;
use crate::error::{Diagnostic, Result};
use crate::formats::models::limits::{self, Expansion};
use crate::formats::models::ranking::Ranking;
use crate::formats::models::words::Text;
use crate::model::{Model, Parameter, Role};

/// All parameters, in the model's order.
pub struct Parameters<'a> {
    pub options: PictOptions,
    all: Vec<Declared<'a>>,
    /// By folded name.
    positions: FxHashMap<String, usize>,
    value_count: usize,
    /// Each parameter that has negative values.
    with_negatives: Vec<usize>,
    pub expansion: Expansion,
}

pub struct Declared<'a> {
    pub name: Text<'a>,
    pub position: usize,
    pub values: Vec<Value<'a>>,
    /// What constraints see of each value.
    pub keys: Vec<Key>,
    /// The positions of the negative values.
    pub negatives: Vec<u32>,
    /// Made when a constraint first needs it.
    ranking: OnceCell<Ranking>,
}

#[derive(Clone)]
pub struct Value<'a> {
    /// Without the negative prefix.
    pub name: Text<'a>,
    pub aliases: Vec<Text<'a>>,
    pub is_negative: bool,
    weight: u32,
}

/// A value as it is compared. A parameter's keys are all of one kind.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Key {
    /// A float's bits, arranged so that they order as the floats do.
    Number(i64),
    /// Folded, unless case matters.
    Text(String),
}

impl Key {
    /// Reads what C reads as a floating-point number.
    pub fn number(text: &str) -> Option<Self> {
        let hexadecimal = || {
            let digits = text.trim_start_matches(['-', '+']);
            let digits = digits.strip_prefix("0x").or(digits.strip_prefix("0X"))?;
            let size = u64::from_str_radix(digits, 16).ok()? as f64;
            Some(if text.starts_with('-') { -size } else { size })
        };
        let number: f64 = text.parse().ok().or_else(hexadecimal)?;
        let size = number.abs().to_bits() as i64;
        Some(Self::Number(if number < 0.0 { -size } else { size }))
    }

    /// The keys of a parameter's values: numbers only if all are.
    pub fn of_values(names: &[&str], options: PictOptions) -> Vec<Self> {
        let numbers: Option<_> = names.iter().map(|name| Self::number(name)).collect();
        numbers.unwrap_or_else(|| {
            let texts = names.iter().map(|name| Self::Text(options.fold(name)));
            texts.collect()
        })
    }

    /// Empty for a number.
    pub fn text(&self) -> &str {
        match self {
            Self::Text(text) => text,
            Self::Number(_) => "",
        }
    }

    pub fn is_number(&self) -> bool {
        matches!(self, Self::Number(_))
    }
}

impl<'a> Parameters<'a> {
    pub fn new(options: PictOptions) -> Self {
        Self {
            options,
            all: Vec::new(),
            positions: FxHashMap::default(),
            value_count: 0,
            with_negatives: Vec::new(),
            expansion: Expansion::default(),
        }
    }

    pub fn all(&self) -> &[Declared<'a>] {
        &self.all
    }

    pub fn with_negatives(&self) -> impl Iterator<Item = &Declared<'a>> {
        self.with_negatives.iter().map(|&at| &self.all[at])
    }

    pub fn get(&self, name: &str) -> Option<&Declared<'a>> {
        let position = self.positions.get(&self.options.fold(name.trim()))?;
        Some(&self.all[*position])
    }

    /// The parameter with this name, which is written at `at`.
    pub fn require(&self, name: &str, at: Text<'_>) -> Result<&Declared<'a>> {
        self.get(name).ok_or_else(|| {
            let known = self.all.iter().map(|known| known.name.as_str());
            let error = at.blame(format!("there is no parameter {at}"));
            error.nearest(name, known).into()
        })
    }

    /// Reads a line, and adds its parameter and warnings to the model.
    pub fn add(&mut self, line: Text<'a>, model: &mut Model) -> Result<()> {
        let separator = self.options.value_separator;
        let Some((head, list)) = (line.split_at_first(':')).or(line.split_at_first(separator))
        else {
            return line.advise(
                "expected a parameter, as in `Pay type: cash, card`",
                "a constraint puts names in brackets and ends with `;`, and a comment starts with `#`",
            );
        };
        let position = self.all.len();
        let order = head.split_at_first('@');
        let order = order.and_then(|(name, order)| Some((name, order.parse::<usize>().ok()?)));
        let name = order.map_or(head, |(name, _)| name);
        if let Some((_, order @ 1..)) = order {
            model.own_strengths.push((position, order));
        }
        if let Some(first) = self.get(&name) {
            let line = first.name.place().line();
            return name.fail(format!("{name} is already declared on line {line}"));
        }
        if list.is_empty() {
            return line.fail(format!("{name} has no values"));
        }
        let values = self.read_values(name, list, &mut model.warnings)?;
        if values.iter().all(|value| value.is_negative) {
            return name.fail(format!("all values of {name} are negative"));
        }
        limits::PARAMETERS.check(position + 1, name)?;
        let names: Vec<&str> = values.iter().map(|value| value.name.as_str()).collect();
        let negatives = (0..).zip(&values).filter(|(_, value)| value.is_negative);
        let declared = Declared {
            name,
            position,
            keys: Key::of_values(&names, self.options),
            negatives: negatives.map(|(at, _)| at).collect(),
            ranking: OnceCell::new(),
            values,
        };
        (self.with_negatives).extend((!declared.negatives.is_empty()).then_some(position));
        model.parameters.push(declared.parameter(self.options));
        self.positions.insert(self.options.fold(&name), position);
        self.all.push(declared);
        Ok(())
    }

    fn read_values(
        &mut self,
        name: Text<'a>,
        list: Text<'a>,
        warnings: &mut Vec<Diagnostic>,
    ) -> Result<Vec<Value<'a>>> {
        let separator = self.options.value_separator;
        let mut listed = Vec::new();
        for item in list.items(separator) {
            let before = listed.len();
            let reused = item.strip_prefix('<').and_then(|it| it.strip_suffix('>'));
            match reused.map(|other| self.get(other)) {
                Some(Some(other)) => {
                    // A copy of a long name weighs as much as many values.
                    let names =
                        (other.values.iter()).flat_map(|it| it.aliases.iter().chain([&it.name]));
                    let bytes: usize = names.map(|name| name.len()).sum();
                    self.expansion.add(bytes / size_of::<u64>(), item)?;
                    listed.extend_from_slice(&other.values);
                }
                None if item.is_empty() && separator.is_whitespace() => {}
                _ => {
                    let doubt = doubt(item, reused.is_some(), list);
                    warnings.extend(doubt.map(|doubt| item.blame(doubt)));
                    listed.push(Value::read(item, self.options));
                }
            }
            let names = listed[before..].iter().map(|it| 1 + it.aliases.len());
            self.value_count += names.sum::<usize>();
            limits::VALUES.check(self.value_count, item)?;
        }
        Ok(distinct(name, listed, warnings))
    }
}

/// What PICT reads without a word, but was probably not meant.
fn doubt(item: Text<'_>, is_reuse: bool, list: Text<'_>) -> Option<String> {
    if is_reuse {
        Some(format!(
            "{item} names no earlier parameter, so it is a plain value"
        ))
    } else if item.words().skip(1).any(|word| word.starts_with('#')) {
        Some(format!(
            "all of {item} is one value; a comment needs a line of its own"
        ))
    } else if item.is_empty() && list.through(item).len() == list.len() {
        Some("the separator that ends this line adds an empty value".into())
    } else if item.ends_with(';') || (item.len() == list.len() && item.contains(';')) {
        Some(format!("all of {item} is one value, `;` included"))
    } else if is_range(&item) {
        Some(format!(
            "all of {item} is one value, since PICT has no ranges"
        ))
    } else {
        None
    }
}

fn is_range(item: &str) -> bool {
    let ends = item.split_once("..");
    ends.is_some_and(|(least, most)| {
        [least, most]
            .iter()
            .all(|end| end.trim().parse::<i64>().is_ok())
    })
}

/// Makes each printed name stand for one value. A repeated value adds its weight to the first.
fn distinct<'a>(
    name: Text<'_>,
    listed: Vec<Value<'a>>,
    warnings: &mut Vec<Diagnostic>,
) -> Vec<Value<'a>> {
    let mut values: Vec<Value<'a>> = Vec::new();
    let mut positions = FxHashMap::default();
    for value in listed {
        let printed = (value.is_negative, value.name.as_str());
        let position = *positions.entry(printed).or_insert(values.len());
        if let Some(first) = values.get_mut(position) {
            let message = format!("{name} lists {} twice; it counts once", value.name);
            warnings.push(value.name.blame(message));
            first.weight = first.weight.saturating_add(value.weight);
            first.aliases.extend(value.aliases);
        } else {
            values.push(value);
        }
    }
    let mut taken: FxHashSet<_> = positions.into_keys().collect();
    for value in &mut values {
        value.aliases.retain(|alias| {
            let is_new = !alias.is_empty() && taken.insert((value.is_negative, alias.as_str()));
            if !is_new {
                let message = format!("the alias {alias} is empty or taken, so it is not used");
                warnings.push(alias.blame(message));
            }
            is_new
        });
    }
    values
}

impl<'a> Value<'a> {
    fn read(item: Text<'a>, options: PictOptions) -> Self {
        let weighted = item.as_str().strip_suffix(')').and_then(|rest| {
            let (names, weight) = rest.rsplit_once('(')?;
            let weight: f64 = weight.trim().parse().ok()?;
            (weight >= 1.0).then_some((item.part(names), weight as u32))
        });
        let (names, weight) = weighted.unwrap_or((item, 1));
        let mut names = names.items(options.alias_separator);
        let first = names.next().unwrap_or(item);
        let bare = first.as_str().strip_prefix(options.negative_prefix);
        Self {
            name: bare.map_or(first, |bare| first.part(bare).trimmed()),
            aliases: names.collect(),
            is_negative: bare.is_some(),
            weight,
        }
    }
}

impl Declared<'_> {
    pub fn is_numeric(&self) -> bool {
        self.keys[0].is_number()
    }

    pub fn ranking(&self) -> &Ranking {
        self.ranking.get_or_init(|| {
            let whole = self.values.iter().map(|value| value.name.parse().ok());
            match whole.collect() {
                Some(numbers) => Ranking::of_numbers(self.position, numbers),
                None => Ranking::new(self.position, self.keys.len(), |at| &self.keys[at]),
            }
        })
    }

    /// Negative values keep their prefix, as PICT prints them.
    fn parameter(&self, options: PictOptions) -> Parameter {
        let printed = |value: &Value<'_>, name: &Text<'_>| {
            let prefix = value.is_negative.then_some(options.negative_prefix);
            prefix.into_iter().chain(name.chars()).collect::<String>()
        };
        let names = self.values.iter().map(|value| printed(value, &value.name));
        let mut parameter = Parameter::new(&*self.name, names);
        for (position, value) in (0..).zip(&self.values) {
            let aliases = value.aliases.iter();
            (parameter.aliases).extend(aliases.map(|alias| (position, printed(value, alias))));
        }
        parameter.negative.clone_from(&self.negatives);
        let weights = self.values.iter().map(|value| value.weight);
        if weights.clone().min() != weights.clone().max() {
            parameter.weights = weights.collect();
        }
        if self.name.starts_with('$') {
            parameter.role = Role::Shown;
        }
        parameter
    }
}
