//! Covering perfect hash families, by tabu search.
//!
//! Each of n blocks gives every column a vector of GF(q)^t, and stands for the q^t rows of dot
//! products with those vectors. A block covers a set of columns whose vectors are independent.
//! Blocks that agree in their first d coordinates have q^d rows in common (Sherwood, Martirosyan
//! and Colbourn for d = 1; Colbourn and Lanus for more).

use super::effort::Effort;
use super::field::{self, Field, digits};
use super::subsets::{Ranks, binomial};
use super::{Best, MAX_SEARCHED_STRENGTH, Rows, Shape, direct};

const MAX_BLOCKS: usize = u32::BITS as usize;
const MAX_SETS: usize = 20_000_000;
/// A move tries at most this many vectors for a cell.
const MAX_VECTORS: usize = 400;

type Vector = [usize; MAX_SEARCHED_STRENGTH];

/// Offers ever smaller families until one is not found.
pub(super) fn offer(best: &mut Best, effort: &mut Effort) {
    let Shape {
        strength,
        columns,
        values,
    } = best.shape;
    let sets = binomial(columns, strength);
    if strength < 3 || values < 3 || sets > MAX_SETS {
        return;
    }
    // A larger field wastes symbols, but may need a block less.
    for (order, percent) in field::orders_from(values).zip([80, 100]) {
        let shape = best.shape.with_values(order);
        if shape.tuples_per_set() >= best.below {
            return;
        }
        let field = Field::new(order);
        effort.share(percent, |effort| {
            let mut failed_blocks = 0;
            for shared in layouts(shape) {
                let size = layout_size(shape, &shared);
                let blocks = shared.len();
                if blocks == failed_blocks || direct::fused_size(size, order, values) >= best.below
                {
                    continue;
                }
                if effort.left() / 10 < (sets * shared.len()) as u64 || !effort.remains() {
                    return;
                }
                let mut family = Family::random(shape, &field, shared, effort);
                if effort.share(70, |effort| family.solve(effort)) {
                    direct::offer_fused(best, order, size, || family.rows());
                } else if family.shared[1] > 1 {
                    // Sharing that much may be harder than doing with one block less.
                    failed_blocks = blocks;
                } else {
                    return;
                }
            }
        });
    }
}

/// The rows of a family whose blocks share these numbers of coordinates with the first.
fn layout_size(shape: Shape, shared: &[usize]) -> usize {
    let block = shape.tuples_per_set();
    block
        + shared[1..]
            .iter()
            .map(|&d| block - shape.values.pow(d as u32))
            .sum::<usize>()
}

/// The numbers of shared coordinates worth trying, from the most rows to the fewest.
fn layouts(shape: Shape) -> Vec<Vec<usize>> {
    let Shape {
        strength,
        columns,
        values,
    } = shape;
    let space = shape.tuples_per_set() as f64;
    let independent: f64 = (0..strength as u32)
        .map(|i| (space - values.pow(i) as f64) / (space - 1.0))
        .product();
    // Weigh the sets that a random family misses against the bits that the search may choose.
    let bits_per_block = (columns * (shape.tuples_per_set() / values).ilog2() as usize) as f64;
    let mut missed = binomial(columns, strength) as f64 * (1.0 - independent);
    let mut layouts = Vec::new();
    for blocks in 2..=MAX_BLOCKS {
        missed *= 1.0 - independent;
        let load = missed / (bits_per_block * blocks as f64);
        if load > 1.5 {
            continue;
        }
        let mut shared = vec![1; blocks];
        let mut ladder = vec![vec![0; blocks], shared.clone()];
        for depth in 2..strength {
            shared[0] = depth;
            for block in 1..blocks {
                shared[block] = depth;
                ladder.push(shared.clone());
            }
        }
        let easy = load < 0.03;
        if easy && !layouts.is_empty() {
            ladder.truncate(2);
        }
        layouts.splice(0..0, ladder);
        if easy {
            break;
        }
    }
    layouts
}

