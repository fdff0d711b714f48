//! When a descent audits. Too often wastes scans; too seldom lets it drop rows that are needed.

use super::walker::Walker;

/// A descent does this many times an audit's work between two audits.
const WORK_PER_AUDIT: u64 = 6;
/// An audit is due as well once a share of the rows has gone: this one at first, and at most.
const FIRST_SHARE: f64 = 0.05;
const MAX_SHARE: f64 = 0.15;
/// What the share is multiplied by after an audit that found more gaps than rows, and after others.
const CAUTION: f64 = 0.6;
const CONFIDENCE: f64 = 1.4;

pub(super) struct Audits {
    /// The work of one.
    pub work: u64,
    /// The walker's work and rows at the last.
    last_work: u64,
    last_rows: usize,
    share: f64,
    has_failed: bool,
}

impl Audits {
    pub fn new(walker: &Walker<'_>, work: u64) -> Self {
        Self {
            work,
            last_work: walker.cover.work,
            last_rows: walker.rows(),
            share: FIRST_SHARE,
            has_failed: false,
        }
    }

    pub fn is_due(&self, walker: &Walker<'_>, goal: usize) -> bool {
        self.has_failed
            || walker.cover.work >= self.last_work + WORK_PER_AUDIT * self.work
            || (walker.rows() as f64) < (1.0 - self.share) * self.last_rows as f64
            || walker.rows() <= goal
    }

    pub fn note(&mut self, walker: &Walker<'_>, work: u64, is_complete: bool) {
        if !self.has_failed {
            let factor = if walker.gaps() > walker.rows() {
                CAUTION
            } else {
                CONFIDENCE
            };
            self.share = (self.share * factor).min(MAX_SHARE);
        }
        self.has_failed = !is_complete;
        self.work = work;
        (self.last_work, self.last_rows) = (walker.cover.work, walker.rows());
    }

    /// The walker's count of work has begun anew.
    pub fn restart(&mut self, walker: &Walker<'_>) {
        self.last_work = walker.cover.work;
    }
}
