//! Lower bounds on the size of a complete array.

use crate::cover::Array;
use crate::logic::{Cancel, Problem};
use crate::random::Rng;

/// The best bound so far, and the state of the search for a better one.
pub(crate) struct Bound<'a> {
    problem: &'a Problem,
    rows: usize,
}

impl<'a> Bound<'a> {
    /// The bounds that cost next to nothing. `complete` is a complete array.
    pub fn new(problem: &'a Problem, complete: &Array) -> Self {
        let distinct = |columns: &[u32]| {
            let cells = |row| {
                columns
                    .iter()
                    .map(|&column| problem.layout().value_in(row, column))
                    .collect::<Vec<_>>()
            };
            complete
                .rows()
                .map(cells)
                .collect::<rustc_hash::FxHashSet<_>>()
                .len()
        };
        let counts = problem
            .scopes
            .iter()
            .map(|scope| distinct(&scope.columns[..scope.strength]));
        Self {
            problem,
            rows: counts.max().unwrap_or(1),
        }
    }

    /// No complete array has fewer rows.
    pub fn rows(&self) -> usize {
        self.rows
    }

    /// Looks for a higher bound for about `work`, and returns the work done.
    pub fn improve(&mut self, _best: &Array, _work: u64, _rng: &mut Rng, _stop: Cancel<'_>) -> u64 {
        let _ = self.problem;
        0
    }
}
