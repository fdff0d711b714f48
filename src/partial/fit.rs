//! The most tuples in so many rows, and the fewest rows for so many tuples.

use rand::SeedableRng;

use super::anneal::{Annealer, Schedule};
use super::matrix_of;
use super::meter::Meter;
use super::seat::Seated;
use super::space::{Part, Space};
use super::start::Start;
use super::worth::{Exact, Thinness};
use crate::bits::BitMatrix;
use crate::budget::{Clock, Stop};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::limits;
use crate::logic::Problem;
use crate::random::Rng;

/// One run gains little from more sweeps than these, so the default budget is no larger, and a
/// larger one is split into several runs.
const SWEEPS_PER_RUN: f64 = 300.0;
const MAX_RUNS: f64 = 16.0;
/// The least and the most work of the default budget.
const DEFAULT_WORK: (f64, f64) = (4e7, 2e9);
/// In between it grows as that of a complete array does, so that 20 pairwise columns take a blink:
/// this much for each column, and this many steps for each cell.
const WORK_PER_COLUMN: f64 = 4e6;
const STEPS_PER_CELL: f64 = 10.0;
/// The fewest rows take several runs, and get this many times as much.
const WORK_OF_SHRINKING: f64 = 1.5;
/// With room for fewer exact sweeps than the first number, only pairs are weighed; with fewer than
/// the second, they are weighed first.
const EXACT_SWEEPS: (f64, f64) = (1.0, 20.0);
/// The share of the budget for pairs when they are weighed first.
const SHARE_FOR_PAIRS: f64 = 0.25;
/// An estimated curve is off by about one part in this many.
const ESTIMATE_SLACK: u64 = 1000;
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
    /// The share of the default budget that this search has.
    pub share: f64,
    meter: Meter<'a>,
    rng: Rng,
}

