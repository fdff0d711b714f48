//! Which sets of vectors are linearly independent.

use super::MAX_SEARCHED_STRENGTH;
use super::subsets::{Ranks, Walk, binomial};
use crate::field::Field;

/// A vector of GF(q)^t, padded with zeros.
pub(super) type Vector = [usize; MAX_SEARCHED_STRENGTH];

/// A vector for each column.
#[derive(Clone)]
pub(super) struct Block<'a> {
    pub field: &'a Field,
    pub dimension: usize,
    pub vectors: Vec<Vector>,
}

impl Block<'_> {
    /// The work that [`Block::judge_sets`] takes.
    pub fn cost(dimension: usize, end: usize) -> usize {
        dimension * (3 * binomial(end - 1, dimension - 1) + 25 * binomial(end - 1, dimension - 2))
    }

    fn vector(&self, column: usize) -> &[usize] {
        &self.vectors[column][..self.dimension]
    }

    /// Tells `record` the rank of each set below `end` that holds `column`, and if it is independent.
    pub fn judge_sets(
        &self,
        ranks: &Ranks,
        column: usize,
        end: usize,
        mut record: impl FnMut(usize, bool),
    ) {
        let forms = Forms::all(self.dimension).restrict(self.field, self.vector(column));
        self.descend(
            ranks,
            Walk::new(self.dimension, column, end),
            &forms,
            &mut record,
        );
    }

    /// Sets with a common start share its elimination, so a set costs one dot product.
    fn descend(
        &self,
        ranks: &Ranks,
        walk: Walk,
        forms: &Forms,
        record: &mut impl FnMut(usize, bool),
    ) {
        if walk.missing == 1 {
            let form = forms.first().unwrap_or_default();
            walk.branch(ranks, |member, set| {
                record(set.rank, self.field.dot(&form, self.vector(member)) != 0);
            });
        } else {
            walk.branch(ranks, |member, rest| {
                self.descend(
                    ranks,
                    rest,
                    &forms.restrict(self.field, self.vector(member)),
                    record,
                );
            });
        }
    }

    /// The form that vanishes on the vectors of t - 1 columns, if they are independent.
    pub fn hyperplane(&self, columns: impl Iterator<Item = usize>) -> Option<Vector> {
        let restrict = |forms: Forms, column| forms.restrict(self.field, self.vector(column));
        columns.fold(Forms::all(self.dimension), restrict).first()
    }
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

    fn first(&self) -> Option<Vector> {
        (self.count > 0).then(|| self.form(0))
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
