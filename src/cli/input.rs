//! The flags that say which model to read, and how.

use std::io::stdin;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use clap::{Args, ValueEnum};
use fastca::formats::models::{self, CasaConstraints, ModelFormat, PictOptions, ReadOptions};
use fastca::formats::read_source_from;
use fastca::formats::suites::{self, SuiteFile};
use fastca::{Diagnostic, Model, Result, Source};

/// What messages call standard input.
pub const STANDARD_INPUT: &str = "<stdin>";

#[derive(Args)]
pub struct ModelPath {
    /// The model, or - for standard input
    #[arg(required_unless_present = "file")]
    model: Option<PathBuf>,
    /// Another way to give the model
    #[arg(long, value_name = "MODEL", conflicts_with = "model")]
    file: Option<PathBuf>,
}

impl ModelPath {
    pub fn path(&self) -> &PathBuf {
        let path = self.model.as_ref().or(self.file.as_ref());
        path.expect("clap demands one of the two")
    }
}

#[derive(Args)]
#[command(next_help_heading = "Reading the model")]
pub struct ModelFlags {
    /// The model's format [default: told from its content]
    #[arg(long, value_name = "FORMAT")]
    input_format: Option<Format>,
    /// The constraints of a CASA model [default: NAME.constraints beside NAME.model]
    #[arg(long, value_name = "PATH")]
    constraints: Option<PathBuf>,
    /// The CASA model has no constraints file
    #[arg(long, conflicts_with = "constraints")]
    no_constraints: bool,
    /// Which features of a feature model to cover
    #[arg(long, value_name = "FEATURES")]
    cover: Option<Cover>,
    /// Let a constraint name a value that is not declared, as PICT does: the term is false
    #[arg(long)]
    allow_unknown_values: bool,
    /// Rows that the suite must hold: a PICT seed file, with a header and tabs
    #[arg(long, value_name = "PATH")]
    seed_rows: Option<PathBuf>,
    /// Require each value in a row whose other cells are the base choices; makes 1 the default strength
    #[arg(long)]
    base_choice: bool,
}

#[derive(Clone, Copy, ValueEnum)]
enum Format {
    #[value(alias = "acts")]
    Fastca,
    Casa,
    #[value(alias = "cnf")]
    Dimacs,
    Featureide,
    Uvl,
    Pict,
    Ctwedge,
    Smt,
    Clafer,
}

#[derive(Clone, Copy, ValueEnum)]
enum Cover {
    All,
    Concrete,
    Leaves,
}

impl ModelFlags {
    /// Reads the model at `path`, or on standard input.
    pub fn read(&self, path: &Path) -> Result<Model> {
        read_model(path, &self.options())
    }

    /// Every file that reading the model at `path` may open.
    pub fn files(&self, path: &Path) -> Vec<PathBuf> {
        let beside = || path.with_extension("constraints");
        let constraints = self.constraints.clone().unwrap_or_else(beside);
        let files = [path.to_owned(), constraints].into_iter();
        files.chain(self.seed_rows.clone()).collect()
    }

    pub fn options(&self) -> ReadOptions {
        ReadOptions {
            format: self.input_format.map(|format| match format {
                Format::Fastca => ModelFormat::Fastca,
                Format::Casa => ModelFormat::Casa,
                Format::Dimacs => ModelFormat::Dimacs,
                Format::Featureide => ModelFormat::FeatureIde,
                Format::Uvl => ModelFormat::Uvl,
                Format::Pict => ModelFormat::Pict,
                Format::Ctwedge => ModelFormat::Ctwedge,
                Format::Smt => ModelFormat::Smt,
                Format::Clafer => ModelFormat::Clafer,
            }),
            allow_unknown_values: self.allow_unknown_values,
            pict: PictOptions::default(),
            seed_rows: self.seed_rows.clone(),
            base_choice: self.base_choice,
            cover: self.cover.map(|cover| match cover {
                Cover::All => models::Cover::All,
                Cover::Concrete => models::Cover::Concrete,
                Cover::Leaves => models::Cover::Leaves,
            }),
            constraints: match &self.constraints {
                Some(path) => CasaConstraints::File(path.clone()),
                None if self.no_constraints => CasaConstraints::None,
                None => CasaConstraints::Beside,
            },
        }
    }
}

/// Reads the model at `path`, or on standard input.
pub fn read_model(path: &Path, options: &ReadOptions) -> Result<Model> {
    if is_standard_stream(path) {
        models::parse_model(&read_standard_input()?, options)
    } else {
        models::read_model(path, options)
    }
}

/// Whether the path is `-`.
pub fn is_standard_stream(path: &Path) -> bool {
    path == Path::new("-")
}

pub fn read_standard_input() -> Result<Arc<Source>> {
    read_source_from(STANDARD_INPUT, &mut stdin().lock())
}

/// Reads the suite at `path`, or on standard input.
pub fn read_suite(path: &Path, model: &Model) -> Result<SuiteFile> {
    if is_standard_stream(path) {
        suites::read_suite_from(STANDARD_INPUT, &mut stdin().lock(), model)
    } else {
        suites::read_suite(path, model)
    }
}

pub fn refuse_two_pipes(model: &Path, suite: &Path) -> Result<()> {
    if is_standard_stream(model) && is_standard_stream(suite) {
        let message = "the model and the suite cannot both come from standard input";
        return Err(Diagnostic::new(message).into());
    }
    Ok(())
}
