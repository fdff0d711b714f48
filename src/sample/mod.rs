//! A given number of configurations with high coverage, and the coverage of any configurations.
//!
//! Coverage is the number of distinct combinations of `strength` values in the valid rows, out of
//! those that some valid row holds. Only the model's general strength counts here.
//!
//! ```
//! use fastca::formats::models::{ReadOptions, parse_model};
//! use fastca::sample::{CoverageOptions, SampleOptions, Size, Study};
//!
//! let source = fastca::Source::new("either.cnf", "p cnf 3 1\n1 2 0\n");
//! let model = parse_model(&source, &ReadOptions::default())?;
//! let study = Study::new(&model, Some(2), &())?;
//! let options = SampleOptions {
//!     size: Size::Rows(3),
//!     ..SampleOptions::default()
//! };
//! let samples = study.sample(&options, &|_| {})?;
//! let coverage = study.coverage(&samples.suite, &CoverageOptions::default())?;
//! assert_eq!(coverage.covered.value, 9.0);
//! assert_eq!(coverage.possible.map(|possible| possible.value), Some(11.0));
//! # Ok::<(), fastca::Error>(())
//! ```

mod best;
mod census;
mod coverage;
mod files;
mod options;
mod rounds;
mod steering;

use std::sync::OnceLock;

pub use crate::partial::{Accuracy, Figure};
pub use census::Census;
pub use coverage::{Coverage, CoverageOptions, Precision};
pub use files::Notation;
pub use options::{Method, Round, Rounds, SampleOptions, Samples, Size};
pub use steering::{Strategy, WeightFunction};

use crate::bits::{BitMatrix, Bits, set_of};
use crate::budget::Observer;
use crate::error::{Diagnostic, Error, Result};
use crate::logic::{Cancel, Oracle, Problem};
use crate::model::{Model, Suite};
use crate::partial::Space;

/// Beyond this, not even an estimate meets a covered combination of a large model.
const MAX_STRENGTH: usize = 16;

/// A model at one strength, with what its rules allow worked out once for all jobs on it.
pub struct Study<'a> {
    /// Without groups and other strengths.
    model: Model,
    strength: usize,
    /// Unreduced, with at most one scope.
    problem: Problem,
    observer: &'a dyn Observer,
    /// The exact number of possible tuples, once it has been counted.
    possible: OnceLock<u64>,
}

impl<'a> Study<'a> {
    /// Unless given, the strength is the model's own, or else 2. `observer` may cancel this and
    /// every later job.
    ///
    /// # Errors
    /// If the rules allow no row, the strength does not suit the model, or it has invalid values.
    pub fn new(model: &Model, strength: Option<usize>, observer: &'a dyn Observer) -> Result<Self> {
        let strength = model.validate(strength)?;
        if strength > MAX_STRENGTH {
            let message = format!("strength {strength} is past sampling's limit of {MAX_STRENGTH}");
            return Err(Diagnostic::new(message).into());
        }
        if let Some(parameter) = model.parameters.iter().find(|it| !it.negative.is_empty()) {
            let name = &parameter.name;
            let message = format!("`{name}` has invalid values, which sampling does not take");
            let help = "use `fastca generate --max-rows N` for this model";
            return Err(Diagnostic::new(message).help(help).into());
        }
        let model = Model {
            parameters: model.parameters.clone(),
            rules: model.rules.clone(),
            patterns: model.patterns.clone(),
            ..Model::default()
        };
        observer.stage(crate::Stage::Rules);
        // The strength comes afterwards, since an estimate has no limit on the number of tuples.
        let mut problem = Problem::unreduced(&model, 1, &|| observer.cancelled())?;
        observer.stage(crate::Stage::Sample);
        problem.scopes.truncate(1);
        problem.scopes.retain_mut(|scope| {
            scope.strength = strength;
            scope.columns.len() >= strength
        });
        Ok(Self {
            model,
            strength,
            problem,
            observer,
            possible: OnceLock::new(),
        })
    }

