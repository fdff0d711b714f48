//! Cuts a complete suite down to a number of rows or a share of the combinations.
//!
//! The problems here are unreduced, so their counts are those that `check` gives. Where there are
//! several pieces, the order of the complete suite says how many rows each one earns.

use rand::SeedableRng;

use super::order::{Row, matrix, restore, sort_by_use};
use super::shrink::{Piece, left_of};
use super::{Coverage, Job};
use crate::bits::BitMatrix;
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::partial::{Crowded, Partial, Space, fewest_rows, matrix_of, most_tuples, seat_patterns};
use crate::random::Rng;
use crate::search::Clock;
use crate::search::budget::Stop;

pub(super) struct Cutter<'a> {
    job: &'a Job<'a>,
    clock: &'a Clock<'a>,
    pieces: &'a [Piece<'a>],
    /// By piece.
    arrays: Vec<BitMatrix>,
    /// By piece, the combinations of its complete array.
    possible: Vec<u64>,
    /// All steps of the job so far.
    pub steps: u64,
    /// Whether no better result exists.
    pub is_best: bool,
}

impl<'a> Cutter<'a> {
    pub fn new(
        job: &'a Job<'a>,
        clock: &'a Clock<'a>,
        pieces: &'a [Piece<'a>],
        complete: &[Row],
        steps: u64,
    ) -> Result<Self> {
        let array = |piece: &Piece<'_>| {
            let cells = |row: &Row| row.values.iter().copied().enumerate().collect();
            piece.rows_among(job.model, complete.iter().map(cells), &|| false)
        };
        let mut cutter = Self {
            job,
            clock,
            pieces,
            arrays: pieces.iter().map(array).collect::<Result<_>>()?,
            possible: Vec::new(),
            steps,
            is_best: false,
        };
        let counts = (0..pieces.len()).map(|piece| cutter.covered(piece));
        cutter.possible = counts.collect::<Result<_>>()?;
        Ok(cutter)
    }

    /// Applies the budget's limits. Where they disagree, the rows win.
    pub fn cut(&mut self) -> Result<()> {
        let budget = self.clock.budget;
        let most = budget.max_rows.unwrap_or(usize::MAX);
        let needed = budget.combinations_needed(self.possible.iter().sum::<u64>().into());
        let needed = needed.map(|needed| needed as u64);
        if let Some(needed) = needed {
            let may_miss = self.size() > most;
            self.cut_to_coverage(needed, if may_miss { 0.5 } else { 1.0 })?;
            if may_miss && self.size() <= most && !self.is_best {
                self.cut_to_coverage(needed, 1.0)?;
            }
        }
        if self.size() > most {
            self.cut_to_rows(most)?;
        }
        Ok(())
    }

    pub fn rows(&self) -> Vec<Row> {
        restore(self.job.model, self.pieces, &self.arrays)
    }

    /// What these rows, which came from [`Self::rows`], cover.
    pub fn coverage(&self, rows: &[Row]) -> Result<Coverage> {
        let mut covered = 0;
        for (at, piece) in self.pieces.iter().enumerate() {
            let own = rows.iter().filter(|row| row.piece == at);
            covered += count(piece, &matrix(piece, own)?)?;
        }
        Ok(Coverage {
            covered: covered.into(),
            possible: self.possible.iter().sum::<u64>().into(),
        })
    }

    fn size(&self) -> usize {
        self.arrays.iter().map(BitMatrix::len).sum()
    }

    fn covered(&self, piece: usize) -> Result<u64> {
        count(&self.pieces[piece], &self.arrays[piece])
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
        let sizes = self.arrays[..=piece].iter().map(BitMatrix::len);
        let own = self.arrays[piece].len() as f64 / sizes.sum::<usize>().max(1) as f64;
        let budget = left_of(self.clock, self.steps, share * own);
        Clock::start(budget, self.job.observer)
    }

    fn adopt(&mut self, piece: usize, found: Partial) {
        self.steps += found.steps;
        self.is_best = found.stop == Stop::Target && self.pieces.len() == 1;
        self.arrays[piece] = found.rows;
    }

    fn cut_to_coverage(&mut self, mut needed: u64, share: f64) -> Result<()> {
        let (mut planned, mut total) = (vec![0; self.pieces.len()], 0);
        for row in self.ranked()? {
            if row.pattern.is_some() || total < needed {
                planned[row.piece] += row.gain;
                total += row.gain;
            }
        }
        let held = (0..self.pieces.len()).map(|piece| self.covered(piece));
        let held: Vec<u64> = held.collect::<Result<_>>()?;
        // The plain piece is the largest. It comes last, and makes up exactly what is lacking.
        for (at, piece) in self.pieces.iter().enumerate().rev() {
            let least = needed.saturating_sub(held[..at].iter().sum());
            let wanted = planned[at].min(needed).min(held[at]).max(least);
            let tuples = wanted.saturating_sub(u64::from(piece.part.is_combination));
            let (start, clock) = (&self.arrays[at], self.clock_for(at, share));
            let mut found = fewest_rows(&piece.problem, start, tuples, &clock, self.seed())?;
            if wanted > 0 && found.rows.len() == 0 {
                found.rows.push(start.set(0));
            }
            self.adopt(at, found);
            needed = needed.saturating_sub(self.covered(at)?);
        }
        Ok(())
    }

    fn cut_to_rows(&mut self, most: usize) -> Result<()> {
        for (at, count) in self.allot(most)?.into_iter().enumerate().rev() {
            let Piece { part, problem } = &self.pieces[at];
            let possible = self.possible[at] - u64::from(part.is_combination);
            let start = &self.arrays[at];
            if count == 0 && part.patterns.is_empty() {
                self.arrays[at] = matrix_of(problem.layout().values(), []);
            } else if count < start.len() {
                let clock = self.clock_for(at, 1.0);
                let found = most_tuples(problem, start, count, Some(possible), &clock, self.seed());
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
        let cancel = || self.job.observer.cancelled();
        let mut rng = Rng::seed_from_u64(self.seed());
        for (at, piece) in self.pieces.iter().enumerate() {
            while excess > 0 && counts[at] > 0 {
                match seat_patterns(&piece.problem, counts[at] - 1, &mut rng, &cancel)? {
                    Ok(rows) => self.arrays[at] = rows,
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

/// The exact number of combinations in a piece's rows.
fn count(piece: &Piece<'_>, rows: &BitMatrix) -> Result<u64> {
    if rows.len() == 0 {
        return Ok(0);
    }
    let space = Space::of(&piece.problem);
    let array = Array::of(space.width(), rows.iter(), 0);
    Ok(space.covered(&array, &|| false)? + u64::from(piece.part.is_combination))
}

fn crowded(rows: usize, is_proven: bool) -> Error {
    Crowded { rows, is_proven }.into()
}
