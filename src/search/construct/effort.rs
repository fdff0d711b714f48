//! Counted work, random numbers and the caller's wish to stop.

use rand::RngExt;
use rand_xoshiro::Xoshiro256PlusPlus;

/// Work between two calls of `stop`.
const POLL_INTERVAL: u64 = 200_000;

pub(super) struct Effort<'a> {
    rng: &'a mut Xoshiro256PlusPlus,
    stop: &'a dyn Fn() -> bool,
    stopped: bool,
    next_poll: u64,
    spent: u64,
    limit: u64,
    /// What one simple operation costs at present.
    price: u64,
}

impl<'a> Effort<'a> {
    pub fn new(work: u64, rng: &'a mut Xoshiro256PlusPlus, stop: &'a dyn Fn() -> bool) -> Self {
        Self {
            rng,
            stop,
            stopped: false,
            next_poll: 0,
            spent: 0,
            limit: work,
            price: 1,
        }
    }

    pub fn spend(&mut self, operations: usize) {
        self.spent = self
            .spent
            .saturating_add(self.price.saturating_mul(operations as u64));
    }

    pub fn left(&self) -> u64 {
        self.limit.saturating_sub(self.spent)
    }

    /// Whether to go on.
    pub fn remains(&mut self) -> bool {
        if !self.stopped && self.spent >= self.next_poll {
            self.next_poll = self.spent.saturating_add(POLL_INTERVAL);
            self.stopped = (self.stop)();
        }
        !self.stopped && self.spent < self.limit
    }

    /// Runs `job` with at most `work`. What it leaves stays available.
    pub fn within<T>(&mut self, work: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let outer = self.limit;
        self.limit = outer.min(self.spent.saturating_add(work));
        let result = job(self);
        self.limit = outer;
        result
    }

    /// Runs `job` with at most `percent` of what is left.
    pub fn share<T>(&mut self, percent: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        self.within(self.left() / 100 * percent, job)
    }

    /// Runs a `job` whose operations each cost `price`, as they miss the cache.
    pub fn at_price<T>(&mut self, price: u64, job: impl FnOnce(&mut Self) -> T) -> T {
        let outer = std::mem::replace(&mut self.price, price);
        let result = job(self);
        self.price = outer;
        result
    }

    /// A random number below `count`.
    pub fn pick(&mut self, count: usize) -> usize {
        self.rng.random_range(0..count as u32) as usize
    }
}
