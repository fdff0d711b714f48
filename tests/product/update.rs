//! Suites that outlive a change of the model.

use fastca::model::Expr;
use fastca::update::update;
use fastca::{GenerateOptions, Model, generate};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::oracle::Oracle;
use crate::properties::{Truth, a_quarter, options, with_invalid_values};
use crate::random;
use crate::sandbox::{KIOSK, Sandbox, assert_holds};

/// A minimum suite for the kiosk, as a tester keeps it.
const PLAN: &str = "\
Kiosk plan;;;;
id;lanes;pay;audio;expected
K1;1;cash;TRUE;opens
K2;2;cash;FALSE;opens
K3;4;cash;TRUE;opens
K4;1;card;FALSE;beeps
K5;2;card;TRUE;beeps
K6;4;card;FALSE;beeps
K7;1;gift;FALSE;asks
K8;2;gift;FALSE;asks
K9;4;gift;FALSE;asks
";

fn sandbox(model: &str) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("m", model);
    sandbox.write("plan.csv", PLAN);
    sandbox
}

#[test]
fn with_no_change_to_the_model_nothing_changes() {
    let sandbox = sandbox(KIOSK);
    let run = sandbox.run("m --update plan.csv --unlimited", 0);
    assert_eq!(run.out, PLAN);
    assert_holds(&run.err, "No change to the 9 rows.");
}

#[test]
fn a_broken_row_is_repaired_in_place_and_notes_stay_with_their_rows() {
    let model = KIOSK.replace("[Constraint]", "lang(enum): en, de\n[Constraint]");
    let sandbox = sandbox(&format!(
        "{model}pay != card || lanes != 2 || audio = false\n"
    ));
    let run = sandbox.run("m --update plan.csv -o plan.csv", 0);
    assert_holds(&run.out, "row 5 (plan.csv:7): ");
    assert_holds(&run.out, "it broke m:8: pay != card");
    assert_holds(&run.out, "New parameters, filled in: lang");
    assert_holds(&run.out, "Kept 8 rows, changed 1, added 2.");
    assert_eq!(sandbox.assert_right("m", "plan.csv", 2), 11);
    let new = sandbox.read("plan.csv");
    for (old, new) in PLAN.lines().zip(new.lines()).skip(2) {
        let new = new.replace(";en;", ";").replace(";de;", ";");
        let changes = old.split(';').zip(new.split(';')).filter(|(a, b)| a != b);
        assert_eq!(changes.count(), usize::from(old.starts_with("K5")), "{new}");
    }
}

#[test]
fn rows_outlive_their_values_and_parameters() {
    let sandbox = sandbox("[Parameter]\npay(enum): cash, card\nlanes(int): 1, 2, 4\n");
    let run = sandbox.run("m --update plan.csv -o new.csv", 0);
    assert_holds(
        &run.out,
        "row 7 (plan.csv:9): pay gift (no such value) -> ca",
    );
    assert_holds(&run.out, "left as they were: id, audio, expected");
    assert_eq!(sandbox.assert_right("m", "new.csv", 2), 9, "none merges");
    assert_holds(&sandbox.read("new.csv"), "K3;4;cash;TRUE;opens\n");
}

#[test]
fn a_file_is_not_replaced_by_one_that_holds_less() {
    let sandbox = sandbox(KIOSK);
    for flags in [
        "--update plan.csv -o plan.csv --format json",
        "--resume plan.csv -o plan.csv",
        "--update plan.csv --summary plan.csv",
    ] {
        assert_holds(&sandbox.run(&format!("m {flags}"), 2).err, "another file");
        assert_eq!(sandbox.read("plan.csv"), PLAN);
    }
}

#[test]
fn of_equally_small_repairs_one_that_saves_a_row_is_taken() {
    let sandbox = Sandbox::new();
    let switches = "[Parameter]\na(int): 0, 1, 2\nb(int): 0, 1\n[Constraint]\na != 0 || b != 0\n";
    sandbox.write("m", switches);
    for rows in ["0,1\n1,1\n2,1\n1,0", "1,1\n2,1\n1,0\n2,0"] {
        sandbox.write("old.csv", &format!("a,b\n0,0\n{rows}\n"));
        assert_holds(&sandbox.run("m --update old.csv", 0).err, "added 0.");
    }
}

fn old_rows(model: &Model, cells: &[Vec<Option<Index>>]) -> Vec<Vec<Option<u32>>> {
    let row = |cells: &Vec<Option<Index>>| {
        let cells = model.columns().zip(cells);
        let value = |((_, it), cell): ((_, &fastca::model::Parameter), &Option<Index>)| {
            cell.map(|cell| cell.index(it.values.len()) as u32)
        };
        cells.map(value).collect()
    };
    cells.iter().map(row).collect()
}

