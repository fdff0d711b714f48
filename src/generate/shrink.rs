//! Shrinks the parts of a job under one budget, and shows them to the observer as one.
//!
//! No part is shrunk before every part has a complete array, so from then on the job can be
//! cancelled and still give a suite.

use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use super::Job;
use super::order::{Row, restore};
use crate::bits::BitMatrix;
use crate::budget::{Budget, Clock, Observer, Progress, Stop};
use crate::cover::Array;
use crate::error::{Error, Result};
use crate::logic::parts::{Cell, Part, cells_of, is_invalid};
use crate::logic::{Cancel, Oracle, Problem};
use crate::model::Model;
use crate::search::search;
use crate::threads::thread_count;

/// With no end to the budget the parts take turns: this many steps at first, then twice as many.
const FIRST_TURN_STEPS: u64 = 20_000;
/// The default budget is set by one search for itself, so many parts would multiply it. Those of
/// invalid values, which are of a lower strength, share these steps instead.
const DEFAULT_INVALID_STEPS: u64 = 100_000;
/// Up to this many parts each get the default budget all the same.
const FEW_PARTS: usize = 3;

/// A part, ready for the engine.
pub(super) struct Piece<'a> {
    pub part: &'a Part<'a>,
    pub problem: Problem,
}

/// What a piece has reached.
#[derive(Clone)]
struct Standing {
    /// The smallest complete array, or no rows before there is one.
    rows: Arc<BitMatrix>,
    lower_bound: usize,
}

impl Standing {
    /// Its claim on the budget: large arrays far above their bound have most to gain.
    fn claim(&self) -> f64 {
        (self.rows.len() * self.rows.len().saturating_sub(self.lower_bound)) as f64
    }
}

pub(super) struct Shrinker<'a> {
    job: &'a Job<'a>,
    clock: &'a Clock<'a>,
    pieces: &'a [Piece<'a>],
    standings: Mutex<Vec<Standing>>,
    searches: u64,
    pub steps: u64,
    /// Whether time ran out before every piece had an array.
    pub is_late: bool,
}

impl<'a> Shrinker<'a> {
    pub fn new(job: &'a Job<'a>, clock: &'a Clock<'a>, pieces: &'a [Piece<'a>]) -> Result<Self> {
        let cancel = || job.observer.cancelled();
        let standing = |piece: &Piece<'_>| {
            let start = job.start.map_or(&[][..], |suite| &suite.rows);
            let start = start.iter().map(|row| cells_of(job.model, row));
            Ok(Standing {
                rows: Arc::new(piece.rows_among(job.model, start, &cancel)?),
                lower_bound: (piece.part.patterns).partition_point(|&at| at < job.kept),
            })
        };
        Ok(Self {
            job,
            clock,
            pieces,
            standings: Mutex::new(pieces.iter().map(standing).collect::<Result<_>>()?),
            searches: 0,
            steps: 0,
            is_late: false,
        })
    }

    fn standings(&self) -> MutexGuard<'_, Vec<Standing>> {
        (self.standings.lock()).unwrap_or_else(PoisonError::into_inner)
    }

    pub fn rows(&self) -> usize {
        self.standings().iter().map(|it| it.rows.len()).sum()
    }

    pub fn lower_bound(&self) -> usize {
        self.standings().iter().map(|it| it.lower_bound).sum()
    }

    /// The best complete suite so far.
    pub fn suite(&self) -> Vec<Row> {
        let standings = self.standings();
        restore(
            self.job.model,
            self.pieces,
            standings.iter().map(|it| &*it.rows),
        )
    }

    fn left(&self, share: f64) -> Budget {
        left_of(self.clock, self.steps, share)
    }

    /// Gives every piece a complete array and a bound.
    pub fn begin(&mut self) -> Result<()> {
        for piece in 0..self.pieces.len() {
            self.search(piece, Budget::NO_SEARCH)?;
        }
        self.is_late = self.clock.time_spent().is_some_and(|spent| spent >= 1.0);
        Ok(())
    }

    /// Spends up to this share of what is left of the budget.
    pub fn shrink(&mut self, share: f64) -> Result<()> {
        if self.pieces.len() == 1 {
            return self.search(0, self.left(share));
        }
        if self.searches == 0 {
            self.begin()?;
        }
        let mut turn_steps = FIRST_TURN_STEPS;
        loop {
            let claims = self
                .standings()
                .iter()
                .map(Standing::claim)
                .collect::<Vec<_>>();
            let mut open: Vec<usize> = (0..claims.len()).filter(|&at| claims[at] > 0.0).collect();
            // Small ones first: what they leave unspent goes to the larger.
            open.sort_by(|&left, &right| claims[left].total_cmp(&claims[right]));
            let takes_turns = self.left(share).is_endless() && open.len() > 1;
            let mut claimed = claims.iter().sum::<f64>() / share;
            let (steps_before, parts) = (self.steps, open.len());
            for piece in open {
                let target = self.clock.budget.target_rows;
                if self.job.observer.cancelled() || target.is_some_and(|it| self.rows() <= it) {
                    return Ok(());
                }
                let mut budget = self.left((claims[piece] / claimed).min(1.0));
                claimed -= claims[piece];
                if takes_turns {
                    budget.steps = Some(turn_steps);
                } else if budget.is_default()
                    && parts > FEW_PARTS
                    && self.pieces[piece].part.invalid.is_some()
                {
                    budget.steps = Some(DEFAULT_INVALID_STEPS / parts as u64);
                }
                self.search(piece, budget)?;
            }
            if !takes_turns || self.steps == steps_before {
                return Ok(());
            }
            turn_steps = turn_steps.saturating_mul(2);
        }
    }

    fn search(&mut self, piece: usize, mut budget: Budget) -> Result<()> {
        let problem = &self.pieces[piece].problem;
        let before = self.standings()[piece].clone();
        if problem.scopes.is_empty() {
            budget = Budget::NO_SEARCH;
        }
        let others = self.rows() - before.rows.len();
        let target = self.clock.budget.target_rows;
        let target = target.map(|rows| rows.saturating_sub(others));
        budget.target_rows = target.max(Some(before.lower_bound).filter(|&rows| rows > 0));
        let start = (before.rows.len() > 0)
            .then(|| Array::of(problem.layout().values(), before.rows.iter(), 0));
        let relay = Relay {
            shrinker: self,
            piece,
        };
        let options = self.job.options;
        let found = search(
            problem,
            start,
            &Clock::start(budget, &relay),
            options.seed.wrapping_add(self.searches << 32),
            thread_count(options.threads),
            &|rows| self.standings()[piece].rows.clone_from(rows),
        )?;
        self.is_late |= self.searches == 0 && found.stop == Stop::FirstArrayLate;
        self.searches += 1;
        self.steps += found.steps;
        self.standings()[piece] = Standing {
            rows: found.rows,
            lower_bound: found.lower_bound.max(before.lower_bound),
        };
        Ok(())
    }
}

