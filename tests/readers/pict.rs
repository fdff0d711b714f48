//! PICT's models.

use fastca::formats::models::PictOptions;

use super::*;

pub const PICT: &str = "\
# a kiosk
Pay type: cash (3), card | debit, ~forged | fake
Lanes, 1, 2.0, 0x10
Spare: <lanes>, 8
{ Lanes, Spare } @ 2
IF [pay type] LIKE \"CA?H\"
  # between the lines
  THEN [Lanes] IN {1, 2} ELSE [Spare] >= [Lanes]; # and after them
";

const SMALL: &str = "tray: upper, Lower, ~none\ndpi: 150, 1e3\n";

#[test]
fn values_keep_their_aliases_weights_and_prefix() {
    let model = read(PICT);
    let pay = &model.parameters[0];
    assert_eq!(pay.values, ["cash", "card", "~forged"]);
    assert_eq!((&*pay.weights, &*pay.negative), (&[3, 1, 1][..], &[2][..]));
    assert_eq!(
        [0, 1, 2].map(|turn| pay.printed(1, turn)),
        ["card", "debit", "card"]
    );
    assert_eq!(pay.position_of("~fake"), Some(2));
    assert_eq!(pay.position_of("forged"), Some(2));
    assert_eq!(model.parameters[2].values, ["1", "2.0", "0x10", "8"]);
    assert_eq!(model.sub_models[0].parameters, [1, 2]);
    assert_eq!(valid_rows(&model, "").len(), 8 + 2 * 8);
    assert_eq!(rule_lines(&model), [6]);
    assert!(model.warnings.is_empty());
}

#[test]
fn constraints_allow_the_rows_they_say() {
    for (constraint, rows) in [
        (
            "NOT [tray] = \"upper\" AND [dpi] > 999",
            "Lower1e3 ~none1e3",
        ),
        (
            "[dpi] = 150 or [dpi] = 1000 and [tray] = \"none\"",
            "upper150 Lower150 ~none150 ~none1e3",
        ),
        (
            "[tray] NOT IN {\"LOWER\", \"none\"} and [dpi] <> 150",
            "upper1e3",
        ),
        ("[tray] not like \"*er\"", "~none150 ~none1e3"),
        ("[tray] < \"m\"; [dpi] <= 150", "Lower150"),
        (
            "IsNegative(tray) AND NOT ISPOSITIVE() AND [dpi] >= 151",
            "~none1e3",
        ),
        ("(\n[dpi] = 150\n) AND [tray] IN\n{\"upper\"}", "upper150"),
    ] {
        let model = read(&format!("{SMALL}{constraint};"));
        assert_eq!(valid_rows(&model, "").join(" "), rows, "{constraint}");
    }
}

#[test]
fn only_stars_and_question_marks_are_wild() {
    let model = read("v: 2.1, 2.1b, 2x1, [2]\n[v] LIKE \"2.1*\" OR [v] LIKE \"[?\\]\";");
    assert_eq!(valid_rows(&model, ""), ["2.1", "2.1b", "[2]"]);
}

#[test]
fn parameters_are_not_taken_for_constraints() {
    let model = read("IFace: eth[0], lo\nif: a=1, b\nNot set: x\n(note): y\n[id]: 1\n");
    assert_eq!(
        names(&model, Role::Covered),
        ["IFace", "if", "Not set", "(note)", "[id]"]
    );
}

#[test]
fn a_rule_before_its_parameter_is_enforced() {
    let model = read("a: 1, 2\nIF [late] = \"yes\" THEN [a] < 2;\nlate: yes, no");
    assert_eq!(valid_rows(&model, ""), ["1yes", "1no", "2no"]);
}

#[test]
fn mistakes_are_refused_with_their_line() {
    for (rest, phrase) in [
        ("[tray] = \"upper\" OR \"lower\";", "stands alone"),
        (
            "IF [tary] = \"upper\" THEN [dpi] = 150;",
            "nearest is `tray`",
        ),
        (
            "IF tray = \"upper\" THEN [dpi] IN {150, 1e3};",
            "name in brackets",
        ),
        ("[tray] = \"uper\";", "--allow-unknown-values"),
        ("[tray] = \"upper;", "not closed on its line"),
        ("[tray] = upper;", "double quotes"),
        ("[dpi] = \"150\";", "holds numbers"),
        ("[dpi] LIKE 150;", "LIKE is for text"),
        ("[dpi] = [tray];", "only one"),
        ("[dpi] = [DPI];", "with itself"),
        ("[dpi] != 150;", "<>"),
        ("[dpi] = 150", "never ended"),
        ("[dpi] = 150 [dpi] = 150;", "AND, OR or `;`"),
        ("[dpi] = 150; ELSE [dpi] IN {150, 1e3};", "stands alone"),
        ("{ tray, dip }", "nearest is `dpi`"),
        ("{ tray, dpi } @ 3", "more than"),
        ("TRAY: a", "already declared on line 1"),
        ("size:", "no values"),
        ("size: ~1, ~2", "negative"),
    ] {
        assert_refused(&format!("{SMALL}{rest}"), &["model:3", phrase]);
    }
    assert_refused("a: x | y\n[a] = \"y\";", &["first name, `x`"]);
}

#[test]
fn doubtful_text_is_read_as_pict_does_with_a_warning() {
    for (text, values, phrase) in [
        ("a: x, y,", &["x", "y", ""][..], "empty value"),
        ("a: x, y # or z", &["x", "y # or z"], "line of its own"),
        ("a: x, y, x", &["x", "y"], "twice"),
        ("a: x, y | x", &["x", "y"], "alias"),
        ("a: <b>, g(0)", &["<b>", "g(0)"], "plain value"),
        (
            "a: 5.1, 5.10\n[a] = 5.1;",
            &["5.1", "5.10"],
            "stands for both",
        ),
        ("a: 1, 2\n[a] <> 3;", &["1", "2"], "no value"),
    ] {
        let model = read(text);
        assert_eq!(model.parameters[0].values, values);
        assert!(model.warnings[0].message.contains(phrase), "{text}");
    }
}

#[test]
fn options_change_the_spelling() {
    let options = ReadOptions {
        allow_unknown_values: true,
        pict: PictOptions {
            case_sensitive: true,
            value_separator: ' ',
            alias_separator: '/',
            negative_prefix: '!',
        },
        ..ReadOptions::default()
    };
    let model = read_with("a: x  X/y !z,\nA: 1\n[a] NOT IN {\"X\", \"Z\"};", &options).unwrap();
    assert_eq!(valid_rows(&model, ""), ["x1", "!z,1"]);
    assert_eq!(model.parameters[0].negative, [2]);
}
