//! Readers and writers of suites.
//!
//! A format's reader only splits a file into records of text; `columns` matches those to a model.

mod columns;
mod delimited;
mod json;
mod markdown;
mod old;
mod read;
mod record;
mod table;
mod text;
mod values;
mod xlsx;
mod zip;

use std::io::{self, Write};
use std::path::Path;

pub use old::{OldCell, OldSuite, parse_old_suite, read_old_suite};
pub use read::{SuiteFile, parse_suite, read_suite};
pub use text::size_line;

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
}

/// Writes a suite with the model's names and values.
///
/// # Errors
/// If `out` fails, or the suite is larger than a worksheet and the format is `xlsx`.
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
