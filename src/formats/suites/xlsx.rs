//! Excel workbooks.

use std::collections::BTreeMap;
use std::io::{self, Cursor, Write};
use std::rc::Rc;

use calamine::{DataRef, Reader, SheetType, Xlsx};
use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::record::{Cell, Kind, Reading, Record, check_cells};
use super::table::{Style, Table};
use super::{SuiteFormat, zip};
use crate::error::{Diagnostic, Error, Result, Source};
use crate::formats::text::MAX_BYTES;

/// The size of a worksheet.
const MAX_ROWS: usize = 1 << 20;
const MAX_COLUMNS: usize = 1 << 14;
/// The widest that a column is made, in pixels.
const MAX_WIDTH: u32 = 400;
/// A spreadsheet keeps this many digits of a number.
const DIGITS: usize = 15;

/// How `.xls` files and workbooks with a password start.
const COMPOUND_FILE: &[u8] = b"\xd0\xcf\x11\xe0";

pub(super) fn is_workbook(bytes: &[u8]) -> bool {
    bytes.starts_with(b"PK\x03\x04") || bytes.starts_with(COMPOUND_FILE)
}

/// The cells that hold something, with their columns, for each row that the file mentions.
type Rows = BTreeMap<u32, Vec<(usize, String, Kind)>>;

pub(super) struct Sheet {
    name: String,
    records: Rc<[Record]>,
}

impl Sheet {
    /// Messages show the sheet as a text with a line for each row.
    fn new(file_name: &str, name: String, rows: Rows, width: usize) -> Self {
        let (mut text, mut spans, mut line) = (String::new(), Vec::new(), 0);
        for (&row, cells) in &rows {
            text.extend((line..row).map(|_| '\n'));
            line = row;
            let texts: Vec<&str> = cells.iter().map(|(_, text, _)| text.as_str()).collect();
            let start = text.len();
            text += &texts.join(" | ").replace(['\n', '\r'], " ");
            spans.push(start..text.len());
        }
        let source = Source::new(format!("{file_name}[{name}]"), text);
        let records = rows.into_values().zip(spans).map(|(cells, span)| {
            let mut record = Record::new(vec![String::new(); width], source.place(span));
            record.kinds = vec![Kind::Text; width];
            for (column, text, kind) in cells {
                (record.cells[column], record.kinds[column]) = (text, kind);
            }
            record
        });
        let records = records.collect();
        Self { name, records }
    }

    pub fn reading<'a>(&self) -> Reading<'a> {
        let records = Rc::clone(&self.records);
        let records = (0..records.len()).map(move |row| Ok(records[row].clone()));
        Reading {
            sheet_name: Some(self.name.clone()),
            ..Reading::new(SuiteFormat::Xlsx, records)
        }
    }
}

pub(super) fn sheets(file_name: &str, bytes: &[u8]) -> Result<Vec<Sheet>> {
    let refusal = |cause: &str| {
        let message = format!("{file_name} cannot be read as an xlsx workbook: {cause}");
        Error::from(Diagnostic::new(message).help("save the suite as .xlsx or as CSV"))
    };
    let fault = |error: calamine::XlsxError| refusal(&error.to_string());
    let too_large = || {
        refusal(&format!(
            "unpacked, it is larger than the limit of {} MiB",
            MAX_BYTES >> 20
        ))
    };
    if bytes.starts_with(COMPOUND_FILE) {
        return Err(refusal("it is an .xls file, or has a password"));
    }
    if bytes.len() > MAX_BYTES || zip::unpacked_size(bytes) > MAX_BYTES as u64 {
        return Err(too_large());
    }
    let mut workbook = Xlsx::new(Cursor::new(bytes)).map_err(fault)?;
    let mut listed = workbook.sheets_metadata().to_vec();
    listed.retain(|sheet| sheet.typ == SheetType::WorkSheet);
    // Cells share their texts in the file, so they can hold far more than it does.
    let (mut sheets, mut cells_before, mut letters) = (Vec::new(), 0, 0);
    for sheet in listed {
        let mut reader = workbook
            .worksheet_cells_reader(&sheet.name)
            .map_err(fault)?;
        let (mut rows, mut width) = (Rows::new(), 0);
        while let Some(cell) = reader.next_cell().map_err(fault)? {
            let (row, column) = cell.get_position();
            let cells = rows.entry(row).or_default();
            let (text, kind) = spelled(cell.get_value());
            letters += text.len();
            if !text.is_empty() {
                width = width.max(column as usize + 1);
                cells.push((column as usize, text, kind));
            }
            if letters > MAX_BYTES || row as usize >= MAX_ROWS {
                return Err(too_large());
            }
            check_cells(cells_before + rows.len() * width, file_name)?;
        }
        cells_before += rows.len() * width;
        sheets.push(Sheet::new(file_name, sheet.name, rows, width));
    }
    Ok(sheets)
}

