//! The orbits of a group on tuples. Rows closed under the group cover all of an orbit or none.
//!
//! A tuple is numbered by the rank of its set of columns, then by its symbols as digits.

use super::Shape;
use super::groups::Permutation;
use super::subsets::{self, Ranks};

pub(super) struct Orbits {
    pub shape: Shape,
    /// The orbit of each tuple.
    pub of_tuple: Vec<u32>,
    /// For each column, the sets that hold it, with the column's place value in each.
    pub sets_of_column: Vec<Vec<(u32, u32)>>,
    /// The columns of all sets, one set after another.
    sets: Vec<usize>,
    /// All tuples, orbit by orbit, and where each orbit starts.
    members: Vec<u32>,
    starts: Vec<usize>,
}

impl Orbits {
    /// The number of tuples, saturating.
    pub fn tuples(shape: Shape) -> usize {
        subsets::binomial(shape.columns, shape.strength).saturating_mul(shape.tuples_per_set())
    }

    /// The work of one operation on the tables: the larger they are, the further from the cache.
    pub fn price(shape: Shape) -> u64 {
        match Self::tuples(shape) {
            ..500_000 => 1,
            _ => 2,
        }
    }

    /// The operations that [`Orbits::new`] takes.
    pub fn cost(shape: Shape, generators: usize) -> usize {
        let sets = subsets::binomial(shape.columns, shape.strength);
        (generators + 1) * (6 * Self::tuples(shape) + 20 * shape.strength * sets)
    }

    pub fn new(shape: Shape, generators: &[Permutation]) -> Self {
        let mut sets = Vec::new();
        let mut sets_of_column = vec![Vec::new(); shape.columns];
        subsets::for_each(shape.columns, shape.strength, |set| {
            let rank = (sets.len() / shape.strength) as u32;
            for (place, &column) in set.iter().enumerate() {
                sets_of_column[column].push((rank, shape.values.pow(place as u32) as u32));
            }
            sets.extend_from_slice(set);
        });
        let images: Vec<_> = generators
            .iter()
            .map(|generator| tuple_images(shape, &sets, generator))
            .collect();
        let mut of_tuple = vec![u32::MAX; Self::tuples(shape)];
        let mut members = Vec::with_capacity(of_tuple.len());
        let mut starts = vec![0];
        for first in 0..of_tuple.len() {
            if of_tuple[first] != u32::MAX {
                continue;
            }
            let orbit = starts.len() as u32 - 1;
            let mut next = members.len();
            of_tuple[first] = orbit;
            members.push(first as u32);
            while let Some(&tuple) = members.get(next) {
                next += 1;
                for image in images.iter().map(|images| images[tuple as usize]) {
                    if std::mem::replace(&mut of_tuple[image as usize], orbit) == u32::MAX {
                        members.push(image);
                    }
                }
            }
            starts.push(members.len());
        }
        Self {
            shape,
            of_tuple,
            sets_of_column,
            sets,
            members,
            starts,
        }
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    pub fn members(&self, orbit: usize) -> &[u32] {
        &self.members[self.starts[orbit]..self.starts[orbit + 1]]
    }

    /// The columns and symbols of a tuple.
    #[inline]
    pub fn cells(&self, tuple: u32) -> impl Iterator<Item = (usize, u32)> {
        let (per_set, values) = (self.shape.tuples_per_set() as u32, self.shape.values as u32);
        let mut digits = tuple % per_set;
        let set =
            &self.sets[(tuple / per_set) as usize * self.shape.strength..][..self.shape.strength];
        set.iter().map(move |&column| {
            let symbol = digits % values;
            digits /= values;
            (column, symbol)
        })
    }

    /// The tuple that `row` holds on each set.
    pub fn tuples_of(&self, row: &[u32]) -> Vec<u32> {
        let values = self.shape.values as u32;
        let tuple = |(set, rank): (&[usize], u32)| {
            set.iter()
                .rev()
                .fold(rank, |n, &column| n * values + row[column])
        };
        self.sets
            .chunks_exact(self.shape.strength)
            .zip(0..)
            .map(tuple)
            .collect()
    }
}

/// The image of every tuple under a permutation of the points.
fn tuple_images(shape: Shape, sets: &[usize], generator: &Permutation) -> Vec<u32> {
    let Shape {
        strength,
        columns,
        values,
    } = shape;
    let ranks = Ranks::new(columns, strength);
    let column_images: Vec<_> = generator
        .iter()
        .step_by(values)
        .map(|point| point / values)
        .collect();
    let symbol_images: Vec<_> = generator
        .iter()
        .map(|point| (point % values) as u32)
        .collect();
    let mut images = Vec::with_capacity(Orbits::tuples(shape));
    let mut target = Vec::new();
    for set in sets.chunks_exact(strength) {
        target.clear();
        target.extend(set.iter().map(|&column| column_images[column]));
        target.sort_unstable();
        let start = images.len();
        images.push((ranks.rank(&target) * shape.tuples_per_set()) as u32);
        // Each column multiplies the images so far by its symbols.
        for &column in set {
            let place = target.partition_point(|&other| other < column_images[column]);
            let place_value = values.pow(place as u32) as u32;
            let known = images.len() - start;
            images.resize(start + known * values, 0);
            for symbol in (0..values).rev() {
                let term = symbol_images[column * values + symbol] * place_value;
                for index in start..start + known {
                    images[index + symbol * known] = images[index] + term;
                }
            }
        }
    }
    images
}
