//! The weights of values, and the exact sum that they give.

use std::collections::BTreeMap;

use num_bigint::{BigInt, BigUint};
use num_integer::Integer;
use num_traits::One;

use super::guard::{Guard, Halting};
use super::{Compiled, Fraction};
use crate::error::{Diagnostic, Result};
use crate::model::{Model, Role};

/// A weight for each value of each parameter that is not hidden: 1 unless set.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Weights(BTreeMap<(usize, u32), Fraction>);

impl Weights {
    /// Sets the weight of a value, both given by position.
    pub fn set(&mut self, parameter: usize, value: u32, weight: Fraction) {
        self.0.insert((parameter, value), weight);
    }

    /// The weight of a value, if it was set.
    pub fn get(&self, parameter: usize, value: u32) -> Option<&Fraction> {
        self.0.get(&(parameter, value))
    }

    /// Sets a weight that is written `PARAMETER=VALUE:WEIGHT`.
    ///
    /// # Errors
    /// If the text has another form, or the model has no such value.
    pub fn set_named(&mut self, model: &Model, text: &str) -> Result<()> {
        let fault = |cause: &str| Diagnostic::new(format!("in the weight `{text}`: {cause}"));
        let malformed = || fault("expected PARAMETER=VALUE:WEIGHT");
        let (cell, weight) = text.rsplit_once(':').ok_or_else(malformed)?;
        let weight: Fraction = weight.trim().parse().map_err(fault)?;
        // Names and values may hold `=` themselves.
        let mut readings = (cell.match_indices('=').map(|(at, _)| at))
            .map(|at| (cell[..at].trim(), cell[at + 1..].trim()))
            .peekable();
        let &(first_name, _) = readings.peek().ok_or_else(malformed)?;
        let found = readings.find_map(|(name, value)| {
            let position = model.parameters.iter().position(|it| it.name == name);
            Some((position?, value))
        });
        let (parameter, value) = found.ok_or_else(|| {
            let names = model.columns().map(|(_, parameter)| &*parameter.name);
            fault("there is no such parameter").nearest(first_name, names)
        })?;
        let values = model.parameters[parameter]
            .values
            .iter()
            .map(String::as_str);
        if !values.clone().any(|known| known == value) {
            return Err(fault("there is no such value")
                .nearest(value, values)
                .into());
        }
        for (position, _) in (0..).zip(values).filter(|&(_, known)| known == value) {
            self.set(parameter, position, weight.clone());
        }
        Ok(())
    }

    pub(super) fn validate(&self, model: &Model) -> Result<()> {
        for &(parameter, value) in self.0.keys() {
            let message = match model.parameters.get(parameter) {
                Some(it) if it.role == Role::Hidden => {
                    format!("`{}` is not counted, so it can have no weight", it.name)
                }
                Some(it) if (value as usize) < it.values.len() => continue,
                _ => "a weight is for a parameter or value that does not exist".into(),
            };
            return Err(Diagnostic::new(message).into());
        }
        Ok(())
    }

    /// The sum of the weights of all configurations.
    ///
    /// Each holds one value of every parameter, so each parameter's weights can be scaled to
    /// integers, and the sum divided once at the end.
    pub(super) fn total(
        &self,
        model: &Model,
        compiled: &Compiled,
        guard: &Guard<'_>,
    ) -> Halting<Fraction> {
        let mut of_literal = vec![BigInt::one(); compiled.circuit.literals()];
        let mut scales = Vec::new();
        let one = Fraction::from(1);
        for (parameter, _) in model.columns() {
            let given = self.0.range((parameter, 0)..(parameter + 1, 0));
            if given.clone().next().is_none() {
                continue;
            }
            let mut scale = BigUint::one();
            for (_, weight) in given {
                guard.check(0)?;
                scale *= unshared(&weight.denominator, &scale);
            }
            for (value, literal) in (0..).zip(&compiled.literals[parameter]) {
                guard.check(0)?;
                let weight = self.get(parameter, value).unwrap_or(&one);
                of_literal[literal.code()] *=
                    &weight.numerator * BigInt::from(&scale / &weight.denominator);
            }
            scales.push(scale);
        }
        let (sign, mut size) = compiled.circuit.total(of_literal, guard)?.into_parts();
        // Cancelling scale by scale spares the divisor of two huge numbers.
        let mut denominator = BigUint::one();
        for scale in scales {
            guard.check(0)?;
            let rest = unshared(&scale, &size);
            size /= scale / &rest;
            denominator *= rest;
        }
        Ok(Fraction {
            numerator: BigInt::from_biguint(sign, size),
            denominator,
        })
    }
}

/// `small` divided by the greatest divisor that it shares with `large`.
fn unshared(small: &BigUint, large: &BigUint) -> BigUint {
    small / (large % small).gcd(small)
}
