//! Arrays from algebra for the hardest columns, as something for a climb to start from.

use super::construct::{Request, construct};
use super::ladder::Ladder;
use super::run::Run;
use crate::bits::BitMatrix;
use crate::logic::Draft;

/// The array of the fewest rows found so far for the columns of one rung, rules aside.
pub(super) struct Base {
    pub rung: usize,
    /// Each column gets this many values, the most that any has.
    values: usize,
    rows: Vec<Vec<u32>>,
}

impl Base {
    /// The rungs worth a try: those that take in columns only while they are nearly the largest.
    pub fn candidates(ladder: &Ladder<'_>, run: &Run<'_>) -> Vec<Self> {
        let size = |&column: &u32| run.problem.layout().size(column);
        let Some(values) = ladder.columns.iter().map(size).max() else {
            return Vec::new();
        };
        let with_least = |least| {
            ladder
                .columns
                .iter()
                .take_while(|it| size(it) >= least)
                .count()
        };
        // An orthogonal array has one more column than values, whatever the columns' sizes.
        let orthogonal = (values + 1).min(ladder.top());
        let mut rungs = vec![
            with_least(values).max(orthogonal),
            with_least(values - values / 4).max(orthogonal),
        ];
        rungs.dedup();
        rungs
            .retain(|&rung| rung > ladder.strength && ladder.strength > 1 && ladder.is_loose(rung));
        let base = |rung| Self {
            rung,
            values,
            rows: Vec::new(),
        };
        rungs.into_iter().map(base).collect()
    }

    /// The number of rows, if an array has been found.
    pub fn size(&self) -> Option<usize> {
        Some(self.rows.len()).filter(|&rows| rows > 0)
    }

    /// Looks for a smaller array, and for none of `useless` rows or more.
    pub fn improve(&mut self, strength: usize, useless: usize, work: f64, run: &mut Run<'_>) {
        let request = Request {
            strength,
            columns: self.rung,
            values: self.values,
            below: self.size().unwrap_or(useless).min(useless),
            work: work as u64,
        };
        let clock = run.meter.clock;
        if let Some(rows) = construct(&request, &mut run.rng, &|| clock.should_stop()) {
            self.rows = rows;
        }
        run.meter.work += request.work;
    }

    /// Valid rows that follow the array as far as the rules and the columns' sizes allow.
    pub fn rows(&self, ladder: &Ladder<'_>, run: &mut Run<'_>) -> BitMatrix {
        let (problem, layout) = (run.problem, run.problem.layout());
        let mut draft = Draft::new(&problem.rules, &problem.valid_row);
        let mut rows = BitMatrix::new(0, layout.values());
        for cells in &self.rows {
            let wishes = ladder.columns.iter().zip(cells).map(|(&column, &cell)| {
                let size = layout.size(column);
                let position = if (cell as usize) < size {
                    cell
                } else {
                    crate::random::below(&mut run.rng, size) as u32
                };
                layout.value(column as usize, position)
            });
            let wishes: Vec<u32> = wishes.collect();
            draft.release();
            draft.wish(wishes, &mut run.rng);
            rows.push(draft.row());
        }
        run.meter.work += draft.work + (rows.len() * self.rung * 30) as u64;
        rows
    }
}
