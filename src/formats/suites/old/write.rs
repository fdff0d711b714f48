//! Writes the suite that follows an old one, with all that its owner added.

use std::io::{self, Write};

use super::{OldCell, OldSuite};
use crate::formats::suites::SuiteFormat;
use crate::formats::suites::record::Cell;
use crate::formats::suites::table::{Column, Rows, Style, Table};
use crate::model::{Model, Suite};

/// Where a column of the new suite takes its cells from.
#[derive(Clone, Copy)]
enum Origin {
    /// One of the model's columns.
    Parameter(usize),
    /// A position in the old header.
    Other(usize),
}

impl OldSuite {
    /// Writes the suite that follows this one. `origins` gives, for each of its rows, the old row
    /// that it continues; rows past its end are new.
    ///
    /// Columns keep their order, and those that are not parameters travel with their rows. In the
    /// file's own [`format`](Self::format) its title, separator and spellings stay too, and a
    /// suite of up to 256 MiB that has not changed gives the very bytes that were read.
    ///
    /// # Errors
    /// As [`write_suite`](crate::formats::suites::write_suite).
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
        if let Some(bytes) = &self.bytes
            && is_same_format
            && self.is_unchanged_in(suite, origins)
        {
            return out.write_all(bytes);
        }
        let parameters: Vec<_> = model.columns().map(|(_, parameter)| parameter).collect();
        let order = self.order_of_columns();
        let column = |origin: &Origin| match *origin {
            Origin::Parameter(index) => {
                let own = self.layout[index].filter(|_| is_same_format);
                Column {
                    heading: own.map_or(&parameters[index].name, |at| self.header.cell(at).text),
                    parameter: Some(parameters[index]),
                }
            }
            Origin::Other(position) => Column {
                heading: self.header.cell(position).text,
                parameter: None,
            },
        };
        let (order, parameters) = (&order, &parameters);
        let rows = move || -> Rows<'_> {
            let mut spelled = vec![None; self.header.len()];
            Box::new(model.printed(suite).enumerate().map(move |(row, fresh)| {
                let old = origins.get(row).copied().flatten();
                if let Some(old) = old {
                    self.spellings.spread(old, &mut spelled);
                }
                let cell = |origin: &Origin| match (*origin, old) {
                    (Origin::Other(_), None) => Cell::ABSENT,
                    (Origin::Other(position), _) => spelled[position].unwrap_or_default(),
                    (Origin::Parameter(index), _) => {
                        let value = suite.rows[row][index];
                        let is_kept = |old: usize| self.rows[old][index] == OldCell::Value(value);
                        match self.layout[index] {
                            Some(at) if is_same_format && old.is_some_and(is_kept) => {
                                let own = &parameters[index].values[value as usize];
                                spelled[at].unwrap_or(own.as_str().into())
                            }
                            _ => fresh[index].into(),
                        }
                    }
                };
                order.iter().map(cell).collect()
            }))
        };
        let table = Table {
            columns: order.iter().map(column).collect(),
            height: suite.rows.len(),
            rows: Box::new(rows),
        };
        let plain = Style::default();
        table.write(
            out,
            format,
            if is_same_format { &self.style } else { &plain },
        )
    }

    /// As in the file, with each new parameter after the one before it in the model.
    fn order_of_columns(&self) -> Vec<Origin> {
        // Each column with the position of the heading that it has or follows.
        let mut placed = Vec::new();
        let first = self.layout.iter().flatten().min();
        let mut key = (first.copied().unwrap_or(0), 0);
        let mut is_other = self.spellings.filled(self.header.len());
        for (is_other, heading) in is_other.iter_mut().zip(self.header.texts()) {
            *is_other |= !heading.is_empty();
        }
        for (index, &position) in self.layout.iter().enumerate() {
            if let Some(position) = position {
                is_other[position] = false;
                key = (position, 1);
            }
            placed.push((key, Origin::Parameter(index)));
        }
        let others = (0..is_other.len()).filter(|&position| is_other[position]);
        placed.extend(others.map(|position| ((position, 1), Origin::Other(position))));
        placed.sort_by_key(|(key, _)| *key);
        placed.into_iter().map(|(_, origin)| origin).collect()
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
