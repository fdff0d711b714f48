//! The page and its sections.

use super::chart::{Axis, Line, chart};
use super::measure::Measures;
use super::{Milestone, Report, escaped, grouped, percentage, rows};
use crate::explain::{Entry, Section, cells_in_words, rule_in_words};

/// How many faults of each kind are listed.
const LISTED_FAULTS: usize = 100;
/// A list with more lines than this starts folded.
const MAX_UNFOLDED: usize = 25;
/// The shares of the combinations for which the page says how many rows they take.
const MARKS: [u128; 4] = [50, 80, 95, 99];

pub(super) fn page(report: &Report, measures: &Measures) -> String {
    format!(
        r#"<!DOCTYPE html>
<html lang="en"><head><meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; script-src 'unsafe-inline'">
<title>{title}: fastca report</title>
<style>{style}</style></head>
<body><h1>{title}</h1>
{verdict}{figures}{faults}<div class="charts">{coverage}{search}</div>
{map}{impossible}{rows}</body></html>
"#,
        title = escaped(&report.title),
        style = include_str!("style.css"),
        verdict = verdict(report, measures),
        figures = figures(report, measures),
        faults = faults(report, measures),
        coverage = coverage(measures),
        search = search(&report.history.0),
        map = measures
            .map
            .html(report.model, report.suite.rows.len(), measures.strength),
        impossible = impossible(report, measures),
        rows = rows::section(report, measures),
    )
}

fn verdict(report: &Report, measures: &Measures) -> String {
    let verdict = &measures.verdict;
    let is_smallest = report.lower_bound == Some(report.suite.rows.len());
    let (class, text) = match (verdict.invalid_rows.is_empty(), measures.possible()) {
        (false, _) => ("bad", "Some rows are invalid."),
        (_, None) => (
            "",
            "Every row is valid. There are too many combinations to count the missing ones.",
        ),
        _ if !verdict.is_right() => ("bad", "Every row is valid, but the suite is not complete."),
        _ if is_smallest => ("good", "Valid and complete, and no smaller suite is."),
        _ => ("good", "Valid and complete."),
    };
    format!("<p class=\"verdict {class}\">{text}</p>\n")
}

fn figures(report: &Report, measures: &Measures) -> String {
    let covered = measures.verdict.covered;
    let figures = [
        ("Rows", Some(grouped(report.suite.rows.len()))),
        ("Lower bound", report.lower_bound.map(grouped)),
        ("Strength", Some(grouped(measures.strength))),
        (
            "Coverage",
            measures.possible().map(|all| percentage(covered, all)),
        ),
        (
            "Combinations covered",
            measures
                .possible()
                .map(|all| format!("{} of {}", grouped(covered), grouped(all))),
        ),
        ("Parameters", Some(grouped(report.model.columns().count()))),
        ("Rules", Some(grouped(report.model.rules.len()))),
    ];
    let tile = |(name, figure): (&str, Option<String>)| {
        Some(format!("<div><dt>{name}</dt><dd>{}</dd></div>", figure?))
    };
    let tiles: String = figures.into_iter().filter_map(tile).collect();
    format!("<dl class=\"figures\">{tiles}</dl>\n")
}

fn faults(report: &Report, measures: &Measures) -> String {
    let (model, verdict) = (report.model, &measures.verdict);
    let section =
        |title, count: u128, lines: &mut dyn Iterator<Item = (String, Option<String>)>| {
            let entries = lines.take(LISTED_FAULTS).map(|(subject, reason)| Entry {
                subjects: vec![subject],
                reasons: reason.into_iter().collect(),
            });
            Section {
                title,
                count: count as u64,
                entries: entries.collect(),
            }
        };
    let mut invalid = verdict.invalid_rows.iter().map(|invalid| {
        let reason = match invalid.rule {
            Some(rule) => rule_in_words(model, rule),
            None if invalid.invalid_values.is_empty() => "the rules on hidden parameters".into(),
            None => "a row holds at most one invalid value".into(),
        };
        (format!("row {}", invalid.row + 1), Some(reason))
    });
    let mut missing =
        (verdict.missing_listed.iter()).map(|cells| (cells_in_words(model, cells), None));
    let mut absent = verdict.absent_patterns.iter().map(|&position| {
        let pattern = &model.patterns[position];
        let line = pattern
            .place
            .as_ref()
            .map(|place| format!("line {}", place.line()));
        (cells_in_words(model, &pattern.cells), line)
    });
    let missing_count = measures.possible().map_or(0, |_| verdict.missing);
    let lists = lists(&[
        section(
            "Invalid rows, which cover nothing",
            verdict.invalid_rows.len() as u128,
            &mut invalid,
        ),
        section("Missing combinations", missing_count, &mut missing),
        section(
            "Required rows that are absent",
            verdict.absent_patterns.len() as u128,
            &mut absent,
        ),
    ]);
    if lists.is_empty() {
        return lists;
    }
    format!("<section><h2>What the suite lacks</h2>\n{lists}</section>\n")
}

