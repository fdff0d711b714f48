//! Makes a failing instance smaller, one cut at a time, for as long as it still fails.

use super::instance::Instance;
use super::model::Model;
use crate::Result;
use crate::cnf::Cnf;

/// What a cut leaves, unless it does not apply.
type Smaller<T> = Option<T>;

/// Makes one of the cuts of a sort, which are numbered from 0; `None` is past the last.
type Cut<T> = fn(&T, usize) -> Option<Smaller<T>>;

/// Ends when no single cut keeps the failure, or after so many tries.
pub fn shrink(
    instance: &Instance,
    mut tries: usize,
    mut fails: impl FnMut(&Instance) -> Result<bool>,
) -> Result<Instance> {
    Ok(match instance {
        Instance::Formula(cnf) => {
            let cuts = [clauses, formula_extras, variable, literal];
            let fails = |cnf: &Cnf| fails(&Instance::Formula(cnf.clone()));
            Instance::Formula(by_cuts(cnf.clone(), &cuts, &mut tries, fails)?)
        }
        Instance::Model(model) => {
            let cuts = [line, feature, parameter, rule_part, value];
            let fails = |model: &Model| fails(&Instance::Model(model.clone()));
            Instance::Model(by_cuts(model.clone(), &cuts, &mut tries, fails)?)
        }
    })
}

fn by_cuts<T>(
    mut best: T,
    cuts: &[Cut<T>],
    tries: &mut usize,
    mut fails: impl FnMut(&T) -> Result<bool>,
) -> Result<T> {
    let mut has_shrunk = true;
    while std::mem::take(&mut has_shrunk) {
        for cut in cuts {
            let mut number = 0;
            while let Some(smaller) = cut(&best, number).filter(|_| *tries > 0) {
                *tries -= usize::from(smaller.is_some());
                match smaller {
                    Some(smaller) if fails(&smaller)? => (best, has_shrunk) = (smaller, true),
                    _ => number += 1,
                }
            }
        }
    }
    Ok(best)
}

/// A copy with a change, unless the change says that it does not apply.
fn changed<T: Clone>(original: &T, change: impl FnOnce(&mut T) -> bool) -> Option<T> {
    let mut copy = original.clone();
    change(&mut copy).then_some(copy)
}

/// Drops all clauses, then each half, each quarter and so on.
fn clauses(cnf: &Cnf, number: usize) -> Option<Smaller<Cnf>> {
    let count = cnf.clauses.len();
    let lengths = std::iter::successors(Some(count.max(1)), |&it| (it > 1).then_some(it / 2));
    let stretches = |length| {
        (0..count)
            .step_by(length)
            .map(move |at| at..count.min(at + length))
    };
    let stretch = lengths.flat_map(stretches).nth(number)?;
    Some(changed(cnf, |cnf| cnf.clauses.drain(stretch).count() > 0))
}

/// Drops the weights, the projection, or the weights of one variable.
fn formula_extras(cnf: &Cnf, number: usize) -> Option<Smaller<Cnf>> {
    Some(match number {
        0 => changed(cnf, |cnf| !std::mem::take(&mut cnf.weights).is_empty()),
        1 => changed(cnf, |cnf| cnf.shown.take().is_some()),
        _ => {
            let (&variable, _) = cnf.weights.range(1..).nth(number - 2)?;
            changed(cnf, |cnf| {
                cnf.weights.remove(&variable);
                cnf.weights.remove(&-variable).is_some()
            })
        }
    })
}

/// Takes a variable out of everything, and closes the gap in the numbers.
fn variable(cnf: &Cnf, number: usize) -> Option<Smaller<Cnf>> {
    let gone = (1..=cnf.variables).nth(number)?;
    let moved =
        |&it: &i32| (it.abs() != gone).then(|| it - it.signum() * i32::from(it.abs() > gone));
    let clause = |clause: &Vec<i32>| clause.iter().filter_map(moved).collect();
    let weights = cnf.weights.iter();
    Some((cnf.variables > 1).then(|| Cnf {
        variables: cnf.variables - 1,
        clauses: cnf.clauses.iter().map(clause).collect(),
        shown: (cnf.shown.as_ref()).map(|shown| shown.iter().filter_map(moved).collect()),
        weights: (weights.filter_map(|(it, weight)| Some((moved(it)?, weight.clone())))).collect(),
    }))
}

fn literal(cnf: &Cnf, number: usize) -> Option<Smaller<Cnf>> {
    let places = |clause: usize| (0..cnf.clauses[clause].len()).map(move |at| (clause, at));
    let (clause, at) = (0..cnf.clauses.len()).flat_map(places).nth(number)?;
    Some(changed(cnf, |cnf| cnf.clauses[clause].remove(at) != 0))
}

/// Drops a group, a pattern or a rule.
fn line(model: &Model, number: usize) -> Option<Smaller<Model>> {
    let mut model = model.clone();
    let (groups, patterns) = (model.groups.len(), model.patterns.len());
    match number {
        _ if number < groups => drop(model.groups.remove(number)),
        _ if number < groups + patterns => drop(model.patterns.remove(number - groups)),
        _ if number < groups + patterns + model.rules.len() => {
            model.rules.remove(number - groups - patterns);
        }
        _ => return None,
    }
    Some(Some(model))
}

/// Drops a parameter's condition or its order, or makes its values valid.
fn feature(model: &Model, number: usize) -> Option<Smaller<Model>> {
    model.parameters.get(number / 3)?;
    Some(changed(model, |model| {
        let parameter = &mut model.parameters[number / 3];
        let had_it = match number % 3 {
            0 => parameter.condition.take().is_some(),
            1 => parameter.order.take().is_some(),
            _ => std::mem::take(&mut parameter.invalid) > 0,
        };
        had_it && model.is_sound()
    }))
}

/// Drops a parameter that no rule names.
fn parameter(model: &Model, gone: usize) -> Option<Smaller<Model>> {
    model.parameters.get(gone)?;
    Some(changed(model, |model| {
        model.parameters.remove(gone);
        model.columns -= usize::from(gone < model.columns);
        for group in &mut model.groups {
            group.columns.retain(|&at| at != gone);
            group.strength = group.strength.min(group.columns.len());
        }
        (model.patterns.iter_mut()).for_each(|cells| cells.retain(|&(at, _)| at != gone));
        model.patterns.retain(|cells| !cells.is_empty());
        let is_free = model.cells().all(|(at, _)| *at != gone);
        (model.cells()).for_each(|(at, _)| *at -= usize::from(*at > gone));
        is_free && model.is_sound()
    }))
}

/// Puts one of a rule's parts in its place.
fn rule_part(model: &Model, number: usize) -> Option<Smaller<Model>> {
    let parts = |at: usize| model.rules[at].parts().iter().map(move |part| (at, part));
    let (at, part) = (0..model.rules.len()).flat_map(parts).nth(number)?;
    let mut model = model.clone();
    model.rules[at] = part.clone();
    Some(Some(model))
}

/// Drops a parameter's last value, if nothing names it.
fn value(model: &Model, at: usize) -> Option<Smaller<Model>> {
    model.parameters.get(at)?;
    Some(changed(model, |model| {
        let parameter = &mut model.parameters[at];
        parameter.size -= 1;
        parameter.invalid = parameter.invalid.saturating_sub(1);
        parameter.numbers.pop();
        model.is_sound()
    }))
}
