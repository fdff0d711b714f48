//! `fastca generate`.

mod checkpoint;
mod differences;
mod flags;
mod room;
mod start;

use std::io::{self, Write};
use std::path::Path;
use std::time::Instant;

use clap::Args;
use fastca::formats::suites::{SuiteFormat, size_line};
use fastca::report::{History, Report};
use fastca::{Budget, Coverage, GenerateOptions, Model, Outcome, Result, Stop};

use super::input::{ModelFlags, ModelPath, refuse_two_pipes};
use super::messages::counted;
use super::output::Output;
use super::progress::Watcher;
use super::summary::{self, Summary, coverage_in_words};
use super::{Exit, messages};
use checkpoint::Checkpoint;
use flags::{BudgetFlags, OutputFlags};
use room::Room;
use start::{Start, StartFlags};

/// The most jobs that GitHub Actions makes from one matrix.
const GITHUB_JOBS: usize = 256;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelPath,
    /// How many parameters each combination spans [default: a CASA model's own, else 2]
    #[arg(short = 't', long, value_name = "T")]
    strength: Option<usize>,
    /// Another seed gives another suite
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How many threads to use; 0 takes every core
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    // FastCA's tuning flags, so that its command lines run unchanged.
    #[arg(long = "minScoreTaskSize", hide = true)]
    _min_score_task_size: Option<u64>,
    #[arg(long = "minReplaceTaskSize", hide = true)]
    _min_replace_task_size: Option<u64>,
    #[command(flatten)]
    start: StartFlags,
    #[command(flatten)]
    budget: BudgetFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    reading: ModelFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let started = Instant::now();
    let flags = &arguments.output;
    let path = arguments.model.path();
    let model_files = arguments.reading.files(path);
    let inputs = [&model_files[..], arguments.start.path().cloned().as_slice()].concat();
    // Only the new suite may replace the one that it starts from.
    let [suite_output, summary_output, report_output] = Output::prepare_all([
        ("--outfile", flags.outfile.as_deref(), &model_files),
        ("--summary", flags.summary.as_deref(), &inputs),
        ("--report", flags.report.as_deref(), &inputs),
    ])?;
    let suite_output = suite_output.unwrap_or(Output::Standard);
    if let Some(suite) = arguments.start.path() {
        refuse_two_pipes(path, suite)?;
    }
    let model = arguments.reading.read(path)?;
    let start = arguments.start.read(&model)?;
    let format = flags.format(start.updated());

    let warnings = start.losses(&model, &suite_output, format)?;
    if !flags.quiet {
        messages::warnings(&[&model.warnings[..], &warnings].concat());
    }

    let options = GenerateOptions {
        strength: arguments.strength,
        budget: arguments.budget.remaining(started),
        seed: arguments.seed,
        threads: arguments.threads,
        ..GenerateOptions::default()
    };
    let room = Room::of(format, &suite_output, &model, &options.budget)?;
    room.check(start.kept_rows())?;
    let watcher = Watcher::start(flags.detail());
    let checkpoint = Checkpoint::beside(&suite_output, &model_files, &model, &room, &watcher);
    let result = start.run(&model, &options, &checkpoint);
    let (saved, history) = (checkpoint.finish(), watcher.history());
    room.check(0)?;
    let Some(((outcome, edits), cpu_time_to_best)) = watcher.conclude(result)? else {
        return Ok(Exit::NotReached);
    };

    let write_as =
        |format, out: &mut dyn Write| write_result(out, &start, &model, &outcome, format);
    let written = suite_output.write(|out| write_as(format, out));
    written.inspect_err(|error| {
        saved.rescue(error, &outcome, |out| write_as(SuiteFormat::Csv, out));
    })?;
    saved.clear_away(&outcome, flags.quiet);
    let differences = start.differences(&model, &outcome.suite, &edits);
    if matches!(suite_output, Output::File(_))
        && Output::leave_screen_free([&summary_output, &report_output])
    {
        let mut lines = differences.into_iter().chain([last_line(&outcome)]);
        Output::Standard.write(|out| lines.try_for_each(|line| writeln!(out, "{line}")))?;
    } else if !flags.quiet {
        differences.iter().for_each(messages::note);
    }
    let mut summary = Summary::new(&outcome, &options, started, cpu_time_to_best);
    summary.is_update = start.updated().is_some();
    if let Some(output) = summary_output {
        output.write(|out| summary.write_json(out))?;
    }
    if !flags.quiet {
        remark_on(&outcome, &model, format, &arguments.budget);
        if let Some(percent) = options.budget.coverage.filter(|it| 0.0 < *it && *it < 1.0) {
            messages::warning(format_args!(
                "--coverage is in per cent, so this asked for {percent}%"
            ));
        }
        messages::note(&summary);
    }
    if let Some(output) = report_output {
        let report = report(path, &model, &outcome, history, summary.is_update);
        if !summary::write_report(&output, &report)? {
            return Ok(Exit::NotReached);
        }
    }
    Ok(match missed_aim(&outcome, &options.budget) {
        Some(aim) => {
            messages::note(format_args!("error: {aim} was not reached"));
            Exit::NotReached
        }
        None => Exit::Done,
    })
}

