//! The `fastca` command, end to end.

use std::fs::File;
use std::path::Path;

use fastca::formats::suites::SuiteFormat;

use crate::sandbox::{KIOSK, Run, Sandbox, assert_holds};

#[test]
fn a_fastca_command_line_runs_unchanged() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(
        "--file kiosk.model --strength 2 --time 60 --seed 4 --threads 2 \
         --minScoreTaskSize 100 --minReplaceTaskSize 120 --outfile ca.txt",
        0,
    );
    assert_eq!(run.out, "Found Covering Array of size : 9\n");
    assert_holds(&run.err, "9 rows at strength 2: minimum");
    assert!(sandbox.read("ca.txt").ends_with(&run.out));
    assert_eq!(sandbox.assert_right("kiosk.model", "ca.txt", 2), 9);
    assert_eq!(sandbox.new_files(), ["ca.txt"]);
}

#[test]
fn every_way_to_name_the_model_gives_the_same_bytes() {
    let sandbox = Sandbox::new();
    let expected = sandbox.run("endless.model --quiet", 0);
    assert_eq!(expected.err, "");
    assert_eq!(sandbox.run("generate endless.model", 0).out, expected.out);
    assert_eq!(
        sandbox.run("--file endless.model -o -", 0).out,
        expected.out
    );
    let model = File::open(sandbox.path("endless.model")).unwrap();
    assert_eq!(
        Run::of(sandbox.fastca("-").stdin(model), 0).out,
        expected.out
    );
}

#[test]
fn every_format_passes_check() {
    let sandbox = Sandbox::new();
    for format in SuiteFormat::ALL {
        sandbox.run(
            &format!("kiosk.model --format {} -o suite", format.name()),
            0,
        );
        sandbox.assert_right("kiosk.model", "suite", 2);
        assert_eq!(
            sandbox.run("check kiosk.model suite", 0).out,
            "Valid and complete. Coverage of 9 rows at strength 2: 20 of 20 (100%).\n"
        );
    }
    sandbox.run("kiosk.model -o suite.CSV", 0);
    assert!(sandbox.read("suite.CSV").starts_with("pay,lanes,audio\n"));
}

#[test]
fn the_summary_and_the_log_tell_how_the_search_went() {
    let sandbox = Sandbox::new();
    let run = sandbox.run(
        "endless.model --steps 500 --seed 7 -v -o s.csv --summary s.json",
        0,
    );
    let rows = sandbox.assert_right("endless.model", "s.csv", 2) as u64;
    let summary = sandbox.json("s.json");
    let gap = rows - summary["lower_bound"].as_u64().unwrap();
    for (key, value) in [("rows", rows), ("gap", gap), ("seed", 7), ("steps", 500)] {
        assert_eq!(summary[key], value, "{key}");
    }
    assert_eq!(summary["optimal"], false);
    assert_eq!(summary["complete"], true);
    assert_eq!(summary["stop"], "budget");
    assert!(summary["cpu_seconds_to_best"].as_f64() <= summary["cpu_seconds"].as_f64());
    assert_holds(&run.err, &format!("\t{rows} rows\t"));
    assert_holds(
        run.err.lines().last().unwrap(),
        &format!("at most {gap} row"),
    );
}

#[test]
fn time_limits_are_kept() {
    let sandbox = Sandbox::new();
    for (flags, clock) in [
        ("--time 0.2 --threads 2", "cpu_seconds"),
        ("--wall-time 200ms --time 1h", "wall_seconds"),
    ] {
        sandbox.run(&format!("endless.model {flags} --summary s.json"), 0);
        let seconds = sandbox.json("s.json")[clock].as_f64().unwrap();
        assert!((0.19..2.0).contains(&seconds), "{flags}: {seconds}");
    }
}

#[test]
fn the_first_array_is_finished_however_short_the_time() {
    let sandbox = Sandbox::new();
    let late = "time ran out before the first array";
    assert_holds(&sandbox.run("endless.model --time 0.000001", 0).err, late);
    let run = sandbox.run("endless.model --time 0 -o s.csv --summary s.json", 0);
    assert!(!run.err.contains(late), "no search was asked for");
    assert_eq!(sandbox.json("s.json")["steps"], 0);
    sandbox.assert_right("endless.model", "s.csv", 2);
}

