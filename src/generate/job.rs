//! The steps from a model to an outcome: split, shrink, cut, order and verify.

use super::cut::Cutter;
use super::order::{Row, holds_patterns, sort_by_use};
use super::shrink::{Piece, Shrinker};
use super::{Coverage, GenerateOptions, Outcome};
use crate::budget::{Clock, Observer, Stage, Stop};
use crate::error::{Diagnostic, Error, Result};
use crate::logic::parts::{self, Part};
use crate::logic::{Cancel, Problem, solver};
use crate::model::{Model, Suite};
use crate::partial::{Outlook, Space};

/// The share of the budget for a complete suite, if one might fit in the rows allowed.
const SHARE_IF_IT_MAY_FIT: f64 = 0.5;
/// The same if only a coverage is wanted, which starts better from a small complete suite.
const SHARE_FOR_A_START: f64 = 0.1;

/// What generating, resuming and updating have in common.
pub(crate) struct Job<'a> {
    pub model: &'a Model,
    pub options: &'a GenerateOptions,
    pub observer: &'a dyn Observer,
    /// A suite that has passed its check.
    pub start: Option<&'a Suite>,
    /// No two of the model's first so many patterns fit in one row.
    pub kept: usize,
    /// The result has no columns for the parameters from this one on.
    pub parameters: usize,
}

/// The finished rows, with what [`Outcome`] tells of them.
struct Found {
    rows: Vec<Row>,
    coverage: Option<Coverage>,
    is_estimated: bool,
    lower_bound: usize,
    steps: u64,
    /// Whether the rows are incomplete and the best that their limit allows.
    is_best_cut: bool,
    /// Whether time ran out before the first complete suite.
    is_late: bool,
}

impl<'a> Job<'a> {
    pub fn new(model: &'a Model, options: &'a GenerateOptions, observer: &'a dyn Observer) -> Self {
        Self {
            model,
            options,
            observer,
            start: None,
            kept: 0,
            parameters: model.parameters.len(),
        }
    }

    pub fn run(&self, clock: &Clock<'_>) -> Result<Outcome> {
        let (model, budget) = (self.model, clock.budget);
        let strength = model.validate(self.options.strength)?;
        if budget.coverage.is_some_and(f64::is_nan) {
            return Err(Diagnostic::new("the coverage is not a number").into());
        }
        let cancel = || self.observer.cancelled();
        let earlier_calls = solver::calls();
        self.observer.stage(Stage::Rules);
        let mut parts = parts::split(model, strength, &cancel)?;
        parts.retain(Part::is_needed);
        let prepare = if self.options.reduce {
            Problem::reduced
        } else {
            Problem::unreduced
        };
        let pieces = pieces_of(&parts, strength, prepare, &cancel)?;

        let Found {
            rows,
            coverage,
            is_estimated,
            lower_bound,
            steps,
            is_best_cut,
            is_late,
        } = self.find(clock, &parts, &pieces, strength)?;
        let stop = if rows.len() <= lower_bound && coverage.is_none() {
            Stop::Minimum
        } else if cancel() {
            Stop::Cancelled
        } else if is_best_cut || budget.target_rows.is_some_and(|it| rows.len() <= it) {
            Stop::Target
        } else if is_late {
            Stop::FirstArrayLate
        } else {
            Stop::Budget
        };
        Ok(Outcome {
            suite: self.suite(&rows),
            coverage,
            is_estimated,
            strength,
            lower_bound,
            steps,
            solver_calls: solver::calls() - earlier_calls,
            stop,
            dead_values: (model.covered_cells())
                .filter(|&cell| pieces.iter().all(|it| it.problem.is_dead(cell)))
                .collect(),
        })
    }

