//! One try at a smaller array: up the ladder, rung by rung.
//!
//! Dropping rows from a full array soon stalls, because its many easy columns freeze the few hard
//! ones. So an attempt covers the hard columns first, at about the size that it hopes for, and adds
//! rows only when it is stuck. At the *crux*, the rung that was hardest last time, it drops rows for
//! as long as it can afford. The rungs above then cost little.

use fearless_simd::Level;

use super::audits::Audits;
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

/// Folds skip common tuples until this many of those are expected to be gaps.
const TOLERATED_GAPS: f64 = 10.0;
/// Audits of one array converge if each finds only a few gaps, or so many times fewer than the
/// last. Once this many have not, folds tolerate far fewer gaps.
const MAX_FAILED_AUDITS: usize = 2;
const CONVERGENCE: usize = 3;
const FEW_GAPS: usize = 15;
const WARY_GAPS: f64 = 0.1;
/// A table that takes more work to build is built only once the walk has done as much without it.
const CHEAP_TABLE: u64 = 1_000_000;
/// A walk that is one gap from its goal may stall for this share of the effort that is left.
const PATIENCE: f64 = 0.2;
/// No stall of fewer steps counts.
const LEAST_STALL: u64 = 50;
/// Above the crux a stubborn gap soon yields, so the last is given this many steps more.
const TAIL_STALL: u64 = 2000;
/// With this many gaps for each row, a walk is stuck before it starts.
const HOPELESS_GAPS: usize = 100;
/// A stuck walk gets new rows until they have closed this share of its gaps.
const RELIEF: f64 = 0.2;
/// The share of its effort that an attempt keeps for the rungs above the crux, beyond their cost.
const TAIL_SHARE: f64 = 0.15;

/// Below the top, a rung is audited if its scan costs less than this share of the top's.
const MAX_AUDITED_SHARE: f64 = 0.3;

enum Halt {
    Over,
    Ceiling,
    Cutoff,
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
    /// The gaps that the last audit found.
    gaps_found: usize,
    /// How many audits of this array have not converged, and whether folds must therefore skip less.
    failed_audits: usize,
    is_wary: bool,
}

