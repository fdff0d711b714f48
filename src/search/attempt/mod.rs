//! One try at a smaller array: up the ladder, rung by rung.
//!
//! Dropping rows from a full array soon stalls, because its many easy columns freeze the few hard
//! ones. So an attempt covers the hard columns first, at about the size that it hopes for, and adds
//! rows only when it is stuck. At the *crux*, the rung that was hardest last time, it drops rows for
//! as long as it can afford. The rungs above then cost little.

mod audits;
mod descent;
mod fitting;

use fearless_simd::Level;

use super::deal::deal;
use super::ladder::Ladder;
use super::plan::{Climbed, Plan, Report, last_hard};
use super::run::{Over, Run};
use super::tactics::Tactics;
use super::walker::Walker;
use crate::bits::BitMatrix;
use crate::cover::{Array, Cover, Tracking};
use crate::lists::Lists;
use crate::logic::Implications;
use audits::Trust;

/// A table that takes more work to build is built only once the walk has done as much without it.
const CHEAP_TABLE: u64 = 1_000_000;

enum Halt {
    Over,
    Ceiling,
    Cutoff,
    /// There is only just time to salvage the array.
    Hurry,
}

impl From<Over> for Halt {
    fn from(_: Over) -> Self {
        Self::Over
    }
}

/// What attempts read, and what they learn for the next.
pub(super) struct Gear<'a> {
    pub ladder: &'a Ladder<'a>,
    pub implications: &'a Implications,
    pub tactics: Tactics,
}

pub(super) struct Attempt<'a, 'run, 'gear> {
    run: &'a mut Run<'run>,
    gear: &'a mut Gear<'gear>,
    plan: Plan,
    rung: usize,
    /// Tuples that folds skip but audits have found to be at risk.
    suspects: Lists<u32>,
    /// The size of the array at hand.
    size: usize,
    /// Whether to build tables whatever they cost.
    wants_tables: bool,
    trust: Trust,
}

