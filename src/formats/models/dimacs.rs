//! DIMACS CNF, read as a stream of words, with the names and projections in its comments.

mod counting;

use std::sync::Arc;

use rustc_hash::FxHashSet;

use super::words::Text;
use super::{Cover, limits};
use crate::error::{Diagnostic, Result, Source};
use crate::model::{Expr, Model, Parameter, Role, Rule};

/// Reads a formula as a model with the values `0` and `1`.
pub fn read(source: &Arc<Source>, cover: Option<Cover>) -> Result<Model> {
    let mut formula = Formula::default();
    for line in lines(source) {
        match line.as_bytes()[0] {
            b'c' => formula.comment(line.part(&line.as_str()[1..]))?,
            b'p' => formula.header(line)?,
            _ => line.words().try_for_each(|word| formula.literal(word))?,
        }
    }
    if let Some(start) = formula.clause_start {
        return start.advise(
            "the last clause is not ended by 0",
            "the file may have been cut short",
        );
    }
    formula.into_model(source, cover)
}

/// The lines that are not blank, up to the trailer.
fn lines(source: &Arc<Source>) -> impl Iterator<Item = Text<'_>> {
    let lines = Text::of(source).filled_lines();
    lines.take_while(|line| !line.starts_with('%'))
}

/// The variables of a comment, if it is `ind` or `p show`.
fn projection_in(comment: Text<'_>) -> Option<impl Iterator<Item = Text<'_>>> {
    let mut words = comment.words().peekable();
    let first = words.next()?;
    let is_list = &*first == "ind" || &*first == "p" && &*words.next()? == "show";
    // Without a number, it is a remark that happens to start with the same word.
    (is_list && words.peek()?.parse::<isize>().is_ok()).then(|| words.filter(|word| &**word != "0"))
}

#[derive(Default)]
struct Formula<'a> {
    header: Option<Header<'a>>,
    labels: Vec<Label<'a>>,
    /// The variables of `c ind` and `c p show` lines, if there are such lines.
    projection: Option<Vec<(usize, Text<'a>)>>,
    highest_variable: usize,
    rules: Vec<Rule>,
    clause: Vec<Expr>,
    clause_start: Option<Text<'a>>,
}

struct Header<'a> {
    line: Text<'a>,
    variables: usize,
    clauses: usize,
}

/// A comment that names a variable.
struct Label<'a> {
    variable: usize,
    name: &'a str,
    auxiliary: bool,
    before_header: bool,
}

impl<'a> Formula<'a> {
    fn header(&mut self, line: Text<'a>) -> Result<()> {
        if self.header.is_some() {
            return line.fail("this is a second header");
        }
        match line.words().collect::<Vec<_>>()[..] {
            [p, kind, variables, clauses] if (&*p, &*kind) == ("p", "cnf") => {
                let count = variables.count("the number of variables")?;
                limits::PARAMETERS.check(count, variables)?;
                self.header = Some(Header {
                    line,
                    variables: count,
                    clauses: clauses.count("the number of clauses")?,
                });
                Ok(())
            }
            _ => line.fail("expected the header `p cnf VARIABLES CLAUSES`"),
        }
    }

    fn literal(&mut self, word: Text<'a>) -> Result<()> {
        let Ok(literal) = word.parse::<isize>() else {
            return word.fail(format!("expected the number of a variable, found {word}"));
        };
        let start = *self.clause_start.get_or_insert(word);
        let variable = literal.unsigned_abs();
        if variable == 0 {
            self.clause_start = None;
            self.rules.push(Rule {
                expr: Expr::Any(self.clause.drain(..).collect()),
                place: Some(start.through(word).place()),
            });
        } else {
            limits::PARAMETERS.check(variable, word)?;
            self.highest_variable = self.highest_variable.max(variable);
            self.clause
                .push(Expr::Is(variable - 1, u32::from(literal > 0)));
        }
        Ok(())
    }

