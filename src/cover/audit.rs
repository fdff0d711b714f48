//! The full scan that makes it safe for a fold to skip tuples.

use super::fold::Fold;
use super::{Array, Scanner, Sink, Tracking};
use crate::bits::{BitMatrix, Bits, set_of};
use crate::lists::Lists;
use crate::logic::{Cancel, Layout, Scope, Tuple};

/// One audit reports no more tuples than this. The next finds the rest.
const MAX_SUSPECTS: usize = 1 << 20;
/// How many of the rows that hold a gap are searched for a stronger gap.
const WITNESSES_ASKED: usize = 8;

/// What an audit found.
pub(super) struct Findings {
    pub complete: bool,
    /// Skipped tuples that should be tracked. If the books had no gap but the array has, these
    /// include one.
    pub suspects: Vec<Lists<u32>>,
    pub work: u64,
}

#[derive(Clone)]
pub(super) struct Auditor {
    scope: Scope,
    values: Vec<u64>,
    skips_implied: bool,
    /// Made at the first audit, with [`Self::weak_values`] of the witness.
    prepared: Option<(Scanner, BitMatrix)>,
}

impl Auditor {
    pub fn new(layout: &Layout, scope: &Scope, skips_implied: bool) -> Self {
        Self {
            scope: scope.clone(),
            values: set_of(layout.values(), scope.values.iter().copied()),
            skips_implied,
            prepared: None,
        }
    }

    /// Whether this is a tuple of the scope.
    pub fn includes(&self, tuple: &[u32]) -> bool {
        tuple.len() == self.scope.strength && tuple.iter().all(|&value| self.values.has(value))
    }

    /// For each slot, the values for which its row holds a stronger one.
    fn weak_values(&self, tracking: Tracking<'_>, array: &Array) -> BitMatrix {
        let mut weak = BitMatrix::new(
            if self.skips_implied { array.slots() } else { 0 },
            array.values(),
        );
        for slot in 0..weak.len() as u32 {
            tracking
                .implications
                .add_weaker(array.row(slot).common(&self.values), weak.set_mut(slot));
        }
        weak
    }

    pub fn audit(
        &mut self,
        tracking: Tracking<'_>,
        array: &Array,
        fold: &Fold,
        threads: usize,
        stop: Cancel<'_>,
    ) -> Findings {
        let prepared = self.prepared.take().unwrap_or_else(|| {
            let mut scanner = Scanner::new(&tracking.problem.rules, array, &self.scope);
            scanner.level = tracking.level;
            (scanner, self.weak_values(tracking, tracking.witness))
        });
        let weak = self.weak_values(tracking, array);
        let evidence = Evidence {
            fold,
            witness: tracking.witness,
            weak_in_witness: &prepared.1,
            weak: &weak,
            room: MAX_SUSPECTS / threads,
            stop,
        };
        let findings = if self.skips_implied {
            evidence.scan::<true>(&prepared.0, array, threads)
        } else {
            evidence.scan::<false>(&prepared.0, array, threads)
        };
        self.prepared = Some(prepared);
        findings
    }
}

struct Evidence<'a> {
    fold: &'a Fold,
    witness: &'a Array,
    weak_in_witness: &'a BitMatrix,
    weak: &'a BitMatrix,
    room: usize,
    stop: Cancel<'a>,
}

impl Evidence<'_> {
    fn scan<const IMPLIED: bool>(
        &self,
        scanner: &Scanner,
        array: &Array,
        threads: usize,
    ) -> Findings {
        let sink = |_| Suspects::<IMPLIED> {
            evidence: self,
            found: Lists::default(),
            found_gap: false,
            first_gap: None,
            work: 0,
        };
        let mut sinks: Vec<_> = (0..threads).map(sink).collect();
        let work =
            scanner.scan(array, &mut sinks) + sinks.iter().map(|sink| sink.work).sum::<u64>();
        let first_gap = sinks.iter().find_map(|sink| sink.first_gap.clone());
        if let Some(gap) = &first_gap
            && !sinks.iter().any(|sink| sink.found_gap)
            && !self.fold.tracks(gap)
        {
            // Every gap seemed to follow from another.
            sinks[0].found.push(gap);
        }
        Findings {
            complete: first_gap.is_none(),
            suspects: sinks.into_iter().map(|sink| sink.found).collect(),
            work,
        }
    }
}

struct Suspects<'a, const IMPLIED: bool> {
    evidence: &'a Evidence<'a>,
    found: Lists<u32>,
    /// Whether `found` holds a gap.
    found_gap: bool,
    first_gap: Option<Tuple>,
    work: u64,
}

fn has_weak_value(weak: &[u64], tuple: &[u32]) -> bool {
    tuple.iter().any(|&value| weak.has(value))
}

impl<const IMPLIED: bool> Sink for Suspects<'_, IMPLIED> {
    // Tuples are skipped on a guess that the search itself undermines, so it pays to look for those
    // that are one step from being gaps as well.
    const WANTS_SOLE: bool = true;

    fn gap(&mut self, tuple: &[u32]) {
        let Evidence {
            fold,
            witness,
            weak_in_witness,
            ..
        } = self.evidence;
        self.work += 10 + 3 * witness.blocks() as u64;
        let mut witnesses = witness.slots_with(tuple).take(WITNESSES_ASKED).peekable();
        if witnesses.peek().is_none() {
            return;
        }
        self.first_gap
            .get_or_insert_with(|| Tuple::from_slice(tuple));
        // A witness with a stronger value shows a stronger tuple, which must be a gap too.
        let implied =
            IMPLIED && witnesses.any(|slot| has_weak_value(weak_in_witness.set(slot), tuple));
        if !implied && !fold.tracks(tuple) {
            self.found.push(tuple);
            self.found_gap = true;
        }
    }

    #[inline(always)]
    fn sole(&mut self, tuple: &[u32], slot: u32) {
        let Evidence {
            fold, weak, room, ..
        } = self.evidence;
        if !(IMPLIED && has_weak_value(weak.set(slot), tuple))
            && self.found.len() < *room / 2
            && !fold.tracks(tuple)
        {
            self.found.push(tuple);
        }
    }

    fn is_possible(&mut self, prefix: &[u32]) -> bool {
        self.evidence.witness.covers(prefix)
    }

    fn is_done(&mut self) -> bool {
        (self.found_gap && self.found.len() >= self.evidence.room) || (self.evidence.stop)()
    }
}
