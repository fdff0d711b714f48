//! Writes FastCA's text. Clauses keep to the narrow form that FastCA itself reads.

use std::cell::RefCell;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{WrittenModel, note_on_shown, plain};
use crate::error::Result;
use crate::formats::models::declarations::{BLANK, truth};
use crate::model::{Expr, Model, Parameter, Pattern, Role, Term};

pub fn write(model: &Model) -> Result<WrittenModel> {
    let declarations = |is_covered: bool| {
        let parameters = model.parameters.iter();
        let chosen = parameters.filter(|it| (it.role == Role::Covered) == is_covered);
        chosen.map(declaration).collect::<Vec<_>>()
    };
    let writer = Writer {
        model,
        names: model.parameters.iter().map(|it| &*it.name).collect(),
        spells: RefCell::default(),
    };
    let rules = plain::rules(model, &|expr| writer.can_spell(expr))?;
    let constraints = plain::conjuncts(&rules).into_iter();
    let relations = (1..).zip(&model.groups).map(|(number, group)| {
        let names = writer.list(&group.parameters);
        format!("R{number}: ({names}, {})", group.strength)
    });
    let sections = [
        ("System", vec!["Name: model".to_owned()]),
        ("Parameter", declarations(true)),
        ("Auxiliar", declarations(false)),
        (
            "Constraint",
            constraints.map(|expr| writer.condition(expr)).collect(),
        ),
        ("Relation", relations.collect()),
        ("Test Set", writer.test_set()),
    ];
    let filled = sections.iter().filter(|(_, lines)| !lines.is_empty());
    let sections = filled.map(|(heading, lines)| format!("[{heading}]\n{}\n", lines.join("\n")));
    Ok(WrittenModel {
        text: sections.collect::<Vec<_>>().join("\n"),
        constraints: None,
        notes: note_on_shown(model).into_iter().collect(),
    })
}

fn declaration(parameter: &Parameter) -> String {
    let values = || parameter.values.iter().filter(|value| !value.is_empty());
    let kind = if values().all(|value| value.parse::<i64>().is_ok()) {
        "int"
    } else if values().all(|value| truth(value).is_some()) {
        "boolean"
    } else {
        "enum"
    };
    let base_choices: FxHashSet<_> = parameter.base_choices.iter().collect();
    let list = |is_invalid: bool| {
        let values = (0..).zip(&parameter.values);
        let chosen = values.filter(|(at, _)| parameter.is_negative(*at) == is_invalid);
        let spelt = chosen.map(|(at, value)| match value {
            _ if parameter.blank == Some(at) => BLANK.to_owned(),
            _ if base_choices.contains(&at) => format!("[{value}]"),
            _ => value.clone(),
        });
        spelt.collect::<Vec<_>>().join(", ")
    };
    let separator = if parameter.negative.is_empty() {
        ""
    } else {
        " ; "
    };
    let (name, valid, invalid) = (&parameter.name, list(false), list(true));
    format!("{name}({kind}): {valid}{separator}{invalid}")
}

struct Writer<'a> {
    model: &'a Model,
    names: FxHashSet<&'a str>,
    /// By parameter and the address of a table of numbers, whether its values spell those.
    spells: RefCell<FxHashMap<(usize, *const i64), bool>>,
}

impl Writer<'_> {
    fn list(&self, parameters: &[usize]) -> String {
        let names = parameters
            .iter()
            .map(|&at| &*self.model.parameters[at].name);
        names.collect::<Vec<_>>().join(", ")
    }

    fn test_set(&self) -> Vec<String> {
        let patterns = &self.model.patterns;
        let cells = patterns.iter().flat_map(|pattern| &pattern.cells);
        let mut columns: Vec<usize> = cells.map(|&(parameter, _)| parameter).collect();
        columns.sort_unstable();
        columns.dedup();
        let row = |pattern: &Pattern| {
            let mut cells = vec!["*".to_owned(); columns.len()];
            for &(parameter, value) in &pattern.cells {
                cells[columns.partition_point(|&at| at < parameter)] = self.value(parameter, value);
            }
            cells.join(", ")
        };
        let header = (!columns.is_empty()).then(|| self.list(&columns));
        let rows = header.into_iter().chain(patterns.iter().map(row));
        rows.filter(|row| !row.is_empty()).collect()
    }

    /// Bare where that cannot be misread.
    fn value(&self, parameter: usize, value: u32) -> String {
        let value = &self.model.parameters[parameter].values[value as usize];
        let is_word = value
            .chars()
            .all(|it| it.is_alphanumeric() || "_.-".contains(it));
        let is_plain = is_word && !value.is_empty() && !self.names.contains(value.as_str());
        if is_plain || value.contains('"') {
            value.clone()
        } else {
            format!("\"{value}\"")
        }
    }

    fn can_spell(&self, expr: &Expr) -> bool {
        match expr {
            // A lone constant would have to be a declared value.
            Expr::Compare(_, left, right) => match (&**left, &**right) {
                (Term::Number(_), Term::Lookup(..)) | (Term::Lookup(..), Term::Number(_)) => false,
                _ => self.is_literal(left) && self.is_literal(right),
            },
            _ => true,
        }
    }

    /// Whether each parameter in a term stands for the numbers that its values spell.
    fn is_literal(&self, term: &Term) -> bool {
        match term {
            Term::Number(_) => true,
            Term::Lookup(parameter, numbers) => {
                let values = self.model.parameters[*parameter].values.iter();
                let spells =
                    || (values.map(|it| it.parse().ok())).eq(numbers.iter().copied().map(Some));
                let mut known = self.spells.borrow_mut();
                *known
                    .entry((*parameter, numbers.as_ptr()))
                    .or_insert_with(spells)
            }
            Term::Apply(_, left, right) => self.is_literal(left) && self.is_literal(right),
        }
    }

    fn condition(&self, expr: &Expr) -> String {
        let name = |parameter: usize| &self.model.parameters[parameter].name;
        let chain = |parts: &[Expr], junction: &str| {
            let parts = parts.iter().map(|part| match part {
                Expr::All(_) | Expr::Any(_) => format!("({})", self.condition(part)),
                _ => self.condition(part),
            });
            parts.collect::<Vec<_>>().join(junction)
        };
        match expr {
            &Expr::Is(at, value) => format!("{}={}", name(at), self.value(at, value)),
            Expr::Not(inner) => match **inner {
                Expr::Is(at, value) => format!("{}!={}", name(at), self.value(at, value)),
                _ => format!("!({})", self.condition(inner)),
            },
            Expr::All(parts) if parts.is_empty() => format!("{BLANK}={BLANK}"),
            Expr::Any(parts) if parts.is_empty() => format!("{BLANK}!={BLANK}"),
            Expr::All(parts) => chain(parts, " && "),
            Expr::Any(parts) => chain(parts, " || "),
            Expr::Iff(left, right) => {
                format!("({}) = ({})", self.condition(left), self.condition(right))
            }
            Expr::Compare(comparison, left, right) => {
                let sign = comparison.sign();
                format!("{} {sign} {}", self.term(left), self.term(right))
            }
            Expr::AtMost(..) => unreachable!("counts are spelt out first"),
        }
    }

    fn term(&self, term: &Term) -> String {
        match term {
            Term::Number(number) => number.to_string(),
            Term::Lookup(parameter, _) => self.model.parameters[*parameter].name.clone(),
            Term::Apply(operation, left, right) => {
                let sign = operation.sign();
                format!("({} {sign} {})", self.term(left), self.term(right))
            }
        }
    }
}
