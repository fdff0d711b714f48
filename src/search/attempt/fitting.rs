//! Making an array complete at its rung: by walking, with more rows when stuck, or in haste.

use super::{Attempt, Halt};
use crate::search::first::completed;
use crate::search::walker::Walker;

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

/// Below the top, a rung is audited if its scan costs less than this share of the top's.
const MAX_AUDITED_SHARE: f64 = 0.3;

/// When the budget ends, an unfinished array is salvaged if it is one part in so many smaller
/// than the best. This many times the effort of the first array is kept for that.
const FAR_AHEAD_PART: usize = 16;
const SALVAGE_RESERVE: f64 = 1.6;

impl<'run: 'gear, 'gear> Attempt<'_, 'run, 'gear> {
    /// Makes the array complete at its rung, with more rows if need be.
    pub(super) fn fit(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        let fitted = self.close_gaps(walker);
        if matches!(fitted, Err(Halt::Over | Halt::Hurry)) && self.is_far_ahead(walker) {
            self.salvage(walker);
        }
        fitted
    }

    fn is_far_ahead(&self, walker: &Walker<'gear>) -> bool {
        let best = self.run.best().len();
        walker.rows() + walker.rows() / FAR_AHEAD_PART < best && best > self.run.goal()
    }

    /// Completes an unfinished climb in haste, as the first array was.
    fn salvage(&mut self, walker: &Walker<'gear>) {
        let clock = self.run.meter.clock;
        if clock.should_stop() {
            return;
        }
        let mut rows = walker.cover.array().snapshot();
        self.deal_up_to(self.gear.ladder.top(), &mut rows);
        let (run, stop) = (&mut *self.run, || clock.should_stop());
        let implications = self.gear.implications;
        // It fails only if it is stopped or grows past a limit, and the best array then stands.
        if let Ok((array, _)) = completed(
            run.problem,
            implications,
            rows,
            run.threads,
            &mut run.rng,
            &stop,
        ) {
            run.offer(&array, true);
        }
    }

    fn close_gaps(&mut self, walker: &mut Walker<'gear>) -> Result<(), Halt> {
        loop {
            let now = self.run.meter.now();
            let is_last_audit_due = walker.gaps() == 0 && self.rung == self.gear.ladder.top();
            let reserve = SALVAGE_RESERVE + f64::from(is_last_audit_due);
            if self.is_far_ahead(walker) && self.run.meter.is_short_of(reserve) {
                return Err(Halt::Hurry);
            } else if walker.gaps() == 0 && (!self.is_worth_auditing() || self.audit(walker)?) {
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
}
