//! Conflicts between values that unit propagation alone can see.

use super::Cancel;
use super::formula::{Formula, Literal};
use super::rules::Conflicts;
use crate::error::{Error, Result};
use crate::lists::Lists;

/// Propagates each value of a satisfiable formula in turn and records what it rules out.
pub(crate) fn probe(formula: &Formula, cancel: Cancel<'_>) -> Result<Conflicts> {
    let layout = &formula.layout;
    let mut conflicts = Conflicts::new(layout);
    let mut state = Propagator::new(formula);
    // Units need a visit although none of their values has been touched.
    for clause in formula.clauses.iter() {
        state.visit(clause);
    }
    state.propagate(0);
    for value in 0..layout.values() as u32 {
        if cancel() {
            return Err(Error::Cancelled);
        }
        if state.banned[value as usize] || !state.in_clauses(layout.column(value)) {
            continue;
        }
        let settled = state.trail.len();
        state.choose(value);
        let possible = state.propagate(settled);
        if possible {
            for &other in &state.trail[settled..] {
                conflicts.add(value, other);
            }
        }
        state.undo(settled);
        if !possible {
            state.ban(value);
            state.propagate(settled);
        }
    }
    conflicts.kill(&state.trail);
    Ok(conflicts)
}

struct Propagator<'a> {
    formula: &'a Formula,
    clauses_with: Lists<u32>,
    banned: bitvec::vec::BitVec,
    /// For each column, how many of its values are not banned.
    left: Vec<u32>,
    /// For each column, the sum of those values: the value itself once one is left.
    sum_left: Vec<u32>,
    /// The banned values, in order.
    trail: Vec<u32>,
    contradiction: bool,
}

impl<'a> Propagator<'a> {
    fn new(formula: &'a Formula) -> Self {
        let layout = &formula.layout;
        let ranges = (0..layout.columns() as u32).map(|column| layout.range(column));
        Self {
            formula,
            clauses_with: formula
                .clauses
                .index_by(2 * layout.values(), |literal| literal.code() as usize),
            banned: bitvec::bitvec![0; layout.values()],
            left: ranges.clone().map(|range| range.len() as u32).collect(),
            sum_left: ranges
                .map(|range| range.fold(0, u32::wrapping_add))
                .collect(),
            trail: Vec::new(),
            contradiction: false,
        }
    }

    fn in_clauses(&self, column: u32) -> bool {
        let range = self.formula.layout.range(column);
        (Literal::is(range.start).code()..Literal::is(range.end).code())
            .any(|code| !self.clauses_with.get(code).is_empty())
    }

    fn ban(&mut self, value: u32) {
        if !self.banned.replace(value as usize, true) {
            let column = self.formula.layout.column(value) as usize;
            self.left[column] -= 1;
            self.sum_left[column] = self.sum_left[column].wrapping_sub(value);
            self.contradiction |= self.left[column] == 0;
            self.trail.push(value);
        }
    }

    fn choose(&mut self, value: u32) {
        let layout = &self.formula.layout;
        for other in layout
            .range(layout.column(value))
            .filter(|&other| other != value)
        {
            self.ban(other);
        }
    }

    fn undo(&mut self, length: usize) {
        for value in self.trail.drain(length..) {
            let column = self.formula.layout.column(value) as usize;
            self.banned.set(value as usize, false);
            self.left[column] += 1;
            self.sum_left[column] = self.sum_left[column].wrapping_add(value);
        }
        self.contradiction = false;
    }

    /// Draws the consequences of the trail from `next` on; `false` on a contradiction.
    fn propagate(&mut self, mut next: usize) -> bool {
        let formula = self.formula;
        while next < self.trail.len() && !self.contradiction {
            let value = self.trail[next];
            next += 1;
            let column = formula.layout.column(value);
            // Of a run of bans in one column, only the last need report the value that is left.
            let last_of_run = self
                .trail
                .get(next)
                .is_none_or(|&other| formula.layout.column(other) != column);
            let chosen = (last_of_run && self.left[column as usize] == 1)
                .then(|| Literal::is_not(self.sum_left[column as usize]));
            for falsified in [Literal::is(value)].into_iter().chain(chosen) {
                for position in 0..self.clauses_with.get(falsified.code()).len() {
                    let clause = self.clauses_with.get(falsified.code())[position];
                    self.visit(formula.clauses.get(clause));
                }
            }
        }
        !self.contradiction
    }

    /// If only one column can still satisfy the clause, makes it do so.
    fn visit(&mut self, clause: &[Literal]) {
        let layout = &self.formula.layout;
        let mut open: Option<Literal> = None;
        for &literal in clause {
            let column = layout.column(literal.value());
            let banned = self.banned[literal.value() as usize];
            if banned || self.left[column as usize] == 1 {
                if banned == literal.is_negative() {
                    return;
                }
            } else if open
                .replace(literal)
                .is_some_and(|other| layout.column(other.value()) != column)
            {
                return;
            }
        }
        match open {
            None => self.contradiction = true,
            Some(literal) if literal.is_negative() => self.ban(literal.value()),
            Some(literal) => {
                for value in layout.range(layout.column(literal.value())) {
                    if clause.binary_search(&Literal::is(value)).is_err() {
                        self.ban(value);
                    }
                }
            }
        }
    }
}
