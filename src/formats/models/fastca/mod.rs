//! The `[Parameter]` and `[Constraint]` text that FastCA, ACTS and `CTLog` share.

mod constraint;
mod declarations;
mod meaning;
mod number;

use std::sync::Arc;

use pest::Parser;
use rustc_hash::FxHashSet;

use self::declarations::Declarations;
use super::Cover;
use super::words::Text;
use crate::error::{Diagnostic, Result, Source};
use crate::model::{self, Group, Model, Pattern, Role};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/fastca.pest"]
struct Grammar;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    System,
    Parameter,
    Auxiliary,
    Constraint,
    Relation,
    TestSet,
}

const SECTIONS: [(&str, Section); 7] = [
    ("System", Section::System),
    ("Parameter", Section::Parameter),
    ("Auxiliar", Section::Auxiliary),
    ("Auxiliary", Section::Auxiliary),
    ("Constraint", Section::Constraint),
    ("Relation", Section::Relation),
    ("Test Set", Section::TestSet),
];

/// Reads a model. Its sections may come in any order.
pub fn read(source: &Arc<Source>, cover: Option<Cover>) -> Result<Model> {
    let sections = split_sections(Text::of(source))?;
    let lines = |wanted: Section| {
        let matching = sections
            .iter()
            .filter(move |(section, _)| *section == wanted);
        matching
            .flat_map(|(_, lines)| lines.iter().copied())
            .filter(|line| !is_comment(line))
    };
    lines(Section::System).try_for_each(check_system_line)?;

    let mut model = Model::default();
    let mut declared = Declarations::default();
    for line in lines(Section::Parameter) {
        declared.add(line, Role::Covered, &mut model)?;
    }
    if model.parameters.is_empty() {
        let error = Diagnostic::new(format!("{} declares no parameter", source.name));
        return Err(error
            .help("list them under [Parameter], as in `pay (enum): cash, card`")
            .into());
    }
    let role = if cover == Some(Cover::All) {
        Role::Covered
    } else {
        Role::Hidden
    };
    for line in lines(Section::Auxiliary) {
        declared.add(line, role, &mut model)?;
    }

    for line in lines(Section::Constraint) {
        let expr = constraint::read(line, &declared)?;
        model.rules.push(model::Rule {
            expr,
            place: Some(line.place()),
        });
    }
    for line in lines(Section::Relation) {
        model.groups.push(read_relation(line, &declared, &model)?);
    }
    for (_, lines) in sections
        .iter()
        .filter(|(section, _)| *section == Section::TestSet)
    {
        model
            .patterns
            .extend(read_test_set(lines, &declared, &model)?);
    }
    Ok(model)
}

/// The parts of a line that matches a rule of the grammar.
fn parse(rule: Rule, line: Text<'_>) -> Option<impl Iterator<Item = (Rule, Text<'_>)>> {
    let parts = Grammar::parse(rule, line.as_str())
        .ok()?
        .next()?
        .into_inner();
    let parts = parts.filter(|part| part.as_rule() != Rule::EOI);
    Some(parts.map(move |part| (part.as_rule(), line.part(part.as_str()).trimmed())))
}

fn is_comment(line: &str) -> bool {
    line.starts_with("--")
}

fn split_sections(text: Text<'_>) -> Result<Vec<(Section, Vec<Text<'_>>)>> {
    let mut sections = Vec::new();
    for line in text.filled_lines() {
        if line.starts_with('[') {
            sections.push((read_heading(line)?, Vec::new()));
        } else if let Some((_, lines)) = sections.last_mut() {
            lines.push(line);
        } else if !is_comment(&line) {
            return line.advise(
                "this line stands before the first section",
                "a comment starts with `--`",
            );
        }
    }
    Ok(sections)
}

