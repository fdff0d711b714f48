//! The comments with which the model counting competition asks for a kind of count.

use std::collections::BTreeMap;
use std::collections::btree_map::Entry;
use std::sync::Arc;

use super::super::words::Text;
use super::{lines, projection_in};
use crate::count::{Fraction, Question, Weights};
use crate::error::{Result, Source};
use crate::model::{Model, Role};

/// By parameter and value.
type Given<'a> = BTreeMap<(usize, u32), (Fraction, Text<'a>)>;

impl Question {
    /// Takes the `c t` and `c p weight` lines from the text that `model` was read from. A text in
    /// another format has none. What is odd about them joins the model's warnings.
    ///
    /// # Errors
    /// If such a line is malformed, or the weights are ambiguous.
    pub fn new(mut model: Model, source: &Arc<Source>) -> Result<Self> {
        let (mut kind, mut projection) = (None::<&str>, None);
        let mut given = Given::new();
        for line in lines(source).filter(|line| line.starts_with('c')) {
            let comment = line.part(&line.as_str()[1..]);
            let words: Vec<_> = comment.words().collect();
            match words.iter().map(|word| word.as_str()).collect::<Vec<_>>()[..] {
                ["t", name @ ("mc" | "wmc" | "pmc" | "pwmc")] => {
                    if kind.is_some_and(|earlier| earlier != name) {
                        return line.fail("an earlier line asks for another kind of count");
                    }
                    kind = Some(name);
                }
                ["t", name] if name.contains("mc") => {
                    return words[1].fail("expected mc, wmc, pmc or pwmc as the kind of count");
                }
                ["p", "weight", ..] => weight(&words[2..], line, &model, &mut given)?,
                // SharpVelvet leaves out the word.
                ["p", literal, _, "0"] if literal.parse::<isize>().is_ok() => {
                    weight(&words[1..], line, &model, &mut given)?;
                }
                _ if projection_in(comment).is_some() => projection = Some(line),
                _ => {}
            }
        }

        let asks_for = |letter| kind.map(|kind| kind.contains(letter));
        let ignored = |line: Text<'_>, what| {
            line.blame(format!(
                "the `c t` line asks for a count without {what}, so this is ignored"
            ))
        };
        if let Some(line) = projection.filter(|_| asks_for('p') == Some(false)) {
            model.warnings.push(ignored(line, "projection"));
            (model.parameters.iter_mut()).for_each(|parameter| parameter.role = Role::Covered);
        }
        let weighted = asks_for('w').unwrap_or(!given.is_empty());
        if let Some((_, line)) = given.values().next().filter(|_| !weighted) {
            model.warnings.push(ignored(*line, "weights"));
        }
        let hides = model.columns().count() < model.parameters.len();
        Ok(Self {
            weights: weighted.then(|| complete(&given, &mut model)).transpose()?,
            projected: hides || asks_for('p') == Some(true),
            model,
        })
    }
}

/// Reads `LITERAL WEIGHT 0`.
fn weight<'a>(
    words: &[Text<'a>],
    line: Text<'a>,
    model: &Model,
    given: &mut Given<'a>,
) -> Result<()> {
    let (literal, number) = match *words {
        [literal, number] => (literal, number),
        [literal, number, end] if &*end == "0" => (literal, number),
        _ => return line.fail("expected `c p weight LITERAL WEIGHT 0`"),
    };
    let count = model.parameters.len();
    let signed = literal.parse::<isize>().ok();
    let Some(signed) = signed.filter(|it| (1..=count).contains(&it.unsigned_abs())) else {
        return literal.fail(format!(
            "there is no literal {literal}: the formula has {count} variables"
        ));
    };
    let weight =
        (number.parse()).or_else(|cause| number.fail(format!("{cause}, found {number}")))?;
    match given.entry((signed.unsigned_abs() - 1, u32::from(signed > 0))) {
        Entry::Vacant(entry) => drop(entry.insert((weight, line))),
        Entry::Occupied(entry) if entry.get().0 == weight => {}
        Entry::Occupied(_) => return line.fail(format!("{literal} has another weight already")),
    }
    Ok(())
}

/// The weights of the variables that count, with both literals of each.
fn complete(given: &Given<'_>, model: &mut Model) -> Result<Weights> {
    const HELP: &str = "give a weight to both literals, since counters disagree on a missing one";
    let mut weights = Weights::default();
    let (mut hidden, mut lone) = (None, None);
    for (&(parameter, value), (weight, line)) in given {
        if model.parameters[parameter].role == Role::Hidden {
            hidden.get_or_insert(line);
            continue;
        }
        weights.set(parameter, value, weight.clone());
        if !given.contains_key(&(parameter, 1 - value)) {
            let Some(rest) = weight.complement() else {
                return line.advise("the opposite literal has no weight", HELP);
            };
            lone.get_or_insert(line);
            weights.set(parameter, 1 - value, rest);
        }
    }
    let hidden = hidden.map(|line| line.blame("weights outside the projection are ignored"));
    let lone = lone.map(|line| {
        let message = "where only one literal has a weight, the other gets 1 minus that";
        line.blame(message).help(HELP)
    });
    model.warnings.extend(hidden.into_iter().chain(lone));
    Ok(weights)
}
