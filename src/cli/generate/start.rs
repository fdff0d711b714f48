//! What `generate` starts from: nothing, a suite to update, or one to go on shrinking.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Write};
use std::path::{Path, PathBuf};

use clap::Args;
use fastca::formats::suites::{self, OldCell, OldSuite, SuiteFile, SuiteFormat, write_suite};
use fastca::update::{Edit, update};
use fastca::{Diagnostic, GenerateOptions, Model, Observer, Outcome, Result, Suite};

use super::differences;
use crate::cli::input::{STANDARD_INPUT, is_standard_stream, read_suite};
use crate::cli::messages::excerpt;
use crate::cli::output::Output;

#[derive(Args)]
#[command(next_help_heading = "Starting from a suite")]
pub struct StartFlags {
    /// Keep this suite's rows, mend those that the model now forbids, and add as few as possible
    #[arg(long, value_name = "SUITE")]
    update: Option<PathBuf>,
    /// Go on shrinking this complete suite, such as the NAME.partial that a killed run left
    #[arg(long, value_name = "SUITE", conflicts_with = "update")]
    resume: Option<PathBuf>,
}

pub enum Start<'a> {
    Nothing,
    Update(&'a Path, Box<OldSuite>),
    Resume(&'a Path, SuiteFile),
}

impl StartFlags {
    pub fn path(&self) -> Option<&PathBuf> {
        self.update.as_ref().or(self.resume.as_ref())
    }

    pub fn read(&self, model: &Model) -> Result<Start<'_>> {
        let Some(path) = self.path() else {
            return Ok(Start::Nothing);
        };
        Ok(match (self.update.is_some(), is_standard_stream(path)) {
            (false, _) => Start::Resume(path, read_suite(path, model)?),
            (true, false) => Start::Update(path, suites::read_old_suite(path, model)?.into()),
            (true, true) => {
                let old =
                    suites::read_old_suite_from(STANDARD_INPUT, &mut io::stdin().lock(), model)?;
                Start::Update(path, old.into())
            }
        })
    }
}

impl Start<'_> {
    pub fn updated(&self) -> Option<(&Path, SuiteFormat)> {
        match self {
            Self::Update(path, old) => Some((path, old.format)),
            _ => None,
        }
    }

    /// How many rows the result keeps.
    pub fn kept_rows(&self) -> usize {
        match self {
            Self::Update(_, old) => old.rows.len(),
            _ => 0,
        }
    }

    /// Warnings of what the file holds and the result will not.
    ///
    /// # Errors
    /// If the result would then replace the file.
    pub fn losses(
        &self,
        model: &Model,
        output: &Output,
        format: SuiteFormat,
    ) -> Result<Vec<Diagnostic>> {
        let (path, lost, mut warnings) = match self {
            Self::Nothing => return Ok(Vec::new()),
            Self::Update(path, old) => {
                let lost = old.left_behind(format).map(str::to_owned);
                (path, lost, old.warnings.clone())
            }
            Self::Resume(path, file) => {
                let is_as_we_write_it =
                    || holds(path, |out| write_suite(out, model, &file.suite, format));
                let lost = if file.other_columns.is_empty() {
                    let is_at_risk = output.replaces(path) && !is_as_we_write_it();
                    is_at_risk.then(|| "the layout and any other text".to_owned())
                } else {
                    let names = excerpt(&file.other_columns.join(", "));
                    Some(format!("the columns that are not parameters ({names})"))
                };
                (path, lost, Vec::new())
            }
        };
        let name = path.display();
        match lost {
            Some(lost) if output.replaces(path) => {
                let refusal = Diagnostic::new(format!("replacing {name} would lose {lost}"));
                return Err(refusal.help("write the result to another file").into());
            }
            Some(lost) => warnings.push(Diagnostic::new(format!(
                "not carried over from {name}: {lost}"
            ))),
            None => {}
        }
        Ok(warnings)
    }

    pub fn run(
        &self,
        model: &Model,
        options: &GenerateOptions,
        observer: &dyn Observer,
    ) -> Result<(Outcome, Vec<Edit>)> {
        let outcome = match self {
            Self::Nothing => fastca::generate(model, options, observer)?,
            Self::Resume(_, file) => fastca::resume(model, &file.suite, options, observer)?,
            Self::Update(_, old) => {
                let values = |row: &Vec<OldCell>| row.iter().map(OldCell::value).collect();
                let rows: Vec<_> = old.rows.iter().map(values).collect();
                let updated = update(model, &rows, options, observer)?;
                return Ok((updated.outcome, updated.edits));
            }
        };
        Ok((outcome, Vec::new()))
    }

    pub fn write(
        &self,
        out: &mut dyn Write,
        model: &Model,
        suite: &Suite,
        format: SuiteFormat,
    ) -> io::Result<()> {
        let Self::Update(_, old) = self else {
            return write_suite(out, model, suite, format);
        };
        let origins: Vec<_> = (0..old.rows.len()).map(Some).collect();
        old.write(out, model, suite, &origins, format)
    }

    /// What an update has changed, a line each.
    pub fn differences(&self, model: &Model, suite: &Suite, edits: &[Edit]) -> Vec<String> {
        match self {
            Self::Update(_, old) => differences::lines(model, old, suite, edits),
            _ => Vec::new(),
        }
    }
}

/// Whether a file holds exactly what `content` writes.
fn holds(path: &Path, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> bool {
    /// Takes bytes only for as long as they are the file's.
    struct Comparison(BufReader<File>);

    impl Write for Comparison {
        fn write(&mut self, ours: &[u8]) -> io::Result<usize> {
            let theirs = self.0.fill_buf()?.iter();
            let same = theirs.zip(ours).take_while(|(left, right)| left == right);
            let same = same.count();
            self.0.consume(same);
            Ok(same)
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    File::open(path).is_ok_and(|file| {
        let mut comparison = Comparison(BufReader::new(file));
        content(&mut comparison).is_ok() && comparison.0.fill_buf().is_ok_and(<[u8]>::is_empty)
    })
}
