//! The rows of the worksheet that holds a suite.

use std::borrow::Cow;
use std::io::Cursor;

use calamine::{DataRef, Reader, SheetType, Xlsx};

use super::{MAX_COLUMNS, MAX_ROWS, MAX_TEXT_BYTES, check_archive};
use crate::error::{Diagnostic, Error, Place, Result};
use crate::formats::suites::SuiteFormat;
use crate::formats::suites::columns::Columns;
use crate::formats::suites::header::{Candidate, NEAR, choose};
use crate::formats::suites::limits::{MAX_TITLE, Usage, too_long};
use crate::formats::suites::reader::{Frame, Row};
use crate::formats::suites::record::{Cell, Kind, Record, first_line};
use crate::formats::suites::table::Style;

/// A spreadsheet keeps this many digits of a number.
const DIGITS: usize = 15;

/// How `.xls` files and workbooks with a password start.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(COMPOUND_FILE)
}

/// A workbook, open at one of its sheets.
pub struct Sheet<'a> {
    file_name: &'a str,
    workbook: Xlsx<Cursor<Vec<u8>>>,
    name: String,
    /// The rows up to this one are the title and the header.
    header_line: usize,
    max_row_bytes: usize,
}

impl<'a> Sheet<'a> {
    /// Opens the sheet that names the most columns.
    pub fn find(
        file_name: &'a str,
        bytes: Vec<u8>,
        columns: &Columns,
    ) -> Result<Option<(Frame, Self)>> {
        if bytes.starts_with(COMPOUND_FILE) {
            return Err(refusal(file_name, "it is an .xls file, or has a password"));
        }
        check_archive(&bytes).map_err(|cause| refusal(file_name, cause))?;
        let mut sheet = Self {
            file_name,
            workbook: Xlsx::new(Cursor::new(bytes)).map_err(|cause| refusal(file_name, cause))?,
            name: String::new(),
            header_line: 0,
            max_row_bytes: columns.max_row_bytes,
        };
        let (mut candidates, mut usage) = (Vec::new(), Usage::default());
        for listed in sheet.workbook.sheets_metadata().to_vec() {
            if listed.typ == SheetType::WorkSheet {
                sheet.name = listed.name;
                candidates.extend(sheet.best_header(columns, &mut usage)?);
            }
        }
        let Some(best) = choose(candidates.into_iter(), columns, |(_, place)| place.clone())?
        else {
            return Ok(None);
        };
        let (name, header_place) = best.at;
        (sheet.name, sheet.header_line) = (name, header_place.line());
        let mut title = Vec::new();
        sheet.scan(|row| {
            let is_title = row.line < header_place.line();
            title.extend(is_title.then(|| row.record.clone()));
            Ok(is_title)
        })?;
        let frame = Frame {
            name: sheet.full_name(),
            format: SuiteFormat::Xlsx,
            header: best.header,
            is_empty_list: false,
            header_place,
            layout: Vec::new(),
            style: Style {
                sheet_name: Some(sheet.name.clone()),
                title,
                ..Style::default()
            },
        };
        Ok(Some((frame, sheet)))
    }

    fn full_name(&self) -> String {
        format!("{}[{}]", self.file_name, self.name)
    }

    fn best_header(
        &mut self,
        columns: &Columns,
        usage: &mut Usage,
    ) -> Result<Option<Candidate<(String, Place)>>> {
        let (name, full_name, reach) = (self.name.clone(), self.full_name(), self.max_row_bytes);
        let (mut best, mut most, mut height, mut size) = (None, 0, 0, 0);
        self.scan(|row| {
            usage.add(&full_name, row.record.len(), 0, false)?;
            let named = columns.named_by(row.record);
            if named > most {
                most = named;
                best = Some(Candidate {
                    named,
                    header: row.record.clone(),
                    is_separate: true,
                    at: (name.clone(), row.place(&full_name)),
                });
            }
            (height, size) = (height + 1, size + row.record.len() + row.record.bytes());
            let reach = if columns.is_most(most) { NEAR } else { reach };
            Ok(most < columns.len() && height <= MAX_TITLE && size <= reach)
        })?;
        Ok(best)
    }

