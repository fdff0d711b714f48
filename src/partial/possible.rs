//! The exact number of possible tuples, without a complete array.
//!
//! Columns that no rules link combine freely, so the counts of each *cluster* of linked columns
//! multiply as polynomials do. Within a cluster the table of conflicts settles the pairs. For longer
//! tuples, random rows show most to be possible, and the rest are put to the rules.

use rand::SeedableRng;

use super::space::{Part, Space};
use super::tally::Tally;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::cover::Array;
use crate::error::Result;
use crate::logic::{Cancel, Scope, Tuple};
use crate::random::Rng;

/// The work of asking whether a tuple is possible.
const QUESTION_WORK: f64 = 400.0;
/// One random row for so many candidates, between a least and a most.
const CANDIDATES_PER_WITNESS: f64 = 2000.0;
const WITNESSES: (f64, f64) = (8.0, 1024.0);
/// The most draws that tell how many tuples those rows leave in doubt.
const TRIAL_DRAWS: f64 = 20_000.0;
/// Up to here a float holds every whole number.
const MAX_EXACT: f64 = (1u64 << f64::MANTISSA_DIGITS) as f64;

/// A number of tuples that is known, or that takes a scan.
enum Term<'a> {
    Known(f64),
    Scan(Space<'a>),
}

impl<'a> Space<'a> {
    /// The number of possible tuples, unless that takes more work than is `allowed`.
    pub fn possible_within(&self, allowed: f64, cancel: Cancel<'_>) -> Result<Option<u64>> {
        if self.size() > MAX_EXACT {
            return Ok(None);
        }
        let (alone, sharing): (Vec<&Part>, Vec<&Part>) =
            self.parts.iter().partition(|part| part.earlier.is_empty());
        let factors: Vec<_> = alone.iter().map(|part| self.factors(part)).collect();
        let scanned = factors
            .iter()
            .flatten()
            .flatten()
            .filter_map(|term| match term {
                Term::Known(_) => None,
                Term::Scan(space) => Some(space),
            });
        let scanned = scanned.chain((!sharing.is_empty()).then_some(self));
        let Some(witnesses) = self.witnesses_for(&scanned.collect::<Vec<_>>(), allowed, cancel)?
        else {
            return Ok(None);
        };
        let shared = self.tally_of::<false, true>(sharing.into_iter(), &witnesses, cancel)?;
        let mut total = shared.total;
        for (part, factors) in alone.iter().zip(factors) {
            // By length. No term of the last entry exceeds that entry, so it is exact.
            let mut product = vec![0.0; part.scope.strength + 1];
            product[0] = 1.0;
            for factor in factors {
                let before = product.clone();
                for (length, term) in (1..).zip(factor) {
                    let count = match term {
                        Term::Known(count) => count,
                        Term::Scan(it) => it.tally::<false, true>(&witnesses, cancel)?.total as f64,
                    };
                    let longer = product[length..].iter_mut().zip(&before);
                    longer.for_each(|(sum, shorter)| *sum += shorter * count);
                }
            }
            total += product[part.scope.strength] as u64;
        }
        Ok(Some(total))
    }

    /// The possible tuples by value, unless that takes more work than is `allowed`.
    pub fn census_within(&self, allowed: f64, cancel: Cancel<'_>) -> Result<Option<Tally>> {
        if let [part] = &self.parts[..]
            && part.scope.strength <= 2
        {
            let mut by_value = vec![0.0; self.width()];
            for &value in &part.scope.values {
                by_value[value as usize] = match part.scope.strength {
                    1 => 1.0,
                    _ => self.partners(value, &part.values),
                };
            }
            let total = by_value.iter().sum::<f64>() as u64 / part.scope.strength as u64;
            return Ok(Some(Tally { total, by_value }));
        }
        let witnesses = self.witnesses_for(&[self], allowed, cancel)?;
        (witnesses.map(|rows| self.tally::<true, true>(&rows, cancel))).transpose()
    }

    /// Valid rows that hold most possible tuples.
    pub fn witnesses(&self, cancel: Cancel<'_>) -> Result<Array> {
        self.witnesses_among(self.size(), cancel)
    }

