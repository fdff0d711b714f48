//! `fastca-lab fuzz`, end to end.

use serde_json::{Value, json};

use crate::lab::{column_of, lab, script};
use crate::sandbox::{Run, Sandbox, assert_holds};

/// Writes `LABEL.json` for a tool that is a shell script, in which `fastca` is the real one.
fn tool(sandbox: &Sandbox, label: &str, lines: &str, arguments: &str) {
    script(sandbox, &format!("{label}.sh"), lines);
    let entry = json!({
        "path": "sh",
        "config": format!("{{PROJECT_DIR}}/{label}.sh {arguments}"),
        "exact": "True",
        "formats": ["cnf", "wcnf", "pcnf", "pwcnf", "model"],
    });
    let file: Value = [(label, entry)].into_iter().collect();
    sandbox.write(&format!("{label}.json"), &file.to_string());
}

fn results(sandbox: &Sandbox, name: &str) -> Vec<String> {
    column_of(sandbox, "fuzz-results/results.csv", name)
}

/// The verdict on one instance of a tool that must fail.
#[track_caller]
fn fault(sandbox: &Sandbox, role: &str, script: &str, arguments: &str) -> String {
    tool(sandbox, "bad", script, arguments);
    let flags = format!("--{role} bad.json --only bad --shrink 0 -t 2 --time 1 --memory 700");
    lab(sandbox, &format!("fuzz run or.cnf {flags}"), 1);
    results(sandbox, "verdict").remove(0)
}

#[test]
fn fastca_is_right_on_a_seeded_slice() {
    let sandbox = Sandbox::new();
    lab(
        &sandbox,
        "fuzz generate in -n 8 --built-in random,structured,model,pict",
        0,
    );
    lab(
        &sandbox,
        "fuzz generate in -n 2 --seed 4 --built-in large,ranges,medium",
        0,
    );
    let summary = lab(
        &sandbox,
        "fuzz run in --steps 50 -t 1,2,2,3 --jobs 2 --time 60",
        0,
    )
    .out;
    assert_holds(&summary, "Instances: 38.");
    assert_holds(&summary, "| fastca-count | count verified |");
    assert_holds(&summary, "| fastca-generate | array right, bound proved |");
    for name in ["check", "update", "resume", "max-rows", "coverage"] {
        assert_holds(&summary, &format!("| fastca-{name} |"));
    }
    let names = results(&sandbox, "instance").join(" ");
    for extension in [".cnf", ".wcnf", ".pcnf", ".pwcnf", ".model", ".pict"] {
        assert_holds(&names, extension);
    }
}

#[test]
fn a_wrong_counter_is_caught_shrunk_and_repeated() {
    let sandbox = Sandbox::new();
    let ignores_a_clause = "sed '$d' \"$1\" | fastca count -";
    tool(&sandbox, "hasty", ignores_a_clause, "{INSTANCE}");
    sandbox.write("f.cnf", "p cnf 5 4\n1 2 0\n-2 3 4 0\n-1 5 0\n-3 -4 -5 0\n");
    lab(
        &sandbox,
        "fuzz run f.cnf --counters hasty.json --only hasty",
        1,
    );
    assert_eq!(results(&sandbox, "verdict"), ["wrong count"]);
    let shrunk = sandbox.read("fuzz-results/failures/hasty/f.cnf");
    assert_holds(&shrunk, "p cnf 1 1\n");
    let mut script = sandbox.program("sh", "fuzz-results/failures/hasty/f.cnf.sh");
    assert_holds(
        &Run::of(&mut script, 1).out,
        "wrong count | 2 in place of 1",
    );
}

#[test]
fn a_generator_that_drops_a_row_is_caught_and_shrunk() {
    let sandbox = Sandbox::new();
    let drops_a_row = "fastca \"$1\" -t $2 --steps 20 -q --format csv | sed '$d'";
    tool(&sandbox, "short", drops_a_row, "{INSTANCE} {STRENGTH}");
    lab(&sandbox, "fuzz generate in -n 1 --built-in model", 0);
    lab(&sandbox, "fuzz run in --arrays short.json --only short", 1);
    assert_eq!(results(&sandbox, "verdict"), ["incomplete"]);
    let shrunk = sandbox.read("fuzz-results/failures/short/model_000_s1.model");
    assert_eq!(shrunk.matches("): ").count(), 1, "{shrunk}");
}

