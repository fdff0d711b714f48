//! Sets of small numbers as plain words, laid out for vector instructions.

use std::ops::Range;

use bytemuck::{Pod, Zeroable};

/// The words in a [`Block`].
pub(crate) const BLOCK_WORDS: usize = 8;
/// The bits in a [`Block`].
pub(crate) const BLOCK_BITS: usize = 64 * BLOCK_WORDS;

/// One cache line of bits: the unit on which kernels work.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Block(pub [u64; BLOCK_WORDS]);

/// A slice of words seen as a set.
pub(crate) trait Bits {
    fn has(&self, bit: u32) -> bool;
    fn add(&mut self, bit: u32);
    fn take(&mut self, bit: u32);
    fn add_all(&mut self, other: &[u64]);
    fn take_all(&mut self, other: &[u64]);
    fn keep_common(&mut self, other: &[u64]);
    fn ones(&self) -> impl Iterator<Item = u32>;
    /// The members that `other` has too.
    fn common(&self, other: &[u64]) -> impl Iterator<Item = u32>;
    /// The least member within the range.
    fn first_in(&self, range: Range<u32>) -> Option<u32>;
    fn size(&self) -> usize;
}

impl Bits for [u64] {
    #[inline(always)]
    fn has(&self, bit: u32) -> bool {
        self[bit as usize / 64] >> (bit % 64) & 1 == 1
    }

    #[inline(always)]
    fn add(&mut self, bit: u32) {
        self[bit as usize / 64] |= 1 << (bit % 64);
    }

    #[inline(always)]
    fn take(&mut self, bit: u32) {
        self[bit as usize / 64] &= !(1 << (bit % 64));
    }

    #[inline]
    fn add_all(&mut self, other: &[u64]) {
        for (word, other) in self.iter_mut().zip(other) {
            *word |= other;
        }
    }

    #[inline]
    fn take_all(&mut self, other: &[u64]) {
        for (word, other) in self.iter_mut().zip(other) {
            *word &= !other;
        }
    }

    #[inline]
    fn keep_common(&mut self, other: &[u64]) {
        for (word, other) in self.iter_mut().zip(other) {
            *word &= other;
        }
    }

    #[inline(always)]
    fn ones(&self) -> impl Iterator<Item = u32> {
        ones_of(self.iter().copied())
    }

    #[inline(always)]
    fn common(&self, other: &[u64]) -> impl Iterator<Item = u32> {
        ones_of(self.iter().zip(other).map(|(ours, theirs)| ours & theirs))
    }

    #[inline(always)]
    fn first_in(&self, range: Range<u32>) -> Option<u32> {
        let mut from = range.start;
        while from < range.end {
            let rest = self[from as usize / 64] >> (from % 64);
            if rest != 0 {
                return Some(from + rest.trailing_zeros()).filter(|&bit| bit < range.end);
            }
            from = (from | 63) + 1;
        }
        None
    }

    fn size(&self) -> usize {
        self.iter().map(|word| word.count_ones() as usize).sum()
    }
}

/// The positions of the set bits in a run of words.
#[inline(always)]
pub(crate) fn ones_of(words: impl IntoIterator<Item = u64>) -> impl Iterator<Item = u32> {
    let mut words = words.into_iter();
    let (mut word, mut end) = (0u64, 0u32);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            while word == 0 {
                word = words.next()?;
                end += 64;
            }
            let bit = end - 64 + word.trailing_zeros();
            word &= word - 1;
            Some(bit)
        },
    )
}

/// Unlike a comparison with zeros, this calls no function.
#[inline(always)]
pub(crate) fn is_empty(words: &[u64]) -> bool {
    words.iter().fold(0, |any, word| any | word) == 0
}

/// The positions of the set bits in so many blocks, of which most are empty.
#[inline(always)]
pub(crate) fn ones_in_blocks(
    blocks: usize,
    block: impl Fn(usize) -> [u64; BLOCK_WORDS],
) -> impl Iterator<Item = u32> {
    let (mut words, mut next_block, mut from) = ([0; BLOCK_WORDS], 0, BLOCK_BITS as u32);
    std::iter::from_fn(
        #[inline(always)]
        move || {
            loop {
                if let Some(bit) = words.first_in(from..BLOCK_BITS as u32) {
                    from = bit + 1;
                    return Some(((next_block - 1) * BLOCK_BITS) as u32 + bit);
                }
                loop {
                    if next_block == blocks {
                        return None;
                    }
                    words = block(next_block);
                    next_block += 1;
                    if !is_empty(&words) {
                        break;
                    }
                }
                from = 0;
            }
        },
    )
}

/// Each word that a range reaches into, by position, with the bits that it has there.
#[inline(always)]
pub(crate) fn words_in(range: Range<u32>) -> impl Iterator<Item = (usize, u64)> {
    (range.start / 64..range.end.div_ceil(64)).map(move |word| {
        let before = range.start.saturating_sub(64 * word);
        let after = (64 * word + 64).saturating_sub(range.end);
        (word as usize, (!0 << before) & (!0 >> after))
    })
}

