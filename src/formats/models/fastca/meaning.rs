//! What the operators of a constraint mean, and which operands they take.

use std::sync::Arc;

use super::declarations::{Declarations, Declared, truth, unquoted};
use super::number::Number;
use crate::error::Result;
use crate::formats::models::condition::{Condition, Junction};
use crate::formats::models::infix::Language;
use crate::formats::models::words::Text;
use crate::model::{Arithmetic, Comparison, Expr, Term};

/// A comparison with a constant is spelt out as a list of values up to this many values.
const MOST_LISTED: usize = 4096;

/// A part of a constraint, with its text.
pub enum Operand<'a> {
    /// A name or a constant, bare or quoted. Which it is may depend on the other operand.
    Word(Text<'a>),
    Number(Number, Text<'a>),
    Condition(Condition, Text<'a>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Implies,
    Join(Junction),
    Compare(Comparison),
    Apply(Arithmetic),
}

/// The constraint language over some parameters.
pub struct Meaning<'a, 'd> {
    pub declared: &'d Declarations<'a>,
}

impl<'a> Operand<'a> {
    fn text(&self) -> Text<'a> {
        let (Self::Word(text) | Self::Number(_, text) | Self::Condition(_, text)) = self;
        *text
    }
}

impl<'a> Language<'a> for Meaning<'a, '_> {
    type Value = Operand<'a>;
    type Operator = Operator;

    fn precedence(operator: Operator) -> u8 {
        match operator {
            Operator::Implies => 1,
            Operator::Join(Junction::Any) => 2,
            Operator::Join(Junction::All) => 3,
            Operator::Compare(_) => 4,
            Operator::Apply(Arithmetic::Add | Arithmetic::Subtract) => 5,
            Operator::Apply(_) => 6,
        }
    }

    fn prefix(&self, at: Text<'a>, operand: Operand<'a>) -> Result<Operand<'a>> {
        let text = at.through(operand.text());
        if &*at == "-" {
            let negated =
                Number::constant(0).apply(Arithmetic::Subtract, self.number(operand)?, at)?;
            return Ok(Operand::Number(negated, text));
        }
        Ok(Operand::Condition(
            (!self.condition(operand)?).checked(at)?,
            text,
        ))
    }

    fn infix(
        &self,
        operator: Operator,
        at: Text<'a>,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Result<Operand<'a>> {
        let text = left.text().through(right.text());
        let condition = match operator {
            Operator::Implies => self.condition(left)?.implies(self.condition(right)?),
            Operator::Join(junction) => {
                self.condition(left)?.join(junction, self.condition(right)?)
            }
            Operator::Compare(comparison) => self.compare(comparison, at, left, right)?,
            Operator::Apply(operation) => {
                let result = self
                    .number(left)?
                    .apply(operation, self.number(right)?, at)?;
                return Ok(Operand::Number(result, text));
            }
        };
        Ok(Operand::Condition(condition.checked(at)?, text))
    }
}

impl<'a> Meaning<'a, '_> {
    /// An operand where a condition is needed.
    pub fn condition(&self, operand: Operand<'a>) -> Result<Condition> {
        let word = match operand {
            Operand::Condition(condition, _) => return Ok(condition),
            Operand::Number(_, text) => return not_a_condition(text),
            Operand::Word(word) => word,
        };
        match (self.declared.get(&word), truth(&word)) {
            (Some(_), Some(_)) => ambiguous(word),
            (Some(parameter), None) if parameter.is_boolean => Ok(select(parameter, |value| {
                truth(parameter.values[value]) == Some(true)
            })),
            (None, Some(truth)) => Ok(Condition::constant(truth)),
            (None, None) if !is_constant(&word) && !self.declared.has_value(&word) => {
                Err(self.declared.unknown(word).into())
            }
            _ => not_a_condition(word),
        }
    }

    /// An operand where a number is needed.
    fn number(&self, operand: Operand<'a>) -> Result<Number> {
        let word = match operand {
            Operand::Number(number, _) => return Ok(number),
            Operand::Condition(_, text) => {
                return text.fail(format!("{text} is a condition, not a number"));
            }
            Operand::Word(word) => word,
        };
        match (self.declared.get(&word), word.parse()) {
            (Some(_), Ok(_)) => ambiguous(word),
            (Some(parameter), Err(_)) => match &parameter.numbers {
                Some(numbers) => Ok(Number::lookup(parameter.position, Arc::clone(numbers))),
                None => word.advise(
                    format!("the values of {word} are not all whole numbers"),
                    "to compare it with a value that holds an operator, put the value in quotes",
                ),
            },
            (None, Ok(number)) => Ok(Number::constant(number)),
            (None, Err(_)) if is_constant(&word) => {
                word.fail(format!("{word} is not a whole number of at most 64 bits"))
            }
            (None, Err(_)) => Err(self.declared.unknown(word).into()),
        }
    }

    fn compare(
        &self,
        comparison: Comparison,
        at: Text<'a>,
        left: Operand<'a>,
        right: Operand<'a>,
    ) -> Result<Condition> {
        if let (&Operand::Word(first), &Operand::Word(second)) = (&left, &right) {
            match (self.declared.get(&first), self.declared.get(&second)) {
                (Some(parameter), None) => return with_constant(parameter, comparison, second),
                (None, Some(parameter)) => {
                    return with_constant(parameter, mirrored(comparison), first);
                }
                (Some(one), Some(_)) if one.value(&second).is_some() => return ambiguous(second),
                (Some(_), Some(other)) if other.value(&first).is_some() => return ambiguous(first),
                (Some(one), Some(other)) if !(one.is_boolean && other.is_boolean) => {
                    return between_parameters(one, comparison, other, at);
                }
                (None, None) if first.starts_with('"') && second.starts_with('"') => {
                    return Ok(Condition::constant(
                        comparison.holds(unquoted(&first), unquoted(&second)),
                    ));
                }
                (None, None) => {
                    if let Some(name) = [first, second].into_iter().find(|word| !is_constant(word))
                    {
                        return Err(self.declared.unknown(name).into());
                    }
                }
                _ => {}
            }
        }
        if !self.is_condition(&left) && !self.is_condition(&right) {
            return Ok(between_numbers(
                self.number(left)?,
                comparison,
                self.number(right)?,
            ));
        }
        if is_ordering(comparison) {
            return at.advise(
                format!("{at} cannot compare conditions"),
                "join comparisons with `&&`, as in `1 < n && n < 5`",
            );
        }
        let agree = self.condition(left)?.iff(self.condition(right)?);
        Ok(if comparison == Comparison::Equal {
            agree
        } else {
            !agree
        })
    }

    fn is_condition(&self, operand: &Operand<'a>) -> bool {
        match operand {
            Operand::Condition(..) => true,
            Operand::Number(..) => false,
            Operand::Word(word) => (self.declared.get(word))
                .map_or(truth(word).is_some(), |parameter| parameter.is_boolean),
        }
    }
}

