//! Counts the combinations of one part that its valid rows hold, and those that they miss.

use std::collections::BinaryHeap;

use super::{CheckOptions, Verdict};
use crate::bits::{BitMatrix, Bits};
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Error, Result};
use crate::logic::parts::{Cell, Part};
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
        let earlier: Vec<_> = earlier.collect();
        let mut scopes_of = BitMatrix::new(layout.values(), earlier.len());
        for (number, other) in (0..).zip(earlier) {
            (other.values.iter()).for_each(|&value| scopes_of.set_mut(value).add(number));
        }
        let tally = |_| Tally {
            oracle: Oracle::new(problem, cancel),
            scopes_of: &scopes_of,
            shared: vec![0; scopes_of.words()],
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
    /// By value: the earlier scopes of the same strength that have it. Their tuples have been counted.
    scopes_of: &'a BitMatrix,
    /// Those that have all values of the current prefix.
    shared: Vec<u64>,
    covered: u64,
    missing: u64,
    least_missing: BinaryHeap<Tuple>,
    list: usize,
    cancel: Cancel<'a>,
    error: Option<Error>,
}

impl Tally<'_> {
    /// Makes this the current prefix. Returns whether an earlier scope has all its values.
    #[inline(always)]
    fn enter(&mut self, prefix: &[u32]) -> bool {
        if self.shared.is_empty() {
            return false;
        }
        self.shared.fill(!0);
        for &value in prefix {
            self.shared.keep_common(self.scopes_of.set(value));
        }
        self.shared.iter().any(|&word| word != 0)
    }

    /// Whether an earlier scope has the current prefix and this value.
    #[inline(always)]
    fn is_counted(&self, last: u32) -> bool {
        self.shared
            .common(self.scopes_of.set(last))
            .next()
            .is_some()
    }
}

impl Sink for Tally<'_> {
    const WANTS_SOLE: bool = false;
    const WANTS_HELD: bool = true;

    fn gap(&mut self, tuple: &[u32]) {
        let is_counted = self.enter(&tuple[1..]) && self.is_counted(tuple[0]);
        if !is_counted && self.is_possible(tuple) {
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
        self.covered += if self.enter(prefix) {
            let is_new = |&bit: &u32| !self.is_counted(values[bit as usize]);
            bits.ones().filter(is_new).count() as u64
        } else {
            bits.iter().map(|word| u64::from(word.count_ones())).sum()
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
