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
        let arguments = format!("endless.model --unlimited --verbose {flags}");
        Self::until(sandbox, &arguments, " rows\t")
    }

    /// Returns once a line on standard error holds `words`.
    fn until(sandbox: &Sandbox, arguments: &str, words: &str) -> Self {
        let mut command = sandbox.fastca(arguments);
        let child = command.stdout(Stdio::null()).stderr(Stdio::piped()).spawn();
        let mut search = Self(child.unwrap());
        let mut log = BufReader::new(search.0.stderr.as_mut().unwrap()).lines();
        assert!(log.any(|line| line.unwrap().contains(words)), "{words}");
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
    let names = ["s.csv", "s.html", "s.json"];
    names
        .iter()
        .for_each(|name| sandbox.write(name, "last release"));
    drop(Search::start(
        &sandbox,
        "-o s.csv --summary s.json --report s.html",
    ));
    assert_eq!(names.map(|name| sandbox.read(name)), ["last release"; 3]);
    let mut files = sandbox.new_files();
    files.retain(|name| !name.contains("s.csv.partial"));
    assert_eq!(files, names);
}

#[test]
fn a_killed_long_run_can_be_resumed() {
    let sandbox = Sandbox::new();
    let mut search = Search::start(&sandbox, "-t 5 -o s.csv");
    while !sandbox.path("s.csv.partial").exists() {
        assert_eq!(search.0.try_wait().unwrap(), None);
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    drop(search);
    let saved = sandbox.read("s.csv.partial").lines().count();
    let resume = "endless.model -t 5 --resume s.csv.partial --steps 9 -o s.csv";
    sandbox.run(resume, 0);
    sandbox.run("check endless.model s.csv -t 5", 0);
    assert!(sandbox.read("s.csv").lines().count() <= saved);
    assert!(!sandbox.path("s.csv.partial").exists());
}

#[test]
fn rules_too_hard_for_the_solver_are_named_and_can_be_interrupted() {
    // Twenty guests in nineteen rooms, no two in the same.
    let guests = (0..20).map(|guest| format!("g{guest}"));
    let guests: Vec<String> = guests.collect();
    let rooms: Vec<String> = (0..19).map(|room| room.to_string()).collect();
    let mut lines = vec!["[Parameter]".to_owned()];
    lines.extend((guests.iter()).map(|guest| format!("{guest}(int): {}", rooms.join(", "))));
    lines.push("[Constraint]".to_owned());
    for (at, guest) in guests.iter().enumerate() {
        lines.extend(
            guests[..at]
                .iter()
                .map(|other| format!("{guest} != {other}")),
        );
    }
    let sandbox = Sandbox::new();
    sandbox.write("m", &lines.join("\n"));
    sandbox.write("s.csv", &guests.join(","));
    std::thread::scope(|scope| {
        // Converting asks the solver nothing.
        sandbox.run("convert m --to dimacs", 0);
        for arguments in [
            "m -o s.csv",
            "check m s.csv",
            "explain m",
            "sample m",
            "count m",
        ] {
            let sandbox = &sandbox;
            scope.spawn(move || {
                let mut job = Search::until(sandbox, arguments, "waiting for the solver");
                job.send("INT");
                assert_eq!(job.0.wait().unwrap().code(), Some(1));
            });
        }
    });
    assert_eq!(sandbox.read("s.csv"), guests.join(","));
}

#[test]
fn a_write_that_fails_leaves_the_old_output_whole() {
    let sandbox = Sandbox::new();
    sandbox.run("kiosk.model -o s.csv", 0);
    // A limit on the size of files fails a write as a full disk does: halfway, or at once.
    for (blocks, arguments) in [
        (1, "endless.model -t 4 --time 0 -o"),
        (1, "kiosk.model --format xlsx -o"),
        (0, "kiosk.model --summary"),
        (1, "kiosk.model --report"),
        (0, "check kiosk.model s.csv --summary"),
        (1, "check kiosk.model s.csv --report"),
    ] {
        sandbox.write("old", "last release");
        let script = format!("trap '' XFSZ; ulimit -f {blocks}; exec \"$0\" {arguments} old");
        let mut shell = sandbox.program("sh", "-c");
        let run = Run::of(shell.args([&script, env!("CARGO_BIN_EXE_fastca")]), 2);
        assert_holds(&run.err, "old: File too large");
        assert_eq!(sandbox.read("old"), "last release");
        let mut files = sandbox.new_files();
        files.retain(|name| name != "old.partial");
        assert_eq!(files, ["old", "s.csv"]);
    }
}

#[test]
fn a_closed_pipe_is_success() {
    let sandbox = Sandbox::new();
    let run = |flags: &str| {
        let (_, closed) = std::io::pipe().unwrap();
        assert_eq!(Run::of(sandbox.fastca(flags).stdout(closed), 0).err, "");
    };
    for format in fastca::formats::suites::SuiteFormat::ALL {
        run(&format!(
            "endless.model -q -t 5 --time 0 --format {}",
            format.name()
        ));
    }
    run("kiosk.model -q -o s.csv --summary s.json --report -");
    run("check kiosk.model s.csv --summary - --report s.html");
    assert_eq!(sandbox.new_files(), ["s.csv", "s.html", "s.json"]);
}

#[test]
fn an_endless_suite_is_refused() {
    let sandbox = Sandbox::new();
    for command in [
        "check kiosk.model",
        "kiosk.model --update",
        "kiosk.model --resume",
    ] {
        assert_holds(
            &sandbox.run(&format!("{command} /dev/zero"), 2).err,
            "not UTF-8",
        );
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