    /// The rows, which come by way of a complete suite unless far fewer are wanted.
    fn find(
        &self,
        clock: &Clock<'_>,
        parts: &[Part<'_>],
        pieces: &[Piece<'_>],
        strength: usize,
    ) -> Result<Found> {
        let budget = clock.budget;
        let mut unreduced = None;
        if budget.cuts(usize::MAX) && self.start.is_none() {
            let outlooks = pieces.iter().map(|it| Outlook::of(&Space::of(&it.problem)));
            let outlook = outlooks.fold(Outlook::default(), Outlook::plus);
            let has_coverage = budget.combinations_needed(0).is_some();
            if !outlook.suits(budget.max_rows.filter(|_| !has_coverage).unwrap_or(0)) {
                self.observer.stage(Stage::Cut);
                let cancel = || self.observer.cancelled();
                let pieces =
                    unreduced.insert(pieces_of(parts, strength, Problem::unreduced, &cancel)?);
                if let Some(cutter) =
                    Cutter::of_drawn(self, clock, pieces, outlook.most_random_rows())?
                {
                    return self.cut(cutter, pieces, outlook.least_rows, false);
                }
            }
        }
        self.observer.stage(Stage::Search);
        let shrinker = self.shrink(clock, pieces)?;
        let (rows, lower_bound) = (shrinker.suite(), shrinker.lower_bound());
        if !budget.cuts(rows.len()) {
            return Ok(Found {
                rows: self.finish(pieces, rows)?,
                coverage: None,
                is_estimated: false,
                lower_bound,
                steps: shrinker.steps,
                is_best_cut: false,
                is_late: shrinker.is_late,
            });
        }
        self.observer.stage(Stage::Cut);
        // The solver has answered these questions once, and a cancelled job is cut too.
        let afresh = || pieces_of(parts, strength, Problem::unreduced, &|| false);
        let pieces = unreduced.map_or_else(afresh, Ok)?;
        let cutter = Cutter::of_complete(self, clock, &pieces, &rows, shrinker.steps)?;
        self.cut(cutter, &pieces, lower_bound, shrinker.is_late)
    }

    fn cut(
        &self,
        mut cutter: Cutter<'_>,
        pieces: &[Piece<'_>],
        lower_bound: usize,
        is_late: bool,
    ) -> Result<Found> {
        cutter.cut()?;
        let rows = self.finish(pieces, cutter.rows())?;
        let (coverage, is_estimated) = cutter.coverage(&rows)?;
        Ok(Found {
            rows,
            coverage: Some(coverage).filter(|it| it.covered < it.possible),
            is_estimated,
            lower_bound,
            steps: cutter.steps,
            is_best_cut: cutter.is_best,
            is_late,
        })
    }

    /// Finds a complete suite, and leaves some of the budget if that will have to be cut.
    fn shrink<'b>(&'b self, clock: &'b Clock<'b>, pieces: &'b [Piece<'b>]) -> Result<Shrinker<'b>> {
        let budget = clock.budget;
        let mut shrinker = Shrinker::new(self, clock, pieces)?;
        if budget.cuts(usize::MAX) {
            shrinker.begin()?;
            let may_fit = !budget.cuts(shrinker.lower_bound());
            let is_no_limit = !budget.cuts(shrinker.rows()) || (may_fit && budget.is_default());
            if !is_no_limit || self.observer.cancelled() {
                if may_fit {
                    shrinker.shrink(SHARE_IF_IT_MAY_FIT)?;
                } else if budget.max_rows.is_none() {
                    shrinker.shrink(SHARE_FOR_A_START)?;
                }
                if !budget.cuts(shrinker.rows()) {
                    shrinker.shrink(1.0)?;
                }
                return Ok(shrinker);
            }
            // Afresh, so that the suite is the very one that no limit gives.
            shrinker = Shrinker::new(self, clock, pieces)?;
        }
        shrinker.shrink(1.0)?;
        Ok(shrinker)
    }

    /// Follows the weights, sorts the rows, and holds them against the model as it was written.
    fn finish(&self, pieces: &[Piece<'_>], mut rows: Vec<Row>) -> Result<Vec<Row>> {
        let mut weighted = Suite {
            rows: rows.iter().map(|row| row.values.clone()).collect(),
        };
        (self.model).apply_weights(&mut weighted, self.options.strength)?;
        let mut exchange = |rows: &mut [Row]| {
            let pairs = rows.iter_mut().zip(&mut weighted.rows);
            pairs.for_each(|(row, other)| std::mem::swap(&mut row.values, other));
        };
        exchange(&mut rows);
        // Weights leave a pattern in some row, which may be one that does not count for it.
        if !holds_patterns(self.model, pieces, &rows) {
            exchange(&mut rows);
            if !holds_patterns(self.model, pieces, &rows) {
                return Err(Error::Internal("a required row is missing".into()));
            }
        }
        for (position, piece) in pieces.iter().enumerate() {
            let own = rows.iter().filter(|row| row.piece == position);
            piece.part.model.confirm_rows(own.map(|row| &row.values))?;
        }
        sort_by_use(pieces, rows)
    }

    pub(super) fn suite(&self, rows: &[Row]) -> Suite {
        let columns = self.model.columns().map(|(parameter, _)| parameter);
        let columns: Vec<usize> = columns.filter(|&at| at < self.parameters).collect();
        let shown = |row: &Row| columns.iter().map(|&at| row.values[at]).collect();
        Suite {
            rows: rows.iter().map(shown).collect(),
        }
    }
}

fn pieces_of<'a>(
    parts: &'a [Part<'a>],
    strength: usize,
    prepare: fn(&Model, usize, Cancel<'_>) -> Result<Problem>,
    cancel: Cancel<'_>,
) -> Result<Vec<Piece<'a>>> {
    let piece = |part: &'a Part<'a>| {
        let problem = prepare(&part.model, strength, cancel)?;
        Ok(Piece { part, problem })
    };
    parts.iter().map(piece).collect()
}
