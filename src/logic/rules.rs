//! A formula in the form that is quickest to obey: a table of conflicting pairs, and the clauses
//! that this table does not capture.
//!
//! A full row is valid exactly when no two of its values conflict and it satisfies those clauses.

use super::formula::{DistinctClauses, Formula, Layout, Literal};
use super::pairs::Conflicts;
use super::reduce::Image;
use super::threats::Threats;
use crate::bits::Bits;
use crate::lists::Lists;

/// Longer clauses are not searched for pairs of literals that make them shorter or needless.
const MAX_TESTED_LENGTH: usize = 64;

/// The test of validity for rows and for changes to them.
#[derive(Clone, Debug)]
pub(crate) struct Rules {
    pub layout: Layout,
    pub conflicts: Conflicts,
    clauses: Lists<Literal>,
    threats: Threats,
    /// The columns that a clause names.
    constrained: Vec<u64>,
}

impl Rules {
    /// `conflicts` holds any that are known of the formula.
    pub(super) fn new(formula: &Formula, mut conflicts: Conflicts) -> Self {
        let layout = &formula.layout;
        let (mut clauses, mut shortened) = (Lists::default(), DistinctClauses::default());
        let (mut dead, mut needed) = (Vec::new(), Vec::new());
        for written in formula.clauses.iter() {
            if follows_from(&conflicts, layout, written) {
                continue;
            }
            let clause = needed_literals(&conflicts, layout, written, &mut needed);
            let mut runs = layout.runs(clause);
            match (runs.next(), runs.next(), runs.next()) {
                (Some(only), None, _) => dead.extend(layout.falsifiers(only)),
                (Some(left), Some(right), None) => {
                    for first in layout.falsifiers(left) {
                        (layout.falsifiers(right)).for_each(|second| conflicts.add(first, second));
                    }
                }

                // Reduction has dropped the repeats among the others.
                _ if clause.len() < written.len() => shortened.push(clause),
                _ => clauses.push(clause),
            }
        }
        conflicts.mark_dead(&dead);
        (shortened.clauses.iter()).for_each(|clause| clauses.push(clause));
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
            threats: Threats::new(&layout, &clauses, &conflicts),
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
        let with = |literal| self.threats.clauses_with(literal);
        with(Literal::is(old)).chain(with(Literal::is_not(new)))
    }

    /// Whether `accepts` is true of those of them that the row's other cells may not satisfy.
    #[inline(always)]
    pub(super) fn all_at_risk(
        &self,
        row: &[u64],
        old: u32,
        new: u32,
        mut accepts: impl FnMut(u32) -> bool,
    ) -> bool {
        self.threats
            .all(&self.layout, row, Literal::is(old), &mut accepts)
            && self
                .threats
                .all(&self.layout, row, Literal::is_not(new), &mut accepts)
    }

    /// About the nanoseconds that [`Self::all_at_risk`] takes by itself.
    #[inline(always)]
    pub(super) fn threat_work(&self, old: u32, new: u32) -> u64 {
        self.threats.work(Literal::is(old)) + self.threats.work(Literal::is_not(new))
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
            && self.all_at_risk(row, old, new, |clause| {
                self.clauses.get(clause).iter().any(holds_after)
            })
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

/// The clause without each value that implies another of its literals.
fn needed_literals<'a>(
    conflicts: &Conflicts,
    layout: &Layout,
    clause: &'a [Literal],
    needed: &'a mut Vec<Literal>,
) -> &'a [Literal] {
    if !(3..=MAX_TESTED_LENGTH).contains(&clause.len()) {
        return clause;
    }
    needed.clear();
    needed.extend_from_slice(clause);
    for at in (0..clause.len())
        .rev()
        .filter(|&at| !clause[at].is_negative())
    {
        let rivals = conflicts.of(clause[at].value());
        let others = needed.iter().filter(|&&other| other != clause[at]);
        if others
            .filter_map(|&other| layout.falsifier(other))
            .any(|value| rivals.has(value))
        {
            needed.remove(at);
        }
    }
    needed
}
