//! The coverage of given configurations: exact where that is quick, else estimated.

use rand::SeedableRng;

use super::census::{MAX_WORK, QUICK_WORK};
use super::{Accuracy, Figure, Size, Study};
use crate::bits::BitMatrix;
use crate::cover::Array;
use crate::error::Result;
use crate::model::Suite;
use crate::partial::Figures;
use crate::random::Rng;

/// The work for each hit of an estimate. A count that costs less is made exactly.
const WORK_PER_HIT: f64 = 300.0;

/// Settings of [`Study::coverage`].
#[derive(Clone, Copy, Debug, Default)]
pub struct CoverageOptions {
    /// What to count exactly.
    pub precision: Precision,
    /// How good the estimates must be.
    pub accuracy: Accuracy,
    /// Leave out the number of possible combinations, and so the share.
    pub only_covered: bool,
    /// The seed of the estimates.
    pub seed: u64,
}

/// What to count exactly.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// Everything.
    Exact,
    /// What takes no more than some seconds.
    #[default]
    Quick,
    /// Only what takes less than its estimate would.
    Approximate,
}

/// What some configurations cover.
#[derive(Clone, Debug)]
pub struct Coverage {
    /// The combinations that the valid rows hold.
    pub covered: Figure,
    /// The combinations that any valid row holds.
    pub possible: Option<Figure>,
    /// The first over the second, from 0 to 1.
    pub share: Option<Figure>,
    /// The positions of the rows that break the rules, and count for nothing.
    pub invalid_rows: Vec<usize>,
}

impl Study<'_> {
    /// Measures a suite. A number of possible combinations that an exact [`Census`](super::Census)
    /// of this study has found is used again.
    ///
    /// # Errors
    /// If the rows do not suit the model, an exact count is past the limit, or it is cancelled.
    pub fn coverage(&self, suite: &Suite, options: &CoverageOptions) -> Result<Coverage> {
        let (rows, invalid_rows) = self.completed(suite, &|| self.cancelled())?;
        let coverage = self.measure(&rows, options)?;
        Ok(Coverage {
            invalid_rows,
            ..coverage
        })
    }

    /// Whether a size in terms of coverage has been reached.
    pub(super) fn exceeds(&self, rows: &BitMatrix, size: Size) -> Result<bool> {
        let Size::Coverage { share, measure, .. } = size else {
            return Ok(false);
        };
        let options = CoverageOptions {
            only_covered: false,
            ..measure
        };
        let reached = self.measure(rows, &options)?.share;
        Ok(reached.is_some_and(|reached| reached.value > share))
    }

    fn measure(&self, rows: &BitMatrix, options: &CoverageOptions) -> Result<Coverage> {
        let space = self.space();
        let array = Array::of(space.width(), rows.iter(), 0);
        let mut rng = Rng::seed_from_u64(options.seed);
        let estimate_work = options.accuracy.hits() * WORK_PER_HIT;
        let allowed = match options.precision {
            Precision::Exact => MAX_WORK,
            Precision::Quick => estimate_work.max(QUICK_WORK),
            Precision::Approximate => estimate_work,
        };
        let is_demanded = options.precision == Precision::Exact;
        let (accuracy, cancel) = (options.accuracy, || self.cancelled());
        if is_demanded && space.counting_work(rows.len()) > allowed {
            return Err(self.too_many("--cov-approximate"));
        }
        let mut coverage = Coverage {
            covered: space.covered_within(&array, allowed, accuracy, &mut rng, &cancel)?,
            possible: None,
            share: None,
            invalid_rows: Vec::new(),
        };
        if !options.only_covered {
            let possible = self.possible_within(allowed)?;
            if is_demanded && possible.is_none() {
                return Err(self.too_many("--cov-approximate"));
            }
            let missing = || space.estimate_missing(&array, accuracy, &mut rng, &cancel);
            let figures = Figures::new(coverage.covered, possible, missing)?;
            coverage.covered = figures.covered;
            (coverage.possible, coverage.share) = (Some(figures.possible), Some(figures.share));
        }
        Ok(coverage)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::formats::models::{ReadOptions, parse_model};
    use crate::sample::{Method, Rounds, SampleOptions};

    #[test]
    fn estimates_keep_their_epsilon_and_delta() {
        const SEEDS: u64 = 40;
        let text = "p cnf 12 5\n1 2 3 0\n-1 -4 0\n5 -6 7 0\n-2 -8 -9 0\n10 0\n";
        let model = parse_model(&crate::Source::new("m", text), &ReadOptions::default()).unwrap();
        let accuracy = Accuracy::new(0.3, 0.2).unwrap();
        // Few rows are drawn from, and many are met by uniform draws.
        for (strength, rows) in [(4, 5), (4, 40), (5, 9), (6, 70)] {
            let study = Study::new(&model, Some(strength), &()).unwrap();
            let options = SampleOptions {
                size: Size::Rows(rows),
                method: Method::Rounds(Rounds::default()),
                seed: 1,
            };
            let suite = study.sample(&options, &|_| {}).unwrap().suite;
            let exact = study.coverage(&suite, &CoverageOptions::default()).unwrap();
            let rows = study.completed(&suite, &|| false).unwrap().0;
            let array = Array::of(study.space().width(), rows.iter(), 0);
            let (covered, possible) = (exact.covered.value, exact.possible.unwrap().value);
            let is_wrong = |&seed: &u64| {
                let rng = &mut Rng::seed_from_u64(seed);
                let (space, never) = (study.space(), || false);
                let held = space
                    .covered_within(&array, 0.0, accuracy, rng, &never)
                    .unwrap();
                let missing = space
                    .estimate_missing(&array, accuracy, rng, &never)
                    .unwrap();
                let share = held.value / (held.value + missing.value);
                (held.value / covered - 1.0).abs() > 0.3
                    || (share * possible / covered - 1.0).abs() > 0.3
                    || !(held.low..=held.high).contains(&covered)
                    || !(missing.low..=missing.high).contains(&(possible - covered))
            };
            let wrong = (0..SEEDS).filter(is_wrong).count();
            assert!(
                wrong as f64 <= 0.2 * SEEDS as f64,
                "{wrong} at strength {strength}"
            );
        }
    }
}
