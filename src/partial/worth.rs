//! What a cell is worth to its row, with no table of tuples.
//!
//! A row's *rivals* are the rows that it is compared with. Writing a row's values one by one and
//! adding up their worth gives the worth of the row, in whatever order they come.

#![allow(
    clippy::needless_range_loop,
    reason = "`zip` and `sum` are not inlined into code that enables vector instructions"
)]

use fearless_simd::{Level, dispatch};
use rustc_hash::FxHashMap;

use super::space::{Part, Space};
use crate::bits::{Bits, set_of};
use crate::cover::Array;
use crate::logic::Tuple;
use crate::random::{Rng, below};

/// How many tuples show how quickly further holders of a pair lose their worth.
const DECAY_SAMPLES: usize = 256;

pub(super) trait Worth {
    /// What `value` adds to a partial row that lacks its column. Adds its effort to `work`.
    fn of(&mut self, array: &Array, rivals: &[u64], row: &[u64], value: u32, work: &mut u64)
    -> i64;

    /// The worth of about one tuple.
    fn unit(&self) -> f64;
}

/// The exact worth: the number of tuples through the cell that no rival holds.
///
/// It walks the prefixes of all but a tuple's last value. Striking out of the row what the rivals
/// with that prefix hold settles every last value at once.
pub(super) struct Exact<'a> {
    space: &'a Space<'a>,
    level: Level,
    /// The row's values within the scope, as a set and as a list.
    wanted: Vec<u64>,
    cells: Vec<u32>,
    rest: Vec<u64>,
    /// For each length of prefix, the rivals that hold it.
    holders: Vec<u64>,
    prefix: Vec<u32>,
    /// The positions in `cells` of the prefix's later values.
    picks: Vec<usize>,
}

impl<'a> Exact<'a> {
    pub fn new(space: &'a Space<'a>) -> Self {
        Self {
            space,
            level: Level::new(),
            wanted: set_of(space.width(), []),
            cells: Vec::new(),
            rest: set_of(space.width(), []),
            holders: Vec::new(),
            prefix: Vec::new(),
            picks: Vec::new(),
        }
    }

    /// About the work of one call among this many rows.
    pub fn work(space: &Space<'_>, rows: usize) -> f64 {
        let fold = 25 + rows / 64 + (rows / 3).min(24) * (3 + space.width() / 256);
        let widest = space.parts.iter().map(|part| part.columns.len()).max();
        // A narrow part has few of the cells.
        let share = |part: &Part| part.columns.len() as f64 / widest.unwrap_or(1) as f64;
        let folds = |part| share(part) * part.column_sets(part.scope.strength.saturating_sub(2));
        space.parts.iter().map(folds).sum::<f64>() * fold as f64
    }

    /// Counts in one part. The prefix is the cell's value alone, before and after.
    #[inline(always)]
    fn count(&mut self, part: &Part, array: &Array, rivals: &[u64], work: &mut u64) -> u64 {
        let (span, strength) = (rivals.len(), part.scope.strength);
        self.holders.resize(strength * span, 0);
        intersect(&mut self.holders, rivals, array.holders(self.prefix[0]));
        if strength == 1 {
            let is_held = self.holders[..span].iter().any(|&slots| slots != 0);
            return u64::from(!is_held && !self.space.is_shared(part, &self.prefix));
        }
        self.cells.clear();
        if strength > 2 {
            self.cells.extend(self.wanted.ones());
        }
        let (mut count, mut next) = (0, 0);
        loop {
            let (depth, lacking) = (self.picks.len(), strength - self.prefix.len());
            if lacking == 1 {
                count += self.count_last_values(part, array, span, work);
            } else if next + lacking <= self.cells.len() {
                let (above, below) = self.holders[depth * span..].split_at_mut(span);
                intersect(below, above, array.holders(self.cells[next]));
                self.prefix.push(self.cells[next]);
                self.picks.push(next);
                next += 1;
                continue;
            }
            let Some(pick) = self.picks.pop() else {
                return count;
            };
            self.prefix.pop();
            next = pick + 1;
        }
    }

    #[inline(always)]
    fn count_last_values(
        &mut self,
        part: &Part,
        array: &Array,
        span: usize,
        work: &mut u64,
    ) -> u64 {
        let depth = self.picks.len();
        let from = if depth == 0 {
            0
        } else {
            self.prefix[depth] as usize
        };
        let skipped = from / 64;
        let rest = &mut self.rest[skipped..];
        rest.copy_from_slice(&self.wanted[skipped..]);
        if depth > 0 {
            rest[0] &= !1 << (from % 64);
        }
        for other in part.earlier.iter().map(|&at| &self.space.parts[at]) {
            if other.includes(&self.prefix) {
                rest.take_all(&other.values[skipped..]);
            }
        }
        *work += (25 + span + 4 * part.earlier.len()) as u64;
        for slot in self.holders[depth * span..][..span].ones() {
            *work += 3 + rest.len() as u64 / 3;
            let mut left = 0;
            let held = &array.row(slot)[skipped..][..rest.len()];
            for word in 0..rest.len() {
                rest[word] &= !held[word];
                left |= rest[word];
            }
            if left == 0 {
                return 0;
            }
        }
        count_common(rest, rest)
    }
}

