//! Matches a file's headings to a model's parameters.

use rustc_hash::FxHashMap;

use super::delimited::rearm;
use super::limits::max_row_bytes;
use super::record::Record;
use super::values::{Values, list, nearest, shown};
use crate::error::Diagnostic;
use crate::model::Model;

/// The columns that a suite for a model must have.
pub(super) struct Columns<'a> {
    pub values: Vec<Values<'a>>,
    pub max_row_bytes: usize,
    by_name: FxHashMap<&'a str, usize>,
    /// By name in lower case; `None` where two names differ only in case.
    by_folded_name: FxHashMap<String, Option<usize>>,
}

impl<'a> Columns<'a> {
    pub fn new(model: &'a Model) -> Self {
        let values: Vec<_> = (model.columns())
            .map(|(_, parameter)| Values::new(parameter))
            .collect();
        let mut by_folded_name = FxHashMap::default();
        for (column, values) in values.iter().enumerate() {
            let entry = by_folded_name.entry(fold(values.name()));
            entry
                .and_modify(|held| *held = None)
                .or_insert(Some(column));
        }
        Self {
            by_name: values.iter().map(Values::name).zip(0..).collect(),
            by_folded_name,
            values,
            max_row_bytes: max_row_bytes(model),
        }
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    /// Whether so many are more than half of the columns.
    pub fn is_most(&self, named: usize) -> bool {
        2 * named > self.len()
    }

    /// For each column, its position in the header, if it has one.
    pub fn layout(&self, header: &Record) -> Result<Vec<Option<usize>>, Diagnostic> {
        let candidates = self.candidates(header);
        let positions = self.values.iter().enumerate().map(|(column, values)| {
            let Some(all) = candidates.get(&column) else {
                return Ok(None);
            };
            // A heading spelled exactly wins: `ID` may number the rows of a model with an `id`.
            let is_exact = |position: &&usize| header.cell(**position).text.trim() == values.name();
            let exact: Vec<_> = all.iter().filter(is_exact).collect();
            match (&all[..], &exact[..]) {
                (&[position], _) | (_, &[&position]) => Ok(Some(position)),
                _ => {
                    let message = format!("more than one column is named {}", shown(values.name()));
                    Err(Diagnostic::new(message))
                }
            }
        });
        positions.collect()
    }

    /// How many of the columns a record names.
    pub fn named_by(&self, record: &Record) -> usize {
        self.candidates(record).len()
    }

    /// For each column that the record names, the positions that do so.
    fn candidates(&self, record: &Record) -> FxHashMap<usize, Vec<usize>> {
        let mut candidates = FxHashMap::<_, Vec<_>>::default();
        for (position, heading) in record.texts().enumerate() {
            if let Some(column) = self.named(heading) {
                candidates.entry(column).or_default().push(position);
            }
        }
        candidates
    }

    /// The column that a heading names.
    pub fn named(&self, heading: &str) -> Option<usize> {
        let exact = |name| self.by_name.get(name).copied();
        (exact(heading).or_else(|| exact(heading.trim())))
            .or_else(|| *self.by_folded_name.get(&fold(heading))?)
    }

    /// The message for a header that lacks some of the columns.
    pub fn missing_columns(&self, header: &Record) -> Diagnostic {
        let candidates = self.candidates(header);
        let missing: Vec<_> = (self.values.iter().enumerate())
            .filter(|(column, _)| !candidates.contains_key(column))
            .map(|(_, values)| values.name())
            .collect();
        let message = format!("the suite has no column for {}", list(&missing));
        let diagnostic = Diagnostic::new(message);
        let unused = header.texts().filter(|cell| self.named(cell).is_none());
        match nearest(missing[0], unused) {
            Some(heading) => diagnostic.help(format!(
                "if {} is meant, rename it to {}",
                shown(heading),
                shown(missing[0])
            )),
            None => diagnostic,
        }
    }

    /// The message for a file in which no line names a column.
    pub fn no_header(&self, file_name: &str) -> Diagnostic {
        let names: Vec<_> = self.values.iter().map(Values::name).collect();
        Diagnostic::new(format!("{file_name} has no header")).help(format!(
            "above the rows, name {}, with commas, semicolons or tabs between; \
             in JSON, let nothing precede the list",
            list(&names)
        ))
    }
}

fn fold(name: &str) -> String {
    rearm(name.trim()).to_lowercase()
}
