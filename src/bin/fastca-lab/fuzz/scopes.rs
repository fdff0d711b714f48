//! The sets of columns whose possible combinations an array owes, as the manual gives them.

use std::collections::{BTreeMap, BTreeSet};

use super::instance::Instance;
use super::model::Model;
use crate::support;

/// The strength is lowered until a formula has at most this many combinations, and a model this
/// many. Far more of a formula's are impossible, and each of those takes a call to the solver.
const MAX_FORMULA_TUPLES: f64 = 30_000.0;
const MAX_MODEL_TUPLES: f64 = 1e6;

/// Ascending columns.
pub type Scope = Vec<usize>;

/// The highest strength up to `wish` that can be checked; 0 if there is no column.
pub fn strength(instance: &Instance, wish: usize) -> usize {
    let sizes: Vec<usize> = instance
        .columns()
        .iter()
        .map(|it| it.values.len())
        .collect();
    let most = match instance {
        Instance::Formula(_) => MAX_FORMULA_TUPLES,
        Instance::Model(_) => MAX_MODEL_TUPLES,
    };
    let fits = |&strength: &usize| strength == 1 || support::tuples(&sizes, strength) <= most;
    (1..=wish.min(sizes.len())).rev().find(fits).unwrap_or(0)
}

/// Each scope, and whether a count of combinations must include it. The others are parts of larger
/// scopes, and the manual leaves open whether they are counted.
pub fn of(instance: &Instance, strength: usize) -> BTreeMap<Scope, bool> {
    let all: Scope = (0..instance.columns().len()).collect();
    let mut scopes = BTreeSet::from_iter(subsets(&all, strength));
    let mut has_parts = false;
    if let Instance::Model(model) = instance {
        if model.is_pict {
            scopes = pict_scopes(model, strength);
        } else {
            scopes.extend((model.groups.iter()).flat_map(|it| subsets(&it.columns, it.strength)));
        }
        // Blanks may keep a combination from growing to its full size.
        has_parts = model.is_pict || model.conditions().next().is_some();
    }
    let parts = |scope: &Scope| {
        (1..scope.len())
            .flat_map(|it| subsets(scope, it))
            .collect::<Vec<_>>()
    };
    let parts: Vec<Scope> = scopes
        .iter()
        .filter(|_| has_parts)
        .flat_map(parts)
        .collect();
    let wholes = scopes.into_iter().map(|scope| (scope, true));
    (wholes.chain(parts.into_iter().map(|scope| (scope, false)))).collect()
}

fn pict_scopes(model: &Model, strength: usize) -> BTreeSet<Scope> {
    let order = |at: usize| model.parameters[at].order.unwrap_or(strength);
    if model.groups.is_empty() {
        let of_order = |least: usize| {
            let members: Scope = (0..model.columns)
                .filter(|&at| order(at) >= least)
                .collect();
            subsets(&members, least.min(members.len()))
        };
        return (0..model.columns).map(order).flat_map(of_order).collect();
    }
    // Each scope of a sub-model meets the other units as one value would.
    let is_outside = |at: &usize| !model.groups.iter().any(|it| it.columns.contains(at));
    let outside = (0..model.columns)
        .filter(is_outside)
        .map(|at| vec![vec![at]]);
    let inside = (model.groups.iter()).map(|it| subsets(&it.columns, it.strength));
    let units: Vec<Vec<Scope>> = inside.chain(outside).collect();
    let unions = |chosen: Scope| {
        let join = |left: &Scope, right: &Scope| {
            Vec::from_iter(BTreeSet::from_iter([&left[..], right].concat()))
        };
        (chosen.iter()).fold(BTreeSet::from([Scope::new()]), |unions, &unit| {
            let grown =
                (unions.iter()).flat_map(|it| units[unit].iter().map(move |set| join(it, set)));
            grown.collect()
        })
    };
    let choices = subsets(
        &(0..units.len()).collect::<Vec<_>>(),
        strength.min(units.len()),
    );
    choices.into_iter().flat_map(unions).collect()
}

fn subsets(members: &[usize], size: usize) -> Vec<Scope> {
    if size == 0 {
        return vec![Scope::new()];
    }
    let mut all = Vec::new();
    for last in size - 1..members.len() {
        for mut subset in subsets(&members[..last], size - 1) {
            subset.push(members[last]);
            subset.sort_unstable();
            all.push(subset);
        }
    }
    all
}
