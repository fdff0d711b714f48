//! CSV and TSV.

use std::borrow::Cow;
use std::io::{self, Write};
use std::sync::Arc;

use super::record::{Record, trimmed_place};
use super::table::{Style, Table};
use crate::error::{Diagnostic, Result, Source};

pub(super) fn records(source: &Arc<Source>, delimiter: u8) -> impl Iterator<Item = Result<Record>> {
    let mut reader = csv::ReaderBuilder::new()
        .delimiter(delimiter)
        .has_headers(false)
        .flexible(true)
        .from_reader(source.text.as_bytes());
    let mut fields = csv::StringRecord::new();
    std::iter::from_fn(move || {
        let start = reader.position().byte() as usize;
        let found = reader.read_record(&mut fields);
        let end = reader.position().byte() as usize;
        let place = trimmed_place(source, start..end);
        // The csv crate lets an open quote swallow the rest of the file.
        let runs_on = end == source.text.len()
            && (fields.iter().next_back()).is_some_and(|last| last.contains('\n'))
            && !place.text().ends_with('"');
        let fault = match found {
            Ok(false) => return None,
            Ok(true) if runs_on => "a quote is never closed".to_owned(),
            Ok(true) => {
                let cells = fields.iter().map(rearm).map(str::to_owned).collect();
                return Some(Ok(Record::new(cells, place)));
            }
            Err(error) => error.to_string(),
        };
        Some(Err(Diagnostic::new(fault).at(place).into()))
    })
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
    write_record(out, table.names(), &builder)?;
    (table.rows()).try_for_each(|row| write_record(out, row.map(|cell| cell.text), &builder))
}

fn write_record<'a>(
    out: &mut dyn Write,
    cells: impl Iterator<Item = &'a str>,
    builder: &csv::WriterBuilder,
) -> io::Result<()> {
    // Through memory, because the csv crate hides the kind of an error such as a closed pipe.
    let mut line = builder.from_writer(Vec::new());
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

/// Undoes [`defuse`].
pub(super) fn rearm(text: &str) -> &str {
    let rest = text.strip_prefix('\'');
    rest.filter(|rest| is_formula(rest)).unwrap_or(text)
}

/// Looks past apostrophes, so that `=x` and `'=x` are still two values once defused.
fn is_formula(text: &str) -> bool {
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
