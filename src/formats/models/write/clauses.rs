//! Writes the two formats that hold nothing but clauses: DIMACS and CASA.

use std::fmt::Write;
use std::ops::RangeInclusive;

use super::{WrittenModel, note_on_shown, plain};
use crate::error::Result;
use crate::formats::models::declarations::truth;
use crate::logic::encode::{encode, encode_without_helpers};
use crate::model::{Expr, Model, Parameter, Role};

/// Up to this many values, a clause for each pair keeps them apart, and no variable is added.
const MOST_PAIRED: usize = 256;

/// A two-valued column is one variable. Any other has a variable for each value, exactly one of
/// which is true.
pub fn dimacs(model: &Model) -> Result<WrittenModel> {
    let formula = encode(model)?.formula;
    let layout = &formula.layout;
    let size = |column: usize| layout.size(column as u32);
    let variables = |column| {
        if size(column) == 2 {
            1
        } else {
            size(column) as i64
        }
    };
    let mut cnf = Cnf {
        variables: (0..layout.columns()).map(variables).sum(),
        ..Cnf::default()
    };
    // By value, the literal that says a row holds it.
    let mut literals: Vec<i64> = Vec::new();
    let (mut text, mut covered) = (String::new(), Vec::new());
    let (mut last, mut is_renamed) = (0, false);
    for column in 0..layout.columns() {
        let (parameter, first) = (model.parameters.get(column), last + 1);
        last += variables(column);
        let true_value = parameter.and_then(true_value);
        if size(column) == 2 {
            let sign = if true_value == Some(0) { 1 } else { -1 };
            literals.extend([sign * first, -sign * first]);
        } else {
            literals.extend(first..=last);
            cnf.add_exactly_one(first..=last);
        }
        let Some(parameter) = parameter else { continue };
        is_renamed |= true_value.is_none();
        let values = parameter.values.iter().skip(usize::from(size(column) == 2));
        for (variable, value) in (first..).zip(values) {
            let name = match true_value {
                Some(_) => parameter.name.clone(),
                None => format!("{}={value}", parameter.name),
            };
            // A line end would end the comment.
            let _ = writeln!(text, "c {variable} {}", name.replace(['\n', '\r'], " "));
            covered.extend((parameter.role == Role::Covered).then_some(variable));
        }
    }
    for clause in formula.clauses.iter() {
        cnf.add(clause.iter().map(|literal| {
            literals[literal.value() as usize] * if literal.is_negative() { -1 } else { 1 }
        }));
    }
    if covered.len() < cnf.variables as usize {
        text.push_str("c ind ");
        write_line(&mut text, covered);
    }
    let _ = writeln!(text, "p cnf {} {}", cnf.variables, cnf.clauses);
    cnf.lines.insert_str(0, &text);
    let note =
        "values become variables named `parameter=value`, of which a two-valued parameter has one";
    let notes = is_renamed.then(|| note.to_owned()).into_iter();
    Ok(WrittenModel {
        text: cnf.lines,
        constraints: None,
        notes: notes.chain(note_on_shown(model)).collect(),
    })
}

#[derive(Default)]
struct Cnf {
    variables: i64,
    clauses: usize,
    lines: String,
}

impl Cnf {
    fn add(&mut self, literals: impl IntoIterator<Item = i64>) {
        self.clauses += 1;
        write_line(&mut self.lines, literals);
    }

    fn add_exactly_one(&mut self, variables: RangeInclusive<i64>) {
        self.add(variables.clone());
        let (first, last) = variables.into_inner();
        if last - first < MOST_PAIRED as i64 {
            for later in first..=last {
                (first..later).for_each(|earlier| self.add([-earlier, -later]));
            }
            return;
        }
        // Each new variable is true exactly when one so far is, so the count of solutions stays.
        let mut before = first;
        for next in first + 1..=last {
            self.variables += 1;
            let so_far = self.variables;
            self.add([-before, -next]);
            self.add([-before, so_far]);
            self.add([-next, so_far]);
            self.add([before, next, -so_far]);
            before = so_far;
        }
    }
}

fn write_line(text: &mut String, literals: impl IntoIterator<Item = i64>) {
    for literal in literals {
        let _ = write!(text, "{literal} ");
    }
    text.push_str("0\n");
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
