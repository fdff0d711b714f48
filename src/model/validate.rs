//! Checks that a model built in code is as sound as one from a reader.

use super::{Expr, Model, Role, Suite, Term};
use crate::error::{Diagnostic, Result};

const DEFAULT_STRENGTH: usize = 2;

impl Model {
    /// Checks that every position is in range, and returns the strength to cover.
    pub(crate) fn validate(&self, strength: Option<usize>) -> Result<usize> {
        if let Some(empty) = self
            .parameters
            .iter()
            .find(|parameter| parameter.values.is_empty())
        {
            return Err(
                Diagnostic::new(format!("the parameter `{}` has no values", empty.name)).into(),
            );
        }
        for (number, rule) in (1..).zip(&self.rules) {
            if !self.is_sound(&rule.expr, Expr::MAX_DEPTH + 2) {
                let message = format!(
                    "rule {number} names a parameter or value that does not exist, or nests too deep"
                );
                return Err(Diagnostic::new(message).at(rule.place.clone()).into());
            }
        }
        for (number, pattern) in (1..).zip(&self.patterns) {
            let parameters: Vec<usize> = pattern
                .cells
                .iter()
                .map(|&(parameter, _)| parameter)
                .collect();
            if !self.are_distinct_and_shown(&parameters)
                || !pattern
                    .cells
                    .iter()
                    .all(|&(parameter, value)| self.has_value(parameter, value))
            {
                let message = format!(
                    "required row {number} must give values to distinct parameters that are not hidden"
                );
                return Err(Diagnostic::new(message).at(pattern.place.clone()).into());
            }
        }
        for (number, group) in (1..).zip(&self.groups) {
            if !self.are_distinct_and_shown(&group.parameters)
                || !(1..=group.parameters.len()).contains(&group.strength)
            {
                let message = format!(
                    "group {number} needs distinct parameters that are not hidden, and a strength from 1 to their number"
                );
                return Err(Diagnostic::new(message).into());
            }
        }
        let strength = strength.or(self.strength).unwrap_or(DEFAULT_STRENGTH);
        match self.covered().count() {
            0 => Err(Diagnostic::new("the model has no parameter to cover").into()),
            _ if strength == 0 => Err(Diagnostic::new("the strength must be at least 1").into()),
            count if strength > count => {
                let plural = if count == 1 { "" } else { "s" };
                let message = format!(
                    "strength {strength} is more than the {count} parameter{plural} to cover"
                );
                Err(Diagnostic::new(message)
                    .help(format!("use strength {count} or less"))
                    .into())
            }
            _ => Ok(strength),
        }
    }

    /// Checks that each row has one of its values for each column.
    pub(crate) fn validate_suite(&self, suite: &Suite) -> Result<()> {
        let sizes: Vec<usize> = self
            .columns()
            .map(|(_, parameter)| parameter.values.len())
            .collect();
        let fits = |row: &Vec<u32>| {
            row.len() == sizes.len()
                && row
                    .iter()
                    .zip(&sizes)
                    .all(|(&value, &size)| (value as usize) < size)
        };
        match suite.rows.iter().position(|row| !fits(row)) {
            Some(row) => Err(Diagnostic::new(format!(
                "row {} does not have a value for each column",
                row + 1
            ))
            .into()),
            None => Ok(()),
        }
    }

    fn has_value(&self, parameter: usize, value: u32) -> bool {
        self.parameters
            .get(parameter)
            .is_some_and(|parameter| (value as usize) < parameter.values.len())
    }

    fn are_distinct_and_shown(&self, parameters: &[usize]) -> bool {
        let mut sorted = parameters.to_vec();
        sorted.sort_unstable();
        let is_shown = |&position: &usize| {
            self.parameters
                .get(position)
                .is_some_and(|parameter| parameter.role != Role::Hidden)
        };
        sorted.iter().all(is_shown) && sorted.windows(2).all(|pair| pair[0] != pair[1])
    }

    fn is_sound(&self, expr: &Expr, depth: usize) -> bool {
        let Some(depth) = depth.checked_sub(1) else {
            return false;
        };
        match expr {
            Expr::Is(parameter, value) => self.has_value(*parameter, *value),
            Expr::Not(inner) => self.is_sound(inner, depth),
            Expr::All(parts) | Expr::Any(parts) | Expr::AtMost(_, parts) => {
                parts.iter().all(|part| self.is_sound(part, depth))
            }
            Expr::Iff(left, right) => self.is_sound(left, depth) && self.is_sound(right, depth),
            Expr::Compare(_, left, right) => {
                self.is_sound_term(left, depth) && self.is_sound_term(right, depth)
            }
        }
    }

    fn is_sound_term(&self, term: &Term, depth: usize) -> bool {
        match term {
            Term::Number(_) => true,
            Term::Lookup(parameter, numbers) => self
                .parameters
                .get(*parameter)
                .is_some_and(|parameter| parameter.values.len() == numbers.len()),
            Term::Apply(_, left, right) => {
                depth > 0
                    && self.is_sound_term(left, depth - 1)
                    && self.is_sound_term(right, depth - 1)
            }
        }
    }
}
