//! Readers and writers of suites.
//!
//! A format's reader only splits a file into records of text; `columns` matches those to a model.
//! Whatever is written can be read back, and only a workbook is ever held whole.

mod columns;
mod delimited;
mod header;
mod json;
mod limits;
mod markdown;
mod old;
mod read;
mod reader;
mod record;

mod store;
mod table;
mod text;
mod values;
mod window;
mod xlsx;

use std::io::{self, Write};
use std::path::Path;

pub use old::{OldCell, OldSuite, parse_old_suite, read_old_suite, read_old_suite_from};
pub use read::{SuiteFile, parse_suite, read_suite, read_suite_from};
pub use text::size_line;

use crate::error::Result;
use crate::model::{Model, Suite};
use table::{Style, Table};

/// A format of suite files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SuiteFormat {
    /// FastCA's layout: the parameters, then numbered rows.
    Text,
    /// Comma-separated values under a header.
    Csv,
    /// Tab-separated values under a header.
    Tsv,
    /// A list of objects.
    Json,
    /// A pipe table.
    Markdown,
    /// A job matrix for GitHub Actions: `{"include": [...]}` on one line.
    Github,
    /// An Excel workbook whose cells are text.
    Xlsx,
}

impl SuiteFormat {
    /// Every format.
    pub const ALL: &[Self] = &[
        Self::Text,
        Self::Csv,
        Self::Tsv,
        Self::Json,
        Self::Markdown,
        Self::Github,
        Self::Xlsx,
    ];

    /// The format's name, in lower case.
    pub fn name(self) -> &'static str {
        match self {
            Self::Text => "text",
            Self::Csv => "csv",
            Self::Tsv => "tsv",
            Self::Json => "json",
            Self::Markdown => "markdown",
            Self::Github => "github",
            Self::Xlsx => "xlsx",
        }
    }

    /// The format with this [`name`](Self::name).
    pub fn named(name: &str) -> Option<Self> {
        let mut formats = Self::ALL.iter().copied();
        formats.find(|format| format.name() == name)
    }

    /// The format that a file's extension stands for.
    pub fn of_path(path: &Path) -> Option<Self> {
        match path.extension()?.to_str()?.to_lowercase().as_str() {
            "md" => Some(Self::Markdown),
            extension => Self::named(extension),
        }
    }

    /// The most rows of a model that this format can hold.
    ///
    /// # Errors
    /// If it can hold none: a worksheet has only so many columns, and so many letters in a cell.
    pub fn room(self, model: &Model) -> Result<usize> {
        for (_, parameter) in model.columns().filter(|_| self == Self::Xlsx) {
            xlsx::check_text(&parameter.name)?;
            (parameter.names()).try_for_each(|(name, _)| xlsx::check_text(name))?;
        }
        self.max_rows(model.columns().count())
    }

    fn max_rows(self, columns: usize) -> Result<usize> {
        match self {
            Self::Xlsx => Ok(xlsx::max_rows(columns)?),
            _ => Ok(limits::max_rows(columns)),
        }
    }
}

/// Writes a suite with the model's names and values.
///
/// # Errors
/// If `out` fails, or the format has no [room](SuiteFormat::room) for the suite.
///
/// # Panics
/// If a row holds a value that the model lacks.
pub fn write_suite(
    out: &mut dyn Write,
    model: &Model,
    suite: &Suite,
    format: SuiteFormat,
) -> io::Result<()> {
    Table::new(model, suite).write(out, format, &Style::default())
}
