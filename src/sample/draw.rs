//! Random valid rows that lean towards preferred values.
//!
//! The columns choose one after another, each by its preferences, and a choice brings with it all
//! that it implies. A column whose value is already implied has no say.

use rand::RngExt;

use super::Study;
use crate::bits::BitMatrix;
use crate::error::Result;
use crate::logic::draft::Refusal;
use crate::logic::{Draft, Oracle};
use crate::random::Rng;

/// How often a column of many values chooses before it keeps the value that it has.
const CHOICES: usize = 4;

impl Study<'_> {
    /// `count` rows. `preferences` is by value, and positive for the live ones.
    pub(super) fn preferred_rows(
        &self,
        count: usize,
        preferences: &[f64],
        rng: &mut Rng,
    ) -> Result<BitMatrix> {
        let (problem, cancel) = (&self.problem, || self.cancelled());
        let layout = problem.layout();
        // By value, the sum of its column's preferences up to and including its own.
        let mut sums = preferences.to_vec();
        let mut columns = Vec::new();
        for column in self.model.columns().map(|(at, _)| at as u32) {
            let range = layout.range(column);
            (range.start as usize + 1..range.end as usize).for_each(|at| sums[at] += sums[at - 1]);
            if range
                .filter(|&value| preferences[value as usize] > 0.0)
                .count()
                > 1
            {
                columns.push(column);
            }
        }
        let sums_of = |column| {
            let range = layout.range(column);
            &sums[range.start as usize..range.end as usize]
        };
        let choose = |column, rng: &mut Rng| {
            let (total, sums) = sums_of(column).split_last().expect("a column has a value");
            let point = rng.random::<f64>() * total;
            layout.range(column).start + sums.partition_point(|&sum| sum <= point) as u32
        };
        let mut draft = Draft::new(&problem.rules, &problem.valid_row);
        let mut oracle = Oracle::new(problem, &cancel);
        let mut rows = self.no_rows();
        let mut wishes = Vec::new();
        for _ in 0..count {
            self.unless_cancelled()?;
            wishes.clear();
            for &column in &columns {
                let value = choose(column, rng);
                // The more a value is preferred, the earlier it tends to have its turn.
                let turn = rng.random::<f64>() * (1.0 - preferences[value as usize]);
                wishes.push((turn.to_bits(), value));
            }
            wishes.sort_unstable();
            draft.release();
            for (turn, &(_, value)) in wishes.iter().enumerate() {
                let column = layout.column(value);
                if !problem.rules.is_constrained(column) {
                    draft.wish([value], rng);
                    continue;
                }
                let mut written = draft.write(&[value], rng);
                // Where a row is hard to mend, the solver keeps the rows from all being the same.
                if turn == 0
                    && written == Err(Refusal::DeadEnd)
                    && let Some(row) = oracle.row_with(&[value])?
                {
                    written = draft.write_cheaply(&[value], |_| 1, Some(row), rng);
                }
                for _ in 1..CHOICES.min(layout.size(column) - 1) {
                    written = written.or_else(|_| draft.write(&[choose(column, rng)], rng));
                }
            }
            rows.push(draft.row());
        }
        Ok(rows)
    }
}
