//! The command line: a file for each command, and what they share.
//!
//! The binary and the Python extension both compile this module, outside the library, so it can use
//! only the library's public surface.

mod amounts;
mod check;
mod convert;
mod count;
mod explain;
mod manual;
mod pict;
mod sample;

mod generate;
mod input;
pub mod messages;
mod output;
mod progress;
mod summary;

use std::ffi::OsString;
use std::process::ExitCode;

use clap::{CommandFactory, Parser, Subcommand};
use fastca::Error;

const ABOUT: &str = "\
Builds a small test suite that covers every possible combination of T parameter values.

Examples:
  fastca shop.model                              Every pair, on standard output
  fastca shop.model -t 3 --time 60 -o suite.csv  Every triple, shrunk for a minute
  fastca shop.model --unlimited -o suite.csv     Shrink until Ctrl-C
  fastca shop.model --format github              A job matrix for GitHub Actions
  fastca check shop.model suite.csv              Is this suite valid and complete?";

const EXIT_CODES: &str = "\
Exit codes:
  0  Done
  1  `check` found a fault, or what was asked for could not be reached
  2  Bad usage, a bad file, or input past a limit
  3  The constraints allow no row";

#[derive(Parser)]
#[command(
    name = "fastca",
    version,
    about = ABOUT,
    after_help = EXIT_CODES,
    override_usage = "fastca [generate] [OPTIONS] <MODEL>\n       fastca <COMMAND> ...",
    arg_required_else_help = true,
    args_conflicts_with_subcommands = true,
    args_override_self = true
)]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    #[command(flatten)]
    generate: generate::Arguments,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "there is only ever one")]
enum Command {
    /// Build a covering array and shrink it (the default)
    Generate(generate::Arguments),
    /// Say whether a suite is valid and complete, and what it lacks
    Check(check::Arguments),
    /// Show what the rules imply: dead values, hidden bans, conflicts
    Explain(explain::Arguments),
    /// Draw a given number of configurations with high coverage, as Baital does
    Sample(sample::Arguments),
    /// Count the valid configurations exactly
    Count(count::Arguments),
    /// Build a covering array with PICT's options and output
    Pict(pict::Arguments),
    /// Write a model in another format
    Convert(convert::Arguments),
    /// Print a script that completes fastca's arguments in a shell
    Completions(manual::Completions),
    /// Print a manual page, in roff
    Man(manual::Page),
}

/// How a command ended.
#[derive(Clone, Copy)]
pub enum Exit {
    Done = 0,
    NotReached = 1,
    BadInput = 2,
    Unsatisfiable = 3,
}

impl From<Exit> for ExitCode {
    fn from(exit: Exit) -> Self {
        Self::from(exit as u8)
    }
}

/// Runs a command line, which starts with the program's name.
pub fn run(words: impl IntoIterator<Item = OsString>) -> Exit {
    let arguments = Arguments::parse_from(words);
    let command = arguments.command;
    let result = match command.unwrap_or(Command::Generate(arguments.generate)) {
        Command::Generate(arguments) => generate::run(&arguments),
        Command::Check(arguments) => check::run(&arguments),
        Command::Explain(arguments) => explain::run(&arguments),
        Command::Sample(arguments) => sample::run(&arguments),
        Command::Count(arguments) => count::run(&arguments),
        Command::Pict(arguments) => pict::run(&arguments),
        Command::Convert(arguments) => convert::run(&arguments),
        Command::Completions(arguments) => manual::completions(&arguments, Arguments::command()),
        Command::Man(arguments) => manual::page(&arguments, Arguments::command()),
    };
    result.unwrap_or_else(|error| {
        messages::error(&error);
        match error {
            Error::Unsatisfiable(_) => Exit::Unsatisfiable,
            Error::Cancelled | Error::Crowded(_) | Error::Internal(_) => Exit::NotReached,
            _ => Exit::BadInput,
        }
    })
}