fn changes(old: &[Option<u32>], new: &[u32]) -> usize {
    let differs = |(old, new): &(&Option<u32>, &u32)| old.is_some_and(|old| old != **new);
    old.iter().zip(new).filter(differs).count()
}

fn cells() -> impl Strategy<Value = Vec<Vec<Option<Index>>>> {
    vec(
        vec(proptest::option::weighted(0.85, any::<Index>()), 9),
        0..8,
    )
}

proptest! {
    #![proptest_config(a_quarter())]

    #[test]
    fn any_rows_become_a_right_suite_with_the_fewest_changes(
        (model, strength) in random::job(), cells in cells(),
    ) {
        let old = old_rows(&model, &cells);
        let updated = update(&model, &old, &options(strength, 200, 1, 1), &())?;
        let (rows, oracle) = (&updated.outcome.suite.rows, Oracle::new(&model, strength));
        prop_assert!(oracle.invalid_rows(rows).is_empty() && oracle.missing(rows).is_empty());
        prop_assert!(oracle.absent_patterns(rows).is_empty());
        prop_assert!((old.len()..=rows.len()).contains(&updated.outcome.lower_bound));
        for (at, (old, new)) in old.iter().zip(rows).enumerate() {
            let fewest = oracle.valid_rows.iter().map(|row| changes(old, row)).min();
            prop_assert_eq!(Some(changes(old, new)), fewest);
            let edit = updated.edits.iter().find(|edit| edit.row == at);
            prop_assert_eq!(edit.is_some(), fewest > Some(0) || old.contains(&None));
            prop_assert_eq!(edit.is_some_and(|edit| edit.was_broken), fewest > Some(0));
        }
    }

    #[test]
    fn updates_respect_invalid_values((model, strength) in with_invalid_values(), cells in cells()) {
        let (old, truth) = (old_rows(&model, &cells), Truth::new(&model, strength));
        prop_assume!(truth.is_possible());
        let rows = update(&model, &old, &options(strength, 50, 1, 1), &())?.outcome.suite.rows;
        truth.assert_right(&rows);
        for (old, new) in old.iter().zip(&rows) {
            let may_stay = truth.valid_rows.iter().any(|row| changes(old, row) == 0);
            prop_assert_eq!(changes(old, new) == 0, may_stay);
        }
    }

    #[test]
    fn a_limit_on_an_update_spares_the_old_rows(
        (mut model, strength) in random::job(), cells in cells(), spare in 0..3_usize, percent in any::<Option<u8>>(),
    ) {
        model.patterns.clear();
        let (old, oracle) = (old_rows(&model, &cells), Oracle::new(&model, strength));
        let mut options = options(strength, 200, 1, 1);
        options.budget.max_rows = Some(old.len() + spare);
        options.budget.coverage = percent.map(f64::from);
        let rows = update(&model, &old, &options, &())?.outcome.suite.rows;
        prop_assert!((old.len()..=old.len() + spare).contains(&rows.len()));
        prop_assert!(oracle.invalid_rows(&rows).is_empty());
        for (old, new) in old.iter().zip(&rows) {
            let fewest = oracle.valid_rows.iter().map(|row| changes(old, row)).min();
            prop_assert_eq!(Some(changes(old, new)), fewest);
        }
    }

    #[test]
    fn a_right_suite_is_its_own_update((model, strength) in random::job()) {
        let suite = generate(&model, &options(strength, 0, 1, 1), &())?.suite;
        let old: Vec<_> = (suite.rows.iter().map(|row| row.iter().copied().map(Some).collect())).collect();
        let updated = update(&model, &old, &options(strength, 200, 2, 1), &())?;
        prop_assert_eq!((updated.outcome.suite, updated.edits), (suite, Vec::new()));
    }
}

#[test]
fn many_separate_faults_in_a_row_cost_one_change_each() {
    let mut model = Model {
        parameters: vec![fastca::model::Parameter::new("switch", ["off", "on"]); 90],
        ..Model::default()
    };
    // Each middle switch of three excludes both of its neighbours.
    for (middle, side) in (1..90)
        .step_by(3)
        .flat_map(|at| [(at, at - 1), (at, at + 1)])
    {
        let expr = Expr::Is(middle, 1).implies(Expr::Is(side, 0));
        model.rules.push(fastca::model::Rule { expr, place: None });
    }
    let options: GenerateOptions = options(1, 0, 1, 1);
    let updated = update(&model, &[vec![Some(1); 90]], &options, &()).unwrap();
    let middles: Vec<usize> = (1..90).step_by(3).collect();
    assert_eq!(updated.edits[0].columns, middles);
}
