//! `fastca-lab`, end to end.

use fastca::{GenerateOptions, generate};
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::properties::{a_quarter, options};
use crate::random;
use crate::sandbox::{Run, Sandbox, assert_holds};

#[track_caller]
fn lab(sandbox: &Sandbox, arguments: &str, code: i32) -> Run {
    Run::of(
        &mut sandbox.program(env!("CARGO_BIN_EXE_fastca-lab"), arguments),
        code,
    )
}

#[track_caller]
fn corpus(sandbox: &Sandbox, flags: &str, code: i32) -> Run {
    let arguments = format!("corpus . records.csv --name t {flags}");
    lab(sandbox, &arguments, code)
}

fn column(sandbox: &Sandbox, name: &str) -> Vec<String> {
    column_of(sandbox, "tables/t.csv", name)
}

fn column_of(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
    let mut table = csv::Reader::from_path(sandbox.path(file)).unwrap();
    let position = table.headers().unwrap().iter().position(|it| it == name);
    let cells = table
        .records()
        .map(|row| row.unwrap()[position.unwrap()].to_owned());
    cells.collect()
}

#[test]
fn sizes_stand_beside_records_and_a_rerun_updates_its_rows() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "records.csv",
        "instance,strength,min,mean,seconds\n\
         kiosk,2,9,10,500\nelsewhere,2,5,5,1\nendless,2,99,99,0\nkiosk,3,15,15,0.02\n",
    );
    corpus(
        &sandbox,
        "--record-time 0.01..0.05 --jobs 2 --keep arrays",
        0,
    );
    assert_eq!(column(&sandbox, "instance"), ["kiosk", "endless", "kiosk"]);
    assert_eq!(
        column(&sandbox, "budget"),
        ["--time 0.05", "--time 0.01", "--time 0.02"]
    );
    let size = sandbox.assert_right("endless.model", "arrays/endless-t2.csv", 2);
    assert_eq!(column(&sandbox, "size"), ["9", &size.to_string(), "15"]);
    let page = sandbox.read("tables/t.md");
    assert_holds(&page, "| 2 | 2 | 1 | 1 | 0 | 0 | 1 |");
    assert_holds(&page, "| 3 | 1 | 0 | 1 | 0 | 0 | 1 | 1.0000 | 1.0000 |");

    corpus(&sandbox, "--only kiosk -t 2 --seed 5", 0);
    assert_eq!(column(&sandbox, "seed"), ["5", "1", "1"]);
    assert_holds(&corpus(&sandbox, "--only kisok", 2).err, "kisok");
}

#[test]
fn uniform_models_need_no_file() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "records.csv",
        "strength,parameters,values,best_size\n2,4,3,9\n",
    );
    corpus(&sandbox, "--steps 100000 --stop-at-record", 0);
    assert_eq!(column(&sandbox, "instance"), ["3^4"]);
    assert_eq!(column(&sandbox, "size"), ["9"]);
}

#[test]
fn a_failed_run_is_in_the_table_without_a_size_or_a_path() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "bad.model",
        "[Parameter]\np(int): 1, 2\n[Constraint]\nq = 1\n",
    );
    sandbox.write(
        "records.csv",
        "file,strength,best_size\nbad.model,1,2\nkiosk.model,2,9\n",
    );
    corpus(&sandbox, "", 1);
    assert_eq!(column(&sandbox, "size"), ["", "9"]);
    assert!(column(&sandbox, "failure")[0].starts_with("generate: "));
    let tables = sandbox.read("tables/t.csv") + &sandbox.read("tables/t.md");
    assert!(!tables.contains(sandbox.path("").to_str().unwrap()));
}

#[test]
fn slices_of_the_three_sets_get_the_verdicts_of_another_solver() {
    let sandbox = Sandbox::new();
    lab(
        &sandbox,
        "validate --name t --sets small --first 16 --repeats 2",
        0,
    );
    let verdicts = column(&sandbox, "batsat_verdict");
    assert!(verdicts.contains(&"satisfiable".into()) && verdicts.contains(&"unsatisfiable".into()));
    assert_eq!(column(&sandbox, "reduced_verdict"), verdicts);
    assert_eq!(column(&sandbox, "unreduced_verdict"), verdicts);
    for (calls, verdict) in column(&sandbox, "reduced_solver_calls")
        .iter()
        .zip(&verdicts)
    {
        assert_eq!(
            calls.parse::<u64>().is_ok_and(|it| it > 0),
            verdict == "satisfiable"
        );
    }
    assert_eq!(
        column(&sandbox, "reduced_times_ms")[0].split(' ').count(),
        2
    );
    assert_holds(
        &sandbox.read("tables/t.md"),
        "Formulas: 16. Disagreements with batsat: 0.",
    );
    // Two panels, each with a dot for each formula and for each answer in its legend.
    assert_eq!(sandbox.read("tables/t.svg").matches("<circle").count(), 36);

    lab(
        &sandbox,
        "validate --name t --sets big,uf20 --first 1 --repeats 1",
        0,
    );
    assert_eq!(column(&sandbox, "set"), ["big", "uf20"]);
}

