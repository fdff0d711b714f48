//! The figures of a report.

use std::borrow::Cow;

use super::Report;
use super::map::PairMap;
use crate::check::Columns;
use crate::error::Result;
use crate::explain::{ExplainOptions, Impossible, impossible};
use crate::limits::tuple_count;
use crate::logic::Problem;
use crate::logic::parts;
use crate::partial::curve;
use crate::{CheckOptions, Observer, Verdict, check};

/// Above strength 2 each missing combination is put to the rules, so only this many are counted.
const MAX_COUNTED: f64 = 2e7;

pub(super) struct Measures<'a> {
    pub strength: usize,
    /// Made at a lower strength, for the invalid rows alone, if there is too much to count.
    pub verdict: Cow<'a, Verdict>,
    /// For each row, the combinations in it and the rows before it.
    pub covered: Vec<u128>,
    pub is_estimated: bool,
    pub map: PairMap,
    pub impossible: Impossible,
}

impl<'a> Measures<'a> {
    pub fn of(report: &Report<'a>, observer: &dyn Observer) -> Result<Self> {
        let Report { model, suite, .. } = *report;
        let cancel = &|| observer.cancelled();
        let checked = report.verdict.map(|verdict| verdict.strength);
        let strength = model.validate(checked.or(report.strength))?;
        model.validate_suite(suite)?;
        let verdict = match report.verdict {
            Some(verdict) => Cow::Borrowed(verdict),
            None => Cow::Owned(judge(report, strength, observer)?),
        };
        let mut is_valid = vec![true; suite.rows.len()];
        (verdict.invalid_rows.iter()).for_each(|invalid| is_valid[invalid.row] = false);
        let columns = Columns::of(model);

        let mut gains = vec![0; suite.rows.len()];
        let (mut map, mut is_estimated, mut found) = (PairMap::new(model), false, None);
        for part in parts::split(model, strength, cancel)? {
            let problem = Problem::unreduced(&part.model, strength, cancel)?;

            let is_own = |&row: &usize| {
                is_valid[row] && columns.invalid_in(&suite.rows[row]).eq(part.invalid)
            };
            let own: Vec<usize> = (0..suite.rows.len()).filter(is_own).collect();
            let rows = columns.matrix(problem.layout(), suite, &own);
            let curve = curve(&problem, &rows, cancel)?;
            is_estimated |= !curve.is_exact;
            let mut before = 0;
            for (&row, &covered) in own.iter().zip(&curve.covered) {
                let total = u128::from(covered) + u128::from(part.is_combination);
                gains[row] = total - std::mem::replace(&mut before, total);
            }
            map.add(model, &problem, part.invalid, (&own, &rows), cancel)?;
            if matches!(part.model, Cow::Borrowed(_)) {
                found = Some(Impossible::within(model, &problem, strength, cancel)?);
            }
        }
        let options = ExplainOptions {
            strength: Some(strength),
            list: None,
        };
        let mut measures = Self {
            strength,
            verdict,
            covered: sums(gains),
            is_estimated,
            map,
            impossible: found.map_or_else(|| impossible(model, &options, observer), Ok)?,
        };
        measures.pin_estimate();
        Ok(measures)
    }

    /// How many combinations a complete suite covers, if they were counted.
    pub fn possible(&self) -> Option<u128> {
        let verdict = &self.verdict;
        (verdict.strength == self.strength).then_some(verdict.covered + verdict.missing)
    }

    /// Makes an estimated curve end at the exact count.
    fn pin_estimate(&mut self) {
        if let (true, Some(_), Some(&end @ 1..)) =
            (self.is_estimated, self.possible(), self.covered.last())
        {
            for covered in &mut self.covered {
                *covered = *covered * self.verdict.covered / end;
            }
        }
    }
}

fn judge(report: &Report, strength: usize, observer: &dyn Observer) -> Result<Verdict> {
    let model = report.model;
    let sizes = model.covered().map(|at| model.parameters[at].values.len());
    let is_affordable =
        report.is_complete || strength <= 2 || tuple_count(sizes, strength) <= MAX_COUNTED;
    let options = CheckOptions {
        strength: Some(if is_affordable { strength } else { 1 }),
        ..CheckOptions::default()
    };
    check(model, report.suite, &options, observer)
}

fn sums(mut gains: Vec<u128>) -> Vec<u128> {
    for row in 1..gains.len() {
        gains[row] += gains[row - 1];
    }
    gains
}
