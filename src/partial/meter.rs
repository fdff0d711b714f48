//! How much of a budget a search for coverage has spent. A step is one move tried.

use crate::budget::{Clock, Progress, Stop};

pub(super) struct Meter<'a> {
    pub clock: &'a Clock<'a>,
    /// Counted effort since the last renewal, about one unit a nanosecond.
    pub work: u64,
    pub steps: u64,
    /// The work allowed, if the budget names neither steps nor time.
    allowed_work: Option<f64>,
    /// The share of the time that was gone before this search.
    time_before: f64,
}

impl<'a> Meter<'a> {
    pub fn new(clock: &'a Clock<'a>) -> Self {
        Self {
            clock,
            work: 0,
            steps: 0,
            allowed_work: None,
            time_before: clock.time_spent().unwrap_or(0.0),
        }
    }

    /// Sets the work to do unless the budget names steps or time.
    pub fn allow_by_default(&mut self, work: f64) {
        let is_named = self.clock.budget.steps.is_some() || self.clock.time_spent().is_some();
        self.allowed_work = (!is_named).then_some(work);
    }

    /// From 0 to 1, or beyond.
    pub fn spent(&self) -> f64 {
        let share = |part: f64, whole: f64| if whole > 0.0 { part / whole } else { 1.0 };
        let shares = [
            self.is_cancelled().then_some(1.0),
            (self.allowed_work).map(|work| share(self.work as f64, work)),
            (self.clock.budget.steps).map(|steps| share(self.steps as f64, steps as f64)),
            (self.clock.time_spent())
                .map(|time| share(time - self.time_before, 1.0 - self.time_before)),
        ];
        shares.into_iter().flatten().fold(0.0, f64::max)
    }

    pub fn has_steps_left(&self) -> bool {
        (self.clock.budget.steps).is_none_or(|steps| self.steps < steps)
    }

    /// About how many steps of this much work the whole budget has room for.
    pub fn room(&self, step_work: f64) -> f64 {
        let budget = &self.clock.budget;
        let times = [budget.cpu_time, budget.wall_time].into_iter().flatten();
        let works = times.map(|time| time.as_nanos() as f64 * (1.0 - self.time_before));
        let steps = works.chain(self.allowed_work).map(|work| work / step_work);
        (steps.chain(budget.steps.map(|steps| steps as f64))).fold(f64::MAX, f64::min)
    }

    /// An unlimited budget starts again, with twice the work. Returns whether it did.
    pub fn renew(&mut self) -> bool {
        self.work = 0;
        self.allowed_work = self.allowed_work.map(|work| 2.0 * work);
        self.clock.budget.unlimited && self.allowed_work.is_some() && !self.is_cancelled()
    }

    pub fn is_cancelled(&self) -> bool {
        self.clock.observer.cancelled()
    }

    pub fn report(&self, spent: f64) {
        self.clock.observer.progress(&Progress {
            rows: None,
            lower_bound: 0,
            steps: self.steps,
            spent: (!self.clock.budget.unlimited).then_some(spent),
        });
    }

    pub fn stop(&self, is_best_possible: bool) -> Stop {
        match (is_best_possible, self.is_cancelled()) {
            (true, _) => Stop::Target,
            (false, true) => Stop::Cancelled,
            (false, false) => Stop::Budget,
        }
    }
}
