//! Blanks, sub-models, weights and base choices; `fastca pict` and `fastca convert`.

use std::collections::BTreeSet;

use fastca::formats::models::{
    CasaConstraints, ModelFormat, ReadOptions, parse_model, write_model,
};
use fastca::model::Role;
use fastca::{Budget, CheckOptions, GenerateOptions, Model, Outcome, Source, check, generate};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::oracle::Oracle;
use crate::random;
use crate::sandbox::{Sandbox, assert_holds};

/// A right suite, with a true bound.
fn judged(model: &Model, strength: usize) -> Outcome {
    let options = GenerateOptions {
        strength: Some(strength),
        budget: Budget {
            steps: Some(300),
            ..Budget::default()
        },
        ..GenerateOptions::default()
    };
    let outcome = generate(model, &options, &()).unwrap();
    let (oracle, bound) = (Oracle::new(model, strength), outcome.lower_bound);
    oracle.assert_right(&outcome.suite);
    assert!(bound <= outcome.suite.rows.len());
    // With nothing to cover there is still one row.
    assert!(
        bound == 1 || oracle.fits_in(bound - 1) != Some(true),
        "{bound}"
    );
    outcome
}

fn checking(strength: usize) -> CheckOptions {
    CheckOptions {
        strength: Some(strength),
        ..CheckOptions::default()
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..random::seeded() })]

    #[test]
    fn blanks_need_no_covering_and_hide_no_value(
        (model, strength) in random::job_with_blanks(), lost: Index,
    ) {
        let mut suite = judged(&model, strength).suite;
        for lower in 1..strength {
            prop_assert_eq!(Oracle::new(&model, lower).missing(&suite.rows), BTreeSet::new());
        }
        suite.rows.remove(lost.index(suite.rows.len()));
        let verdict = check(&model, &suite, &checking(strength), &())?;
        let oracle = Oracle::new(&model, strength);
        prop_assert_eq!(verdict.missing, oracle.missing(&suite.rows).len() as u128);
        prop_assert_eq!(verdict.covered, oracle.combinations(&suite.rows).len() as u128);
    }

    #[test]
    fn sub_models_are_owed_what_pict_promises(
        (model, strength) in random::job_with_sub_models(), lost: Index,
    ) {
        let mut suite = judged(&model, strength).suite;
        suite.rows.remove(lost.index(suite.rows.len()));
        let verdict = check(&model, &suite, &checking(strength), &())?;
        let missing = Oracle::new(&model, strength).missing(&suite.rows);
        prop_assert_eq!(verdict.missing == 0, missing.is_empty());
    }

    #[test]
    fn weights_cost_no_coverage(
        (mut model, strength) in random::job_with_blanks(), weights in vec(1..20_u32, 15),
    ) {
        for (at, parameter) in model.parameters.iter_mut().enumerate() {
            parameter.weights = weights[at..][..parameter.values.len()].to_vec();
        }
        let mut suite = judged(&model, strength).suite;
        model.apply_weights(&mut suite, Some(strength))?;
        Oracle::new(&model, strength).assert_right(&suite);
    }

    #[test]
    fn a_converted_model_allows_the_same_rows(mut model in random::model(0..4)) {
        model.parameters.iter_mut().for_each(|it| it.role = Role::Covered);
        let rows = Oracle::new(&model, 1).valid_rows;
        let sandbox = Sandbox::new();
        for format in [ModelFormat::Fastca, ModelFormat::Pict, ModelFormat::Casa] {
            let written = match write_model(&model, format) {
                Err(error) if error.to_string().contains("always divides by zero") => continue,
                written => written?,
            };
            let mut options = ReadOptions::default();
            if let Some(constraints) = &written.constraints {
                sandbox.write("constraints", constraints);
                options.constraints = CasaConstraints::File(sandbox.path("constraints"));
            }
            let read = parse_model(&Source::new("model", &written.text), &options)?;
            prop_assert_eq!(&Oracle::new(&read, 1).valid_rows, &rows, "{}", written.text);
        }
    }
}

