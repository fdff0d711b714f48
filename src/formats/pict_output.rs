//! A suite as PICT prints it.

use std::io::{self, Write};

use serde::Serialize;

use crate::model::{Model, Role, Suite};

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
    let mut rows = model
        .printed(suite)
        .zip(&suite.rows)
        .map(|(mut cells, row)| {
            open_results(model, row).for_each(|column| cells[column] = "?");
            cells
        });
    if layout == PictLayout::Text {
        writeln!(out, "{}", names.join("\t"))?;
        return rows.try_for_each(|cells| writeln!(out, "{}", cells.join("\t")));
    }
    let rows = rows.map(|cells| {
        let cells = names.iter().zip(cells);
        cells.map(|(key, value)| Cell { key, value }).collect()
    });
    serde_json::to_writer_pretty(&mut *out, &rows.collect::<Vec<Vec<_>>>())?;
    writeln!(out)
}

/// The result parameters for which another value would do as well.
fn open_results(model: &Model, row: &[u32]) -> impl Iterator<Item = usize> {
    let shows_all = row.len() == model.parameters.len();
    let open = model.columns().filter(move |&(at, parameter)| {
        let is_allowed = |value: u32| {
            let mut changed = row.to_vec();
            changed[at] = value;
            value != row[at] && model.broken_rule(&changed).is_none()
        };
        let is_result = parameter.role == Role::Shown && parameter.name.starts_with('$');
        shows_all && is_result && (0..parameter.values.len() as u32).any(is_allowed)
    });
    open.map(|(at, _)| at)
}
