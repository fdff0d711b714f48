//! Draws configurations, each with a probability in proportion to its weight.

use rand::Rng as _;

use super::guard::{Guard, Halt};
use super::{Compiled, Limit, Limits, compile, encode_configurations};
use crate::budget::Observer;
use crate::error::{Error, Result};
use crate::logic::Cancel;
use crate::logic::conflict::conflicting_rules;
use crate::logic::formula::Formula;
use crate::logic::solver::Solver;
use crate::model::Model;
use crate::random::Rng;

/// Nodes to weigh between two questions to the observer.
const NODES_PER_LOOK: u32 = 1 << 16;

/// A compiled model, from which any number of rounds can draw.
pub(crate) struct Sampler {
    compiled: Compiled,
    /// The clauses that give hidden parameters their values, if the model has any.
    completion: Option<Formula>,
}

impl Sampler {
    /// Compiles the model, or says which limit ran out; a [`Limit`] converts to a `Diagnostic`.
    /// A model without a configuration is an error.
    pub fn new(
        model: &Model,
        limits: Limits,
        observer: &dyn Observer,
    ) -> Result<std::result::Result<Self, Limit>> {
        let guard = Guard::start(limits, observer);
        let clauses = encode_configurations(model)?;
        match compile(&clauses, &guard) {
            Ok(Some(compiled)) => {
                let has_hidden = model.columns().count() < model.parameters.len();
                Ok(Ok(Self {
                    compiled,
                    completion: has_hidden.then_some(clauses.encoding.formula),
                }))
            }
            Ok(None) => {
                let rules = conflicting_rules(&clauses.encoding, &[], &|| observer.cancelled())?;
                let place = |rule: usize| model.rules.get(rule)?.place.clone();
                Err(Error::Unsatisfiable(
                    rules.into_iter().filter_map(place).collect(),
                ))
            }
            Err(Halt::Limit(limit)) => Ok(Err(limit)),
            Err(Halt::Cancelled) => Err(Error::Cancelled),
        }
    }

    /// Independent draws, each a valid row over all parameters, hidden ones included.
    ///
    /// `weight(parameter, value)` is asked once for each value of each parameter that is not
    /// hidden, and a configuration weighs the product of its values' weights: equal weights draw
    /// uniformly. A weight of zero counts as the least positive number, so a draw never fails.
    pub fn draw(
        &self,
        rows: usize,
        weight: impl Fn(usize, u32) -> f64,
        rng: &mut Rng,
        cancel: Cancel<'_>,
    ) -> Result<Vec<Vec<u32>>> {
        let shares = self.shares(weight, cancel)?;
        let mut completion = (self.completion.as_ref())
            .map(|formula| (&formula.layout, Solver::new(formula, cancel)));
        let mut drawn = Vec::new();
        for _ in 0..rows {
            if cancel() {
                return Err(Error::Cancelled);
            }
            let cells = self.descend(&shares, rng);
            let Some((layout, solver)) = &mut completion else {
                drawn.push(cells.into_iter().flatten().collect());
                continue;
            };
            let values = (cells.iter().enumerate())
                .filter_map(|(parameter, &cell)| Some(layout.value(parameter, cell?)));
            let row = (solver.row_with(&values.collect::<Vec<_>>())?)
                .ok_or_else(|| Error::Internal("a drawn row breaks the rules".into()))?;
            let cell = |parameter| layout.position(layout.value_in(&row, parameter));
            drawn.push((0..cells.len() as u32).map(cell).collect());
        }
        Ok(drawn)
    }

    /// For each node, the share of its weight that lies in its first product. Weights are kept as
    /// logarithms, which no model overflows.
    fn shares(&self, weight: impl Fn(usize, u32) -> f64, cancel: Cancel<'_>) -> Result<Vec<f64>> {
        let circuit = &self.compiled.circuit;
        let mut logs = vec![0.0; circuit.literals()];
        for (parameter, literals) in self.compiled.literals.iter().enumerate() {
            for (value, literal) in (0..).zip(literals) {
                let weight = weight(parameter, value).max(f64::MIN_POSITIVE);
                logs[literal.code()] += libm::log(weight.min(f64::MAX));
            }
        }
        let mut shares = vec![1.0; circuit.literals()];
        for sum in circuit.sums() {
            if sum % NODES_PER_LOOK == 0 && cancel() {
                return Err(Error::Cancelled);
            }
            let [first, second] = circuit.products(sum).map(|product| match product {
                [] => f64::NEG_INFINITY,
                _ => product.iter().map(|&factor| logs[factor as usize]).sum(),
            });
            logs.push(first.max(second) + libm::log1p(libm::exp(-(first - second).abs())));
            shares.push(1.0 / (1.0 + libm::exp(second - first)));
        }
        Ok(shares)
    }

