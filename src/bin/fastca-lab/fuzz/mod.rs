//! `fastca-lab fuzz`: a differential fuzzer for model counters and array generators.
//!
//! `generate` writes instances; `run` has a `referee` put each to the `tools`. What is true of an
//! instance comes from `brute`, `judge`, `scopes`, `array` and `bound`, which use nothing of the library.

mod answer;
mod array;
mod bound;
mod brute;
mod counts;
mod follow_up;
mod formulas;
mod generate;
mod instance;
mod judge;
mod model;
mod referee;
mod report;
mod run;
mod scopes;
mod shrink;
mod verdict;

use clap::Subcommand;

pub use self::instance::EXTENSIONS;
use crate::Result;

#[derive(Subcommand)]
pub enum Step {
    /// Write random instances to a folder
    Generate(generate::Arguments),
    /// Put instances to the tools, compare the answers, and shrink what fails
    Run(run::Arguments),
}

/// Says whether no fault was found.
pub fn run(step: &Step) -> Result<bool> {
    match step {
        Step::Generate(arguments) => generate::run(arguments).map(|()| true),
        Step::Run(arguments) => run::run(arguments),
    }
}
