//! A model as a formula, for the solver and for counters that read no models.
//!
//! There is a variable for each value, and a clause for each false line of a rule's truth table.
//! That is wasteful, and plainly right.

use std::collections::BTreeSet;

use super::Model;
use crate::cnf::Cnf;
use crate::fuzz::formulas::at_most_one;

impl Model {
    /// For each parameter, the variable of each value and of the blank.
    pub fn variables(&self) -> Vec<Vec<i32>> {
        let mut numbers = 1..;
        let states = self.parameters.iter().map(super::Parameter::states);
        (states.map(|states| numbers.by_ref().take(states).collect())).collect()
    }

    /// Its assignments, projected, are the valid rows.
    pub fn formula(&self) -> Cnf {
        let variables = self.variables();
        let (mut clauses, mut invalid) = (variables.clone(), Vec::new());
        for (parameter, own) in self.parameters.iter().zip(&variables) {
            clauses.extend(at_most_one(own));
            invalid.extend(&own[parameter.size - parameter.invalid..parameter.size]);
        }
        clauses.extend(at_most_one(&invalid));
        let mut ban_unless = |scope: BTreeSet<usize>, holds: &dyn Fn(&[usize]) -> bool| {
            let mut row = vec![0; variables.len()];
            for mut number in 0..self.rows_of(scope.iter().copied()) {
                for &at in &scope {
                    (row[at], number) =
                        (number % variables[at].len(), number / variables[at].len());
                }
                if !holds(&row) {
                    clauses.push(scope.iter().map(|&at| -variables[at][row[at]]).collect());
                }
            }
        };
        for rule in &self.rules {
            ban_unless(rule.scope(), &|row| rule.holds(row, &self.parameters));
        }
        for (at, condition) in self.conditions() {
            let scope = &condition.scope() | &BTreeSet::from([at]);
            ban_unless(scope, &|row| self.meets_condition(at, row));
        }
        Cnf {
            variables: variables.iter().map(Vec::len).sum::<usize>() as i32,
            clauses,
            shown: Some(variables[..self.columns].concat().into_iter().collect()),
            ..Cnf::default()
        }
    }
}

#[cfg(test)]
mod tests {
    use rand::{RngExt, SeedableRng};

    use crate::cnf::Solver;
    use crate::fuzz::model::random;
    use crate::support::Rng;

    #[test]
    fn the_formula_allows_exactly_the_valid_rows() {
        let (rng, mut answers) = (&mut Rng::seed_from_u64(1), [0, 0]);
        for _ in 0..40 {
            let model = random::small(rng);
            let (mut solver, variables) = (Solver::new(&model.formula()), model.variables());
            for _ in 0..30 {
                let row: Vec<_> = variables
                    .iter()
                    .map(|it| rng.random_range(0..it.len()))
                    .collect();
                let literals: Vec<_> = variables.iter().zip(&row).map(|(it, &at)| it[at]).collect();
                assert_eq!(solver.allows(&literals), model.allows(&row), "{model}");
                answers[usize::from(model.allows(&row))] += 1;
            }
        }
        assert!(answers.iter().all(|&count| count > 100), "{answers:?}");
    }
}
