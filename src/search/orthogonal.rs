//! Rows from an orthogonal array, to begin the first array of a model with large columns.
//!
//! Packing gaps greedily gives such a model twice the rows that it needs, and more than a search
//! can afford to drop. Here the t largest columns get each of their combinations about once, and
//! an array over q symbols, q being near the size of the t-th, supplies the other columns. Whatever
//! that misses is left to be packed.

use std::cmp::Reverse;

use rand::seq::SliceRandom;

use super::construct::by_formula;
use crate::bits::{BitMatrix, Bits, set_of};
use crate::error::{Error, Result};
use crate::field;
use crate::limits;
use crate::logic::fill::fill_at_random;
use crate::logic::{Cancel, Draft, Problem, Scope};
use crate::random::{Rng, below};

/// On shorter arrays, or with fewer values in the t-th column, the search does as well at once.
const LEAST_ROWS: f64 = 2500.0;
const LEAST_VALUES: usize = 7;
/// The array is of use if the rules allow this share of its rows, going by so many random ones.
const LEAST_VALID_SHARE: f64 = 0.4;
const ROWS_SAMPLED: usize = 200;
/// A job is refused only if that share is too large by this many standard deviations.
const SAMPLING_MARGIN: f64 = 4.0;
/// Patterns get rows beside the array's, so there must be few: an update has one for each old row.
const MAX_PATTERN_SHARE: f64 = 0.01;
/// Random values cover another scope if its largest columns have this share of the combinations.
const MAX_SCOPE_SHARE: f64 = 0.125;

/// Valid rows that cover most of the largest scope, or none if it is small or its rules are tight.
/// Fails if that scope needs more rows than an array may have.
pub(super) fn orthogonal_rows(
    problem: &Problem,
    rng: &mut Rng,
    cancel: Cancel<'_>,
) -> Result<BitMatrix> {
    let mut rows = BitMatrix::new(0, problem.layout().values());
    let grids = problem.scopes.iter().map(|scope| Grid::new(problem, scope));
    let grid = grids.max_by(|left, right| left.volume(0).total_cmp(&right.volume(0)));
    let Some(grid) = grid else {
        return Ok(rows);
    };
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    grid.check_rows(problem, &mut draft, rng)?;
    if !grid.is_large()
        || !grid.dominates(problem)
        || grid.valid_share(grid.strength + 1, &mut draft, rng) < LEAST_VALID_SHARE
    {
        return Ok(rows);
    }
    let (symbols, columns) = grid.best_shape();
    let Some(pattern) = by_formula(grid.strength, columns, symbols) else {
        return Ok(rows);
    };
    let namings = grid.namings(symbols, columns, rng);
    // A row whose leading cells are impossible is still needed if other columns are about as large.
    let keeps_all = 2 * grid.size(grid.strength) > grid.size(grid.strength - 1);
    let mut wishes = Vec::new();
    for cells in &pattern {
        if cancel() {
            return Err(Error::Cancelled);
        }
        let meanings = |at: usize| &namings[at][cells[at] as usize];
        let copies = (0..grid.strength).map(|at| meanings(at).len()).product();
        for mut copy in 0..copies {
            wishes.clear();
            for at in 0..columns {
                let choices = meanings(at);
                wishes.push(choices[copy % choices.len()]);
                copy /= choices.len();
            }
            wishes.extend(grid.random_values(columns, rng));
            draft.release();
            draft.wish(wishes.iter().copied(), rng);
            if grid.columns.len() < problem.layout().columns() {
                fill_at_random(problem.layout(), &mut draft, rng);
            }
            let leads = &wishes[..grid.strength];
            if keeps_all || leads.iter().all(|&value| draft.row().has(value)) {
                rows.push(draft.row());
            }
        }
    }
    limits::check_rows(rows.len() as f64, problem.layout().values())?;
    Ok(rows)
}

/// The values of a scope by column, the largest column first.
struct Grid<'a> {
    strength: usize,
    columns: Vec<&'a [u32]>,
}

impl<'a> Grid<'a> {
    fn new(problem: &Problem, scope: &'a Scope) -> Self {
        let mut columns: Vec<&[u32]> = problem.layout().by_column(&scope.values).collect();
        columns.sort_by_key(|values| Reverse(values.len()));
        Self {
            strength: scope.strength,
            columns,
        }
    }

    fn size(&self, at: usize) -> usize {
        self.columns.get(at).map_or(0, |values| values.len())
    }

