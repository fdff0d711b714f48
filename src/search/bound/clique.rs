//! Local search for a large clique, guided by a complete array.
//!
//! Each member sits in a row that holds it, and the members always form a clique. A step picks a
//! row, mostly a vacant one, and seats the demand of that row which displaces the least weight. A
//! row gains weight while it stays vacant, until it outweighs the members in its way.

use rustc_hash::FxHashMap;

use super::Proof;
use super::candidates::Lister;
use super::closure::Closure;
use super::judge::Judge;
use crate::bits::{BitMatrix, Bits, ones_of};
use crate::cover::{Array, Holders};
use crate::logic::{Problem, Rules, Tuple};
use crate::random::{Rng, below};

/// The weight of every row at the start of a round.
const BASE_WEIGHT: u64 = 64;
/// The most demands on offer in all rows together, and in one.
const MAX_CANDIDATES: usize = 1 << 19;
const MAX_PER_ROW: usize = 2048;
/// One step looks at no more demands than this.
const WINDOW: usize = 256;
/// A displaced member stays out for between one and two times this many steps.
const TABU_STEPS: usize = 4;
/// One step in this many goes to any row, and as many try any demand, which may prove better than
/// the table of conflicts makes it look.
const WANDER: usize = 8;
/// Composing new demands gets one part in this many of the work.
const COMPOSING_SHARE: u64 = 4;
/// The judge's verdicts are forgotten when there are this many.
const MAX_VERDICTS: usize = 1 << 20;

/// How a round searches.
#[derive(Clone, Copy)]
pub(super) struct Style {
    /// The weight that a vacant row gains each time that it fails to seat a demand.
    pressure: u64,
    /// Whether to seat demands that several rows hold.
    shares: bool,
}

impl Style {
    pub const fn sole(pressure: u64) -> Self {
        Self {
            pressure,
            shares: false,
        }
    }

    pub const fn shared(pressure: u64) -> Self {
        Self {
            pressure,
            shares: true,
        }
    }
}

struct Candidate {
    values: Tuple,
    /// The step from which it may be seated again.
    back_at: u64,
    /// Whether `values` includes what they force.
    closed: bool,
    /// Whether the judge has found that it excludes another.
    has_rivals: bool,
    /// Whether other rows hold it too.
    shared: bool,
}

#[derive(Default)]
struct Row {
    /// See [`super::candidates::Offer::strong`]; known from the first visit on.
    strong: Option<Vec<(usize, Vec<u64>)>>,
    candidates: Vec<u32>,
    /// The candidate that sits here, or did last.
    member: u32,
}

/// What outlasts a change of the guiding array.
pub(super) struct Tools<'a> {
    rules: &'a Rules,
    lister: Lister<'a>,
    closure: Closure<'a>,
    judge: Judge<'a>,
    judge_has_paid: bool,
    /// The work of composing new demands, which is part of `work`.
    composing: u64,
    work: u64,
}

impl<'a> Tools<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        Self {
            rules: &problem.rules,
            lister: Lister::new(problem),
            closure: Closure::new(&problem.rules),
            judge: Judge::new(problem),
            judge_has_paid: false,
            composing: 0,
            work: 0,
        }
    }

    /// All work so far.
    pub fn work(&self) -> u64 {
        self.work + self.lister.work + self.judge.work()
    }

    /// The judge gets half of the work once it has proved something, and little until then.
    fn may_judge(&self) -> bool {
        self.judge.work() <= self.work / if self.judge_has_paid { 1 } else { 8 }
    }
}

pub(super) struct Clique {
    guide: Array,
    /// By value, how many rows of the guide hold it.
    counts: Vec<u32>,
    rows: Vec<Row>,
    weights: Vec<u64>,
    candidates: Vec<Candidate>,
    /// For two candidates, the lower first, whether the judge found that they exclude each other.
    verdicts: FxHashMap<(u32, u32), bool>,
    seated: Vec<u64>,
    vacant: Vec<u32>,
    /// By row, the values that conflict with its member, or with its last if it is vacant.
    bans: BitMatrix,
    /// The same by value.
    banned_by: BitMatrix,
    steps: u64,
}

