//! The kernels, the time to reach a size, and the size at a fixed number of steps.
//!
//! To compare two commits: `cargo bench -- --save-baseline old` on one, then
//! `cargo bench -- --baseline old` on the other.

#![allow(
    missing_docs,
    reason = "criterion's macros define undocumented functions"
)]

use std::time::Duration;

use criterion::measurement::{Measurement, ValueFormatter};
use criterion::{Criterion, SamplingMode, Throughput, criterion_group, criterion_main};
use fastca::model::{Expr, Parameter, Rule};
use fastca::{Budget, CheckOptions, GenerateOptions, Model, Suite, check, generate, resume};
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

/// Benchmarks of the search take these seeds in turn.
const SEEDS: u64 = 10;

/// So many parameters of each size, with `bans` random pairs of values forbidden.
fn mixed(shape: &[(usize, usize)], bans: usize) -> Model {
    let sizes = shape
        .iter()
        .flat_map(|&(size, count)| std::iter::repeat_n(size, count));
    let parameter = |(at, size): (usize, usize)| {
        Parameter::new(format!("p{at}"), (0..size).map(|value| value.to_string()))
    };
    let mut model = Model::new(sizes.enumerate().map(parameter));
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(1);
    for _ in 0..bans {
        let cells = [(); 2].map(|()| (rng.random_range(0..model.parameters.len()), 1));
        model.rules.push(Rule::forbidding([cells.into()]));
    }
    model
}

fn narrow() -> Model {
    mixed(&[(6, 2), (5, 3), (4, 4), (3, 7)], 4)
}

fn wide() -> Model {
    mixed(&[(6, 2), (5, 2), (4, 3), (3, 8), (2, 135)], 25)
}

/// A feature tree in which each feature needs its parent and one other earlier feature.
fn tight() -> Model {
    let mut model = mixed(&[(2, 400)], 30);
    let mut rng = Xoshiro256PlusPlus::seed_from_u64(2);
    for feature in 20..400 {
        for needed in [feature / 8, rng.random_range(0..feature / 4)] {
            let expr = Expr::Is(feature, 1).implies(Expr::Is(needed, 1));
            model.rules.push(Rule { expr, place: None });
        }
    }
    model
}

fn options(strength: usize, steps: u64, seed: u64) -> GenerateOptions {
    GenerateOptions {
        strength: Some(strength),
        budget: Budget {
            steps: Some(steps),
            ..Budget::default()
        },
        seed,
        ..GenerateOptions::default()
    }
}

fn suite(model: &Model, options: &GenerateOptions) -> Suite {
    generate(model, options, &())
        .expect("the model has a suite")
        .suite
}

fn kernels(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("kernels");
    group.sampling_mode(SamplingMode::Flat);
    let model = wide();
    for strength in 2..=4 {
        let complete = suite(&model, &options(strength, 0, 1));
        let options = CheckOptions {
            strength: Some(strength),
            ..CheckOptions::default()
        };
        let scan = || check(&model, &complete, &options, &()).expect("the suite fits the model");
        group.throughput(Throughput::Elements(scan().covered as u64));
        group.bench_function(format!("scan/t{strength}"), |bencher| bencher.iter(scan));
    }
    for (name, model, strength) in [
        ("table", narrow(), 3),
        ("fold", wide(), 2),
        ("mend", tight(), 2),
    ] {
        let options = options(strength, 50_000, 1);
        let start = suite(&model, &options);
        let walk = || resume(&model, &start, &options, &()).expect("the suite is complete");
        group.throughput(Throughput::Elements(walk().steps));
        group.bench_function(format!("steps/{name}"), |bencher| bencher.iter(walk));
    }
}

/// Each target is a few per cent above the size that 200,000 steps give.
fn time_to_size(criterion: &mut Criterion) {
    let mut group = criterion.benchmark_group("time to size");
    group.sampling_mode(SamplingMode::Flat);
    for (name, model, strength, rows) in [
        ("narrow", narrow(), 3, 221),
        ("wide", wide(), 3, 193),
        ("tight", tight(), 2, 25),
    ] {
        let mut seeds = (1..=SEEDS).cycle();
        group.bench_function(format!("{name}/t{strength}/{rows} rows"), |bencher| {
            bencher.iter(|| {
                let mut options = options(strength, 2_000_000, seeds.next().unwrap_or(1));
                options.budget.target_rows = Some(rows);
                assert!(
                    suite(&model, &options).rows.len() <= rows,
                    "the target was missed"
                );
            });
        });
    }
}

fn size_at_steps(criterion: &mut Criterion<Rows>) {
    let mut group = criterion.benchmark_group("size at 200000 steps");
    group.sampling_mode(SamplingMode::Flat);
    for (name, model, strength) in [
        ("narrow", narrow(), 3),
        ("wide", wide(), 3),
        ("tight", tight(), 2),
    ] {
        let mut seeds = (1..=SEEDS).cycle();
        group.bench_function(format!("{name}/t{strength}"), |bencher| {
            bencher.iter_custom(|runs| {
                let seeds = seeds.by_ref().take(runs as usize);
                seeds
                    .map(|seed| suite(&model, &options(strength, 200_000, seed)).rows.len())
                    .sum()
            });
        });
    }
}

/// Lets criterion treat the size of an array as it treats time.
struct Rows;

impl Measurement for Rows {
    type Intermediate = ();
    type Value = usize;

    fn start(&self) {}

    fn end(&self, (): ()) -> usize {
        unreachable!("rows are reported through `iter_custom`")
    }

    fn add(&self, one: &usize, other: &usize) -> usize {
        one + other
    }

    fn zero(&self) -> usize {
        0
    }

    fn to_f64(&self, rows: &usize) -> f64 {
        *rows as f64
    }

    fn formatter(&self) -> &dyn ValueFormatter {
        self
    }
}

impl ValueFormatter for Rows {
    fn scale_values(&self, _: f64, _: &mut [f64]) -> &'static str {
        "rows"
    }

    fn scale_throughputs(&self, _: f64, _: &Throughput, _: &mut [f64]) -> &'static str {
        "rows"
    }

    fn scale_for_machines(&self, _: &mut [f64]) -> &'static str {
        "rows"
    }
}

fn brief() -> Criterion {
    let criterion = Criterion::default().sample_size(SEEDS as usize);
    criterion
        .warm_up_time(Duration::from_millis(200))
        .measurement_time(Duration::from_secs(2))
}

criterion_group!(name = times; config = brief(); targets = kernels, time_to_size);
criterion_group!(name = sizes; config = brief().with_measurement(Rows); targets = size_at_steps);
criterion_main!(times, sizes);
