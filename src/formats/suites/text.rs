//! FastCA's layout: the parameters with their values, then numbered rows.

use std::borrow::Cow;
use std::io::{self, Write};

use super::Table;

const PARAMETERS: &str = "Parameters:";
const CONFIGURATIONS: &str = "Configurations:";
const SIZE: &str = "Found Covering Array of size :";

/// The last line of the `text` format.
pub fn size_line(rows: usize) -> String {
    format!("{SIZE} {rows}")
}

pub(super) fn write(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    writeln!(out, "{PARAMETERS}")?;
    for column in &table.columns {
        let values: Vec<_> = column.values.iter().map(|value| quote(value)).collect();
        writeln!(out, "{}: [{}]", column.name, values.join(", "))?;
    }
    writeln!(out, "{CONFIGURATIONS}")?;
    for (number, row) in (1..).zip(table.rows()) {
        write!(out, "{number}{}  ", ordinal_suffix(number))?;
        for value in row {
            write!(out, " {}", quote(value))?;
        }
        writeln!(out)?;
    }
    writeln!(out, "{}", size_line(table.suite.rows.len()))
}

fn ordinal_suffix(number: usize) -> &'static str {
    match (number % 100, number % 10) {
        (11..=13, _) => "th",
        (_, 1) => "st",
        (_, 2) => "nd",
        (_, 3) => "rd",
        _ => "th",
    }
}

fn quote(value: &str) -> Cow<'_, str> {
    if value.is_empty() || value.starts_with('"') || value.contains(char::is_whitespace) {
        format!("\"{}\"", value.replace('"', "\"\"")).into()
    } else {
        value.into()
    }
}
