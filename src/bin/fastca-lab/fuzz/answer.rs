//! The answer lines of model counters, and when two counts are the same.

use std::fmt;

use num_traits::{Signed, Zero};

use super::verdict::{Fault, Kind};
use crate::ratio::Ratio;

/// The relative errors that rounding may pile up in floating point.
const DOUBLE_ERROR: f64 = 1e-9;
const SINGLE_ERROR: f64 = 1e-4;
/// Logarithms are often printed to six digits.
const LOGARITHM_ERROR: f64 = 1e-3;

#[derive(Clone)]
enum Value {
    Number(Ratio),
    /// Whether it is negative, and the decimal logarithm of its size.
    Logarithm(bool, f64),
}

#[derive(Clone)]
pub struct Count {
    value: Value,
    /// The relative error that it admits to; 0 if it is exact.
    pub error: f64,
}

pub struct Answer {
    pub is_satisfiable: Option<bool>,
    pub count: Count,
}

impl Answer {
    /// `tolerance` is the relative error of an approximate count, which all are unless `is_exact`.
    pub fn read(text: &str, is_exact: bool, tolerance: f64) -> Result<Self, Fault> {
        let (mut is_satisfiable, mut count, mut estimate) = (None, None, None);
        let mut is_exact = is_exact;
        for line in text.lines().filter(|line| !line.starts_with("c o")) {
            if line.contains("ERROR") || line.contains("Assertion ") && line.contains("failed") {
                return Err(Kind::Crash.because(line));
            }
            let unreadable = || Kind::NoAnswer.because(line);
            match line.split_whitespace().collect::<Vec<_>>()[..] {
                ["s", "SATISFIABLE"] => is_satisfiable = Some(true),
                ["s", "UNSATISFIABLE"] => is_satisfiable = Some(false),
                ["s", "UNKNOWN"] => return Err(unreadable()),
                ["s", "mc" | "pmc", value] => {
                    count = Some(Count::read("arb", "int", value).ok_or_else(unreadable)?);
                }
                ["s", "wmc" | "pwmc", value] => {
                    count = Some(Count::read("double", "float", value).ok_or_else(unreadable)?);
                }
                ["c", "s", "log10-estimate", value] => estimate = Count::logarithm(false, value),
                ["c", "s", "neglog10-estimate", value] => estimate = Count::logarithm(true, value),
                ["c", "s", kind, precision, notation, value]
                    if kind == "exact" || kind.starts_with("approx") =>
                {
                    is_exact &= kind == "exact";
                    count = Some(Count::read(precision, notation, value).ok_or_else(unreadable)?);
                }
                _ => {}
            }
        }
        let zero = (is_satisfiable == Some(false)).then(|| Ratio::new(0, 1).into());
        let mut count = (count.or(zero).or(estimate))
            .ok_or_else(|| Kind::NoAnswer.because("the output has no count"))?;
        if !is_exact {
            count.error = count.error.max(tolerance);
        }
        Ok(Self {
            is_satisfiable,
            count,
        })
    }
}

impl From<Ratio> for Count {
    fn from(number: Ratio) -> Self {
        Self {
            value: Value::Number(number),
            error: 0.0,
        }
    }
}

impl Count {
    fn read(precision: &str, notation: &str, value: &str) -> Option<Self> {
        let error = match (precision, notation) {
            (_, "log10") => return Self::logarithm(false, value),
            ("arb", "int" | "frac") => 0.0,
            ("single", _) => SINGLE_ERROR,
            _ => DOUBLE_ERROR,
        };
        let value = Value::Number(Ratio::parse(value)?);
        Some(Self { value, error })
    }

    fn logarithm(is_negative: bool, value: &str) -> Option<Self> {
        Some(Self {
            value: Value::Logarithm(is_negative, value.parse().ok()?),
            error: LOGARITHM_ERROR,
        })
    }

    /// Its sign, and the logarithm of its size; nothing for zero.
    fn rough(&self) -> Option<(bool, f64)> {
        match self.value {
            Value::Number(ref it) if it.above.is_zero() => None,
            Value::Number(ref it) => Some((it.above.is_negative(), it.log10())),
            Value::Logarithm(_, f64::NEG_INFINITY) => None,
            Value::Logarithm(is_negative, size) => Some((is_negative, size)),
        }
    }

    pub fn agrees_with(&self, other: &Self) -> bool {
        let slack = (self.error.ln_1p() + other.error.ln_1p()) / std::f64::consts::LN_10;
        match (&self.value, &other.value, self.rough(), other.rough()) {
            (Value::Number(own), Value::Number(other), ..) if slack == 0.0 => own == other,
            (.., Some(own), Some(other)) => own.0 == other.0 && (own.1 - other.1).abs() <= slack,
            (.., own, other) => own.is_none() && other.is_none(),
        }
    }
}

impl fmt::Display for Count {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.value {
            Value::Number(number) => number.fmt(out),
            Value::Logarithm(false, size) => write!(out, "10^{size}"),
            Value::Logarithm(true, size) => write!(out, "-10^{size}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn agrees(text: &str, count: &str) -> Option<bool> {
        let answer = Answer::read(text, true, 0.8).ok()?;
        Some((answer.count).agrees_with(&Ratio::parse(count).unwrap().into()))
    }

    #[test]
    fn counts_are_held_to_the_precision_that_they_claim() {
        let cases = [
            ("c s exact arb frac 6/16", "0.375", Some(true)),
            ("c s exact arb frac 3/8", "3", Some(false)),
            ("s mc 100000000000000000001", "1e20", Some(false)),
            (
                "c s exact double prec-sci 3.3333333333333e-1",
                "1/3",
                Some(true),
            ),
            ("c s exact double float 0.3333", "1/3", Some(false)),
            ("c s approx arb int 170", "100", Some(true)),
            ("c s approx arb int 190", "100", Some(false)),
            ("c s neglog10-estimate 0.30103", "-2", Some(true)),
            ("c s log10-estimate 0.30103", "-2", Some(false)),
            ("c s log10-estimate -inf", "0", Some(true)),
            ("c o ERROR\ns UNSATISFIABLE", "0", Some(true)),
            ("ERROR\ns mc 1", "1", None),
            ("s SATISFIABLE", "1", None),
        ];
        for (text, count, expected) in cases {
            assert_eq!(agrees(text, count), expected, "{text}");
        }
    }
}
