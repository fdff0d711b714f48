//! Why one combination, or every row, is impossible.

use super::bans::cells_of;
use super::{Finding, Reason, rules_alone};
use crate::error::{Diagnostic, Error, Result, shortened};
use crate::logic::conflict::{FULL_EFFORT, Inquiry, holding, minimal};
use crate::logic::encode::encode;
use crate::logic::solver::Solver;
use crate::model::{Model, Parameter};
use crate::{Observer, Stage};

/// What the rules say to a combination.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// This valid row, over all parameters, holds it.
    Possible(Vec<u32>),
    /// These of its values are enough for these rules to forbid it.
    Forbidden(Finding),
}

/// As few rules as can be found that allow no row together, unless some row is valid.
///
/// # Errors
/// If the model is unsound or past a limit, or the job is cancelled.
pub fn conflict(model: &Model, observer: &dyn Observer) -> Result<Option<Reason>> {
    Ok(match why(model, &[], observer)? {
        Answer::Possible(_) => None,
        Answer::Forbidden(finding) => Some(finding.reason),
    })
}

/// A valid row that holds these parameters' values, or as few rules as can be found that forbid it.
///
/// # Errors
/// If a cell does not exist or a parameter has two, the model is unsound or past a limit, or the
/// job is cancelled.
pub fn why(model: &Model, cells: &[(usize, u32)], observer: &dyn Observer) -> Result<Answer> {
    model.validate(Some(1))?;
    let cancel = &|| observer.cancelled();
    let mut cells = cells.to_vec();
    cells.sort_unstable();
    cells.dedup();
    let size = |parameter| {
        model
            .parameters
            .get(parameter)
            .map_or(0, |found: &Parameter| found.values.len())
    };
    if (cells.iter()).any(|&(parameter, value)| value as usize >= size(parameter)) {
        return Err(Diagnostic::new("the model has no such parameter or value").into());
    }
    if let Some(pair) = cells.windows(2).find(|pair| pair[0].0 == pair[1].0) {
        let name = &model.parameters[pair[0].0].name;
        return Err(
            Diagnostic::new(format!("`{name}` is given two values, and a row has one")).into(),
        );
    }
    observer.stage(Stage::Rules);
    let encoding = encode(&rules_alone(model))?;
    let layout = &encoding.formula.layout;
    let mut values: Vec<u32> = cells
        .iter()
        .map(|&(at, value)| layout.value(at, value))
        .collect();
    if let Some(row) = Solver::new(&encoding.formula, cancel).row_with(&values)? {
        let columns = 0..model.parameters.len() as u32;
        let row = columns.map(|column| layout.position(layout.value_in(&row, column)));
        return Ok(Answer::Possible(row.collect()));
    }
    let mut inquiry = Inquiry::new(&encoding, encoding.clauses_of_rule.len(), cancel);
    let conflict = inquiry.conflict(&holding(&values), FULL_EFFORT)?;
    let conflict = conflict.ok_or_else(|| Error::Internal("two solvers disagree".into()))?;
    for position in (0..values.len()).rev() {
        let value = values.remove(position);
        if minimal(&encoding, &conflict.rules, &holding(&values), cancel)?.is_none() {
            values.insert(position, value);
        }
    }
    Ok(Answer::Forbidden(Finding {
        cells: cells_of(layout, &values),
        reason: Reason::new(model, conflict),
    }))
}

/// Reads `os=linux, db=none` as parameters with their values.
///
/// Names and values may hold blanks, commas and `=`, and may stand in quotes. Case is forgiven
/// where that leaves no doubt, and `true` and `false` stand for a feature's 1 and 0.
///
/// # Errors
/// If a part is not `name=value` with a name and a value of the model.
pub fn parse_cells(model: &Model, text: &str) -> Result<Vec<(usize, u32)>> {
    /// A value may hold this many commas.
    const MAX_COMMAS: usize = 16;
    let mut cells = Vec::new();
    let mut rest = text.trim();
    loop {
        let commas = rest.match_indices(',').map(|(at, _)| at);
        let ends: Vec<usize> = commas.chain([rest.len()]).take(MAX_COMMAS + 1).collect();
        let mut longest_first = ends.iter().rev();
        let found = longest_first.find_map(|&end| Some((end, cell(model, &rest[..end])?)));
        let (end, cell) = found.ok_or_else(|| fault(model, rest[..ends[0]].trim()))?;
        cells.push(cell);
        rest = rest.get(end + 1..).unwrap_or_default().trim();
        if rest.is_empty() {
            return Ok(cells);
        }
    }
}

fn cell(model: &Model, text: &str) -> Option<(usize, u32)> {
    text.match_indices('=').find_map(|(at, _)| {
        let position = parameter_named(model, &text[..at])?;
        let (parameter, value) = (&model.parameters[position], &text[at + 1..]);
        let truth = || look_up(value, || [("false", 0), ("true", 1)].into_iter());
        let feature = || truth().filter(|_| parameter.values == ["0", "1"]);
        Some((
            position,
            look_up(value, || parameter.names()).or_else(feature)?,
        ))
    })
}

fn parameter_named(model: &Model, text: &str) -> Option<usize> {
    let names = || {
        model
            .parameters
            .iter()
            .map(|parameter| parameter.name.as_str())
    };
    look_up(text, || names().zip(0..))
}

fn look_up<'a, T, I: Iterator<Item = (&'a str, T)>>(
    text: &str,
    names: impl Fn() -> I,
) -> Option<T> {
    let text = text.trim();
    let unquoted = |quote| text.strip_prefix(quote)?.strip_suffix(quote);
    let bare = unquoted('"').or_else(|| unquoted('\'')).unwrap_or(text);
    let exact = |wanted| names().find(|(name, _)| *name == wanted);
    let found = exact(text).or_else(|| exact(bare)).or_else(|| {
        let mut alike = names().filter(|(name, _)| name.eq_ignore_ascii_case(bare));
        alike.next().filter(|_| alike.next().is_none())
    });
    found.map(|(_, meaning)| meaning)
}

fn fault(model: &Model, part: &str) -> Diagnostic {
    let shown = |text: &str| shortened(text.trim(), 80);
    let Some((name, value)) = part.split_once('=') else {
        let message = format!("expected `name=value`, found `{}`", shown(part));
        return Diagnostic::new(message).help("write a combination as `os=linux, db=none`");
    };
    if let Some(parameter) = parameter_named(model, name).map(|at| &model.parameters[at]) {
        let message = format!("`{}` has no value `{}`", shown(name), shown(value));
        return Diagnostic::new(message)
            .nearest(value.trim(), parameter.names().map(|(name, _)| name));
    }
    let names = model
        .parameters
        .iter()
        .map(|parameter| parameter.name.as_str());
    Diagnostic::new(format!("there is no parameter `{}`", shown(name))).nearest(name.trim(), names)
}
