//! Puts one instance to the tools and judges what they say.

use std::path::Path;

use serde::Deserialize;

use super::array::{Demands, Row};
use super::bound::{self, Bound};
use super::follow_up::{self, ARRAY, FollowUp, SUITE, SUMMARY};
use super::instance::Instance;
use super::judge::Judge;
use super::verdict::{Judged, Kind, Pass, Verdict, exit_code};
use super::{brute, scopes};
use crate::process::{Limits, Output};
use crate::tools::{self, Tool};
use crate::{Result, support};

const BAD_INPUT: i32 = 2;
pub const NO_ROW: i32 = 3;
/// One seed in three asks for two threads.
const THREADS: [u8; 3] = [1, 1, 2];

pub struct Referee<'a> {
    pub counters: Vec<Tool>,
    pub verifier: Option<Tool>,
    /// If there are follow-ups, the first is fastca.
    pub generators: Vec<Tool>,
    pub follow_ups: Vec<(FollowUp, Tool)>,
    pub limits: &'a Limits,
    pub strengths: &'a [u8],
    /// Flags of fastca, one for each budget.
    pub budgets: Vec<String>,
    pub tolerance: f64,
}

/// An instance with its file, and the seed that picks the settings of its runs.
#[derive(Clone, Copy)]
pub struct Question<'a> {
    pub instance: &'a Instance,
    pub file: &'a Path,
    pub seed: u64,
}

/// What is read of a generator's summary.
#[derive(Deserialize)]
struct Claims {
    lower_bound: Option<usize>,
}

struct Array {
    rows: Vec<Row>,
    bound: Option<usize>,
}

impl Referee<'_> {
    /// A verdict for each tool that takes the instance. With `only`, just what bears on that tool.
    pub fn judge(&self, question: &Question<'_>, only: Option<&str>) -> Result<Vec<Verdict>> {
        let census = brute::of(question.instance);
        let valid = census.as_ref().and_then(|census| census.rows.as_deref());
        let mut judge = Judge::new(question.instance, valid);
        let mut counters = self.counters.iter().chain(&self.verifier);
        let is_about_counts = only.map(|label| counters.any(|it| it.label == label));
        let mut verdicts = Vec::new();
        if is_about_counts != Some(false) {
            let truth = census.as_ref().map(|census| census.count.clone().into());
            verdicts.extend(self.counts(question, truth, judge.extends(&[]))?);
        }
        let strength = scopes::strength(question.instance, self.settings(question.seed).0.into());
        if is_about_counts != Some(true) && strength > 0 && !self.generators.is_empty() {
            let mut demands = Demands::new(question.instance, judge, strength);
            verdicts.extend(self.arrays(question, &mut demands)?);
        }
        Ok(verdicts)
    }

    /// The strength, threads and budget, which successive seeds pick in every combination.
    fn settings(&self, mut seed: u64) -> (u8, u8, &str) {
        let mut pick = |count: usize| {
            let digit = seed % count as u64;
            seed /= count as u64;
            digit as usize
        };
        (
            self.strengths[pick(self.strengths.len())],
            THREADS[pick(THREADS.len())],
            &self.budgets[pick(self.budgets.len())],
        )
    }

    pub fn run(
        &self,
        tool: &Tool,
        question: &Question<'_>,
        scratch: &Path,
        more: &[(&str, String)],
    ) -> Result<Output> {
        let file = std::path::absolute(question.file)?;
        let values = tools::placeholders(&file, scratch, question.seed, self.limits);
        let words = tool.words(&[&values, more].concat())?;
        let mut output = self.limits.run(&words, tool.folder(), scratch)?;
        output.hide_folders(&[scratch.to_owned(), file.with_file_name("")]);
        Ok(output)
    }

    /// Runs a tool that makes or checks an array.
    fn run_on_array(
        &self,
        tool: &Tool,
        question: &Question<'_>,
        strength: usize,
        scratch: &Path,
        more: &[(&str, String)],
    ) -> Result<Output> {
        let path = |name| scratch.join(name).display().to_string();
        let (_, threads, budget) = self.settings(question.seed);
        let values = [
            ("{STRENGTH}", strength.to_string()),
            ("{THREADS}", threads.to_string()),
            ("{BUDGET}", budget.into()),
            ("{ARRAY}", path(ARRAY)),
            ("{SUMMARY}", path(SUMMARY)),
            ("{SUITE}", path(SUITE)),
        ];
        self.run(tool, question, scratch, &[more, &values].concat())
    }

    fn arrays(&self, question: &Question<'_>, demands: &mut Demands<'_>) -> Result<Vec<Verdict>> {
        let (extension, due) = (question.instance.extension(), due_codes(demands));
        let mut runs = Vec::new();
        for tool in self.generators.iter().filter(|tool| tool.takes(&extension)) {
            let scratch = tempfile::tempdir()?;
            let output =
                self.run_on_array(tool, question, demands.strength, scratch.path(), &[])?;
            let array =
                match exit_code(&output, &[&[0, NO_ROW], due].concat()) {
                    Ok(code) if !due.contains(&code) => Err(Kind::WrongStatus
                        .because(format!("exit code {code} in place of {}", due[0]))),
                    Ok(0) => checked(demands, &output, scratch.path()).map(Some),
                    code => code.map(|_| None),
                };
            runs.push((&tool.label, output.seconds, array));
        }
        let follow_ups = match runs.first() {
            Some((.., Ok(Some(array)))) => self.follow_up(question, demands, &array.rows)?,
            _ => Vec::new(),
        };
        let arrays = runs
            .iter()
            .filter_map(|(.., it)| it.as_ref().ok()?.as_ref());
        let smallest = arrays.map(|array| array.rows.len()).min().unwrap_or(0);
        let verdict = |(label, seconds, array): (&String, f64, Judged<Option<Array>>)| Verdict {
            tool: label.clone(),
            answer: match &array {
                Ok(Some(Array { rows, bound: None })) => format!("{} rows", rows.len()),
                Ok(Some(Array {
                    rows,
                    bound: Some(bound),
                })) => format!("{} rows, bound {bound}", rows.len()),
                _ => String::new(),
            },
            expected: format!("strength {}", demands.strength),
            seconds,
            suite: None,
            result: array.and_then(|array| match array.map(|array| array.bound) {
                None => Ok(Pass::Refused),
                Some(None) => Ok(Pass::Complete),
                Some(Some(bound)) => judge_bound(demands, bound, smallest),
            }),
        };
        Ok(runs.into_iter().map(verdict).chain(follow_ups).collect())
    }

    fn follow_up(
        &self,
        question: &Question<'_>,
        demands: &mut Demands<'_>,
        array: &[Row],
    ) -> Result<Vec<Verdict>> {
        let mut verdicts = Vec::new();
        for (follow_up, tool) in &self.follow_ups {
            let Some(task) = follow_up.task(demands, array, question.seed) else {
                continue;
            };
            let (scratch, suite) = (tempfile::tempdir()?, task.suite(demands));
            if let Some(suite) = &suite {
                support::write(&scratch.path().join(SUITE), suite)?;
            }
            let values = [
                ("{LIMIT}", task.limit.to_string()),
                ("{BUDGET}", format!("--steps={}", task.steps)),
            ];
            let output =
                self.run_on_array(tool, question, demands.strength, scratch.path(), &values)?;
            let flags = follow_up.command().1.replace("{LIMIT}", &values[0].1);
            verdicts.push(Verdict {
                tool: tool.label.clone(),
                answer: String::new(),
                expected: format!(
                    "strength {}, {} steps, {flags}",
                    demands.strength, task.steps
                ),
                seconds: output.seconds,
                result: task.judge(demands, &output, scratch.path()),
                suite,
            });
        }
        Ok(verdicts)
    }
}

