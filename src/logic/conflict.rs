//! Which rules are to blame when no valid row meets a demand.
//!
//! The solver names some rules that conflict with the demand. Leaving each out in turn makes that
//! set minimal. To make it smallest we collect *corrections*, sets of rules without which the
//! demand can be met: every conflict holds a rule of each, so none is smaller than the smallest
//! set that does.

use std::sync::atomic::{AtomicU64, Ordering};

use rustc_hash::FxHashMap;

use super::Cancel;
use super::encode::Encoding;
use super::formula::{Layout, Literal};
use super::hitting_set::hit_all;
use super::solver::Solver;
use crate::error::{Error, Result};

/// The work to spend on making a conflict smallest when it is the whole answer.
pub(crate) const FULL_EFFORT: u64 = 1_000_000_000;
/// A proof that a conflict is smallest can take exponential time even in a tiny model. It gets so
/// many questions for each rule of the conflict, or this much work if that is more.
const QUESTIONS_PER_RULE: u64 = 100;
const LEAST_EFFORT: u64 = 20_000_000;
/// What a question costs the solver: a fixed part, one for each rule and value that it sets, and
/// one for each literal of the clauses.
const QUESTION_WORK: u64 = 3000;
const VARIABLE_WORK: u64 = 60;

const LITERAL_WORK: u64 = 3;
/// The work between two of the solver's looks at the stop flag.
const POLL_WORK: u64 = 5000;
/// Larger conflicts are only made minimal: the search for a smaller one recurses this deep.
const MAX_SMALLEST: usize = 500;

/// Clauses that a row is asked to satisfy.
pub(crate) type Demand = Vec<Vec<Literal>>;

/// The demand that a row hold these values.
pub(crate) fn holding(values: &[u32]) -> Demand {
    let units = values.iter().map(|&value| vec![Literal::is(value)]);
    units.collect()
}

/// Rules that together forbid a demand, none of which can be left out.
pub(crate) struct Conflict {
    /// Ascending.
    pub rules: Vec<usize>,
    /// Whether no fewer rules do so.
    pub is_smallest: bool,
}

/// As few rules as can be found that together forbid every row with these values.
pub(crate) fn conflicting_rules(
    encoding: &Encoding,
    values: &[u32],
    cancel: Cancel<'_>,
) -> Result<Vec<usize>> {
    let mut inquiry = Inquiry::new(encoding, encoding.clauses_of_rule.len(), cancel);
    let conflict = inquiry.conflict(&holding(values), FULL_EFFORT)?;
    Ok(conflict.map(|found| found.rules).unwrap_or_default())
}

/// The clauses of one rule.
pub(crate) fn clauses_of(encoding: &Encoding, rule: usize) -> impl Iterator<Item = &[Literal]> {
    let clauses = encoding.clauses_of_rule[rule].clone();
    clauses.map(|clause| encoding.formula.clauses.get(clause))
}

/// About what it costs to put one demand while so many rules have switches.
pub(crate) fn work_per_demand(encoding: &Encoding, switches: usize) -> u64 {
    let formula = &encoding.formula;
    let variables = (switches + formula.layout.values()) as u64;
    QUESTION_WORK + VARIABLE_WORK * variables + LITERAL_WORK * formula.clauses.total() as u64
}

/// Answers many demands on one model.
pub(crate) struct Inquiry<'a> {
    encoding: &'a Encoding,
    trial: Trial<'a>,
    /// The rules in force, ascending.
    pub rules: Vec<usize>,
    cancel: Cancel<'a>,
}

impl<'a> Inquiry<'a> {
    /// Puts the first `count` rules in force.
    pub fn new(encoding: &'a Encoding, count: usize, cancel: Cancel<'a>) -> Self {
        Self {
            encoding,
            trial: Trial::whole(encoding, count, cancel),
            rules: (0..count).collect(),
            cancel,
        }
    }

    /// Whether one rule forbids these values by itself.
    pub fn forbids_alone(&mut self, rule: usize, values: &[u32]) -> Result<bool> {
        if self.are_bulky(&[rule]) {
            return Ok(!(self.trial.solver).allows(values, &[self.trial.switches[rule]])?);
        }
        Ok(minimal(self.encoding, &[rule], &holding(values), self.cancel)?.is_some())
    }

    /// Whether a solver for these rules alone would take longer to load than it saves.
    fn are_bulky(&self, rules: &[usize]) -> bool {
        let clauses = rules
            .iter()
            .flat_map(|&rule| clauses_of(self.encoding, rule));
        let variables = self.trial.switches.len() + self.encoding.formula.layout.values();
        clauses.map(<[_]>::len).sum::<usize>() > variables
    }

