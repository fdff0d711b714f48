//! From a first array to the smallest that the budget allows.

pub(crate) mod bound;
pub(crate) mod budget;
mod clock;
mod construct;
pub(crate) mod fill;
mod first;
mod pack;
mod step;

pub(crate) use clock::Clock;

use rand::SeedableRng;

use crate::bits::{BitMatrix, set_of};
use crate::cover::{Array, Cover, Tracking};
use crate::error::Result;
use crate::lists::Lists;
use crate::logic::{Draft, Implications, Problem};
use crate::random::{Rng, below};
use crate::tune;
use budget::{Progress, Stop};
use step::{Policy, Stepper};

/// A complete array and how the search for it went.
pub(crate) struct Found {
    pub rows: BitMatrix,
    pub lower_bound: usize,
    pub steps: u64,
    pub stop: Stop,
}

/// Shrinks `start`, which must be valid and complete, or else an array of its own.
/// `improved` sees the first complete array and each smaller one.
#[allow(clippy::pedantic)]
pub(crate) fn search(
    problem: &Problem,
    start: Option<Array>,
    clock: &Clock<'_>,
    seed: u64,
    threads: usize,
    improved: &dyn Fn(&BitMatrix),
) -> Result<Found> {
    let mut rng = Rng::seed_from_u64(seed);
    let rng = &mut rng;
    let cancel = || clock.observer.cancelled();
    let (witness, scan_work) = match start {
        Some(array) => (array, 0),
        None => first::first_array(problem, threads, rng, &cancel)?,
    };
    let mut bound = bound::Bound::new(problem, &witness);
    let layout = problem.layout();
    let mut best = witness.snapshot();
    improved(&best);
    let on_best = improved;
    let mut steps = 0u64;
    let now = || cpu_time::ProcessTime::now().as_duration().as_secs_f64();
    let verbose = tune!("V", 0.0) > 0.0;
    let limit =
        clock
            .budget
            .steps
            .unwrap_or(if clock.time_spent().is_none() && !clock.budget.unlimited {
                20000
            } else {
                u64::MAX
            });
    let stop = || cancel() || clock.time_spent().is_some_and(|spent| spent >= 1.0);
    let is_late = stop() && !cancel();
    let goal = bound.rows().max(clock.budget.target_rows.unwrap_or(0));
    clock.observer.progress(&Progress {
        rows: Some(best.len()),
        lower_bound: bound.rows(),
        steps,
        spent: None,
    });
    if best.len() > goal && !stop() && limit > 0 {
        let covered = set_of(
            layout.values(),
            problem
                .scopes
                .iter()
                .flat_map(|scope| scope.values.iter().copied()),
        );
        let implications = Implications::new(&problem.rules, &covered);
        let tracking = Tracking {
            problem,
            implications: &implications,
            witness: &witness,
            tolerated_gaps: tune!("EPS", 10.0),
            tables: true,
            level: fearless_simd::Level::new(),
        };
        let policy = Policy {
            noise: tune!("T", 0.0) as f32,
            weight_step: tune!("WS", 5.0) as i32,
            stay: Some(tune!("STAY", -1e6) as f32),
            all_rows: tune!("FAR", 0.0) > 0.0,
        };
        let main = &problem.scopes[0];
        let stage = tune!("STAGE", 0.0) as usize;
        let total = (tune!("COLS", 1e9) as usize).min(main.columns.len());
        let mut active = if stage > 0 { 0 } else { total };
        let mut rows = best.clone();
        if stage > 0 {
            rows = BitMatrix::new(0, layout.values());
            (0..stage).for_each(|_| rows.push(&problem.valid_row));
        }
        let mut suspects = Lists::default();
        let mut work = 0;
        'stages: loop {
            if stage > 0 {
                let next = ((active as f64 * tune!("GROW", 1.2)) as usize)
                    .max(active + 1)
                    .max(main.strength)
                    .max(tune!("CORE", 0.0) as usize)
                    .min(total);
                fill::deal(
                    &problem.rules,
                    &mut rows,
                    &main.columns[..active],
                    &main.columns[active..next],
                    main.strength,
                    rng,
                );
                active = next;
            }
            let mut scopes = problem.scopes.clone();
            scopes[0] = main.first_columns(active, layout);
            let array = Array::of(layout.values(), rows.iter(), rows.len() / 8 + 8);
            let begun = (now(), steps);
            let mut cover = Cover::new(tracking, array, &scopes, &suspects, &stop);
            if stop() {
                break;
            }
            let built = now();
            let gaps0 = cover.ledger().gap_count();
            let mut stepper = Stepper::new(problem, &witness, &cover, policy);
            let (mut least, mut improved) = (usize::MAX, steps);
            let (mut audited, mut certifying, mut audit_work) = (0, false, scan_work);
            let mut drops = 0;
            let mut dropped_at = cover.work;
            let mut built_rows = cover.array().len();
            loop {
                if steps >= limit || (steps.is_multiple_of(64) && stop()) {
                    if verbose {
                        eprintln!(
                            "end active {active} rows {} gaps {} least {least} work {:.2} ksteps/s {:.0} listed {}",
                            cover.array().len(),
                            cover.ledger().gap_count(),
                            (work + cover.work) as f64 / 1e9,
                            (steps - begun.1) as f64 / (now() - built) / 1e3,
                            cover.suspects().len()
                        );
                    }
                    break 'stages;
                }
                let gaps = cover.ledger().gap_count();
                if gaps > 0 {
                    if gaps < least {
                        (least, improved) = (gaps, steps);
                    }
                    if stage > 0
                        && drops == 0
                        && steps > improved + tune!("PAT", 30000.0) as u64
                        && cover.array().len() < cover.array().capacity()
                    {
                        let mut draft = Draft::new(&problem.rules, &problem.valid_row);
                        for _ in 0..gaps.min(200) {
                            let _ = draft.write(&cover.ledger().gap(below(rng, gaps)).tuple, rng);
                        }
                        fill::fill_at_random(layout, &mut draft, rng);
                        cover.add_row(draft.row());
                        least = usize::MAX;
                        continue;
                    }
                    stepper.step(&mut cover, rng);
                    steps += 1;
                    continue;
                }
                if active < total {
                    if verbose {
                        eprintln!(
                            "{:.2}s active {active} rows {} gaps {gaps0} steps {} build {:.3} search {:.3} work {:.3}",
                            now(),
                            cover.array().len(),
                            steps - begun.1,
                            built - begun.0,
                            now() - built,
                            cover.work as f64 / 1e9
                        );
                    }
                    rows = cover.array().snapshot();
                    suspects = cover.suspects().clone();
                    work += cover.work;
                    continue 'stages;
                }
                if cover.tracks_all()
                    || certifying
                    || (stage > 0 && drops == 0)
                    || cover.work - audited > 4 * audit_work
                {
                    let before = cover.work;
                    let Some(complete) = cover.audit(threads, &stop) else {
                        break 'stages;
                    };
                    audit_work = cover.work - before;
                    audited = cover.work;
                    certifying = !complete;
                    if !complete {
                        if verbose {
                            eprintln!(
                                "{:.2}s audit {} rows: {} gaps, listed {}, work {:.3}",
                                now(),
                                cover.array().len(),
                                cover.ledger().gap_count(),
                                cover.suspects().len(),
                                audit_work as f64 / 1e9
                            );
                        }
                        continue;
                    }
                    if cover.array().len() < best.len() {
                        best = cover.array().snapshot();
                        on_best(&best);
                        clock.observer.progress(&Progress {
                            rows: Some(best.len()),
                            lower_bound: bound.rows(),
                            steps,
                            spent: None,
                        });
                    }
                    if best.len() <= goal {
                        break 'stages;
                    }
                }
                if cover.array().len() * 10 < built_rows * 8 && built_rows > 64 {
                    let array = Array::of(layout.values(), cover.array().rows(), 8);
                    let (done, suspects) = (cover.work, cover.suspects().clone());
                    cover = Cover::new(tracking, array, &scopes, &suspects, &stop);
                    if stop() {
                        break 'stages;
                    }
                    cover.work += done;
                    stepper = Stepper::new(problem, &witness, &cover, policy);
                    built_rows = cover.array().len();
                    continue;
                }
                if cover.work - dropped_at > 0 {
                    cover.fade_weights(tune!("KEEP", 0.7));
                    dropped_at = cover.work;
                }
                let losses = cover.ledger().row_losses();
                let slot = *cover
                    .array()
                    .live()
                    .iter()
                    .min_by_key(|&&slot| losses[slot as usize])
                    .unwrap_or(&0);
                cover.remove_row(slot);
                drops += 1;
                least = usize::MAX;
            }
        }
    }
    bound.improve(&witness, 0, rng, &stop);
    let stop = if best.len() <= bound.rows() {
        Stop::Minimum
    } else if cancel() {
        Stop::Cancelled
    } else if best.len() <= goal {
        Stop::Target
    } else if is_late {
        Stop::FirstArrayLate
    } else {
        Stop::Budget
    };
    Ok(Found {
        rows: best,
        lower_bound: bound.rows(),
        steps,
        stop,
    })
}
