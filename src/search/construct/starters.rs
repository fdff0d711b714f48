//! Local search for starter rows that meet every orbit of tuples.
//!
//! A step takes an orbit that no starter meets and makes the best change of one cell that meets
//! it. Orbits that stay open gain weight.

use std::rc::Rc;

use super::effort::Effort;
use super::groups::{Permutation, cycle};
use super::orbits::Orbits;
use super::{Rows, Shape};

const BASE_WEIGHT: u32 = 4;

/// A kind of starter: the rows that one element of the group leaves as they are. The higher that
/// element's order, the fewer rows a starter develops into.
pub(super) struct Kind {
    /// The most rows that a starter develops into.
    pub size: usize,
    /// For each point, the cells that come with it. None do if no such row holds the point.
    cells: Vec<Vec<(usize, u32)>>,
}

impl Kind {
    /// The rows that `element` fixes, if there are any.
    pub fn fixed_by(element: &Permutation, size: usize, values: usize) -> Option<Rc<Self>> {
        let cells_of = |start: usize| {
            let cells: Vec<_> = cycle(element, start)
                .map(|point| (point / values, (point % values) as u32))
                .collect();
            let clash = cells[1..].iter().any(|cell| cell.0 == cells[0].0);
            if clash { Vec::new() } else { cells }
        };
        let cells: Vec<_> = (0..element.len()).map(cells_of).collect();
        let possible = cells
            .chunks(values)
            .all(|column| column.iter().any(|cells| !cells.is_empty()));
        possible.then(|| Rc::new(Self { size, cells }))
    }

    fn random_row(&self, shape: Shape, effort: &mut Effort) -> Vec<u32> {
        let mut row = vec![0; shape.columns];
        for column in self.cells.chunks(shape.values) {
            let choices: Vec<_> = column.iter().filter(|cells| !cells.is_empty()).collect();
            for &(column, symbol) in choices[effort.pick(choices.len())] {
                row[column] = symbol;
            }
        }
        row
    }
}

struct Starter {
    row: Vec<u32>,
    /// The tuple on each set of columns.
    tuples: Vec<u32>,
    /// The step at which each cell last changed.
    changed: Vec<usize>,
}

#[derive(Clone, Copy)]
struct Tally {
    /// How many tuples of the starters lie in the orbit.
    count: u32,
    weight: u32,
}

pub(super) struct Search<'a> {
    orbits: &'a Orbits,
    kinds: &'a [Rc<Kind>],
    starters: Vec<Starter>,
    tallies: Vec<Tally>,
    /// Between steps, the orbits whose count is zero.
    gaps: Vec<u32>,
    step: usize,
}

impl<'a> Search<'a> {
    /// Random starters of the given kinds. Other rows cover the orbits marked in `given`.
    pub fn new(
        orbits: &'a Orbits,
        kinds: &'a [Rc<Kind>],
        given: &[bool],
        effort: &mut Effort,
    ) -> Self {
        let mut tallies: Vec<_> = given
            .iter()
            .map(|&met| Tally {
                count: met.into(),
                weight: BASE_WEIGHT,
            })
            .collect();
        let mut starters = Vec::new();
        for kind in kinds {
            let row = kind.random_row(orbits.shape, effort);
            let tuples = orbits.tuples_of(&row);
            for &tuple in &tuples {
                tallies[orbits.of_tuple[tuple as usize] as usize].count += 1;
            }
            effort.spend(10 * tuples.len() + 50 * row.len());
            starters.push(Starter {
                changed: vec![0; row.len()],
                row,
                tuples,
            });
        }
        effort.spend(500 + 2 * tallies.len());
        let gaps = (0..tallies.len() as u32)
            .filter(|&orbit| tallies[orbit as usize].count == 0)
            .collect();
        Self {
            orbits,
            kinds,
            starters,
            tallies,
            gaps,
            step: 10,
        }
    }

    /// Searches until `patience` steps bring no progress. Returns the fewest gaps seen; if that is
    /// zero, the starters are complete.
    pub fn run(&mut self, patience: usize, effort: &mut Effort) -> usize {
        let (mut fewest, mut improved) = (self.gaps.len(), self.step);
        while fewest > 0 && (self.step - improved) * fewest < patience && effort.remains() {
            self.take_step(effort);
            if self.gaps.len() < fewest {
                (fewest, improved) = (self.gaps.len(), self.step);
            }
        }
        fewest
    }

    pub fn into_rows(self) -> Rows {
        self.starters
            .into_iter()
            .map(|starter| starter.row)
            .collect()
    }