/// The exit codes that are right for a generator.
fn due_codes(demands: &mut Demands<'_>) -> &'static [i32] {
    let judge = &mut demands.judge;
    match judge.extends(&[]) {
        false if judge.invalid.is_empty() => &[NO_ROW],
        // The rules may allow rows, but only with several invalid values.
        false => &[NO_ROW, BAD_INPUT],
        true if demands.patterns.iter().all(|it| judge.allows(it)) => &[0],
        true => &[BAD_INPUT],
    }
}

/// The array that a run wrote to the folder or else printed, if it is valid and complete.
fn checked(demands: &mut Demands<'_>, output: &Output, folder: &Path) -> Judged<Array> {
    let [array, summary] =
        [ARRAY, SUMMARY].map(|name| Some(folder.join(name)).filter(|it| it.exists()));
    let text = array.map(|path| follow_up::text(&path)).transpose()?;
    let rows = demands.read(text.as_ref().unwrap_or(&output.text))?;
    demands.check(&rows)?;
    let claims: Option<Claims> = summary.map(|path| follow_up::json(&path)).transpose()?;
    let bound = claims.and_then(|claims| claims.lower_bound);
    Ok(Array { rows, bound })
}

/// `smallest` is the size of the best right array of any tool.
fn judge_bound(demands: &Demands<'_>, bound: usize, smallest: usize) -> Judged<Pass> {
    match (smallest >= bound).then(|| bound::test(demands, bound)) {
        Some(Bound::Proved) => Ok(Pass::BoundProved),
        Some(Bound::Open) => Ok(Pass::BoundOpen),
        _ => Err(Kind::FalseBound.because(format!("fewer rows than {bound} will do"))),
    }
}
