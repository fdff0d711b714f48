//! Which values stand in for others.
//!
//! If `strong` implies `weak`, a row that covers a tuple with `strong` also covers that tuple
//! with `weak` in its place, so the second tuple needs no attention of its own.

use super::Problem;
use super::rules::Rules;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::lists::Lists;

/// Direct implications between the values of some columns. They form no cycle.
#[derive(Default)]
pub(crate) struct Implications {
    /// By value; empty for values outside the columns.
    weaker: Lists<u32>,
}

impl Implications {
    /// Between the values that need covering.
    pub fn among_covered(problem: &Problem) -> Self {
        let covered = problem
            .scopes
            .iter()
            .flat_map(|scope| scope.values.iter().copied());
        Self::new(&problem.rules, &set_of(problem.layout().values(), covered))
    }

    pub fn new(rules: &Rules, values: &[u64]) -> Self {
        let count = rules.layout.values();
        let implied_by = |strong| {
            let implied = rules.conflicts.implied(&rules.layout, strong);
            implied.filter(|&weak| values.has(weak))
        };
        // Values that imply nothing share the first set, which stays empty.
        let (mut places, mut sets) = (vec![0; count], 1);
        for strong in values.ones().filter(|&it| implied_by(it).next().is_some()) {
            places[strong as usize] = sets;
            sets += 1;
        }
        let mut implied = BitMatrix::new(sets as usize, count);
        let mut sizes = vec![0; count];
        for strong in values.ones() {
            for weak in implied_by(strong) {
                // Of two equivalent values, the earlier stands in for the later.
                if weak > strong || !implied.set(places[weak as usize]).has(strong) {
                    implied.set_mut(places[strong as usize]).add(weak);
                    sizes[strong as usize] += 1;
                }
            }
        }
        let mut weaker = Lists::default();
        let mut indirect = vec![0; implied.words()];
        for &place in &places {
            if place == 0 {
                weaker.push(&[]);
                continue;
            }
            let mut direct: Vec<u32> = implied.set(place).ones().collect();
            direct.sort_by_key(|&weak| std::cmp::Reverse(sizes[weak as usize]));
            indirect.fill(0);
            direct.retain(|&weak| {
                let is_direct = !indirect.has(weak);
                if is_direct && places[weak as usize] != 0 {
                    indirect.add_all(implied.set(places[weak as usize]));
                }
                is_direct
            });
            weaker.push(&direct);
        }
        Self { weaker }
    }

    /// The values that this one directly stands in for.
    pub fn weaker(&self, strong: u32) -> &[u32] {
        self.weaker.get(strong)
    }

    /// Adds to `weak` the values that one of `strong` stands in for.
    pub fn add_weaker(&self, strong: impl Iterator<Item = u32>, weak: &mut [u64]) {
        for value in strong {
            self.weaker
                .get(value)
                .iter()
                .for_each(|&other| weak.add(other));
        }
    }
}
