//! What a run reached and what it cost, as JSON, as a sentence and as a page.

use std::fmt;
use std::io::{self, Write};
use std::path::Path;
use std::time::{Duration, Instant};

use cpu_time::ProcessTime;
use fastca::report::{Report, percentage};
use fastca::{Coverage, Error, GenerateOptions, Outcome, Result, Stop};
use serde::Serialize;

use super::messages::{self, counted};
use super::output::Output;
use super::progress::{Detail, Watcher};

#[derive(Serialize)]
#[allow(clippy::struct_excessive_bools, reason = "each is a key")]
pub struct Summary {
    rows: usize,
    lower_bound: usize,
    optimal: bool,
    /// How many rows a complete suite could at most save.
    gap: usize,
    /// `minimum`, or the gap or the coverage in words.
    quality: String,
    complete: bool,
    coverage_percent: f64,
    /// Only counted for an incomplete suite.
    covered: Option<u128>,
    possible: Option<u128>,
    /// Whether those two are estimates.
    estimated: bool,
    strength: usize,
    seed: u64,
    stop: &'static str,
    steps: u64,
    cpu_seconds: f64,
    cpu_seconds_to_best: f64,
    wall_seconds: f64,
    peak_memory_bytes: Option<u64>,
    /// Whether the bound only holds for suites that keep some old rows.
    #[serde(skip)]
    pub is_update: bool,
}

impl Summary {
    pub fn new(
        outcome: &Outcome,
        options: &GenerateOptions,
        started: Instant,
        cpu_time_to_best: Duration,
    ) -> Self {
        let seconds = |time: Duration| time.as_micros() as f64 / 1e6;
        let (rows, coverage) = (outcome.suite.rows.len(), outcome.coverage);
        let gap = rows.saturating_sub(outcome.lower_bound);
        Self {
            rows,
            lower_bound: outcome.lower_bound,
            optimal: outcome.stop == Stop::Minimum,
            gap,
            quality: match (coverage, gap) {
                (Some(coverage), _) => coverage_in_words(coverage, outcome.is_estimated),
                (None, 0) => "minimum".into(),
                (None, _) => format!("at most {} more than needed", counted(gap, "row")),
            },
            complete: coverage.is_none(),
            coverage_percent: coverage
                .map_or(100.0, |it| it.covered as f64 * 100.0 / it.possible as f64),
            covered: coverage.map(|it| it.covered),
            possible: coverage.map(|it| it.possible),
            estimated: outcome.is_estimated,
            strength: outcome.strength,
            seed: options.seed,
            stop: match outcome.stop {
                Stop::Minimum => "lower_bound",
                Stop::Target => "target",
                Stop::Budget => "budget",
                Stop::FirstArrayLate => "first_array_late",
                Stop::Cancelled => "interrupted",
            },
            steps: outcome.steps,
            cpu_seconds: seconds(cpu_time()),
            cpu_seconds_to_best: seconds(cpu_time_to_best),
            wall_seconds: seconds(started.elapsed()),
            peak_memory_bytes: peak_memory(),
            is_update: false,
        }
    }

    pub fn write_json(&self, out: &mut dyn Write) -> io::Result<()> {
        write_json(out, self)
    }
}

/// A report's heading: the file's name, without the folders that only its maker knows.
pub fn title(path: &Path) -> String {
    let name = path.file_name().filter(|name| *name != "-");
    name.map_or_else(|| "Test suite".into(), |name| name.display().to_string())
}

/// Writes a report, unless a signal comes first. Returns whether it did.
pub fn write_report(output: &Output, report: &Report<'_>) -> Result<bool> {
    match report.html(&Watcher::start(Detail::Nothing)) {
        Err(Error::Cancelled) => {
            messages::note("error: interrupted before the report was written");
            Ok(false)
        }
        page => {
            let page = page?;
            (output.write(|out| out.write_all(page.as_bytes()))).map(|()| true)
        }
    }
}

pub fn coverage_in_words(Coverage { covered, possible }: Coverage, is_estimated: bool) -> String {
    let share = percentage(covered, possible);
    let hedge = if is_estimated { "an estimated " } else { "" };
    format!("{hedge}{covered} of {possible} combinations covered, {share}")
}

pub fn write_json(out: &mut dyn Write, value: &impl Serialize) -> io::Result<()> {
    serde_json::to_writer_pretty(&mut *out, value)?;
    writeln!(out)
}

impl fmt::Display for Summary {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let bound = match (self.complete, self.is_update) {
            (true, false) => "lower bound",
            (true, true) => "with the old rows kept, lower bound",
            (false, _) => "a complete suite needs at least",
        };
        write!(
            out,
            "{} at strength {}: {} ({bound} {}, {}, {:.2} CPU seconds)",
            counted(self.rows, "row"),
            self.strength,
            self.quality,
            self.lower_bound,
            counted(self.steps, "step"),
            self.cpu_seconds
        )
    }
}

/// What the process has used so far, all threads together.
pub fn cpu_time() -> Duration {
    ProcessTime::now().as_duration()
}

/// The most memory that the process has held, where the system tells (Linux).
fn peak_memory() -> Option<u64> {
    let status = std::fs::read_to_string("/proc/self/status").ok()?;
    let (_, rest) = status.split_once("VmHWM:")?;
    let kibibytes: u64 = rest.split_whitespace().next()?.parse().ok()?;
    Some(kibibytes * 1024)
}
