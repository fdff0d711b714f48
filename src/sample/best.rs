//! The search for the rows that cover most.
//!
//! A complete array that fits is the best there is, so that is tried first where it may be in
//! reach. Otherwise its most useful rows, or balanced random ones, start a search for coverage.

use std::sync::atomic::{AtomicBool, Ordering};

use rand::SeedableRng;
use rustc_hash::FxHashSet;

use super::{Round, Rounds, SampleOptions, Size, Study};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::budget::{Budget, Clock, Observer, Progress};
use crate::error::Result;
use crate::generate::{GenerateOptions, generate};
use crate::limits;
use crate::logic::Draft;
use crate::logic::fill::fill_at_random;
use crate::logic::solver::Solver;
use crate::partial::{Fitter, Outlook, Partial, matrix_of, or_none_if_cancelled, useful_order};
use crate::random::Rng;

/// Unless the budget names a time, a complete array is only built for this much work.
const ARRAY_WORK: f64 = 2e9;
/// The work worth spending to know at what coverage a search may stop.
const POSSIBLE_WORK: f64 = 7e7;
/// The share of the default budget for each round of a search for a coverage. Few get past five.
const SHARE_PER_ROUND: f64 = 0.2;
/// A search seldom shrinks its first array by more than this factor.
const SHRINKAGE: usize = 2;
/// The default work for the next strength, which is a bonus and must not hold up the result.
const SPARE_WORK: f64 = 1e8;
/// Random rows to try in place of a repeated one, before the solver is asked.
const RANDOM_TRIES: usize = 8;

/// The rows, and whether they are what was asked for.
pub(super) fn search(
    study: &Study<'_>,
    options: &SampleOptions<'_>,
    budget: Budget,
    on_round: &dyn Fn(Round),
) -> Result<(BitMatrix, bool)> {
    let clock = Clock::start(budget, study.observer);
    let (per_round, rounds) = match options.size {
        Size::Rows(rows) => (rows, 1),
        Size::Coverage { per_round, .. } => (per_round, Rounds::COUNT),
    };
    limits::check_rows(per_round as f64, study.problem.layout().values())?;
    let most = per_round.saturating_mul(rounds);
    let complete = study.complete_array(most, divided(budget, 2), options.seed)?;
    let start = complete.as_ref();
    if rounds == 1 {
        return Ok((
            study.best_rows(start, most, clock, 1.0, options.seed)?,
            true,
        ));
    }
    let mut rows = study.no_rows();
    for round in 1..=rounds {
        on_round(Round::Started(round));
        // The complete array may have taken half of the budget.
        let parts = rounds as u32 * if start.is_some() { 2 } else { 1 };
        let clock = Clock::start(divided(budget, parts), study.observer);
        let count = per_round.saturating_mul(round);
        rows = study.best_rows(start, count, clock, SHARE_PER_ROUND, options.seed)?;
        on_round(Round::Finished(round));
        if study.cancelled() {
            break;
        }
        if study.exceeds(&rows, options.size)? {
            return Ok((rows, true));
        }
    }
    Ok((rows, false))
}

fn divided(budget: Budget, parts: u32) -> Budget {
    Budget {
        cpu_time: budget.cpu_time.map(|time| time / parts),
        wall_time: budget.wall_time.map(|time| time / parts),
        steps: budget.steps.map(|steps| steps / u64::from(parts)),
        unlimited: false,
        ..budget
    }
}

