//! The derivation bound.
//!
//! The rows that hold a prefix of a tuple must cover, among themselves, all its possible
//! completions. Values that exclude each other split those rows into parts that share none, so the
//! bounds of the parts add up. With two values left to choose, the rows of a part hold a pairwise
//! array on any columns that are free of each other there, and that has a known least size.

use super::groups::GroupFinder;
use super::{MAX_KEPT, Proof};
use crate::bits::{Bits, set_of};
use crate::cover::Array;
use crate::logic::{Problem, Rules, Scope, Tuple};
use crate::search::construct::binary_pair_rows;

/// How many of the largest groups get a turn at making the first split.
const FIRST_SPLITS: usize = 6;
/// The work of one search for free columns; the bound grows only with their logarithm.
const MAX_FREE_WORK: u64 = 1_000_000;

/// The rows that hold one prefix.
struct Part {
    /// The values that may follow the prefix.
    possible: Vec<u64>,
    /// The values of its split that are still to be bounded.
    pending: Vec<u32>,
    /// The sum over those that have been.
    rows: usize,
}

enum Stage {
    /// One descent that splits by columns alone.
    Columns,
    Grouping(GroupFinder),
    /// The position of the group that makes the first split of the next descent.
    Groups(usize),
}

/// Depth-first descents through the prefixes of one scope, a part at each step.
pub(super) struct Derivation<'a> {
    rules: &'a Rules,
    scope: &'a Scope,
    wanted: Vec<u64>,
    /// Sets of values that exclude each other, the largest first.
    groups: Vec<Vec<u32>>,
    stage: Option<Stage>,
    /// One for the prefix and for each shorter one.
    parts: Vec<Part>,
    prefix: Tuple,
    /// The full tuples that the descent has reached: a clique.
    leaves: Vec<Tuple>,
    work: u64,
}

impl<'a> Derivation<'a> {
    pub fn new(problem: &'a Problem, scope: &'a Scope) -> Self {
        Self {
            rules: &problem.rules,
            scope,
            wanted: set_of(problem.layout().values(), scope.values.iter().copied()),
            groups: Vec::new(),
            stage: None,
            parts: Vec::new(),
            prefix: Tuple::new(),
            leaves: Vec::new(),
            work: 0,
        }
    }

    /// Takes a step and returns its work, unless none is left.
    pub fn step(&mut self, complete: &Array, proof: &mut Proof) -> Option<u64> {
        self.work = 60;
        match self.parts.last_mut().map(|part| part.pending.pop()) {
            None => self.prepare()?,
            Some(None) => self.close_part(complete, proof),
            Some(Some(value)) => {
                self.prefix.push(value);
                let possible = self.followers(complete, &self.prefix.clone());
                let group = self.widest_group(&possible);
                self.open_part(possible, group);
            }
        }
        Some(self.work)
    }

    /// Works towards the next descent, if there is one.
    fn prepare(&mut self) -> Option<()> {
        let rules = self.rules;
        match &mut self.stage {
            None => {
                let columns = rules.layout.by_column(&self.scope.values);
                self.groups = columns.map(<[u32]>::to_vec).collect();
                self.sort_groups();
                self.stage = Some(Stage::Columns);
                self.descend(0)?;
            }
            Some(Stage::Columns) => {
                let finder = GroupFinder::new(rules, &self.scope.values, &mut self.work);
                self.stage = Some(Stage::Grouping(finder));
            }
            Some(Stage::Grouping(finder)) => {
                if let Some(group) = finder.next(rules, &self.wanted, &mut self.work) {
                    let column = rules.layout.column(group[0]);
                    if group.iter().any(|&it| rules.layout.column(it) != column) {
                        self.groups.push(group);
                    }
                } else {
                    self.sort_groups();
                    self.stage = Some(Stage::Groups(0));
                }
            }
            Some(Stage::Groups(FIRST_SPLITS)) => return None,
            Some(Stage::Groups(next)) => {
                let first = std::mem::replace(next, *next + 1);
                self.descend(first)?;
            }
        }
        Some(())
    }

    fn sort_groups(&mut self) {
        let rules = self.rules;
        self.groups.sort_by_key(|group| {
            let constrained = rules.is_constrained(rules.layout.column(group[0]));
            (std::cmp::Reverse(group.len()), constrained)
        });
        self.work += 50 * self.groups.len() as u64;
    }

    fn descend(&mut self, group: usize) -> Option<()> {
        (group < self.groups.len()).then(|| self.open_part(self.wanted.clone(), group))
    }

