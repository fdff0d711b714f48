//! Covering perfect hash families.
//!
//! Each of n blocks gives every column a vector of GF(q)^t, and stands for the q^t rows of dot
//! products with those vectors. A block covers a set of columns whose vectors are independent.
//! Blocks that agree in their first d coordinates have q^d rows in common (Sherwood, Martirosyan
//! and Colbourn for d = 1; Colbourn and Lanus for more).

use std::ops::RangeInclusive;

use super::effort::Effort;
use super::family_search::{Family, MAX_BLOCKS, Outcome};
use super::independence::{Block, Vector};
use super::recurrences::Pool;
use super::subsets::binomial;
use super::{Best, Rows, Shape, direct, patch};
use crate::field::{self, Field, digits};

/// The search keeps six bytes for each set of columns.
const MAX_SETS: usize = 20_000_000;
/// Sets missed by a random family, for each bit of choice: the search fails above the first
/// figure, and ends within a few steps below the second.
const MOST_LOAD: f64 = 1.5;
const EASY_LOAD: f64 = 0.02;

/// Offers ever smaller families until one is not found.
pub(super) fn offer(best: &mut Best, effort: &mut Effort) {
    let Shape {
        strength,
        columns,
        values,
    } = best.shape;
    let sets = binomial(columns, strength);
    if strength < 3 || values < 3 || sets > MAX_SETS {
        return;
    }
    // A larger field wastes symbols, but may need a block less.
    for (order, percent) in field::orders_from(values).zip([85, 100]) {
        let shape = best.shape.with_values(order);
        let least_work = shape
            .tuples_per_set()
            .saturating_mul(3 * shape.row_cost())
            .max(20 * sets);
        if shape.tuples_per_set() >= best.below || effort.left() < least_work as u64 {
            return;
        }
        let field = Field::new(order);
        let mut descent = Descent {
            shape,
            field: &field,
            best,
        };
        effort.share(percent, |effort| {
            effort.share(25, |effort| descent.by_recurrences(effort));
            descent.by_search(effort);
        });
    }
}

/// Families over one field. A layout says how many coordinates each block shares with the first.
struct Descent<'a> {
    shape: Shape,
    field: &'a Field,
    best: &'a mut Best,
}

impl<'a> Descent<'a> {
    fn size(&self, layout: &[usize]) -> usize {
        let block = self.shape.tuples_per_set();
        block
            + layout[1..]
                .iter()
                .map(|&d| block - self.field.order.pow(d as u32))
                .sum::<usize>()
    }

    fn is_useful(&self, layout: &[usize]) -> bool {
        direct::fused_size(self.size(layout), self.field.order, self.best.shape.values)
            < self.best.below
    }

    /// The numbers of blocks worth a try, up to an easy one. A block less than chance allows
    /// may do with the help of algebra or of further rows.
    fn block_counts(&self) -> RangeInclusive<usize> {
        let Shape {
            strength,
            columns,
            values,
        } = self.shape;
        let space = self.shape.tuples_per_set();
        let outside_span = |i| (space - values.pow(i)) as f64 / (space - 1) as f64;
        let dependent = 1.0 - (0..strength as u32).map(outside_span).product::<f64>();
        // Weigh the sets that a random family misses against the bits that the search may choose.
        let load = |blocks: usize| {
            let missed = (0..blocks).fold(binomial(columns, strength) as f64, |sets, _| {
                sets * dependent
            });
            missed / (blocks * columns * (space / values).ilog2() as usize) as f64
        };
        let first_under = |limit| {
            (2..MAX_BLOCKS)
                .find(|&blocks| load(blocks) < limit)
                .unwrap_or(MAX_BLOCKS)
        };
        (first_under(MOST_LOAD) - 1).max(2)..=first_under(EASY_LOAD)
    }