/// The set of these members, with room for all numbers below `width`.
pub(crate) fn set_of(width: usize, members: impl IntoIterator<Item = u32>) -> Vec<u64> {
    let mut set = vec![0; width.div_ceil(64)];
    members.into_iter().for_each(|member| set.add(member));
    set
}

/// Sets of equal width, each starting on a cache line.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct BitMatrix {
    blocks: Vec<Block>,
    stride: usize,
    words: usize,
}

impl BitMatrix {
    pub fn new(sets: usize, width: usize) -> Self {
        let blocks = width.div_ceil(BLOCK_BITS).max(1);
        // A stride near a power of two would put every set in the same few cache sets.
        let stride = blocks + usize::from(blocks.is_multiple_of(8));
        Self {
            blocks: vec![Block::default(); sets * stride],
            stride,
            words: width.div_ceil(64),
        }
    }

    pub fn len(&self) -> usize {
        self.blocks.len() / self.stride.max(1)
    }

    /// The number of words in each set.
    pub fn words(&self) -> usize {
        self.words
    }

    #[inline(always)]
    pub fn set(&self, index: u32) -> &[u64] {
        &bytemuck::cast_slice(&self.blocks)[index as usize * self.stride * BLOCK_WORDS..]
            [..self.words]
    }

    #[inline(always)]
    pub fn set_mut(&mut self, index: u32) -> &mut [u64] {
        let start = index as usize * self.stride * BLOCK_WORDS;
        &mut bytemuck::cast_slice_mut(&mut self.blocks)[start..][..self.words]
    }

    /// The first `count` blocks of a set.
    #[inline(always)]
    pub fn blocks(&self, index: u32, count: usize) -> &[Block] {
        &self.blocks[index as usize * self.stride..][..count]
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = &[u64]> + Clone {
        (0..self.len() as u32).map(|index| self.set(index))
    }

    /// For each of `width` members the sets that hold it, with room for `capacity` sets.
    pub fn transposed(&self, width: usize, capacity: usize) -> Self {
        let mut result = Self::new(width, capacity);
        self.for_each_transposed_word(|member, word, sets| {
            result.set_mut(member as u32)[word] = sets;
        });
        result
    }

    /// Shows each word of the transposed matrix that is not empty, with its member and position.
    pub fn for_each_transposed_word(&self, mut see: impl FnMut(usize, usize, u64)) {
        for first_set in (0..self.len()).step_by(64) {
            for word in 0..self.words {
                let mut square = [0; 64];
                for (row, set) in square.iter_mut().zip(first_set..self.len()) {
                    *row = self.set(set as u32)[word];
                }
                if !is_empty(&square) {
                    transpose(&mut square);
                    let columns = (64 * word..).zip(square).filter(|&(_, sets)| sets != 0);
                    columns.for_each(|(member, sets)| see(member, first_set / 64, sets));
                }
            }
        }
    }

    pub fn push(&mut self, set: &[u64]) {
        let index = self.len() as u32;
        let length = self.blocks.len() + self.stride;
        self.blocks.resize(length, Block::default());
        self.set_mut(index).copy_from_slice(set);
    }
}

/// Swaps the two off-diagonal quarters of ever smaller squares.
fn transpose(square: &mut [u64; 64]) {
    let mut low_halves = u64::from(u32::MAX);
    for half in [32, 16, 8, 4, 2, 1] {
        for pair in square.chunks_exact_mut(2 * half) {
            let (upper, lower) = pair.split_at_mut(half);
            for (upper, lower) in upper.iter_mut().zip(lower) {
                let differing = (*upper >> half ^ *lower) & low_halves;
                *upper ^= differing << half;
                *lower ^= differing;
            }
        }
        low_halves ^= low_halves << (half / 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn transposing_swaps_sets_and_members() {
        let has = |set: u32, member: u32| (set * 7 + member * member).is_multiple_of(5);
        let mut matrix = BitMatrix::new(0, 130);
        for set in 0..70 {
            matrix.push(&set_of(130, (0..130).filter(|&member| has(set, member))));
        }
        let transposed = matrix.transposed(130, 200);
        for member in 0..130 {
            assert_eq!(
                transposed.set(member),
                set_of(200, (0..70).filter(|&set| has(set, member)))
            );
        }
    }

    #[test]
    fn a_range_is_cut_into_words() {
        for range in [0..64, 3..5, 63..65, 64..200, 7..7] {
            let mut set = set_of(200, []);
            words_in(range.clone()).for_each(|(word, bits)| set[word] = bits);
            assert_eq!(set, set_of(200, range));
        }
    }

    #[test]
    fn members_are_found_across_words() {
        let set = set_of(200, [0, 63, 64, 190]);
        assert_eq!(set.ones().collect::<Vec<_>>(), [0, 63, 64, 190]);
        assert_eq!(set.first_in(1..200), Some(63));
        assert_eq!(set.first_in(65..200), Some(190));
        assert_eq!(set.first_in(65..190), None);
        let other = set_of(200, [63, 65, 190]);
        assert_eq!(set.common(&other).collect::<Vec<_>>(), [63, 190]);
    }
}
