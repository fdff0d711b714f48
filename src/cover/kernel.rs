//! The table-free kernel: finds the tuples that at most one row holds.
//!
//! It walks the prefixes of all but a tuple's last value. The rows that hold a prefix are the
//! intersection of its values' holders. Folding those rows with `twos |= ones & row; ones |= row`
//! settles every last value at once: outside `ones` no row holds the tuple, and in `ones` but not
//! `twos` exactly one does. The fold stops once it has all the values it wants, which usually
//! takes about a dozen rows however long the array is.
//!
//! One source serves every set of vector instructions; the choice is made once for each walk.

use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, u64x8};

use super::ranking::{RankedRows, Ranking, RowGroup};
use super::{Array, Holders};
use crate::bits::{BLOCK_BITS, BLOCK_WORDS, Block, ones_of};

/// Receives what a walk finds.
pub(crate) trait Sink {
    /// Whether to report the tuples that exactly one row holds.
    const WANTS_SOLE: bool;
    /// Whether to report every tuple that some row holds.
    const WANTS_HELD: bool = false;
    /// Whether to report the tuples that no row holds, of which a short array has very many.
    const WANTS_GAPS: bool = true;

    /// No row holds this tuple. No two of its values conflict, but it may still be impossible.
    fn gap(&mut self, tuple: &[u32]);

    /// Only the row in this slot holds the tuple.
    fn sole(&mut self, _tuple: &[u32], _slot: u32) {}

    /// Some row holds the prefix followed by `values[bit]`, for each set bit.
    fn held(&mut self, _prefix: &[u32], _bits: &[u64], _values: &[u32]) {}

    /// No row holds this prefix; `false` skips all tuples that start with it.
    fn is_possible(&mut self, _prefix: &[u32]) -> bool {
        true
    }

    /// `true` ends the walk early.
    fn is_done(&mut self) -> bool {
        false
    }
}

/// What a walk reads.
#[derive(Clone, Copy)]
pub(super) struct View<'a> {
    pub array: &'a Array,
    pub ranking: &'a Ranking,
    pub rows: &'a RankedRows,
    pub strength: usize,
    /// Tuples that are less rare are skipped.
    pub least_rarity: u32,
    pub level: Level,
}

/// Memory that walks reuse.
#[derive(Clone, Default)]
pub(super) struct Scratch {
    blocks: Vec<Block>,
    tuple: Vec<u32>,
}

impl View<'_> {
    /// Walks the tuples whose rarest value has this rank. Returns the work done.
    pub fn walk_from(self, rank: u32, scratch: &mut Scratch, sink: &mut impl Sink) -> u64 {
        let wanted = self.ranking.compatible(rank, self.ranking.blocks());
        self.walk::<_, true>(rank, rank + 1, |block| wanted[block], scratch, sink)
    }

    /// Walks the tuples that this rank would complete in a row that does not hold it.
    pub fn walk_through(
        self,
        slot: u32,
        rank: u32,
        scratch: &mut Scratch,
        sink: &mut impl Sink,
    ) -> u64 {
        let slot = slot as usize;
        let partners = self.ranking.compatible(rank, self.ranking.blocks());
        let row = |block: usize| {
            let held = &self.rows.block(block)[slot / 64][slot % 64];
            Block(std::array::from_fn(|word| {
                held.0[word] & partners[block].0[word]
            }))
        };
        self.walk::<_, false>(rank, 0, row, scratch, sink)
    }

    fn walk<K: Sink, const FILTER: bool>(
        self,
        first: u32,
        from: u32,
        wanted: impl Fn(usize) -> Block,
        scratch: &mut Scratch,
        sink: &mut K,
    ) -> u64 {
        let value = self.ranking.values[first as usize];
        let need = self
            .least_rarity
            .saturating_sub(self.ranking.rarities[first as usize]);
        if self.strength == 1 {
            if need == 0 {
                report_single(self.array, value, sink);
            }
            return 20;
        }
        let (row_blocks, rank_blocks) = (self.array.blocks(), self.ranking.blocks());
        scratch
            .blocks
            .resize(self.strength * (row_blocks + rank_blocks), Block::default());
        scratch.tuple.resize(self.strength, 0);
        scratch.tuple[0] = value;
        let (wanted_blocks, stack) = scratch.blocks.split_at_mut(rank_blocks);
        for (index, block) in wanted_blocks.iter_mut().enumerate() {
            *block = wanted(index);
        }
        let node = Node {
            depth: 1,
            rows: self.array.holder_blocks(value),
            wanted: wanted_blocks,
            from,
            need,
        };
        let mut walk = Walk::<K, FILTER> {
            view: self,
            sink,
            tuple: &mut scratch.tuple,
            work: 0,
        };
        dispatch!(self.level, simd => walk.descend(simd, node, stack));
        walk.work
    }
}

