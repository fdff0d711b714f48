//! Each encoding, and the table of pairs made from it, against the whole truth table.

use rand::SeedableRng;

use super::*;
use crate::bits::Bits;
use crate::logic::solver::Solver;
use crate::logic::{Draft, Problem};
use crate::model::{Arithmetic, Comparison, Rule, Term, model_of};
use crate::random::{Rng, below};
use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};

fn apply(operation: Arithmetic, left: Term, right: Term) -> Term {
    Term::Apply(operation, Box::new(left), Box::new(right))
}

/// A parameter whose values count from `first`.
fn range(parameter: usize, first: i64, size: usize) -> Term {
    Term::Lookup(parameter, (first..).take(size).collect())
}

fn compare(comparison: Comparison, left: Term, right: Term) -> Expr {
    Expr::Compare(comparison, Box::new(left), Box::new(right))
}

fn model_with(sizes: &[usize], rules: impl IntoIterator<Item = Expr>) -> Model {
    let mut model = model_of(sizes, &[]);
    (model.rules).extend(rules.into_iter().map(|expr| Rule { expr, place: None }));
    model
}

fn random_term(sizes: &[usize], depth: usize, rng: &mut Rng) -> Term {
    let (parameter, shift) = (below(rng, sizes.len()), below(rng, 4) as i64 - 2);
    match below(rng, 5 + 8 * depth) {
        0 => Term::Number(below(rng, 12) as i64 - 3),
        1..5 => range(parameter, shift, sizes[parameter]),
        _ => {
            let operation = [Add, Add, Add, Subtract, Multiply, Divide, Remainder][below(rng, 7)];
            let left = random_term(sizes, depth - 1, rng);
            apply(operation, left, random_term(sizes, depth - 1, rng))
        }
    }
}

fn random_comparison(sizes: &[usize], rng: &mut Rng) -> Expr {
    let sign = [Equal, Unequal, Less, LessOrEqual, Greater, GreaterOrEqual][below(rng, 6)];
    let left = random_term(sizes, 2, rng);
    compare(sign, left, random_term(sizes, 1, rng))
}

fn assert_exact(model: &Model) {
    let mut rows = vec![Vec::new()];
    for parameter in &model.parameters {
        let values = 0..parameter.values.len() as u32;
        let longer =
            values.flat_map(|value| rows.iter().map(move |row| [row, &[value][..]].concat()));
        rows = longer.collect();
    }
    let layout = Layout::new(model.parameters.iter().map(|it| it.values.len()));
    let values_of = |row: &[u32]| -> Vec<u32> {
        let cells = row.iter().enumerate();
        cells.map(|(at, &value)| layout.value(at, value)).collect()
    };
    for helpers in [Helpers::Exact, Helpers::Loose] {
        let formula = encode_with(model, helpers).unwrap().formula;
        let mut solver = Solver::new(&formula, &|| false);
        for row in &rows {
            let allowed = solver.allows(&values_of(row), &[]).unwrap();
            assert_eq!(
                allowed,
                model.broken_rule(row).is_none(),
                "{row:?} {model:?}"
            );
        }
    }
    rows.retain(|row| model.broken_rule(row).is_none());
    let Ok(problem) = Problem::unreduced(model, 2, &|| false) else {
        return assert!(rows.is_empty());
    };
    assert_edits_keep_rows_valid(&problem);
    let mut together = vec![vec![false; layout.values()]; layout.values()];
    for values in rows.iter().map(|row| values_of(row)) {
        for &first in &values {
            (values.iter()).for_each(|&second| together[first as usize][second as usize] = true);
        }
    }
    let conflicts = &problem.rules.conflicts;
    for (first, partners) in (0..).zip(&together) {
        assert_eq!(conflicts.is_dead(first), !partners[first as usize]);
        for (second, &is_possible) in (0..).zip(partners) {
            let conflict = conflicts.of(first).has(second) || conflicts.is_dead(second);
            assert_eq!(conflict, !is_possible, "{first} {second} {model:?}");
        }
    }
}

