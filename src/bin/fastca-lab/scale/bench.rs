//! A folder with one input, in which jobs are run, measured and checked.

use std::path::PathBuf;

use fastca::formats::models::{ReadOptions, read_model};
use fastca::formats::suites::{SuiteFormat, read_suite, write_suite};

use super::inputs::Input;
use super::jobs::{Action, COVERAGE, SAMPLES};
use super::{OLD_SUITE, PICT_MODEL, SUITE};
use crate::meter::Cost;
use crate::process::End;
use crate::product::{Failure, Product};
use crate::{Result, about, support};

pub struct Bench<'a> {
    product: &'a Product<'a>,
    folder: PathBuf,
    model: String,
    /// Its tuples, or else its bytes.
    pub job_size: f64,
    pub job_unit: &'static str,
    /// Why there is no first suite, once that has been tried.
    no_suite: Option<Failure>,
}

#[derive(Default)]
pub struct Measure {
    pub cost: Option<Cost>,
    pub rows: Option<usize>,
    pub failure: Option<Failure>,
}

impl<'a> Bench<'a> {
    pub fn new(product: &'a Product<'a>, folder: PathBuf, input: &Input) -> Result<Self> {
        support::create_folder(&folder)?;
        // An earlier run may have left the suite of another model.
        support::remove(&folder.join(SUITE))?;
        for (name, text) in &input.files {
            support::write(&folder.join(name), text)?;
        }
        let bytes: usize = input.files.iter().map(|(_, text)| text.len()).sum();
        Ok(Self {
            product,
            folder,
            model: input.files[0].0.clone(),
            job_size: input.tuples.unwrap_or(bytes as f64),
            job_unit: input.tuples.map_or("bytes", |_| "tuples"),
            no_suite: None,
        })
    }

    /// A job that fails gives a measure that says so; only a fault of the set-up is an error.
    pub fn run(&mut self, action: Action) -> Result<Measure> {
        let measure = match self.prepare(action)? {
            None => self.measure(action)?,
            Some(failure) => Measure {
                failure: Some(format!("its input could not be made: {failure}")),
                ..Measure::default()
            },
        };
        if matches!(action, Action::First) {
            self.no_suite.clone_from(&measure.failure);
        }
        for entry in self.folder.read_dir().map_err(about(&self.folder))? {
            let path = entry?.path();
            if support::file_name(&path).starts_with("out.") {
                support::remove(&path)?;
            }
        }
        Ok(measure)
    }

    /// Makes the files that the action reads, besides the model.
    fn prepare(&mut self, action: Action) -> Result<Option<Failure>> {
        match action {
            Action::Pict => {
                let words = ["convert", &self.model, "--to", "pict", "-o", PICT_MODEL];
                let (output, _) = self.product.run(&words, &self.folder)?;
                return Ok((output.end != End::Exit(0)).then(|| output.to_string()));
            }
            Action::Update
            | Action::Resume
            | Action::MaxRows
            | Action::Check
            | Action::CheckReport
            | Action::ReadSuite(_)
            | Action::WriteSuite(_) => {}
            _ => return Ok(None),
        }
        if self.no_suite.is_none() && !self.folder.join(SUITE).exists() {
            self.run(Action::First)?;
        }
        match action {
            _ if self.no_suite.is_some() => {}
            Action::Update => self.write_old_suite()?,
            Action::ReadSuite(format) => self.write_copy(format)?,
            _ => {}
        }
        Ok(self.no_suite.clone())
    }

    /// The suite as it was before the model had its last parameter.
    fn write_old_suite(&self) -> Result<()> {
        let suite = support::read(&self.folder.join(SUITE))?;
        let starts = suite.lines().filter_map(|line| line.rsplit_once(','));
        let old: String = starts.flat_map(|(start, _)| [start, "\n"]).collect();
        support::write(&self.folder.join(OLD_SUITE), old)
    }

    fn write_copy(&self, format: SuiteFormat) -> Result<()> {
        let model = read_model(&self.folder.join(&self.model), &ReadOptions::default())?;
        let suite = read_suite(&self.folder.join(SUITE), &model)?.suite;
        let mut bytes = Vec::new();
        write_suite(&mut bytes, &model, &suite, format)?;
        support::write(&self.folder.join(format!("copy.{}", format.name())), bytes)
    }

    fn measure(&self, action: Action) -> Result<Measure> {
        let most_rows = match action {
            Action::MaxRows => support::read(&self.folder.join(SUITE))?.lines().count() / 2,
            Action::Sample => SAMPLES,
            _ => usize::MAX,
        };
        let arguments = (action.arguments().replace("MODEL", &self.model))
            .replace("HALF", &most_rows.to_string());
        let words: Vec<&str> = arguments.split_whitespace().collect();
        let (output, cost) = self.product.run(&words, &self.folder)?;
        let mut measure = Measure {
            cost,
            rows: None,
            failure: (output.end != End::Exit(0)).then(|| output.to_string()),
        };
        let Some(suite) = action.suite().filter(|_| measure.failure.is_none()) else {
            return Ok(measure);
        };
        if matches!(action, Action::Pict) {
            support::write(&self.folder.join(suite), &output.text)?;
        }
        let least_coverage = match action {
            Action::MaxRows | Action::Sample => 0,
            Action::Coverage => COVERAGE,
            _ => 100,
        };
        let [model, suite] = [&self.model, suite].map(|name| self.folder.join(name));
        match self.product.check(&model, &suite, None, least_coverage)? {
            Ok(rows) if rows > most_rows => measure.failure = Some(format!("it has {rows} rows")),
            Ok(rows) => measure.rows = Some(rows),
            Err(failure) => measure.failure = Some(failure),
        }
        Ok(measure)
    }
}
