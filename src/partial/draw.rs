//! Random valid rows that lean towards preferred values.
//!
//! The columns choose one after another, each by its preferences, and a choice brings with it all
//! that it implies. A column whose value is already implied has no say.

use rand::RngExt;

use super::Space;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::{Error, Result};
use crate::logic::draft::Refusal;
use crate::logic::{Cancel, Draft, Layout, Oracle, Problem};
use crate::random::Rng;

/// How often a column of many values chooses before it keeps the value that it has.
const CHOICES: usize = 4;
/// No possible value gets a preference beyond these, as in Baital.
const PREFERENCES: (f64, f64) = (0.01, 0.99);
/// Balanced rows are drawn in this many rounds. More even out the values no better.
const BALANCING_ROUNDS: usize = 10;

/// By value: 0 if it is dead, and else one half, lowered by `shift(own, others)` if it is among
/// `values` and leads the mean of its column's others in `share`, or raised by as much if it lags.
pub(crate) fn preferences(
    problem: &Problem,
    values: &[u32],
    share: impl Fn(u32) -> f64,
    shift: impl Fn(f64, f64) -> f64,
) -> Vec<f64> {
    let layout = problem.layout();
    let is_live = |value| !problem.rules.conflicts.is_dead(value);
    let all = (0..layout.values() as u32).map(|value| f64::from(is_live(value)) / 2.0);
    let mut preferences: Vec<f64> = all.collect();
    let columns = layout.by_column(values);
    for values in columns.filter(|values| values.len() > 1) {
        let sum: f64 = values.iter().copied().map(&share).sum();
        for &value in values {
            let own = share(value);
            let others = (sum - own) / (values.len() - 1) as f64;
            if (own - others).abs() > 0.0 {
                let shifted = 0.5 - shift(own, others).copysign(own - others);
                preferences[value as usize] = shifted.clamp(PREFERENCES.0, PREFERENCES.1);
            }
        }
    }
    preferences
}

/// The shift that suits plain counts, whatever their scale.
pub(crate) fn relative_lead(own: f64, others: f64) -> f64 {
    0.49 * (own - others).abs() / (own + others)
}

pub(crate) struct Drawer<'a> {
    problem: &'a Problem,
    /// The columns that choose: those that a rule names, and the others.
    bound: Vec<u32>,
    free: Vec<u32>,
    /// The values of the latter, which go straight into a row.
    free_values: Vec<u64>,
    draft: Draft<'a>,
    oracle: Oracle<'a>,
    cancel: Cancel<'a>,
}

impl<'a> Drawer<'a> {
    /// Only these columns choose. The others follow.
    pub fn new(
        problem: &'a Problem,
        columns: impl Iterator<Item = u32>,
        cancel: Cancel<'a>,
    ) -> Self {
        let (layout, rules) = (problem.layout(), &problem.rules);
        let is_live = |&value: &u32| !rules.conflicts.is_dead(value);
        let (bound, free): (Vec<u32>, Vec<u32>) = columns
            .filter(|&column| layout.range(column).filter(is_live).count() > 1)
            .partition(|&column| rules.is_constrained(column));
        Self {
            problem,
            free_values: set_of(layout.values(), layout.values_of(&free)),
            bound,
            free,
            draft: Draft::new(rules, &problem.valid_row),
            oracle: Oracle::new(problem, cancel),
            cancel,
        }
    }

    /// Adds `count` rows. `preferences` is by value, and positive for the live ones.
    pub fn draw(
        &mut self,
        rows: &mut BitMatrix,
        count: usize,
        preferences: &[f64],
        rng: &mut Rng,
    ) -> Result<()> {
        let wheel = Wheel::new(self.problem.layout(), preferences);
        let (mut wishes, mut row) = (Vec::new(), self.free_values.clone());
        for _ in 0..count {
            if (self.cancel)() {
                return Err(Error::Cancelled);
            }
            wishes.clear();
            for &column in &self.bound {
                let value = wheel.spin(column, rng);
                // The more a value is preferred, the earlier it tends to have its turn.
                let turn = rng.random::<f64>() * (1.0 - preferences[value as usize]);
                wishes.push(u64::from((turn as f32).to_bits()) << 32 | u64::from(value));
            }
            wishes.sort_unstable();
            self.grant(wishes.iter().map(|&wish| wish as u32), &wheel, rng)?;
            row.copy_from_slice(self.draft.row());
            row.take_all(&self.free_values);
            (self.free.iter()).for_each(|&column| row.add(wheel.spin(column, rng)));
            rows.push(&row);
        }
        Ok(())
    }

    /// Writes each value that still fits, or another of its column.
    fn grant(
        &mut self,
        wishes: impl Iterator<Item = u32>,
        wheel: &Wheel<'_>,
        rng: &mut Rng,
    ) -> Result<()> {
        let draft = &mut self.draft;
        draft.release();
        for (turn, value) in wishes.enumerate() {
            let mut written = draft.write(&[value], rng);
            // Where a row is hard to mend, the solver keeps the rows from all being the same.
            if turn == 0
                && written == Err(Refusal::DeadEnd)
                && let Some(row) = self.oracle.row_with(&[value])?
            {
                written = draft.write_cheaply(&[value], |_| 1, Some(row), rng);
            }
            let column = wheel.layout.column(value);
            for _ in 1..CHOICES.min(wheel.layout.size(column) - 1) {
                written = written.or_else(|_| draft.write(&[wheel.spin(column, rng)], rng));
            }
        }
        Ok(())
    }
}

/// Chooses among a column's values in proportion to their preferences.
struct Wheel<'a> {
    layout: &'a Layout,
    /// By value, the sum of its column's preferences up to and including its own.
    sums: Vec<f64>,
}

impl<'a> Wheel<'a> {
    fn new(layout: &'a Layout, preferences: &[f64]) -> Self {
        let mut sums = preferences.to_vec();
        for value in (0..layout.values()).filter(|&value| layout.position(value as u32) > 0) {
            sums[value] += sums[value - 1];
        }
        Self { layout, sums }
    }

    fn spin(&self, column: u32, rng: &mut Rng) -> u32 {
        let range = self.layout.range(column);
        let (first, last) = (range.start as usize, range.end as usize - 1);
        let point = rng.random::<f64>() * self.sums[last];
        range.start + self.sums[first..last].partition_point(|&sum| sum <= point) as u32
    }
}

impl Space<'_> {
    /// Adds rows up to `count`, in which each value comes about as often as the rules allow.
    pub(super) fn add_balanced_rows(
        &self,
        rows: &mut BitMatrix,
        count: usize,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<()> {
        let values = self.values();
        let columns = self
            .columns_of(&values)
            .map(|values| self.column_of(values));
        let mut drawer = Drawer::new(self.problem, columns, cancel);
        let per_round = count.saturating_sub(rows.len()).div_ceil(BALANCING_ROUNDS);
        let (mut holders, mut counted) = (vec![0u32; self.width()], 0);
        while rows.len() < count {
            for row in rows
                .iter()
                .skip(std::mem::replace(&mut counted, rows.len()))
            {
                row.ones().for_each(|value| holders[value as usize] += 1);
            }
            let share = |value| f64::from(holders[value as usize]);
            let preferences = preferences(self.problem, &values, share, relative_lead);
            drawer.draw(rows, per_round.min(count - rows.len()), &preferences, rng)?;
        }
        Ok(())
    }
}
