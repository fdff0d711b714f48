//! A model as Boolean clauses.
//!
//! The assignments to the *counted* variables that the others can extend to a solution match the
//! model's configurations one to one. Every change to a [`Cnf`] keeps that so.

use std::ops::Not;

use crate::lists::Lists;
use crate::logic::formula::Formula;

/// Longer clauses are cut into pieces. Pieces hide that clauses share literals, so this is high.
const LONGEST_CLAUSE: usize = 400;
/// The literals of a piece: few enough to decide one by one, enough to keep the tree flat.
const PIECE: usize = 16;
/// The variables past which a column is wide; it has about half as many values.
const WIDE_COLUMN: usize = 64;

/// A variable or its negation.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Lit(pub u32);

impl Lit {
    /// Variable 0 is true in every solution.
    pub const TRUE: Self = Self(1);
    pub const FALSE: Self = Self(0);

    #[inline(always)]
    pub fn new(variable: u32, truth: bool) -> Self {
        Self(variable << 1 | u32::from(truth))
    }

    #[inline(always)]
    pub fn variable(self) -> usize {
        (self.0 >> 1) as usize
    }

    #[inline(always)]
    pub fn is_positive(self) -> bool {
        self.0 & 1 == 1
    }

    /// A dense number, below twice the number of variables.
    #[inline(always)]
    pub fn code(self) -> usize {
        self.0 as usize
    }
}

impl Not for Lit {
    type Output = Self;

    #[inline(always)]
    fn not(self) -> Self {
        Self(self.0 ^ 1)
    }
}

/// A satisfiable formula.
pub(super) struct Cnf {
    /// Each is sorted, and names neither variable 0 nor any variable twice.
    pub clauses: Lists<Lit>,
    /// By variable.
    pub counted: Vec<bool>,
    /// By variable: the first of the variables that spell one column's value. They are numbered
    /// consecutively, each before those that refine it.
    pub leaders: Vec<u32>,
    /// For each parameter, the literal of each value. Empty for a hidden parameter.
    pub literals: Vec<Vec<Lit>>,
}

impl Cnf {
    /// `counted` says which of the first columns are counted.
    pub fn new(formula: &Formula, counted: &[bool]) -> Self {
        let mut cnf = Self {
            clauses: Lists::default(),
            counted: vec![true],
            leaders: vec![0],
            literals: vec![Vec::new(); counted.len()],
        };
        let mut of_value = Vec::with_capacity(formula.layout.values());
        for column in 0..formula.layout.columns() {
            let counted = counted.get(column) == Some(&true);
            let values = cnf.choice(formula.layout.size(column as u32), counted);
            of_value.extend_from_slice(&values);
            if counted {
                cnf.literals[column] = values;
            }
        }
        for clause in formula.clauses.iter() {
            cnf.add(clause.iter().map(|literal| {
                let held = of_value[literal.value() as usize];
                if literal.is_negative() { !held } else { held }
            }));
        }
        cnf
    }

    pub fn variables(&self) -> usize {
        self.counted.len()
    }

    /// Whether the variable is one of several that spell a column's value.
    pub fn is_digit(&self, variable: usize) -> bool {
        let leader = self.leaders[variable];
        self.leaders.get(leader as usize + 1) == Some(&leader)
    }

    /// Whether the variable is one of very many that spell a column's value. Assuming it may set
    /// them all, so trying each in turn takes quadratic time.
    pub fn is_of_wide_column(&self, variable: usize) -> bool {
        let leader = self.leaders[variable];
        self.leaders.get(leader as usize + WIDE_COLUMN) == Some(&leader)
    }

    /// Whether a clause speaks only of one wide column.
    pub fn is_within_wide_column(&self, clause: &[Lit]) -> bool {
        let [first, .., last] = clause else {
            return false;
        };
        self.is_of_wide_column(first.variable())
            && self.leaders[first.variable()] == self.leaders[last.variable()]
    }

    /// The variables that occur in a clause, ascending.
    pub fn constrained(&self) -> Vec<u32> {
        let occurrences = self.occurrences();
        let variables = 0..self.variables() as u32;
        variables
            .filter(|&it| occurrences[it as usize] > 0)
            .collect()
    }

    /// For each variable, in how many clauses it occurs.
    pub fn occurrences(&self) -> Vec<u32> {
        let mut counts = vec![0; self.variables()];
        for literal in self.clauses.iter().flatten() {
            counts[literal.variable()] += 1;
        }
        counts
    }

    fn fresh(&mut self, counted: bool) -> Lit {
        self.leaders.push(self.counted.len() as u32);
        self.counted.push(counted);
        Lit::new(self.counted.len() as u32 - 1, true)
    }

    pub fn add(&mut self, clause: impl IntoIterator<Item = Lit>) {
        let mut clause: smallvec::SmallVec<[Lit; 16]> = clause.into_iter().collect();
        clause.retain(|literal| *literal != Lit::FALSE);
        clause.sort_unstable();
        clause.dedup();
        let always_holds =
            clause.first() == Some(&Lit::TRUE) || clause.windows(2).any(|pair| pair[0] == !pair[1]);
        if !always_holds {
            self.clauses.push(&clause);
        }
    }

    /// So many literals, of which exactly one holds.
    ///
    /// They are the leaves of a balanced tree in which a node holds if a leaf below it does. The
    /// leaves fix all nodes, and the tree takes linear space and falls apart when it is decided.
    fn choice(&mut self, size: usize, counted: bool) -> Vec<Lit> {
        let mut leaves = Vec::with_capacity(size);
        let leader = self.variables();
        let mut open = vec![(Lit::TRUE, size)];
        while let Some((node, size)) = open.pop() {
            if size == 1 {
                leaves.push(node);
                continue;
            }
            let right = self.fresh(counted);
            let left = if node == Lit::TRUE {
                !right
            } else {
                self.fresh(counted)
            };
            self.define_any(node, &[left, right]);
            self.add([!left, !right]);
            open.extend([(right, size - size / 2), (left, size / 2)]);
        }
        self.leaders[leader..].fill(leader as u32);
        leaves
    }

    /// Makes `whole` hold exactly when one of the parts does.
    fn define_any(&mut self, whole: Lit, parts: &[Lit]) {
        self.add(parts.iter().copied().chain([!whole]));
        for &part in parts {
            self.add([!part, whole]);
        }
    }

    /// Replaces each variable by a literal that it equals in every solution.
    pub fn substitute(&mut self, equal: &[Lit]) {
        let image = |literal: Lit| {
            let image = equal[literal.variable()];
            if literal.is_positive() { image } else { !image }
        };
        for clause in std::mem::take(&mut self.clauses).iter() {
            self.add(clause.iter().copied().map(image));
        }
        for literal in self.literals.iter_mut().flatten() {
            *literal = image(*literal);
        }
        let was_counted = std::mem::replace(&mut self.counted, vec![false; equal.len()]);
        for (image, counted) in equal.iter().zip(was_counted) {
            self.counted[image.variable()] |= counted;
        }
    }

    /// Turns each long clause into a tree of short ones. Deciding its literals one by one would
    /// take quadratic time and space.
    pub fn split_long_clauses(&mut self) {
        for clause in std::mem::take(&mut self.clauses).iter() {
            let mut clause = clause.to_vec();
            while clause.len() > LONGEST_CLAUSE {
                let pieces = clause.chunks(PIECE).map(|parts| {
                    let counted = parts.iter().all(|part| self.counted[part.variable()]);
                    let whole = self.fresh(counted);
                    self.define_any(whole, parts);
                    whole
                });
                clause = pieces.collect();
            }
            self.add(clause);
        }
    }
}
