//! `.comb`, which lists the possible combinations, and `.acomb`, which counts them by value.
//!
//! Neither says what model it is for, so a file that is read is held against the model itself.

use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use rand::SeedableRng;
use rustc_hash::FxHashMap;

use super::{Line, Notation, lines, literal};
use crate::bits::{Bits, set_of};
use crate::cover::Array;
use crate::error::{Diagnostic, Error, Result, Source, shortened};
use crate::formats::read_source;
use crate::logic::{Oracle, Tuple};
use crate::random::Rng;
use crate::sample::census::QUICK_WORK;
use crate::sample::{Accuracy, Census, Study};

/// The most combinations, possible or not, that are gone through to write a list.
const MAX_LISTED: f64 = 1e10;
/// The total of a file of estimates may be off by this factor, as with the largest epsilon.
const ESTIMATE_SLACK: f64 = 2.0;

impl Study<'_> {
    /// No list of the combinations of this many values has more lines.
    pub fn most_combinations(&self, size: usize) -> f64 {
        self.space_at(size).size()
    }

    /// Refuses a list that [`Self::write_combinations`] would take too long over.
    ///
    /// # Errors
    /// If the list may have more than ten thousand million lines.
    pub fn check_listable(&self, size: usize) -> Result<()> {
        let lines = self.most_combinations(size);
        if lines > MAX_LISTED {
            let message = format!(
                "a list of up to {lines:.1e} combinations is past the limit of {MAX_LISTED:.0e}"
            );
            return Err(Diagnostic::new(message)
                .help("use --preprocess-approximate")
                .into());
        }
        Ok(())
    }

    /// Writes a `.comb`: every possible combination of `size` values.
    ///
    /// # Errors
    /// If `out` fails, or it is cancelled.
    pub fn write_combinations(
        &self,
        out: &mut dyn Write,
        size: usize,
        notation: Notation,
    ) -> io::Result<()> {
        let (layout, cancel) = (self.problem.layout(), || self.cancelled());
        let mut values = self.values().to_vec();
        if notation == Notation::Literals {
            values.sort_by_key(|&it| literal(layout.column(it) as usize, layout.position(it)));
        }
        let labelled: Vec<_> = values
            .iter()
            .map(|&it| (it, self.label(it, notation)))
            .collect();
        let mut lister = Lister {
            study: self,
            oracle: Oracle::new(&self.problem, &cancel),
            out,
            size,
            tuple: Tuple::new(),
            line: String::new(),
        };
        lister.extend(&labelled)
    }

    /// Writes an `.acomb`.
    ///
    /// # Errors
    /// If `out` fails.
    ///
    /// # Panics
    /// If the census is of a smaller model.
    pub fn write_census(
        &self,
        out: &mut dyn Write,
        census: &Census,
        notation: Notation,
    ) -> io::Result<()> {
        writeln!(out, "{}", self.strength)?;
        for parameter in self.model.covered() {
            let mut values: Vec<u32> = self.problem.layout().range(parameter as u32).collect();
            if notation == Notation::Literals {
                values.reverse();
            }
            for value in values {
                let count = census.by_value[value as usize];
                writeln!(out, "{} {count:.0}", self.label(value, notation))?;
            }
        }
        Ok(())
    }

    fn label(&self, value: u32, notation: Notation) -> String {
        let layout = self.problem.layout();
        let (parameter, position) = (layout.column(value) as usize, layout.position(value));
        match notation {
            Notation::Literals => literal(parameter, position).to_string(),
            _ => format!("('{}', {position})", self.model.parameters[parameter].name),
        }
    }

    /// Reads a `.comb`. [`Self::coverage`] then takes its length as the possible combinations.
    ///
    /// # Errors
    /// If the file cannot be read, or is not the list of this model and strength.
    pub fn read_combinations(&self, path: &Path) -> Result<Census> {
        let source = read_source(path)?;
        let (space, labels) = (self.space(), Labels::new(self));
        let (mut by_value, mut count) = (vec![0.0; space.width()], 0);
        for line in lines(&source) {
            self.unless_cancelled()?;
            let mut tuple = labels.values(line, line.text)?;
            tuple.sort_unstable();
            tuple.dedup();
            if tuple.len() != self.strength {
                let (length, strength) = (tuple.len(), self.strength);
                return Err(line.fault(format!(
                    "the strength is {strength}, but this combination has size {length}"
                )));
            }
            if space.has_conflict(&tuple) || !tuple.iter().all(|&it| labels.counted.has(it)) {
                return Err(line.fault("this is not among the model's possible combinations"));
            }
            tuple.iter().for_each(|&it| by_value[it as usize] += 1.0);
            count += 1;
        }
        let is_ours = match self.census_within(QUICK_WORK)? {
            Some(census) => census.by_value == by_value,
            None => self.may_have(count as f64, 1.0)?,
        };
        if !is_ours {
            return Err(self.foreign(
                &source,
                &format!("its {count} lines are not the possible combinations"),
            ));
        }
        self.possible.get_or_init(|| count);
        Ok(Census { by_value })
    }

    /// Reads an `.acomb`.
    ///
    /// # Errors
    /// If the file cannot be read, or its counts are not those of this model and strength.
    pub fn read_census(&self, path: &Path) -> Result<Census> {
        let source = read_source(path)?;
        let (layout, labels) = (self.problem.layout(), Labels::new(self));
        let mut lines = lines(&source);
        if let Some(first) = lines
            .next()
            .filter(|it| it.text.parse() != Ok(self.strength))
        {
            return Err(first.fault(format!("expected the strength, {}", self.strength)));
        }
        let mut given = vec![None; layout.values()];
        for line in lines {
            let entry = line.text.rsplit_once(char::is_whitespace);
            let entry = entry.and_then(|(label, count)| Some((label, count.parse::<f64>().ok()?)));
            let Some((label, count)) = entry.filter(|(_, count)| (0.0..f64::MAX).contains(count))
            else {
                return Err(line.fault("expected a value and its count"));
            };
            let [value] = labels.values(line, label.trim())?[..] else {
                return Err(line.fault("expected one value and its count"));
            };
            if given[value as usize].replace(count).is_some() {
                return Err(line.fault("this value has had its count"));
            }
            if (count > 0.0) != labels.counted.has(value) {
                return Err(line.fault("the model differs on whether this value is possible"));
            }
        }
        if !self.values().iter().all(|&it| given[it as usize].is_some()) {
            return Err(self.foreign(&source, "it does not count every value"));
        }
        let by_value: Vec<f64> = given.into_iter().map(Option::unwrap_or_default).collect();
        if !self.may_have(
            by_value.iter().sum::<f64>() / self.strength as f64,
            ESTIMATE_SLACK,
        )? {
            return Err(self.foreign(&source, "its counts are far from those"));
        }
        Ok(Census { by_value })
    }

    /// Whether this may be the number of possible combinations, give or take a factor.
    fn may_have(&self, count: f64, slack: f64) -> Result<bool> {
        let nothing = Array::new(self.problem.layout().values(), 0);
        let accuracy = Accuracy::new(0.2, 1e-9)?;
        let (rng, cancel) = (&mut Rng::seed_from_u64(0), || self.cancelled());
        let possible = self
            .space()
            .estimate_missing(&nothing, accuracy, rng, &cancel)?;
        Ok((possible.low / slack..=possible.high * slack).contains(&count))
    }

    fn foreign(&self, source: &Arc<Source>, fault: &str) -> Error {
        let (name, strength) = (&source.name, self.strength);
        let message = format!("{name} does not fit: {fault} of this model at strength {strength}");
        let help =
            "it may belong to another model, or be cut short; --preprocess-only makes a new one";
        Diagnostic::new(message).help(help).into()
    }
}

