//! `.samples`, `.nsamples` and `.rsamples`: a configuration on each line, after its number.

use std::io::{self, Write};
use std::path::Path;

use super::{Line, Notation, lines, literal};
use crate::error::{Diagnostic, Result};
use crate::formats::read_source;
use crate::formats::suites::{SuiteFile, read_suite};
use crate::model::{Model, Suite};
use crate::sample::Study;

impl Study<'_> {
    /// Writes valid rows as Baital does. [`Notation::Literals`] includes the hidden variables.
    ///
    /// # Errors
    /// If `out` fails, or the rows do not suit the model.
    pub fn write_samples(
        &self,
        out: &mut dyn Write,
        suite: &Suite,
        notation: Notation,
    ) -> io::Result<()> {
        let model = &self.model;
        model.validate_suite(suite).map_err(io::Error::other)?;
        let mut rows = &suite.rows;
        let mut columns: Vec<_> = model.columns().collect();
        let filled_in;
        if notation == Notation::Literals && columns.len() < model.parameters.len() {
            let completed = self
                .completed(suite, &|| false)
                .map_err(io::Error::other)?
                .0;
            let restore = |row| self.problem.restore(row, model.parameters.len());
            filled_in = completed.iter().map(restore).collect();
            (rows, columns) = (&filled_in, model.parameters.iter().enumerate().collect());
        }
        if notation == Notation::Positions {
            writeln!(out, "{}", value_counts(model))?;
        }
        for (number, row) in rows.iter().enumerate() {
            write!(out, "{number},")?;
            for (&(at, parameter), &value) in columns.iter().zip(row) {
                match notation {
                    Notation::Literals if at == 0 => write!(out, "{}", literal(at, value)),
                    Notation::Literals => write!(out, " {}", literal(at, value)),
                    Notation::Positions => write!(out, " {value}"),
                    Notation::Names => {
                        write!(
                            out,
                            " {}={}",
                            parameter.name, parameter.values[value as usize]
                        )
                    }
                }?;
            }
            writeln!(out)?;
        }
        Ok(())
    }

    /// Reads samples in any [`Notation`], or a suite in any format, told from the content.
    ///
    /// # Errors
    /// If the file cannot be read, or a line is no configuration of this model's parameters.
    pub fn read_samples(&self, path: &Path) -> Result<SuiteFile> {
        let model = &self.model;
        let is_workbook = path
            .extension()
            .is_some_and(|it| it.eq_ignore_ascii_case("xlsx"));
        if is_workbook {
            return read_suite(path, model);
        }
        let source = read_source(path)?;
        let mut lines = lines(&source).peekable();
        if lines.peek().is_none() {
            return Err(Diagnostic::new(format!("{} is empty", source.name)).into());
        }
        let Some(notation) = lines.peek().and_then(|line| notation_of(line.text)) else {
            return read_suite(path, model);
        };
        if let Some(header) = lines.next_if(|_| notation == Notation::Positions) {
            let counts = value_counts(model);
            if !header.text.split_whitespace().eq(counts.split(' ')) {
                return Err(
                    header.fault("these are not the value counts of the model's parameters")
                );
            }
        }
        let mut file = SuiteFile::default();
        for line in lines {
            let cells = after_number(line.text)
                .ok_or_else(|| line.fault("expected a sample's number and a comma"))?;
            file.suite.rows.push(match notation {
                Notation::Literals => read_literals(line, cells, model)?,
                Notation::Positions => read_positions(line, cells, model)?,
                Notation::Names => read_names(line, cells, model)?,
            });
            file.places.push(line.place());
        }
        Ok(file)
    }
}

fn value_counts(model: &Model) -> String {
    let counts = model.columns().map(|(_, it)| it.values.len().to_string());
    counts.collect::<Vec<_>>().join(" ")
}

fn after_number(line: &str) -> Option<&str> {
    let (number, cells) = line.split_once(',')?;
    number.trim().parse::<u64>().is_ok().then_some(cells.trim())
}

fn notation_of(first_line: &str) -> Option<Notation> {
    match after_number(first_line) {
        Some(cells) if cells.contains('=') => Some(Notation::Names),
        Some(cells) => (!cells.contains(',')).then_some(Notation::Literals),
        None => (first_line.split_whitespace())
            .all(|word| word.parse::<u64>().is_ok())
            .then_some(Notation::Positions),
    }
}

fn read_literals(line: Line<'_>, cells: &str, model: &Model) -> Result<Vec<u32>> {
    let mut row = vec![None; model.parameters.len()];
    // A solver ends its literals with 0.
    for word in cells.strip_suffix(" 0").unwrap_or(cells).split_whitespace() {
        let (parameter, value) = line.cell_of_literal(word, model)?;
        if row[parameter].replace(value).is_some() {
            return Err(line.fault(format!("variable {} is given twice", parameter + 1)));
        }
    }
    let cell = |(at, _): (usize, _)| {
        row[at].ok_or_else(|| line.fault(format!("variable {} is missing", at + 1)))
    };
    model.columns().map(cell).collect()
}

fn read_positions(line: Line<'_>, cells: &str, model: &Model) -> Result<Vec<u32>> {
    let (given, count) = (cells.split_whitespace().count(), model.columns().count());
    if given != count {
        return Err(line.fault(format!(
            "this sample has {given} values for {count} parameters"
        )));
    }
    let cells = model.columns().zip(cells.split_whitespace());
    let positions = cells.map(|((_, parameter), word)| {
        let (name, size) = (&parameter.name, parameter.values.len());
        let position = word.parse().ok().filter(|&it: &u32| (it as usize) < size);
        position.ok_or_else(|| line.fault(format!("expected a number below {size} for `{name}`")))
    });
    positions.collect()
}

/// Values may hold blanks, so the longest one that fits is meant.
fn read_names(line: Line<'_>, mut cells: &str, model: &Model) -> Result<Vec<u32>> {
    let mut row = Vec::new();
    for (_, parameter) in model.columns() {
        let name = &parameter.name;
        let rest = cells.strip_prefix(name).and_then(|it| it.strip_prefix('='));
        let fitting = parameter.names().filter_map(|(text, value)| {
            let after = rest?.strip_prefix(text)?;
            (after.is_empty() || after.starts_with(char::is_whitespace)).then_some((after, value))
        });
        let (after, value) = (fitting.min_by_key(|(after, _)| after.len()))
            .ok_or_else(|| line.fault(format!("expected `{name}=` and one of its values")))?;
        row.push(value);
        cells = after.trim_start();
    }
    if !cells.is_empty() {
        return Err(line.fault("this sample has more values than the model has parameters"));
    }
    Ok(row)
}