impl Clique {
    pub fn new(best: &Array, tools: &mut Tools<'_>) -> Self {
        let (rows, values) = (best.len(), best.values());
        let guide = Array::of(values, best.rows(), 0);
        tools.work += 2 * (rows * values) as u64;
        let count = |value| guide.holders(value).size() as u32;
        Self {
            counts: (0..values as u32).map(count).collect(),
            guide,
            rows: (0..rows).map(|_| Row::default()).collect(),
            weights: vec![BASE_WEIGHT; rows],
            candidates: Vec::new(),
            verdicts: FxHashMap::default(),
            seated: vec![0; rows.div_ceil(64)],
            vacant: (0..rows as u32).collect(),
            bans: BitMatrix::new(rows, values),
            banned_by: BitMatrix::new(values, rows),
            steps: 0,
        }
    }

    /// The rows of the guiding array.
    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    pub fn size(&self) -> usize {
        self.rows.len() - self.vacant.len()
    }

    pub fn save(&self, proof: &mut Proof) {
        let member = |row: u32| &self.candidates[self.rows[row as usize].member as usize];
        let members = self.seated.ones().map(|row| member(row).values.clone());
        proof.offer(self.size(), members);
    }

    pub fn clear(&mut self) {
        self.seated.fill(0);
        self.weights.fill(BASE_WEIGHT);
        self.vacant = (0..self.rows.len() as u32).collect();
    }

    /// Seats a demand that is known to exclude every member.
    pub fn adopt(&mut self, demand: Tuple, tools: &mut Tools<'_>) {
        let holder = demand
            .first()
            .and_then(|_| self.guide.slots_with(&demand).next());
        if let Some(row) = holder.filter(|&row| !self.seated.has(row)) {
            let candidate = self.enlist(row, demand, tools);
            self.close(candidate, tools);
            self.seat(row, candidate, tools);
        }
    }

    pub fn step(&mut self, style: Style, tools: &mut Tools<'_>, proof: &mut Proof, rng: &mut Rng) {
        self.steps += 1;
        tools.work += 60;
        let row = if self.vacant.is_empty() || below(rng, WANDER) == 0 {
            below(rng, self.rows.len()) as u32
        } else {
            self.vacant[below(rng, self.vacant.len())]
        };
        self.list(row, tools, rng);
        let was_vacant = !self.seated.has(row);
        if let Some(candidate) = self.choose(row, style.shares, tools, rng)
            && let Some(displaced) = self.displaced(row, candidate, tools, rng)
        {
            if displaced.len() > 1 {
                self.save(proof);
            }
            for other in displaced {
                let rest = (TABU_STEPS + below(rng, TABU_STEPS)) as u64;
                let member = self.rows[other as usize].member;
                self.candidates[member as usize].back_at = self.steps + rest;
                self.seated.take(other);
                self.vacant.push(other);
            }
            self.seat(row, candidate, tools);
            proof.raise(self.size());
        } else if was_vacant {
            self.weights[row as usize] += style.pressure;
        }
    }

    fn room(&self) -> usize {
        (MAX_CANDIDATES / self.rows.len()).clamp(1, MAX_PER_ROW)
    }

    fn list(&mut self, row: u32, tools: &mut Tools<'_>, rng: &mut Rng) {
        if self.rows[row as usize].strong.is_none() {
            let guide = (&self.guide, &self.counts[..]);
            let offer = tools.lister.offer(guide, row, self.room(), rng);
            self.rows[row as usize].strong = Some(offer.strong);
            for values in offer.demands {
                self.push(row, values);
            }
        }
    }

