//! What an array owes an instance, and whether it pays.

use std::collections::BTreeSet;

use super::instance::Instance;
use super::model::{Cell, Group};
use super::verdict::{Fault, Kind};
use crate::cnf::Solver;

/// The strength is lowered until the sets of columns are at most this many.
const MAX_SETS: f64 = 2000.0;

/// Knows which rows are valid.
enum Judge<'a> {
    /// With the variable of each column.
    Solver(Box<Solver>, Vec<i32>),
    Rows(&'a [Vec<usize>]),
}

pub struct Demands<'a> {
    /// The names of each column's values.
    columns: Vec<Vec<String>>,
    pub strength: usize,
    /// The sets of columns whose every possible combination is owed.
    pub sets: BTreeSet<Vec<usize>>,
    pub patterns: &'a [Vec<Cell>],
    judge: Judge<'a>,
}

impl<'a> Demands<'a> {
    /// `valid` holds the valid rows, which a model always has at hand.
    pub fn new(instance: &'a Instance, valid: Option<&'a [Vec<usize>]>, wish: usize) -> Self {
        let columns = instance.columns();
        let count = columns.len();
        let sets = |size| {
            (0..size)
                .map(|it| (count - it) as f64 / (it + 1) as f64)
                .product()
        };
        let fits = |&size: &usize| size == 1 || MAX_SETS >= sets(size);
        let strength = (1..=wish.min(count)).rev().find(fits).unwrap_or(0);
        let (judge, patterns, groups) = match instance {
            Instance::Formula(cnf) => {
                let judge = Judge::Solver(Box::new(Solver::new(cnf)), cnf.counted());
                (judge, &[][..], &[][..])
            }
            Instance::Model(model) => {
                let judge = Judge::Rows(valid.expect("a model is within brute force"));
                (judge, &model.patterns[..], &model.groups[..])
            }
        };
        let general = Group {
            columns: (0..count).collect(),
            strength,
        };
        let groups = groups.iter().chain([&general]);
        Self {
            sets: (groups.flat_map(|it| subsets(&it.columns, it.strength))).collect(),
            columns,
            strength,
            patterns,
            judge,
        }
    }

    /// Whether a valid row holds the cells.
    pub fn allows(&mut self, cells: &[Cell]) -> bool {
        match &mut self.judge {
            Judge::Solver(solver, variables) => {
                let literal = |&(at, value): &Cell| variables[at] * [-1, 1][value];
                solver.allows(&cells.iter().map(literal).collect::<Vec<_>>())
            }
            Judge::Rows(rows) => rows.iter().any(|row| holds(row, cells)),
        }
    }

    /// How many combinations of values the columns have.
    pub fn combinations(&self, set: &[usize]) -> usize {
        set.iter().map(|&at| self.columns[at].len()).product()
    }

    /// The number of the row's combination on these columns.
    pub fn combination(&self, set: &[usize], row: &[usize]) -> usize {
        (set.iter().rev()).fold(0, |number, &at| number * self.columns[at].len() + row[at])
    }

    /// Reads CSV with a header, and its columns in the instance's order.
    pub fn read(&self, text: &str) -> Result<Vec<Vec<usize>>, Fault> {
        let records = csv::Reader::from_reader(text.as_bytes()).into_records();
        let row = |(number, record): (usize, csv::Result<csv::StringRecord>)| {
            let record = record.map_err(|error| Kind::NoAnswer.because(error))?;
            let cells = record.iter().zip(&self.columns).map(|(cell, values)| {
                // A negative number may come defused.
                let cell = cell.trim().trim_start_matches('\'');
                values.iter().position(|value| value == cell)
            });
            (cells.collect::<Option<Vec<_>>>())
                .filter(|_| record.len() == self.columns.len())
                .ok_or_else(|| Kind::InvalidRow.because(format!("row {number} fits no columns")))
        };
        (1..).zip(records).map(row).collect()
    }

    /// Checks that the rows are valid and complete.
    pub fn check(&mut self, rows: &[Vec<usize>]) -> Result<(), Fault> {
        for (number, row) in (1..).zip(rows) {
            let cells: Vec<Cell> = row.iter().copied().enumerate().collect();
            if !self.allows(&cells) {
                return Err(Kind::InvalidRow.because(format!("row {number} breaks a rule")));
            }
        }
        let is_absent = |cells: &&Vec<Cell>| !rows.iter().any(|row| holds(row, cells));
        if let Some(pattern) = self.patterns.iter().find(is_absent) {
            return Err(self.missing(pattern));
        }
        for set in self.sets.clone() {
            let mut is_held = vec![false; self.combinations(&set)];
            (rows.iter()).for_each(|row| is_held[self.combination(&set, row)] = true);
            for mut gap in (0..is_held.len()).filter(|&number| !is_held[number]) {
                let mut cells = Vec::new();
                for &at in &set {
                    cells.push((at, gap % self.columns[at].len()));
                    gap /= self.columns[at].len();
                }
                if self.allows(&cells) {
                    return Err(self.missing(&cells));
                }
            }
        }
        Ok(())
    }

    fn missing(&self, cells: &[Cell]) -> Fault {
        let named =
            |&(at, value): &Cell| format!("{} in column {}", self.columns[at][value], at + 1);
        let cells: Vec<String> = cells.iter().map(named).collect();
        Kind::Incomplete.because(format!("no row has {}", cells.join(", ")))
    }
}

pub fn holds(row: &[usize], cells: &[Cell]) -> bool {
    cells.iter().all(|&(at, value)| row[at] == value)
}

fn subsets(members: &[usize], size: usize) -> Vec<Vec<usize>> {
    if size == 0 {
        return vec![Vec::new()];
    }
    let ending_at = |last: usize| {
        let starts = subsets(&members[..last], size - 1).into_iter();
        starts.map(move |start| [start, vec![members[last]]].concat())
    };
    (size - 1..members.len()).flat_map(ending_at).collect()
}
