//! Orders, curves and searches against a plain count of tuples.

use std::collections::{BTreeMap, BTreeSet};

use rand::SeedableRng;

use super::pairs::PairWorths;
use super::worth::{Exact, Worth};
use super::*;
use crate::bits::{Bits, set_of};
use crate::budget::{Budget, Clock};
use crate::cover::Array;
use crate::logic::fill::fill_at_random;
use crate::logic::{Draft, Problem};
use crate::model::{Group, Pattern, model_of as model};
use crate::random::{Rng, below};

fn never() -> bool {
    false
}

/// Overlapping groups, a ban of a pair and one of a triple.
fn mixed(strength: usize) -> Problem {
    let mut model = model(
        &[3, 2, 4, 2, 3, 2],
        &[&[(0, 1), (2, 0)], &[(1, 1), (3, 0), (4, 2)]],
    );
    let group = |parameters: &[usize], strength| Group {
        parameters: parameters.to_vec(),
        strength,
    };
    model.groups = vec![
        group(&[0, 1, 2, 3], 3),
        group(&[1, 2, 3, 5], 3),
        group(&[4, 5], 1),
    ];
    Problem::unreduced(&model, strength, &never).unwrap()
}

fn random_rows(problem: &Problem, count: usize) -> BitMatrix {
    let mut rng = Rng::seed_from_u64(7);
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    let mut rows = BitMatrix::new(0, problem.layout().values());
    for _ in 0..count {
        draft.release();
        fill_at_random(problem.layout(), &mut draft, &mut rng);
        rows.push(draft.row());
    }
    rows
}

fn tuples<'a>(problem: &Problem, rows: impl IntoIterator<Item = &'a [u64]>) -> BTreeSet<Vec<u32>> {
    let mut tuples = BTreeSet::new();
    for row in rows {
        for scope in &problem.scopes {
            let cells: Vec<u32> = row.ones().filter(|it| scope.values.contains(it)).collect();
            let choices =
                (0u64..1 << cells.len()).filter(|it| it.count_ones() as usize == scope.strength);
            tuples.extend(
                choices.map(|choice| [choice].ones().map(|at| cells[at as usize]).collect()),
            );
        }
    }
    tuples
}

fn steps(steps: u64) -> Clock<'static> {
    let budget = Budget {
        steps: Some(steps),
        ..Budget::default()
    };
    Clock::start(budget, &())
}

#[test]
fn curves_match_a_recount_and_estimates_come_close() {
    for (strength, count) in [(1, 3), (2, 4), (3, 40), (4, 9)] {
        let problem = mixed(strength);
        let rows = random_rows(&problem, count);
        let recount = |count| tuples(&problem, rows.iter().take(count)).len() as u64;
        let expected: Vec<u64> = (1..=count).map(recount).collect();
        assert_eq!(curve(&problem, &rows, &never).unwrap().covered, expected);
        let space = Space::of(&problem);
        let array = Array::of(space.width(), rows.iter(), 0);
        let estimates = space.estimated_curve(&array, 20_000);
        for (estimate, exact) in estimates.into_iter().zip(expected) {
            assert!(
                estimate.abs_diff(exact) <= 1 + exact / 10,
                "{estimate} for {exact}"
            );
        }
    }
}

#[test]
fn each_next_row_adds_the_most() {
    for (strength, leading) in [(1, 0), (2, 3), (3, 0)] {
        let problem = mixed(strength);
        let rows = random_rows(&problem, 25);
        let order = useful_order(&problem, &rows, leading);
        assert!(order[..leading].iter().copied().eq(0..leading));
        assert_eq!(BTreeSet::from_iter(&order).len(), rows.len());
        let held: Vec<_> = (order
            .iter()
            .map(|&at| tuples(&problem, [rows.set(at as u32)])))
        .collect();
        let mut covered = BTreeSet::new();
        for (place, own) in held.iter().enumerate() {
            let gain = |held: &BTreeSet<_>| held.difference(&covered).count();
            assert!(place < leading || held[place..].iter().all(|other| gain(other) <= gain(own)));
            covered.extend(own.iter().cloned());
        }
    }
}

#[test]
fn a_sampled_order_puts_repeated_rows_last() {
    let problem = Problem::unreduced(&model(&[3; 40], &[]), 4, &never).unwrap();
    let distinct = random_rows(&problem, 10);
    let rows = matrix_of(120, distinct.iter().flat_map(|row| [row; 3]));
    let order = useful_order(&problem, &rows, 0);
    assert_eq!(
        order[..10]
            .iter()
            .map(|at| at / 3)
            .collect::<BTreeSet<_>>()
            .len(),
        10
    );
}

/// Five patterns, three of which exclude each other.
fn demanding() -> Problem {
    let mut model = model(
        &[3, 2, 2, 2],
        &[&[(0, 2), (1, 0)], &[(0, 0), (2, 1), (3, 1)]],
    );
    let patterns: [&[(usize, u32)]; 5] = [
        &[(0, 0)],
        &[(0, 1), (3, 0)],
        &[(0, 2)],
        &[(1, 0), (2, 1)],
        &[(2, 1), (3, 1)],
    ];
    let pattern = |cells: &[(usize, u32)]| Pattern {
        cells: cells.to_vec(),
        place: None,
    };
    model.patterns = patterns.map(pattern).into();
    Problem::unreduced(&model, 2, &never).unwrap()
}

fn holds_patterns(problem: &Problem, rows: &[&[u64]]) -> bool {
    let is_held = |cells: &[u32]| rows.iter().any(|row| cells.iter().all(|&it| row.has(it)));
    problem.patterns.iter().all(|pattern| is_held(pattern))
}

