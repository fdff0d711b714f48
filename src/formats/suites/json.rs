//! JSON: a list of objects, bare or as a job matrix's `include`. Every value of a parameter is
//! written as a string.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use rustc_hash::FxHashMap;
use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer};
use serde_json::value::RawValue;

use super::SuiteFormat;
use super::record::{Cell, Kind, Reading, Record, check_cells, offset_of, place_of};
use super::table::{Style, Table};
use crate::error::{Diagnostic, Error, Result, Source};

/// Whether a text opens as JSON does.
pub(super) fn is_json(text: &str) -> bool {
    let mut marks = text.chars().filter(|mark| !mark.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('['), Some('{' | ']' | '[' | '"')) | (Some('{'), Some('"' | '}'))
    )
}

/// The keys of all objects as a header, and a row for each object. No header if there is no object.
pub(super) fn reading(source: &Arc<Source>) -> Result<(Option<Record>, Reading<'_>)> {
    #[derive(Deserialize)]
    struct Matrix<'a> {
        #[serde(borrow)]
        include: &'a RawValue,
    }
    let (format, list) = if source.text.trim_start().starts_with('{') {
        let matrix: Matrix = parse(source, &source.text)?;
        (SuiteFormat::Github, matrix.include.get())
    } else {
        (SuiteFormat::Json, source.text.trim())
    };
    let objects: Vec<&RawValue> = parse(source, list)?;
    let mut keys = Keys::default();
    let mut rows = Vec::with_capacity(objects.len());
    for object in &objects {
        let Members(members) = parse(source, object.get())?;
        let place = place_of(source, object.get());
        rows.push((keys.place(members), place));
        check_cells(rows.len() * keys.names.len(), &source.name)?;
    }
    let width = keys.names.len();
    let header = (rows.first()).map(|(_, place)| Record::new(keys.names, place.clone()));
    let records = rows.into_iter().map(move |(members, place)| {
        let mut record = Record::new(vec![String::new(); width], place);
        record.kinds = vec![Kind::Absent; width];
        for (position, value) in members {
            // Numbers and Booleans keep their spelling: 5.10 is not 5.1.
            (record.cells[position], record.kinds[position]) = match value.get() {
                string if string.starts_with('"') => (parse(source, string)?, Kind::Text),
                "null" => (String::new(), Kind::Json),
                other => (other.to_owned(), Kind::Json),
            };
        }
        Ok(record)
    });
    let mut reading = Reading::new(format, records);
    let start = offset_of(source, list);
    reading.span = Some(start..start + list.len());
    Ok((header, reading))
}

/// The keys seen so far. One that an object repeats stands for as many columns.
#[derive(Default)]
struct Keys {
    names: Vec<String>,
    positions: FxHashMap<(String, usize), usize>,
}

impl Keys {
    /// The column of each of an object's members.
    fn place<T>(&mut self, members: Vec<(String, T)>) -> Vec<(usize, T)> {
        let mut repeats = FxHashMap::<_, usize>::default();
        let placed = members.into_iter().map(|(key, value)| {
            let repeat = repeats.entry(key.clone()).or_default();
            *repeat += 1;
            let entry = self.positions.entry((key, *repeat));
            let position = entry.or_insert_with_key(|(key, _)| {
                self.names.push(key.clone());
                self.names.len() - 1
            });
            (*position, value)
        });
        placed.collect()
    }
}

/// Parses `part`, a slice of the source's text.
fn parse<'a, T: Deserialize<'a>>(source: &Arc<Source>, part: &'a str) -> Result<T> {
    serde_json::from_str(part).map_err(|error| {
        let line = part.lines().nth(error.line().saturating_sub(1));
        let message = error.to_string();
        let cause = message.rsplit_once(" at line ");
        Error::from(
            Diagnostic::new(cause.map_or(&*message, |(cause, _)| cause))
                .at(place_of(source, line.unwrap_or(&part[part.len()..])))
                .help("a suite in JSON is a list of objects, or an object with such an `include`"),
        )
    })
}

/// An object's members in order, repeated keys included.
struct Members<'a>(Vec<(String, &'a RawValue)>);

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
    let comma = |position| if position == 0 { "" } else { "," };
    for (position, row) in table.rows().enumerate() {
        write!(out, "{}{indent}{{", comma(position))?;
        let members = table.names().zip(row);
        let members = members.filter(|(_, cell)| cell.kind != Kind::Absent);
        for (position, (name, Cell { text, kind })) in members.enumerate() {
            write!(out, "{}", comma(position))?;
            serde_json::to_writer(&mut *out, name)?;
            write!(out, ":")?;
            match kind {
                Kind::Json if text.is_empty() => write!(out, "null")?,
                Kind::Json | Kind::Number => write!(out, "{}", text.replace(['\n', '\r'], ""))?,
                Kind::Truth => write!(out, "{}", text.to_lowercase())?,
                _ => serde_json::to_writer(&mut *out, text)?,
            }
        }
        write!(out, "}}")?;
    }
    Ok(())
}
