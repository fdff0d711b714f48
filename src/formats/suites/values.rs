//! Matches a cell to a value of its parameter.
//!
//! Values keep their spelling, so only what cannot be meant otherwise is forgiven: blanks around
//! a cell, the case of `true` and `false`, 0 and 1 for a Boolean, and 4.0 among whole numbers. A
//! number in a workbook has no spelling, so it is the one value that a spreadsheet would turn into
//! that number.

use rustc_hash::FxHashMap;

use super::delimited::rearm;
use super::record::{Cell, Kind};
use crate::error::Diagnostic;
use crate::model::Parameter;

/// How many names a message lists, and how many letters of each it shows.
const LISTED: usize = 8;
const SHOWN: usize = 60;

pub(super) struct Values<'a> {
    parameter: &'a Parameter,
    positions: FxHashMap<&'a str, u32>,
    /// The values that stand for false and for true.
    truths: [Option<u32>; 2],
    is_boolean: bool,
    are_whole_numbers: bool,
    /// By their names without case or spacing.
    folded: FxHashMap<String, u32>,
    /// By the bits of the number that they spell.
    numbers: FxHashMap<u64, Vec<u32>>,
}

impl<'a> Values<'a> {
    pub fn new(parameter: &'a Parameter) -> Self {
        let values = || parameter.values.iter().map(String::as_str).zip(0..);
        let truths = |digits| {
            [0, 1].map(|wanted| {
                let mut found = values().filter(|(text, _)| truth(text, digits) == Some(wanted));
                let (_, position) = found.next()?;
                found.next().is_none().then_some(position)
            })
        };
        let is_boolean = parameter.values.len() == 2 && !truths(true).contains(&None);
        let mut numbers = FxHashMap::<_, Vec<_>>::default();
        for (text, position) in parameter.names() {
            let same = number(text).map(|number| numbers.entry(number).or_default());
            if let Some(same) = same.filter(|same| !same.contains(&position)) {
                same.push(position);
            }
        }
        Self {
            parameter,
            numbers,
            are_whole_numbers: values()
                .all(|(text, _)| text.is_empty() || text.parse::<i64>().is_ok()),
            folded: values()
                .map(|(text, position)| (fold(text), position))
                .collect(),
            positions: parameter.names().collect(),
            truths: truths(is_boolean),
            is_boolean,
        }
    }

    pub fn spelled(&self) -> &'a [String] {
        &self.parameter.values
    }

    pub fn name(&self) -> &'a str {
        &self.parameter.name
    }

    /// The value in a cell, if it holds one.
    #[inline]
    pub fn read(&self, cell: Cell) -> Result<Option<u32>, Diagnostic> {
        match cell.kind {
            Kind::Number => self.read_number(cell),
            _ => Ok(self.find(cell.text)),
        }
    }

    fn read_number(&self, cell: Cell) -> Result<Option<u32>, Diagnostic> {
        match self.same_number(cell.text) {
            [] => Ok(self.find(cell.text)),
            &[only] => Ok(Some(only)),
            several => {
                let spelled = |&value: &u32| &self.parameter.values[value as usize];
                let several: Vec<_> = several.iter().map(spelled).collect();
                let (number, name) = (cell.text, shown(self.name()));
                let message = format!(
                    "the number {number} under {name} could be any of {}",
                    list(&several)
                );
                Err(Diagnostic::new(message)
                    .help("format the column as text, and type the value again"))
            }
        }
    }

    fn same_number(&self, text: &str) -> &[u32] {
        let same = number(text).and_then(|number| self.numbers.get(&number));
        same.map_or(&[], Vec::as_slice)
    }

    fn find(&self, cell: &str) -> Option<u32> {
        let exact = |text| self.positions.get(text).copied();
        exact(cell)
            .or_else(|| exact(rearm(cell.trim())))
            .or_else(|| {
                exact(
                    cell.trim()
                        .strip_suffix(".0")
                        .filter(|whole| self.are_whole_numbers && !whole.is_empty())?,
                )
            })
            .or_else(|| self.truths[truth(cell.trim(), self.is_boolean)?])
    }

    /// The value that a spreadsheet may have turned into this cell.
    pub fn respelled(&self, cell: &str) -> Option<&str> {
        let mut readings = ["", "."]
            .into_iter()
            .map(|comma| cell.trim().replace(',', comma));
        let as_number = readings.find_map(|text| self.same_number(&text).first());
        let value = as_number.or_else(|| self.folded.get(&fold(cell)))?;
        Some(&self.parameter.values[*value as usize])
    }

    /// The message for a cell that holds no value.
    pub fn unknown(&self, cell: &str) -> Diagnostic {
        let (cell, name, values) = (cell.trim(), shown(self.name()), &self.parameter.values);
        let message = match cell {
            "" => format!("this row has no value for {name}"),
            _ => format!("{} is not a value of {name}", shown(cell)),
        };
        let help = if let Some(value) = self.respelled(cell) {
            format!(
                "the model spells it {}; in a spreadsheet, format the column as text",
                shown(value)
            )
        } else if let Some(value) = nearest(cell, values.iter().map(String::as_str)) {
            format!("did you mean {}?", shown(value))
        } else {
            format!("its values are {}", list(values))
        };
        Diagnostic::new(message).help(help)
    }
}

