//! Bringing last release's suite up to date with a changed model.
//!
//! Each old row becomes a required pattern, less the cells that must change. Patterns may share a
//! row, so each also spells its own number in extra two-valued parameters. The usual search then
//! chooses the free cells and the added rows together.

mod repair;

use crate::budget::{Clock, Observer, Stage};
use crate::check::check;
use crate::error::Result;
use crate::generate::{GenerateOptions, Job, Outcome};
use crate::logic::encode::encode;
use crate::logic::parts::{Cell, PartSolver};
use crate::model::{Expr, Model, Parameter, Pattern, Role, Rule, Suite};
use repair::{Repair, repair};

/// For so many broken rows the search chooses among equally small repairs. Each costs it a rule.
const MAX_OPEN_REPAIRS: usize = 256;

/// An updated suite, and how it differs from the old one.
#[derive(Clone, Debug)]
pub struct Update {
    /// Its first rows continue the old ones, one for one, and the added rows follow. Its lower
    /// bound holds for suites that keep the old rows.
    pub outcome: Outcome,
    /// The old rows that are not as they were, in order.
    pub edits: Vec<Edit>,
}

/// What became of an old row.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Edit {
    /// Its position, in both suites.
    pub row: usize,
    /// The positions, among [`Model::columns`], of the cells that were filled in or changed.
    pub columns: Vec<usize>,
    /// Whether no valid row held all of its values, so that some had to change.
    pub was_broken: bool,
    /// The position of a rule that it broke, if one rule alone is to blame.
    pub rule: Option<usize>,
    /// Whether the search for a repair with fewer changes was given up at its limit.
    pub is_cut_short: bool,
}

/// Changes an old suite as little as possible to make it valid and complete.
///
/// An old row has a cell for each of [`Model::columns`]: `None` for a new parameter or a value
/// that no longer exists. Every row stays in its place. Empty cells are filled in, a row that the
/// rules forbid has the fewest cells changed, and as few rows are added as the budget finds.
///
/// ```
/// use fastca::model::{Model, Parameter};
///
/// let model = Model {
///     parameters: vec![
///         Parameter::new("os", ["linux", "mac"]),
///         Parameter::new("lang", ["en", "de"]),
///     ],
///     ..Model::default()
/// };
/// let old = [vec![Some(1), Some(1)], vec![Some(0), None]];
/// let update = fastca::update::update(&model, &old, &Default::default(), &())?;
/// assert_eq!(update.outcome.suite.rows.len(), 4);
/// assert_eq!(update.outcome.suite.rows[0], [1, 1]);
/// assert_eq!(update.edits[0].row, 1);
/// # Ok::<(), fastca::Error>(())
/// ```
///
/// # Errors
/// If the old rows do not suit the model, and as [`generate`](crate::generate()).
pub fn update(
    model: &Model,
    old: &[Vec<Option<u32>>],
    options: &GenerateOptions,
    observer: &dyn Observer,
) -> Result<Update> {
    let clock = Clock::start(options.budget, observer);
    model.validate(options.strength)?;
    let filled = |row: &Vec<Option<u32>>| row.iter().map(|cell| cell.unwrap_or(0)).collect();
    let mut suite = Suite {
        rows: old.iter().map(filled).collect(),
    };
    model.validate_suite(&suite)?;
    let repairs = repairs(model, old, observer)?;
    let numbered = numbered(model, old, &repairs);

    // A suite that is right as it stands needs no first array.
    let is_intact = old.iter().flatten().all(Option::is_some)
        && repairs.iter().all(|repair| repair.changes == 0);
    let is_right = is_intact && check(model, &suite, &options.for_check(), observer)?.is_right();
    if !is_right {
        suite.rows.clear();
    }
    for (number, row) in suite.rows.iter_mut().enumerate() {
        row.extend(digits(number, old.len()));
    }
    let job = Job {
        start: is_right.then_some(&suite),
        kept: old.len(),
        parameters: model.parameters.len(),
        ..Job::new(&numbered, options, observer)
    };
    let outcome = job.run(&clock)?;

    let edits = old.iter().zip(&outcome.suite.rows).enumerate();
    let edits = edits.filter_map(|(row, (before, after))| {
        let columns = (0..after.len()).filter(|&at| before[at] != Some(after[at]));
        let columns: Vec<usize> = columns.collect();
        let was_broken = repairs[row].changes > 0;
        let rule = was_broken.then(|| broken_rule(model, &known_cells(model, before)));
        (!columns.is_empty()).then_some(Edit {
            row,
            columns,
            was_broken,
            rule: rule.flatten(),
            is_cut_short: repairs[row].is_cut_short,
        })
    });
    let edits = edits.collect();
    Ok(Update { outcome, edits })
}

