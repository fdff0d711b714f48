//! The most tuples in so many rows, and the fewest rows for so many tuples.

use rand::SeedableRng;

use super::anneal::{Annealer, Schedule};
use super::matrix_of;
use super::meter::Meter;
use super::seat::{Seated, seat_patterns};
use super::space::Space;
use super::worth::{Exact, Thinness};
use crate::bits::{BitMatrix, Bits};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::limits;
use crate::logic::{Draft, Problem};
use crate::random::Rng;
use crate::search::Clock;
use crate::search::budget::Stop;
use crate::search::fill::fill_at_random;

/// A *sweep* tries every value in every row once. One run gains little from more than these, so
/// they are the default budget, and a larger one is split into several runs.
const SWEEPS_PER_RUN: f64 = 300.0;
const MAX_RUNS: f64 = 16.0;
/// The least and the most work of the default budget.
const DEFAULT_WORK: (f64, f64) = (4e7, 2e9);
/// With room for fewer exact sweeps than the first number, only pairs are weighed; with fewer than
/// the second, they are weighed first.
const EXACT_SWEEPS: (f64, f64) = (1.0, 20.0);
/// The work up to which candidates are compared by an exact count, and the draws beyond that.
const COMPARISON: (f64, u32) = (3e7, 200_000);
/// The share of the budget for one try at a smaller array.
const SHARE_PER_TRY: f64 = 0.125;

/// Valid rows that hold the patterns, in no particular order.
pub(crate) struct Partial {
    pub rows: BitMatrix,
    /// The tuples that they cover, if the search ended by reaching a number.
    pub covered: Option<u64>,
    /// Moves tried.
    pub steps: u64,
    /// [`Stop::Target`] if no better result exists.
    pub stop: Stop,
}

/// `rows` rows that cover as many tuples as the budget can reach.
///
/// It starts from the most useful rows of `start`, which may be empty, and ends early at `possible`
/// tuples, if that number is known. Cancellation ends it with the best rows so far, if it has any.
pub(crate) fn most_tuples(
    problem: &Problem,
    start: &BitMatrix,
    rows: usize,
    possible: Option<u64>,
    clock: &Clock<'_>,
    seed: u64,
) -> Result<Seated<Partial>> {
    Fitter::new(&Space::of(problem), clock, seed).most_tuples(start, rows, possible)
}

/// As few rows as the budget can reach that cover at least `tuples` tuples, by an exact count.
/// `start` must cover that many and hold the patterns, as a complete array does.
pub(crate) fn fewest_rows(
    problem: &Problem,
    start: &BitMatrix,
    tuples: u64,
    clock: &Clock<'_>,
    seed: u64,
) -> Result<Partial> {
    Fitter::new(&Space::of(problem), clock, seed).fewest_rows(start, tuples)
}

/// One search, with its budget.
pub(crate) struct Fitter<'a> {
    space: &'a Space<'a>,
    /// Tuples that the first rows cover completely, and that must stay covered.
    pub keep: Option<&'a Space<'a>>,
    /// The most work of the default budget.
    pub most_work: f64,
    meter: Meter<'a>,
    rng: Rng,
}

impl<'a> Fitter<'a> {
    pub fn new(space: &'a Space<'a>, clock: &'a Clock<'a>, seed: u64) -> Self {
        Self {
            space,
            keep: None,
            most_work: DEFAULT_WORK.1,
            meter: Meter::new(clock),
            rng: Rng::seed_from_u64(seed),
        }
    }

    /// See [`most_tuples`].
    pub fn most_tuples(
        mut self,
        start: &BitMatrix,
        count: usize,
        possible: Option<u64>,
    ) -> Result<Seated<Partial>> {
        limits::check_rows(count as f64, self.space.width())?;
        let mut rows = match self.first_rows(start, count)? {
            Ok(rows) => rows,
            Err(crowded) => return Ok(Err(crowded)),
        };
        self.allow_by_default(count, 1.0);
        let ceiling = (self.space.per_row() * count as f64).min(self.space.size()) as u64;
        let ceiling = possible.map_or(ceiling, |possible| possible.min(ceiling));
        let mut is_best = ceiling == 0;
        while !is_best {
            let improved = self.improve(&mut rows, ceiling, 1.0);
            is_best = or_none_if_cancelled(improved)?.unwrap_or(false);
            if !self.meter.renew() {
                break;
            }
        }
        Ok(Ok(Partial {
            covered: is_best.then_some(ceiling),
            ..self.finish(rows, is_best)
        }))
    }

    fn fewest_rows(mut self, start: &BitMatrix, tuples: u64) -> Result<Partial> {
        let mut best = start.clone();
        let least = ((tuples as f64 / self.space.per_row()).ceil() as usize)
            .max(usize::from(!self.space.problem.patterns.is_empty()));
        let shrunk = self.shrink(&mut best, least, tuples);
        let is_best = or_none_if_cancelled(shrunk)?.unwrap_or(false);
        Ok(self.finish(best, is_best))
    }

