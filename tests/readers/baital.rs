//! Baital's two multi-valued inputs.

use super::*;

pub const SMT: &str = "\
;; audio=2 lanes=3 baud=3
;; lanes=2
;; baud=[0:300,1:1200,2:9600]
(set-logic QF_BV)
(declare-fun lanes () (_ BitVec 2))
(assert (and (bvuge lanes (_ bv0 2)) (bvult lanes (_ bv3 2 ))))
(declare-fun lanes_0 () (_ Bool))
(declare-fun audio () Bool)
(declare-fun baud () (_ BitVec 2))
(assert (= lanes_0 (= (bvand lanes (_ bv1 2)  ) (_ bv1 2))))
";

pub const CLAFER: &str = "\
// a kiosk
abstract or Kiosk
\tlanes -> integer
\t[lanes]
\t[lanes > 1]
\t[lanes <= 3]
\txor pay
\t\tcash
\t\tcard
\tbaud -> integer
\t[baud = 300 || baud = 1200]
Cp : Kiosk
";

#[test]
fn the_comment_lines_give_order_and_values_and_bits_are_no_features() {
    let model = read(SMT);
    assert_eq!(names(&model, Role::Covered), ["audio", "lanes", "baud"]);
    assert_eq!((model.parameters.len(), model.rules.len()), (3, 0));
    assert_eq!(model.parameters[1].values, ["2", "3", "4"]);
    assert_eq!(model.parameters[2].values, ["300", "1200", "9600"]);
}

#[test]
fn formulas_speak_of_positions_and_wrap() {
    type Truth = fn(u32, u32, u32) -> bool;
    let cases: [(&str, Truth); 7] = [
        ("(= lanes (_ bv2 2))", |_, lanes, _| lanes == 2),
        ("(= audio lanes_0)", |audio, lanes, _| audio == lanes % 2),
        ("(bvugt (bvadd lanes baud) #b00)", |_, a, b| (a + b) % 4 > 0),
        (
            "(bvule (bvadd ((_ zero_extend 1) lanes) ((_ zero_extend 1) baud)) (_ bv3 3))",
            |_, a, b| a + b <= 3,
        ),
        ("(or audio (not (bvult lanes baud)) false)", |x, a, b| {
            x == 1 || a >= b
        }),
        ("(=> audio (distinct lanes baud))", |x, a, b| {
            x == 0 || a != b
        }),
        ("(= baud (_ bv4 2))", |_, _, baud| baud == 0),
    ];
    for (term, truth) in cases {
        let model = read(&format!("{SMT}(assert {term})"));
        for row in all_rows(&model) {
            let holds = model.broken_rule(&row).is_none();
            assert_eq!(holds, truth(row[0], row[1], row[2]), "{term} {row:?}");
        }
        assert_eq!(model.warnings.len(), usize::from(term.contains("bv4")));
    }
}

#[test]
fn bad_formulas_are_refused_with_their_line() {
    let deep = format!(
        "(assert {}audio{})",
        "(= audio (= lanes_0 ".repeat(9999),
        "))".repeat(9999)
    );
    for (rest, phrase) in [
        ("(assert audoi)", "nearest is `audio`"),
        ("(assert lanes)", "needs a Boolean"),
        ("(assert (= lanes (_ bv1 3)))", "sort or width"),
        ("(assert (bvmul lanes baud))", "outside the part"),
        ("(assert (not audio)", "never closed"),
        ("(assert audio audio)", "one term"),
        ("(declare-fun audio () Bool)", "declared twice"),
        ("(declare-fun wide () (_ BitVec 40))", "too many"),
        (&deep, "nested deeper"),
    ] {
        assert_refused(&format!("{SMT}{rest}"), &["model:11", phrase]);
    }
    assert_refused(&SMT.replace("baud=3", "baud=3 x=2"), &["never declared"]);
    assert_refused(&SMT.replace(",2:9600", ""), &["3 different values"]);
}

#[test]
fn clafer_puts_booleans_first_and_compares_real_values() {
    let model = read(&format!(
        "{CLAFER}[pay]\n[cash => not lanes = 2]\n[lanes + baud < 1203]"
    ));
    let order = ["Kiosk", "pay", "cash", "card", "lanes", "baud"];
    assert_eq!(names(&model, Role::Covered), order);
    let rows = [
        "1 1 0 1 2 300",
        "1 1 0 1 2 1200",
        "1 1 0 1 3 300",
        "1 1 1 0 3 300",
    ];
    assert_eq!(valid_rows(&model, " "), rows);
}

#[test]
fn clafer_groups_as_baital_does() {
    let rows = |constraint: &str| valid_rows(&read(&format!("{CLAFER}[{constraint}]")), " ");
    assert_eq!(
        rows("cash && lanes = 2 || baud = 300"),
        rows("cash && (lanes = 2 || baud = 300)")
    );
    assert_eq!(
        rows("cash => lanes = 2 && pay"),
        rows("(cash => lanes = 2) && pay")
    );
}

#[test]
fn bad_clafer_is_refused() {
    for (old, new, phrase) in [
        ("\t[lanes <= 3]\n", "", "upper bound"),
        ("<= 3", "<= 1", "is empty"),
        ("<= 3", "<= 99999999999", "the limit"),
        ("\t\tcard", "        card", "tabs or spaces"),
        ("xor pay", "mux pay", "not understood"),
        ("Cp : Kiosk", "Cp : Kiosk\n[cahs]", "nearest is `cash`"),
    ] {
        assert_refused(&CLAFER.replace(old, new), &[phrase]);
    }
}
