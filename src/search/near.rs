//! The rows that one changed cell would make hold a tuple, and the gaps that this would close.

use crate::bits::{Bits, ones_of};
use crate::cover::Cover;

#[derive(Clone, Default)]
pub(super) struct NearRows {
    /// Slots, each with the weight of the gaps that the new value would close there.
    rows: Vec<(u32, i32)>,
    slots: Vec<u64>,
    /// The words of `slots` that are not empty: index, bits, and the position of the first in `rows`.
    words: Vec<(usize, u64, usize)>,
    /// By value: which of up to 64 rows hold it.
    holders: Vec<u64>,
}

impl NearRows {
    pub fn rows(&self) -> &[(u32, i32)] {
        &self.rows
    }

    /// Finds the rows that hold all of a gap but the value `new`. Returns the work done.
    #[inline]
    pub fn gather(&mut self, cover: &Cover<'_>, gap: &[u32], new: u32, columns: usize) -> u64 {
        let array = cover.array();
        self.slots.clear();
        self.slots.resize(array.slots().div_ceil(64), !0);
        for &value in gap.iter().filter(|&&value| value != new) {
            self.slots.keep_common(array.holders(value));
        }
        self.rows.clear();
        self.words.clear();
        for (index, &slots) in self
            .slots
            .iter()
            .enumerate()
            .filter(|&(_, &slots)| slots != 0)
        {
            self.words.push((index, slots, self.rows.len()));
            for bit in ones_of([slots]) {
                self.rows.push((index as u32 * 64 + bit, 0));
            }
        }
        let (gaps, gap_work) = (cover.ledger().gaps_with(new).len(), 4 + gap.len());
        let in_place = gaps * self.words.len() * gap_work;
        let packed = self.rows.len() * (2 * columns + 10)
            + self.rows.len().div_ceil(64) * (gaps * gap_work + array.values() / 4);
        if in_place <= packed {
            self.add_gains_in_place(cover, new);
        } else {
            self.add_gains_packed(cover, new);
        }
        (30 + self.slots.len() * 3 + in_place.min(packed)) as u64
    }

    #[inline]
    fn add_gains_in_place(&mut self, cover: &Cover<'_>, new: u32) {
        for gap in cover.ledger().gaps_with(new) {
            for &(index, slots, first) in &self.words {
                let mut closing = slots;
                for &value in &gap.tuple {
                    closing &=
                        cover.array().holders(value)[index] | if value == new { !0 } else { 0 };
                }
                for bit in ones_of([closing]) {
                    let before = (slots & ((1 << bit) - 1)).count_ones() as usize;
                    let gain = &mut self.rows[first + before].1;
                    *gain = gain.saturating_add(gap.weight);
                }
            }
        }
    }

    /// With many gaps it pays to gather the scattered rows into single words first.
    fn add_gains_packed(&mut self, cover: &Cover<'_>, new: u32) {
        for rows in self.rows.chunks_mut(64) {
            self.holders.clear();
            self.holders.resize(cover.array().values(), 0);
            for (bit, &(slot, _)) in rows.iter().enumerate() {
                for value in cover.array().row(slot).ones() {
                    self.holders[value as usize] |= 1 << bit;
                }
            }
            self.holders[new as usize] = !0 >> (64 - rows.len());
            for gap in cover.ledger().gaps_with(new) {
                let closing = gap
                    .tuple
                    .iter()
                    .fold(!0, |closing, &value| closing & self.holders[value as usize]);
                for bit in ones_of([closing]) {
                    let gain = &mut rows[bit as usize].1;
                    *gain = gain.saturating_add(gap.weight);
                }
            }
        }
    }
}