fn read_heading(line: Text<'_>) -> Result<Section> {
    let Some((_, name)) = parse(Rule::section, line).and_then(|mut parts| parts.next()) else {
        return line.fail("expected a heading such as [Parameter], alone on its line");
    };
    let key = |name: &str| {
        name.to_ascii_lowercase()
            .trim_end_matches('s')
            .replace(' ', "")
    };
    let found = SECTIONS.iter().find(|(known, _)| key(known) == key(&name));
    found.map(|&(_, section)| section).ok_or_else(|| {
        let error = name.blame(format!("there is no section {name}"));
        error
            .nearest(&name, SECTIONS.map(|(known, _)| known))
            .into()
    })
}

/// The name is not used, but any other line here has lost its heading.
fn check_system_line(line: Text<'_>) -> Result<()> {
    match line.split_once(':') {
        Some((key, _)) if key.trim().eq_ignore_ascii_case("name") => Ok(()),
        _ => line.advise(
            "[System] holds only `Name: ...`",
            "parameters go under [Parameter], and a comment starts with `--`",
        ),
    }
}

fn read_relation(line: Text<'_>, declared: &Declarations<'_>, model: &Model) -> Result<Group> {
    let parts = parse(Rule::relation, line).into_iter().flatten();
    let mut members: Vec<_> = parts.map(|(_, member)| member).collect();
    let Some(last) = members.pop() else {
        return line.fail("expected a relation, as in `R1: (pay, lanes, audio, 3)`");
    };
    let strength = last.count("the strength of the relation")?;
    let parameters = read_columns(members, declared, model)?;
    let size = parameters.len();
    if !(1..=size).contains(&strength) {
        return last.fail(format!(
            "the strength must be from 1 to {size}, the size of this relation"
        ));
    }
    Ok(Group {
        parameters,
        strength,
    })
}

/// The positions of distinct parameters that are in the output.
fn read_columns(
    names: Vec<Text<'_>>,
    declared: &Declarations<'_>,
    model: &Model,
) -> Result<Vec<usize>> {
    let mut seen = FxHashSet::default();
    let columns = names.into_iter().map(|name| {
        let position = declared.require(name)?.position;
        if !seen.insert(position) {
            name.fail(format!("{name} is listed twice"))
        } else if model.parameters[position].role == Role::Hidden {
            name.fail(format!(
                "{name} is auxiliary, so only constraints can use it"
            ))
        } else {
            Ok(position)
        }
    });
    columns.collect()
}

fn read_test_set(
    lines: &[Text<'_>],
    declared: &Declarations<'_>,
    model: &Model,
) -> Result<Vec<Pattern>> {
    let mut lines = lines.iter().copied();
    let Some(header) = lines.find(|line| !is_comment(line)) else {
        return Ok(Vec::new());
    };
    let names = cells(header);
    if declared.get(&names[0]).is_none() && names[0].contains(['=', '<', '>']) {
        return header.advise(
            "[Test Set] must start with a header of parameter names, but this looks like a constraint",
            "name the parameter of each column, with commas between them",
        );
    }
    let columns = read_columns(names, declared, model)?;
    let mut patterns = Vec::new();
    for line in lines {
        let row = cells(line);
        // A row can start with a value such as `--fast`.
        if is_comment(&line) && declared[columns[0]].value(&row[0]).is_none() {
            continue;
        }
        if row.len() != columns.len() {
            let (found, wanted) = (row.len(), columns.len());
            let message = format!("the header names {wanted} columns, but this row has {found}");
            return line.advise(message, "write `*` for a free cell");
        }
        let fixed = columns.iter().zip(row).filter(|(_, cell)| &**cell != "*");
        let cells = fixed.map(|(&column, cell)| Ok((column, declared[column].require(cell)?)));
        patterns.push(Pattern {
            cells: cells.collect::<Result<_>>()?,
            place: Some(line.place()),
        });
    }
    Ok(patterns)
}

/// At least one cell; a comma that ends the line adds none.
fn cells(line: Text<'_>) -> Vec<Text<'_>> {
    let cells = line.as_str().split_terminator(',');
    cells.map(|cell| line.part(cell).trimmed()).collect()
}