/// The most tuples in `count` more rows out of `valid`.
fn optimum<'a>(
    problem: &Problem,
    valid: &[&'a [u64]],
    chosen: &[&'a [u64]],
    count: usize,
) -> usize {
    if count == 0 && holds_patterns(problem, chosen) {
        return tuples(problem, chosen.iter().copied()).len();
    }
    let with = |at: usize| {
        optimum(
            problem,
            &valid[at + 1..],
            &[chosen, &[valid[at]]].concat(),
            count - 1,
        )
    };
    (0..valid.len())
        .filter(|_| count > 0)
        .map(with)
        .max()
        .unwrap_or(0)
}

#[test]
fn small_searches_reach_the_optimum_and_hold_the_patterns() {
    let problem = demanding();
    let all = random_rows(&problem, 400);
    let valid = Vec::from_iter(all.iter().collect::<BTreeSet<_>>());
    let none = BitMatrix::new(0, problem.layout().values());
    let search = |count| most_tuples(&problem, &none, count, None, &steps(20_000), 1).unwrap();
    assert!(search(2).is_err_and(|crowded| crowded.is_proven));
    for count in [3, 4] {
        let best = optimum(&problem, &valid, &[], count);
        let most = search(count).ok().unwrap().rows;
        let fewest = fewest_rows(&problem, &all, best as u64, &steps(20_000), 1).unwrap();
        for rows in [most, fewest.rows] {
            let rows: Vec<_> = rows.iter().collect();
            assert_eq!(rows.len(), count);
            assert!(holds_patterns(&problem, &rows) && rows.iter().all(|row| valid.contains(row)));
            assert_eq!(tuples(&problem, rows).len(), best);
        }
    }
}

#[test]
fn weighing_pairs_alone_covers_more_than_random_rows() {
    let problem = Problem::unreduced(&model(&[2; 40], &[]), 3, &never).unwrap();
    let (space, start) = (Space::of(&problem), random_rows(&problem, 16));
    let missing = |rows: &BitMatrix| {
        let array = Array::of(space.width(), rows.iter(), 0);
        space.size() as u64 - space.covered(&array, &never).unwrap()
    };
    let search = || most_tuples(&problem, &start, 16, None, &steps(1200), 1).unwrap();
    let rows = search().ok().unwrap().rows;
    assert!(missing(&rows) * 4 < missing(&start) * 3);
    assert_eq!(search().ok().unwrap().rows, rows);
}

/// Two clusters, one with a ban of a triple, and a free column.
fn clustered(strength: usize) -> Problem {
    let bans: [&[(usize, u32)]; 4] = [
        &[(0, 0), (1, 1), (2, 0)],
        &[(2, 1), (3, 0)],
        &[(4, 2), (5, 0)],
        &[(5, 1), (6, 1)],
    ];
    Problem::unreduced(&model(&[2, 3, 2, 2, 3, 2, 2, 3], &bans), strength, &never).unwrap()
}

#[test]
fn counts_without_a_complete_array_match_one_and_the_outlook_stays_below_it() {
    for problem in (1..=4).flat_map(|strength| [mixed(strength), clustered(strength)]) {
        let space = Space::of(&problem);
        let rows = random_rows(&problem, 1200);
        let possible = tuples(&problem, rows.iter().collect::<BTreeSet<_>>());
        let counted = space.possible_within(f64::INFINITY, &never).unwrap();
        assert_eq!(counted, Some(possible.len() as u64));
        let array = Array::of(space.width(), rows.iter().take(7), 0);
        let covered = space.tally::<false, false>(&array, &never).unwrap().total;
        assert_eq!(covered, tuples(&problem, array.rows()).len() as u64);

        let mut by_columns = BTreeMap::<Vec<u32>, usize>::new();
        for tuple in &possible {
            let columns = tuple.iter().map(|&it| problem.layout().column(it));
            *by_columns.entry(columns.collect()).or_default() += 1;
        }
        assert!(Some(Outlook::of(&space).least_rows) <= by_columns.into_values().max());
    }
}

#[test]
fn the_table_of_pairs_follows_every_change() {
    let problem = clustered(2);
    let (space, layout) = (Space::of(&problem), problem.layout());
    let mut array = Array::of(space.width(), random_rows(&problem, 6).iter(), 0);
    let (mut table, mut exact) = (PairWorths::new(&space, &array), Exact::new(&space));
    let rng = &mut Rng::seed_from_u64(1);
    for _ in 0..40 {
        for (slot, value) in (0..6).flat_map(|it| (0..space.width() as u32).map(move |v| (it, v))) {
            let rivals = set_of(6, (0..6).filter(|&other| other != slot));
            let mut row = array.row(slot).to_vec();
            row.take(layout.value_in(array.row(slot), layout.column(value)));
            let worth = exact.of(&array, &rivals, &row, value, &mut 0);
            assert_eq!(i64::from(table.of_row(slot)[value as usize]), worth);
        }
        let (slot, new) = (below(rng, 6) as u32, below(rng, space.width()) as u32);
        let old = layout.value_in(array.row(slot), layout.column(new));
        array.erase(slot, old);
        table.shift(&array, slot, old, 1);
        table.shift(&array, slot, new, -1);
        array.write(slot, new);
    }
}

#[test]
fn drawn_rows_of_large_columns_repeat_no_pair() {
    let problem = Problem::unreduced(&model(&[16; 5], &[]), 2, &never).unwrap();
    let rows = Space::of(&problem).drawn_rows(200, &mut Rng::seed_from_u64(1), &never);
    assert_eq!(tuples(&problem, rows.unwrap().iter()).len(), 200 * 10);
}