    /// Those of the suspects that forbid the current demand, none of which can be left out.
    fn pruned(&mut self, suspects: Vec<usize>, demand: &Demand) -> Result<Vec<usize>> {
        if self.are_bulky(&suspects) {
            return self.trial.pruned(suspects);
        }
        Ok(minimal(self.encoding, &suspects, demand, self.cancel)?.unwrap_or(suspects))
    }

    /// A minimal conflict, which is smallest if `effort` is enough to find one or to prove it.
    pub fn conflict(&mut self, demand: &Demand, effort: u64) -> Result<Option<Conflict>> {
        self.trial.demand(demand);
        let Some(suspects) = self.trial.blamed(&self.rules)? else {
            return Ok(None);
        };
        let mut rules = self.pruned(suspects, demand)?;
        // A minimal conflict of all the rules is the only one.
        let mut is_smallest = rules.len() <= 1 || rules.len() == self.rules.len();
        let one_each = rules.len() as u64 * work_per_demand(self.encoding, self.rules.len());
        let effort = effort.min((QUESTIONS_PER_RULE * one_each).max(LEAST_EFFORT));
        // Each rule of the conflict takes a few questions, so less effort would be wasted.
        if !is_smallest && rules.len() <= MAX_SMALLEST && 4 * one_each <= effort {
            let size = rules.len();
            is_smallest = match self.shrink(&mut rules, demand, effort) {
                Err(Error::Cancelled) if !(self.cancel)() => false,
                result => result.map(|()| true)?,
            };
            if !is_smallest && rules.len() < size {
                rules = self.pruned(rules, demand)?;
            }
        }
        Ok(Some(Conflict { rules, is_smallest }))
    }

    /// Replaces `best` by smaller conflicts until it is smallest. Out of effort, it is cancelled.
    fn shrink(&self, best: &mut Vec<usize>, demand: &Demand, effort: u64) -> Result<()> {
        let spent = AtomicU64::new(0);
        let is_over = |work| spent.fetch_add(work, Ordering::Relaxed) > effort || (self.cancel)();
        let charge = |work| {
            if is_over(work) {
                Err(Error::Cancelled)
            } else {
                Ok(())
            }
        };
        let poll = || is_over(POLL_WORK);
        let mut trial = Trial::whole(self.encoding, self.trial.switches.len(), &poll);
        trial.demand(demand);
        let mut blamed_without = |absent: &[usize]| {
            charge(work_per_demand(self.encoding, self.rules.len()))?;
            let present = self.rules.iter().filter(|rule| !absent.contains(rule));
            trial.blamed(&present.copied().collect::<Vec<_>>())
        };
        // A rule that is a correction by itself is in every conflict. Often all of them are.
        let mut corrections = Vec::new();
        for rule in best.iter().map(|&rule| vec![rule]) {
            if blamed_without(&rule)?.is_none() {
                corrections.push(rule);
            }
        }
        let mut size = corrections.len().max(1);
        while size < best.len() {
            let mut chosen = Vec::new();
            if !hit_all(&corrections, size, &mut chosen, &mut Vec::new(), &charge)? {
                size += 1;
                continue;
            }
            // Either the chosen rules conflict, or some correction has none of them.
            let mut correction = Vec::new();
            while let Some(conflict) = blamed_without(&correction)? {
                correction.extend(conflict.iter().find(|rule| !chosen.contains(rule)));
                if conflict.len() < best.len() {
                    *best = conflict;
                }
                if best.len() <= size {
                    return Ok(());
                }
            }
            // The last one added is needed for sure.
            for position in (0..correction.len().saturating_sub(1)).rev() {
                let rule = correction.remove(position);
                if blamed_without(&correction)?.is_some() {
                    correction.push(rule);
                }
            }
            corrections.push(correction);
        }
        Ok(())
    }
}

/// Decides whether rules forbid a demand, where only a few of them ever leave. It is quicker than
/// an [`Inquiry`], which has a switch to set for each rule, but names no culprits.
pub(crate) struct Screening<'a>(Trial<'a>);

impl<'a> Screening<'a> {
    /// The `lasting` rules always bind.
    pub fn new(
        encoding: &'a Encoding,
        lasting: impl Iterator<Item = usize>,
        optional: &[usize],
        cancel: Cancel<'a>,
    ) -> Self {
        let mut trial = Trial::new(&encoding.formula.layout, cancel);
        for clause in lasting.flat_map(|rule| clauses_of(encoding, rule)) {
            trial.solver.add(clause, None);
        }
        (optional.iter()).for_each(|&rule| trial.add_rule(clauses_of(encoding, rule)));
        Self(trial)
    }

