//! From a file in any of the formats to a suite.

use std::io::Read;
use std::path::Path;

use super::columns::Columns;
use super::reader::Reader;
use super::store::Store;
use crate::error::{Place, Result};
use crate::formats::text::open;
use crate::model::{Model, Suite};

/// A suite as a file held it.
#[derive(Clone, Debug, Default)]
pub struct SuiteFile {
    /// The rows, with their cells in the model's order.
    pub suite: Suite,
    /// Where each row was written. Past the first 16 MiB of rows, a place has its line but no text.
    pub places: Vec<Place>,
    /// The headings of the columns that are not parameters.
    pub other_columns: Vec<String>,
}

/// Reads a suite file in any [`SuiteFormat`](super::SuiteFormat), told from its content.
///
/// # Errors
/// As [`read_suite_from`].
pub fn read_suite(path: &Path, model: &Model) -> Result<SuiteFile> {
    read_suite_from(&path.display().to_string(), &mut open(path)?, model)
}

/// Reads a suite from the content of a file, which messages call `name`.
///
/// # Errors
/// As [`read_suite_from`].
pub fn parse_suite(name: &str, mut bytes: &[u8], model: &Model) -> Result<SuiteFile> {
    read_suite_from(name, &mut bytes, model)
}

/// Reads a suite from a stream, which messages call `name`. Only a workbook is held whole.
///
/// # Errors
/// If the stream fails or is past a limit, a parameter has no column or two, or a cell is no value
/// of its parameter.
pub fn read_suite_from(name: &str, input: &mut dyn Read, model: &Model) -> Result<SuiteFile> {
    let columns = Columns::new(model);
    let reader = Reader::open(name, input, &columns)?;
    let frame = &reader.frame;
    let positions: Vec<usize> = frame.layout.iter().flatten().copied().collect();
    if positions.len() < columns.len() && !frame.is_empty_list {
        return Err(frame.missing_columns(&columns).into());
    }
    let mut store = Store::new(model.columns().map(|(_, it)| it.values.len()));
    let mut cells = Vec::new();
    let frame = reader.read(|row, _| {
        cells.clear();
        for (values, &position) in columns.values.iter().zip(&positions) {
            let cell = row.record.cell(position);
            cells.push(
                values
                    .read(cell)?
                    .ok_or_else(|| values.unknown(cell.text))?,
            );
        }
        store.push(&cells, row)
    })?;
    Ok(SuiteFile {
        suite: Suite {
            rows: store.rows().collect(),
        },
        places: store.into_places(&frame.name),
        other_columns: frame.other_columns(),
    })
}
