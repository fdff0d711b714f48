//! Rules that forbid nothing that the others allow.

use super::wording::is_declaration;
use super::{ExplainOptions, LISTED_EFFORT, Reason};
use crate::error::{Error, Result};
use crate::logic::conflict::{Demand, Inquiry, Screening, clauses_of, work_per_demand};
use crate::logic::encode::encode;
use crate::model::{Model, Rule};
use crate::{Observer, Stage};

/// The work to spend on examining rules. Each takes a pass over all the others.
const EFFORT: u64 = 1_000_000_000;
/// The rules that one solver examines. More make each question dearer, fewer call for more solvers.
const BATCH: usize = 256;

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
    observer.stage(Stage::Rules);
    let total = model.rules.len();
    let affordable = EFFORT / work_per_demand(&encode(model)?, BATCH);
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
    for (first, batch) in (total..).step_by(BATCH).zip(examined.chunks(BATCH)) {
        let lasting = inquiry.rules.iter().copied();
        let lasting = lasting.filter(|rule| batch.binary_search_by(|it| rule.cmp(it)).is_err());
        let mut screening = Screening::new(&encoding, lasting, batch, cancel);
        let mut present: Vec<usize> = (0..batch.len()).collect();
        for (position, &rule) in batch.iter().enumerate() {
            if cancel() {
                return Err(Error::Cancelled);
            }
            let opposite = clauses_of(&encoding, first + position);
            let demand: Demand = opposite.map(<[_]>::to_vec).collect();
            present.retain(|&other| other != position);
            if !screening.forbids(&present, &demand)? {
                present.push(position);
                continue;
            }
            // Only later rules have left, so the rule is still at its own position.
            inquiry.rules.remove(rule);
            idle.count += 1;
            if idle.listed.len() < options.listed(model) {
                let conflict = inquiry.conflict(&demand, LISTED_EFFORT)?;
                (idle.listed).extend(conflict.map(|conflict| (rule, Reason::new(model, conflict))));
            }
        }
    }
    idle.listed.reverse();
    idle.unexamined -= examined.len();
    Ok(idle)
}
