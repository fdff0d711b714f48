//! PICT's seed files: a header and partial rows, with tabs between the cells.
//!
//! Such a file is usually an old output, so what no longer fits the model is left out with a
//! warning.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::PictOptions;
use super::declarations::unquoted;
use super::words::Text;
use crate::error::{Diagnostic, Error, Result, Source, shortened};
use crate::logic::Problem;
use crate::model::{Model, Parameter, Pattern};

/// Adds the file's rows to the model's patterns.
pub fn add(source: &Arc<Source>, options: PictOptions, model: &mut Model) -> Result<()> {
    let text = Text::of(source);
    let lines = text
        .as_str()
        .split(['\n', '\r'])
        .map(|line| text.part(line));
    let mut lines = lines.filter(|line| !line.trim().is_empty());
    if text.trim().is_empty() {
        (model.warnings).push(Diagnostic::new(format!("{} is empty", source.name)));
        return Ok(());
    }
    let mut warnings = Vec::new();
    let columns = read_header(&mut lines, model, options, &mut warnings)?;
    let named = columns
        .iter()
        .rposition(Option::is_some)
        .map_or(0, |last| last + 1);
    let mut patterns = Vec::new();
    for line in lines {
        let mut cells = Vec::new();
        for (position, cell) in line.items('\t').enumerate() {
            match columns.get(position) {
                Some(Some(column)) => cells.extend(column.read(cell, &mut warnings)),
                None if !cell.is_empty() => {
                    warnings.push(cell.blame(format!("{cell} is in no column, so it is left out")));
                }
                _ => {}
            }
        }
        let given = line.split('\t').count();
        if given < named {
            let message =
                format!("this row has {given} of the {named} cells, so the rest are free");
            warnings.push(line.blame(message).help("put a tab between each two cells"));
        }
        let is_negative = |(at, value): &&(usize, u32)| model.parameters[*at].is_negative(*value);
        if cells.iter().filter(is_negative).count() > 1 {
            warnings.push(line.blame("this row is left out: it has more than one invalid value"));
        } else if !cells.is_empty() {
            let place = Some(line.place());
            patterns.push(Pattern { cells, place });
        }
    }
    let objections = Problem::objections(model, &patterns)?;
    for (pattern, objection) in patterns.into_iter().zip(objections) {
        match objection {
            Some(Error::Input(warning)) => warnings.push(warning.help("it is left out")),
            Some(error) => return Err(error),
            None => model.patterns.push(pattern),
        }
    }
    model.warnings.append(&mut warnings);
    Ok(())
}

/// Takes the lines up to the first that names a parameter; a title may stand above it.
fn read_header<'a, 'm>(
    lines: &mut impl Iterator<Item = Text<'a>>,
    model: &'m Model,
    options: PictOptions,
    warnings: &mut Vec<Diagnostic>,
) -> Result<Vec<Option<Column<'m>>>> {
    let names = (model.columns()).map(|(at, parameter)| (&*parameter.name, at));
    let names = Names::new(names, options);
    let mut first = None;
    let header = lines.find(|line| {
        first.get_or_insert(line.place());
        let is_header = line.items('\t').any(|name| names.find(&name).is_some());
        if !is_header {
            warnings.push(line.blame("this line stands above the header, so it is left out"));
        }
        is_header
    });
    let Some(header) = header else {
        let error = Diagnostic::new("no line names a parameter of the model").at(first);
        let help = "seed rows start with a line of names, with tabs between them";
        return Err(error.help(help).into());
    };
    let mut seen = FxHashSet::default();
    let mut columns = Vec::new();
    for name in header.items('\t') {
        let position = names.find(&name);
        if position.is_some_and(|position| !seen.insert(position)) {
            return name.fail(format!("there are two columns for {name}"));
        } else if position.is_none() && !name.is_empty() {
            warnings.push(name.blame(format!("{name} is no parameter, so its column is left out")));
        }
        columns.push(position.map(|position| Column::new(model, position, options)));
    }
    Ok(columns)
}

/// Finds a name as it is written, or else as it folds, if just one thing has that.
struct Names<'m, T> {
    exact: FxHashMap<&'m str, T>,
    folded: FxHashMap<String, Option<T>>,
    options: PictOptions,
}

impl<'m, T: Copy + PartialEq> Names<'m, T> {
    fn new(names: impl Iterator<Item = (&'m str, T)>, options: PictOptions) -> Self {
        let exact: FxHashMap<_, _> = names.collect();
        let mut folded = FxHashMap::default();
        for (name, &thing) in &exact {
            let entry = folded
                .entry(Self::key(name, options))
                .or_insert(Some(thing));
            entry.take_if(|other| *other != thing);
        }
        Self {
            exact,
            folded,
            options,
        }
    }

    fn key(name: &str, options: PictOptions) -> String {
        let name = name.trim_start_matches(options.negative_prefix).trim();
        // A spreadsheet may have made `1.0` or `1E+00` of 1. Larger numbers would lose digits.
        match name.parse::<f64>() {
            Ok(number) if number.fract() == 0.0 && number.abs() < 1e15 => number.to_string(),
            _ => options.fold(name),
        }
    }

    fn find(&self, name: &str) -> Option<T> {
        let find = |name: &str| {
            let folded = || *self.folded.get(&Self::key(name, self.options))?;
            self.exact.get(name).copied().or_else(folded)
        };
        // A spreadsheet may have put it in quotes.
        find(name).or_else(|| find(&unquoted(name).replace("\"\"", "\"")))
    }
}

struct Column<'m> {
    position: usize,
    parameter: &'m Parameter,
    values: Names<'m, u32>,
}

impl<'m> Column<'m> {
    fn new(model: &'m Model, position: usize, options: PictOptions) -> Self {
        let parameter = &model.parameters[position];
        Self {
            position,
            parameter,
            values: Names::new(parameter.names(), options),
        }
    }

    /// An empty cell is free, unless it is a value. A result follows from the rest of its row.
    fn read(&self, cell: Text<'_>, warnings: &mut Vec<Diagnostic>) -> Option<(usize, u32)> {
        let Parameter { name, blank, .. } = self.parameter;
        let is_empty = unquoted(&cell).is_empty();
        if name.starts_with('$') || (is_empty && blank.is_some()) {
            return None;
        }
        let value = self.values.find(&cell);
        if value.is_none() && !is_empty {
            let name = shortened(name, 80);
            let mut warning =
                cell.blame(format!("`{name}` has no value {cell}, so the cell is free"));
            if Diagnostic::is_early(warnings) {
                warning = warning.nearest(&cell, self.parameter.names().map(|(name, _)| name));
            }
            warnings.push(warning);
        }
        value.map(|value| (self.position, value))
    }
}
