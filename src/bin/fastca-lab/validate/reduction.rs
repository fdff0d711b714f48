//! From a formula to a model, and from its rows back to assignments.
//!
//! Each clause is a parameter whose value says which of its literals is true, and no two values
//! may be opposite literals. So some valid row holds given values exactly when some satisfying
//! assignment makes their literals true.

use std::collections::{BTreeMap, BTreeSet};

use fastca::model::{Expr, Parameter, Rule};
use fastca::{Model, Suite};

use crate::cnf::{Cnf, Solver};

pub fn model(cnf: &Cnf) -> Model {
    let mut model = Model::default();
    let mut rules = Vec::new();
    let mut uses: BTreeMap<i32, Vec<Expr>> = BTreeMap::new();
    for (at, clause) in cnf.clauses.iter().enumerate() {
        // A parameter needs a value even if its clause has no literal.
        let values = (1..=clause.len().max(1)).map(|position| position.to_string());
        (model.parameters).push(Parameter::new(format!("c{}", at + 1), values));
        rules.extend(clause.is_empty().then(|| Expr::constant(false)));
        for (value, &literal) in (0..).zip(clause) {
            let own = Expr::Is(at, value);
            let opposites = uses.get(&-literal).into_iter().flatten();
            rules.extend(opposites.map(|other| own.clone().implies(!other.clone())));
            uses.entry(literal).or_default().push(own);
        }
    }
    // Pairs need two parameters.
    for at in cnf.clauses.len()..2 {
        (model.parameters).push(Parameter::new(format!("c{}", at + 1), ["1"]));
    }
    (model.rules).extend(rules.into_iter().map(|expr| Rule { expr, place: None }));
    model
}

/// Checks that each row decodes to a satisfying assignment, and that no possible pair is missing.
pub fn check(cnf: &Cnf, suite: &Suite) -> Result<(), String> {
    if suite.rows.is_empty() {
        return Err("the array has no row".into());
    }
    for (number, row) in (1..).zip(&suite.rows) {
        let chosen = cnf.clauses.iter().zip(row);
        let chosen = chosen.filter_map(|(clause, &value)| clause.get(value as usize));
        let true_variables: BTreeSet<i32> = chosen.clone().copied().filter(|&it| it > 0).collect();
        let is_true = |literal: &i32| true_variables.contains(&literal.abs()) == (*literal > 0);
        if chosen.filter(|literal| is_true(literal)).count() < cnf.clauses.len() {
            return Err(format!("row {number} is no satisfying assignment"));
        }
    }
    let (mut solver, mut known) = (Solver::new(cnf), BTreeMap::new());
    for (right, later) in cnf.clauses.iter().enumerate() {
        for (left, earlier) in cnf.clauses[..right].iter().enumerate() {
            let mut is_held = vec![false; earlier.len() * later.len()];
            for row in &suite.rows {
                is_held[row[left] as usize * later.len() + row[right] as usize] = true;
            }
            for gap in (0..is_held.len()).filter(|&at| !is_held[at]) {
                let pair = [earlier[gap / later.len()], later[gap % later.len()]];
                if *known.entry(pair).or_insert_with(|| solver.allows(&pair)) {
                    let clauses = [left + 1, right + 1];
                    return Err(format!("no row takes {pair:?} from clauses {clauses:?}"));
                }
            }
        }
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn opposite_literals_and_missing_pairs_are_caught() {
        let cnf = Cnf::parse("1 2 0 -1 2 0").unwrap();
        let judge = |rows: &[[u32; 2]]| {
            let rows = rows.iter().map(Vec::from).collect();
            check(&cnf, &Suite { rows })
        };
        assert_eq!(judge(&[[0, 1], [1, 0], [1, 1]]), Ok(()));
        assert!(judge(&[[0, 1], [0, 0]]).unwrap_err().starts_with("row 2"));
        assert!(judge(&[[0, 1], [1, 0]]).unwrap_err().contains("[2, 2]"));
    }
}
