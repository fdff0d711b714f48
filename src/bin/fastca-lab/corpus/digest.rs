//! The short Markdown page that sums up a table.

use std::cmp::Ordering;
use std::collections::{BTreeMap, BTreeSet};

use super::Arguments;
use super::table::Row;
use crate::support::hardware;

const HEADER: &str = "\
| Strength | Models | Below record | At record | Above record | Failed | Proven minimum | Size / best | Size / mean |
|---:|---:|---:|---:|---:|---:|---:|---:|---:|";

pub fn page(rows: &[Row], arguments: &Arguments) -> String {
    let mut by_strength = BTreeMap::<_, Vec<_>>::new();
    for row in rows {
        by_strength.entry(row.strength).or_default().push(row);
    }
    let lines = by_strength
        .iter()
        .map(|(strength, rows)| line(*strength, rows));
    let lines = lines.collect::<Vec<_>>().join("\n");
    let name = &arguments.name;
    let records = arguments.records.file_name().unwrap_or_default().display();
    let (settings, hardware) = (settings(rows), hardware());
    format!(
        "# {name}

{HEADER}
{lines}

Each size is one run whose array passed `fastca check`. The ratios are geometric means of its size
over the best and the mean size in `{records}`. [{name}.csv]({name}.csv) has every run.

- Settings: {settings}; {} at a time.
- Hardware: {hardware}.
",
        arguments.jobs
    )
}

fn line(strength: usize, rows: &[&Row]) -> String {
    let sized = || rows.iter().filter_map(|row| Some((row.size?, row)));
    let [below, at, above] = [Ordering::Less, Ordering::Equal, Ordering::Greater].map(|order| {
        let ordered = sized().filter(|(size, row)| size.cmp(&row.record_size) == order);
        ordered.count()
    });
    let minimum = sized().filter(|(size, row)| Some(*size) == row.lower_bound);
    let to_best = sized().map(|(size, row)| size as f64 / row.record_size as f64);
    let to_mean = sized().filter_map(|(size, row)| Some(size as f64 / row.record_mean?));
    format!(
        "| {strength} | {} | {below} | {at} | {above} | {} | {} | {} | {} |",
        rows.len(),
        rows.len() - sized().count(),
        minimum.count(),
        geometric_mean(to_best),
        geometric_mean(to_mean)
    )
}

fn geometric_mean(ratios: impl Iterator<Item = f64>) -> String {
    let logarithms: Vec<_> = ratios.map(f64::ln).collect();
    match logarithms.len() {
        0 => "n/a".into(),
        count => format!(
            "{:.4}",
            (logarithms.iter().sum::<f64>() / count as f64).exp()
        ),
    }
}

/// Every flag that some row was run with, and its values; many numbers become a range.
fn settings(rows: &[Row]) -> String {
    let mut flags = BTreeMap::<&str, BTreeSet<String>>::new();
    let mut add = |flag, value| flags.entry(flag).or_default().insert(value);
    for row in rows {
        let words: Vec<_> = row.budget.split_whitespace().collect();
        for [flag, amount] in words.as_chunks().0 {
            add(*flag, (*amount).to_owned());
        }
        add("--threads", row.threads.to_string());
        add("--seed", row.seed.to_string());
        if let Some(cover) = &row.cover {
            add("--cover", cover.clone());
        }
    }
    let described = flags.into_iter().map(|(flag, values)| {
        let mut values = Vec::from_iter(values);
        let number = |value: &String| value.parse::<f64>().unwrap_or_default();
        values.sort_by(|one, other| number(one).total_cmp(&number(other)));
        match &values[..] {
            [only] => format!("`{flag} {only}`"),
            [least, _, _, .., most] => format!("`{flag}` from {least} to {most}, by model"),
            few => format!("`{flag}` {}, by model", few.join(" or ")),
        }
    });
    let default = rows.iter().any(|row| row.budget.is_empty());
    let default = default.then(|| "the default budget".to_owned());
    let all: Vec<_> = default.into_iter().chain(described).collect();
    all.join("; ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_failed_run_is_counted_but_has_no_ratio() {
        let row = |size, record_size| Row {
            size,
            lower_bound: Some(10),
            record_size,
            ..Row::default()
        };
        let rows = [row(Some(10), 20), row(Some(80), 10), row(None, 10)];
        assert_eq!(
            line(2, &rows.each_ref()),
            "| 2 | 3 | 1 | 0 | 1 | 1 | 1 | 2.0000 | n/a |"
        );
    }
}
