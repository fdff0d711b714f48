//! Tabu search for a covering perfect hash family.
//!
//! A step takes a set of columns that no block covers, and makes the best change of one of its
//! vectors. Sets that stay uncovered gain weight.

use super::Shape;
use super::effort::Effort;
use super::independence::{Block, Vector};
use super::subsets::{Ranks, Walk, binomial};
use crate::field::digits;

pub(super) const MAX_BLOCKS: usize = u32::BITS as usize;
/// A move tries at most this many vectors for a cell.
const MAX_VECTORS: usize = 400;
/// Against steps of 1, so that a set must stay uncovered for a while to count double.
const BASE_WEIGHT: u16 = 4;
/// The steps without progress that a search gets for each vector if one set is left uncovered.
const PATIENCE: usize = 1_000;

/// The blocks that came closest, and the sets of columns that they leave uncovered.
pub(super) struct Outcome<'a> {
    pub blocks: Vec<Block<'a>>,
    pub gaps: Vec<Vec<usize>>,
}

pub(super) struct Family<'a> {
    shape: Shape,
    blocks: Vec<Block<'a>>,
    /// For each block, how many leading coordinates are common and never change.
    shared: Vec<usize>,
    ranks: Ranks,
    /// For each set of columns, a bit for each block that covers it.
    covering: Vec<u32>,
    weights: Vec<u16>,
    /// The sets that no block covers.
    gaps: Vec<usize>,
}

impl<'a> Family<'a> {
    /// None if the work does not suffice to judge every set.
    pub fn new(
        shape: Shape,
        blocks: Vec<Block<'a>>,
        shared: &[usize],
        effort: &mut Effort,
    ) -> Option<Self> {
        let sets = binomial(shape.columns, shape.strength);
        let block_cost: usize = (shape.strength..=shape.columns)
            .map(|end| Block::cost(shape.strength, end))
            .sum();
        if effort.left() < (blocks.len() * block_cost + 5 * sets) as u64 {
            return None;
        }
        effort.spend(5 * sets);
        let mut family = Self {
            shape,
            blocks,
            shared: shared.to_vec(),
            ranks: Ranks::new(shape.columns, shape.strength),
            covering: vec![0; sets],
            weights: vec![BASE_WEIGHT; sets],
            gaps: Vec::new(),
        };
        for block in 0..shared.len() {
            for column in shape.strength - 1..shape.columns {
                if !effort.remains() {
                    return None;
                }
                family.update(block, column, column + 1, effort);
            }
        }
        family.gaps = (0..sets).filter(|&set| family.covering[set] == 0).collect();
        Some(family)
    }

    /// Works out which sets `block` covers, among those that hold `column` and lie below `end`.
    fn update(&mut self, block: usize, column: usize, end: usize, effort: &mut Effort) {
        self.blocks[block].judge_sets(&self.ranks, column, end, |set, covered| {
            let old = self.covering[set];
            self.covering[set] = old & !(1 << block) | u32::from(covered) << block;
            if self.covering[set] == 0 && old != 0 {
                self.gaps.push(set);
            }
        });
        self.gaps.retain(|&set| self.covering[set] == 0);
        effort.spend(Block::cost(self.shape.strength, end) + 2 * self.gaps.len());
    }

    /// Lists the sets of a walk that at most one block covers.
    fn fragile_sets(&self, walk: Walk, found: &mut Vec<usize>) {
        if walk.missing > 1 {
            return walk.branch(&self.ranks, |_, rest| self.fragile_sets(rest, found));
        }
        walk.branch(&self.ranks, |_, set| {
            let blocks = self.covering[set.rank];
            if blocks & blocks.wrapping_sub(1) == 0 {
                found.push(set.rank);
            }
        });
    }

