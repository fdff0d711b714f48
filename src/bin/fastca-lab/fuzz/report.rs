//! The CSV file of all runs, and the summary.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Serialize;

use super::verdict::Verdict;
use crate::Result;
use crate::support::{self, defused, escaped};

/// The summary names this many faults; the CSV file has them all.
const MAX_LISTED: usize = 50;

pub struct Finding {
    pub instance: String,
    pub verdict: Verdict,
    /// For a fault, the command that shows it on the shrunk instance.
    pub repeat: Option<String>,
}

#[derive(Serialize)]
struct Row<'a> {
    #[serde(serialize_with = "defused")]
    instance: &'a str,
    #[serde(serialize_with = "defused")]
    tool: &'a str,
    verdict: &'a str,
    fault: bool,
    #[serde(serialize_with = "defused")]
    answer: &'a str,
    #[serde(serialize_with = "defused")]
    expected: &'a str,
    wall_seconds: f64,
    #[serde(serialize_with = "defused")]
    detail: &'a str,
    #[serde(serialize_with = "defused")]
    repeat: &'a str,
}

impl Row<'_> {
    /// The label in a name such as `random_007_s8.cnf`.
    fn generator(&self) -> &str {
        self.instance.rsplitn(3, '_').nth(2).unwrap_or("other")
    }
}

impl Finding {
    fn row(&self) -> Row<'_> {
        let verdict = &self.verdict;
        Row {
            instance: &self.instance,
            tool: &verdict.tool,
            verdict: verdict.name(),
            fault: verdict.result.is_err(),
            answer: &verdict.answer,
            expected: &verdict.expected,
            wall_seconds: verdict.seconds,
            detail: verdict.result.as_ref().err().map_or("", |it| &it.detail),
            repeat: self.repeat.as_deref().unwrap_or_default(),
        }
    }
}

/// Writes both files, and gives the summary.
pub fn write(findings: &[Finding], settings: &str, folder: &Path) -> Result<String> {
    let rows: Vec<Row<'_>> = findings.iter().map(Finding::row).collect();
    support::write_csv(&folder.join("results.csv"), &rows)?;
    let mut tally = BTreeMap::new();
    for row in &rows {
        *tally.entry((row.tool, row.fault, row.verdict)).or_insert(0) += 1;
    }
    let faults: Vec<_> = rows.iter().filter(|row| row.fault).collect();
    let instances = |rows: &[Row<'_>]| {
        rows.chunk_by(|one, other| one.instance == other.instance)
            .count()
    };
    let mut lines = vec![format!(
        "# Fuzzing\n\nInstances: {}. Runs: {}. Faults: {}.\n\nSettings: {settings}.\n\n\
         | Generator | Instances | Runs | Faults |\n|---|--:|--:|--:|",
        instances(&rows),
        rows.len(),
        faults.len(),
    )];
    lines.extend(
        rows.chunk_by(|one, other| one.generator() == other.generator())
            .map(|own| {
                let (name, faults) = (
                    escaped(own[0].generator()),
                    own.iter().filter(|it| it.fault),
                );
                format!(
                    "| {name} | {} | {} | {} |",
                    instances(own),
                    own.len(),
                    faults.count()
                )
            }),
    );
    lines.push("\n| Tool | Verdict | Runs |\n|---|---|--:|".into());
    lines.extend(tally.iter().map(|(&(tool, is_fault, verdict), runs)| {
        let stress = if is_fault { "**" } else { "" };
        format!("| {} | {stress}{verdict}{stress} | {runs} |", escaped(tool))
    }));
    if !faults.is_empty() {
        lines.push("\n| Instance | Tool | Fault | Detail |\n|---|---|---|---|".into());
    }
    lines.extend(faults.iter().take(MAX_LISTED).map(|row| {
        let cells = [row.instance, row.tool, row.verdict, row.detail].map(escaped);
        format!("| {} |", cells.join(" | "))
    }));
    let page = lines.join("\n") + "\n";
    support::write(&folder.join("summary.md"), &page)?;
    Ok(page)
}
