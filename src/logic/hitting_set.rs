//! The search for a few rules that hold one of each of some sets.

use crate::error::Result;

/// Adds up to `room` rules, none of them `barred`, so that `chosen` has one of each set.
pub(super) fn hit_all(
    sets: &[Vec<usize>],
    room: usize,
    chosen: &mut Vec<usize>,
    barred: &mut Vec<usize>,
    charge: &dyn Fn(u64) -> Result<()>,
) -> Result<bool> {
    let members: usize = sets.iter().map(|set| set.len() + 20).sum();
    charge((members * (chosen.len() + barred.len() + room + 1)) as u64)?;
    let missed = sets
        .iter()
        .filter(|set| !set.iter().any(|rule| chosen.contains(rule)));
    let allowed = |set: &Vec<usize>| {
        set.iter()
            .copied()
            .filter(|rule| !barred.contains(rule))
            .collect()
    };
    let mut missed: Vec<Vec<usize>> = missed.map(allowed).collect();
    missed.sort_by_key(Vec::len);
    // Sets that share no rule need one each.
    let (mut taken, mut apart) = (Vec::new(), 0);
    for set in &missed {
        if !set.iter().any(|rule| taken.contains(rule)) {
            taken.extend_from_slice(set);
            apart += 1;
        }
    }
    if apart > room || missed.is_empty() {
        return Ok(missed.is_empty());
    }
    let barred_before = barred.len();
    for &rule in &missed[0] {
        chosen.push(rule);
        if hit_all(sets, room - 1, chosen, barred, charge)? {
            return Ok(true);
        }
        barred.extend(chosen.pop());
    }
    barred.truncate(barred_before);
    Ok(false)
}
