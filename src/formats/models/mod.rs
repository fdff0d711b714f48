//! A reader for each model format, and writers for some.

mod base_choice;
mod boolean;
mod casa;
mod clafer;
mod comparisons;
mod condition;
mod ctwedge;
mod declarations;
mod detect;
mod dimacs;
mod fastca;
mod feature_tree;
mod featureide;
mod infix;
mod lexicon;
mod limits;
mod meaning;
mod number;
mod pict;
mod ranking;
mod seeds;
mod smt;
mod tokens;
mod uvl;
mod words;
mod write;

use std::fmt;
use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use self::fastca::add_constraints;
use self::meaning::UnknownValues;
pub use self::pict::PictOptions;
pub use self::write::{WrittenModel, write_model};
use crate::error::{Diagnostic, Result, Source};
use crate::model::Model;

/// A format of model files.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum ModelFormat {
    /// The `[Parameter]` and `[Constraint]` text of FastCA and ACTS.
    Fastca,
    /// CASA's pair of `.model` and `.constraints` files.
    Casa,
    /// DIMACS CNF.
    Dimacs,
    /// FeatureIDE's XML.
    FeatureIde,
    /// The Universal Variability Language, at its Boolean level.
    Uvl,
    /// PICT's `name: values` text.
    Pict,
    /// CTWedge's `.ctw` text.
    Ctwedge,
    /// The part of SMT-LIB's `QF_BV` that Baital reads.
    Smt,
    /// Baital's Clafer-like text.
    Clafer,
}

impl fmt::Display for ModelFormat {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str(match self {
            Self::Fastca => "FastCA/ACTS",
            Self::Casa => "CASA",
            Self::Dimacs => "DIMACS",
            Self::FeatureIde => "FeatureIDE",
            Self::Uvl => "UVL",
            Self::Pict => "PICT",
            Self::Ctwedge => "CTWedge",
            Self::Smt => "QF_BV",
            Self::Clafer => "Clafer-like",
        })
    }
}

/// Which features of a feature model are covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cover {
    /// Every feature or variable.
    All,
    /// Those that are not abstract or auxiliary.
    Concrete,
    /// Those without children.
    Leaves,
}

/// Where the constraints of a CASA model are.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub enum CasaConstraints {
    /// In `NAME.constraints`, beside the model.
    #[default]
    Beside,
    /// In this file.
    File(PathBuf),
    /// There are none.
    None,
}

/// How to read a model.
#[derive(Clone, Debug, Default)]
pub struct ReadOptions {
    /// Told from the content unless given.
    pub format: Option<ModelFormat>,
    /// The format's own default unless given.
    pub cover: Option<Cover>,
    /// Only for CASA models.
    pub constraints: CasaConstraints,
    /// A constraint may name a value that is not declared: the term is false, with a warning.
    pub allow_unknown_values: bool,
    /// Only for PICT models and seed rows.
    pub pict: PictOptions,
    /// A file of rows that the result must hold, in the layout of PICT's output.
    pub seed_rows: Option<PathBuf>,
    /// Requires each value in a row whose other cells are base choices, and makes 1 the strength.
    pub base_choice: bool,
}

/// Reads a model file.
///
/// # Errors
/// If a file cannot be read or is not a model.
pub fn read_model(path: &Path, options: &ReadOptions) -> Result<Model> {
    read(&super::read_source(path)?, Some(path), options)
}

/// Reads a model from a text. Nothing lies beside a text, so a CASA model needs
/// [`ReadOptions::constraints`].
///
/// # Errors
/// If the text is not a model.
pub fn parse_model(source: &Arc<Source>, options: &ReadOptions) -> Result<Model> {
    read(source, None, options)
}

fn read(source: &Arc<Source>, path: Option<&Path>, options: &ReadOptions) -> Result<Model> {
    if source.text.trim().is_empty() {
        return Err(Diagnostic::new(format!("{} is empty", source.name)).into());
    }
    let format = options.format.map_or_else(|| detect::format(source), Ok)?;
    check_options(source, format, options)?;
    let unknown = if options.allow_unknown_values {
        UnknownValues::All
    } else {
        UnknownValues::None
    };
    let mut model = match format {
        ModelFormat::Pict => pict::read(source, options.pict, options.allow_unknown_values),
        ModelFormat::Clafer => clafer::read(source),
        ModelFormat::Ctwedge => ctwedge::read(source, unknown),
        ModelFormat::Smt => smt::read(source),
        ModelFormat::Casa => casa::read(source, path, &options.constraints),
        ModelFormat::Dimacs => dimacs::read(source, options.cover),
        ModelFormat::Fastca => fastca::read(source, options.cover, unknown),
        ModelFormat::FeatureIde => featureide::read(source, options.cover),
        ModelFormat::Uvl => uvl::read(source, options.cover),
    }?;
    if let Some(path) = &options.seed_rows {
        seeds::add(&super::read_source(path)?, options.pict, &mut model)?;
    }
    if options.base_choice {
        base_choice::require(&mut model)?;
    }
    Ok(model)
}

/// Refuses options that would have no effect, as whoever gave them expects one.
fn check_options(source: &Source, format: ModelFormat, options: &ReadOptions) -> Result<()> {
    use ModelFormat::{Casa, Dimacs, FeatureIde, Uvl};
    let has_tree = matches!(format, FeatureIde | Uvl);
    let (option, purpose) = match (format, options.cover, &options.constraints) {
        (_, Some(Cover::Concrete), _) if !has_tree && format != Dimacs => {
            ("--cover concrete", "DIMACS, FeatureIDE and UVL")
        }
        (_, Some(Cover::Leaves), _) if !has_tree => ("--cover leaves", "FeatureIDE and UVL"),
        (Casa, ..) | (.., CasaConstraints::Beside) => return Ok(()),
        (.., CasaConstraints::File(_)) => ("--constraints", "CASA"),
        (.., CasaConstraints::None) => ("--no-constraints", "CASA"),
    };
    let name = &source.name;
    let message = format!("{option} is for {purpose} models, and {name} is a {format} model");
    Err(Diagnostic::new(message).into())
}
