use fastca::model::Expr;

use super::*;

const NUMBERS: &str = "m (int): -2, 0, 3\nn (int): -1, 0, 2, 10";
const SWITCHES: &str = "a (boolean): false, true\nb (bool): FALSE, TRUE\nc: false, true";
const KIOSK: &str = "pay (enum): cash, card\nlanes (int): 1, 2, 4\naudio (boolean): true, false";

fn text(parameters: &str, constraint: &str) -> String {
    format!("[Parameter]\n{parameters}\n[Constraint]\n{constraint}\n")
}

fn allowed(parameters: &str, constraint: &str) -> Vec<String> {
    valid_rows(&read(&text(parameters, constraint)), "/")
}

/// The constraint must allow just the rows that the function does.
#[track_caller]
fn assert_means<T: std::str::FromStr>(
    parameters: &str,
    constraint: &str,
    meaning: fn(&[T]) -> bool,
) {
    let model = read(&text(parameters, constraint));
    for row in all_rows(&model) {
        let cells = model.parameters.iter().zip(&row);
        let values =
            cells.map(|(parameter, &value)| parameter.values[value as usize].to_lowercase());
        let values: Vec<T> = values.map(|value| value.parse().ok().unwrap()).collect();
        assert_eq!(
            model.broken_rule(&row).is_none(),
            meaning(&values),
            "{constraint} at {row:?}"
        );
    }
}

#[test]
fn logic_has_the_precedence_of_acts() {
    let means = |constraint, meaning| assert_means::<bool>(SWITCHES, constraint, meaning);
    means("a || b && !c", |v| v[0] || v[1] && !v[2]);
    means("a => b || c", |v| !v[0] || v[1] || v[2]);
    means("a => b => c", |v| v[0] && !v[1] || v[2]);
    means("a => (b => c)", |v| !v[0] || !v[1] || v[2]);
    means("~(a && b) == c", |v| (v[0] && v[1]) != v[2]);
    means("a != b", |v| v[0] != v[1]);
    means("((a)=(TRUE))&&(b!=true) || False", |v| v[0] && !v[1]);
    means("C1: a = \"true\" || !!c", |v| v[0] || v[2]);
}

#[test]
fn arithmetic_has_the_precedence_of_acts() {
    let means = |constraint, meaning| assert_means::<i64>(NUMBERS, constraint, meaning);
    means("m + n * 2 > 3", |v| v[0] + v[1] * 2 > 3);
    means("m-n-1<=-1", |v| v[0] - v[1] <= 0);
    means("-(m + 1) * -2 >= n", |v| (v[0] + 1) * 2 >= v[1]);
    means("n / -3 = 0 && m % 2 != 1", |v| {
        v[1] / -3 == 0 && v[0] % 2 != 1
    });
    means("m < n", |v| v[0] < v[1]);
    means("1 < n", |v| 1 < v[1]);
    means("n = 1-2 || -2 = m", |v| v[1] == -1 || v[0] == -2);
    means("n = 010", |v| v[1] == 10);
    means("(m > 0) = (n > 0)", |v| (v[0] > 0) == (v[1] > 0));
}

#[test]
fn a_comparison_that_divides_by_zero_is_false() {
    assert_means::<i64>(NUMBERS, "n / m != 5", |v| v[0] != 0);
    assert_means::<i64>(NUMBERS, "!(n % m < 99)", |v| v[0] == 0);
}

#[test]
fn values_keep_their_spelling() {
    for value in [
        "5.10",
        "1-2",
        "small board",
        "C++",
        "f(x)",
        "<10",
        "R&D",
        "50%",
        "-O2",
        "15\"",
        "a:b",
        "普通",
        "-1",
    ] {
        let parameters = format!("p(enum): 5.1, C, {value}\nq(int): 0");
        assert_eq!(
            allowed(&parameters, &format!("p={value} || q!=0")),
            [format!("{value}/0")]
        );
        assert_eq!(
            allowed(&parameters, &format!("(p != {value})")),
            ["5.1/0", "C/0"]
        );
    }
    assert_eq!(allowed("p: a || b, c", "\"a || b\" = p"), ["a || b"]);
    assert_eq!(allowed("p: \"a\", \"b\"", "p = \"a\""), ["\"a\""]);
}

#[test]
fn names_may_hold_blanks_and_signs() {
    let parameters = "max-age(int): 1, 2\nmax(int): 5\nuser name(enum): x, y";
    assert_eq!(allowed(parameters, "max-age=2 && user name!=x"), ["2/5/y"]);
}

