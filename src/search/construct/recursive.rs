//! Arrays put together from smaller ones.

use super::effort::Effort;
use super::{Best, Rows, Shape, direct, smallest};
use crate::field::{self, Field};

/// With more twins than this, their rows outweigh any array that they are added to.
const MAX_TWINS: usize = 2;
/// The cells that the search for constant rows may look at: a large array gets few starts.
const CONSTANT_ROW_LOOKS: usize = 300_000;

/// Offers the products that fit. Without work left, their parts come from formulas alone.
pub(super) fn offer(best: &mut Best, effort: &mut Effort) {
    let Shape {
        strength,
        columns,
        values,
    } = best.shape;
    effort.share(0, |effort| product_of_symbols(best, effort));
    let has_field = field::is_order(values);
    if strength == 2 && columns > 2 * values {
        if has_field {
            effort.share(60, |effort| times_orthogonal(best, effort));
        }
        product_of_columns(best, effort);
    }
    if strength == 3 && columns > 5 {
        if has_field && values > 2 && columns > 3 * values {
            effort.share(40, |effort| roux(best, values, effort));
        }
        effort.share(70, |effort| roux(best, 2, effort));
    }
    if strength > 3 {
        effort.share(30, |effort| twins(best, effort));
    }
    if strength > 2 {
        power(best, effort);
    }
}

/// A part of a product, if it stays under `below` with `percent` of the work.
fn part(shape: Shape, below: usize, percent: u64, effort: &mut Effort) -> Option<Rows> {
    let rows = effort.share(percent, |effort| smallest(shape, below, effort))?;
    effort.spend(rows.len() * shape.columns * 20);
    Some(rows)
}

/// Rows that repeat their cells in turn up to `columns`.
fn tiled(rows: &[Vec<u32>], columns: usize) -> Rows {
    rows.iter()
        .map(|row| row.iter().copied().cycle().take(columns).collect())
        .collect()
}

/// Rows that repeat each cell `times` over, up to `columns`.
fn stretched(rows: &[Vec<u32>], times: usize, columns: usize) -> Rows {
    rows.iter()
        .map(|row| (0..columns).map(|column| row[column / times]).collect())
        .collect()
}

/// A symbol of a composite number of values is a pair of symbols, one from each of two arrays.
fn product_of_symbols(best: &mut Best, effort: &mut Effort) {
    let shape = best.shape;
    for factor in (2..=shape.values.isqrt()).filter(|&d| shape.values.is_multiple_of(d)) {
        let [low, high] = [factor, shape.values / factor].map(|values| shape.with_values(values));
        let Some(lows) = part(low, best.below.div_ceil(high.lower_bound()), 50, effort) else {
            continue;
        };
        let Some(highs) = part(high, best.below.div_ceil(lows.len()), 100, effort) else {
            continue;
        };
        let pair = |a: &[u32], b: &[u32]| {
            a.iter()
                .zip(b)
                .map(|(a, b)| a + b * factor as u32)
                .collect()
        };
        best.offer(
            lows.iter()
                .flat_map(|a| highs.iter().map(|b| pair(a, b)))
                .collect(),
        );
    }
}

/// Renames the symbols of each column so that as many rows as a greedy search finds become
/// constant, and moves them to the front: row i holds only i. Returns their number.
fn make_constant_rows(rows: &mut Rows, values: usize) -> usize {
    let differ = |a: usize, b: usize| rows[a].iter().zip(&rows[b]).all(|(x, y)| x != y);
    let grow = |first| {
        let mut chosen = vec![first];
        for row in 0..rows.len() {
            if chosen.iter().all(|&other| differ(row, other)) {
                chosen.push(row);
            }
        }
        chosen
    };
    let starts = (CONSTANT_ROW_LOOKS / (rows.len() * rows[0].len())).clamp(1, rows.len());
    let mut chosen = (0..starts)
        .map(grow)
        .max_by_key(Vec::len)
        .unwrap_or_default();
    chosen.sort_unstable();
    debug_assert!(chosen.len() <= values);
    for (symbol, &row) in chosen.iter().enumerate() {
        rows.swap(symbol, row);
        let old = rows[symbol].clone();
        for (cell, &old) in rows.iter_mut().flat_map(|row| row.iter_mut().zip(&old)) {
            if *cell == old {
                *cell = symbol as u32;
            } else if *cell == symbol as u32 {
                *cell = old;
            }
        }
    }
    chosen.len()
}

/// Strength 2: q copies of an array, told apart by an orthogonal array without its constant rows.
/// If the array has q constant rows itself, a further copy fits, with zeros in those rows.
fn times_orthogonal(best: &mut Best, effort: &mut Effort) {
    let Shape {
        columns, values, ..
    } = best.shape;
    let added = values * values - values;
    for (copies, percent) in [(values, 60), (values + 1, 100)] {
        let width = columns.div_ceil(copies);
        if copies > values && width == columns.div_ceil(values) {
            return;
        }
        let below = best.below.saturating_sub(added);
        let Some(mut base) = part(best.shape.with_columns(width), below, percent, effort) else {
            continue;
        };
        if copies > values && make_constant_rows(&mut base, values) < values {
            return;
        }
        let mut rows = tiled(&base, columns);
        for row in &mut rows[..values] {
            row[columns.min(values * width)..].fill(0);
        }
        rows.extend(stretched(
            &direct::orthogonal_pairs(values)[values..],
            width,
            columns,
        ));
        best.offer(rows);
    }
}

