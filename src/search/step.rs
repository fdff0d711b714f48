//! One step of the local search: pick a gap, and write it into the row where that does most good.
//!
//! A move's score is the weight of the gaps that it closes less the loss of the cells that it
//! changes. Every move leaves its row valid.

use std::sync::LazyLock;

use super::near::NearRows;
use super::shortlist::Shortlist;
use super::tabu::{TABU_PRICE, Tabu};
use crate::bits::{Bits, ones_of};
use crate::cover::{Array, Cover, Ledger};
use crate::logic::{Change, Draft, Problem, Tuple};
use crate::random::{Rng, below};

/// What a row that needs several changes is hoped to gain beyond the gaps that its first change closes.
const HOPED_GAIN: i64 = 2 * Ledger::UNIT as i64;
/// The hope that the best recent gain gives fades by one part in so many with each row tried.
const HOPE_MEMORY: i64 = 8;
/// A move that loses this much is worth a look at every row first.
const RUINOUS: i64 = 1000 * Ledger::UNIT as i64;
/// Longer tuples are patterns, which no row is likely to be one cell away from.
const MAX_NEAR_LENGTH: usize = 12;
/// Scores are shifted by this many bits to make room for the age that breaks their ties.
const AGE_BITS: u32 = 20;

/// How a search leaves local optima, and which rows it considers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Policy {
    /// The temperature of the noise on each score, in tuples.
    pub noise: f32,
    /// Added to a gap's weight when no move for it gains anything.
    pub weight_step: i32,
    /// Whether to rank all rows, rather than those that are one cell away.
    pub all_rows: bool,
}

/// Gumbel quantiles: adding one to each score and taking the best draws a move by softmax.
static NOISE: LazyLock<[f32; 4096]> = LazyLock::new(|| {
    std::array::from_fn(|index| {
        -libm::logf(-libm::logf((index as f32 + 0.5) / 4096.0)) * Ledger::UNIT as f32
    })
});

#[derive(Clone)]
pub(super) struct Stepper<'a> {
    problem: &'a Problem,
    witness: &'a Array,
    pub policy: Policy,
    tabu: Tabu,
    draft: Draft<'a>,
    best: Move,
    noise: &'static [f32; 4096],
    /// The values that conflict with the gap in hand, and the words in which there are any.
    banned: Vec<u64>,
    words: Vec<(u32, u64)>,
    near: NearRows,
    /// About the most that a row has lately gained when it was worked out in full.
    hoped_gain: i64,
    /// Rows in which more than one cell would have to change, each with a first guess at its gain.
    distant: Vec<(u32, i32)>,
    shortlist: Shortlist,
    prices: Vec<[i32; 8]>,
}

#[derive(Clone)]
struct Move {
    /// The score with noise and age; `i64::MIN` if there is no move.
    merit: i64,
    score: i64,
    slot: u32,
    changes: Vec<Change>,
}

impl<'a> Stepper<'a> {
    pub fn new(
        problem: &'a Problem,
        witness: &'a Array,
        cover: &Cover<'_>,
        policy: Policy,
    ) -> Self {
        Self {
            problem,
            witness,
            policy,
            tabu: Tabu::new(cover.ledger()),
            draft: Draft::new(&problem.rules, &problem.valid_row),
            best: Move {
                merit: i64::MIN,
                score: 0,
                slot: 0,
                changes: Vec::new(),
            },
            noise: &NOISE,
            words: Vec::new(),
            banned: vec![0; problem.valid_row.len()],
            near: NearRows::default(),
            hoped_gain: 0,
            distant: Vec::new(),
            shortlist: Shortlist::default(),
            prices: Vec::new(),
        }
    }