/// A sandbox that also holds `m`, with this text.
fn with_model(text: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m", text);
    sandbox
}

/// The rows of PICT's output.
fn table(output: &str) -> Vec<Vec<&str>> {
    let rows = output.lines().skip(1);
    rows.map(|row| row.split('\t').collect()).collect()
}

#[test]
fn a_mode_that_switches_all_else_off_gets_one_row() {
    let sandbox = with_model(
        "[Parameter]\nmode: off, on\nlevel: 1, 2\ntone: low, high\n[Condition]\nlevel, tone: mode = on",
    );
    sandbox.run("m -o suite.csv", 0);
    assert_eq!(sandbox.assert_right("m", "suite.csv", 2), 5);
    assert_holds(&sandbox.read("suite.csv"), "off,,\n");
    sandbox.run("check m suite.csv", 0);
}

#[test]
fn dummy_values_that_rules_tie_together_are_all_covered() {
    let gate =
        |name| format!("IF [fuel] = \"none\" THEN [{name}] = \"-\" ELSE [{name}] <> \"-\";\n");
    let values = "fuel: none, gas\ntank: s, l, -\npump: a, b, -\nvent: x, y, -\n";
    let sandbox = with_model(&(values.to_owned() + &["tank", "pump", "vent"].map(gate).concat()));
    sandbox.run("m -o suite.csv", 0);
    assert_eq!(sandbox.assert_right("m", "suite.csv", 2), 5);
}

#[test]
fn a_sub_model_meets_the_rest_as_one_parameter_would() {
    let sandbox = with_model("a: 0, 1\nb: 0, 1\nc: 0, 1\n{ a, b } @ 2");
    assert_eq!(table(&sandbox.run("pict m", 0).out).len(), 8);
    sandbox.write("m", "a: 0, 1, 2\nb: 0, 1, 2\nc: 0, 1\n{ a, b } @ 1");
    assert_eq!(table(&sandbox.run("pict m", 0).out).len(), 6);
    sandbox.write("m", "a @ 1: 0, 1, 2, 3\nb: 0, 1\nc: 0, 1");
    assert_eq!(table(&sandbox.run("pict m", 0).out).len(), 4);
}

#[test]
fn a_sub_model_is_complete_under_rules_that_reach_outside_it() {
    let sandbox = with_model(
        "x: 0, 1\ny: 0, 1\nz: 0, 1\ngear: a, b, c\n{ x, y, z } @ 3\n\
         IF [y] = 1 THEN [gear] = \"a\" ELSE [gear] <> \"a\";",
    );
    for seed in 0..3 {
        let out = sandbox.run(&format!("pict m /o:1 /r:{seed}"), 0).out;
        let settings: BTreeSet<_> = table(&out).iter().map(|row| row[..3].concat()).collect();
        assert_eq!((settings.len(), table(&out).len()), (8, 8));
    }
}

#[test]
fn negative_values_come_one_to_a_row_with_their_mark() {
    let sandbox = with_model("age: 18, 65, ~-1\nplan: free, paid, ~gone (9)");
    let out = sandbox.run("pict m", 0).out;
    let marks = table(&out)
        .into_iter()
        .map(|row| row.concat().matches('~').count());
    let mut marks: Vec<_> = marks.collect();
    marks.sort_unstable();
    assert_eq!(marks, [0, 0, 0, 0, 1, 1, 1, 1]);
}

#[test]
fn aliases_take_turns_and_weights_take_the_free_cells() {
    let sandbox = with_model("n: 1, 2, 3, 4, 5, 6, 7\nos: bsd, linux | gnu (50), mac");
    let out = sandbox.run("pict m -o:1", 0).out;
    let count = |name| table(&out).iter().filter(|row| row[1] == name).count();
    assert_eq!(["bsd", "linux", "gnu", "mac"].map(count), [1, 3, 2, 1]);
}

