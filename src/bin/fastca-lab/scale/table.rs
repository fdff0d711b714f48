//! The table of jobs, as CSV and as a page.

use std::fmt;

use serde::{Deserialize, Serialize};

use super::Arguments;
use super::bench::{Bench, Measure};
use super::jobs::Job;
use crate::support::{self, defused, escaped};

const HEADER: &str = "\
| Job | Size | Job grows | CPU seconds | CPU grows | Peak MB | Memory grows |
|---|---|--:|--:|--:|--:|--:|";

/// One job at both sizes.
#[derive(Deserialize, Serialize)]
pub struct Row {
    pub job: String,
    arguments: String,
    unit: String,
    size: usize,
    large_size: usize,
    job_unit: String,
    job_size: f64,
    large_job_size: f64,
    job_growth: Option<f64>,
    cpu_seconds: Option<f64>,
    large_cpu_seconds: Option<f64>,
    cpu_growth: Option<f64>,
    peak_memory_mb: Option<f64>,
    large_peak_memory_mb: Option<f64>,
    memory_growth: Option<f64>,
    rows: Option<usize>,
    large_rows: Option<usize>,
    seed: u64,
    #[serde(serialize_with = "defused")]
    pub failure: String,
}

impl Row {
    pub fn new(
        job: Job,
        sizes: [usize; 2],
        benches: &[Bench<'_>; 2],
        measures: [Measure; 2],
        seed: u64,
    ) -> Self {
        let growth = |[base, large]: [Option<f64>; 2]| Some((large? / base? * 10.0).round() / 10.0);
        let costs = measures.each_ref().map(|it| it.cost);
        let cpu = costs.map(|it| it.map(|it| it.cpu_seconds));
        let memory = costs.map(|it| it.map(|it| it.peak_memory_mb));
        let rows = measures.each_ref().map(|it| it.rows);
        let failure = (measures.into_iter().zip(sizes))
            .find_map(|(measure, size)| Some(format!("at {size}: {}", measure.failure?)));
        Self {
            job: job.name(),
            arguments: job.action.arguments(),
            unit: job.family.unit().into(),
            size: sizes[0],
            large_size: sizes[1],
            job_unit: benches[0].job_unit.into(),
            job_size: benches[0].job_size,
            large_job_size: benches[1].job_size,
            job_growth: growth(benches.each_ref().map(|it| Some(it.job_size))),
            cpu_seconds: cpu[0],
            large_cpu_seconds: cpu[1],
            cpu_growth: growth(cpu).filter(|_| failure.is_none()),
            peak_memory_mb: memory[0],
            large_peak_memory_mb: memory[1],
            memory_growth: growth(memory).filter(|_| failure.is_none()),
            rows: rows[0],
            large_rows: rows[1],
            seed,
            failure: failure.unwrap_or_default(),
        }
    }

    fn cells(&self) -> [String; 7] {
        let figure = |it: Option<f64>, digits| it.map_or("?".into(), |it| format!("{it:.digits$}"));
        let both =
            |base, large, digits| format!("{} → {}", figure(base, digits), figure(large, digits));
        let factor = |it: Option<f64>| it.map_or("failed".into(), |it| format!("{it}×"));
        [
            self.job.clone(),
            format!("{} → {} {}", self.size, self.large_size, self.unit),
            format!("{} in {}", factor(self.job_growth), self.job_unit),
            both(self.cpu_seconds, self.large_cpu_seconds, 3),
            factor(self.cpu_growth),
            both(self.peak_memory_mb, self.large_peak_memory_mb, 0),
            factor(self.memory_growth),
        ]
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let [job, _, growth, cpu, cpu_growth, memory, _] = self.cells();
        let failure = &self.failure;
        write!(
            out,
            "{job:<24}{cpu:>16} s{cpu_growth:>8} for {growth:<17}{memory:>11} MB  {failure}"
        )
    }
}

pub fn page(rows: &[Row], arguments: &Arguments) -> String {
    let line = |row: &Row| format!("| {} |\n", row.cells().join(" | "));
    let lines: String = rows.iter().map(line).collect();
    let failed = rows.iter().filter(|row| !row.failure.is_empty());
    let failure = |row: &Row| format!("- {} failed {}\n", row.job, escaped(&row.failure));
    let failures: String = failed.map(failure).collect();
    let name = escaped(&arguments.name);
    format!(
        "# Growth at ten times the size

Each job is one run of `fastca` on a generated input, and one on an input ten times that size. Each
suite that a job wrote passed `fastca check`. [{name}.csv](<{name}.csv>) has the arguments of each job.

{HEADER}
{lines}
{failures}- Limits of each run: {} CPU seconds and {} MiB.
- Hardware: {}.
",
        arguments.limits.seconds(),
        arguments.limits.memory,
        support::hardware(),
    )
}
