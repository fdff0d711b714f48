//! Hidden variables that can be counted like the others.
//!
//! The compiler may branch only on counted variables, which spoils its order if hidden ones are
//! what links the formula, as the partial sums of arithmetic do. A hidden variable whose value the
//! counted ones fix adds no solution, so it may be counted too.

use super::cnf::{Cnf, Lit};
use super::engine::Engine;
use super::guard::{Guard, Halting};

/// The work that all tests together may take.
const WORK: u64 = 1_000_000_000;
/// The conflicts to spend on one variable.
const CONFLICTS: u64 = 2000;

/// Padoa's test: a variable is defined if it cannot differ between two solutions that agree on
/// the counted variables.
pub(super) fn count_defined_variables(cnf: &mut Cnf, guard: &Guard<'_>) -> Halting<()> {
    let mut hidden = cnf.constrained();
    hidden.retain(|&variable| !cnf.counted[variable as usize]);
    if hidden.is_empty() {
        return Ok(());
    }
    let offset = 2 * cnf.variables() as u32;
    let is_hidden = |literal: &Lit| !cnf.counted[literal.variable()];
    let twin = |literal: Lit| Lit(literal.0 + if is_hidden(&literal) { offset } else { 0 });
    let mut doubled = Cnf {
        clauses: cnf.clauses.clone(),
        counted: cnf.counted.repeat(2),
        leaders: Vec::new(),
        literals: Vec::new(),
    };
    for clause in cnf.clauses.iter().filter(|it| it.iter().any(is_hidden)) {
        doubled.add(clause.iter().copied().map(twin));
    }
    let variables = doubled.constrained();
    let mut engine = Engine::new(&doubled);
    let mut defined = Vec::new();
    for variable in hidden {
        engine.meter.check(guard, 0)?;
        if engine.meter.work > WORK {
            break;
        }
        let ours = Lit::new(variable, true);
        let theirs = twin(ours);
        let mut assume = |it: Lit| engine.is_true(it) || !engine.is_true(!it) && engine.assume(it);
        let may_differ = assume(ours)
            && assume(!theirs)
            && engine.satisfy(&variables, CONFLICTS, guard)? != Some(false);
        engine.backtrack(0);
        if !may_differ {
            defined.push(variable);
            engine.add(&[!ours, theirs]);
            engine.add(&[ours, !theirs]);
        }
    }
    for variable in defined {
        cnf.counted[variable as usize] = true;
    }
    Ok(())
}
