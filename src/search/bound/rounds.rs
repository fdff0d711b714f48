//! Runs the clique search in rounds of different styles, since no one style suits every model.

use super::Proof;
use super::clique::{Clique, Style, Tools};
use crate::cover::Array;
use crate::logic::{Problem, Tuple};
use crate::random::Rng;

/// The search keeps a few tables of rows times values bits, and one more for each scope.
const MAX_TABLE_BITS: usize = 1 << 29;
const TABLES: usize = 4;
/// The first round ends after this many steps for each row without a larger clique. Each round
/// that gains nothing adds as many.
const PATIENCE: usize = 16;
/// After this many rounds in a row that gain nothing, only a smaller array revives the search.
const MAX_FRUITLESS: usize = 60;

/// What a round starts from.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Start {
    Nothing,
    Best,
}

/// High pressure suits a clique that can fill the array, low pressure one that must leave many
/// rows vacant. Shared demands fill the last gaps, but crowd out better ones if let in early.
const ROUNDS: [(Start, Style); 7] = [
    (Start::Nothing, Style::sole(64)),
    (Start::Best, Style::shared(8)),
    (Start::Best, Style::sole(256)),
    (Start::Best, Style::shared(64)),
    (Start::Nothing, Style::sole(8)),
    (Start::Best, Style::shared(1)),
    (Start::Nothing, Style::shared(16)),
];

pub(super) struct Rounds<'a> {
    problem: &'a Problem,
    search: Option<(Clique, Tools<'a>)>,
    /// The members of the best clique that the round has yet to seat.
    waiting: Vec<Tuple>,
    round: usize,
    /// Rounds in a row that have gained nothing with the present guide.
    fruitless: usize,
    /// The size of the best clique when the round began.
    record: usize,
    /// The largest size in this round, and the steps since it was reached.
    peak: usize,
    idle_steps: usize,
}

impl<'a> Rounds<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            search: None,
            waiting: Vec::new(),
            round: 0,
            fruitless: 0,
            record: 0,
            peak: 0,
            idle_steps: 0,
        }
    }

    pub fn has_work(&self, best: &Array) -> bool {
        let tables = TABLES + self.problem.scopes.len();
        let is_news = |(clique, _): &(Clique, _)| best.len() < clique.rows();
        (best.len() * best.values()).saturating_mul(tables) <= MAX_TABLE_BITS
            && (self.fruitless < MAX_FRUITLESS || self.search.as_ref().is_some_and(is_news))
    }

    /// Whether the first rounds, which find most of a clique, are over.
    pub fn has_settled(&self) -> bool {
        self.round >= 2
    }

    /// How many times over its work should count against other methods.
    pub fn handicap(&self) -> u64 {
        1 + (self.fruitless / ROUNDS.len()) as u64
    }

    /// Searches for about `work`, and returns the work done.
    pub fn run(&mut self, best: &Array, proof: &mut Proof, work: u64, rng: &mut Rng) -> u64 {
        let before = self.search.as_ref().map_or(0, |(_, tools)| tools.work());
        let (mut clique, mut tools) = self.search.take().unwrap_or_else(|| {
            let mut tools = Tools::new(self.problem);
            (Clique::new(best, &mut tools), tools)
        });
        while tools.work() - before < work && proof.rows < best.len() {
            let is_outdated = best.len() < clique.rows();
            let patience = if is_outdated { 1 } else { 1 + self.fruitless };
            if self.fruitless >= MAX_FRUITLESS && !is_outdated {
                break;
            } else if let Some(member) = self.waiting.pop() {
                clique.adopt(member, &mut tools);
            } else if self.idle_steps <= PATIENCE * clique.rows() * patience {
                clique.step(ROUNDS[self.round % ROUNDS.len()].1, &mut tools, proof, rng);
                self.idle_steps += 1;
                if clique.size() > self.peak {
                    (self.peak, self.idle_steps) = (clique.size(), 0);
                }
            } else {
                clique.save(proof);
                self.next_round(proof);
                if is_outdated {
                    clique = Clique::new(best, &mut tools);
                    self.fruitless = 0;
                } else {
                    clique.clear();
                }
            }
        }
        clique.save(proof);
        let done = tools.work() - before;
        self.search = Some((clique, tools));
        done
    }

    fn next_round(&mut self, proof: &Proof) {
        let gained = proof.clique.len() > self.record;
        self.fruitless = if gained { 0 } else { self.fruitless + 1 };
        self.round += 1;
        (self.record, self.peak, self.idle_steps) = (proof.clique.len(), 0, 0);
        if ROUNDS[self.round % ROUNDS.len()].0 == Start::Best {
            self.waiting.clone_from(&proof.clique);
        }
    }
}