fn impossible(report: &Report, measures: &Measures) -> String {
    let found = &measures.impossible;
    let lists = lists(&found.sections(report.model));
    let note = match (lists.is_empty(), found.is_cut_short) {
        (true, false) => "Every combination is possible.".to_owned(),
        (false, false) => "What no valid row can hold needs no covering.".to_owned(),
        (_, true) => format!(
            "Combinations of more than {} values are too many to go through.",
            found.widest
        ),
    };
    format!(
        "<section><h2>What is impossible, and why</h2>\n<p class=\"note\">{note}</p>\n{lists}</section>\n"
    )
}

fn lists(sections: &[Section]) -> String {
    let cell = |lines: &[String]| {
        lines
            .iter()
            .map(|line| escaped(line))
            .collect::<Vec<_>>()
            .join("<br>")
    };
    let list = |section: &Section| {
        let entries = section.entries.iter();
        let height: usize = entries
            .clone()
            .map(|entry| entry.subjects.len().max(entry.reasons.len()))
            .sum();
        let lines = entries.map(|entry| {
            format!(
                "<tr><td>{}</td><td>{}</td></tr>\n",
                cell(&entry.subjects),
                cell(&entry.reasons)
            )
        });
        let more = match section.unlisted() {
            0 => String::new(),
            more => format!(r#"<p class="note">and {} more</p>"#, grouped(more)),
        };
        format!(
            "<details{}><summary>{}: {}</summary><table>\n{}</table>{more}</details>\n",
            if height <= MAX_UNFOLDED { " open" } else { "" },
            section.title,
            grouped(section.count),
            lines.collect::<Vec<_>>().concat()
        )
    };
    sections
        .iter()
        .filter(|section| section.count > 0)
        .map(list)
        .collect()
}

fn coverage(measures: &Measures) -> String {
    let covered = [&[0], &measures.covered[..]].concat();
    let possible = measures.possible().filter(|&all| all > 0);
    let (up, scale) = match possible {
        Some(all) => (Axis::new(0.0, 100.0, 1.0, "%"), 100.0 / all as f64),
        None => (
            Axis::new(0.0, covered[covered.len() - 1] as f64, 1.0, ""),
            1.0,
        ),
    };
    let points = covered
        .iter()
        .enumerate()
        .map(|(row, &count)| (row as f64, count as f64 * scale));
    let line = Line {
        class: "size",
        points: points.collect(),
        is_stepped: false,
        describe: &|row| {
            let share = possible.map(|all| format!(" ({})", percentage(covered[row], all)));
            format!(
                "Up to row {row}: {}{}",
                grouped(covered[row]),
                share.unwrap_or_default()
            )
        },
    };
    let marks = MARKS.iter().filter_map(|mark| {
        let all = possible?;
        let row = covered.iter().position(|count| count * 100 >= mark * all)?;
        Some(format!("<span>{mark}% by row {row}</span>"))
    });
    let estimate = measures
        .is_estimated
        .then(|| "<span>(estimated from a sample)</span>".to_owned());
    let across = Axis::new(0.0, measures.covered.len() as f64, 1.0, "");
    format!(
        "<section><h2>Combinations covered, row by row</h2>\n{}<p class=\"legend\">{}</p></section>\n",
        chart("row", &across, &up, &[line]),
        marks.chain(estimate).collect::<String>()
    )
}

fn search(history: &[Milestone]) -> String {
    let (Some(first), Some(last)) = (history.first(), history.last()) else {
        return String::new();
    };
    let seconds = |milestone: &Milestone| milestone.time.as_secs_f64();
    let describe = |position: usize| {
        let at = &history[position];
        format!(
            "{:.3} s: {} rows, lower bound {}",
            seconds(at),
            at.rows,
            at.lower_bound
        )
    };
    let line = |class, figure: fn(&Milestone) -> usize| Line {
        class,
        points: (history.iter().map(|at| (seconds(at), figure(at) as f64))).collect(),
        is_stepped: true,
        describe: &describe,
    };
    let lines = [
        line("bound", |at| at.lower_bound),
        line("size", |at| at.rows),
    ];
    let most = history.iter().map(|at| at.rows.max(at.lower_bound)).max();
    let up = Axis::new(0.0, most.unwrap_or(0) as f64, 1.0, "");
    format!(
        "<section><h2>Rows, as the search went on</h2>\n{}<p class=\"legend\"><span><i class=\"size\"></i>Best suite: from {} to {}</span><span><i class=\"bound\"></i>Lower bound: {}</span></p></section>\n",
        chart(
            "CPU seconds",
            &Axis::new(0.0, seconds(last), 0.001, ""),
            &up,
            &lines
        ),
        first.rows,
        last.rows,
        last.lower_bound
    )
}
