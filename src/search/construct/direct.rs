//! Arrays given by a formula.

use super::{Best, Rows, Shape, subsets};
use crate::field::{self, Field, digits};

/// Offers every array whose formula fits.
pub(super) fn offer(best: &mut Best) {
    let shape = best.shape;
    let Shape {
        strength,
        columns,
        values,
    } = shape;
    if strength == 1 || values == 1 {
        return best.offer(constant_rows(values, columns));
    }
    if columns - 1 <= strength {
        return best.offer(zero_sum(shape));
    }
    if (strength, values) == (2, 2) {
        return best.offer(binary_pairs(columns));
    }
    if values == 2 && (3..=7).contains(&strength) && columns <= strength + 9 {
        best.offer_sized(2 << strength, || nordstrom_robinson(strength));
    }
    if strength == 2 {
        for order in field::orders_from(values).take(3) {
            let blocks = stacked_blocks(order, columns);
            let size = blocks * (order * order - order) + order;
            offer_fused(best, order, size, || stacked(order, blocks, columns));
        }
        if let Some(order) = field::orders_from(values).find(|&q| columns <= 2 * q + 1 - values) {
            best.offer_sized(order * order - (order - values), || {
                projection(order, values)
            });
        }
    }
    // Last, since fusing from a far larger field is slow and mostly in vain.
    if let Some(order) = field::orders_from(values).find(|&q| columns <= bush_columns(strength, q))
    {
        let full = shape.with_values(order);
        offer_fused(best, order, full.tuples_per_set(), || bush(full));
    }
}

/// One row for each of the first `count` values, holding only that value.
pub(super) fn constant_rows(count: usize, columns: usize) -> Rows {
    (0..count as u32)
        .map(|value| vec![value; columns])
        .collect()
}

/// All tuples, with one more column that makes each row sum to zero.
fn zero_sum(shape: Shape) -> Rows {
    let values = shape.values;
    (0..shape.tuples_per_set())
        .map(|number| {
            let mut row: Vec<_> =
                digits(number, values, shape.strength.min(shape.columns)).collect();
            row.push((values - row.iter().sum::<usize>() % values) % values);
            row.into_iter().map(|value| value as u32).collect()
        })
        .collect()
}

/// The fewest rows that cover the pairs of two-valued columns (Katona; Kleitman and Spencer).
pub(crate) fn binary_pair_rows(columns: usize) -> usize {
    let mut rows = 4_usize;
    while subsets::binomial(rows - 1, rows.div_ceil(2)) < columns {
        rows += 1;
    }
    rows
}

/// Columns of equal weight over half, under a row of zeros: any two meet, and neither holds the other.
fn binary_pairs(columns: usize) -> Rows {
    let size = binary_pair_rows(columns);
    let mut rows = vec![vec![0; columns]; size];
    let mut column = 0;
    subsets::for_each(size - 1, size.div_ceil(2), |ones| {
        if column < columns {
            for &row in ones {
                rows[row][column] = 1;
            }
        }
        column += 1;
    });
    rows
}

/// The Nordstrom-Robinson code covers 16 columns at strength 7. The rows with a zero in the last
/// column cover the others at one strength less.
fn nordstrom_robinson(strength: usize) -> Rows {
    // The code is the Gray image of the extended cyclic code over Z4 that the Hensel lift of
    // x^3 + x + 1 generates.
    const LIFT: [usize; 4] = [3, 1, 2, 1];
    (0..256)
        .map(|message| {
            let mut word = [0; 8];
            for (shift, factor) in digits(message, 4, 4).enumerate() {
                for (degree, coefficient) in LIFT.iter().enumerate() {
                    word[shift + degree] += factor * coefficient;
                    word[7] += 3 * factor * coefficient;
                }
            }
            let gray = |&x: &usize| [(x >> 1) as u32 & 1, (x >> 1 ^ x) as u32 & 1];
            word.iter().flat_map(gray).collect::<Vec<_>>()
        })
        .filter(|row| row[strength + 9..].iter().all(|&bit| bit == 0))
        .collect()
}

fn bush_columns(strength: usize, order: usize) -> usize {
    order + 1 + usize::from(strength == 3 && order.is_multiple_of(2))
}

/// Bush's orthogonal array.
fn bush(shape: Shape) -> Rows {
    polynomial_values(
        shape.values,
        shape.strength,
        shape.columns,
        shape.tuples_per_set(),
    )
}

