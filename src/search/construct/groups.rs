//! Groups that permute columns and symbols.
//!
//! A point is a symbol in a column, numbered `column * values + symbol`.

use rustc_hash::FxHashSet;

use super::effort::Effort;
use super::{Rows, Shape};
use crate::field::{self, Field};

/// The image of each number.
pub(super) type Permutation = Vec<usize>;

/// A transitive action on the first few numbers.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Action {
    /// Rotations of this many numbers.
    Cyclic(usize),
    /// The maps x -> ax + b of a field, with a from a subgroup of order `multipliers`.
    Affine { field: usize, multipliers: usize },
    /// PGL(2, q) on the projective line.
    Projective { field: usize },
}

impl Action {
    /// The actions on `degree` numbers.
    fn all(degree: usize) -> Vec<Self> {
        let mut actions = vec![Self::Cyclic(degree)];
        if degree > 2 && field::is_order(degree) {
            let least = if field::least_factor(degree) == degree {
                2
            } else {
                1
            };
            let orders = (least..degree).filter(|&order| (degree - 1).is_multiple_of(order));
            actions.extend(orders.map(|multipliers| Self::Affine {
                field: degree,
                multipliers,
            }));
        }
        if degree > 3 && field::is_order(degree - 1) {
            actions.push(Self::Projective { field: degree - 1 });
        }
        actions
    }

    pub fn degree(self) -> usize {
        match self {
            Self::Cyclic(degree) | Self::Affine { field: degree, .. } => degree,
            Self::Projective { field } => field + 1,
        }
    }

    fn order(self) -> usize {
        match self {
            Self::Cyclic(degree) => degree,
            Self::Affine { field, multipliers } => field * multipliers,
            Self::Projective { field } => (field + 1) * field * (field - 1),
        }
    }

    fn generators(self) -> Vec<Permutation> {
        match self {
            Self::Cyclic(1) => Vec::new(),
            Self::Cyclic(degree) => vec![(1..degree).chain([0]).collect()],
            Self::Affine {
                field: order,
                multipliers,
            } => {
                let field = Field::new(order);
                let map = |a, b| (0..order).map(|x| field.add(field.mul(a, x), b)).collect();
                let scaling =
                    (multipliers > 1).then(|| map(field.power((order - 1) / multipliers), 0));
                field.basis().map(|b| map(1, b)).chain(scaling).collect()
            }
            Self::Projective { field: order } => {
                let field = Field::new(order);
                let mut generators = Self::Affine {
                    field: order,
                    multipliers: order - 1,
                }
                .generators();
                for generator in &mut generators {
                    generator.push(order);
                }
                let inverse = |x| (0..order).find(|&y| field.mul(x, y) == 1).unwrap_or(order);
                generators.push((0..order).map(inverse).chain([0]).collect());
                generators
            }
        }
    }
}

/// An action on columns times an action on symbols.
#[derive(Clone, Copy, Debug)]
pub(super) struct Group {
    /// The array that it acts on, which may have more columns than were asked for.
    pub shape: Shape,
    /// Acts on each of `cycles` runs of columns; the remaining columns stay in place.
    pub on_columns: Action,
    pub cycles: usize,
    /// Acts on the last symbols; the first stay in place.
    pub on_symbols: Action,
    /// A rotation of the columns also rotates this many last symbols of the remaining columns.
    pub twist: usize,
}

impl Group {
    /// The groups for `shape` and for shapes with a few more columns.
    pub fn all(shape: Shape) -> Vec<Self> {
        let Shape {
            columns, values, ..
        } = shape;
        let most_fixed = if shape.strength == 2 {
            (values / 3).max(2)
        } else {
            2
        };
        let mut symbol_actions = vec![Action::Cyclic(1)];
        symbol_actions
            .extend((values.saturating_sub(most_fixed).max(2)..=values).flat_map(Action::all));
        let mut groups = Vec::new();
        for length in 1..=columns + 4 + columns / 8 {
            for still in 0..=if length == 1 { 0 } else { 2 } {
                let cycles = (columns - still).div_ceil(length);
                let width = cycles * length + still;
                let spare = if cycles == 1 {
                    4 + columns / 8
                } else {
                    1 + columns / 12
                };
                if width > columns + spare || (width > columns && still > 0) {
                    continue;
                }
                let shape = shape.with_columns(width);
                for on_columns in Action::all(length) {
                    let group = |on_symbols, twist| Self {
                        shape,
                        on_columns,
                        cycles,
                        on_symbols,
                        twist,
                    };
                    groups.extend(
                        symbol_actions
                            .iter()
                            .map(|&on_symbols| group(on_symbols, 1)),
                    );
                    if still > 0 && on_columns == Action::Cyclic(length) {
                        for twist in [values - 1, values]
                            .into_iter()
                            .filter(|&n| n > 1 && length.is_multiple_of(n))
                        {
                            groups.extend(
                                [1, twist].map(|degree| group(Action::Cyclic(degree), twist)),
                            );
                        }
                    }
                }
            }
        }
        groups
    }

