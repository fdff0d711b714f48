//! Cuts a suite down to a number of rows or a share of the combinations.
//!
//! It starts from a complete suite, or from drawn rows where that would be out of proportion. The
//! problems here are unreduced, so their counts are those that `check` gives. Where there are
//! several pieces, the order of the first rows says how many each one earns.

use rand::SeedableRng;

use super::order::{Row, matrix, restore, sort_by_use};
use super::shrink::{Piece, left_of};
use super::{Coverage, Job};
use crate::bits::BitMatrix;
use crate::budget::{Clock, Stop};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::Cancel;
use crate::partial::{
    Accuracy, Crowded, Figures, Partial, Space, fewest_rows, matrix_of, most_tuples, seat_patterns,
};
use crate::random::Rng;

/// A count for drawn rows that takes more than these few seconds is estimated, unless a coverage
/// was asked for.
const COUNTING_WORK: f64 = 4e9;
/// The relative error of that estimate, and the chance of a larger one.
const ESTIMATE: (f64, f64) = (0.01, 0.01);
/// Each draw may ask the solver, so there are no more than these, and these once cancelled.
const MOST_DRAWS: f64 = 3e6;
const HASTY_DRAWS: f64 = 1e4;
/// Random rows that fall short of a coverage are drawn again, with one more for every so many.
const GROWTH: usize = 3;

pub(super) struct Cutter<'a> {
    job: &'a Job<'a>,
    clock: &'a Clock<'a>,
    pieces: &'a [Piece<'a>],
    /// By piece.
    stocks: Vec<Stock>,
    /// Whether the first rows were drawn, so that a search has much to gain even on all of them.
    is_drawn: bool,
    /// All steps of the job so far.
    pub steps: u64,
    /// Whether no better result exists.
    pub is_best: bool,
}

/// A piece's rows, with its counts of combinations as far as they are known.
struct Stock {
    rows: BitMatrix,
    covered: Option<u64>,
    possible: Option<u64>,
}

