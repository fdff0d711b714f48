//! Last release's suite: read as far as it still fits the model, and written back with all that
//! its owner added.

use std::io::{self, Write};
use std::path::Path;

use super::SuiteFormat;
use super::columns::Columns;
use super::read::{Content, Found};
use super::record::{Cell, Kind, Record, check_cells, offset_of};
use super::table::{Column, Style, Table};
use super::values::shown;
use crate::error::{Diagnostic, Place, Result};
use crate::formats::text::read_bytes;
use crate::model::{Model, Suite};

/// With this many parameters in the file, a row that has a value for none is unlikely to be a test.
const TELLING_COLUMNS: usize = 3;

/// What a row of an old suite holds for a parameter.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum OldCell {
    /// The position of one of its values.
    Value(u32),
    /// Nothing: the cell is empty, or the file has no such column.
    Empty,
    /// Text that is none of its values.
    Unknown(String),
}

impl OldCell {
    /// The position of the value, if the cell holds one.
    pub fn value(&self) -> Option<u32> {
        match self {
            Self::Value(value) => Some(*value),
            _ => None,
        }
    }
}

/// A suite that was written for an earlier version of a model.
#[derive(Clone, Debug)]
pub struct OldSuite {
    /// The rows, with a cell for each of [`Model::columns`].
    pub rows: Vec<Vec<OldCell>>,
    /// Where each row was written.
    pub places: Vec<Place>,
    /// The positions, among [`Model::columns`], of the parameters that the file has no column for.
    pub new_columns: Vec<usize>,
    /// The headings of the columns that are not parameters, or no longer.
    pub other_columns: Vec<String>,
    /// The file's format.
    pub format: SuiteFormat,
    /// Says so if the heading of another column looks like a slip for a new parameter.
    pub warnings: Vec<Diagnostic>,
    bytes: Vec<u8>,
    headings: Vec<String>,
    /// For each of the model's columns, its position among the headings.
    layout: Vec<Option<usize>>,
    records: Vec<Record>,
    style: Style,
}

/// Reads an old suite from a file in any [`SuiteFormat`].
///
/// # Errors
/// If the file cannot be read, or [`parse_old_suite`] refuses it.
pub fn read_old_suite(path: &Path, model: &Model) -> Result<OldSuite> {
    parse_old_suite(&path.display().to_string(), &read_bytes(path)?, model)
}

/// Reads an old suite from the content of a file, which messages call `name`.
///
/// # Errors
/// If the file is malformed, names no parameter of the model or has two columns for one, if a row
/// holds no value at all, or if a cell differs from a value only as a spreadsheet would change it.
pub fn parse_old_suite(name: &str, bytes: &[u8], model: &Model) -> Result<OldSuite> {
    let columns = Columns::new(model);
    let content = Content::new(name, bytes)?;
    let mut old = OldSuite {
        rows: Vec::new(),
        places: Vec::new(),
        new_columns: Vec::new(),
        other_columns: Vec::new(),
        format: SuiteFormat::Json,
        warnings: Vec::new(),
        bytes: bytes.to_vec(),
        headings: Vec::new(),
        layout: vec![None; columns.values.len()],
        records: Vec::new(),
        style: Style::default(),
    };
    let Some(mut found) = content.find(&columns, name)? else {
        if bytes.contains(&b'{') {
            old.format = SuiteFormat::Github;
        }
        return Ok(old);
    };
    old.layout = columns.layout(&found.header)?;
    let all = 0..old.layout.len();
    old.new_columns = all.filter(|&at| old.layout[at].is_none()).collect();
    if !old.new_columns.is_empty() {
        let missing = columns.missing_columns(&found.header);
        if old.new_columns.len() == old.layout.len() {
            return Err(missing.into());
        }
        old.warnings
            .extend(missing.help.is_some().then_some(missing));
    }
    old.other_columns = found.other_columns(&old.layout);
    let mut cells = 0;
    for record in found.rows(&columns, &old.layout) {
        let record = record?;
        cells += record.cells.len().max(old.layout.len());
        check_cells(cells, name)?;
        old.rows.push(old_row(&columns, &old.layout, &record)?);
        old.places.push(record.place.clone());
        old.records.push(record);
    }
    old.format = found.reading.format;
    old.style = style_of(&found, &content, bytes);
    old.headings = found.header.cells;
    Ok(old)
}

fn old_row(columns: &Columns, layout: &[Option<usize>], record: &Record) -> Result<Vec<OldCell>> {
    let row = columns.values.iter().zip(layout).map(|(values, position)| {
        let Some(cell) = position.map(|position| record.cell(position)) else {
            return Ok(OldCell::Empty);
        };
        match (values.read(cell), cell.text.trim()) {
            (Ok(Some(value)), _) => Ok(OldCell::Value(value)),
            (Ok(None), "") => Ok(OldCell::Empty),
            (Ok(None), text) => match values.respelled(text).map(shown) {
                None => Ok(OldCell::Unknown(text.to_owned())),
                // To put any other value there might quietly change the test.
                Some(value) => {
                    let help =
                        format!("if {value} is meant, spell it so; otherwise empty the cell");
                    Err(values
                        .unknown(text)
                        .help(help)
                        .at(record.place.clone())
                        .into())
                }
            },
            (Err(fault), _) => Err(fault.at(record.place.clone()).into()),
        }
    });
    let row: Vec<OldCell> = row.collect::<Result<_>>()?;
    let is_filled = |(cell, position): (&OldCell, &Option<usize>)| {
        cell.value().is_some() && position.is_some_and(|at| !record.cell(at).text.is_empty())
    };
    if layout.iter().flatten().count() >= TELLING_COLUMNS
        && row.iter().any(|cell| cell.value().is_none())
        && !row.iter().zip(layout).any(is_filled)
    {
        let help = "take out a line that is a heading or a total; give a test at least one value";
        let fault = Diagnostic::new("this row holds no value of any parameter").help(help);
        return Err(fault.at(record.place.clone()).into());
    }
    Ok(row)
}

