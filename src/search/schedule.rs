//! How a budget is spent.
//!
//! There are several *routes* to a smaller array: descending from the best one, climbing from
//! nothing, and climbing from a construction. Rehearsals of growing length give early answers, and
//! show which route suits the problem, at what size to start and where the crux is. The best route
//! then gets most of the budget in one piece.

use super::attempt::{Attempt, Gear};
use super::base::Base;
use super::deal::deal;
use super::ladder::Ladder;
use super::plan::Plan;
use super::route::{Route, promising};
use super::run::{Over, Run};
use super::tactics::Tactics;
use crate::bits::BitMatrix;
use crate::logic::Implications;

/// The effort of the first rehearsal, and the factor from each to the next.
const FIRST_EFFORT: f64 = 1e6;
const EFFORT_GROWTH: f64 = 3.0;
/// On a long array the first is longer: this much for each cell of the first so many columns.
const SET_UP_PER_CELL: f64 = 100.0;
const CELLS_COUNTED: usize = 10;
/// No rehearsal gets more than this share of the budget.
const MAX_REHEARSAL_SHARE: f64 = 0.09;
/// A route that seems to be losing rehearses with this share of the effort.
const LOSER_SHARE: f64 = 0.25;
/// A descent is not worth starting with less than the effort of this many scans.
const LEAST_DESCENT_SCANS: f64 = 4.0;
/// After a rehearsal of this effort, a descent that is this share of the rows behind is dropped.
const FAIR_EFFORT: f64 = 3e7;
const FAR_BEHIND: f64 = 0.02;
/// A climb that ends no more than this above the best size has tied.
const TIE: f64 = 0.002;
/// Under tight rules, pairs that fit in this many rows have no hard core for a climb to begin with.
const MAX_CORELESS_ROWS: usize = 200;
/// With fewer steps than this for each row, a climb from nothing may never reach the top.
const CLIMB_STEPS_PER_ROW: u64 = 200;
/// The same holds with less effort than this for each cell.
const LEAST_CLIMB_PER_CELL: f64 = 2000.0;
/// A rehearsal with the effort of this many scans is good enough to be taken to the top.
const SERIOUS_SCANS: f64 = 2.0;

/// Searches until the run is over.
pub(super) fn spend(run: &mut Run<'_>, implications: &Implications) {
    let problem = run.problem;
    let ladder = Ladder::new(problem);
    let bases = Base::candidates(&ladder, run).into_iter().map(Some);
    let tactics = Tactics::new(problem, run.witness, &mut run.rng);
    let is_coreless =
        ladder.strength <= 2 && tactics.is_tight() && run.best().len() <= MAX_CORELESS_ROWS;
    let has_steps = run.meter.steps_left() >= CLIMB_STEPS_PER_ROW * run.best().len() as u64;
    let plain = (has_steps && !is_coreless).then_some(None);

    let cells = (run.best().len() * ladder.top()) as f64;
    let has_effort = run.meter.end() - run.meter.now() >= LEAST_CLIMB_PER_CELL * cells;
    let routes = bases
        .chain(plain.filter(|_| has_effort))
        .map(|base| Route::new(base, run));
    let mut schedule = Schedule {
        routes: routes.collect(),
        descent: Some(run.best().clone()),
        gear: Gear {
            ladder: &ladder,
            implications,
            tactics,
        },
        run,
    };
    if schedule.routes.is_empty() || schedule.rehearse().is_ok() {
        let Err(Over) = schedule.perform();
    }
}

struct Schedule<'a, 'run, 'gear> {
    run: &'a mut Run<'run>,
    gear: Gear<'gear>,
    routes: Vec<Route>,
    /// Where plain descents from the first array have got to, until climbs leave them far behind.
    /// They do not take over a climb's array, which may be smaller and yet a dead end.
    descent: Option<BitMatrix>,
}

impl<'run: 'gear, 'gear> Schedule<'_, 'run, 'gear> {
    fn left(&self) -> f64 {
        self.run.meter.end() - self.run.meter.now()
    }

    /// Returns once it is time for the long attempt.
    fn rehearse(&mut self) -> Result<(), Over> {
        let longest = MAX_REHEARSAL_SHARE * self.left();
        let cells = self.run.best().len() * self.gear.ladder.top().min(CELLS_COUNTED);
        let mut effort = FIRST_EFFORT.max(SET_UP_PER_CELL * cells as f64);
        if longest.is_finite() {
            let shortest = std::mem::replace(&mut effort, longest);
            while effort > shortest {
                effort /= EFFORT_GROWTH;
            }
        }
        loop {
            let begun = self.run.meter.now();
            if self.descent.is_some() && effort >= LEAST_DESCENT_SCANS * self.run.scan_work as f64 {
                self.descend(effort, None)?;
            }
            let favourite = self.favourite();
            for position in 0..self.routes.len() {
                let route = &self.routes[position];
                let is_losing =
                    route.failures >= 2 || (route.base.is_some() && favourite != Some(position));
                let share = if is_losing { LOSER_SHARE } else { 1.0 };
                self.climb(position, share * effort, false)?;
            }
            let best = self.run.best().len();
            if effort >= FAIR_EFFORT {
                self.descent
                    .take_if(|rows| rows.len() > best + 2 + (FAR_BEHIND * best as f64) as usize);
            }
            let share = if self.favourite().is_some() {
                LOSER_SHARE
            } else {
                1.0
            };
            if self.descent.is_none()
                && share * effort >= LEAST_DESCENT_SCANS * self.run.scan_work as f64
            {
                self.descend(share * effort, None)?;
                let dropped = best - self.run.best().len();
                (self.routes.iter_mut())
                    .for_each(|route| route.compare_with_descent(dropped, best));
            }
            effort *= EFFORT_GROWTH;
            // On a large model just setting up can take more than a short rehearsal has.
            while effort * EFFORT_GROWTH <= longest * 1.01
                && 4.0 * effort < self.run.meter.now() - begun
            {
                effort *= EFFORT_GROWTH;
            }
            if effort > 1.01 * longest || effort > 0.25 * self.left() {
                return Ok(());
            }
        }
    }

