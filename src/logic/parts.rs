//! Splits a model with invalid values into parts that have none to think about.
//!
//! A row holds at most one invalid value, and then counts only for the combinations and patterns
//! that include it. So each row and each demand belongs to exactly one part: that of its invalid
//! value, or the plain one. The parts share nothing, and their sizes and bounds add up.

use std::borrow::Cow;

use crate::error::{Diagnostic, Error, Result};
use crate::logic::encode::encode;
use crate::logic::formula::Formula;
use crate::logic::solver::Solver;
use crate::logic::{Cancel, Layout, Problem};
use crate::model::{Expr, Group, Model, Pattern, Role, Rule};

/// A parameter with one of its values.
pub(crate) type Cell = (usize, u32);

/// The rows that hold one invalid value, or those that hold none.
pub(crate) struct Part<'a> {
    pub invalid: Option<Cell>,
    /// The same parameters, and the same rules followed by those that keep rows in the part. Its
    /// combinations leave out the invalid value, which all its rows hold.
    pub model: Cow<'a, Model>,
    /// Whether the invalid value is a combination all by itself.
    pub is_combination: bool,
    /// For each of its patterns, the position in the whole model.
    pub patterns: Vec<usize>,
}

impl<'a> Part<'a> {
    fn new(whole: &'a Model, demands: &[Group], invalid: Option<Cell>) -> Self {
        let belongs = |&at: &usize| invalid_in(whole, &whole.patterns[at]).next() == invalid;
        let patterns: Vec<usize> = (0..whole.patterns.len()).filter(belongs).collect();
        let mut model = whole.clone();
        model.patterns = (patterns.iter().map(|&at| whole.patterns[at].clone())).collect();
        let others = invalid_values(whole).filter(|&cell| Some(cell) != invalid);
        let is = |(parameter, value)| Expr::Is(parameter, value);
        let fences = others.map(|cell| !is(cell)).chain(invalid.map(is));
        (model.rules).extend(fences.map(|expr| Rule { expr, place: None }));
        let mut part = Self {
            invalid,
            model: Cow::Owned(model),
            is_combination: false,
            patterns,
        };
        if let Some((parameter, _)) = invalid {
            part.keep_demands_on(parameter, demands);
        }
        part
    }

    /// Leaves only the demands that include the parameter, each without it and one strength less.
    fn keep_demands_on(&mut self, parameter: usize, demands: &[Group]) {
        let model = self.model.to_mut();
        model.groups.clear();
        model.sub_models.clear();
        model.own_strengths.clear();
        for at in model.covered().collect::<Vec<_>>() {
            model.parameters[at].role = Role::Shown;
        }
        for demand in demands
            .iter()
            .filter(|it| it.parameters.contains(&parameter))
        {
            let mut parameters = demand.parameters.clone();
            parameters.retain(|&member| member != parameter);
            let strength = parameters.len().min(demand.strength - 1);
            let may_be_blank = |&member: &usize| model.parameters[member].blank.is_some();
            self.is_combination |= strength == 0 || parameters.iter().all(may_be_blank);
            if strength > 0 {
                model.groups.push(Group {
                    parameters,
                    strength,
                });
            }
        }
    }

    /// Whether a complete suite needs a row of this part.
    pub fn is_needed(&self) -> bool {
        self.invalid.is_none()
            || self.is_combination
            || !self.model.groups.is_empty()
            || !self.patterns.is_empty()
    }
}

