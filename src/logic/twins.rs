//! Values that the clauses cannot tell apart.
//!
//! Two values of a column that stand in the same clauses can be swapped in any valid row, so they
//! conflict with the same values. A range of a thousand numbers often has only two or three kinds,
//! and settling one pair for each two kinds saves nearly all the work.

use rustc_hash::FxHashMap;

use super::formula::Formula;
use super::rules::Conflicts;
use crate::bits::{Bits, set_of};

pub(super) struct Twins<'a> {
    formula: &'a Formula,
    /// Each of at least two values; the first stands for the others.
    kinds: Vec<Vec<u32>>,
}

impl<'a> Twins<'a> {
    pub fn new(formula: &'a Formula) -> Self {
        let layout = &formula.layout;
        let mut occurrences = vec![Vec::new(); layout.values()];
        for (position, clause) in (0u32..).zip(formula.clauses.iter()) {
            for literal in clause {
                occurrences[literal.value() as usize].push((position, literal.is_negative()));
            }
        }
        let mut kinds: Vec<Vec<u32>> = Vec::new();
        let mut positions = FxHashMap::default();
        for (value, clauses) in (0..).zip(&occurrences) {
            let kind = (positions.entry((layout.column(value), clauses))).or_insert(kinds.len());
            match kinds.get_mut(*kind) {
                Some(values) => values.push(value),
                None => kinds.push(vec![value]),
            }
        }
        kinds.retain(|values| values.len() > 1);
        Self { formula, kinds }
    }

    /// These values, less those for which a twin stands.
    pub fn leaders(&self, values: &[u64]) -> Vec<u64> {
        let followers = self.kinds.iter().flat_map(|values| &values[1..]);
        let mut leaders = values.to_vec();
        leaders.take_all(&set_of(self.formula.layout.values(), followers.copied()));
        leaders
    }

    /// Gives every value the conflicts of the twin that stands for it.
    pub fn share(&self, conflicts: &mut Conflicts) {
        let layout = &self.formula.layout;
        for values in &self.kinds {
            let own = layout.range(layout.column(values[0]));
            let mut shared = conflicts.of(values[0]).to_vec();
            own.for_each(|value| shared.take(value));
            for &twin in &values[1..] {
                let mut new = shared.clone();
                new.take_all(conflicts.of(twin));
                new.ones().for_each(|other| conflicts.add(twin, other));
            }
        }
    }
}