#[test]
fn false_reports_and_needless_edits_are_caught() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("in")).unwrap();
    for seed in 1..=12 {
        sandbox.write(
            &format!("in/switches_000_s{seed}.cnf"),
            "p cnf 5 1\n1 2 0\n",
        );
    }
    // It adds a digit to each count of covered combinations, and turns each suite upside down.
    let lines = r#"fastca "$@"; code=$?
        for word; do case $word in
            *summary.json) sed -i 's/"covered": */&1/; s/1null/null/' $word;;
            *array.csv) { head -1 $word; sed 1d $word | tac; } > $word.new; mv $word.new $word;;
        esac; done; exit $code"#;
    script(&sandbox, "boastful", lines);
    let summary = lab(
        &sandbox,
        "fuzz run in -t 2 --steps 9 --binary boastful --shrink 0",
        1,
    )
    .out;
    for name in ["check", "max-rows", "coverage"] {
        assert_holds(&summary, &format!("| fastca-{name} | **false report** |"));
    }
    assert_holds(&summary, "| fastca-update | **needless edit** |");
    let given = sandbox.read("fuzz-results/failures/fastca-check/switches_000_s1.cnf.csv");
    assert!(given.starts_with("x1,x2,x3,x4,x5\n"));
}

#[test]
fn each_kind_of_fault_is_told_apart() {
    let sandbox = Sandbox::new();
    sandbox.write("or.cnf", "p cnf 2 1\n1 2 0\n");
    let counter = |script| fault(&sandbox, "counters", script, "");
    assert_eq!(counter("exit 9"), "crash");
    assert_eq!(counter("while :; do :; done"), "time-out");
    assert_eq!(
        counter("echo out of memory at $(ulimit -v); exit 1"),
        "memory-out"
    );
    assert_holds(&results(&sandbox, "detail")[0], "716800");
    assert_eq!(counter("echo s UNKNOWN"), "no answer");
    assert_eq!(counter("echo s UNSATISFIABLE"), "wrong status");

    let generator = |script: &str| fault(&sandbox, "arrays", script, "{SUMMARY}");
    assert_eq!(generator("exit 3"), "wrong status");
    let right = r"printf 'a,b\n0,1\n1,0\n1,1\n'";
    assert_eq!(generator(&format!("{right}; echo 0,0")), "invalid row");
    let padded = format!(r#"{right}; echo 1,1; echo '{{"lower_bound": 4}}' > "$1""#);
    assert_eq!(generator(&padded), "false bound");
}

#[test]
fn past_brute_force_outside_tools_check_each_other() {
    let sandbox = Sandbox::new();
    tool(
        &sandbox,
        "free",
        "echo p cnf 70 0; echo $1 >> seeds",
        "{seed} > {out_file}",
    );
    lab(
        &sandbox,
        "fuzz generate in --generators free.json -n 1 --seed 18446744073709551615",
        0,
    );
    assert_eq!(sandbox.read("seeds"), "18446744073709551615\n");
    tool(&sandbox, "near", "echo s mc 1180591620717411303425", "");
    tool(&sandbox, "sure", "echo s mc 1180591620717411303424", "");
    let run = "fuzz run in --counters near.json --only near,fastca-count --shrink 0";
    lab(&sandbox, run, 1);
    assert_eq!(results(&sandbox, "verdict"), ["disagreement"; 2]);
    assert_eq!(
        results(&sandbox, "instance")[0],
        "free_000_s18446744073709551615.cnf"
    );
    lab(&sandbox, &format!("{run} --verifier sure.json"), 1);
    assert_eq!(
        results(&sandbox, "verdict"),
        ["count unchecked", "count verified", "wrong count"]
    );
}
