//! A suite as PICT prints it.

use std::io::{self, Write};

use serde::{Serialize, Serializer};

use crate::model::{Expr, Model, Suite};

/// The layouts of PICT's `/f` option.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum PictLayout {
    /// A header and rows with tabs between their cells, and no quoting.
    #[default]
    Text,
    /// A list of rows, each a list of `{"key": ..., "value": ...}`.
    Json,
}

#[derive(Serialize)]
struct Cell<'a> {
    key: &'a str,
    value: &'a str,
}

/// Writes a suite as PICT does. A result parameter, whose name starts with `$`, is `?` in the rows
/// where the rules leave it open.
///
/// # Errors
/// If `out` fails.
///
/// # Panics
/// If a row holds a value that the model lacks.
pub fn write_pict_output(
    out: &mut dyn Write,
    model: &Model,
    suite: &Suite,
    layout: PictLayout,
) -> io::Result<()> {
    let names: Vec<&str> = model.columns().map(|(_, it)| it.name.as_str()).collect();
    let results = ResultColumn::all(model);
    let mut rows = model
        .printed(suite)
        .zip(&suite.rows)
        .map(|(mut cells, row)| {
            let open = results.iter().filter(|result| result.is_open(row));
            open.for_each(|result| cells[result.position] = "?");
            cells
        });
    if layout == PictLayout::Text {
        writeln!(out, "{}", names.join("\t"))?;
        return rows.try_for_each(|cells| writeln!(out, "{}", cells.join("\t")));
    }
    let rows = rows.map(|cells| {
        let cells = names.iter().zip(cells);
        let cells = cells.map(|(key, value)| Cell { key, value });
        cells.collect::<Vec<_>>()
    });
    serde_json::Serializer::pretty(&mut *out).collect_seq(rows)?;
    writeln!(out)
}

/// A result parameter, with the rules that name it.
struct ResultColumn<'a> {
    position: usize,
    size: u32,
    rules: Vec<&'a Expr>,
}

impl<'a> ResultColumn<'a> {
    /// None if the model hides a parameter, since a row then does not show what is valid.
    fn all(model: &'a Model) -> Vec<Self> {
        let shows_all = model.columns().count() == model.parameters.len();
        let results = model
            .columns()
            .filter(|(_, it)| shows_all && it.is_result());
        let columns = results.map(|(position, parameter)| {
            let rules = model.rules.iter().map(|rule| &rule.expr);
            Self {
                position,
                size: parameter.values.len() as u32,
                rules: rules
                    .filter(|it| it.mentions(&|at| at == position))
                    .collect(),
            }
        });
        columns.collect()
    }

    /// Whether another value would do as well in a valid row.
    fn is_open(&self, row: &[u32]) -> bool {
        let mut changed = row.to_vec();
        let mut others = (0..self.size).filter(|&value| value != row[self.position]);
        others.any(|value| {
            changed[self.position] = value;
            self.rules.iter().all(|rule| rule.holds(&changed))
        })
    }
}
