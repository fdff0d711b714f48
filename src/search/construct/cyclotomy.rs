//! Circulant arrays of power residues (Paley; Colbourn's cyclotomy).
//!
//! For a prime p = 1 modulo v, the cell in row i and column j is the logarithm of j - i modulo v.
//! Every large enough prime gives a covering array, and so do some small ones: try them in turn.

use super::direct::constant_rows;
use super::effort::Effort;
use super::{Best, Rows, Shape};
use crate::field::least_factor;

/// Offers the smallest circulant array that proves complete.
pub(super) fn offer(best: &mut Best, effort: &mut Effort) {
    let shape = best.shape;
    if shape.strength < 3 {
        return;
    }
    // With `shifts` = v, each row also appears with every constant added to it.
    for shifts in [shape.values, 1] {
        let least = shape.columns.max(shape.lower_bound() / shifts) - 1;
        for prime in (least..).filter(|&p| p % shape.values == 1 && least_factor(p) == p) {
            let size = prime * shifts;
            let cost = 4 * size * (shape.columns + shape.values);
            if size >= best.below || !effort.remains() || effort.left() < cost as u64 {
                break;
            }
            let mut classes = residue_classes(prime, shape.values);
            // Zero has no logarithm. Under shifts, its choice makes no difference.
            for diagonal in 0..if shifts == 1 { 2 } else { 1 } {
                classes[0] = diagonal;
                effort.spend(cost);
                offer_circulant(best, &classes, shifts, effort);
            }
        }
    }
}

/// Each residue's logarithm modulo `values`.
fn residue_classes(prime: usize, values: usize) -> Vec<usize> {
    let mut classes = vec![0; prime];
    for root in 2..prime {
        let next = |&power: &usize| Some(power * root % prime).filter(|&next| next != 1);
        let mut order = 0;
        for power in std::iter::successors(Some(1), next) {
            classes[power] = order % values;
            order += 1;
        }
        if order == prime - 1 {
            break;
        }
    }
    classes
}

/// Offers the circulant with the fewest constant rows that complete it. A column past the last
/// residue holds the shift.
fn offer_circulant(best: &mut Best, classes: &[usize], shifts: usize, effort: &mut Effort) {
    let Shape {
        columns, values, ..
    } = best.shape;
    let prime = classes.len();
    let mut rows = Rows::new();
    for shift in 0..shifts {
        let symbols: Vec<_> = classes
            .iter()
            .map(|class| ((class + shift) % values) as u32)
            .collect();
        for start in 0..prime {
            let cycle = symbols[start..].iter().chain(&symbols[..start]);
            rows.push(cycle.copied().chain([shift as u32]).take(columns).collect());
        }
    }
    let mut constants = constant_rows(values, columns);
    if columns > prime {
        for row in &mut constants {
            row[prime] = (row[prime] + 1) % values as u32;
        }
    }
    rows.extend(constants);
    // Shifts take any symbol to zero, and a constant row matters only to its own symbol's tuples.
    let (circulant, constants) = rows.split_at(prime * shifts);
    let mut needed = Vec::new();
    for first in 0..values / shifts {
        let mut rows: Vec<_> = circulant
            .iter()
            .filter(|row| row[0] == first as u32)
            .collect();
        if !covers_other_columns(&rows, best.shape, effort) {
            rows.push(&constants[first]);
            if !covers_other_columns(&rows, best.shape, effort) {
                return;
            }
            needed.extend_from_slice(&constants[first..first + shifts]);
        }
    }
    rows.truncate(prime * shifts);
    rows.extend(needed);
    best.offer(rows);
}

/// Whether the rows that share a symbol in column 0 cover the other columns at one strength less.
/// Every set of columns is a rotation of one that holds column 0. False too if the work runs out.
fn covers_other_columns(rows: &[&Vec<u32>], shape: Shape, effort: &mut Effort) -> bool {
    let words = rows.len().div_ceil(64).max(1);
    let mut holders = vec![0; (shape.columns - 1) * shape.values * words];
    for (index, row) in rows.iter().enumerate() {
        for (column, &value) in row[1..].iter().enumerate() {
            holders[(column * shape.values + value as usize) * words + index / 64] |=
                1 << (index % 64);
        }
    }
    let mut prefixes = vec![u64::MAX; (shape.strength - 1) * words];
    extends(&holders, &mut prefixes, words, shape.values, effort)
}

/// Whether the rows in the first set of `prefixes` cover every tuple of the columns in `holders`.
/// `prefixes` has room for one row set for each cell of such a tuple.
fn extends(
    holders: &[u64],
    prefixes: &mut [u64],
    words: usize,
    values: usize,
    effort: &mut Effort,
) -> bool {
    let (prefix, deeper) = prefixes.split_at_mut(words);
    if deeper.is_empty() {
        effort.spend(10 + 2 * words + 2 * holders.len() / words);
        let meets = |rows: &[u64]| rows.iter().zip(&*prefix).any(|(a, b)| a & b != 0);
        return holders.chunks_exact(words).all(meets) && effort.remains();
    }
    holders
        .chunks_exact(words)
        .enumerate()
        .all(|(index, rows)| {
            for ((both, a), b) in deeper.iter_mut().zip(rows).zip(&*prefix) {
                *both = a & b;
            }
            let later = &holders[(index / values + 1) * values * words..];
            extends(later, deeper, words, values, effort)
        })
}
