//! Puts one instance to the tools and judges what they say.

use std::path::Path;

use serde::Deserialize;

use super::answer::{Answer, Count};
use super::array::Demands;
use super::bound::{self, Bound};
use super::brute;
use super::instance::Instance;
use super::verdict::{Fault, Kind, Pass, Verdict, exit_code};
use crate::process::{Limits, Output};
use crate::ratio::Ratio;
use crate::tools::Tool;
use crate::{Result, support};

/// Counters end with these when they have an answer: fastca's two, and those of SAT solvers.
const COUNTER_CODES: [i32; 4] = [0, NO_ROW, 10, 20];
const BAD_PATTERN: i32 = 2;
const NO_ROW: i32 = 3;

type Judged<T> = std::result::Result<T, Fault>;

pub struct Referee<'a> {
    pub counters: Vec<Tool>,
    pub verifier: Option<Tool>,
    pub generators: Vec<Tool>,
    pub limits: &'a Limits,
    pub strengths: &'a [u8],
    pub tolerance: f64,
}

/// An instance with its file, and the seed that picks the settings of its runs.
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
    rows: Vec<Vec<usize>>,
    bound: Option<usize>,
}

impl Referee<'_> {
    /// A verdict for each tool that takes the instance. With `only`, just what bears on that tool.
    pub fn judge(&self, question: &Question<'_>, only: Option<&str>) -> Result<Vec<Verdict>> {
        let census = brute::of(question.instance);
        let valid = census.as_ref().and_then(|census| census.rows.as_deref());
        let wish = self.strengths[(question.seed % self.strengths.len() as u64) as usize];
        let mut demands = Demands::new(question.instance, valid, wish.into());
        let is_about_arrays = only.map(|label| self.generators.iter().any(|it| it.label == label));
        let mut verdicts = Vec::new();
        if is_about_arrays != Some(true) {
            let truth = census.as_ref().map(|census| census.count.clone().into());
            verdicts.extend(self.counts(question, truth, demands.allows(&[]))?);
        }
        if is_about_arrays != Some(false) && demands.strength > 0 {
            verdicts.extend(self.arrays(question, &mut demands, valid)?);
        }
        Ok(verdicts)
    }

    fn run(
        &self,
        tool: &Tool,
        question: &Question<'_>,
        scratch: &Path,
        more: &[(&str, String)],
    ) -> Result<Output> {
        let file = std::path::absolute(question.file)?;
        let values = [
            ("{INSTANCE}", file.display().to_string()),
            (
                "{STAREXEC_WALLCLOCK_LIMIT}",
                self.limits.seconds().to_string(),
            ),
            ("{STAREXEC_MAX_MEM}", self.limits.memory.to_string()),
            ("{TMP}", scratch.display().to_string()),
            ("{SEED}", question.seed.to_string()),
        ];
        let words = tool.words(&[&values, more].concat())?;
        let mut output = self.limits.run(&words, tool.folder(), scratch)?;
        output.hide_folders(&[scratch.to_owned(), file.with_file_name("")]);
        Ok(output)
    }

    /// `truth` is the count by brute force.
    fn counts(
        &self,
        question: &Question<'_>,
        truth: Option<Count>,
        is_satisfiable: bool,
    ) -> Result<Vec<Verdict>> {
        let extension = question.instance.extension();
        let tools = self.verifier.iter().chain(&self.counters);
        let mut runs = Vec::new();
        for tool in tools.filter(|tool| tool.takes(&extension)) {
            let output = self.run(tool, question, tempfile::tempdir()?.path(), &[])?;
            let answer = exit_code(&output, &COUNTER_CODES)
                .and_then(|_| Answer::read(&output.text, tool.is_exact, self.tolerance));
            runs.push((&tool.label, output.seconds, answer));
        }
        let counts: Vec<(&String, Count)> = (runs.iter())
            .filter_map(|(label, _, answer)| Some((*label, answer.as_ref().ok()?.count.clone())))
            .collect();
        let verifier = self.verifier.as_ref().map(|tool| &tool.label);
        let believed = counts.iter().find(|(label, _)| Some(*label) == verifier);
        // Without a satisfying assignment the count is known at any size.
        let truth = truth.or((!is_satisfiable).then(|| Ratio::new(0, 1).into()));
        let verdict = |(label, seconds, answer): (&String, f64, Judged<Answer>)| {
            let is_verifier = Some(label) == verifier;
            let truth = (truth.as_ref()).or(believed.filter(|_| !is_verifier).map(|it| &it.1));
            let others = counts.iter().filter(|(other, _)| *other != label);
            let others: Vec<_> = others.filter(|_| !is_verifier).collect();
            Verdict {
                tool: label.clone(),
                answer: (answer.as_ref().map(|it| it.count.to_string())).unwrap_or_default(),
                expected: truth.map(Count::to_string).unwrap_or_default(),
                seconds,
                result: answer.and_then(|it| compare(&it, is_satisfiable, truth, &others)),
            }
        };
        Ok(runs.into_iter().map(verdict).collect())
    }

    fn arrays(
        &self,
        question: &Question<'_>,
        demands: &mut Demands<'_>,
        valid: Option<&[Vec<usize>]>,
    ) -> Result<Vec<Verdict>> {
        let (extension, patterns) = (question.instance.extension(), demands.patterns);
        let due = if !demands.allows(&[]) {
            NO_ROW
        } else if patterns.iter().all(|pattern| demands.allows(pattern)) {
            0
        } else {
            BAD_PATTERN
        };
        let mut runs = Vec::new();
        for tool in self.generators.iter().filter(|tool| tool.takes(&extension)) {
            let scratch = tempfile::tempdir()?;
            let [array, summary] = ["array.csv", "summary.json"].map(|it| scratch.path().join(it));
            // The seed's lowest digits pick the strength.
            let threads = 1 + question.seed / self.strengths.len() as u64 % 3 / 2;
            let values = [
                ("{STRENGTH}", demands.strength.to_string()),
                ("{THREADS}", threads.to_string()),
                ("{ARRAY}", array.display().to_string()),
                ("{SUMMARY}", summary.display().to_string()),
            ];
            let output = self.run(tool, question, scratch.path(), &values)?;
            let array = match exit_code(&output, &[0, NO_ROW, due]) {
                Ok(code) if code != due => {
                    Err(Kind::WrongStatus.because(format!("exit code {code} in place of {due}")))
                }
                Ok(0) => checked(demands, &output, &array, &summary).map(Some),
                code => code.map(|_| None),
            };
            runs.push((&tool.label, output.seconds, array));
        }
        let sizes = runs
            .iter()
            .filter_map(|(.., it)| it.as_ref().ok()?.as_ref());
        let smallest = sizes.map(|array| array.rows.len()).min().unwrap_or(0);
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
            result: array.and_then(|array| match array.map(|array| array.bound) {
                None => Ok(Pass::Refused),
                Some(None) => Ok(Pass::Complete),
                Some(Some(bound)) => judge_bound(demands, valid, bound, smallest),
            }),
        };
        Ok(runs.into_iter().map(verdict).collect())
    }
}