/// The parts that have a valid row, the plain one first.
pub(crate) fn split<'a>(
    model: &'a Model,
    strength: usize,
    cancel: Cancel<'_>,
) -> Result<Vec<Part<'a>>> {
    if invalid_values(model).next().is_none() {
        return Ok(vec![Part {
            invalid: None,
            model: Cow::Borrowed(model),
            is_combination: false,
            patterns: (0..model.patterns.len()).collect(),
        }]);
    }
    let formula = encode(model)?.formula;
    let mut solver = PartSolver::new(model, &formula, cancel);
    // What the rules alone forbid is best told in their words.
    let refusal = |diagnostic: Diagnostic| match Problem::reduced(model, 1, cancel) {
        Ok(_) => Error::from(diagnostic),
        Err(error) => error,
    };
    for pattern in &model.patterns {
        if !solver.allows(invalid_in(model, pattern).next(), &pattern.cells)? {
            let message = match invalid_in(model, pattern).count() {
                0 => "this required row needs an invalid value, but names none",
                _ => "this required row needs two invalid values; a row holds at most one",
            };
            return Err(refusal(Diagnostic::new(message).at(pattern.place.clone())));
        }
    }
    let (mut parts, demands) = (Vec::new(), model.demands(strength)?);
    for invalid in std::iter::once(None).chain(invalid_values(model).map(Some)) {
        if solver.allows(invalid, &[])? {
            parts.push(Part::new(model, &demands, invalid));
        }
    }
    if parts.iter().any(Part::is_needed) {
        Ok(parts)
    } else {
        let message = "the constraints allow only rows with two or more invalid values";
        Err(refusal(Diagnostic::new(message)))
    }
}

/// The invalid values of the parameters that a suite shows.
pub(crate) fn invalid_values(model: &Model) -> impl Iterator<Item = Cell> {
    let columns = model.columns();
    columns.flat_map(|(at, parameter)| parameter.negative.iter().map(move |&value| (at, value)))
}

pub(crate) fn is_invalid(model: &Model, &(parameter, value): &Cell) -> bool {
    let parameter = &model.parameters[parameter];
    parameter.role != Role::Hidden && parameter.negative.contains(&value)
}

fn invalid_in(model: &Model, pattern: &Pattern) -> impl Iterator<Item = Cell> {
    let cells = pattern.cells.iter().copied();
    cells.filter(|cell| is_invalid(model, cell))
}

/// A row of a suite as parameters with their values.
pub(crate) fn cells_of(model: &Model, row: &[u32]) -> Vec<Cell> {
    let parameters = model.columns().map(|(parameter, _)| parameter);
    parameters.zip(row.iter().copied()).collect()
}

/// Decides whether a part has a valid row that holds given cells.
pub(crate) struct PartSolver<'a> {
    solver: Solver<'a>,
    layout: &'a Layout,
    /// Each invalid value with the switch that bans it.
    bans: Vec<(Cell, i32)>,
    cancel: Cancel<'a>,
}

impl<'a> PartSolver<'a> {
    /// `formula` is the model's encoding.
    pub fn new(model: &Model, formula: &'a Formula, cancel: Cancel<'a>) -> Self {
        let (layout, mut solver) = (&formula.layout, Solver::new(formula, cancel));
        let ban = |cell: Cell| {
            let switch = solver.switch();
            let value = layout.value(cell.0, cell.1);
            solver.add(&[layout.excluding(value)], Some(switch));
            (cell, switch)
        };
        let bans = invalid_values(model).map(ban).collect();
        Self {
            solver,
            layout,
            bans,
            cancel,
        }
    }

    /// `invalid` names the part.
    pub fn allows(&mut self, invalid: Option<Cell>, cells: &[Cell]) -> Result<bool> {
        // Easy questions are answered without a look at the flag, and there may be many.
        if (self.cancel)() {
            return Err(Error::Cancelled);
        }
        let values = invalid.iter().chain(cells);
        let values: Vec<u32> = values.map(|&cell| self.value(cell)).collect();
        let others = self.bans.iter().filter(|(cell, _)| Some(*cell) != invalid);
        let switches: Vec<i32> = others.map(|&(_, switch)| switch).collect();
        self.solver.allows(&values, &switches)
    }

    /// After a refusal, whether this cell took part in it.
    pub fn blames(&self, cell: Cell) -> bool {
        self.solver.blames(self.value(cell))
    }

    fn value(&self, (parameter, value): Cell) -> u32 {
        self.layout.value(parameter, value)
    }
}