fn fold(text: &str) -> String {
    text.split_whitespace().collect::<String>().to_lowercase()
}

/// The bits of the number that a spreadsheet makes of a text.
fn number(text: &str) -> Option<u64> {
    let number: f64 = match text.strip_suffix('%') {
        Some(hundredths) => format!("{hundredths}e-2").parse().ok()?,
        None => text.parse().ok()?,
    };
    number.is_finite().then(|| number.to_bits())
}

/// 0 for false and 1 for true.
fn truth(text: &str, digits: bool) -> Option<usize> {
    let mut spellings = [("false", "0"), ("true", "1")].into_iter();
    spellings.position(|(word, digit)| text.eq_ignore_ascii_case(word) || (digits && text == digit))
}

/// The candidate that `text` is most likely a slip for.
pub(super) fn nearest<'a>(
    text: &str,
    candidates: impl IntoIterator<Item = &'a str>,
) -> Option<&'a str> {
    let start = |text: &str| text.chars().take(SHOWN).collect::<String>().to_lowercase();
    let text = start(text);
    let scored = candidates.into_iter().map(|candidate| {
        let distance = strsim::osa_distance(&text, &start(candidate));
        (distance, candidate)
    });
    let (distance, candidate) = scored.min_by_key(|(distance, _)| *distance)?;
    (distance * 3 <= text.chars().count()).then_some(candidate)
}

/// A user's text for a message: short, on one line, and with invisible letters made visible.
pub(super) fn shown(text: &str) -> String {
    let mut letters = text.chars();
    let mut quoted = String::from("`");
    for letter in letters.by_ref().take(SHOWN) {
        match letter {
            '\'' | '"' | '\\' => quoted.push(letter),
            _ => quoted.extend(letter.escape_debug()),
        }
    }
    quoted.extend(letters.next().map(|_| '…'));
    quoted + "`"
}

pub(super) fn list(texts: &[impl AsRef<str>]) -> String {
    let listed = texts.iter().take(LISTED).map(|text| shown(text.as_ref()));
    let listed = listed.collect::<Vec<_>>().join(", ");
    match texts.len().saturating_sub(LISTED) {
        0 => listed,
        more => format!("{listed} and {more} more"),
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn find(values: &[&str], cell: &str) -> Option<u32> {
        Values::new(&Parameter::new("p", values.iter().copied())).find(cell)
    }

    #[test]
    fn booleans_take_either_spelling() {
        assert_eq!(find(&["true", "false"], "TRUE"), Some(0));
        assert_eq!(find(&["true", "false"], "0"), Some(1));
        assert_eq!(find(&["0", "1"], " True "), Some(1));
        assert_eq!(find(&["auto", "true", "false"], "FALSE"), Some(2));
    }

    #[test]
    fn nothing_doubtful_is_guessed() {
        assert_eq!(find(&["auto", "true", "false"], "1"), None);
        assert_eq!(find(&["0", "1", "2"], "true"), None);
        assert_eq!(find(&["true", "True"], "TRUE"), None);
        assert_eq!(find(&["5.9", "5.10"], "5.1"), None);
        assert_eq!(find(&["5", "5.1"], "5.0"), None);
        assert_eq!(find(&["5", "6"], "6.0"), Some(1));
    }
}