    /// The combinations of the t largest columns, were each at least this large.
    fn volume(&self, least: usize) -> f64 {
        let sizes = (0..self.strength).map(|at| self.size(at).max(least) as f64);
        sizes.product()
    }

    fn is_large(&self) -> bool {
        self.strength > 1
            && self.volume(0) >= LEAST_ROWS
            && self.size(self.strength - 1) >= LEAST_VALUES
    }

    /// Whether the patterns, and the scopes that reach beyond these columns, need far fewer rows.
    fn dominates(&self, problem: &Problem) -> bool {
        let own = set_of(problem.layout().values(), self.columns.concat());
        let beyond =
            (problem.scopes.iter()).filter(|it| !it.values.iter().all(|&value| own.has(value)));
        let mut volumes = beyond.map(|scope| Grid::new(problem, scope).volume(0));
        problem.patterns.len() as f64 <= MAX_PATTERN_SHARE * self.volume(0)
            && volumes.all(|volume| volume <= MAX_SCOPE_SHARE * self.volume(0))
    }

    /// One for each column from this one on.
    fn random_values(&self, first: usize, rng: &mut Rng) -> impl Iterator<Item = u32> {
        let columns = self.columns[first..].iter();
        columns.map(|values| values[below(rng, values.len())])
    }

    /// Refuses at once an array that the t largest columns alone take past the limit.
    fn check_rows(&self, problem: &Problem, draft: &mut Draft<'_>, rng: &mut Rng) -> Result<()> {
        let check =
            |share: f64| limits::check_rows(share * self.volume(0), problem.layout().values());
        check(1.0).or_else(|_| {
            let share = self.valid_share(self.strength, draft, rng);
            check(share - SAMPLING_MARGIN * libm::sqrt(share * (1.0 - share) / ROWS_SAMPLED as f64))
        })
    }

    /// How often the rules allow random values in so many of the largest columns.
    fn valid_share(&self, columns: usize, draft: &mut Draft<'_>, rng: &mut Rng) -> f64 {
        let valid = (0..ROWS_SAMPLED).filter(|_| {
            let values: Vec<u32> = self.random_values(0, rng).take(columns).collect();
            draft.release();
            draft.write(&values, rng).is_ok()
        });
        valid.count() as f64 / ROWS_SAMPLED as f64
    }

    /// The symbols and the columns of the array that promises the fewest rows in the end. Any
    /// number of symbols gives t + 1 columns, and a field one more than it has symbols.
    fn best_shape(&self) -> (usize, usize) {
        let (size, all) = (self.size(self.strength - 1), self.columns.len());
        let orders =
            field::orders_from(size - size / 4).take_while(|&order| order <= size + size / 2);
        let shapes = orders.map(|order| (order, all.min(order + 1)));
        let shapes = shapes.filter(|&(_, columns)| columns > self.strength);
        let any_size = (size, all.min(self.strength + 1));
        let shapes = std::iter::once(any_size).chain(shapes);
        let best = shapes.min_by(|&left, &right| self.rows(left).total_cmp(&self.rows(right)));
        best.unwrap_or(any_size)
    }

    /// About how many rows an array of this shape leads to.
    fn rows(&self, (symbols, columns): (usize, usize)) -> f64 {
        let share = |size: usize| size as f64 / symbols as f64;
        let surplus = (self.strength..columns).map(|at| self.size(at).saturating_sub(symbols));
        // A column of random values meets the largest ones by chance, and so do all such together.
        let chances = (columns..self.columns.len()).map(|at| share(self.size(at)));
        let missed: f64 = chances.map(|share| share * libm::exp(-1.0 / share)).sum();
        self.volume(symbols) * (1.0 + 2.0 * share(surplus.sum()) + libm::log1p(4.0 * missed))
    }

    /// By column and symbol, the values that it stands for. Only in the t largest columns are
    /// there several, each of which gets a copy of the row.
    fn namings(&self, symbols: usize, columns: usize, rng: &mut Rng) -> Vec<Vec<Vec<u32>>> {
        let naming = |(at, values): (usize, &&[u32])| {
            let count = if at < self.strength { values.len() } else { 0 };
            let mut naming = vec![Vec::new(); symbols];
            for place in 0..count.max(symbols) {
                naming[place % symbols].push(values[place % values.len()]);
            }
            // Else the values of small columns would keep step with each other.
            naming.shuffle(rng);
            naming
        };
        self.columns[..columns]
            .iter()
            .enumerate()
            .map(naming)
            .collect()
    }
}
