//! Signals, pipes and links.

use std::io::{BufRead, BufReader};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::os::unix::process::ExitStatusExt;
use std::process::{Child, Command, Stdio};

use signal_hook::consts::{SIGINT, SIGTERM};

use crate::sandbox::{Run, Sandbox, assert_holds};

/// A search without end, stopped when the test ends.
struct Search(Child);

impl Search {
    /// Returns once there is a first array.
    fn start(sandbox: &Sandbox, flags: &str) -> Self {
        let mut command = sandbox.fastca(&format!("endless.model --unlimited --verbose {flags}"));
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut search = Self(child.unwrap());
        let mut line = String::new();
        let mut log = BufReader::new(search.0.stderr.as_mut().unwrap());
        log.read_line(&mut line).unwrap();
        assert_holds(&line, " rows\t");
        search
    }

    fn send(&self, signal: &str) {
        let kill = format!("kill -{signal} {}", self.0.id());
        Run::of(Command::new("sh").args(["-c", &kill]), 0);
    }
}

impl Drop for Search {
    fn drop(&mut self) {
        let _ = self.0.kill().and_then(|()| self.0.wait());
    }
}

#[test]
fn a_signal_writes_the_best_array_so_far() {
    for (signal, threads) in [("INT", 1), ("TERM", 2)] {
        let sandbox = Sandbox::new();
        let flags = format!("--threads {threads} -o s.csv --summary s.json");
        let mut search = Search::start(&sandbox, &flags);
        search.send(signal);
        assert_eq!(search.0.wait().unwrap().code(), Some(0));
        let rows = sandbox.assert_right("endless.model", "s.csv", 2);
        assert_eq!(sandbox.json("s.json")["rows"], rows);
        assert_eq!(sandbox.json("s.json")["stop"], "interrupted");
    }
}

#[test]
fn a_second_signal_ends_the_process() {
    let sandbox = Sandbox::new();
    // Nobody reads this pipe, so the first signal leaves the process waiting.
    Run::of(&mut sandbox.program("mkfifo", "pipe"), 0);
    let mut search = Search::start(&sandbox, "-o pipe");
    search.send("INT");
    search.send("TERM");
    let signal = search.0.wait().unwrap().signal();
    assert!(matches!(signal, Some(SIGINT | SIGTERM)), "{signal:?}");
}

#[test]
fn a_killed_run_leaves_files_as_they_were() {
    let sandbox = Sandbox::new();
    sandbox.write("s.csv", "last release");
    drop(Search::start(&sandbox, "-o s.csv --summary s.json"));
    assert_eq!(sandbox.read("s.csv"), "last release");
    assert_eq!(sandbox.new_files(), ["s.csv"]);
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::new();
    for format in fastca::formats::suites::SuiteFormat::ALL {
        let (_, closed) = std::io::pipe().unwrap();
        let flags = format!("endless.model -q -t 5 --time 0 --format {}", format.name());
        assert_eq!(Run::of(sandbox.fastca(&flags).stdout(closed), 0).err, "");
    }
}

#[test]
fn a_replaced_file_keeps_its_links_and_its_mode() {
    let sandbox = Sandbox::new();
    sandbox.write("real.csv", "last release");
    std::fs::set_permissions(sandbox.path("real.csv"), PermissionsExt::from_mode(0o640)).unwrap();
    symlink("real.csv", sandbox.path("link.csv")).unwrap();
    sandbox.run("kiosk.model -o link.csv", 0);
    sandbox.assert_right("kiosk.model", "real.csv", 2);
    let mode = sandbox
        .path("real.csv")
        .metadata()
        .unwrap()
        .permissions()
        .mode();
    assert_eq!(mode & 0o777, 0o640);
}

#[test]
fn an_input_is_known_under_another_name() {
    let sandbox = Sandbox::new();
    symlink("kiosk.model", sandbox.path("link")).unwrap();
    assert_holds(&sandbox.run("kiosk.model -o link", 2).err, "is an input");
    let model = std::fs::File::open(sandbox.path("kiosk.model")).unwrap();
    let run = Run::of(sandbox.fastca("- -o kiosk.model").stdin(model), 2);
    assert_holds(&run.err, "is an input");
}
