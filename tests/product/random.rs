//! Random models small enough for the oracle.

use std::ops::Range;

use fastca::model::{
    Arithmetic, Comparison, Expr, Group, Parameter, Pattern, Role, Rule, SubModel, Term,
};
use fastca::{Model, Place, Source};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::{Index, select};
use proptest::test_runner::RngSeed;

use crate::oracle::{Oracle, satisfiable};

/// The most rows, valid or not, that a model may have.
const MOST_ROWS: usize = 1500;

/// The same cases on every run, unless `PROPTEST_RNG_SEED` or `PROPTEST_CASES` asks for others.
pub fn seeded() -> ProptestConfig {
    let mut config = ProptestConfig::default();
    if config.rng_seed == RngSeed::Random {
        config.rng_seed = RngSeed::Fixed(1);
    }
    config.failure_persistence = None;
    config
}

/// A model that has a right suite, and a strength that suits it.
pub fn job() -> impl Strategy<Value = (Model, usize)> {
    let choices = || vec(any::<bool>(), 9);
    let groups = vec((choices(), any::<Index>()), 0..3);
    let patterns = vec((any::<Index>(), choices()), 0..5);
    let extras = (
        prop_oneof![Just(Vec::new()), groups],
        prop_oneof![Just(Vec::new()), patterns],
    );
    (model(0..6), any::<Index>(), extras).prop_map(|(mut model, strength, (groups, patterns))| {
        keep_satisfiable_rules(&mut model);
        let covered = model.columns().filter(|(_, it)| it.role == Role::Covered);
        let covered: Vec<_> = covered.map(|(position, _)| position).collect();
        for (members, strength) in groups {
            let parameters = chosen(covered.iter().rev().copied(), &members);
            if !parameters.is_empty() {
                let strength = 1 + strength.index(parameters.len().min(6));
                model.groups.push(Group {
                    parameters,
                    strength,
                });
            }
        }
        let oracle = Oracle::new(&model, 1);
        let rows = Vec::from_iter(&oracle.valid_rows);
        let patterns = (patterns.iter().enumerate()).map(|(position, (row, kept))| Pattern {
            cells: chosen(
                oracle.cells(row.get::<&Vec<u32>>(&rows)).into_iter().rev(),
                kept,
            ),
            place: Some(line(position)),
        });
        model.patterns = patterns.collect();
        (model, 1 + strength.index(covered.len().min(6)))
    })
}

/// The same, where about half of the parameters have a blank.
pub fn job_with_blanks() -> impl Strategy<Value = (Model, usize)> {
    (job(), vec(any::<Option<Index>>(), 9)).prop_map(|((mut model, strength), blanks)| {
        for (parameter, blank) in model.parameters.iter_mut().zip(blanks) {
            parameter.blank = blank.map(|blank| blank.index(parameter.values.len()) as u32);
        }
        (model, strength)
    })
}

/// The same, with sub-models that may overlap.
pub fn job_with_sub_models() -> impl Strategy<Value = (Model, usize)> {
    let sub_models = vec((vec(any::<bool>(), 9), any::<Option<Index>>()), 1..3);
    (job(), sub_models).prop_map(|((mut model, strength), sub_models)| {
        for (members, order) in sub_models {
            let parameters = chosen(model.covered(), &members);
            if !parameters.is_empty() {
                model.sub_models.push(SubModel {
                    strength: order.map(|order| 1 + order.index(parameters.len().min(3))),
                    parameters,
                });
            }
        }
        (model, strength.min(3))
    })
}

/// Parameters and rules, which may allow no row. Rule `n` stands on line `n + 1`.
pub fn model(rules: Range<usize>) -> impl Strategy<Value = Model> {
    parameters().prop_flat_map(move |parameters| {
        let sizes: Vec<_> = parameters.iter().map(|it| it.values.len()).collect();
        vec(rule(&sizes), rules.clone()).prop_map(move |rules| Model {
            parameters: parameters.clone(),
            rules: (rules.into_iter().enumerate())
                .map(|(position, expr)| Rule {
                    expr,
                    place: Some(line(position)),
                })
                .collect(),
            ..Model::default()
        })
    })
}

