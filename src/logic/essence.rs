//! The steps from a satisfiable formula to what is left of it once all that it decides is known.

use super::Cancel;
use super::formula::Formula;
use super::probe::probe;
use super::reduce::{Image, reduce};
use super::rules::Rules;
use super::settle::settle;
use super::twins::Twins;
use crate::error::Result;

/// A formula with no dead value, whose valid rows match those of another one to one.
pub(super) struct Essence {
    pub formula: Formula,
    pub rules: Rules,
    /// A valid row.
    pub row: Vec<u64>,
    /// For each value of the other formula.
    pub images: Vec<Image>,
}

impl Essence {
    /// With `needs_pairs`, the table of conflicts is exact between the `covered` values. `row` is
    /// any valid row.
    pub fn new(
        formula: &Formula,
        covered: &[u64],
        needs_pairs: bool,
        row: &[u64],
        cancel: Cancel<'_>,
    ) -> Result<Self> {
        // Propagation finds most of what can go, and the costly exact table then has less to do.
        let probed = probe(formula, cancel)?;
        let rough = reduce(formula, &probed, covered);
        let (covered, row) = (rough.set(covered), rough.set(row));
        let mut rules = rough.rules(probed);
        if needs_pairs {
            let twins = Twins::new(&rough.formula);
            settle(
                &rough.formula,
                &mut rules,
                &twins.leaders(&covered),
                &row,
                cancel,
            )?;
            twins.share(&mut rules.conflicts);
        } else {
            settle(
                &rough.formula,
                &mut rules,
                &vec![0; row.len()],
                &row,
                cancel,
            )?;
        }
        let exact = reduce(&rough.formula, &rules.conflicts, &covered);
        let images = rough.images.iter().map(|&image| exact.follow(image));
        Ok(Self {
            rules: exact.rules(rules.conflicts),
            row: exact.set(&row),
            images: images.collect(),
            formula: exact.formula,
        })
    }
}
