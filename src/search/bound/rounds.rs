//! Runs the clique search in rounds of varied pressure, from the best clique or from nothing.

use super::Proof;
use super::clique::{Clique, Tools};
use crate::cover::Array;
use crate::logic::{Problem, Tuple};
use crate::random::Rng;

/// The search keeps a few tables of rows times values bits, and one more for each scope.
const MAX_TABLE_BITS: usize = 1 << 29;
const TABLES: usize = 4;
/// The weight that a vacant row gains, by round. High pressure suits a clique that can fill the
/// array, low pressure one that must leave many rows vacant.
const PRESSURES: [u64; 3] = [8, 1, 64];
/// The first round ends after this many steps for each row without a larger clique. Each round
/// that gains nothing adds as many.
const PATIENCE: usize = 16;
/// After this many rounds in a row that gain nothing, only a smaller array revives the search.
const MAX_IDLE_ROUNDS: usize = 60;
/// A smaller array takes over as the guide after this much work for each bit of the present one.
const GUIDE_LIFE: u64 = 16;

pub(super) struct Rounds<'a> {
    problem: &'a Problem,
    search: Option<(Clique, Tools<'a>)>,
    /// The work at which a smaller array may become the guide.
    guide_until: u64,
    /// The members of the best clique that the round has yet to seat.
    waiting: Vec<Tuple>,
    round: usize,
    /// Rounds in a row that have gained nothing.
    fruitless: usize,
    /// The size of the best clique when the round began.
    record: usize,
    /// The largest size in this round, and the steps since it was reached.
    peak: usize,
    idle_steps: usize,
    stalled: bool,
}

impl<'a> Rounds<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            problem,
            search: None,
            guide_until: 0,
            waiting: Vec::new(),
            round: 0,
            fruitless: 0,
            record: 0,
            peak: 0,
            idle_steps: 0,
            stalled: false,
        }
    }

    pub fn has_work(&self, best: &Array) -> bool {
        let tables = TABLES + self.problem.scopes.len();
        let is_news = |(clique, _): &(Clique, _)| best.len() < clique.rows();
        (best.len() * best.values()).saturating_mul(tables) <= MAX_TABLE_BITS
            && (self.fruitless < MAX_IDLE_ROUNDS || self.search.as_ref().is_some_and(is_news))
    }

    /// Whether some round has gained nothing.
    pub fn has_stalled(&self) -> bool {
        self.stalled
    }

    /// Searches for about `work`, and returns the work done.
    pub fn run(&mut self, best: &Array, proof: &mut Proof, work: u64, rng: &mut Rng) -> u64 {
        let before = self.search.as_ref().map_or(0, |(_, tools)| tools.work());
        let (old, mut tools) = match self.search.take() {
            Some((clique, tools)) => (Some(clique), tools),
            None => (None, Tools::new(self.problem)),
        };
        let lasts = before < self.guide_until && self.fruitless < MAX_IDLE_ROUNDS;
        let kept = old.filter(|clique| clique.rows() <= best.len() || lasts);
        let mut clique = kept.unwrap_or_else(|| {
            self.guide_until = before + GUIDE_LIFE * (best.len() * best.values()) as u64;
            (self.round, self.fruitless) = (0, 0);
            self.begin_round(proof);
            Clique::new(best, &mut tools)
        });
        while tools.work() - before < work
            && proof.rows < best.len()
            && self.fruitless < MAX_IDLE_ROUNDS
        {
            if let Some(member) = self.waiting.pop() {
                clique.adopt(member, &mut tools);
                continue;
            }
            let pressure = PRESSURES[self.round % PRESSURES.len()];
            clique.step(pressure, &mut tools, proof, rng);
            self.idle_steps += 1;
            if clique.size() > self.peak {
                (self.peak, self.idle_steps) = (clique.size(), 0);
            } else if self.idle_steps > PATIENCE * clique.rows() * (1 + self.fruitless) {
                clique.save(proof);
                clique.clear();
                self.end_round(proof);
            }
        }
        clique.save(proof);
        let done = tools.work() - before;
        self.search = Some((clique, tools));
        done
    }

    fn end_round(&mut self, proof: &Proof) {
        let gained = proof.clique.len() > self.record;
        self.fruitless = if gained { 0 } else { self.fruitless + 1 };
        self.stalled |= !gained;
        self.round += 1;
        self.begin_round(proof);
    }

    fn begin_round(&mut self, proof: &Proof) {
        (self.record, self.peak, self.idle_steps) = (proof.clique.len(), 0, 0);
        self.waiting.clear();
        if self.round.is_multiple_of(2) {
            self.waiting.clone_from(&proof.clique);
        }
    }
}
