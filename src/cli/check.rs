//! `fastca check`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use fastca::formats::suites::SuiteFile;
use fastca::report::{Report, percentage};
use fastca::{CheckOptions, InvalidRow, Model, Result, Shard, Verdict};
use serde::Serialize;

use super::Exit;
use super::input::{ModelFlags, read_suite, refuse_two_pipes};
use super::messages::{self, assignments, counted, excerpt};
use super::output::Output;
use super::progress::{Detail, Watcher};
use super::summary::{title, write_json, write_report};

#[derive(Args)]
#[command(override_usage = "fastca check [OPTIONS] <MODEL> <SUITE>")]
pub struct Arguments {
    /// The model, or - for standard input
    model: PathBuf,
    /// The suite, in any format that fastca writes or as a spreadsheet saved it, or -
    #[arg(required_unless_present = "file")]
    suite: Option<PathBuf>,
    /// Another way to give the model
    #[arg(long, value_name = "MODEL", conflicts_with = "suite")]
    file: Option<PathBuf>,
    /// How many parameters each combination spans [default: a CASA model's own, else 2]
    #[arg(short = 't', long, value_name = "T")]
    strength: Option<usize>,
    /// How many faults of each kind to list; all are counted
    #[arg(long, value_name = "N", default_value_t = CheckOptions::default().list)]
    list: usize,
    /// How many threads to use; 0 takes every core
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// Do only share I of N, such as 2/8; the shares' counts add up to the whole
    #[arg(long, value_name = "I/N", value_parser = shard)]
    shard: Option<Shard>,
    /// Write the counts as JSON
    #[arg(long, value_name = "PATH")]
    summary: Option<PathBuf>,
    /// Write a page that shows the rows, their faults and their coverage
    #[arg(long, value_name = "PATH.html", conflicts_with = "shard")]
    report: Option<PathBuf>,
    /// Print only the last line, and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reading: ModelFlags,
}

fn shard(text: &str) -> std::result::Result<Shard, String> {
    let numbers = text.split_once('/').and_then(|(number, count)| {
        Some((number.trim().parse().ok()?, count.trim().parse().ok()?))
    });
    let (number, count) = numbers.ok_or("expected two whole numbers, such as 2/8")?;
    Shard::new(number, count).map_err(|error| error.to_string())
}

#[derive(Serialize)]
struct Summary {
    right: bool,
    rows: usize,
    strength: usize,
    shard: String,
    covered: u128,
    missing: u128,
    invalid_rows: usize,
    absent_required_rows: usize,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    // With --file, the one positional argument is the suite.
    let path = arguments.file.as_ref().unwrap_or(&arguments.model);
    let suite = arguments.suite.as_ref().unwrap_or(&arguments.model);
    refuse_two_pipes(path, suite)?;
    let inputs = [
        &arguments.reading.files(path)[..],
        std::slice::from_ref(suite),
    ]
    .concat();
    let [summary_output, report_output] = Output::prepare_all([
        ("--summary", arguments.summary.as_deref(), &inputs),
        ("--report", arguments.report.as_deref(), &inputs),
    ])?;
    let model = arguments.reading.read(path)?;
    if !arguments.quiet {
        messages::warnings(&model.warnings);
    }
    let file = read_suite(suite, &model)?;
    if !arguments.quiet && !file.other_columns.is_empty() {
        let names = excerpt(&file.other_columns.join(", "));
        messages::note(format_args!("not parameters, so not checked: {names}"));
    }

