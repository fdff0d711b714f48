//! Sorts the rows of a suite into the valid ones of each part, and the invalid.

use std::borrow::Cow;

use super::InvalidRow;
use crate::bits::{BitMatrix, Bits};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::parts::{Cell, Part, is_invalid};
use crate::logic::{Cancel, Layout, Oracle, Problem};
use crate::model::{Model, Role, Suite};

/// Which parameter each cell of a suite's rows belongs to.
pub(crate) struct Columns<'a> {
    model: &'a Model,
    parameters: Vec<usize>,
    /// The positions of the columns that have invalid values.
    with_invalid: Vec<usize>,
}

impl<'a> Columns<'a> {
    pub fn of(model: &'a Model) -> Self {
        let parameters: Vec<usize> = model.columns().map(|(at, _)| at).collect();
        let has_invalid = |&at: &usize| !model.parameters[parameters[at]].negative.is_empty();
        Self {
            model,
            with_invalid: (0..parameters.len()).filter(has_invalid).collect(),
            parameters,
        }
    }

    /// A row's invalid values. The first names its part.
    pub fn invalid_in(&self, row: &[u32]) -> impl Iterator<Item = Cell> {
        let cells = self
            .with_invalid
            .iter()
            .map(|&at| (self.parameters[at], row[at]));
        cells.filter(|cell| is_invalid(self.model, cell))
    }

    fn values(&self, layout: &Layout, row: &[u32]) -> impl Iterator<Item = u32> {
        let cells = self.parameters.iter().zip(row);
        cells.map(|(&parameter, &value)| layout.value(parameter, value))
    }

    /// The rows at these positions, as sets of an unreduced problem's values.
    pub fn matrix(&self, layout: &Layout, suite: &Suite, rows: &[usize]) -> BitMatrix {
        let mut matrix = BitMatrix::new(rows.len(), layout.values());
        for (slot, &row) in (0..).zip(rows) {
            let set = matrix.set_mut(slot);
            (self.values(layout, &suite.rows[row])).for_each(|value| set.add(value));
        }
        matrix
    }

    /// A row over all parameters, with any value for the hidden.
    fn full<'r>(&self, row: &'r [u32]) -> Cow<'r, [u32]> {
        if row.len() == self.model.parameters.len() {
            return row.into();
        }
        let mut full = vec![0; self.model.parameters.len()];
        (self.parameters.iter().zip(row)).for_each(|(&at, &value)| full[at] = value);
        full.into()
    }
}

/// The rows of a suite, each taken to be invalid until its part accepts it.
pub(super) struct Rows<'a> {
    columns: Columns<'a>,
    suite: &'a Suite,
    /// By row: the first rule that it breaks, of those that name no hidden parameter.
    broken: Vec<Option<usize>>,
    is_accepted: Vec<bool>,
    /// Whether a rule names a hidden parameter, so that only the solver can accept a row.
    needs_solver: bool,
}

impl<'a> Rows<'a> {
    pub fn new(model: &'a Model, suite: &'a Suite) -> Self {
        let is_hidden = |parameter: usize| model.parameters[parameter].role == Role::Hidden;
        let rules = model.rules.iter();
        let visible: Vec<bool> = rules.map(|rule| !rule.expr.mentions(&is_hidden)).collect();
        let columns = Columns::of(model);
        let full = suite.rows.iter().map(|row| columns.full(row));
        Self {
            broken: model.broken_rules(full, |rule| visible[rule]),
            columns,
            suite,
            is_accepted: vec![false; suite.rows.len()],
            needs_solver: visible.contains(&false),
        }
    }

    /// Accepts the valid rows of a part, and gives them over the shown parameters.
    pub fn valid_in(
        &mut self,
        part: &Part<'_>,
        problem: &Problem,
        cancel: Cancel<'_>,
    ) -> Result<Array> {
        let layout = problem.layout();
        let mut oracle = self.needs_solver.then(|| Oracle::new(problem, cancel));
        let mut own = Vec::new();
        for (position, row) in self.suite.rows.iter().enumerate() {
            if self.broken[position].is_some() || !self.columns.invalid_in(row).eq(part.invalid) {
                continue;
            }
            if let Some(oracle) = &mut oracle {
                if cancel() {
                    return Err(Error::Cancelled);
                }
                let values: Vec<u32> = self.columns.values(layout, row).collect();
                if oracle.row_with(&values)?.is_none() {
                    continue;
                }
            }
            self.is_accepted[position] = true;
            own.push(position);
        }
        let matrix = self.columns.matrix(layout, self.suite, &own);
        Ok(Array::of(layout.values(), matrix.iter(), 0))
    }

    /// The rows that no part has accepted.
    pub fn invalid(&self) -> impl Iterator<Item = InvalidRow> {
        let rows = (0..self.suite.rows.len()).filter(|&row| !self.is_accepted[row]);
        rows.map(|row| {
            let values: Vec<Cell> = self.columns.invalid_in(&self.suite.rows[row]).collect();
            InvalidRow {
                row,
                rule: self.broken[row],
                invalid_values: if values.len() > 1 { values } else { Vec::new() },
            }
        })
    }
}