    /// `present` are positions among the optional rules.
    pub fn forbids(&mut self, present: &[usize], demand: &Demand) -> Result<bool> {
        self.0.demand(demand);
        Ok(self.0.blamed(present)?.is_some())
    }
}

/// Those of the suspects that forbid the demand, none of which can be left out, unless all of
/// them allow it. Works on their columns alone, so the size of the model hardly matters.
pub(crate) fn minimal(
    encoding: &Encoding,
    suspects: &[usize],
    demand: &Demand,
    cancel: Cancel<'_>,
) -> Result<Option<Vec<usize>>> {
    let whole = &encoding.formula.layout;
    let (mut layout, mut columns) = (Layout::new([]), FxHashMap::default());
    let mut renumber = |clause: &[Literal]| -> Vec<Literal> {
        let literals = clause.iter().map(|literal| {
            let old = whole.column(literal.value());
            let new = *columns
                .entry(old)
                .or_insert_with(|| layout.push(whole.size(old)));
            literal.with(layout.value(new as usize, whole.position(literal.value())))
        });
        literals.collect()
    };
    let given: Demand = demand.iter().map(|clause| renumber(clause)).collect();
    let rules = suspects
        .iter()
        .map(|&rule| clauses_of(encoding, rule).map(&mut renumber).collect());
    let rules: Vec<Demand> = rules.collect();
    let mut trial = Trial::new(&layout, cancel);
    for clauses in &rules {
        trial.add_rule(clauses.iter().map(Vec::as_slice));
    }
    trial.demand(&given);
    let Some(open) = trial.blamed(&(0..suspects.len()).collect::<Vec<_>>())? else {
        return Ok(None);
    };
    let guilty = trial.pruned(open)?.into_iter();
    Ok(Some(guilty.map(|at| suspects[at]).collect()))
}

/// A solver in which each rule, and the current demand, has a switch.
struct Trial<'a> {
    solver: Solver<'a>,
    switches: Vec<i32>,
    demand: Option<i32>,
}

impl<'a> Trial<'a> {
    fn new(layout: &'a Layout, cancel: Cancel<'a>) -> Self {
        Self {
            solver: Solver::without_clauses(layout, cancel),
            switches: Vec::new(),
            demand: None,
        }
    }

    fn whole(encoding: &'a Encoding, rules: usize, cancel: Cancel<'a>) -> Self {
        let mut trial = Self::new(&encoding.formula.layout, cancel);
        (0..rules).for_each(|rule| trial.add_rule(clauses_of(encoding, rule)));
        trial
    }

    fn add_rule<'c>(&mut self, clauses: impl Iterator<Item = &'c [Literal]>) {
        let switch = self.solver.switch();
        clauses.for_each(|clause| self.solver.add(clause, Some(switch)));
        self.switches.push(switch);
    }

    /// Replaces the demand.
    fn demand(&mut self, demand: &Demand) {
        if self.demand.is_some() {
            self.solver.add(&[], self.demand);
        }
        self.demand = Some(self.solver.switch());
        (demand.iter()).for_each(|clause| self.solver.add(clause, self.demand));
    }

    /// Those of these ascending rules, which forbid the demand, that cannot be left out.
    fn pruned(&mut self, mut open: Vec<usize>) -> Result<Vec<usize>> {
        // The guilty rules and the open ones always conflict; one is left out to see if it matters.
        let mut guilty = Vec::new();
        while let Some(on_trial) = open.pop() {
            match self.blamed(&[&open[..], &guilty].concat())? {
                Some(blamed) => open.retain(|rule| blamed.binary_search(rule).is_ok()),
                None => guilty.insert(0, on_trial),
            }
        }
        Ok(guilty)
    }

    /// Those of the rules that take part in refusing the demand, unless they allow it.
    fn blamed(&mut self, rules: &[usize]) -> Result<Option<Vec<usize>>> {
        let switches = rules.iter().map(|&rule| self.switches[rule]);
        let switches: Vec<i32> = self.demand.into_iter().chain(switches).collect();
        if self.solver.allows(&[], &switches)? {
            return Ok(None);
        }
        let is_blamed = |&rule: &usize| self.solver.blames_switch(self.switches[rule]);
        Ok(Some(rules.iter().copied().filter(is_blamed).collect()))
    }
}
