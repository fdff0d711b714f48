//! One run of `fastca`, and one of `fastca check` on what it wrote.

use std::path::Path;
use std::process::{Command, Output};

use serde::Deserialize;

use super::Arguments;
use super::table::Row;
use crate::cases::Case;
use crate::{Result, about};

/// What is taken from `--summary`.
#[derive(Deserialize)]
struct Summary {
    rows: usize,
    lower_bound: usize,
    steps: u64,
    cpu_seconds_to_best: f64,
    cpu_seconds: f64,
    wall_seconds: f64,
    peak_memory_bytes: Option<u64>,
}

/// A run that fails gives a row that says so; only a fault of the set-up is an error.
pub fn run(case: &Case, arguments: &Arguments) -> Result<Row> {
    let scratch = tempfile::tempdir()?;
    let model = case.path(scratch.path())?;
    let name = case.instance.replace(std::path::is_separator, "-");
    let array = (arguments.keep.as_deref().unwrap_or(scratch.path()))
        .join(format!("{name}-t{}.csv", case.record.strength));
    let summary = scratch.path().join("summary.json");
    let binary = arguments.binary.path()?;
    let command = |name: &str| {
        let mut command = Command::new(&binary);
        command.arg(name).arg(&model).arg("--quiet");
        command.args(["--strength", &case.record.strength.to_string()]);
        command.args(["--threads", &arguments.threads.to_string()]);
        command.args(arguments.cover.iter().flat_map(|cover| ["--cover", cover]));
        command
    };

    let mut row = Row::unmeasured(case, arguments);
    let mut generate = command("generate");
    generate.args(["--seed", &arguments.seed.to_string()]);
    generate.arg("--outfile").arg(&array);
    generate.arg("--summary").arg(&summary);
    generate.args(row.budget.split_whitespace());
    let generated = generate.output().map_err(about(&binary))?;
    // Exit code 1 with a summary only says that the record was not reached.
    if !matches!(generated.status.code(), Some(0 | 1)) || !summary.exists() {
        row.failure = failure("generate", &generated, &[&model, &array]);
        return Ok(row);
    }
    let summary: Summary = serde_json::from_slice(&std::fs::read(summary)?)?;
    let checked = command("check").arg(&array).output()?;
    if !checked.status.success() {
        row.failure = failure("check", &checked, &[&model, &array]);
        return Ok(row);
    }
    let millis = |seconds: f64| Some((seconds * 1000.0).round() / 1000.0);
    Ok(Row {
        size: Some(summary.rows),
        lower_bound: Some(summary.lower_bound),
        cpu_seconds_to_best: millis(summary.cpu_seconds_to_best),
        cpu_seconds: millis(summary.cpu_seconds),
        wall_seconds: millis(summary.wall_seconds),
        steps: Some(summary.steps),
        peak_memory_mb: (summary.peak_memory_bytes)
            .map(|bytes| (bytes as f64 / 1e5).round() / 10.0),
        ..row
    })
}

/// The first thing that the command said, with `paths` cut down to their file names.
fn failure(command: &str, output: &Output, paths: &[&Path]) -> String {
    let said = [&output.stderr[..], &output.stdout].concat();
    let said = String::from_utf8_lossy(&said);
    let line = said.lines().find(|line| !line.trim().is_empty());
    let mut cause = line.map_or_else(|| output.status.to_string(), str::to_owned);
    for folder in paths.iter().filter_map(|path| path.parent()) {
        cause = cause.replace(&folder.join("").display().to_string(), "");
    }
    format!("{command}: {}", cause.trim_start_matches("error: "))
}
