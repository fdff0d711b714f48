//! Completes an array that misses tuples on a few known sets of columns.

use super::effort::Effort;
use super::{Best, MAX_SEARCHED_STRENGTH, Rows, Shape};
use crate::field::digits;

/// Offers `rows` with further rows for what they miss on `sets`, which must be all that they miss.
pub(super) fn offer(best: &mut Best, mut rows: Rows, sets: &[Vec<usize>], effort: &mut Effort) {
    let shape = best.shape;
    let mut extra = Extra {
        shape,
        room: best.below.saturating_sub(rows.len() + 1),
        rows: Vec::new(),
        batches: Vec::new(),
    };
    for set in sets {
        let mut is_missing = vec![true; shape.tuples_per_set()];
        for row in &rows {
            is_missing[set.iter().rev().fold(0, |number, &column| {
                number * shape.values + row[column] as usize
            })] = false;
        }
        effort.spend(2 * shape.strength * rows.len());
        for number in (0..is_missing.len()).filter(|&number| is_missing[number]) {
            let cells: Vec<_> = set
                .iter()
                .copied()
                .zip(digits(number, shape.values, shape.strength))
                .collect();
            effort.spend(60 + shape.strength * (10 + 3 * extra.batches.len()));
            if !effort.remains() || !extra.place(&cells) {
                return;
            }
        }
    }
    effort.spend(10 * extra.rows.len() * shape.columns);
    let mut fill = |cell: Option<u32>| cell.unwrap_or_else(|| effort.pick(shape.values) as u32);
    rows.extend(
        extra
            .rows
            .into_iter()
            .map(|row| row.into_iter().map(&mut fill).collect()),
    );
    best.offer(rows);
}

/// Rows whose cells stay empty until a tuple needs them.
struct Extra {
    shape: Shape,
    room: usize,
    rows: Vec<Vec<Option<u32>>>,
    batches: Vec<Batch>,
}

/// A bit for each of 64 rows, those to come included.
struct Batch {
    /// For each column, the rows that are empty there.
    empty: Vec<u64>,
    /// For each column and symbol, the rows that hold it.
    holders: Vec<u64>,
}

impl Extra {
    /// The first of the rows that can take a tuple and have most of it already.
    fn best_row(&self, cells: &[(usize, usize)]) -> usize {
        let mut chosen = (0, self.rows.len());
        for (index, batch) in self.batches.iter().enumerate().rev() {
            let holders = |&(column, symbol): &(usize, usize)| {
                batch.holders[column * self.shape.values + symbol]
            };
            let fitting = cells.iter().fold(u64::MAX, |fitting, cell| {
                fitting & (batch.empty[cell.0] | holders(cell))
            });
            if fitting == 0 {
                continue;
            }
            // For each number of cells, the fitting rows that hold at least so many.
            let mut agreeing = [0; MAX_SEARCHED_STRENGTH + 1];
            agreeing[0] = fitting;
            for cell in cells {
                for count in (0..cells.len()).rev() {
                    agreeing[count + 1] |= agreeing[count] & holders(cell);
                }
            }
            let count = agreeing.partition_point(|&rows| rows != 0) - 1;
            if count >= chosen.0 {
                chosen = (
                    count,
                    64 * index + agreeing[count].trailing_zeros() as usize,
                );
            }
        }
        chosen.1
    }

    /// Writes a tuple into a row. False if there is no room.
    fn place(&mut self, cells: &[(usize, usize)]) -> bool {
        let Shape {
            columns, values, ..
        } = self.shape;
        let row = self.best_row(cells);
        if row == self.room {
            return false;
        }
        if row == self.rows.len() {
            self.rows.push(vec![None; columns]);
        }
        if row == 64 * self.batches.len() {
            self.batches.push(Batch {
                empty: vec![u64::MAX; columns],
                holders: vec![0; columns * values],
            });
        }
        let (batch, bit) = (&mut self.batches[row / 64], 1 << (row % 64));
        for &(column, symbol) in cells {
            self.rows[row][column] = Some(symbol as u32);
            batch.empty[column] &= !bit;
            batch.holders[column * values + symbol] |= bit;
        }
        true
    }
}
