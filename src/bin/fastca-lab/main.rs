//! `fastca-lab`: measurements of fastca, and evidence that its answers are right.

#[path = "../../cli/amounts.rs"]
mod amounts;
mod cases;
mod chart;
mod cnf;
mod corpus;
mod curves;
mod fuzz;
mod meter;
mod process;
mod product;
mod ratio;
mod scale;
mod support;
mod tools;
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
    /// Plot size against time, for fastca and other generators
    Curves(curves::Arguments),
    /// Measure each command on generated inputs, and on inputs ten times as large
    Scale(scale::Arguments),
    /// Decide 3SAT formulas by building covering arrays, and compare with another solver
    Validate(validate::Arguments),
    /// Test model counters and array generators on random instances
    #[command(subcommand)]
    Fuzz(fuzz::Step),
    #[command(hide = true)]
    Meter(meter::Arguments),
}

fn main() -> ExitCode {
    run(Command::parse()).unwrap_or_else(|error| {
        eprintln!("error: {error}");
        ExitCode::from(2)
    })
}

fn run(command: Command) -> Result<ExitCode> {
    let is_right = match command {
        Command::Corpus(arguments) => corpus::run(&arguments)?,
        Command::Curves(arguments) => curves::run(&arguments)?,
        Command::Scale(arguments) => scale::run(&arguments)?,
        Command::Validate(arguments) => validate::run(&arguments)?,
        Command::Fuzz(step) => fuzz::run(&step)?,
        Command::Meter(arguments) => return meter::run(&arguments),
    };
    Ok(ExitCode::from(u8::from(!is_right)))
}

/// Puts the path in front of an error about a file.
fn about<E: std::fmt::Display>(path: &std::path::Path) -> impl Fn(E) -> String {
    move |error| format!("{}: {error}", path.display())
}
