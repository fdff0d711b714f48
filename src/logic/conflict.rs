//! Which rules are to blame when no valid row exists.

use super::Cancel;
use super::encode::Encoding;
use super::solver::Solver;
use crate::error::Result;

/// Rules that together forbid every row with these values, none of which can be left out.
pub(crate) fn conflicting_rules(
    encoding: &Encoding,
    values: &[u32],
    cancel: Cancel<'_>,
) -> Result<Vec<usize>> {
    let formula = &encoding.formula;
    let mut solver = Solver::without_clauses(&formula.layout, cancel);
    let mut suspects = Vec::new();
    for (rule, clauses) in encoding.clauses_of_rule.iter().enumerate() {
        let switch = solver.switch();
        for clause in clauses.clone() {
            solver.add(formula.clauses.get(clause), Some(switch));
        }
        suspects.push((rule, switch));
    }
    // The guilty rules and the suspects always conflict; `on_trial` is left out to see if it matters.
    let mut guilty: Vec<(usize, i32)> = Vec::new();
    let mut on_trial = None;
    loop {
        let switches: Vec<i32> = guilty
            .iter()
            .chain(&suspects)
            .map(|&(_, switch)| switch)
            .collect();
        if solver.allows(values, &switches)? {
            guilty.extend(on_trial);
        } else {
            suspects.retain(|&(_, switch)| solver.blames_switch(switch));
        }
        on_trial = suspects.pop();
        if on_trial.is_none() {
            return Ok(guilty.into_iter().rev().map(|(rule, _)| rule).collect());
        }
    }
}
