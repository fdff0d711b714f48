//! Counts by trying every row. It is slow so that it is plainly right.

use num_bigint::BigInt;

use super::instance::Instance;
use super::model::{MAX_ROWS, Model, Parameter};
use crate::cnf::Cnf;
use crate::ratio::Ratio;

/// Past this, one loose formula would take longer than a thousand others.
const MAX_VARIABLES: i32 = 20;

pub struct Census {
    pub count: Ratio,
    /// The valid rows in ascending order, unless there are too many to keep.
    pub rows: Option<Vec<Vec<usize>>>,
}

/// Nothing if the instance is out of reach.
pub fn of(instance: &Instance) -> Option<Census> {
    match instance {
        Instance::Formula(cnf) => (cnf.variables <= MAX_VARIABLES).then(|| of_formula(cnf)),
        Instance::Model(model) => {
            (model.rows_of(0..model.parameters.len()) <= MAX_ROWS).then(|| of_model(model))
        }
    }
}

fn of_model(model: &Model) -> Census {
    let sizes: Vec<usize> = model.parameters.iter().map(Parameter::states).collect();
    let may_hold = |row: &[usize]| row.len() < sizes.len() || model.allows(row);
    let ones = |&size: &usize| vec![BigInt::from(1); size];
    let weights: Vec<_> = sizes[..model.columns].iter().map(ones).collect();
    Walk::census(&sizes, &weights, 1.into(), &may_hold)
}

fn of_formula(cnf: &Cnf) -> Census {
    let counted = cnf.counted();
    let hidden = (1..=cnf.variables).filter(|variable| !counted.contains(variable));
    let order: Vec<i32> = counted.iter().copied().chain(hidden).collect();
    // Each clause is tried when its last variable has a value.
    let mut due = vec![Vec::new(); order.len() + 1];
    for clause in &cnf.clauses {
        let cell = |literal: &i32| {
            let at = order.iter().position(|&it| it == literal.abs());
            (at.expect("all are in order"), usize::from(*literal > 0))
        };
        let cells: Vec<_> = clause.iter().map(cell).collect();
        due[cells.iter().map(|(at, _)| at + 1).max().unwrap_or(0)].push(cells);
    }
    let may_hold = |row: &[usize]| {
        (due[row.len()].iter()).all(|cells| cells.iter().any(|&(at, value)| row[at] == value))
    };
    let (mut weights, mut scale) = (Vec::new(), BigInt::from(1));
    for variable in counted {
        let (no, yes) = (cnf.weight(-variable), cnf.weight(variable));
        weights.push(vec![no.above * &yes.below, yes.above * &no.below]);
        scale *= no.below * yes.below;
    }
    Walk::census(&vec![2; order.len()], &weights, scale, &may_hold)
}

struct Walk<'a> {
    sizes: &'a [usize],
    /// For the columns, which come before the hidden parameters.
    weights: &'a [Vec<BigInt>],
    /// Asked of a row after each of its starts has passed.
    may_hold: &'a dyn Fn(&[usize]) -> bool,
    row: Vec<usize>,
    rows: Vec<Vec<usize>>,
}

impl<'a> Walk<'a> {
    /// The weights are whole numbers, whose products are too large by the factor `scale`.
    fn census(
        sizes: &'a [usize],
        weights: &'a [Vec<BigInt>],
        scale: BigInt,
        may_hold: &'a dyn Fn(&[usize]) -> bool,
    ) -> Census {
        let mut walk = Self {
            sizes,
            weights,
            may_hold,
            row: Vec::new(),
            rows: Vec::new(),
        };
        Census {
            count: Ratio::new(walk.sum(), scale),
            rows: (walk.rows.len() <= MAX_ROWS).then_some(walk.rows),
        }
    }

    /// The weight of all the ways to finish the row.
    fn sum(&mut self) -> BigInt {
        let Some(weights) = self.weights.get(self.row.len()) else {
            let is_valid = self.can_finish();
            if is_valid && self.rows.len() <= MAX_ROWS {
                self.rows.push(self.row.clone());
            }
            return u8::from(is_valid).into();
        };
        let mut sum = BigInt::ZERO;
        if (self.may_hold)(&self.row) {
            for (value, weight) in weights.iter().enumerate() {
                self.row.push(value);
                sum += self.sum() * weight;
                self.row.pop();
            }
        }
        sum
    }

    fn can_finish(&mut self) -> bool {
        (self.may_hold)(&self.row)
            && self.sizes.get(self.row.len()).is_none_or(|&size| {
                (0..size).any(|value| {
                    self.row.push(value);
                    let can = self.can_finish();
                    self.row.pop();
                    can
                })
            })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn counts_match_those_worked_by_hand() {
        let count = |lines: &str| {
            let cnf = Cnf::parse(&format!("p cnf 3 1\n1 -2 3 0\n{lines}")).unwrap();
            of_formula(&cnf).count.to_string()
        };
        let weights = "c p weight 1 1/4 0\nc p -1 -5e-1 0\n";
        assert_eq!(count(""), "7");
        assert_eq!(count("0"), "0");
        assert_eq!(count("c p show 0"), "1");
        assert_eq!(count("c p show 2 3 0"), "4");
        assert_eq!(count(weights), "-1/2");
        assert_eq!(count(&format!("{weights}c p show 1 0")), "-1/4");
    }
}
