//! Each method reaches the bounds that it is for, and none passes a minimum found by brute force.

use std::collections::BTreeMap;

use rand::SeedableRng;
use rand::seq::SliceRandom;

use super::*;
use crate::bits::set_of;
use crate::model::{Expr, Group, Model, Pattern, Rule, model_of as model};
use crate::random::below;

type Cells = [(usize, u32)];

fn pattern(cells: &Cells) -> Pattern {
    Pattern {
        cells: cells.to_vec(),
        place: None,
    }
}

/// A problem with all its valid rows, and for each thing to cover the rows that hold it.
struct Truth {
    problem: Problem,
    rows: Vec<Vec<u64>>,
    holders: BTreeMap<Tuple, Vec<usize>>,
}

impl Truth {
    fn new(model: &Model, strength: usize) -> Self {
        Self::of(Problem::reduced(model, strength, &|| false).unwrap())
    }

    fn of(problem: Problem) -> Self {
        let layout = problem.layout();
        let mut all = vec![Tuple::new()];
        for column in 0..layout.columns() as u32 {
            let longer = |row: &Tuple| layout.range(column).map(|it| with(row, it)).collect();
            all = all.iter().flat_map::<Vec<_>, _>(longer).collect();
        }
        let mut rows: Vec<_> = (all.into_iter().map(|it| set_of(layout.values(), it))).collect();
        let clauses = &problem.formula.clauses;
        rows.retain(|row| {
            clauses
                .iter()
                .all(|clause| clause.iter().any(|it| it.holds(row)))
        });
        let mut holders = BTreeMap::<_, Vec<_>>::new();
        for (position, row) in rows.iter().enumerate() {
            let mut held = problem.patterns.clone();
            held.retain(|pattern| pattern.iter().all(|&value| row.has(value)));
            for scope in &problem.scopes {
                let mut parts = vec![Tuple::new()];
                for &value in scope.values.iter().filter(|&&value| row.has(value)) {
                    let short = parts.iter().filter(|part| part.len() < scope.strength);
                    parts.extend(short.map(|part| with(part, value)).collect::<Vec<_>>());
                }
                held.extend(parts.into_iter().filter(|it| it.len() == scope.strength));
            }
            for tuple in held {
                holders.entry(tuple).or_default().push(position);
            }
        }
        Self {
            problem,
            rows,
            holders,
        }
    }

    /// A complete array, seldom a smallest one.
    fn array(&self, rng: &mut Rng) -> Array {
        let mut array = Array::new(self.problem.layout().values(), 8);
        array.push(&self.rows[0]);
        let mut wanted: Vec<_> = self.holders.iter().collect();
        wanted.shuffle(rng);
        for (tuple, rows) in wanted {
            if !tuple.is_empty() && !array.covers(tuple) {
                array.push(&self.rows[rows[below(rng, rows.len())]]);
            }
        }
        array
    }

    /// Whether a complete array has at most `size` rows, if a short search can tell.
    fn fits_in(&self, size: usize) -> Option<bool> {
        fn search(open: &[&Vec<usize>], size: usize, effort: &mut usize) -> Option<bool> {
            let Some(scarcest) = open.iter().min_by_key(|rows| rows.len()) else {
                return Some(true);
            };
            for row in scarcest.iter().filter(|_| size > 0) {
                *effort = effort.checked_sub(open.len())?;
                let mut rest = open.to_vec();
                rest.retain(|rows| rows.binary_search(row).is_err());
                if search(&rest, size - 1, effort)? {
                    return Some(true);
                }
            }
            Some(false)
        }
        let all: Vec<_> = self.holders.values().collect();
        search(&all, size, &mut 30_000)
    }

    fn assert_clique(&self, clique: &[Tuple]) {
        for row in &self.rows {
            let held = |member: &&Tuple| member.iter().all(|&value| row.has(value));
            assert!(clique.iter().filter(held).count() <= 1, "{clique:?}");
        }
    }

    fn assert_complete(&self, array: &Array) {
        assert!(array.rows().all(|row| self.rows.iter().any(|it| it == row)));
        assert!((self.holders.keys()).all(|tuple| tuple.is_empty() || array.covers(tuple)));
    }

    fn opening_bound(&self) -> usize {
        Bound::new(&self.problem, &self.array(&mut rng())).rows()
    }

    /// The bound of the two counting methods, run to their end.
    fn counted_bound(&self) -> usize {
        let array = self.array(&mut rng());
        let mut bound = Bound::new(&self.problem, &array);
        bound.count(&array, u64::MAX);
        bound.derive(&array, u64::MAX);
        bound.rows()
    }

