//! Dropping rows from an array that is complete at its rung.
//!
//! Where the books skip tuples, the last array without gaps in them is only a candidate. It is
//! audited before the descent stalls on a smaller one, and mended if need be with more rows.

use super::audits::Audits;
use super::{Attempt, Halt};
use crate::bits::BitMatrix;
use crate::search::walker::Walker;

/// The share of its effort that an attempt keeps for the rungs above the crux, beyond their cost.
const TAIL_SHARE: f64 = 0.15;
/// An audit is taken to cost a scan, but no more than setting up the books this many times.
const AUDIT_BUILDS: u64 = 20;
/// The effort of this many audits is kept for a candidate.
const RESERVED_AUDITS: f64 = 4.0;
/// A walk that has taken the work of this many audits is broken off to audit the candidate.
const STALLED_AUDITS: u64 = 30;
/// Which tuples are at risk, and which tracker is quicker, depends on the size. So the books are
/// set up anew when an array of more rows than this has shrunk to this share.
const REBUILD_ROWS: usize = 64;
const REBUILD_SHARE: f64 = 0.8;

impl<'run: 'gear, 'gear> Attempt<'_, 'run, 'gear> {
    /// Drops rows until the time is up. Returns the last array without gaps.
    pub(super) fn descend(&mut self, mut walker: Walker<'gear>) -> Result<BitMatrix, Halt> {
        let is_top = self.rung == self.gear.ladder.top();
        let left = self.plan.deadline - self.run.meter.now();
        let kept = self.plan.tail + TAIL_SHARE * left;
        let until = self.plan.deadline - if is_top { 0.0 } else { kept };
        let audit_work = self.run.scan_work.min(AUDIT_BUILDS * walker.build_work);
        let mut audits = Audits::new(&walker, audit_work);
        let mut last = walker.cover.array().snapshot();
        let (mut is_candidate, mut walked_from) = (false, walker.cover.work);
        let mut built_for = walker.rows();
        loop {
            let reserve = f64::from(is_candidate) * RESERVED_AUDITS * audits.work as f64;
            if self.run.meter.now() + reserve >= until {
                break;
            } else if walker.gaps() > 0 {
                if is_candidate && walker.cover.work > walked_from + STALLED_AUDITS * audits.work {
                    walker = self.walker(last.iter())?;
                    audits.restart(&walker);
                    (last, is_candidate) = (self.confirm(&mut walker, &mut audits)?, false);
                } else {
                    self.walk(&mut walker)?;
                }
            } else if walker.rows() < last.len() {
                last = walker.cover.array().snapshot();
                walker.cover.work += last.len() as u64 * last.words() as u64;
                is_candidate = !walker.cover.tracks_all();
            } else if is_candidate && audits.is_due(&walker, self.run.goal()) {
                (last, is_candidate) = (self.confirm(&mut walker, &mut audits)?, false);
            } else if walker.rows() <= self.run.goal() {
                break;
            } else if built_for > REBUILD_ROWS
                && (walker.rows() as f64) < REBUILD_SHARE * built_for as f64
            {
                self.rebuild(&mut walker)?;
                (built_for, walked_from) = (walker.rows(), walker.cover.work);
                audits.restart(&walker);
            } else {
                walker.drop_row();
                walked_from = walker.cover.work;
                self.walk(&mut walker)?;
            }
        }
        self.suspects.clone_from(walker.cover.suspects());
        if is_top && is_candidate && last.len() < self.run.best().len() {
            drop(walker);
            let mut walker = self.walker(last.iter())?;
            self.fit(&mut walker)?;
            return Ok(self.leave(&walker));
        }
        Ok(last)
    }

    /// Audits a candidate, closes the gaps that this finds, and returns the array.
    fn confirm(
        &mut self,
        walker: &mut Walker<'gear>,
        audits: &mut Audits,
    ) -> Result<BitMatrix, Halt> {
        let (work_before, rows) = (self.run.meter.work, walker.rows());
        let is_complete = self.audit(walker)?;
        let (work, gaps) = (self.run.meter.work - work_before, walker.gaps());
        if !is_complete {
            self.fit(walker)?;
        }
        audits.note(walker, work, gaps > rows || walker.rows() > rows);
        Ok(self.leave(walker))
    }
}
