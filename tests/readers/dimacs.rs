use fastca::count::Question;

use super::*;

#[test]
fn clauses_are_a_stream_of_words() {
    let model = read("p cnf 3 3\n1\t-2\nc between\n0 2 3 0\n\n1 -1 1 0\n%\n0\n");
    assert_eq!(valid_rows(&model, ""), ["001", "101", "110", "111"]);
    assert_eq!(rule_lines(&model), [2, 4, 6]);
    assert!(model.warnings.is_empty());
}

#[test]
fn names_come_from_comments_and_are_unique() {
    let model = read(
        "c 2031 was the year\nc 1 Rear rack\nc 2$ _X1\nc 3 AUDIO choice_bool\n\
         c 4 PORT nonbool \"a, b\"\nc 5 Test(Name('X'), [('!=', 1)]) hidden_bool\nc 6 AUDIO\n\
         p cnf 7 0\nc 1 more remark\n",
    );
    let test = "Test(Name('X'), [('!=', 1)])";
    assert_eq!(
        names(&model, Role::Covered),
        ["Rear rack", "_X1", "AUDIO", "PORT", test, "AUDIO#6", "x7"]
    );
}

#[test]
fn projections_and_marks_hide_variables() {
    let text = "c ind 1 0\nc 2$ b\np cnf 4 0\nc p show 2 3 0\nc ind is short for independent\n";
    assert_eq!(names(&read(text), Role::Hidden), ["x4"]);
    let hidden = |cover| names(&read_covering(text, cover).unwrap(), Role::Hidden).join(" ");
    assert_eq!(hidden(Cover::All), "");
    assert_eq!(hidden(Cover::Concrete), "b x4");
}

#[test]
fn a_wrong_or_missing_header_is_a_warning() {
    let model = read("p cnf 1 1\n1 0\n-1 2 0\n");
    assert_eq!(valid_rows(&model, ""), ["11"]);
    assert_eq!(model.warnings.len(), 2);
    let model = read("c no header\n1 0\n-1 2 0\n");
    assert_eq!(valid_rows(&model, ""), ["11"]);
    assert_eq!(model.warnings.len(), 1);
}

#[test]
fn bad_formulas_are_refused() {
    assert_refused("p cnf 2 1\n1 2", &["model:2", "not ended by 0"]);
    assert_refused("p cnf 2 1\nx1 2 0", &["model:2", "`x1`"]);
    assert_refused("p wcnf 2 1 9\n", &["p cnf VARIABLES CLAUSES"]);
    assert_refused("p cnf 2 0\np cnf 2 0\n", &["second header"]);
    assert_refused("p cnf 2 0\nc ind 3 0\n", &["no variable `3`"]);
    assert_refused(
        "p cnf 2 1\n-2000000000 0",
        &["2000000000 parameters", "100000"],
    );
}

fn question(text: &str) -> Result<Question> {
    Question::new(read(text), &Source::new("model", text))
}

/// The weights of the literals -1, 1, -2 and 2, and the number of warnings.
fn weights_and_warnings(text: &str) -> (Option<String>, usize) {
    let question = question(text).unwrap();
    let listed = question.weights.map(|weights| {
        let cells = [(0, 0), (0, 1), (1, 0), (1, 1)];
        let spelt = cells.map(|(parameter, value)| match weights.get(parameter, value) {
            Some(weight) => weight.to_string(),
            None => "_".into(),
        });
        spelt.join(" ")
    });
    (listed, question.model.warnings.len())
}

#[test]
fn weights_stand_anywhere_and_in_any_notation() {
    let text = "c p weight 1 1/4 0\np cnf 2 1\nc p -1 0.75 0\n1 2 0\n\
                c p weight 2 -3e-2\nc p weight -2 0 0\nc p weight 1 .25 0\n";
    assert_eq!(
        weights_and_warnings(text),
        (Some("3/4 1/4 0 -3/100".into()), 0)
    );
}

#[test]
fn weights_that_are_missing_or_unused_get_a_warning() {
    let lone = "p cnf 2 0\nc p weight -2 0.1 0\n";
    assert_eq!(
        weights_and_warnings(lone),
        (Some("_ _ 1/10 9/10".into()), 1)
    );
    let hidden = format!("{lone}c p show 1 0\n");
    assert_eq!(weights_and_warnings(&hidden), (Some("_ _ _ _".into()), 1));
    assert_eq!(weights_and_warnings(&format!("c t mc\n{lone}")), (None, 1));
}

#[test]
fn the_kind_of_count_decides_on_projection() {
    let hidden = |kind: &str| {
        let question = question(&format!("{kind}\np cnf 2 0\nc p show 1 0\n")).unwrap();
        (
            names(&question.model, Role::Hidden).len(),
            question.projected,
        )
    };
    assert_eq!(hidden(""), (1, true));
    assert_eq!(hidden("c t pwmc"), (1, true));
    assert_eq!(hidden("c t wmc"), (0, false));
}

#[test]
fn bad_weights_are_refused() {
    for (lines, phrase) in [
        ("c p weight 3 1 0", "no literal `3`"),
        ("c p weight 0 1 0", "no literal `0`"),
        ("c p weight 1 0,5 0", "`0,5`"),
        ("c p weight 1 1 2 0", "LITERAL WEIGHT 0"),
        ("c p weight 1 2 0", "opposite literal"),
        ("c p weight 1 1 0\nc p weight 1 0 0", "another weight"),
        ("c t amc-complex", "mc, wmc, pmc or pwmc"),
        ("c t mc\nc t pmc", "another kind"),
    ] {
        let result = question(&format!("p cnf 2 0\n{lines}\n"));
        assert_says(result.map(|question| question.model), &["model:", phrase]);
    }
}
