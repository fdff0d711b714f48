//! The HTML report.

use std::time::Duration;

use fastca::model::{Expr, Parameter, Rule};
use fastca::report::Report;
use fastca::{GenerateOptions, Model, Source, Suite, generate};

use crate::sandbox::assert_holds;

fn switches(count: usize) -> Model {
    let switch = |number| Parameter::new(format!("p{number}"), ["off", "on"]);
    Model {
        parameters: (0..count).map(switch).collect(),
        ..Model::default()
    }
}

fn page(model: &Model, rows: Vec<Vec<u32>>) -> String {
    Report::new("plan", model, &Suite { rows })
        .html(&())
        .unwrap()
}

#[test]
fn a_faulty_suite_is_shown_with_its_faults_and_its_coverage() {
    let mut model = switches(3);
    let text = "p0 = on => p1 = on";
    model.rules.push(Rule {
        expr: Expr::Is(0, 1).implies(Expr::Is(1, 1)),
        place: Some(Source::new("m", text).place(0..text.len())),
    });
    let page = page(
        &model,
        vec![vec![0, 0, 0], vec![1, 0, 0], vec![1, 1, 0], vec![0, 1, 1]],
    );
    for part in [
        "Some rows are invalid.",
        "<dd>9 of 11</dd>",
        "<td>row 2</td><td>line 1: p0 = on =&gt; p1 = on</td>",
        "Missing combinations: 2",
        "<th>1</th><td>27.27%</td>",
        "<th>2</th><td>invalid</td>",
        "<th>3</th><td>54.54%</td>",
        "p0 × p1: all 3 covered by row 4",
        "p0 × p2: 3 of 4 covered",
        "<td>p0=on, p1=off</td><td>line 1:",
    ] {
        assert_holds(&page, part);
    }
}

#[test]
fn invalid_values_and_blanks_count_as_they_do_in_check() {
    let mut model = switches(4);
    for parameter in &mut model.parameters[..2] {
        parameter.values.push("~bad".into());
        parameter.negative = vec![2];
    }
    model.parameters[3].values.push(String::new());
    model.parameters[3].blank = Some(2);
    let suite = generate(&model, &GenerateOptions::default(), &())
        .unwrap()
        .suite;
    let last = format!("<th>{}</th><td>100%</td>", suite.rows.len());
    let page = page(&model, suite.rows);
    assert_holds(&page, &last);
    assert_eq!(page.matches("<td>100%</td>").count(), 1);
    assert_holds(&page, "p0 × p1: all 8 covered");
    assert_holds(&page, "p0 × p3: all 6 covered");
    assert!(!page.contains("<rect class=\"gap\""));
}

#[test]
fn the_search_is_drawn_with_its_bound() {
    let model = switches(2);
    let suite = generate(&model, &GenerateOptions::default(), &())
        .unwrap()
        .suite;
    let mut report = Report::new("plan", &model, &suite);
    report.lower_bound = Some(4);
    for (tenths, rows) in [(1, 6), (2, 4), (3, 4), (4, 4)] {
        (report.history).record(Duration::from_millis(100 * tenths), rows, 4);
    }
    let page = report.html(&()).unwrap();
    assert_holds(&page, "no smaller suite is");
    assert_holds(&page, "0.200 s: 4 rows, lower bound 4");
    assert_holds(&page, "0.400 s");
    assert!(!page.contains("0.300 s") && !page.contains("NaN"));
}

#[test]
fn the_users_text_stays_text_and_a_large_page_stays_small() {
    for (count, height) in [(1, 0), (3, 2), (600, 300)] {
        let mut model = switches(count);
        model.strength = Some(count.min(2));
        model.parameters[0] = Parameter::new("<img src=x>", ["</script><img>", "\"'><img>"]);
        let row = |row| (0..count).map(|at| (at as u32 * row / 7) % 2).collect();
        let suite = Suite {
            rows: (0..height).map(row).collect(),
        };
        let page = Report::new("<img>", &model, &suite).html(&()).unwrap();
        assert!(!page.contains("<img") && !page.contains("://") && !page.contains("NaN"));
        assert!(page.matches("<td>").count() < 6000 && page.matches("<rect").count() < 1500);
        assert_eq!(page.contains("id=\"suite\""), count == 600);
    }
}