fn style_of(found: &Found, content: &Content, bytes: &[u8]) -> Style {
    let reading = &found.reading;
    let Content::Text(source) = content else {
        return Style {
            sheet_name: reading.sheet_name.clone(),
            title: found.title.clone(),
            ..Style::default()
        };
    };
    let start = match &reading.span {
        Some(span) if reading.format != SuiteFormat::Markdown => span.start,
        _ => offset_of(source, found.header.place.text()),
    };
    let mark = encoding_rs::Encoding::for_bom(bytes).map_or("", |_| "\u{feff}");
    let line_end = source.text[start..].find('\n');
    Style {
        before: Some([mark, &source.text[..start]].concat()),
        after: (reading.span.as_ref()).map(|span| source.text[span.end..].to_owned()),
        delimiter: reading.delimiter,
        is_crlf: line_end.is_some_and(|end| source.text[..start + end].ends_with('\r')),
        ..Style::default()
    }
}

impl OldSuite {
    /// Writes the suite that follows this one. `origins` gives, for each of its rows, the old row
    /// that it continues; rows past its end are new.
    ///
    /// Columns keep their order, and those that are not parameters travel with their rows. In the
    /// file's own [`format`](Self::format) its title, separator and spellings stay too, and a
    /// suite that has not changed gives the very bytes that were read.
    ///
    /// # Errors
    /// As [`write_suite`](super::write_suite).
    ///
    /// # Panics
    /// If `model` is not the one that this was read with, or a value or origin does not exist.
    pub fn write(
        &self,
        out: &mut dyn Write,
        model: &Model,
        suite: &Suite,
        origins: &[Option<usize>],
        format: SuiteFormat,
    ) -> io::Result<()> {
        let is_same_format = format == self.format;
        if is_same_format && self.is_unchanged_in(suite, origins) {
            return out.write_all(&self.bytes);
        }
        let origin = |row: usize| origins.get(row).copied().flatten();
        let mut table = Table::new(model, suite);
        // Each column with the position of the heading that it has or follows.
        let mut placed = Vec::new();
        let first = self.layout.iter().flatten().min();
        let mut key = (first.copied().unwrap_or(0), 0);
        let mut is_parameter = vec![false; self.headings.len()];
        for (index, mut column) in table.columns.drain(..).enumerate() {
            if let Some(position) = self.layout[index] {
                is_parameter[position] = true;
                key = (position, 1);
                if is_same_format {
                    let fresh = column.cell;
                    let is_kept = move |row: usize, old: &usize| {
                        self.rows[*old][index] == OldCell::Value(suite.rows[row][index])
                    };
                    column.heading = &self.headings[position];
                    column.cell = Box::new(move |row| {
                        let old = origin(row).filter(|old| is_kept(row, old));
                        old.map_or_else(|| fresh(row), |old| self.records[old].cell(position))
                    });
                }
            }
            placed.push((key, column));
        }
        for (position, heading) in self.headings.iter().enumerate() {
            let is_empty = |record: &Record| record.cell(position).text.is_empty();
            if is_parameter[position] || (heading.is_empty() && self.records.iter().all(is_empty)) {
                continue;
            }
            let absent = Cell {
                text: "",
                kind: Kind::Absent,
            };
            let cell =
                move |row| origin(row).map_or(absent, |old| self.records[old].cell(position));
            let column = Column {
                heading,
                parameter: None,
                cell: Box::new(cell),
            };
            placed.push(((position, 1), column));
        }
        placed.sort_by_key(|(key, _)| *key);
        (table.columns).extend(placed.into_iter().map(|(_, column)| column));
        let plain = Style::default();
        table.write(
            out,
            format,
            if is_same_format { &self.style } else { &plain },
        )
    }

    /// Whether `suite` has the same rows in the same order, with nothing filled in.
    pub fn is_unchanged_in(&self, suite: &Suite, origins: &[Option<usize>]) -> bool {
        let is_same = |(old, new): (&Vec<OldCell>, &Vec<u32>)| {
            (old.iter().map(OldCell::value)).eq(new.iter().copied().map(Some))
        };
        suite.rows.len() == self.rows.len()
            && origins.iter().copied().eq((0..self.rows.len()).map(Some))
            && self.rows.iter().zip(&suite.rows).all(is_same)
    }

    /// What the file may hold that [`write`](Self::write) cannot carry into a changed suite in
    /// this format. If there is such a thing, the new suite should not replace the file.
    pub fn left_behind(&self, format: SuiteFormat) -> Option<&'static str> {
        let around = [&self.style.before, &self.style.after]
            .into_iter()
            .flatten();
        let has_words = |text: &String| {
            text.replacen("\"include\"", "", 1)
                .contains(char::is_alphanumeric)
        };
        if self.format == SuiteFormat::Xlsx {
            Some("the workbook's formatting, formulas and other sheets")
        } else if format != self.format && around.into_iter().any(has_words) {
            Some("the text above and below the rows")
        } else {
            None
        }
    }
}
