//! A file in any of the formats as a header and rows of text.

use std::io::{Cursor, Read};

use super::columns::Columns;
use super::limits::{MAX_COLUMNS, Usage, too_long, too_wide};
use super::record::{Kind, Record, Splitter, first_line, offset_of};
use super::table::Style;
use super::values::shown;
use super::window::Window;
use super::xlsx::{self, Sheet};
use super::{SuiteFormat, header};
use crate::error::{Diagnostic, Place, Result, Source};
use crate::formats::text::{read_bytes, unreadable};

/// Enough of a file to hold a byte-order mark, or the signature of a workbook.
const SIGNATURE: u64 = 4;

/// A row of a file.
pub(super) struct Row<'a> {
    pub record: &'a Record,
    pub line: usize,
    pub written: &'a str,
}

impl Row<'_> {
    pub fn place(&self, file_name: &str) -> Place {
        let source = Source::new(file_name, self.written);
        source.place(0..self.written.len()).on_line(self.line)
    }
}

/// What is known of a file besides its rows.
pub(super) struct Frame {
    /// What places call the file, with the worksheet if it has one.
    pub name: String,
    pub format: SuiteFormat,
    /// Rows may add headings that name no parameter.
    pub header: Record,
    /// An empty JSON list has no header, and needs none.
    pub is_empty_list: bool,
    pub header_place: Place,
    /// For each of the model's columns, its position in the header.
    pub layout: Vec<Option<usize>>,
    pub style: Style,
}

pub(super) struct Reader<'a> {
    pub frame: Frame,
    columns: &'a Columns<'a>,
    body: Body<'a>,
}

enum Body<'a> {
    Text(Box<Window<'a>>, Box<dyn Splitter>),
    Sheet(Box<Sheet<'a>>),
}

impl<'a> Reader<'a> {
    /// Tells the format, and reads up to the end of the header.
    pub fn open(name: &'a str, mut input: impl Read + 'a, columns: &'a Columns) -> Result<Self> {
        let mut signature = Vec::new();
        let read = (&mut input).take(SIGNATURE).read_to_end(&mut signature);
        read.map_err(|cause| unreadable(name, cause))?;
        let input = Cursor::new(signature.clone()).chain(input);
        let opened = if xlsx::is_workbook(&signature) {
            let found = Sheet::find(name, read_bytes(name, input)?, columns)?;
            found.map(|(frame, sheet)| (frame, Body::Sheet(sheet.into())))
        } else {
            let has_mark = encoding_rs::Encoding::for_bom(&signature).is_some();
            let window = Window::new(name, input, columns.max_row_bytes)?;
            open_text(name, window, has_mark, columns)?
        };
        let (mut frame, body) = opened.ok_or_else(|| columns.no_header(name))?;
        let layout = columns.layout(&frame.header);
        frame.layout = layout.map_err(|fault| fault.at(frame.header_place.clone()))?;
        Ok(Self {
            frame,
            columns,
            body,
        })
    }

    /// Visits the records below the header, but for empty ones and repeats of the header, each
    /// with the header's width.
    pub fn read(
        self,
        mut visit: impl FnMut(&Row, usize) -> std::result::Result<(), Diagnostic>,
    ) -> Result<Frame> {
        let (mut frame, columns) = (self.frame, self.columns);
        let mut usage = Usage::default();
        let mut take = |frame: &mut Frame, row: &Row, headings: Option<&Record>, bytes| {
            let is_row = frame.admits(row.record, headings, columns);
            let is_row = is_row.map_err(|fault| fault.at(row.place(&frame.name)))?;
            let cells = row.record.len().max(if is_row { columns.len() } else { 0 });
            usage.add(&frame.name, cells, bytes, is_row)?;
            if is_row {
                visit(row, frame.header.len()).map_err(|fault| fault.at(row.place(&frame.name)))?;
            }
            Ok(())
        };
        let (mut window, mut splitter) = match self.body {
            Body::Text(window, splitter) => (window, splitter),
            Body::Sheet(mut sheet) => {
                sheet.read(|row| take(&mut frame, row, None, 0))?;
                return Ok(frame);
            }
        };
        let mut record = Record::default();
        loop {
            record.clear();
            let mut rest = window.rest();
            let written = splitter.split(&mut rest, &mut record);
            let written = written.map_err(|fault| window.error(fault))?;
            let bytes = offset_of(window.rest(), rest);
            if bytes > window.reach || (written.is_none() && !window.holds_end) {
                let place = window.place_of(first_line(window.rest().trim_start()));
                return Err(too_long(window.reach).at(place).into());
            }
            let Some(written) = written else {
                window.advance(bytes)?;
                frame.close(&window, columns)?;
                return Ok(frame);
            };
            let row = Row {
                record: &record,
                line: window.line_of(written),
                written,
            };
            take(&mut frame, &row, splitter.headings(), bytes)?;
            window.advance(bytes)?;
        }
    }
}

fn open_text<'a>(
    name: &str,
    mut window: Window<'a>,
    has_mark: bool,
    columns: &Columns,
) -> Result<Option<(Frame, Body<'a>)>> {
    let Some(opening) = header::open(&window, columns)? else {
        return Ok(None);
    };
    let table = &window.rest()[opening.before.len()..];
    let mark = if has_mark { "\u{feff}" } else { "" };
    let frame = Frame {
        name: name.to_owned(),
        format: opening.format,
        header: opening.header,
        is_empty_list: opening.written.is_empty(),
        header_place: window.place_of(opening.written),
        layout: Vec::new(),
        style: Style {
            before: Some([mark, opening.before].concat()),
            delimiter: opening.delimiter,
            is_crlf: (table.find('\n')).is_some_and(|end| table[..end].ends_with('\r')),
            ..Style::default()
        },
    };
    let (splitter, bytes) = (opening.splitter, offset_of(window.rest(), opening.rest));
    window.advance(bytes)?;
    Ok(Some((frame, Body::Text(window.into(), splitter))))
}

