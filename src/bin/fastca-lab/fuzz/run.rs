//! `fastca-lab fuzz run`.

use std::collections::{BTreeMap, BTreeSet};
use std::num::NonZeroUsize;
use std::path::{Path, PathBuf};

use clap::Args;

use super::follow_up::FollowUp;
use super::instance::{EXTENSIONS, Instance};
use super::referee::{Question, Referee};
use super::report::{self, Finding};
use super::shrink::shrink;
use super::verdict::{Kind, Verdict};
use crate::process::Limits;
use crate::product::Binary;
use crate::tools::{self, Tool};
use crate::{Result, amounts, support};

/// Each try at shrinking a time-out may take the whole limit.
const TIME_OUT_TRIES: usize = 5;

#[derive(Args)]
pub struct Arguments {
    /// Folders of instances, or single files
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// A JSON file of outside model counters
    #[arg(long, value_name = "FILE")]
    counters: Option<PathBuf>,
    /// A JSON file of one counter that is believed where brute force does not reach
    #[arg(long, value_name = "FILE")]
    verifier: Option<PathBuf>,
    /// A JSON file of outside generators of arrays
    #[arg(long, value_name = "FILE")]
    arrays: Option<PathBuf>,
    #[command(flatten)]
    binary: Binary,
    /// Run only the tools with these labels, such as fastca-count or fastca-generate
    #[arg(long, value_name = "LABEL,...", value_delimiter = ',')]
    only: Vec<String>,
    /// The strengths, of which each instance's seed picks one
    #[arg(short = 't', long, value_name = "T,...", value_delimiter = ',')]
    #[arg(default_value = "1,2,2,3,3,4", value_parser = clap::value_parser!(u8).range(1..=6))]
    strength: Vec<u8>,
    /// The search steps of fastca, of which the seed picks one; `default` is its own budget
    #[arg(long, value_name = "N,...", value_delimiter = ',', value_parser = steps, default_value = "default")]
    steps: Vec<String>,
    /// An approximate count may be off by a factor of 1 + E
    #[arg(long, value_name = "E", default_value_t = 0.8)]
    tolerance: f64,
    #[command(flatten)]
    limits: Limits,
    /// How many smaller instances to try for each fault
    #[arg(long, value_name = "N", default_value_t = 300)]
    shrink: usize,
    /// How many instances to work on at once
    #[arg(short, long, value_name = "N", default_value = "1")]
    jobs: NonZeroUsize,
    /// The folder for results.csv, summary.md and failures/
    #[arg(short, long, value_name = "FOLDER", default_value = "fuzz-results")]
    out: PathBuf,
}

fn steps(text: &str) -> std::result::Result<String, &'static str> {
    match text {
        "default" => Ok(text.into()),
        _ => amounts::count(text).map(|steps| steps.to_string()),
    }
}

/// Says whether no fault was found.
pub fn run(arguments: &Arguments) -> Result<bool> {
    let referee = arguments.referee()?;
    let mut files = BTreeMap::new();
    for path in &arguments.paths {
        for file in support::files(path, &EXTENSIONS)? {
            // A bad file should not end the run hours in.
            Instance::read(&file)?;
            if let Some(other) = files.insert(support::file_name(&file), file.clone()) {
                let (file, other) = (file.display(), other.display());
                return Err(format!("{other} and {file} have the same name").into());
            }
        }
    }
    support::create_folder(&arguments.out)?;
    let files: Vec<PathBuf> = files.into_values().collect();
    let findings = support::map(&files, arguments.jobs, |file| {
        let question = Question {
            instance: &Instance::read(file)?,
            file,
            seed: seed_in(file).unwrap_or(1),
        };
        let finding = |verdict: Verdict| {
            let saved = verdict
                .kind()
                .map(|kind| save(&referee, &question, &verdict, kind, arguments));
            Ok(Finding {
                instance: support::file_name(file),
                repeat: saved.transpose()?,
                verdict,
            })
        };
        let verdicts = referee.judge(&question, None)?;
        (verdicts.into_iter().map(finding)).collect::<Result<Vec<_>>>()
    })?;
    let findings: Vec<Finding> = findings.into_iter().flatten().collect();
    if findings.is_empty() {
        return Err("no tool takes any of these instances".into());
    }
    print!(
        "{}",
        report::write(&findings, &arguments.settings(), &arguments.out)?
    );
    Ok(findings.iter().all(|it| it.verdict.result.is_ok()))
}

/// The seed in a name such as `random_007_s8.cnf`.
fn seed_in(file: &Path) -> Option<u64> {
    let (_, seed) = file.file_stem()?.to_str()?.rsplit_once("_s")?;
    seed.parse().ok()
}