fn known_cells(model: &Model, row: &[Option<u32>]) -> Vec<Cell> {
    let cells = model.columns().zip(row);
    (cells.filter_map(|((parameter, _), &value)| Some((parameter, value?)))).collect()
}

fn repairs(
    model: &Model,
    rows: &[Vec<Option<u32>>],
    observer: &dyn Observer,
) -> Result<Vec<Repair>> {
    let cancel = || observer.cancelled();
    let formula = encode(model)?.formula;
    let mut solver = PartSolver::new(model, &formula, &cancel);
    // The first question is the hard one if any is, and no row is to blame for that.
    observer.stage(Stage::Rules);
    solver.allows(None, &[])?;
    observer.stage(Stage::Repair);
    let mend = |row: &Vec<_>| repair(model, &mut solver, &known_cells(model, row));
    rows.iter().map(mend).collect()
}

/// A row's number in binary, with as many digits as tell `count` rows apart.
fn digits(number: usize, count: usize) -> impl Iterator<Item = u32> {
    let width = count.next_power_of_two().trailing_zeros();
    (0..width).map(move |digit| (number >> digit & 1) as u32)
}

/// The model with a leading pattern for each old row, and the parameters that these need.
fn numbered(model: &Model, rows: &[Vec<Option<u32>>], repairs: &[Repair]) -> Model {
    let extra = |size: usize| Parameter {
        role: Role::Shown,
        ..Parameter::new("", vec![""; size])
    };
    let mut numbered = model.clone();
    (numbered.parameters).extend(digits(0, rows.len()).map(|_| extra(2)));
    // A further parameter says which open repair's rule binds a row, if any does.
    let (chooser, mut open) = (numbered.parameters.len(), 0);
    let mut patterns = Vec::with_capacity(rows.len() + model.patterns.len());
    for (number, (row, repair)) in rows.iter().zip(repairs).enumerate() {
        let known = known_cells(model, row);
        let mut cells: Vec<Cell> = (model.parameters.len()..)
            .zip(digits(number, rows.len()))
            .collect();
        let mut freed = repair.ways.first().cloned().unwrap_or_default();
        if repair.ways.len() > 1 && open < MAX_OPEN_REPAIRS {
            open += 1;
            freed = repair.ways.concat();
            freed.sort_unstable();
            freed.dedup();
            let changed = freed.iter().map(|&(at, value)| !Expr::Is(at, value));
            let few_change = Expr::AtMost(repair.changes, changed.collect());
            let expr = Expr::Is(chooser, open as u32).implies(few_change);
            numbered.rules.push(Rule { expr, place: None });
            cells.push((chooser, open as u32));
        }
        let stays = |cell: &&Cell| !freed.contains(cell) && Some(**cell) != repair.invalid;
        cells.extend(known.iter().filter(stays).chain(&repair.invalid));
        cells.shrink_to_fit();
        patterns.push(Pattern { cells, place: None });
    }
    (numbered.parameters).extend((open > 0).then(|| extra(open + 1)));
    patterns.append(&mut numbered.patterns);
    numbered.patterns = patterns;
    numbered
}

/// The first rule that names only these cells' parameters, and forbids them.
fn broken_rule(model: &Model, cells: &[Cell]) -> Option<usize> {
    let mut row = vec![u32::MAX; model.parameters.len()];
    cells.iter().for_each(|&(at, value)| row[at] = value);
    let is_unknown = |parameter: usize| row[parameter] == u32::MAX;
    let mut rules = model.rules.iter();
    rules.position(|rule| !rule.expr.mentions(&is_unknown) && !rule.expr.holds(&row))
}