impl Frame {
    /// The headings of the columns that are not parameters.
    pub fn other_columns(&self) -> Vec<String> {
        let mut headings: Vec<&str> = self.header.texts().collect();
        (self.layout.iter().flatten()).for_each(|&position| headings[position] = "");
        headings.retain(|heading| !heading.trim().is_empty());
        headings.into_iter().map(str::to_owned).collect()
    }

    /// The message for a header that lacks some of the columns.
    pub fn missing_columns(&self, columns: &Columns) -> Diagnostic {
        (columns.missing_columns(&self.header)).at(self.header_place.clone())
    }

    /// Whether a record is a row. Widens the header to it, in a format that allows that.
    fn admits(
        &mut self,
        record: &Record,
        headings: Option<&Record>,
        columns: &Columns,
    ) -> std::result::Result<bool, Diagnostic> {
        if record.len() > MAX_COLUMNS {
            return Err(too_wide());
        }
        if let Some(headings) = headings {
            for position in self.header.len()..headings.len() {
                let key = headings.cell(position).text;
                if columns.named(key).is_some() {
                    let message = format!("the key {} comes too late in the file", shown(key));
                    return Err(Diagnostic::new(message).help("give it in the first object too"));
                }
                self.header.push(key);
            }
        } else if self.format == SuiteFormat::Xlsx {
            self.header.pad(record.len(), Kind::Text);
        }
        let (cells, width) = (record.len(), self.header.len());
        if !record.is_blank_from(width) {
            let message = format!("this row has {cells} cells, the header {width}");
            let escape = match self.format {
                SuiteFormat::Markdown => "write a `|` in a value as `\\|`",
                _ => "put a value that holds the separator in double quotes",
            };
            let help = format!("{escape}, and give every column a heading");
            return Err(Diagnostic::new(message).help(help));
        }
        // Values may be blank too, or spelled like their parameter.
        let holds_values = || {
            let mut cells = columns.values.iter().zip(&self.layout);
            cells.all(|(values, position)| {
                position.is_none_or(|at| matches!(values.read(record.cell(at)), Ok(Some(_))))
            })
        };
        Ok(!(record.is_blank_from(0) || record.reads_as(&self.header)) || holds_values())
    }

    /// Notes what follows the table.
    fn close(&mut self, window: &Window, columns: &Columns) -> Result<()> {
        use SuiteFormat::{Github, Json, Markdown};
        if self.format == Markdown {
            header::refuse_later_table(window, columns, (&self.header, &self.header_place))?;
        }
        if matches!(self.format, Markdown | Json | Github) {
            self.style.after = Some(window.rest().to_owned());
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests;
