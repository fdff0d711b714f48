//! `fastca-lab corpus`, end to end.

use crate::sandbox::{Run, Sandbox, assert_holds};

#[track_caller]
fn corpus(sandbox: &Sandbox, flags: &str, code: i32) -> Run {
    let arguments = format!("corpus . records.csv --name t {flags}");
    Run::of(
        &mut sandbox.program(env!("CARGO_BIN_EXE_fastca-lab"), &arguments),
        code,
    )
}

fn column(sandbox: &Sandbox, name: &str) -> Vec<String> {
    let mut table = csv::Reader::from_path(sandbox.path("tables/t.csv")).unwrap();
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
