//! Checks that a model built in code is as sound as one from a reader.

use super::{Expr, Model, Parameter, Role, Suite, Term};
use crate::error::{Diagnostic, Result};

const DEFAULT_STRENGTH: usize = 2;

impl Model {
    /// Checks that every position is in range, and returns the strength to cover.
    pub(crate) fn validate(&self, strength: Option<usize>) -> Result<usize> {
        self.parameters.iter().try_for_each(validate_parameter)?;
        self.validate_sub_models()?;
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

    fn validate_sub_models(&self) -> Result<()> {
        let sub_models_fit = self.sub_models.iter().all(|sub_model| {
            !sub_model.parameters.is_empty()
                && self.are_distinct_and_shown(&sub_model.parameters)
                && sub_model.strength != Some(0)
        });
        let strengths_fit = self.own_strengths.iter().all(|&(parameter, strength)| {
            parameter < self.parameters.len()
                && (1..=self.parameters.len()).contains(&strength)
                && self.sub_models.is_empty()
        });
        let message = match (sub_models_fit, strengths_fit) {
            (true, true) => return Ok(()),
            (false, _) => {
                "a sub-model needs distinct parameters that are not hidden, and a strength of at least 1"
            }
            (_, false) => {
                "a parameter's own strength must be from 1 to the number of parameters, in a model without sub-models"
            }
        };
        Err(Diagnostic::new(message).into())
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

fn validate_parameter(parameter: &Parameter) -> Result<()> {
    let (name, count) = (&parameter.name, parameter.values.len());
    let aliased = || parameter.aliases.iter().map(|(value, _)| value);
    let mut marked = (parameter.blank.iter().chain(aliased()))
        .chain(&parameter.negative)
        .chain(&parameter.base_choices);
    let fault = if count == 0 {
        "has no values"
    } else if marked.any(|&value| value as usize >= count) {
        "marks a value that it does not have"
    } else if !aliased().is_sorted() || !parameter.negative.is_sorted() {
        "must list its aliases and invalid values in the order of its values"
    } else if ![0, count].contains(&parameter.weights.len()) {
        "needs a weight for each value, or for none"
    } else {
        return Ok(());
    };
    Err(Diagnostic::new(format!("the parameter `{name}` {fault}")).into())
}
