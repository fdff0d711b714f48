//! Matches a file's headings to a model's parameters, and reads the rows under them.

use rustc_hash::{FxHashMap, FxHashSet};

use super::delimited::rearm;
use super::read::{Record, SuiteFile};
use super::values::{Values, list, nearest, shown};
use crate::error::{Diagnostic, Error, Result};
use crate::model::Model;

/// The columns that a suite for a model must have.
pub(super) struct Columns<'a> {
    values: Vec<Values<'a>>,
    by_name: FxHashMap<&'a str, usize>,
    /// By name in lower case; `None` where two names differ only in case.
    by_folded_name: FxHashMap<String, Option<usize>>,
}

impl<'a> Columns<'a> {
    pub fn new(model: &'a Model) -> Self {
        let values: Vec<_> = (model.columns())
            .map(|(_, parameter)| Values::new(parameter))
            .collect();
        let mut by_folded_name = FxHashMap::default();
        for (column, values) in values.iter().enumerate() {
            let entry = by_folded_name.entry(fold(values.name()));
            entry
                .and_modify(|held| *held = None)
                .or_insert(Some(column));
        }
        Self {
            by_name: values.iter().map(Values::name).zip(0..).collect(),
            by_folded_name,
            values,
        }
    }

    /// Reads the records that follow a header.
    pub fn read_rows(
        &self,
        header: &Record,
        records: impl Iterator<Item = Result<Record>>,
    ) -> Result<SuiteFile> {
        let mut file = SuiteFile::default();
        let layout = self.layout(header)?;
        file.other_columns = other_headings(header, &layout).cloned().collect();
        // Values may be blank too, so an empty line is skipped only if it is no row.
        let is_row = |record: &Record| {
            let mut columns = self.values.iter().zip(&layout);
            columns.all(|(values, &position)| values.find(record.cell(position)).is_some())
        };
        for record in records {
            let record = record?;
            if !is_blank(&record.cells) || is_row(&record) {
                self.push(&mut file, header, &layout, record)?;
            }
        }
        Ok(file)
    }

    /// Reads rows that each bring their own header.
    pub fn read_objects(
        &self,
        objects: impl Iterator<Item = Result<(Record, Record)>>,
    ) -> Result<SuiteFile> {
        let mut file = SuiteFile::default();
        let mut seen = FxHashSet::default();
        for object in objects {
            let (header, record) = object?;
            let layout = self.layout(&header)?;
            let new = other_headings(&header, &layout).filter(|&name| seen.insert(name.clone()));
            file.other_columns.extend(new.cloned());
            self.push(&mut file, &header, &layout, record)?;
        }
        Ok(file)
    }

    fn push(
        &self,
        file: &mut SuiteFile,
        header: &Record,
        layout: &[usize],
        record: Record,
    ) -> Result<()> {
        let Record { cells, place } = &record;
        let width = header.cells.len();
        if !is_blank(cells.get(width..).unwrap_or_default()) {
            let message = format!("this row has {} cells, the header {width}", cells.len());
            let help = "put a value that holds the separator in double quotes";
            return Err(Diagnostic::new(message).at(place.clone()).help(help).into());
        }
        let row = self.values.iter().zip(layout).map(|(values, &position)| {
            let cell = record.cell(position);
            let unknown = || values.unknown(cell).at(place.clone()).into();
            values.find(cell).ok_or_else(unknown)
        });
        file.suite.rows.push(row.collect::<Result<_>>()?);
        file.places.push(record.place);
        Ok(())
    }