/// A row for each of the first `count` polynomials over GF(`order`), cut to `points` cells: its
/// values, then its leading coefficient and, for strength 3 in even characteristic, its linear one.
pub(super) fn polynomial_values(
    order: usize,
    coefficients: usize,
    points: usize,
    count: usize,
) -> Rows {
    let field = Field::new(order);
    let powers = |x| {
        std::iter::successors(Some(1), |&p| Some(field.mul(p, x)))
            .take(coefficients)
            .collect()
    };
    let unit = |place| (0..coefficients).map(|i| usize::from(i == place)).collect();
    let columns: Vec<Vec<_>> = (0..order)
        .map(powers)
        .chain([coefficients - 1, 1].map(unit))
        .take(points)
        .collect();
    field.span(&columns, coefficients, 0..count)
}

/// The strength-2 orthogonal array on q + 1 columns. Its first q rows are constant but for the
/// last column, where they alone are zero.
pub(super) fn orthogonal_pairs(order: usize) -> Rows {
    bush(Shape {
        strength: 2,
        columns: order + 1,
        values: order,
    })
}

/// The fewest blocks that give [`stacked`] this many columns.
fn stacked_blocks(order: usize, columns: usize) -> usize {
    let mut blocks = 1;
    while order
        .saturating_pow(blocks as u32 - 1)
        .saturating_mul(order + blocks)
        < columns
    {
        blocks += 1;
    }
    blocks
}

/// A product of orthogonal arrays that share their constant rows. Each column takes one column of
/// the orthogonal array in each block, and the last one in at most one block.
fn stacked(order: usize, blocks: usize, columns: usize) -> Rows {
    let base = orthogonal_pairs(order);
    let plain = order.pow(blocks as u32);
    let mut rows = vec![Vec::with_capacity(columns); order + blocks * (order * order - order)];
    for column in 0..columns {
        let mut choice: Vec<_> = digits(column, order, blocks).collect();
        if column >= plain {
            choice.pop();
            choice.insert((column - plain) / (plain / order), order);
        }
        let shared = (0..order as u32).map(|value| if column < plain { value } else { 0 });
        let own = choice
            .iter()
            .flat_map(|&source| base[order..].iter().map(move |row| row[source]));
        for (row, value) in rows.iter_mut().zip(shared.chain(own)) {
            row.push(value);
        }
    }
    rows
}

/// Colbourn's projection: each symbol taken from an orthogonal array saves a row and gives a
/// column, which names the column where that symbol stood.
fn projection(order: usize, values: usize) -> Rows {
    let top = values as u32 - 1;
    let mut rows = constant_rows(values, 2 * order + 1 - values);
    for old in &orthogonal_pairs(order)[order..] {
        let slope = (old[order] - 1).min(top);
        let mut row: Vec<_> = old[..order]
            .iter()
            .map(|&x| if x > top { slope } else { x })
            .collect();
        row.push(slope);
        row.resize(2 * order + 1 - values, 0);
        for (column, &symbol) in old[..order].iter().enumerate().filter(|&(_, &x)| x > top) {
            row[order + (symbol - top) as usize] = top.min(column as u32);
        }
        rows.push(row);
    }
    rows
}

/// The size of an array over `order` symbols once it is fused down to `values`.
pub(super) fn fused_size(size: usize, order: usize, values: usize) -> usize {
    size - 2 * (order - values)
}

/// Offers an array over `order` symbols, less two rows for each symbol too many.
fn offer_fused(best: &mut Best, order: usize, size: usize, build: impl FnOnce() -> Rows) {
    let values = best.shape.values;
    best.offer_sized(fused_size(size, order, values), || {
        fused(build(), order, values)
    });
}

/// Goes from `order` symbols down to `values`. A set of columns that was covered stays so.
pub(super) fn fused(mut rows: Rows, order: usize, values: usize) -> Rows {
    for top in (values..order).rev() {
        fuse(&mut rows, top as u32);
    }
    rows
}

/// Removes the symbol `top` and two rows. Renaming makes one row all `top`, which is then idle;
/// the cells that held `top` take over the tuples of the other.
fn fuse(rows: &mut Rows, top: u32) {
    let [idle, heir] =
        [(); 2].map(|()| rows.pop().expect("a covering array has more than two rows"));
    for row in rows {
        for ((cell, &gone), &kept) in row.iter_mut().zip(&idle).zip(&heir) {
            let symbol = if *cell == gone { kept } else { *cell };
            *cell = match symbol {
                _ if symbol == gone => 0,
                _ if symbol == top => gone,
                _ => symbol,
            };
        }
    }
}
