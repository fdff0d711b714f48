//! How much a move may lose, as a run goes on.

use std::sync::LazyLock;

use rand::SeedableRng;
use rand::seq::SliceRandom;

use crate::random::{Rng, below};

/// The first temperature of drafted moves, as a share of the square root of their typical loss.
const DRAFTED_HEAT: f64 = 0.3;
/// That of moves that are looked up, as a share of their typical loss itself. They are many enough
/// to melt the rows and order them again.
const LOOKED_UP_HEAT: f64 = 0.11;
/// For this share of the run they first have this share of the heat, which polishes a good start.
const POLISH: (f64, f64) = (0.2, 0.45);
/// A run of fewer sweeps through all cells starts cooler, as it has no time to recover.
const SWEEPS_FOR_FULL_HEAT: f64 = 100.0;
/// Looking up leaves room for this many times the sweeps.
const LOOKED_UP_SWEEPS: f64 = 10.0;
/// The typical loss is a running mean over about this many moves.
const MEMORY: f64 = 256.0;

/// Quantiles of the exponential distribution in a random order, which spare each move a logarithm.
static LUCKS: LazyLock<[f64; QUANTILES]> = LazyLock::new(|| {
    let mut lucks = std::array::from_fn(|at| -libm::log((at as f64 + 0.5) / QUANTILES as f64));
    lucks.shuffle(&mut Rng::seed_from_u64(0));
    lucks
});
const QUANTILES: usize = 1024;

pub(super) struct Heat {
    lucks: &'static [f64; QUANTILES],
    is_looked_up: bool,
    /// The share of the full heat that the run has time for.
    share: f64,
    /// The worth of about one tuple.
    unit: f64,
    typical_loss: f64,
    temperature: f64,
}

impl Heat {
    /// For a run with room for so many sweeps of drafted moves.
    pub fn new(unit: f64, sweeps: f64, is_looked_up: bool) -> Self {
        let sweeps = sweeps * if is_looked_up { LOOKED_UP_SWEEPS } else { 1.0 };
        Self {
            lucks: &LUCKS,
            is_looked_up,
            share: (sweeps / SWEEPS_FOR_FULL_HEAT).min(1.0),
            unit,
            typical_loss: unit,
            temperature: 0.0,
        }
    }

    /// Sets the temperature for when this share of the run is left.
    pub fn cool(&mut self, left: f64) {
        let melting = left / (1.0 - POLISH.0);
        let full = if !self.is_looked_up {
            DRAFTED_HEAT * libm::sqrt(self.typical_loss * self.unit) * left
        } else if melting > 1.0 {
            LOOKED_UP_HEAT * self.typical_loss * POLISH.1
        } else {
            LOOKED_UP_HEAT * self.typical_loss * melting
        };
        self.temperature = self.share * full;
    }

    /// Takes note of what a move would have gained.
    pub fn note(&mut self, gain: i64) {
        if gain < 0 {
            self.typical_loss += (-gain as f64 - self.typical_loss) / MEMORY;
        }
    }

    /// A move's luck. The numbers after it serve for further moves.
    pub fn luck(rng: &mut Rng) -> usize {
        below(rng, QUANTILES)
    }

    /// The least gain at which a move is taken.
    #[inline]
    pub fn least_gain(&self, luck: usize) -> i64 {
        -(self.temperature * self.lucks[luck % QUANTILES]) as i64
    }
}
