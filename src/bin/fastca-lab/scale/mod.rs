//! `fastca-lab scale`: how time and memory grow when an input is ten times as large.

mod bench;
mod inputs;
mod jobs;
mod switches;
mod table;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::Args;
use rand::SeedableRng;

use self::bench::{Bench, Measure};
use self::jobs::Job;
use self::table::Row;
use crate::Result;
use crate::process::Limits;
use crate::product::{Binary, Product};
use crate::support::{self, Rng};

const GROWTH: usize = 10;
/// In an input's folder: a complete suite, the same without its last column, and the model for PICT.
const SUITE: &str = "suite.csv";
const OLD_SUITE: &str = "old.csv";
const PICT_MODEL: &str = "model.pict";

#[derive(Args)]
#[command(mut_arg("time", |time| time.default_value("60")))]
pub struct Arguments {
    /// Run only these jobs, such as wide/first, wide or first, and keep the table's other rows
    #[arg(long, value_name = "JOB,...", value_delimiter = ',')]
    only: Vec<String>,
    /// Print the jobs with their arguments, and run none
    #[arg(long)]
    list: bool,
    /// Keep the inputs in this folder, as INPUT-SIZE/
    #[arg(long, value_name = "FOLDER")]
    keep: Option<PathBuf>,
    /// Divide the sizes by N, for a quick look
    #[arg(long, value_name = "N", default_value = "1")]
    divide: NonZeroUsize,
    /// The seed of the inputs
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    limits: Limits,
    /// Write NAME.csv and NAME.md
    #[arg(long, default_value = "scale")]
    name: String,
    /// The folder for the two tables
    #[arg(long, value_name = "FOLDER", default_value = "tables")]
    tables: PathBuf,
    #[command(flatten)]
    binary: Binary,
}

/// Says whether every job ended within the limits, with a right suite if it makes one.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let selected = arguments.selected()?;
    if arguments.list {
        for job in selected {
            println!("{:<24}fastca {}", job.name(), job.action.arguments());
        }
        return Ok(true);
    }
    let product = Product {
        binary: arguments.binary.path()?,
        limits: &arguments.limits,
    };
    support::create_folder(&arguments.tables)?;
    let path = |end: &str| arguments.tables.join(format!("{}.{end}", arguments.name));
    let mut rows: Vec<Row> = Vec::new();
    if !arguments.only.is_empty() && path("csv").exists() {
        rows = support::read_csv(&path("csv"))?;
    }
    let order: Vec<String> = jobs::all().into_iter().map(Job::name).collect();
    let mut all_right = true;
    for jobs in selected.chunk_by(|one, other| one.family.name() == other.family.name()) {
        let (family, scratch) = (jobs[0].family, tempfile::tempdir()?);
        let root = arguments.keep.as_deref().unwrap_or(scratch.path());
        let sizes = [1, GROWTH].map(|factor| factor * family.base_size(arguments.divide.get()));
        let [base, large] = sizes.map(|size| {
            let input = family.input(size, &mut Rng::seed_from_u64(arguments.seed));
            Bench::new(
                &product,
                root.join(format!("{}-{size}", family.name())),
                &input,
            )
        });
        let mut benches = [base?, large?];
        for &job in jobs {
            let base = benches[0].run(job.action)?;
            let large = match base.failure {
                None => benches[1].run(job.action)?,
                Some(_) => Measure::default(),
            };
            let row = Row::new(job, sizes, &benches, [base, large], arguments.seed);
            eprintln!("{}", row.to_string().trim_end());
            all_right &= row.failure.is_empty();
            rows.retain(|old| old.job != row.job);
            rows.push(row);
            rows.sort_by_key(|row| order.iter().position(|name| *name == row.job));
            support::write_csv(&path("csv"), &rows)?;
            support::save(&path("md"), table::page(&rows, arguments))?;
        }
    }
    Ok(all_right)
}

impl Arguments {
    fn selected(&self) -> Result<Vec<Job>> {
        let mut jobs = jobs::all();
        let is_unknown = |word: &&String| !jobs.iter().any(|job| job.is_called(word));
        if let Some(word) = self.only.iter().find(is_unknown) {
            return Err(format!("no job is called `{word}`; --list names them").into());
        }
        jobs.retain(|job| self.only.is_empty() || self.only.iter().any(|it| job.is_called(it)));
        Ok(jobs)
    }
}