#[test]
fn text_is_compared_by_spelling_and_ordered_by_character_code() {
    assert_eq!(allowed("p: x, y\nq: z, y, w", "p = q"), ["y/y"]);
    assert_eq!(allowed("p: x, y\nq: y, w", "p < q"), ["x/y"]);
    assert_eq!(allowed("p(enum): 2, 10", "p < \"2\""), ["10"]);
    assert_eq!(allowed("p(enum): 2, 10", "p < 3"), ["2"]);
    assert_refused(&text("p: 5.2, 5.10", "p < 5.2"), &["not ordered by size"]);
    assert_refused(
        &text("p(enum): 2, 10\nq(enum): 3", "p < q"),
        &["one order as text"],
    );
}

#[test]
fn an_empty_value_equals_no_other_text() {
    let model = read("Model M Parameters: a: {\"\", x} b: {x, y} Constraints: # a = b #");
    assert_eq!(valid_rows(&model, " "), ["x x"]);
}

#[test]
fn a_word_that_is_a_value_and_a_parameter_needs_quotes() {
    let parameters = "mode: fast, safe\nfast: yes, no";
    assert_refused(
        &text(parameters, "mode = fast"),
        &["model:5", "value or a parameter", "\"fast\""],
    );
    assert_eq!(
        allowed(parameters, "mode = \"fast\" && fast = no"),
        ["fast/no"]
    );
}

#[test]
fn simple_rules_become_flat_clauses() {
    let model = read(&text(KIOSK, "(pay=card || lanes>2) || (audio => lanes!=1)"));
    let clause = vec![
        Expr::Is(0, 1),
        Expr::Is(1, 2),
        !Expr::Is(2, 0),
        !Expr::Is(1, 0),
    ];
    assert_eq!(model.rules[0].expr, Expr::Any(clause));
}

#[test]
fn bad_constraints_are_refused() {
    for (constraint, phrase) in [
        ("pay = crad", "nearest is `card`"),
        ("pay = gift-card", "no value `gift-card`"),
        ("pay = \"Cash\"", "nearest is `cash`"),
        ("lane = 1", "nearest is `lanes`"),
        ("lanes != 3", "no value `3`"),
        ("lanes > many", "`many` is neither"),
        ("pay = cash || card", "needs a whole comparison"),
        ("!lanes = 1", "not a condition"),
        ("pay + 1 = 2", "not all whole numbers"),
        ("pay = lanes", "only one of"),
        ("1 < lanes < 4", "cannot compare conditions"),
        ("(audio", "never closed"),
        ("audio)", "closes nothing"),
        ("audio &&", "breaks off"),
        ("pay = cash | audio", "write `||`"),
        ("pay = cash -- why", "line of its own"),
        ("pay = \"cash", "quote is never closed"),
        ("lanes / (1 - 1) = 1", "divides by zero"),
        ("lanes * 4000000000000000000 > 0", "64-bit"),
        ("lanes + 99999999999999999999 > 0", "64 bits"),
    ] {
        assert_refused(&text(KIOSK, constraint), &["model:6", constraint, phrase]);
    }
}

#[test]
fn long_chains_are_flat_however_they_are_bracketed() {
    let count = 40_000;
    let left = "(".repeat(count) + "a" + &" || (b = true))".repeat(count);
    let right = "a || (".repeat(count) + "b" + &")".repeat(count);
    for constraint in [left, right] {
        let model = read(&text(SWITCHES, &constraint));
        assert!(matches!(&model.rules[0].expr, Expr::Any(parts) if parts.len() == count + 1));
    }
}

#[test]
fn nesting_is_capped() {
    let nested = |count| {
        text(
            SWITCHES,
            &("a || (b && (".repeat(count) + "c" + &"))".repeat(count)),
        )
    };
    assert_eq!(valid_rows(&read(&nested(499)), "").len(), 5);
    assert_refused(&nested(20_000), &["limit of 1000 levels"]);
    assert_refused(
        &text(NUMBERS, &("m + ".repeat(20_000) + "n > 0")),
        &["limit of 1000 levels"],
    );
}

#[test]
fn all_sections_are_read() {
    let source = "-- a remark\n[System]\nName: Kiosk\n[Test Set]\nlanes, pay\n4, *\n-- another\n*, card,\n\
         [Auxiliar]\nbusy (bool): true, false\n[Parameter]\npay (enum) : [cash], card,\nlanes (int): 1, 2, 4, 2\n\
         [Relation]\nR1 : (lanes, pay, 2)\n[Constraint]\n  -- a third\nbusy => lanes > 1\n";
    let model = read(source);
    assert_eq!(model.parameters[0].values, ["cash", "card"]);
    assert_eq!(model.parameters[1].values, ["1", "2", "4"]);
    assert!(model.warnings[0].message.contains("twice"));
    assert_eq!(names(&model, Role::Hidden), ["busy"]);
    assert_eq!(
        (&model.groups[0].parameters[..], model.groups[0].strength),
        (&[1, 0][..], 2)
    );
    let patterns: Vec<_> = model
        .patterns
        .iter()
        .map(|pattern| &pattern.cells[..])
        .collect();
    assert_eq!(patterns, [[(1, 2)], [(0, 1)]]);
    assert_eq!(rule_lines(&model), [18]);
    assert!(names(&read_covering(source, Cover::All).unwrap(), Role::Hidden).is_empty());
}

