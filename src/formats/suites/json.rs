//! JSON: a list of objects, bare or as a job matrix's `include`. Every value of a parameter is
//! written as a string.

use std::borrow::Cow;
use std::fmt;
use std::io::{self, Write};

use rustc_hash::FxHashMap;
use serde::de::{IgnoredAny, MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::SuiteFormat;
use super::columns::Columns;
use super::header::{NEAR, Opening};
use super::limits::{MAX_COLUMNS, too_wide};
use super::record::{Cell, Fault, Kind, Parsed, Record, Splitter, first_line, offset_of};
use super::table::{Style, Table};
use super::window::Window;

const CUT_SHORT: &str = "the file ends before the suite does";

/// Whether a text opens as JSON does.
pub(super) fn is_json(text: &str) -> bool {
    let mut marks = text.chars().filter(|mark| !mark.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('['), Some('{' | ']' | '[' | '"')) | (Some('{'), Some('"' | '}'))
    )
}

/// Finds the list. Its header is the keys of as many objects as it takes to name every column.
pub(super) fn open<'t>(window: &'t Window, columns: &Columns) -> Parsed<'t, Opening<'t>> {
    let head = window.rest();
    let mut list = head.trim_start();
    let is_matrix = list.starts_with('{');
    if is_matrix {
        skip_to_include(&mut list)?;
    }
    let mut rest = list;
    expect(&mut rest, '[')?;
    let mut rows = Rows {
        is_matrix,
        ..Rows::default()
    };
    let (mut ahead, mut first, mut record) = (rest, None, Record::default());
    let mut is_named = vec![false; columns.len()];
    let (mut keys, mut named, mut cells) = (0, 0, 0);
    while let Some(object) = rows.split(&mut ahead, &mut record)? {
        first.get_or_insert(object);
        let new_keys = std::mem::replace(&mut keys, rows.keys.len())..keys;
        for column in new_keys.filter_map(|at| columns.named(rows.keys.cell(at).text)) {
            named += usize::from(!std::mem::replace(&mut is_named[column], true));
        }
        cells += record.len();
        let is_full = named == columns.len();
        if cells.max(offset_of(head, ahead)) > if is_full { NEAR } else { window.reach } {
            break;
        }
        record.clear();
    }
    rows.has_begun = false;
    Ok(Opening {
        format: if is_matrix {
            SuiteFormat::Github
        } else {
            SuiteFormat::Json
        },
        delimiter: None,
        header: rows.keys.clone(),
        written: first.unwrap_or(&rest[..0]),
        before: &head[..offset_of(head, list)],
        rest,
        splitter: Box::new(rows),
    })
}

/// Moves from the start of a matrix to the value of its `include`.
fn skip_to_include<'t>(rest: &mut &'t str) -> Parsed<'t, ()> {
    let matrix = *rest;
    let mut separator = '{';
    loop {
        if rest.trim_start().starts_with('}') || rest.starts_with("{}") {
            return Err(fault("this object has no `include`", matrix));
        }
        expect(rest, std::mem::replace(&mut separator, ','))?;
        let key: String = take(rest)?;
        expect(rest, ':')?;
        if key == "include" {
            *rest = rest.trim_start();
            return Ok(());
        }
        take::<IgnoredAny>(rest)?;
    }
}

#[derive(Default)]
struct Rows {
    is_matrix: bool,
    has_begun: bool,
    /// The keys seen so far. One that an object repeats stands for as many columns.
    keys: Record,
    positions: FxHashMap<String, Vec<usize>>,
}

impl Splitter for Rows {
    fn split<'t>(
        &mut self,
        rest: &mut &'t str,
        record: &mut Record,
    ) -> Parsed<'t, Option<&'t str>> {
        if let Some(after) = rest.trim_start().strip_prefix(']') {
            *rest = after;
            return self.check_end(after).map(|()| None);
        }
        if std::mem::replace(&mut self.has_begun, true) {
            expect(rest, ',')?;
        }
        let object = rest.trim_start();
        let Members(members) = take(rest)?;
        record.pad(self.keys.len(), Kind::Absent);
        let mut next = 0;
        for (key, value) in members {
            let position = self.position_of(&unquoted(key.get())?, next, record);
            // Numbers and Booleans keep their spelling: 5.10 is not 5.1.
            let (text, kind) = match value.get() {
                string if string.starts_with('"') => (unquoted(string)?, Kind::Text),
                "null" => ("".into(), Kind::Json),
                other => (other.into(), Kind::Json),
            };
            record.set(position, Cell { text: &text, kind });
            next = position + 1;
        }
        Ok(Some(&object[..offset_of(object, rest)]))
    }

    fn headings(&self) -> Option<&Record> {
        Some(&self.keys)
    }
}