impl Study<'_> {
    /// `share` is that of the default budget.
    fn best_rows(
        &self,
        complete: Option<&BitMatrix>,
        count: usize,
        mut clock: Clock<'_>,
        share: f64,
        seed: u64,
    ) -> Result<BitMatrix> {
        let space = self.space();
        let fit = |mut fitter: Fitter<'_>, start: &BitMatrix, possible| -> Result<Partial> {
            fitter.share = share;
            Ok(fitter.most_tuples(start, count, possible)??)
        };
        let mut is_complete = complete.is_some_and(|rows| rows.len() <= count);
        let mut rows = complete.cloned().unwrap_or_else(|| self.no_rows());
        if !is_complete {
            let possible = or_none_if_cancelled(self.possible_within(POSSIBLE_WORK))?.flatten();
            let found = fit(Fitter::new(&space, &clock, seed), &rows, possible)?;
            let steps = &mut clock.budget.steps;
            *steps = steps.map(|steps| steps.saturating_sub(found.steps));
            is_complete = possible.is_some() && found.covered == possible;
            rows = found.rows;
        }
        if is_complete {
            let next = self.space_at(self.strength + 1);
            let mut fitter = Fitter::new(&next, &clock, seed);
            (fitter.keep, fitter.most_work) = (Some(&space), SPARE_WORK);
            rows = fit(fitter, &rows, None)?.rows;
        }
        or_none_if_cancelled(self.replace_repeats(&mut rows, seed))?;
        let order = useful_order(&self.problem, &rows, 0).into_iter();
        Ok(matrix_of(
            space.width(),
            order.map(|row| rows.set(row as u32)),
        ))
    }

    /// A complete array, shrunk towards `count` rows, if that is cheap and may succeed.
    fn complete_array(&self, count: usize, budget: Budget, seed: u64) -> Result<Option<BitMatrix>> {
        let time = budget.cpu_time.into_iter().chain(budget.wall_time).min();
        let allowed = time.map_or(ARRAY_WORK, |time| time.as_nanos() as f64);
        let outlook = Outlook::of(&self.space());
        if outlook.work > allowed || !outlook.suits(count) {
            return Ok(None);
        }
        let options = GenerateOptions {
            strength: Some(self.strength),
            budget: Budget {
                target_rows: Some(count),
                max_rows: None,
                coverage: None,
                ..budget
            },
            seed,
            ..GenerateOptions::default()
        };
        let hope = Hope {
            observer: self.observer,
            rows: count,
            is_lost: AtomicBool::new(false),
        };
        let suite = generate(&self.model, &options, &hope)?.suite;
        // A cancelled search still has its best array, which must not be lost here.
        Ok(Some(self.completed(&suite, &|| false)?.0))
    }

    /// Replaces each row that repeats an earlier one, for as long as the model has others.
    fn replace_repeats(&self, rows: &mut BitMatrix, seed: u64) -> Result<()> {
        let (problem, cancel) = (&self.problem, || self.cancelled());
        let layout = problem.layout();
        let shown = self
            .model
            .columns()
            .flat_map(|(at, _)| layout.range(at as u32));
        let shown = set_of(layout.values(), shown);
        let visible =
            |row: &[u64]| -> Vec<u64> { row.iter().zip(&shown).map(|(a, b)| a & b).collect() };
        let mut known = FxHashSet::default();
        let (mut unbanned, repeats): (Vec<u32>, Vec<u32>) =
            (0..rows.len() as u32).partition(|&slot| known.insert(visible(rows.set(slot))));
        let mut draft = Draft::new(&problem.rules, &problem.valid_row);
        let (mut rng, mut solver) = (Rng::seed_from_u64(seed), None);
        for slot in repeats {
            self.unless_cancelled()?;
            let mut fresh = (0..RANDOM_TRIES).find_map(|_| {
                draft.release();
                fill_at_random(layout, &mut draft, &mut rng);
                (!known.contains(&visible(draft.row()))).then(|| draft.row().to_vec())
            });
            if fresh.is_none() {
                let solver = solver.get_or_insert_with(|| Solver::new(&problem.formula, &cancel));
                for other in unbanned.drain(..) {
                    let others = rows
                        .set(other)
                        .common(&shown)
                        .map(|it| layout.excluding(it));
                    solver.add(&others.collect::<Vec<_>>(), None);
                }
                fresh = solver.row_with(&[])?;
            }
            let Some(fresh) = fresh else { break };
            known.insert(visible(&fresh));
            rows.set_mut(slot).copy_from_slice(&fresh);
            unbanned.push(slot);
        }
        Ok(())
    }
}

/// Ends the search for a complete array once it plainly will not fit.
struct Hope<'a> {
    observer: &'a dyn Observer,
    rows: usize,
    is_lost: AtomicBool,
}

impl Observer for Hope<'_> {
    fn progress(&self, progress: &Progress) {
        self.observer.progress(progress);
        let is_lost = |rows| progress.lower_bound > self.rows || rows > SHRINKAGE * self.rows;
        (self.is_lost).fetch_or(progress.rows.is_some_and(is_lost), Ordering::Relaxed);
    }

    fn cancelled(&self) -> bool {
        self.is_lost.load(Ordering::Relaxed) || self.observer.cancelled()
    }
}
