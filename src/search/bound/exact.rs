//! Asks the solver whether as many rows as the bound can be complete.
//!
//! Each member of the clique is pinned to a row of its own, and the other rows are kept in order.
//! The solver starts with no other demand, and is given the hardest of those that each of its
//! answers misses. So it refutes a large problem by a small part of it, or solves a small one whole.

use super::Proof;
use super::sat::{RowSolver, row_size};
use crate::bits::{BitMatrix, Bits};
use crate::cover::{Array, Scanner, Sink};
use crate::limits::tuple_count;
use crate::logic::{Problem, Tuple};

/// The most literals that the solver is given: some tens of megabytes.
const MAX_SIZE: usize = 1_500_000;
/// Each answer is scanned in one go, which takes too long with more tuples than this.
const MAX_TUPLES: f64 = 2e7;
/// With more rows than this beside the clique's, a refutation is out of reach.
const MAX_UNPINNED: usize = 32;
/// One number of rows is given up after this much work.
const MAX_WORK: u64 = 10_000_000_000;
/// A scan ends once it has this many gaps to choose from. It meets the rare ones first.
const MAX_GAPS: usize = 4000;
/// Each answer adds this many demands, and one more for every [`GROWTH`] that the solver has.
const LEAST_BATCH: usize = 2;
const GROWTH: usize = 24;

pub(super) struct Exact<'a> {
    problem: &'a Problem,
    scannable: bool,
    scanners: Vec<Scanner>,
    /// Those that some answer has missed. They carry over to the next attempt.
    demands: Vec<Tuple>,
    attempt: Option<Attempt<'a>>,
    /// The rows and the clique size of an attempt that was given up.
    abandoned: Option<(usize, usize)>,
    solved: bool,
    array: Option<Array>,
}

/// The question for one number of rows.
struct Attempt<'a> {
    solver: RowSolver<'a>,
    pinned: Vec<Tuple>,
    /// For each row, the values that its member of the clique rules out.
    banned: BitMatrix,
    /// How many of the demands the solver has.
    given: usize,
}

impl Attempt<'_> {
    fn shape(&self) -> (usize, usize) {
        (self.banned.len(), self.pinned.len())
    }
}

fn shape(proof: &Proof) -> (usize, usize) {
    (proof.rows, proof.clique.len())
}

/// The rows in which a demand may go.
fn places<'a>(banned: &'a BitMatrix, demand: &'a [u32]) -> impl Iterator<Item = usize> + 'a {
    let rows = banned.iter().enumerate();
    rows.filter(|(_, banned)| !demand.iter().any(|&value| banned.has(value)))
        .map(|(row, _)| row)
}

