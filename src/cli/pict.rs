//! `fastca pict`: `generate` with PICT's options and output.

use std::ffi::OsString;
use std::time::{Duration, Instant, SystemTime};

use clap::{Args, Parser};
use fastca::formats::models::{ModelFormat, PictOptions, ReadOptions};
use fastca::formats::{PictLayout, write_pict_output};
use fastca::{Budget, CheckOptions, Diagnostic, GenerateOptions, Model, Outcome, Result, Stop};

use super::input::{ModelFlags, ModelPath, read_model};
use super::output::Output;
use super::progress::{Detail, Watcher};
use super::summary::cpu_time;
use super::{Exit, amounts, messages};

const OPTIONS: &str = "\
PICT's options (each may start with / or -):
  /o:N|max      Order of combinations [default: 2]
  /d:C          Separator of values, or space or tab [default: ,]
  /a:C          Separator of aliases [default: |]
  /n:C          Prefix of negative values [default: ~]
  /e:FILE       Seed rows
  /r[:N]        Another suite, from the seed N or a random one
  /f:text|json  Output format [default: text]
  /c            Let letter case matter in the model
  /s            Print statistics in place of the rows";

/// clap cannot tell `-o:3` from its own flags, so the words are sorted first and parsed then.
#[derive(Args)]
#[command(disable_help_flag = true)]
pub struct Arguments {
    /// The model, PICT's options, and flags; see `fastca pict --help`
    #[arg(allow_hyphen_values = true, trailing_var_arg = true)]
    words: Vec<OsString>,
}

/// Build a covering array with PICT's options and output
#[derive(Parser)]
#[command(
    name = "fastca pict",
    override_usage = "fastca pict <MODEL> [/o:N] [/e:FILE] ... [OPTIONS]",
    after_help = OPTIONS
)]
struct Flags {
    #[command(flatten)]
    model: ModelPath,
    /// Shrink for this much CPU time: 10, 0.5, 90s, 5m [default: a short run that repeats exactly]
    #[arg(long, value_name = "S", value_parser = amounts::duration, allow_negative_numbers = true)]
    time: Option<Duration>,
    /// Shrink for this many search steps
    #[arg(long, value_name = "N", value_parser = amounts::count, allow_negative_numbers = true)]
    steps: Option<u64>,
    /// How many threads to use; 0 takes every core
    #[arg(long, value_name = "N", default_value_t = 1)]
    threads: usize,
    #[command(flatten)]
    reading: ModelFlags,
}

/// What PICT's options ask for, beyond how to read the model.
#[derive(Default)]
struct Settings {
    /// `usize::MAX` for `/o:max`.
    order: Option<usize>,
    seed: Option<u16>,
    layout: PictLayout,
    shows_statistics: bool,
}

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let started = Instant::now();
    let (options, others) = sort_words(&arguments.words);
    let flags = Flags::parse_from(std::iter::once("fastca pict".into()).chain(others));
    let mut reading = flags.reading.options();
    let settings = read_options(&options, &mut reading)?;
    if reading.pict != PictOptions::default() {
        reading.format.get_or_insert(ModelFormat::Pict);
    }
    let model = read_model(flags.model.path(), &reading)?;
    messages::warnings(&model.warnings);

    let options = GenerateOptions {
        strength: settings.order.map(|order| match order {
            usize::MAX => model.covered().count(),
            order => order,
        }),
        budget: Budget {
            cpu_time: flags.time.map(|time| time.saturating_sub(cpu_time())),
            steps: flags.steps,
            ..Budget::default()
        },
        seed: settings.seed.map_or(1, u64::from),
        threads: flags.threads,
        ..GenerateOptions::default()
    };
    if let Some(seed) = settings.seed {
        messages::note(format_args!("Used seed: {seed}"));
    }
    let watcher = Watcher::start(Detail::Bar);
    let result = fastca::generate(&model, &options, &watcher);
    let Some((outcome, _)) = watcher.conclude(result)? else {
        return Ok(Exit::NotReached);
    };
    messages::dead_values(&model, &outcome.dead_values);
    if outcome.stop == Stop::Cancelled {
        messages::note("interrupted: this is the best complete array so far");
    }
    if settings.shows_statistics {
        print_statistics(&model, &outcome, started.elapsed())?;
    } else {
        if settings.layout == PictLayout::Text {
            warn_of_tabs(&model);
        }
        Output::Standard
            .write(|out| write_pict_output(out, &model, &outcome.suite, settings.layout))?;
    }
    Ok(Exit::Done)
}