    fn open_part(&mut self, possible: Vec<u64>, group: usize) {
        let members = self.groups[group].iter().copied();
        let mut pending: Vec<u32> = members.filter(|&value| possible.has(value)).collect();
        let mut rows = 0;
        if self.prefix.len() + 1 == self.scope.strength {
            rows = pending.len();
            let room = MAX_KEPT.saturating_sub(self.leaves.len());
            let leaf = |last| self.prefix.iter().copied().chain([last]).collect();
            self.leaves.extend(pending.drain(..).take(room).map(leaf));
            self.work += 20 * rows as u64;
        }
        self.parts.push(Part {
            possible,
            pending,
            rows,
        });
    }

    fn close_part(&mut self, complete: &Array, proof: &mut Proof) {
        let Some(part) = self.parts.pop() else {
            return;
        };
        let mut rows = part.rows;
        if self.prefix.len() + 2 == self.scope.strength {
            rows = self.pairwise_rows(complete, &part);
        }
        self.prefix.pop();
        if let Some(parent) = self.parts.last_mut() {
            parent.rows += rows;
        } else {
            proof.raise(rows);
            proof.offer(self.leaves.len(), std::mem::take(&mut self.leaves));
        }
    }

    /// The wanted values, other than its own, that some valid row holds together with a prefix.
    fn followers(&mut self, complete: &Array, prefix: &[u32]) -> Vec<u64> {
        let mut values = self.wanted.clone();
        let pass = 10 + values.len() as u64 / 2;
        if let [only] = *prefix {
            values.take_all(self.rules.conflicts.of(only));
        } else {
            values.fill(0);
            for slot in complete.slots_with(prefix) {
                values.add_all(complete.row(slot));
                self.work += pass;
            }
            values.keep_common(&self.wanted);
        }
        prefix.iter().for_each(|&value| values.take(value));
        self.work += 3 * pass + (4 * prefix.len() * complete.blocks()) as u64;
        values
    }

    /// The position of the group with the most possible values.
    fn widest_group(&mut self, possible: &[u64]) -> usize {
        let (mut widest, mut most) = (0, 0);
        for (position, group) in self.groups.iter().enumerate() {
            if group.len() <= most {
                break;
            }
            self.work += 2 + group.len() as u64;
            let count = group.iter().filter(|&&value| possible.has(value)).count();
            if count > most {
                (widest, most) = (position, count);
            }
        }
        widest
    }

    /// The bound of a part with two values left to choose, raised by what free columns need.
    fn pairwise_rows(&mut self, complete: &Array, part: &Part) -> usize {
        let mut rows = part.rows;
        if rows >= 4 && binary_pair_rows(self.scope.columns.len()) > rows {
            let columns = self.free_columns(complete, part, 2);
            if columns >= 2 {
                rows = rows.max(binary_pair_rows(columns));
            }
        }
        // With v * v rows they would form an orthogonal array, which has at most v + 1 columns.
        let side = rows.isqrt();
        if side > 2 && side * side == rows && self.free_columns(complete, part, side) > side + 1 {
            rows += 1;
        }
        rows
    }

    /// A number of columns with `size` values each, any two of which can follow the prefix.
    fn free_columns(&mut self, complete: &Array, part: &Part, size: usize) -> usize {
        let rules = self.rules;
        let limit = self.work + MAX_FREE_WORK;
        let mut open = part.possible.clone();
        let open_values = |open: &[u64], column| -> Tuple {
            let values = rules.layout.range(column).filter(|&value| open.has(value));
            values.take(size).collect()
        };
        let (mut tied, free): (Vec<u32>, Vec<u32>) = (self.scope.columns.iter())
            .filter(|&&column| open_values(&open, column).len() == size)
            .partition(|&&column| rules.is_constrained(column));
        self.work += 15 * self.scope.columns.len() as u64;
        tied.truncate(MAX_FREE_WORK as usize / (2 * size * open.len()));
        self.work += (tied.len() * size * open.len()) as u64;
        tied.sort_by_cached_key(|&column| {
            let conflicts = |&value| rules.conflicts.of(value).size();
            let values = open_values(&open, column);
            values.iter().map(conflicts).sum::<usize>()
        });
        let mut count = free.len();
        for column in tied {
            let values = open_values(&open, column);
            if values.len() == size && self.work < limit {
                count += 1;
                for value in values {
                    let longer: Tuple = self.prefix.iter().copied().chain([value]).collect();
                    open.keep_common(&self.followers(complete, &longer));
                }
            }
        }
        count
    }
}
