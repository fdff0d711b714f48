//! Makes the table of conflicts exact.
//!
//! A walk through valid rows shows most values and pairs to be possible, at a few word operations
//! a step. Only what the walk cannot reach is put to the solver.

use super::Cancel;
use super::draft::{Change, Draft, Refusal};
use super::formula::Formula;
use super::rules::Rules;
use super::solver::Solver;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::{Error, Result};
use crate::random::{Rng, below};

/// Steps of the random walk, for each constrained value.
const WARM_UP_STEPS: usize = 8;

/// Finds every dead value, and every conflict between two of the `covered` values.
/// `row` is any valid row.
pub(super) fn settle(
    formula: &Formula,
    rules: &mut Rules,
    covered: &[u64],
    row: &[u64],
    rng: &mut Rng,
    cancel: Cancel<'_>,
) -> Result<()> {
    let layout = &formula.layout;
    let constrained: Vec<u32> = (0..layout.values() as u32)
        .filter(|&value| {
            rules.is_constrained(layout.column(value)) && !rules.conflicts.is_dead(value)
        })
        .collect();
    if constrained.is_empty() {
        return Ok(());
    }
    let mut walk = Walk {
        solver: Solver::new(formula, cancel),
        row: row.to_vec(),
        seen_with: BitMatrix::new(layout.values(), layout.values()),
        rng,
    };
    row.common(&set_of(layout.values(), constrained.iter().copied()))
        .for_each(|value| walk.seen_with.set_mut(value).add_all(row));
    let dead = walk.visit_values(rules, &constrained)?;
    rules.conflicts.kill(&dead);

    // Values of different components cannot conflict.
    let components = formula.components();
    let component = |&value: &u32| components[layout.column(value) as usize];
    let mut values = constrained;
    values.retain(|&value| covered.has(value) && !rules.conflicts.is_dead(value));
    // Weak values first: a conflict found for one then refutes the stronger without the solver.
    values.sort_by_cached_key(|value| (component(value), rules.conflicts.of(*value).size()));
    for members in values.chunk_by(|left, right| component(left) == component(right)) {
        let mut later = set_of(layout.values(), members.iter().copied());
        for &value in members {
            if cancel() {
                return Err(Error::Cancelled);
            }
            later.take(value);
            for other in walk.visit_pairs(rules, value, &later)? {
                rules.conflicts.add(value, other);
            }
        }
    }
    Ok(())
}

struct Walk<'a> {
    solver: Solver<'a>,
    row: Vec<u64>,
    /// A pair has been seen if either of its values lists the other.
    seen_with: BitMatrix,
    rng: &'a mut Rng,
}

impl Walk<'_> {
    /// Returns the dead ones among these values.
    fn visit_values(&mut self, rules: &Rules, values: &[u32]) -> Result<Vec<u32>> {
        let mut draft = Draft::new(rules, &self.row);
        for _ in 0..WARM_UP_STEPS * values.len() {
            draft.release();
            if draft
                .write(&[values[below(self.rng, values.len())]], self.rng)
                .is_ok()
            {
                self.record(&draft);
            }
        }
        let mut dead = Vec::new();
        for &value in values {
            if !self.seen_with.set(value).has(value) && !self.reach(&mut draft, &[value])? {
                dead.push(value);
            }
        }
        self.row.copy_from_slice(draft.row());
        Ok(dead)
    }

    /// Returns those of `others` that turn out to conflict with `value`.
    fn visit_pairs(&mut self, rules: &Rules, value: u32, others: &[u64]) -> Result<Vec<u32>> {
        let mut open = others.to_vec();
        open.take_all(rules.conflicts.of(value));
        open.take_all(self.seen_with.set(value));
        let mut draft = Draft::new(rules, &self.row);
        let mut conflicting = Vec::new();
        for other in open.ones() {
            let seen = self.seen_with.set(value).has(other) || self.seen_with.set(other).has(value);
            if !seen && !self.reach(&mut draft, &[value, other])? {
                conflicting.push(other);
            }
        }
        self.row.copy_from_slice(draft.row());
        Ok(conflicting)
    }

    /// Walks to a valid row with these values, if there is one.
    fn reach(&mut self, draft: &mut Draft<'_>, values: &[u32]) -> Result<bool> {
        draft.release();
        match draft.write(values, self.rng) {
            Ok(()) => {}
            Err(Refusal::Impossible) => return Ok(false),
            Err(Refusal::DeadEnd) => {
                let Some(guide) = self.solver.row_with(values)? else {
                    return Ok(false);
                };
                let followed = draft.write_cheaply(values, |_| 1, Some(&guide), self.rng);
                followed.map_err(|_| Error::Internal("the solver's row breaks a rule".into()))?;
            }
        }
        self.record(draft);
        Ok(true)
    }

    fn record(&mut self, draft: &Draft<'_>) {
        for &Change { new, .. } in draft.changes() {
            self.seen_with.set_mut(new).add_all(draft.row());
        }
    }
}