    /// The bound that the solver reaches with no help from the local search.
    fn solved_bound(&self) -> usize {
        let array = self.array(&mut rng());
        let mut bound = Bound::new(&self.problem, &array);
        for _ in 0..8 {
            if !bound.exact.is_solved() && bound.exact.has_work(&bound.proof) {
                bound.exact.run(&array, &mut bound.proof, 1_000_000);
            }
        }
        if let Some(smallest) = bound.take_array() {
            self.assert_complete(&smallest);
            assert_eq!(smallest.len(), bound.rows());
        }
        bound.rows()
    }

    /// The size of the clique that the local search finds on its own.
    fn clique_size(&self) -> usize {
        let mut proof = Proof::default();
        let array = self.array(&mut rng());
        Rounds::new(&self.problem).run(&array, &mut proof, 2_000_000, &mut rng());
        self.assert_clique(&proof.clique);
        assert_eq!(proof.rows, proof.clique.len());
        proof.rows
    }
}

fn with(tuple: &Tuple, value: u32) -> Tuple {
    tuple.iter().copied().chain([value]).collect()
}

fn rng() -> Rng {
    Rng::seed_from_u64(1)
}

#[test]
fn the_fullest_set_of_columns_need_not_be_the_largest() {
    let bans: [&Cells; 4] = [
        &[(0, 0), (1, 0)],
        &[(0, 1), (1, 1)],
        &[(0, 2), (1, 2)],
        &[(0, 3), (1, 3)],
    ];
    let bans = [&bans[..], &[&[(0, 0), (1, 1)], &[(0, 0), (2, 0)]]].concat();
    let truth = Truth::new(&model(&[4, 4, 3], &bans), 2);
    let (array, mut proof) = (truth.array(&mut rng()), Proof::default());
    let mut sets = ColumnSets::new(&truth.problem, &truth.problem.scopes[0]);
    sets.step(&array, &mut proof);
    assert_eq!(proof.rows, 11);
    while sets.step(&array, &mut proof).is_some() {}
    assert_eq!(proof.rows, 12);
    truth.assert_clique(&proof.clique);
}

#[test]
fn free_switches_need_the_rows_of_kleitman_and_spencer() {
    for (switches, rows) in [(3, 4), (4, 5), (5, 6), (10, 6), (11, 7)] {
        let truth = Truth::new(&model(&vec![2; switches], &[]), 2);
        assert_eq!(truth.opening_bound(), rows, "{switches} switches");
    }
}

#[test]
fn an_orthogonal_array_has_few_columns() {
    assert_eq!(Truth::new(&model(&[3; 4], &[]), 2).counted_bound(), 9);
    assert_eq!(Truth::new(&model(&[3; 5], &[]), 2).counted_bound(), 10);
}

#[test]
fn each_value_of_a_column_needs_an_array_of_its_own() {
    assert_eq!(Truth::new(&model(&[2; 5], &[]), 3).counted_bound(), 2 * 5);
    let sizes = [3, 3, 2, 2, 2, 2];
    assert_eq!(Truth::new(&model(&sizes, &[]), 4).counted_bound(), 9 * 5);
    // With its last value, only three switches are left to vary.
    let pinned = model(&[3, 2, 2, 2, 2], &[&[(0, 2), (1, 1)]]);
    assert_eq!(Truth::new(&pinned, 3).counted_bound(), 5 + 5 + 4);
}

#[test]
fn alternatives_count_as_a_column() {
    let mut alternatives = model(&[2; 8], &[]);
    for group in [0..4, 4..8] {
        alternatives.rules.push(Rule {
            expr: Expr::AtMost(1, group.map(|at| Expr::Is(at, 1)).collect()),
            place: None,
        });
    }
    assert_eq!(Truth::new(&alternatives, 2).counted_bound(), 16);
}

#[test]
fn blanks_are_not_counted() {
    let mut blanks = model(&[3, 3, 3], &[]);
    (blanks.parameters.iter_mut()).for_each(|parameter| parameter.blank = Some(2));
    assert_eq!(Truth::new(&blanks, 2).counted_bound(), 4);
}

#[test]
fn patterns_exclude_each_other_and_tuples() {
    let mut required = model(&[2, 2, 2], &[]);
    let cells = |(second, third)| pattern(&[(0, 0), (1, second), (2, third)]);
    required.patterns = [(0, 0), (0, 1), (1, 0), (1, 1)].map(cells).into();
    assert_eq!(Truth::new(&required, 1).opening_bound(), 4);
    assert_eq!(Truth::new(&required, 1).clique_size(), 5);
    assert_eq!(Truth::new(&required, 2).clique_size(), 6);
}