    fn push(&mut self, row: u32, values: Tuple) -> u32 {
        let candidate = self.candidates.len() as u32;
        self.rows[row as usize].candidates.push(candidate);
        self.candidates.push(Candidate {
            shared: self.guide.count(&values) == Holders::Many,
            values,
            back_at: 0,
            closed: false,
            has_rivals: false,
        });
        candidate
    }

    /// The row's candidate for a demand, a new one if need be.
    fn enlist(&mut self, row: u32, demand: Tuple, tools: &mut Tools<'_>) -> u32 {
        let listed = &self.rows[row as usize].candidates;
        tools.work += 40 + 4 * listed.len() as u64;
        let same = |&&candidate: &&u32| {
            let values = &self.candidates[candidate as usize].values;
            demand.iter().all(|value| values.contains(value))
        };
        let known = listed.iter().find(same).copied();
        known.unwrap_or_else(|| self.push(row, demand))
    }

    fn close(&mut self, candidate: u32, tools: &mut Tools<'_>) {
        let candidate = &mut self.candidates[candidate as usize];
        if !std::mem::replace(&mut candidate.closed, true) {
            tools.work += tools.closure.extend(&mut candidate.values);
        }
    }

    fn seat(&mut self, row: u32, candidate: u32, tools: &mut Tools<'_>) {
        let values = &self.candidates[candidate as usize].values;
        let old = self.bans.set(row).to_vec();
        let new = self.bans.set_mut(row);
        tools.rules.conflicts.of_all(values, new);
        for value in ones_of(old.iter().zip(&*new).map(|(old, new)| old ^ new)) {
            self.banned_by.set_mut(value)[row as usize / 64] ^= 1 << (row % 64);
            tools.work += 4;
        }
        tools.work += (60 + (2 + values.len()) * old.len() / 2 + self.vacant.len() / 4) as u64;
        self.rows[row as usize].member = candidate;
        self.seated.add(row);
        if let Some(position) = self.vacant.iter().rposition(|&other| other == row) {
            self.vacant.swap_remove(position);
        }
    }

    /// One word of the set of rows whose member conflicts with none of the values.
    #[inline]
    fn in_the_way(&self, values: &[u32], word: usize) -> u64 {
        let unbanned = |rows: u64, &value: &u32| rows & !self.banned_by.set(value)[word];
        values.iter().fold(self.seated[word], unbanned)
    }

    fn pair(&self, candidate: u32, row: u32) -> (u32, u32) {
        let member = self.rows[row as usize].member;
        (candidate.min(member), candidate.max(member))
    }

    /// The weight that a candidate would displace as far as is known, unless that is over `limit`.
    fn cost(&self, candidate: u32, limit: u64, work: &mut u64) -> Option<u64> {
        let Candidate {
            values, has_rivals, ..
        } = &self.candidates[candidate as usize];
        let mut cost = 0;
        for word in 0..self.seated.len() {
            *work += 1 + values.len() as u64;
            for bit in ones_of([self.in_the_way(values, word)]) {
                let row = 64 * word as u32 + bit;
                *work += if *has_rivals { 15 } else { 3 };
                if !has_rivals || self.verdicts.get(&self.pair(candidate, row)) != Some(&true) {
                    cost += self.weights[row as usize];
                    if cost > limit {
                        return None;
                    }
                }
            }
        }
        Some(cost)
    }

    /// The row's cheapest candidate that has rested, and of those a sole one that has rested longest.
    fn choose(
        &mut self,
        row: u32,
        shares: bool,
        tools: &mut Tools<'_>,
        rng: &mut Rng,
    ) -> Option<u32> {
        let listed = self.rows[row as usize].candidates.len();
        let has_time = listed == 0 || COMPOSING_SHARE * tools.composing < tools.work;
        let composed = (shares && has_time && listed < 2 * self.room())
            .then(|| self.compose(row, tools, rng))
            .flatten()
            .map(|demand| self.enlist(row, demand, tools));
        let Row {
            candidates, member, ..
        } = &self.rows[row as usize];
        let (before, after) = candidates.split_at(below(rng, candidates.len()));
        let window = if below(rng, WANDER) == 0 { 1 } else { WINDOW };
        let rotated = after.iter().chain(before).take(window).copied();
        let mut best = None;
        let mut least = (u64::MAX, true, 0);
        for candidate in composed.into_iter().chain(rotated) {
            tools.work += 6;
            let Candidate {
                back_at, shared, ..
            } = self.candidates[candidate as usize];
            if back_at <= self.steps
                && (shares || !shared)
                && !(candidate == *member && self.seated.has(row))
                && let Some(cost) = self.cost(candidate, least.0, &mut tools.work)
                && (cost, shared, back_at) < least
            {
                (best, least) = (Some(candidate), (cost, shared, back_at));
            }
        }
        best
    }

