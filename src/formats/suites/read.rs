//! From a file in any of the formats to a suite.

use std::path::Path;
use std::sync::Arc;

use super::columns::Columns;
use super::record::{Reading, Record};
use super::{SuiteFormat, delimited, json, markdown, text, xlsx};
use crate::error::{Diagnostic, Place, Result, Source};
use crate::formats::text::{decode, read_bytes};
use crate::model::{Model, Suite};

/// A suite as a file held it.
#[derive(Clone, Debug, Default)]
pub struct SuiteFile {
    /// The rows, with their cells in the model's order.
    pub suite: Suite,
    /// Where each row was written.
    pub places: Vec<Place>,
    /// The headings of the columns that are not parameters.
    pub other_columns: Vec<String>,
}

/// Reads a suite file in any [`SuiteFormat`], told from its content.
///
/// # Errors
/// If the file cannot be read, or [`parse_suite`] refuses it.
pub fn read_suite(path: &Path, model: &Model) -> Result<SuiteFile> {
    parse_suite(&path.display().to_string(), &read_bytes(path)?, model)
}

/// Reads a suite from the content of a file, which messages call `name`.
///
/// # Errors
/// If a parameter has no column or two, or a cell is no value of its parameter.
pub fn parse_suite(name: &str, bytes: &[u8], model: &Model) -> Result<SuiteFile> {
    let columns = Columns::new(model);
    let content = Content::new(name, bytes)?;
    let mut file = SuiteFile::default();
    let Some(mut found) = content.find(&columns, name)? else {
        return Ok(file);
    };
    let layout = columns.layout(&found.header)?;
    let Some(positions) = layout.iter().copied().collect::<Option<Vec<_>>>() else {
        return Err(columns.missing_columns(&found.header).into());
    };
    file.other_columns = found.other_columns(&layout);
    for record in found.rows(&columns, &layout) {
        let record = record?;
        let row = (columns.values.iter().zip(&positions)).map(|(values, &position)| {
            let cell = record.cell(position);
            values.read(cell)?.ok_or_else(|| values.unknown(cell.text))
        });
        let row: std::result::Result<_, Diagnostic> = row.collect();
        (file.suite.rows).push(row.map_err(|fault| fault.at(record.place.clone()))?);
        file.places.push(record.place);
    }
    Ok(file)
}

pub(super) enum Content<'a> {
    Text(Arc<Source>),
    Workbook(&'a [u8]),
}

/// A header, and the reading that goes on below it.
pub(super) struct Found<'a> {
    pub header: Record,
    /// In a workbook, the rows above the header.
    pub title: Vec<Record>,
    pub reading: Reading<'a>,
}

impl<'a> Content<'a> {
    pub fn new(name: &str, bytes: &'a [u8]) -> Result<Self> {
        if xlsx::is_workbook(bytes) {
            Ok(Self::Workbook(bytes))
        } else {
            decode(name, bytes).map(Self::Text)
        }
    }

    /// Finds the header that names the most columns. An empty JSON list has none and needs none.
    pub fn find(&self, columns: &Columns, name: &str) -> Result<Option<Found<'_>>> {
        let found = match self {
            Self::Workbook(bytes) => {
                let sheets = xlsx::sheets(name, bytes)?;
                best(columns, || {
                    sheets.iter().map(xlsx::Sheet::reading).collect()
                })?
            }
            Self::Text(source) => {
                let json_fault = match json::is_json(&source.text).then(|| json::reading(source)) {
                    Some(Ok((header, reading))) => {
                        return Ok(header.map(|header| Found::new(header, reading)));
                    }
                    Some(Err(error)) => Some(error),
                    None => None,
                };
                if text::is_text(source) {
                    let (header, records) = text::records(source)?;
                    let reading = Reading::new(SuiteFormat::Text, records);
                    return Ok(Some(Found::new(header, reading)));
                }
                let found = best(columns, || text_readings(source, columns))?;
                // A header may open as JSON does, but only a full one is no accident.
                let is_full =
                    |found: &Found| columns.named_by(&found.header) == columns.values.len();
                match json_fault {
                    Some(fault) if !found.as_ref().is_some_and(is_full) => return Err(fault),
                    _ => found,
                }
            }
        };
        found
            .map(Some)
            .ok_or_else(|| columns.no_header(name).into())
    }
}

