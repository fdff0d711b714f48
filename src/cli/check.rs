//! `fastca check`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use fastca::formats::suites::{SuiteFile, parse_suite, read_suite};
use fastca::{CheckOptions, Diagnostic, InvalidRow, Model, Result, Verdict};

use super::Exit;
use super::input::{ModelFlags, STANDARD_INPUT, is_standard_stream, read_standard_input};
use super::messages::{self, assignments, counted, excerpt};
use super::output::Output;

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
    /// Print only the last line, and errors
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reading: ModelFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    // With --file, the one positional argument is the suite.
    let path = arguments.file.as_ref().unwrap_or(&arguments.model);
    let suite = arguments.suite.as_ref().unwrap_or(&arguments.model);
    let suite_is_piped = is_standard_stream(suite);
    if suite_is_piped && is_standard_stream(path) {
        let message = "the model and the suite cannot both come from standard input";
        return Err(Diagnostic::new(message).into());
    }
    let model = arguments.reading.read(path)?;
    let file = if suite_is_piped {
        parse_suite(STANDARD_INPUT, &read_standard_input()?, &model)?
    } else {
        read_suite(suite, &model)?
    };
    if !arguments.quiet {
        messages::warnings(&model.warnings);
        if !file.other_columns.is_empty() {
            let names = excerpt(&file.other_columns.join(", "));
            messages::note(format_args!("not parameters, so not checked: {names}"));
        }
    }

    let options = CheckOptions {
        strength: arguments.strength,
        list: if arguments.quiet { 0 } else { arguments.list },
        threads: arguments.threads,
    };
    let verdict = fastca::check(&model, &file.suite, &options)?;
    Output::Standard.write(|out| {
        write_faults(out, &model, &file, &verdict, options.list)?;
        writeln!(out, "{}", conclusion(&verdict, file.suite.rows.len()))
    })?;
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
    let rule = invalid.rule.and_then(|at| model.rules[at].place.as_ref());
    let rule = rule.map_or_else(
        || "the constraints".to_owned(),
        |place| format!("{place}: {}", excerpt(place.text())),
    );
    let place = &file.places[invalid.row];
    format!("row {} ({place}) breaks {rule}", invalid.row + 1)
}

fn conclusion(verdict: &Verdict, rows: usize) -> String {
    let counts = [
        (verdict.invalid_rows.len() as u128, "invalid row"),
        (verdict.missing, "missing combination"),
        (verdict.absent_patterns.len() as u128, "absent required row"),
    ];
    let faults = counts.iter().filter(|(count, _)| *count > 0);
    let faults: Vec<_> = faults.map(|(count, noun)| counted(count, noun)).collect();
    let judgement = if faults.is_empty() {
        "Valid and complete".to_owned()
    } else {
        format!("Found {}", faults.join(", "))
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

/// Rounded down, so that 100% means all.
fn percentage(part: u128, whole: u128) -> String {
    if part == whole {
        return "100%".into();
    }
    let hundredths = part.saturating_mul(10_000) / whole;
    format!("{}.{:02}%", hundredths / 100, hundredths % 100)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn nearly_all_is_not_rounded_up_to_all() {
        assert_eq!(percentage(999_999, 1_000_000), "99.99%");
        assert_eq!(percentage(46, 50), "92.00%");
        assert_eq!(percentage(0, 0), "100%");
    }
}