    /// For each column, its position in the header.
    fn layout(&self, header: &Record) -> Result<Vec<usize>> {
        let candidates = self.candidates(header);
        if candidates.len() < self.values.len() {
            return Err(self.missing_columns(header).into());
        }
        let positions = self.values.iter().enumerate().map(|(column, values)| {
            // A heading spelled exactly wins: `ID` may number the rows of a model with an `id`.
            let all = &candidates[&column];
            let is_exact = |position: &&usize| header.cells[**position].trim() == values.name();
            let exact: Vec<_> = all.iter().filter(is_exact).collect();
            match (&all[..], &exact[..]) {
                (&[position], _) | (_, &[&position]) => Ok(position),
                _ => {
                    let message = format!("more than one column is named {}", shown(values.name()));
                    Err(Diagnostic::new(message).at(header.place.clone()).into())
                }
            }
        });
        positions.collect()
    }

    /// For each column that the record names, the positions that do so.
    fn candidates(&self, record: &Record) -> FxHashMap<usize, Vec<usize>> {
        let mut candidates = FxHashMap::<_, Vec<_>>::default();
        for (position, heading) in record.cells.iter().enumerate() {
            if let Some(column) = self.named(heading) {
                candidates.entry(column).or_default().push(position);
            }
        }
        candidates
    }

    fn named(&self, heading: &str) -> Option<usize> {
        let exact = |name| self.by_name.get(name).copied();
        (exact(heading).or_else(|| exact(heading.trim())))
            .or_else(|| *self.by_folded_name.get(&fold(heading))?)
    }

    fn missing_columns(&self, header: &Record) -> Diagnostic {
        let candidates = self.candidates(header);
        let missing: Vec<_> = (self.values.iter().enumerate())
            .filter(|(column, _)| !candidates.contains_key(column))
            .map(|(_, values)| values.name())
            .collect();
        let message = format!("the suite has no column for {}", list(&missing));
        let diagnostic = Diagnostic::new(message).at(header.place.clone());
        let unused = header
            .cells
            .iter()
            .filter(|cell| self.named(cell).is_none());
        match nearest(missing[0], unused) {
            Some(heading) => diagnostic.help(format!(
                "if {} is meant, rename it to {}",
                shown(heading),
                shown(missing[0])
            )),
            None => diagnostic,
        }
    }
}

/// Looks for the header, which may stand under a title, in several readings of one file.
pub(super) struct Search<'a> {
    columns: &'a Columns<'a>,
    file_name: &'a str,
    /// The record that named the most parameters, and how many.
    closest: Option<(usize, Record)>,
}

impl<'a> Search<'a> {
    pub fn new(columns: &'a Columns<'a>, file_name: &'a str) -> Self {
        Self {
            columns,
            file_name,
            closest: None,
        }
    }

    /// Takes records up to the first that names every parameter.
    pub fn header(&mut self, records: impl Iterator<Item = Result<Record>>) -> Option<Record> {
        for record in records.map_while(Result::ok) {
            let named = self.columns.candidates(&record).len();
            if named == self.columns.values.len() {
                return Some(record);
            }
            if named > self.closest.as_ref().map_or(0, |(most, _)| *most) {
                self.closest = Some((named, record));
            }
        }
        None
    }

    /// Why no header was found.
    pub fn failure(self) -> Error {
        if let Some((_, header)) = &self.closest {
            return self.columns.missing_columns(header).into();
        }
        let names: Vec<_> = self.columns.values.iter().map(Values::name).collect();
        Diagnostic::new(format!("{} has no header", self.file_name))
            .help(format!(
                "above the rows, name {}, with commas, semicolons or tabs between",
                list(&names)
            ))
            .into()
    }
}

fn other_headings<'a>(header: &'a Record, layout: &[usize]) -> impl Iterator<Item = &'a String> {
    let used: FxHashSet<_> = layout.iter().copied().collect();
    let headings = header.cells.iter().enumerate();
    headings
        .filter(move |(position, heading)| !used.contains(position) && !heading.trim().is_empty())
        .map(|(_, heading)| heading)
}

fn is_blank(cells: &[String]) -> bool {
    cells.iter().all(|cell| cell.trim().is_empty())
}

fn fold(name: &str) -> String {
    rearm(name.trim()).to_lowercase()
}
