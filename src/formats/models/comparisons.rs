//! Comparisons of a declared parameter with a bound or with another, by size or as text.

use std::sync::Arc;

use super::condition::Condition;
use super::declarations::{Declared, unquoted};
use super::number::Number;
use super::words::Text;
use crate::error::Result;
use crate::model::Comparison;

/// An ordering of a parameter against a constant.
pub fn with_bound(
    parameter: &Declared<'_>,
    comparison: Comparison,
    constant: Text<'_>,
) -> Result<Condition> {
    let (name, bound) = (parameter.name, unquoted(constant.as_str()));
    let is_quoted = bound.len() < constant.len();
    if parameter.is_boolean {
        return constant.fail(format!("{name} is Boolean, so its values have no order"));
    }
    if let Some(numbers) = parameter
        .numbers
        .as_ref()
        .filter(|_| !(is_quoted && parameter.is_enum))
    {
        let Ok(bound) = bound.parse() else {
            return constant.fail(format!(
                "{constant} is neither a parameter nor a whole number of at most 64 bits"
            ));
        };
        let own = Number::lookup(parameter.position, Arc::clone(numbers));
        return Ok(own.compare(comparison, Number::constant(bound)));
    }
    if !is_quoted {
        if looks_numeric(bound) {
            return constant.advise(
                format!("the values of {name} are not all whole numbers, so they are not ordered by size"),
                format!("list the values with `||`, or write \"{bound}\" to order them by character code"),
            );
        }
        parameter.require(constant)?;
    }
    Ok(select(parameter, |value| {
        comparison.holds(unquoted(&parameter.values[value]), bound)
    }))
}

pub fn between_parameters(
    left: &Declared<'_>,
    comparison: Comparison,
    right: &Declared<'_>,
    at: Text<'_>,
) -> Result<Condition> {
    let (first, second) = (left.name, right.name);
    let [left_numbers, right_numbers] = if left.is_integer() || right.is_integer() {
        let Some((left, right)) = left.numbers.clone().zip(right.numbers.clone()) else {
            return at.fail(format!(
                "only one of {first} and {second} holds whole numbers"
            ));
        };
        [left, right]
    } else if left.is_boolean != right.is_boolean {
        return at.fail(format!("only one of {first} and {second} is Boolean"));
    } else {
        let mut texts: Vec<&String> = left.values.iter().chain(&right.values).collect();
        texts.retain(|text| !text.is_empty());
        texts.sort_unstable();
        let sizes: Option<Vec<f64>> = texts.iter().map(|text| text.parse().ok()).collect();
        if is_ordering(comparison) && sizes.is_some_and(|sizes| !sizes.is_sorted()) {
            return at.advise(
                format!("the values of {first} and {second} have one order as text and another as numbers"),
                "use whole numbers and declare them `(int)`, or list the combinations",
            );
        }
        let rank = |value: &String| texts.partition_point(|text| *text < value) as i64;
        [left, right].map(|parameter| parameter.values.iter().map(rank).collect())
    };
    Ok(Number::lookup(left.position, left_numbers)
        .compare(comparison, Number::lookup(right.position, right_numbers)))
}

pub fn select(parameter: &Declared<'_>, is_allowed: impl Fn(usize) -> bool) -> Condition {
    Condition::select(parameter.position, parameter.values.len(), is_allowed)
}

pub fn is_ordering(comparison: Comparison) -> bool {
    !matches!(comparison, Comparison::Equal | Comparison::Unequal)
}

pub fn looks_numeric(word: &str) -> bool {
    word.trim_start_matches(['-', '.'])
        .starts_with(|first: char| first.is_ascii_digit())
}