/// Reads values in either notation.
struct Labels<'a> {
    study: &'a Study<'a>,
    /// What stands between a label's brackets.
    named: FxHashMap<String, u32>,
    counted: Vec<u64>,
}

impl<'a> Labels<'a> {
    fn new(study: &'a Study<'a>) -> Self {
        let layout = study.problem.layout();
        let values = study.model.covered().flat_map(|at| layout.range(at as u32));
        let entry = |value| {
            let label = study.label(value, Notation::Positions);
            (label[1..label.len() - 1].to_owned(), value)
        };
        Self {
            study,
            named: values.map(entry).collect(),
            counted: set_of(layout.values(), study.values().iter().copied()),
        }
    }

    fn values(&self, line: Line<'_>, text: &str) -> Result<Tuple> {
        if let Some(labels) = text.strip_prefix('(').and_then(|it| it.strip_suffix(')')) {
            let unknown =
                |label| line.fault(format!("the model has no ({})", shortened(label, 80)));
            let value = |label| self.named.get(label).copied().ok_or_else(|| unknown(label));
            return labels.split("),(").map(value).collect();
        }
        let words = text.split([',', ' ', '\t']).filter(|word| !word.is_empty());
        let cells = words.map(|word| line.cell_of_literal(word, &self.study.model));
        let value = |(parameter, position)| self.study.problem.layout().value(parameter, position);
        cells.map(|cell| cell.map(value)).collect()
    }
}

struct Lister<'a> {
    study: &'a Study<'a>,
    oracle: Oracle<'a>,
    out: &'a mut dyn Write,
    size: usize,
    tuple: Tuple,
    /// The labels of `tuple`, each with its comma.
    line: String,
}

impl Lister<'_> {
    /// Lists the ways to complete the tuple from these values, in their order.
    fn extend(&mut self, values: &[(u32, String)]) -> io::Result<()> {
        self.study.unless_cancelled().map_err(io::Error::other)?;
        let conflicts = &self.study.problem.rules.conflicts;
        for (position, (value, label)) in values.iter().enumerate() {
            if self.tuple.iter().any(|&it| conflicts.of(it).has(*value)) {
                continue;
            }
            self.tuple.push(*value);
            if self.oracle.allows(&self.tuple).map_err(io::Error::other)? {
                let length = self.line.len();
                self.line.push_str(label);
                if self.tuple.len() < self.size {
                    self.line.push(',');
                    self.extend(&values[position + 1..])?;
                } else {
                    self.line.push('\n');
                    self.out.write_all(self.line.as_bytes())?;
                }
                self.line.truncate(length);
            }
            self.tuple.pop();
        }
        Ok(())
    }
}
