//! `fastca sample` and the library behind it.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicBool, Ordering};

use fastca::formats::models::{ReadOptions, parse_model};
use fastca::sample::{
    CoverageOptions, Method, Rounds, SampleOptions, Size, Strategy, Study, WeightFunction,
};
use fastca::{Budget, Model, Observer, Progress, Source};
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::random::{job, seeded};
use crate::sandbox::{Sandbox, assert_holds, endless};

/// Variable 4 is always true, and 1 and 2 never both: 5 valid rows, 17 valid pairs.
const GATE: &str = "p cnf 4 3\n-1 -2 0\n4 0\n1 2 3 0\n";

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("gate.v1.cnf", GATE);
    sandbox
}

fn parse(text: &str) -> Model {
    parse_model(&Source::new("model", text), &ReadOptions::default()).unwrap()
}

fn steps(steps: u64) -> Method<'static> {
    Method::Search(Budget {
        steps: Some(steps),
        ..Budget::default()
    })
}

fn rows(study: &Study<'_>, count: usize, method: Method<'_>) -> fastca::Suite {
    let options = SampleOptions {
        size: Size::Rows(count),
        method,
        seed: 1,
    };
    study.sample(&options, &|_| {}).unwrap().suite
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 48, ..seeded() })]

    #[test]
    fn every_method_gives_valid_rows_and_their_true_coverage(
        (mut model, strength) in job(),
        count in 5..30_usize,
        (strategy, function) in (0..8_usize, 0..7_usize),
        (extra_samples, exact) in (prop::bool::weighted(0.1), prop::bool::weighted(0.3)),
    ) {
        model.groups.clear();
        let method = Strategy::ALL.get(strategy).map_or(steps(300), |&strategy| {
            Method::Rounds(Rounds {
                count: 3,
                strategy,
                weight_function: WeightFunction::ALL[function],
                extra_samples: extra_samples && strength < 4,
                exact,
                census: None,
            })
        });
        let study = Study::new(&model, Some(strength), &()).unwrap();
        let (suite, oracle) = (rows(&study, count, method), Oracle::new(&model, strength));
        prop_assert_eq!(suite.rows.len(), count);
        prop_assert_eq!(oracle.invalid_rows(&suite.rows), [0; 0]);
        prop_assert_eq!(oracle.absent_patterns(&suite.rows), [0; 0]);
        if matches!(method, Method::Search(_)) {
            let distinct = BTreeSet::from_iter(&suite.rows).len();
            prop_assert_eq!(distinct, count.min(oracle.valid_rows.len()));
        }
        let coverage = study.coverage(&suite, &CoverageOptions::default()).unwrap();
        prop_assert!(coverage.share.unwrap().is_exact());
        prop_assert_eq!(coverage.covered.value as usize, oracle.combinations(&suite.rows).len());
        let possible = oracle.combinations(&oracle.valid_rows).len();
        prop_assert_eq!(coverage.possible.unwrap().value as usize, possible);
    }
}

#[test]
fn spare_rows_go_to_the_next_strength() {
    // Eight rows hold all triples of four switches, if they are chosen for that.
    let model = parse("p cnf 4 0\n");
    let suite = rows(&Study::new(&model, Some(2), &()).unwrap(), 8, steps(5000));
    assert_eq!(Oracle::new(&model, 3).missing(&suite.rows).len(), 0);
}

#[test]
fn a_cancelled_search_gives_its_best_rows() {
    /// Cancels at the first complete array.
    struct Impatient(AtomicBool);
    impl Observer for Impatient {
        fn progress(&self, progress: &Progress) {
            self.0.fetch_or(progress.rows.is_some(), Ordering::Relaxed);
        }
        fn cancelled(&self) -> bool {
            self.0.load(Ordering::Relaxed)
        }
    }
    let (model, observer) = (parse(&endless()), Impatient(AtomicBool::new(false)));
    let study = Study::new(&model, None, &observer).unwrap();
    assert_eq!(rows(&study, 10, steps(20_000)).rows.len(), 10);
    assert!(observer.cancelled());
}

#[test]
fn steering_brings_out_a_value_that_uniform_draws_miss() {
    // Variable 1 is true in one of 4097 configurations.
    let clauses: Vec<_> = (2..=13).map(|other| format!("-1 {other} 0\n")).collect();
    let model = parse(&format!("p cnf 13 12\n{}", clauses.concat()));
    let study = Study::new(&model, None, &()).unwrap();
    let with_first = |count, strategy, exact| {
        let rounds = Rounds {
            count,
            strategy,
            exact,
            ..Rounds::default()
        };
        let suite = rows(&study, 200, Method::Rounds(rounds));
        suite.rows.iter().filter(|row| row[0] == 1).count()
    };
    assert!(with_first(1, Strategy::Frequency, true) <= 1);
    for strategy in Strategy::ALL {
        assert!(with_first(10, strategy, false) > with_first(1, strategy, true) + 1);
    }
}

