//! What an update has changed, in words.

use fastca::formats::suites::{OldCell, OldSuite};
use fastca::model::Parameter;
use fastca::update::Edit;
use fastca::{Model, Suite};

use crate::cli::messages::{self, assignments, counted, excerpt};

/// Added rows are easy to find at the end of the suite, so only so many are spelled out.
const ADDED_ROWS_LISTED: usize = 20;

pub fn lines(model: &Model, old: &OldSuite, suite: &Suite, edits: &[Edit]) -> Vec<String> {
    let (positions, parameters): (Vec<usize>, Vec<&Parameter>) = model.columns().unzip();
    let mut lines = Vec::new();
    let mut rewritten = 0;
    for edit in edits {
        let columns = edit.columns.iter();
        let changes = columns.filter(|&column| !old.new_columns.contains(column));
        let changes = changes.map(|&column| {
            let (before, after) = (&old.rows[edit.row][column], suite.rows[edit.row][column]);
            change(parameters[column], before, after)
        });
        let changes: Vec<String> = changes.collect();
        if changes.is_empty() {
            continue;
        }
        rewritten += 1;
        let (number, place) = (edit.row + 1, &old.places[edit.row]);
        lines.push(format!("row {number} ({place}): {}", changes.join(", ")));
        if edit.was_broken {
            lines.push(format!("  it broke {}", messages::rule(model, edit.rule)));
        }
        if edit.is_cut_short {
            lines.push("  a repair with fewer changes may exist".into());
        }
    }
    let added = &suite.rows[old.rows.len()..];
    for (number, row) in (old.rows.len() + 1..).zip(added).take(ADDED_ROWS_LISTED) {
        let cells: Vec<_> = positions.iter().copied().zip(row.iter().copied()).collect();
        let cells = excerpt(&assignments(model, &cells));
        lines.push(format!("row {number} (new): {cells}"));
    }
    if added.len() > ADDED_ROWS_LISTED {
        let more = counted(added.len() - ADDED_ROWS_LISTED, "more new row");
        lines.push(format!("and {more}"));
    }
    if !old.new_columns.is_empty() {
        let names = old.new_columns.iter().map(|&at| &parameters[at].name[..]);
        let names = excerpt(&names.collect::<Vec<_>>().join(", "));
        lines.push(format!("New parameters, filled in: {names}"));
    }
    if !old.other_columns.is_empty() {
        let names = excerpt(&old.other_columns.join(", "));
        lines.push(format!("Not parameters, so left as they were: {names}"));
    }
    lines.push(if edits.is_empty() && added.is_empty() {
        format!("No change to the {}.", counted(old.rows.len(), "row"))
    } else {
        let kept = counted(old.rows.len() - rewritten, "row");
        format!("Kept {kept}, changed {rewritten}, added {}.", added.len())
    });
    lines
}

/// `os: vista (no such value) -> linux`.
fn change(parameter: &Parameter, before: &OldCell, after: u32) -> String {
    let name = |value: u32| match parameter.values[value as usize].as_str() {
        "" => "(empty)".to_owned(),
        text => excerpt(text),
    };
    let before = match before {
        OldCell::Value(value) => name(*value),
        OldCell::Empty => "(empty)".to_owned(),
        OldCell::Unknown(text) => format!("{} (no such value)", excerpt(text)),
    };
    format!("{} {before} -> {}", parameter.name, name(after))
}