fn report_single<K: Sink>(array: &Array, value: u32, sink: &mut K) {
    let holders = array.count(&[value]);
    match holders {
        Holders::None => sink.gap(&[value]),
        Holders::One(slot) if K::WANTS_SOLE => sink.sole(&[value], slot),
        _ => {}
    }
    if K::WANTS_HELD && holders != Holders::None {
        sink.held(&[], &[1], &[value]);
    }
}

/// A prefix and what may follow it.
#[derive(Clone, Copy)]
struct Node<'a> {
    /// The length of the prefix.
    depth: usize,
    /// The slots whose row holds it.
    rows: &'a [Block],
    /// The ranks that may follow, from `from` on.
    wanted: &'a [Block],
    from: u32,
    /// The rarity that the remaining values must add up to.
    need: u32,
}

/// A prefix that lacks only the last value, as two sets of rows and two of ranks to intersect.
struct Leaf<'a> {
    rows: [&'a [Block]; 2],
    wanted: [&'a [Block]; 2],
    ranks: Range<u32>,
}

/// With `FILTER`, values that conflict with the prefix are left out. A row's own values need none.
struct Walk<'a, K, const FILTER: bool> {
    view: View<'a>,
    sink: &'a mut K,
    tuple: &'a mut [u32],
    work: u64,
}

