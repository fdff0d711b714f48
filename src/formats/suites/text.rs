//! FastCA's layout: the parameters with their values, then numbered rows.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::sync::Arc;

use super::record::{Record, lines, offset_of, place_of};
use super::table::{Style, Table};
use crate::error::{Diagnostic, Error, Result, Source};

const PARAMETERS: &str = "Parameters:";
const CONFIGURATIONS: &str = "Configurations:";
const SIZE: &str = "Found Covering Array of size :";

/// The last line of the `text` format.
pub fn size_line(rows: usize) -> String {
    format!("{SIZE} {rows}")
}

pub(super) fn write(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    let end = style.line_end();
    write!(out, "{PARAMETERS}{end}")?;
    for (column, name) in table.names().enumerate() {
        let values: Vec<_> = table.values(column).into_iter().map(quote).collect();
        write!(out, "{}: [{}]{end}", quote_name(name), values.join(", "))?;
    }
    write!(out, "{CONFIGURATIONS}{end}")?;
    for (number, row) in (1..).zip(table.rows()) {
        write!(out, "{number}{}  ", ordinal_suffix(number))?;
        for cell in row {
            write!(out, " {}", quote(cell.text))?;
        }
        write!(out, "{end}")?;
    }
    write!(out, "{}{end}", size_line(table.rows().count()))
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
    quote_if(value.contains(char::is_whitespace), value)
}

fn quote_name(name: &str) -> Cow<'_, str> {
    let is_unclear = name != name.trim() || name.contains(['\n', '\r']) || name.contains(": [");
    quote_if(is_unclear, name)
}

fn quote_if(is_unclear: bool, text: &str) -> Cow<'_, str> {
    if is_unclear || text.is_empty() || text.starts_with('"') {
        format!("\"{}\"", text.replace('"', "\"\"")).into()
    } else {
        text.into()
    }
}

pub(super) fn is_text(source: &Source) -> bool {
    let has = |heading| lines(source).any(|line| line == heading);
    has(PARAMETERS) && has(CONFIGURATIONS)
}

/// The header and the rows. What precedes them, such as FastCA's log, is skipped.
pub(super) fn records(
    source: &Arc<Source>,
) -> Result<(Record, impl Iterator<Item = Result<Record>>)> {
    let heading = lines(source).find(|line| *line == PARAMETERS);
    let heading = heading.unwrap_or(&source.text[..0]);
    let rest = &source.text[offset_of(source, heading) + heading.len()..];
    let mut scanner = Scanner { source, rest };
    let (cells, listed) = scanner.listing()?;
    let place = place_of(source, heading);
    let rows = std::iter::from_fn(move || scanner.row(&listed).transpose());
    Ok((Record::new(cells, place), rows))
}

struct Scanner<'a> {
    source: &'a Arc<Source>,
    rest: &'a str,
}

impl<'a> Scanner<'a> {
    /// The names, and the values listed for each.
    fn listing(&mut self) -> Result<(Vec<String>, Vec<Vec<String>>)> {
        let (mut names, mut listed) = (Vec::new(), Vec::new());
        loop {
            let line = self.next_line();
            if line == CONFIGURATIONS {
                self.rest = &self.rest[line.len()..];
                return Ok((names, listed));
            }
            names.push(self.word(|rest| first_line(rest).find(": ["))?);
            let opened = self.rest.strip_prefix(": [");
            self.rest = opened.ok_or_else(|| self.fault("expected `name: [values]`", line))?;
            let mut values = vec![self.word(end_of_listed_value)?];
            while let Some(rest) = self.rest.strip_prefix(", ") {
                self.rest = rest;
                values.push(self.word(end_of_listed_value)?);
            }
            self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
            listed.push(values);
        }
    }

