//! Rules that forbid nothing that the others allow.

use super::wording::is_declaration;
use super::{ExplainOptions, LISTED_EFFORT, Reason};
use crate::Observer;
use crate::error::{Error, Result};
use crate::logic::conflict::{Demand, Inquiry, clauses_of};
use crate::logic::encode::encode;
use crate::model::{Model, Rule};

/// The work to spend on examining rules. Each takes a pass over all the others.
const EFFORT: u64 = 1_000_000_000;

/// Rules that can all be taken out together without making any further row valid.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct IdleRules {
    /// How many there are among those examined.
    pub count: u64,
    /// Positions in [`Model::rules`], each with the rules that it follows from: none if it is
    /// always true.
    pub listed: Vec<(usize, Reason)>,
    /// How many of the first rules were passed over. None, unless there are thousands.
    pub unexamined: usize,
}

/// Finds rules that are always true or follow from others. Of two equal rules, the later is idle.
/// What a feature tree says is never idle, since it cannot be taken out.
///
/// # Errors
/// If the strength does not suit the model, or the job is cancelled.
pub fn idle_rules(
    model: &Model,
    options: &ExplainOptions,
    observer: &dyn Observer,
) -> Result<IdleRules> {
    super::extent::strength(model, options)?;
    let cancel = &|| observer.cancelled();
    let total = model.rules.len();
    let affordable = EFFORT / Inquiry::work_per_demand(&encode(model)?);
    let mut examined: Vec<usize> = (0..total).rev().collect();
    examined.retain(|&rule| !is_declaration(model, &model.rules[rule]));
    let mut idle = IdleRules {
        unexamined: examined.len(),
        ..IdleRules::default()
    };
    examined.truncate(affordable as usize);
    // A rule is idle if the others forbid its opposite. The opposites are encoded as further rules.
    let mut doubled = model.clone();
    let opposites = examined.iter().map(|&rule| Rule {
        expr: !model.rules[rule].expr.clone(),
        place: None,
    });
    doubled.rules.extend(opposites);
    let encoding = match encode(&doubled) {
        Err(Error::Input(_)) => return Ok(idle),
        encoding => encoding?,
    };
    let mut inquiry = Inquiry::new(&encoding, total, cancel);
    for (opposite, &rule) in (total..).zip(&examined) {
        if cancel() {
            return Err(Error::Cancelled);
        }
        let demand: Demand = clauses_of(&encoding, opposite).map(<[_]>::to_vec).collect();
        inquiry.rules.remove(rule);
        let is_idle = if idle.listed.len() < options.listed(model) {
            let conflict = inquiry.conflict(&demand, LISTED_EFFORT)?;
            (conflict.map(|conflict| idle.listed.push((rule, Reason::new(model, conflict)))))
                .is_some()
        } else {
            inquiry.suspects(&demand)?.is_some()
        };
        if is_idle {
            idle.count += 1;
        } else {
            inquiry.rules.insert(rule, rule);
        }
    }
    idle.listed.reverse();
    idle.unexamined -= examined.len();
    Ok(idle)
}