    fn witnesses_among(&self, candidates: f64, cancel: Cancel<'_>) -> Result<Array> {
        let count = (candidates / CANDIDATES_PER_WITNESS).clamp(WITNESSES.0, WITNESSES.1);
        let mut rows = BitMatrix::new(0, self.width());
        self.add_balanced_rows(
            &mut rows,
            count as usize,
            &mut Rng::seed_from_u64(0),
            cancel,
        )?;
        Ok(Array::of(self.width(), rows.iter(), 0))
    }

    /// Witnesses with which to scan these spaces, unless that takes more work than is `allowed`.
    fn witnesses_for(
        &self,
        spaces: &[&Space<'_>],
        allowed: f64,
        cancel: Cancel<'_>,
    ) -> Result<Option<Array>> {
        let mut work: f64 = spaces.iter().map(|it| it.work_of_scanning()).sum();
        if work > allowed {
            return Ok(None);
        }
        let Some(largest) = spaces.iter().map(|it| it.size()).reduce(f64::max) else {
            return Ok(Some(Array::new(self.width(), 0)));
        };
        let witnesses = self.witnesses_among(largest, cancel)?;
        let (mut rng, mut tuple) = (Rng::seed_from_u64(0), Tuple::new());
        for space in spaces {
            let draws = (space.size().min(TRIAL_DRAWS) * space.size() / largest)
                .ceil()
                .max(1.0);
            let is_in_doubt = |_: &usize| {
                space.draw(&mut rng, &mut tuple)
                    && !space.has_conflict(&tuple)
                    && !witnesses.covers(&tuple)
            };
            let doubts = (0..draws as usize).filter(is_in_doubt).count() as f64 / draws;
            work += doubts * space.size() * QUESTION_WORK;
        }
        Ok((work <= allowed).then_some(witnesses))
    }

    /// For each cluster of a part, its possible tuples of one value, of two, and so on.
    fn factors(&self, part: &Part) -> Vec<Vec<Term<'a>>> {
        let strength = part.scope.strength;
        let factor = |cluster: Vec<&[u32]>| {
            let values = cluster.concat();
            // Shorter ones cannot be made up to the strength by the other clusters.
            let shortest = strength.saturating_sub(part.columns.len() - cluster.len());
            let term = |length| match length {
                _ if length < shortest => Term::Known(0.0),
                1 => Term::Known(values.len() as f64),
                2 => Term::Known(self.pairs_among(&values)),
                _ => {
                    let scope = Scope {
                        columns: cluster.iter().map(|it| self.column_of(it)).collect(),
                        values: values.clone(),
                        strength: length,
                    };
                    Term::Scan(Space::new(self.problem, vec![scope]))
                }
            };
            (1..=strength.min(cluster.len())).map(term).collect()
        };
        self.clusters(part.columns.iter())
            .into_iter()
            .map(factor)
            .collect()
    }

    /// Columns, each given by its values, in groups that no rule links. A group keeps their order.
    pub(super) fn clusters<'b>(
        &self,
        columns: impl Iterator<Item = &'b [u32]>,
    ) -> Vec<Vec<&'b [u32]>> {
        let component = |values: &&[u32]| self.problem.components[self.column_of(values) as usize];
        let mut columns: Vec<_> = columns.collect();
        columns.sort_by_key(component);
        let clusters = columns.chunk_by(|one, next| component(one) == component(next));
        clusters.map(<[_]>::to_vec).collect()
    }

    /// The possible pairs of these values.
    pub(super) fn pairs_among(&self, values: &[u32]) -> f64 {
        let set = set_of(self.width(), values.iter().copied());
        values
            .iter()
            .map(|&it| self.partners(it, &set))
            .sum::<f64>()
            / 2.0
    }

    /// How many others of a set go with one of its values.
    fn partners(&self, value: u32, set: &[u64]) -> f64 {
        let mut partners = set.to_vec();
        partners.take_all(self.problem.rules.conflicts.of(value));
        (partners.size() - 1) as f64
    }
}