impl<'a> Fitter<'a> {
    pub fn new(space: &'a Space<'a>, clock: &'a Clock<'a>, seed: u64) -> Self {
        Self {
            space,
            keep: None,
            most_work: DEFAULT_WORK.1,
            share: 1.0,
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
        if let Some(rows) = self.shortest_prefix(best, tuples)? {
            *best = rows;
        }
        self.allow_by_default(best.len(), WORK_OF_SHRINKING);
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
            if self.improve(&mut rows, tuples, until)? {
                *best = rows;
            } else if let Some(rows) = self.shortest_prefix(&rows, tuples)? {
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
        let step = step_work(Exact::work(self.space, rows));
        let of_part = |part: &Part| {
            let depth = (part.scope.strength.clamp(2, 4) - 1) as f64;
            let per_column = WORK_PER_COLUMN * depth * depth + STEPS_PER_CELL * rows as f64 * step;
            part.columns.len() as f64 * per_column
        };
        let fair = self.space.parts.iter().map(of_part).fold(0.0, f64::max);
        let work = runs * fair.min(SWEEPS_PER_RUN * self.space.sweep(rows) * step);
        (self.meter).allow_by_default(self.share * work.max(DEFAULT_WORK.0).min(self.most_work));
    }

    /// The fewest of these rows, taken by use, that cover so many tuples by an exact count.
    fn shortest_prefix(&mut self, rows: &BitMatrix, tuples: u64) -> Result<Option<BitMatrix>> {
        if self.space.scores_exactly(rows.len()) && self.count(rows)? < tuples {
            return Ok(None);
        }
        let Start { rows, leading } = (self.space.arranged(rows, rows.len()))
            .ok_or_else(|| Error::Internal("a required row is missing".into()))?;
        let observer = self.meter.clock.observer;
        let curve = super::curve(self.space.problem, &rows, &|| observer.cancelled())?;

        let too_few = curve.covered.partition_point(|&covered| covered < tuples);
        let mut count = leading.max(too_few + usize::from(tuples > 0));
        if !curve.is_exact && curve.covered.last() >= Some(&(tuples - tuples / ESTIMATE_SLACK)) {
            count = count.min(rows.len());
        }
        let mut stride = 1 + count / ESTIMATE_SLACK as usize;
        while count <= rows.len() {
            let prefix = matrix_of(self.space.width(), rows.iter().take(count));
            if curve.is_exact || self.count(&prefix)? >= tuples {
                return Ok(Some(prefix));
            }
            count = (count + stride).min(rows.len()).max(count + 1);
            stride *= 4;
        }
        Ok(None)
    }

    /// Exactly `count` rows that hold the patterns, as good as can be had without a search.
    fn first_rows(&mut self, given: &BitMatrix, count: usize) -> Result<Seated<BitMatrix>> {
        let (space, observer) = (self.space, self.meter.clock.observer);
        let cancel = || observer.cancelled();
        Ok(match space.start(given, count, &mut self.rng, &cancel)? {
            Ok(start) if self.keep.is_some() || given.len() == count => Ok(start.rows),
            Ok(start) => Ok(space.or_lattice(start, &mut self.rng, &cancel)?),
            Err(crowded) => Err(crowded),
        })
    }

    /// Searches until a share of the budget is spent. Returns whether it surely reached `enough`.
    fn improve(&mut self, best: &mut BitMatrix, enough: u64, until: f64) -> Result<bool> {
        let (space, count, observer) = (self.space, best.len(), self.meter.clock.observer);
        if self.meter.spent() >= until {
            return Ok(false);
        }
        let cancel = || observer.cancelled();
        let mut annealer = Annealer::new(space, self.keep, &cancel);
        let (mut most, is_exact) = (self.score(best)?, space.scores_exactly(count));
        let reaches = |covered: u64| is_exact && covered >= enough;
        let exact_sweeps = self.sweeps(Exact::work(space, count), count, until);
        if !reaches(most)
            && let Some(rows) = self.thinned(&mut annealer, best, exact_sweeps, until)
        {
            let covered = self.score(&rows)?;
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
            let none = BitMatrix::new(0, space.width());
            let fresh = (run > 0).then(|| space.start(&none, count, &mut self.rng, &cancel));
            let (mut rows, before) = match fresh.transpose()? {
                Some(Ok(Start { rows, .. })) => self.score(&rows).map(|score| (rows, score))?,
                _ => (best.clone(), most),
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

    /// The rows after a run that weighs only pairs, if there is too little room for exact sweeps.
    fn thinned(
        &mut self,
        annealer: &mut Annealer<'_>,
        rows: &BitMatrix,
        exact_sweeps: f64,
        until: f64,
    ) -> Option<BitMatrix> {
        let (space, count) = (self.space, rows.len());
        let part = (space.parts.iter()).max_by(|a, b| a.per_row().total_cmp(&b.per_row()))?;
        let work = Thinness::work(part, count);
        let is_cheaper = part.scope.strength > 2 && 2.0 * work < Exact::work(space, count);
        if !is_cheaper || exact_sweeps >= EXACT_SWEEPS.1 {
            return None;
        }
        let share = if exact_sweeps < EXACT_SWEEPS.0 {
            1.0
        } else {
            SHARE_FOR_PAIRS
        };
        let until = until - (1.0 - share) * (until - self.meter.spent());
        let schedule = Schedule {
            until,
            sweeps: self.sweeps(work, count, until),
            enough: i64::MAX,
        };
        let array = Array::of(space.width(), rows.iter(), 0);
        let mut worth = Thinness::new(space, part, &array, &mut self.rng);
        let mut rows = rows.clone();
        annealer.run(
            &mut rows,
            &mut worth,
            schedule,
            &mut self.meter,
            &mut self.rng,
        );
        Some(rows)
    }

    /// How many sweeps there is room for, if weighing a cell takes this much work.
    fn sweeps(&self, cell_work: f64, rows: usize, until: f64) -> f64 {
        self.meter.room(step_work(cell_work)) * (until - self.meter.spent())
            / self.space.sweep(rows)
    }

    fn score(&mut self, rows: &BitMatrix) -> Result<u64> {
        if self.space.scores_exactly(rows.len()) {
            return self.count(rows);
        }
        self.space.score(rows, &|| false)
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