fn with_constant(
    parameter: &Declared<'_>,
    comparison: Comparison,
    constant: Text<'_>,
) -> Result<Condition> {
    if !is_ordering(comparison) {
        let equal = Condition::one_of(parameter.position, [parameter.require(constant)?]);
        return Ok(if comparison == Comparison::Equal {
            equal
        } else {
            !equal
        });
    }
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
        return Ok(between_numbers(own, comparison, Number::constant(bound)));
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
        comparison.holds(unquoted(parameter.values[value]), bound)
    }))
}

fn between_parameters(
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
        let mut texts = [&left.values[..], &right.values[..]].concat();
        texts.sort_unstable();
        let sizes: Option<Vec<f64>> = texts.iter().map(|text| text.parse().ok()).collect();
        if is_ordering(comparison) && sizes.is_some_and(|sizes| !sizes.is_sorted()) {
            return at.advise(
                format!("the values of {first} and {second} have one order as text and another as numbers"),
                "use whole numbers and declare them `(int)`, or list the combinations",
            );
        }
        let rank = |value: &&str| texts.partition_point(|text| text < value) as i64;
        [left, right].map(|parameter| parameter.values.iter().map(rank).collect())
    };
    Ok(between_numbers(
        Number::lookup(left.position, left_numbers),
        comparison,
        Number::lookup(right.position, right_numbers),
    ))
}

fn between_numbers(left: Number, comparison: Comparison, right: Number) -> Condition {
    let depth = left.depth.max(right.depth) + 1;
    match (left.term, right.term) {
        (Term::Number(left), Term::Number(right)) => {
            Condition::constant(comparison.holds(&left, &right))
        }
        (Term::Lookup(parameter, numbers), Term::Number(bound)) if numbers.len() <= MOST_LISTED => {
            select_among(parameter, numbers.len(), |value| {
                comparison.holds(&numbers[value], &bound)
            })
        }
        (left, right) => Condition::new(
            Expr::Compare(comparison, Box::new(left), Box::new(right)),
            depth,
        ),
    }
}

fn select(parameter: &Declared<'_>, is_allowed: impl Fn(usize) -> bool) -> Condition {
    select_among(parameter.position, parameter.values.len(), is_allowed)
}

/// The parameter has an allowed value, said with the shorter of the two lists.
fn select_among(parameter: usize, count: usize, is_allowed: impl Fn(usize) -> bool) -> Condition {
    let (allowed, banned): (Vec<_>, Vec<_>) =
        (0..count as u32).partition(|&value| is_allowed(value as usize));
    if allowed.len() <= banned.len() {
        Condition::one_of(parameter, allowed)
    } else {
        !Condition::one_of(parameter, banned)
    }
}

/// The same comparison, seen from its right side.
fn mirrored(comparison: Comparison) -> Comparison {
    match comparison {
        Comparison::Less => Comparison::Greater,
        Comparison::LessOrEqual => Comparison::GreaterOrEqual,
        Comparison::Greater => Comparison::Less,
        Comparison::GreaterOrEqual => Comparison::LessOrEqual,
        symmetric => symmetric,
    }
}

fn is_ordering(comparison: Comparison) -> bool {
    !matches!(comparison, Comparison::Equal | Comparison::Unequal)
}

/// Whether a word that is not declared was meant as a constant rather than as a name.
fn is_constant(word: &str) -> bool {
    word.starts_with('"') || truth(word).is_some() || looks_numeric(word)
}

fn looks_numeric(word: &str) -> bool {
    word.trim_start_matches(['-', '.'])
        .starts_with(|first: char| first.is_ascii_digit())
}

fn not_a_condition<T>(text: Text<'_>) -> Result<T> {
    text.advise(
        format!("{text} is not a condition"),
        "each side of `&&`, `||` and `=>` needs a whole comparison, and `!` needs parentheses round one",
    )
}

fn ambiguous<T>(word: Text<'_>) -> Result<T> {
    word.advise(
        format!("{word} could be a value or a parameter"),
        format!(
            "put it in quotes, \"{}\", for the value; for the parameter, rename one of the two",
            &*word
        ),
    )
}
