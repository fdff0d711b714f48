//! A formula in the form that is quickest to obey: a table of conflicting pairs, and the clauses
//! that this table does not capture.
//!
//! A full row is valid exactly when no two of its values conflict and it satisfies those clauses.

use bitvec::vec::BitVec;

use super::formula::{Formula, Layout, Literal};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::lists::Lists;

/// Longer clauses are not searched for a pair of literals that makes them redundant.
const MAX_TESTED_LENGTH: usize = 64;

/// For each value, values that no valid row holds together with it.
///
/// The table is symmetric and includes the other values of the same column. A *dead* value, one
/// that no valid row holds, conflicts with every value, itself included.
#[derive(Clone, Debug)]
pub(crate) struct Conflicts {
    table: BitMatrix,
    /// By value: the words of its set that may have a member. In a large model they are few.
    used_words: BitMatrix,
}

impl Conflicts {
    pub(crate) fn new(layout: &Layout) -> Self {
        let mut table = BitMatrix::new(layout.values(), layout.values());
        for column in 0..layout.columns() as u32 {
            let siblings = set_of(layout.values(), layout.range(column));
            for value in layout.range(column) {
                table.set_mut(value).copy_from_slice(&siblings);
                table.set_mut(value).take(value);
            }
        }
        let mut used_words = BitMatrix::new(layout.values(), table.words());
        for value in 0..layout.values() as u32 {
            let range = layout.range(layout.column(value));
            (range.start / 64..range.end.div_ceil(64))
                .for_each(|word| used_words.set_mut(value).add(word));
        }
        Self { table, used_words }
    }

    #[inline(always)]
    pub fn of(&self, value: u32) -> &[u64] {
        self.table.set(value)
    }

    /// The same set as positions of words with their bits, leaving out most that are empty.
    #[inline(always)]
    pub fn words_of(&self, value: u32) -> impl Iterator<Item = (usize, u64)> {
        let set = self.of(value);
        self.used_words
            .set(value)
            .ones()
            .map(move |word| (word as usize, set[word as usize]))
    }

    pub fn is_dead(&self, value: u32) -> bool {
        self.of(value).has(value)
    }

    pub(crate) fn add(&mut self, first: u32, second: u32) {
        self.table.set_mut(first).add(second);
        self.table.set_mut(second).add(first);
        self.used_words.set_mut(first).add(second / 64);
        self.used_words.set_mut(second).add(first / 64);
    }

    pub(crate) fn kill(&mut self, values: &[u32]) {
        if values.is_empty() {
            return;
        }
        let count = self.table.len();
        let (dead, all) = (
            set_of(count, values.iter().copied()),
            set_of(count, 0..count as u32),
        );
        let words = self.table.words();
        let (dead_words, all_words) = (
            set_of(words, values.iter().map(|value| value / 64)),
            set_of(words, 0..words as u32),
        );
        for value in 0..count as u32 {
            self.table
                .set_mut(value)
                .add_all(if dead.has(value) { &all } else { &dead });
            self.used_words.set_mut(value).add_all(if dead.has(value) {
                &all_words
            } else {
                &dead_words
            });
        }
    }

    /// The values of other columns that every valid row with this value holds.
    pub fn implied<'a>(&'a self, layout: &'a Layout, value: u32) -> impl Iterator<Item = u32> + 'a {
        let conflicts = self.of(value);
        let mut from = 0;
        std::iter::from_fn(move || {
            loop {
                let range =
                    layout.range(layout.column(conflicts.first_in(from..layout.values() as u32)?));
                from = range.end;
                let mut allowed = range.filter(|&other| !conflicts.has(other));
                if let (Some(only), None) = (allowed.next(), allowed.next())
                    && only != value
                {
                    return Some(only);
                }
            }
        })
    }
}

/// The test of validity for rows and for changes to them.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub layout: Layout,
    pub conflicts: Conflicts,
    clauses: Lists<Literal>,
    /// By literal.
    clauses_with: Lists<u32>,
    /// For each column, whether any clause names it.
    constrained: BitVec,
}

impl Rules {
    pub(crate) fn new(formula: &Formula, mut conflicts: Conflicts) -> Self {
        let layout = formula.layout.clone();
        let mut constrained = bitvec::bitvec![0; layout.columns()];
        let mut clauses = Lists::default();
        let mut dead = Vec::new();
        for clause in formula.clauses.iter() {
            let column = |literal: &Literal| layout.column(literal.value());
            for literal in clause {
                constrained.set(column(literal) as usize, true);
            }
            let mut runs = clause.chunk_by(|left, right| column(left) == column(right));
            match (runs.next(), runs.next(), runs.next()) {
                (Some(only), None, _) => dead.extend(falsifiers(&layout, only)),
                (Some(left), Some(right), None) => {
                    for first in falsifiers(&layout, left) {
                        falsifiers(&layout, right).for_each(|second| conflicts.add(first, second));
                    }
                }
                _ if follows_from(&conflicts, &layout, clause) => {}
                _ => clauses.push(clause),
            }
        }
        conflicts.kill(&dead);
        Self {
            clauses_with: clauses.index_by(2 * layout.values(), |literal| literal.code() as usize),
            layout,
            conflicts,
            clauses,
            constrained,
        }
    }

    #[inline(always)]
    pub fn is_constrained(&self, column: u32) -> bool {
        self.constrained[column as usize]
    }

    /// The clauses that conflicts between pairs do not capture.
    pub fn long_clauses(&self) -> &Lists<Literal> {
        &self.clauses
    }

    /// The positions of the long clauses that lose a true literal when `new` replaces `old`.
    #[inline(always)]
    pub(crate) fn threatened(&self, old: u32, new: u32) -> impl Iterator<Item = u32> {
        let with = |literal: Literal| self.clauses_with.get(literal.code()).iter().copied();
        with(Literal::is(old)).chain(with(Literal::is_not(new)))
    }

    /// Whether a valid row stays valid when `new` replaces `old`.
    #[inline]
    pub fn allows_change(&self, row: &[u64], old: u32, new: u32) -> bool {
        if !self.is_constrained(self.layout.column(new)) {
            return true;
        }
        let holds_after = |literal: &Literal| {
            let value = literal.value();
            (value == new || (value != old && row.has(value))) != literal.is_negative()
        };
        row.common(self.conflicts.of(new)).all(|value| value == old)
            && self
                .threatened(old, new)
                .all(|clause| self.clauses.get(clause).iter().any(holds_after))
    }
}

/// The values of one column that make all of its literals false.
fn falsifiers<'a>(layout: &Layout, literals: &'a [Literal]) -> impl Iterator<Item = u32> + use<'a> {
    let first = literals[0];
    let candidates = if first.is_negative() {
        first.value()..first.value() + 1
    } else {
        layout.range(layout.column(first.value()))
    };
    candidates.filter(|&value| literals.binary_search(&Literal::is(value)).is_err())
}

fn follows_from(conflicts: &Conflicts, layout: &Layout, clause: &[Literal]) -> bool {
    if clause.len() > MAX_TESTED_LENGTH {
        return false;
    }
    let falsifiers = clause
        .iter()
        .filter_map(|&literal| layout.falsifier(literal));
    falsifiers.clone().any(|first| {
        falsifiers
            .clone()
            .any(|second| conflicts.of(first).has(second))
    })
}
