//! The first complete array: rounds of scanning for gaps and packing them into new rows.
//!
//! Where the gaps would be too many to list, random rows come first. The last round finds none,
//! which shows the array complete.

use rand::seq::SliceRandom;

use super::fill::fill_at_random;
use super::pack::Packer;
use crate::bits::{BLOCK_BITS, Bits};
use crate::cover::{Array, Risk, Scanner, Sink};
use crate::error::{Error, Result};
use crate::limits;
use crate::logic::{Cancel, Draft, Implications, Oracle, Problem, Scope};
use crate::random::Rng;
use crate::tune;

/// Random rows are added until no more than this many gaps are expected.
const EXPECTED_GAPS: f64 = 1e6;
/// One round lists no more gaps than this.
const MAX_GAPS: usize = 4_000_000;
/// Random rows that show how frequent each value is.
const SAMPLE_ROWS: usize = 128;
/// The usual work of settling one block of last values for one prefix.
const FOLD_WORK: f64 = 40.0;

/// A complete array, and the work of one scan of it.
pub(super) fn first_array(
    problem: &Problem,
    implications: &Implications,
    threads: usize,
    rng: &mut Rng,
    cancel: Cancel<'_>,
) -> Result<(Array, u64)> {
    let layout = problem.layout();
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    let mut add_random_rows = |array: &mut Array, count: usize, rng: &mut Rng| {
        while array.len() < count && !cancel() {
            draft.release();
            fill_at_random(layout, &mut draft, rng);
            array.push(draft.row());
        }
    };
    let mut sample = Array::new(layout.values(), SAMPLE_ROWS);
    let mut array = Array::new(layout.values(), 64);
    if problem
        .scopes
        .iter()
        .any(|scope| tuples_in(problem, scope) > EXPECTED_GAPS)
    {
        add_random_rows(&mut sample, SAMPLE_ROWS, rng);
        let counts = problem
            .scopes
            .iter()
            .map(|scope| random_rows_needed(problem, scope, &sample));
        let count = counts.max().unwrap_or(0);
        limits::check_rows(count as f64, layout.values())?;
        add_random_rows(&mut array, count, rng);
    }

    let mut oracles: Vec<_> = (0..threads).map(|_| Oracle::new(problem, cancel)).collect();
    let mut packer = Packer::new(problem);
    let mut patterns: Vec<_> = problem
        .patterns
        .iter()
        .filter(|pattern| !pattern.is_empty())
        .collect();
    patterns.sort_by_key(|pattern| std::cmp::Reverse(pattern.len()));
    for pattern in patterns {
        packer.place(pattern, &mut oracles[0], rng)?;
    }
    // The strongest scope goes first: its rows then cover much of the others.
    let mut scopes: Vec<&Scope> = problem.scopes.iter().collect();
    scopes.sort_by_key(|scope| std::cmp::Reverse(scope.strength));
    let mut skips_implied = scopes.iter().any(|scope| scope.strength == 2)
        && !implications.is_empty()
        && tune!("FI", 1.0) > 0.0;
    loop {
        let mut scan_work = 0;
        for scope in &scopes {
            let frequencies = if array.len() > sample.len() {
                &array
            } else {
                &sample
            };
            let mut scanner = Scanner::new(&problem.rules, frequencies, scope);
            if skips_implied {
                scanner = scanner.without_implied_pairs(implications);
            }
            let gaps = find_gaps(
                &scanner,
                &array,
                &mut oracles,
                scope.strength,
                cancel,
                &mut scan_work,
            )?;
            for gap in packing_order(problem, &gaps, scope.strength, rng) {
                if cancel() {
                    return Err(Error::Cancelled);
                }
                packer.place(
                    &gaps[gap as usize * scope.strength..][..scope.strength],
                    &mut oracles[0],
                    rng,
                )?;
                limits::check_rows((array.len() + packer.rows()) as f64, layout.values())?;
            }
            if tune!("V", 0.0) > 0.0 {
                eprintln!(
                    "first: {} rows, {} gaps, {} new rows, {:?}",
                    array.len(),
                    gaps.len() / scope.strength,
                    packer.rows(),
                    cpu_time::ProcessTime::now().as_duration()
                );
            }
        }
        if packer.rows() == 0 && !std::mem::take(&mut skips_implied) {
            // With nothing to cover there is still one row to give.
            add_random_rows(&mut array, 1, rng);
            return if array.len() == 0 {
                Err(Error::Cancelled)
            } else {
                Ok((array, scan_work))
            };
        }
        std::mem::replace(&mut packer, Packer::new(problem)).finish(&mut array, rng);
    }
}

