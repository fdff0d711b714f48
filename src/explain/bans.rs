//! Dead and forced values, and the combinations that the rules forbid.

use rustc_hash::FxHashMap;

use super::{ExplainOptions, Finding, Findings, Impossible, LISTED_EFFORT, Reason, rules_alone};
use crate::bits::{Bits, set_of};
use crate::error::{Error, Result};
use crate::limits::tuple_count;
use crate::logic::conflict::{Demand, Inquiry, clauses_of, holding};
use crate::logic::encode::{Encoding, encode};
use crate::logic::formula::Literal;
use crate::logic::{Cancel, Layout, Oracle, Problem};
use crate::model::Model;
use crate::{Observer, Stage};

/// The most combinations of three or more values that are tried, at a few microseconds each.
const MAX_WIDE_TUPLES: f64 = 1e6;

/// Finds what no valid row holds, with the rules behind it.
///
/// Pairs are always looked at, and wider combinations up to the strength while they are few.
///
/// # Errors
/// If the rules allow no row, the strength does not suit the model, or the job is cancelled.
pub fn impossible(
    model: &Model,
    options: &ExplainOptions,
    observer: &dyn Observer,
) -> Result<Impossible> {
    let cancel = &|| observer.cancelled();
    let strength = super::extent::strength(model, options)?;
    observer.stage(Stage::Rules);
    let ruled = rules_alone(model);
    let problem = Problem::unreduced(&ruled, 1, cancel)?;
    Survey::new(
        model,
        &problem,
        &encode(&ruled)?,
        options.listed(model),
        cancel,
    )
    .run(strength)
}

impl Impossible {
    /// As [`impossible`], for a caller that has the unreduced problem of a model that has no
    /// invalid values.
    pub(crate) fn within(
        model: &Model,
        problem: &Problem,
        strength: usize,
        cancel: Cancel<'_>,
    ) -> Result<Self> {
        let list = ExplainOptions::default().listed(model);
        Survey::new(model, problem, &encode(model)?, list, cancel).run(strength)
    }
}

struct Survey<'a> {
    model: &'a Model,
    problem: &'a Problem,
    encoding: &'a Encoding,
    layout: &'a Layout,
    inquiry: Inquiry<'a>,
    /// For each column, the rules that name it, ascending.
    rules_on: Vec<Vec<usize>>,
    /// For each component, the rules that bear on it, the limit on invalid values included.
    component_rules: Vec<Vec<usize>>,
    /// The values that a ban may hold: live ones that need covering.
    live: Vec<u64>,
    /// The invalid values. That two never share a row is no news.
    negative: Vec<u64>,
    list: usize,
    found: Impossible,
    cancel: Cancel<'a>,
}

impl<'a> Survey<'a> {
    fn new(
        model: &'a Model,
        problem: &'a Problem,
        encoding: &'a Encoding,
        list: usize,
        cancel: Cancel<'a>,
    ) -> Self {
        let layout = &encoding.formula.layout;
        let mut rules_on = vec![Vec::new(); layout.columns()];
        let mut component_rules = rules_on.clone();
        for rule in 0..encoding.clauses_of_rule.len() {
            let note = |rules: &mut Vec<usize>| {
                if rules.last() != Some(&rule) {
                    rules.push(rule);
                }
            };
            for literal in clauses_of(encoding, rule).flatten() {
                let column = layout.column(literal.value()) as usize;
                note(&mut component_rules[problem.components[column] as usize]);
                if rule < model.rules.len() {
                    note(&mut rules_on[column]);
                }
            }
        }
        let negative = model.columns().flat_map(|(column, parameter)| {
            (parameter.negative.iter()).map(move |&position| layout.value(column, position))
        });
        let live = problem.scopes.iter().flat_map(|scope| &scope.values);
        Self {
            model,
            problem,
            encoding,
            layout,
            inquiry: Inquiry::new(encoding, encoding.clauses_of_rule.len(), cancel),
            rules_on,
            component_rules,
            live: set_of(layout.values(), live.copied()),
            negative: set_of(layout.values(), negative),
            list,
            found: Impossible::default(),
            cancel,
        }
    }