/// A basis of the linear forms that vanish on the vectors seen so far.
#[derive(Clone, Copy)]
struct Forms {
    basis: [[u16; MAX_SEARCHED_STRENGTH]; MAX_SEARCHED_STRENGTH],
    count: usize,
}

impl Forms {
    fn all(dimension: usize) -> Self {
        let basis = std::array::from_fn(|i| std::array::from_fn(|j| u16::from(i == j)));
        Self {
            basis,
            count: dimension,
        }
    }

    fn form(&self, index: usize) -> Vector {
        self.basis[index].map(usize::from)
    }

    /// Keeps the forms that vanish on `vector`, or none if it depends on the earlier ones.
    fn restrict(mut self, field: &Field, vector: &[usize]) -> Self {
        let mut images = Vector::default();
        for (index, image) in images[..self.count].iter_mut().enumerate() {
            *image = field.dot(&self.form(index), vector);
        }
        let Some(pivot) = images[..self.count].iter().rposition(|&image| image != 0) else {
            self.count = 0;
            return self;
        };
        let (form, scale) = (self.form(pivot), field.neg(images[pivot]));
        for (other, &image) in self.basis[..pivot].iter_mut().zip(&images) {
            for (x, &y) in other[..vector.len()].iter_mut().zip(&form) {
                *x = field.add(field.mul(scale, usize::from(*x)), field.mul(image, y)) as u16;
            }
        }
        self.count -= 1;
        self.basis[pivot] = self.basis[self.count];
        self
    }
}

struct Family<'a> {
    shape: Shape,
    field: &'a Field,
    /// For each block, how many leading coordinates are common and never change.
    shared: Vec<usize>,
    /// By block, then column.
    vectors: Vec<Vec<Vector>>,
    ranks: Ranks,
    /// For each set of columns, a bit for each block that covers it.
    covering: Vec<u32>,
    /// The sets that no block covers.
    gaps: Vec<usize>,
}

/// A walk over the sets that hold one column.
#[derive(Clone, Copy)]
struct Walk {
    column: usize,
    /// How many other members are still to choose, downwards from below `end`.
    missing: usize,
    end: usize,
    /// What the members chosen so far add to the rank.
    rank: usize,
}

impl Walk {
    fn new(shape: Shape, column: usize) -> Self {
        Self {
            column,
            missing: shape.strength - 1,
            end: shape.columns,
            rank: 0,
        }
    }

    /// Calls `visit` with each next member and the walk that follows from it.
    #[inline(always)]
    fn branch(self, ranks: &Ranks, mut visit: impl FnMut(usize, Self)) {
        let Self {
            column,
            missing,
            end,
            rank,
        } = self;
        let next = |end, rank| Self {
            column,
            missing: missing - 1,
            end,
            rank,
        };
        // The column takes its place in the rank when the walk passes it, or at the end.
        let passed = rank
            + if end > column {
                ranks.term(missing, column)
            } else {
                0
            };
        for member in missing - 1..end.min(column) {
            visit(
                member,
                next(member, passed + ranks.term(missing - 1, member)),
            );
        }
        let last = if missing == 1 { column } else { 0 };
        for member in missing.max(column + 1)..end {
            visit(
                member,
                next(member, rank + last + ranks.term(missing, member)),
            );
        }
    }
}

