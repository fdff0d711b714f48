//! Runs a tool under limits, which a POSIX shell sets before it gives way to the tool.

use std::fmt;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, ExitStatus, Stdio};
use std::time::{Duration, Instant};

use clap::Args;
use wait_timeout::ChildExt;

use crate::meter::Cost;
use crate::{Result, amounts};

/// A tool that waits uses no CPU time. It is ended after this many times its limit, which leaves
/// room for a busy machine.
const PATIENCE: u32 = 3;
/// The most that a tool may write to one file, in blocks of 512 bytes.
const MAX_BLOCKS: u32 = 1 << 20;
/// How a shell reports the signal for spent CPU time.
const OUT_OF_CPU: i32 = 128 + 24;
/// The shell's exit codes for a program that it could not start.
const NOT_STARTED: [i32; 2] = [126, NOT_FOUND];
pub const NOT_FOUND: i32 = 127;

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
        self.run_as(&[], words, folder, scratch)
    }

    /// `wrapper` is a command that runs the rest.
    fn run_as(
        &self,
        wrapper: &[String],
        words: &[String],
        folder: &Path,
        scratch: &Path,
    ) -> Result<Output> {
        let path = scratch.join("output.log");
        let log = File::create(&path)?;
        let script = format!(
            "ulimit -c 0 && ulimit -f {MAX_BLOCKS} && ulimit -S -t {} && ulimit -v {} || exit 126
             exec \"$@\"",
            self.seconds(),
            u64::from(self.memory) * 1024,
        );
        let mut command = Command::new("sh");
        command
            .args(["-c", &script, "sh"])
            .args(wrapper)
            .args(words);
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

    /// Runs a command in the same way, and also gives its cost, unless it had to be ended.
    pub fn measure(
        &self,
        words: &[String],
        folder: &Path,
        scratch: &Path,
    ) -> Result<(Output, Option<Cost>)> {
        let path = scratch.join("cost.json");
        let [lab, file] = [&std::env::current_exe()?, &path].map(|it| it.display().to_string());
        let meter = [lab, "meter".into(), file, "--".into()];
        let output = self.run_as(&meter, words, folder, scratch)?;
        let cost = std::fs::read(path)
            .ok()
            .map(|it| serde_json::from_slice(&it));
        Ok((output, cost.transpose()?))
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

/// The exit code, or 128 plus the signal.
pub fn shell_code(status: ExitStatus) -> i32 {
    #[cfg(unix)]
    let signal = std::os::unix::process::ExitStatusExt::signal(&status);
    #[cfg(not(unix))]
    let signal = None;
    status.code().unwrap_or(128 + signal.unwrap_or(0))
}

impl End {
    fn of(status: ExitStatus) -> Self {
        match shell_code(status) {
            OUT_OF_CPU => Self::TimeOut,
            code @ ..128 => Self::Exit(code),
            code => Self::Signal(code - 128),
        }
    }
}

impl Output {
    /// Cuts paths down to their file names, so that tables do not depend on where the files lay.
    pub fn hide_folders(&mut self, folders: &[PathBuf]) {
        for folder in folders {
            self.text = self.text.replace(&*folder.join("").to_string_lossy(), "");
        }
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
