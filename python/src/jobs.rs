//! The jobs. Their settings are read from attributes, and their results are dictionaries.

use std::time::Duration;

use fastca::count::{Answer, CountOptions};
use fastca::sample::{Method, SampleOptions, Size, Study};
use fastca::{Budget, CheckOptions, GenerateOptions, InvalidRow, Shard, Suite};
use pyo3::prelude::*;

use crate::cli::messages;
use crate::errors::{InputError, LimitError, raised};
use crate::model::{Cells, Model, Rows};
use crate::watch::watched;

/// As good as no limit, and still safe to add to a clock.
const CENTURY: f64 = 100.0 * 365.0 * 86_400.0;

#[derive(FromPyObject)]
pub struct Search {
    strength: Option<usize>,
    seed: u64,
    threads: usize,
    time: Option<f64>,
    wall_time: Option<f64>,
    steps: Option<u64>,
    max_rows: Option<usize>,
    coverage: Option<f64>,
}

impl Search {
    fn budget(&self) -> PyResult<Budget> {
        Ok(Budget {
            cpu_time: self.time.map(duration).transpose()?,
            wall_time: self.wall_time.map(duration).transpose()?,
            steps: self.steps,
            max_rows: self.max_rows,
            coverage: self.coverage,
            ..Budget::default()
        })
    }
}

fn duration(seconds: f64) -> PyResult<Duration> {
    Duration::try_from_secs_f64(seconds.clamp(0.0, CENTURY))
        .map_err(|_| InputError::new_err("the time is not a number"))
}

#[derive(IntoPyObject)]
pub struct Outcome {
    rows: Rows,
    strength: usize,
    lower_bound: usize,
    complete: bool,
    warning: Option<String>,
}

#[pyfunction]
pub fn generate(
    py: Python<'_>,
    model: &Model,
    search: &Bound<'_, PyAny>,
    start: Option<Rows>,
    progress: Option<&Bound<'_, PyAny>>,
) -> PyResult<Outcome> {
    let (model, search): (_, Search) = (&model.0, search.extract()?);
    let options = GenerateOptions {
        strength: search.strength,
        budget: search.budget()?,
        seed: search.seed,
        threads: search.threads,
        ..GenerateOptions::default()
    };
    let outcome = watched(py, progress, |observer| match start {
        Some(rows) => fastca::resume(model, &Suite { rows }, &options, observer),
        None => fastca::generate(model, &options, observer),
    })?;
    Ok(Outcome {
        rows: outcome.suite.rows,
        strength: outcome.strength,
        lower_bound: outcome.lower_bound,
        complete: outcome.coverage.is_none(),
        warning: messages::ruled_out(model, &outcome.dead_values),
    })
}

#[derive(IntoPyObject)]
pub struct Verdict {
    strength: usize,
    covered: u128,
    missing: u128,
    missing_listed: Vec<Cells>,
    /// Each with what is wrong with it.
    invalid_rows: Vec<(usize, String)>,
    absent_required_rows: Vec<Cells>,
}

#[pyfunction]
pub fn check(
    py: Python<'_>,
    model: &Model,
    rows: Rows,
    strength: Option<usize>,
    list: usize,
    threads: usize,
    shard: (usize, usize),
) -> PyResult<Verdict> {
    let model = &model.0;
    let options = CheckOptions {
        strength,
        list,
        threads,
        shard: Shard::new(shard.0, shard.1).map_err(raised)?,
    };
    let verdict = watched(py, None, |observer| {
        fastca::check(model, &Suite { rows }, &options, observer)
    })?;
    let with_fault = |invalid: &InvalidRow| (invalid.row, messages::fault(model, invalid));
    let absent = verdict.absent_patterns.iter();
    Ok(Verdict {
        strength: verdict.strength,
        covered: verdict.covered,
        missing: verdict.missing,
        missing_listed: verdict.missing_listed,
        invalid_rows: verdict.invalid_rows.iter().map(with_fault).collect(),
        absent_required_rows: absent.map(|&at| model.patterns[at].cells.clone()).collect(),
    })
}

#[pyfunction]
pub fn sample(
    py: Python<'_>,
    model: &Model,
    size: usize,
    search: &Bound<'_, PyAny>,
) -> PyResult<Rows> {
    let search: Search = search.extract()?;
    let budget = search.budget()?;
    let samples = watched(py, None, |observer| {
        let options = SampleOptions {
            size: Size::Rows(size),
            method: Method::Search(budget),
            seed: search.seed,
        };
        Study::new(&model.0, search.strength, observer)?.sample(&options, &|_| {})
    })?;
    Ok(samples.suite.rows)
}

/// In hexadecimal, since Python refuses to read long decimal numbers.
#[pyfunction]
pub fn count(
    py: Python<'_>,
    model: &Model,
    time: Option<f64>,
    memory: Option<usize>,
) -> PyResult<String> {
    let mut options = CountOptions::default();
    let limits = &mut options.limits;
    limits.time = time.map_or(Ok(limits.time), duration)?;
    limits.memory = memory.unwrap_or(limits.memory);
    let answer = watched(py, None, |observer| {
        fastca::count::count(&model.0, &options, observer)
    })?;
    match answer {
        Answer::Exact(count) => Ok(count.numerator().to_str_radix(16)),
        Answer::Unsatisfiable => Ok("0".to_owned()),
        Answer::GaveUp(limit) => Err(LimitError::new_err(format!("the count gave up at {limit}"))),
    }
}
