//! What the schedule asks of an attempt, and what it learns from one.

use crate::bits::BitMatrix;

/// A rung that needs this share of new rows is hard, however few steps it took.
const HARD_GROWTH: f64 = 0.02;
/// So is one that took more steps than it had gaps, and one in so many of the most that any took.
const HARD_STEPS_PART: u64 = 4;

/// What an attempt starts from, and what it may spend.
pub(super) struct Plan {
    /// Valid rows.
    pub rows: BitMatrix,
    /// How many of the ladder's columns have their values in those rows.
    pub dealt: usize,
    pub first_rung: usize,
    pub crux: Option<usize>,
    /// The attempt is given up rather than grow beyond this many rows.
    pub ceiling: usize,
    /// The effort at which it should be done, and the one at which it is given up.
    pub deadline: f64,
    pub cutoff: f64,
    /// The effort that the rungs above the crux and the audits are expected to take.
    pub tail: f64,
}

/// What an attempt has shown.
pub(super) struct Report {
    /// The size at the end, or one above the ceiling.
    pub rows: usize,
    /// The rows at the end, if they reached the top. Only those that the run has taken are sure to be complete.
    pub array: Option<BitMatrix>,
    /// The last rung that was hard.
    pub crux: Option<usize>,
    /// The effort after the crux.
    pub tail: f64,
}

/// One rung of an attempt.
pub(super) struct Climbed {
    pub rung: usize,
    /// The gaps at its start, and the steps that it took to close them.
    pub gaps: u64,
    pub steps: u64,
    /// The new rows, as a share of the old.
    pub growth: f64,
    pub left_at: f64,
}

/// The last of the rungs that were hard.
pub(super) fn last_hard(history: &[Climbed]) -> Option<usize> {
    let most = history.iter().map(|rung| rung.steps).max()?;
    let is_hard = |rung: &&Climbed| {
        rung.growth > HARD_GROWTH
            || (rung.steps >= most / HARD_STEPS_PART && rung.steps > rung.gaps)
    };
    history.iter().rfind(is_hard).map(|rung| rung.rung)
}
