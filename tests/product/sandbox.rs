//! A scratch folder in which to run the real commands.

use std::path::PathBuf;
use std::process::{Command, Output};

use fastca::formats::models::{ReadOptions, read_model};
use fastca::formats::suites::read_suite;
use tempfile::TempDir;

use crate::oracle::Oracle;

/// Its pairs fit in 9 rows, which is also its lower bound.
pub const KIOSK: &str = "\
[Parameter]
pay(enum): cash, card, gift
lanes(int): 1, 2, 4
audio(boolean): true, false
[Constraint]
pay != gift || audio = false
";

/// No search meets this model's lower bound, so only the budget ends one.
pub fn endless() -> String {
    let lines = (0..9).map(|position| format!("p{position}(int): 0, 1, 2\n"));
    std::iter::once("[Parameter]\n".to_owned())
        .chain(lines)
        .collect()
}

pub struct Sandbox(TempDir);

pub struct Run {
    pub code: Option<i32>,
    pub out: String,
    pub err: String,
}

impl Sandbox {
    /// A folder that holds `kiosk.model` and `endless.model`.
    pub fn new() -> Self {
        let sandbox = Self(TempDir::new().unwrap());
        sandbox.write("kiosk.model", KIOSK);
        sandbox.write("endless.model", &endless());
        sandbox
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        std::fs::write(self.path(name), text).unwrap();
    }

    pub fn read(&self, name: &str) -> String {
        std::fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> serde_json::Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    /// The names in the folder, but for the two models.
    pub fn new_files(&self) -> Vec<String> {
        let entries = self.0.path().read_dir().unwrap();
        let names = entries.map(|entry| entry.unwrap().file_name().into_string().unwrap());
        let mut names: Vec<_> = names.collect();
        names.retain(|name| name != "kiosk.model" && name != "endless.model");
        names.sort();
        names
    }

    /// A program with arguments that are split at blanks.
    pub fn program(&self, program: &str, arguments: &str) -> Command {
        let mut command = Command::new(program);
        command
            .current_dir(&self.0)
            .args(arguments.split_whitespace());
        command
    }

    pub fn fastca(&self, arguments: &str) -> Command {
        self.program(env!("CARGO_BIN_EXE_fastca"), arguments)
    }

    /// Runs `fastca`, which must exit with `code`.
    #[track_caller]
    pub fn run(&self, arguments: &str, code: i32) -> Run {
        Run::of(&mut self.fastca(arguments), code)
    }

    /// Has the oracle judge a suite file, and gives its size.
    pub fn assert_right(&self, model: &str, suite: &str, strength: usize) -> usize {
        let model = read_model(&self.path(model), &ReadOptions::default()).unwrap();
        let suite = read_suite(&self.path(suite), &model).unwrap().suite;
        Oracle::new(&model, strength).assert_right(&suite);
        suite.rows.len()
    }
}

impl Run {
    #[track_caller]
    pub fn of(command: &mut Command, code: i32) -> Self {
        let run = Self::from(command.output().unwrap());
        assert_eq!(run.code, Some(code), "{command:?}\n{}{}", run.out, run.err);
        run
    }
}

impl From<Output> for Run {
    fn from(output: Output) -> Self {
        Self {
            code: output.status.code(),
            out: String::from_utf8(output.stdout).unwrap(),
            err: String::from_utf8(output.stderr).unwrap(),
        }
    }
}

#[track_caller]
pub fn assert_holds(text: &str, part: &str) {
    assert!(text.contains(part), "`{part}` is not in:\n{text}");
}
