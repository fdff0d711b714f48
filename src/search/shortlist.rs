//! The few rows that are worth working out in full for a move that changes several cells.

const LENGTH: usize = 5;

/// The cheapest rows so far, with their prices, the cheapest first.
#[derive(Clone, Default)]
pub(super) struct Shortlist {
    pub rows: Vec<(i64, u32)>,
    /// What another must stay below.
    pub cutoff: i64,
}

impl Shortlist {
    pub fn reset(&mut self, cutoff: i64) {
        self.rows.clear();
        self.cutoff = cutoff;
    }

    #[inline(always)]
    pub fn offer(&mut self, price: i64, slot: u32) {
        if price < self.cutoff {
            self.rows.truncate(LENGTH - 1);
            let rank = self.rows.partition_point(|&(other, _)| other <= price);
            self.rows.insert(rank, (price, slot));
            if self.rows.len() == LENGTH {
                self.cutoff = self.rows[LENGTH - 1].0;
            }
        }
    }
}
