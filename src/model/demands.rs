//! Which sets of parameters must be covered at which strength.
//!
//! This is the one place where the general strength, groups, sub-models and parameters' own
//! strengths become plain groups.

use std::collections::BTreeSet;

use super::{Group, Model};
use crate::error::{Diagnostic, Result};

/// The most groups that sub-models may come to. Each has books of its own in the search.
const MAX_GROUPS: usize = 20_000;

/// The most members that may be gathered on the way to them; far more than any search could take.
const MAX_MEMBERS: usize = 5_000_000;

/// Ascending positions of parameters.
type Members = Vec<usize>;

impl Model {
    /// All that a suite of this strength must cover, the widest demand first. A group's strength
    /// may pass its size, and then stands for all combinations of its members.
    pub(crate) fn demands(&self, strength: usize) -> Result<Vec<Group>> {
        let mut demands = if self.sub_models.is_empty() {
            self.general_demands(strength)
        } else {
            self.sub_model_demands(strength)?
        };
        demands.extend_from_slice(&self.groups);
        Ok(demands)
    }

    /// For each strength in use, the parameters that have it or a higher one.
    fn general_demands(&self, general: usize) -> Vec<Group> {
        let mut strengths = vec![general; self.parameters.len()];
        for &(parameter, strength) in &self.own_strengths {
            strengths[parameter] = strength;
        }
        let used: BTreeSet<usize> = self.covered().map(|at| strengths[at]).collect();
        let groups = used.into_iter().map(|strength| Group {
            parameters: (self.covered().filter(|&at| strengths[at] >= strength)).collect(),
            strength,
        });
        groups.collect()
    }

    fn sub_model_demands(&self, general: usize) -> Result<Vec<Group>> {
        let mut demands = Vec::new();
        // The things that meet at the general strength, each with its sets that act as one value.
        let mut units = Vec::new();
        let mut outside: BTreeSet<usize> = self.covered().collect();
        // Those parameters of which any combination at the general strength is owed.
        let mut plain = BTreeSet::new();
        let mut room = MAX_MEMBERS;
        for sub_model in &self.sub_models {
            let parameters = sub_model.parameters.clone();
            let size = parameters.len();
            let strength = sub_model.strength.unwrap_or(general).min(size);
            units.push(unions(
                &alone(parameters.iter()),
                strength,
                size,
                &mut room,
            )?);
            for parameter in &parameters {
                outside.remove(parameter);
            }
            if strength >= general.min(size) {
                plain.extend(&parameters);
            }
            demands.push(Group {
                parameters,
                strength,
            });
        }
        units.extend(alone(outside.iter()));
        plain.extend(outside);
        if plain.len() < general {
            plain.clear();
        }
        let count = general.min(units.len());
        let sets = unions(&units, count, self.sub_models.len(), &mut room)?;
        let is_new =
            |set: &Members| set.len() > general || set.iter().any(|at| !plain.contains(at));
        let sets: BTreeSet<Members> = sets.into_iter().filter(is_new).collect();
        demands.extend(sets.into_iter().map(|parameters| Group {
            strength: parameters.len(),
            parameters,
        }));
        if !plain.is_empty() {
            let widest = Group {
                parameters: plain.into_iter().collect(),
                strength: general,
            };
            demands.insert(0, widest);
        }
        Ok(demands)
    }
}

/// Each parameter as a unit of its own.
fn alone<'a>(parameters: impl Iterator<Item = &'a usize>) -> Vec<Vec<Members>> {
    parameters.map(|&at| vec![vec![at]]).collect()
}

/// Every union of one set from each of `count` units, one of which is among the first `leading`.
fn unions(
    units: &[Vec<Members>],
    count: usize,
    leading: usize,
    room: &mut usize,
) -> Result<Vec<Members>> {
    let mut partial = vec![(0, Members::new())];
    for chosen in 0..count {
        let end = units.len() + chosen + 1 - count;
        let end = if chosen == 0 { end.min(leading) } else { end };
        let longer = partial.iter().flat_map(|(next, members)| {
            (*next..end).flat_map(move |unit| {
                units[unit].iter().map(move |set| {
                    let union: BTreeSet<usize> = members.iter().chain(set).copied().collect();
                    (unit + 1, union.into_iter().collect())
                })
            })
        });
        let fitting = longer
            .take(MAX_GROUPS + 1)
            .take_while(|(_, members): &(_, Members)| {
                *room = room.saturating_sub(members.len());
                *room > 0
            });
        partial = fitting.collect();
        if partial.len() > MAX_GROUPS || *room == 0 {
            let message = format!(
                "the sub-models ask for more than {MAX_GROUPS} sets of parameters, or {MAX_MEMBERS} members in all"
            );
            let help = "lower the strength or their orders, or give them fewer members";
            return Err(Diagnostic::new(message).help(help).into());
        }
    }
    Ok(partial.into_iter().map(|(_, members)| members).collect())
}
