//! The rules of fuzzed models: their text, and their meaning as the manual gives it.

use std::fmt;

use rand::RngExt;
use serde::{Deserialize, Serialize};

use super::model::Parameter;
use crate::support::Rng;

#[derive(Clone, Deserialize, Serialize)]
pub enum Rule {
    /// A parameter has a value, or has it not.
    Is {
        parameter: usize,
        value: usize,
        is_numeric: bool,
        is_so: bool,
    },
    /// Arithmetic on two parameters, against a number.
    Compare([usize; 2], Operation, Order, i64),
    Not(Box<Rule>),
    Join(Link, Box<[Rule; 2]>),
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Operation {
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}

#[derive(Clone, Copy, Deserialize, Serialize)]
pub enum Order {
    Less,
    AtLeast,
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

/// What a numeric parameter's value stands for. Negative numbers and zero try division.
pub fn number(value: usize) -> i64 {
    [2, 0, -3, 1, 5, -1, 4, 7, 3, 6][value]
}

impl Rule {
    pub fn random(parameters: &[Parameter], depth: usize, rng: &mut Rng) -> Self {
        use Link::{Agree, And, Implies, Or};
        use Operation::{Add, Divide, Multiply, Remainder, Subtract};
        use Order::{AtLeast, Equal, Less, Unequal};
        if depth > 0 {
            let mut part = || Self::random(parameters, rng.random_range(0..depth), rng);
            let parts = Box::new([part(), part()]);
            return match rng.random_range(0..10) {
                0..4 => Self::Join(Or, parts),
                4..7 => Self::Join(Implies, parts),
                7 => Self::Join(Agree, parts),
                8 => Self::Not(Box::new(Self::Join(And, parts))),
                _ => Self::Join(if depth > 1 { Or } else { And }, parts),
            };
        }
        let pair = [(); 2].map(|()| rng.random_range(0..parameters.len()));
        if pair.iter().all(|&at| parameters[at].is_numeric) && rng.random() {
            let operation = [Add, Subtract, Multiply, Divide, Remainder][rng.random_range(0..5)];
            let order = [Less, AtLeast, Equal, Unequal][rng.random_range(0..4)];
            return Self::Compare(pair, operation, order, rng.random_range(-2..=3));
        }
        Self::Is {
            parameter: pair[0],
            value: rng.random_range(0..parameters[pair[0]].size),
            is_numeric: parameters[pair[0]].is_numeric,
            is_so: rng.random(),
        }
    }

    pub fn holds(&self, row: &[usize]) -> bool {
        match self {
            Self::Is {
                parameter,
                value,
                is_so,
                ..
            } => (row[*parameter] == *value) == *is_so,
            Self::Compare(pair, operation, order, bound) => {
                let [left, right] = pair.map(|at| number(row[at]));
                let result = match operation {
                    Operation::Add => Some(left + right),
                    Operation::Subtract => Some(left - right),
                    Operation::Multiply => Some(left * right),
                    Operation::Divide => left.checked_div(right),
                    Operation::Remainder => left.checked_rem(right),
                };
                result.is_some_and(|result| match order {
                    Order::Less => result < *bound,
                    Order::AtLeast => result >= *bound,
                    Order::Equal => result == *bound,
                    Order::Unequal => result != *bound,
                })
            }
            Self::Not(inner) => !inner.holds(row),
            Self::Join(link, parts) => {
                let [left, right] = &**parts;
                match link {
                    Link::And => left.holds(row) && right.holds(row),
                    Link::Or => left.holds(row) || right.holds(row),
                    Link::Implies => !left.holds(row) || right.holds(row),
                    Link::Agree => left.holds(row) == right.holds(row),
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

    /// Each parameter that it names, with the value that it names, or else the first.
    pub fn cells(&mut self) -> Vec<(&mut usize, usize)> {
        match self {
            Self::Is {
                parameter, value, ..
            } => vec![(parameter, *value)],
            Self::Compare(pair, ..) => pair.iter_mut().map(|at| (at, 0)).collect(),
            Self::Not(inner) => inner.cells(),
            Self::Join(_, parts) => parts.iter_mut().flat_map(Self::cells).collect(),
        }
    }
}

/// A value as the model writes it.
pub fn value_name(value: usize, is_numeric: bool) -> String {
    if is_numeric {
        number(value).to_string()
    } else {
        format!("v{value}")
    }
}

impl fmt::Display for Rule {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            &Self::Is {
                parameter,
                value,
                is_numeric,
                is_so,
            } => {
                let sign = if is_so { "=" } else { "!=" };
                write!(out, "p{parameter} {sign} {}", value_name(value, is_numeric))
            }
            &Self::Compare([left, right], operation, order, bound) => {
                let operation = ["+", "-", "*", "/", "%"][operation as usize];
                let order = ["<", ">=", "=", "!="][order as usize];
                write!(out, "p{left} {operation} p{right} {order} {bound}")
            }
            Self::Not(inner) => write!(out, "!({inner})"),
            Self::Join(link, parts) => {
                let link = ["&&", "||", "=>", "="][*link as usize];
                write!(out, "({}) {link} ({})", parts[0], parts[1])
            }
        }
    }
}
