//! The `[Parameter]` and `[Constraint]` text that FastCA, ACTS and `CTLog` share.

mod constraint;
mod in_code;
mod parameter;

use std::sync::Arc;

use pest::Parser;
use rustc_hash::FxHashSet;

pub use self::in_code::add_constraints;
use self::parameter::Declaration;
use super::condition::{Condition, Junction};
use super::declarations::Declarations;
use super::meaning::{Meaning, UnknownValues};
use super::words::Text;
use super::{Cover, limits};
use crate::error::{Diagnostic, Result, Source};
use crate::model::{self, Expr, Group, Model, Pattern, Role};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/fastca.pest"]
struct Grammar;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Section {
    System,
    Parameter,
    Auxiliary,
    Condition,
    Constraint,
    Relation,
    TestSet,
}

const SECTIONS: [(&str, Section); 8] = [
    ("System", Section::System),
    ("Parameter", Section::Parameter),
    ("Auxiliar", Section::Auxiliary),
    ("Auxiliary", Section::Auxiliary),
    ("Condition", Section::Condition),
    ("Constraint", Section::Constraint),
    ("Relation", Section::Relation),
    ("Test Set", Section::TestSet),
];

/// Reads a model. Its sections may come in any order.
pub fn read(source: &Arc<Source>, cover: Option<Cover>, unknown: UnknownValues) -> Result<Model> {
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
    let conditions = lines(Section::Condition).map(split_condition);
    let conditions = conditions.collect::<Result<Vec<_>>>()?;
    let conditional = conditions.iter().flat_map(|(names, _)| names.items(','));
    let conditional: FxHashSet<&str> = conditional.map(Text::as_str).collect();
    let helper_role = if cover == Some(Cover::All) {
        Role::Covered
    } else {
        Role::Hidden
    };
    let parameters = lines(Section::Parameter).map(|line| (line, Role::Covered));
    for (line, role) in parameters.chain(lines(Section::Auxiliary).map(|line| (line, helper_role)))
    {
        let Declaration {
            name,
            mut parameter,
            is_enum,
        } = parameter::read(line, &mut model.warnings)?;
        parameter.role = role;
        if parameter.blank.is_none() && conditional.contains(name.as_str()) {
            parameter.blank = Some(parameter.values.len() as u32);
            parameter.values.push(String::new());
        }
        declared.add(name, parameter, is_enum, &mut model)?;
    }
    if lines(Section::Parameter).next().is_none() {
        let error = Diagnostic::new(format!("{} declares no parameter", source.name));
        return Err(error
            .help("list them under [Parameter], as in `pay (enum): cash, card`")
            .into());
    }

    let meaning = Meaning::new(&declared, unknown);
    let mut gated = FxHashSet::default();
    for (names, condition) in conditions {
        model.rules.push(model::Rule {
            expr: read_condition(names, condition, &meaning, &mut gated)?,
            place: Some(names.through(condition).place()),
        });
    }
    for line in lines(Section::Constraint) {
        model.rules.push(model::Rule {
            expr: constraint::read(line, &meaning)?.finish(),
            place: Some(line.place()),
        });
    }
    model.warnings.extend(meaning.into_warnings());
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
    let mut parameters = 0;
    for line in text.filled_lines() {
        if line.starts_with('[') {
            sections.push((read_heading(line)?, Vec::new()));
        } else if let Some((section, lines)) = sections.last_mut() {
            let declares = matches!(section, Section::Parameter | Section::Auxiliary);
            parameters += usize::from(declares && !is_comment(&line));
            limits::PARAMETERS.check(parameters, line)?;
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

/// The names and the condition of `carrier, slot: handover = ship`.
fn split_condition(line: Text<'_>) -> Result<(Text<'_>, Text<'_>)> {
    match line.split_at_first(':') {
        Some((names, condition)) if !condition.is_empty() => Ok((names, condition)),
        _ => line.fail("expected parameters and when they apply, as in `pin, chip: pay = card`"),
    }
}

/// The rule that the parameters are blank exactly where the condition fails.
fn read_condition<'a>(
    names: Text<'a>,
    condition: Text<'a>,
    meaning: &Meaning<'a, '_>,
    gated: &mut FxHashSet<usize>,
) -> Result<Expr> {
    let applies =
        |parameter: usize| !Condition::one_of(parameter, meaning.declared[parameter].blank);
    let mut parameters = Vec::new();
    for name in names.items(',') {
        let parameter = meaning.declared.require(name)?.position;
        if !gated.insert(parameter) {
            return name.advise(
                format!("{name} has a condition already"),
                "join the two with `&&` or `||`",
            );
        }
        parameters.push(parameter);
    }
    let first = parameters[0];
    let mut rule = applies(first).iff(constraint::read(condition, meaning)?);
    for &other in &parameters[1..] {
        rule = rule.join(Junction::All, applies(other).iff(applies(first)));
    }
    Ok(rule.checked(condition)?.finish())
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