/// About what a scan of a complete array costs, before one has been made.
pub(super) fn expected_scan_work(problem: &Problem) -> u64 {
    let of_scope = |scope: &Scope| {
        let sizes = scope
            .columns
            .iter()
            .map(|&column| problem.layout().size(column));
        FOLD_WORK
            * limits::tuple_count(sizes, scope.strength - 1)
            * scope.values.len().div_ceil(2 * BLOCK_BITS) as f64
    };
    problem.scopes.iter().map(of_scope).sum::<f64>() as u64
}

fn tuples_in(problem: &Problem, scope: &Scope) -> f64 {
    let sizes = scope
        .columns
        .iter()
        .map(|&column| problem.layout().size(column));
    limits::tuple_count(sizes, scope.strength)
}

/// How many random rows leave few enough gaps, or as many as still do more good than packed ones.
fn random_rows_needed(problem: &Problem, scope: &Scope, sample: &Array) -> usize {
    let layout = problem.layout();
    // A value that the sample lacks is beyond the reach of random rows.
    let values: Vec<u32> = scope
        .values
        .iter()
        .copied()
        .filter(|&value| sample.covers(&[value]))
        .collect();
    let risk = Risk::new(layout, sample, &values, scope.strength);
    let mut rows = 0;
    while risk.expected_gaps(rows) > tune!("EG", EXPECTED_GAPS) {
        let more = rows + 1 + rows / 32;
        if risk.expected_gaps(more) > tune!("ER", 0.985) * risk.expected_gaps(rows) && rows >= 32 {
            break;
        }
        rows = more;
    }
    rows
}

/// Possible tuples that no row holds, end to end; all of them unless they are too many.
fn find_gaps(
    scanner: &Scanner,
    array: &Array,
    oracles: &mut [Oracle<'_>],
    strength: usize,
    cancel: Cancel<'_>,
    work: &mut u64,
) -> Result<Vec<u32>> {
    let room = strength * MAX_GAPS / oracles.len();
    let sink = |oracle| Gaps {
        oracle,
        found: Vec::new(),
        room,
        cancel,
        error: None,
    };
    let mut sinks: Vec<_> = oracles.iter_mut().map(sink).collect();
    *work += scanner.scan(array, &mut sinks);
    let mut gaps = Vec::new();
    for mut sink in sinks {
        sink.error.map_or(Ok(()), Err)?;
        if gaps.is_empty() {
            gaps = sink.found;
        } else {
            gaps.append(&mut sink.found);
        }
    }
    if cancel() {
        Err(Error::Cancelled)
    } else {
        Ok(gaps)
    }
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
            (libm::log(size as f64 + tune!("PB", 0.25) * beyond as f64) * tune!("PQ", 16.0)) as u32
        })
        .collect();
    let key = |gap: &[u32]| match tune!("PO", 0.0) as u32 {
        0 | 3 => !gap.iter().map(|&value| demand[value as usize]).sum::<u32>(),
        1 | 4 => gap
            .iter()
            .map(|&value| rules.layout.column(value))
            .max()
            .unwrap_or(0),
        _ => 0,
    };
    let mut keyed: Vec<(u32, u32)> = gaps.chunks(strength).map(key).zip(0..).collect();
    if tune!("PO", 0.0) < 2.0 {
        keyed.shuffle(rng);
    }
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