    let options = CheckOptions {
        strength: arguments.strength,
        list: arguments.list,
        threads: arguments.threads,
        shard: arguments.shard.unwrap_or(Shard::WHOLE),
    };
    let watcher = Watcher::start(if arguments.quiet {
        Detail::Nothing
    } else {
        Detail::Bar
    });
    let verdict = fastca::check(&model, &file.suite, &options, &watcher);
    let Some((verdict, _)) = watcher.conclude(verdict)? else {
        return Ok(Exit::NotReached);
    };
    if !arguments.quiet {
        messages::dead_values(&model, &verdict.dead_values);
    }
    let rows = file.suite.rows.len();
    if Output::leave_screen_free([&summary_output, &report_output]) {
        Output::Standard.write(|out| {
            if !arguments.quiet {
                write_faults(out, &model, &file, &verdict, options.list)?;
            }
            writeln!(out, "{}", conclusion(&verdict, rows, options.shard))
        })?;
    }
    if let Some(output) = summary_output {
        let summary = Summary {
            right: verdict.is_right(),
            rows,
            strength: verdict.strength,
            shard: options.shard.to_string(),
            covered: verdict.covered,
            missing: verdict.missing,
            invalid_rows: verdict.invalid_rows.len(),
            absent_required_rows: verdict.absent_patterns.len(),
        };
        output.write(|out| write_json(out, &summary))?;
    }
    if let Some(output) = report_output {
        let report = Report {
            strength: Some(verdict.strength),
            verdict: Some(&verdict),
            is_complete: verdict.missing == 0,
            ..Report::new(title(suite), &model, &file.suite)
        };
        if !write_report(&output, &report)? {
            return Ok(Exit::NotReached);
        }
    }
    Ok(if verdict.is_right() {
        Exit::Done
    } else {
        Exit::NotReached
    })
}

fn write_faults(
    out: &mut dyn Write,
    model: &Model,
    file: &SuiteFile,
    verdict: &Verdict,
    most: usize,
) -> io::Result<()> {
    let mut section = |title: &str, count: u128, lines: &mut dyn Iterator<Item = String>| {
        if count == 0 || most == 0 {
            return Ok(());
        }
        writeln!(out, "{title}:")?;
        (lines.take(most)).try_for_each(|line| writeln!(out, "  {line}"))?;
        match count.saturating_sub(most as u128) {
            0 => Ok(()),
            more => writeln!(out, "  and {more} more (--list N shows N)"),
        }
    };
    let invalid = &verdict.invalid_rows;
    section(
        "Invalid rows, which cover nothing",
        invalid.len() as u128,
        &mut invalid.iter().map(|row| invalid_row(model, file, row)),
    )?;
    section(
        "Missing combinations",
        verdict.missing,
        &mut (verdict.missing_listed.iter()).map(|cells| assignments(model, cells)),
    )?;
    section(
        "Required rows that are absent",
        verdict.absent_patterns.len() as u128,
        &mut verdict.absent_patterns.iter().map(|&position| {
            let pattern = &model.patterns[position];
            let place = pattern.place.as_ref().map(|place| format!(" ({place})"));
            assignments(model, &pattern.cells) + &place.unwrap_or_default()
        }),
    )
}

fn invalid_row(model: &Model, file: &SuiteFile, invalid: &InvalidRow) -> String {
    let (place, fault) = (&file.places[invalid.row], messages::fault(model, invalid));
    format!("row {} ({place}) {fault}", invalid.row + 1)
}

fn conclusion(verdict: &Verdict, rows: usize, shard: Shard) -> String {
    let counts = [
        (verdict.invalid_rows.len() as u128, "invalid row"),
        (verdict.missing, "missing combination"),
        (verdict.absent_patterns.len() as u128, "absent required row"),
    ];
    let faults = counts.iter().filter(|(count, _)| *count > 0);
    let faults: Vec<_> = faults.map(|(count, noun)| counted(count, noun)).collect();
    let judgement = match (faults.is_empty(), shard == Shard::WHOLE) {
        (true, true) => "Valid and complete".to_owned(),
        (false, true) => format!("Found {}", faults.join(", ")),
        (true, false) => format!("Shard {shard} found no fault"),
        (false, false) => format!("Shard {shard} found {}", faults.join(", ")),
    };
    let possible = verdict.covered + verdict.missing;
    format!(
        "{judgement}. Coverage of {} at strength {}: {} of {possible} ({}).",
        counted(rows, "row"),
        verdict.strength,
        verdict.covered,
        percentage(verdict.covered, possible)
    )
}
