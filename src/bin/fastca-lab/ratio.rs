//! Exact numbers. The library's own would hide a fault of theirs from the checks.

use std::fmt;

use num_bigint::BigInt;
use num_integer::Integer;
use num_traits::{Signed, ToPrimitive, Zero};

/// No weight or count that is worth checking has a larger exponent.
const MAX_EXPONENT: u64 = 100_000;

/// In lowest terms, with a positive denominator.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Ratio {
    pub above: BigInt,
    pub below: BigInt,
}

impl Ratio {
    /// `below` is not zero.
    pub fn new(above: impl Into<BigInt>, below: impl Into<BigInt>) -> Self {
        let (above, below) = (above.into(), below.into());
        let common = above.gcd(&below) * below.signum();
        Self {
            above: above / &common,
            below: below / common,
        }
    }

    /// Reads `24`, `-3/8`, `0.75` or `2.5e-3`.
    pub fn parse(text: &str) -> Option<Self> {
        if let Some((above, below)) = text.split_once('/') {
            let (above, below): (BigInt, BigInt) = (above.parse().ok()?, below.parse().ok()?);
            return (!below.is_zero()).then(|| Self::new(above, below));
        }
        let (mantissa, exponent) = text.split_once(['e', 'E']).unwrap_or((text, "0"));
        let (whole, decimals) = mantissa.split_once('.').unwrap_or((mantissa, ""));
        let digits: BigInt = [whole, decimals].concat().parse().ok()?;
        let shift = i64::from(exponent.parse::<i32>().ok()?) - decimals.len() as i64;
        let power = |exponent: i64| BigInt::from(10).pow(exponent.max(0) as u32);
        (shift.unsigned_abs() <= MAX_EXPONENT)
            .then(|| Self::new(digits * power(shift), power(-shift)))
    }

    /// The decimal logarithm of its size.
    pub fn log10(&self) -> f64 {
        let of = |number: &BigInt| {
            let shift = number.bits().saturating_sub(f64::MANTISSA_DIGITS.into());
            let head = (number.magnitude() >> shift).to_f64().unwrap_or(f64::NAN);
            head.log10() + shift as f64 * 2f64.log10()
        };
        of(&self.above) - of(&self.below)
    }
}

impl fmt::Display for Ratio {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.below.to_u8() {
            Some(1) => write!(out, "{}", self.above),
            _ => write!(out, "{}/{}", self.above, self.below),
        }
    }
}
