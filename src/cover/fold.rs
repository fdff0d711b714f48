//! Tracks a wide scope with the kernel, and no memory for each tuple.
//!
//! It follows only the tuples of chosen values that are rare enough to be at risk.

use fearless_simd::Level;
use rand::{Rng as _, SeedableRng};

use super::kernel::{Scratch, View};
use super::ledger::{Id, UNIT};
use super::ranking::{RankedRows, Ranking};
use super::{Array, Holders, Ledger, Sink};
use crate::logic::Cancel;
use crate::random::Rng;

#[derive(Clone)]
pub(super) struct Fold {
    ranking: Ranking,
    rows: RankedRows,
    strength: usize,
    least_rarity: u32,
    /// By value. A tuple's hash is the exclusive or of its values' keys.
    keys: Vec<u64>,
    scratch: Scratch,
    level: Level,
}

impl Fold {
    /// Folds of one ledger need different `salt`s.
    pub fn new(
        ranking: Ranking,
        array: &Array,
        strength: usize,
        least_rarity: u32,
        salt: u64,
        level: Level,
    ) -> Self {
        let mut rng = Rng::seed_from_u64(salt);
        Self {
            rows: RankedRows::new(&ranking, array),
            ranking,
            strength,
            least_rarity,
            keys: (0..array.values()).map(|_| rng.next_u64()).collect(),
            scratch: Scratch::default(),
            level,
        }
    }

    fn view<'a>(&'a self, array: &'a Array) -> View<'a> {
        View {
            array,
            ranking: &self.ranking,
            rows: &self.rows,
            strength: self.strength,
            least_rarity: self.least_rarity,
            level: self.level,
        }
    }

    /// Books the array as it is, unless stopped. `witness` covers every possible tuple.
    pub fn book_all(
        &self,
        array: &Array,
        witness: &Array,
        ledger: &mut Ledger<'_>,
        stop: Cancel<'_>,
    ) -> u64 {
        let mut sink = FirstCount {
            ledger,
            keys: &self.keys,
            witness,
        };
        let mut scratch = Scratch::default();
        let ranks = (0..self.ranking.values.len() as u32).take_while(|_| !stop());
        let walked: u64 = ranks
            .map(|rank| self.view(array).walk_from(rank, &mut scratch, &mut sink))
            .sum();
        walked + (array.len() * self.ranking.values.len()) as u64
    }

    pub fn tracks(&self, tuple: &[u32]) -> bool {
        let rarities = tuple
            .iter()
            .map(|&value| Some(self.ranking.rarities[self.ranking.rank(value)? as usize]));
        tuple.len() == self.strength
            && rarities
                .sum::<Option<u32>>()
                .is_some_and(|sum| sum >= self.least_rarity)
    }

    /// Books a value that a row has just lost or is about to gain. Returns the work done.
    pub fn toggle(
        &mut self,
        array: &Array,
        slot: u32,
        value: u32,
        gained: bool,
        ledger: &mut Ledger<'_>,
    ) -> u64 {
        let Some(rank) = self.ranking.rank(value) else {
            return 0;
        };
        if !gained {
            self.rows.toggle(slot, rank);
        }
        let mut scratch = std::mem::take(&mut self.scratch);
        let mut sink = Booking {
            ledger,
            keys: &self.keys,
            slot,
            gained,
        };
        let work = self
            .view(array)
            .walk_through(slot, rank, &mut scratch, &mut sink);
        self.scratch = scratch;
        if gained {
            self.rows.toggle(slot, rank);
        }
        work + 30
    }
}

#[inline(always)]
fn id(keys: &[u64], tuple: &[u32]) -> Id {
    Id::Hashed(
        tuple
            .iter()
            .fold(0, |hash, &value| hash ^ keys[value as usize]),
    )
}

/// Books the tuples of one cell. They come from a valid row, so all are possible.
struct Booking<'a, 'b> {
    ledger: &'a mut Ledger<'b>,
    keys: &'a [u64],
    slot: u32,
    gained: bool,
}

impl Sink for Booking<'_, '_> {
    const WANTS_SOLE: bool = true;

    #[inline(never)]
    fn gap(&mut self, tuple: &[u32]) {
        self.ledger.book(
            self.slot,
            self.gained,
            Holders::None,
            tuple,
            id(self.keys, tuple),
            UNIT,
        );
    }

    #[inline(always)]
    fn sole(&mut self, tuple: &[u32], other: u32) {
        self.ledger.book(
            self.slot,
            self.gained,
            Holders::One(other),
            tuple,
            id(self.keys, tuple),
            UNIT,
        );
    }
}

struct FirstCount<'a, 'b> {
    ledger: &'a mut Ledger<'b>,
    keys: &'a [u64],
    witness: &'a Array,
}

impl Sink for FirstCount<'_, '_> {
    const WANTS_SOLE: bool = true;

    fn gap(&mut self, tuple: &[u32]) {
        if self.witness.covers(tuple) {
            self.ledger.open_gap(tuple, id(self.keys, tuple), UNIT);
        }
    }

    #[inline(always)]
    fn sole(&mut self, tuple: &[u32], slot: u32) {
        self.ledger.credit(slot, tuple, UNIT);
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.witness.covers(prefix)
    }

    fn is_done(&mut self) -> bool {
        self.ledger.is_swamped()
    }
}
