//! Readers and writers of suites.
//!
//! A format's reader only splits a file into records of text; `columns` matches those to a model.

mod columns;
mod delimited;
mod json;
mod markdown;
mod read;
mod text;
mod values;

use std::io::{self, Write};
use std::path::Path;

pub use read::{SuiteFile, parse_suite, read_suite};
pub use text::size_line;

use crate::model::{Model, Parameter, Suite};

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
/// If `out` fails.
///
/// # Panics
/// If a row holds a value that the model lacks.
pub fn write_suite(
    out: &mut dyn Write,
    model: &Model,
    suite: &Suite,
    format: SuiteFormat,
) -> io::Result<()> {
    let table = Table {
        columns: model.columns().map(|(_, parameter)| parameter).collect(),
        suite,
    };
    match format {
        SuiteFormat::Text => text::write(out, &table),
        SuiteFormat::Csv => delimited::write(out, &table, b','),
        SuiteFormat::Tsv => delimited::write(out, &table, b'\t'),
        SuiteFormat::Json => json::write_list(out, &table),
        SuiteFormat::Markdown => markdown::write(out, &table),
        SuiteFormat::Github => json::write_matrix(out, &table),
    }
}

/// A suite in the model's words.
struct Table<'a> {
    columns: Vec<&'a Parameter>,
    suite: &'a Suite,
}

impl Table<'_> {
    fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.name.as_str())
    }

    fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = &str>> {
        self.suite.rows.iter().map(|row| {
            let cells = self.columns.iter().zip(row);
            cells.map(|(column, &value)| column.values[value as usize].as_str())
        })
    }
}
