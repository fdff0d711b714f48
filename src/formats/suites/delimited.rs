//! CSV and TSV.

use std::borrow::Cow;
use std::io::{self, Write};

use csv_core::ReadRecordResult;

use super::limits::MAX_COLUMNS;
use super::record::{Fault, Parsed, Record, Splitter};
use super::table::{Style, Table};

pub(super) struct Rows {
    reader: csv_core::Reader,
    /// Room for a record without its quotes, and for the end of each cell.
    bytes: Vec<u8>,
    ends: Vec<usize>,
}

impl Rows {
    pub fn new(delimiter: Option<u8>) -> Self {
        // No text holds a null.
        let delimiter = delimiter.unwrap_or(b'\0');
        Self {
            reader: csv_core::ReaderBuilder::new().delimiter(delimiter).build(),
            bytes: vec![0],
            ends: vec![0],
        }
    }
}

impl Splitter for Rows {
    fn split<'t>(
        &mut self,
        rest: &mut &'t str,
        record: &mut Record,
    ) -> Parsed<'t, Option<&'t str>> {
        let (mut read, mut length, mut cells) = (0, 0, 0);
        loop {
            let input = &rest.as_bytes()[read..];
            let (bytes, ends) = (&mut self.bytes[length..], &mut self.ends[cells..]);
            let (result, more_read, more_bytes, more_cells) =
                self.reader.read_record(input, bytes, ends);
            (read, length, cells) = (read + more_read, length + more_bytes, cells + more_cells);
            match result {
                ReadRecordResult::InputEmpty => {}
                ReadRecordResult::OutputFull => self.bytes.resize(2 * self.bytes.len(), 0),
                // The record is refused for its width, so what is in it no longer matters.
                ReadRecordResult::OutputEndsFull if cells > MAX_COLUMNS + 1 => cells -= 1,
                ReadRecordResult::OutputEndsFull => self.ends.resize(2 * self.ends.len(), 0),
                ReadRecordResult::Record => break,
                ReadRecordResult::End => return Ok(None),
            }
        }
        let written;
        (written, *rest) = rest.split_at(read);
        let written = written.trim_matches(['\n', '\r']);
        let text = str::from_utf8(&self.bytes[..length]).expect("only ASCII was taken out");
        record.cut_from(text, &self.ends[..cells], rearm);
        // The csv crate lets an open quote swallow the rest of the file.
        if rest.is_empty() && record.cell(cells - 1).text.contains('\n') && !written.ends_with('"')
        {
            return Err(Fault::new("a quote is never closed", written));
        }
        Ok(Some(written))
    }
}

pub(super) fn write(
    out: &mut dyn Write,
    table: &Table,
    delimiter: u8,
    style: &Style,
) -> io::Result<()> {
    let mut builder = csv::WriterBuilder::new();
    builder.delimiter(delimiter);
    if style.is_crlf {
        builder.terminator(csv::Terminator::CRLF);
    }
    let mut out = builder.from_writer(out);
    write_record(&mut out, table.names())?;
    for row in table.rows() {
        write_record(&mut out, row.iter().map(|cell| cell.text))?;
    }
    out.flush()
}

fn write_record<'a>(
    out: &mut csv::Writer<&mut dyn Write>,
    mut cells: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    let written = cells.try_for_each(|cell| out.write_field(defuse(cell).as_bytes()));
    let written = written.and_then(|()| out.write_record(None::<&[u8]>));
    // The crate's own conversion hides the kind of an error, such as a closed pipe.
    written.map_err(|error| match error.into_kind() {
        csv::ErrorKind::Io(cause) => cause,
        other => io::Error::other(format!("{other:?}")),
    })
}

/// Puts an apostrophe before text that a spreadsheet would run.
fn defuse(text: &str) -> Cow<'_, str> {
    if is_formula(text) {
        format!("'{text}").into()
    } else {
        text.into()
    }
}

/// Undoes [`defuse`].
#[inline]
pub(super) fn rearm(text: &str) -> &str {
    let rest = text.strip_prefix('\'');
    rest.filter(|rest| is_formula(rest)).unwrap_or(text)
}

/// Looks past apostrophes, so that `=x` and `'=x` are still two values once defused.
fn is_formula(text: &str) -> bool {
    if text.starts_with(|letter: char| letter.is_ascii_alphanumeric()) {
        return false;
    }
    let text = text.trim_start_matches(|letter: char| letter == '\'' || letter.is_whitespace());
    text.starts_with('=') || (text.starts_with(['+', '-', '@']) && text.contains(['(', '|', '!']))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_what_a_spreadsheet_would_run_is_defused() {
        for formula in ["=1+1", "+SUM(A1)", "-2|x", "@a!b", " =1", "'=1"] {
            assert_eq!(defuse(formula), format!("'{formula}"));
            assert_eq!(rearm(&defuse(formula)), formula);
        }
        for text in ["-O2", "@latest", "+1", "a=b", "'tis", "f(x)"] {
            assert_eq!(defuse(text), text);
            assert_eq!(rearm(text), text);
        }
    }
}