fn report<'a>(
    path: &Path,
    model: &'a Model,
    outcome: &'a Outcome,
    history: History,
    is_update: bool,
) -> Report<'a> {
    let mut report = Report::new(summary::title(path), model, &outcome.suite);
    report.strength = Some(outcome.strength);
    report.is_complete = outcome.coverage.is_none();
    // The page takes the bound to hold for all complete suites, and the sizes to lead to this one.
    if report.is_complete && !is_update {
        let (rows, bound) = (outcome.suite.rows.len(), outcome.lower_bound);
        report.lower_bound = Some(bound);
        report.history = history;
        report.history.record(summary::cpu_time(), rows, bound);
    }
    report
}

fn write_result(
    out: &mut dyn Write,
    start: &Start<'_>,
    model: &Model,
    outcome: &Outcome,
    format: SuiteFormat,
) -> io::Result<()> {
    if format != SuiteFormat::Text || outcome.coverage.is_none() {
        return start.write(out, model, &outcome.suite, format);
    }
    // This layout ends by calling the suite a covering array, which an incomplete one is not.
    let mut text = Vec::new();
    start.write(&mut text, model, &outcome.suite, format)?;
    let claim = size_line(outcome.suite.rows.len());
    let rest = text.trim_ascii_end().strip_suffix(claim.as_bytes());
    out.write_all(rest.unwrap_or(&text))
}

fn last_line(outcome: &Outcome) -> String {
    let rows = outcome.suite.rows.len();
    match outcome.coverage {
        Some(it) => format!(
            "{}: {}",
            counted(rows, "row"),
            coverage_in_words(it, outcome.is_estimated)
        ),
        None => size_line(rows),
    }
}

fn missed_aim(outcome: &Outcome, budget: &Budget) -> Option<String> {
    let target = (budget.target_rows).filter(|&target| outcome.suite.rows.len() > target);
    let is_short = |it: Coverage| Some(it.covered) < budget.combinations_needed(it.possible);
    let percent = (budget.coverage).filter(|_| outcome.coverage.is_some_and(is_short));
    let target = target.map(|rows| format!("the target of {}", counted(rows, "row")));
    target.or(percent.map(|percent| format!("a coverage of {percent}%")))
}

fn remark_on(outcome: &Outcome, model: &Model, format: SuiteFormat, budget: &BudgetFlags) {
    messages::dead_values(model, &outcome.dead_values);
    if format == SuiteFormat::Github && outcome.suite.rows.len() > GITHUB_JOBS {
        messages::warning(format_args!(
            "GitHub Actions allows at most {GITHUB_JOBS} jobs in a matrix"
        ));
    }
    match outcome.stop {
        Stop::FirstArrayLate if !budget.asks_for_no_search() => messages::warning(
            "time ran out before the first array, which was finished but not shrunk",
        ),
        Stop::Cancelled => messages::note("interrupted: this is the best suite so far"),
        _ => {}
    }
}
