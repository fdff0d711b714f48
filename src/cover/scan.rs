//! The full scan: every tuple of a scope, on as many threads as there are sinks.

use fearless_simd::Level;

use super::kernel::{Scratch, View};
use super::ranking::{RankedRows, Ranking};
use super::{Array, Sink};
use crate::logic::{Implications, Rules, Scope};
use crate::threads::in_parallel;

/// Scans arrays whose values are about as frequent as in the one it was made for. Others only
/// take longer.
#[derive(Clone)]
pub(crate) struct Scanner {
    ranking: Ranking,
    strength: usize,
    /// Which of how many equal parts of the tuples to scan.
    shard: (usize, usize),
    pub(super) level: Level,
}

impl Scanner {
    pub fn new(rules: &Rules, array: &Array, scope: &Scope) -> Self {
        Self {
            ranking: Ranking::new(rules, array, &scope.values),
            strength: scope.strength,
            shard: (0, 1),
            level: Level::new(),
        }
    }

    /// Leaves out the pairs that others imply, if the tuples are pairs.
    pub fn without_implied_pairs(mut self, implications: &Implications) -> Self {
        if self.strength == 2 {
            self.ranking.drop_implied_pairs(implications);
        }
        self
    }

    /// Keeps to one of `count` parts of the tuples. Scanners made alike split them alike.
    pub fn shard(self, index: usize, count: usize) -> Self {
        Self {
            shard: (index, count),
            ..self
        }
    }

    /// Each sink gets a fixed share of the tuples, rare ones first. Returns the work done.
    pub fn scan<K: Sink + Send>(&self, array: &Array, sinks: &mut [K]) -> u64 {
        self.scan_from(0, array, sinks).0
    }

    /// Scans from a place that an earlier scan gave, or from 0. Returns the work done, and the place
    /// from which to go on if a sink cut it short.
    pub fn scan_from<K: Sink + Send>(
        &self,
        place: usize,
        array: &Array,
        sinks: &mut [K],
    ) -> (u64, Option<usize>) {
        let view = View {
            array,
            ranking: &self.ranking,
            rows: &RankedRows::new(&self.ranking, array),
            strength: self.strength,
            least_rarity: 0,
            level: self.level,
        };
        let (shares, ranks) = (sinks.len(), self.ranking.values.len());
        let own_ranks = (self.shard.0..ranks).step_by(self.shard.1);
        let ends = in_parallel(sinks, |share, sink| {
            let mut scratch = Scratch::default();
            let mut work = 0;
            for (place, rank) in own_ranks
                .clone()
                .enumerate()
                .skip(place + share)
                .step_by(shares)
            {
                work += view.walk_from(rank as u32, &mut scratch, sink);
                if sink.is_done() {
                    return (work, Some(place));
                }
            }
            (work, None)
        });
        let work = (array.len() * ranks) as u64 + ends.iter().map(|end| end.0).sum::<u64>();
        (work, ends.iter().filter_map(|end| end.1).min())
    }
}