    fn run(mut self, strength: usize) -> Result<Impossible> {
        self.values()?;
        self.pairs()?;
        self.found.widest = 2;
        self.wider(strength)?;
        let direct = &mut self.found.direct_bans.listed;
        direct.sort_by(|left, right| left.reason.rules.cmp(&right.reason.rules));
        Ok(self.found)
    }

    fn values(&mut self) -> Result<()> {
        let conflicts = &self.problem.rules.conflicts;
        for (column, parameter) in self.model.columns() {
            let values = self.layout.range(column as u32);
            let (dead, live): (Vec<_>, Vec<_>) =
                values.partition(|&value| conflicts.is_dead(value));
            if let ([_, ..], &[only]) = (&dead[..], &live[..]) {
                let demand = || vec![vec![Literal::is_not(only)]];
                self.note(|found| &mut found.forced, &[only], demand)?;
                continue;
            }
            for value in dead {
                if Some(self.layout.position(value)) != parameter.blank {
                    self.note(|found| &mut found.dead, &[value], || holding(&[value]))?;
                }
            }
        }
        Ok(())
    }

    fn pairs(&mut self) -> Result<()> {
        let mut later = self.live.clone();
        let clauses = &self.encoding.formula.clauses;
        let stating = self.clauses_against();
        // By value: the first rule that states its conflict with the value in hand.
        let mut stated = FxHashMap::default();
        for first in self.live.clone().ones() {
            if (self.cancel)() {
                return Err(Error::Cancelled);
            }
            let column = self.layout.column(first);
            self.layout
                .range(column)
                .for_each(|sibling| later.take(sibling));
            stated.clear();
            for &(rule, clause) in &stating[first as usize] {
                let last = self.layout.runs(clauses.get(clause)).last();
                for second in last.into_iter().flat_map(|run| self.layout.falsifiers(run)) {
                    stated.entry(second).or_insert(rule as usize);
                }
            }
            for second in later.common(self.problem.rules.conflicts.of(first)) {
                if !(self.negative.has(first) && self.negative.has(second)) {
                    self.ban(&[first, second], stated.get(&second).copied())?;
                }
            }
        }
        Ok(())
    }

    /// By value, the clauses over its column and one later that it does not satisfy, each after
    /// its rule.
    fn clauses_against(&self) -> Vec<Vec<(u32, u32)>> {
        let mut against = vec![Vec::new(); self.layout.values()];
        let own = &self.encoding.clauses_of_rule[..self.model.rules.len()];
        for (rule, clauses) in (0..).zip(own) {
            for clause in clauses.clone() {
                let mut runs = self.layout.runs(self.encoding.formula.clauses.get(clause));
                if let (Some(left), Some(_), None) = (runs.next(), runs.next(), runs.next()) {
                    for value in self.layout.falsifiers(left) {
                        against[value as usize].push((rule, clause));
                    }
                }
            }
        }
        against
    }

    fn wider(&mut self, strength: usize) -> Result<()> {
        let problem = self.problem;
        let component = |value: u32| problem.components[self.layout.column(value) as usize];
        let linked = problem.may_have_wide_bans();
        let mut values: Vec<u32> = self.live.ones().collect();
        values.retain(|&value| linked[component(value) as usize]);
        values.sort_by_key(|&value| component(value));
        let sets: Vec<&[u32]> = values
            .chunk_by(|&left, &right| component(left) == component(right))
            .collect();
        let mut oracle = Oracle::new(problem, self.cancel);
        for width in 3..=strength {
            let tuples = sets.iter().map(|set| {
                let columns = set.chunk_by(|&left, &right| {
                    self.layout.column(left) == self.layout.column(right)
                });
                tuple_count(columns.map(<[u32]>::len), width)
            });
            if tuples.sum::<f64>() > MAX_WIDE_TUPLES {
                self.found.is_cut_short = true;
                break;
            }
            for set in &sets {
                self.extend(&mut Vec::new(), set, width, &mut oracle)?;
            }
            self.found.widest = width;
        }
        Ok(())
    }

