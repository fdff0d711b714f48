//! `fastca-lab validate`: known answers from 3SAT.

mod plot;
mod reduction;
mod sets;
mod summary;
mod trial;

use std::num::NonZeroUsize;
use std::path::PathBuf;

use clap::{Args, ValueEnum};

use self::sets::Set;
use crate::{Result, support};

#[derive(Args)]
pub struct Arguments {
    /// Folders of .cnf files, or single files, to take in place of the built-in sets
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The built-in sets to take [default: all, unless there is a PATH]
    #[arg(long, value_name = "SET,...", value_delimiter = ',')]
    sets: Vec<Set>,
    /// Take only the first N formulas of each set or folder
    #[arg(long, value_name = "N")]
    first: Option<NonZeroUsize>,
    /// The seed of the built-in sets and of fastca
    #[arg(long, value_name = "N", default_value_t = 1)]
    seed: u64,
    /// How often to time each solver
    #[arg(long, value_name = "N", default_value = "5")]
    repeats: NonZeroUsize,
    /// How many formulas to work on at once
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// Write NAME.csv, NAME.md and NAME.svg, and any formula that fails to NAME-failures/
    #[arg(long, default_value = "validate")]
    name: String,
    /// The folder for those files
    #[arg(long, value_name = "FOLDER", default_value = "tables")]
    tables: PathBuf,
}

/// Says whether every verdict and every array was right.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let most = arguments.first.map_or(usize::MAX, NonZeroUsize::get);
    let takes_all = arguments.sets.is_empty() && arguments.paths.is_empty();
    let chosen = Set::value_variants().iter();
    let mut cases: Vec<_> = (chosen.filter(|set| takes_all || arguments.sets.contains(set)))
        .flat_map(|set| set.cases(arguments.seed).take(most))
        .collect();
    for path in &arguments.paths {
        cases.extend(sets::read(path, most)?);
    }
    support::create_folder(&arguments.tables)?;
    let path = |end: &str| arguments.tables.join(format!("{}{end}", arguments.name));
    let rows = support::map(&cases, arguments.jobs, |case| {
        let row = trial::run(case, arguments);
        if !row.fault.is_empty() {
            support::create_folder(&path("-failures"))?;
            let saved = path("-failures").join(format!("{}-{}.cnf", case.set, case.name));
            support::write(&saved, case.cnf.to_string())?;
            eprintln!("{}: {}", saved.display(), row.fault);
        }
        Ok(row)
    })?;
    support::write_csv(&path(".csv"), &rows)?;
    support::write(&path(".svg"), plot::scatter(&rows)?)?;
    let page = summary::page(&rows, arguments);
    support::write(&path(".md"), &page)?;
    print!("{page}");
    Ok(rows.iter().all(|row| row.fault.is_empty()))
}
