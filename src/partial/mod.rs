//! Arrays that need not be complete: how much they cover, in what order, and how to cover most.
//!
//! Everything here takes a [`Problem`](crate::logic::Problem) and full, valid rows in its
//! numbering, and counts that problem's tuples: those made of a scope's `values`, once each even if
//! scopes share them. Only for an unreduced problem are these the user's counts. A reduced one has
//! lost its fixed and mirrored columns, so it weighs the same rows a little differently.

mod anneal;
mod curve;
mod draw;
mod estimate;
mod fit;
mod heat;
mod lattice;
mod meter;
mod moves;
mod order;
mod outlook;
mod pairs;
mod possible;
mod seat;
mod space;
mod start;
mod tally;
#[cfg(test)]
mod tests;
mod worth;

pub(crate) use curve::curve;
pub(crate) use draw::{Drawer, preferences, relative_lead};
pub use estimate::{Accuracy, Figure};
pub(crate) use estimate::{Draw, Figures};
pub(crate) use fit::{Fitter, Partial, fewest_rows, most_tuples, or_none_if_cancelled};
pub(crate) use order::{Greedy, useful_order};
pub(crate) use outlook::Outlook;
pub(crate) use seat::{Crowded, seat_patterns};
pub(crate) use space::Space;

use crate::bits::BitMatrix;

/// These rows, over this many values, as a matrix.
pub(crate) fn matrix_of<'a>(values: usize, rows: impl IntoIterator<Item = &'a [u64]>) -> BitMatrix {
    let mut matrix = BitMatrix::new(0, values);
    rows.into_iter().for_each(|row| matrix.push(row));
    matrix
}
