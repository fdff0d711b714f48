//! When each cell last changed, which decides whether it may change again.

use crate::cover::Ledger;
use crate::random::{Rng, below};

/// Added to the price of changing a cell again too soon.
pub(super) const TABU_PRICE: i64 = 1 << 32;
/// A changed cell is tabu for this many steps, or up to two fewer.
const MAX_TENURE: u32 = 4;

#[derive(Clone)]
pub(super) struct Tabu {
    /// By cell: the step that last changed it.
    changed_at: Vec<u32>,
    /// The values written in the last few steps, each with its step and slot.
    recent: Vec<(u32, u32, u32)>,
    now: u32,
    /// Cells changed within this many steps are tabu.
    tenure: u32,
}

impl Tabu {
    pub fn new(ledger: &Ledger<'_>) -> Self {
        Self {
            changed_at: vec![0; ledger.cells()],
            recent: Vec::new(),
            now: MAX_TENURE + 1,
            tenure: 0,
        }
    }

    pub fn begin_step(&mut self, rng: &mut Rng) {
        let now = self.now.wrapping_add(1);
        (self.now, self.tenure) = (now, MAX_TENURE - below(rng, 3) as u32);
        (self.recent).retain(|&(step, _, _)| now.wrapping_sub(step) <= MAX_TENURE);
    }

    /// Notes that a value has been written into a cell.
    pub fn note(&mut self, ledger: &Ledger<'_>, slot: u32, column: u32, value: u32) {
        self.changed_at[ledger.cell(slot, column)] = self.now;
        self.recent.push((self.now, slot, value));
    }

    /// The slots and values of the cells that are tabu.
    pub fn cells(&self) -> impl Iterator<Item = (u32, u32)> {
        let recent = self.recent.iter();
        let tabu = recent.filter(|&&(step, _, _)| self.forbids(self.now.wrapping_sub(step)));
        tabu.map(|&(_, slot, value)| (slot, value))
    }

    /// The steps since a cell last changed.
    #[inline(always)]
    pub fn age(&self, ledger: &Ledger<'_>, slot: u32, column: u32) -> u32 {
        self.now
            .wrapping_sub(self.changed_at[ledger.cell(slot, column)])
    }

    #[inline(always)]
    pub fn forbids(&self, age: u32) -> bool {
        age <= self.tenure
    }

    /// What it costs to change a cell now.
    #[inline(always)]
    pub fn price(&self, ledger: &Ledger<'_>, slot: u32, column: u32) -> i64 {
        let is_tabu = self.forbids(self.age(ledger, slot, column));
        i64::from(ledger.loss(slot, column)) + if is_tabu { TABU_PRICE } else { 0 }
    }
}
