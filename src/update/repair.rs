//! The fewest cells of an old row that must change for a valid row to hold the others.
//!
//! When the solver refuses a set of cells it blames some, and one of those must go. Branching on
//! them finds every smallest repair; refusals that share no cell bound how many more must go.

use crate::error::Result;
use crate::logic::parts::{Cell, PartSolver, invalid_values, is_invalid};
use crate::model::Model;

/// Questions to the solver after which a row keeps the smallest repair found so far.
const MAX_QUESTIONS: usize = 5000;
/// How many equally small repairs are collected for the search to choose from.
const MAX_WAYS: usize = 8;
/// Larger repairs get no alternatives, whose rule would be long.
const MAX_CHANGES_WITH_CHOICE: usize = 3;

/// How to make a row valid.
#[derive(Default)]
pub(super) struct Repair {
    /// The invalid value that the row is to hold.
    pub invalid: Option<Cell>,
    /// How many cells must change.
    pub changes: usize,
    /// Sets of that many cells, any one of which will do.
    pub ways: Vec<Vec<Cell>>,
    /// Whether the search for a smaller repair was given up.
    pub is_cut_short: bool,
}

/// A test of error handling stays one where it can, and an ordinary test becomes one only where
/// that changes no cell, or nothing else is valid.
pub(super) fn repair(model: &Model, solver: &mut PartSolver<'_>, cells: &[Cell]) -> Result<Repair> {
    let own = cells.iter().copied().filter(|cell| is_invalid(model, cell));
    let own: Vec<Option<Cell>> = own.map(Some).chain([None]).collect();
    let mut best: Option<Repair> = None;
    for &invalid in &own {
        if best.as_ref().is_none_or(|best| best.changes > 0) {
            let found = Search::run(solver, invalid, cells)?;
            best = best.into_iter().chain(found).min_by_key(|it| it.changes);
        }
    }
    for invalid in invalid_values(model).map(Some) {
        let is_better = match &best {
            Some(best) => best.changes > 0 && solver.allows(invalid, cells)?,
            None => true,
        };
        if is_better {
            best = Search::run(solver, invalid, cells)?;
        }
    }
    // With no valid row at all the job fails, and says why.
    Ok(best.unwrap_or_default())
}

struct Search<'a, 'b> {
    solver: &'a mut PartSolver<'b>,
    best: Repair,
    questions: usize,
}

impl<'a, 'b> Search<'a, 'b> {
    /// The smallest repairs within one part, unless that has no valid row.
    fn run(
        solver: &'a mut PartSolver<'b>,
        invalid: Option<Cell>,
        cells: &[Cell],
    ) -> Result<Option<Repair>> {
        let mut search = Self {
            solver,
            best: Repair {
                invalid,
                ..Repair::default()
            },
            questions: 0,
        };
        let mut open = cells.to_vec();
        open.retain(|&cell| Some(cell) != invalid);
        let Some(conflicts) = search.conflicts(&[], &open, usize::MAX)? else {
            return Ok(None);
        };
        if !conflicts.is_empty() {
            let freed = search.needed_among(conflicts.concat(), &open)?;
            search.record(freed);
            search.questions = 0;
            search.branch(Vec::new(), open, &[])?;
            search.best.is_cut_short = search.questions >= MAX_QUESTIONS;
        }
        Ok(Some(search.best))
    }

    fn allows(&mut self, cells: &[Cell]) -> Result<bool> {
        self.questions += 1;
        self.solver.allows(self.best.invalid, cells)
    }

    /// Disjoint sets of open cells that cannot all stay beside the fixed ones, and without which
    /// the rest can. Nothing if they are more than `most`, or the fixed cells conflict.
    fn conflicts(
        &mut self,
        fixed: &[Cell],
        open: &[Cell],
        most: usize,
    ) -> Result<Option<Vec<Vec<Cell>>>> {
        let (mut rest, mut conflicts) = (open.to_vec(), Vec::new());
        while !self.allows(&[fixed, &rest].concat())? {
            let blamed: Vec<Cell>;
            (blamed, rest) = rest.into_iter().partition(|&cell| self.solver.blames(cell));
            if blamed.is_empty() || conflicts.len() == most {
                return Ok(None);
            }
            conflicts.push(blamed);
        }
        Ok(Some(conflicts))
    }

    /// A first repair: takes back each suspect that fits.
    fn needed_among(&mut self, suspects: Vec<Cell>, cells: &[Cell]) -> Result<Vec<Cell>> {
        let mut kept = cells.to_vec();
        kept.retain(|cell| !suspects.contains(cell));
        let mut freed = Vec::new();
        for cell in suspects {
            kept.push(cell);
            if !self.allows(&kept)? {
                freed.extend(kept.pop());
            }
        }
        Ok(freed)
    }

    fn branch(&mut self, mut fixed: Vec<Cell>, mut open: Vec<Cell>, freed: &[Cell]) -> Result<()> {
        let Repair { changes, ways, .. } = &self.best;
        let wants_ties = ways.len() < MAX_WAYS && *changes <= MAX_CHANGES_WITH_CHOICE;
        let room = changes.checked_sub(freed.len() + usize::from(!wants_ties));
        let Some(room) = room.filter(|_| self.questions < MAX_QUESTIONS) else {
            return Ok(());
        };
        let Some(conflicts) = self.conflicts(&fixed, &open, room)? else {
            return Ok(());
        };
        let Some(smallest) = conflicts.into_iter().min_by_key(Vec::len) else {
            self.record(freed.to_vec());
            return Ok(());
        };
        for cell in smallest {
            open.retain(|&other| other != cell);
            self.branch(fixed.clone(), open.clone(), &[freed, &[cell]].concat())?;
            // Every repair that frees this cell has now been seen.
            fixed.push(cell);
        }
        Ok(())
    }

    /// Notes a repair that is no larger than the best.
    fn record(&mut self, mut freed: Vec<Cell>) {
        freed.sort_unstable();
        if freed.len() != self.best.changes {
            self.best.changes = freed.len();
            self.best.ways.clear();
        }
        if !self.best.ways.contains(&freed) {
            self.best.ways.push(freed);
        }
    }
}
