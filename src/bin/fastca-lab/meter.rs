//! `fastca-lab meter`, which the lab puts in front of a command to learn what the command cost.
//!
//! The system reports the cost of all children together, and counts a parent's memory as the
//! child's until the child's program has started. So each run needs a small parent of its own.

use std::ffi::OsString;
use std::path::PathBuf;
use std::process::{Command, ExitCode};

use clap::Args;
use serde::{Deserialize, Serialize};

use crate::process::{NOT_FOUND, shell_code};
use crate::{Result, support};

#[derive(Args)]
pub struct Arguments {
    /// Where to write the cost, as JSON
    file: PathBuf,
    #[arg(last = true, required = true)]
    command: Vec<OsString>,
}

/// What a command cost, with all the processes that it waited for.
#[derive(Clone, Copy, Deserialize, Serialize)]
pub struct Cost {
    pub cpu_seconds: f64,
    /// Of the largest process.
    pub peak_memory_mb: f64,
}

/// Gives the exit code that a shell would.
pub fn run(arguments: &Arguments) -> Result<ExitCode> {
    let mut command = Command::new(&arguments.command[0]);
    let code = match command.args(&arguments.command[1..]).status() {
        Ok(status) => shell_code(status),
        Err(cause) => {
            eprintln!("{cause}");
            NOT_FOUND
        }
    };
    support::write(&arguments.file, serde_json::to_vec(&cost_of_children()?)?)?;
    Ok(ExitCode::from(code as u8))
}

#[cfg(unix)]
fn cost_of_children() -> Result<Cost> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;

    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    let micros = (usage.user_time() + usage.system_time()).num_microseconds();
    let unit = if cfg!(target_os = "macos") { 1 } else { 1024 };
    Ok(Cost {
        cpu_seconds: (micros as f64 / 100.0).ceil() / 1e4,
        peak_memory_mb: ((usage.max_rss() * unit) as f64 / 1e5).round() / 10.0,
    })
}

#[cfg(not(unix))]
fn cost_of_children() -> Result<Cost> {
    Err("costs can be measured only on Unix".into())
}
