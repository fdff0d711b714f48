//! Base-choice coverage: a usual row, and each value once in a row that is otherwise usual.

use rustc_hash::FxHashSet;

use crate::error::{Diagnostic, Result};
use crate::logic::Layout;
use crate::logic::encode::encode;
use crate::logic::solver::Solver;
use crate::model::{Model, Pattern};

/// The most cells that the required rows may have in all.
const MAX_CELLS: usize = 10_000_000;

/// Requires those rows, and makes 1 the model's strength.
pub fn require(model: &mut Model) -> Result<()> {
    if (model.columns()).all(|(_, parameter)| parameter.base_choices.is_empty()) {
        let help = "put the usual values in brackets, as in `pay (enum): [cash], card`";
        return Err(Diagnostic::new("the model has no base choices")
            .help(help)
            .into());
    }
    let count: usize = model.columns().map(|(_, it)| it.values.len()).sum();
    let cells = count.saturating_mul(model.columns().count());
    if cells > MAX_CELLS {
        let message = format!(
            "the rows for the base choices have {cells} cells, and the limit is {MAX_CELLS}"
        );
        let help = "leave out --base-choice, and ask for strength 1";
        return Err(Diagnostic::new(message).help(help).into());
    }
    let formula = encode(model)?.formula;
    let layout = &formula.layout;
    let mut solver = Solver::new(&formula, &|| false);
    let owed = model.covered().flat_map(|at| {
        let parameter = &model.parameters[at];
        let values = (0..parameter.values.len() as u32).filter(|&it| Some(it) != parameter.blank);
        values.map(move |value| vec![layout.value(at, value)])
    });
    let mut seen = FxHashSet::default();
    let mut patterns = Vec::new();
    for given in std::iter::once(Vec::new()).chain(owed) {
        if solver.allows(&given, &[])? {
            let values = most_usual(model, layout, &mut solver, given)?;
            let cell = |&value: &u32| (layout.column(value) as usize, layout.position(value));
            let cells = values.iter().map(cell).collect();
            patterns.extend(
                seen.insert(values)
                    .then_some(Pattern { cells, place: None }),
            );
        }
    }
    model.patterns.append(&mut patterns);
    model.strength = Some(1);
    Ok(())
}

/// Adds to at most one value the base choices that the rules allow, earlier parameters first. A
/// parameter that marks none has its first value as one.
fn most_usual(
    model: &Model,
    layout: &Layout,
    solver: &mut Solver<'_>,
    mut values: Vec<u32>,
) -> Result<Vec<u32>> {
    let given = values.first().map(|&value| layout.column(value) as usize);
    let others = model.covered().filter(|&at| Some(at) != given);
    let choices = others.map(|at| match &model.parameters[at].base_choices[..] {
        [] => (at, &[0][..]),
        marked => (at, marked),
    });
    let choices: Vec<(usize, &[u32])> = choices.collect();
    let given_count = values.len();
    values.extend(
        choices
            .iter()
            .map(|&(at, marked)| layout.value(at, marked[0])),
    );
    if !solver.allows(&values, &[])? {
        values.truncate(given_count);
        for (at, marked) in choices {
            for &choice in marked {
                values.push(layout.value(at, choice));
                if solver.allows(&values, &[])? {
                    break;
                }
                values.pop();
            }
        }
    }
    values.sort_unstable();
    Ok(values)
}
