//! CSV and TSV.

use std::borrow::Cow;
use std::io::{self, Write};

use super::Table;

pub(super) fn write(out: &mut dyn Write, table: &Table, delimiter: u8) -> io::Result<()> {
    write_record(out, table.names(), delimiter)?;
    (table.rows()).try_for_each(|row| write_record(out, row, delimiter))
}

fn write_record<'a>(
    out: &mut dyn Write,
    cells: impl Iterator<Item = &'a str>,
    delimiter: u8,
) -> io::Result<()> {
    // Through memory, because the csv crate hides the kind of an error such as a closed pipe.
    let mut builder = csv::WriterBuilder::new();
    let mut line = builder.delimiter(delimiter).from_writer(Vec::new());
    for cell in cells {
        line.write_field(defuse(cell).as_bytes())?;
    }
    line.write_record(None::<&[u8]>)?;
    line.flush()?;
    out.write_all(line.get_ref())
}

/// Puts an apostrophe before text that a spreadsheet would run.
fn defuse(text: &str) -> Cow<'_, str> {
    if is_formula(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Looks past apostrophes, so that `=x` and `'=x` are still two values once defused.
fn is_formula(text: &str) -> bool {
    let text = text.trim_start_matches(|letter: char| letter == '\'' || letter.is_whitespace());
    text.starts_with('=') || (text.starts_with(['+', '-', '@']) && text.contains(['(', '|', '!']))
}
