//! Conflicts between values that unit propagation alone can see.
//!
//! Each clause over several columns watches two literals of different columns. Once propagation is
//! done, a watched literal is false only if the clause is sure to hold: a literal is true, or a
//! column has no value left but those that satisfy it. Taking bans back keeps that so.

use super::Cancel;
use super::formula::{Formula, Literal};
use super::pairs::Conflicts;
use crate::bits::Bits;
use crate::error::{Error, Result};

/// Propagates each value of a satisfiable formula in turn and records what it rules out.
pub(crate) fn probe(formula: &Formula, cancel: Cancel<'_>) -> Result<Conflicts> {
    let layout = &formula.layout;
    let mut state = Propagator::new(formula);
    let mut conflicts = Conflicts::new(formula, &state.trail);
    let named = formula.named_columns();
    for value in named.ones().flat_map(|column| layout.range(column)) {
        if cancel() {
            return Err(Error::Cancelled);
        }
        if state.banned[value as usize] {
            continue;
        }
        let settled = state.trail.len();
        state.keep_only(layout.column(value), &[Literal::is(value)]);
        let past_siblings = state.trail.len();
        let possible = state.propagate(settled);
        if possible {
            for &other in &state.trail[past_siblings..] {
                conflicts.add(value, other);
            }
        }
        state.undo(settled);
        if !possible {
            state.ban(value);
            state.propagate(settled);
        }
    }
    conflicts.mark_dead(&state.trail);
    Ok(conflicts)
}

#[derive(Clone, Copy)]
struct Watch {
    clause: u32,
    /// Another of its literals. While that is true, the clause need not be read.
    blocker: Literal,
}

struct Propagator<'a> {
    formula: &'a Formula,
    /// By literal.
    watches: Vec<Vec<Watch>>,
    /// By clause.
    watched: Vec<[Literal; 2]>,
    banned: Vec<bool>,
    /// For each column, how many of its values are not banned.
    left: Vec<u32>,
    /// For each column, the sum of those values: the value itself once one is left.
    sum_left: Vec<u32>,
    /// The banned values, in order.
    trail: Vec<u32>,
    contradiction: bool,
}

impl<'a> Propagator<'a> {
    /// With the consequences of the clauses over one column drawn.
    fn new(formula: &'a Formula) -> Self {
        let layout = &formula.layout;
        let ranges = (0..layout.columns() as u32).map(|column| layout.range(column));
        let mut state = Self {
            formula,
            watches: vec![Vec::new(); 2 * layout.values()],
            watched: vec![[Literal::is(0); 2]; formula.clauses.len()],
            banned: vec![false; layout.values()],
            left: ranges.clone().map(|range| range.len() as u32).collect(),
            sum_left: ranges
                .map(|range| range.fold(0, u32::wrapping_add))
                .collect(),
            trail: Vec::new(),
            contradiction: false,
        };
        for (clause, literals) in (0..).zip(formula.clauses.iter()) {
            let (Some(&first), Some(&last)) = (literals.first(), literals.last()) else {
                continue;
            };
            if state.column(first) == state.column(last) {
                state.keep_only(state.column(first), literals);
                continue;
            }
            state.watched[clause as usize] = [first, last];
            for (literal, blocker) in [(first, last), (last, first)] {
                state.watches[literal.code() as usize].push(Watch { clause, blocker });
            }
        }
        state.propagate(0);
        state
    }

    fn column(&self, literal: Literal) -> u32 {
        self.formula.layout.column(literal.value())
    }

    /// Whether the literal is known to have this truth.
    #[inline(always)]
    fn is(&self, truth: bool, literal: Literal) -> bool {
        let is_banned = self.banned[literal.value() as usize];
        if truth == literal.is_negative() {
            is_banned
        } else {
            !is_banned && self.left[self.column(literal) as usize] == 1
        }
    }

    fn ban(&mut self, value: u32) {
        if !std::mem::replace(&mut self.banned[value as usize], true) {
            let column = self.formula.layout.column(value) as usize;
            self.left[column] -= 1;
            self.sum_left[column] = self.sum_left[column].wrapping_sub(value);
            self.contradiction |= self.left[column] == 0;
            self.trail.push(value);
        }
    }

    /// Bans the values of a column that do not satisfy the clause.
    fn keep_only(&mut self, column: u32, clause: &[Literal]) {
        let layout = &self.formula.layout;
        for value in layout.falsifiers(layout.literals_on(column, clause)) {
            self.ban(value);
        }
    }

    fn undo(&mut self, length: usize) {
        for value in self.trail.drain(length..) {
            let column = self.formula.layout.column(value) as usize;
            self.banned[value as usize] = false;
            self.left[column] += 1;
            self.sum_left[column] = self.sum_left[column].wrapping_add(value);
        }
        self.contradiction = false;
    }

    /// Draws the consequences of the trail from `next` on; `false` on a contradiction.
    fn propagate(&mut self, mut next: usize) -> bool {
        let layout = &self.formula.layout;
        while next < self.trail.len() && !self.contradiction {
            let value = self.trail[next];
            next += 1;
            let column = layout.column(value);
            // Of a run of bans in one column, only the last need report the value that is left.
            let following = self.trail.get(next);
            let ends_run = following.is_none_or(|&other| layout.column(other) != column);
            self.visit_watches(Literal::is(value));
            if ends_run && self.left[column as usize] == 1 {
                self.visit_watches(Literal::is_not(self.sum_left[column as usize]));
            }
        }
        !self.contradiction
    }

    fn visit_watches(&mut self, falsified: Literal) {
        let mut watches = std::mem::take(&mut self.watches[falsified.code() as usize]);
        watches.retain_mut(|watch| {
            self.is(true, watch.blocker) || self.contradiction || self.stays(watch, falsified)
        });
        self.watches[falsified.code() as usize] = watches;
    }

    /// A literal outside this column that is not false.
    fn open_literal(&self, mut clause: &[Literal], avoided: u32) -> Option<Literal> {
        while let Some(&first) = clause.first() {
            let column = self.column(first);
            let is_alone = clause
                .get(1)
                .is_none_or(|&next| self.column(next) != column);
            let mut run = if is_alone {
                &clause[..1]
            } else {
                self.formula.layout.literals_on(column, clause)
            };
            clause = &clause[run.len()..];
            // A range may have thousands of literals, and a decided column makes only one true.
            if !is_alone && self.left[column as usize] == 1 {
                let held = Literal::is(self.sum_left[column as usize]);
                run = run.binary_search(&held).map_or(&[], |at| &run[at..=at]);
            }
            if column != avoided
                && let Some(&open) = run.iter().find(|&&it| !self.is(false, it))
            {
                return Some(open);
            }
        }
        None
    }

    /// Moves a watch to a literal that is not false, or else makes the other watch's column
    /// satisfy the clause.
    fn stays(&mut self, watch: &mut Watch, falsified: Literal) -> bool {
        let [first, second] = self.watched[watch.clause as usize];
        let other = if first == falsified { second } else { first };
        watch.blocker = other;
        if self.is(true, other) {
            return true;
        }
        let (clause, column) = (self.formula.clauses.get(watch.clause), self.column(other));
        let Some(next) = self.open_literal(clause, column) else {
            self.keep_only(column, clause);
            return true;
        };
        self.watched[watch.clause as usize] = [next, other];
        self.watches[next.code() as usize].push(*watch);
        false
    }
}