    fn comment(&mut self, comment: Text<'a>) -> Result<()> {
        let mut words = comment.words();
        let Some(first) = words.next() else {
            return Ok(());
        };
        if let Some(listed) = projection_in(comment) {
            let projection = self.projection.get_or_insert_default();
            for word in listed {
                projection.push((word.count("the number of a variable")?, word));
            }
        } else if let Ok(variable) = first.trim_end_matches('$').parse() {
            self.labels.push(Label {
                variable,
                name: name_in(words).map_or("", Text::as_str),
                auxiliary: first.ends_with('$'),
                before_header: self.header.is_none(),
            });
        }
        Ok(())
    }

    fn into_model(self, source: &Source, cover: Option<Cover>) -> Result<Model> {
        let declared = self.header.as_ref().map_or(0, |header| header.variables);
        let mut parameters =
            vec![Parameter::new("", ["0", "1"]); declared.max(self.highest_variable)];
        if let Some(projection) = self
            .projection
            .as_ref()
            .filter(|_| cover != Some(Cover::All))
        {
            project(&mut parameters, projection)?;
        }
        for label in &self.labels {
            // A number that is no variable starts an ordinary remark, such as a date.
            if let Some(parameter) = parameters.get_mut(label.variable.wrapping_sub(1)) {
                // Remarks come before the list of names or among the clauses; the list is
                // what stands last before the header.
                if parameter.name.is_empty() || label.before_header {
                    label.name.clone_into(&mut parameter.name);
                }
                if label.auxiliary && cover == Some(Cover::Concrete) {
                    parameter.role = Role::Hidden;
                }
            }
        }
        make_names_unique(&mut parameters);
        Ok(Model {
            parameters,
            warnings: self.header_warnings(source),
            rules: self.rules,
            ..Model::default()
        })
    }

    fn header_warnings(&self, source: &Source) -> Vec<Diagnostic> {
        let Some(header) = &self.header else {
            return vec![Diagnostic::new(format!(
                "{} has no `p cnf` header",
                source.name
            ))];
        };
        let mut warnings = Vec::new();
        let (highest, clauses) = (self.highest_variable, self.rules.len());
        if highest > header.variables {
            warnings.push(header.line.blame(format!(
                "the header says {} variables, but the clauses use {highest}; all count",
                header.variables
            )));
        }
        if clauses != header.clauses {
            warnings.push(header.line.blame(format!(
                "the header says {} clauses, but the file has {clauses}; all are used",
                header.clauses
            )));
        }
        warnings
    }
}

/// The name in the words after a variable's number, less the Kconfig kind and default.
fn name_in<'a>(mut words: impl Iterator<Item = Text<'a>>) -> Option<Text<'a>> {
    let first = words.next()?;
    let mut rest: Vec<_> = words.collect();
    if let Some(kind) = rest.iter().position(|word| &**word == "nonbool") {
        rest.truncate(kind);
    } else {
        rest.pop_if(|word| matches!(&**word, "bool" | "choice_bool" | "hidden_bool"));
    }
    Some(first.through(*rest.last().unwrap_or(&first)))
}

/// Hides the variables outside a projection.
fn project(parameters: &mut [Parameter], projection: &[(usize, Text<'_>)]) -> Result<()> {
    for parameter in &mut *parameters {
        parameter.role = Role::Hidden;
    }
    let count = parameters.len();
    for (variable, word) in projection {
        let Some(parameter) = parameters.get_mut(variable.wrapping_sub(1)) else {
            return word.fail(format!(
                "there is no variable {word}: the formula has {count}"
            ));
        };
        parameter.role = Role::Covered;
    }
    Ok(())
}

/// Names the nameless `x7`, and turns a repeated name into `NAME#7`.
fn make_names_unique(parameters: &mut [Parameter]) {
    let mut taken = FxHashSet::default();
    for (parameter, variable) in parameters.iter_mut().zip(1_usize..) {
        if parameter.name.is_empty() {
            parameter.name = format!("x{variable}");
        }
        while !taken.insert(parameter.name.clone()) {
            parameter.name = format!("{}#{variable}", parameter.name);
        }
    }
}