    /// Bisects, leaning to the side of the rows in hand. Returns whether no fewer can do.
    fn shrink(&mut self, best: &mut BitMatrix, mut least: usize, tuples: u64) -> Result<bool> {
        *best = self.shortest_prefix(best, tuples)?;
        self.allow_by_default(best.len(), 2.0);
        // Fewer rows than this have been tried in vain.
        let mut hopeful = least;
        while best.len() > least && (self.meter.spent() < 1.0 || self.meter.renew()) {
            let doubt = best.len().saturating_sub(hopeful);
            let count = best.len() - (doubt / 3).max(1);
            let share = if doubt == 0 { 0.5 } else { SHARE_PER_TRY };
            let until = (self.meter.spent() + share).min(1.0);
            let mut rows = match self.first_rows(best, count)? {
                Ok(rows) => rows,
                Err(crowded) if crowded.is_proven || doubt > 0 => {
                    hopeful = count + 1;
                    least = if crowded.is_proven { hopeful } else { least };
                    continue;
                }
                Err(_) => break,
            };
            if self.improve(&mut rows, tuples, until)? || self.count(&rows)? >= tuples {
                *best = rows;
            } else {
                hopeful = count + 1;
            }
        }
        Ok(best.len() <= least)
    }

    fn finish(self, rows: BitMatrix, is_best: bool) -> Partial {
        Partial {
            rows,
            covered: None,
            steps: self.meter.steps,
            stop: self.meter.stop(is_best),
        }
    }

    fn allow_by_default(&mut self, rows: usize, runs: f64) {
        let work =
            runs * SWEEPS_PER_RUN * self.sweep(rows) * step_work(Exact::work(self.space, rows));
        (self.meter).allow_by_default(work.max(DEFAULT_WORK.0).min(self.most_work));
    }

    /// The steps in a sweep.
    fn sweep(&self, rows: usize) -> f64 {
        let values = self.space.parts.iter().map(|part| part.scope.values.len());
        (rows * values.max().unwrap_or(0)) as f64
    }

    /// The rows that hold the patterns and then the others by use, as far as the first `wanted`,
    /// with the number of the former. `None` if a pattern is absent.
    fn arranged(&self, rows: &BitMatrix, wanted: usize) -> Option<(BitMatrix, usize)> {
        let mut order: Vec<&[u64]> = rows.iter().collect();
        let mut leading = 0;
        for pattern in &self.space.problem.patterns {
            let holds = |row: &&[u64]| pattern.iter().all(|&value| row.has(value));
            let position = order.iter().position(holds)?;
            if position >= leading {
                order.swap(leading, position);
                leading += 1;
            }
        }
        let rows = matrix_of(self.space.width(), order);
        let order = self.space.order(&rows, leading, wanted).into_iter();
        let ordered = order.map(|position| rows.set(position as u32));
        Some((matrix_of(self.space.width(), ordered), leading))
    }

    fn shortest_prefix(&mut self, rows: &BitMatrix, tuples: u64) -> Result<BitMatrix> {
        let (rows, leading) = (self.arranged(rows, rows.len()))
            .ok_or_else(|| Error::Internal("a required row is missing".into()))?;
        let observer = self.meter.clock.observer;
        let curve = super::curve(self.space.problem, &rows, &|| observer.cancelled())?;
        let too_few = curve.covered.partition_point(|&covered| covered < tuples);
        let mut count = leading.max(too_few + usize::from(tuples > 0));
        loop {
            let prefix = matrix_of(self.space.width(), rows.iter().take(count));
            if count >= rows.len() || curve.is_exact || self.count(&prefix)? >= tuples {
                return Ok(prefix);
            }
            count += 1 + count / 8;
        }
    }

    /// Exactly `count` rows that hold the patterns: the best of `start`, then random ones.
    fn first_rows(&mut self, start: &BitMatrix, count: usize) -> Result<Seated<BitMatrix>> {
        let (problem, observer) = (self.space.problem, self.meter.clock.observer);
        let mut rows = match self.arranged(start, if start.len() > count { count } else { 0 }) {
            Some((rows, leading)) if leading <= count => {
                matrix_of(self.space.width(), rows.iter().take(count))
            }
            _ => match seat_patterns(problem, count, &mut self.rng, &|| observer.cancelled())? {
                Ok(rows) => rows,
                Err(crowded) => return Ok(Err(crowded)),
            },
        };
        let mut draft = Draft::new(&problem.rules, &problem.valid_row);
        while rows.len() < count {
            if observer.cancelled() {
                return Err(Error::Cancelled);
            }
            draft.release();
            fill_at_random(problem.layout(), &mut draft, &mut self.rng);
            rows.push(draft.row());
        }
        Ok(Ok(rows))
    }

