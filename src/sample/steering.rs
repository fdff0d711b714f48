//! From what the samples so far cover to the preference for each value in the next round.
//!
//! The formulas are Baital's. They compare the two values of a variable; with more values, each is
//! compared with the mean of the others.

use rustc_hash::FxHashMap;

use super::census::MAX_WORK;
use super::{Rounds, Study};
use crate::bits::Bits;
use crate::cover::Array;
use crate::error::Result;
use crate::limits::tuple_count;
use crate::lists::Lists;
use crate::logic::Tuple;
use crate::partial::{preferences, relative_lead};
use crate::random::Rng;

/// The strategies that estimate draw this many tuples for each parameter and each setting of
/// `strength` switches.
const PROBES_PER_PARAMETER: usize = 25;
/// No more tuples than this are kept in memory.
const MAX_PROBES: usize = 4_000_000;
/// The work that the strategies that count spend on a tuple, in all rounds together.
const WORK_PER_COUNTED: f64 = 10.0;

/// How well a value is covered. Baital numbers these from 1 to 5.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Strategy {
    /// The covered combinations that hold it, out of the possible ones.
    CountedOfPossible,
    /// The covered combinations that hold it, out of all, rules aside.
    CountedOfAll,
    /// As the first, but the covered ones are estimated.
    EstimatedOfPossible,
    /// As the second, but the covered ones are estimated.
    EstimatedOfAll,
    /// The samples that hold it. This needs no weight function.
    #[default]
    Frequency,
}

impl Strategy {
    /// In Baital's order.
    pub const ALL: [Self; 5] = [
        Self::CountedOfPossible,
        Self::CountedOfAll,
        Self::EstimatedOfPossible,
        Self::EstimatedOfAll,
        Self::Frequency,
    ];

    /// Whether it uses a [`Census`](super::Census).
    pub fn needs_census(self) -> bool {
        matches!(self, Self::CountedOfPossible | Self::EstimatedOfPossible)
    }
}

/// How a value's lead `d` in coverage, from -1 to 1, lowers its preference from one half. Baital
/// numbers these from 1 to 7.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum WeightFunction {
    /// `0.49 d`
    Linear,
    /// `0.49 sqrt(d)`
    #[default]
    SquareRoot,
    /// `0.49 d^2`
    Square,
    /// `0.49 exp(1 - 1/d)`
    Exponential,
    /// `tanh(3 d) / 2`
    Tanh,
    /// `0.49 cbrt(d)`
    CubeRoot,
    /// `0.49 d` over the sum of both coverages.
    Relative,
}

impl WeightFunction {
    /// In Baital's order.
    pub const ALL: [Self; 7] = [
        Self::Linear,
        Self::SquareRoot,
        Self::Square,
        Self::Exponential,
        Self::Tanh,
        Self::CubeRoot,
        Self::Relative,
    ];

    fn shift(self, own: f64, others: f64) -> f64 {
        let lead = (own - others).abs();
        match self {
            Self::Linear => 0.49 * lead,
            Self::SquareRoot => 0.49 * lead.sqrt(),
            Self::Square => 0.49 * lead * lead,
            Self::Exponential => 0.49 * libm::exp(1.0 - 1.0 / lead),
            Self::Tanh => libm::tanh(3.0 * lead) / 2.0,
            Self::CubeRoot => 0.49 * libm::cbrt(lead),
            Self::Relative => relative_lead(own, others),
        }
    }
}

pub(super) struct Steering<'a> {
    study: &'a Study<'a>,
    strategy: Strategy,
    function: WeightFunction,
    /// By value, the number out of which its coverage is taken.
    wholes: Vec<f64>,
    probes: Lists<u32>,
}

impl<'a> Steering<'a> {
    pub fn new(study: &'a Study<'a>, rounds: &Rounds<'_>, rng: &mut Rng) -> Result<Self> {
        use Strategy::{CountedOfAll, CountedOfPossible, EstimatedOfAll, EstimatedOfPossible};
        let (strategy, width) = (rounds.strategy, study.problem.layout().values());
        let wholes = match (strategy, rounds.census) {
            (Strategy::Frequency, _) => vec![1.0; width],
            (CountedOfAll | EstimatedOfAll, _) => tuples_through_values(study),
            (_, Some(census)) if census.by_value.len() == width => census.by_value.clone(),
            _ => study.exact_census()?.by_value,
        };
        let mut probes = Lists::default();
        if matches!(strategy, CountedOfPossible | CountedOfAll) {
            if study.space().size() * WORK_PER_COUNTED > MAX_WORK {
                return Err(study.too_many("--strategy 3 or 4"));
            }
        } else if matches!(strategy, EstimatedOfPossible | EstimatedOfAll) {
            probes = study.probes(PROBES_PER_PARAMETER * study.model.covered().count(), rng);
        }
        let function = match strategy {
            Strategy::Frequency => WeightFunction::Relative,
            _ => rounds.weight_function,
        };
        Ok(Self {
            study,
            strategy,
            function,
            wholes,
            probes,
        })
    }

