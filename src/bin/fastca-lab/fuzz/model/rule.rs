//! The rules of fuzzed models, and what they mean.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};

use super::Parameter;

#[derive(Clone, Deserialize, Serialize)]
pub enum Rule {
    /// A parameter has a value, or has it not.
    Is {
        parameter: usize,
        value: usize,
        is_so: bool,
    },
    Compare(Order, [Term; 2]),
    Not(Box<Rule>),
    Join(Link, Box<[Rule; 2]>),
}

#[derive(Clone, PartialEq, Eq, Deserialize, Serialize)]
pub enum Term {
    Number(i64),
    Parameter(usize),
    Apply(Operation, Box<[Term; 2]>),
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, PartialEq, Eq, Deserialize, Serialize)]
pub enum Order {
    Less,
    AtMost,
    AtLeast,
    More,
    Equal,
    Unequal,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Link {
    And,
    Or,
    Implies,
    Agree,
}

impl Rule {
    pub fn holds(&self, row: &[usize], parameters: &[Parameter]) -> bool {
        match self {
            Self::Is {
                parameter,
                value,
                is_so,
            } => (row[*parameter] == *value) == *is_so,
            Self::Compare(order, terms) => {
                if terms.iter().any(|it| it.has_blank(row, parameters)) {
                    return *order == Order::Unequal;
                }
                let [left, right] = terms.each_ref().map(|it| it.number(row, parameters));
                left.zip(right).is_some_and(|(left, right)| match order {
                    Order::Less => left < right,
                    Order::AtMost => left <= right,
                    Order::AtLeast => left >= right,
                    Order::More => left > right,
                    Order::Equal => left == right,
                    Order::Unequal => left != right,
                })
            }
            Self::Not(inner) => !inner.holds(row, parameters),
            Self::Join(link, parts) => {
                let [left, right] = parts.each_ref().map(|it| it.holds(row, parameters));
                match link {
                    Link::And => left && right,
                    Link::Or => left || right,
                    Link::Implies => !left || right,
                    Link::Agree => left == right,
                }
            }
        }
    }

    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Is { .. } | Self::Compare(..) => &[],
            Self::Not(inner) => std::slice::from_ref(inner),
            Self::Join(_, parts) => &parts[..],
        }
    }

    /// The parameters that it names.
    pub fn scope(&self) -> BTreeSet<usize> {
        self.clone().cells().iter().map(|(at, _)| **at).collect()
    }

    /// Each mention of a parameter, with the value that is named, or else the first.
    pub fn cells(&mut self) -> Vec<(&mut usize, usize)> {
        match self {
            Self::Is {
                parameter, value, ..
            } => vec![(parameter, *value)],
            Self::Compare(_, terms) => terms.iter_mut().flat_map(Term::cells).collect(),
            Self::Not(inner) => inner.cells(),
            Self::Join(_, parts) => parts.iter_mut().flat_map(Self::cells).collect(),
        }
    }
}

impl Term {
    /// Nothing if it divides by zero or holds a blank.
    pub fn number(&self, row: &[usize], parameters: &[Parameter]) -> Option<i64> {
        match self {
            Self::Number(number) => Some(*number),
            Self::Parameter(at) => parameters[*at].numbers.get(row[*at]).copied(),
            Self::Apply(operation, terms) => {
                let [left, right] = terms.each_ref().map(|it| it.number(row, parameters));
                let apply = match operation {
                    Operation::Add => i64::checked_add,
                    Operation::Subtract => i64::checked_sub,
                    Operation::Multiply => i64::checked_mul,
                    Operation::Divide => i64::checked_div,
                    Operation::Remainder => i64::checked_rem,
                };
                apply(left?, right?)
            }
        }
    }

    fn has_blank(&self, row: &[usize], parameters: &[Parameter]) -> bool {
        match self {
            Self::Number(_) => false,
            Self::Parameter(at) => row[*at] == parameters[*at].size,
            Self::Apply(_, terms) => terms.iter().any(|it| it.has_blank(row, parameters)),
        }
    }

    fn cells(&mut self) -> Vec<(&mut usize, usize)> {
        match self {
            Self::Number(_) => Vec::new(),
            Self::Parameter(at) => vec![(at, 0)],
            Self::Apply(_, terms) => terms.iter_mut().flat_map(Self::cells).collect(),
        }
    }
}
