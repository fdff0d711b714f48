//! How far the books are trusted between audits.

use crate::search::walker::Walker;

/// A descent does this many times an audit's work between two audits.
const WORK_PER_AUDIT: u64 = 6;
/// An audit is due as well once a share of the rows has gone: this one at first, and at most.
const FIRST_SHARE: f64 = 0.05;
const MAX_SHARE: f64 = 0.15;
/// What the share is multiplied by after an audit that came too late, and after others.
const CAUTION: f64 = 0.6;
const CONFIDENCE: f64 = 1.4;

/// Folds skip common tuples until this many of those are expected to be gaps, or this many if wary.
const TOLERATED_GAPS: f64 = 10.0;
const WARY_GAPS: f64 = 0.1;
/// Audits of one array converge if each finds only a few gaps, or so many times fewer than the
/// last. Once this many have not, folds are wary.
const MAX_FAILED_AUDITS: usize = 2;
const CONVERGENCE: usize = 3;
const FEW_GAPS: usize = 15;

/// How much folds may skip, going by what audits find.
#[derive(Default)]
pub(super) struct Trust {
    pub is_wary: bool,
    /// The gaps that the last audit found, and how many audits of this array have not converged.
    gaps_found: usize,
    failures: usize,
}

impl Trust {
    pub fn tolerated_gaps(&self) -> f64 {
        if self.is_wary {
            WARY_GAPS
        } else {
            TOLERATED_GAPS
        }
    }

    /// Notes the gaps after an audit. Returns whether folds must skip less from now on.
    pub fn is_lost_by(&mut self, gaps: usize) -> bool {
        let converges = gaps <= FEW_GAPS.max(self.gaps_found / CONVERGENCE) || self.gaps_found == 0;
        self.failures = if gaps == 0 {
            0
        } else {
            self.failures + usize::from(!converges)
        };
        self.gaps_found = gaps;
        let is_lost = self.failures >= MAX_FAILED_AUDITS && !self.is_wary;
        self.is_wary |= is_lost;
        is_lost
    }
}

/// When a descent audits. Too often wastes scans; too seldom lets it drop rows that are needed.
pub(super) struct Audits {
    /// The work of one.
    pub work: u64,
    /// The walker's work and rows at the last.
    last_work: u64,
    last_rows: usize,
    share: f64,
}

impl Audits {
    pub fn new(walker: &Walker<'_>, work: u64) -> Self {
        Self {
            work,
            last_work: walker.cover.work,
            last_rows: walker.rows(),
            share: FIRST_SHARE,
        }
    }

    /// Whether enough work has passed to pay for another.
    pub fn is_affordable(&self, walker: &Walker<'_>) -> bool {
        walker.cover.work >= self.last_work + WORK_PER_AUDIT * self.work
    }

    /// Whether to audit an array that has no gaps in the books.
    pub fn is_due(&self, walker: &Walker<'_>, goal: usize) -> bool {
        self.is_affordable(walker)
            || (walker.rows() as f64) < (1.0 - self.share) * self.last_rows as f64
            || walker.rows() <= goal
    }

    /// Notes an audit's work, and whether it showed that too many rows had gone.
    pub fn note(&mut self, walker: &Walker<'_>, work: u64, was_late: bool) {
        self.share = MAX_SHARE.min(self.share * if was_late { CAUTION } else { CONFIDENCE });
        self.work = work;
        (self.last_work, self.last_rows) = (walker.cover.work, walker.rows());
    }

    /// The walker's count of work has begun anew.
    pub fn restart(&mut self, walker: &Walker<'_>) {
        self.last_work = walker.cover.work;
    }
}
