//! Lower bounds on the size of a complete array.
//!
//! A *demand* is a list of values that some row of every complete array holds: a possible tuple,
//! a part of one, or a pattern, each with whatever it forces. A *clique* is a set of demands no two
//! of which fit in one valid row. Every method only ever adds to one [`Proof`], so a bound is true
//! wherever the work is cut off. A complete array tells which tuples are possible.

mod candidates;
mod clique;
mod closure;
mod columns;
mod derivation;
mod exact;
mod groups;
mod judge;
mod rounds;
mod sat;
#[cfg(test)]
mod tests;

use std::collections::{BTreeMap, BTreeSet};

use crate::bits::Bits;
use crate::cover::Array;
use crate::logic::{Cancel, Problem, Tuple};
use crate::random::Rng;
use columns::ColumnSets;
use derivation::Derivation;
use exact::Exact;
use rounds::Rounds;

/// What [`Bound::new`] may spend on each of its optional parts, however large the array.
const MAX_OPENING_WORK: u64 = 1_000_000;
/// A method runs this long before the next gets its turn and `stop` is asked.
const TURN: u64 = 2_000_000;
/// A larger clique is counted but not kept: no search could work on it.
const MAX_KEPT: usize = 1 << 16;

/// What has been shown so far.
#[derive(Default)]
struct Proof {
    /// No complete array has fewer rows.
    rows: usize,
    /// The largest clique that was kept.
    clique: Vec<Tuple>,
}

impl Proof {
    fn raise(&mut self, rows: usize) {
        self.rows = self.rows.max(rows);
    }

    /// Takes note of a clique of this size.
    fn offer(&mut self, size: usize, members: impl IntoIterator<Item = Tuple>) {
        self.raise(size);
        if size > self.clique.len() && size <= MAX_KEPT {
            self.clique = members.into_iter().collect();
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Method {
    Columns,
    Derivation,
    Clique,
    Exact,
}

/// The best bound so far, and the state of the search for a better one.
pub(crate) struct Bound<'a> {
    proof: Proof,
    /// One for each scope that has sets left to count; the last goes first.
    columns: Vec<ColumnSets<'a>>,
    /// Likewise.
    derivations: Vec<Derivation<'a>>,
    cliques: Rounds<'a>,
    exact: Exact<'a>,
    /// The work that counts against each [`Method`].
    spent: [u64; 4],
}

impl<'a> Bound<'a> {
    /// The bounds that cost next to nothing. `complete` is a complete array.
    pub fn new(problem: &'a Problem, complete: &Array) -> Self {
        let scopes = problem.scopes.iter().rev();
        let mut bound = Self {
            proof: Proof::default(),
            columns: (scopes.clone().map(|scope| ColumnSets::new(problem, scope))).collect(),
            derivations: (scopes.map(|scope| Derivation::new(problem, scope))).collect(),
            cliques: Rounds::new(problem),
            exact: Exact::new(problem),
            spent: [0; 4],
        };
        bound.proof.raise(1);
        (bound.columns).retain_mut(|sets| sets.step(complete, &mut bound.proof).is_some());
        let allowance = MAX_OPENING_WORK.min(10_000 + (complete.len() * complete.values()) as u64);
        let patterns = exclusive_patterns(problem, allowance);
        bound.proof.offer(patterns.len(), patterns);
        let patterns = patterns_of_one_shape(problem);
        bound
            .proof
            .offer(patterns.len(), patterns.into_iter().cloned());
        bound.derive(complete, allowance);
        bound.count(complete, allowance);
        bound
    }

    /// No complete array has fewer rows.
    pub fn rows(&self) -> usize {
        self.proof.rows
    }

    /// Looks for a higher bound for about `work`, and returns the work done: 0 if nothing is left
    /// to try until `best`, the smallest complete array so far, shrinks again.
    pub fn improve(&mut self, best: &Array, work: u64, rng: &mut Rng, stop: Cancel<'_>) -> u64 {
        let mut done = 0;
        while done < work && self.proof.rows < best.len() && !self.exact.is_solved() && !stop() {
            let Some(method) = self.next_method(best) else {
                break;
            };
            let turn = TURN.min(work - done);
            let spent = 1 + match method {
                Method::Columns => self.count(best, turn),
                Method::Derivation => self.derive(best, turn),
                Method::Clique => self.cliques.run(best, &mut self.proof, turn, rng),
                Method::Exact => self.exact.run(best, &mut self.proof, turn),
            };
            let handicap = if method == Method::Clique {
                self.cliques.handicap()
            } else {
                1
            };
            self.spent[method as usize] += handicap * spent;
            done += spent;
        }
        done
    }

    /// A complete array of [`Self::rows`] rows, if [`Self::improve`] has come upon one.
    pub fn take_array(&mut self) -> Option<Array> {
        self.exact.take_array()
    }

    /// Of the methods that have something to try, the one that has had the least work.
    fn next_method(&self, best: &Array) -> Option<Method> {
        let searches = self.cliques.has_work(best);
        // The solver is only as good as the clique that breaks its symmetry.
        let solves = self.exact.has_work(&self.proof) && (!searches || self.cliques.has_settled());
        let methods = [
            (Method::Columns, !self.columns.is_empty()),
            (Method::Derivation, !self.derivations.is_empty()),
            (Method::Clique, searches),
            (Method::Exact, solves),
        ];
        let open = methods.into_iter().filter(|&(_, open)| open);
        open.map(|(method, _)| method)
            .min_by_key(|&method| self.spent[method as usize])
    }

    fn count(&mut self, best: &Array, work: u64) -> u64 {
        work_through(&mut self.columns, work, |it| it.step(best, &mut self.proof))
    }

    fn derive(&mut self, best: &Array, work: u64) -> u64 {
        work_through(&mut self.derivations, work, |it| {
            it.step(best, &mut self.proof)
        })
    }
}

/// Steps the last job until `work` is done, and drops each job that has no step left.
fn work_through<Job>(
    jobs: &mut Vec<Job>,
    work: u64,
    mut step: impl FnMut(&mut Job) -> Option<u64>,
) -> u64 {
    let mut done = 0;
    while done < work
        && let Some(job) = jobs.last_mut()
    {
        match step(job) {
            Some(spent) => done += spent,
            None => drop(jobs.pop()),
        }
    }
    done
}

/// The most patterns that differ and name the same columns, as whole seed rows do.
fn patterns_of_one_shape(problem: &Problem) -> Vec<&Tuple> {
    let mut shapes = BTreeMap::<Tuple, BTreeSet<&Tuple>>::new();
    for pattern in &problem.patterns {
        let columns = pattern.iter().map(|&value| problem.layout().column(value));
        shapes.entry(columns.collect()).or_default().insert(pattern);
    }
    let largest = shapes.into_values().max_by_key(BTreeSet::len);
    largest.into_iter().flatten().collect()
}

/// A clique of patterns, taken greedily from the longest down for about `work`.
fn exclusive_patterns(problem: &Problem, work: u64) -> Vec<Tuple> {
    let mut patterns: Vec<&Tuple> = problem.patterns.iter().collect();
    patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.len()));
    let mut clique: Vec<Tuple> = Vec::new();
    let mut banned = vec![0; problem.valid_row.len()];
    let mut done = 0;
    for pattern in patterns {
        problem.rules.conflicts.of_all(pattern, &mut banned);
        let excluded = |member: &Tuple| member.iter().any(|&value| banned.has(value));
        if clique.iter().all(excluded) {
            clique.push(pattern.clone());
        }
        done += (pattern.len() * banned.len() + 4 * clique.len()) as u64;
        if done > work {
            break;
        }
    }
    clique
}