impl<'a> Cutter<'a> {
    pub fn of_complete(
        job: &'a Job<'a>,
        clock: &'a Clock<'a>,
        pieces: &'a [Piece<'a>],
        complete: &[Row],
        steps: u64,
    ) -> Result<Self> {
        let stock = |piece: &Piece<'_>| {
            let cells = |row: &Row| row.values.iter().copied().enumerate().collect();
            let rows = piece.rows_among(job.model, complete.iter().map(cells), &|| false)?;
            let all = Some(count(piece, &rows, &|| false)?);
            Ok(Stock {
                rows,
                covered: all,
                possible: all,
            })
        };
        Ok(Self {
            job,
            clock,
            pieces,
            stocks: pieces.iter().map(stock).collect::<Result<_>>()?,
            is_drawn: false,
            steps,
            is_best: false,
        })
    }

    /// Starts from random rows, unless a coverage would take more than `most_random` of a piece.
    pub fn of_drawn(
        job: &'a Job<'a>,
        clock: &'a Clock<'a>,
        pieces: &'a [Piece<'a>],
        most_random: usize,
    ) -> Result<Option<Self>> {
        let stock = |piece| drawn_stock(piece, clock, most_random, job.options.seed);
        let stocks: Result<Option<_>> = pieces.iter().map(stock).collect();
        Ok(stocks?.map(|stocks| Self {
            job,
            clock,
            pieces,
            stocks,
            is_drawn: true,
            steps: 0,
            is_best: false,
        }))
    }

    /// Applies the budget's limits. Where they disagree, the rows win.
    pub fn cut(&mut self) -> Result<()> {
        let budget = self.clock.budget;
        let most = budget.max_rows.unwrap_or(usize::MAX);
        let possible: Option<u64> = self.stocks.iter().map(|it| it.possible).sum();
        let needed = possible.and_then(|possible| budget.combinations_needed(possible.into()));
        let mut is_raw = self.is_drawn;
        if let Some(needed) = needed.map(|needed| needed as u64)
            && self.held()?.iter().sum::<u64>() >= needed
        {
            let may_miss = self.size() > most;
            self.cut_to_coverage(needed, if may_miss { 0.5 } else { 1.0 })?;
            if may_miss && self.size() <= most && !self.is_best {
                self.cut_to_coverage(needed, 1.0)?;
            }
            is_raw = false;
        }
        if is_raw || self.size() > most {
            self.cut_to_rows(most)?;
        }
        Ok(())
    }

    pub fn rows(&self) -> Vec<Row> {
        let arrays = self.stocks.iter().map(|stock| &stock.rows);
        restore(self.job.model, self.pieces, arrays)
    }

    /// What these rows, which came from [`Self::rows`], cover, and whether that is an estimate.
    pub fn coverage(&self, rows: &[Row]) -> Result<(Coverage, bool)> {
        let must_count = !self.is_drawn || self.clock.budget.combinations_needed(0).is_some();
        let allowed = if must_count {
            f64::INFINITY
        } else {
            COUNTING_WORK
        };
        let accuracy = Accuracy::new(ESTIMATE.0, ESTIMATE.1)?;
        let (rng, never) = (&mut Rng::seed_from_u64(self.seed()), &|| false);
        let cancel = &|| self.job.observer.cancelled();
        let (mut covered, mut possible, mut is_estimated) = (0, 0, false);
        for (at, piece) in self.pieces.iter().enumerate() {
            let own = matrix(piece, rows.iter().filter(|row| row.piece == at))?;
            let (space, extra) = (
                Space::of(&piece.problem),
                u64::from(piece.part.is_combination),
            );
            let array = Array::of(space.width(), own.iter(), 0);
            let figures = Figures::new(
                space.covered_within(&array, allowed, accuracy, rng, never)?,
                self.stocks[at].possible.map(|possible| possible - extra),
                || match space.estimate_missing(&array, accuracy.within(MOST_DRAWS), rng, cancel) {
                    Err(Error::Cancelled) => {
                        space.estimate_missing(&array, accuracy.within(HASTY_DRAWS), rng, never)
                    }
                    estimate => estimate,
                },
            )?;
            covered += figures.covered.value as u128 + u128::from(extra.min(own.len() as u64));
            possible += figures.possible.value as u128 + u128::from(extra);
            is_estimated |= !(figures.covered.is_exact() && figures.possible.is_exact());
        }
        // No estimate shows a suite to be complete.
        let covered = covered.min(possible.saturating_sub(is_estimated.into()));
        Ok((Coverage { covered, possible }, is_estimated))
    }

    fn size(&self) -> usize {
        self.stocks.iter().map(|stock| stock.rows.len()).sum()
    }

    fn covered(&mut self, piece: usize) -> Result<u64> {
        let stock = &mut self.stocks[piece];
        if stock.covered.is_none() {
            stock.covered = Some(count(&self.pieces[piece], &stock.rows, &|| false)?);
        }
        Ok(stock.covered.unwrap_or(0))
    }

    /// By piece, the combinations in its rows.
    fn held(&mut self) -> Result<Vec<u64>> {
        (0..self.pieces.len()).map(|at| self.covered(at)).collect()
    }

    /// All rows, most useful first, if there are pieces to choose between.
    fn ranked(&self) -> Result<Vec<Row>> {
        if self.pieces.len() == 1 {
            return Ok(Vec::new());
        }
        sort_by_use(self.pieces, self.rows())
    }

    /// The clock for one piece, when those before it are still to come.
    fn clock_for(&self, piece: usize, share: f64) -> Clock<'a> {
        let sizes = self.stocks[..=piece].iter().map(|stock| stock.rows.len());
        let own = self.stocks[piece].rows.len() as f64 / sizes.sum::<usize>().max(1) as f64;
        let budget = left_of(self.clock, self.steps, share * own);
        Clock::start(budget, self.job.observer)
    }

    fn adopt(&mut self, piece: usize, found: Partial) {
        self.steps += found.steps;
        self.is_best = found.stop == Stop::Target && self.pieces.len() == 1;
        self.replace(piece, found.rows);
    }

    fn replace(&mut self, piece: usize, rows: BitMatrix) {
        (self.stocks[piece].rows, self.stocks[piece].covered) = (rows, None);
    }

    fn cut_to_coverage(&mut self, mut needed: u64, share: f64) -> Result<()> {
        let (mut planned, mut total) = (vec![0; self.pieces.len()], 0);
        for row in self.ranked()? {
            if row.pattern.is_some() || total < needed {
                planned[row.piece] += row.gain;
                total += row.gain;
            }
        }
        let held = self.held()?;
        // The plain piece is the largest. It comes last, and makes up exactly what is lacking.
        for (at, piece) in self.pieces.iter().enumerate().rev() {
            let least = needed.saturating_sub(held[..at].iter().sum());
            let wanted = planned[at].min(needed).min(held[at]).max(least);
            let tuples = wanted.saturating_sub(u64::from(piece.part.is_combination));
            let (start, clock) = (&self.stocks[at].rows, self.clock_for(at, share));
            let mut found = fewest_rows(&piece.problem, start, tuples, &clock, self.seed())?;
            if wanted > 0 && found.rows.len() == 0 {
                found.rows.push(start.set(0));
            }
            self.adopt(at, found);
            if at > 0 {
                needed = needed.saturating_sub(self.covered(at)?);
            }
        }
        Ok(())
    }

    fn cut_to_rows(&mut self, most: usize) -> Result<()> {
        for (at, count) in self.allot(most)?.into_iter().enumerate().rev() {
            let Piece { part, problem } = &self.pieces[at];
            let Stock { rows, possible, .. } = &self.stocks[at];
            let possible = possible.map(|possible| possible - u64::from(part.is_combination));
            if count == 0 && part.patterns.is_empty() {
                self.replace(at, matrix_of(problem.layout().values(), []));
            } else if count < rows.len() || self.is_drawn {
                let clock = self.clock_for(at, 1.0);
                let found = most_tuples(problem, rows, count, possible, &clock, self.seed());
                self.adopt(at, found?.map_err(|it| crowded(most, it.is_proven))?);
            }
        }
        Ok(())
    }

    /// How many of so many rows each piece gets. Makes room for the patterns if it must.
    fn allot(&mut self, most: usize) -> Result<Vec<usize>> {
        if most < self.job.kept {
            return Err(crowded(most, true));
        }
        if self.pieces.len() == 1 {
            return Ok(vec![most]);
        }
        let ranked = self.ranked()?;
        let (leading, others) = ranked.split_at(ranked.partition_point(|it| it.pattern.is_some()));
        let mut counts = vec![0; self.pieces.len()];
        leading.iter().for_each(|row| counts[row.piece] += 1);
        let room = most.saturating_sub(leading.len());
        (others.iter().take(room)).for_each(|row| counts[row.piece] += 1);

        let (mut excess, mut is_proven) = (leading.len().saturating_sub(most), true);
        let observer = self.job.observer;
        let cancel = || observer.cancelled();
        let mut rng = Rng::seed_from_u64(self.seed());
        for (at, piece) in self.pieces.iter().enumerate() {
            while excess > 0 && counts[at] > 0 {
                match seat_patterns(&piece.problem, counts[at] - 1, &mut rng, &cancel)? {
                    Ok(rows) => self.replace(at, rows),
                    Err(crowded) => {
                        is_proven &= crowded.is_proven;
                        break;
                    }
                }
                (counts[at], excess) = (counts[at] - 1, excess - 1);
            }
        }
        if excess > 0 {
            return Err(crowded(most, is_proven));
        }
        Ok(counts)
    }

    fn seed(&self) -> u64 {
        self.job.options.seed
    }
}