impl Rows {
    /// The first column with this key that the record has not filled. Most often it is `next`.
    fn position_of(&mut self, key: &str, next: usize, record: &mut Record) -> usize {
        let is_filled = |&at: &usize| record.cell(at).kind != Kind::Absent;
        let has_repeats = self.positions.len() < self.keys.len();
        if !has_repeats && !is_filled(&next) && self.keys.cell(next).text == key {
            return next;
        }
        let same = self.positions.entry(key.to_owned()).or_default();
        let repeat = same.partition_point(is_filled);
        if repeat == same.len() {
            same.push(self.keys.len());
            self.keys.push(key);
            record.pad(self.keys.len(), Kind::Absent);
        }
        same[repeat]
    }

    /// Checks what follows the list.
    fn check_end<'t>(&self, mut rest: &'t str) -> Parsed<'t, ()> {
        if self.is_matrix {
            while rest.trim_start().starts_with(',') {
                expect(&mut rest, ',')?;
                let member = rest;
                if take::<String>(&mut rest)? == "include" {
                    return Err(fault("`include` is given twice", member));
                }
                expect(&mut rest, ':')?;
                take::<IgnoredAny>(&mut rest)?;
            }
            expect(&mut rest, '}')?;
        }
        if rest.trim_start().is_empty() {
            Ok(())
        } else {
            Err(fault("more follows the end of the suite", rest))
        }
    }
}

fn expect<'t>(rest: &mut &'t str, mark: char) -> Parsed<'t, ()> {
    *rest = match rest.trim_start().strip_prefix(mark) {
        Some(after) => after,
        None if rest.trim_start().is_empty() => return Err(fault(CUT_SHORT, rest)),
        None => return Err(fault(&format!("expected `{mark}`"), rest)),
    };
    Ok(())
}

/// Takes a JSON value off the front of a text.
fn take<'t, T: Deserialize<'t>>(rest: &mut &'t str) -> Parsed<'t, T> {
    let mut values = serde_json::Deserializer::from_str(rest).into_iter();
    let value = values.next().ok_or_else(|| fault(CUT_SHORT, rest))?;
    let value = value.map_err(|error| {
        let line = rest.split('\n').nth(error.line().saturating_sub(1));
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ").map(|(cause, _)| cause);
        fault(cause.unwrap_or(&message), line.unwrap_or(rest))
    })?;
    *rest = &rest[values.byte_offset()..];
    Ok(value)
}

#[inline]
fn unquoted(mut string: &str) -> Parsed<'_, Cow<'_, str>> {
    if string.bytes().any(|byte| byte == b'\\') {
        take::<String>(&mut string).map(Cow::Owned)
    } else {
        Ok(string[1..string.len() - 1].into())
    }
}

/// Points to the first line of `rest` that holds anything.
fn fault<'t>(message: &str, rest: &'t str) -> Fault<'t> {
    let mut fault = Fault::new(message, first_line(rest.trim()));
    let help = "a suite in JSON is a list of objects, or an object with such an `include`";
    fault.diagnostic.help = Some(help.into());
    fault
}

/// An object's keys and values in order, repeated keys included.
struct Members<'a>(Vec<(&'a RawValue, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> std::result::Result<Self, D::Error> {
        deserializer.deserialize_map(Self(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("an object")
    }

    fn visit_map<M: MapAccess<'a>>(mut self, mut map: M) -> std::result::Result<Self, M::Error> {
        while let Some(member) = map.next_entry()? {
            if self.0.len() == MAX_COLUMNS {
                return Err(serde::de::Error::custom(too_wide()));
            }
            self.0.push(member);
        }
        Ok(self)
    }
}

pub(super) fn write_list(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    let end = style.line_end();
    write!(out, "[")?;
    write_objects(out, table, &format!("{end}  "))?;
    write!(out, "{end}]{}", style.after.as_deref().unwrap_or(end))
}

/// One line, as `$GITHUB_OUTPUT` needs.
pub(super) fn write_matrix(out: &mut dyn Write, table: &Table, style: &Style) -> io::Result<()> {
    if style.before.is_none() {
        write!(out, "{{\"include\":")?;
    }
    write!(out, "[")?;
    write_objects(out, table, "")?;
    write!(out, "]{}", style.after.as_deref().unwrap_or("}\n"))
}

fn write_objects(out: &mut dyn Write, table: &Table, indent: &str) -> io::Result<()> {
    let key = |name| Ok(serde_json::to_string(name)? + ":");
    let keys: Vec<String> = table.names().map(key).collect::<io::Result<_>>()?;
    let mut line = Vec::new();
    for (position, row) in table.rows().enumerate() {
        line.clear();
        let members = keys.iter().zip(row);
        for (key, Cell { text, kind }) in members.filter(|(_, cell)| cell.kind != Kind::Absent) {
            if !line.is_empty() {
                line.push(b',');
            }
            line.extend(key.as_bytes());
            match kind {
                Kind::Json if text.is_empty() => line.extend(b"null"),
                Kind::Json | Kind::Number => line.extend(text.replace(['\n', '\r'], "").bytes()),
                Kind::Truth => line.extend(text.to_lowercase().bytes()),
                _ => serde_json::to_writer(&mut line, text)?,
            }
        }
        write!(out, "{}{indent}{{", if position == 0 { "" } else { "," })?;
        out.write_all(&line)?;
        out.write_all(b"}")?;
    }
    Ok(())
}