/// Saves the instance shrunk, with a script beside it, and gives the command that fails again.
fn save(
    referee: &Referee<'_>,
    question: &Question<'_>,
    verdict: &Verdict,
    kind: Kind,
    arguments: &Arguments,
) -> Result<String> {
    // The name keeps its seed and so its settings, and its old type in case a namesake has the new.
    let name = support::file_name(question.file);
    let name = |instance: &Instance| match name.rsplit_once('.') {
        Some((_, old)) if old == instance.extension() => name.clone(),
        Some((stem, old)) => format!("{old}-{stem}.{}", instance.extension()),
        None => format!("{name}.{}", instance.extension()),
    };
    let scratch = tempfile::tempdir()?;
    let mut suite = verdict.suite.clone();
    let fails = |instance: &Instance| {
        let file = &scratch.path().join(name(instance));
        support::write(file, instance.to_string())?;
        let smaller = Question {
            instance,
            file,
            seed: question.seed,
        };
        let verdicts = referee.judge(&smaller, Some(&verdict.tool))?;
        let same =
            (verdicts.into_iter()).find(|it| it.tool == verdict.tool && it.kind() == Some(kind));
        Ok(same.map(|it| suite = it.suite).is_some())
    };
    let tries = match kind {
        Kind::TimeOut => arguments.shrink.min(TIME_OUT_TRIES),
        _ => arguments.shrink,
    };
    let shrunk = shrink(question.instance, tries, fails)?;
    let folder = arguments.out.join("failures").join(&verdict.tool);
    support::create_folder(&folder)?;
    let file = folder.join(name(&shrunk));
    if shrunk.to_string() == question.instance.to_string() {
        // The fault may lie in how the file is laid out.
        support::write(&file, std::fs::read(question.file)?)?;
    } else {
        support::write(&file, shrunk.to_string())?;
    }
    if let Some(suite) = suite {
        support::write(&folder.join(name(&shrunk) + ".csv"), suite)?;
    }
    eprintln!("{}: {}", file.display(), verdict.name());
    let command = arguments.repeat(&file)?;
    support::write(&folder.join(name(&shrunk) + ".sh"), format!("{command}\n"))?;
    Ok(command)
}

impl Arguments {
    fn referee(&self) -> Result<Referee<'_>> {
        let read = |path: &Option<PathBuf>| -> Result<Vec<Tool>> {
            path.as_deref().map_or(Ok(Vec::new()), tools::read)
        };
        let (mut counters, mut generators) = (read(&self.counters)?, read(&self.arrays)?);
        let mut verifiers = read(&self.verifier)?;
        if verifiers.len() > 1 {
            return Err("the file of --verifier must name one counter".into());
        }
        let binary = self.binary.path()?;
        let fastca = |name: &str, config| Tool::fastca(&binary, format!("fastca-{name}"), config);
        let shared = "--quiet -t {STRENGTH} --threads {THREADS} --summary {SUMMARY}";
        let generate =
            format!("generate {{INSTANCE}} {shared} --seed {{SEED}} -o {{ARRAY}} {{BUDGET}}");
        let follow_up = |it: FollowUp| {
            let (name, flags) = it.command();
            let config = match it {
                FollowUp::Check => format!("check {{INSTANCE}} {flags} {shared}"),
                _ => format!("{generate} {flags}"),
            };
            Ok((it, fastca(name, config)?))
        };
        let mut follow_ups: Vec<_> =
            (FollowUp::ALL.into_iter().map(follow_up)).collect::<Result<_>>()?;
        counters.insert(0, fastca("count", "count {INSTANCE} --quiet".into())?);
        generators.insert(0, fastca("generate", generate)?);
        let tools = counters.iter().chain(&generators).chain(&verifiers);
        let mut labels = BTreeSet::new();
        for Tool { label, .. } in tools.chain(follow_ups.iter().map(|(_, tool)| tool)) {
            if !labels.insert(label) {
                return Err(format!("two tools have the label `{label}`").into());
            }
        }
        if let Some(label) = self.only.iter().find(|label| !labels.contains(label)) {
            return Err(format!("no tool has the label `{label}`").into());
        }
        let is_chosen = |tool: &Tool| self.only.is_empty() || self.only.contains(&tool.label);
        counters.retain(is_chosen);
        follow_ups.retain(|(_, tool)| is_chosen(tool));
        // Follow-ups start from the array of fastca.
        let needed = follow_ups.first().map(|_| generators[0].label.clone());
        generators.retain(|tool| is_chosen(tool) || needed.as_ref() == Some(&tool.label));
        let budget = |steps: &String| steps.parse::<u64>().map(|it| format!("--steps={it}"));
        if self.tolerance.is_nan() || self.tolerance < 0.0 {
            return Err("--tolerance must be 0 or more".into());
        }
        Ok(Referee {
            counters,
            verifier: verifiers.pop(),
            generators,
            follow_ups,
            budgets: self
                .steps
                .iter()
                .map(|it| budget(it).unwrap_or_default())
                .collect(),
            limits: &self.limits,
            strengths: &self.strength,
            tolerance: self.tolerance,
        })
    }

    fn strengths(&self) -> Vec<String> {
        self.strength.iter().map(u8::to_string).collect()
    }

    /// For the summary.
    fn settings(&self) -> String {
        let (strengths, steps) = (self.strengths().join(","), self.steps.join(","));
        let (seconds, memory) = (self.limits.seconds(), self.limits.memory);
        format!("`--strength {strengths} --steps {steps} --time {seconds} --memory {memory}`")
    }

    /// The command that judges one file as this run does, from the same folder.
    fn repeat(&self, file: &Path) -> Result<String> {
        let text = |path: &PathBuf| path.display().to_string();

        let flags = [
            ("counters", self.counters.as_ref().map(text)),
            ("verifier", self.verifier.as_ref().map(text)),
            ("arrays", self.arrays.as_ref().map(text)),
            ("binary", self.binary.given.as_ref().map(text)),
            ("only", self.only.first().map(|_| self.only.join(","))),
            ("strength", Some(self.strengths().join(","))),
            ("steps", Some(self.steps.join(","))),
            ("tolerance", Some(self.tolerance.to_string())),
            ("time", Some(self.limits.seconds().to_string())),
            ("memory", Some(self.limits.memory.to_string())),
            ("shrink", Some("0".into())),
            ("out", Some(text(&self.out.join("repeat")))),
        ];
        let mut words: Vec<String> = std::env::args().take(1).collect();
        words.extend(["fuzz".into(), "run".into(), file.display().to_string()]);
        for (flag, value) in flags {
            words.extend(value.into_iter().flat_map(|it| [format!("--{flag}"), it]));
        }
        Ok(shlex::try_join(words.iter().map(String::as_str))?)
    }
}
