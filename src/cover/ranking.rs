//! Values renumbered from rare to common, and rows stored in that numbering for the kernel.
//!
//! The kernel builds a tuple in rank order. Its last place then holds the common values, which a
//! few rows fill, and the tuples of at least some rarity form a range at every step.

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
    /// By rank: the ranks that do not conflict with it.
    pub compatible: BitMatrix,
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

        let mut compatible = BitMatrix::new(values.len(), values.len());
        let all_ranks = set_of(values.len(), 0..values.len() as u32);
        let members = set_of(array.values(), values.iter().copied());
        for (rank, &value) in (0..).zip(&values) {
            let set = compatible.set_mut(rank);
            set.copy_from_slice(&all_ranks);
            for other in rules.conflicts.of(value).common(&members) {
                set.take(ranks[other as usize]);
            }
        }
        Self {
            at_least: at_least.collect(),
            values,
            rarities,
            ranks,
            compatible,
        }
    }

    /// Takes out of `compatible` each pair in which a stronger value could replace one of the two.
    /// At strength 2 the table is exact, so an array that covers the rest covers these too.
    pub fn drop_implied_pairs(&mut self, implications: &Implications) {
        let count = self.values.len();
        let mut implied = BitMatrix::new(count, count);
        let mut partners = set_of(count, []);
        for (strong, &value) in (0..).zip(&self.values) {
            partners.copy_from_slice(self.compatible.set(strong));
            partners.take(strong);
            for weak in implications
                .weaker(value)
                .iter()
                .filter_map(|&weak| self.rank(weak))
            {
                implied.set_mut(weak).add_all(&partners);
            }
        }
        for implied in [&implied, &implied.transposed(count, count)] {
            for rank in 0..count as u32 {
                self.compatible.set_mut(rank).take_all(implied.set(rank));
            }
        }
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