    /// The best other vector for a cell, and by how much it changes the weight of the gaps.
    fn best_vector(
        &self,
        index: usize,
        column: usize,
        fragile: &[usize],
        effort: &mut Effort,
    ) -> Option<(isize, Vector)> {
        let (strength, block) = (self.shape.strength, &self.blocks[index]);
        // A set that depends on this block is covered unless the vector lies in a hyperplane.
        let hyperplanes: Vec<_> = fragile
            .iter()
            .filter(|&&set| self.covering[set] & !(1 << index) == 0)
            .filter_map(|&set| {
                let others = self
                    .ranks
                    .set(set)
                    .into_iter()
                    .take(strength)
                    .filter(|&member| member != column);
                Some((block.hyperplane(others)?, self.weights[set] as isize))
            })
            .collect();
        let mut products = 0;
        let mut missed_weight = |vector: &Vector, enough: isize| {
            let mut missed = 0;
            for (plane, weight) in &hyperplanes {
                products += 1;
                missed += weight * isize::from(block.field.dot(plane, &vector[..strength]) == 0);
                if missed >= enough {
                    break;
                }
            }
            missed
        };
        let current = block.vectors[column];
        let now = missed_weight(&current, isize::MAX);
        let (order, fixed) = (block.field.order, self.shared[index]);
        let choices = order.pow((strength - fixed) as u32);
        // A stride coprime to the number of choices visits them in a scattered order.
        let (start, stride) = (
            effort.pick(choices),
            effort.pick(choices / order) * order + 1,
        );
        let (mut least, mut chosen) = (isize::MAX, None);
        let tries = choices.min(MAX_VECTORS);
        for number in (0..tries).map(|index| start + index * stride) {
            let mut vector = current;
            for (x, digit) in
                vector[fixed..]
                    .iter_mut()
                    .zip(digits(number, order, strength - fixed))
            {
                *x = digit;
            }
            if vector != current && vector.iter().find(|&&x| x != 0) == Some(&1) {
                let missed = missed_weight(&vector, least);
                if missed < least {
                    (least, chosen) = (missed, Some(vector));
                }
            }
        }
        effort.spend(
            strength * (3 * products + 10 * tries + 20 * strength * hyperplanes.len())
                + 3 * fragile.len(),
        );
        chosen.map(|vector| (least - now, vector))
    }

    /// Changes one vector at a time, until all sets are covered or progress or work ends.
    pub fn solve(mut self, effort: &mut Effort) -> Outcome<'a> {
        let Shape {
            strength, columns, ..
        } = self.shape;
        let mut tabu_until = vec![vec![0; columns]; self.blocks.len()];
        let (mut blocks, mut gaps) = (self.blocks.clone(), self.gaps.clone());
        let patience = PATIENCE * columns * self.blocks.len();
        let (mut step, mut improved) = (0, 0);
        // A search stuck far from its goal leaves its work to the other methods.
        while !gaps.is_empty()
            && (step - improved) * gaps.len().min(PATIENCE) <= patience
            && effort.remains()
        {
            step += 1;
            let is_free = |block: usize, column: usize| tabu_until[block][column] < step;
            if let Some((block, column)) = self.take_step(is_free, effort) {
                tabu_until[block][column] = step + 1 + effort.pick(3);
            }
            if self.gaps.len() < gaps.len() {
                blocks.clone_from(&self.blocks);
                gaps.clone_from(&self.gaps);
                improved = step;
            }
        }
        effort.spend(100 * gaps.len());
        let gaps = gaps
            .iter()
            .map(|&gap| self.ranks.set(gap)[..strength].to_vec())
            .collect();
        Outcome { blocks, gaps }
    }

    /// Returns the block and column of the vector that it changed.
    fn take_step(
        &mut self,
        is_free: impl Fn(usize, usize) -> bool,
        effort: &mut Effort,
    ) -> Option<(usize, usize)> {
        let Shape {
            strength, columns, ..
        } = self.shape;
        let gap = self.gaps[effort.pick(self.gaps.len())];
        let mut set = self.ranks.set(gap);
        set[..strength].rotate_left(effort.pick(strength));
        let (mut moves, mut fragile) = (Vec::new(), Vec::new());
        for &column in &set[..strength] {
            fragile.clear();
            self.fragile_sets(Walk::new(strength, column, columns), &mut fragile);
            effort.spend(200 + 3 * binomial(columns - 1, strength - 1));
            for block in (0..self.blocks.len()).filter(|&block| is_free(block, column)) {
                if let Some((change, vector)) = self.best_vector(block, column, &fragile, effort) {
                    moves.push((change, effort.pick(1 << 16), block, column, vector));
                }
            }
            if moves.iter().any(|&(change, ..)| change < 0) {
                break;
            }
        }
        let (change, _, block, column, vector) = moves.into_iter().min()?;
        self.weights[gap] = self.weights[gap].saturating_add(u16::from(change >= 0));
        self.blocks[block].vectors[column] = vector;
        self.update(block, column, columns, effort);
        Some((block, column))
    }
}