/// This share of what is left of a budget after so many steps. A mere share of an endless budget
/// is the default one.
pub(super) fn left_of(clock: &Clock<'_>, steps: u64, share: f64) -> Budget {
    let budget = clock.budget;
    let time_share = share * (1.0 - clock.time_spent().unwrap_or(0.0)).max(0.0);
    let time = |limit: Duration| {
        Duration::try_from_secs_f64(limit.as_secs_f64() * time_share).unwrap_or(limit)
    };
    let steps = |limit: u64| {
        let left = limit.saturating_sub(steps);
        left.min((left as f64 * share) as u64)
    };
    Budget {
        cpu_time: budget.cpu_time.map(time),
        wall_time: budget.wall_time.map(time),
        steps: budget.steps.map(steps),
        unlimited: budget.unlimited && share >= 1.0,
        ..Budget::default()
    }
}

impl Piece<'_> {
    /// Those of these valid rows that belong to the part, with their hidden cells filled in.
    pub fn rows_among(
        &self,
        model: &Model,
        rows: impl Iterator<Item = Vec<Cell>>,
        cancel: Cancel<'_>,
    ) -> Result<BitMatrix> {
        let mut own = BitMatrix::new(0, self.problem.layout().values());
        let mut oracle = Oracle::new(&self.problem, cancel);
        for cells in rows {
            if cells.iter().copied().find(|cell| is_invalid(model, cell)) == self.part.invalid {
                let row = match self.problem.translate(&cells) {
                    Some(values) => oracle.row_with(&values)?,
                    None => None,
                };
                own.push(row.ok_or_else(|| Error::Internal("a checked row is invalid".into()))?);
            }
        }
        Ok(own)
    }
}

/// Tells the job's observer of one piece's search, in figures for the whole.
struct Relay<'a> {
    shrinker: &'a Shrinker<'a>,
    piece: usize,
}

impl Observer for Relay<'_> {
    fn progress(&self, progress: &Progress) {
        let Shrinker { job, clock, .. } = self.shrinker;
        let mut standings = self.shrinker.standings();
        let bound = &mut standings[self.piece].lower_bound;
        *bound = progress.lower_bound.max(*bound);
        let sizes = standings.iter().map(|standing| standing.rows.len());
        let rows: Option<usize> = sizes.map(|rows| (rows > 0).then_some(rows)).sum();
        let steps = self.shrinker.steps + progress.steps;
        let stepped = (clock.budget.steps).map(|limit| steps as f64 / limit.max(1) as f64);
        let spent = stepped.into_iter().chain(clock.time_spent());
        let own = progress.spent.filter(|_| !clock.budget.unlimited);
        let lower_bound = standings.iter().map(|it| it.lower_bound).sum();
        drop(standings);
        job.observer.progress(&Progress {
            rows,
            lower_bound,
            steps,
            spent: spent.reduce(f64::max).map(|it| it.min(1.0)).or(own),
        });
        if let Some(rows) = rows {
            (job.observer).offer(rows, &|| job.suite(&self.shrinker.suite()));
        }
    }

    fn cancelled(&self) -> bool {
        self.shrinker.job.observer.cancelled()
    }
}