#[test]
fn the_files_and_the_results_are_baitals() {
    let sandbox = sandbox();
    let run = sandbox.run("sample gate.v1.cnf --samples=7 --strat 5 --seed 3", 0);
    let block: Vec<_> = run.out.lines().skip(2).collect();
    assert_eq!(block[0], "-".repeat(154));
    assert_eq!(block[1], "\x1b[1;34;40mResults\x1b[0m");
    let names = block[2..].iter().map(|it| it.rsplit_once(' ').unwrap().0);
    let expected = [
        "Sampling time",
        "Coverage time",
        "Total time",
        "(Approximate) number of combinations",
        "(Approximate) 2-wise coverage",
    ];
    assert!(names.eq(expected), "{}", run.out);
    assert_holds(&run.err, "Round 7 finished...");
    let samples = sandbox.read("results/gate.samples");
    assert_eq!(samples.lines().count(), 7);
    assert!(samples.starts_with("0,1 -2 ") || samples.starts_with("0,-1 "));
    assert_eq!(
        sandbox.read("results/gate_1.comb"),
        "-3\n-2\n-1\n1\n2\n3\n4\n"
    );
    let pairs = sandbox.read("results/gate_2.comb");
    assert!(pairs.starts_with("-3,-2\n-3,-1\n-3,1\n") && pairs.lines().count() == 17);
    sandbox.run("sample gate.v1.cnf --samples=7 --strat 5 --seed 3", 0);
    assert_eq!(sandbox.read("results/gate.samples"), samples);
}

#[test]
fn many_valued_samples_read_back_in_every_form() {
    let sandbox = sandbox();
    let command = "sample kiosk.model --samples 4 --steps 500 --seed 1 --outputdir out";
    let last_lines = |out: &str| out.lines().rev().take(2).collect::<Vec<_>>().join("\n");
    let results = last_lines(&sandbox.run(command, 0).out);
    assert_holds(&results, "combinations 12");
    sandbox.run(
        &format!("{command} --outputfile rows.csv --report r.html"),
        0,
    );
    assert_holds(&sandbox.read("r.html"), "kiosk.model");
    assert!(sandbox.read("out/kiosk.nsamples").starts_with("3 3 2\n0, "));
    assert!(sandbox.read("out/kiosk.rsamples").starts_with("0, pay="));
    assert!(
        sandbox
            .read("out/kiosk_2.comb")
            .starts_with("('pay', 0),('lanes', 0)\n")
    );
    for file in ["kiosk.nsamples", "kiosk.rsamples", "rows.csv"] {
        let reuse = format!("--samples-file out/{file} --maxcov-file out/kiosk_2.comb");
        let run = sandbox.run(&format!("sample kiosk.model --no-sampling {reuse}"), 0);
        assert_eq!(last_lines(&run.out), results);
    }
}

#[test]
fn invalid_samples_are_named_and_count_for_nothing() {
    let sandbox = sandbox();
    sandbox.write("given", "\u{feff}0, 1 -2 3 4\r\n\r\n1,1 2 3 4\r\n");
    let measure = "sample gate.v1.cnf --no-sampling --samples-file given --no-maxcov";
    let run = sandbox.run(measure, 0);
    assert_holds(&run.err, "given:3");
    assert!(
        run.out.ends_with("number of combinations 6\n"),
        "{}",
        run.out
    );
    for (text, cause) in [
        ("0,1 -2 3\n", "variable 4 is missing"),
        ("0,1 -2 3 4 5\n", "`5` is no literal"),
        ("0,1 -1 3 4\n", "variable 1 is given twice"),
        ("2 2 3 2\n", "value counts"),
        ("\n", "given is empty"),
    ] {
        sandbox.write("given", text);
        assert_holds(&sandbox.run(measure, 2).err, cause);
    }
}

#[test]
fn preprocessed_files_are_reused_unless_they_belong_elsewhere() {
    let sandbox = sandbox();
    sandbox.write("other.cnf", "p cnf 4 2\n-1 -2 0\n4 0\n");
    sandbox.write("free.cnf", "p cnf 4 0\n");
    let run = sandbox.run("sample gate.v1.cnf -t 3 --preprocess-only", 0);
    assert!(run.out.starts_with("Preprocessing time ") && run.out.lines().count() == 1);
    sandbox.run(
        "sample gate.v1.cnf --preprocess-only --preprocess-approximate",
        0,
    );
    let counts = "2\n1 4\n-1 5\n2 4\n-2 5\n3 5\n-3 5\n4 6\n-4 0\n";
    assert_eq!(sandbox.read("results/gate_2.acomb"), counts);
    let reuse = |model: &str, strength: usize, file: &str, code| {
        let flags = format!("-t {strength} --strategy 1 --preprocess-file results/{file}");
        sandbox.run(&format!("sample {model} --samples 9 {flags}"), code)
    };
    reuse("gate.v1.cnf", 3, "gate_3.comb", 0);
    assert!(
        !reuse("gate.v1.cnf", 2, "gate_2.acomb", 0)
            .out
            .contains("Preprocessing")
    );
    assert_holds(&reuse("gate.v1.cnf", 2, "gate_3.comb", 2).err, "has size 3");
    assert_holds(
        &reuse("gate.v1.cnf", 3, "gate_2.acomb", 2).err,
        "expected the strength",
    );
    assert_holds(&reuse("other.cnf", 3, "gate_3.comb", 2).err, "does not fit");
    assert_holds(&reuse("free.cnf", 2, "gate_2.acomb", 2).err, "is possible");
}

