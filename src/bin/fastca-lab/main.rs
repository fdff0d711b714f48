//! `fastca-lab`: measurements of the `fastca` command.

#[path = "../../cli/amounts.rs"]
mod amounts;
mod corpus;

use std::process::ExitCode;

use clap::Parser;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error + Send + Sync>>;

/// Measures the fastca command.
#[derive(Parser)]
#[command(name = "fastca-lab", version)]
enum Command {
    /// Run fastca on a folder of models and set its sizes beside published records
    Corpus(corpus::Arguments),
}

fn main() -> ExitCode {
    let Command::Corpus(arguments) = Command::parse();
    match corpus::run(&arguments) {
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
