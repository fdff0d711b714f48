//! The set of columns with the most possible tuples: each of them needs a row of its own.

use rustc_hash::FxHashSet;

use super::Proof;
use crate::bits::{Bits, set_of};
use crate::cover::Array;
use crate::logic::{Layout, Problem, Scope};

/// Where rules thin out every one of very many sets, the rest are given up after this much work.
const MAX_WORK: u64 = 200_000_000;

/// Goes through the sets of a scope, but for those too small to beat the bound even without rules.
pub(super) struct ColumnSets<'a> {
    layout: &'a Layout,
    wanted: Vec<u64>,
    /// Each column with the number of its values that need covering, the largest first.
    columns: Vec<(u32, usize)>,
    /// The last set counted, as ascending positions in `columns`.
    chosen: Vec<usize>,
    work: u64,
}

impl<'a> ColumnSets<'a> {
    pub fn new(problem: &'a Problem, scope: &Scope) -> Self {
        let layout = problem.layout();
        let wanted = set_of(layout.values(), scope.values.iter().copied());
        let size = |column| layout.range(column).filter(|&it| wanted.has(it)).count();
        let mut columns: Vec<_> = scope.columns.iter().map(|&it| (it, size(it))).collect();
        columns.sort_by_key(|&(column, size)| {
            let constrained = problem.rules.is_constrained(column);
            (std::cmp::Reverse(size), constrained)
        });
        Self {
            layout,
            wanted,
            columns,
            chosen: (0..scope.strength).collect(),
            work: 0,
        }
    }

    /// Counts one more set and returns the work, unless none is left.
    pub fn step(&mut self, complete: &Array, proof: &mut Proof) -> Option<u64> {
        if self.work > MAX_WORK || (self.work > 0 && !self.advance(proof.rows)) {
            return None;
        }
        let layout = self.layout;
        let columns: Vec<u32> = self.chosen.iter().map(|&at| self.columns[at].0).collect();
        let mut seen = FxHashSet::default();
        let is_new = |row: &&[u64]| {
            // Should two tuples ever share a key, the count is only lower.
            let key = columns.iter().try_fold(0u64, |key, &column| {
                let value = layout.value_in(row, column);
                let shifted = key.wrapping_mul(layout.size(column) as u64);
                (self.wanted.has(value)).then_some(shifted.wrapping_add(value.into()))
            });
            key.is_some_and(|key| seen.insert(key))
        };
        let distinct: Vec<&[u64]> = complete.rows().filter(is_new).collect();
        let tuple = |row: &&[u64]| columns.iter().map(|&it| layout.value_in(row, it)).collect();
        proof.offer(distinct.len(), distinct.iter().map(tuple));
        let work = 200 + (complete.len() * (10 + 4 * columns.len())) as u64;
        self.work += work;
        Some(work)
    }

    /// Moves to the next set that could have more than `known` tuples.
    fn advance(&mut self, known: usize) -> bool {
        let strength = self.chosen.len();
        for place in (0..strength).rev() {
            let tail = self.chosen[place] + 1..self.chosen[place] + 1 + strength - place;
            if tail.end > self.columns.len() {
                continue;
            }
            let set = self.chosen[..place].iter().copied().chain(tail.clone());
            let sizes = set.map(|at| self.columns[at].1);
            if sizes.fold(1, usize::saturating_mul) > known {
                self.chosen.splice(place.., tail);
                return true;
            }
        }
        false
    }
}
