//! `fastca sample`.

mod flags;
mod folder;
mod results;

use std::cell::Cell;
use std::collections::BTreeSet;
use std::fmt::Display;
use std::time::Instant;

use fastca::formats::suites::SuiteFile;
use fastca::report::Report;
use fastca::sample::{
    Census, CoverageOptions, Method, Notation, Round, SampleOptions, Samples, Size, Study,
};
use fastca::{Diagnostic, Observer, Result};

pub use self::flags::Arguments;
use self::folder::{File, Folder, has_extension};
use self::results::{Times, seconds};
use super::Exit;
use super::messages::{self, counted};
use super::output::Output;
use super::progress::{Detail, Watcher};

/// A `.comb` that may have more lines than this is written only if it is asked for.
const HUGE_LIST: f64 = 1e6;
/// How many configurations Baital gives, for a model of switches and for any other.
const DEFAULT_SAMPLES: (usize, usize) = (500, 200);

pub fn run(arguments: &Arguments) -> Result<Exit> {
    let started = Instant::now();
    let model = arguments.reading.read(arguments.path())?;
    messages::warnings(&model.warnings);
    if !(model.groups.is_empty() && model.sub_models.is_empty() && model.own_strengths.is_empty()) {
        messages::warning(
            "sampling uses one strength for all parameters, and leaves out the model's others",
        );
    }
    let (seed, is_new) = arguments.seed();
    let measure = arguments.coverage.options(seed)?;
    let mut folder = Folder::new(arguments, &model)?;
    let watcher = Watcher::start(if arguments.output.quiet {
        Detail::Nothing
    } else {
        Detail::Waits
    });
    let result = Study::new(&model, arguments.twise, &watcher).and_then(|study| {
        if !arguments.output.quiet {
            messages::dead_values(&model, &study.dead_values());
        }
        folder.prepare_combinations(study.strength())?;
        let run = Run {
            arguments,
            watcher: &watcher,
            study,
            folder: &folder,
            measure,
            seed,
        };
        if is_new {
            run.note(format_args!("Seed {seed}"));
        }
        run.all_steps(started)
    });
    if result.is_err() && watcher.cancelled() {
        messages::note("error: interrupted");
        return Ok(Exit::NotReached);
    }
    result
}

struct Run<'a> {
    arguments: &'a Arguments,
    watcher: &'a Watcher,
    study: Study<'a>,
    folder: &'a Folder<'a>,
    measure: CoverageOptions,
    seed: u64,
}