    fn take_step(&mut self, effort: &mut Effort) {
        self.step += 1;
        let gap = self.gaps[effort.pick(self.gaps.len())] as usize;
        let mut best = None;
        for (starter, point) in self.moves_towards(gap, effort) {
            let age = self.starters[starter].changed[point / self.orbits.shape.values];
            let ranked = (self.price(starter, point, effort), age, starter, point);
            if best.is_none_or(|best| ranked < best) {
                best = Some(ranked);
            }
        }
        if best.is_none_or(|(price, ..)| price >= 0) {
            self.tallies[gap].weight += 1;
        }
        if let Some((_, _, starter, point)) = best {
            self.write::<true>(starter, point, effort);
            for &(column, _) in &self.kinds[starter].cells[point] {
                self.starters[starter].changed[column] = self.step;
            }
            self.gaps
                .retain(|&orbit| self.tallies[orbit as usize].count == 0);
            self.gaps.sort_unstable();
            self.gaps.dedup();
        }
        effort.spend(200 + 8 * self.gaps.len());
    }

    /// The allowed changes that make a starter meet `orbit` or, failing that, one that nears it.
    fn moves_towards(&self, orbit: usize, effort: &mut Effort) -> Vec<(usize, usize)> {
        let Shape {
            strength, values, ..
        } = self.orbits.shape;
        let recent = self.step - 1 - effort.pick(2);
        let allowed = |starter: usize, (column, symbol): (usize, u32)| {
            let point = column * values + symbol as usize;
            let free = self.starters[starter].changed[column] < recent;
            (free && !self.kinds[starter].cells[point].is_empty()).then_some((starter, point))
        };
        let members = self.orbits.members(orbit);
        let mut moves = Vec::new();
        let mut cells = Vec::with_capacity(strength);
        for &tuple in members {
            cells.clear();
            cells.extend(self.orbits.cells(tuple));
            for (index, starter) in self.starters.iter().enumerate() {
                let differs = |&&(column, symbol): &&(usize, u32)| starter.row[column] != symbol;
                if cells.iter().filter(differs).count() == 1 {
                    moves.extend(
                        cells
                            .iter()
                            .find(differs)
                            .and_then(|&cell| allowed(index, cell)),
                    );
                }
            }
        }
        effort.spend(members.len() * strength * (5 + 2 * self.starters.len()) + 30 * moves.len());
        if moves.is_empty() {
            let (starter, tuple) = (
                effort.pick(self.starters.len()),
                members[effort.pick(members.len())],
            );
            let wrong = self
                .orbits
                .cells(tuple)
                .filter(|&(column, symbol)| self.starters[starter].row[column] != symbol);
            moves.extend(wrong.filter_map(|cell| allowed(starter, cell)));
        }
        moves.sort_unstable();
        moves.dedup();
        moves
    }

    /// The change in the weight of the gaps if `point` were written.
    fn price(&mut self, starter: usize, point: usize, effort: &mut Effort) -> i64 {
        let values = self.orbits.shape.values;
        let column = point / values;
        let old = column * values + self.starters[starter].row[column] as usize;
        let price = self.write::<false>(starter, point, effort);
        self.write::<false>(starter, old, effort);
        price
    }

    /// Writes a point with the cells that come with it, and returns the change in the weight of
    /// the gaps. With `KEEP`, notes every orbit that may have become one.
    fn write<const KEEP: bool>(
        &mut self,
        starter: usize,
        point: usize,
        effort: &mut Effort,
    ) -> i64 {
        let Starter { row, tuples, .. } = &mut self.starters[starter];
        let (of_tuple, tallies) = (&self.orbits.of_tuple[..], &mut self.tallies[..]);
        let mut change = 0;
        for &(column, symbol) in &self.kinds[starter].cells[point] {
            let shift = symbol.wrapping_sub(std::mem::replace(&mut row[column], symbol));
            let sets = &self.orbits.sets_of_column[column];
            for &(set, place_value) in sets {
                let tuple = &mut tuples[set as usize];
                let orbit = of_tuple[*tuple as usize];
                let left = &mut tallies[orbit as usize];
                left.count -= 1;
                change += i64::from(u32::from(left.count == 0) * left.weight);
                if KEEP && left.count == 0 {
                    self.gaps.push(orbit);
                }
                *tuple = tuple.wrapping_add(shift.wrapping_mul(place_value));
                let entered = &mut tallies[of_tuple[*tuple as usize] as usize];
                change -= i64::from(u32::from(entered.count == 0) * entered.weight);
                entered.count += 1;
            }
            effort.spend(20 + 4 * sets.len());
        }
        change
    }
}
