//! Judging a suite against a model.

use std::collections::BinaryHeap;

use crate::bits::{Bits, set_of};
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Error, Result};
use crate::logic::{Oracle, Problem, Tuple};
use crate::model::{Expr, Model, Role, Suite};
use crate::threads::thread_count;

/// Settings of [`check`].
#[derive(Clone, Debug)]
pub struct CheckOptions {
    /// How many parameters each combination spans. Unless given, the model's own, or else 2.
    pub strength: Option<usize>,
    /// How many missing combinations to list. All are counted.
    pub list: usize,
    /// How many threads to use; 0 takes every core.
    pub threads: usize,
}

impl Default for CheckOptions {
    fn default() -> Self {
        Self {
            strength: None,
            list: 100,
            threads: 1,
        }
    }
}

/// A row that breaks the rules. It covers nothing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct InvalidRow {
    /// Its position in the suite.
    pub row: usize,
    /// The position of a rule that it breaks, unless hidden parameters share the blame.
    pub rule: Option<usize>,
}

/// What [`check`] found.
#[derive(Clone, Debug)]
pub struct Verdict {
    /// The strength that was checked.
    pub strength: usize,
    /// The rows that break the rules.
    pub invalid_rows: Vec<InvalidRow>,
    /// How many combinations the valid rows hold.
    pub covered: u128,
    /// How many possible combinations no valid row holds.
    pub missing: u128,
    /// The first of those, as parameters with their values.
    pub missing_listed: Vec<Vec<(usize, u32)>>,
    /// The positions of the model's patterns that no valid row holds.
    pub absent_patterns: Vec<usize>,
}

impl Verdict {
    /// Whether the suite is valid and complete.
    pub fn is_right(&self) -> bool {
        self.invalid_rows.is_empty() && self.missing == 0 && self.absent_patterns.is_empty()
    }
}

/// Says whether a suite is valid and complete, and what it lacks.
///
/// # Errors
/// If the rules allow no row, or the strength or the rows do not suit the model.
pub fn check(model: &Model, suite: &Suite, options: &CheckOptions) -> Result<Verdict> {
    let strength = model.validate(options.strength)?;
    model.validate_suite(suite)?;
    let problem = Problem::unreduced(model, strength, &never)?;
    let (array, invalid_rows) = valid_rows(model, &problem, suite)?;
    let is_absent = |pattern: &Tuple| {
        if pattern.is_empty() {
            array.len() == 0
        } else {
            !array.covers(pattern)
        }
    };
    let mut verdict = Verdict {
        strength,
        invalid_rows,
        covered: 0,
        missing: 0,
        missing_listed: Vec::new(),
        absent_patterns: (0..problem.patterns.len())
            .filter(|&at| is_absent(&problem.patterns[at]))
            .collect(),
    };
    let layout = problem.layout();
    let mut listed = Vec::new();
    for (position, scope) in problem.scopes.iter().enumerate() {
        let earlier = problem.scopes[..position]
            .iter()
            .filter(|other| other.strength == scope.strength);
        let counted: Vec<_> = earlier
            .map(|other| set_of(layout.values(), other.values.iter().copied()))
            .collect();
        let tally = |_| Tally {
            oracle: Oracle::new(&problem, &never),
            counted: &counted,
            covered: 0,
            missing: 0,
            least_missing: BinaryHeap::new(),
            list: options.list,
            error: None,
        };
        let mut tallies: Vec<_> = (0..thread_count(options.threads)).map(tally).collect();
        Scanner::new(&problem.rules, &array, scope).scan(&array, &mut tallies);
        for tally in tallies {
            tally.error.map_or(Ok(()), Err)?;
            verdict.covered += u128::from(tally.covered);
            verdict.missing += u128::from(tally.missing);
            listed.extend(tally.least_missing);
        }
    }
    listed.sort_unstable();
    let cell = |&value: &u32| (layout.column(value) as usize, layout.position(value));
    let listed = listed.iter().take(options.list);
    verdict.missing_listed = listed
        .map(|tuple| tuple.iter().map(cell).collect())
        .collect();
    Ok(verdict)
}

fn never() -> bool {
    false
}

/// Splits a suite into its valid rows, over the shown parameters, and the others.
fn valid_rows(model: &Model, problem: &Problem, suite: &Suite) -> Result<(Array, Vec<InvalidRow>)> {
    let layout = problem.layout();
    let shown: Vec<usize> = model.columns().map(|(parameter, _)| parameter).collect();
    let is_visible =
        |expr: &Expr| !expr.mentions(&|parameter| model.parameters[parameter].role == Role::Hidden);
    let visible_rules: Vec<usize> = (0..model.rules.len())
        .filter(|&rule| is_visible(&model.rules[rule].expr))
        .collect();
    let mut oracle = Oracle::new(problem, &never);
    let mut array = Array::new(layout.values(), suite.rows.len());
    let mut invalid = Vec::new();
    let mut full = vec![0; model.parameters.len()];
    for (row, cells) in suite.rows.iter().enumerate() {
        shown
            .iter()
            .zip(cells)
            .for_each(|(&parameter, &value)| full[parameter] = value);
        let values: Vec<u32> = shown
            .iter()
            .map(|&parameter| layout.value(parameter, full[parameter]))
            .collect();
        let rule = visible_rules
            .iter()
            .copied()
            .find(|&rule| !model.rules[rule].expr.holds(&full));
        if rule.is_none()
            && (visible_rules.len() == model.rules.len() || oracle.row_with(&values)?.is_some())
        {
            array.push(&set_of(layout.values(), values));
        } else {
            invalid.push(InvalidRow { row, rule });
        }
    }
    Ok((array, invalid))
}

/// Counts one scope's covered and missing tuples.
struct Tally<'a> {
    oracle: Oracle<'a>,
    /// The values of earlier scopes of the same strength, whose tuples have been counted.
    counted: &'a [Vec<u64>],
    covered: u64,
    missing: u64,
    least_missing: BinaryHeap<Tuple>,
    list: usize,
    error: Option<Error>,
}

impl Tally<'_> {
    fn is_counted(&self, prefix: &[u32], last: u32) -> bool {
        self.counted
            .iter()
            .any(|values| values.has(last) && prefix.iter().all(|&value| values.has(value)))
    }
}

impl Sink for Tally<'_> {
    const WANTS_SOLE: bool = false;
    const WANTS_HELD: bool = true;

    fn gap(&mut self, tuple: &[u32]) {
        if !self.is_counted(&tuple[1..], tuple[0]) && self.is_possible(tuple) {
            self.missing += 1;
            let mut sorted = Tuple::from_slice(tuple);
            sorted.sort_unstable();
            if self.least_missing.len() < self.list {
                self.least_missing.push(sorted);
            } else if let Some(mut greatest) = self.least_missing.peek_mut()
                && sorted < *greatest
            {
                *greatest = sorted;
            }
        }
    }

    #[inline(always)]
    fn held(&mut self, prefix: &[u32], bits: &[u64], values: &[u32]) {
        self.covered += if self.counted.is_empty() {
            bits.iter().map(|word| u64::from(word.count_ones())).sum()
        } else {
            bits.ones()
                .filter(|&bit| !self.is_counted(prefix, values[bit as usize]))
                .count() as u64
        };
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.oracle.allows(prefix).unwrap_or_else(|error| {
            self.error = Some(error);
            false
        })
    }
}
