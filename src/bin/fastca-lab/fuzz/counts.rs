//! The referee's judgement of counts.

use super::answer::{Answer, Count};
use super::instance::Instance;
use super::referee::{NO_ROW, Question, Referee};
use super::verdict::{Judged, Kind, Pass, Verdict, exit_code};
use crate::ratio::Ratio;
use crate::{Result, support};

/// Counters end with these when they have an answer: fastca's two, and those of SAT solvers.
const COUNTER_CODES: [i32; 4] = [0, NO_ROW, 10, 20];

impl Referee<'_> {
    /// `truth` is the count by brute force.
    pub fn counts(
        &self,
        question: &Question<'_>,
        truth: Option<Count>,
        is_satisfiable: bool,
    ) -> Result<Vec<Verdict>> {
        let extension = question.instance.extension();
        let tools = self.verifier.iter().chain(&self.counters);
        let mut runs = Vec::new();
        for tool in tools {
            let scratch = tempfile::tempdir()?;
            let formula = scratch.path().join("model.pcnf");
            let file = match question.instance {
                _ if tool.takes(&extension) => question.file,
                // Past brute force, counters of formulas are the only check on a model's count.
                Instance::Model(model) if truth.is_none() && tool.takes("pcnf") => {
                    support::write(&formula, model.formula().to_string())?;
                    &formula
                }
                _ => continue,
            };
            let output = self.run(tool, &Question { file, ..*question }, scratch.path(), &[])?;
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
                suite: None,
                result: answer.and_then(|it| compare(&it, is_satisfiable, truth, &others)),
            }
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
