//! What to sample, and what came of it.

use super::{Census, CoverageOptions, Strategy, WeightFunction};
use crate::budget::Budget;
use crate::model::Suite;

/// Settings of [`Study::sample`](super::Study::sample).
#[derive(Clone, Debug)]
pub struct SampleOptions<'a> {
    /// How many configurations to give.
    pub size: Size,
    /// How to choose them.
    pub method: Method<'a>,
    /// The same seed and counted budget give the same configurations.
    pub seed: u64,
}

impl Default for SampleOptions<'_> {
    fn default() -> Self {
        Self {
            size: Size::Rows(500),
            method: Method::Search(Budget::default()),
            seed: 1,
        }
    }
}

/// How many configurations to give.
#[derive(Clone, Copy, Debug)]
pub enum Size {
    /// Exactly this many.
    Rows(usize),
    /// Round after round, until the coverage exceeds a share.
    Coverage {
        /// Between 0 and 1.
        share: f64,
        /// The configurations that each round adds.
        per_round: usize,
        /// How the coverage is measured.
        measure: CoverageOptions,
    },
}

/// How configurations are chosen.
#[derive(Clone, Copy, Debug)]
pub enum Method<'a> {
    /// A local search for the highest coverage. Once that is complete, it covers as much as it can
    /// of the next strength too. Rows are distinct as far as the model allows, most useful first.
    Search(Budget),
    /// Baital's rounds of random draws, each steered by what the earlier ones covered.
    Rounds(Rounds<'a>),
}

/// Settings of [`Method::Rounds`].
#[derive(Clone, Copy, Debug)]
pub struct Rounds<'a> {
    /// The most rounds to draw.
    pub count: usize,
    /// How a round learns from the earlier ones.
    pub strategy: Strategy,
    /// How that becomes a preference.
    pub weight_function: WeightFunction,
    /// Draw ten times as many, and keep the most useful.
    pub extra_samples: bool,
    /// Draw each configuration exactly in proportion to its weight; the first round is uniform.
    pub exact: bool,
    /// For a strategy that [needs one](Strategy::needs_census). Taken exactly unless given.
    pub census: Option<&'a Census>,
}

impl Rounds<'_> {
    /// The default [`count`](Self::count), and the most rounds of a search for a coverage.
    pub const COUNT: usize = 10;
}

impl Default for Rounds<'_> {
    fn default() -> Self {
        Self {
            count: Self::COUNT,
            strategy: Strategy::default(),
            weight_function: WeightFunction::default(),
            extra_samples: false,
            exact: false,
            census: None,
        }
    }
}

/// News of a round, which are numbered from 1.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Round {
    /// It is about to start.
    Started(usize),
    /// It has its configurations.
    Finished(usize),
}

/// Valid configurations.
#[derive(Clone, Debug)]
pub struct Samples {
    /// The rows.
    pub suite: Suite,
    /// `false` if the rounds ran out before the coverage that was asked for.
    pub is_reached: bool,
}
