//! What a model's rules imply, and which of them are behind it.
//!
//! [`impossible`] finds the values and combinations that no valid row holds, [`idle_rules`] the
//! rules that could go, and [`extent`] how much there is to cover. [`why`] asks about one
//! combination, and [`conflict`] about a model that allows no row.

mod bans;
mod extent;
mod idle;
mod question;
mod wording;

pub use bans::impossible;
pub use extent::{Extent, extent};
pub use idle::{IdleRules, idle_rules};
pub use question::{Answer, conflict, parse_cells, why};
pub use wording::{Entry, Section, cells_in_words, rule_in_words};

use std::borrow::Cow;

use crate::logic::conflict::Conflict;
use crate::model::Model;

/// The work to spend on making the reason for one listed finding smallest.
const LISTED_EFFORT: u64 = 10_000_000;
/// How many findings of each kind are listed: all of a model that was written by hand, and a taste
/// of a larger one, where they run to thousands and each reason costs a pass over all rules.
const LISTED: usize = 100;
const LISTED_IF_LARGE: usize = 10;
const MANY_RULES: usize = 500;

/// Settings of [`impossible`], [`idle_rules`] and [`extent`].
#[derive(Clone, Copy, Debug, Default)]
pub struct ExplainOptions {
    /// How many parameters each combination spans. Unless given, the model's own, or else 2.
    pub strength: Option<usize>,
    /// How many findings of each kind to list with their reasons; all are counted. Unless given,
    /// 100, or 10 in a model of more than 500 rules.
    pub list: Option<usize>,
}

impl ExplainOptions {
    fn listed(&self, model: &Model) -> usize {
        let is_large = model.rules.len() > MANY_RULES;
        (self.list).unwrap_or(if is_large { LISTED_IF_LARGE } else { LISTED })
    }
}

/// Rules that together have an effect, none of which can be left out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Reason {
    /// Positions in [`Model::rules`], ascending.
    pub rules: Vec<usize>,
    /// Whether it also matters that a row holds at most one invalid value.
    pub limits_invalid_values: bool,
    /// Whether it is proved that no fewer rules have that effect.
    pub is_smallest: bool,
}

impl Reason {
    /// From a conflict among the rules of [`rules_alone`].
    fn new(model: &Model, mut conflict: Conflict) -> Self {
        let unwritten = conflict.rules.pop_if(|rule| *rule == model.rules.len());
        Self {
            rules: conflict.rules,
            limits_invalid_values: unwritten.is_some(),
            is_smallest: conflict.is_smallest,
        }
    }
}

/// The model without its required rows, which do not change what is valid, and with the limit on
/// invalid values as a last rule.
fn rules_alone(model: &Model) -> Cow<'_, Model> {
    let mut model = model.with_one_invalid_value_at_most();
    if !model.patterns.is_empty() {
        model.to_mut().patterns.clear();
    }

    model
}

/// Values, and the rules that forbid or force them.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Finding {
    /// Parameters with their values, in the model's order.
    pub cells: Vec<(usize, u32)>,
    /// The rules behind it.
    pub reason: Reason,
}

/// The findings of one kind.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Findings {
    /// How many there are.
    pub count: u64,
    /// The first of them.
    pub listed: Vec<Finding>,
}

/// What no valid row holds. A *ban* is an impossible combination whose every part is possible.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Impossible {
    /// Values that never appear, of parameters that still have a choice.
    pub dead: Findings,
    /// The one value left to each parameter that has no choice.
    pub forced: Findings,
    /// Bans that one rule makes alone.
    pub direct_bans: Findings,
    /// Bans that take several rules.
    pub implied_bans: Findings,
    /// Every ban of up to this many values is counted.
    pub widest: usize,
    /// Whether the strength calls for wider bans than there was effort to look for.
    pub is_cut_short: bool,
}
