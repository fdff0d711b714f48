//! What an array owes an instance, and how much of it it pays.

use super::instance::{Column, Instance};
use super::judge::Judge;
use super::model::Cell;
use super::scopes::{self, Scope};
use super::verdict::{Judged, Kind};

/// A value for each column.
pub type Row = Vec<usize>;

pub struct Demands<'a> {
    pub columns: Vec<Column>,
    pub strength: usize,
    pub patterns: &'a [Vec<Cell>],
    pub judge: Judge<'a>,
    owed: Vec<Owed>,
}

/// The combinations of some columns, numbered with the first column as the lowest digit.
struct Owed {
    scope: Scope,
    is_surely_counted: bool,
    /// Whether each is possible, as far as is known.
    possible: Vec<Option<bool>>,
}

/// How many combinations there are of some kind. The two differ where the manual leaves it open.
#[derive(Clone, Copy, Default)]
pub struct Amount {
    pub least: u128,
    pub most: u128,
}

/// What some rows hold and lack.
#[derive(Default)]
pub struct Tally {
    pub invalid_rows: Vec<usize>,
    pub absent_patterns: Vec<usize>,
    pub covered: Amount,
    pub missing: Amount,
    first_gap: Option<Vec<Cell>>,
}

impl<'a> Demands<'a> {
    pub fn new(instance: &'a Instance, judge: Judge<'a>, strength: usize) -> Self {
        let columns = instance.columns();
        let owed = |(scope, is_surely_counted): (Scope, bool)| Owed {
            possible: vec![None; scope.iter().map(|&at| columns[at].values.len()).product()],
            scope,
            is_surely_counted,
        };
        let mut demands = Self {
            owed: (scopes::of(instance, strength).into_iter().map(owed)).collect(),
            patterns: match instance {
                Instance::Formula(_) => &[],
                Instance::Model(model) => &model.patterns,
            },
            columns,
            strength,
            judge,
        };
        if let Some(valid) = demands.judge.rows() {
            let valid = demands.with_invalid(valid.iter());
            for at in 0..demands.owed.len() {
                demands.owed[at].possible =
                    demands.held(at, &valid).into_iter().map(Some).collect();
            }
        }
        demands
    }

