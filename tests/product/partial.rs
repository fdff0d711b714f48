//! The search for coverage, held against every choice of rows, and few rows of huge suites.

use fastca::model::Parameter;
use fastca::sample::{Method, SampleOptions, Size, Study};
use fastca::{Budget, Error, GenerateOptions, Model, generate};
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::random::{job, seeded};
use crate::sandbox::{Sandbox, assert_holds};

/// The most combinations in `more` rows besides the chosen ones, with the patterns held.
fn optimum(
    oracle: &Oracle,
    rows: &[&Vec<u32>],
    chosen: &[&Vec<u32>],
    more: usize,
) -> Option<usize> {
    if more == 0 {
        let is_allowed = oracle.absent_patterns(chosen.iter().copied()).is_empty();
        return is_allowed.then(|| oracle.combinations(chosen.iter().copied()).len());
    }
    let with = |at: usize| {
        optimum(
            oracle,
            &rows[at..],
            &[chosen, &[rows[at]]].concat(),
            more - 1,
        )
    };
    (0..rows.len()).filter_map(with).max()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn small_models_reach_the_optimum_or_say_that_patterns_do_not_fit(
        (mut model, strength) in job(),
        count in 1..5_usize,
    ) {
        model.groups.clear();
        let oracle = Oracle::new(&model, strength);
        prop_assume!(oracle.valid_rows.len().pow(count as u32) <= 10_000);
        let best = optimum(&oracle, &Vec::from_iter(&oracle.valid_rows), &[], count);
        let options = SampleOptions {
            size: Size::Rows(count),
            method: Method::Search(Budget { steps: Some(6000), ..Budget::default() }),
            seed: 1,
        };
        let study = Study::new(&model, Some(strength), &()).unwrap();
        match study.sample(&options, &|_| {}) {
            Ok(samples) => {
                prop_assert_eq!(oracle.absent_patterns(&samples.suite.rows), [0; 0]);
                prop_assert_eq!(Some(oracle.combinations(&samples.suite.rows).len()), best);
            }
            Err(Error::Crowded(cause)) => {
                prop_assert!(best.is_none() && cause.message.contains("do not fit"), "{cause}");
            }
            Err(other) => panic!("{other}"),
        }
    }
}

fn wide(sizes: &[usize], rest: &str) -> String {
    let line = |(at, &size): (usize, &usize)| {
        let values: Vec<_> = (0..size).map(|value| value.to_string()).collect();
        format!("p{at}: {}\n", values.join(", "))
    };
    let lines = sizes.iter().enumerate().map(line);
    lines.chain([rest.to_owned()]).collect()
}

#[test]
fn few_rows_of_a_huge_suite_come_with_the_counts_of_a_check() {
    let sandbox = Sandbox::new();
    let rest =
        "q: a, b, ~c\nIF [p0] = 1 THEN [p1] <> 2;\nIF [p1] = 0 AND [p2] = 0 THEN [q] = \"a\";";
    sandbox.write("plain.pict", &wide(&[40, 40, 40], ""));
    sandbox.write("ruled.pict", &wide(&[40, 35, 3], rest));
    for (model, limits, code) in [
        ("plain.pict", "--max-rows 50", 0),
        ("plain.pict", "--max-rows 0", 0),
        ("plain.pict", "--coverage 0", 0),
        ("ruled.pict", "--max-rows 60", 0),
        ("ruled.pict", "--coverage 10", 0),
        ("ruled.pict", "--coverage 99", 0),
        ("ruled.pict", "--coverage 10 --max-rows 500", 0),
        ("ruled.pict", "--coverage 50 --max-rows 20", 1),
    ] {
        sandbox.run(
            &format!("{model} {limits} --steps 200 -o s.csv --summary s.json"),
            code,
        );
        let summary = sandbox.json("s.json");
        let counts = format!("{} of {}", summary["covered"], summary["possible"]);
        let verdict = sandbox.run(&format!("check {model} s.csv"), 1).out;
        assert_holds(&verdict, &counts);
        assert!(!verdict.contains("breaks") && summary["estimated"] == false);
        let words: Vec<_> = limits.split(' ').collect();
        for limit in words.chunks(2) {
            let amount: Option<f64> = limit[1].parse().ok();
            assert!(match limit[0] {
                "--max-rows" => summary["rows"].as_f64() <= amount,
                _ => (summary["coverage_percent"].as_f64() >= amount) == (code == 0),
            });
        }
    }
}

#[test]
fn few_rows_are_given_where_a_complete_suite_is_past_the_limit() {
    let sandbox = Sandbox::new();
    sandbox.write("m.pict", &wide(&[400; 3], ""));
    let run = sandbox.run("m.pict -t 3 --max-rows 100 -o s.csv", 0);
    assert_holds(&run.out, "100 rows: 100 of 64000000 combinations");
    assert_holds(&run.err, "needs at least 64000000");
}

#[test]
fn a_coverage_that_takes_minutes_to_count_is_called_an_estimate() {
    let model = Model::new((0..900).map(|at| Parameter::new(format!("p{at}"), ["a", "b"])));
    let options = GenerateOptions {
        strength: Some(4),
        budget: Budget {
            max_rows: Some(2),
            ..Budget::NO_SEARCH
        },
        ..GenerateOptions::default()
    };
    let outcome = generate(&model, &options, &()).unwrap();
    let sets = |columns: usize| {
        (0..4)
            .map(|less| (columns - less) as u128)
            .product::<u128>()
            / 24
    };
    let [first, second] = &outcome.suite.rows[..] else {
        panic!("not two rows")
    };
    let same = first.iter().zip(second).filter(|(a, b)| a == b).count();
    let coverage = outcome.coverage.unwrap();
    assert_eq!(coverage.possible, 16 * sets(900));
    let error = coverage.covered.abs_diff(2 * sets(900) - sets(same));
    assert!(outcome.is_estimated && error < coverage.covered / 100);
}