pub fn line(position: usize) -> Place {
    Source::new("model", "\n".repeat(position)).place(position..position)
}

fn keep_satisfiable_rules(model: &mut Model) {
    let mut kept = Vec::new();
    for rule in 0..model.rules.len() {
        kept.push(rule);
        if !satisfiable(model, &kept) {
            kept.pop();
        }
    }
    model.rules = kept.iter().map(|&at| model.rules[at].clone()).collect();
}

fn chosen<T>(items: impl Iterator<Item = T>, choices: &[bool]) -> Vec<T> {
    let items = items.zip(choices).filter(|(_, chosen)| **chosen);
    items.map(|(item, _)| item).collect()
}

fn parameters() -> impl Strategy<Value = Vec<Parameter>> {
    let size = prop_oneof![8 => Just(2_usize), 4 => Just(3), 3 => 1..7_usize];
    let role =
        prop_oneof![8 => Just(Role::Covered), 1 => Just(Role::Shown), 1 => Just(Role::Hidden)];
    (vec((size, role), 1..10), any::<Index>()).prop_map(|(shapes, surely_covered)| {
        let mut rows = 1;
        let shapes = shapes.into_iter().take_while(|(size, _)| {
            rows *= size;
            rows <= MOST_ROWS
        });
        let parameters = shapes
            .enumerate()
            .map(|(position, (size, role))| Parameter {
                role,
                ..Parameter::new(format!("p{position}"), (0..size).map(|it| it.to_string()))
            });
        let mut parameters: Vec<_> = parameters.collect();
        surely_covered.get_mut(&mut parameters).role = Role::Covered;
        parameters
    })
}

/// Half are plain bans, as most real rules are; the rest use the whole language.
fn rule(sizes: &[usize]) -> impl Strategy<Value = Expr> + use<> {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};
    let values = (sizes.iter().enumerate()).flat_map(|(parameter, &size)| {
        (0..size as u32).map(move |value| Expr::Is(parameter, value))
    });
    let is = select(values.collect::<Vec<_>>());
    let comparison = select(&[Equal, Unequal, Less, LessOrEqual, Greater, GreaterOrEqual][..]);
    let compare = (comparison, term(sizes), term(sizes))
        .prop_map(|(comparison, left, right)| Expr::Compare(comparison, left.into(), right.into()));
    let tree = prop_oneof![3 => is.clone(), 1 => compare].prop_recursive(3, 16, 4, |part| {
        prop_oneof![
            part.clone().prop_map(|part| Expr::Not(part.into())),
            vec(part.clone(), 0..4).prop_map(Expr::All),
            vec(part.clone(), 0..4).prop_map(Expr::Any),
            (0..4_usize, vec(part.clone(), 0..7))
                .prop_map(|(most, parts)| Expr::AtMost(most, parts)),
            (part.clone(), part).prop_map(|(left, right)| Expr::Iff(left.into(), right.into())),
        ]
    });
    prop_oneof![vec(is, 2..4).prop_map(|cells| !Expr::All(cells)), tree]
}

fn term(sizes: &[usize]) -> impl Strategy<Value = Term> + use<> {
    use Arithmetic::{Add, Divide, Multiply, Remainder, Subtract};
    let lookup = select(sizes.iter().copied().enumerate().collect::<Vec<_>>());
    let lookup = (lookup, vec(-4..5_i64, 6))
        .prop_map(|((parameter, size), numbers)| Term::Lookup(parameter, numbers[..size].into()));
    prop_oneof![1 => (-4..5_i64).prop_map(Term::Number), 2 => lookup].prop_recursive(
        2,
        4,
        2,
        |part| {
            let operation = select(&[Add, Subtract, Multiply, Divide, Remainder][..]);
            (operation, part.clone(), part).prop_map(|(operation, left, right)| {
                Term::Apply(operation, left.into(), right.into())
            })
        },
    )
}
