//! The books after any moves equal a recount, with every tracker and every vector level.

use std::collections::BTreeSet;

use fearless_simd::Level;
use rand::SeedableRng;

use super::ledger::UNIT;
use super::*;
use crate::bits::Bits;
use crate::lists::Lists;
use crate::logic::{Draft, Implications, Oracle, Problem, Scope};
use crate::model::{Expr, Model, Parameter, Rule};
use crate::random::{Rng, below};

fn levels() -> Vec<Level> {
    let best = Level::new();
    let mut levels = vec![best, Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    {
        levels.extend(best.as_avx2().map(Level::Avx2));
        levels.extend(best.as_sse4_2().map(Level::Sse4_2));
    }
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

/// Every row that is all zeros is valid.
fn problem(sizes: &[usize], strength: usize, rng: &mut Rng) -> Problem {
    let parameter = |&size| Parameter::new("p", (0..size).map(|value: usize| value.to_string()));
    let mut cell = || {
        let parameter = below(rng, sizes.len());
        Expr::Is(parameter, 1 + below(rng, sizes[parameter] - 1) as u32)
    };
    let rules = [2, 3, 3].map(|length| Rule {
        expr: !Expr::All((0..length).map(|_| cell()).collect()),
        place: None,
    });
    let model = Model {
        parameters: sizes.iter().map(parameter).collect(),
        rules: rules.into(),
        ..Model::default()
    };
    Problem::reduced(&model, strength, &|| false).unwrap()
}

fn tuples(problem: &Problem, scope: &Scope) -> Vec<Vec<u32>> {
    let column = |value| problem.layout().column(value);
    (0..scope.strength).fold(vec![Vec::new()], |prefixes, _| {
        let longer = prefixes.iter().flat_map(|prefix: &Vec<u32>| {
            let follows = |&&next: &&u32| prefix.last().is_none_or(|&it| column(it) < column(next));
            let values = scope.values.iter().filter(follows);
            values
                .map(|&next| [prefix, &[next][..]].concat())
                .collect::<Vec<_>>()
        });
        longer.collect()
    })
}

fn assert_books_are_exact(problem: &Problem, possible: &[Vec<u32>], cover: &Cover<'_>) {
    let (array, ledger) = (cover.array(), cover.ledger());
    let sorted = |tuple: &[u32]| {
        let mut tuple = tuple.to_vec();
        tuple.sort_unstable();
        tuple
    };
    let raised: Vec<_> = ledger
        .raised()
        .map(|(tuple, extra)| (sorted(tuple), extra))
        .collect();
    let mut losses = vec![0; ledger.cells()];
    let mut gaps = BTreeSet::new();
    for tuple in possible {
        let extra = raised.iter().find(|(other, _)| other == tuple);
        let weight = UNIT + extra.map_or(0, |&(_, extra)| extra);
        let holds = |&&slot: &&u32| tuple.iter().all(|&value| array.row(slot).has(value));
        match array
            .live()
            .iter()
            .filter(holds)
            .take(2)
            .collect::<Vec<_>>()[..]
        {
            [] => drop(gaps.insert((tuple.clone(), weight))),
            [&slot] => {
                for &value in tuple {
                    losses[ledger.cell(slot, problem.layout().column(value))] += weight;
                }
            }
            _ => {}
        }
    }
    let booked = (0..ledger.gap_count()).map(|position| ledger.gap(position));
    assert_eq!(
        gaps,
        booked.map(|gap| (sorted(&gap.tuple), gap.weight)).collect()
    );
    assert_eq!(gaps.len(), ledger.gap_count());
    for slot in 0..array.slots() as u32 {
        for column in 0..problem.layout().columns() as u32 {
            assert_eq!(ledger.loss(slot, column), losses[ledger.cell(slot, column)]);
        }
    }
    for row in array.rows() {
        let mut clauses = problem.formula.clauses.iter();
        assert!(clauses.all(|clause| clause.iter().any(|literal| literal.holds(row))));
    }
}

fn wander(sizes: &[usize], strength: usize, rows: usize, tables: bool, level: Level) {
    let rng = &mut Rng::seed_from_u64(strength as u64);
    let problem = &problem(sizes, strength, rng);
    let values = problem.layout().values();
    let mut oracle = Oracle::new(problem, &|| false);
    let mut witness = Array::new(values, 1);
    let mut possible = tuples(problem, &problem.scopes[0]);
    possible.retain(|tuple| {
        let row = oracle.row_with(tuple).unwrap();
        row.map(|row| witness.push(row)).is_some()
    });
    let any_row = |rng: &mut Rng| witness.row(below(rng, witness.len()) as u32);
    let tracking = Tracking {
        problem,
        implications: &Implications::new(&problem.rules, &[]),
        witness: &witness,
        tolerated_gaps: -1.0,
        guesses_implied: false,
        table_work: if tables { u64::MAX } else { 0 },
        level,
    };
    let array = Array::of(values, (0..rows).map(|_| any_row(rng)), 40);
    let mut cover = Cover::new(tracking, array, &problem.scopes, &Lists::default(), &|| {
        false
    });
    assert!(cover.tracks_all());
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    for round in 0..120 {
        let slot = cover.array().live()[below(rng, cover.array().len())];
        match round % 12 {
            0 => assert_books_are_exact(problem, &possible, &cover),
            1 => cover.remove_row(slot),
            2 => drop(cover.add_row(any_row(rng))),
            3 => cover.fade_weights(0.5),
            4 | 5 if cover.ledger().gap_count() > 0 => {
                cover.raise_weight(below(rng, cover.ledger().gap_count()), 7);
            }
            _ => {
                draft.load(cover.array().row(slot));
                if draft
                    .write(&possible[below(rng, possible.len())], rng)
                    .is_ok()
                {
                    cover.change(slot, draft.changes());
                }
            }
        }
    }
    assert_books_are_exact(problem, &possible, &cover);
}

#[test]
fn tables_equal_a_recount() {
    for strength in 1..=6 {
        wander(
            &[4, 3, 3, 2, 2, 2, 2],
            strength,
            3 * strength * strength,
            true,
            Level::new(),
        );
    }
}

#[test]
fn folds_equal_a_recount_at_every_vector_level() {
    for level in levels() {
        for strength in 1..=7 {
            wander(
                &[4, 3, 3, 2, 2, 2, 2, 2],
                strength,
                3 * strength * strength,
                false,
                level,
            );
        }
    }
}

#[test]
fn folds_equal_a_recount_across_blocks_of_rows_and_values() {
    for level in levels() {
        wander(&[530, 3, 3, 2, 2], 2, 600, false, level);
    }
}
