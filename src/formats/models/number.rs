//! Integer terms, with the bounds that show they cannot overflow.

use std::sync::Arc;

use super::condition::Condition;
use super::limits::{MOST_LISTED, check_depth};
use super::words::Text;
use crate::error::Result;
use crate::model::{Arithmetic, Comparison, Expr, Term};

/// A term whose value lies in `least..=most` in every row.
#[derive(Clone)]
pub struct Number {
    pub term: Term,
    pub depth: usize,
    least: i64,
    most: i64,
}

impl Number {
    pub fn constant(number: i64) -> Self {
        Self {
            term: Term::Number(number),
            depth: 1,
            least: number,
            most: number,
        }
    }

    /// The number that stands for a parameter's value.
    pub fn lookup(parameter: usize, numbers: Arc<[i64]>) -> Self {
        Self {
            least: numbers.iter().copied().min().unwrap_or(0),
            most: numbers.iter().copied().max().unwrap_or(0),
            term: Term::Lookup(parameter, numbers),
            depth: 1,
        }
    }

    /// Applies the operation written at `at`.
    pub fn apply(self, operation: Arithmetic, right: Self, at: Text<'_>) -> Result<Self> {
        let divides = matches!(operation, Arithmetic::Divide | Arithmetic::Remainder);
        if divides && (right.least, right.most) == (0, 0) {
            return at.fail("this always divides by zero");
        }
        let Some((least, most)) = self.bounds(operation, &right) else {
            return at.fail("the result of this operation may not fit in a 64-bit integer");
        };
        if let (Term::Number(left), Term::Number(right)) = (&self.term, &right.term)
            && let Some(result) = operation.apply(*left, *right)
        {
            return Ok(Self::constant(result));
        }
        let depth = self.depth.max(right.depth) + 1;
        check_depth(depth, at)?;
        let term = Term::Apply(operation, Box::new(self.term), Box::new(right.term));
        Ok(Self {
            term,
            depth,
            least,
            most,
        })
    }

    pub fn compare(self, comparison: Comparison, right: Self) -> Condition {
        let depth = self.depth.max(right.depth) + 1;
        match (self.term, right.term) {
            (Term::Number(left), Term::Number(right)) => {
                Condition::constant(comparison.holds(&left, &right))
            }
            (Term::Lookup(parameter, numbers), Term::Number(bound))
                if numbers.len() <= 2 * MOST_LISTED =>
            {
                Condition::select(parameter, numbers.len(), |value| {
                    comparison.holds(&numbers[value], &bound)
                })
            }
            (left, right) => Condition::new(
                Expr::Compare(comparison, Box::new(left), Box::new(right)),
                depth,
            ),
        }
    }

    fn bounds(&self, operation: Arithmetic, right: &Self) -> Option<(i64, i64)> {
        if matches!(operation, Arithmetic::Divide | Arithmetic::Remainder) {
            let size = self.least.checked_abs()?.max(self.most.checked_abs()?);
            return Some((-size, size));
        }
        // The other operations take their extremes at the corners.
        let corners = [
            operation.apply(self.least, right.least)?,
            operation.apply(self.least, right.most)?,
            operation.apply(self.most, right.least)?,
            operation.apply(self.most, right.most)?,
        ];
        corners.into_iter().min().zip(corners.into_iter().max())
    }
}