    /// The model as it is sampled: its parameters, rules and patterns.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// Values of covered parameters that no valid row holds.
    pub fn dead_values(&self) -> Vec<(usize, u32)> {
        let cells = self.model.covered_cells();
        cells.filter(|&cell| self.problem.is_dead(cell)).collect()
    }

    /// How many parameters each combination spans.
    pub fn strength(&self) -> usize {
        self.strength
    }

    /// Chooses valid configurations that hold the model's patterns. `on_round` hears of the start
    /// and the end of each round.
    ///
    /// # Errors
    /// If the patterns do not fit, the job is past a limit, or it is cancelled before it has rows.
    pub fn sample(&self, options: &SampleOptions<'_>, on_round: &dyn Fn(Round)) -> Result<Samples> {
        let (rows, is_reached) = match &options.method {
            Method::Search(budget) => best::search(self, options, *budget, on_round)?,
            Method::Rounds(rounds) => rounds::draw(self, options, rounds, on_round)?,
        };
        let rows: Vec<_> = rows.iter().map(|row| self.positions(row)).collect();
        self.model.confirm_rows(&rows)?;
        let shown = |row: Vec<u32>| self.model.columns().map(|(at, _)| row[at]).collect();
        let suite = Suite {
            rows: rows.into_iter().map(shown).collect(),
        };
        Ok(Samples { suite, is_reached })
    }

    /// A full row as the positions of the values of all parameters.
    fn positions(&self, row: &[u64]) -> Vec<u32> {
        let values = row.ones().take(self.model.parameters.len());
        values
            .map(|it| self.problem.layout().position(it))
            .collect()
    }

    fn space(&self) -> Space<'_> {
        Space::of(&self.problem)
    }

    /// The same values at another strength.
    fn space_at(&self, strength: usize) -> Space<'_> {
        let mut scopes = self.problem.scopes.clone();
        (scopes.iter_mut()).for_each(|scope| scope.strength = strength);
        Space::new(&self.problem, scopes)
    }

    /// The values that count, ascending.
    fn values(&self) -> &[u32] {
        let scope = self.problem.scopes.first();
        scope.map_or(&[], |scope| &scope.values)
    }

    fn no_rows(&self) -> BitMatrix {
        BitMatrix::new(0, self.problem.layout().values())
    }

    fn cancelled(&self) -> bool {
        self.observer.cancelled()
    }

    fn unless_cancelled(&self) -> Result<()> {
        if self.cancelled() {
            return Err(Error::Cancelled);
        }
        Ok(())
    }

    /// A suite's valid rows, filled in with hidden values, and the positions of the others.
    fn completed(&self, suite: &Suite, cancel: Cancel<'_>) -> Result<(BitMatrix, Vec<usize>)> {
        self.model.validate_suite(suite)?;
        let layout = self.problem.layout();
        let columns = self.model.columns().map(|(at, _)| at as u32).enumerate();
        // Only the cells that a rule names are put to the rules.
        let (bound, free): (Vec<_>, Vec<_>) =
            columns.partition(|&(_, column)| self.problem.rules.is_constrained(column));
        let free_values = free.iter().flat_map(|&(_, column)| layout.range(column));
        let free_values = set_of(layout.values(), free_values);
        let mut oracle = Oracle::new(&self.problem, cancel);
        let (mut valid, mut invalid) = (self.no_rows(), Vec::new());
        for (position, cells) in suite.rows.iter().enumerate() {
            if cancel() {
                return Err(Error::Cancelled);
            }
            let value = |&(at, column): &(usize, u32)| layout.value(column as usize, cells[at]);
            let Some(row) = oracle.row_with(&bound.iter().map(value).collect::<Vec<_>>())? else {
                invalid.push(position);
                continue;
            };
            let mut row = row.to_vec();
            row.take_all(&free_values);
            free.iter().for_each(|cell| row.add(value(cell)));
            valid.push(&row);
        }
        Ok((valid, invalid))
    }
}
