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
        let view = View {
            array,
            ranking: &self.ranking,
            rows: &RankedRows::new(&self.ranking, array),
            strength: self.strength,
            least_rarity: 0,
            level: self.level,
        };
        let (shares, ranks) = (sinks.len(), self.ranking.values.len());
        let works = in_parallel(sinks, |share, sink| {
            let mut scratch = Scratch::default();
            let mut work = 0;
            for rank in (self.shard.0..ranks)
                .step_by(self.shard.1)
                .skip(share)
                .step_by(shares)
            {
                if sink.is_done() {
                    break;
                }
                work += view.walk_from(rank as u32, &mut scratch, sink);
            }
            work
        });
        (array.len() * ranks) as u64 + works.iter().sum::<u64>()
    }
}
