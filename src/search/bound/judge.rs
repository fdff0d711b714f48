//! Proves that two demands fit in no valid row although none of their values conflict.

use super::sat::{RowSolver, row_size};
use crate::logic::draft::Refusal;
use crate::logic::{Draft, Problem, Tuple};
use crate::random::Rng;

/// The solver is not loaded with more literals than this: loading cannot be interrupted.
const MAX_ROW_SIZE: usize = 400_000;
/// What the solver may spend on one question.
const QUESTION_WORK: u64 = 200_000;

/// Tries to mend a row, and asks the solver only at a dead end.
pub(super) struct Judge<'a> {
    problem: &'a Problem,
    draft: Draft<'a>,
    solver: Option<RowSolver<'a>>,
    questions: u64,
}

impl<'a> Judge<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            draft: Draft::new(&problem.rules, &problem.valid_row),
            solver: None,
            questions: 0,
        }
    }

    /// All its work so far.
    pub fn work(&self) -> u64 {
        let solving = self.solver.as_ref().map_or(0, |solver| solver.work);
        self.questions * (100 + self.draft.row().len() as u64) + 2 * self.draft.work + solving
    }

    /// Whether it can be shown that no valid row holds both. `near` is a valid row with one of them.
    pub fn excludes(&mut self, demands: [&[u32]; 2], near: &[u64], rng: &mut Rng) -> bool {
        let values: Tuple = demands.into_iter().flatten().copied().collect();
        self.questions += 1;
        self.draft.load(near);
        match self.draft.write(&values, rng) {
            Ok(()) => false,
            Err(Refusal::Impossible) => true,
            Err(Refusal::DeadEnd) if row_size(self.problem) > MAX_ROW_SIZE => false,
            Err(Refusal::DeadEnd) => {
                let solver = self.solver.get_or_insert_with(|| {
                    let mut solver = RowSolver::for_questions(self.problem);
                    solver.add_row(std::iter::empty());
                    solver
                });
                solver.solve(&values, QUESTION_WORK) == Some(false)
            }
        }
    }
}
