//! Runs a tool under limits, which a POSIX shell sets before it gives way to the tool.

use std::fmt;
use std::fs::File;
use std::path::Path;
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use clap::Args;
use wait_timeout::ChildExt;

use super::verdict::{Fault, Kind};
use crate::{Result, amounts};

/// A tool that waits uses no CPU time. It is ended after this many times its limit, which leaves
/// room for a busy machine.
const PATIENCE: u32 = 3;
/// The most that a tool may write to one file, in blocks of 512 bytes.
const MAX_BLOCKS: u32 = 1 << 17;
/// How a shell reports the signal for spent CPU time.
const OUT_OF_CPU: i32 = 128 + 24;
/// The shell's exit codes for a program that it could not start.
const NOT_STARTED: [i32; 2] = [126, 127];
/// What Rust, C++, Python and C say when an allocation fails.
const OUT_OF_MEMORY: [&str; 5] = [
    "memory allocation of",
    "bad_alloc",
    "MemoryError",
    "out of memory",
    "Cannot allocate memory",
];

#[derive(Args)]
pub struct Limits {
    /// CPU time for each run of a tool, rounded up to seconds
    #[arg(long, value_name = "S", value_parser = amounts::duration, default_value = "10")]
    time: Duration,
    /// Address space for each run of a tool
    #[arg(long, value_name = "MIB", default_value_t = 3200)]
    pub memory: u32,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum End {
    Exit(i32),
    Signal(i32),
    TimeOut,
}

pub struct Output {
    pub end: End,
    /// Standard output and standard error.
    pub text: String,
    pub seconds: f64,
}

impl Limits {
    pub fn seconds(&self) -> u64 {
        (self.time.as_secs_f64().ceil() as u64).max(1)
    }

    /// Runs a command in `folder`, and keeps its output in `scratch`.
    pub fn run(&self, words: &[String], folder: &Path, scratch: &Path) -> Result<Output> {
        let path = scratch.join("output.log");
        let log = File::create(&path)?;
        let script = format!(
            "ulimit -c 0 && ulimit -f {MAX_BLOCKS} && ulimit -S -t {} && ulimit -v {} || exit 126
             exec \"$@\"",
            self.seconds(),
            u64::from(self.memory) * 1024,
        );
        let mut command = Command::new("sh");
        command.args(["-c", &script, "sh"]).args(words);
        command.current_dir(folder).stdin(Stdio::null());
        command.stdout(log.try_clone()?).stderr(log);
        #[cfg(unix)]
        std::os::unix::process::CommandExt::process_group(&mut command, 0);
        let start = Instant::now();
        let mut child = command.spawn().map_err(|cause| format!("sh: {cause}"))?;
        let end = match child.wait_timeout(Duration::from_secs(self.seconds()) * PATIENCE)? {
            Some(status) => End::of(status),
            None => end_group(&mut child)?,
        };
        let seconds = start.elapsed().as_micros() as f64 / 1e6;
        let text = String::from_utf8_lossy(&std::fs::read(path)?).into_owned();
        let output = Output { end, text, seconds };
        if NOT_STARTED.map(End::Exit).contains(&end) {
            return Err(format!("{} could not be started: {output}", words[0]).into());
        }
        Ok(output)
    }
}

/// Ends a child, with all that it started.
fn end_group(child: &mut Child) -> Result<End> {
    let kill = format!("kill -s KILL -- -{}", child.id());
    Command::new("sh").args(["-c", &kill]).output()?;
    child.kill()?;
    child.wait()?;
    Ok(End::TimeOut)
}

impl End {
    fn of(status: ExitStatus) -> Self {
        #[cfg(unix)]
        let signal = std::os::unix::process::ExitStatusExt::signal(&status);
        #[cfg(not(unix))]
        let signal = None;
        match status.code().or(signal.map(|signal: i32| 128 + signal)) {
            Some(OUT_OF_CPU) => Self::TimeOut,
            Some(code @ ..128) => Self::Exit(code),
            code => Self::Signal(code.map_or(0, |code| code - 128)),
        }
    }
}

impl Output {
    /// The exit code, if it is one of those that go with an answer.
    pub fn code(&self, allowed: &[i32]) -> std::result::Result<i32, Fault> {
        let kind = match self.end {
            End::Exit(code) if allowed.contains(&code) => return Ok(code),
            End::TimeOut => Kind::TimeOut,
            _ if OUT_OF_MEMORY.iter().any(|sign| self.text.contains(sign)) => Kind::MemoryOut,
            _ => Kind::Crash,
        };
        Err(kind.because(self))
    }
}

impl fmt::Display for Output {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        /// How much is quoted of the output's end, where a cause is most likely.
        const WORDS: usize = 40;
        match self.end {
            End::Exit(code) => write!(out, "exit code {code}")?,
            End::Signal(signal) => write!(out, "signal {signal}")?,
            End::TimeOut => write!(out, "ended at the time limit")?,
        }
        let last: Vec<&str> = self.text.split_whitespace().rev().take(WORDS).collect();
        let gaps = std::iter::once(": ").chain(std::iter::repeat(" "));
        (gaps.zip(last.iter().rev())).try_for_each(|(gap, word)| write!(out, "{gap}{word:.80}"))
    }
}