impl<'a> Exact<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let tuples = problem.scopes.iter().map(|scope| {
            let sizes = scope.columns.iter().map(|&it| problem.layout().size(it));
            tuple_count(sizes, scope.strength)
        });
        Self {
            problem,
            scannable: tuples.sum::<f64>() <= MAX_TUPLES,
            scanners: Vec::new(),
            demands: Vec::new(),
            attempt: None,
            abandoned: None,
            solved: false,
            array: None,
        }
    }

    pub fn has_work(&self, proof: &Proof) -> bool {
        self.scannable
            && proof.rows <= proof.clique.len() + MAX_UNPINNED
            && proof.rows.saturating_mul(row_size(self.problem)) <= MAX_SIZE
            && self.abandoned != Some(shape(proof))
    }

    /// Whether an array has been found that meets the bound.
    pub fn is_solved(&self) -> bool {
        self.solved
    }

    pub fn take_array(&mut self) -> Option<Array> {
        self.array.take()
    }

    /// Goes on for about `work`, or until one number of rows is settled. Returns the work done.
    pub fn run(&mut self, best: &Array, proof: &mut Proof, work: u64) -> u64 {
        let current = self.attempt.take().filter(|it| it.shape() == shape(proof));
        let before = current.as_ref().map_or(0, |attempt| attempt.solver.work);
        let mut attempt = current.unwrap_or_else(|| Attempt {
            solver: RowSolver::for_proofs(self.problem),
            pinned: proof.clique.clone(),
            banned: BitMatrix::new(proof.rows, best.values()),
            given: 0,
        });
        let mut open = true;
        while open && attempt.solver.work - before < work {
            let left = work - (attempt.solver.work - before);
            open = self.step(&mut attempt, best, proof, left);
        }
        let done = attempt.solver.work - before;
        self.attempt = open.then_some(attempt);
        done
    }

    /// Returns whether the attempt is still open.
    fn step(
        &mut self,
        attempt: &mut Attempt<'_>,
        best: &Array,
        proof: &mut Proof,
        work: u64,
    ) -> bool {
        let solver = &mut attempt.solver;
        let row = solver.rows();
        if solver.size > MAX_SIZE || solver.work > MAX_WORK {
            self.abandoned = Some(attempt.shape());
            return false;
        } else if row < attempt.banned.len() {
            let banned = attempt.banned.set_mut(row as u32);
            if let Some(member) = attempt.pinned.get(row) {
                self.problem.rules.conflicts.of_all(member, banned);
            }
            // A value conflicts with the rest of its column, so the bans alone pin the member.
            solver.add_row(banned.ones());
            if row > attempt.pinned.len() {
                solver.order_last_rows();
            }
        } else if let Some(demand) = self.demands.get(attempt.given) {
            solver.demand(demand, places(&attempt.banned, demand));
            attempt.given += 1;
        } else if let Some(exists) = solver.solve(&[], work) {
            if exists {
                self.examine(attempt, best);
            } else {
                proof.raise(row + 1);
            }
            return exists && !self.solved;
        }
        true
    }

    /// Keeps the solver's answer if it is complete, and else adds to the demands.
    fn examine(&mut self, attempt: &mut Attempt<'_>, best: &Array) {
        let (problem, rows) = (self.problem, attempt.banned.len());
        let mut answer = Array::new(best.values(), rows);
        for row in 0..rows {
            answer.push(&attempt.solver.row(row));
        }
        if self.scanners.is_empty() {
            let scanner = |scope| Scanner::new(&problem.rules, best, scope);
            self.scanners = problem.scopes.iter().map(scanner).collect();
        }
        let is_missed = |pattern: &&Tuple| !pattern.is_empty() && !answer.covers(pattern);
        let mut sinks = [Gaps {
            best,
            found: problem.patterns.iter().filter(is_missed).cloned().collect(),
            work: 0,
        }];
        for scanner in &self.scanners {
            attempt.solver.work += scanner.scan(&answer, &mut sinks);
        }
        let [Gaps { found, work, .. }] = &mut sinks;
        attempt.solver.work += *work + (found.len() * (80 + 3 * rows)) as u64;
        if found.is_empty() {
            self.solved = true;
            self.array = Some(answer);
            return;
        }
        found.sort_by_cached_key(|gap| {
            let holders = best.slots_with(gap).take(4).count();
            (places(&attempt.banned, gap).count(), holders)
        });
        found.truncate(LEAST_BATCH + self.demands.len() / GROWTH);
        self.demands.append(found);
    }
}

/// Collects the tuples that an answer misses and a complete array has.
struct Gaps<'a> {
    best: &'a Array,
    found: Vec<Tuple>,
    work: u64,
}

impl Sink for Gaps<'_> {
    const WANTS_SOLE: bool = false;

    fn gap(&mut self, tuple: &[u32]) {
        if !self.is_done() && self.is_possible(tuple) {
            self.found.push(Tuple::from_slice(tuple));
        }
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.work += 20;
        prefix.is_empty() || self.best.covers(prefix)
    }

    fn is_done(&mut self) -> bool {
        self.found.len() >= MAX_GAPS
    }
}
