//! Writes a model in another format, or says what that format cannot express.

mod clauses;
mod fastca;
mod pict;
mod plain;
mod proof;

use super::ModelFormat;
use crate::error::{Diagnostic, Result};
use crate::model::{Model, Parameter, Role};

/// A model as text.
#[derive(Clone, Debug, Default)]
pub struct WrittenModel {
    /// The model's file.
    pub text: String,
    /// The second file of a CASA model.
    pub constraints: Option<String>,
    /// What the format spells differently, though the valid combinations are the same.
    pub notes: Vec<String>,
}

/// Writes a model as FastCA text, PICT, DIMACS or CASA, with the same valid combinations.
///
/// # Errors
/// If the format is another, cannot express all of the model, or needs too much text for it.
pub fn write_model(model: &Model, format: ModelFormat) -> Result<WrittenModel> {
    let write = match format {
        ModelFormat::Fastca => fastca::write,
        ModelFormat::Pict => pict::write,
        ModelFormat::Dimacs => clauses::dimacs,
        ModelFormat::Casa => clauses::casa,
        _ => return Err(Diagnostic::new(format!("{format} models cannot be written")).into()),
    };
    model.validate(Some(1))?;
    refuse_losses(model, format)?;
    let mut written = write(model)?;
    if matches!(format, ModelFormat::Fastca | ModelFormat::Pict) {
        proof::read_back(model, &written.text, format)?;
    }
    let strength = model.strength.filter(|&strength| strength != 2);
    if let Some(strength) = strength.filter(|_| format != ModelFormat::Casa) {
        let note = format!("a {format} model has no strength: ask for {strength} when using it");
        written.notes.push(note);
    }
    Ok(written)
}

fn refuse_losses(model: &Model, format: ModelFormat) -> Result<()> {
    let (fastca, pict) = (format == ModelFormat::Fastca, format == ModelFormat::Pict);
    let any = |has: &dyn Fn(&Parameter) -> bool| model.parameters.iter().any(has);
    let has_uncovered = any(&|it| it.role != Role::Covered && !(pict && it.is_result()));
    let uncovered = "parameters that are not covered (--cover all covers them)";
    let features = [
        ("required rows", !model.patterns.is_empty(), fastca),
        ("[Relation] groups", !model.groups.is_empty(), fastca),
        (
            "conditional parameters",
            any(&|it| it.blank.is_some()),
            fastca,
        ),
        (
            "base choices",
            any(&|it| !it.base_choices.is_empty()),
            fastca,
        ),
        (
            "invalid values",
            any(&|it| !it.negative.is_empty()),
            fastca || pict,
        ),
        ("sub-models", !model.sub_models.is_empty(), pict),
        (
            "orders of single parameters",
            !model.own_strengths.is_empty(),
            pict,
        ),
        ("aliases", any(&|it| !it.aliases.is_empty()), pict),
        ("weights", any(&|it| !it.weights.is_empty()), pict),
        (
            uncovered,
            has_uncovered,
            fastca || format == ModelFormat::Dimacs,
        ),
    ];
    let lost = features
        .iter()
        .filter(|(_, is_used, fits)| *is_used && !fits);
    let lost: Vec<&str> = lost.map(|(name, ..)| *name).collect();
    if lost.is_empty() {
        return Ok(());
    }
    let message = format!("a {format} model cannot express {}", lost.join(", or "));
    let help = "choose another format, or take that out of the model";
    Err(Diagnostic::new(message).help(help).into())
}

/// An invalid value without the mark that PICT gives it.
fn unprefixed(name: &str) -> &str {
    name.strip_prefix('~').unwrap_or(name)
}

/// The note for formats in which a parameter is either covered or hidden.
fn note_on_shown(model: &Model) -> Option<String> {
    let count = model.columns().count() - model.covered().count();
    (count > 0).then(|| {
        format!("the parameters that are not covered ({count}) become auxiliary, and so have no column in a suite")
    })
}