    /// Searches from `blocks` and offers the result, with further rows if it leaves sets uncovered.
    fn solve(
        &mut self,
        blocks: Vec<Block<'a>>,
        layout: &[usize],
        effort: &mut Effort,
    ) -> Option<Outcome<'a>> {
        let family = Family::new(self.shape, blocks, layout, effort)?;
        let outcome = effort.share(90, |effort| family.solve(effort));
        self.offer(&outcome.blocks, layout, &outcome.gaps, effort);
        Some(outcome)
    }

    fn offer(
        &mut self,
        blocks: &[Block],
        layout: &[usize],
        gaps: &[Vec<usize>],
        effort: &mut Effort,
    ) {
        effort.spend(self.size(layout) * self.shape.row_cost());
        patch::offer(self.best, self.rows(blocks, layout), gaps, effort);
    }

    fn rows(&self, blocks: &[Block], layout: &[usize]) -> Rows {
        let (field, space) = (self.field, self.shape.tuples_per_set());
        let block_rows = |(index, block): (usize, &Block)| {
            let common = if index == 0 {
                0
            } else {
                field.order.pow(layout[index] as u32)
            };
            field.span(&block.vectors, block.dimension, common..space)
        };
        direct::fused(
            blocks.iter().enumerate().flat_map(block_rows).collect(),
            field.order,
            self.best.shape.values,
        )
    }

    fn by_recurrences(&mut self, effort: &mut Effort) {
        let (fewest, easy) = self.block_counts().into_inner();
        if !self.is_useful(&vec![1; fewest]) {
            return;
        }
        let pool = effort.share(60, |effort| Pool::new(self.shape, self.field, effort));
        for count in (fewest..=easy).rev() {
            for shared in [0, 1] {
                let layout = vec![shared; count];
                if !self.is_useful(&layout) {
                    continue;
                }
                match effort.share(60, |effort| pool.cover(count, shared == 1, effort)) {
                    Some(blocks) => self.offer(&blocks, &layout, &[], effort),
                    None if shared == 0 => return,
                    None => {}
                }
            }
        }
    }

    /// Drops whole blocks while that works, then has the rest share more.
    fn by_search(&mut self, effort: &mut Effort) {
        let (fewest, easy) = self.block_counts().into_inner();
        for count in (fewest..=easy).rev() {
            let (affine, projective) = (vec![1; count], vec![0; count]);
            if !self.is_useful(&affine) {
                continue;
            }
            let blocks = self.random_blocks(&affine, effort);
            let percent = if count == easy { 100 } else { 40 };
            let Some(outcome) = effort.share(percent, |effort| self.solve(blocks, &affine, effort))
            else {
                return;
            };
            if outcome.gaps.is_empty() {
                continue;
            }
            // Without the common rows, the vectors at infinity are free to use.
            if self.is_useful(&projective) {
                effort.share(60, |effort| self.solve(outcome.blocks, &projective, effort));
            }
            return self.share_more(count + 1, effort);
        }
        self.share_more(fewest, effort);
    }

    /// Has one block after another share a further coordinate, until the search fails.
    fn share_more(&mut self, count: usize, effort: &mut Effort) {
        let mut layout = vec![1; count];
        for depth in 2..self.shape.strength {
            layout[0] = depth;
            for block in 1..count {
                layout[block] = depth;
                if self.is_useful(&layout) {
                    let outcome = self.solve(self.random_blocks(&layout, effort), &layout, effort);
                    if outcome.is_none_or(|outcome| !outcome.gaps.is_empty()) {
                        return;
                    }
                }
            }
        }
    }

    /// The common coordinates are spread evenly, along translates of the moment curve.
    fn random_blocks(&self, layout: &[usize], effort: &mut Effort) -> Vec<Block<'a>> {
        let (field, dimension) = (self.field, self.shape.strength);
        let mut vector = |column: usize, shared: usize| {
            let x = column % field.order;
            let offsets =
                [0, 0]
                    .into_iter()
                    .chain(digits(column / field.order, field.order, dimension));
            let (mut vector, mut power) = (Vector::default(), 1);
            for (coordinate, offset) in vector[..shared].iter_mut().zip(offsets) {
                *coordinate = field.add(power, offset);
                power = field.mul(power, x);
            }
            vector[shared..dimension].fill_with(|| effort.pick(field.order));
            vector
        };
        let block = |&shared| {
            let vectors = (0..self.shape.columns)
                .map(|column| vector(column, shared))
                .collect();
            Block {
                field,
                dimension,
                vectors,
            }
        };
        layout.iter().map(block).collect()
    }
}
