//! How likely tuples are to be missed, judged from how often their values occur.
//!
//! A value's *rarity* is minus the logarithm of the share of rows that hold it, and a tuple's is
//! the sum over its values. The estimate treats columns as independent, so it only ever steers
//! effort: no result depends on it being right.

use super::Array;
use crate::bits::Bits;
use crate::logic::Layout;

/// Units of rarity for each factor of e.
const SCALE: f64 = 16.0;

/// The rarity of a value in an array.
pub(super) fn rarity(array: &Array, value: u32) -> u32 {
    let holders = array.holders(value).size().max(1);
    (SCALE * libm::log(array.len().max(1) as f64 / holders as f64) + 0.5) as u32
}

/// The number of tuples of each rarity.
pub(super) struct Risk(Vec<f64>);

impl Risk {
    /// Over the tuples of `values`, which are in ascending order.
    pub fn new(layout: &Layout, array: &Array, values: &[u32], strength: usize) -> Self {
        let rarest = values
            .iter()
            .map(|&value| rarity(array, value))
            .max()
            .unwrap_or(0) as usize;
        let mut counts: Vec<Vec<f64>> = (0..=strength)
            .map(|size| vec![0.0; size * rarest + 1])
            .collect();
        counts[0][0] = 1.0;
        for column in layout.by_column(values) {
            for size in (1..=strength).rev() {
                let (smaller, larger) = counts.split_at_mut(size);
                for &value in column {
                    let shifted = &mut larger[0][rarity(array, value) as usize..];
                    shifted
                        .iter_mut()
                        .zip(&smaller[size - 1])
                        .for_each(|(sum, count)| *sum += count);
                }
            }
        }
        Self(counts.swap_remove(strength))
    }

    /// For each rarity, how many tuples this many random rows are expected to miss.
    fn misses(&self, rows: usize) -> impl Iterator<Item = f64> {
        self.0.iter().enumerate().map(move |(rarity, count)| {
            let chance = libm::exp(-(rarity as f64) / SCALE);
            count * libm::pow(1.0 - chance, rows as f64)
        })
    }

    /// The highest rarity below which no more than `gaps` tuples are expected to be missed.
    pub(super) fn safe_below(&self, rows: usize, gaps: f64) -> u32 {
        let mut total = 0.0;
        let safe = self.misses(rows).take_while(|misses| {
            total += misses;
            total <= gaps
        });
        let threshold = safe.count();
        // Skipping a few tuples is not worth the scans that it makes necessary.
        let skipped: f64 = self.0[..threshold].iter().sum();
        if skipped < 0.3 * self.0.iter().sum::<f64>() {
            0
        } else {
            threshold as u32
        }
    }
}
