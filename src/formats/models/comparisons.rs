//! Comparisons of a declared parameter with a bound or with another, by size or as text.

use super::condition::Condition;
use super::declarations::{Declared, unquoted};
use super::limits::Expansion;
use super::ranking;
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
    if parameter.numbers.is_some() && !(is_quoted && parameter.is_enum) {
        let bound = bound.parse().ok();
        return match bound.and_then(|bound| parameter.compare_size(comparison, bound)) {
            Some(condition) => Ok(condition),
            None => constant.fail(format!(
                "{constant} is neither a parameter nor a whole number of at most 64 bits"
            )),
        };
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
    Ok(parameter.compare_text(comparison, bound))
}

pub fn between_parameters(
    left: &Declared<'_>,
    comparison: Comparison,
    right: &Declared<'_>,
    expansion: &Expansion,
    at: Text<'_>,
) -> Result<Condition> {
    let (first, second) = (left.name, right.name);
    if left.is_integer() || right.is_integer() {
        let Some((left, right)) = left.number().zip(right.number()) else {
            return at.fail(format!(
                "only one of {first} and {second} holds whole numbers"
            ));
        };
        return Ok(left.compare(comparison, right));
    } else if left.is_boolean != right.is_boolean {
        return at.fail(format!("only one of {first} and {second} is Boolean"));
    }
    expansion.add(left.values.len() + right.values.len(), at)?;
    if is_ordering(comparison) && has_two_orders(left.values.iter().chain(&right.values)) {
        return at.advise(
            format!(
                "the values of {first} and {second} have one order as text and another as numbers"
            ),
            "use whole numbers and declare them `(int)`, or list the combinations",
        );
    }
    let [left, right] = [left, right].map(|it| (it.position, &it.values[..]));
    Ok(ranking::between(left, comparison, right))
}

/// Whether the texts, blanks aside, are numbers that sort otherwise by size.
fn has_two_orders<'a>(texts: impl Iterator<Item = &'a String>) -> bool {
    let filled = texts.filter(|text| !text.is_empty());
    let sized = filled.map(|text| Some((text, text.parse::<f64>().ok()?)));
    sized.collect::<Option<Vec<_>>>().is_some_and(|mut sized| {
        sized.sort_unstable_by_key(|&(text, _)| text);
        !sized.is_sorted_by_key(|&(_, size)| size)
    })
}

pub fn is_ordering(comparison: Comparison) -> bool {
    !matches!(comparison, Comparison::Equal | Comparison::Unequal)
}

pub fn looks_numeric(word: &str) -> bool {
    word.trim_start_matches(['-', '.'])
        .starts_with(|first: char| first.is_ascii_digit())
}
