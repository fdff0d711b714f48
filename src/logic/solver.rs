//! CaDiCaL, spoken to in values and rows.

use std::cell::Cell;

use super::Cancel;
use super::formula::{Formula, Layout, Literal};
use crate::bits::set_of;
use crate::error::{Error, Result};

/// Up to this many values, a column's exclusions are written as pairs.
const MAX_PAIRWISE: usize = 8;

/// Millions of clauses take seconds to add, so the stop flag is read after each so many.
const CLAUSES_PER_POLL: usize = 4096;

thread_local! {
    static CALLS: Cell<u64> = const { Cell::new(0) };
}

/// The questions put to all solvers that this thread has dropped. A job owns its solvers and only
/// lends them to other threads, so the rise over a job is its own count.
pub(crate) fn calls() -> u64 {
    CALLS.get()
}

struct Watch<'a>(Cancel<'a>);

impl cadical::Callbacks for Watch<'_> {
    fn terminate(&mut self) -> bool {
        (self.0)()
    }
}

/// Decides whether a valid row holds given values.
pub(crate) struct Solver<'a> {
    cadical: cadical::Solver<Watch<'a>>,
    layout: &'a Layout,
    /// CaDiCaL's literal for each value.
    literals: Vec<i32>,
    variables: i32,
    added: usize,
    /// Whether it was cancelled before it had all its clauses. It then answers nothing.
    is_abandoned: bool,
    cancel: Cancel<'a>,
    calls: Calls,
}

/// One solver's share of [`calls`].
struct Calls(u64);

impl Drop for Calls {
    fn drop(&mut self) {
        CALLS.set(CALLS.get() + self.0);
    }
}

impl<'a> Solver<'a> {
    pub fn new(formula: &'a Formula, cancel: Cancel<'a>) -> Self {
        let mut solver = Self::without_clauses(&formula.layout, cancel);
        for clause in formula.clauses.iter() {
            solver.add(clause, None);
        }
        solver
    }

    /// A solver that knows only that each column has exactly one value.
    pub fn without_clauses(layout: &'a Layout, cancel: Cancel<'a>) -> Self {
        // Preprocessing would be undone by each of our many small queries.
        let mut cadical = cadical::Solver::with_config("plain").expect("CaDiCaL has this preset");
        cadical.set_callbacks(Some(Watch(cancel)));
        let mut solver = Self {
            cadical,
            layout,
            literals: Vec::with_capacity(layout.values()),
            variables: 0,
            added: 0,
            is_abandoned: false,
            cancel,
            calls: Calls(0),
        };
        for column in 0..layout.columns() as u32 {
            solver.add_column(layout.size(column));
        }
        solver.cadical.reserve(solver.variables);
        solver
    }

    fn add_column(&mut self, size: usize) {
        if size == 2 {
            let variable = self.switch();
            self.literals.extend([-variable, variable]);
            return;
        }
        let values: Vec<i32> = (0..size).map(|_| self.switch()).collect();
        self.cadical.add_clause(values.iter().copied());
        if size <= MAX_PAIRWISE {
            for (position, &first) in values.iter().enumerate() {
                for &second in &values[..position] {
                    self.cadical.add_clause([-first, -second]);
                }
            }
        } else {
            // A ladder: each rung says that one of the values so far is chosen.
            let mut earlier = values[0];
            for &value in &values[1..] {
                let rung = self.switch();
                self.cadical.add_clause([-earlier, -value]);
                self.cadical.add_clause([-earlier, rung]);
                self.cadical.add_clause([-value, rung]);
                earlier = rung;
            }
        }
        self.literals.extend(values);
    }

    /// A new variable.
    pub fn switch(&mut self) -> i32 {
        self.variables += 1;
        self.variables
    }

    /// Adds a clause that binds always, or only while `switch` is on.
    pub fn add(&mut self, clause: &[Literal], switch: Option<i32>) {
        self.added += 1;
        self.is_abandoned |= self.added.is_multiple_of(CLAUSES_PER_POLL) && (self.cancel)();
        if self.is_abandoned {
            return;
        }
        let literals = clause.iter().map(|literal| {
            let positive = self.literals[literal.value() as usize];
            if literal.is_negative() {
                -positive
            } else {
                positive
            }
        });
        self.cadical
            .add_clause(literals.chain(switch.map(|on| -on)));
    }

    /// Whether a valid row holds these values while these switches are on.
    pub fn allows(&mut self, values: &[u32], switches: &[i32]) -> Result<bool> {
        if self.is_abandoned {
            return Err(Error::Cancelled);
        }
        self.calls.0 += 1;
        let assumed = values.iter().map(|&value| self.literals[value as usize]);
        let answer = self
            .cadical
            .solve_with(assumed.chain(switches.iter().copied()));
        answer.ok_or(Error::Cancelled)
    }

    /// A valid row that holds these values.
    pub fn row_with(&mut self, values: &[u32]) -> Result<Option<Vec<u64>>> {
        if !self.allows(values, &[])? {
            return Ok(None);
        }
        let chosen = |&value: &u32| self.cadical.value(self.literals[value as usize]) == Some(true);
        let cells = (0..self.layout.columns() as u32).map(|column| {
            let range = self.layout.range(column);
            range.clone().find(chosen).unwrap_or(range.start)
        });
        Ok(Some(set_of(self.layout.values(), cells)))
    }

    /// After a refusal, whether this value took part in it.
    pub fn blames(&self, value: u32) -> bool {
        self.cadical.failed(self.literals[value as usize])
    }

    /// After a refusal, whether this switch took part in it.
    pub fn blames_switch(&self, switch: i32) -> bool {
        self.cadical.failed(switch)
    }
}