impl<K: Sink, const FILTER: bool> Walk<'_, K, FILTER> {
    fn descend<S: Simd>(&mut self, simd: S, node: Node<'_>, stack: &mut [Block]) {
        simd.vectorize(
            #[inline(always)]
            || self.branch(simd, node, stack),
        );
    }

    #[inline(always)]
    fn branch<S: Simd>(&mut self, simd: S, node: Node<'_>, stack: &mut [Block]) {
        let View {
            array,
            ranking,
            strength,
            ..
        } = self.view;
        let left = (strength - node.depth) as u32;
        // Later values are no rarer, so the next one must bring its share.
        let ranks = node.from..ranking.end_of_rarity(node.need.div_ceil(left));
        if left == 1 {
            let (rows, wanted) = ([node.rows; 2], [node.wanted; 2]);
            return self.leaf(
                simd,
                &Leaf {
                    rows,
                    wanted,
                    ranks,
                },
            );
        }
        if ranks.is_empty() || self.sink.is_done() {
            return;
        }
        let words: &[u64] = bytemuck::cast_slice(node.wanted);
        let first_word = ranks.start as usize / 64;
        let masked = (first_word..ranks.end.div_ceil(64) as usize).map(|index| {
            let keep = if index == first_word {
                !0 << (ranks.start % 64)
            } else {
                !0
            };
            words[index] & keep
        });
        for rank in ones_of(masked).map(|offset| first_word as u32 * 64 + offset) {
            if rank >= ranks.end {
                break;
            }
            let value = ranking.values[rank as usize];
            let need = node.need.saturating_sub(ranking.rarities[rank as usize]);
            self.tuple[node.depth] = value;
            let rows = [node.rows, array.holder_blocks(value)];
            let compatible = if FILTER {
                ranking.compatible(rank, node.wanted.len())
            } else {
                node.wanted
            };
            let wanted = [node.wanted, compatible];
            if left == 2 {
                let ranks = rank + 1..ranking.end_of_rarity(need);
                self.leaf(
                    simd,
                    &Leaf {
                        rows,
                        wanted,
                        ranks,
                    },
                );
                continue;
            }
            let (child_rows, rest) = stack.split_at_mut(node.rows.len());
            let (child_wanted, rest) = rest.split_at_mut(node.wanted.len());
            let is_held = intersect(simd, rows, child_rows);
            intersect(simd, wanted, child_wanted);
            self.work += 25 + 2 * node.rows.len() as u64;
            if is_held || !FILTER || self.sink.is_possible(&self.tuple[..=node.depth]) {
                let child = Node {
                    depth: node.depth + 1,
                    rows: child_rows,
                    wanted: child_wanted,
                    from: rank + 1,
                    need,
                };
                self.descend(simd, child, rest);
            }
        }
    }

    #[inline(always)]
    fn leaf<S: Simd>(&mut self, simd: S, leaf: &Leaf<'_>) {
        let (start, end) = (leaf.ranks.start as usize, leaf.ranks.end as usize);
        for block in start / BLOCK_BITS..end.div_ceil(BLOCK_BITS) {
            let base = block * BLOCK_BITS;
            let mut want = load(simd, &leaf.wanted[0][block])
                & lowest_bits(simd, end - base)
                & !lowest_bits(simd, start.saturating_sub(base));
            if FILTER {
                want &= load(simd, &leaf.wanted[1][block]);
            }
            if nonzero_words(want) == 0 {
                continue;
            }
            let (ones, twos) = self.fold(simd, leaf.rows, self.view.rows.block(block), want);
            let last = self.tuple.len() - 1;
            if K::WANTS_HELD {
                self.sink.held(
                    &self.tuple[..last],
                    (want & ones).as_slice(),
                    &self.view.ranking.values[base..],
                );
            }
            let thin = want & !if K::WANTS_SOLE { twos } else { ones };
            if !(K::WANTS_GAPS || K::WANTS_SOLE) || nonzero_words(thin) == 0 {
                continue;
            }
            if FILTER && nonzero_words(ones) == 0 && !self.sink.is_possible(&self.tuple[..last]) {
                return;
            }
            self.report(simd, leaf.rows, base, thin, ones);
        }
    }

    /// The ranks that at least one, and at least two, of the rows hold; exact only within `want`.
    #[inline(always)]
    fn fold<S: Simd>(
        &mut self,
        simd: S,
        rows: [&[Block]; 2],
        groups: &[RowGroup],
        want: u64x8<S>,
    ) -> (u64x8<S>, u64x8<S>) {
        let mut ones = u64x8::splat(simd, 0);
        let mut twos = ones;
        let mut rounds = 0;
        'rows: for (index, (first, second)) in rows[0].iter().zip(rows[1]).enumerate() {
            let mut occupied = nonzero_words(load(simd, first) & load(simd, second));
            rounds += 1;
            while occupied != 0 {
                let word = occupied.trailing_zeros() as usize % BLOCK_WORDS;
                occupied &= occupied - 1;
                let group = &groups[index * BLOCK_WORDS + word];
                let mut slots = first.0[word] & second.0[word];
                loop {
                    // Four rows a round, present or not: a wrong guess at a branch costs more.
                    for _ in 0..4 {
                        let row = load(simd, &group[slots.trailing_zeros() as usize]);
                        slots &= slots.wrapping_sub(1);
                        twos |= ones & row;
                        ones |= row;
                    }
                    rounds += 1;
                    if nonzero_words(want & !if K::WANTS_SOLE { twos } else { ones }) == 0 {
                        break 'rows;
                    }
                    if slots == 0 {
                        break;
                    }
                }
            }
        }
        self.work += 12 + 6 * rounds;
        (ones, twos)
    }

    #[inline(always)]
    fn report<S: Simd>(
        &mut self,
        simd: S,
        rows: [&[Block]; 2],
        base: usize,
        thin: u64x8<S>,
        ones: u64x8<S>,
    ) {
        let last = self.tuple.len() - 1;
        let mut occupied = nonzero_words(thin);
        let (thin, ones) = (thin.to_array(), ones.to_array());
        while occupied != 0 {
            let word = occupied.trailing_zeros() as usize % BLOCK_WORDS;
            occupied &= occupied - 1;
            let mut ranks = thin[word];
            while ranks != 0 {
                let bit = ranks.trailing_zeros();
                ranks &= ranks - 1;
                let value = self.view.ranking.values[base + word * 64 + bit as usize];
                self.tuple[last] = value;
                self.work += 25 + 2 * rows[0].len() as u64;
                if K::WANTS_SOLE && ones[word] >> bit & 1 == 1 {
                    let slot = first_slot(simd, rows, self.view.array.holder_blocks(value));
                    self.sink.sole(self.tuple, slot);
                } else {
                    self.sink.gap(self.tuple);
                }
            }
        }
    }
}