fn text_readings<'a>(source: &'a Arc<Source>, columns: &Columns) -> Vec<Reading<'a>> {
    // A lone column has no separator, and may hold any of them.
    let none = (columns.values.len() == 1).then_some(b'\0');
    let separated = none.into_iter().chain(*b",;\t").map(|delimiter| {
        let format = match delimiter {
            b'\t' => SuiteFormat::Tsv,
            _ => SuiteFormat::Csv,
        };
        Reading {
            delimiter: Some(delimiter).filter(|&delimiter| delimiter != b'\0'),
            ..Reading::new(format, delimited::records(source, delimiter))
        }
    });
    separated.chain(markdown::readings(source)).collect()
}

/// The first record, of all readings, that names the most columns. It may stand under a title.
fn best<'a>(
    columns: &Columns,
    readings: impl Fn() -> Vec<Reading<'a>>,
) -> Result<Option<Found<'a>>> {
    let (mut most, mut best, mut rival) = (0, None, None);
    for (index, reading) in readings().into_iter().enumerate() {
        // Separators are views of one table, while sheets and pipe tables are tables of their own.
        let is_separate = matches!(reading.format, SuiteFormat::Markdown | SuiteFormat::Xlsx);
        for (height, record) in reading.records.map_while(Result::ok).enumerate() {
            let named = columns.named_by(&record);
            let is_rival = |(other, _, separate)| separate && is_separate && other != index;
            if named > most {
                (most, best, rival) = (named, Some((index, height, is_separate)), None);
            } else if named == most && best.is_some_and(is_rival) {
                rival.get_or_insert(record.place);
            }
            if named == columns.values.len() {
                break;
            }
        }
        if most == columns.values.len() && !best.is_some_and(|(_, _, separate)| separate) {
            break;
        }
    }
    let Some((index, height, _)) = best else {
        return Ok(None);
    };
    let mut reading = readings().swap_remove(index);
    let mut title: Vec<_> = (reading.records.by_ref().take(height + 1)).collect::<Result<_>>()?;
    let header = title.pop().expect("the header was read before");
    if let Some(place) = rival {
        let message = format!("here starts a second suite, after that at {}", header.place);
        let help = "join the two, or keep each in a file of its own";
        return Err(Diagnostic::new(message).at(place).help(help).into());
    }
    title.retain(|_| reading.format == SuiteFormat::Xlsx);
    Ok(Some(Found {
        header,
        title,
        reading,
    }))
}

impl<'a> Found<'a> {
    fn new(header: Record, reading: Reading<'a>) -> Self {
        Self {
            header,
            title: Vec::new(),
            reading,
        }
    }

    pub fn other_columns(&self, layout: &[Option<usize>]) -> Vec<String> {
        let mut headings = self.header.cells.clone();
        (layout.iter().flatten()).for_each(|&position| headings[position].clear());
        headings.retain(|heading| !heading.trim().is_empty());
        headings
    }

    /// The records below the header, but for empty ones and repeats of the header.
    pub fn rows(
        &mut self,
        columns: &Columns,
        layout: &[Option<usize>],
    ) -> impl Iterator<Item = Result<Record>> {
        let header = &self.header;
        // Values may be blank too, or spelled like their parameter.
        let holds_values = move |record: &Record| {
            let mut cells = columns.values.iter().zip(layout);
            cells.all(|(values, position)| {
                position.is_none_or(|at| matches!(values.read(record.cell(at)), Ok(Some(_))))
            })
        };
        let is_row = move |record: &Record| {
            !(record.is_blank_from(0) || record.cells == header.cells) || holds_values(record)
        };
        let records = self.reading.records.by_ref();
        let rows = records.filter(move |record| record.as_ref().map_or(true, is_row));
        rows.map(|record| {
            let (record, width) = (record?, header.cells.len());
            if record.is_blank_from(width) {
                return Ok(record);
            }
            let message = format!("this row has {} cells, the header {width}", record.cells.len());
            let help = "put a value that holds the separator in double quotes, and give every column a heading";
            Err(Diagnostic::new(message).at(record.place).help(help).into())
        })
    }
}
