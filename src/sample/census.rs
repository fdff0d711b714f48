//! How many possible combinations there are, in all and with each value.

use rand::SeedableRng;

use super::estimate::Draw;
use super::{Accuracy, Study};
use crate::bits::Bits;
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Diagnostic, Error, Result};
use crate::logic::{Cancel, Oracle, Tuple};
use crate::random::Rng;

/// The work up to which a count is quick: about fifteen seconds.
pub(super) const QUICK_WORK: f64 = 1.5e10;
/// The work past which an exact count is refused: some hours.
const MAX_WORK: f64 = 1e13;
/// The work of asking whether a tuple is possible.
const QUESTION_WORK: f64 = 400.0;
/// Random rows show most tuples to be possible at once. There is one for so many candidates, up to
/// a most.
const WITNESSES: (f64, f64) = (2000.0, 1024.0);
/// Draws that tell how many tuples those rows leave in doubt.
const TRIAL_DRAWS: usize = 20_000;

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
        let census = self.census_within(f64::INFINITY)?;
        census.ok_or_else(|| Error::Internal("an exact count was given up".into()))
    }

    /// Estimates each value's count.
    ///
    /// # Errors
    /// If cancelled.
    pub fn estimated_census(&self, accuracy: Accuracy, seed: u64) -> Result<Census> {
        if let Some(census) = self.census_of_table() {
            return Ok(census);
        }
        let (others, cancel) = (self.space_at(self.strength - 1), || self.cancelled());
        let mut rng = Rng::seed_from_u64(seed);
        let witnesses = self.witnesses()?;
        let mut oracle = Oracle::new(&self.problem, &cancel);
        let mut by_value = vec![0.0; others.width()];
        let mut tuple = Tuple::new();
        for &value in self.values() {
            let count = self.estimate(others.size(), accuracy, || {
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
        let by_value = match self.census_of_table() {
            Some(census) => census.by_value,
            None => match self.scan_possible::<true>(work)? {
                Some((_, by_value)) => by_value,
                None => return Ok(None),
            },
        };
        let total = by_value.iter().sum::<f64>() / self.strength as f64;
        self.possible.get_or_init(|| total.round() as u64);
        Ok(Some(Census { by_value }))
    }

    /// The exact number of possible tuples, if it is known or takes no more than this work.
    pub(super) fn possible_within(&self, work: f64) -> Result<Option<u64>> {
        if self.possible.get().is_none() {
            if self.strength <= 2 {
                self.census_within(work)?;
            } else if let Some((total, _)) = self.scan_possible::<false>(work)? {
                self.possible.get_or_init(|| total);
            }
        }
        Ok(self.possible.get().copied())
    }

    /// Up to strength 2, the table of conflicts says it all.
    fn census_of_table(&self) -> Option<Census> {
        if self.strength > 2 {
            return None;
        }
        let space = self.space();
        let mut by_value = vec![0.0; space.width()];
        for part in &space.parts {
            for &value in &part.scope.values {
                let mut partners = part.values.clone();
                partners.take_all(self.problem.rules.conflicts.of(value));
                let count = if self.strength == 1 {
                    1
                } else {
                    partners.size() - 1
                };
                by_value[value as usize] = count as f64;
            }
        }
        Some(Census { by_value })
    }

    fn scan_possible<const BY_VALUE: bool>(&self, allowed: f64) -> Result<Option<(u64, Vec<f64>)>> {
        let space = self.space();
        let mut work = space.scan_work() + space.size() / 2.0;
        if work > allowed {
            return Ok(None);
        }
        let witnesses = self.witnesses()?;
        let (mut rng, mut tuple) = (Rng::seed_from_u64(0), Tuple::new());
        let is_in_doubt = |_: &usize| {
            space.draw(&mut rng, &mut tuple)
                && !space.has_conflict(&tuple)
                && !witnesses.covers(&tuple)
        };
        let doubts = (0..TRIAL_DRAWS).filter(is_in_doubt).count() as f64 / TRIAL_DRAWS as f64;
        work += doubts * space.size() * QUESTION_WORK;
        if work > allowed {
            return Ok(None);
        }
        self.check_exact_work(work, "--preprocess-approximate and --cov-approximate")?;
        self.tally::<BY_VALUE>(&witnesses, true).map(Some)
    }

    pub(super) fn check_exact_work(&self, work: f64, flags: &str) -> Result<()> {
        if work > MAX_WORK {
            let size = self.space().size();
            let message = format!("{size:.1e} combinations are too many to count exactly");
            return Err(Diagnostic::new(message)
                .help(format!("estimate them with {flags}"))
                .into());
        }
        Ok(())
    }

    /// Valid rows that hold most possible tuples.
    pub(super) fn witnesses(&self) -> Result<Array> {
        let space = self.space();
        let count = (space.size() / WITNESSES.0).clamp(8.0, WITNESSES.1);
        let rows = super::rounds::balanced_rows(self, count as usize)?;
        Ok(Array::of(space.width(), rows.iter(), 0))
    }

    /// Counts the tuples that an array covers, and with `gaps` the possible ones that it does not.
    pub(super) fn tally<const BY_VALUE: bool>(
        &self,
        array: &Array,
        gaps: bool,
    ) -> Result<(u64, Vec<f64>)> {
        let cancel = || self.cancelled();
        let mut tallies = [Tally::<BY_VALUE> {
            oracle: gaps.then(|| Oracle::new(&self.problem, &cancel)),
            total: 0,
            by_value: vec![0; array.values()],
            cancel: &cancel,
            error: None,
        }];
        for scope in &self.problem.scopes {
            Scanner::new(&self.problem.rules, array, scope).scan(array, &mut tallies);
        }
        let [tally] = tallies;
        tally.error.map_or_else(|| self.unless_cancelled(), Err)?;
        let by_value = tally.by_value.into_iter().map(|count| count as f64);
        Ok((tally.total, by_value.collect()))
    }
}

struct Tally<'a, const BY_VALUE: bool> {
    /// Without one, gaps do not count.
    oracle: Option<Oracle<'a>>,
    total: u64,
    by_value: Vec<u64>,
    cancel: Cancel<'a>,
    error: Option<Error>,
}

impl<const BY_VALUE: bool> Sink for Tally<'_, BY_VALUE> {
    const WANTS_SOLE: bool = false;
    const WANTS_HELD: bool = true;

    fn gap(&mut self, tuple: &[u32]) {
        if self.is_possible(tuple) {
            self.held(&tuple[1..], &[1], tuple);
        }
    }

    #[inline(always)]
    fn held(&mut self, prefix: &[u32], bits: &[u64], values: &[u32]) {
        let count = bits.size() as u64;
        self.total += count;
        if BY_VALUE {
            (prefix.iter()).for_each(|&value| self.by_value[value as usize] += count);
            (bits.ones()).for_each(|bit| self.by_value[values[bit as usize] as usize] += 1);
        }
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        let answer = self.oracle.as_mut().map(|oracle| oracle.allows(prefix));
        let answer = answer.unwrap_or(Ok(false));
        answer
            .map_err(|error| self.error = Some(error))
            .unwrap_or(false)
    }

    fn is_done(&mut self) -> bool {
        self.error.is_some() || (self.cancel)()
    }
}
