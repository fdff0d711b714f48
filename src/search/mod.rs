//! From a first array to the smallest that the budget allows.
//!
//! `first` builds a complete array, and from then on a [`Run`] always holds one. The `schedule`
//! spends the budget on `attempt`s at a smaller one. An attempt works its way up a `ladder` of ever
//! more columns with a `walker`, which closes gaps one `step` at a time.

mod attempt;
mod base;
pub(crate) mod bound;
mod construct;
mod deal;
mod first;
mod ladder;
mod meter;
mod near;
mod orthogonal;
mod pack;
mod plan;
mod route;
mod run;
mod schedule;
mod shortlist;
mod step;
mod tabu;
mod tactics;
mod walker;

use std::sync::Arc;

use rand::SeedableRng;

use crate::bits::BitMatrix;
use crate::budget::{Clock, Stop};
use crate::cover::Array;
use crate::error::Result;
use crate::logic::{Implications, Problem};
use crate::random::Rng;
use run::Run;

/// A complete array and how the search for it went.
pub(crate) struct Found {
    pub rows: Arc<BitMatrix>,
    pub lower_bound: usize,
    pub steps: u64,
    pub stop: Stop,
}

/// Shrinks `start`, which must be valid and complete, or else an array of its own.
/// `improved` sees the first complete array and each smaller one.
pub(crate) fn search(
    problem: &Problem,
    start: Option<Array>,
    clock: &Clock<'_>,
    seed: u64,
    threads: usize,
    improved: &dyn Fn(&Arc<BitMatrix>),
) -> Result<Found> {
    let mut rng = Rng::seed_from_u64(seed);
    let cancel = || clock.observer.cancelled();
    let implications = Implications::among_covered(problem);
    let (witness, scan_work) = if let Some(array) = start {
        (array, first::expected_scan_work(problem))
    } else {
        let rows = orthogonal::orthogonal_rows(problem, &mut rng, &cancel)?;
        first::completed(problem, &implications, rows, threads, &mut rng, &cancel)?
    };
    let mut run = Run::new(problem, &witness, scan_work, clock, threads, rng, improved);
    if run.poll().is_ok() {
        schedule::spend(&mut run, &implications);
    }
    run.finish()
}