fn assert_edits_keep_rows_valid(problem: &Problem) {
    let is_valid = |row: &[u64]| {
        let mut clauses = problem.formula.clauses.iter();
        clauses.all(|clause| clause.iter().any(|literal| literal.holds(row)))
    };
    let (layout, rng) = (problem.layout(), &mut Rng::seed_from_u64(2));
    let mut draft = Draft::new(&problem.rules, &problem.valid_row);
    for _ in 0..4 * layout.values() {
        let new = below(rng, layout.values()) as u32;
        let mut changed = draft.row().to_vec();
        let old = layout.value_in(&changed, layout.column(new));
        changed.take(old);
        changed.add(new);
        assert_eq!(
            problem.rules.allows_change(draft.row(), old, new),
            is_valid(&changed)
        );
        draft.release();
        let is_written = draft.write(&[new], rng).is_ok();
        assert!(is_valid(draft.row()) && is_written == draft.row().has(new));
    }
}

#[test]
fn random_arithmetic_keeps_its_meaning() {
    let rng = &mut Rng::seed_from_u64(1);
    for round in 0..300 {
        let sizes: Vec<usize> = (0..3 + round % 2).map(|_| 1 + below(rng, 6)).collect();
        let [first, second] = [(); 2].map(|()| random_comparison(&sizes, rng));
        let rules = match round % 5 {
            0 => vec![first],
            1 => vec![!first],
            2 => vec![first.implies(second)],
            3 => vec![Expr::Iff(Box::new(first), Box::new(second))],
            _ => vec![first, second],
        };
        assert_exact(&model_with(&sizes, rules));
    }
}

#[test]
fn wide_columns_keep_their_meaning() {
    let sizes = [120, 20, 3];
    let [a, b, c] = [0, 1, 2].map(|at| move || range(at, 0, sizes[at]));
    let modulo = |term, by| apply(Remainder, term, Term::Number(by));
    let coarse = || apply(Divide, a(), Term::Number(10));
    for rule in [
        compare(Equal, modulo(apply(Add, a(), b()), 7), c()),
        compare(
            Less,
            apply(Add, coarse(), b()),
            apply(Multiply, c(), Term::Number(12)),
        ),
        compare(Less, coarse(), b()),
        compare(
            Greater,
            apply(Add, a(), b()),
            apply(Multiply, c(), Term::Number(60)),
        ),
        compare(
            Equal,
            apply(Divide, apply(Multiply, a(), b()), Term::Number(50)),
            c(),
        ),
    ] {
        assert_exact(&model_with(&sizes, [rule]));
    }
}

#[test]
fn propagation_alone_finds_the_bounds_of_sums_and_chains() {
    let [a, b, c, d] = [0, 1, 2, 3].map(|at| move || range(at, 0, 20));
    let sum = compare(LessOrEqual, apply(Add, apply(Add, a(), b()), c()), d());
    let chain = [(a(), b()), (b(), c()), (c(), d())].map(|(low, high)| compare(Less, low, high));
    for (rules, gap) in [(vec![sum], 0), (chain.to_vec(), 3)] {
        let formula = encode(&model_with(&[20; 4], rules)).unwrap().formula;
        let conflicts = crate::logic::probe::probe(&formula, &|| false).unwrap();
        for (first, last) in (0..17).flat_map(|first| (3..20).map(move |last| (first, last))) {
            assert_eq!(conflicts.of(first).has(60 + last), first + gap > last);
        }
    }
}

#[test]
fn helpers_hold_only_what_the_comparison_can_tell_apart() {
    let [a, b, c] = [0, 1, 2].map(|at| move || range(at, 1, 100));
    let helper_values = |rule| {
        let formula = encode(&model_with(&[100; 3], [rule])).unwrap().formula;
        formula.layout.values() - 300
    };
    let product = || apply(Multiply, a(), b());
    assert_eq!(
        helper_values(compare(Less, product(), Term::Number(999))),
        0
    );
    assert_eq!(helper_values(compare(Greater, product(), c())), 2 * 100);
    let remainder = apply(Remainder, apply(Add, a(), b()), Term::Number(7));
    assert_eq!(helper_values(compare(Equal, remainder, c())), 3 * 7);
}

#[test]
fn arithmetic_past_the_limit_is_refused_with_its_figure() {
    let [a, b] = [0, 1].map(|at| range(at, 1, 10_000));
    let rule = compare(Less, apply(Add, a, b), Term::Number(9));
    let refusal = encode(&model_with(&[10_000; 2], [rule])).err().unwrap();
    assert!(refusal.to_string().contains("100000000 or more cases"));
}
