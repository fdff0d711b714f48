//! Budgets of rows and of coverage, and the order of the rows.

use fastca::model::{Parameter, Pattern};
use fastca::{Budget, Coverage, Error, GenerateOptions, Model, Outcome, generate};
use proptest::prelude::*;

use crate::properties::{Impatient, Truth, a_quarter, options, with_invalid_values};
use crate::sandbox::{KIOSK, Sandbox, assert_holds};

fn limited(strength: usize, max_rows: Option<usize>, coverage: Option<f64>) -> GenerateOptions {
    let mut options = options(strength, 300, 1, 1);
    (options.budget.max_rows, options.budget.coverage) = (max_rows, coverage);
    options
}

/// Checks that the rows are valid, hold the patterns and cover what is stated, which it returns.
fn judged(truth: &Truth<'_>, outcome: &Outcome) -> Coverage {
    let rows = &outcome.suite.rows;
    assert_eq!(truth.invalid_rows(rows), [0; 0]);
    assert_eq!(truth.absent_patterns(rows), [0; 0]);
    let coverage = Coverage {
        covered: truth.covered(rows).len() as u128,
        possible: truth.covered(&truth.valid_rows).len() as u128,
    };
    let is_incomplete = coverage.covered < coverage.possible;
    assert_eq!(outcome.coverage, is_incomplete.then_some(coverage));
    assert!(outcome.steps <= 300);
    coverage
}

proptest! {
    #![proptest_config(a_quarter())]

    #[test]
    fn a_limit_on_rows_is_kept_and_the_coverage_is_true(
        (model, strength) in with_invalid_values(), most in 0..8_usize, percent in any::<Option<u8>>(),
    ) {
        let truth = Truth::new(&model, strength);
        prop_assume!(truth.is_possible());
        match generate(&model, &limited(strength, Some(most), percent.map(f64::from)), &()) {
            Err(Error::Crowded(it)) if most < model.patterns.len() => {
                assert_holds(&it.message, "do not fit");
            }
            outcome => {
                let outcome = outcome?;
                judged(&truth, &outcome);
                prop_assert!(outcome.suite.rows.len() <= most);
            }
        }
    }

    #[test]
    fn a_coverage_is_reached((model, strength) in with_invalid_values(), percent in 0..100_u8) {
        let truth = Truth::new(&model, strength);
        prop_assume!(truth.is_possible());
        let outcome = generate(&model, &limited(strength, None, Some(percent.into())), &())?;
        let Coverage { covered, possible } = judged(&truth, &outcome);
        prop_assert!(covered * 100 >= possible * u128::from(percent));
    }
}

#[test]
fn a_percentage_rounds_up_to_whole_combinations() {
    for (percent, possible, needed) in [
        (7.0, 100, Some(7)),
        (95.0, 21, Some(20)),
        (99.9, 1000, Some(999)),
        (1e-30, 5, Some(1)),
        (0.0, 5, Some(0)),
        (-3.0, 5, Some(0)),
        (100.0, 5, None),
    ] {
        let budget = Budget {
            coverage: Some(percent),
            ..Budget::default()
        };
        assert_eq!(budget.combinations_needed(possible), needed, "{percent}");
    }
}

#[test]
fn a_limit_larger_than_needed_is_no_limit() {
    let sandbox = Sandbox::new();
    let plain = sandbox.run("endless.model --steps 300", 0).out;
    for flags in ["--max-rows 500", "--coverage 100", "--coverage 250%"] {
        let run = sandbox.run(&format!("endless.model --steps 300 {flags}"), 0);
        assert_eq!(run.out, plain, "{flags}");
    }
    let run = sandbox.run("kiosk.model --max-rows 9", 0);
    assert_eq!(run.out, sandbox.run("kiosk.model", 0).out);
}

#[test]
fn zero_or_less_means_no_rows() {
    let sandbox = Sandbox::new();
    for flags in [
        "--max-rows 0",
        "--max-rows -4",
        "--coverage 0",
        "--coverage -1",
    ] {
        let run = sandbox.run(&format!("kiosk.model --format csv {flags}"), 0);
        assert_eq!(run.out, "pay,lanes,audio\n");
        assert_holds(&run.err, "0 of 20 combinations");
    }
}