#[test]
fn any_folder_of_formulas_can_be_validated() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.cnf",
        "c as SATLIB ends them\r\np cnf 4 2\r\n 1 -2 3 4 0\r\n-1 1 0\r\n%\r\n0\r\n",
    );
    sandbox.write("b.cnf", "p cnf 1 2\n1 0 -1\n0\n");
    sandbox.write("c.cnf", "p cnf 2 1\n0\n");
    sandbox.write("d.cnf", "p cnf 2 0\n");
    lab(&sandbox, "validate . --name t", 0);
    assert_eq!(
        column(&sandbox, "reduced_verdict"),
        [
            "satisfiable",
            "unsatisfiable",
            "unsatisfiable",
            "satisfiable"
        ]
    );
    sandbox.write("e.cnf", "p cnf 2 1\n1 x 0\n");
    assert_holds(&lab(&sandbox, "validate .", 2).err, "e.cnf: line 2");
}

proptest! {
    #![proptest_config(a_quarter())]

    #[test]
    fn a_search_without_model_reduction_is_as_right((model, strength) in random::job(), seed in 0..99_u64) {
        let with = options(strength, 300, seed, 1);
        let without = GenerateOptions { reduce: false, ..with };
        let [with, without] = [with, without].map(|it| generate(&model, &it, &()).unwrap());
        Oracle::new(&model, strength).assert_right(&without.suite);
        prop_assert!(without.lower_bound <= with.suite.rows.len());
        prop_assert_eq!(without.dead_values, with.dead_values);
    }
}

#[cfg(unix)]
#[test]
fn every_kind_of_job_is_measured_at_two_sizes() {
    let sandbox = Sandbox::new();
    let scale = |only: &str, code| {
        lab(
            &sandbox,
            &format!("scale --name t --divide 1000 {only}"),
            code,
        )
    };
    scale(
        "--only first,to-fastca,to-casa,everyday/check,everyday/count --keep in",
        0,
    );
    assert_eq!(column(&sandbox, "job").len(), 22);
    assert_eq!(
        sandbox
            .read("in/wide-40/model.txt")
            .matches("(int)")
            .count(),
        40
    );
    for name in ["large_cpu_seconds", "large_peak_memory_mb", "job_growth"] {
        let figures = column(&sandbox, name);
        assert!(figures.iter().all(|it| it.parse::<f64>().unwrap() > 0.0));
    }
    assert_holds(
        &sandbox.read("tables/t.md"),
        "| wide/first | 4 → 40 parameters |",
    );
    assert_holds(&scale("--only wider", 2).err, "wider");

    script(
        &sandbox,
        "short",
        "fastca \"$@\" || exit; [ $1 = check ] || sed -i 3,\\$d suite.csv",
    );
    scale("--only wide/first --binary short", 1);
    let failures = column(&sandbox, "failure");
    assert_eq!(
        failures
            .iter()
            .filter(|it| it.contains("check: exit code 1"))
            .count(),
        1
    );
    assert_eq!(failures.len(), 22);
}

/// Writes a program for the shell, in which `fastca` is the real one.
#[cfg(unix)]
fn script(sandbox: &Sandbox, name: &str, lines: &str) {
    use std::os::unix::fs::PermissionsExt;
    let fastca = env!("CARGO_BIN_EXE_fastca");
    let text = format!("#!/bin/sh\nfastca() {{ '{fastca}' \"$@\"; }}\n{lines}\n");
    sandbox.write(name, &text);
    std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}

#[cfg(unix)]
mod fuzz {
    use serde_json::{Value, json};

    use super::{Run, Sandbox, assert_holds, column_of, lab};

    /// Writes `LABEL.json` for a tool that is a shell script, in which `fastca` is the real one.
    fn tool(sandbox: &Sandbox, label: &str, script: &str, arguments: &str) {
        super::script(sandbox, &format!("{label}.sh"), script);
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
            "fuzz generate in -n 12 --built-in random,structured,model",
            0,
        );
        lab(&sandbox, "fuzz generate in -n 2 --built-in large", 0);
        let summary = lab(&sandbox, "fuzz run in --steps 50 --jobs 2 --time 60", 0).out;
        assert_holds(&summary, "Instances: 38.");
        assert_holds(&summary, "| fastca-count | count verified |");
        assert_holds(&summary, "| fastca-generate | array right, bound proved |");
        let names = results(&sandbox, "instance").join(" ");
        for extension in [".cnf", ".wcnf", ".pcnf", ".pwcnf", ".model"] {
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
}