#[test]
fn an_output_given_as_seed_rows_comes_back_unchanged() {
    let sandbox = with_model("a: x | X2, y, ~z\nb: 1, 2, 3\nc: p, q\n[a] <> \"y\" OR [b] < 3;");
    let first = sandbox.run("pict m /r:5", 0);
    assert_holds(&first.err, "Used seed: 5");
    sandbox.write("seeds", &first.out);
    assert_eq!(sandbox.run("pict m /e:seeds", 0).out, first.out);
}

#[test]
fn seed_cells_that_no_longer_fit_are_left_out_with_a_warning() {
    let sandbox = with_model("a: x, y\nb: 1, 2, 3\n[a] <> \"y\" OR [b] < 3;");
    sandbox.write(
        "seeds",
        "Release 1\r\nB\tnote\t\"a\"\r\n3\t\ty\r\n\r\n2.0\tkeep\tY\r\n3\t\tw\r\n",
    );
    let run = sandbox.run("pict m /e:seeds", 0);
    assert_eq!(table(&run.out)[..2], [["y", "2"], ["x", "3"]]);
    for warning in [
        "`note` is no parameter",
        "the rule on line 3",
        "no value `w`",
    ] {
        assert_holds(&run.err, warning);
    }
    sandbox.write("seeds", "a,b\nx,1\n");
    assert_holds(&sandbox.run("m --seed-rows seeds", 2).err, "with tabs");
}

#[test]
fn picts_options_work() {
    let sandbox =
        with_model("a: x;X+y;!z\nb: 1\n$sum: ok;bad\nIF [a] = \"X\" THEN [$sum] = \"ok\";");
    let run =
        |options: &str, code| sandbox.run(&format!("pict m /d:; /A:+ -n:! /c {options}"), code);
    let mut rows: Vec<_> = table(&run("/o:max", 0).out)
        .iter()
        .map(|it| it.join(" "))
        .collect();
    rows.sort();
    assert_eq!(rows, ["!z 1 ?", "X 1 ok", "x 1 ?"]);
    let json: serde_json::Value = serde_json::from_str(&run("/f:json --steps 9", 0).out).unwrap();
    assert_eq!(json[0][1], serde_json::json!({"key": "b", "value": "1"}));
    assert_holds(&run("/s", 0).out, "Combinations:   3\nGenerated tests:3\n");
    for (options, phrase) in [
        ("/o:3", "strength 3"),
        ("/c", "twice"),
        ("/k", "not one of"),
    ] {
        assert_holds(&run(options, 2).err, phrase);
    }
    assert_holds(&sandbox.run("pict --help", 0).out, "/e:FILE");
}

#[test]
fn base_choices_change_only_where_the_rules_insist() {
    let sandbox = with_model(
        "[Parameter]\npay: cash, [card], gift ; forged\nlanes: 1, [2]\naudio: [on], off\n\
         [Constraint]\npay = gift => audio = off",
    );
    let out = sandbox.run("m --base-choice --format csv", 0).out;
    let rows = "pay,lanes,audio card,2,on cash,2,on gift,2,off forged,2,on card,1,on card,2,off";
    assert_eq!(out.lines().collect::<Vec<_>>().join(" "), rows);
    assert_holds(
        &sandbox.run("kiosk.model --base-choice", 2).err,
        "no base choices",
    );
}

#[test]
fn dimacs_has_a_variable_for_each_value_and_casa_two_files() {
    let sandbox = Sandbox::new();
    let names = "c 1 pay=cash\nc 2 pay=card\nc 3 pay=gift\nc 4 lanes=1\nc 5 lanes=2\nc 6 lanes=4\nc 7 audio\n";
    let out = sandbox.run("convert kiosk.model --to dimacs", 0).out;
    assert_holds(&out, names);
    let model = parse_model(&Source::new("cnf", out), &ReadOptions::default()).unwrap();
    let rows = Oracle::new(&model, 1).valid_rows;
    assert_eq!(rows.len(), 15);
    assert!(rows.iter().all(|row| row[2] + row[6] < 2));

    assert_holds(
        &sandbox.run("convert kiosk.model --to casa", 2).err,
        "two files",
    );
    sandbox.run("convert kiosk.model --to casa -o k.model", 0);
    assert_eq!(sandbox.read("k.model"), "2\n3\n3 3 2\n");
    assert_eq!(sandbox.read("k.constraints"), "1\n2\n- 2 - 6\n");
}

