//! A suite as a workbook of one sheet.

use std::io::{self, Write};

use rust_xlsxwriter::{DocProperties, ExcelDateTime, Format, Workbook, Worksheet, XlsxError};

use super::{MAX_TEXT_BYTES, OTHER_FORMAT, check_archive};
use crate::formats::suites::record::{Cell, Kind};
use crate::formats::suites::table::{Style, Table};

/// The widest that a column is made, in pixels.
const MAX_WIDTH: u32 = 400;

pub fn write(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    let too_large = |cause: &str| {
        let message = format!("the workbook could not be read back: {cause}; {OTHER_FORMAT}");
        io::Error::new(io::ErrorKind::FileTooLarge, message)
    };
    let lengths = table.rows().flatten().map(|cell| cell.text.len() as u64);
    if lengths.sum::<u64>() > MAX_TEXT_BYTES / 2 {
        return Err(too_large("its cells hold too much text"));
    }
    let bytes = workbook(table, style).map_err(io::Error::other)?;
    check_archive(&bytes).map_err(|cause| too_large(&cause))?;
    out.write_all(&bytes)
}

fn workbook(table: &Table, style: &Style) -> Result<Vec<u8>, XlsxError> {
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
        for column in 0..record.len() {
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
) -> Result<(), XlsxError> {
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
