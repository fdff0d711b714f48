//! A suite in the words that a format's writer puts down.

use std::io::{self, Write};
use std::rc::Rc;

use rustc_hash::FxHashSet;

use super::record::{Cell, Record};
use super::{SuiteFormat, delimited, json, markdown, text, xlsx};
use crate::model::{Model, Parameter, Suite};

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
    /// The cell in each row.
    pub cell: Box<dyn Fn(usize) -> Cell<'a> + 'a>,
}

pub(super) struct Table<'a> {
    pub columns: Vec<Column<'a>>,
    pub height: usize,
}

impl<'a> Table<'a> {
    /// A column for each of the model's, in its order.
    pub fn new(model: &'a Model, suite: &'a Suite) -> Self {
        let printed: Rc<[Vec<&str>]> = model.printed(suite).collect();
        let columns = model.columns().enumerate().map(|(column, (_, parameter))| {
            let printed = Rc::clone(&printed);
            Column {
                heading: &parameter.name,
                parameter: Some(parameter),
                cell: Box::new(move |row| printed[row][column].into()),
            }
        });
        Self {
            columns: columns.collect(),
            height: suite.rows.len(),
        }
    }

    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.columns.iter().map(|column| column.heading)
    }

    pub fn rows(&self) -> impl Iterator<Item = impl Iterator<Item = Cell<'_>>> {
        (0..self.height).map(|row| self.columns.iter().map(move |column| (column.cell)(row)))
    }

    /// A parameter's values, or what another column holds.
    pub fn values(&self, column: usize) -> Vec<&str> {
        let column = &self.columns[column];
        if let Some(parameter) = column.parameter {
            return parameter.values.iter().map(String::as_str).collect();
        }
        let mut seen = FxHashSet::default();
        let texts = (0..self.height).map(|row| (column.cell)(row).text);
        texts.filter(|&text| seen.insert(text)).collect()
    }

    pub fn write(&self, out: &mut dyn Write, format: SuiteFormat, style: &Style) -> io::Result<()> {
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