#[test]
fn a_value_that_looks_unintended_gets_a_warning() {
    for (line, phrase) in [
        ("n (int): 1..9", "read as text"),
        ("p: a, b -- why", "one value"),
        ("p: size #2, b #why", "`b #why`"),
        ("p: a, b //why", "one value"),
    ] {
        let model = read(&text(line, ""));
        assert_eq!(model.warnings.len(), 1);
        assert!(model.warnings[0].message.contains(phrase));
    }
}

#[test]
fn a_required_row_may_start_like_a_comment() {
    let model = read("[Parameter]\nflag: --fast, --safe\n[Test Set]\nflag\n--safe\n-- remark\n");
    assert_eq!(model.patterns.len(), 1);
    assert_eq!(model.patterns[0].cells, [(0, 1)]);
}

#[test]
fn bad_sections_are_refused() {
    for (rest, phrase) in [
        ("[Constrant]", "nearest is `Constraint`"),
        ("[Constraint] audio", "alone on its line"),
        ("pay: x", "already declared on line 2"),
        ("size (int):", "has no values"),
        ("size: 1,,2", "value is missing"),
        ("size: 1, 2 ; 2", "is a valid value"),
        ("size: \"a, b\"", "cannot hold a comma"),
        ("# sizes: small", "looks like a comment"),
        ("pay = cash", "expected a parameter"),
        ("[System]\nsize: 1, 2", "holds only"),
        ("[Relation]\nR: (pay, lanes, 3)", "from 1 to 2"),
        ("[Relation]\nR: (pay, pay, 1)", "listed twice"),
        ("[Relation]\nR: (pay, lanes)", "strength of the relation"),
        ("[Test Set]\npay!=cash || audio", "looks like a constraint"),
        ("[Test Set]\npay, lanes\ncash", "this row has 1"),
        ("[Test Set]\npay, lanes\ncash, 3", "no value `3`"),
        ("[Auxiliar]\nx: 1\n[Test Set]\nx", "auxiliary"),
    ] {
        let line = format!("model:{}", 4 + rest.lines().count());
        assert_refused(&format!("[Parameter]\n{KIOSK}\n{rest}"), &[&line, phrase]);
    }
    assert_refused("[System]\nName: x\n", &["declares no parameter"]);
}

#[test]
fn invalid_values_and_base_choices_are_marked() {
    let model = read("[Parameter]\nlanes (int): 1, [2], 4 ; -1, 99,\n[Constraint]\nlanes < 50");
    let lanes = &model.parameters[0];
    assert_eq!(lanes.values, ["1", "2", "4", "-1", "99"]);
    assert_eq!(
        (&*lanes.negative, &*lanes.base_choices),
        (&[3, 4][..], &[1][..])
    );
    assert_eq!(valid_rows(&model, ""), ["1", "2", "4", "-1"]);
}

const GATED: &str = "[Parameter]\non: true, false\nn: 0, 1\nm: 0, 1\n[Condition]\nn, m: on\n";

#[test]
fn a_conditional_parameter_is_blank_exactly_where_it_does_not_apply() {
    let rows = ["true,0,0", "true,0,1", "true,1,0", "true,1,1", "false,,"];
    assert_eq!(valid_rows(&read(GATED), ","), rows);
    assert_refused(&format!("{GATED}m: !on"), &["model:7", "condition already"]);
    assert_refused(&format!("{GATED}k: on"), &["no parameter `k`"]);
}

#[test]
fn a_blank_is_unequal_to_everything_and_has_no_size() {
    for (constraint, holds) in [
        ("n = 0", false),
        ("n != 0", true),
        ("n = \"\"", true),
        ("n < 1", false),
        ("n >= 0", false),
        ("n + m < 1", false),
        ("n = m", false),
        ("n != m", true),
        ("!(n <= m)", true),
    ] {
        let model = read(&format!("{GATED}[Constraint]\n{constraint}"));
        assert_eq!(
            model.broken_rule(&[1, 2, 2]).is_none(),
            holds,
            "{constraint}"
        );
    }
}

#[test]
fn unknown_values_are_false_on_request() {
    let options = ReadOptions {
        allow_unknown_values: true,
        ..ReadOptions::default()
    };
    let model = read_with(
        "[Parameter]\na: x, y\n[Constraint]\na = z || a = y",
        &options,
    )
    .unwrap();
    assert_eq!(valid_rows(&model, ""), ["y"]);
    assert!(model.warnings[0].message.contains("no value `z`"));
}
