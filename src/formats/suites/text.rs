//! FastCA's layout: the parameters with their values, then numbered rows.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};

use super::SuiteFormat;
use super::header::Opening;
use super::limits::MAX_LISTED;
use super::record::{Fault, Parsed, Record, Splitter, after, first_line, offset_of, take_line};
use super::table::{Style, Table};

const PARAMETERS: &str = "Parameters:";
const CONFIGURATIONS: &str = "Configurations:";
const SIZE: &str = "Found Covering Array of size :";
/// A row whose first words group in more ways is taken to be unclear, which bounds the work on it.
const MAX_GROUPINGS: usize = 64;

/// The last line of the `text` format.
pub fn size_line(rows: usize) -> String {
    format!("{SIZE} {rows}")
}

pub(super) fn write(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    let end = style.line_end();
    write!(out, "{PARAMETERS}{end}")?;
    for (name, values) in table.names().zip(table.values()) {
        let values: Vec<_> = values.into_iter().map(quote).collect();
        write!(out, "{}: [{}]{end}", quote_name(name), values.join(", "))?;
    }
    write!(out, "{CONFIGURATIONS}{end}")?;
    for (number, row) in (1..).zip(table.rows()) {
        let mut line = format!("{number}{}  ", ordinal_suffix(number));
        for cell in row {
            line.extend([" ", &quote(cell.text)]);
        }
        write!(out, "{line}{end}")?;
    }
    write!(out, "{}{end}", size_line(table.height))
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

/// Reads the parameters, if the text has this layout. What precedes them, such as FastCA's log, is
/// skipped.
pub(super) fn open(text: &str) -> Parsed<'_, Option<Opening<'_>>> {
    let find = |heading: &str| {
        let mut rest = if text.contains(heading) { text } else { "" };
        std::iter::from_fn(|| take_line(&mut rest)).find(|line| *line == heading)
    };
    let Some(heading) = find(PARAMETERS).filter(|_| find(CONFIGURATIONS).is_some()) else {
        return Ok(None);
    };
    let mut scanner = Scanner {
        rest: after(text, heading),
    };
    let (header, listed) = scanner.listing()?;
    Ok(Some(Opening {
        format: SuiteFormat::Text,
        delimiter: None,
        header,
        written: heading,
        before: &text[..offset_of(text, heading)],
        rest: scanner.rest,
        splitter: Box::new(Rows { listed }),
    }))
}

struct Rows {
    /// The values of each parameter.
    listed: Vec<Vec<String>>,
}

impl Splitter for Rows {
    fn split<'t>(
        &mut self,
        rest: &mut &'t str,
        record: &mut Record,
    ) -> Parsed<'t, Option<&'t str>> {
        let mut scanner = Scanner { rest };
        let line = scanner.row(record)?;
        *rest = scanner.rest;
        if let Some(line) = line.filter(|_| record.len() > self.listed.len()) {
            let message = "the words of this row do not make exactly one value for each parameter";
            let words: Vec<&str> = record.texts().collect();
            let cells = regroup(&words, &self.listed).ok_or_else(|| Fault::new(message, line))?;
            record.clear();
            cells.into_iter().for_each(|cell| record.push(cell));
        }
        Ok(line)
    }
}

struct Scanner<'t> {
    rest: &'t str,
}