#[test]
fn a_missed_target_exits_with_1_but_keeps_the_suite() {
    let sandbox = Sandbox::new();
    sandbox.run("endless.model --unlimited --target-rows 17", 0);
    let run = sandbox.run("endless.model --steps 50 --target-rows 9 -o s.csv", 1);
    assert_holds(&run.err, "the target of 9 rows was not reached");
    sandbox.assert_right("endless.model", "s.csv", 2);
}

#[test]
fn values_that_can_never_appear_are_named() {
    let sandbox = Sandbox::new();
    sandbox.write("m", &format!("{KIOSK}audio = true\n"));
    assert_holds(
        &sandbox.run("m", 0).err,
        "rule out 2 values: pay=gift, audio=false",
    );
}

#[test]
fn a_failed_run_leaves_files_as_they_were() {
    let sandbox = Sandbox::new();
    sandbox.write("old.csv", "last release");
    for (more, code, said) in [
        (
            "lanes = 1\naudio = true\npay = gift\n",
            3,
            "m:8: audio = true",
        ),
        ("pay != csah\n", 2, "m:7"),
        ("[Test Set]\npay, audio\ngift, true\n", 2, "m:9"),
    ] {
        sandbox.write("m", &format!("{KIOSK}{more}"));
        let run = sandbox.run("m -o old.csv --summary s.json", code);
        assert_holds(&run.err, said);
        assert_eq!(run.out, "");
        assert_eq!(sandbox.read("old.csv"), "last release");
        assert_eq!(sandbox.new_files(), ["m", "old.csv"]);
    }
}

#[test]
fn bad_usage_and_bad_paths_fail_before_the_search() {
    let sandbox = Sandbox::new();
    for (flags, said) in [
        ("-o nowhere/s.csv", "nowhere/s.csv"),
        ("-o s.csv --summary nowhere/s.json", "nowhere/s.json"),
        ("-o .", "directory"),
        ("-o new/", "directory"),
        ("-o ./endless.model", "is an input"),
        ("--summary endless.model", "is an input"),
        ("-o s --summary ./s", "the same file"),
        ("--time soon", "90s"),
        ("--format pdf", "markdown"),
        ("-t 0", "strength"),
        ("-t 10", "strength"),
    ] {
        let run = sandbox.run(&format!("endless.model --unlimited {flags}"), 2);
        assert_holds(&run.err, said);
        assert_eq!(sandbox.new_files(), [""; 0]);
    }
    assert_holds(&sandbox.run("absent.model", 2).err, "absent.model");
    assert_holds(&sandbox.run("", 2).err, "Examples:");
}

#[test]
fn a_casa_model_needs_its_constraints_or_word_that_it_has_none() {
    let sandbox = Sandbox::new();
    sandbox.write("c.model", "2\n2\n2 2\n");
    assert_holds(&sandbox.run("c.model", 2).err, "c.constraints");
    assert_holds(&sandbox.run("c.model --no-constraints", 0).out, "size : 4");
    sandbox.write("bans", "1\n2\n- 0 - 2\n");
    assert_holds(
        &sandbox.run("c.model --constraints bans", 0).out,
        "size : 3",
    );
    sandbox.write("c.constraints", "0\n");
    assert_holds(
        &sandbox.run("c.model -o c.constraints", 2).err,
        "is an input",
    );
}

#[test]
fn check_lists_each_kind_of_fault() {
    let sandbox = Sandbox::new();
    sandbox.write("m", &format!("{KIOSK}[Test Set]\npay, lanes\ncard, 4\n"));
    sandbox.write(
        "s.csv",
        "id;pay;lanes;audio\n1;cash;1;TRUE\n2;gift;2;TRUE\n",
    );
    let run = sandbox.run("check m s.csv -t 1 --list 4", 1);
    assert_eq!(run.err, "not parameters, so not checked: id\n");
    assert_eq!(
        run.out,
        "\
Invalid rows, which cover nothing:
  row 2 (s.csv:3) breaks m:6: pay != gift || audio = false
Missing combinations:
  pay=card
  pay=gift
  lanes=2
  lanes=4
  and 1 more (--list N shows N)
Required rows that are absent:
  pay=card, lanes=4 (m:9)
Found 1 invalid row, 5 missing combinations, 1 absent required row. \
Coverage of 2 rows at strength 1: 3 of 8 (37.50%).
"
    );
    sandbox.write("s.csv", "pay,lanes,audio\ncash,3,true\n");
    assert_holds(&sandbox.run("check --file m s.csv", 2).err, "s.csv:2");
}