#[inline(always)]
fn intersect(out: &mut [u64], first: &[u64], second: &[u64]) {
    let (out, second) = (&mut out[..first.len()], &second[..first.len()]);
    for word in 0..first.len() {
        out[word] = first[word] & second[word];
    }
}

/// The size of the intersection. The second set may be longer.
#[inline(always)]
fn count_common(first: &[u64], second: &[u64]) -> u64 {
    let (second, mut count) = (&second[..first.len()], 0);
    for word in 0..first.len() {
        count += u64::from((first[word] & second[word]).count_ones());
    }
    count
}

impl Worth for Exact<'_> {
    fn of(
        &mut self,
        array: &Array,
        rivals: &[u64],
        row: &[u64],
        value: u32,
        work: &mut u64,
    ) -> i64 {
        let mut count = 0;
        self.prefix.clear();
        self.prefix.push(value);
        for part in &self.space.parts {
            *work += 2;
            if part.values.has(value) {
                intersect(&mut self.wanted, row, &part.values);
                count += dispatch!(self.level, _ => self.count(part, array, rivals, work));
            }
        }
        count as i64
    }

    fn unit(&self) -> f64 {
        1.0
    }
}

/// A cheap stand-in for [`Exact`] above strength 2, which looks at pairs only.
///
/// A pair that `c` rivals hold is worth the chance that none of them completes it as this row
/// does. Values that always go together are looked at once, with the weight of all of them.
pub(super) struct Thinness {
    level: Level,
    /// One value of each class.
    leaders: Vec<u64>,
    /// By leader, the size of its class; otherwise 0.
    weights: Vec<i64>,
    /// By the number of rivals.
    decay: Vec<i64>,
    holders: Vec<u64>,
}

impl Thinness {
    /// `array` has rows, which show how common tuples are.
    pub fn new(space: &Space<'_>, part: &Part, array: &Array, rng: &mut Rng) -> Self {
        let rules = &space.problem.rules;
        let mut weights = vec![0; space.width()];
        let mut classes = FxHashMap::default();
        for &value in &part.scope.values {
            // With an exact table, only values that go together have the same conflicts.
            let leader = *classes.entry(rules.conflicts.of(value)).or_insert(value);
            weights[leader as usize] += 1;
        }
        let mut decay = vec![0.0; array.len() + 1];
        for _ in 0..DECAY_SAMPLES {
            let row = array.row(below(rng, array.len()) as u32);
            let cell = |_| {
                let values = part.columns.get(below(rng, part.columns.len()) as u32);
                rules.layout.value_in(row, rules.layout.column(values[0]))
            };
            let others: Tuple = (2..part.scope.strength).map(cell).collect();
            let missed = 1.0 - array.slots_with(&others).count() as f64 / array.len() as f64;
            let mut chance = 16.0;
            for worth in &mut decay {
                *worth += chance;
                chance = if chance > 1e-6 { chance * missed } else { 0.0 };
            }
        }
        Self {
            level: Level::new(),
            leaders: set_of(space.width(), classes.into_values()),
            weights,
            decay: decay.into_iter().map(|worth| worth as i64).collect(),
            holders: Vec::new(),
        }
    }

    /// About the work of one call among this many rows.
    pub fn work(part: &Part, rows: usize) -> f64 {
        (20 + part.columns.len() * (3 + rows / 128)) as f64
    }

    #[inline(always)]
    fn sum(&self, array: &Array, row: &[u64], work: &mut u64) -> i64 {
        let (mut sum, mut cells) = (0, 0);
        for word in 0..row.len() {
            let mut others = row[word] & self.leaders[word];
            while others != 0 {
                let other = word as u32 * 64 + others.trailing_zeros();
                others &= others - 1;
                let rivals = count_common(&self.holders, array.holders(other));
                sum += self.decay[rivals as usize] * self.weights[other as usize];
                cells += 1;
            }
        }
        *work += 20 + cells * (6 + self.holders.len() as u64) / 2;
        sum
    }
}

impl Worth for Thinness {
    fn of(
        &mut self,
        array: &Array,
        rivals: &[u64],
        row: &[u64],
        value: u32,
        work: &mut u64,
    ) -> i64 {
        let weight = self.weights[value as usize];
        if weight == 0 {
            return 0;
        }
        self.holders.resize(rivals.len(), 0);
        intersect(&mut self.holders, rivals, array.holders(value));
        weight * dispatch!(self.level, _ => self.sum(array, row, work))
    }

    fn unit(&self) -> f64 {
        // Smooth scores have few ties to cross, so a small part of a new pair is enough.
        self.decay[0] as f64 / 64.0
    }
}