    /// By value. Only the ratios within a column matter.
    pub fn preferences(&self, samples: &Array) -> Result<Vec<f64>> {
        let counts = self.counts(samples)?;
        let share = |value: u32| counts[value as usize] / self.wholes[value as usize].max(1.0);
        let shift = |own, others| self.function.shift(own, others);
        Ok(preferences(
            &self.study.problem,
            self.study.values(),
            share,
            shift,
        ))
    }

    fn counts(&self, samples: &Array) -> Result<Vec<f64>> {
        let values = 0..samples.values() as u32;
        Ok(match self.strategy {
            Strategy::Frequency => values.map(|it| samples.holders(it).size() as f64).collect(),
            Strategy::CountedOfPossible | Strategy::CountedOfAll => {
                let cancel = || self.study.cancelled();
                self.study
                    .space()
                    .tally::<true, false>(samples, &cancel)?
                    .by_value
            }
            Strategy::EstimatedOfPossible | Strategy::EstimatedOfAll => {
                // By value: the probes that hold it, and the covered ones among them.
                let mut tallies = vec![(0u32, 0u32); samples.values()];
                for probe in self.probes.iter() {
                    let is_covered = u32::from(samples.covers(probe));
                    for &value in probe {
                        tallies[value as usize].0 += 1;
                        tallies[value as usize].1 += is_covered;
                    }
                }
                let scaled = |((drawn, covered), all): ((u32, u32), f64)| {
                    all * f64::from(covered) / f64::from(drawn.max(1))
                };
                let all = tuples_through_values(self.study);
                tallies.into_iter().zip(all).map(scaled).collect()
            }
        })
    }
}

/// By value, the combinations of it with other live values, possible or not.
fn tuples_through_values(study: &Study<'_>) -> Vec<f64> {
    let space = study.space();
    let mut counts = vec![0.0; space.width()];
    let mut by_size = FxHashMap::default();
    for part in &space.parts {
        for (column, values) in part.columns.iter().enumerate() {
            let others = (part.columns.iter().enumerate()).filter(|&(other, _)| other != column);
            let sizes = others.map(|(_, values)| values.len());
            let count = *(by_size.entry(values.len()))
                .or_insert_with(|| tuple_count(sizes, study.strength - 1));
            (values.iter()).for_each(|&value| counts[value as usize] = count);
        }
    }
    counts
}

impl Study<'_> {
    /// Random tuples, possible or not: this many for each setting of `strength` switches.
    pub(super) fn probes(&self, count: usize, rng: &mut Rng) -> Lists<u32> {
        let (space, mut tuple, mut probes) = (self.space(), Tuple::new(), Lists::default());
        for _ in 0..count.saturating_mul(1 << self.strength).min(MAX_PROBES) {
            if space.draw(rng, &mut tuple) {
                probes.push(&tuple);
            }
        }
        probes
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::Problem;
    use crate::model::model_of;

    #[test]
    fn weight_functions_follow_their_formulas_and_mirror_each_other() {
        // A lead of one quarter, with coverages that add up to three quarters.
        let expected = [
            0.3775, 0.255, 0.469_375, 0.475_604, 0.182_426, 0.191_319, 0.336_667,
        ];
        let problem = Problem::unreduced(&model_of(&[2], &[]), 1, &|| false).unwrap();
        for (function, expected) in WeightFunction::ALL.into_iter().zip(expected) {
            for (shares, expected) in [([0.5, 0.25], expected), ([0.0; 2], 0.5), ([1.0, 0.0], 0.01)]
            {
                let share = |value| shares[value as usize];
                let found = preferences(&problem, &[0, 1], share, |a, b| function.shift(a, b));
                assert!((found[0] - expected).abs() < 1e-6);
                assert!((found[1] + expected - 1.0).abs() < 1e-6);
            }
        }
    }
}
