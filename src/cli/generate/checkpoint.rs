//! Saves the best suite of a long run beside the output, as NAME.partial.
//!
//! A file that an earlier run left there may have cost hours, so it is only replaced or removed
//! once this run has a suite that is no larger.

use std::io::{self, ErrorKind, Write};
use std::path::PathBuf;
use std::sync::Mutex;
use std::time::{Duration, Instant};

use fastca::formats::suites::{SuiteFormat, read_suite, write_suite};
use fastca::{Error, Model, Observer, Outcome, Progress, Stage, Suite};

use super::room::Room;
use crate::cli::messages::{self, counted};
use crate::cli::output::Output;
use crate::cli::progress::{Watcher, locked};

/// The least time before the first save, and between two.
const INTERVAL: Duration = Duration::from_secs(1);
/// A save is followed by a pause this many times as long, so saving takes 2% of a run at most.
const PAUSE_FACTOR: u32 = 50;

/// Passes everything on to the watcher, and saves what it is offered.
pub struct Checkpoint<'a> {
    watcher: &'a Watcher,
    model: &'a Model,
    room: &'a Room,
    saved: Mutex<Saved>,
}

/// What the file holds.
pub struct Saved {
    path: PathBuf,
    /// Nothing unless the output is a file.
    target: Option<Output>,
    /// The size of its suite, if it has one for this model.
    rows: Option<usize>,
    is_ours: bool,
    due: Instant,
    has_failed: bool,
    has_yielded: bool,
}

impl<'a> Checkpoint<'a> {
    pub fn beside(
        output: &Output,
        inputs: &[PathBuf],
        model: &'a Model,
        room: &'a Room,
        watcher: &'a Watcher,
    ) -> Self {
        let mut path = PathBuf::new();
        let mut target = None;
        if let Output::File(file) = output {
            path.clone_from(file);
            path.as_mut_os_string().push(".partial");
            let prepared = Output::prepare(&path, inputs).ok();
            target = prepared.filter(|target| matches!(target, Output::File(_)));
        }
        let earlier = target.as_ref().and_then(|_| read_suite(&path, model).ok());
        let saved = Saved {
            path,
            target,
            rows: earlier.map(|file| file.suite.rows.len()),
            is_ours: false,
            due: Instant::now() + INTERVAL,
            has_failed: false,
            has_yielded: false,
        };
        Self {
            watcher,
            model,
            room,
            saved: Mutex::new(saved),
        }
    }

    pub fn finish(self) -> Saved {
        (self.saved.into_inner()).unwrap_or_else(std::sync::PoisonError::into_inner)
    }
}

impl Saved {
    /// Whether the file holds nothing that an earlier run did better.
    fn may_go(&self, outcome: &Outcome) -> bool {
        let is_beaten = |rows| outcome.coverage.is_none() && outcome.suite.rows.len() <= rows;
        self.is_ours || self.rows.is_none_or(is_beaten)
    }

    /// Saves a result that the output's format had no room for, and says where.
    pub fn rescue(
        &self,
        error: &Error,
        outcome: &Outcome,
        csv: impl FnOnce(&mut dyn Write) -> io::Result<()>,
    ) {
        let is_too_large =
            matches!(error, Error::File { cause, .. } if cause.kind() == ErrorKind::FileTooLarge);

        if let Some(target) = &self.target
            && is_too_large
            && self.may_go(outcome)
            && target.write(csv).is_ok()
        {
            messages::note(format_args!(
                "the suite is in {}, as CSV",
                self.path.display()
            ));
        }
    }

    /// Removes the file, now that the output has been written.
    pub fn clear_away(&self, outcome: &Outcome, is_quiet: bool) {
        let Some(rows) = self.rows else { return };
        let name = self.path.display();
        let warning = if self.may_go(outcome) {
            let removed = std::fs::remove_file(&self.path);
            (removed.err()).map(|cause| format!("could not remove {name}: {cause}"))
        } else {
            let rows = counted(rows, "row");
            Some(format!(
                "an earlier run left {rows} in {name}; --resume goes on from there"
            ))
        };
        if let Some(warning) = warning.filter(|_| !is_quiet) {
            messages::warning(warning);
        }
    }
}

impl Observer for Checkpoint<'_> {
    fn progress(&self, progress: &Progress) {
        self.room.note_bound(progress.lower_bound);
        self.watcher.progress(progress);
    }

    fn stage(&self, stage: Stage) {
        self.watcher.stage(stage);
    }

    fn cancelled(&self) -> bool {
        self.watcher.cancelled() || self.room.is_outgrown()
    }

    fn offer(&self, rows: usize, suite: &dyn Fn() -> Suite) {
        let (mut saved, begun) = (locked(&self.saved), Instant::now());
        if begun < saved.due || saved.rows == Some(rows) || self.room.is_outgrown() {
            return;
        }
        if let Some(earlier) = saved.rows.filter(|&earlier| earlier < rows) {
            if !saved.is_ours && !std::mem::replace(&mut saved.has_yielded, true) {
                self.watcher.warn(format_args!(
                    "{} holds {} from an earlier run; this run is not saved until it has no more",
                    saved.path.display(),
                    counted(earlier, "row")
                ));
            }
            return;
        }
        let Some(target) = &saved.target else { return };
        let format = if rows <= self.room.rows {
            self.room.format
        } else {
            SuiteFormat::Csv
        };
        match target.write(|out| write_suite(out, self.model, &suite(), format)) {
            Ok(()) => (saved.rows, saved.is_ours) = (Some(rows), true),
            Err(_) if saved.has_failed => {}
            Err(error) => {
                saved.has_failed = true;
                (self.watcher).warn(format_args!("could not save the best array: {error}"));
            }
        }
        saved.due = Instant::now() + INTERVAL.max(begun.elapsed() * PAUSE_FACTOR);
    }
}
