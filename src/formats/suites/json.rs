//! JSON: a list of objects, bare or as a job matrix's `include`. Every value is a string.

use std::io::{self, Write};

use serde::Serializer;

use super::Table;

pub(super) fn write_list(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    write!(out, "[")?;
    write_objects(out, table, "\n  ")?;
    writeln!(out, "\n]")
}

/// One line, as `$GITHUB_OUTPUT` needs.
pub(super) fn write_matrix(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    write!(out, "{{\"include\":[")?;
    write_objects(out, table, "")?;
    writeln!(out, "]}}")
}

fn write_objects(out: &mut dyn Write, table: &Table, indent: &str) -> io::Result<()> {
    for (position, row) in table.rows().enumerate() {
        write!(out, "{}{indent}", if position == 0 { "" } else { "," })?;
        serde_json::Serializer::new(&mut *out).collect_map(table.names().zip(row))?;
    }
    Ok(())
}
