//! Input that is large, deep or wide: refused past a limit, and read in proportion below it.

use fastca::model::{Comparison, Expr};

use super::baital::{CLAFER, SMT};
use super::ctwedge::CTWEDGE;
use super::*;

fn each(count: usize, separator: &str, item: impl Fn(usize) -> String) -> String {
    (0..count).map(item).collect::<Vec<_>>().join(separator)
}

fn xml(features: &str, rule: &str) -> String {
    format!(
        "<featureModel><struct><and name='a'>{features}</and></struct>\
         <constraints><rule>{rule}</rule></constraints></featureModel>"
    )
}

#[test]
fn a_count_past_a_limit_is_refused_with_the_figure_and_what_to_try() {
    let billion = "1000000000";

    let attributes = each(300, " ", |number| format!("a{number}=''"));
    for (text, figure) in [
        (format!("p cnf {billion} 0"), "1000000000 parameters"),
        (format!("2 {billion} 2"), "1000000000 parameters"),
        (format!("2 1 {billion}"), "1000000000 values"),
        (
            CTWEDGE.replace("-2..3", "1..2000000000"),
            "1000000000 values",
        ),
        (CLAFER.replace("<= 3", "<= 1000000001"), "1000000000 values"),
        (
            SMT.replace("baud=3", "baud=1000000000"),
            "1000000000 values",
        ),
        (
            format!("[Parameter]{}", "\np: 1".repeat(100_001)),
            "100001 parameters",
        ),
        (
            format!("[Parameter]\np: {}", "1,".repeat(1_000_001)),
            "1000001 values",
        ),
        (
            format!("a: {}\nb: {}", "x".repeat(90_000), "<a>,".repeat(999)),
            "spelt out",
        ),
        (xml(&"<".repeat(2_000_000), ""), "2000010 tags"),
        (
            xml(&format!("<feature {attributes}/>"), ""),
            "300 attributes",
        ),
    ] {
        assert_refused(&text, &[figure, "the limit is", "help"]);
    }
}

#[test]
fn xml_entities_are_never_expanded() {
    let model = xml("<feature name='&b;'/>", "<var>a</var>");
    for entities in [
        "<!ENTITY a 'x'><!ENTITY b '&a;&a;'>",
        "<!ENTITY b SYSTEM 'b.txt'>",
    ] {
        let text = format!("<?xml version='1.0'?>\n<!DOCTYPE featureModel [{entities}]>{model}");
        assert_refused(&text, &["model:2", "document type"]);
    }
}

#[test]
fn every_format_reads_nesting_up_to_the_limit_and_refuses_more() {
    let nested = |opening: &str, leaf: &str, closing: &str, levels: usize| {
        opening.repeat(levels / 2) + leaf + &closing.repeat(levels / 2)
    };
    for levels in [Expr::MAX_DEPTH - 2, Expr::MAX_DEPTH + 2] {
        let infix = |opening, leaf| nested(opening, leaf, "))", levels);
        let texts = [
            format!(
                "[Parameter]\na: true, false\n[Constraint]\n{}",
                infix("a||(a&&(", "a")
            ),
            format!("a: 1, 2\n{};", infix("[a]=1 OR([a]=1 AND(", "[a]=1")),
            format!("{CTWEDGE}#{}#", infix("audio|(audio&(", "audio")),
            format!("{CLAFER}[{}]", infix("pay||(pay&&(", "pay")),
            format!("{SMT}(assert {})", infix("(or audio(and lanes_0 ", "audio")),
            format!("features\n a\nconstraints\n {}", infix("a|(a&(", "a")),
            xml(
                "",
                &nested(
                    "<disj><var>a</var><conj><var>a</var>",
                    "<var>a</var>",
                    "</conj></disj>",
                    levels,
                ),
            ),
        ];
        for text in texts {
            if levels < Expr::MAX_DEPTH {
                assert!(!valid_rows(&read(&text), "").is_empty());
            } else {
                assert_refused(&text, &["limit of 1000 levels", "split it"]);
            }
        }
    }
}

/// The nodes of a condition.
fn size(expr: &Expr) -> usize {
    1 + match expr {
        Expr::Not(inner) => size(inner),
        Expr::All(parts) | Expr::Any(parts) => parts.iter().map(size).sum(),
        _ => 0,
    }
}

#[test]
fn a_comparison_on_a_wide_parameter_is_exact_and_small() {
    use Comparison::{Equal, Greater, GreaterOrEqual, Less, LessOrEqual, Unequal};
    const COUNT: usize = 200;
    let operators = [
        (Equal, "=", "="),
        (Unequal, "<>", "distinct"),
        (Less, "<", "bvult"),
        (LessOrEqual, "<=", "bvule"),
        (Greater, ">", "bvugt"),
        (GreaterOrEqual, ">=", "bvuge"),
    ];
    // Out of order, and with as many digits each, so that they sort alike as text.
    let values = |mark: &str| each(COUNT, ", ", |at| format!("{mark}{}", 100 + at * 7 % COUNT));
    for (comparison, pict, smt) in operators {
        let sign = comparison.sign();
        for bound in [100, 101, 132, 133, 200, 267, 268, 299] {
            let texts = [
                format!(
                    "[Parameter]\nn: {}\n[Constraint]\nn {sign} {bound}",
                    values("")
                ),
                format!(
                    "[Parameter]\nn: {}\n[Constraint]\nn {sign} \"v{bound}\"",
                    values("v")
                ),
                format!("n: {}\n[n] {pict} {bound};", values("")),
                format!("n: {}\n[n] {pict} \"V{bound}\";", values("v")),
                format!(
                    ";; n={COUNT}\n;; n=100\n(declare-fun n () (_ BitVec 8))(assert ({smt} n (_ bv{} 8)))",
                    bound - 100
                ),
            ];
            for text in texts {
                let model = read(&text);
                for (value, name) in (0..).zip(&model.parameters[0].values) {
                    let number: i32 = name.trim_start_matches('v').parse().unwrap();
                    let is_valid = model.broken_rule(&[value]).is_none();
                    assert_eq!(is_valid, comparison.holds(&number, &bound), "{text}");
                }
                assert!(model.rules.iter().all(|rule| size(&rule.expr) < 40));
            }
        }
    }
}

#[test]
fn only_the_first_warnings_search_for_the_nearest_value() {
    let options = ReadOptions {
        allow_unknown_values: true,
        ..ReadOptions::default()
    };
    for text in [
        format!(
            "[Parameter]\npay: cash\n[Constraint]\n{}",
            "pay != csah\n".repeat(99)
        ),
        format!("pay: cash\n{}", "[pay] <> \"csah\";".repeat(99)),
    ] {
        let warnings = read_with(&text, &options).unwrap().warnings;
        assert_eq!(warnings.len(), 99);
        assert!(warnings[0].help.is_some() && warnings[98].help.is_none());
    }
}