impl<'a> Family<'a> {
    fn random(shape: Shape, field: &'a Field, shared: Vec<usize>, effort: &mut Effort) -> Self {
        let order = field.order;
        let mut vector = |column: usize, shared: usize| {
            // The common coordinates are spread evenly, along translates of a parabola.
            let mut vector = Vector::default();
            let mut offsets = digits(column / order, order, shape.strength);
            vector[..2].copy_from_slice(&[1, column % order]);
            let mut power = vector[1];
            for x in &mut vector[2..shape.strength] {
                power = field.mul(power, column % order);
                *x = field.add(power, offsets.next().unwrap_or(0));
            }
            vector[shared.max(1)..shape.strength].fill_with(|| effort.pick(order));
            vector
        };
        let vectors = shared
            .iter()
            .map(|&d| (0..shape.columns).map(|c| vector(c, d)).collect())
            .collect();
        let mut family = Self {
            shape,
            field,
            shared,
            vectors,
            ranks: Ranks::new(shape.columns, shape.strength),
            covering: vec![0; binomial(shape.columns, shape.strength)],
            gaps: Vec::new(),
        };
        for block in 0..family.shared.len() {
            for column in shape.strength - 1..shape.columns {
                if effort.remains() {
                    family.update(block, column, column + 1, effort);
                }
            }
        }
        family.gaps = (0..family.covering.len())
            .filter(|&set| family.covering[set] == 0)
            .collect();
        family
    }

    /// Works out which sets `block` covers, among those that hold `column` and lie below `end`.
    fn update(&mut self, block: usize, column: usize, end: usize, effort: &mut Effort) {
        let strength = self.shape.strength;
        let forms =
            Forms::all(strength).restrict(self.field, &self.vectors[block][column][..strength]);
        let (mut covering, mut gaps) = (
            std::mem::take(&mut self.covering),
            std::mem::take(&mut self.gaps),
        );
        let walk = Walk {
            end,
            ..Walk::new(self.shape, column)
        };
        self.judge_sets(block, walk, &forms, &mut |set, covered| {
            let old = covering[set];
            covering[set] = old & !(1 << block) | u32::from(covered) << block;
            if covering[set] == 0 && old != 0 {
                gaps.push(set);
            }
        });
        gaps.retain(|&set| covering[set] == 0);
        (self.covering, self.gaps) = (covering, gaps);
        let (sets, prefixes) = (
            binomial(end - 1, strength - 1),
            binomial(end - 1, strength - 2),
        );
        effort.spend(strength * (2 * sets + 20 * prefixes) + self.gaps.len());
    }

    fn judge_sets(
        &self,
        block: usize,
        walk: Walk,
        forms: &Forms,
        record: &mut impl FnMut(usize, bool),
    ) {
        let vector = |member: usize| &self.vectors[block][member][..self.shape.strength];
        if walk.missing == 1 {
            let form = if forms.count == 0 {
                Vector::default()
            } else {
                forms.form(0)
            };
            walk.branch(&self.ranks, |member, set| {
                record(set.rank, self.field.dot(&form, vector(member)) != 0);
            });
        } else {
            walk.branch(&self.ranks, |member, rest| {
                self.judge_sets(
                    block,
                    rest,
                    &forms.restrict(self.field, vector(member)),
                    record,
                );
            });
        }
    }

    /// Lists the sets of a walk that at most one block covers.
    fn fragile_sets(&self, walk: Walk, found: &mut Vec<usize>) {
        if walk.missing > 1 {
            return walk.branch(&self.ranks, |_, rest| self.fragile_sets(rest, found));
        }
        walk.branch(&self.ranks, |_, set| {
            let blocks = self.covering[set.rank];
            if blocks & blocks.wrapping_sub(1) == 0 {
                found.push(set.rank);
            }
        });
    }

