//! Markdown's pipe tables.

use std::io::{self, Write};
use std::sync::Arc;

use super::SuiteFormat;
use super::record::{Reading, Record, lines, offset_of, place_of};
use super::table::{Style, Table};
use crate::error::Source;

/// The tables in a page. One runs on over empty lines, up to prose or the next header.
pub(super) fn readings(source: &Arc<Source>) -> Vec<Reading<'_>> {
    let is_rule =
        |line: &str| line.contains('-') && line.chars().all(|mark| "|-: \t".contains(mark));
    // The rows of each, and its last line.
    let mut tables: Vec<(Vec<&str>, &str)> = Vec::new();
    let (mut is_open, mut rows_in_block) = (false, 0);
    let mut lines = lines(source).peekable();
    while let Some(line) = lines.next() {
        if !line.contains('|') {
            is_open &= line.is_empty();
            rows_in_block = 0;
            continue;
        }
        let rule = lines.next_if(|next| rows_in_block == 0 && is_rule(next));
        match tables.last_mut() {
            Some((rows, last)) if is_open && rule.is_none() => {
                rows.push(line);
                *last = line;
            }
            _ => tables.push((vec![line], rule.unwrap_or(line))),
        }
        is_open = true;
        rows_in_block += 1;
    }
    let reading = |(rows, last): (Vec<&str>, &str)| {
        let span = offset_of(source, rows[0])..offset_of(source, last) + last.len();
        let record = |line: &&str| Ok(Record::new(split(line), place_of(source, line)));
        let records: Vec<_> = rows.iter().map(record).collect();
        Reading {
            span: Some(span),
            ..Reading::new(SuiteFormat::Markdown, records.into_iter())
        }
    };
    tables.into_iter().map(reading).collect()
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

pub(super) fn write(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    let end = style.line_end();
    write_row(out, "", table.names())?;
    write_row(out, end, table.names().map(|_| "---"))?;
    (table.rows()).try_for_each(|row| write_row(out, end, row.map(|cell| cell.text)))?;
    write!(out, "{}", style.after.as_deref().unwrap_or(end))
}

fn write_row<'a>(
    out: &mut dyn Write,
    start: &str,
    cells: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    write!(out, "{start}")?;
    for cell in cells {
        write!(out, "| {} ", escape(cell))?;
    }
    write!(out, "|")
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
