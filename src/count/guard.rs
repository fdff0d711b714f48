//! When a count gives up.

use std::fmt;
use std::time::Duration;

use cpu_time::ProcessTime;

use crate::budget::Observer;

/// What a count may use.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Limits {
    /// CPU time of the whole process, counted from the start of the job. Ten minutes by default.
    pub time: Duration,
    /// Bytes for the circuit, the cache and the numbers. 2 GiB by default. A count keeps to less if
    /// the system [has less](Self::affordable).
    pub memory: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self {
            time: Duration::from_secs(600),
            memory: 2 << 30,
        }
    }
}

impl Limits {
    /// These limits, with no more memory than this process can safely take now, as far as the
    /// system tells: Linux does of `ulimit`, containers and free memory.
    #[must_use]
    pub fn affordable(self) -> Self {
        Self {
            memory: super::memory::affordable().map_or(self.memory, |it| it.min(self.memory)),
            ..self
        }
    }
}

/// The one of the [`Limits`] that ran out.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Limit {
    /// [`Limits::time`].
    Time,
    /// [`Limits::memory`].
    Memory,
}

impl fmt::Display for Limit {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Time => "its time limit",
            Self::Memory => "its memory limit",
        })
    }
}

/// Why work was abandoned.
#[derive(Clone, Copy, Debug)]
pub(super) enum Halt {
    Limit(Limit),
    Cancelled,
}

pub(super) type Halting<T> = Result<T, Halt>;

/// The work between two looks at the clock: about a millisecond.
const WORK_PER_LOOK: u64 = 1_000_000;

pub(super) struct Guard<'a> {
    pub limits: Limits,
    pub observer: &'a dyn Observer,
    started: ProcessTime,
}

impl<'a> Guard<'a> {
    pub fn start(limits: Limits, observer: &'a dyn Observer) -> Self {
        Self {
            limits: limits.affordable(),
            observer,
            started: ProcessTime::now(),
        }
    }

    pub fn must_stop(&self) -> bool {
        self.observer.cancelled() || self.started.elapsed() >= self.limits.time
    }

    /// Why [`Self::must_stop`] said so.
    pub fn reason(&self) -> Halt {
        if self.started.elapsed() >= self.limits.time {
            Halt::Limit(Limit::Time)
        } else {
            Halt::Cancelled
        }
    }

    /// Whether work that holds so many bytes may go on.
    pub fn check(&self, bytes: usize) -> Halting<()> {
        if self.must_stop() {
            Err(self.reason())
        } else if bytes > self.limits.memory {
            Err(Halt::Limit(Limit::Memory))
        } else {
            Ok(())
        }
    }
}

/// Counts work, and says when it is time to ask the guard.
#[derive(Default)]
pub(super) struct Meter {
    pub work: u64,
    next_look: u64,
}

impl Meter {
    #[inline(always)]
    pub fn add(&mut self, work: usize) {
        self.work += work as u64;
    }

    pub fn is_due(&mut self) -> bool {
        let due = self.work >= self.next_look;
        if due {
            self.next_look = self.work + WORK_PER_LOOK;
        }
        due
    }

    /// Asks the guard if it is time to.
    pub fn check(&mut self, guard: &Guard<'_>, bytes: usize) -> Halting<()> {
        if self.is_due() {
            guard.check(bytes)
        } else {
            Ok(())
        }
    }
}
