//! `fastca explain`.

use clap::Args;
use fastca::explain::{self, Answer, ExplainOptions, Extent, Finding, Reason, cells_in_words};
use fastca::{Model, Result};

use super::Exit;
use super::input::{ModelFlags, ModelPath};
use super::messages::{self, counted};
use super::output::Output;
use super::progress::{Detail, Watcher};

#[derive(Args)]
pub struct Arguments {
    #[command(flatten)]
    model: ModelPath,
    /// Name the rules that forbid a combination, as in 'os=linux, db=none', or show a row with it
    #[arg(long, value_name = "VALUES", allow_hyphen_values = true)]
    why: Option<String>,
    /// How many parameters each combination spans [default: a CASA model's own, else 2]
    #[arg(short = 't', long, value_name = "T", conflicts_with = "why")]
    strength: Option<usize>,
    /// How many findings of each kind to list; all are counted [default: 100, or 10 with over 500 rules]
    #[arg(long, value_name = "N", conflicts_with = "why")]
    list: Option<usize>,
    #[command(flatten)]
    reading: ModelFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let model = arguments.reading.read(arguments.model.path())?;
    messages::warnings(&model.warnings);
    let question = arguments.why.as_ref();
    let cells = (question.map(|text| explain::parse_cells(&model, text))).transpose()?;
    let options = ExplainOptions {
        strength: arguments.strength,
        list: arguments.list,
    };
    let watcher = Watcher::start(Detail::Waits);
    let ending = explain::conflict(&model, &watcher).and_then(|conflict| match (conflict, cells) {
        (Some(reason), _) => {
            let text = with_rules("The constraints allow no row.", &reason, &model);
            Ok((text, Exit::Unsatisfiable))
        }
        (None, Some(cells)) => Ok((answer(&model, &cells, &watcher)?, Exit::Done)),
        (None, None) => Ok((survey(&model, &options, &watcher)?, Exit::Done)),
    });
    match watcher.conclude(ending)? {
        Some(((text, exit), _)) => print(&text).and(Ok(exit)),
        None => Ok(Exit::NotReached),
    }
}

fn answer(model: &Model, asked: &[(usize, u32)], watcher: &Watcher) -> Result<String> {
    let combination = cells_in_words(model, asked);
    Ok(match explain::why(model, asked, watcher)? {
        Answer::Possible(row) => {
            let cells: Vec<_> = model.columns().map(|(at, _)| (at, row[at])).collect();
            let row = cells_in_words(model, &cells);
            format!("{combination} is possible, as in this row:\n  {row}\n")
        }
        Answer::Forbidden(Finding { cells, reason }) => {
            let verdict = if asked.iter().all(|cell| cells.contains(cell)) {
                format!("{combination} is impossible.")
            } else {
                let part = cells_in_words(model, &cells);
                format!("{combination} is impossible, because {part} is.")
            };
            with_rules(&verdict, &reason, model)
        }
    })
}

fn with_rules(verdict: &str, reason: &Reason, model: &Model) -> String {
    let lines = reason.lines(model, usize::MAX);
    let cause = match (lines.len(), reason.is_smallest) {
        (1, _) => "One rule is the cause".to_owned(),
        (rules, true) => format!("These {rules} rules are the cause, and no smaller set is"),
        (rules, false) => format!(
            "These {rules} rules are the cause; each is needed, though a smaller set may exist"
        ),
    };
    format!("{verdict}\n{cause}:\n  {}\n", lines.join("\n  "))
}

/// Prints each part once it is known, since the last may take the longest or be past a limit.
/// Returns that last part.
fn survey(model: &Model, options: &ExplainOptions, watcher: &Watcher) -> Result<String> {
    let impossible = explain::impossible(model, options, watcher)?;
    let values: usize = model.columns().map(|(_, column)| column.values.len()).sum();
    print(&format!(
        "{}, {}, {}\n",
        counted(model.columns().count(), "parameter"),
        counted(values, "value"),
        counted(model.rules.len(), "rule")
    ))?;
    let sections = impossible.sections(model);
    (sections.iter()).try_for_each(|section| print(&format!("\n{section}")))?;
    if impossible.is_cut_short {
        let widest = impossible.widest;
        print(&format!(
            "Combinations of more than {widest} values are too many to go through; ask about one with --why.\n"
        ))?;
    }
    let idle = explain::idle_rules(model, options, watcher)?;
    print(&format!("\n{}", idle.section(model)))?;
    if idle.unexamined > 0 {
        let rules = counted(idle.unexamined, "rule");
        print(&format!(
            "The model is too large to examine its first {rules} for that.\n"
        ))?;
    }
    Ok(extent_in_words(&explain::extent(model, options, watcher)?))
}

fn extent_in_words(extent: &Extent) -> String {
    let Extent {
        strength,
        combinations,
        lower_bound,
        rows,
        ..
    } = extent;
    let all = extent.without_rules.filter(|all| all > combinations);
    let ruled_out = all.map(|all| format!(" ({} of {all} are impossible)", all - combinations));
    let size = if lower_bound == rows {
        format!("{rows}, which is the minimum")
    } else {
        format!("at least {lower_bound}; a short search found {rows}")
    };
    format!(
        "\nCombinations to cover at strength {strength}: {combinations}{}\nRows in a complete suite: {size}\n",
        ruled_out.unwrap_or_default()
    )
}

fn print(text: &str) -> Result<()> {
    Output::Standard.write(|out| out.write_all(text.as_bytes()))
}
