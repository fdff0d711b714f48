//! Terms and comparisons worked out for all values of the parameters that they name.
//!
//! A table depends on one column, or on the results of two smaller tables. Operations with a
//! constant, or within one column, only change its results, so each level of the tree is a place
//! where two parameters really meet.

use rustc_hash::FxHashMap;

use super::{Sized, TooLarge};
use crate::limits::{MAX_CASES, MAX_PLAIN_CASES};
use crate::model::{Comparison, Term};

/// `None` stands for division by zero.
type Number = Option<i64>;

/// What the cases of a table are.
pub(super) enum Source {
    /// There is one case.
    Constant,
    /// The values of a column.
    Column(u32),
    /// Each result of the first with each of the second, row by row.
    Pair(Box<[Table; 2]>),
}

pub(super) struct Table {
    pub source: Source,
    /// All different.
    pub results: Vec<Number>,
    /// For each case, the position of its result.
    pub outcomes: Vec<u32>,
}

impl Table {
    /// The result of a comparison that has the truth that was asked for.
    pub const MET: Number = Some(1);

    pub fn of_comparison(
        comparison: Comparison,
        [left, right]: [&Term; 2],
        truth: bool,
    ) -> Sized<Self> {
        let mut cases = 0;
        let (mut left, mut right) = (Self::of(left, &mut cases)?, Self::of(right, &mut cases)?);
        if left.results.len() > right.results.len() {
            (left, right) = left.ranked_against(right);
        } else {
            (right, left) = right.ranked_against(left);
        }
        let most = if cases == 0 {
            MAX_PLAIN_CASES
        } else {
            MAX_CASES
        };
        left.combine(right, &mut cases, most, |left, right| {
            let holds = (left.zip(right)).is_some_and(|(a, b)| comparison.holds(&a, &b));
            Some(i64::from(holds == truth))
        })
    }

    fn of(term: &Term, cases: &mut usize) -> Sized<Self> {
        match term {
            Term::Number(number) => Ok(Self::new(Source::Constant, [Some(*number)])),
            Term::Lookup(parameter, numbers) => {
                let numbers = numbers.iter().copied().map(Some);
                Ok(Self::new(Source::Column(*parameter as u32), numbers))
            }
            Term::Apply(operation, left, right) => {
                let (left, right) = (Self::of(left, cases)?, Self::of(right, cases)?);
                left.combine(right, cases, MAX_CASES, |left, right| {
                    operation.apply(left?, right?)
                })
            }
        }
    }

    fn new(source: Source, by_case: impl IntoIterator<Item = Number>) -> Self {
        let (mut results, mut positions) = (Vec::new(), FxHashMap::default());
        let outcomes = by_case.into_iter().map(|result| {
            *positions.entry(result).or_insert_with(|| {
                results.push(result);
                results.len() as u32 - 1
            })
        });
        Self {
            source,
            outcomes: outcomes.collect(),
            results,
        }
    }

    fn map(mut self, change: impl Fn(Number) -> Number) -> Self {
        let changed = Self::new(Source::Constant, self.results.into_iter().map(change));
        for outcome in &mut self.outcomes {
            *outcome = changed.outcomes[*outcome as usize];
        }
        self.results = changed.results;
        self
    }

    pub fn by_case(&self) -> impl Iterator<Item = Number> {
        let outcomes = self.outcomes.iter();
        outcomes.map(|&outcome| self.results[outcome as usize])
    }

    /// Tables that compare as these do, in which our results between the same two of the other's
    /// have become one.
    fn ranked_against(self, other: Self) -> (Self, Self) {
        let mut marks: Vec<i64> = other.results.iter().flatten().copied().collect();
        marks.sort_unstable();
        let rank = |result: Number| match marks.binary_search(&result?) {
            Ok(at) => Some(2 * at as i64 + 1),
            Err(before) => Some(2 * before as i64),
        };
        (self.map(rank), other.map(rank))
    }

    /// `cases` counts the pairs of results that have been worked out.
    fn combine(
        self,
        right: Self,
        cases: &mut usize,
        most: usize,
        operation: impl Fn(Number, Number) -> Number,
    ) -> Sized<Self> {
        if let [only] = right.results[..] {
            return Ok(self.map(|result| operation(result, only)));
        } else if let [only] = self.results[..] {
            return Ok(right.map(|result| operation(only, result)));
        } else if let (Source::Column(ours), Source::Column(theirs)) = (&self.source, &right.source)
            && ours == theirs
        {
            let results = self.by_case().zip(right.by_case());
            let results = results.map(|(left, right)| operation(left, right));
            return Ok(Self::new(Source::Column(*ours), results));
        }
        *cases = cases.saturating_add(self.results.len().saturating_mul(right.results.len()));
        if *cases > most {
            return Err(TooLarge::Cases {
                count: *cases,
                most,
            });
        }
        let operation = &operation;
        let results = (self.results.iter())
            .flat_map(|&left| (right.results.iter()).map(move |&right| operation(left, right)));
        let mut table = Self::new(Source::Constant, results);
        table.source = Source::Pair(Box::new([self, right]));
        Ok(table)
    }
}
