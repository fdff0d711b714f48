//! Takes out of a formula what its table of conflicts decides: dead values, fixed columns, and
//! columns that only mirror another.
//!
//! The valid rows before and after correspond one to one.

use rustc_hash::FxHashSet;

use super::formula::{DistinctClauses, Formula, Layout, Literal};
use super::pairs::Conflicts;
use super::rules::Rules;
use crate::bits::{Bits, set_of};
use crate::lists::Lists;

/// What became of a value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Image {
    /// No valid row holds it.
    Never,
    /// Every valid row holds it.
    Always,
    /// A row holds it exactly when the reduced row holds this value.
    Value(u32),
}

pub(crate) struct Reduction {
    /// Its covered columns come first, the largest of them first.
    pub formula: Formula,
    /// For each value before the reduction.
    pub images: Vec<Image>,
    /// For each value after it, one that it stands for.
    originals: Vec<Image>,
}

impl Reduction {
    /// The rules of the reduced formula, from the table that it was reduced by.
    pub(super) fn rules(&self, conflicts: Conflicts) -> Rules {
        let carried = conflicts.carried_over(&self.formula, &self.originals);
        drop(conflicts);
        Rules::new(&self.formula, carried)
    }

    /// The image of a set of values, such as a row.
    pub fn set(&self, values: &[u64]) -> Vec<u64> {
        let kept = values
            .ones()
            .filter_map(|value| self.images[value as usize].value());
        set_of(self.formula.layout.values(), kept)
    }

    /// Follows the image of an earlier reduction through this one.
    pub fn follow(&self, image: Image) -> Image {
        image
            .value()
            .map_or(image, |value| self.images[value as usize])
    }
}

impl Image {
    pub fn value(self) -> Option<u32> {
        match self {
            Self::Value(value) => Some(value),
            Self::Never | Self::Always => None,
        }
    }
}

/// `covered` holds the values of the covered columns.
pub(crate) fn reduce(formula: &Formula, conflicts: &Conflicts, covered: &[u64]) -> Reduction {
    let layout = &formula.layout;
    let live: Vec<Vec<u32>> = (0..layout.columns() as u32)
        .map(|column| {
            layout
                .range(column)
                .filter(|&value| !conflicts.is_dead(value))
                .collect()
        })
        .collect();
    let mut order: Vec<&[u32]> = live.iter().map(Vec::as_slice).collect();
    order.sort_by_key(|values| (!covered.has(values[0]), std::cmp::Reverse(values.len())));

    let mut images = vec![Image::Never; layout.values()];
    let mut reduced = Layout::new([]);
    let mut originals = Vec::new();
    for values in order {
        if let [only] = *values {
            images[only as usize] = Image::Always;
        } else if images[values[0] as usize] == Image::Never {
            let column = reduced.push(values.len());
            originals.extend(values.iter().copied().map(Image::Value));
            let mirrors = mirrors(layout, conflicts, &live, values);
            for twins in mirrors.iter().map(Vec::as_slice).chain([values]) {
                // A mirror found from one side only has been placed already.
                if images[twins[0] as usize] == Image::Never {
                    for (&twin, image) in twins.iter().zip(reduced.range(column)) {
                        images[twin as usize] = Image::Value(image);
                    }
                }
            }
        }
    }

    Reduction {
        formula: Formula {
            clauses: reduce_clauses(&formula.clauses, &images, &reduced),
            layout: reduced,
        },
        images,
        originals,
    }
}

/// The columns whose values match `values` one to one in every valid row, as the matching lists.
fn mirrors(
    layout: &Layout,
    conflicts: &Conflicts,
    live: &[Vec<u32>],
    values: &[u32],
) -> Vec<Vec<u32>> {
    let candidates = conflicts
        .implied(layout, values[0])
        .map(|value| &live[layout.column(value) as usize]);
    let matched = candidates
        .filter(|others| others.len() == values.len())
        .filter_map(|others| {
            let only_partner = |&value: &u32| {
                let mut partners = others
                    .iter()
                    .filter(|&&other| !conflicts.of(value).has(other));
                partners
                    .next()
                    .filter(|_| partners.next().is_none())
                    .copied()
            };
            let twins: Vec<u32> = values.iter().map(only_partner).collect::<Option<_>>()?;
            let distinct: FxHashSet<_> = twins.iter().collect();
            (distinct.len() == twins.len()).then_some(twins)
        });
    matched.collect()
}

fn reduce_clauses(clauses: &Lists<Literal>, images: &[Image], layout: &Layout) -> Lists<Literal> {
    let mut reduced = DistinctClauses::default();
    let mut literals = Vec::new();
    'clauses: for clause in clauses.iter() {
        literals.clear();
        for literal in clause {
            match (images[literal.value() as usize], literal.is_negative()) {
                (Image::Always, false) | (Image::Never, true) => continue 'clauses,
                (Image::Always, true) | (Image::Never, false) => {}
                (Image::Value(value), _) => literals.push(literal.with(value)),
            }
        }
        if layout.normalize(&mut literals) {
            reduced.push(&literals);
        }
    }
    reduced.clauses
}
