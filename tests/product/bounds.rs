//! Runs that end at a proven minimum. `properties` checks on random models that no bound is wrong.

use fastca::model::{Expr, Parameter, Pattern, Rule};
use fastca::{Budget, GenerateOptions, Model, Stop, generate};

use crate::oracle::Oracle;

fn model(sizes: &[usize]) -> Model {
    let parameter = |(position, &size): (usize, &usize)| {
        Parameter::new(format!("p{position}"), (0..size).map(|it| it.to_string()))
    };
    Model {
        parameters: sizes.iter().enumerate().map(parameter).collect(),
        ..Model::default()
    }
}

fn ruled(mut model: Model, rules: impl IntoIterator<Item = Expr>) -> Model {
    let rule = |expr| Rule { expr, place: None };
    model.rules.extend(rules.into_iter().map(rule));
    model
}

#[track_caller]
fn assert_proves(model: &Model, strength: usize, minimum: usize) {
    let options = GenerateOptions {
        strength: Some(strength),
        budget: Budget {
            steps: Some(1_000_000),
            ..Budget::default()
        },
        ..GenerateOptions::default()
    };
    let outcome = generate(model, &options, &()).unwrap();
    Oracle::new(model, strength).assert_right(&outcome.suite);
    let ending = (outcome.suite.rows.len(), outcome.lower_bound, outcome.stop);
    assert_eq!(ending, (minimum, minimum, Stop::Minimum));
}

#[test]
fn the_two_largest_parameters_may_not_be_the_hardest() {
    let unequal = (0..4).map(|value| !Expr::All(vec![Expr::Is(0, value), Expr::Is(1, value)]));
    assert_proves(&ruled(model(&[4, 4, 4]), unequal), 2, 16);
}

#[test]
fn ten_switches_need_six_rows() {
    assert_proves(&model(&[2; 10]), 2, 6);
}

#[test]
fn triples_need_an_array_of_pairs_for_each_value() {
    assert_proves(&model(&[2; 5]), 3, 10);
}

#[test]
fn required_rows_that_differ_need_a_row_each() {
    let mut model = model(&[2; 3]);
    let row = |number: u32| Pattern {
        cells: (0..3).map(|at| (at, number >> at & 1)).collect(),
        place: None,
    };
    model.patterns = (0..7).map(row).collect();
    assert_proves(&model, 2, 7);
}