/// PICT's options, and the other words. As in PICT, the first word is no option.
fn sort_words(words: &[OsString]) -> (Vec<&str>, Vec<OsString>) {
    let (mut options, mut others) = (Vec::new(), Vec::new());
    for (position, word) in words.iter().enumerate() {
        let option = word.to_str().filter(|word| match word.as_bytes() {
            [b'/' | b'-', letter, b':', ..] => letter.is_ascii_alphabetic(),
            [b'/' | b'-', letter] => position > 0 && letter.is_ascii_alphabetic() && *word != "-h",
            _ => false,
        });
        match option {
            Some(option) => options.push(option),
            None => others.push(word.clone()),
        }
    }
    (options, others)
}

fn read_options(options: &[&str], reading: &mut ReadOptions) -> Result<Settings> {
    let mut settings = Settings::default();
    let mut seen = Vec::new();
    for option in options {
        let refusal = |fault: &str| {
            let help = "`fastca pict --help` lists the options";
            Diagnostic::new(format!("the option `{option}` {fault}")).help(help)
        };
        let letter = option.as_bytes()[1].to_ascii_lowercase();
        if seen.contains(&letter) {
            return Err(refusal("is given twice").into());
        }
        seen.push(letter);
        let sign = |text: &str| match &*text.to_ascii_lowercase() {
            "space" => Ok(' '),
            "tab" => Ok('\t'),
            _ => text.parse().map_err(|_| refusal("takes one character")),
        };
        match (letter, option.get(3..)) {
            (b'o', Some(order)) if order.eq_ignore_ascii_case("max") => {
                settings.order = Some(usize::MAX);
            }
            (b'o', Some(order)) => {
                settings.order = Some(order.parse().map_err(|_| refusal("takes a number"))?);
            }
            (b'd', Some(text)) => reading.pict.value_separator = sign(text)?,
            (b'a', Some(text)) => reading.pict.alias_separator = sign(text)?,
            (b'n', Some(text)) => reading.pict.negative_prefix = sign(text)?,
            (b'e', Some(path)) if !path.is_empty() => reading.seed_rows = Some(path.into()),
            (b'r', None) => {
                let now = SystemTime::UNIX_EPOCH.elapsed().unwrap_or_default();
                settings.seed = Some(now.as_micros() as u16);
            }
            (b'r', Some(text)) => {
                let number: i64 = text.parse().map_err(|_| refusal("takes a number"))?;
                settings.seed = Some(number as u16);
            }
            (b'f', Some(name)) if name.eq_ignore_ascii_case("text") => {}
            (b'f', Some(name)) if name.eq_ignore_ascii_case("json") => {
                settings.layout = PictLayout::Json;
            }
            (b'c', None) => reading.pict.case_sensitive = true,
            (b's', None) => settings.shows_statistics = true,
            (b'v' | b'p' | b'x', _) => messages::warning(format_args!("{option} has no effect")),
            _ => return Err(refusal("is not one of PICT's, or has the wrong value").into()),
        }
    }
    let signs = reading.pict;
    if signs.value_separator == signs.alias_separator
        || [signs.value_separator, signs.alias_separator].contains(&signs.negative_prefix)
    {
        let message = "the two separators and the negative prefix must all differ";
        return Err(Diagnostic::new(message)
            .help("set them with /d, /a and /n")
            .into());
    }
    Ok(settings)
}

fn warn_of_tabs(model: &Model) {
    for (_, parameter) in model.columns() {
        let shifts = |name: &str| name.contains(['\t', '\n', '\r']);
        if shifts(&parameter.name) || parameter.names().any(|(name, _)| shifts(name)) {
            let name = messages::excerpt(&parameter.name);
            messages::warning(format_args!(
                "`{name}` has a tab or a line end in its name or a value, which shifts the columns; /f:json is safe"
            ));
        }
    }
}

fn print_statistics(model: &Model, outcome: &Outcome, elapsed: Duration) -> Result<()> {
    let options = CheckOptions {
        strength: Some(outcome.strength),
        ..CheckOptions::default()
    };
    let combinations = fastca::check(model, &outcome.suite, &options, &())?.covered;
    let seconds = elapsed.as_secs();
    let (hours, minutes, seconds) = (seconds / 3600, seconds / 60 % 60, seconds % 60);
    Output::Standard.write(|out| {
        writeln!(out, "Combinations:   {combinations}")?;
        writeln!(out, "Generated tests:{}", outcome.suite.rows.len())?;
        writeln!(out, "Generation time:{hours}:{minutes:02}:{seconds:02}")
    })
}