    /// One configuration: the value of each parameter that is not hidden.
    fn descend(&self, shares: &[f64], rng: &mut Rng) -> Vec<Option<u32>> {
        let Compiled { circuit, literals } = &self.compiled;
        let mut holds = vec![false; circuit.literals()];
        let mut open = vec![circuit.root()];
        while let Some(node) = open.pop() {
            if let Some(literal) = holds.get_mut(node as usize) {
                *literal = true;
            } else {
                let point = (rng.next_u64() >> 11) as f64 / (1u64 << 53) as f64;
                let side = usize::from(point >= shares[node as usize]);
                open.extend_from_slice(circuit.products(node)[side]);
            }
        }
        let cells = literals.iter().map(|values| {
            let position = values.iter().position(|literal| holds[literal.code()]);
            position.map(|position| position as u32)
        });
        cells.collect()
    }
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeMap;

    use rand::SeedableRng;

    use super::*;
    use crate::Source;
    use crate::formats::models::{ReadOptions, parse_model};
    use crate::model::Role;

    const KIOSK: &str = "[Parameter]\npay(enum): cash, card, gift\nlanes(int): 1, 2, 3, 4, 5\n\
        audio(boolean): true, false\nspeaker(boolean): true, false\nstaff(int): 0, 1, 2\n\
        [Constraint]\npay != gift || audio = false\naudio = true => speaker = true\n\
        speaker = true => audio = true\nlanes + staff <= 5\npay = cash => staff > 0\n";

    fn read(text: &str) -> Model {
        parse_model(&Source::new("model", text), &ReadOptions::default()).unwrap()
    }

    fn draw(model: &Model, rows: usize, weight: impl Fn(usize, u32) -> f64) -> Vec<Vec<u32>> {
        let sampler = Sampler::new(model, Limits::default(), &())
            .unwrap()
            .unwrap();
        let rows = sampler
            .draw(rows, weight, &mut Rng::seed_from_u64(1), &|| false)
            .unwrap();
        assert!(rows.iter().all(|row| model.broken_rule(row).is_none()));
        rows
    }

    /// Holds the frequencies of configurations against their weights.
    fn assert_fits(model: &Model, weight: impl Fn(usize, u32) -> f64) {
        const DRAWS: usize = 20_000;
        let shown = |row: &[u32]| {
            model
                .columns()
                .map(|(at, _)| (at, row[at]))
                .collect::<Vec<_>>()
        };
        let all = model
            .parameters
            .iter()
            .fold(vec![Vec::new()], |rows, parameter| {
                let values = 0..parameter.values.len() as u32;
                let longer =
                    values.flat_map(|it| rows.iter().map(move |row| [row, &[it][..]].concat()));
                longer.collect()
            });
        let valid = all.iter().filter(|row| model.broken_rule(row).is_none());
        let mut seen: BTreeMap<_, f64> = valid.map(|row| (shown(row), 0.0)).collect();
        for row in draw(model, DRAWS, &weight) {
            *seen.get_mut(&shown(&row)).unwrap() += 1.0;
        }
        let mass = |cells: &Vec<_>| {
            cells
                .iter()
                .map(|&(at, it)| weight(at, it))
                .product::<f64>()
        };
        let total: f64 = seen.keys().map(mass).sum();
        let deviations = seen.iter().map(|(cells, seen)| {
            let expected = DRAWS as f64 * mass(cells) / total;
            (seen - expected).powi(2) / expected
        });
        // The 99.9% point of chi-squared, by Wilson and Hilferty's approximation.
        let freedom = (seen.len() - 1) as f64;
        let variance = 2.0 / (9.0 * freedom);
        let critical = freedom * (1.0 - variance + 3.09 * variance.sqrt()).powi(3);
        let statistic: f64 = deviations.sum();
        assert!(statistic < critical, "{statistic} against {critical}");
    }

    #[test]
    fn draws_pass_a_chi_squared_test() {
        let mut projected = read(KIOSK);
        projected.parameters[4].role = Role::Hidden;
        let clauses = read("p cnf 8 6\n1 2 3 0 -1 4 0 -2 -4 5 0 -3 6 -5 0 -6 -1 7 0 2 -7 -4 0");
        for model in [read(KIOSK), projected, clauses] {
            assert_fits(&model, |_, _| 1.0);
            assert_fits(&model, |at, value| {
                [0.3, 0.5, 0.4][(at + value as usize) % 3]
            });
        }
    }

    #[test]
    fn weights_far_beyond_floats_keep_their_ratio() {
        // Variable 1 decides whether 2 is free: it holds in a third of 3 * 2^2998 configurations.
        let model = read("p cnf 3000 1\n-1 2 0");
        for scale in [1.0, 1e300, 1e-300] {
            let rows = draw(&model, 600, |_, _| scale);
            let held = rows.iter().filter(|row| row[0] == 1).count();
            assert!((160..240).contains(&held), "{held}");
        }
    }

    #[test]
    fn a_weight_of_zero_is_drawn_only_where_it_is_forced() {
        let rows = draw(&read("p cnf 3 1\n1 2 0"), 50, |_, value| {
            f64::from(1 - value)
        });
        assert!(rows.iter().all(|row| row[0] + row[1] == 1 && row[2] == 0));
    }
}
