//! How many tuples an array covers, and each of its prefixes.

use rand::SeedableRng;

use super::space::{FirstHolders, Space};
use super::worth::{Exact, Worth};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::{Cancel, Problem};
use crate::random::Rng;

/// The work up to which a curve is exact: about a second.
const EXACT_WORK: f64 = 1e9;
/// Draws for an estimated curve. They leave an error of about a thousandth.
const DRAWS: u32 = 1_000_000;
/// A scan counts tuples by the word: about this many in a nanosecond.
const TUPLES_PER_WORK: f64 = 16.0;

/// Coverage against the number of rows.
#[derive(Clone, Debug)]
pub(crate) struct Curve {
    /// Entry `i` is the number of tuples in the first `i + 1` rows.
    pub covered: Vec<u64>,
    /// Otherwise the numbers are estimates, which may exceed the number of possible tuples.
    pub is_exact: bool,
}

/// The number of tuples that each prefix of the rows covers.
pub(crate) fn curve(problem: &Problem, rows: &BitMatrix, cancel: Cancel<'_>) -> Result<Curve> {
    let space = Space::of(problem);
    let array = Array::of(space.width(), rows.iter(), 0);
    let is_exact = space.row_by_row_work(array.len()) <= EXACT_WORK;
    let covered = if is_exact {
        space.exact_curve(&array, cancel)?
    } else {
        space.estimated_curve(&array, DRAWS)
    };
    Ok(Curve { covered, is_exact })
}

impl Space<'_> {
    fn row_by_row_work(&self, rows: usize) -> f64 {
        let Some(widest) = self.parts.iter().max_by_key(|part| part.columns.len()) else {
            return 0.0;
        };
        // A row's cells are written one by one, so each meets only the earlier ones.
        let calls = widest.columns.len() as f64 / (widest.scope.strength - 1).max(1) as f64;
        rows as f64 * calls * Exact::work(self, rows)
    }

    pub(super) fn exact_curve(&self, array: &Array, cancel: Cancel<'_>) -> Result<Vec<u64>> {
        let mut exact = Exact::new(self);
        let mut earlier = set_of(array.len(), []);
        let mut written = set_of(self.width(), []);
        let mut covered = 0;
        let add_row = |slot: u32| {
            written.fill(0);
            for value in array.row(slot).ones() {
                if cancel() {
                    return Err(Error::Cancelled);
                }
                covered += exact.of(array, &earlier, &written, value, &mut 0) as u64;
                written.add(value);
            }
            earlier.add(slot);
            Ok(covered)
        };
        (0..array.len() as u32).map(add_row).collect()
    }

    /// Arrays of one length get the same draws, so that their estimates compare well.
    pub(super) fn estimated_curve(&self, array: &Array, draws: u32) -> Vec<u64> {
        let mut holders = FirstHolders::new(self, array);
        let mut rng = Rng::seed_from_u64(0);
        let mut hits = vec![0u32; array.len()];
        for slot in (0..draws).filter_map(|_| holders.draw(&mut rng)) {
            hits[slot as usize] += 1;
        }
        let mut sum = 0;
        let scaled = hits.into_iter().map(|hits| {
            sum += hits;
            (f64::from(sum) / f64::from(draws) * holders.outcomes).round() as u64
        });
        scaled.collect()
    }

    /// About the work of a scan that counts what is held.
    pub(super) fn work_of_scanning(&self) -> f64 {
        self.scan_work() + self.size() / TUPLES_PER_WORK
    }

    /// About the work of [`Self::covered`] for this many rows.
    pub fn counting_work(&self, rows: usize) -> f64 {
        self.row_by_row_work(rows).min(self.work_of_scanning())
    }

    /// The exact number of tuples that an array covers.
    pub fn covered(&self, array: &Array, cancel: Cancel<'_>) -> Result<u64> {
        if self.row_by_row_work(array.len()) <= self.work_of_scanning() {
            return Ok(self.exact_curve(array, cancel)?.pop().unwrap_or(0));
        }
        Ok(self.tally::<false, false>(array, cancel)?.total)
    }
}
