//! Constraints as text, for a model that is built in code.

use super::constraint;
use crate::error::{Result, Source};
use crate::formats::models::declarations::Declarations;
use crate::formats::models::meaning::{Meaning, UnknownValues};
use crate::formats::models::words::Text;
use crate::model::{Model, Rule};

/// Adds constraints that are written as in the `[Constraint]` section of a model file. Messages
/// call each `constraint N`, by its position among the model's rules.
///
/// ```
/// use fastca::formats::models::add_constraints;
/// use fastca::model::{Model, Parameter};
///
/// let mut model = Model::new([
///     Parameter::new("pay", ["cash", "card"]),
///     Parameter::new("lanes", ["1", "2", "4"]),
/// ]);
/// add_constraints(&mut model, ["pay = cash => lanes < 4"])?;
/// assert_eq!(model.broken_rule(&[0, 2]), Some(0));
///
/// let error = add_constraints(&mut model, ["pay != cart"]).unwrap_err().to_string();
/// assert!(error.contains("constraint 2") && error.contains("the nearest is `card`"));
/// # Ok::<(), fastca::Error>(())
/// ```
///
/// # Errors
/// If a text is not a constraint on the model's parameters. The model is then unchanged.
pub fn add_constraints(
    model: &mut Model,
    constraints: impl IntoIterator<Item = impl AsRef<str>>,
) -> Result<()> {
    let names = model.parameters.iter();
    let names: Vec<_> = names
        .map(|it| Source::new("parameters", &it.name))
        .collect();
    let (mut declared, mut copy) = (Declarations::default(), Model::default());
    for (name, parameter) in names.iter().zip(&model.parameters) {
        declared.add(Text::of(name), parameter.clone(), false, &mut copy)?;
    }
    let texts = constraints.into_iter().zip(model.rules.len() + 1..);
    let sources = texts.map(|(text, number)| {
        let line = text.as_ref().replace(['\n', '\r'], " ");
        Source::new(format!("constraint {number}"), line)
    });
    let sources: Vec<_> = sources.collect();
    let meaning = Meaning::new(&declared, UnknownValues::None);
    let mut rules = Vec::new();
    for source in &sources {
        let line = Text::of(source).trimmed();
        rules.push(Rule {
            expr: constraint::read(line, &meaning)?.finish(),
            place: Some(line.place()),
        });
    }
    model.rules.extend(rules);
    model.warnings.extend(meaning.into_warnings());
    Ok(())
}
