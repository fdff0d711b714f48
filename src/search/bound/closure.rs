//! What values force together although none of them does alone.
//!
//! The table of conflicts already has the consequences of each single value, so only the long
//! clauses are visited, and only for what the second and later values newly ban.

use crate::bits::Bits;
use crate::logic::formula::Literal;
use crate::logic::{Rules, Tuple};

/// Unit propagation on bit sets.
pub(super) struct Closure<'a> {
    rules: &'a Rules,
    banned: Vec<u64>,
    /// The banned values whose clauses have been visited.
    visited: Vec<u64>,
    /// The values that are known to be all that is left of their column.
    held: Vec<u64>,
}

impl<'a> Closure<'a> {
    pub fn new(rules: &'a Rules) -> Self {
        let empty = vec![0; rules.layout.values().div_ceil(64)];
        Self {
            rules,
            banned: empty.clone(),
            visited: empty.clone(),
            held: empty,
        }
    }

    /// Adds to a demand the forced values that bring conflicts of their own. Returns the work.
    pub fn extend(&mut self, demand: &mut Tuple) -> u64 {
        let rules = self.rules;
        let Some(&first) = demand.first() else {
            return 0;
        };
        let words = self.banned.len();
        rules.conflicts.of_all(demand, &mut self.banned);
        self.visited.copy_from_slice(rules.conflicts.of(first));
        self.held.fill(0);
        let mut work = 0;
        let mut fresh = Vec::new();
        loop {
            let news = self.banned.iter().zip(&self.visited);
            fresh.clear();
            fresh.extend(crate::bits::ones_of(news.map(|(all, old)| all & !old)));
            self.visited.copy_from_slice(&self.banned);
            work += (20 + words + 8 * fresh.len()) as u64;
            if fresh.is_empty() {
                return work + (demand.len() * words / 2) as u64;
            }
            let column = |value: &u32| rules.layout.column(*value);
            for run in fresh.chunk_by(|left, right| column(left) == column(right)) {
                let only = self.only_value(column(&run[0]));
                if let Some(only) = only {
                    self.held.add(only);
                    if rules.layout.opposite(only).is_none() {
                        self.force(only, demand);
                    }
                }
                for &value in run {
                    for clause in rules.threatened(value, only.unwrap_or(value)) {
                        work += 12;
                        self.visit(rules.long_clauses().get(clause), demand);
                    }
                }
            }
        }
    }

    fn only_value(&self, column: u32) -> Option<u32> {
        let range = self.rules.layout.range(column);
        let mut left = range.filter(|&value| !self.banned.has(value));
        left.next().filter(|_| left.next().is_none())
    }

    fn visit(&mut self, clause: &[Literal], demand: &mut Tuple) {
        let is_false = |literal: &Literal| {
            let value = literal.value();
            if literal.is_negative() {
                self.held.has(value) || demand.contains(&value)
            } else {
                self.banned.has(value)
            }
        };
        let mut open = clause.iter().filter(|literal| !is_false(literal));
        match (open.next(), open.next()) {
            (Some(only), None) if only.is_negative() => self.banned.add(only.value()),
            (Some(only), None) => self.force(only.value(), demand),
            _ => {}
        }
    }

    fn force(&mut self, value: u32, demand: &mut Tuple) {
        let opposite = self.rules.layout.opposite(value);
        if opposite.is_some_and(|other| self.banned.has(other)) {
            return;
        }
        let conflicts = self.rules.conflicts.of(value);
        let mut words = conflicts.iter().zip(&self.banned);
        if words.any(|(new, old)| new & !old != 0) {
            self.banned.add_all(conflicts);
            demand.push(value);
        }
    }
}
