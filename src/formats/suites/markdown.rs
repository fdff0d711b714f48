//! Markdown's pipe tables.

use std::io::{self, Write};
use std::sync::Arc;

use super::Table;
use super::read::{Record, lines, place_of};
use crate::error::{Result, Source};

/// The rows of the tables in a page, without the rules under their headers.
pub(super) fn records(source: &Arc<Source>) -> impl Iterator<Item = Result<Record>> {
    let mut rows_in_table = 0;
    lines(source).filter_map(move |line| {
        rows_in_table = if line.contains('|') {
            rows_in_table + 1
        } else {
            0
        };
        let is_rule = rows_in_table == 2 && line.chars().all(|mark| "|-: \t".contains(mark));
        (rows_in_table > 0 && !is_rule).then(|| {
            Ok(Record {
                cells: split(line),
                place: place_of(source, line),
            })
        })
    })
}

fn split(line: &str) -> Vec<String> {
    let mut escaped = false;
    let is_border = |mark| {
        let border = mark == '|' && !escaped;
        escaped = mark == '\\' && !escaped;
        border
    };
    let inside = line.strip_prefix('|').unwrap_or(line);
    let cells = inside.split_terminator(is_border);
    cells.map(|cell| unescape(cell.trim())).collect()
}

fn unescape(mut cell: &str) -> String {
    let mut text = String::new();
    while let Some(first) = cell.chars().next() {
        let rest = &cell[first.len_utf8()..];
        let (letter, rest) = match (first, rest.chars().next()) {
            ('\\', Some(mark)) if mark.is_ascii_punctuation() => (mark, &rest[1..]),
            ('&', Some('#')) => character_reference(&rest[1..]).unwrap_or((first, rest)),
            _ => (first, rest),
        };
        text.push(letter);
        cell = rest;
    }
    text
}

/// The letter that a leading `10;` stands for, and what follows it.
fn character_reference(text: &str) -> Option<(char, &str)> {
    let (digits, rest) = text.split_at(text.find(|mark: char| !mark.is_ascii_digit())?);
    let letter = char::from_u32(digits.parse().ok()?)?;
    Some((letter, rest.strip_prefix(';')?))
}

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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn markup_stays_text() {
        assert_eq!(escape("<b>*a*|b"), r"\<b\>\*a\*\|b");
        assert_eq!(escape("_max_size_"), r"\_max_size\_");
        assert_eq!(escape(" a\nb"), "&#32;a&#10;b");
    }
}