    /// The best other vector for a cell, and by how much it changes the number of gaps.
    fn best_vector(
        &self,
        block: usize,
        column: usize,
        fragile: &[usize],
        effort: &mut Effort,
    ) -> Option<(isize, Vector)> {
        let strength = self.shape.strength;
        let vectors = &self.vectors[block];
        // A set that depends on this block is covered unless the vector lies in a hyperplane.
        let hyperplanes: Vec<_> = fragile
            .iter()
            .filter(|&&set| self.covering[set] & !(1 << block) == 0)
            .filter_map(|&set| {
                let members = self.ranks.set(set);
                let others = members[..strength]
                    .iter()
                    .filter(|&&member| member != column);
                let restrict = |forms: Forms, &member: &usize| {
                    forms.restrict(self.field, &vectors[member][..strength])
                };
                let forms = others.fold(Forms::all(strength), restrict);
                (forms.count > 0).then(|| forms.form(0))
            })
            .collect();
        let mut products = 0;
        let mut misses = |vector: &Vector, most: usize| {
            let holds = |plane: &&Vector| {
                products += 1;
                self.field.dot(*plane, &vector[..strength]) == 0
            };
            hyperplanes.iter().filter(holds).take(most).count()
        };
        let current = vectors[column];
        let now = misses(&current, usize::MAX);
        let (order, fixed) = (self.field.order, self.shared[block]);
        let choices = order.pow((strength - fixed) as u32);
        // A stride coprime to the number of choices visits them in a scattered order.
        let (start, stride) = (
            effort.pick(choices),
            effort.pick(choices / order) * order + 1,
        );
        let (mut fewest, mut chosen) = (usize::MAX, None);
        let tries = choices.min(MAX_VECTORS);
        for index in 0..tries {
            let mut vector = current;
            for (x, digit) in vector[fixed..].iter_mut().zip(digits(
                start + index * stride,
                order,
                strength - fixed,
            )) {
                *x = digit;
            }
            if vector != current && vector.iter().find(|&&x| x != 0) == Some(&1) {
                let count = misses(&vector, fewest);
                if count < fewest {
                    (fewest, chosen) = (count, Some(vector));
                }
            }
        }
        effort.spend(
            strength * (2 * products + 6 * tries + 12 * strength * hyperplanes.len())
                + 2 * fragile.len(),
        );
        chosen.map(|vector| (fewest as isize - now as isize, vector))
    }

    /// Changes one vector of an uncovered set at a time. False if the work runs out.
    fn solve(&mut self, effort: &mut Effort) -> bool {
        let Shape {
            strength, columns, ..
        } = self.shape;
        let mut tabu_until = vec![vec![0; columns]; self.shared.len()];
        let mut fragile = Vec::new();
        let (mut step, mut fewest, mut improved) = (0, usize::MAX, 0);
        while !self.gaps.is_empty() {
            step += 1;
            if self.gaps.len() < fewest {
                (fewest, improved) = (self.gaps.len(), step);
            }
            // A search stuck far from its goal leaves its work to the other methods.
            if !effort.remains() || (step - improved) * fewest * fewest > 20_000 * columns {
                return false;
            }
            let set = self.ranks.set(self.gaps[effort.pick(self.gaps.len())]);
            let mut moves = Vec::new();
            for &column in &set[..strength] {
                fragile.clear();
                self.fragile_sets(Walk::new(self.shape, column), &mut fragile);
                effort.spend(3 * binomial(columns - 1, strength - 1));
                for block in
                    (0..self.shared.len()).filter(|&block| tabu_until[block][column] < step)
                {
                    if let Some((change, vector)) =
                        self.best_vector(block, column, &fragile, effort)
                    {
                        moves.push((change, effort.pick(1 << 16), block, column, vector));
                    }
                }
                if moves.iter().any(|&(change, ..)| change < 0) {
                    break;
                }
            }
            if let Some((_, _, block, column, vector)) = moves.into_iter().min() {
                self.vectors[block][column] = vector;
                self.update(block, column, columns, effort);
                tabu_until[block][column] = step + 1 + effort.pick(3);
            }
        }
        true
    }

    fn rows(&self) -> Rows {
        let block_rows = |(block, vectors): (usize, &Vec<Vector>)| {
            let common = if block == 0 {
                0
            } else {
                self.field.order.pow(self.shared[block] as u32)
            };
            self.field.span(vectors, self.shape.strength, common)
        };
        self.vectors
            .iter()
            .enumerate()
            .flat_map(block_rows)
            .collect()
    }
}
