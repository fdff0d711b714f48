//! Takes out of a formula what would only link its variables: fixed and equal variables, and
//! literals and clauses that the rest imply. Each step stops after an amount of counted work.

use std::cmp::Reverse;

use super::cnf::{Cnf, Lit};
use super::engine::Engine;
use super::guard::{Guard, Halting};
use crate::bits::set_of;
use crate::lists::Lists;
use crate::logic::formula::{Formula, Layout, Literal};
use crate::logic::probe::probe;
use crate::logic::reduce::{Image, reduce};

/// Rounds go on while each takes out one literal in so many.
const WORTHWHILE: usize = 20;
/// The work that one step may take.
const STEP_WORK: u64 = 500_000_000;
/// The conflicts to spend on whether one variable is fixed.
const BACKBONE_CONFLICTS: u64 = 200;
/// Probing takes time and space for each pair of variables.
const MAX_PROBED: usize = 10_000;

pub(super) fn simplify(cnf: &mut Cnf, guard: &Guard<'_>) -> Halting<()> {
    remove_fixed(cnf, &Engine::new(cnf));
    for round in 0.. {
        let size = cnf.clauses.total();
        merge_equal(cnf, guard)?;
        vivify(cnf, round % 2 == 0, guard)?;
        if round == 0 {
            find_backbone(cnf, guard)?;
        }
        if cnf.clauses.total() + size / WORTHWHILE >= size {
            break;
        }
    }
    Ok(())
}

/// Each variable as itself.
fn identity(cnf: &Cnf) -> Vec<Lit> {
    let variables = 0..cnf.variables() as u32;
    variables.map(|variable| Lit::new(variable, true)).collect()
}

/// Takes out the variables that the engine has fixed.
fn remove_fixed(cnf: &mut Cnf, engine: &Engine) {
    let mut equal = identity(cnf);
    for (variable, image) in (0..).zip(&mut equal) {
        if let Some(literal) = engine.assigned(variable) {
            *image = Lit::new(0, literal.is_positive());
        }
    }
    cnf.substitute(&equal);
}

/// Takes out the variables that probing shows to be fixed, or equal to another.
fn merge_equal(cnf: &mut Cnf, guard: &Guard<'_>) -> Halting<()> {
    let clauses = (cnf.clauses.iter()).filter(|clause| !cnf.is_within_wide_column(clause));
    let mut variables: Vec<u32> = (clauses.clone().flatten())
        .map(|it| it.variable() as u32)
        .collect();
    variables.sort_unstable();
    variables.dedup();
    // Two tables, each with a bit for every pair of literals.
    if variables.len() > MAX_PROBED || variables.len().pow(2) > guard.limits.memory {
        return Ok(());
    }
    let mut column_of = vec![0; cnf.variables()];
    for (column, &variable) in (0..).zip(&variables) {
        column_of[variable as usize] = column;
    }
    let value = |literal: Lit| Lit::new(column_of[literal.variable()], literal.is_positive()).0;
    let mut formula = Formula {
        layout: Layout::new(variables.iter().map(|_| 2)),
        clauses: Lists::default(),
    };
    for clause in clauses {
        let literals = clause.iter().map(|&literal| Literal::is(value(literal)));
        formula.clauses.push(&literals.collect::<Vec<_>>());
    }
    let conflicts = probe(&formula, &|| guard.must_stop()).map_err(|_| guard.reason())?;
    let reduction = reduce(&formula, &conflicts, &set_of(formula.layout.values(), []));

    let mut equal = identity(cnf);
    let mut first_with = vec![None; reduction.formula.layout.values()];
    for &variable in &variables {
        let literal = Lit::new(variable, true);
        equal[variable as usize] = match reduction.images[value(literal) as usize] {
            Image::Never => Lit::FALSE,
            Image::Always => Lit::TRUE,
            Image::Value(image) => {
                first_with[image as usize ^ 1].get_or_insert(!literal);
                *first_with[image as usize].get_or_insert(literal)
            }
        };
    }
    cnf.substitute(&equal);
    Ok(())
}

