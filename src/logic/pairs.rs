//! The table of values that no valid row holds together.
//!
//! Between live values the table is symmetric, and it includes the other values of the same
//! column. A *dead* value, one that no valid row holds, conflicts with every value, itself included.
//!
//! Only the live values of columns that clauses name have a set of their own. The dead share one.
//! Any other set is empty but for the value's siblings, so it is a window on a few words between
//! two runs of zeros, which all values that lie alike within their words share.

use rustc_hash::FxHashMap;

use super::formula::{Formula, Layout};
use super::reduce::Image;
use crate::bits::{BitMatrix, Bits, ones_of, set_of, words_in};
use crate::lists::Lists;

/// Where the set of all values starts.
const EVERYTHING: u32 = 0;

/// For each value, values that no valid row holds together with it.
#[derive(Clone, Debug)]
pub(crate) struct Conflicts {
    words: Vec<u64>,
    /// By value: where its set starts in `words`.
    starts: Vec<u32>,
    /// By value: the words of its set that may have a member. In a large model they are few.
    used_words: BitMatrix,
    /// The values that have a set of their own.
    owners: Vec<u64>,
    dead: Vec<u64>,
}

impl Conflicts {
    /// A table that knows only of siblings and of these dead values.
    pub(super) fn new(formula: &Formula, dead: &[u32]) -> Self {
        let (layout, count) = (&formula.layout, formula.layout.values());
        let named = formula.named_columns();
        let values = 0..count as u32;
        let is_named = |&value: &u32| named.has(layout.column(value));
        let mut owners = set_of(count, values.clone().filter(is_named));
        dead.iter().for_each(|&value| owners.take(value));
        let width = owners.len();

        // An even stride would put every set in the same few cache sets.
        let stride = width as u32 | 1;
        let (mut starts, mut end) = (vec![EVERYTHING; count], stride);
        for value in owners.ones() {
            starts[value as usize] = end;
            end += stride;
        }
        let mut windows = FxHashMap::default();
        for value in values.clone().filter(|value| !is_named(value)) {
            let range = layout.range(layout.column(value));
            let shape = (range.start % 64, range.len(), layout.position(value));
            let first_word = *windows.entry(shape).or_insert_with(|| {
                let first_word = end + stride;
                end = first_word + range.end.div_ceil(64) - range.start / 64;
                first_word
            });
            starts[value as usize] = first_word - range.start / 64;
        }

        let mut conflicts = Self {
            words: vec![0; (end + stride) as usize],
            starts,
            used_words: BitMatrix::new(count, width),
            owners,
            dead: vec![0; width],
        };
        conflicts.words[..width].copy_from_slice(&set_of(count, values.clone()));
        conflicts.mark_dead(dead);
        values.for_each(|value| conflicts.add_siblings(layout, value));
        conflicts
    }

    fn add_siblings(&mut self, layout: &Layout, value: u32) {
        let range = layout.range(layout.column(value));
        for (word, bits) in words_in(range.start..value).chain(words_in(value + 1..range.end)) {
            self.add_word(value, word as u32, bits);
        }
    }

    /// This table for another formula with the same valid rows, given what each of its values is
    /// in ours.
    pub(super) fn carried_over(&self, formula: &Formula, images: &[Image]) -> Self {
        let with_images = (0..).zip(images);
        let dead =
            with_images.filter_map(|(value, image)| (*image == Image::Never).then_some(value));
        let mut other = Self::new(formula, &dead.collect::<Vec<_>>());
        let mut sources = Lists::default();
        for (value, image) in (0..).zip(images) {
            sources.push(image.value().filter(|_| other.owners.has(value)).as_slice());
        }
        let targets = sources.index_by(self.starts.len(), |source| source as usize);
        let wanted = set_of(self.starts.len(), sources.iter().flatten().copied());
        for (value, source) in (0..).zip(sources.iter()) {
            let [source] = *source else { continue };
            for rival in self.among(source, |word| wanted[word]) {
                (targets.get(rival).iter()).for_each(|&target| other.add_one_way(value, target));
            }
        }
        other
    }

    /// The set of a live value may lack the dead ones.
    #[inline(always)]
    pub fn of(&self, value: u32) -> &[u64] {
        &self.words[self.starts[value as usize] as usize..][..self.dead.len()]
    }

    /// The same set as positions of words with their bits, leaving out most that are empty.
    #[inline(always)]
    pub fn words_of(&self, value: u32) -> impl Iterator<Item = (usize, u64)> {
        let set = self.of(value);
        self.used_words
            .set(value)
            .ones()
            .map(move |word| (word as usize, set[word as usize]))
    }