#[test]
fn cliques_use_conflicts_that_no_pair_shows() {
    // Any two of six switches can be on, but no three.
    let mut sparse = model(&[2; 6], &[]);
    sparse.rules.push(Rule {
        expr: Expr::AtMost(2, (0..6).map(|at| Expr::Is(at, 1)).collect()),
        place: None,
    });
    let truth = Truth::new(&sparse, 2);
    assert!(truth.counted_bound() < 15);
    assert_eq!(truth.clique_size(), 15);
}

#[test]
fn the_solver_refutes_sizes_and_then_finds_the_smallest_array() {
    let truth = Truth::new(&model(&[3; 5], &[]), 2);
    let (array, rng) = (truth.array(&mut rng()), &mut rng());
    let mut bound = Bound::new(&truth.problem, &array);
    while bound.improve(&array, 100_000, rng, &|| false) > 0 {}
    assert_eq!(bound.rows(), 11);
    let smallest = bound.take_array().unwrap();
    assert_eq!(smallest.len(), 11);
    truth.assert_complete(&smallest);
}

#[test]
fn work_is_respected_and_repeats() {
    fn sent<T: Send>(value: T) -> T {
        value
    }
    let truth = Truth::new(&model(&[3; 7], &[]), 2);
    let run = || {
        let (array, rng) = (truth.array(&mut rng()), &mut rng());
        let mut bound = sent(Bound::new(&truth.problem, &array));
        assert_eq!(bound.improve(&array, u64::MAX, rng, &|| true), 0);
        let slices = (0..30).map(|_| bound.improve(&array, 500_000, rng, &|| false));
        slices.collect::<Vec<_>>()
    };
    let slices = run();
    let is_close = |work| (500_000..1_000_000).contains(work);
    assert!(slices.iter().all(is_close), "{slices:?}");
    assert_eq!(slices, run());
}

fn random_model(rng: &mut Rng) -> Model {
    let count = 3 + below(rng, 4);
    let sizes: Vec<usize> = (0..count).map(|_| 2 + below(rng, 5) / 3).collect();
    let cells = |length: usize, rng: &mut Rng| {
        let mut parameters: Vec<usize> = (0..count).collect();
        parameters.shuffle(rng);
        let cell = |&at: &usize| (at, below(rng, sizes[at]) as u32);
        parameters[..length].iter().map(cell).collect::<Vec<_>>()
    };
    let bans: Vec<_> = (0..below(rng, 9))
        .map(|_| cells(2 + below(rng, 2), rng))
        .collect();
    let mut model = model(&sizes, &bans.iter().map(Vec::as_slice).collect::<Vec<_>>());
    for _ in 0..below(rng, 8).saturating_sub(4) {
        model
            .patterns
            .push(pattern(&cells(1 + below(rng, count), rng)));
    }
    if below(rng, 4) == 0 {
        model.groups.push(Group {
            parameters: cells(3, rng).iter().map(|cell| cell.0).collect(),
            strength: 3,
        });
    }
    if below(rng, 3) == 0 {
        for (at, value) in cells(1 + below(rng, count), rng) {
            model.parameters[at].blank = Some(value);
        }
    }
    model
}

#[test]
fn bounds_end_at_the_minimum_of_random_models() {
    let rng = &mut rng();
    let (mut confirmed, mut by_clique, mut by_solver) = (0, 0, 0);
    for _ in 0..200 {
        let (model, strength) = (random_model(rng), [1, 2, 2, 2, 3][below(rng, 5)]);
        let Ok(problem) = Problem::reduced(&model, strength, &|| false) else {
            continue;
        };
        let truth = Truth::of(problem);
        let mut best = truth.array(rng);
        let mut bound = Bound::new(&truth.problem, &best);
        for _ in 0..20 {
            bound.improve(&best, 200_000, rng, &|| false);
            let other = bound.take_array().unwrap_or_else(|| truth.array(rng));
            if other.len() < best.len() {
                best = other;
            }
            if bound.rows() >= best.len() {
                break;
            }
        }
        truth.assert_complete(&best);
        truth.assert_clique(&bound.proof.clique);
        assert!(bound.rows() <= best.len(), "{model:?}");
        let smaller = truth.fits_in(bound.rows() - 1);
        assert!(bound.rows() == 1 || smaller != Some(true), "{model:?}");
        if smaller == Some(false) && bound.rows() == best.len() {
            let (counted, clique) = (truth.counted_bound(), bound.proof.clique.len());
            confirmed += 1;
            by_clique += usize::from(clique > counted);
            let solved = truth.solved_bound();
            assert!(solved <= best.len(), "{model:?}");
            by_solver += usize::from(solved > counted);
        }
    }
    let reached = [confirmed, by_clique, by_solver];
    assert!(
        confirmed > 80 && by_clique > 10 && by_solver > 10,
        "{reached:?}"
    );
}
