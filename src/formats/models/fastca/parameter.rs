//! One line of `[Parameter]`: `pay (enum) : [cash], card ; forged`.

use rustc_hash::FxHashSet;

use super::{Rule, parse};
use crate::error::{Diagnostic, Result};
use crate::formats::models::declarations::{BLANK, distinct};
use crate::formats::models::limits;
use crate::formats::models::words::Text;
use crate::model::Parameter;

pub struct Declaration<'a> {
    pub name: Text<'a>,
    pub parameter: Parameter,
    pub is_enum: bool,
}

pub fn read<'a>(line: Text<'a>, warnings: &mut Vec<Diagnostic>) -> Result<Declaration<'a>> {
    let commas = line
        .strip_suffix(',')
        .unwrap_or(&line)
        .bytes()
        .filter(|&it| it == b',');
    limits::VALUES.check(commas.count() + 1, line)?;
    let mut parts = parse(Rule::parameter, line).into_iter().flatten();
    let Some((_, name)) = parts.next() else {
        return line.advise(
            "expected a parameter, as in `pay (enum): cash, card`",
            "one `;` sets off invalid values, constraints go under [Constraint], and a comment starts with `--`",
        );
    };
    if name.starts_with('#') || name.starts_with("//") {
        return name.advise("this looks like a comment", "a comment starts with `--`");
    }
    let mut kind = String::new();
    let (mut valid, mut invalid) = (Vec::new(), Vec::new());
    for (rule, part) in parts {
        match rule {
            Rule::kind => kind = part.trim_end_matches(')').trim().to_ascii_lowercase(),
            Rule::item => valid.push(part),
            _ => invalid.push(part),
        }
    }
    let mut base_choices = FxHashSet::default();
    let mut values_of = |mut items: Vec<Text<'a>>| {
        items.pop_if(|last| last.is_empty());
        let values = items.into_iter().map(|item| {
            let value = read_value(item, warnings)?;
            if value.len() < item.len() {
                base_choices.insert(value.as_str());
            }
            Ok(value)
        });
        let values = values.collect::<Result<_>>()?;
        Ok::<_, crate::Error>(distinct(name, values, warnings))
    };
    let (valid, invalid) = (values_of(valid)?, values_of(invalid)?);
    if valid.is_empty() {
        return name.fail(format!("{name} has no values"));
    }
    let spellings: FxHashSet<&str> = valid.iter().map(|value| value.as_str()).collect();
    let is_misplaced =
        |value: &str| spellings.contains(value) || base_choices.contains(value) || value == BLANK;
    if let Some(value) = invalid.iter().find(|value| is_misplaced(value)) {
        return value.fail(format!(
            "{value} is a valid value, so it cannot follow the `;`"
        ));
    }

    let values = [&valid[..], &invalid[..]].concat();
    let is_text = |value: &&Text<'_>| value.as_str() != BLANK && value.parse::<i64>().is_err();
    if let Some(value) = values.iter().find(is_text).filter(|_| kind == "int") {
        let warning = value.blame(format!(
            "{value} is not a whole number, so the values of {name} are read as text"
        ));
        let help = "list each number, with commas between them, or declare it `(enum)`";
        warnings.push(warning.help(help));
    }
    let numbered = || (0..).zip(values.iter().map(|value| value.as_str()));
    let texts = numbered().map(|(_, value)| if value == BLANK { "" } else { value });
    let parameter = Parameter {
        blank: numbered().find_map(|(at, value)| (value == BLANK).then_some(at)),
        negative: (valid.len() as u32..values.len() as u32).collect(),
        base_choices: numbered()
            .filter_map(|(at, value)| base_choices.contains(value).then_some(at))
            .collect(),
        ..Parameter::new(&*name, texts)
    };
    Ok(Declaration {
        name,
        parameter,
        is_enum: kind == "enum",
    })
}

fn read_value<'a>(item: Text<'a>, warnings: &mut Vec<Diagnostic>) -> Result<Text<'a>> {
    // Brackets mark a base choice.
    let base_choice = item
        .as_str()
        .strip_prefix('[')
        .and_then(|rest| rest.strip_suffix(']'));
    let value = base_choice.map_or(item, |inner| item.part(inner).trimmed());
    if value.is_empty() {
        return item.fail("a value is missing here");
    }
    if value.starts_with('"') && !value[1..].contains('"') {
        return value.advise(
            "this quote is not closed within the value",
            "values are declared without quotes, and cannot hold a comma",
        );
    }
    if value.words().skip(1).any(|word| starts_comment(&word)) {
        let warning = value.blame(format!("all of {value} is read as one value"));
        warnings.push(warning.help("a comment needs a line of its own, starting with `--`"));
    }
    Ok(value)
}

/// `--fast` and `#2` are parts of values more often than not.
fn starts_comment(word: &str) -> bool {
    let after_hash = word.strip_prefix('#');
    word == "--"
        || word.starts_with("//")
        || after_hash.is_some_and(|rest| !rest.starts_with(|it: char| it.is_ascii_digit()))
}
