//! Baital's rounds: draw, see what is covered, change the preferences, and draw again.

use rand::SeedableRng;

use super::steering::Steering;
use super::{Round, Rounds, SampleOptions, Size, Study};
use crate::bits::BitMatrix;
use crate::count::{Limits, Sampler};
use crate::cover::Array;
use crate::error::{Diagnostic, Error, Result};
use crate::limits;
use crate::lists::Lists;
use crate::logic::Oracle;
use crate::partial::{Drawer, Greedy, matrix_of, seat_patterns};
use crate::random::Rng;

/// With extra samples, a round draws this many times its quota.
const EXTRA_FACTOR: usize = 10;
/// They are judged by this many random tuples for each setting of `strength` switches.
const EXTRA_PROBES: usize = 4320;

/// The rows, and whether they are what was asked for.
pub(super) fn draw(
    study: &Study<'_>,
    options: &SampleOptions<'_>,
    rounds: &Rounds<'_>,
    on_round: &dyn Fn(Round),
) -> Result<(BitMatrix, bool)> {
    let (problem, width) = (&study.problem, study.problem.layout().values());
    let rng = &mut Rng::seed_from_u64(options.seed);
    let (per_round, most) = match options.size {
        Size::Rows(rows) => (rows.div_ceil(rounds.count.max(1)), rows),
        Size::Coverage { per_round, .. } => (per_round, per_round.saturating_mul(rounds.count)),
    };
    let seated = seat_patterns(problem, most, rng, &|| study.cancelled())?;
    let seated = seated?;
    let mut samples = Array::of(width, seated.iter(), 0);
    if let Size::Rows(rows) = options.size {
        limits::check_rows(rows as f64, width)?;
    }
    let steering = Steering::new(study, rounds, rng)?;
    let compiled =
        (rounds.exact).then(|| Sampler::new(&study.model, Limits::default(), study.observer));
    let compiled = compiled
        .transpose()?
        .transpose()
        .map_err(Diagnostic::from)?;
    let probes = (rounds.extra_samples).then(|| study.probes(EXTRA_PROBES, rng));
    let (cancel, shown) = (|| study.cancelled(), study.model.columns());
    let mut drawer = Drawer::new(problem, shown.map(|(at, _)| at as u32), &cancel);
    let mut round = 0;
    while samples.len() < most {
        round += 1;
        let quota = per_round.min(most - samples.len());
        let count = quota.saturating_mul(if probes.is_some() { EXTRA_FACTOR } else { 1 });
        limits::check_rows(samples.len() as f64 + count as f64, width)?;
        on_round(Round::Started(round));
        let preferences = steering.preferences(&samples)?;
        let mut drawn = study.no_rows();
        match &compiled {
            Some(compiled) => drawn = study.exact_rows(compiled, count, &preferences, rng)?,
            None => drawer.draw(&mut drawn, count, &preferences, rng)?,
        }
        if let Some(probes) = &probes {
            drawn = most_useful(&drawn, quota, probes, &samples);
        }
        for row in drawn.iter() {
            samples.push(row);
        }
        on_round(Round::Finished(round));
        if matches!(options.size, Size::Coverage { .. })
            && study.exceeds(&samples.snapshot(), options.size)?
        {
            return Ok((samples.snapshot(), true));
        }
    }
    Ok((samples.snapshot(), matches!(options.size, Size::Rows(_))))
}

/// The `quota` rows that cover the most probes that the samples do not.
fn most_useful(drawn: &BitMatrix, quota: usize, probes: &Lists<u32>, samples: &Array) -> BitMatrix {
    let candidates = Array::of(samples.values(), drawn.iter(), 0);
    let mut greedy = Greedy::new(&candidates);
    let open = probes.iter().filter(|probe| !samples.covers(probe));
    open.for_each(|probe| greedy.want(probe));
    let picks = greedy.picks(quota, 0);
    let mut is_picked = vec![false; drawn.len()];
    (picks.iter()).for_each(|&slot| is_picked[slot as usize] = true);
    let others = (0..drawn.len() as u32).filter(|&slot| !is_picked[slot as usize]);
    let kept = picks.into_iter().chain(others).take(quota);
    matrix_of(samples.values(), kept.map(|slot| drawn.set(slot)))
}

impl Study<'_> {
    fn exact_rows(
        &self,
        sampler: &Sampler,
        count: usize,
        preferences: &[f64],
        rng: &mut Rng,
    ) -> Result<BitMatrix> {
        let (layout, cancel) = (self.problem.layout(), || self.cancelled());
        let weight = |parameter, value| preferences[layout.value(parameter, value) as usize];
        let mut oracle = Oracle::new(&self.problem, &cancel);
        let mut rows = self.no_rows();
        for cells in sampler.draw(count, weight, rng, &cancel)? {
            let values = (cells.iter().enumerate()).map(|(at, &value)| layout.value(at, value));
            let row = oracle.row_with(&values.collect::<Vec<_>>())?;
            rows.push(row.ok_or_else(|| Error::Internal("a drawn row is not valid".into()))?);
        }
        Ok(rows)
    }
}