/// A formula gives the result that was saved with it.
fn spelled(data: &DataRef) -> (String, Kind) {
    match data {
        DataRef::Empty => (String::new(), Kind::Text),
        DataRef::SharedString(text) => ((*text).to_owned(), Kind::Text),
        DataRef::String(text) | DataRef::DateTimeIso(text) | DataRef::DurationIso(text) => {
            (text.clone(), Kind::Text)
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
    }
}

pub(super) fn write(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    let width = table.columns.len();
    if width > MAX_COLUMNS || style.title.len() + table.height >= MAX_ROWS {
        return Err(io::Error::other(format!(
            "a worksheet holds at most {MAX_ROWS} rows of {MAX_COLUMNS} columns; write CSV instead"
        )));
    }
    out.write_all(&workbook(table, style).map_err(io::Error::other)?)
}

fn workbook(table: &Table, style: &Style) -> std::result::Result<Vec<u8>, XlsxError> {
    let mut workbook = Workbook::new();
    // The time of writing would make each run's bytes differ.
    let created = ExcelDateTime::from_ymd(2000, 1, 1)?;
    workbook.set_properties(&DocProperties::new().set_creation_datetime(&created));
    let sheet = workbook.add_worksheet();
    sheet.set_name(style.sheet_name.as_deref().unwrap_or("Suite"))?;
    // As text, so that 5.10 also survives being edited or typed into a new row.
    let text = Format::new().set_num_format("@");
    let bold = text.clone().set_bold();
    let top = style.title.len() as u32;
    for (column, written) in (0..).zip(&table.columns) {
        if written.parameter.is_some() {
            sheet.set_column_format(column, &text)?;
        }
        write_cell(sheet, (top, column), written.heading.into(), &bold)?;
    }
    for (row, cells) in (top + 1..).zip(table.rows()) {
        for (column, cell) in (0..).zip(cells) {
            write_cell(sheet, (row, column), cell, &text)?;
        }
    }
    sheet.set_freeze_panes(top + 1, 0)?;
    sheet.set_autofit_max_width(MAX_WIDTH).autofit();
    for (row, record) in (0..).zip(&style.title) {
        for column in 0..record.cells.len() {
            write_cell(sheet, (row, column as u16), record.cell(column), &text)?;
        }
    }
    workbook.save_to_buffer()
}

fn write_cell(
    sheet: &mut Worksheet,
    (row, column): (u32, u16),
    Cell { text, kind }: Cell,
    format: &Format,
) -> std::result::Result<(), XlsxError> {
    if kind == Kind::Number
        && let Ok(number) = text.parse::<f64>()
    {
        sheet.write_number(row, column, number)?;
    } else if kind == Kind::Truth {
        sheet.write_boolean(row, column, text == "TRUE")?;
    } else if kind == Kind::Date
        && !text.starts_with('-')
        && let Ok(moment) = ExcelDateTime::parse_from_str(text)
    {
        let picture = match (text.contains('-'), text.contains(':')) {
            (true, true) => "yyyy-mm-dd hh:mm:ss",
            (true, false) => "yyyy-mm-dd",
            (false, _) => "[hh]:mm:ss",
        };
        sheet.write_datetime_with_format(
            row,
            column,
            moment,
            &Format::new().set_num_format(picture),
        )?;
    } else if kind != Kind::Absent {
        sheet.write_string_with_format(row, column, text, format)?;
    }
    Ok(())
}