impl<'a, 'run: 'gear, 'gear> Attempt<'a, 'run, 'gear> {
    pub fn make(
        plan: Plan,
        run: &'a mut Run<'run>,
        gear: &'a mut Gear<'gear>,
    ) -> Result<Report, Over> {
        let mut attempt = Self {
            run,
            gear,
            rung: plan.first_rung,
            suspects: Lists::default(),
            size: plan.rows.len(),
            wants_tables: false,
            gaps_found: 0,
            failed_audits: 0,
            is_wary: false,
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
                Err(Halt::Over) => return Err(Over),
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
            if self.plan.dealt < self.rung {
                let (settled, fresh) = ladder.columns[..self.rung].split_at(self.plan.dealt);
                let rules = &self.run.problem.rules;
                self.run.meter.work += deal(
                    rules,
                    &mut rows,
                    settled,
                    fresh,
                    ladder.strength,
                    &mut self.run.rng,
                );
                self.plan.dealt = self.rung;
            }
            self.wants_tables = Some(self.rung) == self.plan.crux;
            self.is_wary = false;

            let mut walker = self.walker(rows.iter())?;
            let (steps_before, gaps) = (self.run.meter.steps, walker.gaps() as u64);
            let fitted = self.fit(&mut walker);
            let steps = self.run.meter.steps - steps_before;

            history.push(Climbed {
                rung: self.rung,
                gaps,
                steps,
                growth: (walker.rows() as f64 - rows.len() as f64) / rows.len() as f64,
                left_at: self.run.meter.now(),
            });
            fitted?;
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
            tolerated_gaps: if self.is_wary {
                WARY_GAPS
            } else {
                TOLERATED_GAPS
            },
            guesses_implied: !self.is_wary,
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
        let converges =
            walker.gaps() <= FEW_GAPS.max(self.gaps_found / CONVERGENCE) || self.gaps_found == 0;
        self.failed_audits = if walker.gaps() == 0 {
            0
        } else {
            self.failed_audits + usize::from(!converges)
        };
        self.gaps_found = walker.gaps();
        if self.failed_audits >= MAX_FAILED_AUDITS && !self.is_wary {
            self.is_wary = true;
            self.rebuild(walker)?;
        }
        self.settle(walker)?;
        Ok(is_complete)
    }

    /// Makes the array complete at its rung, with more rows if need be.
    fn fit(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        loop {
            let now = self.run.meter.now();
            if walker.gaps() == 0 && (!self.is_worth_auditing() || self.audit(walker)?) {
                return self.settle(walker);
            } else if now > self.plan.cutoff {
                return Err(Halt::Cutoff);
            } else if self.is_stuck(walker, now) {
                self.add_rows(walker)?;
            }
            self.walk(walker)?;
        }
    }

    /// A gap is easier to close before more columns come, but near the top a scan costs too much.
    fn is_worth_auditing(&self) -> bool {
        let ladder = self.gear.ladder;
        let share = libm::pow(
            self.rung as f64 / ladder.top() as f64,
            ladder.strength as f64,
        );
        self.rung == ladder.top() || share < MAX_AUDITED_SHARE
    }

    /// The more gaps are left, the sooner a walk is given up: it would take too long anyway.
    fn is_stuck(&self, walker: &Walker<'gear>, now: f64) -> bool {
        let is_past_crux = self.plan.crux.is_some_and(|crux| crux < self.rung);
        let left = self.plan.deadline - now - self.plan.tail * if is_past_crux { 0.5 } else { 1.0 };
        let (work, steps) = walker.stall();
        let milestones = walker.least_gaps().max(1) / walker.milestone().max(1);
        let least_stall = LEAST_STALL.max(walker.milestone() as u64)
            + if is_past_crux {
                TAIL_STALL / walker.least_gaps().max(1) as u64
            } else {
                0
            };
        let patience = PATIENCE * left / milestones as f64;
        (steps >= least_stall && work as f64 > patience)
            || (walker.gaps() > HOPELESS_GAPS * walker.rows() && walker.rows() < self.plan.ceiling)
    }

    fn add_rows(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        if walker.rows() >= self.plan.ceiling {
            return Err(Halt::Ceiling);
        }
        let enough = walker.gaps() as f64 - RELIEF * walker.least_gaps() as f64;
        while walker.gaps() as f64 > enough.max(0.0) && walker.rows() < self.plan.ceiling {
            if walker.rows() == walker.cover.array().capacity() {
                self.rebuild(walker)?;
            } else {
                walker.add_row();
                self.settle(walker)?;
            }
        }
        Ok(())
    }

    /// Drops rows from a complete array until the time is up. Returns the last without gaps.
    fn descend(&mut self, mut walker: Walker<'gear>) -> Result<BitMatrix, Halt> {
        let is_top = self.rung == self.gear.ladder.top();
        let left = self.plan.deadline - self.run.meter.now();
        let until = self.plan.deadline
            - if is_top {
                0.0
            } else {
                self.plan.tail + TAIL_SHARE * left
            };
        let mut audits = Audits::new(&walker, self.run.scan_work.min(20 * walker.build_work));
        let mut last = walker.cover.array().snapshot();
        let mut is_last_complete = true;
        let mut built_for = walker.rows();
        loop {
            let reserve = if is_last_complete {
                0.0
            } else {
                4.0 * audits.work as f64
            };
            if self.run.meter.now() + reserve >= until {
                break;
            } else if walker.gaps() > 0 {
                self.walk(&mut walker)?;
                continue;
            }
            if walker.rows() < last.len() {
                last = walker.cover.array().snapshot();
                walker.cover.work += last.len() as u64 * last.words() as u64;
                is_last_complete = walker.cover.tracks_all();
            }
            if !is_last_complete && audits.is_due(&walker, self.run.goal()) {
                let work_before = self.run.meter.work;
                is_last_complete = self.audit(&mut walker)?;
                audits.note(&walker, self.run.meter.work - work_before, is_last_complete);
                if is_last_complete {
                    last = walker.cover.array().snapshot();
                }
            } else if walker.rows() <= self.run.goal() {
                break;
            } else if walker.rows() * 10 < built_for * 8 && built_for > 64 {
                // Which tuples are at risk, and which tracker is quicker, depends on the size.
                self.rebuild(&mut walker)?;
                built_for = walker.rows();
                audits.restart(&walker);
            } else {
                walker.drop_row();
                self.walk(&mut walker)?;
            }
        }
        self.suspects.clone_from(walker.cover.suspects());
        if is_top && !is_last_complete && last.len() < self.run.best().len() {
            drop(walker);
            let mut walker = self.walker(last.iter())?;
            self.fit(&mut walker)?;
            return Ok(self.leave(&walker));
        }
        Ok(last)
    }
}
