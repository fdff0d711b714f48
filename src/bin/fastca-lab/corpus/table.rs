//! The table of results, which is on disk again after each row.

use std::fmt;
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::{Arguments, digest};
use crate::cases::Case;
use crate::{Result, support};

/// A run beside its record. Each row holds its settings, as a rerun may use others.
#[derive(Default, Deserialize, Serialize)]
pub struct Row {
    pub instance: String,
    pub file: String,
    pub strength: usize,
    pub size: Option<usize>,
    pub lower_bound: Option<usize>,
    pub record_size: usize,
    pub record_mean: Option<f64>,
    pub cpu_seconds_to_best: Option<f64>,
    pub cpu_seconds: Option<f64>,
    pub wall_seconds: Option<f64>,
    pub record_seconds: Option<f64>,
    pub record_tool: Option<String>,
    pub steps: Option<u64>,
    pub peak_memory_mb: Option<f64>,
    /// Flags of `fastca`; none for the default budget.
    pub budget: String,
    pub threads: usize,
    pub seed: u64,
    pub cover: Option<String>,
    /// Why there is no size.
    pub failure: String,
}

impl Row {
    pub fn unmeasured(case: &Case, arguments: &Arguments) -> Self {
        let record = &case.record;
        let target =
            (arguments.stop_at_record).then(|| ("--target-rows", record.best_size.to_string()));
        let flags = arguments.budget(case).into_iter().chain(target);
        let flags: Vec<_> = flags
            .map(|(flag, amount)| format!("{flag} {amount}"))
            .collect();
        Self {
            instance: case.instance.clone(),
            file: case.file.clone(),
            strength: record.strength,
            record_size: record.best_size,
            record_mean: record.best_mean,
            record_seconds: record.seconds,
            record_tool: record.tool.clone(),
            budget: flags.join(" "),
            threads: arguments.threads,
            seed: arguments.seed,
            cover: arguments.cover.clone(),
            ..Self::default()
        }
    }

    fn key(&self) -> (&str, &str, usize) {
        (&self.instance, &self.file, self.strength)
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{:<24} t={} ", self.instance, self.strength)?;
        let (Some(size), Some(bound), Some(seconds)) =
            (self.size, self.lower_bound, self.cpu_seconds_to_best)
        else {
            return write!(out, "failed in {}", self.failure);
        };
        let record = self.record_size;
        let difference = size as i64 - record as i64;
        write!(
            out,
            "{size:>6} rows ({difference:+} on {record}), bound {bound}, found at {seconds} s"
        )
    }
}

pub struct Table<'a> {
    rows: Vec<Row>,
    cases: &'a [Case],
    arguments: &'a Arguments,
}

impl<'a> Table<'a> {
    /// An empty table, or with `--only` the one on disk.
    pub fn open(arguments: &'a Arguments, cases: &'a [Case]) -> Result<Self> {
        let mut table = Self {
            rows: Vec::new(),
            cases,
            arguments,
        };
        let path = table.path("csv");
        if !arguments.only.is_empty() && path.exists() {
            table.rows = support::read_csv(&path)?;
        }
        Ok(table)
    }

    /// Adds or replaces a row, in the order of the records, and saves both files.
    pub fn put(&mut self, row: Row) -> Result<()> {
        self.rows.retain(|old| old.key() != row.key());
        self.rows.push(row);
        self.rows.sort_by_cached_key(|row| {
            let mut cases = self.cases.iter();
            cases.position(|case| row.key() == (&case.instance, &case.file, case.record.strength))
        });
        support::write_csv(&self.path("csv"), &self.rows)?;
        support::save(&self.path("md"), digest::page(&self.rows, self.arguments))
    }

    fn path(&self, extension: &str) -> PathBuf {
        let name = format!("{}.{extension}", self.arguments.name);
        self.arguments.tables.join(name)
    }
}