    /// The route whose last climb did best, if it did as well as all attempts before it.
    fn favourite(&self) -> Option<usize> {
        let routes = self.routes.iter().enumerate().filter(|(_, route)| {
            route.excess <= TIE
                && !route.is_outdone
                && self
                    .descent
                    .as_ref()
                    .is_none_or(|rows| route.reached < rows.len())
        });
        let best = routes.min_by_key(|(_, route)| (route.reached, route.base.is_some()));
        best.map(|(position, _)| position)
    }

    fn perform(&mut self) -> Result<std::convert::Infallible, Over> {
        let whole = self.left();
        let best = self.run.best().len();
        self.descent
            .take_if(|rows| rows.len() > promising(best) + 1);
        loop {
            // Until some climb has reached the top, a long one may well end with nothing.
            let is_proven = self.routes.iter().any(|route| route.has_finished);
            if let Some(position) = self.favourite().filter(|_| is_proven)
                && self.left() > (0.3 * whole).max(self.routes[position].tail)
            {
                self.climb(position, 0.95 * self.left(), true)?;
                self.descent = None;
            } else {
                let hopeful = self.routes.iter().filter(|route| {
                    route.has_finished
                        && route.failures == 0
                        && !route.is_outdone
                        && 4.0 * route.tail < self.left()
                });
                let retreat = hopeful
                    .min_by_key(|route| route.reached)
                    .and_then(|route| Some((route.crux?, route.tail)));
                let retreat = retreat.filter(|&(crux, _)| {
                    self.descent.is_none()
                        && crux < self.gear.ladder.top()
                        && self.left() > 0.3 * whole
                });
                let share = if retreat.is_some() { 0.8 } else { 1.0 };
                self.descend((share * self.left()).max(FIRST_EFFORT), retreat)?;
            }
        }
    }

    /// A climb that `counts` may overrun its effort, but not end as large as the best array.
    fn climb(&mut self, position: usize, effort: f64, counts: bool) -> Result<(), Over> {
        let (run, ladder) = (&mut *self.run, self.gear.ladder);
        let route = &mut self.routes[position];
        let best = run.best().len();
        let deadline = run.meter.now() + effort;
        let ceiling = if counts { best - 1 } else { promising(best) };
        let mut rows = BitMatrix::new(0, run.problem.layout().values());
        let mut dealt = 0;
        if let Some(base) = &mut route.base {
            // A construction may be a little too large: it often has rows to spare.
            let useless = best + best / 8;
            let share = if base.rung == ladder.top() { 0.6 } else { 0.1 };
            base.improve(ladder.strength, useless, share * effort, run);
            run.poll()?;
            if base.size().is_none_or(|size| size >= useless) {
                (route.excess, route.failures) = (f64::INFINITY, route.failures + 1);
                return Ok(());
            }
            (rows, dealt) = (base.rows(ladder, run), base.rung);
        }
        let start = route.start.min(best - 1).max(run.goal());
        let mut more = BitMatrix::new(0, run.problem.layout().values());
        (rows.len()..start).for_each(|_| more.push(&run.problem.valid_row));
        if dealt > 0 && more.len() > 0 {
            let columns = &ladder.columns[..dealt];
            run.meter.work += deal(
                &run.problem.rules,
                &mut more,
                &[],
                columns,
                ladder.strength,
                &mut run.rng,
            );
        }
        more.iter().for_each(|row| rows.push(row));
        let start = rows.len();
        // One finished climb is a safeguard for the long one, and shows what its top will cost.
        let is_serious = (effort
            >= (SERIOUS_SCANS * run.scan_work as f64).max(20.0 * FIRST_EFFORT)
            || 20.0 * effort > run.meter.end())
            && route.reached < best - best / 16;
        let must_finish = is_serious && !route.has_finished && route.base.is_none();
        let first_rung = if dealt > 0 { dealt } else { ladder.above(0) };
        let plan = Plan {
            rows,
            dealt,
            first_rung,
            crux: route.crux.or((start > ceiling).then_some(first_rung)),
            ceiling: ceiling.max(start),
            deadline,
            cutoff: if counts || must_finish {
                f64::INFINITY
            } else {
                deadline + effort
            },
            tail: if counts {
                route.tail
            } else {
                route.tail.min(0.3 * effort)
            },
        };
        let report = Attempt::make(plan, run, &mut self.gear)?;

        route.learn(&report, start, best);
        if counts && run.best().len() == best {
            route.excess = f64::INFINITY;
        }
        Ok(())
    }

    /// Drops rows from the best array, at the top or after a `retreat` to a crux with its tail.
    fn descend(&mut self, effort: f64, retreat: Option<(usize, f64)>) -> Result<(), Over> {
        let top = self.gear.ladder.top();
        let (rung, tail) = retreat.unwrap_or((top, 0.0));
        let deadline = self.run.meter.now() + effort;
        let rows = self.descent.as_ref().unwrap_or(self.run.best()).clone();
        let plan = Plan {
            ceiling: rows.len() + usize::from(self.descent.is_some()) * rows.len() / 16,
            rows,
            dealt: top,
            first_rung: rung,
            crux: Some(rung),
            deadline,
            cutoff: deadline + effort,
            tail,
        };
        let report = Attempt::make(plan, self.run, &mut self.gear)?;

        if self.descent.is_some() {
            self.descent = report.array.or(self.descent.take());
        }
        Ok(())
    }
}
