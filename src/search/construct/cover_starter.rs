//! Strength 2 from one row, developed by all rotations and all shifts of its symbols (Meagher and
//! Stevens; Lobb, Colbourn, Danziger, Stevens and Torres-Jimenez).
//!
//! The shifts leave a few symbols fixed, whose own pairs an array on those symbols covers. Where
//! the fixed symbols stand is settled first, since a search by single cells cannot move them.

use super::differences::Differences;
use super::effort::Effort;
use super::{Best, Rows, smallest};

/// Keeps the number of demands within a `u16`.
const MAX_VALUES: usize = 128;
/// Past this many columns for each symbol, products are smaller.
const MAX_COLUMNS_PER_VALUE: usize = 5;
/// Demands that a random row leaves open, for each free entry: no search succeeds above this.
const MOST_LOAD: f64 = 1.5;
/// Below this load, the first attempt succeeds.
const EASY_LOAD: f64 = 0.9;
/// The search gets about twice as long when the load grows by this much.
const DOUBLING_LOAD: f64 = 0.04;
/// The steps of one attempt, for each change that a step may make.
const STEPS_PER_MOVE: usize = 20;
/// The attempts that a plan gets if one gap is left, and far fewer if more are.
const PATIENCE: usize = 500;

/// Even the worst results leave a plan a few attempts.
const MANY_GAPS: usize = 5;
/// Enough to try all mirrored places for up to about seven fixed symbols.
const PLACEMENT_WORK: u64 = 3_000_000;

/// A length for the row, and a number of fixed symbols.
struct Plan {
    length: usize,
    fixed: usize,
    /// The rows that it develops into.
    size: usize,
    /// The logarithm of the attempts that it may be expected to take.
    hardness: u32,
    attempts: usize,
    /// The fewest demands that an attempt has left open, up to [`MANY_GAPS`].
    fewest_gaps: usize,
}

impl Plan {
    fn new(length: usize, fixed: usize, values: usize) -> Option<Self> {
        let (modulus, holes) = (values - fixed, if fixed == 1 { 1 } else { 2 * fixed });
        // Each fixed symbol needs a distance that no other two holes have.
        if 2 * holes > length || fixed * fixed > length {
            return None;
        }
        let free = length - holes;
        let miss = 1.0 - 1.0 / modulus as f64;
        let pairs = free * (free - 1) / (length - 1);
        let spare = (free * (free - 1) % (length - 1)) as f64 / (length - 1) as f64;
        let open = (0..pairs).fold(1.0 - spare / modulus as f64, |open, _| open * miss);
        let load = open * ((length - 1) * modulus) as f64 / (2 * free) as f64;
        (load < MOST_LOAD).then(|| Self {
            length,
            fixed,
            size: length * modulus,
            hardness: ((load - EASY_LOAD).max(0.0) / DOUBLING_LOAD) as u32,
            attempts: 0,
            fewest_gaps: MANY_GAPS,
        })
    }

    fn is_hopeless(&self) -> bool {
        self.attempts * self.fewest_gaps.pow(3) > PATIENCE
    }

    /// The developed rows, if a search from a new start succeeds.
    fn attempt(&mut self, values: usize, effort: &mut Effort) -> Option<Rows> {
        let (length, fixed, modulus) = (self.length, self.fixed, values - self.fixed);
        self.attempts += 1;
        let places = place_fixed_symbols(length, fixed, effort)?;
        let symbols: Vec<_> = (0..length)
            .map(|place| {
                places
                    .iter()
                    .position(|&p| p == place)
                    .map(|index| index / 2)
            })
            .collect();
        let holes: Vec<_> = symbols.iter().map(Option::is_some).collect();
        let mut vector = Differences::new(&holes, modulus, effort);
        let gaps = vector.search(STEPS_PER_MOVE * length * modulus, effort);
        self.fewest_gaps = self.fewest_gaps.min(gaps);
        let row = |number: usize| {
            let cell = |place: usize| {
                symbols[place]
                    .unwrap_or_else(|| fixed + (vector.entry(place) + number / length) % modulus)
                    as u32
            };
            (0..length)
                .map(|column| cell((column + number) % length))
                .collect()
        };
        (gaps == 0).then(|| (0..self.size).map(row).collect())
    }
}