impl Run<'_> {
    fn all_steps(&self, started: Instant) -> Result<Exit> {
        let (flags, study) = (&self.arguments.coverage, &self.study);
        let given = flags
            .samples_file
            .as_ref()
            .map(|path| study.read_samples(path));
        let given = given.transpose()?;
        let mut times = Times::default();
        let mut census = self.reused_census()?;
        if self.arguments.preprocesses() {
            census = Some(self.preprocess()?);
            times.preprocessing = Some(started.elapsed());
        }
        if self.arguments.preprocess.only {
            return Output::Standard
                .write(|out| times.write(out))
                .map(|()| Exit::Done);
        }
        let (file, is_reached) = if let Some(file) = given {
            (file, true)
        } else {
            let Samples { suite, is_reached } = self.sample(census.as_ref())?;
            times.sampling = started
                .elapsed()
                .checked_sub(times.preprocessing.unwrap_or_default());
            let file = SuiteFile {
                suite,
                ..SuiteFile::default()
            };
            (file, is_reached)
        };
        let measuring = Instant::now();
        let coverage = study.coverage(&file.suite, &self.measure)?;
        let invalid = coverage.invalid_rows.iter().map(|&row| {
            Diagnostic::new("this sample breaks the constraints, and counts for nothing")
                .at(file.places.get(row).cloned())
        });
        messages::warnings(&invalid.collect::<Vec<_>>());
        let is_counted = coverage.possible.is_some_and(|it| it.is_exact());
        let is_listed = self.arguments.preprocesses() && !self.arguments.preprocess.approximate;
        if is_counted && !is_listed {
            self.write_lists()?;
        }
        (times.coverage, times.total) = (Some(measuring.elapsed()), Some(started.elapsed()));
        Output::Standard.write(|out| {
            results::write(
                out,
                &coverage,
                study.strength(),
                self.measure.accuracy,
                &times,
            )
        })?;
        if let Some(File { output, .. }) = &self.folder.report {
            let title = super::summary::title(self.arguments.path());
            let report = Report {
                strength: Some(study.strength()),
                ..Report::new(title, study.model(), &file.suite)
            };
            let page = report.html(self.watcher)?;
            output.write(|out| out.write_all(page.as_bytes()))?;
        }
        Ok(if is_reached {
            Exit::Done
        } else {
            Exit::NotReached
        })
    }

    fn note(&self, line: impl Display) {
        if !self.arguments.output.quiet {
            messages::note(line);
        }
    }

    /// Reads the files that stand in for preprocessing.
    fn reused_census(&self) -> Result<Option<Census>> {
        let (flags, study) = (&self.arguments.preprocess, &self.study);
        let listed = self.arguments.coverage.maxcov_file.as_ref();
        let listed = listed
            .map(|path| study.read_combinations(path))
            .transpose()?;
        let Some(path) = &flags.file else {
            return Ok(listed.filter(|_| !flags.approximate));
        };
        if !self.arguments.needs_census() {
            messages::warning("only strategies 1 and 3 are steered by --preprocess-file");
        }
        if has_extension(path, "acomb") {
            study.read_census(path).map(Some)
        } else {
            study.read_combinations(path).map(Some)
        }
    }

    fn preprocess(&self) -> Result<Census> {
        let (flags, study) = (&self.arguments.preprocess, &self.study);
        if let Some(File { output, .. }) = &self.folder.census {
            let census = study.estimated_census(flags.accuracy()?, self.seed)?;
            output.write(|out| study.write_census(out, &census, self.folder.notation))?;
            return Ok(census);
        }
        if flags.only {
            study.check_listable(study.strength())?;
        }
        let census = study.exact_census()?;
        self.write_lists()?;
        Ok(census)
    }

    /// A `.comb` for each size up to the strength.
    fn write_lists(&self) -> Result<()> {
        for (size, File { path, output }) in (1..).zip(&self.folder.lists) {
            let lines = self.study.most_combinations(size);
            if lines > HUGE_LIST && !self.arguments.preprocess.only {
                let path = path.display();
                self.note(format_args!(
                    "Skipped {path}, of up to {lines} lines; --preprocess-only writes it"
                ));
                continue;
            }

            output.write(|out| (self.study).write_combinations(out, size, self.folder.notation))?;
        }
        Ok(())
    }

    fn sample(&self, census: Option<&Census>) -> Result<Samples> {
        let arguments = self.arguments;

        let size = match (arguments.desired_coverage, arguments.samples) {
            (Some(share), _) => Size::Coverage {
                share,
                per_round: arguments.samples_per_round,
                measure: self.measure,
            },
            (None, Some(rows)) => Size::Rows(rows),
            (None, None) if self.folder.notation == Notation::Literals => {
                Size::Rows(DEFAULT_SAMPLES.0)
            }
            (None, None) => Size::Rows(DEFAULT_SAMPLES.1),
        };
        let options = SampleOptions {
            size,
            method: arguments.method(census),
            seed: self.seed,
        };
        let is_search = matches!(options.method, Method::Search(_));
        if is_search && arguments.rounds.extra_samples {
            messages::warning(
                "--extra-samples is for rounds, such as --strategy 5; the search needs none",
            );
        }
        let begun = Cell::new(Instant::now());
        let samples = self.study.sample(&options, &|round| match round {
            Round::Started(round) => {
                begun.set(Instant::now());
                self.note(format_args!("Round {round} started..."));
            }
            Round::Finished(round) => self.note(format_args!(
                "Time taken by round {round} :{:?}\nRound {round} finished...",
                seconds(begun.get().elapsed())
            )),
        })?;
        let rows = &samples.suite.rows;
        self.folder.write_samples(&self.study, &samples.suite)?;
        for path in self.folder.sample_paths() {
            let count = counted(rows.len(), "sample");
            self.note(format_args!("Wrote {count} to {}", path.display()));
        }
        let distinct = BTreeSet::from_iter(rows).len();
        if is_search && distinct < rows.len() && !self.watcher.cancelled() {
            let count = counted(distinct, "configuration");
            self.note(format_args!("Some samples repeat: there are only {count}"));
        }
        match arguments.desired_coverage {
            Some(share) if samples.is_reached => {
                self.note(format_args!("Coverage {share} reached"));
            }
            Some(share) => messages::warning(format_args!(
                "the rounds ended short of coverage {share}; raise --samples-per-round or --rounds"
            )),
            None => {}
        }
        Ok(samples)
    }
}
