//! Makes the table of conflicts exact.
//!
//! A walk through valid rows shows most values and pairs to be possible, at a few word operations
//! a step. Only what the walk cannot reach is put to the solver.

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::Cancel;
use super::draft::{Change, Draft, Refusal};
use super::formula::Formula;
use super::rules::Rules;
use super::solver::Solver;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::{Error, Result};
use crate::random::{Rng, below};

/// Steps of the random walk, for each value whose pairs are wanted.
const WARM_UP_STEPS: usize = 8;
/// The work that those may take, for each such value. Where steps are dear, aimed ones pay better.
const WARM_UP_WORK: u64 = 50_000;
/// In a column of so many values, many can replace the row's own with no other change.
const WIDE_COLUMN: usize = 16;

/// Finds every dead value, and every conflict between two of the `covered` values.
/// `row` is any valid row.
pub(super) fn settle(
    formula: &Formula,
    rules: &mut Rules,
    covered: &[u64],
    row: &[u64],
    cancel: Cancel<'_>,
) -> Result<()> {
    let layout = &formula.layout;
    let mut values: Vec<u32> = (0..layout.values() as u32).collect();
    values.retain(|&it| rules.is_constrained(layout.column(it)) && !rules.conflicts.is_dead(it));
    let constrained = values.clone();
    values.retain(|&value| covered.has(value));
    let mut walk = Walk {
        formula,
        solver: None,
        row: row.to_vec(),
        seen: Seen::new(row, &values, layout.values()),
        rng: Rng::seed_from_u64(0),
        cancel,
    };
    walk.warm_up(rules, &values)?;
    let dead = walk.visit_values(rules, &constrained)?;
    rules.conflicts.mark_dead(&dead);
    rules.conflicts.ban_dead();

    // Values of different components cannot conflict.
    let components = formula.components();
    let component = |&value: &u32| components[layout.column(value) as usize];
    values.retain(|&value| !rules.conflicts.is_dead(value));
    // Weak values first: a conflict found for one then refutes the stronger without the solver.
    values.sort_by_cached_key(|value| (component(value), rules.conflicts.of(*value).size()));
    for members in values.chunk_by(|left, right| component(left) == component(right)) {
        let mut later = set_of(layout.values(), members.iter().copied());
        for &value in members {
            later.take(value);
            for other in walk.visit_pairs(rules, value, &later)? {
                rules.conflicts.add(value, other);
            }
        }
    }
    Ok(())
}

/// What valid rows have shown.
struct Seen {
    values: Vec<u64>,
    /// A pair has been seen if either of its values lists the other.
    partners: BitMatrix,
    /// By value: its set in `partners`, or 0 if its pairs are not wanted.
    places: Vec<u32>,
}

impl Seen {
    fn new(row: &[u64], wanted: &[u32], width: usize) -> Self {
        let mut seen = Self {
            values: row.to_vec(),
            partners: BitMatrix::new(wanted.len() + 1, width),
            places: vec![0; width],
        };
        for (place, &value) in (1..).zip(wanted) {
            seen.places[value as usize] = place;
        }
        row.ones().for_each(|value| seen.record(value, row));
        seen
    }

    /// The value goes with all of the row but its own siblings.
    fn record(&mut self, value: u32, row: &[u64]) {
        self.values.add(value);
        match self.places[value as usize] {
            0 => {}
            place => self.partners.set_mut(place).add_all(row),
        }
    }

    fn record_changes(&mut self, draft: &Draft<'_>) {
        for &Change { new, .. } in draft.changes() {
            self.record(new, draft.row());
        }
    }

    fn listed_by(&self, value: u32) -> &[u64] {
        self.partners.set(self.places[value as usize])
    }

    fn has_pair(&self, first: u32, second: u32) -> bool {
        self.listed_by(first).has(second) || self.listed_by(second).has(first)
    }
}

struct Walk<'a> {
    formula: &'a Formula,
    /// Most models never need it.
    solver: Option<Solver<'a>>,
    row: Vec<u64>,
    seen: Seen,
    rng: Rng,
    cancel: Cancel<'a>,
}

impl Walk<'_> {
    fn warm_up(&mut self, rules: &Rules, values: &[u32]) -> Result<()> {
        let mut draft = Draft::new(rules, &self.row);
        for _ in 0..WARM_UP_STEPS * values.len() {
            if draft.work > WARM_UP_WORK * values.len() as u64 {
                break;
            }
            self.poll()?;
            draft.release();
            let value = values[below(&mut self.rng, values.len())];
            if draft.write(&[value], &mut self.rng).is_ok() {
                self.seen.record_changes(&draft);
            }
        }
        self.row.copy_from_slice(draft.row());
        Ok(())
    }

    /// Returns the dead ones among these values.
    fn visit_values(&mut self, rules: &Rules, values: &[u32]) -> Result<Vec<u32>> {
        let mut draft = Draft::new(rules, &self.row);
        let mut dead = Vec::new();
        for &value in values {
            if !self.seen.values.has(value) && !self.reach(&mut draft, &[value])? {
                dead.push(value);
            }
        }
        self.row.copy_from_slice(draft.row());
        Ok(dead)
    }

    /// Returns those of `others` that turn out to conflict with `value`.
    fn visit_pairs(&mut self, rules: &Rules, value: u32, others: &[u64]) -> Result<Vec<u32>> {
        self.poll()?;
        let layout = &rules.layout;
        let mut open = others.to_vec();
        open.take_all(rules.conflicts.of(value));
        open.take_all(self.seen.listed_by(value));
        let is_unseen = |&other: &u32| !self.seen.listed_by(other).has(value);
        let mut open: Vec<u32> = open.ones().filter(is_unseen).collect();
        let mut draft = Draft::new(rules, &self.row);
        let mut conflicting = Vec::new();
        for run in open.chunk_by_mut(|&left, &right| layout.column(left) == layout.column(right)) {
            let column = layout.column(run[0]);
            let is_wide = layout.size(column) >= WIDE_COLUMN;
            if is_wide {
                // In their own order, each might lie just past what the last step made room for.
                run.shuffle(&mut self.rng);
            }
            for &mut other in run {
                let row = draft.row();
                if self.seen.has_pair(value, other) {
                } else if is_wide
                    && row.has(value)
                    && rules.allows_change(row, layout.value_in(row, column), other)
                {
                    self.seen.record(other, row);
                } else if !self.reach(&mut draft, &[value, other])? {
                    conflicting.push(other);
                }
            }
        }
        self.row.copy_from_slice(draft.row());
        Ok(conflicting)
    }

    /// Walks to a valid row with these values, if there is one.
    fn reach(&mut self, draft: &mut Draft<'_>, values: &[u32]) -> Result<bool> {
        self.poll()?;
        draft.release();
        match draft.write(values, &mut self.rng) {
            Ok(()) => {}
            Err(Refusal::Impossible) => return Ok(false),
            Err(Refusal::DeadEnd) => {
                let solver =
                    (self.solver).get_or_insert_with(|| Solver::new(self.formula, self.cancel));
                let Some(guide) = solver.row_with(values)? else {
                    return Ok(false);
                };
                let followed = draft.write_cheaply(values, |_| 1, Some(&guide), &mut self.rng);
                followed.map_err(|_| Error::Internal("the solver's row breaks a rule".into()))?;
            }
        }
        self.seen.record_changes(draft);
        Ok(true)
    }

    fn poll(&self) -> Result<()> {
        if (self.cancel)() {
            return Err(Error::Cancelled);
        }
        Ok(())
    }
}
