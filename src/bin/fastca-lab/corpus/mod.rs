//! `fastca-lab corpus`: a checked run for each record, and a table of the results.

mod digest;
mod table;
mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::Duration;

use clap::{Args, ValueEnum};

use self::table::Table;
use crate::cases::{self, Case};
use crate::product::Binary;
use crate::{Result, amounts, support};

#[derive(Args)]
pub struct Arguments {
    /// The folder of models; records whose model lies elsewhere are left out
    folder: PathBuf,
    /// A CSV file of published sizes
    records: PathBuf,
    /// Write NAME.csv and NAME.md
    #[arg(long)]
    name: String,
    /// The folder for the two tables
    #[arg(long, value_name = "FOLDER", default_value = "tables")]
    tables: PathBuf,
    /// Run only the records at these strengths
    #[arg(short = 't', long, value_name = "T,...", value_delimiter = ',')]
    strength: Vec<usize>,
    /// Run only these instances, and keep the other rows of an existing table
    #[arg(long, value_name = "NAME,...", value_delimiter = ',')]
    only: Vec<String>,
    /// CPU time for each model
    #[arg(long, value_name = "S", value_parser = amounts::duration, group = "budget")]
    time: Option<Duration>,
    /// Elapsed time for each model
    #[arg(long, value_name = "S", value_parser = amounts::duration, group = "budget")]
    wall_time: Option<Duration>,
    /// Search steps for each model
    #[arg(long, value_name = "N", value_parser = amounts::count, group = "budget")]
    steps: Option<u64>,
    /// Give each model its record's seconds, but within this range, such as 1..60
    #[arg(long, value_name = "LEAST..MOST", value_parser = range, group = "budget")]
    record_time: Option<(Duration, Duration)>,
    /// The clock for --record-time
    #[arg(long, value_name = "CLOCK", default_value = "cpu")]
    record_clock: Clock,
    /// Stop each run as soon as it equals its record
    #[arg(long)]
    stop_at_record: bool,
    /// Threads for each run
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    /// The seed of each run
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// Which features of a feature model to cover
    #[arg(long, value_parser = ["all", "concrete", "leaves"])]
    cover: Option<String>,
    /// How many models to run at once
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Keep the arrays in this folder, as INSTANCE-tT.csv
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    #[command(flatten)]
    binary: Binary,
}

#[derive(Clone, Copy, ValueEnum)]
enum Clock {
    Cpu,
    Wall,
}

fn range(text: &str) -> std::result::Result<(Duration, Duration), &'static str> {
    let (least, most) = text
        .split_once("..")
        .ok_or("expected a range such as 1..60")?;
    let (least, most) = (amounts::duration(least)?, amounts::duration(most)?);
    (least <= most)
        .then_some((least, most))
        .ok_or("the range is empty")
}

impl Arguments {
    /// The flag of `fastca` that sets a case's budget, and its amount.
    fn budget(&self, case: &Case) -> Option<(&'static str, String)> {
        let timed = |clock, time: Duration| {
            let flag = match clock {
                Clock::Cpu => "--time",
                Clock::Wall => "--wall-time",
            };
            (flag, (time.as_millis() as f64 / 1000.0).to_string())
        };
        let from_record = self.record_time.map(|(least, most)| {
            let seconds = case.record.seconds;
            let time = seconds.and_then(|seconds| Duration::try_from_secs_f64(seconds).ok());
            timed(self.record_clock, time.unwrap_or(most).clamp(least, most))
        });
        from_record
            .or(self.time.map(|time| timed(Clock::Cpu, time)))
            .or(self.wall_time.map(|time| timed(Clock::Wall, time)))
            .or(self.steps.map(|steps| ("--steps", steps.to_string())))
    }

    fn selects(&self, case: &Case) -> bool {
        (self.strength.is_empty() || self.strength.contains(&case.record.strength))
            && (self.only.is_empty() || self.only.contains(&case.instance))
    }
}

/// Says whether every run gave a right array.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let cases = cases::read(&arguments.folder, &arguments.records)?;
    let selected: Vec<_> = cases
        .iter()
        .filter(|case| arguments.selects(case))
        .collect();
    let is_unknown = |name: &&String| selected.iter().all(|case| case.instance != **name);
    if let Some(name) = arguments.only.iter().find(is_unknown) {
        return Err(format!("`{name}` has no record with a model at these strengths").into());
    }
    if selected.is_empty() {
        return Err("no record at these strengths has its model in the folder".into());
    }
    for folder in arguments.keep.iter().chain([&arguments.tables]) {
        support::create_folder(folder)?;
    }
    let table = Mutex::new(Table::open(arguments, &cases)?);
    let results = support::map(&selected, arguments.jobs, |case| {
        let row = trial::run(case, arguments)?;
        eprintln!("{row}");
        let is_right = row.failure.is_empty();
        table.lock().expect("no job panicked").put(row)?;
        Ok(is_right)
    })?;
    Ok(!results.contains(&false))
}
