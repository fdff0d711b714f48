//! PICT's models: parameters, sub-models and constraints.

mod constraint;
mod parameter;

use std::sync::Arc;

use self::constraint::{Reader, Token, is};
pub use self::parameter::Key;
use self::parameter::Parameters;
use super::words::Text;
use crate::error::{Diagnostic, Result, Source};
use crate::model::{Model, Rule, SubModel};

/// How a PICT model and a file of seed rows are spelt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct PictOptions {
    /// Whether letter case tells names and values apart.
    pub case_sensitive: bool,
    /// What stands between values.
    pub value_separator: char,
    /// What stands between the names of one value.
    pub alias_separator: char,
    /// What marks an invalid value.
    pub negative_prefix: char,
}

impl Default for PictOptions {
    fn default() -> Self {
        Self {
            case_sensitive: false,
            value_separator: ',',
            alias_separator: '|',
            negative_prefix: '~',
        }
    }
}

impl PictOptions {
    /// A text as it is compared.
    pub(super) fn fold(self, text: &str) -> String {
        if self.case_sensitive {
            text.to_owned()
        } else {
            text.to_uppercase()
        }
    }
}

/// Reads a model. Parameters, sub-models and constraints may come in any order.
pub fn read(
    source: &Arc<Source>,
    options: PictOptions,
    allows_unknown_values: bool,
) -> Result<Model> {
    let mut model = Model::default();
    let mut parameters = Parameters::new(options);
    let mut sub_models = Vec::new();
    let mut tokens: Vec<Token<'_>> = Vec::new();
    let lines = Text::of(source).filled_lines();
    for line in lines.filter(|line| !line.starts_with('#')) {
        let is_open = tokens.last().is_some_and(|last| !is(last, ";"));
        if is_open || starts_constraint(line, !tokens.is_empty()) {
            for token in constraint::tokens(line) {
                tokens.push(token?);
            }
            if let Some((constraint::Rule::unclosed, rest)) = tokens.last() {
                return rest.fail(format!("this `{}` is not closed on its line", &rest[..1]));
            }
        } else if line.starts_with('{') && line.contains('}') {
            sub_models.push(line);
        } else {
            parameters.add(line, &mut model)?;
        }
    }
    if model.covered().next().is_none() {
        return Err(Diagnostic::new(format!("{} declares no parameter", source.name)).into());
    }
    for line in sub_models {
        model.sub_models.push(read_sub_model(line, &parameters)?);
    }
    check_orders(&mut model, &parameters)?;
    for rest in tokens.split_inclusive(|token| is(token, ";")) {
        let (first, last) = (rest[0].1, rest[rest.len() - 1].1);
        if &*last != ";" {
            return first.fail("this constraint is never ended by a `;`");
        }
        let reader = Reader {
            parameters: &parameters,
            allows_unknown_values,
            warnings: &mut model.warnings,
            rest,
        };
        model.rules.push(Rule {
            expr: reader.constraint()?.finish(),
            place: Some(first.through(last).place()),
        });
    }
    Ok(model)
}

/// Tells `IF [a] = 1` and `NOT ([a] = 1);` from parameters such as `IFace: eth[0]`. After the
/// first constraint, a line must look plainly like a parameter or a sub-model to be one.
fn starts_constraint(line: Text<'_>, follows_one: bool) -> bool {
    let head = line.split(':').next().unwrap_or_default();
    if follows_one && !line.starts_with('{') {
        return head.len() == line.len() || head.contains(['[', '"']) || line.ends_with(';');
    }
    let tokens = constraint::tokens(line.part(&line.as_str()[..head.len()]));
    let tokens: Vec<_> = tokens.map_while(Result::ok).collect();
    let is_lead = |token: &&Token<'_>| ["(", "IF", "NOT"].iter().any(|lead| is(token, lead));
    let is_function = |token| is(token, "ISNEGATIVE") || is(token, "ISPOSITIVE");
    match tokens.iter().find(|token| !is_lead(token)) {
        Some((constraint::Rule::name, _)) if tokens.len() == 1 => head.len() == line.len(),
        Some((_, first)) if first.starts_with('[') => true,
        Some(first) if is_function(first) => head.len() == line.len() || head.contains('('),
        Some(_) => is(&tokens[0], "IF") && head.contains(['=', '<', '>', '{']),
        None => head.len() == line.len(),
    }
}

fn read_sub_model(line: Text<'_>, parameters: &Parameters<'_>) -> Result<SubModel> {
    let (members, tail) = line.split_at_first('}').unwrap_or((line, line));
    let members = members.part(&members.as_str()[1..]).trimmed();
    let strength = match tail.split_at_first('@') {
        None if tail.is_empty() => None,
        Some((before, order)) if before.is_empty() => match order.count("an order")? {
            0 => return order.fail("the order must be at least 1"),
            order => Some(order),
        },
        _ => return tail.fail("expected a sub-model, as in `{ Lanes, Spare } @ 2`"),
    };
    let positions = |separator: char| -> Result<Vec<usize>> {
        let names = members.items(separator);
        let found = names.map(|name| Ok(parameters.require(&name, name)?.position));
        found.collect()
    };
    let mut parameters =
        positions(',').or_else(|_| positions(parameters.options.value_separator))?;
    parameters.sort_unstable();
    parameters.dedup();
    if let Some(order) = strength.filter(|&order| order > parameters.len()) {
        let size = parameters.len();
        return tail.fail(format!(
            "the order {order} is more than the sub-model's size, {size}"
        ));
    }
    Ok(SubModel {
        parameters,
        strength,
    })
}

/// Refuses orders of single parameters that cannot hold, and lowers the default order as PICT does.
fn check_orders(model: &mut Model, parameters: &Parameters<'_>) -> Result<()> {
    let count = model.covered().count();
    for &(parameter, order) in &model.own_strengths {
        let name = parameters.all()[parameter].name;
        if !model.sub_models.is_empty() {
            return name.fail(format!(
                "{name} cannot have its own order beside sub-models"
            ));
        } else if order > count {
            return name.fail(format!(
                "the order of {name} is more than the {count} parameters"
            ));
        }
    }
    if count == 1 {
        model.strength = Some(1);
    }
    Ok(())
}