#[test]
fn a_desired_coverage_ends_the_rounds_or_is_missed_aloud() {
    let sandbox = sandbox();
    let command = "sample endless.model --desired-coverage 0.9 --seed 1";
    for method in ["--strategy 5", "--strategy 2", "--steps 2000"] {
        let run = sandbox.run(&format!("{command} --samples-per-round 5 {method}"), 0);
        assert_holds(&run.err, "Coverage 0.9 reached");
        assert!(sandbox.read("results/endless.rsamples").lines().count() < 35);
    }
    let run = sandbox.run(&format!("{command} --samples-per-round 2 --rounds 2"), 1);
    assert_holds(&run.err, "short of coverage 0.9");
}

#[test]
fn every_variable_counts_unless_cover_says_otherwise() {
    let sandbox = sandbox();
    sandbox.write("aux.cnf", "c 3$ helper\nc ind 1 2 0\np cnf 3 1\n1 3 0\n");
    let command = "sample aux.cnf --samples 4 --steps 100";
    assert_holds(&sandbox.run(command, 0).out, "Possible combinations: 11,");
    let run = sandbox.run(&format!("{command} --cover concrete"), 0);
    assert_holds(&run.out, "Possible combinations: 4,");
    let samples = sandbox.read("results/aux.samples");
    assert!(samples.lines().all(|line| line.split(' ').count() == 3));
}

#[test]
fn a_large_model_gets_an_estimate_and_no_huge_list() {
    let sandbox = sandbox();
    sandbox.write("wide.cnf", "p cnf 800 1\n1 2 3 0\n");
    let command = "sample wide.cnf --samples 10 --rounds 1 --seed 1";
    assert_holds(&sandbox.run(command, 0).err, "Skipped");
    assert!(!sandbox.path("results/wide_2.comb").exists());
    let run = sandbox.run(&format!("{command} -t 5 --epsilon 0.2 --delta 0.1"), 0);
    assert_holds(&run.out, "Covered share: 0.2");
    assert_holds(&run.out, "except with probability 0.1");
    assert_holds(
        &sandbox.run(&format!("{command} -t 6 --cov-exact"), 2).err,
        "too many",
    );
}

#[test]
fn bad_settings_are_refused() {
    let sandbox = sandbox();
    for flags in [
        "--samples 0",
        "--strategy 6",
        "--seed=-1",
        "--twise 5",
        "--desired-coverage 1",
        "--desired-coverage 0.5 --samples 3",
        "--no-sampling",
        "--epsilon 1e-9",
        "--samples 99999999999",
        "--outputdir . --outputfile gate.v1.cnf",
    ] {
        assert_holds(
            &sandbox.run(&format!("sample gate.v1.cnf {flags}"), 2).err,
            "error",
        );
    }
    assert_eq!(sandbox.read("gate.v1.cnf"), GATE);
}

#[test]
fn a_file_that_cannot_be_written_is_refused_before_any_other_is() {
    for (blocked, flags) in [
        ("gate.samples", "--strategy 1"),
        ("gate_2.comb", "--strategy 5"),
        ("gate_2.acomb", "--strategy 3 --preprocess-approximate"),
    ] {
        let sandbox = sandbox();
        std::fs::create_dir_all(sandbox.path("results").join(blocked)).unwrap();
        let run = sandbox.run(&format!("sample gate.v1.cnf {flags}"), 2);
        assert!(run.err.contains(blocked) && !run.err.contains("Round"));
        assert_eq!(sandbox.path("results").read_dir().unwrap().count(), 1);
    }
    let sandbox = sandbox();
    let run = sandbox.run("sample gate.v1.cnf --outputfile gate_1.comb", 2);
    assert_holds(&run.err, "two outputs");
    sandbox.write("none.cnf", "p cnf 2 2\n1 0\n-1 0\n");
    sandbox.run("sample none.cnf", 3);
    assert!(!sandbox.path("results").exists());
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_disk_leaves_the_old_samples_and_a_pipe_is_read_once() {
    let sandbox = sandbox();
    let command = "sample kiosk.model --rounds 1 --outputdir . --outputfile s.csv --samples";
    sandbox.run(&format!("{command} 3"), 0);
    let old = sandbox.read("s.csv");
    let run = sandbox.run(&format!("{command} 9 --outputfile-readable /dev/full"), 2);
    assert_holds(&run.err, "/dev/full");
    assert_eq!(sandbox.read("s.csv"), old);

    let line = "cat s.csv | \"$0\" sample kiosk.model --no-sampling --samples-file /dev/stdin";
    let mut shell = sandbox.program("sh", "-c");
    let run = crate::sandbox::Run::of(shell.args([line, env!("CARGO_BIN_EXE_fastca")]), 0);
    assert_holds(&run.out, "Possible combinations: 20,");
}