/// Denies the literals of each clause in turn, with the clause left out. A conflict shows that the
/// clause is needless, and a literal that is false before its turn is needless.
fn vivify(cnf: &mut Cnf, common_first: bool, guard: &Guard<'_>) -> Halting<()> {
    let mut engine = Engine::new(cnf);
    let occurrences = cnf.occurrences();
    let rank = |literal: &Lit| {
        let count = occurrences[literal.variable()];
        (if common_first { !count } else { count }, *literal)
    };
    let mut sorted = Lists::default();
    for clause in cnf.clauses.iter() {
        let mut literals = clause.to_vec();
        literals.sort_unstable_by_key(rank);
        sorted.push(&literals);
    }
    guard.check(0)?;
    // Long clauses go first. Neighbours that start alike share the work on that start.
    let mut order: Vec<u32> = (0..sorted.len() as u32).collect();
    order.retain(|&clause| !cnf.is_within_wide_column(cnf.clauses.get(clause)));
    order.sort_by_key(|&clause| (Reverse(sorted.get(clause).len()), sorted.get(clause)));
    let mut denied = Vec::new();
    for clause in order {
        engine.meter.check(guard, 0)?;
        if engine.meter.work > STEP_WORK {
            break;
        }
        engine.suspend(clause);
        let literals = sorted.get(clause);
        let needed = needed_part(literals, &mut denied, &mut engine);
        if needed.is_some_and(|needed| needed == literals) {
            engine.resume(clause);
            continue;
        }
        engine.remove(clause);
        needed.into_iter().for_each(|shorter| engine.add(shorter));
    }
    engine.backtrack(0);
    cnf.clauses = Lists::default();
    for clause in engine.given() {
        cnf.add(clause.iter().copied());
    }
    remove_fixed(cnf, &engine);
    Ok(())
}

/// What the engine's clauses leave to say of this one, if anything. `denied` holds the literal
/// that each level of the engine denies.
fn needed_part<'a>(
    clause: &[Lit],
    denied: &'a mut Vec<Lit>,
    engine: &mut Engine,
) -> Option<&'a [Lit]> {
    denied.truncate(engine.level());
    let mut level = 0;
    for &literal in clause {
        let holds = |literal| engine.level_of(literal).is_some_and(|it| it <= level);
        if holds(literal) {
            return None;
        } else if holds(!literal) {
            continue;
        }
        if denied.get(level) != Some(&literal) {
            engine.backtrack(level);
            denied.truncate(level);
            denied.push(literal);
            engine.open_level();
            if !engine.force(!literal) {
                engine.backtrack(level);
                return (level == 0).then_some(denied);
            }
        }
        level += 1;
    }
    Some(&denied[..level])
}

/// Takes out the variables that have one value in all solutions.
fn find_backbone(cnf: &mut Cnf, guard: &Guard<'_>) -> Halting<()> {
    let mut engine = Engine::new(cnf);
    let variables = cnf.constrained();
    let mut possible = vec![false; 2 * cnf.variables()];
    let both = |&variable: &u32| [false, true].map(|truth| Lit::new(variable, truth));
    let tried = variables
        .iter()
        .filter(|&&it| !cnf.is_of_wide_column(it as usize));
    for literal in tried.flat_map(both) {
        if possible[literal.code()] || engine.assigned(literal.variable() as u32).is_some() {
            continue;
        }
        engine.meter.check(guard, 0)?;
        if engine.meter.work > STEP_WORK / 5 {
            break;
        }
        let answer = if engine.assume(literal) {
            engine.satisfy(&variables, BACKBONE_CONFLICTS, guard)?
        } else {
            Some(false)
        };
        engine.backtrack(0);
        if answer == Some(false) {
            engine.add(&[!literal]);
        } else if answer == Some(true) {
            for &variable in &variables {
                let held = engine.assigned(variable).unwrap_or(engine.latest(variable));
                possible[held.code()] = true;
                if !possible[(!held).code()] {
                    engine.prefer(!held);
                }
            }
        }
    }
    remove_fixed(cnf, &engine);
    Ok(())
}
