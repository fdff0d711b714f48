//! Columns of values, and clauses over them.

use std::hash::BuildHasher;
use std::ops::Range;

use rustc_hash::{FxBuildHasher, FxHashMap};

use crate::bits::{Bits, set_of};
use crate::lists::Lists;

/// Numbers the values of all columns consecutively.
#[derive(Clone, Debug)]
pub(crate) struct Layout {
    starts: Vec<u32>,
    column_of: Vec<u32>,
}

impl Layout {
    pub fn new(sizes: impl IntoIterator<Item = usize>) -> Self {
        let mut layout = Self {
            starts: vec![0],
            column_of: Vec::new(),
        };
        for size in sizes {
            layout.push(size);
        }
        layout
    }

    /// Adds a column and returns it.
    pub fn push(&mut self, size: usize) -> u32 {
        let column = self.columns() as u32;
        self.column_of.resize(self.values() + size, column);
        self.starts.push(self.values() as u32);
        column
    }

    pub fn columns(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn values(&self) -> usize {
        self.column_of.len()
    }

    #[inline(always)]
    pub fn column(&self, value: u32) -> u32 {
        self.column_of[value as usize]
    }

    #[inline(always)]
    pub fn range(&self, column: u32) -> Range<u32> {
        self.starts[column as usize]..self.starts[column as usize + 1]
    }

    #[inline(always)]
    pub fn size(&self, column: u32) -> usize {
        self.range(column).len()
    }

    /// The number of a column's value at this position.
    pub fn value(&self, column: usize, position: u32) -> u32 {
        self.starts[column] + position
    }

    /// The position of a value within its column.
    pub fn position(&self, value: u32) -> u32 {
        value - self.starts[self.column(value) as usize]
    }

    /// The other value of a two-valued column.
    #[inline(always)]
    pub fn opposite(&self, value: u32) -> Option<u32> {
        let range = self.range(self.column(value));
        (range.len() == 2).then(|| 2 * range.start + 1 - value)
    }

    /// The value that a full row has in a column.
    #[inline(always)]
    pub fn value_in(&self, row: &[u64], column: u32) -> u32 {
        row.first_in(self.range(column))
            .expect("a full row has a value in every column")
    }

    /// The values of these columns.
    pub fn values_of<'a>(&'a self, columns: &'a [u32]) -> impl Iterator<Item = u32> + 'a {
        columns.iter().flat_map(|&column| self.range(column))
    }

    /// Brings a clause to its normal form, or returns `false` if every row satisfies it.
    ///
    /// In normal form the literals are sorted, and a column has either positive literals or one
    /// negative one. A two-valued column never has a negative one.
    pub fn normalize(&self, clause: &mut Vec<Literal>) -> bool {
        clause.sort_unstable();
        clause.dedup();
        let (mut read, mut write) = (0, 0);
        while read < clause.len() {
            let range = self.range(self.column(clause[read].value()));
            let rest = &clause[read..];
            let run = &rest[..rest.partition_point(|literal| literal.value() < range.end)];
            let length = run.len();
            let excluded = match run.iter().find(|literal| literal.is_negative()) {
                Some(&negative) => {
                    let value = negative.value();
                    let admits = |other: &Literal| {
                        *other != negative && (other.is_negative() || other.value() == value)
                    };
                    if run.iter().any(admits) {
                        return false;
                    }
                    Some(value)
                }
                None if length == range.len() => return false,
                None if length + 1 == range.len() => {
                    let present = (range.start..).zip(run);
                    let before = present.take_while(|(value, literal)| literal.value() == *value);
                    Some(range.start + before.count() as u32)
                }
                None => None,
            };
            match excluded {
                Some(_) if range.len() == 1 => {}
                Some(value) => {
                    clause[write] = self.excluding(value);
                    write += 1;
                }
                None => {
                    clause.copy_within(read..read + length, write);
                    write += length;
                }
            }
            read += length;
        }
        clause.truncate(write);
        true
    }

    /// The literal, in normal form, that a row lacks this value.
    pub fn excluding(&self, value: u32) -> Literal {
        self.opposite(value)
            .map_or(Literal::is_not(value), Literal::is)
    }

    /// The literals that a clause in normal form has on a column.
    #[inline]
    pub fn literals_on<'a>(&self, column: u32, clause: &'a [Literal]) -> &'a [Literal] {
        let range = self.range(column);
        let rest = &clause[clause.partition_point(|literal| literal.value() < range.start)..];
        &rest[..rest.partition_point(|literal| literal.value() < range.end)]
    }

    /// Ascending values, column by column.
    pub fn by_column<'a>(&self, values: &'a [u32]) -> impl Iterator<Item = &'a [u32]> {
        values.chunk_by(|&left, &right| self.column(left) == self.column(right))
    }

    /// The literals of a clause in normal form, column by column.
    pub fn runs<'a>(&'a self, clause: &'a [Literal]) -> impl Iterator<Item = &'a [Literal]> {
        clause.chunk_by(|left, right| self.column(left.value()) == self.column(right.value()))
    }

    /// The values that make all of one column's literals false.
    #[inline]
    pub fn falsifiers<'a>(&self, run: &'a [Literal]) -> impl Iterator<Item = u32> + use<'a> {
        let first = run[0];
        let candidates = if first.is_negative() {
            first.value()..first.value() + 1
        } else {
            self.range(self.column(first.value()))
        };
        let mut literals = run.iter().peekable();
        candidates.filter(move |&value| literals.next_if_eq(&&Literal::is(value)).is_none())
    }

    /// The one value that makes a literal false, if there is just one.
    pub fn falsifier(&self, literal: Literal) -> Option<u32> {
        if literal.is_negative() {
            Some(literal.value())
        } else {
            self.opposite(literal.value())
        }
    }
}

