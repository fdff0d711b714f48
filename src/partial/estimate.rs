//! Counts from random draws, with their intervals.
//!
//! Draws go on until enough of them have hit, so the relative error holds however rare hits are.

use super::space::{FirstHolders, Space};
use crate::cover::Array;
use crate::error::{Diagnostic, Error, Result};
use crate::logic::{Cancel, Oracle, Tuple};
use crate::random::Rng;

/// An accuracy that needs more hits is refused.
const MAX_HITS: f64 = 1e9;
/// With rarer hits than one in this many, the draws end early and the interval is wider.
const DRAWS_PER_HIT: f64 = 2000.0;
/// Draws between two questions to the observer.
const DRAWS_PER_LOOK: u64 = 1024;

/// An estimate is within a factor `1 ± epsilon` of the truth, except with probability `delta`.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Accuracy {
    epsilon: f64,
    delta: f64,
    most_draws: f64,
}

impl Default for Accuracy {
    /// Both are 0.05.
    fn default() -> Self {
        Self {
            epsilon: 0.05,
            delta: 0.05,
            most_draws: f64::INFINITY,
        }
    }
}

impl Accuracy {
    /// # Errors
    /// Unless both lie between 0 and 1 and can be met by a thousand million hits.
    pub fn new(epsilon: f64, delta: f64) -> Result<Self> {
        let accuracy = Self {
            epsilon,
            delta,
            ..Self::default()
        };
        let fault = if ![epsilon, delta].iter().all(|&it| it > 0.0 && it < 1.0) {
            "must lie between 0 and 1"
        } else if accuracy.hits() > MAX_HITS {
            "would take too many draws; choose a larger epsilon"
        } else {
            return Ok(accuracy);
        };
        Err(Diagnostic::new(format!("epsilon {epsilon} and delta {delta} {fault}")).into())
    }

    /// The chance that an interval misses the truth is at most this.
    pub fn delta(self) -> f64 {
        self.delta
    }

    /// The same, but with a wider interval if it would take more draws than these.
    pub(crate) fn within(self, most_draws: f64) -> Self {
        Self { most_draws, ..self }
    }

    /// A coverage rests on two counts, and each can err to either side.
    fn log_odds(self) -> f64 {
        libm::log(4.0 / self.delta)
    }

    /// By Chernoff's bound, this many hits keep a count within half of epsilon.
    pub(crate) fn hits(self) -> f64 {
        (12.0 * self.log_odds() / (self.epsilon * self.epsilon)).ceil()
    }
}

/// A number, with the interval in which it lies if it is an estimate.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Figure {
    /// The number.
    pub value: f64,
    /// The lower end.
    pub low: f64,
    /// The upper end.
    pub high: f64,
}

impl Figure {
    fn exact(value: f64) -> Self {
        Self {
            value,
            low: value,
            high: value,
        }
    }

    /// Whether it is no estimate.
    pub fn is_exact(&self) -> bool {
        self.low >= self.high
    }

    fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self {
            value: change(self.value),
            low: change(self.low),
            high: change(self.high),
        }
    }
}

/// What a draw met.
pub(crate) enum Draw {
    Hit,
    /// No hit, but it counts towards the end as one does.
    Known,
    Miss,
}

impl Accuracy {
    /// How many of a draw's equally likely outcomes are hits.
    pub(crate) fn estimate(
        self,
        outcomes: f64,
        cancel: Cancel<'_>,
        mut draw: impl FnMut() -> Result<Draw>,
    ) -> Result<Figure> {
        if outcomes < 1.0 {
            return Ok(Figure::exact(0.0));
        }
        let (enough, most) = (
            self.hits() as u64,
            self.most_draws.min(self.hits() * DRAWS_PER_HIT),
        );
        let (mut hits, mut known, mut draws) = (0, 0, 0u64);
        while hits + known < enough && draws < most as u64 {
            if draws.is_multiple_of(DRAWS_PER_LOOK) && cancel() {
                return Err(Error::Cancelled);
            }
            draws += 1;
            match draw()? {
                Draw::Hit => hits += 1,
                Draw::Known => known += 1,
                Draw::Miss => {}
            }
        }
        let (hits, odds) = (hits as f64, self.log_odds());
        let scaled = |hits: f64| (hits / draws as f64).clamp(0.0, 1.0) * outcomes;
        Ok(Figure {
            value: scaled(hits).round(),
            low: scaled(hits - (2.0 * odds * hits).sqrt()).floor(),
            high: scaled(hits + odds + (odds * (2.0 * hits + odds)).sqrt()).ceil(),
        })
    }
}

/// What an array covers, out of what.
pub(crate) struct Figures {
    pub covered: Figure,
    pub possible: Figure,
    pub share: Figure,
}

impl Space<'_> {
    /// The tuples that an array covers: counted if that takes no more work than is `allowed`.
    pub fn covered_within(
        &self,
        array: &Array,
        allowed: f64,
        accuracy: Accuracy,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<Figure> {
        if self.counting_work(array.len()) <= allowed {
            return Ok(Figure::exact(self.covered(array, cancel)? as f64));
        }
        let mut holders = FirstHolders::new(self, array);
        accuracy.estimate(holders.outcomes, cancel, || {
            Ok(holders.draw(rng).map_or(Draw::Miss, |_| Draw::Hit))
        })
    }

    /// The possible tuples that an array lacks. The error is relative to all possible ones.
    pub fn estimate_missing(
        &self,
        array: &Array,
        accuracy: Accuracy,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<Figure> {
        let (mut oracle, mut tuple) = (Oracle::new(self.problem, cancel), Tuple::new());
        accuracy.estimate(self.size(), cancel, || {
            Ok(
                if !self.draw(rng, &mut tuple) || self.has_conflict(&tuple) {
                    Draw::Miss
                } else if array.covers(&tuple) {
                    Draw::Known
                } else if oracle.allows(&tuple)? {
                    Draw::Hit
                } else {
                    Draw::Miss
                },
            )
        })
    }
}

impl Figures {
    /// `missing` is asked for an estimate if the possible tuples are not known, or if it says more.
    pub fn new(
        mut covered: Figure,
        possible: Option<u64>,
        missing: impl FnOnce() -> Result<Figure>,
    ) -> Result<Self> {
        let Some(possible) = possible.map(|it| it as f64) else {
            return Ok(Self::of_parts(covered, missing()?));
        };
        // The smaller of two parts is the better one to estimate.
        if !covered.is_exact() && 2.0 * covered.value > possible {
            let missing = missing()?;
            covered = Figure {
                value: possible - missing.value,
                low: possible - missing.high,
                high: possible - missing.low,
            };
        }
        let covered = covered.map(|covered| covered.clamp(0.0, possible));
        Ok(Self {
            covered,
            possible: Figure::exact(possible),
            share: covered.map(|covered| ratio(covered, possible)),
        })
    }

    fn of_parts(covered: Figure, missing: Figure) -> Self {
        let possible = Figure {
            value: covered.value + missing.value,
            low: covered.low + missing.low,
            high: covered.high + missing.high,
        };
        let share = Figure {
            value: ratio(covered.value, possible.value),
            low: ratio(covered.low, covered.low + missing.high),
            high: ratio(covered.high, covered.high + missing.low),
        };
        Self {
            covered,
            possible,
            share,
        }
    }
}

/// With nothing to cover, all is covered.
fn ratio(part: f64, whole: f64) -> f64 {
    if whole > 0.0 { part / whole } else { 1.0 }
}
