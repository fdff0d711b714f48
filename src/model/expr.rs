//! The language of rules, and its meaning.
//!
//! Walks over these trees recurse, so readers cap their depth at [`Expr::MAX_DEPTH`].

use std::collections::BTreeSet;
use std::sync::Arc;

/// A condition on a row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Expr {
    /// The parameter has this value.
    Is(usize, u32),
    /// The condition is false.
    Not(Box<Expr>),
    /// Every condition holds; true if there is none.
    All(Vec<Expr>),
    /// Some condition holds; false if there is none.
    Any(Vec<Expr>),
    /// Both conditions hold, or neither.
    Iff(Box<Expr>, Box<Expr>),
    /// At most this many of the conditions hold.
    AtMost(usize, Vec<Expr>),
    /// Two numbers compare so. False if either divides by zero.
    Compare(Comparison, Box<Term>, Box<Term>),
}

/// An integer that depends on a row. Readers refuse a term that could overflow.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Term {
    /// A constant.
    Number(i64),
    /// The number that stands for a parameter's value: one for each of its values.
    Lookup(usize, Arc<[i64]>),
    /// Arithmetic on two terms.
    Apply(Arithmetic, Box<Term>, Box<Term>),
}

/// How two numbers compare.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Comparison {
    /// `=`
    Equal,
    /// `!=`
    Unequal,
    /// `<`
    Less,
    /// `<=`
    LessOrEqual,
    /// `>`
    Greater,
    /// `>=`
    GreaterOrEqual,
}

/// An operation on two integers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// `+`
    Add,
    /// `-`
    Subtract,
    /// `*`
    Multiply,
    /// `/`, truncating toward zero.
    Divide,
    /// `%`, with the sign of the dividend.
    Remainder,
}

impl Expr {
    /// The deepest nesting of conditions and terms that a rule may have.
    pub const MAX_DEPTH: usize = 1000;

    /// The condition that is always, or never, true.
    pub fn constant(truth: bool) -> Self {
        if truth {
            Self::All(Vec::new())
        } else {
            Self::Any(Vec::new())
        }
    }

    /// If this holds, so does `consequence`.
    #[must_use]
    pub fn implies(self, consequence: Self) -> Self {
        Self::Any(vec![!self, consequence])
    }

    /// Whether the condition names a parameter for which `is_sought` is true.
    pub(crate) fn mentions(&self, is_sought: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Is(parameter, _) => is_sought(*parameter),
            Self::Not(inner) => inner.mentions(is_sought),
            Self::All(parts) | Self::Any(parts) | Self::AtMost(_, parts) => {
                parts.iter().any(|part| part.mentions(is_sought))
            }
            Self::Iff(left, right) => left.mentions(is_sought) || right.mentions(is_sought),
            Self::Compare(_, left, right) => left.mentions(is_sought) || right.mentions(is_sought),
        }
    }

    /// Whether a row over all parameters meets the condition.
    pub fn holds(&self, row: &[u32]) -> bool {
        match self {
            Self::Is(parameter, value) => row[*parameter] == *value,
            Self::Not(inner) => !inner.holds(row),
            Self::All(parts) => parts.iter().all(|part| part.holds(row)),
            Self::Any(parts) => parts.iter().any(|part| part.holds(row)),
            Self::Iff(left, right) => left.holds(row) == right.holds(row),
            Self::AtMost(most, parts) => {
                parts.iter().filter(|part| part.holds(row)).count() <= *most
            }
            Self::Compare(comparison, left, right) => left
                .value(row)
                .zip(right.value(row))
                .is_some_and(|(left, right)| comparison.holds(&left, &right)),
        }
    }
}

impl std::ops::Not for Expr {
    type Output = Self;

    fn not(self) -> Self {
        match self {
            Self::Not(inner) => *inner,
            other => Self::Not(Box::new(other)),
        }
    }
}

impl Term {
    /// Adds the parameters that the term names.
    pub(crate) fn add_parameters(&self, parameters: &mut BTreeSet<usize>) {
        match self {
            Self::Number(_) => {}
            Self::Lookup(parameter, _) => parameters.extend([*parameter]),
            Self::Apply(_, left, right) => {
                left.add_parameters(parameters);
                right.add_parameters(parameters);
            }
        }
    }

    fn mentions(&self, is_sought: &dyn Fn(usize) -> bool) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Lookup(parameter, _) => is_sought(*parameter),
            Self::Apply(_, left, right) => left.mentions(is_sought) || right.mentions(is_sought),
        }
    }

    /// The term's value in a row over all parameters, unless it divides by zero.
    pub fn value(&self, row: &[u32]) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Lookup(parameter, numbers) => Some(numbers[row[*parameter] as usize]),
            Self::Apply(operation, left, right) => {
                operation.apply(left.value(row)?, right.value(row)?)
            }
        }
    }
}

impl Comparison {
    /// How it is written.
    pub fn sign(self) -> &'static str {
        match self {
            Self::Equal => "=",
            Self::Unequal => "!=",
            Self::Less => "<",
            Self::LessOrEqual => "<=",
            Self::Greater => ">",
            Self::GreaterOrEqual => ">=",
        }
    }

    /// Whether `left` and `right` compare this way.
    pub fn holds<T: Ord + ?Sized>(self, left: &T, right: &T) -> bool {
        match self {
            Self::Equal => left == right,
            Self::Unequal => left != right,
            Self::Less => left < right,
            Self::LessOrEqual => left <= right,
            Self::Greater => left > right,
            Self::GreaterOrEqual => left >= right,
        }
    }
}

impl Arithmetic {
    /// How it is written.
    pub fn sign(self) -> char {
        match self {
            Self::Add => '+',
            Self::Subtract => '-',
            Self::Multiply => '*',
            Self::Divide => '/',
            Self::Remainder => '%',
        }
    }

    /// The result, unless it is undefined or overflows.
    pub fn apply(self, left: i64, right: i64) -> Option<i64> {
        match self {
            Self::Add => left.checked_add(right),
            Self::Subtract => left.checked_sub(right),
            Self::Multiply => left.checked_mul(right),
            Self::Divide => left.checked_div(right),
            Self::Remainder => left.checked_rem(right),
        }
    }
}
