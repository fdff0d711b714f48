//! The tuples that count, and fair draws from them.
//!
//! A *candidate* is a choice of a scope's values from different columns, possible or not. One that
//! several scopes share belongs to the first of them.

use rand::RngExt;
use rustc_hash::FxHashMap;

use crate::bits::{BLOCK_BITS, Bits, set_of};
use crate::cover::Array;
use crate::limits::tuple_count;
use crate::lists::Lists;
use crate::logic::{Problem, Scope, Tuple};
use crate::random::{Rng, below};

/// The candidates of some scopes.
pub(crate) struct Space<'a> {
    pub problem: &'a Problem,
    pub parts: Vec<Part>,
    /// By part, the sums of [`Part::size`] and of [`Part::per_row`] up to and including it.
    sizes: Vec<f64>,
    per_rows: Vec<f64>,
}

/// One scope, ready for drawing.
pub(crate) struct Part {
    pub scope: Scope,
    /// The scope's values as a set.
    pub values: Vec<u64>,
    /// The same, column by column.
    pub columns: Lists<u32>,
    /// The earlier parts that it may share tuples with.
    pub earlier: Vec<usize>,
    /// Chooses columns in proportion to their candidates.
    by_size: Chooser,
    /// Chooses all sets of columns equally often.
    evenly: Chooser,
}

/// `self.0[j][i]` is the number of ways to choose `j + 1` values from column `i` on.
struct Chooser(Vec<Vec<f64>>);

impl Chooser {
    fn new(sizes: &[usize], strength: usize) -> Self {
        let mut levels: Vec<Vec<f64>> = Vec::with_capacity(strength);
        for _ in 0..strength {
            let mut ways = vec![0.0; sizes.len() + 1];
            for (column, &size) in sizes.iter().enumerate().rev() {
                let rest = levels.last().map_or(1.0, |fewer| fewer[column + 1]);
                ways[column] = ways[column + 1] + size as f64 * rest;
            }
            levels.push(ways);
        }
        Self(levels)
    }

    fn ways(&self) -> f64 {
        self.0.last().map_or(1.0, |ways| ways[0])
    }

    /// Replaces `tuple` by ascending columns.
    fn choose(&self, rng: &mut Rng, tuple: &mut Tuple) {
        tuple.clear();
        let mut from = 0;
        for ways in self.0.iter().rev() {
            let point = rng.random::<f64>() * ways[from];
            from += ways[from..].partition_point(|&ways| ways > point).max(1);
            tuple.push(from as u32 - 1);
        }
    }
}

impl Part {
    /// The number of candidates, shared ones included.
    pub fn size(&self) -> f64 {
        self.by_size.ways()
    }

    /// The most candidates that one row holds.
    pub fn per_row(&self) -> f64 {
        self.evenly.ways()
    }

    /// The number of ways to choose this many columns.
    pub fn column_sets(&self, count: usize) -> f64 {
        tuple_count(std::iter::repeat_n(1, self.columns.len()), count)
    }

    /// Whether all of these values are the scope's.
    pub fn includes(&self, values: &[u32]) -> bool {
        values.iter().all(|&value| self.values.has(value))
    }
}

impl<'a> Space<'a> {
    /// What the problem asks to be covered.
    pub fn of(problem: &'a Problem) -> Self {
        Self::new(problem, problem.scopes.clone())
    }

    pub fn new(problem: &'a Problem, scopes: Vec<Scope>) -> Self {
        let layout = problem.layout();
        let mut parts: Vec<Part> = Vec::new();
        // Sub-models give thousands of scopes that are no wider than their strength. Two of those
        // share tuples only if they have the same columns.
        let (mut wide, mut narrow) = (Vec::new(), FxHashMap::<_, Vec<usize>>::default());
        for scope in scopes {
            let mut columns = Lists::default();
            layout
                .by_column(&scope.values)
                .for_each(|values| columns.push(values));
            if columns.len() < scope.strength {
                continue;
            }
            let sizes: Vec<usize> = columns.iter().map(<[u32]>::len).collect();
            let values = set_of(layout.values(), scope.values.iter().copied());
            let overlaps = |other: &Part| {
                other.scope.strength == scope.strength
                    && values.common(&other.values).count() >= scope.strength
            };
            let mut earlier: Vec<usize>;
            if scope.columns.len() > scope.strength {
                earlier = (0..parts.len()).collect();
                wide.push(parts.len());
            } else {
                let same = narrow.entry(scope.columns.clone()).or_default();
                earlier = [&wide[..], same].concat();
                same.push(parts.len());
            }
            earlier.retain(|&at| overlaps(&parts[at]));
            parts.push(Part {
                earlier,
                by_size: Chooser::new(&sizes, scope.strength),
                evenly: Chooser::new(&vec![1; sizes.len()], scope.strength),
                scope,
                values,
                columns,
            });
        }
        let sums = |weight: fn(&Part) -> f64| {
            let add = |sum: &mut f64, part| {
                *sum += weight(part);
                Some(*sum)
            };
            parts.iter().scan(0.0, add).collect()
        };
        Self {
            problem,
            sizes: sums(Part::size),
            per_rows: sums(Part::per_row),
            parts,
        }
    }

    /// The number of values in the problem.
    pub fn width(&self) -> usize {
        self.problem.layout().values()
    }