    /// Each row with the column of its invalid value.
    fn with_invalid<'r>(
        &self,
        rows: impl Iterator<Item = &'r Row>,
    ) -> Vec<(&'r Row, Option<usize>)> {
        (rows.map(|row| (row, self.judge.invalid_in(row).map(|(at, _)| at)))).collect()
    }

    /// The number of the combination on these columns that a row counts for.
    fn combination(
        &self,
        scope: &[usize],
        &(row, invalid): &(&Row, Option<usize>),
    ) -> Option<usize> {
        if invalid.is_some_and(|at| !scope.contains(&at)) {
            return None;
        }
        scope.iter().rev().try_fold(0, |number, &at| {
            let size = self.columns[at].values.len();
            (row[at] < size).then_some(number * size + row[at])
        })
    }

    fn held(&self, owed: usize, rows: &[(&Row, Option<usize>)]) -> Vec<bool> {
        let Owed {
            scope, possible, ..
        } = &self.owed[owed];
        let mut is_held = vec![false; possible.len()];
        let numbers = rows.iter().filter_map(|row| self.combination(scope, row));
        numbers.for_each(|number| is_held[number] = true);
        is_held
    }

    fn cells(&self, scope: &[usize], mut number: usize) -> Vec<Cell> {
        let cell = |&at: &usize| {
            let size = self.columns[at].values.len();
            let value = number % size;
            number /= size;
            (at, value)
        };
        scope.iter().map(cell).collect()
    }

    pub fn scopes(&self) -> usize {
        self.owed.len()
    }

    /// For each scope and each pattern: for each thing that it asks, the rows that count for that.
    pub fn holders(&self, rows: &[Row]) -> Vec<Vec<Vec<usize>>> {
        let marked = self.with_invalid(rows.iter());
        let of_scope = |Owed {
                            scope, possible, ..
                        }: &Owed| {
            let mut holders = vec![Vec::new(); possible.len()];
            for (at, row) in marked.iter().enumerate() {
                (self.combination(scope, row).iter()).for_each(|&number| holders[number].push(at));
            }
            holders
        };
        let of_pattern = |pattern: &Vec<Cell>| {
            let counts = |&at: &usize| self.judge.counts_for(&rows[at], pattern);
            vec![(0..rows.len()).filter(counts).collect()]
        };
        (self
            .owed
            .iter()
            .map(of_scope)
            .chain(self.patterns.iter().map(of_pattern)))
        .collect()
    }

    pub fn tally(&mut self, rows: &[Row]) -> Tally {
        let (valid, invalid_rows): (Vec<_>, _) =
            (0..rows.len()).partition(|&at| self.judge.is_valid(&rows[at]));
        let valid = self.with_invalid(valid.iter().map(|&at| &rows[at]));
        let is_absent =
            |&at: &usize| !(valid.iter()).any(|it| self.judge.counts_for(it.0, &self.patterns[at]));
        let mut tally = Tally {
            invalid_rows,
            absent_patterns: (0..self.patterns.len()).filter(is_absent).collect(),
            ..Tally::default()
        };
        for at in 0..self.owed.len() {
            for (number, is_held) in self.held(at, &valid).into_iter().enumerate() {
                let known = self.owed[at].possible[number].or(is_held.then_some(true));
                let is_possible = known.unwrap_or_else(|| {
                    self.judge.allows(&self.cells(&self.owed[at].scope, number))
                });
                self.owed[at].possible[number] = Some(is_possible);
                if is_held {
                    tally.covered.add(self.owed[at].is_surely_counted);
                } else if is_possible {
                    tally.missing.add(self.owed[at].is_surely_counted);
                    (tally.first_gap)
                        .get_or_insert_with(|| self.cells(&self.owed[at].scope, number));
                }
            }
        }
        tally
    }

    /// Checks that the rows are valid and hold the patterns.
    pub fn check_sound(&mut self, rows: &[Row]) -> Judged<Tally> {
        let tally = self.tally(rows);
        if let Some(row) = tally.invalid_rows.first() {
            return Err(Kind::InvalidRow.because(format!("row {} breaks a rule", row + 1)));
        }
        let absent = tally.absent_patterns.first().map(|&at| &self.patterns[at]);
        self.lacks_nothing(absent).map(|()| tally)
    }

    /// Checks that they are complete too.
    pub fn check(&mut self, rows: &[Row]) -> Judged<()> {
        let tally = self.check_sound(rows)?;
        self.lacks_nothing(tally.first_gap.as_ref())
    }

    fn lacks_nothing(&self, gap: Option<&Vec<Cell>>) -> Judged<()> {
        let named = |&(at, value): &Cell| {
            format!("{}={}", self.columns[at].name, self.columns[at].text(value))
        };
        let cells: Vec<String> = gap.into_iter().flatten().map(named).collect();
        gap.map_or(Ok(()), |_| {
            Err(Kind::Incomplete.because(format!("no row covers {}", cells.join(", "))))
        })
    }

    /// Reads CSV with a header, and its columns in the instance's order.
    pub fn read(&self, text: &str) -> Judged<Vec<Row>> {
        let records = csv::Reader::from_reader(text.as_bytes()).into_records();
        let row = |(number, record): (usize, csv::Result<csv::StringRecord>)| {
            let record = record.map_err(|error| Kind::NoAnswer.because(error))?;
            let cells = record.iter().zip(&self.columns).map(|(cell, column)| {
                // A negative number may come defused.
                let cell = cell.trim().trim_start_matches('\'');
                (0..column.states).find(|&value| column.text(value) == cell)
            });
            (cells.collect::<Option<Row>>())
                .filter(|_| record.len() == self.columns.len())
                .ok_or_else(|| Kind::InvalidRow.because(format!("row {number} fits no columns")))
        };
        (1..).zip(records).map(row).collect()
    }
}

impl Amount {
    fn add(&mut self, is_sure: bool) {
        self.least += u128::from(is_sure);
        self.most += 1;
    }
}
