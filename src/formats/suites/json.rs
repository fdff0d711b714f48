//! JSON: a list of objects, bare or as a job matrix's `include`. Every value is a string.

use std::fmt;
use std::io::{self, Write};
use std::sync::Arc;

use serde::de::{MapAccess, Visitor};
use serde::{Deserialize, Deserializer, Serializer};
use serde_json::value::RawValue;

use super::Table;
use super::read::{Record, place_of};
use crate::error::{Diagnostic, Error, Result, Source};

/// Whether a text opens as JSON does.
pub(super) fn is_json(text: &str) -> bool {
    let mut marks = text.chars().filter(|mark| !mark.is_whitespace());
    matches!(
        (marks.next(), marks.next()),
        (Some('['), Some('{' | ']' | '[' | '"')) | (Some('{'), Some('"' | '}'))
    )
}

/// Each object's keys and its values.
pub(super) fn objects(
    source: &Arc<Source>,
) -> Result<impl Iterator<Item = Result<(Record, Record)>>> {
    #[derive(Deserialize)]
    struct Matrix<'a> {
        #[serde(borrow)]
        include: Vec<&'a RawValue>,
    }
    let objects = if source.text.trim_start().starts_with('{') {
        parse::<Matrix>(source, &source.text)?.include
    } else {
        parse(source, &source.text)?
    };
    Ok(objects.into_iter().map(|object| {
        let Members(members) = parse(source, object.get())?;
        let (keys, values): (Vec<_>, Vec<_>) = members.into_iter().unzip();
        // Numbers and Booleans keep their spelling: 5.10 is not 5.1.
        let values = values.iter().map(|value| match value.get() {
            string if string.starts_with('"') => parse(source, string),
            "null" => Ok(String::new()),
            other => Ok(other.to_owned()),
        });
        let record = |cells| Record {
            cells,
            place: place_of(source, object.get()),
        };
        Ok((record(keys), record(values.collect::<Result<_>>()?)))
    }))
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
