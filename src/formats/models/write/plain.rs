//! Rewrites rules with nothing but values, "not", "and" and "or".

use std::collections::BTreeSet;

use crate::error::{Diagnostic, Result};
use crate::formats::models::condition::Condition;
use crate::model::{Expr, Model, Rule};

/// The most terms that spelling out may make in one model.
const MAX_TERMS: usize = 2_000_000;
/// A comparison on one parameter becomes a list of values, and so many of those cost one term.
const VALUES_PER_TERM: usize = 10;

/// The model's rules, in which only the parts that `keeps` accepts use the rest of the language.
pub fn rules(model: &Model, keeps: &dyn Fn(&Expr) -> bool) -> Result<Vec<Rule>> {
    let mut rewriter = Rewriter {
        model,
        keeps,
        row: vec![0; model.parameters.len()],
        room: MAX_TERMS,
    };
    let rules = model.rules.iter().map(|rule| {
        let place = rule.place.clone();
        let Some(expr) = rewriter.plain(&rule.expr) else {
            let message = format!(
                "this format needs more than {MAX_TERMS} terms for the rules up to this one"
            );
            let help = "write it as dimacs, which needs fewer, or give its parameters fewer values";
            return Err(Diagnostic::new(message).at(place).help(help).into());
        };
        Ok(Rule { expr, place })
    });
    rules.collect()
}

/// The conditions that must each hold for these rules to.
pub fn conjuncts(rules: &[Rule]) -> Vec<&Expr> {
    let mut waiting: Vec<&Expr> = rules.iter().rev().map(|rule| &rule.expr).collect();
    let mut conjuncts = Vec::new();
    while let Some(expr) = waiting.pop() {
        match expr {
            Expr::All(parts) => waiting.extend(parts.iter().rev()),
            other => conjuncts.push(other),
        }
    }
    conjuncts
}

/// Its methods give `None` once the room is used up.
struct Rewriter<'a> {
    model: &'a Model,
    keeps: &'a dyn Fn(&Expr) -> bool,
    row: Vec<u32>,
    room: usize,
}

impl Rewriter<'_> {
    fn plain(&mut self, expr: &Expr) -> Option<Expr> {
        let is_kept = (self.keeps)(expr);
        Some(match expr {
            Expr::Is(..) => expr.clone(),
            Expr::Not(inner) => !self.plain(inner)?,
            Expr::All(parts) => Expr::All(self.each(parts)?),
            Expr::Any(parts) => Expr::Any(self.each(parts)?),
            Expr::Iff(left, right) => {
                let (left, right) = (self.plain(left)?, self.plain(right)?);
                if is_kept {
                    return Some(Expr::Iff(left.into(), right.into()));
                }
                self.spend(size(&left) + size(&right))?;
                Expr::All(vec![
                    left.clone().implies(right.clone()),
                    right.implies(left),
                ])
            }
            Expr::AtMost(most, parts) => {
                let parts = self.each(parts)?;
                self.at_most(*most, &parts)?
            }
            Expr::Compare(..) if is_kept => expr.clone(),
            Expr::Compare(_, left, right) => {
                let mut parameters = BTreeSet::new();
                left.add_parameters(&mut parameters);
                right.add_parameters(&mut parameters);
                let count = |at: &usize| self.model.parameters[*at].values.len();
                parameters.retain(|at| count(at) > 1);
                let cases = parameters
                    .iter()
                    .map(count)
                    .try_fold(1, usize::checked_mul)?;
                let is_list = parameters.len() == 1;
                self.spend(if is_list {
                    cases / VALUES_PER_TERM
                } else {
                    cases
                })?;
                self.cases(expr, &Vec::from_iter(parameters))
            }
        })
    }

    fn each(&mut self, parts: &[Expr]) -> Option<Vec<Expr>> {
        parts.iter().map(|part| self.plain(part)).collect()
    }

    fn spend(&mut self, terms: usize) -> Option<()> {
        self.room = self.room.checked_sub(terms)?;
        Some(())
    }

    /// Of any `most + 1` parts, one is false.
    fn at_most(&mut self, most: usize, parts: &[Expr]) -> Option<Expr> {
        let mut clauses = Vec::new();
        if most < parts.len() {
            let mut chosen: Vec<usize> = (0..=most).collect();
            let slack = parts.len() - chosen.len();
            loop {
                let clause = Expr::Any(chosen.iter().map(|&at| !parts[at].clone()).collect());
                self.spend(size(&clause))?;
                clauses.push(clause);
                let Some(place) = (0..=most).rfind(|&place| chosen[place] < place + slack) else {
                    break;
                };
                let next = chosen[place] + 1;
                chosen.splice(place.., next..=next + most - place);
            }
        }
        Some(Expr::All(clauses))
    }

    /// What a comparison comes to for each value of these parameters, given the row's others.
    fn cases(&mut self, comparison: &Expr, parameters: &[usize]) -> Expr {
        let Some((&first, rest)) = parameters.split_first() else {
            return Expr::constant(comparison.holds(&self.row));
        };
        let count = self.model.parameters[first].values.len();
        let cases = (0..count as u32).map(|value| {
            self.row[first] = value;
            self.cases(comparison, rest)
        });
        let cases: Vec<Expr> = cases.collect();
        let (always, never) = (Expr::constant(true), Expr::constant(false));
        if cases.iter().all(|case| *case == cases[0]) {
            return cases[0].clone();
        } else if rest.is_empty() {
            return Condition::select(first, count, |value| cases[value] == always).finish();
        }
        let binding = (0..).zip(cases).filter(|(_, case)| *case != always);
        let rules = binding.map(|(value, case)| match Expr::Is(first, value) {
            is if case == never => !is,
            is => is.implies(case),
        });
        Expr::All(rules.collect())
    }
}

fn size(expr: &Expr) -> usize {
    1 + match expr {
        Expr::Is(..) | Expr::Compare(..) => 0,
        Expr::Not(inner) => size(inner),
        Expr::Iff(left, right) => size(left) + size(right),
        Expr::All(parts) | Expr::Any(parts) | Expr::AtMost(_, parts) => {
            parts.iter().map(size).sum()
        }
    }
}
