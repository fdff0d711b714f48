//! How large a suite file may be.
//!
//! No writer puts down what a reader would refuse: both ask here. The length of a file is not
//! limited, since it is read a stretch at a time.

use crate::error::{Diagnostic, Error, Result};
use crate::formats::text::MAX_BYTES;
use crate::model::Model;

/// Both are above the largest array that a search may build.
pub(super) const MAX_ROWS: usize = 20_000_000;
const MAX_CELLS: u64 = 5_000_000_000;
/// Cells in a row: ten times as many as a model has parameters.
pub(super) const MAX_COLUMNS: usize = 1_000_000;
/// How many more cells than bytes a file may have. A sparse one stands for far more than its size.
const MAX_UNWRITTEN_CELLS: u64 = 50_000_000;
/// Values in the list above the rows of the `text` format: forty times as many as a model has.
pub(super) const MAX_LISTED: usize = 4_000_000;
/// Records above a header.
pub(super) const MAX_TITLE: usize = 10_000;
/// Bytes in a row, apart from the model's own words.
const MAX_ROW_BYTES: usize = 16 << 20;
/// No format spends more bytes on one of a name or value, with its separator.
const MAX_ESCAPE: usize = 8;

/// The most bytes in a row, and in the text above or below the rows.
pub(super) fn max_row_bytes(model: &Model) -> usize {
    let words = model.columns().flat_map(|(_, parameter)| {
        let names = parameter.names().map(|(name, _)| name);
        names.chain([parameter.name.as_str()])
    });
    MAX_ROW_BYTES + MAX_ESCAPE * words.map(|word| word.len() + 1).sum::<usize>()
}

/// The most rows that a suite of this many columns may have.
pub(super) fn max_rows(columns: usize) -> usize {
    (MAX_CELLS / columns.max(1) as u64).min(MAX_ROWS as u64) as usize
}

pub(super) fn too_long(limit: usize) -> Diagnostic {
    let limit = limit >> 20;
    Diagnostic::new(format!(
        "from here on, no row ends within the limit of {limit} MiB"
    ))
}

pub(super) fn out_of_memory(_: std::collections::TryReserveError) -> Diagnostic {
    Diagnostic::new("the rows up to this one fill the memory")
}

pub(super) fn too_wide() -> Diagnostic {
    Diagnostic::new(format!(
        "this row has more than the limit of {MAX_COLUMNS} cells"
    ))
}

/// What a reader has been through.
#[derive(Default)]
pub(super) struct Usage {
    records: usize,
    cells: u64,
    bytes: u64,
    skipped_bytes: usize,
}

impl Usage {
    /// Counts a record that stands for so many cells, and took so many bytes of a text.
    pub fn add(&mut self, file_name: &str, cells: usize, bytes: usize, is_row: bool) -> Result<()> {
        self.records += 1;
        self.cells += cells as u64;
        self.bytes += bytes as u64;
        self.skipped_bytes += if is_row { 0 } else { bytes };
        let limit = if self.records > MAX_ROWS {
            format!("{MAX_ROWS} rows")
        } else if self.cells > MAX_CELLS {
            format!("{MAX_CELLS} cells")
        } else if self.cells > MAX_UNWRITTEN_CELLS + self.bytes {
            format!("{MAX_UNWRITTEN_CELLS} cells, counting those that it leaves out")
        } else if self.skipped_bytes > MAX_BYTES {
            format!("{} MiB of empty rows and headers", MAX_BYTES >> 20)
        } else {
            return Ok(());
        };
        let message = format!("{file_name} has more than the limit of {limit}");
        Err(Error::from(Diagnostic::new(message)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_that_is_written_is_the_most_that_is_read() {
        let (columns, mut usage) = (50_000, Usage::default());
        for _ in 0..max_rows(columns) {
            usage.add("s", columns, columns, true).unwrap();
        }
        assert!(usage.add("s", columns, columns, true).is_err());
    }
}
