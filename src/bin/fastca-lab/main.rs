//! `fastca-lab`: measurements of fastca, and evidence that its answers are right.

#[path = "../../cli/amounts.rs"]
mod amounts;
mod cnf;
mod corpus;
mod fuzz;
mod ratio;
mod support;
mod validate;

use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Measures fastca and checks its answers.
#[derive(Parser)]
#[command(name = "fastca-lab", version)]
enum Command {
    /// Run fastca on a folder of models and set its sizes beside published records
    Corpus(corpus::Arguments),
    /// Decide 3SAT formulas by building covering arrays, and compare with another solver
    Validate(validate::Arguments),
    /// Test model counters and array generators on random instances
    #[command(subcommand)]
    Fuzz(fuzz::Step),
}

fn main() -> ExitCode {
    let is_right = match Command::parse() {
        Command::Corpus(arguments) => corpus::run(&arguments),
        Command::Validate(arguments) => validate::run(&arguments),
        Command::Fuzz(step) => fuzz::run(&step),
    };
    match is_right {
        Ok(true) => ExitCode::SUCCESS,
        Ok(false) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(2)
        }
    }
}

/// Puts the path in front of an error about a file.
fn about<E: std::fmt::Display>(path: &std::path::Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}
