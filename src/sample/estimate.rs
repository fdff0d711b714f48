//! Counts from random draws, with their intervals.
//!
//! Draws go on until enough of them have hit, so the relative error holds however rare hits are.

use super::Study;
use crate::cover::Array;
use crate::error::{Diagnostic, Result};
use crate::logic::{Oracle, Tuple};
use crate::partial::FirstHolders;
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
}

impl Default for Accuracy {
    /// Both are 0.05.
    fn default() -> Self {
        Self {
            epsilon: 0.05,
            delta: 0.05,
        }
    }
}

impl Accuracy {
    /// # Errors
    /// Unless both lie between 0 and 1 and can be met by a thousand million hits.
    pub fn new(epsilon: f64, delta: f64) -> Result<Self> {
        let accuracy = Self { epsilon, delta };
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

    /// A coverage rests on two counts, and each can err to either side.
    fn log_odds(self) -> f64 {
        libm::log(4.0 / self.delta)
    }

    /// By Chernoff's bound, this many hits keep a count within half of epsilon.
    pub(super) fn hits(self) -> f64 {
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
    pub(super) fn exact(value: f64) -> Self {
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

    pub(super) fn map(self, change: impl Fn(f64) -> f64) -> Self {
        Self {
            value: change(self.value),
            low: change(self.low),
            high: change(self.high),
        }
    }
}

/// What a draw met.
pub(super) enum Draw {
    Hit,
    /// No hit, but it counts towards the end as one does.
    Known,
    Miss,
}

impl Study<'_> {
    /// How many of a draw's equally likely outcomes are hits.
    pub(super) fn estimate(
        &self,
        outcomes: f64,
        accuracy: Accuracy,
        mut draw: impl FnMut() -> Result<Draw>,
    ) -> Result<Figure> {
        if outcomes < 1.0 {
            return Ok(Figure::exact(0.0));
        }
        let (enough, most) = (accuracy.hits() as u64, accuracy.hits() * DRAWS_PER_HIT);
        let (mut hits, mut known, mut draws) = (0, 0, 0u64);
        while hits + known < enough && draws < most as u64 {
            if draws.is_multiple_of(DRAWS_PER_LOOK) {
                self.unless_cancelled()?;
            }
            draws += 1;
            match draw()? {
                Draw::Hit => hits += 1,
                Draw::Known => known += 1,
                Draw::Miss => {}
            }
        }
        let (hits, odds) = (hits as f64, accuracy.log_odds());
        let scaled = |hits: f64| (hits / draws as f64).clamp(0.0, 1.0) * outcomes;
        Ok(Figure {
            value: scaled(hits).round(),
            low: scaled(hits - (2.0 * odds * hits).sqrt()).floor(),
            high: scaled(hits + odds + (odds * (2.0 * hits + odds)).sqrt()).ceil(),
        })
    }

    pub(super) fn estimate_covered(
        &self,
        array: &Array,
        accuracy: Accuracy,
        rng: &mut Rng,
    ) -> Result<Figure> {
        let space = self.space();
        let mut holders = FirstHolders::new(&space, array);
        self.estimate(holders.outcomes, accuracy, || {
            Ok(holders.draw(rng).map_or(Draw::Miss, |_| Draw::Hit))
        })
    }

    /// The possible tuples that an array lacks. The error is relative to all possible ones.
    pub(super) fn estimate_missing(
        &self,
        array: &Array,
        accuracy: Accuracy,
        rng: &mut Rng,
    ) -> Result<Figure> {
        let (space, cancel) = (self.space(), || self.cancelled());
        let mut oracle = Oracle::new(&self.problem, &cancel);
        let mut tuple = Tuple::new();
        self.estimate(space.size(), accuracy, || {
            Ok(
                if !space.draw(rng, &mut tuple) || space.has_conflict(&tuple) {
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
