//! `fastca-lab`, end to end.

use fastca::{GenerateOptions, generate};
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::properties::{a_quarter, options};
use crate::random;
use crate::sandbox::{Run, Sandbox, assert_holds};

#[track_caller]
pub fn lab(sandbox: &Sandbox, arguments: &str, code: i32) -> Run {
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

pub fn column_of(sandbox: &Sandbox, file: &str, name: &str) -> Vec<String> {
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
        "--only first,to-dimacs,to-casa,everyday/check,everyday/count --keep in",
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

#[cfg(unix)]
#[test]
fn peers_are_plotted_beside_fastca_and_only_right_arrays_count() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "records.csv",
        "instance,strength,min\nkiosk,2,9\nendless,2,13\n",
    );
    script(
        &sandbox,
        "padded",
        "fastca $1 --time 0 -q --format csv | sed '$p'",
    );
    script(
        &sandbox,
        "short",
        "fastca $2 --time $1 -q --format csv | head -3",
    );
    let peers = r#"{"pad<ded": {"path": "padded", "config": ""},
                    "short": {"path": "short", "config": "{TIME}", "budgets": [0]}}"#;
    sandbox.write("peers.json", peers);
    let run = "curves . records.csv --name t --only kiosk --budgets 0,0.05 --peers peers.json";
    lab(&sandbox, run, 1);
    assert_eq!(
        column(&sandbox, "budget_seconds"),
        ["0.0", "0.05", "", "0.0"]
    );
    let sizes = column(&sandbox, "size");
    assert_eq!(
        sizes[2],
        (sizes[0].parse::<usize>().unwrap() + 1).to_string()
    );
    assert_holds(&column(&sandbox, "failure")[3], "check: exit code 1");
    assert_holds(
        &sandbox.read("tables/t.md"),
        "| short | none | n/a | not reached |",
    );
    let svg = sandbox.read("tables/t.svg");
    assert_holds(&svg, "pad&lt;ded");
    assert_holds(&svg, "short: failed");

    assert_holds(
        &lab(&sandbox, &format!("{run} --aside short"), 1).out,
        "| short |",
    );
    assert!(!sandbox.read("tables/t.svg").contains("short"));
    assert_holds(&lab(&sandbox, &format!("{run} -t 3"), 2).err, "no record");
}

/// Writes a program for the shell, in which `fastca` is the real one.
#[cfg(unix)]
pub fn script(sandbox: &Sandbox, name: &str, lines: &str) {
    use std::os::unix::fs::PermissionsExt;
    let fastca = env!("CARGO_BIN_EXE_fastca");
    let text = format!("#!/bin/sh\nfastca() {{ '{fastca}' \"$@\"; }}\n{lines}\n");
    sandbox.write(name, &text);
    std::fs::set_permissions(sandbox.path(name), PermissionsExt::from_mode(0o755)).unwrap();
}
