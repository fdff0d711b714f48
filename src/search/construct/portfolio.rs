//! Shares the work of the starter search among groups.
//!
//! Which group admits a small array is mostly luck, so each gets a short visit, the cheap ones
//! first. Those that come close to an array under the bound get longer and longer ones.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::direct::constant_rows;
use super::effort::Effort;
use super::groups::{self, Group, Permutation};
use super::orbits::Orbits;
use super::starters::{Kind, Search};
use super::{Best, Rows, Shape, smallest};

/// The orbit tables take up to 30 bytes a tuple.
const MAX_TUPLES: usize = 4_000_000;
/// With more starters than this, a group gives no edge over searching the array itself.
const MAX_STARTERS: usize = 60;
/// A group is given up once its priority has grown by this factor. One that leaves a single orbit
/// open gets that far only after some hundred times its first allowance.
const PATIENCE: u64 = 2_000;

/// How to spend the rows that the bound allows.
#[derive(Clone)]
struct Plan {
    with_constant_rows: bool,
    kinds: Vec<Rc<Kind>>,
    size: usize,
}

struct Candidate {
    group: Group,
    /// The work of the next visit.
    allowance: u64,
    /// The priority at which to give up.
    hopeless: u64,
    /// The plan that came closest, and how many orbits it left open.
    closest: Option<(Plan, usize)>,
    /// How often a search ended exactly that close: a sign that there is nothing better.
    repeats: u64,
}

impl Candidate {
    /// The least goes next.
    fn priority(&self) -> u64 {
        let gaps = self
            .closest
            .as_ref()
            .map_or(1, |&(_, gaps)| gaps as u64 + 1);
        self.allowance
            .saturating_mul(gaps * gaps)
            .saturating_mul(4 + self.repeats)
    }
}

/// Whether `work` buys the orbit tables of a few groups.
pub(super) fn is_within_reach(shape: Shape, work: u64) -> bool {
    Orbits::tuples(shape) <= MAX_TUPLES
        && Orbits::cost(shape, 2) as u64 * Orbits::price(shape) < work / 8
}

/// Offers the arrays that starter rows develop into.
pub(super) fn offer(best: &mut Best, effort: &mut Effort) {
    let shape = best.shape;
    if !is_within_reach(shape, effort.left()) {
        return;
    }
    let mut candidates = candidates(best);
    effort.spend(200 * candidates.len());
    let mut fillers = BTreeMap::new();
    while best.is_open() && effort.remains() {
        effort.spend(3 * candidates.len());
        let Some(index) = (0..candidates.len()).min_by_key(|&index| candidates[index].priority())
        else {
            return;
        };
        let candidate = &mut candidates[index];
        let group = candidate.group;
        // The tuples of fixed symbols alone are best left to an array of their own.
        let filler =
            fillers
                .entry(group.fixed_symbols())
                .or_insert_with_key(|&fixed| match fixed {
                    0 => Some(Rows::new()),
                    _ => effort.share(10, |effort| {
                        smallest(shape.with_values(fixed), best.below, effort)
                    }),
                });
        let useful = filler.as_ref().is_some_and(|filler| {
            Visit::new(group, filler, best.below, effort)
                .is_some_and(|visit| visit.pay(candidate, best, effort))
        });
        candidate.allowance = candidate.allowance.saturating_mul(2);
        if !useful || candidate.priority() > candidate.hopeless {
            candidates.swap_remove(index);
        }
    }
}

fn candidates(best: &Best) -> Vec<Candidate> {
    let shape = best.shape;
    let rows = best.below;
    let candidate = |group: Group| {
        let (order, tuples) = (group.order(), Orbits::tuples(group.shape));
        let starters = rows / order;
        let shortest_orbit = group.on_columns.degree() * group.on_symbols.degree();
        let fits = shortest_orbit < 2 * rows && order <= rows * shape.columns / 2;
        (fits && starters <= MAX_STARTERS && tuples <= MAX_TUPLES).then(|| {
            // Enough to change every cell a few times, and no less than the tables cost.
            let step = 30 * shape.strength * shape.values * group.shape.strength * tuples
                / shape.tuples_per_set()
                / group.shape.columns;
            let search = (starters + 1) * group.shape.columns * step;
            let allowance = (search + Orbits::cost(group.shape, 2) + 100_000) as u64
                * Orbits::price(group.shape);
            Candidate {
                group,
                allowance,
                hopeless: 4 * allowance * PATIENCE,
                closest: None,
                repeats: 0,
            }
        })
    };
    Group::all(shape)
        .into_iter()
        .filter_map(candidate)
        .collect()
}

/// What all searches under one group have in common.
struct Visit<'a> {
    group: Group,
    generators: Vec<Permutation>,
    /// From the most rows to the fewest.
    kinds: Vec<Rc<Kind>>,
    filler: &'a Rows,
    constants: Rows,
}

