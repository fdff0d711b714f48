//! The long clauses that a change of one cell may break, arranged so that most need not be read.
//!
//! A clause is listed under each of its literals with two *blockers*: literals of other columns
//! that are likely to be true. Arithmetic gives a literal a clause for each value of another
//! column, of which only that of the row's value can be broken; such a *run* is searched, not read.

use super::formula::{Layout, Literal};
use super::pairs::Conflicts;
use crate::lists::Lists;

/// Fewer clauses are read as quickly as they are searched.
const SHORTEST_RUN: usize = 12;

/// The work of a look at two blockers.
const THREAT_WORK: u64 = 2;

#[derive(Clone, Copy, Debug)]
struct Threat {
    blockers: [Literal; 2],
    clause: u32,
}

/// Threats whose first blockers deny values of one column, in ascending order.
#[derive(Clone, Copy, Debug)]
struct Run {
    column: u32,
    length: u32,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Threats {
    /// By literal: its runs, and then the rest.
    threats: Lists<Threat>,
    /// By literal.
    runs: Lists<Run>,
}

impl Threats {
    /// Each clause names at least three columns.
    pub fn new(layout: &Layout, clauses: &Lists<Literal>, conflicts: &Conflicts) -> Self {
        let column = |literal: Literal| layout.column(literal.value());
        let likeliest = likeliest_literals(layout, clauses, conflicts);
        let occurrences = clauses.index_by(2 * layout.values(), |literal| literal.code() as usize);
        let literals =
            (0..layout.values() as u32).flat_map(|it| [Literal::is(it), Literal::is_not(it)]);
        let mut all = Self::default();
        let (mut threats, mut in_runs, mut rest, mut runs) = (vec![], vec![], vec![], vec![]);
        for (literal, clauses) in literals.zip(occurrences.iter()) {
            threats.clear();
            threats.extend(clauses.iter().map(|&clause| {
                let blockers = match likeliest[clause as usize] {
                    [own, first, second] | [first, own, second]
                        if column(own) == column(literal) =>
                    {
                        [first, second]
                    }
                    [first, second, _] => [first, second],
                };
                Threat { blockers, clause }
            }));
            let denied = |threat: &Threat| Some(threat.blockers[0]).filter(|it| it.is_negative());
            threats.sort_by_key(denied);
            for run in threats.chunk_by(|a, b| denied(a).map(column) == denied(b).map(column)) {
                match denied(&run[0]).map(column) {
                    Some(column) if run.len() >= SHORTEST_RUN => {
                        let length = run.len() as u32;
                        runs.push(Run { column, length });
                        in_runs.extend_from_slice(run);
                    }
                    _ => rest.extend_from_slice(run),
                }
            }
            in_runs.append(&mut rest);
            all.threats.push(&in_runs);
            all.runs.push(&runs);
            in_runs.clear();
            runs.clear();
        }
        all
    }

    /// The positions of the clauses with this literal.
    #[inline(always)]
    pub fn clauses_with(&self, literal: Literal) -> impl Iterator<Item = u32> {
        self.threats.get(literal.code()).iter().map(|it| it.clause)
    }

    /// What [`Self::all`] costs.
    #[inline(always)]
    pub fn work(&self, literal: Literal) -> u64 {
        let runs = self.runs.get(literal.code());
        let searched: usize = runs
            .iter()
            .map(|run| run.length as usize - SHORTEST_RUN)
            .sum();
        THREAT_WORK * (self.threats.get(literal.code()).len() - searched) as u64
    }

    /// Offers `accepts` those clauses with this literal that the other columns of a full row may
    /// not satisfy, until it refuses one. Returns whether it accepted all.
    #[inline(always)]
    pub fn all(
        &self,
        layout: &Layout,
        row: &[u64],
        literal: Literal,
        accepts: &mut impl FnMut(u32) -> bool,
    ) -> bool {
        let mut rest = self.threats.get(literal.code());
        let mut is_harmless = |threat: &Threat| {
            let [first, second] = threat.blockers;
            (first.holds(row) | second.holds(row)) || accepts(threat.clause)
        };
        if rest.len() >= SHORTEST_RUN {
            for &Run { column, length } in self.runs.get(literal.code()) {
                let (run, later) = rest.split_at(length as usize);
                let denial = Literal::is_not(layout.value_in(row, column));
                if !with_first_blocker(run, denial).iter().all(&mut is_harmless) {
                    return false;
                }
                rest = later;
            }
        }
        rest.iter().all(is_harmless)
    }
}

/// The part of a run that this denial blocks.
#[inline(always)]
fn with_first_blocker(run: &[Threat], denial: Literal) -> &[Threat] {
    let value_at = |at: usize| run.get(at).map(|threat| threat.blockers[0].value());
    let Some(guess) = denial.value().checked_sub(run[0].blockers[0].value()) else {
        return &[];
    };
    // A sum has one clause for each of consecutive values, and a search would miss the cache.
    let (guess, wanted) = ((guess as usize).min(run.len()), Some(denial.value()));
    let is_right = guess == 0
        || (value_at(guess - 1) < wanted && value_at(guess).is_none_or(|it| Some(it) >= wanted));
    let start = if is_right {
        guess
    } else {
        run.partition_point(|threat| threat.blockers[0] < denial)
    };
    let length = (start..run.len())
        .take_while(|&at| value_at(at) == wanted)
        .count();
    &run[start..start + length]
}

/// For each clause, its three literals of different columns that are likeliest to be true: denials
/// within large columns, and then values with few conflicts.
fn likeliest_literals(
    layout: &Layout,
    clauses: &Lists<Literal>,
    conflicts: &Conflicts,
) -> Vec<[Literal; 3]> {
    let mut rivals = vec![None; layout.values()];
    let mut doubt = |literal: Literal| {
        let value = literal.value();
        if literal.is_negative() {
            return -(layout.size(layout.column(value)) as i64);
        }
        let counts = conflicts
            .words_of(value)
            .map(|(_, bits)| i64::from(bits.count_ones()));
        *rivals[value as usize].get_or_insert_with(|| counts.sum())
    };
    let mut ranked = Vec::new();
    let likeliest = clauses.iter().map(|clause| {
        ranked.clear();
        ranked.extend(layout.runs(clause).map(|run| (doubt(run[0]), run[0])));
        ranked.sort_unstable();
        [ranked[0].1, ranked[1].1, ranked[2].1]
    });
    likeliest.collect()
}
