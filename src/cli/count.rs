//! `fastca count`.

use std::io::{self, Write};
use std::path::Path;
use std::time::Duration;

use clap::Args;
use fastca::count::{Answer, CountOptions, Fraction, Limit, Limits, Question, conflict, count};
use fastca::formats::models::{ReadOptions, parse_model, read_model};
use fastca::formats::read_source;
use fastca::{Error, Result};

use super::input::{ModelFlags, ModelPath, is_standard_stream, read_standard_input};
use super::output::Output;
use super::progress::{Detail, Watcher};
use super::summary::cpu_time;
use super::{Exit, amounts, messages};

const MEBIBYTE: usize = 1 << 20;
/// The answer is out by then, so naming a conflict must not keep its reader waiting.
const CONFLICT_PATIENCE: Duration = Duration::from_millis(500);

#[derive(Args)]
#[command(override_usage = "fastca count [OPTIONS] <MODEL>")]
pub struct Arguments {
    #[command(flatten)]
    model: ModelPath,
    /// Weigh a value, as in 'os=linux:0.7'; other values weigh 1, or what a DIMACS file says
    #[arg(long, value_name = "NAME=VALUE:W")]
    weight: Vec<String>,
    /// Give up after this much CPU time: 10, 0.5, 90s, 5m [default: 10m]
    #[arg(long, value_name = "S", value_parser = amounts::duration, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Give up when the compiled model needs more than this many MiB
    #[arg(long, value_name = "MIB", default_value_t = Limits::default().memory / MEBIBYTE)]
    memory: usize,
    /// Print no warnings
    #[arg(short, long)]
    quiet: bool,
    #[command(flatten)]
    reading: ModelFlags,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let path = arguments.model.path();
    let mut question = read(path, &arguments.reading.options())?;
    if !arguments.quiet {
        messages::warnings(&question.model.warnings);
    }
    for weight in &arguments.weight {
        (question.weights.get_or_insert_default()).set_named(&question.model, weight)?;
    }

    let time = arguments.time.unwrap_or(Limits::default().time);
    let options = CountOptions {
        weights: question.weights.clone().unwrap_or_default(),
        limits: Limits {
            time: time.saturating_sub(cpu_time()),
            memory: arguments.memory.saturating_mul(MEBIBYTE),
        },
    };
    let affordable = options.limits.affordable().memory / MEBIBYTE;
    let detail = if arguments.quiet {
        Detail::Nothing
    } else {
        Detail::Waits
    };
    let answer = count(&question.model, &options, &Watcher::start(detail));
    let report = |status, total: Option<&Fraction>| {
        Output::Standard.write(|out| write_answer(out, &question, status, total))
    };
    let cause = match answer {
        Ok(Answer::Exact(total)) => return report("SATISFIABLE", Some(&total)).and(Ok(Exit::Done)),
        Ok(Answer::Unsatisfiable) => {
            report("UNSATISFIABLE", Some(&0.into()))?;
            if !arguments.quiet
                && let Some(conflict) = conflict(&question.model, CONFLICT_PATIENCE)
            {
                messages::note(conflict);
            }
            return Ok(Exit::Unsatisfiable);
        }
        Ok(Answer::GaveUp(Limit::Time)) => {
            let seconds = time.as_secs_f64();
            format!("gave up at the time limit of {seconds} s; --time raises it")
        }
        Ok(Answer::GaveUp(Limit::Memory)) if affordable < arguments.memory => {
            format!("gave up at {affordable} MiB, as the system has no more memory to spare")
        }
        Ok(Answer::GaveUp(Limit::Memory)) => {
            let memory = arguments.memory;
            format!("gave up at the memory limit of {memory} MiB; --memory raises it")
        }
        Err(Error::Cancelled) => "interrupted before the count was known".into(),
        Err(error) => return Err(error),
    };
    report("UNKNOWN", None)?;
    messages::note(format_args!("error: {cause}"));
    Ok(Exit::NotReached)
}

fn read(path: &Path, options: &ReadOptions) -> Result<Question> {
    let is_piped = is_standard_stream(path);
    let source = if is_piped {
        read_standard_input()?
    } else {
        read_source(path)?
    };
    // A pipe gives its text only once, and only a file can have another beside it.
    let model = if is_piped || !path.is_file() {
        parse_model(&source, options)?
    } else {
        read_model(path, options)?
    };
    Question::new(model, &source)
}

/// The answer lines of the model counting competition.
fn write_answer(
    out: &mut dyn Write,
    question: &Question,
    status: &str,
    total: Option<&Fraction>,
) -> io::Result<()> {
    let weighted = question.weights.is_some();
    let letter = |is_so, letter| if is_so { letter } else { "" };
    writeln!(out, "s {status}")?;
    let (p, w) = (letter(question.projected, "p"), letter(weighted, "w"));
    writeln!(out, "c s type {p}{w}mc")?;
    let Some(total) = total else {
        return Ok(());
    };
    let sign = letter(total.is_negative(), "neg");
    writeln!(out, "c s {sign}log10-estimate {}", total.log10())?;
    if weighted {
        let (numerator, denominator) = (total.numerator(), total.denominator());
        writeln!(out, "c s exact arb frac {numerator}/{denominator}")
    } else {
        writeln!(out, "c s exact arb int {total}")
    }
}