    /// Searches until a share of the budget is spent. Returns whether it surely reached `enough`.
    fn improve(&mut self, best: &mut BitMatrix, enough: u64, until: f64) -> Result<bool> {
        let (space, count, observer) = (self.space, best.len(), self.meter.clock.observer);
        if self.meter.spent() >= until {
            return Ok(false);
        }
        let cancel = || observer.cancelled();
        let mut annealer = Annealer::new(space, self.keep, &cancel);
        let (mut most, is_exact) = self.measure(best)?;
        let reaches = |covered: u64| is_exact && covered >= enough;
        let exact_sweeps = self.sweeps(Exact::work(space, count), count, until);
        let deepest = (space.parts.iter()).max_by(|a, b| a.per_row().total_cmp(&b.per_row()));
        if let Some(part) = deepest.filter(|part| part.scope.strength > 2)
            && exact_sweeps < EXACT_SWEEPS.1
            && Thinness::work(part, count) * 2.0 < Exact::work(space, count)
            && !reaches(most)
        {
            let share = if exact_sweeps < EXACT_SWEEPS.0 {
                1.0
            } else {
                0.25
            };
            let until = until - (1.0 - share) * (until - self.meter.spent());
            let schedule = Schedule {
                until,
                sweeps: self.sweeps(Thinness::work(part, count), count, until),
                enough: i64::MAX,
            };
            let mut rows = best.clone();
            let array = Array::of(space.width(), rows.iter(), 0);
            let mut worth = Thinness::new(space, part, &array, &mut self.rng);
            annealer.run(
                &mut rows,
                &mut worth,
                schedule,
                &mut self.meter,
                &mut self.rng,
            );
            let covered = self.measure(&rows)?.0;
            if covered >= most {
                (*best, most) = (rows, covered);
            }
        }
        let may_restart = is_exact && self.keep.is_none();
        let runs =
            (exact_sweeps / SWEEPS_PER_RUN).clamp(1.0, if may_restart { MAX_RUNS } else { 1.0 });
        let mut worth = Exact::new(space);
        for run in 0..runs as usize {
            let spent = self.meter.spent();
            if reaches(most) || spent >= until {
                break;
            }
            let fresh = match run {
                0 => None,
                _ => self
                    .first_rows(&BitMatrix::new(0, space.width()), count)?
                    .ok(),
            };
            let (mut rows, before) = match fresh {
                Some(rows) => self.measure(&rows).map(|(covered, _)| (rows, covered))?,
                None => (best.clone(), most),
            };
            let lacking = enough.saturating_sub(before).min(i64::MAX as u64) as i64;
            let schedule = Schedule {
                until: spent + (until - spent) / (runs as usize - run) as f64,
                sweeps: exact_sweeps / runs,
                enough: if is_exact { lacking } else { i64::MAX },
            };
            let gain = annealer.run(
                &mut rows,
                &mut worth,
                schedule,
                &mut self.meter,
                &mut self.rng,
            );
            if before.saturating_add(gain as u64) > most {
                (*best, most) = (rows, before.saturating_add(gain as u64));
            }
        }
        Ok(reaches(most))
    }

    /// How many sweeps there is room for, if weighing a cell takes this much work.
    fn sweeps(&self, cell_work: f64, rows: usize, until: f64) -> f64 {
        self.meter.room(step_work(cell_work)) * (until - self.meter.spent()) / self.sweep(rows)
    }

    /// The tuples that the rows cover, and whether that number is exact.
    fn measure(&mut self, rows: &BitMatrix) -> Result<(u64, bool)> {
        if self.space.counting_work(rows.len()) <= COMPARISON.0 {
            return Ok((self.count(rows)?, true));
        }
        let array = Array::of(self.space.width(), rows.iter(), 0);
        let estimate = self.space.estimated_curve(&array, COMPARISON.1).pop();
        Ok((estimate.unwrap_or(0), false))
    }

    fn count(&mut self, rows: &BitMatrix) -> Result<u64> {
        let array = Array::of(self.space.width(), rows.iter(), 0);
        self.meter.work += self.space.counting_work(rows.len()) as u64;
        let observer = self.meter.clock.observer;
        self.space.covered(&array, &|| observer.cancelled())
    }
}

/// The work of a typical step, which weighs two or three cells.
fn step_work(cell_work: f64) -> f64 {
    400.0 + 2.5 * cell_work
}

/// For work whose cancellation leaves an earlier result standing.
pub(crate) fn or_none_if_cancelled<T>(result: Result<T>) -> Result<Option<T>> {
    match result {
        Err(Error::Cancelled) => Ok(None),
        other => other.map(Some),
    }
}
