//! CNF formulas, with a reader and a solver that owe nothing to the library.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use batsat::{BasicSolver, Lit, SolverInterface, lbool};
use rand::RngExt;

use crate::ratio::Ratio;
use crate::support::Rng;

const MAX_VARIABLES: u32 = 1_000_000;

/// A formula and what is to be counted in it. Variables are numbered from 1.
#[derive(Clone, Debug, Default)]
pub struct Cnf {
    pub variables: i32,
    pub clauses: Vec<Vec<i32>>,
    /// The projection, if there is one.
    pub shown: Option<BTreeSet<i32>>,
    /// By literal, as written. A variable has two weights or none.
    pub weights: BTreeMap<i32, String>,
}

impl Cnf {
    /// Clauses of `width` different variables, all equally likely.
    pub fn random(variables: i32, clauses: usize, width: usize, rng: &mut Rng) -> Self {
        let clause = |_| {
            let count = variables as usize;
            let chosen = rand::seq::index::sample(rng, count, width.min(count));
            (chosen.iter().map(|at| signed(at as i32 + 1, rng))).collect()
        };
        Self {
            variables,
            clauses: (0..clauses).map(clause).collect(),
            ..Self::default()
        }
    }

    pub fn parse(text: &str) -> Result<Self, String> {
        let (mut cnf, mut clause, mut kind) = (Self::default(), Vec::new(), None);
        let text = text.replace("\r\n", "\n");
        for (number, line) in (1..).zip(text.split(['\n', '\r'])) {
            let words: Vec<&str> = line.split_whitespace().collect();
            match words[..] {
                [first, ..] if first.starts_with('%') => break,
                ["c", "t", name @ ("mc" | "wmc" | "pmc" | "pwmc" | "wpmc")] => kind = Some(name),
                _ => (cnf.read_line(&words, &mut clause))
                    .map_err(|cause| format!("line {number}: {cause}"))?,
            }
        }
        if !clause.is_empty() {
            return Err("the last clause is not ended by 0".into());
        }
        if cnf.variables == 0 && cnf.clauses.is_empty() {
            return Err("there is no variable and no clause".into());
        }
        if kind.is_some_and(|name| !name.contains('p')) {
            cnf.shown = None;
        }
        if kind.is_some_and(|name| !name.contains('w')) {
            cnf.weights.clear();
        }
        match (cnf.weights.keys()).find(|&&literal| !cnf.weights.contains_key(&-literal)) {
            Some(literal) => Err(format!(
                "{literal} has a weight and its opposite none, which counters read differently"
            )),
            None => Ok(cnf),
        }
    }

    fn read_line(&mut self, words: &[&str], clause: &mut Vec<i32>) -> Result<(), String> {
        let is_number = |word: &&str| word.parse::<i32>().is_ok();
        match *words {
            ["p", "cnf", variables, _] => self.literal(variables).map(drop)?,
            ["c", "p", "show", ref listed @ ..] | ["c", "ind", ref listed @ ..]
                if listed.first().is_some_and(is_number) =>
            {
                for word in listed {
                    let variable = self.literal(word)?.abs();
                    (self.shown.get_or_insert_default()).extend((variable > 0).then_some(variable));
                }
            }
            ["c", "p", "weight", literal, weight, ..] | ["c", "p", literal, weight, ..]
                if is_number(&literal) =>
            {
                Ratio::parse(weight).ok_or_else(|| format!("`{weight}` is not a weight"))?;
                let literal = self.literal(literal)?;
                self.weights.insert(literal, weight.to_owned());
            }
            [first, ..] if first.starts_with('c') => {}
            _ => {
                for word in words {
                    match self.literal(word)? {
                        0 => self.clauses.push(std::mem::take(clause)),
                        literal => clause.push(literal),
                    }
                }
            }
        }
        Ok(())
    }

    /// Reads a literal, and makes room for its variable.
    fn literal(&mut self, word: &str) -> Result<i32, String> {
        let literal = word.parse::<i32>().ok();
        let literal = (literal.filter(|it| it.unsigned_abs() <= MAX_VARIABLES))
            .ok_or_else(|| format!("expected a variable up to {MAX_VARIABLES}, found `{word}`"))?;
        self.variables = self.variables.max(literal.abs());
        Ok(literal)
    }

    /// The variables that count, ascending.
    pub fn counted(&self) -> Vec<i32> {
        match &self.shown {
            Some(shown) => shown.iter().copied().collect(),
            None => (1..=self.variables).collect(),
        }
    }

    pub fn weight(&self, literal: i32) -> Ratio {
        let written = self.weights.get(&literal).and_then(|it| Ratio::parse(it));
        written.unwrap_or_else(|| Ratio::new(1, 1))
    }

    /// What stands before `mc` in the type of count, and before `cnf` in the file's extension.
    pub fn prefix(&self) -> &'static str {
        match (self.shown.is_some(), self.weights.is_empty()) {
            (false, true) => "",
            (false, false) => "w",
            (true, true) => "p",
            (true, false) => "pw",
        }
    }
}

impl fmt::Display for Cnf {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "c t {}mc", self.prefix())?;
        writeln!(out, "p cnf {} {}", self.variables, self.clauses.len())?;
        for (literal, weight) in &self.weights {
            writeln!(out, "c p weight {literal} {weight} 0")?;
        }
        let projection = (self.shown.is_some()).then(|| self.counted());
        let projection = projection.iter().map(|shown| ("c p show ", shown));
        for (start, numbers) in projection.chain(self.clauses.iter().map(|it| ("", it))) {
            out.write_str(start)?;
            numbers.iter().try_for_each(|it| write!(out, "{it} "))?;
            writeln!(out, "0")?;
        }
        Ok(())
    }
}

/// The variable or its negation.
pub fn signed(variable: i32, rng: &mut Rng) -> i32 {
    if rng.random() { variable } else { -variable }
}

/// The independent solver, batsat.
pub struct Solver(BasicSolver);

impl Solver {
    pub fn new(cnf: &Cnf) -> Self {
        let mut solver = Self(BasicSolver::default());
        for clause in &cnf.clauses {
            let mut literals = solver.literals(clause);
            solver.0.add_clause_reuse(&mut literals);
        }
        solver
    }

    /// Whether a satisfying assignment makes these literals true.
    pub fn allows(&mut self, literals: &[i32]) -> bool {
        let assumed = self.literals(literals);
        self.0.solve_limited(&assumed) == lbool::TRUE
    }

    fn literals(&mut self, literals: &[i32]) -> Vec<Lit> {
        let own = |&it: &i32| Lit::new(self.0.var_of_int(it.unsigned_abs() - 1), it > 0);
        literals.iter().map(own).collect()
    }
}
