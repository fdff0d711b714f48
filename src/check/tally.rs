//! Counts the combinations of one part that its valid rows hold, and those that they miss.

use std::collections::BinaryHeap;

use super::{CheckOptions, Verdict};
use crate::bits::{Bits, set_of};
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Error, Result};
use crate::generate::parts::{Cell, Part};
use crate::logic::{Cancel, Oracle, Problem, Tuple};
use crate::threads::thread_count;

/// Adds the part's counts and its least missing combinations to the verdict. The problem is
/// unreduced.
pub(super) fn count(
    part: &Part<'_>,
    problem: &Problem,
    array: &Array,
    options: &CheckOptions,
    cancel: Cancel<'_>,
    verdict: &mut Verdict,
) -> Result<()> {
    let (layout, shard) = (problem.layout(), options.shard);
    let cells = |tuple: Tuple| {
        let cell = |&value: &u32| (layout.column(value) as usize, layout.position(value));
        let mut cells: Vec<Cell> = tuple.iter().map(cell).chain(part.invalid).collect();
        cells.sort_unstable();
        cells
    };
    if part.is_combination && shard.has(0) {
        if array.len() > 0 {
            verdict.covered += 1;
        } else {
            verdict.missing += 1;
            verdict.missing_listed.push(cells(Tuple::new()));
        }
    }
    for (position, scope) in problem.scopes.iter().enumerate() {
        let earlier = problem.scopes[..position]
            .iter()
            .filter(|other| other.strength == scope.strength);
        let counted: Vec<_> = earlier
            .map(|other| set_of(layout.values(), other.values.iter().copied()))
            .collect();
        let tally = |_| Tally {
            oracle: Oracle::new(problem, cancel),
            counted: &counted,
            covered: 0,
            missing: 0,
            least_missing: BinaryHeap::new(),
            list: options.list,
            cancel,
            error: None,
        };
        let mut tallies: Vec<_> = (0..thread_count(options.threads)).map(tally).collect();
        let scanner = Scanner::new(&problem.rules, array, scope).shard(shard.index, shard.count);
        scanner.scan(array, &mut tallies);
        for tally in tallies {
            tally.error.map_or(Ok(()), Err)?;
            verdict.covered += u128::from(tally.covered);
            verdict.missing += u128::from(tally.missing);
            (verdict.missing_listed).extend(tally.least_missing.into_iter().map(cells));
        }
    }
    Ok(())
}

/// Counts one scope's covered and missing tuples.
struct Tally<'a> {
    oracle: Oracle<'a>,
    /// The values of earlier scopes of the same strength, whose tuples have been counted.
    counted: &'a [Vec<u64>],
    covered: u64,
    missing: u64,
    least_missing: BinaryHeap<Tuple>,
    list: usize,
    cancel: Cancel<'a>,
    error: Option<Error>,
}

impl Tally<'_> {
    fn is_counted(&self, prefix: &[u32], last: u32) -> bool {
        self.counted
            .iter()
            .any(|values| values.has(last) && prefix.iter().all(|&value| values.has(value)))
    }
}

impl Sink for Tally<'_> {
    const WANTS_SOLE: bool = false;
    const WANTS_HELD: bool = true;

    fn gap(&mut self, tuple: &[u32]) {
        if !self.is_counted(&tuple[1..], tuple[0]) && self.is_possible(tuple) {
            self.missing += 1;
            let mut sorted = Tuple::from_slice(tuple);
            sorted.sort_unstable();
            if self.least_missing.len() < self.list {
                self.least_missing.push(sorted);
            } else if let Some(mut greatest) = self.least_missing.peek_mut()
                && sorted < *greatest
            {
                *greatest = sorted;
            }
        }
    }

    #[inline(always)]
    fn held(&mut self, prefix: &[u32], bits: &[u64], values: &[u32]) {
        self.covered += if self.counted.is_empty() {
            bits.iter().map(|word| u64::from(word.count_ones())).sum()
        } else {
            bits.ones()
                .filter(|&bit| !self.is_counted(prefix, values[bit as usize]))
                .count() as u64
        };
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.oracle.allows(prefix).unwrap_or_else(|error| {
            self.error = Some(error);
            false
        })
    }

    fn is_done(&mut self) -> bool {
        if self.error.is_none() && (self.cancel)() {
            self.error = Some(Error::Cancelled);
        }
        self.error.is_some()
    }
}