#[inline(always)]
fn load<S: Simd>(simd: S, block: &Block) -> u64x8<S> {
    u64x8::load_array_ref(simd, &block.0)
}

/// A bit for each word that is not zero.
#[inline(always)]
fn nonzero_words<S: Simd>(words: u64x8<S>) -> u64 {
    words.simd_ne(0).to_bitmask()
}

/// Stores the intersection of two sets and says whether it has a member.
#[inline(always)]
fn intersect<S: Simd>(simd: S, sets: [&[Block]; 2], out: &mut [Block]) -> bool {
    let mut any = u64x8::splat(simd, 0);
    for ((first, second), out) in sets[0].iter().zip(sets[1]).zip(out) {
        let both = load(simd, first) & load(simd, second);
        both.store_array(&mut out.0);
        any |= both;
    }
    nonzero_words(any) != 0
}

/// The one slot that the three sets share.
#[inline(always)]
fn first_slot<S: Simd>(simd: S, rows: [&[Block]; 2], holders: &[Block]) -> u32 {
    for (index, ((first, second), third)) in rows[0].iter().zip(rows[1]).zip(holders).enumerate() {
        let occupied = nonzero_words(load(simd, first) & load(simd, second) & load(simd, third));
        if occupied != 0 {
            let word = occupied.trailing_zeros() as usize % BLOCK_WORDS;
            let slots = first.0[word] & second.0[word] & third.0[word];
            return (index * BLOCK_BITS + word * 64) as u32 + slots.trailing_zeros();
        }
    }
    unreachable!("the fold saw a row that holds the tuple")
}

/// For each count of bits in the last word: full words, that word, then empty ones.
static EDGES: [[u64; 2 * BLOCK_WORDS]; 64] = {
    let mut edges = [[0; 2 * BLOCK_WORDS]; 64];
    let mut index = 0;
    while index < 64 * BLOCK_WORDS {
        let bits = index / BLOCK_WORDS;
        edges[bits][index % BLOCK_WORDS] = !0;
        edges[bits][BLOCK_WORDS] = (1 << bits) - 1;
        index += 1;
    }
    edges
};

/// A block with its lowest `count` bits set.
#[inline(always)]
fn lowest_bits<S: Simd>(simd: S, count: usize) -> u64x8<S> {
    let count = count.min(BLOCK_BITS);
    u64x8::from_slice(
        simd,
        &EDGES[count % 64][BLOCK_WORDS - count / 64..][..BLOCK_WORDS],
    )
}
