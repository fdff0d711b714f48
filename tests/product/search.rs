//! The search on models too large for the oracle, where folds skip tuples and climbs have stages.
//! `check` is the judge here: it scans the model as written, and is itself tested against the oracle.

use fastca::model::{Expr, Parameter, Pattern, Rule};
use fastca::{Budget, CheckOptions, GenerateOptions, Model, Outcome, Stop, check, generate};

fn model(sizes: impl IntoIterator<Item = usize>) -> Model {
    let parameter = |(at, size): (usize, usize)| {
        Parameter::new(format!("p{at}"), (0..size).map(|value| value.to_string()))
    };
    Model::new(sizes.into_iter().enumerate().map(parameter))
}

/// A few large parameters among many switches, with bans of pairs and of triples.
fn mixed() -> Model {
    let mut model = model([5, 5, 4, 4, 3, 3].into_iter().chain([2; 70]));
    model.rules.push(Rule::forbidding([vec![(0, 1), (9, 1)]]));
    model.rules.push(Rule::forbidding([vec![(10, 0), (11, 1)]]));
    model
        .rules
        .push(Rule::forbidding([vec![(2, 3), (12, 1), (13, 0)]]));
    model
}

/// Each feature needs its parent, and some exclude others or need one of two.
fn feature_tree(features: usize) -> Model {
    let mut model = model(vec![2; features]);
    for feature in 4..features {
        let expr = Expr::Is(feature, 1).implies(Expr::Is(feature / 4, 1));
        model.rules.push(Rule { expr, place: None });
    }
    for feature in (features / 2..features - 2).step_by(7) {
        model
            .rules
            .push(Rule::forbidding([vec![(feature, 1), (feature + 1, 1)]]));
        model.rules.push(Rule::forbidding([vec![
            (feature + 2, 1),
            (feature / 2, 0),
            (feature / 3, 0),
        ]]));
    }
    model
}

fn checked(model: &Model, strength: usize, steps: u64, threads: usize) -> Outcome {
    let options = GenerateOptions {
        strength: Some(strength),
        budget: Budget {
            steps: Some(steps),
            ..Budget::default()
        },
        threads,
        ..GenerateOptions::default()
    };
    let outcome = generate(model, &options, &()).unwrap();
    let options = CheckOptions {
        strength: Some(strength),
        ..CheckOptions::default()
    };
    let verdict = check(model, &outcome.suite, &options, &()).unwrap();
    assert!(verdict.is_right(), "{verdict:?}");
    assert!(outcome.steps <= steps);
    outcome
}

#[test]
fn arrays_shrink_and_stay_right_when_tuples_are_skipped() {
    for (model, strength) in [(mixed(), 3), (feature_tree(300), 2), (feature_tree(90), 3)] {
        let first = checked(&model, strength, 0, 1).suite.rows.len();
        // The fewer steps allow only a descent.
        for steps in [3000, 60_000] {
            let shrunk = checked(&model, strength, steps, 1).suite.rows.len();
            assert!(
                shrunk * 10 <= first * 9,
                "{first} rows, then {shrunk} after {steps} steps"
            );
        }
    }
}

#[test]
fn races_between_threads_repeat() {
    let model = model([3; 30]);
    let runs = [(); 3].map(|()| checked(&model, 3, 60_000, 3));
    assert!(
        runs.iter()
            .all(|run| (&run.suite, run.steps) == (&runs[0].suite, runs[0].steps))
    );
}

#[test]
fn a_construction_carries_the_large_parameters_of_a_mixed_model() {
    // Search alone stays far above this orthogonal array.
    let outcome = checked(&model([5; 6].into_iter().chain([2; 4])), 3, 100_000, 1);
    assert_eq!(
        (outcome.suite.rows.len(), outcome.stop),
        (125, Stop::Minimum)
    );
}

#[test]
fn large_parameters_start_from_an_orthogonal_array() {
    let outcome = checked(&model([90, 70, 61, 60, 40, 9, 3, 2, 2]), 2, 0, 1);
    assert_eq!(
        (outcome.suite.rows.len(), outcome.stop),
        (6300, Stop::Minimum)
    );
    let rows = |model: &Model, strength| checked(model, strength, 0, 1).suite.rows.len();
    assert_eq!(rows(&model([60; 3]), 2), 3600);
    assert!(rows(&model([60; 8]), 2) <= 61 * 61);
    assert!(rows(&model([15, 14, 13, 13, 5, 2]), 3) < 2900);
}

#[test]
fn rules_on_large_parameters_are_kept() {
    let mut model = model([70, 60, 60, 30, 2]);
    for value in 0..60 {
        let ban = vec![(0, value), (1, value), (4, value % 2)];
        let bans = [ban, vec![(1, value), (2, 59 - value)]];
        model.rules.extend(bans.map(|ban| Rule::forbidding([ban])));
    }
    assert!(checked(&model, 2, 0, 1).suite.rows.len() < 4600);
    // Now the rules are too tight for an orthogonal array, and all gaps are packed.
    for value in 0..70 {
        let allowed = (!Expr::Is(1, value % 60)).implies(Expr::Is(1, value / 2));
        let expr = Expr::Is(0, value).implies(allowed);
        model.rules.push(Rule { expr, place: None });
    }
    checked(&model, 2, 0, 1);
}

#[test]
fn whole_seed_rows_that_differ_are_a_bound() {
    let mut model = model([2; 12]);
    let cells = |row: u32| (0..12).map(|at| (at, ((row * 7) >> at) & 1)).collect();
    model.patterns = (0..3000)
        .map(|row| Pattern {
            cells: cells(row),
            place: None,
        })
        .collect();
    let outcome = checked(&model, 2, 0, 1);
    assert_eq!(
        (outcome.suite.rows.len(), outcome.stop),
        (3000, Stop::Minimum)
    );
}

#[test]
fn an_update_of_large_parameters_adds_only_what_is_missing() {
    let old = checked(&model([50, 50, 10, 5]), 2, 0, 1).suite.rows;
    let old: Vec<Vec<_>> = (old
        .into_iter()
        .map(|row| row.into_iter().map(Some).collect()))
    .collect();
    let options = GenerateOptions {
        budget: Budget::NO_SEARCH,
        ..GenerateOptions::default()
    };
    let update = fastca::update::update(&model([50, 50, 10, 6]), &old, &options, &()).unwrap();
    assert!(update.outcome.suite.rows.len() < 2600);
}

#[test]
fn a_limit_above_the_few_rows_that_a_sum_allows_is_no_limit() {
    let mut model = model([12; 3]);
    fastca::formats::models::add_constraints(&mut model, ["(p0 + p1) % 12 = p2"]).unwrap();
    let options = GenerateOptions {
        strength: Some(3),
        budget: Budget {
            max_rows: Some(1500),
            ..Budget::default()
        },
        ..GenerateOptions::default()
    };
    let outcome = generate(&model, &options, &()).unwrap();
    assert_eq!(
        (outcome.suite.rows.len(), outcome.stop),
        (144, Stop::Minimum)
    );
}

#[test]
fn an_array_past_the_limit_is_refused_before_it_is_built() {
    for (mut model, strength) in [(model([5; 14]), 12), (model([3000, 3000, 2]), 2)] {
        let options = GenerateOptions {
            strength: Some(strength),
            ..GenerateOptions::default()
        };
        for _ in 0..2 {
            let error = generate(&model, &options, &()).unwrap_err().to_string();
            assert!(error.contains("rows or more"), "{error}");
            model.rules.push(Rule::forbidding([vec![(1, 0), (2, 0)]]));
        }
    }
}
