//! Refuses a format that cannot hold the suite, as soon as that is certain.

use std::io::{self, IsTerminal};
use std::sync::atomic::{AtomicUsize, Ordering};

use fastca::formats::suites::SuiteFormat;
use fastca::{Budget, Diagnostic, Model, Result};

use crate::cli::messages::counted;
use crate::cli::output::Output;

pub struct Room {
    pub format: SuiteFormat,
    /// The most rows that the format holds.
    pub rows: usize,
    /// Whether the result will be a complete suite, if that is larger than the room.
    is_complete: bool,
    /// The result is known to have so many rows or more.
    needed: AtomicUsize,
}

impl Room {
    pub fn of(
        format: SuiteFormat,
        output: &Output,
        model: &Model,
        budget: &Budget,
    ) -> Result<Self> {
        let is_screen = matches!(output, Output::Standard) && io::stdout().is_terminal();
        if is_screen && format == SuiteFormat::Xlsx {
            let refusal = Diagnostic::new("a workbook cannot be shown on a terminal");
            return Err(refusal
                .help("name a file with -o, or another --format")
                .into());
        }
        let rows = format.room(model)?;
        Ok(Self {
            format,
            rows,
            is_complete: budget.max_rows.is_none_or(|most| most > rows)
                && budget.coverage.is_none_or(|percent| percent >= 100.0),
            needed: AtomicUsize::new(0),
        })
    }

    /// Notes that no complete suite is smaller.
    pub fn note_bound(&self, rows: usize) {
        if self.is_complete {
            self.needed.fetch_max(rows, Ordering::Relaxed);
        }
    }

    pub fn is_outgrown(&self) -> bool {
        self.needed.load(Ordering::Relaxed) > self.rows
    }

    /// Refuses a result of at least so many rows, or as many as the bound demands.
    pub fn check(&self, rows: usize) -> Result<()> {
        let rows = rows.max(self.needed.load(Ordering::Relaxed));
        if rows <= self.rows {
            return Ok(());
        }
        let (name, room) = (self.format.name(), counted(self.rows, "row"));
        let message = format!(
            "{name} holds at most {room} of this model, and the suite needs {rows} or more"
        );
        Err(Diagnostic::new(message)
            .help("write CSV instead, or give --max-rows")
            .into())
    }
}
