//! Rows whose large columns repeat no tuple, which a search would take very long to find.
//!
//! Row `r` holds the values of the polynomial whose coefficients are the digits of `r` in a finite
//! field of order `q`, one point for each column. The first `q^j` rows then differ in every `j`
//! columns, so any prefix is good. A column with fewer values takes a random one for the others.

use rand::seq::SliceRandom;

use super::Space;
use crate::bits::BitMatrix;
use crate::error::{Error, Result};
use crate::field::{Field, digits, orders_from};
use crate::logic::{Cancel, Draft};
use crate::random::{Rng, below};

/// Switches come out better from a search.
const LEAST_ORDER: usize = 3;

impl Space<'_> {
    /// The rows with their large columns rewritten as far as the rules allow, but for the leading
    /// ones. `None` unless those columns hold most of the values.
    pub(super) fn lattice(
        &self,
        rows: &BitMatrix,
        leading: usize,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<Option<BitMatrix>> {
        let values = self.values();
        let mut columns: Vec<&[u32]> = self.columns_of(&values).collect();
        columns.sort_by_key(|values| std::cmp::Reverse(values.len()));
        let largest = columns.first().map_or(0, |values| values.len());
        let Some(order) = orders_from(largest).next().filter(|&it| it >= LEAST_ORDER) else {
            return Ok(None);
        };
        columns.truncate(order);
        columns.retain(|values| 2 * values.len() > order);
        if 2 * columns.iter().map(|it| it.len()).sum::<usize>() <= values.len() {
            return Ok(None);
        }
        let shuffled = |values: &&[u32]| {
            let mut deck = values.to_vec();
            deck.shuffle(rng);
            deck
        };
        let decks: Vec<Vec<u32>> = columns.iter().map(shuffled).collect();
        let field = Field::new(order);
        let length = rows.len().max(1).ilog(order) as usize + 1;
        let mut draft = Draft::new(&self.problem.rules, &self.problem.valid_row);
        let (mut lattice, mut wishes) = (rows.clone(), Vec::new());
        for (number, slot) in (leading as u32..rows.len() as u32).enumerate() {
            if cancel() {
                return Err(Error::Cancelled);
            }
            let coefficients: Vec<usize> = digits(number, order, length).collect();
            wishes.extend(decks.iter().enumerate().map(|(point, deck)| {
                let horner = |sum, &next| field.add(field.mul(sum, point), next);
                let symbol = coefficients.iter().rev().fold(0, horner);
                (deck.get(symbol).copied()).unwrap_or_else(|| deck[below(rng, deck.len())])
            }));
            wishes.shuffle(rng);
            draft.load(rows.set(slot));
            for wish in wishes.drain(..) {
                // A value that does not fit is left out.
                let _ = draft.write(&[wish], rng);
            }
            lattice.set_mut(slot).copy_from_slice(draft.row());
        }
        Ok(Some(lattice))
    }
}
