//! Last release's suite: read as far as it still fits the model, and written back with all that
//! its owner added.

mod spellings;
mod write;

use std::io::{self, Read};
use std::path::Path;

use super::SuiteFormat;
use super::columns::Columns;
use super::reader::Reader;
use super::record::{Cell, Record};
use super::store::Store;
use super::table::Style;
use super::values::{Values, shown};
use crate::error::{Diagnostic, Place, Result};
use crate::formats::text::{MAX_BYTES, open};
use crate::model::Model;
use spellings::Spellings;

/// With this many parameters in the file, a row that has a value for none is unlikely to be a test.
const TELLING_COLUMNS: usize = 3;

/// What a row of an old suite holds for a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OldCell {
    /// The position of one of its values.
    Value(u32),
    /// Nothing: the cell is empty, or the file has no such column.
    Empty,
    /// Text that is none of its values.
    Unknown(String),
}

impl OldCell {
    /// The position of the value, if the cell holds one.
    pub fn value(&self) -> Option<u32> {
        match self {
            Self::Value(value) => Some(*value),
            _ => None,
        }
    }
}

/// A suite that was written for an earlier version of a model.
#[derive(Clone, Debug)]
pub struct OldSuite {
    /// The rows, with a cell for each of [`Model::columns`].
    pub rows: Vec<Vec<OldCell>>,
    /// Where each row was written.
    pub places: Vec<Place>,
    /// The positions, among [`Model::columns`], of the parameters that the file has no column for.
    pub new_columns: Vec<usize>,
    /// The headings of the columns that are not parameters, or no longer.
    pub other_columns: Vec<String>,
    /// The file's format.
    pub format: SuiteFormat,
    /// Says so if the heading of another column looks like a slip for a new parameter.
    pub warnings: Vec<Diagnostic>,
    /// The file, unless it is very large.
    bytes: Option<Vec<u8>>,
    header: Record,
    /// For each of the model's columns, its position in the header.
    layout: Vec<Option<usize>>,
    spellings: Spellings,
    style: Style,
}

/// Reads an old suite from a file in any [`SuiteFormat`].
///
/// # Errors
/// As [`read_old_suite_from`].
pub fn read_old_suite(path: &Path, model: &Model) -> Result<OldSuite> {
    read_old_suite_from(&path.display().to_string(), &mut open(path)?, model)
}

/// Reads an old suite from the content of a file, which messages call `name`.
///
/// # Errors
/// As [`read_old_suite_from`].
pub fn parse_old_suite(name: &str, mut bytes: &[u8], model: &Model) -> Result<OldSuite> {
    read_old_suite_from(name, &mut bytes, model)
}