impl<'a> Visit<'a> {
    /// None if no starter fits under the bound.
    fn new(group: Group, filler: &'a Rows, below: usize, effort: &mut Effort) -> Option<Self> {
        let Shape {
            columns, values, ..
        } = group.shape;
        let generators = group.generators();
        let mut elements = vec![((0..columns * values).collect(), 1)];
        for _ in 0..6 {
            elements.extend(groups::random_powers(&generators, effort));
        }
        elements.retain(|(_, order)| filler.len() + group.order() / order < below);
        effort.spend(
            columns
                * values
                * (200
                    + elements
                        .iter()
                        .map(|(_, order)| 60 + 8 * order)
                        .sum::<usize>()),
        );
        let kind = |(element, order): &(Permutation, usize)| {
            Kind::fixed_by(element, group.order() / order, values)
        };
        let mut kinds: Vec<_> = elements.iter().filter_map(kind).collect();
        kinds.sort_by_key(|kind| std::cmp::Reverse(kind.size));
        let constants = constant_rows(values, columns).split_off(group.fixed_symbols());
        let constants = groups::develop(constants, &generators, values);
        (!kinds.is_empty()).then_some(Self {
            group,
            generators,
            kinds,
            filler,
            constants,
        })
    }

    /// Mostly long orbits, and short ones in the rows that are left.
    fn random_plan(&self, below: usize, effort: &mut Effort) -> Option<Plan> {
        let with_constant_rows = self.group.on_symbols.degree() > 1 && effort.pick(3) > 0;
        let mut size = self.filler.len()
            + if with_constant_rows {
                self.constants.len()
            } else {
                0
            };
        let mut kinds = Vec::new();
        let mixed = effort.pick(3) == 0;
        while kinds.len() < MAX_STARTERS {
            let fitting =
                &self.kinds[self.kinds.partition_point(|kind| size + kind.size >= below)..];
            let Some(longest) = fitting.first() else {
                break;
            };
            let at_random = if longest.size == self.group.order() {
                mixed && size + 3 * longest.size >= below
            } else {
                mixed
            };
            let choices = fitting.partition_point(|kind| at_random || kind.size == longest.size);
            let kind = &fitting[effort.pick(choices)];
            size += kind.size;
            kinds.push(Rc::clone(kind));
        }
        (!kinds.is_empty()).then_some(Plan {
            with_constant_rows,
            kinds,
            size,
        })
    }

    /// Which orbits need no starter: without the constant rows, and with them.
    fn given_orbits(&self, orbits: &Orbits) -> [Vec<bool>; 2] {
        let fixed = self.group.fixed_symbols() as u32;
        let filled = |orbit| {
            orbits
                .cells(orbits.members(orbit)[0])
                .all(|(_, symbol)| symbol < fixed)
        };
        let without: Vec<_> = (0..orbits.count()).map(filled).collect();
        let mut with = without.clone();
        for tuple in self.constants.iter().flat_map(|row| orbits.tuples_of(row)) {
            with[orbits.of_tuple[tuple as usize] as usize] = true;
        }
        [without, with]
    }

    /// Builds the tables and searches for the candidate's allowance. False if the group is not
    /// worth another visit.
    fn pay(&self, candidate: &mut Candidate, best: &mut Best, effort: &mut Effort) -> bool {
        let shape = self.group.shape;
        let (cost, price) = (
            Orbits::cost(shape, self.generators.len()),
            Orbits::price(shape),
        );
        if effort.left() < 2 * cost as u64 * price {
            return false;
        }
        effort.at_price(price, |effort| {
            effort.spend(cost);
            effort.within(candidate.allowance, |effort| {
                self.search(candidate, best, effort);
            });
        });
        candidate.closest.is_some()
    }

    /// Tries plans while the work lasts.
    fn search(&self, candidate: &mut Candidate, best: &mut Best, effort: &mut Effort) {
        let shape = self.group.shape;
        let orbits = Orbits::new(shape, &self.generators);
        let given = self.given_orbits(&orbits);
        while effort.remains() && best.is_open() {
            if candidate
                .closest
                .take_if(|(plan, _)| plan.size >= best.below)
                .is_some()
            {
                candidate.repeats = 0;
            }
            let plan = match &candidate.closest {
                Some((plan, _)) if effort.pick(2) == 0 => Some(plan.clone()),
                _ => (0..4).find_map(|_| self.random_plan(best.below, effort)),
            };
            let Some(plan) = plan else {
                break;
            };
            let mut search = Search::new(
                &orbits,
                &plan.kinds,
                &given[usize::from(plan.with_constant_rows)],
                effort,
            );
            // The steps that a search deserves grow with the cells that it may choose.
            let cells = plan.size * shape.columns / self.group.order() + 1;
            let gaps = search.run(cells * cells * shape.values / 2, effort);
            if gaps == 0 {
                let mut rows = groups::develop(search.into_rows(), &self.generators, shape.values);
                rows.extend_from_slice(self.filler);
                if plan.with_constant_rows {
                    rows.extend_from_slice(&self.constants);
                }
                effort.spend(50 * rows.len() * shape.columns);
                best.offer(rows);
                candidate.hopeless = candidate.hopeless.saturating_mul(2);
                continue;
            }
            match candidate
                .closest
                .as_ref()
                .map(|(_, fewest)| gaps.cmp(fewest))
            {
                Some(std::cmp::Ordering::Greater) => {}
                Some(std::cmp::Ordering::Equal) => candidate.repeats += 1,
                _ => (candidate.closest, candidate.repeats) = (Some((plan, gaps)), 0),
            }
        }
    }
}