    /// Those members of the set that the mask for their word has too.
    fn among(&self, value: u32, mask: impl Fn(usize) -> u64) -> impl Iterator<Item = u32> {
        self.words_of(value).flat_map(move |(word, bits)| {
            ones_of([bits & mask(word)]).map(move |bit| 64 * word as u32 + bit)
        })
    }

    #[inline(always)]
    /// Sets `banned` to the values that conflict with one of these.
    pub fn of_all(&self, values: &[u32], banned: &mut [u64]) {
        banned.fill(0);
        values
            .iter()
            .for_each(|&value| banned.add_all(self.of(value)));
    }

    pub fn is_dead(&self, value: u32) -> bool {
        self.dead.has(value)
    }

    /// Both values are of columns that clauses name.
    #[inline]
    pub(super) fn add(&mut self, first: u32, second: u32) {
        self.add_one_way(first, second);
        self.add_one_way(second, first);
    }

    #[inline]
    fn add_one_way(&mut self, value: u32, rival: u32) {
        debug_assert!(self.owners.has(value) || self.is_dead(value));
        self.add_word(value, rival / 64, 1 << (rival % 64));
    }

    #[inline]
    fn add_word(&mut self, value: u32, word: u32, bits: u64) {
        self.words[(self.starts[value as usize] + word) as usize] |= bits;
        self.used_words.set_mut(value).add(word);
    }

    /// Leaves the sets of the live values as they are.
    pub(super) fn mark_dead(&mut self, values: &[u32]) {
        let all_words = set_of(self.dead.len(), 0..self.dead.len() as u32);
        for &value in values {
            self.dead.add(value);
            self.owners.take(value);
            self.starts[value as usize] = EVERYTHING;
            self.used_words.set_mut(value).add_all(&all_words);
        }
    }

    /// Adds the dead values to the sets of all values that clauses bear on, so that writing any
    /// of those bans them.
    pub(super) fn ban_dead(&mut self) {
        let mut dead: Vec<(u32, u64)> = (0..).zip(self.dead.iter().copied()).collect();
        dead.retain(|&(_, bits)| bits != 0);
        for value in self.owners.clone().ones() {
            (dead.iter()).for_each(|&(word, bits)| self.add_word(value, word, bits));
        }
    }

    /// The values of other columns that every valid row with this live value holds, apart from
    /// those that all valid rows hold.
    pub fn implied<'a>(&'a self, layout: &'a Layout, value: u32) -> impl Iterator<Item = u32> + 'a {
        let (conflicts, mut done) = (self.of(value), 0);
        let is_free = !self.owners.has(value);
        let rivals = self.among(
            value,
            move |word| if is_free { 0 } else { !self.dead[word] },
        );
        rivals.filter_map(move |rival| {
            if rival < done {
                return None;
            }
            let range = layout.range(layout.column(rival));
            done = range.end;
            let mut allowed = range.filter(|&other| !conflicts.has(other) && !self.is_dead(other));
            (allowed.next()).filter(|&only| only != value && allowed.next().is_none())
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::logic::formula::Literal;

    fn formula(sizes: impl IntoIterator<Item = usize>, clause: &[Literal]) -> Formula {
        let mut clauses = Lists::default();
        clauses.push(clause);
        let layout = Layout::new(sizes);
        Formula { layout, clauses }
    }

    #[test]
    fn shared_sets_hold_just_the_siblings() {
        let sizes = (0..150).map(|column| [3, 1, 64, 2, 7, 130][column % 6]);
        let formula = formula(sizes, &[Literal::is_not(0), Literal::is_not(4)]);
        let (layout, count) = (&formula.layout, formula.layout.values());
        let mut conflicts = Conflicts::new(&formula, &[1]);
        conflicts.add(0, 4);
        for value in 0..count as u32 {
            let mut expected = set_of(count, layout.range(layout.column(value)));
            expected.take(value);
            match value {
                0 | 4 => expected.add(4 - value),
                1 => expected = set_of(count, 0..count as u32),
                _ => {}
            }
            assert_eq!(conflicts.of(value), expected, "{value}");
            assert!(conflicts.among(value, |_| !0).eq(expected.ones()));
        }
    }

    #[test]
    fn columns_that_no_clause_names_take_no_room_of_their_own() {
        let formula = formula(vec![4; 5000], &[Literal::is_not(0), Literal::is_not(4)]);
        let conflicts = Conflicts::new(&formula, &[]);
        assert!(conflicts.words.len() < 100 * conflicts.of(0).len());
    }
}
