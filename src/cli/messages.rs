//! Errors, warnings and notes, on standard error.

use std::fmt::Display;
use std::io::Write;

use fastca::{Diagnostic, Error, InvalidRow, Model};

/// How many warnings of one kind to spell out.
const LISTED: usize = 10;
/// How many characters of the user's text to quote.
const QUOTED: usize = 200;

/// Prints a line. A closed standard error is no reason to lose a result.
pub fn note(line: impl Display) {
    let _ = std::io::stderr().write_all(format!("{line}\n").as_bytes());
}

pub fn warning(message: impl Display) {
    note(format_args!("warning: {message}"));
}

pub fn error(error: &Error) {
    note(format_args!("error: {}", describe(error)));
}

pub fn describe(error: &Error) -> String {
    match error {
        Error::Input(diagnostic) | Error::Crowded(diagnostic) => render(diagnostic),
        other => other.to_string(),
    }
}

pub fn warnings(diagnostics: &[Diagnostic]) {
    for diagnostic in diagnostics.iter().take(LISTED) {
        warning(render(diagnostic));
    }
    if diagnostics.len() > LISTED {
        warning(format_args!("and {} more", diagnostics.len() - LISTED));
    }
}

/// Warns of values that no valid row holds.
pub fn dead_values(model: &Model, dead: &[(usize, u32)]) {
    if let Some(message) = ruled_out(model, dead) {
        warning(message);
    }
}

/// Names the values that no valid row holds, if there are any.
pub fn ruled_out(model: &Model, dead: &[(usize, u32)]) -> Option<String> {
    if dead.is_empty() {
        return None;
    }
    let listed = assignments(model, &dead[..dead.len().min(LISTED)]);
    let rest = match dead.len().saturating_sub(LISTED) {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let count = counted(dead.len(), "value");
    Some(format!("the constraints rule out {count}: {listed}{rest}"))
}

/// `os=linux, db=none`.
pub fn assignments(model: &Model, cells: &[(usize, u32)]) -> String {
    fastca::explain::cells_in_words(model, cells)
}

/// The rule at this position with its place, or else the constraints as a whole.
pub fn rule(model: &Model, position: Option<usize>) -> String {
    match position.and_then(|at| model.rules[at].place.as_ref()) {
        Some(place) => format!("{place}: {}", excerpt(place.text())),
        None => "the constraints".to_owned(),
    }
}

/// What is wrong with a row, to follow its name.
pub fn fault(model: &Model, invalid: &InvalidRow) -> String {
    if invalid.invalid_values.is_empty() {
        return format!("breaks {}", rule(model, invalid.rule));
    }
    let values = assignments(model, &invalid.invalid_values);
    format!("holds more than one invalid value: {values}")
}

/// `1 row`, `2 rows`.
pub fn counted(number: impl Display, noun: &str) -> String {
    let number = number.to_string();
    let plural = if number == "1" { "" } else { "s" };
    format!("{number} {noun}{plural}")
}

/// A stretch of the user's file as one short line.
pub fn excerpt(text: &str) -> String {
    let printable = |letter: char| if letter.is_control() { ' ' } else { letter };
    let mut letters = text.trim().chars().map(printable);
    let mut line: String = letters.by_ref().take(QUOTED).collect();
    line.extend(letters.next().map(|_| '…'));
    line
}

pub fn render(diagnostic: &Diagnostic) -> String {
    let mut lines = vec![diagnostic.message.clone()];
    if let Some(place) = &diagnostic.place {
        let line = format!("  --> {place}: {}", excerpt(place.text()));
        lines.push(line.trim_end_matches(": ").to_owned());
    }
    lines.extend(diagnostic.help.iter().map(|help| format!("  help: {help}")));
    lines.join("\n")
}
