//! From a file in any of the formats to a suite.

use std::ops::Range;
use std::path::Path;
use std::sync::Arc;

use super::columns::{Columns, Search};
use super::{delimited, json, markdown, text};
use crate::error::{Error, Place, Result, Source};
use crate::formats::decode;
use crate::model::{Model, Suite};

/// A suite as a file held it.
#[derive(Clone, Debug, Default)]
pub struct SuiteFile {
    /// The rows, with their cells in the model's order.
    pub suite: Suite,
    /// Where each row was written.
    pub places: Vec<Place>,
    /// The headings of the columns that are not parameters.
    pub other_columns: Vec<String>,
}

/// A header or a row, as text.
pub(super) struct Record {
    pub cells: Vec<String>,
    pub place: Place,
}

impl Record {
    /// Spreadsheets leave out the empty cells at the end of a row.
    pub fn cell(&self, position: usize) -> &str {
        self.cells.get(position).map_or("", String::as_str)
    }
}

/// Reads a suite file in any [`SuiteFormat`](super::SuiteFormat), told from its content.
///
/// # Errors
/// If the file cannot be read, or [`parse_suite`] refuses it.
pub fn read_suite(path: &Path, model: &Model) -> Result<SuiteFile> {
    let bytes = std::fs::read(path).map_err(|cause| Error::File {
        path: path.to_owned(),
        cause,
    })?;
    parse_suite(&path.display().to_string(), &bytes, model)
}

/// Reads a suite from the content of a file, which messages call `name`.
///
/// # Errors
/// If a parameter has no column or two, or a cell is no value of its parameter.
pub fn parse_suite(name: &str, bytes: &[u8], model: &Model) -> Result<SuiteFile> {
    let columns = Columns::new(model);
    let mut search = Search::new(&columns, name);
    let source = decode(name, bytes)?;
    let json_fault = match json::is_json(&source.text).then(|| json::objects(&source)) {
        Some(Ok(objects)) => return columns.read_objects(objects),
        Some(Err(error)) => Some(error),
        None => None,
    };
    if text::is_text(&source) {
        let (header, records) = text::records(&source)?;
        return columns.read_rows(&header, records);
    }
    // The right separator is the one under which a line names every parameter.
    // A lone column has none, and may hold any of them.
    let none = (model.columns().count() == 1).then_some(b'\0');
    for delimiter in none.into_iter().chain(*b",;\t") {
        let mut records = delimited::records(&source, delimiter);
        if let Some(header) = search.header(&mut records) {
            return columns.read_rows(&header, records);
        }
    }
    let mut records = markdown::records(&source);
    match search.header(&mut records) {
        Some(header) => columns.read_rows(&header, records),
        None => Err(json_fault.unwrap_or_else(|| search.failure())),
    }
}

/// The lines of a source, trimmed.
pub(super) fn lines(source: &Source) -> impl Iterator<Item = &str> {
    let lines = source.text.lines().flat_map(|line| line.split('\r'));
    lines.map(str::trim)
}

/// Where `part`, a slice of the source's text, starts.
pub(super) fn offset_of(source: &Source, part: &str) -> usize {
    part.as_ptr().addr() - source.text.as_ptr().addr()
}

/// The place of `part`, a slice of the source's text.
pub(super) fn place_of(source: &Arc<Source>, part: &str) -> Place {
    let start = offset_of(source, part);
    source.place(start..start + part.len())
}

/// The place of a stretch without the line ends around it.
pub(super) fn trimmed_place(source: &Arc<Source>, span: Range<usize>) -> Place {
    place_of(source, source.text[span].trim_matches(['\n', '\r']))
}
