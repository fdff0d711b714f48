//! `.samples`, `.nsamples` and `.rsamples`: a configuration on each line, after its number.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::Path;

use rustc_hash::FxHashMap;

use super::{Line, Notation, lines, literal};
use crate::error::{Diagnostic, Error, Result};
use crate::formats::read_source_from;
use crate::formats::suites::{SuiteFile, read_suite_from};
use crate::model::{Model, Parameter, Suite};
use crate::sample::Study;

/// The layout of a file is told from its first line, as far as this many bytes hold it.
const HEAD_BYTES: u64 = 1 << 20;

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
            filled_in = completed.iter().map(|row| self.positions(row)).collect();
            (rows, columns) = (&filled_in, model.parameters.iter().enumerate().collect());
        }
        if notation == Notation::Positions {
            writeln!(out, "{}", value_counts(model))?;
        }
        let words_of = |&(at, parameter): &(usize, &Parameter)| {
            let word = |(value, text)| match notation {
                Notation::Literals if at == 0 => literal(at, value).to_string(),
                Notation::Literals => format!(" {}", literal(at, value)),
                Notation::Positions => format!(" {value}"),
                Notation::Names => format!(" {}={text}", parameter.name),
            };
            (0..).zip(&parameter.values).map(word).collect()
        };
        let words: Vec<Vec<String>> = columns.iter().map(words_of).collect();
        for (number, row) in rows.iter().enumerate() {
            let mut line = format!("{number},");
            line.extend(
                words
                    .iter()
                    .zip(row)
                    .map(|(words, &it)| &*words[it as usize]),
            );
            line.push('\n');
            out.write_all(line.as_bytes())?;
        }
        Ok(())
    }

    /// Reads samples in any [`Notation`], or a suite in any format, told from the content.
    ///
    /// # Errors
    /// If the file cannot be read, or a line is no configuration of this model's parameters.
    pub fn read_samples(&self, path: &Path) -> Result<SuiteFile> {
        let model = &self.model;
        let (name, mut head) = (path.display().to_string(), Vec::new());
        let file = File::open(path).and_then(|mut file| {
            (&mut file).take(HEAD_BYTES).read_to_end(&mut head)?;
            Ok(file)
        });
        let path = path.to_owned();
        // Opened only once, since it may be a pipe.
        let mut input = head.chain(file.map_err(|cause| Error::File { path, cause })?);
        let start = encoding_rs::UTF_8.decode(&head).0;
        let Some(first_line) = start
            .trim_start()
            .split(['\n', '\r'])
            .find(|it| !it.is_empty())
        else {
            return Err(Diagnostic::new(format!("{name} is empty")).into());
        };
        let Some(notation) = notation_of(first_line) else {
            return read_suite_from(&name, &mut input, model);
        };
        let source = read_source_from(&name, &mut input)?;
        let mut lines = lines(&source).peekable();
        if let Some(header) = lines.next_if(|_| notation == Notation::Positions) {
            let counts = value_counts(model);
            if !header.text.split_whitespace().eq(counts.split(' ')) {
                return Err(
                    header.fault("these are not the value counts of the model's parameters")
                );
            }
        }
        let names: Vec<_> = model.columns().map(|(_, it)| Names::of(it)).collect();
        let mut file = SuiteFile::default();
        for line in lines {
            let cells = after_number(line.text)
                .ok_or_else(|| line.fault("expected a sample's number and a comma"))?;
            file.suite.rows.push(match notation {
                Notation::Literals => read_literals(line, cells, model)?,
                Notation::Positions => read_positions(line, cells, model)?,
                Notation::Names => read_names(line, cells, &names)?,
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
    let listed = cells
        .strip_suffix('0')
        .filter(|it| it.ends_with(char::is_whitespace));
    for word in listed.unwrap_or(cells).split_whitespace() {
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

/// What may stand for the values of a parameter.
struct Names<'a> {
    parameter: &'a str,
    values: FxHashMap<&'a str, u32>,
    longest: usize,
}

impl<'a> Names<'a> {
    fn of(parameter: &'a Parameter) -> Self {
        let mut values = FxHashMap::default();
        for (name, value) in parameter.names() {
            values.entry(name).or_insert(value);
        }
        Self {
            parameter: &parameter.name,
            longest: values.keys().map(|name| name.len()).max().unwrap_or(0),
            values,
        }
    }

    /// The value that `cells` start with, and the rest. It may hold blanks, so the longest that
    /// fits is meant.
    fn read<'b>(&self, cells: &'b str) -> Option<(u32, &'b str)> {
        let rest = cells.strip_prefix(self.parameter)?.strip_prefix('=')?;
        let splits = (0..=self.longest.min(rest.len())).rev();
        (splits.filter_map(|at| rest.split_at_checked(at)))
            .filter(|(_, after)| after.is_empty() || after.starts_with(char::is_whitespace))
            .find_map(|(name, after)| Some((*self.values.get(name)?, after)))
    }
}

fn read_names(line: Line<'_>, mut cells: &str, columns: &[Names<'_>]) -> Result<Vec<u32>> {
    let mut row = Vec::new();
    for names in columns {
        let name = names.parameter;
        let (value, after) = (names.read(cells))
            .ok_or_else(|| line.fault(format!("expected `{name}=` and one of its values")))?;
        row.push(value);
        cells = after.trim_start();
    }
    if !cells.is_empty() {
        return Err(line.fault("this sample has more values than the model has parameters"));
    }
    Ok(row)
}