/// That a row holds a value, or that it does not.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Literal(u32);

impl Literal {
    #[inline(always)]
    pub fn is(value: u32) -> Self {
        Self(value << 1)
    }

    #[inline(always)]
    pub fn is_not(value: u32) -> Self {
        Self(value << 1 | 1)
    }

    #[inline(always)]
    pub fn value(self) -> u32 {
        self.0 >> 1
    }

    #[inline(always)]
    pub fn is_negative(self) -> bool {
        self.0 & 1 == 1
    }

    /// The same about another value.
    pub fn with(self, value: u32) -> Self {
        Self(value << 1 | self.0 & 1)
    }

    /// A dense number, below twice the number of values.
    #[inline(always)]
    pub fn code(self) -> u32 {
        self.0
    }

    #[inline(always)]
    pub fn holds(self, row: &[u64]) -> bool {
        row.has(self.value()) != self.is_negative()
    }
}

/// A list of clauses that drops repeats.
#[derive(Default)]
pub(super) struct DistinctClauses {
    pub clauses: Lists<Literal>,
    /// The position of the first clause with each hash.
    by_hash: FxHashMap<u64, u32>,
}

impl DistinctClauses {
    pub fn push(&mut self, clause: &[Literal]) {
        let next = self.clauses.len() as u32;
        let alike = *(self.by_hash.entry(FxBuildHasher.hash_one(clause))).or_insert(next);
        if alike == next || self.clauses.get(alike) != clause {
            self.clauses.push(clause);
        }
    }
}

/// A row is valid if it has one value in each column and a true literal in each clause.
#[derive(Clone, Debug)]
pub(crate) struct Formula {
    pub layout: Layout,
    /// Each in normal form.
    pub clauses: Lists<Literal>,
}

impl Formula {
    /// The set of the columns that some clause names.
    pub fn named_columns(&self) -> Vec<u64> {
        let literals = self.clauses.iter().flatten();
        let columns = literals.map(|literal| self.layout.column(literal.value()));
        set_of(self.layout.columns(), columns)
    }

    /// For each column, a label that it shares with exactly those that clauses link it to.
    pub fn components(&self) -> Vec<u32> {
        fn root(parents: &mut [u32], mut column: u32) -> u32 {
            while parents[column as usize] != column {
                let above = parents[parents[column as usize] as usize];
                parents[column as usize] = above;
                column = above;
            }
            column
        }
        let columns = 0..self.layout.columns() as u32;
        let mut parents: Vec<u32> = columns.clone().collect();
        for pair in self.clauses.iter().flat_map(|clause| clause.windows(2)) {
            let [left, right] = [pair[0], pair[1]]
                .map(|literal| root(&mut parents, self.layout.column(literal.value())));
            parents[left.max(right) as usize] = left.min(right);
        }
        columns.map(|column| root(&mut parents, column)).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn normal_form_keeps_the_meaning_of_every_clause() {
        let layout = Layout::new([1, 2, 4]);
        for choice in 0u32..1 << 14 {
            let written: Vec<_> = (0..14)
                .filter(|code| choice >> code & 1 == 1)
                .map(Literal)
                .collect();
            let mut normal = written.clone();
            let binds = layout.normalize(&mut normal);
            for (second, third) in (1..3).flat_map(|a| (3..7).map(move |b| (a, b))) {
                let row = set_of(7, [0, second, third]);
                let holds = |clause: &[Literal]| clause.iter().any(|literal| literal.holds(&row));
                assert_eq!(holds(&written), !binds || holds(&normal), "{written:?}");
            }
        }
    }
}
