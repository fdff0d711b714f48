//! The rows that a search for coverage starts from. They are valid, and the leading ones hold
//! every pattern.

use super::seat::{Seated, seat_patterns};
use super::{Space, matrix_of, or_none_if_cancelled};
use crate::bits::{BitMatrix, Bits};
use crate::cover::Array;
use crate::error::Result;
use crate::limits;
use crate::logic::Cancel;
use crate::random::Rng;

/// The work up to which candidates are compared by an exact count, and the draws beyond that.
const COMPARISON: (f64, u32) = (3e7, 200_000);

/// Rows, of which the first so many hold the patterns.
pub(super) struct Start {
    pub rows: BitMatrix,
    pub leading: usize,
}

impl Space<'_> {
    /// At least `count` rows that hold the patterns and cover much, without a search.
    pub fn drawn_rows(&self, count: usize, rng: &mut Rng, cancel: Cancel<'_>) -> Result<BitMatrix> {
        limits::check_rows(count as f64, self.width())?;
        let mut rows = seat_patterns(self.problem, usize::MAX, rng, cancel)??;
        let leading = rows.len();
        self.add_balanced_rows(&mut rows, count, rng, cancel)?;
        self.or_lattice(Start { rows, leading }, rng, cancel)
    }

    /// Exactly `count` rows: the most useful of `given`, and then random ones.
    pub(super) fn start(
        &self,
        given: &BitMatrix,
        count: usize,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<Seated<Start>> {
        let wanted = if given.len() > count { count } else { 0 };
        let (mut rows, leading) = match self.arranged(given, wanted) {
            Some(Start { rows, leading }) if leading <= count => {
                (matrix_of(self.width(), rows.iter().take(count)), leading)
            }
            _ => match seat_patterns(self.problem, count, rng, cancel)? {
                Ok(rows) => (rows.clone(), rows.len()),
                Err(crowded) => return Ok(Err(crowded)),
            },
        };
        self.add_balanced_rows(&mut rows, count, rng, cancel)?;
        Ok(Ok(Start { rows, leading }))
    }

    /// The rows that hold the patterns and then the others by use, as far as the first `wanted`.
    /// `None` if a pattern is absent.
    pub(super) fn arranged(&self, rows: &BitMatrix, wanted: usize) -> Option<Start> {
        let mut order: Vec<&[u64]> = rows.iter().collect();
        let mut leading = 0;
        for pattern in &self.problem.patterns {
            let holds = |row: &&[u64]| pattern.iter().all(|&value| row.has(value));
            let position = order.iter().position(holds)?;
            if position >= leading {
                order.swap(leading, position);
                leading += 1;
            }
        }
        let rows = matrix_of(self.width(), order);
        let order = self.order(&rows, leading, wanted).into_iter();
        let rows = matrix_of(self.width(), order.map(|at| rows.set(at as u32)));
        Some(Start { rows, leading })
    }

    /// The rows or their [lattice](Self::lattice), whichever covers more.
    pub(super) fn or_lattice(
        &self,
        Start { rows, leading }: Start,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<BitMatrix> {
        let mut better = || -> Result<_> {
            let Some(lattice) = self.lattice(&rows, leading, rng, cancel)? else {
                return Ok(None);
            };
            let is_better = self.score(&lattice, cancel)? > self.score(&rows, cancel)?;
            Ok(is_better.then_some(lattice))
        };
        Ok(or_none_if_cancelled(better())?.flatten().unwrap_or(rows))
    }

    /// Whether the [score](Self::score) of so many rows is exact.
    pub(super) fn scores_exactly(&self, rows: usize) -> bool {
        self.counting_work(rows) <= COMPARISON.0
    }

    /// About how many tuples the rows cover: good enough to compare arrays of one length.
    pub fn score(&self, rows: &BitMatrix, cancel: Cancel<'_>) -> Result<u64> {
        let array = Array::of(self.width(), rows.iter(), 0);
        if self.scores_exactly(rows.len()) {
            return self.covered(&array, cancel);
        }
        Ok(self
            .estimated_curve(&array, COMPARISON.1)
            .pop()
            .unwrap_or(0))
    }
}