/// Strength 2: an array times itself. Each factor drops the constant rows of symbols that the
/// other one keeps.
fn product_of_columns(best: &mut Best, effort: &mut Effort) {
    let Shape {
        columns, values, ..
    } = best.shape;
    let width = (columns - 1).isqrt() + 1;
    let below = (best.below + values).div_ceil(2);
    let Some(mut base) = part(best.shape.with_columns(width), below, 100, effort) else {
        return;
    };
    let constant = make_constant_rows(&mut base, values);
    let mut rows = tiled(&base[constant..], columns);
    for cell in base.iter_mut().flatten() {
        *cell = values as u32 - 1 - *cell;
    }
    rows.extend(stretched(
        &base[constant.min(values - constant)..],
        width,
        columns,
    ));
    best.offer(rows);
}

/// Strength 3: copies of an array, over copies of a strength-2 array shifted against each other.
/// Two copies need only the integers modulo v (Roux; Chateauneuf and Kreher). v copies need a
/// field, and rows for three copies of one column (Colbourn, Martirosyan, Trung and Walker).
fn roux(best: &mut Best, copies: usize, effort: &mut Effort) {
    let Shape {
        columns, values, ..
    } = best.shape;
    let width = columns.div_ceil(copies);
    let triples = best.shape.with_columns(width);
    let pairs = Shape {
        strength: 2,
        ..triples
    };
    let parabolas = if copies > 2 {
        values * values * (values - 1)
    } else {
        0
    };
    let room = best.below.saturating_sub(parabolas);
    let below = room
        .saturating_sub(triples.lower_bound())
        .div_ceil(values - 1);
    let Some(pairs) = part(pairs, below, 25, effort) else {
        return;
    };
    let below = room.saturating_sub((values - 1) * pairs.len());
    let Some(triples) = part(triples, below, 100, effort) else {
        return;
    };
    let mut rows = tiled(&triples, columns);
    let field = (copies > 2).then(|| Field::new(values));
    for shift in 1..values {
        let shifted = |value: usize, copy: usize| match &field {
            Some(field) => field.add(value, field.mul(shift, copy)),
            None => (value + shift * copy) % values,
        };
        rows.extend(pairs.iter().map(|row| {
            (0..columns)
                .map(|c| shifted(row[c % width] as usize, c / width) as u32)
                .collect()
        }));
    }
    if let Some(field) = field {
        let points: Vec<_> = (0..values).map(|x| [1, x, field.mul(x, x)]).collect();
        rows.extend(stretched(
            &field.span(&points, 3, values.pow(2)..values.pow(3)),
            width,
            columns,
        ));
    }
    best.offer(rows);
}

/// Each column is a polynomial over GF(q), and takes one of the q columns of a small array for
/// each of m points: the one that its value there names (Hartman; Colbourn and Torres-Jimenez).
/// A tuple is covered at a point where no two of its columns that differ in symbol collide.
pub(super) fn power(best: &mut Best, effort: &mut Effort) {
    let Shape {
        strength,
        columns,
        values,
    } = best.shape;
    // The most pairs of columns that differ in symbol: Turan's number.
    let pairs = (0..strength)
        .map(|place| place - place / values)
        .sum::<usize>();
    for coefficients in 2..=columns.ilog2().min(5) {
        let points = (coefficients as usize - 1) * pairs + 1;
        let Some(order) =
            field::orders_from(points - 1).find(|order| order.pow(coefficients) >= columns)
        else {
            continue;
        };
        if 4 * order > columns {
            continue;
        }
        let below = best.below.saturating_sub(values).div_ceil(points) + values;
        let Some(mut base) = part(best.shape.with_columns(order), below, 50, effort) else {
            continue;
        };
        let constant = make_constant_rows(&mut base, values);
        best.offer_sized(constant + points * (base.len() - constant), || {
            let hashes = direct::polynomial_values(order, coefficients as usize, points, columns);
            let mut rows = direct::constant_rows(constant, columns);
            for point in 0..points {
                let spread = |row: &Vec<u32>| {
                    hashes
                        .iter()
                        .map(|hash| row[hash[point] as usize])
                        .collect()
                };
                rows.extend(base[constant..].iter().map(spread));
            }
            rows
        });
    }
}

/// An array from a formula that is a column or two short repeats its first columns. For each such
/// pair of twins, every two different symbols in it come with an array of two strengths less.
pub(super) fn twins(best: &mut Best, effort: &mut Effort) {
    let Shape {
        strength,
        columns,
        values,
    } = best.shape;
    let others = Shape {
        strength: strength - 2,
        columns: columns - 2,
        values,
    };
    for count in 1..=MAX_TWINS.min(columns.saturating_sub(strength + 2)) {
        let (width, copies) = (columns - count, count * values * (values - 1));
        let least_added = copies.saturating_mul(others.lower_bound());
        let mut base = Best::new(
            best.shape.with_columns(width),
            best.below.saturating_sub(least_added),
        );
        direct::offer(&mut base);
        let Some(base) = base.rows else {
            continue;
        };
        let Some(rest) = part(
            others,
            (best.below - base.len()).div_ceil(copies),
            100,
            effort,
        ) else {
            continue;
        };
        let mut rows = tiled(&base, columns);
        for twin in 0..count {
            let symbols =
                (0..values * values).map(|pair| ((pair / values) as u32, (pair % values) as u32));
            for (first, second) in symbols.filter(|(first, second)| first != second) {
                rows.extend(rest.iter().cloned().map(|mut row| {
                    row.insert(twin, first);
                    row.insert(width + twin, second);
                    row
                }));
            }
        }
        best.offer(rows);
    }
}