#[test]
fn shards_split_a_check() {
    let sandbox = Sandbox::new();
    sandbox.write("s.csv", "pay,lanes,audio\ncash,1,true\ngift,2,true\n");
    let mut sums = [0; 3];
    for shard in ["1/2", "2/2"] {
        let flags = format!("check kiosk.model s.csv --shard {shard} --summary s.json");
        assert_holds(&sandbox.run(&flags, 1).out, &format!("Shard {shard} found"));
        for (sum, key) in sums.iter_mut().zip(["covered", "missing", "invalid_rows"]) {
            *sum += sandbox.json("s.json")[key].as_u64().unwrap();
        }
    }
    assert_eq!(sums, [3, 17, 1]);
    let run = sandbox.run("check kiosk.model s.csv --shard 0/2", 2);
    assert_holds(&run.err, "numbered from 1");
}

#[test]
fn only_a_complete_suite_is_resumed() {
    let sandbox = Sandbox::new();
    sandbox.run("endless.model --time 0 -o s.csv", 0);
    let all = (0..27).map(|row| format!("{}\n", vec![(row % 3).to_string(); 9].join(",")));
    sandbox.write("s.csv", &(sandbox.read("s.csv") + &all.collect::<String>()));
    sandbox.run("endless.model --resume s.csv --steps 500 -o s.csv", 0);
    assert!(sandbox.assert_right("endless.model", "s.csv", 2) < 27);
    let run = sandbox.run("endless.model --resume s.csv -t 3", 2);
    assert_holds(&run.err, "not valid and complete at strength 3");
}

#[test]
fn an_earlier_runs_better_array_is_not_thrown_away() {
    let sandbox = Sandbox::new();
    sandbox.write("s.csv.partial", "pay,lanes,audio\ncash,1,true\n");
    assert_holds(&sandbox.run("kiosk.model -o s.csv", 0).err, "--resume");
    assert_eq!(sandbox.new_files(), ["s.csv", "s.csv.partial"]);
}

#[test]
fn generate_and_check_write_reports() {
    let sandbox = Sandbox::new();
    sandbox.run("kiosk.model -o s.csv --report all.html", 0);
    assert_holds(&sandbox.read("all.html"), "100%");
    sandbox.run("kiosk.model --max-rows 4 -o s.csv --report cut.html", 0);
    sandbox.run("check kiosk.model s.csv -q --report checked.html", 1);
    for page in ["cut.html", "checked.html"] {
        assert_holds(&sandbox.read(page), "60.00%");
    }
    let run = sandbox.run("check kiosk.model s.csv --report s.csv", 2);
    assert_holds(&run.err, "is an input");
}

#[test]
fn the_bundled_models_give_right_suites_without_warnings() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("models");
    let models: Vec<_> = folder.read_dir().unwrap().map(Result::unwrap).collect();
    assert!(!models.is_empty());
    for model in models {
        let sandbox = Sandbox::new();
        std::fs::copy(model.path(), sandbox.path("m")).unwrap();
        let run = sandbox.run("m -t 3 --steps 200 -o s.csv", 0);
        assert!(!run.err.contains("warning"), "{model:?}: {}", run.err);
        sandbox.run("check m s.csv -t 3", 0);
    }
}

#[test]
fn a_format_without_room_is_refused_before_the_search() {
    let sandbox = Sandbox::new();
    let constants = |count| {
        (0..count)
            .map(|at| format!("c{at}: 0\n"))
            .collect::<Vec<_>>()
            .concat()
    };
    sandbox.write("wide.pict", &constants(16_385));
    assert_holds(
        &sandbox.run("wide.pict -o s.xlsx", 2).err,
        "at most 16384 columns",
    );
    assert_eq!(sandbox.new_files(), ["wide.pict"]);
}
