//! The `fastca` command that the lab measures.

use std::path::{Path, PathBuf};

use clap::Args;
use serde::Deserialize;

use crate::meter::Cost;
use crate::process::{End, Limits, Output};
use crate::{Result, about, support};

/// Why a run gave no right answer.
pub type Failure = String;

#[derive(Args)]
pub struct Binary {
    /// The fastca command to run [default: the one beside this program]
    #[arg(long = "binary", value_name = "PATH")]
    pub given: Option<PathBuf>,
}

impl Binary {
    pub fn path(&self) -> Result<PathBuf> {
        let beside = format!("fastca{}", std::env::consts::EXE_SUFFIX);
        let beside = std::env::current_exe()?.with_file_name(beside);
        let path = self.given.as_ref().unwrap_or(&beside);
        // A bare name is left for the system to find.
        let is_command = path.components().count() == 1 && !path.is_file();
        if is_command {
            return Ok(path.clone());
        }
        Ok(path.canonicalize().map_err(about(path))?)
    }
}

/// What is read of the summary of `fastca check`.
#[derive(Deserialize)]
pub struct Checked {
    pub rows: usize,
    pub covered: u128,
    pub missing: u128,
    pub invalid_rows: usize,
    pub absent_required_rows: usize,
}

/// The command with the limits that it runs under.
pub struct Product<'a> {
    pub binary: PathBuf,
    pub limits: &'a Limits,
}

impl Product<'_> {
    pub fn run(&self, arguments: &[&str], folder: &Path) -> Result<(Output, Option<Cost>)> {
        let mut words = vec![self.binary.display().to_string()];
        words.extend(arguments.iter().map(ToString::to_string));
        (self.limits).measure(&words, folder, tempfile::tempdir()?.path())
    }

    /// The size of a suite, if `fastca check` finds it valid, with that coverage in per cent.
    pub fn check(
        &self,
        model: &Path,
        suite: &Path,
        strength: Option<usize>,
        least_coverage: u8,
    ) -> Result<std::result::Result<usize, Failure>> {
        let scratch = tempfile::tempdir()?;
        let [model, suite] = [model, suite].map(std::path::absolute);
        let [model, suite] = [model?, suite?].map(|path| path.display().to_string());
        let mut words = vec!["check", &model, &suite, "-q", "--summary", "summary.json"];
        let strength = strength.map(|it| it.to_string());
        words.extend(strength.iter().flat_map(|it| ["-t", it]));
        let (mut output, _) = self.run(&words, scratch.path())?;
        output
            .hide_folders(&[Path::new(&model), Path::new(&suite)].map(|it| it.with_file_name("")));
        if !matches!(output.end, End::Exit(0 | 1)) {
            return Ok(Err(format!("check: {output}")));
        }
        let summary = support::read(&scratch.path().join("summary.json"))?;
        let it: Checked = serde_json::from_str(&summary)?;
        let is_enough = 100 * it.covered >= u128::from(least_coverage) * (it.covered + it.missing);
        let is_sound = it.invalid_rows == 0 && it.absent_required_rows == 0;
        Ok(((is_enough && is_sound).then_some(it.rows)).ok_or_else(|| format!("check: {output}")))
    }
}
