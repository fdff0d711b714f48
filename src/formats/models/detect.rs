//! Tells a model's format from its content, since extensions such as `.txt` serve several.

use std::path::Path;
use std::sync::Arc;

use super::words::Text;
use super::{ModelFormat, ctwedge};
use crate::error::{Diagnostic, Result, Source};

/// How far down a heading or header may stand, so that a huge PICT model is not read twice.
const MOST_LINES: usize = 1_000_000;

/// The format of a text that is not blank.
pub fn format(source: &Arc<Source>) -> Result<ModelFormat> {
    let text = Text::of(source);
    if text.trim_start().starts_with('<') {
        return Ok(ModelFormat::FeatureIde);
    }
    let mut lines = text.filled_lines().take(MOST_LINES);
    let marked = opening_format(text).or_else(|| lines.find_map(|line| marked_format(&line)));
    let format = marked.or_else(|| numeric_format(text));
    let format = format.or_else(|| is_pict(source).then_some(ModelFormat::Pict));
    format.ok_or_else(|| {
        let message = format!("{} is not a model in any format that is read", source.name);
        let help = "the formats are FastCA/ACTS text (it has a [Parameter] line), PICT, CTWedge, \
                    CASA, DIMACS, FeatureIDE XML, UVL, QF_BV and Clafer-like text";
        Diagnostic::new(message).help(help).into()
    })
}

/// The format that alone starts so.
fn opening_format(text: Text<'_>) -> Option<ModelFormat> {
    let mut lines = text.filled_lines();
    let first = lines.find(|line| !line.starts_with(';') && !line.starts_with("//"))?;
    if first.starts_with("(set-") || first.starts_with("(declare-") {
        Some(ModelFormat::Smt)
    } else if &*first.words().next()? == "abstract" && !first.contains([':', ',']) {
        Some(ModelFormat::Clafer)
    } else {
        ctwedge::has_heading(text).then_some(ModelFormat::Ctwedge)
    }
}

/// The format that alone has such a line.
fn marked_format(line: &str) -> Option<ModelFormat> {
    let section = line.strip_prefix('[').and_then(|rest| rest.split_once(']'));
    if let Some((name, rest)) = section {
        let name = name.trim().to_ascii_lowercase();
        let known = matches!(&*name, "system" | "parameter" | "parameters" | "constraint");
        // A PICT constraint can start with a parameter of such a name.
        return (known && !rest.contains(['=', '<', '>', ';'])).then_some(ModelFormat::Fastca);
    }
    let mut words = line.split_whitespace();
    match (words.next()?, words.next()) {
        ("p", Some(kind)) if kind.ends_with("cnf") => Some(ModelFormat::Dimacs),
        ("features", None) => Some(ModelFormat::Uvl),
        ("features", Some(next)) if next.starts_with('/') => Some(ModelFormat::Uvl),
        _ => None,
    }
}

/// CASA, or DIMACS without a header: a clause ends with 0, and a strength stands alone on its line.
fn numeric_format(text: Text<'_>) -> Option<ModelFormat> {
    let lines = text.filled_lines().filter(|line| !line.starts_with('c'));
    let mut lines = lines.peekable();
    let first = lines.peek().filter(|first| !first.contains([':', ',']))?;
    let is_strength = first.parse::<u32>().is_ok_and(|strength| strength > 0);
    let mut words = lines.flat_map(Text::words).peekable();
    words.peek()?.parse::<i64>().ok()?;
    if !is_strength && matches!(&*words.next_back()?, "0" | "%") {
        Some(ModelFormat::Dimacs)
    } else {
        Some(ModelFormat::Casa)
    }
}

/// PICT's lines are `name: a, b` or `name, a, b`. A suite looks the same, so its name must tell.
fn is_pict(source: &Arc<Source>) -> bool {
    let mut lines = Text::of(source).filled_lines();
    let extension = Path::new(&source.name).extension().unwrap_or_default();
    let first = lines.find(|line| !line.starts_with('#'));
    first.is_some_and(|first| {
        let is_suite = extension.eq_ignore_ascii_case("csv") || &*first == "Parameters:";
        first.contains([':', ',']) && !first.starts_with(['{', '[']) && !is_suite
    })
}
