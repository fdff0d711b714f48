//! One formula, decided and timed three ways.

use std::panic::{AssertUnwindSafe, catch_unwind};

use cpu_time::ThreadTime;
use fastca::{Budget, Error, GenerateOptions, Model, generate};
use serde::Serialize;

use super::sets::Case;
use super::{Arguments, reduction};
use crate::cnf::{Cnf, Solver};
use crate::support::defused;

#[derive(Clone, Copy, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    Satisfiable,
    Unsatisfiable,
    Failed,
}

impl Verdict {
    pub const ANSWERS: [(Self, &str); 2] = [
        (Self::Satisfiable, "satisfiable"),
        (Self::Unsatisfiable, "unsatisfiable"),
    ];
}

/// A line of the CSV file. Times are CPU milliseconds.
#[derive(Serialize)]
pub struct Row {
    #[serde(serialize_with = "defused")]
    pub set: String,
    #[serde(serialize_with = "defused")]
    pub formula: String,
    variables: i32,
    clauses: usize,
    pub batsat_verdict: Verdict,
    reduced_verdict: Verdict,
    unreduced_verdict: Verdict,
    reduced_rows: Option<usize>,
    unreduced_rows: Option<usize>,
    pub reduced_solver_calls: Option<u64>,
    pub unreduced_solver_calls: Option<u64>,
    batsat_times_ms: String,
    reduced_times_ms: String,
    unreduced_times_ms: String,
    pub batsat_median_ms: f64,
    pub reduced_median_ms: f64,
    pub unreduced_median_ms: f64,
    pub quicker: &'static str,
    pub fault: String,
}

/// What fastca did under one setting.
struct Attempt {
    verdict: Verdict,
    rows: Option<usize>,
    solver_calls: Option<u64>,
    times: Vec<f64>,
    fault: Option<String>,
}

pub fn run(case: &Case, arguments: &Arguments) -> Row {
    let cnf = &case.cnf;
    let (answers, times) = timed(arguments, || Solver::new(cnf).allows(&[]));
    let expected = if answers[0] {
        Verdict::Satisfiable
    } else {
        Verdict::Unsatisfiable
    };
    let model = reduction::model(cnf);
    let [reduced, unreduced] = [true, false].map(|reduce| attempt(cnf, &model, reduce, arguments));
    let settings = [("reduced", &reduced), ("unreduced", &unreduced)];
    let faults = settings.iter().filter_map(|(setting, attempt)| {
        let differs = (attempt.verdict != expected).then_some("the verdict is not batsat's");
        let fault = attempt.fault.as_deref().or(differs)?;
        Some(format!("{setting}: {fault}"))
    });
    let listed = |times: &[f64]| {
        let texts: Vec<String> = times.iter().map(f64::to_string).collect();
        texts.join(" ")
    };
    let (with, without) = (median(&reduced.times), median(&unreduced.times));
    Row {
        set: case.set.clone(),
        formula: case.name.clone(),
        variables: cnf.variables,
        clauses: cnf.clauses.len(),
        batsat_verdict: expected,
        reduced_verdict: reduced.verdict,
        unreduced_verdict: unreduced.verdict,
        reduced_rows: reduced.rows,
        unreduced_rows: unreduced.rows,
        reduced_solver_calls: reduced.solver_calls,
        unreduced_solver_calls: unreduced.solver_calls,
        batsat_times_ms: listed(&times),
        reduced_times_ms: listed(&reduced.times),
        unreduced_times_ms: listed(&unreduced.times),
        batsat_median_ms: median(&times),
        reduced_median_ms: with,
        unreduced_median_ms: without,
        quicker: settings[usize::from(without < with)].0,
        fault: faults.collect::<Vec<_>>().join("; "),
    }
}

fn attempt(cnf: &Cnf, model: &Model, reduce: bool, arguments: &Arguments) -> Attempt {
    let options = GenerateOptions {
        budget: Budget::NO_SEARCH,
        seed: arguments.seed,
        reduce,
        ..GenerateOptions::default()
    };
    let (results, times) = timed(arguments, || {
        match catch_unwind(AssertUnwindSafe(|| generate(model, &options, &()))) {
            Ok(Ok(outcome)) => Ok(Some((outcome.suite, outcome.solver_calls))),
            Ok(Err(Error::Unsatisfiable(_))) => Ok(None),
            Ok(Err(error)) => Err(error.to_string()),
            Err(_) => Err("a panic".to_owned()),
        }
    });
    let (verdict, found, fault) = match &results[0] {
        Ok(Some(found)) => {
            let fault = reduction::check(cnf, &found.0).err();
            (Verdict::Satisfiable, Some(found), fault)
        }
        Ok(None) => (Verdict::Unsatisfiable, None, None),
        Err(cause) => (Verdict::Failed, None, Some(cause.clone())),
    };
    let varies = results.iter().any(|result| *result != results[0]);
    Attempt {
        verdict,
        rows: found.map(|(suite, _)| suite.rows.len()),
        solver_calls: found.map(|&(_, calls)| calls),
        times,
        fault: fault.or(varies.then(|| "the repeats differ".into())),
    }
}

/// The result and the milliseconds of each repeat. The job must keep to this thread.
fn timed<T>(arguments: &Arguments, job: impl Fn() -> T) -> (Vec<T>, Vec<f64>) {
    let once = |_| {
        let start = ThreadTime::now();
        let result = job();
        (result, start.elapsed().as_micros().max(1) as f64 / 1000.0)
    };
    (0..arguments.repeats.get()).map(once).unzip()
}

/// The upper median of one number or more.
pub fn median(numbers: &[f64]) -> f64 {
    let mut numbers = numbers.to_vec();
    numbers.sort_by(f64::total_cmp);
    numbers[numbers.len() / 2]
}
