//! A suite in the words that a format's writer puts down. Rows are spelled one at a time.

use std::io::{self, Write};

use rustc_hash::FxHashSet;

use super::record::{Cell, Record};
use super::{SuiteFormat, delimited, json, markdown, text, xlsx};
use crate::model::{Model, Parameter, Suite};

/// The texts of a column that is no parameter are listed up to so many bytes. Ids and notes would
/// make the list as long as the table.
const LISTED_BYTES: usize = 16 << 10;

/// The habits of a file that is written anew, and what stood round its table.
#[derive(Clone, Debug, Default)]
pub(super) struct Style {
    /// With its byte-order mark.
    pub before: Option<String>,
    pub after: Option<String>,
    pub delimiter: Option<u8>,
    pub is_crlf: bool,
    pub sheet_name: Option<String>,
    /// The rows above a worksheet's header.
    pub title: Vec<Record>,
}

impl Style {
    pub fn line_end(&self) -> &'static str {
        if self.is_crlf { "\r\n" } else { "\n" }
    }
}

pub(super) struct Column<'a> {
    pub heading: &'a str,
    pub parameter: Option<&'a Parameter>,
}

pub(super) type Rows<'a> = Box<dyn Iterator<Item = Vec<Cell<'a>>> + 'a>;

pub(super) struct Table<'a> {
    pub columns: Vec<Column<'a>>,
    pub height: usize,
    /// Goes through the rows from the first.
    pub rows: Box<dyn Fn() -> Rows<'a> + 'a>,
}

impl<'a> Table<'a> {
    /// A column for each of the model's, in its order.
    pub fn new(model: &'a Model, suite: &'a Suite) -> Self {
        let columns = model.columns().map(|(_, parameter)| Column {
            heading: &parameter.name,
            parameter: Some(parameter),
        });
        let cells = |row: Vec<&'a str>| row.into_iter().map(Cell::from).collect();
        Self {
            columns: columns.collect(),
            height: suite.rows.len(),
            rows: Box::new(move || Box::new(model.printed(suite).map(cells))),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &'a str> {
        self.columns.iter().map(|column| column.heading)
    }

    pub fn rows(&self) -> Rows<'a> {
        (self.rows)()
    }

    /// For each column its parameter's values, or the first texts that it holds.
    pub fn values(&self) -> Vec<Vec<&'a str>> {
        let own = |column: &Column<'a>| {
            let values = column.parameter.iter().flat_map(|it| &it.values);
            values.map(String::as_str).collect()
        };
        let mut values: Vec<Vec<&str>> = self.columns.iter().map(own).collect();
        let others = (0..values.len()).filter(|&at| self.columns[at].parameter.is_none());
        let mut others: Vec<_> = others.map(|at| (at, 0)).collect();
        let (mut seen, mut rows) = (FxHashSet::default(), self.rows());
        while !others.is_empty()
            && let Some(row) = rows.next()
        {
            others.retain_mut(|(at, bytes)| {
                let text = row[*at].text;
                if seen.insert((*at, text)) {
                    values[*at].push(text);
                    *bytes += text.len();
                }
                *bytes < LISTED_BYTES
            });
        }
        values
    }

    pub fn write(&self, out: &mut dyn Write, format: SuiteFormat, style: &Style) -> io::Result<()> {
        let too_large = |message| io::Error::new(io::ErrorKind::FileTooLarge, message);
        let (rows, columns) = (style.title.len() + self.height, self.columns.len());
        let room = format.max_rows(columns);
        let room = room.map_err(|refusal| too_large(refusal.to_string()))?;
        if rows > room {
            let name = format.name();
            return Err(too_large(format!(
                "{name} holds at most {room} rows of {columns} columns, not {rows}"
            )));
        }
        write!(out, "{}", style.before.as_deref().unwrap_or_default())?;
        match format {
            SuiteFormat::Text => text::write(out, self, style),
            SuiteFormat::Csv => delimited::write(out, self, style.delimiter.unwrap_or(b','), style),
            SuiteFormat::Tsv => delimited::write(out, self, b'\t', style),
            SuiteFormat::Json => json::write_list(out, self, style),
            SuiteFormat::Markdown => markdown::write(out, self, style),
            SuiteFormat::Github => json::write_matrix(out, self, style),
            SuiteFormat::Xlsx => xlsx::write(out, self, style),
        }
    }
}
