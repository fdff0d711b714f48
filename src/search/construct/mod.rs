//! Covering arrays for unconstrained columns of one size, from algebra.
//!
//! Every method offers complete arrays to a [`Best`], whose bound tells the later, costlier
//! methods what they must beat. Nothing here reads a clock, so a seed repeats exactly.

mod cover_starter;
mod cyclotomy;
mod differences;
mod direct;
mod effort;
mod family_search;
mod groups;
mod hash_family;
mod independence;
mod orbits;
mod patch;
mod portfolio;
mod recurrences;
mod recursive;
mod starters;
mod subsets;

use rand_xoshiro::Xoshiro256PlusPlus;

pub(super) use direct::binary_pair_rows;
use effort::Effort;

/// No larger array is built.
const MAX_CELLS: usize = 50_000_000;
/// Writing out a formula may take this much on any budget: no other first array comes cheaper.
const FORMULA_WORK: u64 = 20_000_000;
/// The searches keep a set of columns in an array of this length.
const MAX_SEARCHED_STRENGTH: usize = 8;
/// Up to this many values, several starters under a small group mostly beat a single one.
const FEW_VALUES: usize = 8;

type Rows = Vec<Vec<u32>>;
type Method = fn(&mut Best, &mut Effort);

/// The array that is wanted, and what it may cost.
pub(crate) struct Request {
    pub strength: usize,
    pub columns: usize,
    pub values: usize,
    /// Only arrays with fewer rows are of use.
    pub below: usize,
    /// Counted effort, about one unit a nanosecond.
    pub work: u64,
}

/// The rows of the smallest complete array found, if it has fewer than `request.below`.
pub(crate) fn construct(
    request: &Request,
    rng: &mut Xoshiro256PlusPlus,
    stop: &dyn Fn() -> bool,
) -> Option<Rows> {
    let shape = Shape {
        strength: request.strength,
        columns: request.columns,
        values: request.values,
    };
    if shape.strength == 0 || shape.columns == 0 || shape.values == 0 {
        return None;
    }
    let affordable = request.work.max(FORMULA_WORK) / 2 / shape.row_cost() as u64;
    let most = affordable.min((MAX_CELLS / shape.columns) as u64) as usize;
    let below = request.below.min(most + 1);
    smallest(shape, below, &mut Effort::new(request.work, rng, stop))
}

/// The smallest array that a formula gives, with no search and however large.
pub(super) fn by_formula(strength: usize, columns: usize, values: usize) -> Option<Rows> {
    let shape = Shape {
        strength,
        columns,
        values,
    };
    let mut best = Best::new(shape, shape.greedy_bound());
    direct::offer(&mut best);
    best.rows
}

/// Tries every method, the cheap ones first. The recursive ones call this for their parts.
fn smallest(shape: Shape, below: usize, effort: &mut Effort) -> Option<Rows> {
    let mut best = Best::new(shape, below.min(shape.greedy_bound()));
    if best.is_open() {
        direct::offer(&mut best);
    }
    if best.is_open() {
        effort.share(0, |effort| recursive::offer(&mut best, effort));
    }
    // Each share is of what the methods before have left. Large shapes are beyond the last one.
    let is_small = portfolio::is_within_reach(shape, effort.left());
    let has_many_values = shape.values > FEW_VALUES;
    let searches: [(u64, Method); 5] = [
        (if is_small { 10 } else { 30 }, cyclotomy::offer),
        (if has_many_values { 70 } else { 20 }, cover_starter::offer),
        (if is_small { 45 } else { 80 }, hash_family::offer),
        (if is_small { 40 } else { 100 }, recursive::offer),
        (100, portfolio::offer),
    ];
    for (percent, search) in searches {
        if best.is_open() && shape.strength <= MAX_SEARCHED_STRENGTH && effort.remains() {
            effort.share(percent, |effort| search(&mut best, effort));
        }
    }
    best.rows
}

/// The parameters of a uniform covering array.
#[derive(Clone, Copy, Debug)]
struct Shape {
    strength: usize,
    columns: usize,
    values: usize,
}

impl Shape {
    fn with_columns(self, columns: usize) -> Self {
        Self { columns, ..self }
    }

    fn with_values(self, values: usize) -> Self {
        Self { values, ..self }
    }

    /// The number of tuples on one set of columns, saturating.
    fn tuples_per_set(self) -> usize {
        let exponent = self.strength.min(self.columns).min(64);
        self.values.saturating_pow(exponent as u32)
    }

    /// The work of writing out a row, and of sorting it among the others.
    fn row_cost(self) -> usize {
        self.columns
            .saturating_mul(self.strength)
            .saturating_mul(4)
            .saturating_add(600)
    }

    /// Adding rows greedily ends under this many (Stein; Lovasz), so no larger array is of use.
    fn greedy_bound(self) -> usize {
        let sets = subsets::binomial(self.columns, self.strength).max(1);
        let log_sets = (sets.ilog2() as usize + 1) * 7 / 10;
        self.tuples_per_set().saturating_mul(2 + log_sets)
    }

    /// No array has fewer rows.
    fn lower_bound(self) -> usize {
        if self.strength < 2 || self.columns <= self.strength || self.values < 2 {
            return self.tuples_per_set();
        }
        // The rows that share their values in t - 2 columns cover the pairs of the others.
        let others = self.columns - (self.strength - 2);
        let square = self.values.saturating_mul(self.values);
        let beyond_orthogonal = usize::from(others - 1 > self.values);
        let pairs = direct::binary_pair_rows(others).max(square.saturating_add(beyond_orthogonal));
        (self.tuples_per_set() / square).saturating_mul(pairs)
    }
}

/// The smallest complete array so far.
struct Best {
    shape: Shape,
    /// What the next array must stay under.
    below: usize,
    rows: Option<Rows>,
}

impl Best {
    fn new(shape: Shape, below: usize) -> Self {
        Self {
            shape,
            below,
            rows: None,
        }
    }

    /// Whether a smaller array may exist.
    fn is_open(&self) -> bool {
        self.shape.lower_bound() < self.below
    }

    /// Keeps a complete array if it is the smallest, without its surplus columns.
    fn offer(&mut self, mut rows: Rows) {
        for row in &mut rows {
            row.truncate(self.shape.columns);
        }
        rows.sort_unstable();
        rows.dedup();
        if rows.len() < self.below {
            self.below = rows.len();
            self.rows = Some(rows);
        }
    }

    /// Builds an array of a known size only if it would be kept.
    fn offer_sized(&mut self, size: usize, build: impl FnOnce() -> Rows) {
        if size < self.below {
            self.offer(build());
        }
    }
}

#[cfg(test)]
mod tests;
