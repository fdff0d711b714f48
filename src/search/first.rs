//! Completing an array: rounds of scanning for gaps and packing them into new rows.
//!
//! The scan goes from rare tuples to common ones, and a round ends when it has listed enough gaps.
//! The free cells of the new rows are filled at random, which covers most common tuples before the
//! scan reaches them. A last scan from the start finds no gap, which shows the array complete.

use rand::seq::SliceRandom;
use rustc_hash::FxHashSet;

use super::pack::Packer;
use crate::bits::{BLOCK_BITS, BitMatrix, Bits};
use crate::cover::{Array, Scanner, Sink};
use crate::error::{Error, Result};
use crate::limits;
use crate::logic::fill::fill_at_random;
use crate::logic::{Cancel, Draft, Implications, Oracle, Problem, Scope, Tuple};
use crate::random::Rng;

/// A round lists this many gaps. More give slightly fewer rows, in more time.
const ROUND_GAPS: usize = 400_000;
/// A long array gets longer rounds, so that they stay few.
const ROUND_GAPS_PER_ROW: usize = 100;
/// Random rows that show how frequent each value is.
const SAMPLE_ROWS: usize = 64;
/// How much a conflict with another column's value adds to the size of a value's column, when
/// gaps are put in order.
const CONFLICT_WEIGHT: f64 = 0.25;
/// The usual work of settling one block of last values for one prefix.
const FOLD_WORK: f64 = 40.0;

/// These valid rows with as many more as make them complete, and the work of one scan of them.
pub(super) fn completed(
    problem: &Problem,
    implications: &Implications,
    rows: BitMatrix,
    threads: usize,
    rng: &mut Rng,
    cancel: Cancel<'_>,
) -> Result<(Array, u64)> {
    let mut builder = Builder {
        problem,
        array: Array::with_rows(problem.layout().values(), rows, 64),
        packer: Packer::new(problem),
        oracles: (0..threads).map(|_| Oracle::new(problem, cancel)).collect(),
        rng,
        cancel,
    };
    builder.pack_patterns()?;
    // The strongest scope goes first: its rows then cover much of the others.
    let mut scopes: Vec<&Scope> = problem.scopes.iter().collect();
    scopes.sort_by_key(|scope| std::cmp::Reverse(scope.strength));
    if builder.array.len() == 0 {
        let sample = sample(problem, builder.rng);
        for scope in &scopes {
            let scanner = Scanner::new(&problem.rules, &sample, scope);
            builder.cover(&scanner.without_implied_pairs(implications), scope)?;
        }
    }
    loop {
        builder.finish_rows();
        let (rows, mut work) = (builder.array.len(), 0);
        for scope in &scopes {
            work += builder.cover(&Scanner::new(&problem.rules, &builder.array, scope), scope)?;
        }
        if builder.array.len() + builder.packer.rows() == rows {
            // With nothing to cover there is still one row to give.
            add_random_rows(problem, &mut builder.array, 1, builder.rng);
            return Ok((builder.array, work));
        }
    }
}

/// Rows that show which values are rare, if the order of the scan matters.
fn sample(problem: &Problem, rng: &mut Rng) -> Array {
    let mut sample = Array::new(problem.layout().values(), SAMPLE_ROWS);
    let needs_rounds = |scope| tuples_in(problem, scope, 0) > ROUND_GAPS as f64;
    if problem.scopes.iter().any(needs_rounds) {
        add_random_rows(problem, &mut sample, SAMPLE_ROWS, rng);
    }
    sample
}

fn add_random_rows(problem: &Problem, array: &mut Array, count: usize, rng: &mut Rng) {
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    while array.len() < count {
        draft.release();
        fill_at_random(problem.layout(), &mut draft, rng);
        array.push(draft.row());
    }
}

struct Builder<'a, 'b> {
    problem: &'a Problem,
    /// The finished rows.
    array: Array,
    /// The rows that still have free cells.
    packer: Packer<'a>,
    /// One for each thread.
    oracles: Vec<Oracle<'a>>,
    rng: &'b mut Rng,
    cancel: Cancel<'a>,
}

