//! Decides whether some valid row holds a tuple, implied bans included.

use rand::SeedableRng;
use rustc_hash::FxHashMap;

use super::draft::{Draft, Refusal};
use super::problem::Problem;
use super::solver::Solver;
use super::{Cancel, Tuple};
use crate::bits::Bits;
use crate::error::{Error, Result};
use crate::random::Rng;

/// Remembered answers are dropped when there are this many.
const MAX_REMEMBERED: usize = 1 << 20;

/// Tries the table of pairs, then earlier answers, then mending a row, and last the solver.
pub(crate) struct Oracle<'a> {
    problem: &'a Problem,
    /// See [`Problem::may_have_wide_bans`]. Empty if no component does.
    wide_bans: Vec<bool>,
    draft: Draft<'a>,
    solver: Option<Solver<'a>>,
    known: FxHashMap<Tuple, bool>,
    rng: Rng,
    cancel: Cancel<'a>,
}

impl<'a> Oracle<'a> {
    pub fn new(problem: &'a Problem, cancel: Cancel<'a>) -> Self {
        let mut wide_bans = problem.may_have_wide_bans();
        if !wide_bans.contains(&true) {
            wide_bans.clear();
        }
        Self {
            problem,
            wide_bans,
            draft: Draft::new(&problem.rules, &problem.valid_row),
            solver: None,
            known: FxHashMap::default(),
            rng: Rng::seed_from_u64(0),
            cancel,
        }
    }

    /// Whether a valid row holds these covered values, which are live and conflict in no pair.
    pub fn allows(&mut self, tuple: &[u32]) -> Result<bool> {
        let problem = self.problem;
        if tuple.len() < 3 || self.wide_bans.is_empty() {
            return Ok(true);
        }
        let component =
            |&value: &u32| problem.components[problem.rules.layout.column(value) as usize];
        let mut sorted = Tuple::from_slice(tuple);
        sorted.sort_unstable_by_key(|value| (component(value), *value));
        for part in sorted.chunk_by(|left, right| component(left) == component(right)) {
            let is_in_doubt = part.len() >= 3 && self.wide_bans[component(&part[0]) as usize];
            if is_in_doubt && !self.allows_part(part, part.len() < tuple.len())? {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn allows_part(&mut self, part: &[u32], recurs: bool) -> Result<bool> {
        if let Some(&answer) = self.known.get(part) {
            return Ok(answer);
        }
        let answer = self.find(part)?;
        if recurs {
            self.remember(Tuple::from_slice(part), answer);
        }
        Ok(answer)
    }

    /// A valid row that holds these values, whatever they are.
    pub fn row_with(&mut self, values: &[u32]) -> Result<Option<&[u64]>> {
        Ok(self.find(values)?.then(|| self.draft.row()))
    }

    /// Moves the draft to a row that holds the values, if there is one.
    fn find(&mut self, values: &[u32]) -> Result<bool> {
        if values.iter().all(|&value| self.draft.row().has(value)) {
            return Ok(true);
        }
        self.draft.release();
        match self.draft.write(values, &mut self.rng) {
            Ok(()) => return Ok(true),
            Err(Refusal::Impossible) => return Ok(false),
            Err(Refusal::DeadEnd) if self.has_impossible_part(values) => return Ok(false),
            Err(Refusal::DeadEnd) => {}
        }
        let solver = self
            .solver
            .get_or_insert_with(|| Solver::new(&self.problem.formula, self.cancel));
        let Some(row) = solver.row_with(values)? else {
            let core: Tuple = values
                .iter()
                .copied()
                .filter(|&value| solver.blames(value))
                .collect();
            if core.len() < values.len() {
                self.remember(core, false);
            }
            return Ok(false);
        };
        if !values.iter().all(|&value| row.has(value)) {
            return Err(Error::Internal(
                "the solver's row lacks an assumed value".into(),
            ));
        }
        self.draft.load(&row);
        Ok(true)
    }

    fn has_impossible_part(&self, values: &[u32]) -> bool {
        let subsets = if values.len() <= 8 {
            1u32 << values.len()
        } else {
            0
        };
        (0..subsets)
            .filter(|subset| subset.count_ones() >= 3)
            .any(|subset| {
                let chosen = (0..)
                    .zip(values)
                    .filter(|(position, _)| subset >> position & 1 == 1);
                let part: Tuple = chosen.map(|(_, &value)| value).collect();
                self.known.get(&part) == Some(&false)
            })
    }

    fn remember(&mut self, part: Tuple, answer: bool) {
        if self.known.len() >= MAX_REMEMBERED {
            self.known.clear();
        }
        self.known.insert(part, answer);
    }
}