    /// The values of all parts, ascending.
    pub(super) fn values(&self) -> Vec<u32> {
        let mut values = set_of(self.width(), []);
        (self.parts.iter()).for_each(|part| values.add_all(&part.values));
        values.ones().collect()
    }

    /// Ascending values, column by column.
    pub(super) fn columns_of<'b>(&'b self, values: &'b [u32]) -> impl Iterator<Item = &'b [u32]> {
        let layout = self.problem.layout();
        layout.by_column(values)
    }

    /// The column of values that share one.
    pub(super) fn column_of(&self, values: &[u32]) -> u32 {
        self.problem.layout().column(values[0])
    }

    /// How many equally likely outcomes [`Self::draw`] has.
    pub fn size(&self) -> f64 {
        self.sizes.last().copied().unwrap_or(0.0)
    }

    /// No row holds more tuples.
    pub fn per_row(&self) -> f64 {
        self.per_rows.last().copied().unwrap_or(0.0)
    }

    /// The steps in a *sweep*, which tries every value in every row once.
    pub(super) fn sweep(&self, rows: usize) -> f64 {
        let values = self.parts.iter().map(|part| part.scope.values.len());
        (rows * values.max().unwrap_or(0)) as f64
    }

    /// About the work of a full scan of a long array.
    pub fn scan_work(&self) -> f64 {
        let work = |part: &Part| {
            let sizes = part.columns.iter().map(<[u32]>::len);
            let values = part.scope.values.len();
            let blocks = 1 + values / (part.scope.strength * BLOCK_BITS);
            tuple_count(sizes, part.scope.strength - 1) * 40.0 * blocks as f64
                + (values * values / 64 + 2 * self.width()) as f64
        };
        self.parts.iter().map(work).sum()
    }

    /// Whether a candidate of this part belongs to an earlier one.
    pub fn is_shared(&self, part: &Part, tuple: &[u32]) -> bool {
        (part.earlier.iter()).any(|&other| self.parts[other].includes(tuple))
    }

    /// Whether the table of pairs rules a tuple out.
    pub fn has_conflict(&self, tuple: &[u32]) -> bool {
        let conflicts = &self.problem.rules.conflicts;
        (1..tuple.len()).any(|at| {
            tuple[..at]
                .iter()
                .any(|&it| conflicts.of(tuple[at]).has(it))
        })
    }

    /// Draws a candidate, in ascending order. `false` means that it is to be ignored.
    pub fn draw(&self, rng: &mut Rng, tuple: &mut Tuple) -> bool {
        let Some(part) = self.choose_part(&self.sizes, rng) else {
            return false;
        };
        part.by_size.choose(rng, tuple);
        for place in tuple.iter_mut() {
            let values = part.columns.get(*place);
            *place = values[below(rng, values.len())];
        }
        !self.is_shared(part, tuple)
    }

    /// Draws from a row's candidates, with [`Self::per_row`] equally likely outcomes.
    pub fn draw_from(&self, row: &[u64], rng: &mut Rng, tuple: &mut Tuple) -> bool {
        let Some(part) = self.choose_part(&self.per_rows, rng) else {
            return false;
        };
        let layout = self.problem.layout();
        part.evenly.choose(rng, tuple);
        for place in tuple.iter_mut() {
            *place = layout.value_in(row, layout.column(part.columns.get(*place)[0]));
        }
        part.includes(tuple) && !self.is_shared(part, tuple)
    }

    fn choose_part(&self, sums: &[f64], rng: &mut Rng) -> Option<&Part> {
        let (total, sums) = sums.split_last()?;
        let point = if sums.is_empty() {
            0.0
        } else {
            rng.random::<f64>() * total
        };
        Some(&self.parts[sums.partition_point(|&sum| sum <= point)])
    }
}

/// Draws in which each tuple that an array covers is hit by exactly one outcome.
///
/// Where the rows together hold fewer tuples than there are candidates, it draws from the rows and
/// counts a tuple only for its first holder (Karp and Luby), so that hits stay frequent.
pub(super) struct FirstHolders<'a> {
    space: &'a Space<'a>,
    array: &'a Array,
    /// How many equally likely outcomes a draw has.
    pub outcomes: f64,
    /// Whether it draws from the rows.
    is_sparse: bool,
    tuple: Tuple,
}

impl<'a> FirstHolders<'a> {
    /// No row may have been removed from the array.
    pub fn new(space: &'a Space<'a>, array: &'a Array) -> Self {
        let held = space.per_row() * array.len() as f64;
        Self {
            space,
            array,
            outcomes: held.min(space.size()),
            is_sparse: held < space.size(),
            tuple: Tuple::new(),
        }
    }

    /// On a hit, the first row that holds the tuple.
    pub fn draw(&mut self, rng: &mut Rng) -> Option<u32> {
        let Self { space, array, .. } = *self;
        if array.len() == 0 {
            None
        } else if self.is_sparse {
            let slot = below(rng, array.len()) as u32;
            let counts = space.draw_from(array.row(slot), rng, &mut self.tuple);
            (counts && array.slots_with(&self.tuple).next() == Some(slot)).then_some(slot)
        } else if space.draw(rng, &mut self.tuple) {
            array.slots_with(&self.tuple).next()
        } else {
            None
        }
    }
}
