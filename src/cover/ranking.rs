//! Values renumbered from rare to common, and rows stored in that numbering for the kernel.
//!
//! The kernel builds a tuple in rank order. Its last place then holds the common values, which a
//! few rows fill, and the tuples of at least some rarity form a range at every step.

use std::collections::BTreeMap;

use super::Array;
use super::risk::rarity;
use crate::bits::{BLOCK_BITS, BitMatrix, Bits, Block, set_of};
use crate::logic::{Implications, Rules};

const UNRANKED: u32 = u32::MAX;

#[derive(Clone)]
pub(super) struct Ranking {
    /// By rank.
    pub values: Vec<u32>,
    /// By rank, falling.
    pub rarities: Vec<u32>,
    /// By value.
    ranks: Vec<u32>,
    /// By rarity: how many values have at least that much.
    at_least: Vec<u32>,
    /// Sets of ranks, and by rank the position of the set of those that do not conflict with it.
    /// The values of a column that no rule names share one.
    compatible: BitMatrix,
    places: Vec<u32>,
}

impl Ranking {
    /// Ranks live values by their rarity in an array.
    pub fn new(rules: &Rules, array: &Array, values: &[u32]) -> Self {
        let mut ranked: Vec<(u32, u32)> = values
            .iter()
            .map(|&value| (rarity(array, value), value))
            .collect();
        let size = |value| rules.layout.size(rules.layout.column(value));
        ranked.sort_by_key(|&(rarity, value)| std::cmp::Reverse((rarity, size(value))));
        let (rarities, values): (Vec<u32>, Vec<u32>) = ranked.into_iter().unzip();
        let mut ranks = vec![UNRANKED; array.values()];
        for (rank, &value) in (0..).zip(&values) {
            ranks[value as usize] = rank;
        }
        let rarest = rarities.first().copied().unwrap_or(0);
        let at_least =
            (0..=rarest).map(|least| rarities.partition_point(|&rarity| rarity >= least) as u32);

        let mut by_column = vec![None; rules.layout.columns()];
        let mut owners = Vec::new();
        let place = |&value: &u32| {
            let column = rules.layout.column(value);
            let place = by_column[column as usize].unwrap_or_else(|| {
                owners.push(value);
                owners.len() as u32 - 1
            });
            by_column[column as usize] = Some(place).filter(|_| !rules.is_constrained(column));
            place
        };
        let places = values.iter().map(place).collect();
        let mut compatible = BitMatrix::new(owners.len(), values.len());
        let all_ranks = set_of(values.len(), 0..values.len() as u32);
        let members = set_of(array.values(), values.iter().copied());
        for (place, &value) in (0..).zip(&owners) {
            let set = compatible.set_mut(place);
            set.copy_from_slice(&all_ranks);
            for other in rules.conflicts.of(value).common(&members).chain([value]) {
                set.take(ranks[other as usize]);
            }
        }
        Self {
            at_least: at_least.collect(),
            values,
            rarities,
            ranks,
            compatible,
            places,
        }
    }

    /// Takes out of `compatible` each pair in which a stronger value could replace one of the two.
    /// At strength 2 the table is exact, so an array that covers the rest covers these too.
    pub fn drop_implied_pairs(&mut self, implications: &Implications) {
        let count = self.values.len();
        // Each weak rank with the partners for which a stronger one stands in.
        let mut implied = BTreeMap::<u32, Vec<u64>>::new();
        for (&place, &value) in self.places.iter().zip(&self.values) {
            let weaker = implications.weaker(value).iter();
            for weak in weaker.filter_map(|&weak| self.rank(weak)) {
                let partners = implied.entry(weak).or_insert_with(|| set_of(count, []));
                partners.add_all(self.compatible.set(place));
            }
        }
        for (&weak, partners) in &implied {
            let place = self.places[weak as usize];
            self.compatible.set_mut(place).take_all(partners);
        }
        // The same pairs from the partners' side, for the weak ranks of one word at a time.
        let implied: Vec<_> = implied.into_iter().collect();
        for weak in implied.chunk_by(|left, right| left.0 / 64 == right.0 / 64) {
            let mut by_bit = BitMatrix::new(64, count);
            for (rank, partners) in weak {
                by_bit.set_mut(rank % 64).copy_from_slice(partners);
            }
            by_bit.for_each_transposed_word(|partner, _, bits| {
                let set = self.compatible.set_mut(self.places[partner]);
                set[weak[0].0 as usize / 64] &= !bits;
            });
        }
    }

    /// The first `blocks` blocks of the ranks that can share a tuple with this one.
    #[inline(always)]
    pub fn compatible(&self, rank: u32, blocks: usize) -> &[Block] {
        self.compatible.blocks(self.places[rank as usize], blocks)
    }

    #[inline(always)]
    pub fn rank(&self, value: u32) -> Option<u32> {
        Some(self.ranks[value as usize]).filter(|&rank| rank != UNRANKED)
    }

    /// The first rank that is less rare than this.
    #[inline(always)]
    pub fn end_of_rarity(&self, least: u32) -> u32 {
        self.at_least.get(least as usize).copied().unwrap_or(0)
    }

    /// The blocks in a set of ranks.
    #[inline(always)]
    pub fn blocks(&self) -> usize {
        self.values.len().div_ceil(BLOCK_BITS)
    }
}

/// One block of ranks for each of 64 slots. The 65th entry stays empty: it is where the lowest set
/// bit of an empty word points, so the kernel can fold several rows without counting them first.
pub(super) type RowGroup = [Block; 65];

/// An array's rows as sets of ranks.
#[derive(Clone)]
pub(super) struct RankedRows {
    groups: Vec<RowGroup>,
    groups_per_block: usize,
}

impl RankedRows {
    pub fn new(ranking: &Ranking, array: &Array) -> Self {
        let groups_per_block = array.capacity().div_ceil(64);
        let mut rows = Self {
            groups: vec![[Block::default(); 65]; ranking.blocks() * groups_per_block],
            groups_per_block,
        };
        for &slot in array.live() {
            for rank in array
                .row(slot)
                .ones()
                .filter_map(|value| ranking.rank(value))
            {
                rows.toggle(slot, rank);
            }
        }
        rows
    }

    #[inline(always)]
    pub fn toggle(&mut self, slot: u32, rank: u32) {
        let (slot, rank) = (slot as usize, rank as usize);
        let group = &mut self.groups[rank / BLOCK_BITS * self.groups_per_block + slot / 64];
        group[slot % 64].0[rank % BLOCK_BITS / 64] ^= 1 << (rank % 64);
    }

    /// One block of every row.
    #[inline(always)]
    pub fn block(&self, block: usize) -> &[RowGroup] {
        &self.groups[block * self.groups_per_block..][..self.groups_per_block]
    }
}