/// Offers ever smaller arrays, trying the easiest plans most.
pub(super) fn offer(best: &mut Best, effort: &mut Effort) {
    let shape = best.shape;
    let values = shape.values;
    if shape.strength != 2 || values > MAX_VALUES {
        return;
    }
    let mut plans = Vec::new();
    for length in shape.columns..=MAX_COLUMNS_PER_VALUE * values {
        let fitting =
            (1..=values / 2).filter(|fixed| length * (values - fixed) + fixed * fixed < best.below);
        plans.extend(fitting.filter_map(|fixed| Plan::new(length, fixed, values)));
    }
    plans.sort_by_key(|plan| plan.size + plan.fixed * plan.fixed);
    effort.spend(500 * plans.len());
    let mut fillers: Vec<Option<Rows>> = vec![None; values];
    let mut winner = None;
    effort.share(70, |effort| {
        while effort.remains() {
            let filler_size =
                |fixed: usize| fillers[fixed].as_ref().map_or(fixed * fixed, Vec::len);
            plans.retain(|plan| {
                plan.size + filler_size(plan.fixed) < best.below && !plan.is_hopeless()
            });
            effort.spend(10 * plans.len());
            let Some(plan) = plans
                .iter_mut()
                .min_by_key(|plan| (plan.attempts as u128 + 1) << plan.hardness)
            else {
                return;
            };
            let Some(filler) = &fillers[plan.fixed] else {
                let fixed = plan.fixed;
                fillers[fixed] = effort.share(2, |effort| {
                    smallest(shape.with_values(fixed), best.below, effort)
                });
                plans.retain(|plan| plan.fixed != fixed || fillers[fixed].is_some());
                continue;
            };
            if let Some(rows) = plan.attempt(values, effort) {
                effort.spend(20 * plan.size * plan.length);
                best.offer([rows.as_slice(), filler].concat());
                winner = Some((rows, plan.fixed, filler.len()));
            }
        }
    });
    if let Some((rows, fixed, below)) = winner
        && let Some(filler) = smallest(shape.with_values(fixed), below, effort)
    {
        best.offer([rows, filler].concat());
    }
}

/// Two places for each fixed symbol, such that at any distance from one of them there is a free
/// entry: no two other holes are as far apart as they are. A lone fixed symbol needs one place.
///
/// Mirror images are tried first: the other distances then coincide in pairs and leave more room.
fn place_fixed_symbols(length: usize, fixed: usize, effort: &mut Effort) -> Option<Vec<usize>> {
    if fixed == 1 {
        return Some(vec![0]);
    }
    let first = effort.pick(2);
    [Some(first), Some(1 - first), None]
        .into_iter()
        .find_map(|axis| {
            let all = (0..length).flat_map(|high| (0..high).map(move |low| [low, high]));
            let mut pairs: Vec<_> = all
                .filter(|[low, high]| axis.is_none_or(|axis| low + high + axis == length))
                .collect();
            for index in 1..pairs.len() {
                pairs.swap(index, effort.pick(index + 1));
            }
            effort.spend(length * length + 10 * pairs.len());
            effort.within(PLACEMENT_WORK.min(effort.left() / 50), |effort| {
                extend_places(&[], &pairs, length, fixed, effort)
            })
        })
}

/// Adds `missing` of `pairs` to `places`, by backtracking.
fn extend_places(
    places: &[usize],
    pairs: &[[usize; 2]],
    length: usize,
    missing: usize,
    effort: &mut Effort,
) -> Option<Vec<usize>> {
    if missing == 0 {
        return Some(places.to_vec());
    }
    let mut joined = [places, &[0, 0]].concat();
    let mut is_hole = vec![false; 2 * length];
    let mut fits = |pair: &[usize; 2]| {
        joined[places.len()..].copy_from_slice(pair);
        is_hole.fill(false);
        for &place in &joined {
            (is_hole[place], is_hole[place + length]) = (true, true);
        }
        let as_far_apart = |pair: &[usize]| {
            joined
                .iter()
                .filter(|&&place| is_hole[place + pair[1] - pair[0]])
                .count()
        };
        pair.iter().all(|place| !places.contains(place))
            && joined.chunks(2).all(|pair| as_far_apart(pair) == 1)
    };
    let fitting: Vec<_> = pairs.iter().copied().filter(|pair| fits(pair)).collect();
    effort.spend(150 + pairs.len() * (30 + 8 * places.len()));
    (0..(fitting.len() + 1).saturating_sub(missing)).find_map(|index| {
        let places = effort
            .remains()
            .then(|| [places, &fitting[index]].concat())?;
        extend_places(&places, &fitting[index + 1..], length, missing - 1, effort)
    })
}