#[test]
fn an_incomplete_suite_says_so_everywhere() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("kiosk.model --max-rows 4 -o s.txt --summary s.json", 0);
    assert_eq!(run.out, "4 rows: 12 of 20 combinations covered, 60.00%\n");
    assert!(!sandbox.read("s.txt").contains("Covering Array"));
    let summary = sandbox.json("s.json");
    assert_eq!(
        (&summary["complete"], &summary["optimal"]),
        (&false.into(), &false.into())
    );
    assert_eq!(summary["coverage_percent"], 60.0);
    assert_holds(&sandbox.run("check kiosk.model s.txt", 1).out, "12 of 20");
}

#[test]
fn rows_win_over_a_coverage_that_needs_more() {
    let sandbox = Sandbox::new();
    let run = sandbox.run("kiosk.model --coverage 60 --max-rows 6 --steps 2000", 0);
    assert_holds(&run.err, "4 rows at strength 2");
    let run = sandbox.run("kiosk.model --coverage 90 --max-rows 4 --steps 2000", 1);
    assert_holds(&run.err, "4 rows at strength 2");
    assert_holds(&run.err, "a coverage of 90% was not reached");
}

#[test]
fn required_rows_share_rows_or_are_said_not_to_fit() {
    let sandbox = Sandbox::new();
    let required = "[Test Set]\npay, lanes\ncash, *\ncard, *\n*, 1\n*, 4\n";
    sandbox.write("m", &format!("{KIOSK}{required}"));
    assert_holds(&sandbox.run("m --max-rows 2", 0).err, "6 of 20");
    let run = sandbox.run("m --max-rows 1", 1);
    assert_holds(&run.err, "the required rows do not fit in 1 row");
}

#[test]
fn invalid_values_get_rows_of_their_own_and_bounds_add_up() {
    let sandbox = Sandbox::new();
    sandbox.write("m.pict", "size: 1, 2, 3, ~0\nmode: a, b, ~none\n");
    // Six plain pairs, `~0` with two modes, and `~none` with three sizes.
    for budget in ["", "--unlimited", "--time 5"] {
        let run = sandbox.run(&format!("m.pict -o s.csv {budget}"), 0);
        assert_holds(&run.err, "11 rows at strength 2: minimum");
    }
    sandbox.write("s.csv", &(sandbox.read("s.csv") + "~0,~none\n"));
    let run = sandbox.run("check m.pict s.csv", 1);
    assert_holds(
        &run.out,
        "row 12 (s.csv:13) holds more than one invalid value",
    );
    assert_holds(&run.out, "11 of 11");
}

#[test]
fn a_cancelled_job_still_keeps_to_its_limits() {
    let model = Model {
        parameters: vec![Parameter::new("p", ["a", "b", "c"]); 6],
        ..Model::default()
    };
    let truth = Truth::new(&model, 2);
    let mut results = 0;
    for patience in (0..400).step_by(13) {
        for (most, percent) in [(Some(5), None), (None, Some(80.0))] {
            let observer = Impatient(patience.into());
            let outcome = match generate(&model, &limited(2, most, percent), &observer) {
                Err(Error::Cancelled) => continue,
                outcome => outcome.unwrap(),
            };
            let Coverage { covered, .. } = judged(&truth, &outcome);
            assert!(most.map_or(covered >= 108, |most| outcome.suite.rows.len() <= most));
            results += 1;
        }
    }
    assert!(results > 0);
}

#[test]
fn after_the_required_rows_none_adds_more_than_the_one_before() {
    let sizes = [6, 4, 3, 3, 2, 2].into_iter();
    let values = |size: u32| (0..size).map(|value| value.to_string());
    let mut model = Model {
        parameters: sizes
            .map(|size| Parameter::new("p", values(size)))
            .collect(),
        ..Model::default()
    };
    model.parameters[1].negative = vec![3];
    let cells = vec![(1, 3), (0, 5)];
    model.patterns.push(Pattern { cells, place: None });
    let rows = generate(&model, &options(2, 300, 1, 1), &())
        .unwrap()
        .suite
        .rows;
    assert_eq!(rows[0][..2], [5, 3]);
    let truth = Truth::new(&model, 2);
    let covered = (1..=rows.len()).map(|count| truth.covered(&rows[..count]).len());
    let covered: Vec<usize> = covered.collect();
    let gains: Vec<usize> = covered.windows(2).map(|two| two[1] - two[0]).collect();
    assert!(gains.is_sorted_by(|a, b| a >= b), "{gains:?}");
}
