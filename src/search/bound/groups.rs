//! Values that exclude each other as those of one column do, such as the alternatives of a feature.

use crate::bits::Bits;
use crate::logic::Rules;

/// Grows a group from each constrained value that no earlier group has taken in.
pub(super) struct GroupFinder {
    /// The next is last.
    seeds: Vec<u32>,
    /// By value, how many others it conflicts with.
    degrees: Vec<u32>,
    taken: Vec<u64>,
}

impl GroupFinder {
    pub fn new(rules: &Rules, values: &[u32], work: &mut u64) -> Self {
        let constrained = |value: &u32| rules.is_constrained(rules.layout.column(*value));
        let mut seeds: Vec<u32> = values.iter().copied().filter(constrained).collect();
        let mut degrees = vec![0; rules.layout.values()];
        for &seed in &seeds {
            degrees[seed as usize] = rules.conflicts.of(seed).size() as u32;
        }
        seeds.sort_by_key(|&seed| degrees[seed as usize]);
        let taken = vec![0; degrees.len().div_ceil(64)];
        *work += (seeds.len() * (30 + taken.len())) as u64;
        Self {
            seeds,
            degrees,
            taken,
        }
    }

    /// The next group of `wanted` values.
    pub fn next(&mut self, rules: &Rules, wanted: &[u64], work: &mut u64) -> Option<Vec<u32>> {
        let seed = std::iter::from_fn(|| self.seeds.pop()).find(|&seed| !self.taken.has(seed))?;
        let mut rivals: Vec<u32> = rules.conflicts.of(seed).common(wanted).collect();
        rivals.sort_by_key(|&rival| std::cmp::Reverse(self.degrees[rival as usize]));
        let mut open = wanted.to_vec();
        let mut group = Vec::new();
        for &value in [seed].iter().chain(&rivals) {
            if open.has(value) {
                open.keep_common(rules.conflicts.of(value));
                self.taken.add(value);
                group.push(value);
            }
        }
        *work += (100 + 15 * rivals.len() + (1 + group.len()) * open.len()) as u64;
        Some(group)
    }
}
