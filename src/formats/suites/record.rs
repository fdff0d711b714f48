//! What a format's reader makes of a file: records of text, one at a time.

use super::limits::MAX_COLUMNS;
use crate::error::Diagnostic;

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

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Cell<'a> {
    pub text: &'a str,
    pub kind: Kind,
}

impl Cell<'_> {
    pub const ABSENT: Self = Self {
        text: "",
        kind: Kind::Absent,
    };
}

impl<'a> From<&'a str> for Cell<'a> {
    fn from(text: &'a str) -> Self {
        let kind = Kind::Text;
        Self { text, kind }
    }
}

/// A header or a row. One is filled again and again, so that a cell costs no allocation.
#[derive(Clone, Debug, Default)]
pub(super) struct Record {
    text: String,
    /// The start and end of each cell in the text. One more than the limit stands for any more.
    cells: Vec<(usize, usize, Kind)>,
}

impl Record {
    pub fn len(&self) -> usize {
        self.cells.len()
    }

    pub fn bytes(&self) -> usize {
        self.text.len()
    }

    pub fn clear(&mut self) {
        self.text.clear();
        self.cells.clear();
    }

    /// Adds empty cells of this kind, up to so many cells in all.
    pub fn pad(&mut self, width: usize, kind: Kind) {
        let width = width.min(MAX_COLUMNS + 1).max(self.len());
        self.cells.resize(width, (0, 0, kind));
    }

    #[inline]
    pub fn push(&mut self, text: &str) {
        if self.len() <= MAX_COLUMNS {
            let start = self.text.len();
            self.text.push_str(text);
            self.cells.push((start, self.text.len(), Kind::Text));
        }
    }

    /// Fills an empty record with the stretches of a text up to each end, less what `trim` takes off
    /// their fronts.
    pub fn cut_from(&mut self, text: &str, ends: &[usize], trim: impl Fn(&str) -> &str) {
        self.text.push_str(text);
        let mut start = 0;
        self.cells
            .extend(ends.iter().take(MAX_COLUMNS + 1).map(|&end| {
                let cell = trim(&text[std::mem::replace(&mut start, end)..end]);
                (end - cell.len(), end, Kind::Text)
            }));
    }

    /// Fills a cell that [`pad`](Self::pad) has made.
    #[inline]
    pub fn set(&mut self, position: usize, Cell { text, kind }: Cell) {
        if let Some(cell) = self.cells.get_mut(position) {
            *cell = (self.text.len(), self.text.len() + text.len(), kind);
            self.text.push_str(text);
        }
    }

    /// Spreadsheets leave out the empty cells at the end of a row.
    #[inline]
    pub fn cell(&self, position: usize) -> Cell<'_> {
        let cell = self.cells.get(position);
        cell.map_or_else(Cell::default, |&(start, end, kind)| Cell {
            text: &self.text[start..end],
            kind,
        })
    }

    pub fn texts(&self) -> impl Iterator<Item = &str> {
        (0..self.len()).map(|position| self.cell(position).text)
    }

    /// Whether nothing stands in the cells from this one on.
    pub fn is_blank_from(&self, position: usize) -> bool {
        (position..self.len()).all(|at| self.cell(at).text.trim().is_empty())
    }

    pub fn reads_as(&self, other: &Self) -> bool {
        (0..self.len().max(other.len())).all(|at| self.cell(at).text == other.cell(at).text)
    }
}

/// What is wrong with a slice of a text.
pub(super) struct Fault<'t> {
    pub diagnostic: Box<Diagnostic>,
    pub at: &'t str,
}

impl<'t> Fault<'t> {
    pub fn new(message: impl Into<String>, at: &'t str) -> Self {
        let diagnostic = Box::new(Diagnostic::new(message));
        Self { diagnostic, at }
    }
}

pub(super) type Parsed<'t, T> = Result<T, Fault<'t>>;

/// The reader of a text format.
pub(super) trait Splitter {
    /// Moves the next record from the front of `rest` into the empty `record`, and gives it as it
    /// was written. After the last one, `rest` is what follows the table.
    fn split<'t>(&mut self, rest: &mut &'t str, record: &mut Record)
    -> Parsed<'t, Option<&'t str>>;

    /// The headings met so far, in a format whose rows bring their own.
    fn headings(&self) -> Option<&Record> {
        None
    }
}

/// A text up to its first line end.
pub(super) fn first_line(text: &str) -> &str {
    let end = text.bytes().position(|byte| matches!(byte, b'\n' | b'\r'));
    &text[..end.unwrap_or(text.len())]
}

/// Takes a line off a text, and gives it trimmed.
pub(super) fn take_line<'t>(rest: &mut &'t str) -> Option<&'t str> {
    if rest.is_empty() {
        return None;
    }
    let line = first_line(rest);
    let end = &rest[line.len()..];
    *rest = &end[end.len().min(1 + usize::from(end.starts_with("\r\n")))..];
    Some(line.trim())
}

/// Where `part`, a slice of the text, starts.
pub(super) fn offset_of(text: &str, part: &str) -> usize {
    part.as_ptr().addr() - text.as_ptr().addr()
}

/// What follows `part`, a slice of the text.
pub(super) fn after<'t>(text: &'t str, part: &str) -> &'t str {
    &text[offset_of(text, part) + part.len()..]
}