    fn row(&mut self, listed: &[Vec<String>]) -> Result<Option<Record>> {
        let mut line = self.next_line();
        while line.starts_with(SIZE) {
            self.rest = &self.rest[line.len()..];
            line = self.next_line();
        }
        if line.is_empty() {
            return Ok(None);
        }
        let mut words = Vec::new();
        while !self.rest.is_empty() && !self.rest.starts_with(['\n', '\r']) {
            words.push(self.word(|rest| rest.find(char::is_whitespace))?);
            let is_blank = |mark: char| mark.is_whitespace() && !"\n\r".contains(mark);
            self.rest = self.rest.trim_start_matches(is_blank);
        }
        let suffix = words[0].trim_start_matches(|mark: char| mark.is_ascii_digit());
        if !["st", "nd", "rd", "th"].contains(&suffix) {
            return Err(self.fault("expected a row that starts like `1st`", line));
        }
        let mut cells = words.split_off(1);
        if cells.len() > listed.len() {
            let message = "the words of this row do not make exactly one value for each parameter";
            cells = regroup(&cells, listed).ok_or_else(|| self.fault(message, line))?;
        }
        let place = place_of(self.source, line);
        Ok(Some(Record::new(cells, place)))
    }

    /// Moves to the next line that holds anything, and shows it.
    fn next_line(&mut self) -> &'a str {
        self.rest = self.rest.trim_start();
        first_line(self.rest).trim_end()
    }

    /// Takes a quoted text, or else the text up to where `end` says.
    fn word(&mut self, end: impl Fn(&str) -> Option<usize>) -> Result<String> {
        let Some(mut inside) = self.rest.strip_prefix('"') else {
            let word;
            (word, self.rest) = (self.rest).split_at(end(self.rest).unwrap_or(self.rest.len()));
            return Ok(word.to_owned());
        };
        let mut word = String::new();
        while let Some((part, after)) = inside.split_once('"') {
            word.push_str(part);
            let Some(more) = after.strip_prefix('"') else {
                self.rest = after;
                return Ok(word);
            };
            word.push('"');
            inside = more;
        }
        Err(self.fault("a quote is never closed", first_line(self.rest)))
    }

    fn fault(&self, message: &str, line: &str) -> Error {
        let place = place_of(self.source, line);
        Diagnostic::new(message).at(place).into()
    }
}

fn first_line(text: &str) -> &str {
    text.split(['\n', '\r']).next().unwrap_or(text)
}

fn end_of_listed_value(rest: &str) -> Option<usize> {
    let mut marks = rest.match_indices([',', ']', '\n', '\r']);
    let end = marks.find(|&(at, mark)| match mark {
        "," => rest[at..].starts_with(", "),
        "]" => {
            let after = rest[at + 1..].trim_start_matches([' ', '\t']);
            after.is_empty() || after.starts_with(['\n', '\r'])
        }
        _ => true,
    });
    end.map(|(at, _)| at)
}

/// FastCA does not quote values that hold blanks. Finds the one way, if there is just one, in
/// which the words make a listed value for each parameter.
fn regroup(words: &[String], listed: &[Vec<String>]) -> Option<Vec<String>> {
    /// The last value of a way to use some words, and whether no other way does so.
    type Way<'a> = (&'a String, bool);
    let length = |value: &str| value.split_whitespace().count();
    let mut stages: Vec<BTreeMap<usize, Way>> = Vec::new();
    let mut reached = vec![(0, true)];
    for values in listed {
        let mut stage = BTreeMap::new();
        for &(used, only) in &reached {
            for value in values {
                let next = words[used..].iter().take(length(value));
                if value.split_whitespace().eq(next) {
                    let way = stage.entry(used + length(value));
                    way.and_modify(|way: &mut Way| way.1 = false)
                        .or_insert((value, only));
                }
            }
        }
        reached = stage.iter().map(|(&used, way)| (used, way.1)).collect();
        stages.push(stage);
    }
    let mut used = words.len();
    let mut cells = Vec::new();
    for stage in stages.iter().rev() {
        let &(value, _) = stage.get(&used).filter(|(_, only)| *only)?;
        used -= length(value);
        cells.push(value.clone());
    }
    cells.reverse();
    Some(cells)
}