impl<'t> Scanner<'t> {
    /// The names, and the values listed for each.
    fn listing(&mut self) -> Parsed<'t, (Record, Vec<Vec<String>>)> {
        let (mut names, mut listed, mut count) = (Record::default(), Vec::new(), 0);
        loop {
            let line = self.next_line();
            if line == CONFIGURATIONS {
                self.rest = &self.rest[line.len()..];
                return Ok((names, listed));
            }
            names.push(&self.word(|rest| first_line(rest).find(": ["))?);
            let opened = self.rest.strip_prefix(": [");
            self.rest = opened.ok_or_else(|| Fault::new("expected `name: [values]`", line))?;
            let mut values = Vec::new();
            loop {
                values.push(self.word(end_of_listed_value)?.into_owned());
                count += 1;
                if count > MAX_LISTED {
                    let message = format!("more than the limit of {MAX_LISTED} values are listed");
                    return Err(Fault::new(message, line));
                }
                let Some(rest) = self.rest.strip_prefix(", ") else {
                    break;
                };
                self.rest = rest;
            }
            self.rest = self.rest.strip_prefix(']').unwrap_or(self.rest);
            listed.push(values);
        }
    }

    /// Takes the words of a row, after its number.
    fn row(&mut self, words: &mut Record) -> Parsed<'t, Option<&'t str>> {
        let mut line = self.next_line();
        while line.starts_with(SIZE) {
            self.rest = &self.rest[line.len()..];
            line = self.next_line();
        }
        if line.is_empty() {
            return Ok(None);
        }
        let number = self.word_of_row()?;
        let suffix = number.trim_start_matches(|mark: char| mark.is_ascii_digit());
        if !["st", "nd", "rd", "th"].contains(&suffix) {
            return Err(Fault::new("expected a row that starts like `1st`", line));
        }
        while !self.rest.is_empty() && !self.rest.starts_with(['\n', '\r']) {
            words.push(&self.word_of_row()?);
        }
        Ok(Some(line))
    }

    #[inline]
    fn word_of_row(&mut self) -> Parsed<'t, Cow<'t, str>> {
        let word = self.word(|rest| rest.find(char::is_whitespace))?;
        let is_blank = |mark: char| mark.is_whitespace() && !matches!(mark, '\n' | '\r');
        self.rest = self.rest.trim_start_matches(is_blank);
        Ok(word)
    }

    /// Moves to the next line that holds anything, and shows it.
    fn next_line(&mut self) -> &'t str {
        self.rest = self.rest.trim_start();
        first_line(self.rest).trim_end()
    }

    /// Takes a quoted text, or else the text up to where `end` says.
    #[inline]
    fn word(&mut self, end: impl Fn(&str) -> Option<usize>) -> Parsed<'t, Cow<'t, str>> {
        let Some(mut inside) = self.rest.strip_prefix('"') else {
            let word;
            (word, self.rest) = (self.rest).split_at(end(self.rest).unwrap_or(self.rest.len()));
            return Ok(word.into());
        };
        let mut word = Cow::Borrowed("");
        while let Some((part, after)) = inside.split_once('"') {
            word += part;
            let Some(more) = after.strip_prefix('"') else {
                self.rest = after;
                return Ok(word);
            };
            word += "\"";
            inside = more;
        }
        Err(Fault::new("a quote is never closed", first_line(self.rest)))
    }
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
fn regroup<'a>(words: &[&str], listed: &'a [Vec<String>]) -> Option<Vec<&'a str>> {
    /// The last value of a way to use some words, and whether no other way does so.
    type Way<'a> = (&'a String, bool);
    let length = |value: &str| value.split_whitespace().count();
    let mut stages: Vec<BTreeMap<usize, Way>> = Vec::new();
    let mut reached = vec![(0, true)];
    for values in listed {
        let mut stage = BTreeMap::new();
        for &(used, only) in &reached {
            for value in values {
                let next = words[used..].iter().copied().take(length(value));
                if value.split_whitespace().eq(next) {
                    let way = stage.entry(used + length(value));
                    way.and_modify(|way: &mut Way| way.1 = false)
                        .or_insert((value, only));
                }
            }
        }
        if stage.len() > MAX_GROUPINGS {
            return None;
        }
        reached = stage.iter().map(|(&used, way)| (used, way.1)).collect();
        stages.push(stage);
    }
    let mut used = words.len();
    let mut cells = Vec::new();
    for stage in stages.iter().rev() {
        let &(value, _) = stage.get(&used).filter(|(_, only)| *only)?;
        used -= length(value);
        cells.push(value.as_str());
    }
    cells.reverse();
    Some(cells)
}
