//! Giving cells their first values: at random, or dealt evenly.

use rand::seq::SliceRandom;

use crate::bits::{BitMatrix, Bits};
use crate::logic::{Draft, Layout, Rules};
use crate::random::{Rng, below};
use crate::tune;

/// Gives each column a random value, as far as the rules and the draft's bans allow.
pub(crate) fn fill_at_random(layout: &Layout, draft: &mut Draft<'_>, rng: &mut Rng) {
    let columns = (0..layout.columns() as u32).map(|column| layout.range(column));
    let mut wishes: Vec<u32> = columns
        .map(|range| range.start + below(rng, range.len()) as u32)
        .collect();
    wishes.shuffle(rng);
    draft.wish(wishes, rng);
}

/// Deals the values of the `fresh` columns so that each meets the value combinations of the first
/// columns about equally often. The `settled` columns stay as they are. Returns the work done.
pub(super) fn deal(
    rules: &Rules,
    rows: &mut BitMatrix,
    settled: &[u32],
    fresh: &[u32],
    strength: usize,
    rng: &mut Rng,
) -> u64 {
    let layout = &rules.layout;
    let count = rows.len();
    let lead_count = (tune!("LEADS", 8.0) as usize).max(strength - 1);
    let cells_of = |column| {
        rows.iter()
            .map(|row| layout.position(layout.value_in(row, column)))
            .collect::<Vec<u32>>()
    };
    let mut leads: Vec<(usize, Vec<u32>)> = settled
        .iter()
        .take(lead_count)
        .map(|&column| (layout.size(column), cells_of(column)))
        .collect();
    let mut hands = Vec::new();
    let mut work = 0;
    for &column in fresh {
        let hand = balanced_column(layout.size(column), count, &leads, strength, rng, &mut work);
        if leads.len() < lead_count {
            leads.push((layout.size(column), hand.clone()));
        }
        hands.push(hand);
    }
    let mut draft = Draft::new(rules, rows.set(0));
    for slot in 0..count {
        let row = rows.set_mut(slot as u32);
        draft.load(row);
        for &column in settled
            .iter()
            .filter(|&&column| rules.is_constrained(column))
        {
            draft.ban(rules.conflicts.of(layout.value_in(row, column)));
        }
        let wishes = fresh
            .iter()
            .zip(&hands)
            .map(|(&column, hand)| layout.value(column as usize, hand[slot]));
        draft.wish(wishes, rng);
        debug_assert!(
            settled
                .iter()
                .all(|&column| draft.row().has(layout.value_in(row, column)))
        );
        row.copy_from_slice(draft.row());
    }
    work + draft.work + (count * (settled.len() + fresh.len()) * 10) as u64
}

fn balanced_column(
    size: usize,
    rows: usize,
    leads: &[(usize, Vec<u32>)],
    strength: usize,
    rng: &mut Rng,
    work: &mut u64,
) -> Vec<u32> {
    let mut order: Vec<usize> = (0..rows).collect();
    order.shuffle(rng);
    let sweeps = tune!("SWEEPS", 0.0) as usize;
    let mut hand = vec![0; rows];
    let first = &leads[..leads.len().min(strength - 1)];
    order.sort_by_cached_key(|&row| {
        first.iter().fold(0u64, |key, (size, cells)| {
            key.wrapping_mul(*size as u64)
                .wrapping_add(u64::from(cells[row]))
        })
    });
    let mut values: Vec<u32> = (0..size as u32).collect();
    for round in order.chunks(size) {
        values.shuffle(rng);
        round
            .iter()
            .zip(&values)
            .for_each(|(&row, &value)| hand[row] = value);
    }
    *work += rows as u64 * 60;
    if sweeps == 0 || leads.len() < strength {
        return hand;
    }
    // Groups of rows that agree on a few leading columns.
    let mut groups: Vec<Vec<u32>> = vec![Vec::new(); rows];
    let mut total = 0;
    let mut weights = Vec::new();
    for subset in 1u32..1 << leads.len() {
        if subset.count_ones() as usize >= strength {
            continue;
        }
        let members: Vec<_> = (0..leads.len())
            .filter(|at| subset >> at & 1 == 1)
            .map(|at| &leads[at])
            .collect();
        let volume: usize = members.iter().map(|lead| lead.0).product();
        for (row, groups) in groups.iter_mut().enumerate() {
            groups.push(
                (total
                    + members
                        .iter()
                        .fold(0, |key, (size, cells)| key * size + cells[row] as usize))
                    as u32,
            );
        }
        total += volume;
        weights.push(libm::pow(volume as f64, tune!("BW", 1.0)) as i64);
    }
    let mut counts = vec![0i64; total * size];
    let tally = |counts: &mut [i64], row: usize, value: u32, sign: i64| {
        groups[row]
            .iter()
            .zip(&weights)
            .for_each(|(&group, weight)| {
                counts[group as usize * size + value as usize] += sign * weight;
            });
    };
    (0..rows).for_each(|row| tally(&mut counts, row, hand[row], 1));
    for _ in 0..sweeps {
        order.shuffle(rng);
        for &row in &order {
            tally(&mut counts, row, hand[row], -1);
            let crowding = |&value: &u32| {
                groups[row]
                    .iter()
                    .map(|&group| counts[group as usize * size + value as usize])
                    .sum::<i64>()
            };
            values.shuffle(rng);
            hand[row] = values.iter().copied().min_by_key(crowding).unwrap_or(0);
            tally(&mut counts, row, hand[row], 1);
        }
    }
    *work += (rows * weights.len() * (sweeps * (size + 2) + 6)) as u64;
    hand
}