#[test]
fn dimacs_stays_in_proportion_to_a_wide_parameter() {
    let values: Vec<_> = (0..300).map(|value| value.to_string()).collect();
    let sandbox = with_model(&format!("n: {}\n[n] >= 100;", values.join(", ")));
    sandbox.run("convert m --to dimacs -o m.cnf", 0);
    assert!(sandbox.read("m.cnf").lines().count() < 2000);
    for command in ["count m.cnf", "count m.cnf --cover all"] {
        assert_holds(&sandbox.run(command, 0).out, "int 200\n");
    }
}

#[test]
fn a_line_end_in_a_name_stays_in_its_dimacs_comment() {
    let sandbox =
        with_model("<featureModel><struct><feature name='a&#10;-1 0'/></struct></featureModel>");
    let out = sandbox.run("convert m --to dimacs", 0).out;
    assert_eq!(out, "c 1 a -1 0\np cnf 1 1\n1 0\n");
}

#[test]
fn each_text_format_keeps_all_of_its_own_models() {
    let fastca = "[Parameter]\npay: [cash], gift card ; forged\nn: 1, 2\npin: *, 6\n[Auxiliar]\nh: 0, 1\n\
        [Condition]\npin: pay != cash\n[Constraint]\nn + h > 1\n[Relation]\nR: (pay, n, 2)\n[Test Set]\npin, n\n\"*\", *\n\"\", 2";
    let pict =
        "a]: x | y (3), ~\"z\nb: 1, 2\nc: <b>\n{ b, c } @ 1\n[a\\]] = \"\\\"z\" OR [b] < [c];";
    for (text, format) in [(fastca, ModelFormat::Fastca), (pict, ModelFormat::Pict)] {
        let parse = |text: &str| parse_model(&Source::new("m", text), &ReadOptions::default());
        let model = parse(text).unwrap();
        let again = parse(&write_model(&model, format).unwrap().text).unwrap();
        assert_eq!(again.parameters, model.parameters);
        let [ours, theirs] = [&model, &again].map(|model| Oracle::new(model, 2));
        assert_eq!(ours.valid_rows, theirs.valid_rows);
        assert_eq!(ours.missing(&[]), theirs.missing(&[]));
        assert_eq!(again.patterns.len(), model.patterns.len());
    }
}

#[test]
fn what_a_format_cannot_express_is_an_error() {
    for (text, format, phrase) in [
        ("a: x | y, z", "fastca", "aliases"),
        ("a: x, ~y", "dimacs", "invalid values"),
        ("a: x\nb: y\n{ a, b }", "casa", "sub-models"),
        ("a: x;y, z", "fastca", "misread"),
        (
            "[Parameter]\na: x, y\n[Test Set]\na\nx",
            "pict",
            "required rows",
        ),
        ("[Parameter]\na: x|y, z", "pict", "cannot spell"),
        ("[Parameter]\na: f(2), g", "pict", "cannot spell"),
        (
            "[Parameter]\nv: 5.1, 5.10\n[Constraint]\nv != 5.1",
            "pict",
            "cannot tell",
        ),
        ("c ind 1 0\np cnf 2 1\n1 2 0", "casa", "--cover all"),
    ] {
        let sandbox = with_model(text);
        let run = sandbox.run(&format!("convert m --to {format} -o out"), 2);
        assert_holds(&run.err, phrase);
        assert_eq!(sandbox.new_files(), ["m"]);
    }
}
