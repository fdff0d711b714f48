//! Writes the two formats that hold nothing but clauses: DIMACS and CASA.

use super::{WrittenModel, note_on_shown, plain};
use crate::error::{Diagnostic, Result};
use crate::formats::models::declarations::truth;
use crate::limits::MAX_LITERALS;
use crate::logic::encode::{encode, encode_without_helpers};
use crate::model::{Expr, Model, Parameter, Role};

/// A two-valued column is one variable. Any other has a variable for each value, exactly one of
/// which is true.
pub fn dimacs(model: &Model) -> Result<WrittenModel> {
    let formula = encode(model)?.formula;
    let layout = &formula.layout;
    let sizes = (0..layout.columns() as u32).map(|column| layout.size(column));
    if sizes.map(|size| size * size).sum::<usize>() > MAX_LITERALS {
        let message = format!("the values need more than {MAX_LITERALS} literals as clauses");
        return Err(Diagnostic::new(message).into());
    }
    // By value, the literal that says a row holds it.
    let mut literals: Vec<i64> = Vec::new();
    let (mut lines, mut clauses, mut covered) = (Vec::new(), Vec::new(), Vec::new());
    let (mut variables, mut is_renamed) = (0, false);
    for column in 0..layout.columns() {
        let (parameter, size) = (model.parameters.get(column), layout.size(column as u32));
        let first = variables + 1;
        if size == 2 {
            variables += 1;
            let sign = if parameter.and_then(true_value) == Some(0) {
                1
            } else {
                -1
            };
            literals.extend([sign * first, -sign * first]);
        } else {
            variables += size as i64;
            literals.extend(first..=variables);
            clauses.push(line(first..=variables));
            for later in first..=variables {
                clauses.extend((first..later).map(|earlier| line([-earlier, -later])));
            }
        }
        let Some(parameter) = parameter else { continue };
        let values = parameter.values.iter().skip(usize::from(size == 2));
        for (variable, value) in (first..).zip(values) {
            let name = &parameter.name;
            is_renamed |= true_value(parameter).is_none();
            lines.push(match true_value(parameter) {
                Some(_) => format!("c {variable} {name}"),
                None => format!("c {variable} {name}={value}"),
            });
            covered.extend((parameter.role == Role::Covered).then_some(variable));
        }
    }
    clauses.extend(formula.clauses.iter().map(|clause| {
        line(clause.iter().map(|literal| {
            literals[literal.value() as usize] * if literal.is_negative() { -1 } else { 1 }
        }))
    }));
    if covered.len() < variables as usize {
        lines.push(format!("c ind {}", line(covered)));
    }
    lines.push(format!("p cnf {variables} {}", clauses.len()));
    lines.append(&mut clauses);
    let note =
        "values become variables named `parameter=value`, of which a two-valued parameter has one";
    let notes = is_renamed.then(|| note.to_owned()).into_iter();
    Ok(WrittenModel {
        text: lines.join("\n") + "\n",
        constraints: None,
        notes: notes.chain(note_on_shown(model)).collect(),
    })
}

/// The position of the value that says "yes", if the parameter is Boolean.
fn true_value(parameter: &Parameter) -> Option<usize> {
    let truth = |value: &str| truth(value).or((value == "1" || value == "0").then(|| value == "1"));
    let [first, second] = &parameter.values[..] else {
        return None;
    };
    let (first, second) = (truth(first)?, truth(second)?);
    (first != second).then_some(usize::from(second))
}

fn line(literals: impl IntoIterator<Item = i64>) -> String {
    let words = literals.into_iter().chain([0]).map(|it| it.to_string());
    words.collect::<Vec<_>>().join(" ")
}

/// CASA would cover helper columns, so every rule is multiplied out.
pub fn casa(model: &Model) -> Result<WrittenModel> {
    let flat = Model {
        parameters: model.parameters.clone(),
        rules: plain::rules(model, &|expr| matches!(expr, Expr::Iff(..)))?,
        ..Model::default()
    };
    let formula = encode_without_helpers(&flat)?.formula;
    let layout = &formula.layout;
    let mut lines = vec![formula.clauses.len().to_string()];
    for clause in formula.clauses.iter() {
        // Some readers know only `-`, so it is used wherever it can be.
        let literals = clause
            .iter()
            .map(|&literal| match layout.falsifier(literal) {
                Some(value) => format!("- {value}"),
                None => format!("+ {}", literal.value()),
            });
        lines.extend([
            clause.len().to_string(),
            literals.collect::<Vec<_>>().join(" "),
        ]);
    }
    let count = model.parameters.len();
    let sizes = model
        .parameters
        .iter()
        .map(|it| it.values.len().to_string());
    let sizes = sizes.collect::<Vec<_>>().join(" ");
    let strength = model.strength.unwrap_or(count.min(2));
    let note = "CASA has no names: parameters and values keep only their order";
    Ok(WrittenModel {
        text: format!("{strength}\n{count}\n{sizes}\n"),
        constraints: Some(lines.join("\n") + "\n"),
        notes: vec![note.to_owned()],
    })
}