    /// The cover must have a gap and a row.
    pub fn step(&mut self, cover: &mut Cover<'_>, rng: &mut Rng) {
        self.tabu.begin_step(rng);
        let gap = below(rng, cover.ledger().gap_count());
        let tuple = cover.ledger().gap(gap).tuple.clone();
        self.best.merit = i64::MIN;
        self.best.score = i64::MIN;
        let near = !self.policy.all_rows && (2..=MAX_NEAR_LENGTH).contains(&tuple.len());
        let mut work = 250;
        if near {
            self.distant.clear();
            for place in 0..tuple.len() {
                work += self.try_rows_one_cell_away(cover, &tuple, place, rng);
            }
            work += self.try_distant_rows(cover, &tuple, rng);
        }
        // Most often the near rows are only tabu, and will soon be free again.
        if !near || (self.best.score < -RUINOUS && below(rng, 8) == 0) {
            work += self.try_all_rows(cover, &tuple, rng);
        }
        cover.work += work + std::mem::take(&mut self.draft.work);
        if self.best.score <= 0 && self.policy.weight_step > 0 {
            cover.raise_weight(gap, self.policy.weight_step);
        }

        let is_last_resort = near && self.best.score < -RUINOUS && below(rng, 64) != 0;
        if self.best.merit > i64::MIN && !is_last_resort {
            cover.change(self.best.slot, &self.best.changes);
            for change in &self.best.changes {
                let column = self.problem.layout().column(change.new);
                self.tabu
                    .note(cover.ledger(), self.best.slot, column, change.new);
            }
        }
    }

    #[inline(always)]
    fn merit(&self, score: i64, age: u32, rng: &mut Rng) -> i64 {
        let noise = if self.policy.noise > 0.0 {
            self.noise[below(rng, self.noise.len()) % self.noise.len()] * self.policy.noise
        } else {
            0.0
        };
        (score.max(-TABU_PRICE << 8) + noise as i64) << AGE_BITS
            | i64::from(age.min((1 << AGE_BITS) - 1))
    }

    /// Tries the rows that hold all of the tuple but the value at `place`. Returns the work done.
    fn try_rows_one_cell_away(
        &mut self,
        cover: &Cover<'_>,
        tuple: &[u32],
        place: usize,
        rng: &mut Rng,
    ) -> u64 {
        let (array, ledger, rules) = (cover.array(), cover.ledger(), &self.problem.rules);
        let new = tuple[place];
        let column = rules.layout.column(new);
        let mut work = self.near.gather(cover, tuple, new, rules.layout.columns());
        let reach = (self.noise[self.noise.len() - 1] * self.policy.noise) as i64;
        for position in 0..self.near.rows().len() {
            let (slot, gain) = self.near.rows()[position];
            work += 12;
            let score = i64::from(gain) - i64::from(ledger.loss(slot, column));
            if score + reach < self.best.merit >> AGE_BITS {
                continue;
            }
            let age = self.tabu.age(ledger, slot, column);
            let merit = self.merit(score, age, rng);
            if merit <= self.best.merit || self.tabu.forbids(age) {
                continue;
            }
            let old = rules.layout.value_in(array.row(slot), column);
            if rules.allows_change(array.row(slot), old, new) {
                self.best.changes.clear();
                self.best.changes.push(Change { old, new });
                (self.best.merit, self.best.score, self.best.slot) = (merit, score, slot);
            } else {
                self.distant.push((slot, gain));
                work += 30;
            }
        }

        work
    }

    /// Leaves in `self.banned` the values that conflict with the tuple. Returns the work done.
    fn gather_conflicts(&mut self, tuple: &[u32]) -> u64 {
        self.problem.rules.conflicts.of_all(tuple, &mut self.banned);
        (tuple.len() * self.banned.len()) as u64
    }

