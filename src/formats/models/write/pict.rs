//! Writes a PICT model, for PICT's default options.

use rustc_hash::FxHashMap;

use super::{WrittenModel, plain, unprefixed};
use crate::error::{Diagnostic, Result};
use crate::formats::models::pict::{Key, PictOptions};
use crate::model::{Expr, Model, Parameter};

pub fn write(model: &Model) -> Result<WrittenModel> {
    let orders: FxHashMap<usize, usize> = model.own_strengths.iter().copied().collect();
    let mut lines: Vec<String> = (model.parameters.iter().enumerate())
        .map(|(at, parameter)| declaration(parameter, orders.get(&at).copied()))
        .collect();
    for sub_model in &model.sub_models {
        let names = sub_model.parameters.iter();
        let names: Vec<&str> = names.map(|&at| &*model.parameters[at].name).collect();
        let order = sub_model
            .strength
            .map(|order| format!(" @ {}", order.min(names.len())));
        lines.push(format!(
            "{{ {} }}{}",
            names.join(", "),
            order.unwrap_or_default()
        ));
    }
    let writer = Writer {
        model,
        constants: model.parameters.iter().map(constants).collect(),
    };
    let rules = plain::rules(model, &|_| false)?;
    lines.extend((!rules.is_empty()).then(String::new));
    for expr in plain::conjuncts(&rules) {
        lines.push(writer.condition(expr)? + ";");
    }
    let is_unmarked = |parameter: &Parameter| {
        let mut invalid = parameter.negative.iter();
        invalid.any(|&at| !parameter.values[at as usize].starts_with('~'))
    };
    let note = "invalid values get PICT's `~` before their names";
    let notes = (model.parameters.iter().any(is_unmarked)).then(|| note.to_owned());
    Ok(WrittenModel {
        text: lines.join("\n") + "\n",
        constraints: None,
        notes: notes.into_iter().collect(),
    })
}

/// A value's name as constraints know it.
fn bare(parameter: &Parameter, value: u32, turn: usize) -> &str {
    match parameter.printed(value, turn) {
        name if parameter.is_negative(value) => unprefixed(name),
        name => name,
    }
}

fn declaration(parameter: &Parameter, order: Option<usize>) -> String {
    let values = (0..parameter.values.len() as u32).map(|value| {
        let prefix = parameter.is_negative(value).then_some("~");
        let turns = 0..=parameter.aliases_of(value).len();
        let names: Vec<&str> = turns.map(|turn| bare(parameter, value, turn)).collect();
        let weight = parameter.weights.get(value as usize).filter(|&&it| it > 1);
        let weight = weight.map(|weight| format!(" ({weight})"));
        let (prefix, weight) = (prefix.unwrap_or_default(), weight.unwrap_or_default());
        format!("{prefix}{}{weight}", names.join(" | "))
    });
    let order = order.map(|order| format!(" @ {order}"));
    let values = values.collect::<Vec<_>>().join(", ");
    format!("{}{}: {values}", parameter.name, order.unwrap_or_default())
}

/// How a constraint names each value; `None` where PICT takes it for another as well.
fn constants(parameter: &Parameter) -> Vec<Option<String>> {
    let values = 0..parameter.values.len() as u32;
    let names: Vec<&str> = values.map(|value| bare(parameter, value, 0)).collect();
    let keys = Key::of_values(&names, PictOptions::default());
    let mut sorted: Vec<&Key> = keys.iter().collect();
    sorted.sort_unstable();
    let constants = names.iter().zip(&keys).map(|(&name, key)| {
        let second = sorted.get(sorted.partition_point(|other| *other < key) + 1);
        (second != Some(&key)).then(|| match key {
            Key::Number(_) => name.to_owned(),
            Key::Text(_) => format!("\"{}\"", escaped(name, '"')),
        })
    });
    constants.collect()
}

fn escaped(text: &str, end: char) -> String {
    text.replace('\\', "\\\\").replace(end, &format!("\\{end}"))
}

struct Writer<'a> {
    model: &'a Model,
    constants: Vec<Vec<Option<String>>>,
}

impl Writer<'_> {
    /// Starts with `[` or `(`, by which PICT knows a constraint.
    fn condition(&self, expr: &Expr) -> Result<String> {
        let (inner, is_negated) = match expr {
            Expr::Not(inner) => (&**inner, true),
            _ => (expr, false),
        };
        if let Some((parameter, values)) = listed(inner) {
            return self.among(parameter, &values, is_negated);
        }
        let (parts, junction) = match expr {
            Expr::Not(inner) => return Ok(format!("(NOT {})", self.operand(inner)?)),
            Expr::All(parts) => (parts, " AND "),
            Expr::Any(parts) => (parts, " OR "),
            _ => unreachable!("all else is spelt out first"),
        };
        if parts.is_empty() {
            // PICT has no constants, but a value is there or it is not.
            let both = vec![Expr::Is(0, 0), !Expr::Is(0, 0)];
            return self.condition(&Expr::Any(both)).map(|always| match expr {
                Expr::All(_) => always,
                _ => format!("(NOT ({always}))"),
            });
        }
        let parts = parts.iter().map(|part| self.operand(part));
        Ok(parts.collect::<Result<Vec<_>>>()?.join(junction))
    }

    fn operand(&self, expr: &Expr) -> Result<String> {
        let text = self.condition(expr)?;
        let is_chain = matches!(expr, Expr::All(_) | Expr::Any(_)) && listed(expr).is_none();
        Ok(if is_chain { format!("({text})") } else { text })
    }

    fn among(&self, position: usize, values: &[u32], is_negated: bool) -> Result<String> {
        let parameter = &self.model.parameters[position];
        let constants = values.iter().map(|&value| {
            let constant = self.constants[position][value as usize].as_deref();
            constant.ok_or_else(|| {
                let (name, value) = (&parameter.name, &parameter.values[value as usize]);
                let message = format!(
                    "a PICT constraint cannot tell `{value}` from another value of `{name}`"
                );
                let help =
                    "PICT ignores letter case and compares numbers by size; rename one of them";
                Diagnostic::new(message).help(help).into()
            })
        });
        let constants = constants.collect::<Result<Vec<_>>>()?;
        let name = escaped(&parameter.name, ']');
        Ok(match (&constants[..], is_negated) {
            ([only], false) => format!("[{name}] = {only}"),
            ([only], true) => format!("[{name}] <> {only}"),
            (_, false) => format!("[{name}] IN {{{}}}", constants.join(", ")),
            (_, true) => format!("[{name}] NOT IN {{{}}}", constants.join(", ")),
        })
    }
}

/// The parameter and its values, if the condition only lists values of one.
fn listed(expr: &Expr) -> Option<(usize, Vec<u32>)> {
    let parts = match expr {
        Expr::Any(parts) => parts,
        single => std::slice::from_ref(single),
    };
    let &Expr::Is(parameter, _) = parts.first()? else {
        return None;
    };
    let values = parts.iter().map(|part| match *part {
        Expr::Is(own, value) if own == parameter => Some(value),
        _ => None,
    });
    Some((parameter, values.collect::<Option<_>>()?))
}
