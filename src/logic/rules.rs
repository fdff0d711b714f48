//! A formula in the form that is quickest to obey: a table of conflicting pairs, and the clauses
//! that this table does not capture.
//!
//! A full row is valid exactly when no two of its values conflict and it satisfies those clauses.

use super::formula::{Formula, Layout, Literal};
use super::pairs::Conflicts;
use super::reduce::Image;
use crate::bits::Bits;
use crate::lists::Lists;

/// Longer clauses are not searched for a pair of literals that makes them redundant.
const MAX_TESTED_LENGTH: usize = 64;

/// The test of validity for rows and for changes to them.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub layout: Layout,
    pub conflicts: Conflicts,
    clauses: Lists<Literal>,
    /// By literal.
    clauses_with: Lists<u32>,
    /// The columns that a clause names.
    constrained: Vec<u64>,
}

impl Rules {
    /// `conflicts` holds any that are known of the formula.
    pub(super) fn new(formula: &Formula, mut conflicts: Conflicts) -> Self {
        let layout = &formula.layout;
        let mut clauses = Lists::default();
        let mut dead = Vec::new();
        for clause in formula.clauses.iter() {
            let mut runs = layout.runs(clause);
            match (runs.next(), runs.next(), runs.next()) {
                (Some(only), None, _) => dead.extend(layout.falsifiers(only)),
                (Some(left), Some(right), None) => {
                    for first in layout.falsifiers(left) {
                        (layout.falsifiers(right)).for_each(|second| conflicts.add(first, second));
                    }
                }
                _ if follows_from(&conflicts, layout, clause) => {}
                _ => clauses.push(clause),
            }
        }
        conflicts.mark_dead(&dead);
        Self::of_parts(formula, conflicts, clauses)
    }

    /// These rules for the formula that ours was reduced from.
    pub(super) fn expanded(&self, formula: &Formula, images: &[Image]) -> Self {
        // Any of the columns that mirror each other will do, as long as it is always the same.
        let mut originals = vec![0; self.layout.values()];
        for (value, image) in (0..).zip(images) {
            if let Some(image) = image.value() {
                originals[image as usize] = value;
            }
        }
        let (mut clauses, mut literals) = (Lists::default(), Vec::new());
        for clause in self.clauses.iter() {
            literals.clear();
            literals.extend(
                clause
                    .iter()
                    .map(|it| it.with(originals[it.value() as usize])),
            );
            if formula.layout.normalize(&mut literals) {
                clauses.push(&literals);
            }
        }
        Self::of_parts(
            formula,
            self.conflicts.carried_over(formula, images),
            clauses,
        )
    }

    fn of_parts(formula: &Formula, mut conflicts: Conflicts, clauses: Lists<Literal>) -> Self {
        let layout = formula.layout.clone();
        conflicts.ban_dead();
        Self {
            clauses_with: clauses.index_by(2 * layout.values(), |literal| literal.code() as usize),
            layout,
            conflicts,
            clauses,
            constrained: formula.named_columns(),
        }
    }

    #[inline(always)]
    pub fn is_constrained(&self, column: u32) -> bool {
        self.constrained.has(column)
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
