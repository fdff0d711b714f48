//! Which rows of an instance are valid: by the list of brute force, or else by batsat.

use super::instance::Instance;
use super::model::Cell;
use crate::cnf::Solver;

pub struct Judge<'a> {
    source: Source<'a>,
    /// The invalid values, of which a valid row holds at most one.
    pub invalid: Vec<Cell>,
}

enum Source<'a> {
    /// In ascending order.
    Rows(&'a [Vec<usize>]),
    /// With the literal of each value of each column.
    Solver(Box<Solver>, Vec<Vec<i32>>),
}

impl<'a> Judge<'a> {
    pub fn new(instance: &Instance, valid: Option<&'a [Vec<usize>]>) -> Self {
        let source = match (valid, instance) {
            (Some(rows), _) => Source::Rows(rows),
            (None, Instance::Formula(cnf)) => {
                let literals = cnf.counted().into_iter().map(|it| vec![-it, it]);
                Source::Solver(Box::new(Solver::new(cnf)), literals.collect())
            }
            (None, Instance::Model(model)) => {
                Source::Solver(Box::new(Solver::new(&model.formula())), model.variables())
            }
        };
        let columns = instance.columns().into_iter().enumerate();
        let invalid = columns.flat_map(|(at, it)| it.invalid.map(move |value| (at, value)));
        Self {
            source,
            invalid: invalid.collect(),
        }
    }

    /// Every valid row, if they are few.
    pub fn rows(&self) -> Option<&'a [Vec<usize>]> {
        match self.source {
            Source::Rows(rows) => Some(rows),
            Source::Solver(..) => None,
        }
    }

    pub fn is_valid(&mut self, row: &[usize]) -> bool {
        match self.rows() {
            Some(rows) => rows.binary_search_by(|it| it[..].cmp(row)).is_ok(),
            None => self.extends(&row.iter().copied().enumerate().collect::<Vec<_>>()),
        }
    }

    /// Whether a valid row holds the cells.
    pub fn extends(&mut self, cells: &[Cell]) -> bool {
        self.has_row(cells, &[])
    }

    /// Whether a valid row counts for the cells.
    pub fn allows(&mut self, cells: &[Cell]) -> bool {
        let mut others = self.invalid.clone();
        others.retain(|cell| !cells.contains(cell));
        self.has_row(cells, &others)
    }

    /// Whether the row holds the cells, and no invalid value besides.
    pub fn counts_for(&self, row: &[usize], cells: &[Cell]) -> bool {
        holds(row, cells) && self.invalid_in(row).is_none_or(|it| cells.contains(&it))
    }

    pub fn invalid_in(&self, row: &[usize]) -> Option<Cell> {
        (self.invalid.iter().copied()).find(|&cell| holds(row, &[cell]))
    }

    fn has_row(&mut self, with: &[Cell], without: &[Cell]) -> bool {
        match &mut self.source {
            Source::Rows(rows) => (rows.iter())
                .any(|row| holds(row, with) && !without.iter().any(|&it| holds(row, &[it]))),
            Source::Solver(solver, literals) => {
                let with = with.iter().map(|&(at, value)| literals[at][value]);
                let without = without.iter().map(|&(at, value)| -literals[at][value]);
                solver.allows(&with.chain(without).collect::<Vec<_>>())
            }
        }
    }
}

pub fn holds(row: &[usize], cells: &[Cell]) -> bool {
    cells.iter().all(|&(at, value)| row[at] == value)
}