/// Reads an old suite from a stream, which messages call `name`.
///
/// # Errors
/// If the stream fails, is malformed or past a limit, names no parameter of the model or has two
/// columns for one, if a row holds no value at all, or if a cell differs from a value only as a
/// spreadsheet would change it.
pub fn read_old_suite_from(name: &str, input: &mut dyn Read, model: &Model) -> Result<OldSuite> {
    let columns = Columns::new(model);
    let mut input = Copying {
        input,
        copy: Some(Vec::new()),
    };
    let reader = Reader::open(name, &mut input, &columns)?;
    let layout = reader.frame.layout.clone();
    let all = (0..layout.len()).filter(|_| !reader.frame.is_empty_list);
    let new_columns: Vec<usize> = all.filter(|&at| layout[at].is_none()).collect();
    let mut warnings = Vec::new();
    if !new_columns.is_empty() {
        let missing = reader.frame.missing_columns(&columns);
        if new_columns.len() == layout.len() {
            return Err(missing.into());
        }
        warnings.extend(missing.help.is_some().then_some(missing));
    }
    // Each cell is stored as the position of its value, or as the one past the last.
    let mut store = Store::new(columns.values.iter().map(|it| it.spelled().len() + 1));
    let (mut spellings, mut cells, mut is_told) = (Spellings::default(), Vec::new(), Vec::new());
    let frame = reader.read(|row, width| {
        let record = row.record;
        read_values(&columns, &layout, record, &mut cells)?;
        is_told.clear();
        is_told.resize(record.len(), false);
        for ((values, position), &value) in columns.values.iter().zip(&layout).zip(&cells) {
            let own = values.spelled().get(value as usize);
            match (position.filter(|&at| at < record.len()), own) {
                (Some(at), Some(own)) => is_told[at] = record.cell(at) == own.as_str().into(),
                (Some(at), None) => is_told[at] = record.cell(at).text.is_empty(),
                (None, _) => {}
            }
        }
        // Blank cells may follow the last heading.
        for position in (0..record.len()).filter(|&at| !is_told[at] && at < width) {
            spellings.push(position, record.cell(position))?;
        }
        spellings.end_row()?;
        store.push(&cells, row)
    })?;
    let mut spelled = vec![None; frame.header.len()];
    let rows = store.rows().enumerate().map(|(row, cells)| {
        spellings.spread(row, &mut spelled);
        let cells = columns.values.iter().zip(&layout).zip(cells);
        let cells = cells.map(|((values, position), value)| {
            if (value as usize) < values.spelled().len() {
                return OldCell::Value(value);
            }
            match position
                .and_then(|at| spelled[at])
                .unwrap_or_default()
                .text
                .trim()
            {
                "" => OldCell::Empty,
                text => OldCell::Unknown(text.to_owned()),
            }
        });
        cells.collect()
    });
    Ok(OldSuite {
        rows: rows.collect(),
        places: store.into_places(&frame.name),
        new_columns,
        other_columns: frame.other_columns(),
        format: frame.format,
        warnings,
        bytes: input.copy,
        header: frame.header,
        layout,
        spellings,
        style: frame.style,
    })
}

/// Keeps what is read, until that is more than is worth the memory.
struct Copying<'a> {
    input: &'a mut dyn Read,
    copy: Option<Vec<u8>>,
}

impl Read for Copying<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.input.read(buffer)?;
        (self.copy)
            .take_if(|copy| copy.len() + length > MAX_BYTES || copy.try_reserve(length).is_err());
        if let Some(copy) = &mut self.copy {
            copy.extend(&buffer[..length]);
        }
        Ok(length)
    }
}

/// Gives each column the position of its value, or the one past the last.
fn read_values(
    columns: &Columns,
    layout: &[Option<usize>],
    record: &Record,
    cells: &mut Vec<u32>,
) -> std::result::Result<(), Diagnostic> {
    cells.clear();
    let (mut written, mut has_gap, mut has_value) = (0, false, false);
    for (values, position) in columns.values.iter().zip(layout) {
        let cell = position.map(|position| record.cell(position));
        let value = match cell {
            Some(cell) => read_value(values, cell)?,
            None => None,
        };
        written += usize::from(cell.is_some());
        has_gap |= value.is_none();
        has_value |= value.is_some() && cell.is_some_and(|cell| !cell.text.is_empty());
        cells.push(value.unwrap_or(values.spelled().len() as u32));
    }
    if written >= TELLING_COLUMNS && has_gap && !has_value {
        let help = "take out a line that is a heading or a total; give a test at least one value";
        return Err(Diagnostic::new("this row holds no value of any parameter").help(help));
    }
    Ok(())
}

fn read_value(values: &Values, cell: Cell) -> std::result::Result<Option<u32>, Diagnostic> {
    let value = values.read(cell)?;
    if value.is_some() || cell.text.trim().is_empty() {
        return Ok(value);
    }
    // To put any other value there might quietly change the test.
    values.respelled(cell.text).map_or(Ok(None), |value| {
        let help = format!(
            "if {} is meant, spell it so; otherwise empty the cell",
            shown(value)
        );
        Err(values.unknown(cell.text).help(help))
    })
}
