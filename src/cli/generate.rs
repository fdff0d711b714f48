//! `fastca generate`.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use clap::Args;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use fastca::formats::suites::{SuiteFormat, size_line, write_suite};
use fastca::{Budget, Diagnostic, GenerateOptions, Model, Outcome, Result, Stop};

use super::input::ModelFlags;
use super::output::Output;
use super::progress::{Detail, Watcher};
use super::summary::{Summary, cpu_time};
use super::{Exit, amounts, messages};

/// The most jobs that GitHub Actions makes from one matrix.
const GITHUB_JOBS: usize = 256;

#[derive(Args)]
#[group(skip)]
pub struct Arguments {
    /// The model, or - for standard input
    #[arg(required_unless_present = "file")]
    model: Option<PathBuf>,
    /// Another way to give the model
    #[arg(long, value_name = "MODEL", conflicts_with = "model")]
    file: Option<PathBuf>,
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
    budget: BudgetFlags,
    #[command(flatten)]
    output: OutputFlags,
    #[command(flatten)]
    reading: ModelFlags,
}

#[derive(Args)]
#[command(
    next_help_heading = "Budget (the first to run out ends the search; with none, a short run that repeats exactly)"
)]
struct BudgetFlags {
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
    /// Run until Ctrl-C or the lower bound
    #[arg(long)]
    unlimited: bool,
}

#[derive(Args)]
#[command(next_help_heading = "Output")]
struct OutputFlags {
    /// Where to write the suite [default: standard output]
    #[arg(short, long, value_name = "PATH", alias = "output")]
    outfile: Option<PathBuf>,
    /// The suite's format [default: by the file's extension, else text]
    #[arg(long, value_parser = format_parser())]
    format: Option<SuiteFormat>,
    /// Write the size, the bound and the cost of the run as JSON
    #[arg(long, value_name = "PATH")]
    summary: Option<PathBuf>,
    /// Print only errors on standard error
    #[arg(short, long)]
    quiet: bool,
    /// Print CPU seconds, rows and steps for each smaller array
    #[arg(short, long, conflicts_with = "quiet")]
    verbose: bool,
}

fn format_parser() -> impl TypedValueParser<Value = SuiteFormat> {
    PossibleValuesParser::new(SuiteFormat::ALL.iter().map(|format| format.name()))
        .try_map(|name| SuiteFormat::named(&name).ok_or("unknown format"))
}

impl BudgetFlags {
    /// What is left for the search: the flags count from the start of the process.
    fn remaining(&self, started: Instant) -> Budget {
        Budget {
            cpu_time: self.time.map(|time| time.saturating_sub(cpu_time())),
            wall_time: (self.wall_time).map(|time| time.saturating_sub(started.elapsed())),
            steps: self.steps,
            target_rows: self.target_rows,
            unlimited: self.unlimited,
        }
    }

    fn asks_for_no_search(&self) -> bool {
        [self.time, self.wall_time].contains(&Some(Duration::ZERO))
    }
}

impl OutputFlags {
    fn format(&self) -> SuiteFormat {
        let by_extension = || SuiteFormat::of_path(self.outfile.as_ref()?);
        (self.format.or_else(by_extension)).unwrap_or(SuiteFormat::Text)
    }

    fn detail(&self) -> Detail {
        match (self.quiet, self.verbose) {
            (true, _) => Detail::Nothing,
            (_, true) => Detail::Lines,
            _ => Detail::Bar,
        }
    }

    /// Where the suite and the summary go.
    fn prepare(&self, inputs: &[PathBuf]) -> Result<(Output, Option<Output>)> {
        let prepare = |path: &Path| Output::prepare(path, inputs);
        let suite = (self.outfile.as_deref()).map_or(Ok(Output::Standard), prepare)?;
        let summary = self.summary.as_deref().map(prepare).transpose()?;
        if summary.iter().any(|summary| summary.collides_with(&suite)) {
            return Err(Diagnostic::new("--outfile and --summary name the same file").into());
        }
        Ok((suite, summary))
    }
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let started = Instant::now();
    let flags = &arguments.output;
    let path = arguments.model.as_ref().or(arguments.file.as_ref());
    let path = path.expect("clap demands one of the two");
    let (suite_output, summary_output) = flags.prepare(&arguments.reading.files(path))?;
    let model = arguments.reading.read(path)?;
    if !flags.quiet {
        messages::warnings(&model.warnings);
    }

    let options = GenerateOptions {
        strength: arguments.strength,
        budget: arguments.budget.remaining(started),
        seed: arguments.seed,
        threads: arguments.threads,
    };
    let watcher = Watcher::start(flags.detail());
    let outcome = fastca::generate(&model, &options, &watcher);
    let cpu_time_to_best = watcher.finish();
    let outcome = outcome?;

    let rows = outcome.suite.rows.len();
    suite_output.write(|out| write_suite(out, &model, &outcome.suite, flags.format()))?;
    let summary_is_printed = matches!(summary_output, Some(Output::Standard));
    if matches!(suite_output, Output::File(_)) && !summary_is_printed {
        Output::Standard.write(|out| writeln!(out, "{}", size_line(rows)))?;
    }
    let summary = Summary::new(&outcome, &options, started, cpu_time_to_best);
    if let Some(output) = summary_output {
        output.write(|out| summary.write_json(out))?;
    }
    if !flags.quiet {
        remark_on(&outcome, &model, arguments);
        messages::note(&summary);
    }
    match arguments.budget.target_rows {
        Some(target) if rows > target => {
            let target = messages::counted(target, "row");
            messages::note(format_args!(
                "error: the target of {target} was not reached"
            ));
            Ok(Exit::NotReached)
        }
        _ => Ok(Exit::Done),
    }
}

fn remark_on(outcome: &Outcome, model: &Model, arguments: &Arguments) {
    messages::dead_values(model, &outcome.dead_values);
    if arguments.output.format() == SuiteFormat::Github && outcome.suite.rows.len() > GITHUB_JOBS {
        messages::warning(format_args!(
            "GitHub Actions allows at most {GITHUB_JOBS} jobs in a matrix"
        ));
    }
    match outcome.stop {
        Stop::FirstArrayLate if !arguments.budget.asks_for_no_search() => messages::warning(
            "time ran out before the first array, which was finished but not shrunk",
        ),
        Stop::Cancelled => messages::note("interrupted: this is the best complete array so far"),
        _ => {}
    }
}
