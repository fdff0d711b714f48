//! Excel workbooks. One is held whole, so it has limits of its own.

mod read;
mod write;

use std::io::Cursor;

pub(super) use read::{Sheet, is_workbook};
pub(super) use write::write;

use crate::error::Diagnostic;
use crate::formats::text::MAX_BYTES;

/// The size of a worksheet, and of the text in a cell.
const MAX_ROWS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
const MAX_LETTERS: usize = (1 << 15) - 1;
/// The most bytes in the worksheets when unpacked. They are read a cell at a time.
const MAX_SHEET_BYTES: u64 = 1 << 30;
/// The most cells that are written. At 50 bytes each they stay within that limit.
const MAX_WRITTEN_CELLS: usize = 20_000_000;
/// Cells share their texts in the file, so together they can hold far more than it does.
const MAX_TEXT_BYTES: u64 = 4 << 30;

const OTHER_FORMAT: &str = "write CSV instead";

/// The most rows below a header of so many columns.
pub(super) fn max_rows(columns: usize) -> Result<usize, Diagnostic> {
    if columns > MAX_COLUMNS {
        let message = format!("a worksheet holds at most {MAX_COLUMNS} columns, not {columns}");
        return Err(Diagnostic::new(message).help(OTHER_FORMAT));
    }
    Ok((MAX_WRITTEN_CELLS / columns.max(1)).min(MAX_ROWS - 1))
}

/// Refuses a text that no cell can hold.
pub(super) fn check_text(text: &str) -> Result<(), Diagnostic> {
    if text.len() > MAX_LETTERS && text.chars().count() > MAX_LETTERS {
        let text = super::values::shown(text);
        let message =
            format!("{text} is longer than the {MAX_LETTERS} characters of a worksheet's cell");
        return Err(Diagnostic::new(message).help(OTHER_FORMAT));
    }
    Ok(())
}

/// Refuses a workbook by the sizes that its parts declare, which is where unpacking stops.
fn check_archive(bytes: &[u8]) -> Result<(), String> {
    let too_large = |limit: u64| {
        format!(
            "unpacked, it is larger than the limit of {} MiB",
            limit >> 20
        )
    };
    if bytes.len() > MAX_BYTES {
        return Err(too_large(MAX_BYTES as u64));
    }
    let archive = zip::ZipArchive::new(Cursor::new(bytes)).map_err(|error| error.to_string())?;
    // The worksheets, and the parts that are held whole.
    let mut sizes = [(0_u64, MAX_SHEET_BYTES), (0, MAX_BYTES as u64)];
    for (index, name) in archive.file_names_raw().enumerate() {
        let part = archive.by_index_data(index).map_err(|it| it.to_string())?;
        let is_sheet = name.starts_with(b"xl/worksheets/sheet");
        let (size, limit) = &mut sizes[usize::from(!is_sheet)];
        *size = size.saturating_add(part.size());
        if size > limit {
            return Err(too_large(*limit));
        }
    }
    Ok(())
}