impl Builder<'_, '_> {
    fn pack_patterns(&mut self) -> Result<()> {
        let mut patterns: Vec<_> = self
            .problem
            .patterns
            .iter()
            .filter(|pattern| !pattern.is_empty() && !self.array.covers(pattern))
            .collect();
        patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.len()));
        // Those with the columns of the longest, such as whole seed rows, cannot share a row.
        let layout = self.problem.layout();
        let shape =
            |tuple: &Tuple| -> Tuple { tuple.iter().map(|&it| layout.column(it)).collect() };
        let longest = patterns.first().map(|pattern| shape(pattern));
        let (alike, others): (Vec<_>, Vec<_>) = patterns
            .into_iter()
            .partition(|it| Some(shape(it)) == longest);
        let mut seen = FxHashSet::default();
        for pattern in alike.into_iter().filter(|&it| seen.insert(it)) {
            self.packer.open_row(pattern, &mut self.oracles[0])?;
            self.check()?;
        }
        others
            .into_iter()
            .try_for_each(|pattern| self.pack(pattern))
    }

    fn pack(&mut self, tuple: &[u32]) -> Result<()> {
        self.packer.place(tuple, &mut self.oracles[0], self.rng)?;
        self.check()
    }

    /// Whether the packing may go on.
    fn check(&self) -> Result<()> {
        if (self.cancel)() {
            return Err(Error::Cancelled);
        }
        limits::check_rows(
            (self.array.len() + self.packer.rows()) as f64,
            self.array.values(),
        )
    }

    /// Packs all gaps of a scope, and leaves the last round's rows open. Returns the scan's work.
    fn cover(&mut self, scanner: &Scanner, scope: &Scope) -> Result<u64> {
        let mut place = 0;
        loop {
            match self.pack_gaps(scanner, place, scope.strength)? {
                (work, None) => return Ok(work),
                (_, Some(next)) => place = next,
            }
            self.finish_rows();
        }
    }

    /// Packs one round of gaps. Returns what [`Scanner::scan_from`] does.
    fn pack_gaps(
        &mut self,
        scanner: &Scanner,
        place: usize,
        strength: usize,
    ) -> Result<(u64, Option<usize>)> {
        let count = ROUND_GAPS.max(ROUND_GAPS_PER_ROW * self.array.len());
        let (room, cancel) = (strength * count.div_ceil(self.oracles.len()), self.cancel);
        let sink = |oracle| Gaps {
            oracle,
            found: Vec::new(),
            room,
            cancel,
            error: None,
        };
        let mut sinks: Vec<_> = self.oracles.iter_mut().map(sink).collect();
        let end = scanner.scan_from(place, &self.array, &mut sinks);
        let mut gaps = Vec::new();
        for mut sink in sinks {
            sink.error.map_or(Ok(()), Err)?;
            gaps.append(&mut sink.found);
        }
        if cancel() {
            return Err(Error::Cancelled);
        }
        for gap in packing_order(self.problem, &gaps, strength, self.rng) {
            self.pack(&gaps[gap as usize * strength..][..strength])?;
        }

        Ok(end)
    }

    fn finish_rows(&mut self) {
        std::mem::replace(&mut self.packer, Packer::new(self.problem))
            .finish(&mut self.array, self.rng);
    }
}

/// About what a scan of a complete array costs, before one has been made.
pub(super) fn expected_scan_work(problem: &Problem) -> u64 {
    let of_scope = |scope: &Scope| {
        let blocks = scope.values.len().div_ceil(2 * BLOCK_BITS);
        FOLD_WORK * tuples_in(problem, scope, 1) * blocks as f64
    };
    problem.scopes.iter().map(of_scope).sum::<f64>() as u64
}

/// The tuples of a scope that are this many values short of its strength, rules aside.
fn tuples_in(problem: &Problem, scope: &Scope, short: usize) -> f64 {
    let sizes = scope.columns.iter().map(|&it| problem.layout().size(it));
    limits::tuple_count(sizes, scope.strength - short)
}

/// The positions of the gaps, those that are hardest to fit first.
fn packing_order(
    problem: &Problem,
    gaps: &[u32],
    strength: usize,
    rng: &mut Rng,
) -> impl Iterator<Item = u32> + use<> {
    let rules = &problem.rules;
    let demand: Vec<u32> = (0..rules.layout.values() as u32)
        .map(|value| {
            let size = rules.layout.size(rules.layout.column(value));
            let beyond = rules.conflicts.of(value).size() + 1 - size;
            (libm::log(size as f64 + CONFLICT_WEIGHT * beyond as f64) * 16.0) as u32
        })
        .collect();
    let key = |gap: &[u32]| !gap.iter().map(|&value| demand[value as usize]).sum::<u32>();
    let mut keyed: Vec<(u32, u32)> = gaps.chunks(strength).map(key).zip(0..).collect();
    keyed.shuffle(rng);
    keyed.sort_by_key(|&(key, _)| key);
    keyed.into_iter().map(|(_, position)| position)
}

struct Gaps<'a, 'b> {
    oracle: &'a mut Oracle<'b>,
    found: Vec<u32>,
    room: usize,
    cancel: Cancel<'a>,
    error: Option<Error>,
}

impl Sink for Gaps<'_, '_> {
    const WANTS_SOLE: bool = false;

    fn gap(&mut self, tuple: &[u32]) {
        if self.found.len() < self.room && self.is_possible(tuple) {
            self.found.extend_from_slice(tuple);
        }
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.oracle.allows(prefix).unwrap_or_else(|error| {
            self.error = Some(error);
            false
        })
    }

    fn is_done(&mut self) -> bool {
        self.found.len() >= self.room || (self.cancel)()
    }
}
