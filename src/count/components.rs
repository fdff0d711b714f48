//! Splits what is left of a formula into parts that share no variable.
//!
//! Only given clauses link variables; learned ones would link everything. Propagation is complete
//! when a split starts, so a clause that is not satisfied has two open literals or more.

use std::cmp::Reverse;

use super::cache::Key;
use super::cnf::{Cnf, Lit};
use super::engine::Engine;
use crate::lists::Lists;

/// Open variables, with the unsatisfied clauses that link them.
#[derive(Default)]
pub(super) struct Component {
    /// Ascending.
    pub variables: Vec<u32>,
    /// The variables, and the clauses that have lost a literal. The other clauses are all those
    /// that lie wholly within the variables.
    pub key: Key,
    /// The counted variable to decide first, if there is any.
    pub pivot: Option<u32>,
}

impl Component {
    pub fn bytes(&self) -> usize {
        size_of::<Self>() + size_of_val(&self.variables[..]) + self.key.bytes()
    }
}

/// The label of a variable that is assigned, or outside the split.
const CLOSED: u32 = u32::MAX;
/// The label of an open variable that no component has reached yet.
const UNREACHED: u32 = u32::MAX - 1;

pub(super) struct Splitter<'a> {
    cnf: &'a Cnf,
    /// For each variable, the others in its clauses of two literals.
    partners: Lists<u32>,
    /// For each variable, its longer clauses.
    long_clauses: Lists<u32>,
    /// For each literal, all its clauses.
    clauses_with: Lists<u32>,
    /// For each clause, the last split that met it, and the literal that last satisfied it.
    visits: Vec<(u64, Lit)>,
    splits: u64,
    /// By variable: the position of its component. [`CLOSED`] between splits.
    labels: Vec<u32>,
    /// By variable: its unsatisfied clauses in this split.
    occurrences: Vec<u32>,
    /// By variable: its depth in the tree decomposition.
    depths: Vec<u32>,
    reached: Vec<u32>,
    shortened: Vec<u32>,
}

impl<'a> Splitter<'a> {
    pub fn new(cnf: &'a Cnf, depths: Vec<u32>) -> Self {
        let (mut partners, mut long_clauses) = (Lists::default(), Lists::default());
        let by_variable = cnf.clauses.index_by(cnf.variables(), Lit::variable);
        for (variable, clauses) in by_variable.iter().enumerate() {
            let (short, long): (Vec<u32>, Vec<u32>) =
                (clauses.iter()).partition(|&&clause| cnf.clauses.get(clause).len() == 2);
            let others = short.iter().flat_map(|&clause| cnf.clauses.get(clause));
            let others = others.map(|it| it.variable() as u32);
            partners.push(
                &others
                    .filter(|&it| it as usize != variable)
                    .collect::<Vec<_>>(),
            );
            long_clauses.push(&long);
        }
        Self {
            cnf,
            partners,
            long_clauses,
            clauses_with: cnf.clauses.index_by(2 * cnf.variables(), Lit::code),
            visits: vec![(0, Lit::FALSE); cnf.clauses.len()],
            splits: 0,
            labels: vec![CLOSED; cnf.variables()],
            occurrences: vec![0; cnf.variables()],
            depths,
            reached: Vec::new(),
            shortened: Vec::new(),
        }
    }

    /// Whether some unsatisfied clause holds this literal.
    pub fn is_wanted(&self, literal: Lit, engine: &mut Engine) -> bool {
        let clauses = self.clauses_with.get(literal.0);
        engine.meter.add(10 * clauses.len());
        let is_satisfied = |clause| {
            self.cnf
                .clauses
                .get(clause)
                .iter()
                .any(|&it| engine.is_true(it))
        };
        !clauses.iter().copied().all(is_satisfied)
    }

    /// The components among these variables. Open variables in no clause go to `free`.
    pub fn split(
        &mut self,
        variables: &[u32],
        engine: &mut Engine,
        mut free: impl FnMut(u32),
    ) -> Vec<Component> {
        self.splits += 1;
        for &variable in variables {
            if engine.assigned(variable).is_none() {
                self.labels[variable as usize] = UNREACHED;
                self.occurrences[variable as usize] = 0;
            }
        }
        let mut parts: Vec<(Vec<u32>, Vec<u32>)> = Vec::new();
        for &variable in variables {
            if self.labels[variable as usize] == UNREACHED {
                let work = self.reach(variable, parts.len() as u32, engine);
                engine.meter.add(work);
                if self.reached.len() == 1 {
                    self.labels[variable as usize] = CLOSED;
                    free(variable);
                } else {
                    self.shortened.sort_unstable();
                    parts.push((
                        Vec::with_capacity(self.reached.len()),
                        self.shortened.clone(),
                    ));
                }
            }
            let label = std::mem::replace(&mut self.labels[variable as usize], CLOSED);
            if label != CLOSED {
                parts[label as usize].0.push(variable);
            }
        }
        engine.meter.add(10 * variables.len());
        let components = parts.into_iter().map(|(variables, shortened)| {
            let counted = variables
                .iter()
                .filter(|&&it| self.cnf.counted[it as usize]);
            Component {
                pivot: counted.max_by_key(|&&it| self.merit(it as usize)).copied(),
                key: Key::new([&variables, &shortened]),
                variables,
            }
        });
        components.collect()
    }

    /// How good a pivot is: nearest to the root, then in the most clauses. Many-valued columns are
    /// spelt out one at a time and in a fixed order, or every subset of values would be a state.
    fn merit(&self, variable: usize) -> impl Ord + use<> {
        let digit = self.cnf.is_digit(variable).then_some(Reverse(variable));
        (
            Reverse(self.depths[variable]),
            digit,
            self.occurrences[variable],
        )
    }

    /// Labels all that is linked to `start`, counts its clauses, and gives the work that this took.
    fn reach(&mut self, start: u32, label: u32, engine: &Engine) -> usize {
        self.shortened.clear();
        self.reached.clear();
        self.reached.push(start);
        self.labels[start as usize] = label;
        let (mut next, mut work) = (0, 0);
        while let Some(&variable) = self.reached.get(next) {
            next += 1;
            let mut meet = |other: usize| {
                let old = self.labels[other];
                if old == UNREACHED {
                    self.labels[other] = label;
                    self.reached.push(other as u32);
                }
                old != CLOSED
            };
            let partners = self.partners.get(variable);
            let open = partners.iter().filter(|&&it| meet(it as usize)).count();
            self.occurrences[variable as usize] += open as u32;
            let clauses = self.long_clauses.get(variable);
            work += 2 * (partners.len() + clauses.len());
            for &clause in clauses {
                let (split, satisfier) = &mut self.visits[clause as usize];
                if std::mem::replace(split, self.splits) == self.splits
                    || engine.is_true(*satisfier)
                {
                    continue;
                }
                let literals = self.cnf.clauses.get(clause);
                work += 3 * literals.len();
                if let Some(&literal) = literals.iter().find(|&&it| engine.is_true(it)) {
                    *satisfier = literal;
                    continue;
                }
                let mut is_whole = true;
                for literal in literals {
                    is_whole &= meet(literal.variable());
                    let count = &mut self.occurrences[literal.variable()];
                    *count = count.wrapping_add(1);
                }
                if !is_whole {
                    self.shortened.push(clause);
                }
            }
        }
        work
    }
}
