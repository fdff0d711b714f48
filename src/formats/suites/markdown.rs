//! Markdown's pipe tables.

use std::borrow::Cow;
use std::io::{self, Write};

use super::record::{Parsed, Record, Splitter, after, offset_of, take_line};
use super::table::{Style, Table};

/// A page from the start of each of its tables on.
pub(super) fn tables(mut rest: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let before = &rest[..rest.find('|')?];
        let table = &rest[before.rfind(['\n', '\r']).map_or(0, |end| end + 1)..];
        let mut rows = Rows::default();
        rest = table;
        while rows.next_line(&mut rest).is_some() {}
        Some(table)
    })
}

/// A table runs on over empty lines, up to prose or the next header.
#[derive(Default)]
pub(super) struct Rows {
    has_begun: bool,
}

impl Rows {
    /// Takes a row. Leaves `rest` at the end of the table's last line so far, not past it.
    fn next_line<'t>(&mut self, rest: &mut &'t str) -> Option<&'t str> {
        let is_first = !std::mem::replace(&mut self.has_begun, true);
        let mut ahead = *rest;
        if !is_first {
            take_line(&mut ahead);
        }
        let next = ahead;
        let line = std::iter::from_fn(|| take_line(&mut ahead)).find(|line| !line.is_empty());
        let line = line.filter(|line| line.contains('|'))?;
        let starts_block = is_first || next[..offset_of(next, line)].contains(['\n', '\r']);
        let rule = starts_block.then(|| take_line(&mut ahead)).flatten();
        let rule = rule.filter(|line| is_rule(line));
        if rule.is_some() && !is_first {
            return None;
        }
        *rest = after(rest, rule.unwrap_or(line));
        Some(line)
    }
}

fn is_rule(line: &str) -> bool {
    line.contains('-') && line.chars().all(|mark| "|-: \t".contains(mark))
}

impl Splitter for Rows {
    fn split<'t>(
        &mut self,
        rest: &mut &'t str,
        record: &mut Record,
    ) -> Parsed<'t, Option<&'t str>> {
        let Some(line) = self.next_line(rest) else {
            return Ok(None);
        };
        let mut escaped = false;
        let is_border = |mark| {
            let border = mark == '|' && !escaped;
            escaped = mark == '\\' && !escaped;
            border
        };
        let inside = line.strip_prefix('|').unwrap_or(line);
        for cell in inside.split_terminator(is_border) {
            record.push(&unescape(cell.trim()));
        }
        Ok(Some(line))
    }
}

fn unescape(mut cell: &str) -> Cow<'_, str> {
    if !cell.bytes().any(|byte| matches!(byte, b'\\' | b'&')) {
        return cell.into();
    }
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
    text.into()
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
    (table.rows()).try_for_each(|row| write_row(out, end, row.iter().map(|cell| cell.text)))?;
    write!(out, "{}", style.after.as_deref().unwrap_or(end))
}

fn write_row<'a>(
    out: &mut dyn Write,
    start: &str,
    cells: impl Iterator<Item = &'a str>,
) -> io::Result<()> {
    let mut line = start.to_owned();
    for cell in cells {
        line.extend(["| ", &escape(cell), " "]);
    }
    line.push('|');
    out.write_all(line.as_bytes())
}

/// Keeps text from being taken for markup or HTML.
fn escape(text: &str) -> Cow<'_, str> {
    if text.bytes().all(|byte| byte.is_ascii_alphanumeric()) {
        return text.into();
    }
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
    escaped.into()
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