    pub fn order(&self) -> usize {
        self.on_columns.order() * self.on_symbols.order()
    }

    /// How many symbols no element moves, if it moves any.
    pub fn fixed_symbols(&self) -> usize {
        match self.on_symbols.degree() {
            1 => 0,
            moved => self.shape.values - moved,
        }
    }

    /// Permutations of the points.
    pub fn generators(&self) -> Vec<Permutation> {
        let Shape {
            columns, values, ..
        } = self.shape;
        let points =
            || (0..columns).flat_map(|column| (0..values).map(move |symbol| (column, symbol)));
        let (length, fixed) = (self.on_columns.degree(), self.fixed_symbols());
        let untwisted = values - self.twist;
        let move_columns = |map: Permutation| {
            let image = |(column, symbol): (usize, usize)| {
                if column < length * self.cycles {
                    (column - column % length + map[column % length]) * values + symbol
                } else if symbol < untwisted {
                    column * values + symbol
                } else {
                    column * values + untwisted + (symbol - untwisted + 1) % self.twist
                }
            };
            points().map(image).collect()
        };
        let move_symbols = |map: Permutation| {
            let image =
                |symbol: usize| symbol.checked_sub(fixed).map_or(symbol, |i| fixed + map[i]);
            points()
                .map(|(column, symbol)| column * values + image(symbol))
                .collect()
        };
        let on_columns = self.on_columns.generators().into_iter().map(move_columns);
        on_columns
            .chain(self.on_symbols.generators().into_iter().map(move_symbols))
            .collect()
    }
}

/// `first`, then `second`.
pub(super) fn compose(first: &Permutation, second: &Permutation) -> Permutation {
    first.iter().map(|&point| second[point]).collect()
}

/// The points that repeating `element` takes `start` to, `start` first.
pub(super) fn cycle(element: &Permutation, start: usize) -> impl Iterator<Item = usize> {
    std::iter::successors(Some(start), move |&point| {
        Some(element[point]).filter(|&next| next != start)
    })
}

/// The powers of a random element other than the identity, each with its order: one for each
/// subgroup that the element's powers hold.
pub(super) fn random_powers(
    generators: &[Permutation],
    effort: &mut Effort,
) -> Vec<(Permutation, usize)> {
    let Some(mut element) = generators.first().cloned() else {
        return Vec::new();
    };
    for _ in 0..12 + effort.pick(12) {
        element = compose(&element, &generators[effort.pick(generators.len())]);
    }
    let mut powers = vec![element.clone()];
    while let Some(last) = powers.last().filter(|power| !power.is_sorted()) {
        powers.push(compose(last, &element));
    }
    let order = powers.len();
    effort.spend((order + 20) * (2 * element.len() + 30));
    let subgroups = powers
        .into_iter()
        .zip(1..order)
        .filter(|&(_, exponent)| order.is_multiple_of(exponent));
    subgroups
        .map(|(power, exponent)| (power, order / exponent))
        .collect()
}

/// The distinct images of `starters` under the group.
pub(super) fn develop(starters: Rows, generators: &[Permutation], values: usize) -> Rows {
    let mut seen = FxHashSet::default();
    let mut rows = Rows::new();
    let mut pending = starters;
    while let Some(row) = pending.pop() {
        if !seen.insert(row.clone()) {
            continue;
        }
        for generator in generators {
            let mut image = row.clone();
            for (column, &symbol) in row.iter().enumerate() {
                let point = generator[column * values + symbol as usize];
                image[point / values] = (point % values) as u32;
            }
            pending.push(image);
        }
        rows.push(row);
    }
    rows
}
