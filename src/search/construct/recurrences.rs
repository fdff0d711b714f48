//! Hash families whose blocks are linear recurrences.
//!
//! A polynomial f of degree t gives column i the vector x^i modulo f. Multiplying by x shifts the
//! columns and keeps independence, so only the sets that hold column 0 need a look. Among such
//! families are those from maximal sequences (Raaphorst, Moura and Stevens; Tzanakis and others).

use super::Shape;
use super::effort::Effort;
use super::independence::{Block, Vector};
use super::subsets::{Ranks, binomial};
use crate::field::{Field, digits};

const MAX_POLYNOMIALS: usize = 8_000;

/// Polynomials, and the sets that the block of each leaves uncovered.
pub(super) struct Pool<'a> {
    shape: Shape,
    field: &'a Field,
    entries: Vec<Entry>,
}

struct Entry {
    /// x^t modulo the polynomial.
    tail: Vector,
    /// Whether 1 is a root. The block then holds the constant rows.
    has_constant_rows: bool,
    /// A bit for each set that holds column 0.
    dependent: Vec<u64>,
}

impl<'a> Pool<'a> {
    /// As many polynomials as the work allows, in a scattered order.
    pub fn new(shape: Shape, field: &'a Field, effort: &mut Effort) -> Self {
        let Shape {
            strength,
            columns,
            values,
        } = shape;
        let ranks = Ranks::new(columns, strength);
        let words = binomial(columns - 1, strength - 1).div_ceil(64);
        let count = shape.tuples_per_set();
        let stride = effort.pick(count / values) * values + 1;
        let mut pool = Self {
            shape,
            field,
            entries: Vec::new(),
        };
        for number in (0..count.min(MAX_POLYNOMIALS)).map(|index| index * stride) {
            if !effort.remains() {
                break;
            }
            let mut tail = Vector::default();
            for (x, digit) in tail.iter_mut().zip(digits(number, values, strength)) {
                *x = digit;
            }
            if tail[0] == 0 {
                continue;
            }
            let has_constant_rows = tail.iter().fold(0, |sum, &x| field.add(sum, x)) == 1;
            let mut entry = Entry {
                tail,
                has_constant_rows,
                dependent: vec![0; words],
            };
            let mut set = 0;
            pool.block(&entry)
                .judge_sets(&ranks, 0, columns, |_, independent| {
                    entry.dependent[set / 64] |= u64::from(!independent) << (set % 64);
                    set += 1;
                });
            effort.spend(Block::cost(strength, columns) + 50 * columns);
            pool.entries.push(entry);
        }
        pool
    }

    fn block(&self, entry: &Entry) -> Block<'a> {
        let (field, dimension) = (self.field, self.shape.strength);
        let times_x = |power: &Vector| {
            let mut next = Vector::default();
            next[1..dimension].copy_from_slice(&power[..dimension - 1]);
            for (x, &y) in next.iter_mut().zip(&entry.tail) {
                *x = field.add(*x, field.mul(power[dimension - 1], y));
            }
            Some(next)
        };
        let one = std::array::from_fn(|i| usize::from(i == 0));
        let mut vectors: Vec<_> = std::iter::successors(Some(one), times_x)
            .take(self.shape.columns)
            .collect();
        if entry.has_constant_rows {
            // A change of basis: the value at 1 takes the place of the constant term.
            for vector in &mut vectors {
                vector[0] = 1;
            }
        }
        Block {
            field,
            dimension,
            vectors,
        }
    }

    /// Blocks that together cover every set, if swapping one at a time finds some.
    pub fn cover(
        &self,
        blocks: usize,
        with_constant_rows: bool,
        effort: &mut Effort,
    ) -> Option<Vec<Block<'a>>> {
        let entries: Vec<_> = self
            .entries
            .iter()
            .filter(|entry| entry.has_constant_rows || !with_constant_rows)
            .collect();
        if entries.len() < blocks {
            return None;
        }
        let mut chosen = Vec::new();
        for step in 0..entries.len() * blocks * blocks {
            if !effort.remains() {
                break;
            }
            // A choice that has had time to settle makes way for a fresh one.
            if step % (2 * blocks) == 0 {
                chosen = (0..blocks)
                    .map(|_| entries[effort.pick(entries.len())])
                    .collect();
            }
            chosen.rotate_left(1);
            let open_in = |word: usize| {
                (
                    word,
                    chosen[1..]
                        .iter()
                        .fold(u64::MAX, |open, entry| open & entry.dependent[word]),
                )
            };
            let words = chosen[0].dependent.len();
            let open: Vec<_> = (0..words)
                .map(open_in)
                .filter(|&(_, open)| open != 0)
                .collect();
            let (mut fewest, mut looks) = (u32::MAX, 0);
            for &entry in &entries {
                let gaps = open.iter().try_fold(0, |gaps, &(word, open)| {
                    looks += 1;
                    Some(gaps + (open & entry.dependent[word]).count_ones())
                        .filter(|&gaps| gaps < fewest)
                });
                if let Some(gaps) = gaps {
                    (fewest, chosen[0]) = (gaps, entry);
                }
            }
            effort.spend(2 * words * blocks + 4 * looks + 20 * entries.len());
            if fewest == 0 {
                return Some(chosen.into_iter().map(|entry| self.block(entry)).collect());
            }
        }
        None
    }
}
