//! What the operators of a constraint mean, and which operands they take.

use std::cell::RefCell;
use std::collections::BTreeSet;

use super::boolean::{Boolean, Connective};
use super::comparisons::{between_parameters, is_ordering, looks_numeric, with_bound};
use super::condition::{Condition, Junction};
use super::declarations::{Declarations, Declared, truth, unquoted};
use super::infix::Language;
use super::number::Number;
use super::words::Text;
use crate::error::{Diagnostic, Result};
use crate::model::{Arithmetic, Comparison};

/// A part of a constraint, with its text.
pub enum Operand<'a> {
    /// A name or a constant, bare or quoted. Which it is may depend on the other operand.
    Word(Text<'a>),
    Number(Number, Text<'a>),
    Condition(Condition, Text<'a>),
}

#[derive(Clone, Copy)]
pub enum Operator {
    Connect(Connective),
    Compare(Comparison),
    Apply(Arithmetic),
}

/// Which undeclared values a constraint may name. The term is then false, with a warning.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum UnknownValues {
    None,
    Numbers,
    All,
}

/// The constraint language over some parameters.
pub struct Meaning<'a, 'd> {
    pub declared: &'d Declarations<'a>,
    unknown: UnknownValues,
    warnings: RefCell<Vec<Diagnostic>>,
}

impl Operator {
    /// The comparison or operation with this spelling.
    pub fn on_values(spelling: &str) -> Option<Self> {
        Some(match spelling {
            "=" | "==" => Self::Compare(Comparison::Equal),
            "!=" => Self::Compare(Comparison::Unequal),
            "<" => Self::Compare(Comparison::Less),
            "<=" => Self::Compare(Comparison::LessOrEqual),
            ">" => Self::Compare(Comparison::Greater),
            ">=" => Self::Compare(Comparison::GreaterOrEqual),
            "+" => Self::Apply(Arithmetic::Add),
            "-" => Self::Apply(Arithmetic::Subtract),
            "*" => Self::Apply(Arithmetic::Multiply),
            "/" => Self::Apply(Arithmetic::Divide),
            "%" => Self::Apply(Arithmetic::Remainder),
            _ => return None,
        })
    }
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
            Operator::Connect(connective) => Boolean::precedence(connective),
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
            Operator::Connect(connective) => Boolean.infix(
                connective,
                at,
                self.condition(left)?,
                self.condition(right)?,
            )?,
            Operator::Compare(comparison) => {
                let blanks = self.blanks(comparison, [&left, &right]);
                let compared = self.compare(comparison, at, left, right)?;
                match (blanks, comparison) {
                    (None, _) => compared,
                    (Some(blanks), Comparison::Unequal) => blanks.join(Junction::Any, compared),
                    (Some(blanks), _) => (!blanks).join(Junction::All, compared),
                }
            }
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

impl<'a, 'd> Meaning<'a, 'd> {
    pub fn new(declared: &'d Declarations<'a>, unknown: UnknownValues) -> Self {
        Self {
            declared,
            unknown,
            warnings: RefCell::default(),
        }
    }

    pub fn into_warnings(self) -> Vec<Diagnostic> {
        self.warnings.into_inner()
    }

    /// An operand where a condition is needed.
    pub fn condition(&self, operand: Operand<'a>) -> Result<Condition> {
        let word = match operand {
            Operand::Condition(condition, _) => return Ok(condition),
            Operand::Number(_, text) => return not_a_condition(text),
            Operand::Word(word) => word,
        };
        match (self.declared.get(&word), truth(&word)) {
            (Some(_), Some(_)) => ambiguous(word),
            (Some(parameter), None) if parameter.is_boolean => {
                let Declared {
                    position, values, ..
                } = parameter;
                let is_true = |value: usize| truth(&values[value]) == Some(true);
                Ok(Condition::select(*position, values.len(), is_true))
            }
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
            (Some(parameter), Err(_)) => match parameter.number() {
                Some(number) => Ok(number),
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
                (Some(parameter), None) => {
                    return self.with_constant(parameter, comparison, second);
                }
                (None, Some(parameter)) => {
                    return self.with_constant(parameter, mirrored(comparison), first);
                }
                (Some(one), Some(_)) if one.value(&second).is_some() => return ambiguous(second),
                (Some(_), Some(other)) if other.value(&first).is_some() => return ambiguous(first),
                (Some(one), Some(other)) if !(one.is_boolean && other.is_boolean) => {
                    let expansion = &self.declared.expansion;
                    return between_parameters(one, comparison, other, expansion, at);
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
            return Ok(self.number(left)?.compare(comparison, self.number(right)?));
        }
        if is_ordering(comparison) {
            return at.advise(
                format!("{at} cannot compare conditions"),
                "join comparisons with `&&`, as in `1 < n && n < 5`",
            );
        }
        let agree = self.condition(left)?.iff(self.condition(right)?);
        Ok(agree.negated_if(comparison == Comparison::Unequal))
    }

    /// A comparison of a parameter with something that is none.
    pub fn with_constant(
        &self,
        parameter: &Declared<'_>,
        comparison: Comparison,
        constant: Text<'_>,
    ) -> Result<Condition> {
        if is_ordering(comparison) {
            return with_bound(parameter, comparison, constant);
        }
        let is_number = parameter.numbers.is_some() && constant.parse::<i64>().is_ok();
        let needed = if is_number {
            UnknownValues::Numbers
        } else {
            UnknownValues::All
        };
        let value = if self.unknown >= needed {
            parameter.value(&constant)
        } else {
            Some(parameter.require(constant)?)
        };
        if value.is_none() {
            let warning = parameter.unknown(constant, &self.warnings.borrow());
            self.warnings.borrow_mut().push(warning);
        }
        let equal = Condition::one_of(parameter.position, value);
        Ok(equal.negated_if(comparison == Comparison::Unequal))
    }

    /// That some parameter in a comparison is blank, if that can be and needs saying.
    fn blanks(&self, comparison: Comparison, operands: [&Operand<'a>; 2]) -> Option<Condition> {
        let mut parameters = BTreeSet::new();
        let mut has_constant = false;
        for operand in operands {
            match operand {
                Operand::Word(word) => match self.declared.get(word) {
                    Some(parameter) => parameters.extend([parameter.position]),
                    None => has_constant = true,
                },
                Operand::Number(number, _) => number.term.add_parameters(&mut parameters),
                Operand::Condition(..) => {}
            }
        }
        // Equality with a value is exact as it stands, and the value may be the blank.
        let are_words = operands.iter().all(|it| matches!(it, Operand::Word(_)));
        if are_words && has_constant && !is_ordering(comparison) {
            return None;
        }
        let blanks = parameters.into_iter().filter_map(|parameter| {
            Some(Condition::one_of(
                parameter,
                [self.declared[parameter].blank?],
            ))
        });
        blanks.reduce(|left, right| left.join(Junction::Any, right))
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

/// Whether a word that is not declared was meant as a constant rather than as a name.
fn is_constant(word: &str) -> bool {
    word.starts_with('"') || truth(word).is_some() || looks_numeric(word)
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