    /// Prices the distant rows by their cells that conflict with the tuple, and tries the cheapest.
    fn try_distant_rows(&mut self, cover: &Cover<'_>, tuple: &[u32], rng: &mut Rng) -> u64 {
        if self.distant.is_empty() {
            return 0;
        }
        let (array, ledger, layout) = (cover.array(), cover.ledger(), self.problem.layout());
        let mut work = self.gather_conflicts(tuple);
        self.words.clear();
        let words = (0..).zip(self.banned.iter().copied());
        self.words.extend(words.filter(|&(_, banned)| banned != 0));
        self.shortlist
            .reset(HOPED_GAIN.saturating_sub(self.best.score));
        'rows: for &(slot, gain) in &self.distant {
            let row = array.row(slot);
            let mut price = -i64::from(gain);
            for &(index, banned) in &self.words {
                work += 2;
                for bit in ones_of([row[index as usize] & banned]) {
                    price += self
                        .tabu
                        .price(ledger, slot, layout.column(index * 64 + bit));
                    work += 6;
                    if price >= self.shortlist.cutoff {
                        continue 'rows;
                    }
                }
            }
            self.shortlist.offer(price, slot);
        }
        work + self.try_shortlist(cover, tuple, rng)
    }

    /// The same for all rows, eight at a time.
    fn try_all_rows(&mut self, cover: &Cover<'_>, tuple: &[u32], rng: &mut Rng) -> u64 {
        let (array, ledger, layout) = (cover.array(), cover.ledger(), self.problem.layout());
        let mut work = self.gather_conflicts(tuple);
        self.prices.clear();
        self.prices.resize(array.slots().div_ceil(8), [0; 8]);
        for value in self.banned.ones() {
            ledger.add_losses(layout.column(value), array.holders(value), &mut self.prices);
            work += 4 + self.prices.len() as u64;
        }
        let prices = self.prices.as_flattened_mut();
        for (slot, value) in self.tabu.cells() {
            if self.banned.has(value) {
                prices[slot as usize] = i32::MAX;
            }
        }
        self.shortlist.reset(i64::MAX);
        let (earlier, later) = array.live().split_at(below(rng, array.len()));
        for &slot in later.iter().chain(earlier) {
            self.shortlist.offer(i64::from(prices[slot as usize]), slot);
        }
        work + 3 * array.len() as u64 + self.try_shortlist(cover, tuple, rng)
    }

    /// If no row takes the tuple and there is no other move, rows that hold it show the way.
    fn try_shortlist(&mut self, cover: &Cover<'_>, tuple: &[u32], rng: &mut Rng) -> u64 {
        let mut work = 0;
        let mut has_move = self.best.score > -RUINOUS;
        for rank in 0..self.shortlist.rows.len() {
            let (price, slot) = self.shortlist.rows[rank];
            if has_move && price > self.hoped_gain.saturating_sub(self.best.score) {
                break;
            }
            let done = self.try_row(cover, slot, tuple, None, rng);
            has_move |= done.is_some();
            work += done.unwrap_or(0);
        }
        if !has_move {
            let witness = self.witness;
            let guides: Tuple = witness.slots_with(tuple).take(6).collect();
            for rank in 0..self.shortlist.rows.len() {
                let guide = guides
                    .get(below(rng, guides.len()))
                    .map(|&guide| witness.row(guide));
                work += self
                    .try_row(cover, self.shortlist.rows[rank].1, tuple, guide, rng)
                    .unwrap_or(0);
            }
        }
        work
    }

    /// Works out the whole move that writes the tuple into a row. Returns the work if there is one.
    fn try_row(
        &mut self,
        cover: &Cover<'_>,
        slot: u32,
        tuple: &[u32],
        guide: Option<&[u64]>,
        rng: &mut Rng,
    ) -> Option<u64> {
        let (before, ledger, layout) = (
            cover.array().row(slot),
            cover.ledger(),
            self.problem.layout(),
        );
        let cost = |column| self.tabu.price(ledger, slot, column);
        self.draft.load(before);
        self.draft.write_cheaply(tuple, cost, guide, rng).ok()?;
        let after = self.draft.row();
        let (mut score, mut gain, mut work) = (0, 0, 60);
        for &Change { new, .. } in self.draft.changes() {
            score -= cost(layout.column(new));
            work += 5 + 4 * ledger.gaps_with(new).len() as u64;
            for gap in ledger.gaps_with(new) {
                // A gap that several changes close counts for the first of them.
                let is_closed = gap.tuple.iter().all(|&value| after.has(value));
                if is_closed && gap.tuple.iter().find(|&&value| !before.has(value)) == Some(&new) {
                    gain += i64::from(gap.weight);
                }
            }
        }
        self.hoped_gain = gain.max(self.hoped_gain - self.hoped_gain / HOPE_MEMORY);
        score += gain;
        let merit = self.merit(score, 0, rng);
        if merit > self.best.merit {
            self.best.changes.clear();
            self.best.changes.extend_from_slice(self.draft.changes());
            (self.best.merit, self.best.score, self.best.slot) = (merit, score, slot);
        }
        Some(work)
    }
}