    /// Notes the bans of `width` values that start with `tuple`, which is possible.
    fn extend(
        &mut self,
        tuple: &mut Vec<u32>,
        rest: &[u32],
        width: usize,
        oracle: &mut Oracle,
    ) -> Result<()> {
        if (self.cancel)() {
            return Err(Error::Cancelled);
        }
        for (position, &value) in rest.iter().enumerate() {
            let conflicts = self.problem.rules.conflicts.of(value);
            if tuple.len() + rest.len() - position < width
                || tuple.iter().any(|&held| conflicts.has(held))
            {
                continue;
            }
            tuple.push(value);
            match (oracle.allows(tuple)?, tuple.len() == width) {
                (true, false) => self.extend(tuple, &rest[position + 1..], width, oracle)?,
                (false, true) if has_possible_parts(tuple, oracle)? => self.ban(tuple, None)?,
                _ => {}
            }
            tuple.pop();
        }
        Ok(())
    }

    fn ban(&mut self, values: &[u32], stated_by: Option<usize>) -> Result<()> {
        let alone = match stated_by {
            Some(rule) => Some(rule),
            None => self.forbidding_alone(values)?,
        };
        let Some(rule) = alone else {
            return self.note(|found| &mut found.implied_bans, values, || holding(values));
        };
        self.found.direct_bans.count += 1;
        if self.found.direct_bans.listed.len() < self.list {
            let reason = Reason {
                rules: vec![rule],
                limits_invalid_values: false,
                is_smallest: true,
            };
            let cells = cells_of(self.layout, values);
            self.found
                .direct_bans
                .listed
                .push(Finding { cells, reason });
        }
        Ok(())
    }

    /// Every part of a ban is possible, so a rule that makes it alone names all of its columns.
    fn forbidding_alone(&mut self, values: &[u32]) -> Result<Option<usize>> {
        let component = self.problem.components[self.layout.column(values[0]) as usize];
        if let [only] = self.component_rules[component as usize][..]
            && only < self.model.rules.len()
        {
            return Ok(Some(only));
        }
        let rules_on = |&value: &u32| &self.rules_on[self.layout.column(value) as usize];
        let fewest = values.iter().map(rules_on).min_by_key(|rules| rules.len());
        for &rule in fewest.into_iter().flatten() {
            if !values
                .iter()
                .all(|value| rules_on(value).binary_search(&rule).is_ok())
            {
                continue;
            }
            let is_false = |literal: &Literal| {
                let range = self.layout.range(self.layout.column(literal.value()));
                (values.iter()).any(|value| range.contains(value) && !admits(*literal, *value))
            };
            let mut clauses = clauses_of(self.encoding, rule);
            let forbids = match (clauses.next(), clauses.next()) {
                (Some(only), None) => only.iter().all(is_false),
                _ => self.inquiry.forbids_alone(rule, values)?,
            };
            if forbids {
                return Ok(Some(rule));
            }
        }
        Ok(None)
    }

    /// Counts a finding, and while there is room lists it with the rules that forbid `demand`.
    fn note(
        &mut self,
        kind: impl Fn(&mut Impossible) -> &mut Findings,
        values: &[u32],
        demand: impl Fn() -> Demand,
    ) -> Result<()> {
        let findings = kind(&mut self.found);
        findings.count += 1;
        if findings.listed.len() < self.list {
            let conflict = self.inquiry.conflict(&demand(), LISTED_EFFORT)?;
            let conflict =
                conflict.ok_or_else(|| Error::Internal("no rule is behind a ban".into()))?;
            findings.listed.push(Finding {
                cells: cells_of(self.layout, values),
                reason: Reason::new(self.model, conflict),
            });
        }
        Ok(())
    }
}

/// Whether a literal is true where its column has this value.
fn admits(literal: Literal, value: u32) -> bool {
    (literal.value() == value) != literal.is_negative()
}

fn has_possible_parts(tuple: &[u32], oracle: &mut Oracle) -> Result<bool> {
    for left_out in 0..tuple.len() - 1 {
        if !oracle.allows(&[&tuple[..left_out], &tuple[left_out + 1..]].concat())? {
            return Ok(false);
        }
    }
    Ok(true)
}

pub(super) fn cells_of(layout: &Layout, values: &[u32]) -> Vec<(usize, u32)> {
    let cell = |&value: &u32| (layout.column(value) as usize, layout.position(value));
    values.iter().map(cell).collect()
}