    /// Visits the rows below the header.
    pub fn read(&mut self, mut visit: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let header_line = self.header_line;
        self.scan(|row| {
            if row.line > header_line {
                visit(row)?;
            }
            Ok(true)
        })
    }

    /// Visits each row that the file mentions, for as long as `visit` gives true.
    fn scan(&mut self, mut visit: impl FnMut(&Row) -> Result<bool>) -> Result<()> {
        let (file_name, full_name) = (self.file_name, self.full_name());
        let fault = |cause| refusal(file_name, cause);
        let mut cells = (self.workbook.worksheet_cells_reader(&self.name)).map_err(fault)?;
        let (mut record, mut written) = (Record::default(), String::new());
        let (mut line, mut text_bytes) = (0, 0);
        loop {
            let cell = cells.next_cell().map_err(fault)?;
            let next_line = cell.as_ref().map(|cell| cell.get_position().0 as usize + 1);
            let row = Row {
                record: &record,
                line,
                written: &written,
            };
            if record.bytes() > self.max_row_bytes {
                return Err(too_long(self.max_row_bytes)
                    .at(row.place(&full_name))
                    .into());
            }
            if next_line != Some(line) {
                if line > 0 && !visit(&row)? {
                    return Ok(());
                }
                record.clear();
                written.clear();
            }
            let Some((cell, next_line)) = cell.zip(next_line) else {
                return Ok(());
            };
            let (column, (text, kind)) =
                (cell.get_position().1 as usize, spelled(cell.get_value()));
            text_bytes += text.len() as u64;
            if next_line < line || next_line > MAX_ROWS || column >= MAX_COLUMNS {
                return Err(refusal(file_name, "a cell is out of its place"));
            } else if text_bytes > MAX_TEXT_BYTES {
                let limit = MAX_TEXT_BYTES >> 20;
                return Err(refusal(
                    file_name,
                    format!("its text is larger than the limit of {limit} MiB"),
                ));
            }
            line = next_line;
            if !text.is_empty() {
                record.pad(column + 1, Kind::Text);
                record.set(column, Cell { text: &text, kind });
                // Messages show a row as a line.
                written.push_str(if written.is_empty() { "" } else { " | " });
                written.push_str(first_line(&text));
            }
        }
    }
}

fn refusal(file_name: &str, cause: impl std::fmt::Display) -> Error {
    let message = format!("{file_name} cannot be read as an xlsx workbook: {cause}");
    Diagnostic::new(message)
        .help("save the suite as .xlsx or as CSV")
        .into()
}

/// A formula gives the result that was saved with it.
fn spelled<'a>(data: &'a DataRef) -> (Cow<'a, str>, Kind) {
    let (text, kind) = match data {
        DataRef::Empty => (String::new(), Kind::Text),
        DataRef::SharedString(text) => return ((*text).into(), Kind::Text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            return (text.into(), Kind::Text);
        }
        DataRef::Error(error) => (error.to_string(), Kind::Text),
        DataRef::Bool(truth) => (truth.to_string().to_uppercase(), Kind::Truth),
        DataRef::Int(number) => (number.to_string(), Kind::Number),
        DataRef::Float(number) if !number.is_finite() => (number.to_string(), Kind::Text),
        DataRef::Float(number) => {
            let rounded = format!("{number:.*e}", DIGITS - 1).parse().ok();
            let rounded = rounded.filter(|rounded: &f64| rounded.is_finite());
            (rounded.unwrap_or(*number).to_string(), Kind::Number)
        }
        DataRef::DateTime(moment) if moment.is_duration() || moment.as_f64() < 1.0 => {
            let seconds = (moment.as_f64().abs() * 86_400.0).round() as u64;
            let sign = if moment.as_f64() < 0.0 { "-" } else { "" };
            let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
            (
                format!("{sign}{hours:02}:{minutes:02}:{seconds:02}"),
                Kind::Date,
            )
        }
        DataRef::DateTime(moment) => {
            let (year, month, day, hour, minute, second, _) = moment.to_ymd_hms_milli();
            let time = match (hour, minute, second) {
                (0, 0, 0) => String::new(),
                _ => format!(" {hour:02}:{minute:02}:{second:02}"),
            };
            (format!("{year:04}-{month:02}-{day:02}{time}"), Kind::Date)
        }
    };
    (text.into(), kind)
}