impl<'a, 'run: 'gear, 'gear> Attempt<'a, 'run, 'gear> {
    pub fn make(
        plan: Plan,
        run: &'a mut Run<'run>,
        gear: &'a mut Gear<'gear>,
    ) -> Result<Report, Over> {
        gear.tactics.begin_attempt();
        let mut attempt = Self {
            run,
            gear,
            rung: plan.first_rung,
            suspects: Lists::default(),
            size: plan.rows.len(),
            wants_tables: false,
            trust: Trust::default(),
            plan,
        };
        let mut history = Vec::new();
        let end = attempt.climb(&mut history);
        let crux = last_hard(&history);
        let last_busy = history
            .iter()
            .rfind(|it| [crux, attempt.plan.crux].contains(&Some(it.rung)));
        // A climb that ended on a hard rung has not shown where they stop.
        let crux = crux.map(|crux| {
            if crux < attempt.rung || matches!(end, Err(Halt::Ceiling)) {
                crux
            } else {
                attempt.gear.ladder.top()
            }
        });

        Ok(Report {
            rows: match &end {
                Err(Halt::Over | Halt::Hurry) => return Err(Over),
                Err(Halt::Ceiling) => attempt.plan.ceiling + 1,
                _ => attempt.size,
            },
            array: end.ok(),
            crux,
            tail: last_busy
                .or(history.first())
                .map_or(0.0, |rung| attempt.run.meter.now() - rung.left_at),
        })
    }

    fn climb(&mut self, history: &mut Vec<Climbed>) -> Result<BitMatrix, Halt> {
        let ladder = self.gear.ladder;
        let mut rows = std::mem::take(&mut self.plan.rows);
        loop {
            self.deal_up_to(self.rung, &mut rows);
            self.wants_tables = Some(self.rung) == self.plan.crux;
            self.trust.is_wary = false;

            let mut walker = self.walker(rows.iter())?;
            let (steps_before, gaps) = (self.run.meter.steps, walker.gaps() as u64);
            let outcome = self.fit(&mut walker);
            let steps = self.run.meter.steps - steps_before;

            history.push(Climbed {
                rung: self.rung,
                gaps,
                steps,
                growth: (walker.rows() as f64 - rows.len() as f64) / rows.len() as f64,
                left_at: self.run.meter.now(),
            });
            outcome?;
            let is_top = self.rung == ladder.top();
            if self.plan.crux.map_or(is_top, |crux| crux == self.rung) {
                rows = self.descend(walker)?;
                history
                    .last_mut()
                    .into_iter()
                    .for_each(|it| it.left_at = self.run.meter.now());
            } else {
                rows = self.leave(&walker);
            }
            self.size = rows.len();
            if is_top {
                return Ok(rows);
            }
            self.rung = self.next_rung(steps <= 2 * gaps);
        }
    }

    fn deal_up_to(&mut self, rung: usize, rows: &mut BitMatrix) {
        if self.plan.dealt < rung {
            let (ladder, rules) = (self.gear.ladder, &self.run.problem.rules);
            let (dealt, fresh) = ladder.columns[..rung].split_at(self.plan.dealt);
            self.run.meter.work += deal(
                rules,
                rows,
                dealt,
                fresh,
                ladder.strength,
                &mut self.run.rng,
            );
            self.plan.dealt = rung;
        }
    }

    fn next_rung(&self, was_easy: bool) -> usize {
        let ladder = self.gear.ladder;
        let next = ladder.above(self.rung);
        match self.plan.crux {
            Some(crux) if crux > self.rung => next.min(crux),
            Some(_) if was_easy => ladder.above(next),
            _ => next,
        }
    }

    fn walker<'r>(
        &mut self,
        rows: impl ExactSizeIterator<Item = &'r [u64]>,
    ) -> Result<Walker<'gear>, Halt> {
        let (problem, witness, clock) = (self.run.problem, self.run.witness, self.run.meter.clock);
        let tracking = Tracking {
            problem,
            implications: self.gear.implications,
            witness,
            tolerated_gaps: self.trust.tolerated_gaps(),
            guesses_implied: !self.trust.is_wary,
            table_work: if self.wants_tables {
                u64::MAX
            } else {
                CHEAP_TABLE
            },
            level: Level::new(),
        };
        let spare = self
            .plan
            .ceiling
            .saturating_sub(rows.len())
            .min(8 + rows.len() / 8);
        let array = Array::of(problem.layout().values(), rows, spare);
        let scopes = self.gear.ladder.scopes(self.rung);
        let cover = Cover::new(tracking, array, &scopes, &self.suspects, &|| {
            clock.should_stop()
        });
        if clock.should_stop() {
            return Err(Halt::Over);
        } else if cover.ledger().is_swamped() {
            self.run.meter.work += cover.work;
            return Err(Halt::Ceiling);
        }
        Ok(Walker::new(
            problem,
            witness,
            cover,
            self.gear.tactics.clone(),
            &mut self.run.rng,
        ))
    }

    /// Takes from a walker what the next needs.
    fn leave(&mut self, walker: &Walker<'gear>) -> BitMatrix {
        self.suspects.clone_from(walker.cover.suspects());
        walker.cover.array().snapshot()
    }

    fn rebuild(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        self.settle(walker)?;
        let rows = self.leave(walker);
        *walker = self.walker(rows.iter())?;
        Ok(())
    }

    /// Books what the walker has spent.
    fn settle(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        let (work, steps) = walker.take_costs();
        self.run.meter.work += work;
        self.run.meter.steps += steps;
        self.gear.tactics = walker.tactics.clone();
        self.size = walker.rows();
        Ok(self.run.poll()?)
    }

    fn walk(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        let clock = self.run.meter.clock;
        walker.walk(self.run.meter.steps_left(), self.run.threads, &|| {
            clock.should_stop()
        });
        if walker.gaps() == 0 && walker.cover.tracks_all() {
            self.offer(walker);
        }
        if walker
            .cover
            .forgone_table_work()
            .is_some_and(|work| walker.cover.work > work + walker.build_work)
        {
            self.wants_tables = true;
            self.rebuild(walker)?;
        }
        self.settle(walker)
    }

    /// The array must be complete at its rung.
    fn offer(&mut self, walker: &Walker<'gear>) {
        if self.rung == self.gear.ladder.top() {
            self.run
                .offer(walker.cover.array(), walker.cover.audits_all());
        }
    }

    /// Whether an array without gaps in the books is complete at its rung.
    fn audit(&mut self, walker: &mut Walker<'gear>) -> Result<bool, Halt> {
        let clock = self.run.meter.clock;
        let audited = walker
            .cover
            .audit(self.run.threads, &|| clock.should_stop());
        let is_complete = audited.ok_or(Halt::Over)?;

        if is_complete {
            self.offer(walker);
        }
        walker.start_afresh();
        if self.trust.is_lost_by(walker.gaps()) {
            self.rebuild(walker)?;
        }
        self.settle(walker)?;
        Ok(is_complete)
    }
}
