use std::fs;

use fastca::formats::models::{CasaConstraints, read_model};

use super::*;

const MODEL: &str = "3\n2\n2 3";

fn read_files(
    model: &str,
    constraints: Option<(&str, &str)>,
    choice: CasaConstraints,
) -> Result<Model> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(model), MODEL).unwrap();
    if let Some((name, text)) = constraints {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let constraints = match choice {
        CasaConstraints::File(name) => CasaConstraints::File(folder.path().join(name)),
        other => other,
    };
    read_model(
        &folder.path().join(model),
        &ReadOptions {
            constraints,
            ..ReadOptions::default()
        },
    )
}

fn read_beside(constraints: &str) -> Result<Model> {
    read_files(
        "a.model",
        Some(("a.constraints", constraints)),
        CasaConstraints::Beside,
    )
}

#[test]
fn values_are_numbered_across_parameters() {
    let model = read_beside("2\n2\n- 0 + 2\n2 -1\n-4").unwrap();
    assert_eq!(names(&model, Role::Covered), ["P0", "P1"]);
    assert_eq!(model.strength, Some(3));
    assert_eq!(valid_rows(&model, ""), ["00", "10", "11"]);
    assert_eq!(rule_lines(&model), [2, 4]);
}

#[test]
fn constraints_are_found_named_or_declined() {
    let rules = |model, file, choice| {
        read_files(model, Some((file, "1 1 + 0")), choice)
            .unwrap()
            .rules
            .len()
    };
    assert_eq!(
        rules("a_3wise.model", "a.constraints", CasaConstraints::Beside),
        1
    );
    assert_eq!(rules("a.model", "b", CasaConstraints::File("b".into())), 1);
    assert_eq!(rules("a.model", "a.constraints", CasaConstraints::None), 0);
}

#[test]
fn missing_constraints_are_an_error() {
    let result = read_files("a.model", None, CasaConstraints::Beside);
    assert_says(
        result,
        &["a.constraints", "--constraints", "--no-constraints"],
    );
    assert_refused(MODEL, &["--constraints", "--no-constraints"]);
}

#[test]
fn bad_streams_are_refused() {
    assert_says(
        read_beside("1\n1\n+ 5"),
        &["a.constraints:3", "no value `5`"],
    );
    assert_says(
        read_beside("2\n1 + 0"),
        &["ends where the length of a clause"],
    );
    assert_says(
        read_beside("1\n1 + 0\n1 + 1"),
        &["a.constraints:3", "goes on"],
    );
    assert_says(read_beside("1\n1 0"), &["expected `+` or `-`"]);
    assert_says(read_beside(""), &["the number of clauses"]);
    assert_refused("2\n3\n2 2", &["values of P2"]);
    assert_refused("2\n2\n0 2", &["at least 1"]);
    assert_refused("2\n2\n2 4000000000", &["4000000002 values", "1000000"]);
}
