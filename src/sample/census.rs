//! How many possible combinations there are, in all and with each value.

use rand::SeedableRng;

use super::{Accuracy, Study};
use crate::error::{Diagnostic, Error, Result};
use crate::logic::{Oracle, Tuple};
use crate::partial::Draw;
use crate::random::Rng;

/// The work up to which a count is quick: about fifteen seconds.
pub(super) const QUICK_WORK: f64 = 1.5e10;
/// The work past which an exact count is refused: some hours.
pub(super) const MAX_WORK: f64 = 1e13;

/// For each value, the number of possible combinations that hold it.
#[derive(Clone, Debug)]
pub struct Census {
    pub(super) by_value: Vec<f64>,
}

impl Study<'_> {
    /// Counts exactly.
    ///
    /// # Errors
    /// If that is past the limit, or cancelled.
    pub fn exact_census(&self) -> Result<Census> {
        let census = self.census_within(MAX_WORK)?;
        census.ok_or_else(|| self.too_many("--preprocess-approximate and --cov-approximate"))
    }

    /// Estimates each value's count.
    ///
    /// # Errors
    /// If cancelled.
    pub fn estimated_census(&self, accuracy: Accuracy, seed: u64) -> Result<Census> {
        // The table of conflicts says it all.
        if self.strength <= 2 {
            return self.exact_census();
        }
        let (others, cancel) = (self.space_at(self.strength - 1), || self.cancelled());
        let mut rng = Rng::seed_from_u64(seed);
        let witnesses = self.space().witnesses(&cancel)?;
        let mut oracle = Oracle::new(&self.problem, &cancel);
        let mut by_value = vec![0.0; others.width()];
        let mut tuple = Tuple::new();
        for &value in self.values() {
            let count = accuracy.estimate(others.size(), &cancel, || {
                let is_new = others.draw(&mut rng, &mut tuple) && !tuple.contains(&value);
                tuple.push(value);
                let is_possible = is_new
                    && !others.has_conflict(&tuple)
                    && (witnesses.covers(&tuple) || oracle.allows(&tuple)?);
                Ok(if is_possible { Draw::Hit } else { Draw::Miss })
            })?;
            // Zero would say that the value is dead.
            by_value[value as usize] = count.value.max(1.0);
        }
        Ok(Census { by_value })
    }

    /// The exact census, if it takes no more than this work.
    pub(super) fn census_within(&self, work: f64) -> Result<Option<Census>> {
        let tally = self.space().census_within(work, &|| self.cancelled())?;
        Ok(tally.map(|tally| {
            self.possible.get_or_init(|| tally.total);
            Census {
                by_value: tally.by_value,
            }
        }))
    }

    /// The exact number of possible tuples, if it is known or takes no more than this work.
    pub(super) fn possible_within(&self, work: f64) -> Result<Option<u64>> {
        if self.possible.get().is_none()
            && let Some(total) = self.space().possible_within(work, &|| self.cancelled())?
        {
            self.possible.get_or_init(|| total);
        }
        Ok(self.possible.get().copied())
    }

    /// The refusal of a count that takes more than [`MAX_WORK`].
    pub(super) fn too_many(&self, flags: &str) -> Error {
        let size = self.space().size();
        let message = format!("{size:.1e} combinations are too many to count exactly");
        let help = format!("estimate them with {flags}");
        Diagnostic::new(message).help(help).into()
    }
}