fn compare(
    answer: &Answer,
    is_satisfiable: bool,
    truth: Option<&Count>,
    others: &[&(&String, Count)],
) -> Judged<Pass> {
    let count = &answer.count;
    if answer.is_satisfiable == Some(!is_satisfiable) {
        let word = if is_satisfiable { "a" } else { "no" };
        return Err(Kind::WrongStatus.because(format!("there is {word} valid row")));
    }
    if let Some(truth) = truth {
        return (count.agrees_with(truth).then_some(Pass::Verified))
            .ok_or_else(|| Kind::WrongCount.because(format!("{count} in place of {truth}")));
    }
    match others.iter().find(|(_, other)| !count.agrees_with(other)) {
        Some((label, other)) => {
            Err(Kind::Disagreement.because(format!("{count}, but {label} counts {other}")))
        }
        None if others.is_empty() => Ok(Pass::Alone),
        None => Ok(Pass::Agreed),
    }
}

/// The array that a run wrote or else printed, if it is valid and complete.
fn checked(
    demands: &mut Demands<'_>,
    output: &Output,
    array: &Path,
    summary: &Path,
) -> Judged<Array> {
    let text = |path: &Path| {
        let text = path.exists().then(|| support::read(path));
        (text.transpose()).map_err(|error| Kind::NoAnswer.because(error))
    };
    let rows = demands.read(text(array)?.as_ref().unwrap_or(&output.text))?;
    demands.check(&rows)?;
    let claims = text(summary)?.map(|json| serde_json::from_str::<Claims>(&json));
    let claims = (claims.transpose()).map_err(|error| Kind::NoAnswer.because(error))?;
    let bound = claims.and_then(|claims| claims.lower_bound);
    Ok(Array { rows, bound })
}

/// `smallest` is the size of the best right array of any tool.
fn judge_bound(
    demands: &Demands<'_>,
    valid: Option<&[Vec<usize>]>,
    bound: usize,
    smallest: usize,
) -> Judged<Pass> {
    let answer = match valid {
        _ if smallest < bound => Bound::False,
        Some(valid) => bound::test(demands, valid, bound),
        None => Bound::Open,
    };
    match answer {
        Bound::Proved => Ok(Pass::BoundProved),
        Bound::Open => Ok(Pass::BoundOpen),
        Bound::False => Err(Kind::FalseBound.because(format!("fewer rows than {bound} will do"))),
    }
}
