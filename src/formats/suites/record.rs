//! What a format's reader makes of a file: records of text, with their places.

use std::ops::Range;
use std::sync::Arc;

use super::SuiteFormat;
use crate::error::{Diagnostic, Place, Result, Source};

/// The most cells that are held as text at once. A sparse file can stand for far more than its size.
const MAX_CELLS: usize = 50_000_000;

/// What a cell was in a format that has more than text.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Kind {
    #[default]
    Text,
    /// A key that a JSON object lacks. The text is empty.
    Absent,
    /// Any JSON value but a string, as written. The text is empty for `null`.
    Json,
    /// A workbook's number.
    Number,
    /// A workbook's `TRUE` or `FALSE`.
    Truth,
    /// A workbook's date or time, in ISO's order.
    Date,
}

#[derive(Clone, Copy, Default)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        let kind = Kind::Text;
        Self { text, kind }
    }
}

/// A header or a row.
#[derive(Clone, Debug)]
pub(super) struct Record {
    pub cells: Vec<String>,
    /// Empty if all cells are text.
    pub kinds: Vec<Kind>,
    pub place: Place,
}

impl Record {
    pub fn new(cells: Vec<String>, place: Place) -> Self {
        Self {
            cells,
            kinds: Vec::new(),
            place,
        }
    }

    /// Spreadsheets leave out the empty cells at the end of a row.
    pub fn cell(&self, position: usize) -> Cell<'_> {
        Cell {
            text: self.cells.get(position).map_or("", String::as_str),
            kind: self.kinds.get(position).copied().unwrap_or_default(),
        }
    }

    /// Whether nothing stands in the cells from this one on.
    pub fn is_blank_from(&self, position: usize) -> bool {
        let mut cells = self.cells.iter().skip(position);
        cells.all(|cell| cell.trim().is_empty())
    }
}

/// One way to see a table in a file: under one separator, or one of its sheets or tables.
pub(super) struct Reading<'a> {
    pub format: SuiteFormat,
    pub records: Box<dyn Iterator<Item = Result<Record>> + 'a>,
    pub delimiter: Option<u8>,
    /// The table's stretch of the text, if more may follow it.
    pub span: Option<Range<usize>>,
    pub sheet_name: Option<String>,
}

impl<'a> Reading<'a> {
    pub fn new(format: SuiteFormat, records: impl Iterator<Item = Result<Record>> + 'a) -> Self {
        Self {
            format,
            records: Box::new(records),
            delimiter: None,
            span: None,
            sheet_name: None,
        }
    }
}

pub(super) fn check_cells(cells: usize, file_name: &str) -> Result<()> {
    if cells > MAX_CELLS {
        let message = format!("{file_name} has more than the limit of {MAX_CELLS} cells");
        return Err(Diagnostic::new(message).into());
    }
    Ok(())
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
