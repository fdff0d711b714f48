//! CASA's two files, both streams of words. Values are numbered from 0 across all parameters.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use super::words::Text;
use super::{CasaConstraints, limits};
use crate::error::{Diagnostic, Result, Source};
use crate::formats::read_source;
use crate::model::{Expr, Model, Parameter, Rule};

/// Reads the model in `source`, which came from `path` if it came from a file.
pub fn read(
    source: &Arc<Source>,
    path: Option<&Path>,
    constraints: &CasaConstraints,
) -> Result<Model> {
    let mut model = read_parameters(Text::of(source))?;
    let constraints = match constraints {
        CasaConstraints::None => return Ok(model),
        CasaConstraints::File(file) => read_source(file)?,
        CasaConstraints::Beside => read_source(&constraints_beside(path)?)?,
    };
    model.rules = read_clauses(Text::of(&constraints), &model.parameters)?;
    Ok(model)
}

fn constraints_beside(model: Option<&Path>) -> Result<PathBuf> {
    let message = match model {
        None => "a CASA model keeps its constraints in a second file".to_owned(),
        Some(model) => {
            let own = model.with_extension("constraints");
            let candidates = [Some(own.clone()), shared_constraints(model)];
            if let Some(found) = candidates.into_iter().flatten().find(|path| path.exists()) {
                return Ok(found);
            }
            format!(
                "the constraints of this CASA model are missing: there is no {}",
                own.display()
            )
        }
    };
    let help = "name the file with --constraints, or say with --no-constraints that there is none";
    Err(Diagnostic::new(message).help(help).into())
}

/// `NAME_2wise.model` to `NAME_6wise.model` share `NAME.constraints`.
fn shared_constraints(model: &Path) -> Option<PathBuf> {
    let (name, strength) = model
        .file_stem()?
        .to_str()?
        .strip_suffix("wise")?
        .rsplit_once('_')?;
    strength.parse::<u8>().ok()?;
    Some(model.with_file_name(format!("{name}.constraints")))
}

fn read_parameters(text: Text<'_>) -> Result<Model> {
    let mut stream = Stream {
        words: text.words(),
        last: text,
    };
    let mut model = Model {
        strength: Some(stream.positive("the strength")?),
        ..Model::default()
    };
    let count = stream.positive("the number of parameters")?;
    limits::PARAMETERS.check(count, stream.last)?;
    let mut total = 0_usize;
    for position in 0..count {
        let name = format!("P{position}");
        let size = stream.positive(&format!("the number of values of {name}"))?;
        total = total.saturating_add(size);
        limits::VALUES.check(total, stream.last)?;
        model.parameters.push(Parameter::new(
            name,
            (0..size).map(|value| value.to_string()),
        ));
    }
    stream.end(count, "parameters")?;
    Ok(model)
}

fn read_clauses(text: Text<'_>, parameters: &[Parameter]) -> Result<Vec<Rule>> {
    let cells: Vec<(usize, u32)> = (parameters.iter().enumerate())
        .flat_map(|(at, parameter)| {
            (0..parameter.values.len() as u32).map(move |value| (at, value))
        })
        .collect();
    let mut stream = Stream {
        words: text.words(),
        last: text,
    };
    let count = stream.count("the number of clauses")?;
    let mut rules = Vec::new();
    for _ in 0..count {
        let length = stream.count("the length of a clause")?;
        let start = stream.last;
        let literals = (0..length).map(|_| stream.literal(&cells));
        rules.push(Rule {
            expr: Expr::Any(literals.collect::<Result<_>>()?),
            place: Some(start.through(stream.last).place()),
        });
    }
    stream.end(count, "clauses")?;
    Ok(rules)
}

struct Stream<'a, Words> {
    words: Words,
    /// The word read last, at first the whole text.
    last: Text<'a>,
}

impl<'a, Words: Iterator<Item = Text<'a>>> Stream<'a, Words> {
    fn word(&mut self, what: &str) -> Result<Text<'a>> {
        let Some(word) = self.words.next() else {
            return self
                .last
                .fail(format!("the file ends where {what} should follow"));
        };
        self.last = word;
        Ok(word)
    }

    fn count(&mut self, what: &str) -> Result<usize> {
        self.word(what)?.count(what)
    }

    fn positive(&mut self, what: &str) -> Result<usize> {
        match self.count(what)? {
            0 => self.last.fail(format!("{what} must be at least 1")),
            count => Ok(count),
        }
    }

    fn literal(&mut self, cells: &[(usize, u32)]) -> Result<Expr> {
        let sign = self.word("`+` or `-`")?;
        let number = match sign.as_str().strip_prefix(['+', '-']) {
            Some("") => self.word("the number of a value")?,
            Some(attached) => sign.part(attached),
            None => return sign.fail(format!("expected `+` or `-`, found {sign}")),
        };
        let Some(&(parameter, value)) = cells.get(number.count("the number of a value")?) else {
            let last = cells.len() - 1;
            return number.fail(format!(
                "there is no value {number}: the model's are 0 to {last}"
            ));
        };
        let chosen = Expr::Is(parameter, value);
        Ok(if sign.starts_with('+') {
            chosen
        } else {
            !chosen
        })
    }

    fn end(mut self, count: usize, things: &str) -> Result<()> {
        self.words.next().map_or(Ok(()), |extra| {
            extra.fail(format!(
                "the file gives the number of {things} as {count}, but goes on with {extra}"
            ))
        })
    }
}