    /// A tuple of the row, held by other rows or not, that conflicts with many members: from a
    /// random start, each value in turn gives way to the best that goes with the others.
    fn compose(&self, row: u32, tools: &mut Tools<'_>, rng: &mut Rng) -> Option<Tuple> {
        let scopes = self.rows[row as usize].strong.as_ref()?;
        let (strength, strong) = scopes.get(below(rng, scopes.len()))?;
        let mut values: Vec<u32> = strong.ones().collect();
        let start = below(rng, values.len());
        values.rotate_left(start);
        let mut tuple = Tuple::from_slice(&values[..1]);
        for _ in 0..*strength {
            if tuple.len() == *strength {
                tuple.remove(0);
            }
            let words = (0..self.seated.len()).map(|word| (word, self.in_the_way(&tuple, word)));
            let left: Vec<_> = words.filter(|&(_, rows)| rows != 0).collect();
            let still_left = |value: &&u32| {
                let bans = self.banned_by.set(**value);
                let counts = left
                    .iter()
                    .map(|&(at, rows)| (rows & !bans[at]).count_ones());
                (counts.sum::<u32>(), self.counts[**value as usize])
            };
            let others = values.iter().filter(|value| !tuple.contains(value));
            tuple.push(*others.min_by_key(still_left)?);
            let work = (60 + values.len() * (6 + 2 * left.len())) as u64;
            tools.composing += work;
            tools.work += work;
        }
        Some(tuple)
    }

    /// The rows whose members a candidate would displace, unless they outweigh its own row.
    fn displaced(
        &mut self,
        row: u32,
        candidate: u32,
        tools: &mut Tools<'_>,
        rng: &mut Rng,
    ) -> Option<Tuple> {
        self.close(candidate, tools);
        let mut displaced = Tuple::new();
        let mut allowance = self.weights[row as usize];
        for word in 0..self.seated.len() {
            let values = &self.candidates[candidate as usize].values;
            tools.work += 1 + values.len() as u64;
            for bit in ones_of([self.in_the_way(values, word)]) {
                let other = 64 * word as u32 + bit;
                if other == row || !self.excludes(candidate, other, tools, rng) {
                    allowance = allowance.checked_sub(self.weights[other as usize])?;
                    displaced.push(other);
                }
            }
        }
        Some(displaced)
    }

    /// Whether the judge finds, or has found, that a candidate excludes the member of a row.
    fn excludes(&mut self, candidate: u32, row: u32, tools: &mut Tools<'_>, rng: &mut Rng) -> bool {
        let pair = self.pair(candidate, row);
        tools.work += 30;
        if let Some(&verdict) = self.verdicts.get(&pair) {
            return verdict;
        }
        if !tools.may_judge() {
            return false;
        }
        let both = [pair.0 as usize, pair.1 as usize];
        let demands = both.map(|it| &self.candidates[it].values[..]);
        let verdict = tools.judge.excludes(demands, self.guide.row(row), rng);
        if self.verdicts.len() == MAX_VERDICTS {
            self.verdicts.clear();
        }
        self.verdicts.insert(pair, verdict);
        tools.judge_has_paid |= verdict;
        for candidate in both {
            self.candidates[candidate].has_rivals |= verdict;
        }
        verdict
    }
}
