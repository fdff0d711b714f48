//! Spends the freedom that a finished suite has left on the values that the model prefers.
//!
//! A cell changes only if another row holds every combination that runs through it, so nothing
//! that was covered is lost.

use super::{Group, Model, Suite};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::Result;

/// Word operations after which the remaining cells stay as they are: about half a second.
const MAX_WORK: u64 = 200_000_000;

impl Model {
    /// Changes cells that coverage does not need, so that each value's share comes nearer to its
    /// [weight](super::Parameter::weights). The rows stay valid, in order, and cover no less. A
    /// model with hidden parameters is left alone, since its rows do not show what is valid.
    ///
    /// # Errors
    /// If the strength or the rows do not suit the model.
    pub fn apply_weights(&self, suite: &mut Suite, strength: Option<usize>) -> Result<()> {
        let count = self.parameters.len();
        let is_weighted = |&at: &usize| !self.parameters[at].weights.is_empty();
        let weighted: Vec<usize> = (0..count).filter(is_weighted).collect();
        if weighted.is_empty() || self.columns().count() < count {
            return Ok(());
        }
        let demands = self.demands(self.validate(strength)?)?;
        self.validate_suite(suite)?;
        let mut holders = Holders::new(self, suite);
        let mut required = BitMatrix::new(suite.rows.len(), count);
        for pattern in &self.patterns {
            if let Some(row) = holders.first_with(&pattern.cells) {
                let cells = pattern.cells.iter();
                cells.for_each(|&(at, _)| required.set_mut(row).add(at as u32));
            }
        }

        for parameter in weighted {
            for (number, row) in (0..).zip(&mut suite.rows) {
                if holders.work > MAX_WORK {
                    return Ok(());
                }
                if !required.set(number).has(parameter as u32)
                    && holders.is_free(&demands, number, row, parameter)
                {
                    holders.improve(number, row, parameter);
                }
            }
        }
        Ok(())
    }

    /// The parameter whose value in this row is an invalid one.
    fn negative_cell(&self, row: &[u32]) -> Option<usize> {
        let mut cells = self.parameters.iter().zip(row);
        cells.position(|(parameter, &value)| parameter.is_negative(value))
    }
}

struct Holders<'a> {
    model: &'a Model,
    /// By parameter and value, the rows that hold it.
    rows: Vec<BitMatrix>,
    /// The rows without an invalid value.
    positive: Vec<u64>,
    work: u64,
}

impl<'a> Holders<'a> {
    fn new(model: &'a Model, suite: &Suite) -> Self {
        let count = suite.rows.len();
        let mut rows: Vec<BitMatrix> = (model.parameters.iter())
            .map(|parameter| BitMatrix::new(parameter.values.len(), count))
            .collect();
        for (number, row) in (0..).zip(&suite.rows) {
            let cells = rows.iter_mut().zip(row);
            cells.for_each(|(holders, &value)| holders.set_mut(value).add(number));
        }
        let is_positive = |&row: &u32| model.negative_cell(&suite.rows[row as usize]).is_none();
        Self {
            model,
            rows,
            positive: set_of(count, (0..count as u32).filter(is_positive)),
            work: 0,
        }
    }

    /// The first row that holds all these cells.
    fn first_with(&self, cells: &[(usize, u32)]) -> Option<u32> {
        (0..self.positive.len()).find_map(|word| {
            let mut sets = cells.iter().map(|&(at, value)| self.rows[at].set(value));
            let rows =
                sets.try_fold(!0, |rows, set| Some(rows & set[word]).filter(|&it| it != 0))?;
            Some(word as u32 * u64::BITS + rows.trailing_zeros())
        })
    }

    /// Whether other rows hold all that this one covers through the cell.
    fn is_free(&mut self, demands: &[Group], number: u32, row: &[u32], cell: usize) -> bool {
        let negative = self.model.negative_cell(row);
        let holders = |at: usize| self.rows[at].set(row[at]);
        let peers = negative.map_or(&self.positive[..], holders);
        let mut others = common(peers, holders(cell));
        others.take(number);
        let given = |at: usize| at == cell || Some(at) == negative;
        let mut concerned = demands.iter().filter_map(|demand| {
            let members = &demand.parameters;
            let count = 1 + usize::from(negative.is_some());
            let is_inside = members.iter().filter(|&&at| given(at)).count() == count;
            let more = demand.strength.checked_sub(count).filter(|_| is_inside)?;
            Some((members, more))
        });
        let mut work = self.work + demands.len() as u64;
        let is_free = negative != Some(cell)
            && concerned.all(|(members, more)| {
                let applies = |at: usize| self.model.parameters[at].blank != Some(row[at]);
                let rest = members.iter().filter(|&&at| !given(at) && applies(at));
                let rest: Vec<&[u64]> = rest.map(|&at| holders(at)).collect();
                always_meet(&others, &rest, more, &mut work)
            });
        self.work = work;
        is_free
    }

    /// Gives a free cell the allowed value that is furthest below its share.
    fn improve(&mut self, number: u32, row: &mut [u32], cell: usize) {
        let (parameter, holders) = (&self.model.parameters[cell], &mut self.rows[cell]);
        let old = row[cell];
        holders.set_mut(old).take(number);
        let counts: Vec<u64> = holders.iter().map(|rows| rows.size() as u64 + 1).collect();
        let claim = |value: u32, against: u32| {
            u64::from(parameter.weights[value as usize]) * counts[against as usize]
        };
        let mut best = old;
        for value in 0..parameter.values.len() as u32 {
            if claim(value, best) > claim(best, value) && !parameter.is_negative(value) {
                row[cell] = value;
                self.work += 20 * self.model.rules.len() as u64;
                if self.model.broken_rule(row).is_none() {
                    best = value;
                }
            }
        }
        row[cell] = best;
        holders.set_mut(best).add(number);
    }
}

fn common(left: &[u64], right: &[u64]) -> Vec<u64> {
    left.iter().zip(right).map(|(a, b)| a & b).collect()
}

/// Whether `rows` has a row in common with any `count` of the sets, or fewer.
fn always_meet(rows: &[u64], sets: &[&[u64]], count: usize, work: &mut u64) -> bool {
    *work += 20 + rows.len() as u64;
    let has_time = *work <= MAX_WORK;
    let meets = |at: usize| always_meet(&common(rows, sets[at]), &sets[at + 1..], count - 1, work);
    has_time && rows.iter().any(|&word| word != 0) && (count == 0 || (0..sets.len()).all(meets))
}
