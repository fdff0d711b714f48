//! The flags that set the budget and the output of `generate`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fastca::Budget;
use fastca::formats::suites::SuiteFormat;

use crate::cli::amounts;
use crate::cli::progress::Detail;
use crate::cli::summary::cpu_time;

#[derive(Args)]
#[command(
    next_help_heading = "Budget (the first to run out ends the search; with none, a short run that repeats exactly)"
)]
pub struct BudgetFlags {
    /// CPU time, all threads together: 10, 0.5, 90s, 5m. 0 gives the first array
    #[arg(long, value_name = "S", value_parser = amounts::duration, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Elapsed time
    #[arg(long, value_name = "S", value_parser = amounts::duration, allow_negative_numbers = true)]
    wall_time: Option<Duration>,
    /// Search steps
    #[arg(long, value_name = "N", value_parser = amounts::count, allow_negative_numbers = true)]
    steps: Option<u64>,
    /// Stop at N rows or fewer; exit with 1 if that is not reached
    #[arg(long, value_name = "N")]
    target_rows: Option<usize>,
    /// Give at most N rows, which cover as much as they can
    #[arg(long, value_name = "N", value_parser = amounts::count, allow_negative_numbers = true)]
    max_rows: Option<u64>,
    /// Give as few rows as cover P per cent of the possible combinations
    #[arg(long, value_name = "P", value_parser = percent, allow_negative_numbers = true)]
    coverage: Option<f64>,
    /// Run until Ctrl-C or the lower bound
    #[arg(long)]
    unlimited: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
pub struct OutputFlags {
    /// Where to write the suite [default: standard output]
    #[arg(short, long, value_name = "PATH", alias = "output")]
    pub outfile: Option<PathBuf>,
    /// The suite's format [default: by the file's extension, else as the updated suite, else text]
    #[arg(long, value_parser = format_parser())]
    format: Option<SuiteFormat>,
    /// Write the size, the bound and the cost of the run as JSON
    #[arg(long, value_name = "PATH")]
    pub summary: Option<PathBuf>,
    /// Write a page that shows the rows, their coverage and how the search went
    #[arg(long, value_name = "PATH.html")]
    pub report: Option<PathBuf>,
    /// Print only errors on standard error
    #[arg(short, long)]
    pub quiet: bool,
    /// Print CPU seconds, rows and steps for each smaller array
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
}

/// Reads a number of per cent, with or without its sign.
fn percent(text: &str) -> Result<f64, &'static str> {
    let number = text.strip_suffix('%').unwrap_or(text).trim().parse::<f64>();
    let number = number.ok().filter(|number| !number.is_nan());
    number.ok_or("expected a percentage, such as 95 or 99.5")
}

fn format_parser() -> impl TypedValueParser<Value = SuiteFormat> {
    PossibleValuesParser::new(SuiteFormat::ALL.iter().map(|format| format.name()))
        .try_map(|name| SuiteFormat::named(&name).ok_or("unknown format"))
}

impl BudgetFlags {
    /// What is left for the search: the flags count from the start of the process.
    pub fn remaining(&self, started: Instant) -> Budget {
        Budget {
            cpu_time: self.time.map(|time| time.saturating_sub(cpu_time())),
            wall_time: (self.wall_time).map(|time| time.saturating_sub(started.elapsed())),
            steps: self.steps,
            target_rows: self.target_rows,
            max_rows: (self.max_rows).map(|rows| rows.try_into().unwrap_or(usize::MAX)),
            coverage: self.coverage,
            unlimited: self.unlimited,
        }
    }

    pub fn asks_for_no_search(&self) -> bool {
        [self.time, self.wall_time].contains(&Some(Duration::ZERO))
    }
}

impl OutputFlags {
    /// `updated` is the file that is being updated, with its format.
    pub fn format(&self, updated: Option<(&Path, SuiteFormat)>) -> SuiteFormat {
        let by_extension = self.outfile.as_deref().and_then(SuiteFormat::of_path);
        // A job matrix lives in a `.json` file too.
        let inherited = updated.filter(|&(path, _)| {
            by_extension.is_none() || by_extension == SuiteFormat::of_path(path)
        });
        let inherited = inherited.map(|(_, format)| format);
        (self.format.or(inherited).or(by_extension)).unwrap_or(SuiteFormat::Text)
    }

    pub fn detail(&self) -> Detail {
        match (self.quiet, self.verbose) {
            (true, _) => Detail::Nothing,
            (_, true) => Detail::Lines,
            _ => Detail::Bar,
        }
    }
}