/// As many random rows as are allowed, or fewer that reach the coverage asked for. `None` if that
/// takes more than `most_random`.
fn drawn_stock(
    piece: &Piece<'_>,
    clock: &Clock<'_>,
    most_random: usize,
    seed: u64,
) -> Result<Option<Stock>> {
    let (budget, cancel) = (clock.budget, &|| clock.observer.cancelled());
    let (space, rng) = (Space::of(&piece.problem), &mut Rng::seed_from_u64(seed));
    let extra = u64::from(piece.part.is_combination);
    let most = budget.max_rows.unwrap_or(usize::MAX);
    let allowed = (budget.combinations_needed(0)).map_or(COUNTING_WORK, |_| f64::INFINITY);
    let possible = space.possible_within(allowed, cancel)?.map(|it| it + extra);
    let needed = possible.and_then(|possible| budget.combinations_needed(possible.into()));
    let needed = needed.map(|needed| needed as u64);
    let least = |needed| (needed as f64 / (space.per_row() + extra as f64).max(1.0)).ceil();
    let mut size = needed.map_or(most, |needed| least(needed) as usize);
    while size.min(most) <= most_random {
        let rows = space.drawn_rows(size.min(most), rng, cancel)?;
        let may_do = needed.is_some() && Some(space.score(&rows, cancel)? + extra) >= needed;
        let covered = may_do.then(|| count(piece, &rows, cancel)).transpose()?;
        if size >= most || (may_do && covered >= needed) {
            return Ok(Some(Stock {
                rows,
                covered,
                possible,
            }));
        }
        size += 1 + size / GROWTH;
    }
    Ok(None)
}

/// The exact number of combinations in a piece's rows.
fn count(piece: &Piece<'_>, rows: &BitMatrix, cancel: Cancel<'_>) -> Result<u64> {
    if rows.len() == 0 {
        return Ok(0);
    }
    let space = Space::of(&piece.problem);
    let array = Array::of(space.width(), rows.iter(), 0);
    Ok(space.covered(&array, cancel)? + u64::from(piece.part.is_combination))
}

fn crowded(rows: usize, is_proven: bool) -> Error {
    Crowded { rows, is_proven }.into()
}
