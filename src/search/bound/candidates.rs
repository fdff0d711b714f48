//! The demands that a row of a complete array offers to a clique.
//!
//! Each row holds at most one member of a clique. So if the clique is as large as the array, each
//! member is held by just one row, and if it is nearly as large, most are.

use rand::seq::SliceRandom;

use crate::bits::{Bits, ones_of, set_of};
use crate::cover::{Array, Holders};
use crate::logic::{Problem, Rules, Tuple};
use crate::random::Rng;

/// The work of listing one row's tuples in one scope. Pairs seldom need it all.
const MAX_LISTING_WORK: u64 = 4_000_000;
/// The same above strength 2, where a large model has too many to list and a sample must do.
const MAX_SAMPLING_WORK: u64 = 300_000;
/// The same for all rows together.
const MAX_TOTAL_WORK: u64 = 4_000_000_000;
/// After this many other rows, the values that are left are looked up one by one.
const FOLDED_ROWS: usize = 24;

/// Once a value is so common that it should meet each later one in this many rows, a run of
/// [`DRY_RUN`] values without a find ends the listing.
const COMMON_MEETINGS: usize = 8;
const DRY_RUN: usize = 64;

/// What one row offers.
pub(super) struct Offer {
    /// For each scope with a tuple in the row, its strength and its values there that no other of
    /// them implies. Any `strength` or fewer of those are a demand.
    pub strong: Vec<(usize, Vec<u64>)>,
    /// Its patterns, and tuples of strong values that no other row holds, in random order.
    pub demands: Vec<Tuple>,
}

pub(super) struct Lister<'a> {
    problem: &'a Problem,
    /// For each scope, its values from the most conflicts to the fewest.
    orders: Vec<Vec<u32>>,
    pub work: u64,
}

impl<'a> Lister<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let order = |values: &[u32]| {
            let mut values = values.to_vec();
            values.sort_by_cached_key(|&it| !problem.rules.conflicts.of(it).size());
            values
        };
        let orders: Vec<_> = problem.scopes.iter().map(|it| order(&it.values)).collect();
        let values: usize = orders.iter().map(Vec::len).sum();
        Self {
            problem,
            orders,
            work: (values * (30 + problem.valid_row.len())) as u64,
        }
    }

    /// `counts` has, by value, the number of rows that hold it. At most `room` tuples are listed.
    pub fn offer(
        &mut self,
        (array, counts): (&Array, &[u32]),
        slot: u32,
        room: usize,
        rng: &mut Rng,
    ) -> Offer {
        let (problem, row) = (self.problem, array.row(slot));
        let mut strong = Vec::new();
        let mut walk = Walk {
            array,
            counts,
            slot,
            strength: 0,
            prefix: Tuple::new(),
            found: Vec::new(),
            room: 0,
            work: 0,
            limit: 0,
        };

        for (scope, order) in problem.scopes.iter().zip(&self.orders) {
            let held: Vec<u32> = order.iter().copied().filter(|&it| row.has(it)).collect();
            walk.work += (3 * order.len() + held.len() * (20 + row.len() / 4)) as u64;
            if held.len() < scope.strength {
                continue;
            }
            let mut values = strongest(&problem.rules, held);
            values.sort_by_key(|&value| counts[value as usize]);
            let set = set_of(array.values(), values.iter().copied());
            walk.strength = scope.strength.min(values.len());
            walk.room = walk.found.len() + 4 * room / self.orders.len() + 1;
            let most = if scope.strength > 2 {
                MAX_SAMPLING_WORK
            } else {
                MAX_LISTING_WORK
            };
            let allowance = most.min(MAX_TOTAL_WORK / array.len() as u64);
            walk.limit = walk.work + allowance / self.orders.len() as u64;
            walk.extend(&values, set.clone());
            strong.push((walk.strength, set));
        }
        let mut demands = walk.found;
        demands.shuffle(rng);
        demands.truncate(room);
        let is_held = |it: &&Tuple| !it.is_empty() && it.iter().all(|&value| row.has(value));
        demands.extend(problem.patterns.iter().filter(is_held).cloned());
        self.work += walk.work + (5 * problem.patterns.len() + 30 * demands.len()) as u64;
        Offer { strong, demands }
    }
}

/// Drops the values of two-valued columns that an earlier value implies.
fn strongest(rules: &Rules, mut values: Vec<u32>) -> Vec<u32> {
    let mut banned = vec![0; rules.layout.values().div_ceil(64)];
    values.retain(|&value| {
        let implied = (rules.layout.opposite(value)).is_some_and(|other| banned.has(other));
        if !implied && rules.is_constrained(rules.layout.column(value)) {
            banned.add_all(rules.conflicts.of(value));
        }
        !implied
    });
    values
}

/// Lists the tuples that only one row holds, rare values first.
struct Walk<'a> {
    array: &'a Array,
    counts: &'a [u32],
    slot: u32,
    strength: usize,
    prefix: Tuple,
    found: Vec<Tuple>,
    room: usize,
    work: u64,
    limit: u64,
}

impl Walk<'_> {
    /// Completes the prefix from these values, given as a list and as a set.
    fn extend(&mut self, values: &[u32], mut later: Vec<u64>) {
        if self.prefix.len() + 1 == self.strength {
            return self.finish(later);
        }
        let spare = values.len() + self.prefix.len() + 1 - self.strength;
        let mut dry = 0;
        for (position, &value) in values[..spare].iter().enumerate() {
            let (found, count) = (self.found.len(), self.counts[value as usize] as usize);
            let is_common =
                self.strength == 2 && count * count >= COMMON_MEETINGS * self.array.len();
            if self.work > self.limit || found >= self.room || (is_common && dry >= DRY_RUN) {
                return;
            }
            self.work += 50 + later.len() as u64 / 2;
            later.take(value);
            self.prefix.push(value);
            self.extend(&values[position + 1..], later.clone());
            self.prefix.pop();
            dry = if self.found.len() > found { 0 } else { dry + 1 };
        }
    }

    fn finish(&mut self, mut last: Vec<u64>) {
        let array = self.array;
        if !self.prefix.is_empty() {
            let others = array.slots_with(&self.prefix).filter(|&it| it != self.slot);
            for other in others.take(FOLDED_ROWS) {
                self.work += 12 + last.len() as u64 / 2;
                last.take_all(array.row(other));
                if last.iter().all(|&word| word == 0) {
                    return;
                }
            }
        }
        for value in ones_of(last) {
            self.work += 20 + 6 * array.blocks() as u64;
            self.prefix.push(value);
            if array.count(&self.prefix) != Holders::Many {
                self.found.push(self.prefix.clone());
            }
            self.prefix.pop();
        }
    }
}
