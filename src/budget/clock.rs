//! The clocks that a budget is held against.

use std::time::{Duration, Instant};

use cpu_time::ProcessTime;

use super::{Budget, Observer};

/// A budget with the moment that it started to run.
pub(crate) struct Clock<'a> {
    pub budget: Budget,
    pub observer: &'a dyn Observer,
    cpu_start: ProcessTime,
    wall_start: Instant,
}

impl<'a> Clock<'a> {
    pub fn start(budget: Budget, observer: &'a dyn Observer) -> Self {
        Self {
            budget,
            observer,
            cpu_start: ProcessTime::now(),
            wall_start: Instant::now(),
        }
    }

    /// Whether a time limit has run out.
    pub fn is_out(&self) -> bool {
        self.time_spent().is_some_and(|spent| spent >= 1.0)
    }

    /// Whether work in hand should be abandoned.
    pub fn should_stop(&self) -> bool {
        self.observer.cancelled() || self.is_out()
    }

    /// The share of the time limit that is spent, if there is one. It may exceed 1.
    pub fn time_spent(&self) -> Option<f64> {
        let share = |spent: Duration, limit: Duration| {
            if limit.is_zero() {
                f64::INFINITY
            } else {
                spent.div_duration_f64(limit)
            }
        };
        let cpu = self
            .budget
            .cpu_time
            .map(|limit| share(self.cpu_start.elapsed(), limit));
        let wall = self
            .budget
            .wall_time
            .map(|limit| share(self.wall_start.elapsed(), limit));
        cpu.into_iter().chain(wall).reduce(f64::max)
    }
}
