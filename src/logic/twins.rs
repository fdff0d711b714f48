//! Values that the clauses cannot tell apart.
//!
//! Two values of a column that stand in the same clauses can be swapped in any valid row, so they
//! conflict with the same values. A range of a thousand numbers often has only two or three kinds,
//! and settling one pair for each two kinds saves nearly all the work.

use rustc_hash::FxHashMap;

use super::formula::{Formula, Literal};
use super::pairs::Conflicts;
use crate::bits::{Bits, set_of};

pub(super) struct Twins<'a> {
    formula: &'a Formula,
    /// Each of at least two values; the first stands for the others.
    kinds: Vec<Vec<u32>>,
}

impl<'a> Twins<'a> {
    pub fn new(formula: &'a Formula) -> Self {
        let layout = &formula.layout;
        let occurrences = (formula.clauses).index_by(2 * layout.values(), |it| it.code() as usize);
        let mut kinds: Vec<Vec<u32>> = Vec::new();
        let mut positions = FxHashMap::default();
        let named = formula.named_columns();
        let many_valued = named.ones().filter(|&column| layout.size(column) > 2);
        for value in many_valued.flat_map(|column| layout.range(column)) {
            let clauses =
                [Literal::is, Literal::is_not].map(|it| occurrences.get(it(value).code()));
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
