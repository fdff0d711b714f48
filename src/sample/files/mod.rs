//! Baital's files: samples, and lists and counts of combinations.

mod combinations;
mod samples;

use std::sync::Arc;

use crate::error::{Diagnostic, Error, Place, Result, Source};
use crate::model::Model;

/// How a file writes a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Notation {
    /// As a DIMACS literal, for a model of switches: `.samples`.
    Literals,
    /// By its position: `.nsamples`.
    Positions,
    /// By its name: `.rsamples`. Combinations are written as for [`Self::Positions`].
    Names,
}

impl Notation {
    /// [`Self::Literals`] if every parameter has the values `0` and `1`, else [`Self::Positions`].
    pub fn of(model: &Model) -> Self {
        if model.parameters.iter().all(|it| it.values == ["0", "1"]) {
            Self::Literals
        } else {
            Self::Positions
        }
    }
}

/// The DIMACS literal of a switch's value.
fn literal(parameter: usize, value: u32) -> i64 {
    (parameter as i64 + 1) * if value == 0 { -1 } else { 1 }
}

/// A line that is not blank, trimmed.
#[derive(Clone, Copy)]
struct Line<'a> {
    source: &'a Arc<Source>,
    text: &'a str,
}

fn lines(source: &Arc<Source>) -> impl Iterator<Item = Line<'_>> + Clone {
    let texts = source.text.split(['\n', '\r']).map(str::trim);
    texts
        .filter(|text| !text.is_empty())
        .map(move |text| Line { source, text })
}

impl Line<'_> {
    fn place(self) -> Place {
        let start = self.text.as_ptr().addr() - self.source.text.as_ptr().addr();
        self.source.place(start..start + self.text.len())
    }

    fn fault(self, message: impl Into<String>) -> Error {
        let help = "the file may belong to another model or strength";
        Diagnostic::new(message).at(self.place()).help(help).into()
    }

    /// The parameter and the value that a literal stands for.
    fn cell_of_literal(self, word: &str, model: &Model) -> Result<(usize, u32)> {
        let count = model.parameters.len();
        let cell = word.parse::<i64>().ok().and_then(|literal| {
            let parameter = usize::try_from(literal.unsigned_abs())
                .ok()?
                .checked_sub(1)?;
            let is_switch = model.parameters.get(parameter)?.values.len() == 2;
            is_switch.then_some((parameter, u32::from(literal > 0)))
        });
        cell.ok_or_else(|| {
            let word = crate::error::shortened(word, 40);
            self.fault(format!(
                "`{word}` is no literal of the model's {count} variables"
            ))
        })
    }
}
