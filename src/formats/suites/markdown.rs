//! Markdown's pipe tables.

use std::io::{self, Write};

use super::Table;

pub(super) fn write(out: &mut dyn Write, table: &Table) -> io::Result<()> {
    write_row(out, table.names())?;
    write_row(out, table.names().map(|_| "---"))?;
    table.rows().try_for_each(|row| write_row(out, row))
}

fn write_row<'a>(out: &mut dyn Write, cells: impl Iterator<Item = &'a str>) -> io::Result<()> {
    for cell in cells {
        write!(out, "| {} ", escape(cell))?;
    }
    writeln!(out, "|")
}

/// Keeps text from being taken for markup or HTML.
fn escape(text: &str) -> String {
    let mut escaped = String::new();
    for (at, letter) in text.char_indices() {
        let (before, after) = (&text[..at], &text[at + letter.len_utf8()..]);
        let inside_word =
            before.ends_with(char::is_alphanumeric) && after.starts_with(char::is_alphanumeric);
        let at_edge = before.is_empty() || after.is_empty();
        if letter.is_control() || (letter.is_whitespace() && at_edge) {
            escaped.extend(["&#", &u32::from(letter).to_string(), ";"]);
        } else if "\\`*[]<>|&~$".contains(letter) || (letter == '_' && !inside_word) {
            escaped.extend(['\\', letter]);
        } else {
            escaped.push(letter);
        }
    }
    escaped
}
