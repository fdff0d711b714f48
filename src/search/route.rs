//! A way to climb, and what its attempts have shown.

use super::base::Base;
use super::plan::Report;
use super::run::Run;

/// A climb may end this much above the best size and still be promising.
const SLACK: f64 = 0.015;
/// A climb starts below the last one's size by this many times its square root. To start too low
/// costs far less than to start too high.
const AMBITION: f64 = 0.45;
/// Until it has been measured, the top of a climb is taken to cost this many scans.
const TAIL_SCANS: f64 = 12.0;
/// A descent that drops this many rows, and this share of them, has not stalled yet.
const FLOWING_ROWS: usize = 3;
const FLOWING_SHARE: f64 = 0.006;

pub(super) struct Route {
    pub base: Option<Base>,
    /// The size at which the next climb starts.
    pub start: usize,
    pub crux: Option<usize>,
    pub tail: f64,
    /// The size that the last climb reached, and by what share that was above the best before it.
    pub reached: usize,
    pub excess: f64,
    /// How many climbs in a row have shown no promise.
    pub failures: usize,
    pub has_finished: bool,
    /// Whether the descent after its last climb gained more than that climb did.
    pub is_outdone: bool,
}

impl Route {
    pub fn new(base: Option<Base>, run: &Run<'_>) -> Self {
        Self {
            base,
            start: run.lower_bound(),
            crux: None,
            tail: TAIL_SCANS * run.scan_work as f64,
            reached: usize::MAX,
            excess: f64::INFINITY,
            failures: 0,
            has_finished: false,
            is_outdone: false,
        }
    }

    pub fn learn(&mut self, report: &Report, start: usize, best_before: usize) {
        let margin = AMBITION * libm::sqrt(report.rows as f64);
        // A climb that was never stuck could have started lower still.
        let margin = if report.rows <= start {
            1.5 * margin
        } else {
            margin
        };
        self.start = report.rows.saturating_sub(margin.ceil() as usize);
        self.has_finished |= report.array.is_some();
        self.crux = report.crux.or(self.crux);
        self.tail = if report.array.is_some() {
            1.5 * report.tail
        } else {
            self.tail
        };
        self.reached = report.rows;
        self.is_outdone = false;
        self.excess = report.rows as f64 / best_before as f64 - 1.0;
        self.failures = if report.rows > promising(best_before) {
            self.failures + 1
        } else {
            0
        };
    }

    /// Notes that a descent has dropped so many of the best array's rows.
    pub fn compare_with_descent(&mut self, dropped: usize, rows: usize) {
        let gain = dropped as f64 / rows as f64;
        self.is_outdone = dropped >= FLOWING_ROWS && gain > FLOWING_SHARE.max(-self.excess);
    }
}

/// The largest size that is near enough to the best.
pub(super) fn promising(best: usize) -> usize {
    best + (SLACK * best as f64) as usize
}
