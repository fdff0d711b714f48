//! The page of summary statistics.

use super::Arguments;
use super::trial::{Row, Verdict, median};
use crate::support::escaped;

type Time = fn(&Row) -> f64;

const SOLVERS: [(&str, Time); 3] = [
    ("batsat", |row| row.batsat_median_ms),
    ("fastca, reduced", |row| row.reduced_median_ms),
    ("fastca, unreduced", |row| row.unreduced_median_ms),
];

pub fn page(rows: &[Row], arguments: &Arguments) -> String {
    let sets: Vec<&[Row]> = rows.chunk_by(|left, right| left.set == right.set).collect();
    let verdicts: String = sets.iter().map(|set| verdicts(set)).collect();
    let times: String = sets.iter().flat_map(|set| times(set)).collect();
    let failed = rows.iter().filter(|row| !row.fault.is_empty());
    let faults: Vec<String> = failed
        .map(|row| escaped(&format!("- {} {}: {}", row.set, row.formula, row.fault)) + "\n")
        .collect();
    format!(
        "# Validation by reduction from 3SAT\n\n\
         Formulas: {}. Disagreements with batsat: {}. Seed: {}.\n\n{}{}\
         | Set | Formulas | Satisfiable | Unsatisfiable | Disagreements | Quicker reduced \
         | Quicker unreduced | Solver calls, reduced | Solver calls, unreduced |\n\
         |---|--:|--:|--:|--:|--:|--:|--:|--:|\n{verdicts}\n\
         Solver calls are medians over the satisfiable formulas.\n\n\
         ## CPU milliseconds\n\n\
         A formula's time is the median of its runs, of which it had {}. batsat finds one \
         assignment; fastca builds a whole pairwise array.\n\n\
         | Set | Answer | Solver | Least | Median | Mean | Standard deviation | Most |\n\
         |---|---|---|--:|--:|--:|--:|--:|\n{times}\n\
         ![The times of each formula](<{}.svg>)\n",
        rows.len(),
        faults.len(),
        arguments.seed,
        faults.concat(),
        if faults.is_empty() { "" } else { "\n" },
        arguments.repeats,
        escaped(&arguments.name),
    )
}

fn verdicts(set: &[Row]) -> String {
    let count = |is_so: fn(&Row) -> bool| set.iter().filter(|row| is_so(row)).count();
    let calls = |of: fn(&Row) -> Option<u64>| {
        let calls: Vec<f64> = set.iter().filter_map(of).map(|it| it as f64).collect();
        (calls.first()).map_or_else(String::new, |_| median(&calls).to_string())
    };
    format!(
        "| {} | {} | {} | {} | {} | {} | {} | {} | {} |\n",
        escaped(&set[0].set),
        set.len(),
        count(|row| row.batsat_verdict == Verdict::Satisfiable),
        count(|row| row.batsat_verdict == Verdict::Unsatisfiable),
        count(|row| !row.fault.is_empty()),
        count(|row| row.quicker == "reduced"),
        count(|row| row.quicker == "unreduced"),
        calls(|row| row.reduced_solver_calls),
        calls(|row| row.unreduced_solver_calls),
    )
}

fn times(set: &[Row]) -> Vec<String> {
    let mut lines = Vec::new();
    for (verdict, answer) in Verdict::ANSWERS {
        for (solver, time) in SOLVERS {
            let rows = set.iter().filter(|row| row.batsat_verdict == verdict);
            let mut times: Vec<f64> = rows.map(time).collect();
            times.sort_by(f64::total_cmp);
            let (Some(least), Some(most)) = (times.first(), times.last()) else {
                continue;
            };
            let count = times.len() as f64;
            let mean = times.iter().sum::<f64>() / count;
            let squares = times.iter().map(|time| (time - mean).powi(2));
            lines.push(format!(
                "| {} | {answer} | {solver} | {least:.3} | {:.3} | {mean:.3} | {:.3} | {most:.3} |\n",
                escaped(&set[0].set),
                median(&times),
                (squares.sum::<f64>() / count).sqrt(),
            ));
        }
    }
    lines
}
