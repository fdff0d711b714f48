//! Exact rational numbers, as weights are written and counts are given.

use std::fmt;
use std::str::FromStr;

use num_bigint::{BigInt, BigUint, Sign};
use num_integer::Integer;
use num_traits::{One, ToPrimitive, Zero};

/// The most characters, and the largest exponent, of a number that is read. Lowest terms take
/// quadratic time.
const MAX_DIGITS: usize = 5000;

/// A rational number in lowest terms. It displays as `24` or `-3/8`, and parses from those and
/// from decimals such as `0.75` and `3e-5`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Fraction {
    pub(super) numerator: BigInt,
    pub(super) denominator: BigUint,
}

impl Fraction {
    /// The quotient, unless the denominator is zero.
    pub fn new(numerator: BigInt, denominator: BigUint) -> Option<Self> {
        if denominator.is_zero() {
            return None;
        }
        let common = (numerator.magnitude() % &denominator).gcd(&denominator);
        Some(Self {
            denominator: denominator / &common,
            numerator: numerator / BigInt::from(common),
        })
    }

    /// It carries the sign.
    pub fn numerator(&self) -> &BigInt {
        &self.numerator
    }

    /// At least 1.
    pub fn denominator(&self) -> &BigUint {
        &self.denominator
    }

    /// Whether it is below zero.
    pub fn is_negative(&self) -> bool {
        self.numerator.sign() == Sign::Minus
    }

    /// The decimal logarithm of its absolute value, however large that is.
    pub fn log10(&self) -> f64 {
        let log10 = |number: &BigUint| {
            let dropped = number.bits().saturating_sub(64);
            let leading = (number >> dropped).to_f64().unwrap_or_default();
            libm::log10(leading) + dropped as f64 * std::f64::consts::LOG10_2
        };
        log10(self.numerator.magnitude()) - log10(&self.denominator)
    }

    /// One minus this number, if both are from 0 to 1.
    pub(crate) fn complement(&self) -> Option<Self> {
        let rest = Self {
            numerator: BigInt::from(self.denominator.clone()) - &self.numerator,
            denominator: self.denominator.clone(),
        };
        (!self.is_negative() && !rest.is_negative()).then_some(rest)
    }

    fn of_decimal(text: &str) -> Option<Self> {
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let exponent = i64::from(exponent.parse::<i32>().ok()?);
        let unsigned = mantissa.strip_prefix(['+', '-']).unwrap_or(mantissa);
        let (whole, decimals) = unsigned.split_once('.').unwrap_or((unsigned, ""));
        let digits = [whole, decimals].concat();
        if exponent.abs() > MAX_DIGITS as i64 || !digits.bytes().all(|it| it.is_ascii_digit()) {
            return None;
        }
        let digits = digits.parse::<BigUint>().ok()?;
        let shift = exponent - decimals.len() as i64;
        let power = |exponent: i64| BigUint::from(10u8).pow(exponent.max(0) as u32);
        let size = BigInt::from(digits * power(shift));
        let is_negative = mantissa.starts_with('-');
        Self::new(if is_negative { -size } else { size }, power(-shift))
    }
}

impl From<i64> for Fraction {
    fn from(number: i64) -> Self {
        Self {
            numerator: number.into(),
            denominator: BigUint::one(),
        }
    }
}

impl FromStr for Fraction {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        if text.len() > MAX_DIGITS {
            return Err("expected a number of at most 5000 digits");
        }
        let (above, below) = text.split_once('/').unwrap_or((text, "1"));
        let parts = Self::of_decimal(above).zip(Self::of_decimal(below));
        let quotient = parts.and_then(|(above, below)| {
            let (sign, divisor) = below.numerator.into_parts();
            let numerator = above.numerator * BigInt::from_biguint(sign, below.denominator);
            Self::new(numerator, above.denominator * divisor)
        });
        quotient.ok_or("expected a number such as 0.25, 1/4 or 3e-5, with an exponent within 5000")
    }
}

impl fmt::Display for Fraction {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.numerator)?;
        if self.denominator.is_one() {
            return Ok(());
        }
        write!(out, "/{}", self.denominator)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn numbers_are_read_exactly() {
        let read = |text: &str| text.parse::<Fraction>().map(|it| it.to_string());
        let texts = [
            "0.75", "-6/8", "+3e-5", "1.5E+2", ".5", "2.", "-0", "1/-0.3",
        ];
        let exact = ["3/4", "-3/4", "3/100000", "150", "1/2", "2", "0", "-10/3"];
        assert_eq!(texts.map(|text| read(text).unwrap()), exact);
        for bad in [
            "",
            ".",
            "1/0",
            "0,5",
            "1_0",
            "--1",
            "nan",
            "1e",
            "1e9999999",
            "1/2/3",
        ] {
            assert!(read(bad).is_err(), "{bad}");
        }
    }

    #[test]
    fn logarithms_reach_past_floats() {
        let log10 = |text: &str| text.parse::<Fraction>().unwrap().log10();
        assert!((log10("-2e4000") - 4_000.301_029_995_664).abs() < 1e-9);
        assert!((log10("1e-4000") + 4000.0).abs() < 1e-9);
        assert!(log10("0") < f64::MIN);
    }
}
