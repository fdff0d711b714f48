//! A reader for each model format.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use crate::error::{Error, Result, Source};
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
}

/// Reads a model file.
///
/// # Errors
/// If a file cannot be read or is not a model.
pub fn read_model(path: &Path, options: &ReadOptions) -> Result<Model> {
    parse_model(&super::read_source(path)?, options)
}

/// Reads a model from a text.
///
/// # Errors
/// If the text is not a model.
pub fn parse_model(_source: &Arc<Source>, _options: &ReadOptions) -> Result<Model> {
    Err(Error::Internal("no reader yet".into()))
}
