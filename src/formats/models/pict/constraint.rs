//! PICT's constraints: `IF [a] IN {1, 2} THEN [b] LIKE "x*" ELSE [b] <> [c];`.

use std::cmp::Ordering;

use wildmatch::WildMatch;

use super::parameter::{Declared, Key, Parameters};
use crate::error::{Diagnostic, Result};
use crate::formats::models::boolean::{Boolean, Connective};
use crate::formats::models::comparisons::is_ordering;
use crate::formats::models::condition::{Condition, Junction};
use crate::formats::models::infix::{Evaluator, Part};
use crate::formats::models::words::Text;
use crate::formats::models::{ranking, tokens};
use crate::model::Comparison;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/pict.pest"]
struct Grammar;

pub type Token<'a> = (Rule, Text<'a>);

pub fn tokens(line: Text<'_>) -> impl Iterator<Item = Result<Token<'_>>> {
    tokens::of::<Grammar, _>(line, Rule::tokens)
}

/// Whether the token is this keyword or symbol.
pub fn is(token: &Token<'_>, spelling: &str) -> bool {
    token.1.eq_ignore_ascii_case(spelling)
}

/// Reads one constraint.
pub struct Reader<'a, 'r> {
    pub parameters: &'r Parameters<'a>,
    pub allows_unknown_values: bool,
    pub warnings: &'r mut Vec<Diagnostic>,
    /// Ends with the constraint's `;`, which is never taken.
    pub rest: &'r [Token<'a>],
}

impl<'a, 'r> Reader<'a, 'r> {
    pub fn constraint(mut self) -> Result<Condition> {
        let first = self.rest[0].1;
        let condition = if self.skip("IF") {
            let start = self.rest;
            let premise = self.predicate()?;
            self.expect("THEN")?;
            let consequence = premise.implies(self.predicate()?);
            if self.skip("ELSE") {
                // The premise is needed again, and has had its warnings.
                let (rest, warnings) = (
                    std::mem::replace(&mut self.rest, start),
                    self.warnings.len(),
                );
                let premise = self.predicate()?;
                self.rest = rest;
                self.warnings.truncate(warnings);
                consequence.join(
                    Junction::All,
                    premise.join(Junction::Any, self.predicate()?),
                )
            } else {
                consequence
            }
        } else {
            self.predicate()?
        };
        if self.rest.len() > 1 {
            return self.unexpected("AND, OR or `;`");
        }
        condition.checked(first)
    }

    fn take(&mut self) -> Text<'a> {
        let (_, text) = self.rest[0];
        self.rest = &self.rest[usize::from(self.rest.len() > 1)..];
        text
    }

    fn skip(&mut self, spelling: &str) -> bool {
        let is_next = is(&self.rest[0], spelling);
        if is_next {
            self.take();
        }
        is_next
    }

    fn expect(&mut self, spelling: &str) -> Result<()> {
        if self.skip(spelling) {
            return Ok(());
        }
        self.unexpected(&format!("`{spelling}`"))
    }

    fn unexpected<T>(&self, wanted: &str) -> Result<T> {
        let (_, found) = self.rest[0];
        found.fail(format!("expected {wanted}, found {found}"))
    }

    /// Reads up to the first token that cannot go on with a condition.
    fn predicate(&mut self) -> Result<Condition> {
        let mut evaluator = Evaluator::new(&Boolean);
        loop {
            let (_, at) = self.rest[0];
            let part = match evaluator.expects_operand() {
                true if self.skip("(") => Part::Open,
                true if self.skip("NOT") => Part::Prefix,
                true => Part::Operand(self.term()?),
                false if self.skip(")") => Part::Close,
                false if self.skip("AND") => Part::Infix(Connective::And),
                false if self.skip("OR") => Part::Infix(Connective::Or),
                false => return evaluator.finish(at),
            };
            evaluator.push(part, at)?;
        }
    }

    fn term(&mut self) -> Result<Condition> {
        if self.skip("ISNEGATIVE") {
            return self.negativity();
        } else if self.skip("ISPOSITIVE") {
            return Ok(!self.negativity()?);
        }
        match self.rest[0] {
            (Rule::name, _) => {}
            (Rule::symbol, _) => return self.unexpected("a condition"),
            (_, found) => {
                return found.advise(
                    format!("{found} stands alone where a condition must start"),
                    "each condition starts with a name in brackets, as in `[tray] = \"rear\"` or `[tray] IN {\"lower\", \"rear\"}`",
                );
            }
        }
        let parameter = self.parameter()?;
        let is_negated = self.skip("NOT");
        if self.skip("IN") {
            Ok(self.set(parameter)?.negated_if(is_negated))
        } else if self.skip("LIKE") {
            Ok(self.pattern(parameter)?.negated_if(is_negated))
        } else if is_negated {
            self.unexpected("IN or LIKE")
        } else {
            self.comparison(parameter)
        }
    }

    fn parameter(&mut self) -> Result<&'r Declared<'a>> {
        let name = self.take();
        self.parameters.require(&unescaped(&name), inside(name))
    }

    /// The parameter in the parentheses, or any if there is none, has a negative value.
    fn negativity(&mut self) -> Result<Condition> {
        let (_, at) = self.rest[0];
        self.expect("(")?;
        let length = self.rest.iter().position(|token| is(token, ")"));
        let named = match self.rest[..length.unwrap_or(0)] {
            [] => self.parameters.with_negatives().collect(),
            [(Rule::name, _)] => vec![self.parameter()?],
            ref words @ [(_, first), ..] => {
                self.rest = &self.rest[words.len()..];
                let name = first.through(words[words.len() - 1].1);
                vec![self.parameters.require(&name, name)?]
            }
        };
        self.expect(")")?;
        let count = named.iter().map(|it| it.negatives.len()).sum();
        self.parameters.expansion.add(count, at)?;
        let each = (named.iter()).map(|it| Condition::one_of(it.position, it.negatives.clone()));
        let any = each.reduce(|left, right| left.join(Junction::Any, right));
        Ok(any.unwrap_or_else(|| Condition::constant(false)))
    }

    fn set(&mut self, parameter: &'r Declared<'a>) -> Result<Condition> {
        self.expect("{")?;
        let mut values = self.values(parameter)?.to_vec();
        while self.skip(",") {
            values.extend(self.values(parameter)?);
        }
        self.expect("}")?;
        Ok(among(parameter, values, false))
    }

    fn pattern(&mut self, parameter: &Declared<'a>) -> Result<Condition> {
        let (name, (_, at)) = (parameter.name, self.rest[0]);
        let Key::Text(pattern) = self.constant(parameter)? else {
            return at.fail(format!("LIKE is for text, and {name} holds numbers"));
        };
        // Only the values that start as the pattern does can match.
        let start = pattern.split(['*', '?']).next().unwrap_or_default();
        let versus = |value: usize| match parameter.keys[value].text() {
            text if text.starts_with(start) => Ordering::Equal,
            text => text.cmp(start),
        };
        let mut values = parameter.ranking().equal(versus).to_vec();
        self.parameters.expansion.add(values.len(), at)?;
        let pattern = WildMatch::new(&pattern);
        values.retain(|&value| pattern.matches(parameter.keys[value as usize].text()));
        if values.is_empty() {
            (self.warnings).push(at.blame(format!("no value of {name} is like {at}")));
        }
        Ok(among(parameter, values, false))
    }

    fn comparison(&mut self, left: &'r Declared<'a>) -> Result<Condition> {
        let comparison = match self.rest[0].1.as_str() {
            "=" => Comparison::Equal,
            "<>" => Comparison::Unequal,
            "<" => Comparison::Less,
            "<=" => Comparison::LessOrEqual,
            ">" => Comparison::Greater,
            ">=" => Comparison::GreaterOrEqual,
            _ => return self.unexpected("=, <>, <, <=, >, >=, IN or LIKE"),
        };
        let at = self.take();
        if self.rest[0].0 != Rule::name {
            if is_ordering(comparison) {
                let bound = self.constant(left)?;
                let versus = |value: usize| left.keys[value].cmp(&bound);
                return Ok(left.ranking().compare(comparison, versus));
            }
            let values = self.values(left)?.to_vec();
            return Ok(among(left, values, comparison == Comparison::Unequal));
        }
        let right = self.parameter()?;
        let (first, second) = (left.name, right.name);
        if left.position == right.position {
            return at.fail(format!("this compares {first} with itself"));
        } else if left.is_numeric() != right.is_numeric() {
            return at.fail(format!("only one of {first} and {second} holds numbers"));
        }
        (self.parameters.expansion).add(left.keys.len() + right.keys.len(), at)?;
        let [left, right] = [left, right].map(|it| (it.position, &it.keys[..]));
        Ok(ranking::between(left, comparison, right))
    }

    /// A number or a string, whichever the parameter holds.
    fn constant(&mut self, parameter: &Declared<'a>) -> Result<Key> {
        let (name, (rule, at)) = (parameter.name, self.rest[0]);
        let key = match (rule, Key::number(&at)) {
            (Rule::string, _) => Key::Text(self.parameters.options.fold(&unescaped(&at))),
            (Rule::word, Some(number)) => number,
            _ => return self.unexpected("a number or a value in double quotes"),
        };
        self.take();
        match (parameter.is_numeric(), key.is_number()) {
            (true, false) => at.advise(
                format!("{name} holds numbers, and {at} is text"),
                "write a number without quotes",
            ),
            (false, true) => at.advise(
                format!("the values of {name} are not all numbers, so they are text"),
                format!("write \"{}\"", &*at),
            ),
            _ => Ok(key),
        }
    }

    /// The positions of the values that a constant stands for. There should be one.
    fn values(&mut self, parameter: &'r Declared<'a>) -> Result<&'r [u32]> {
        let (name, (_, at)) = (parameter.name, self.rest[0]);
        let key = self.constant(parameter)?;
        let equal = (parameter.ranking()).equal(|value| parameter.keys[value].cmp(&key));
        self.parameters.expansion.add(equal.len(), at)?;
        let warning = match *equal {
            [_] => return Ok(equal),
            [one, other, ..] => {
                let [one, other] = [one, other].map(|it| parameter.values[it as usize].name);
                at.blame(format!("{at} stands for both {one} and {other}"))
            }
            [] if key.is_number() => at.blame(format!("{name} has no value {at}")),
            [] if self.allows_unknown_values => self.unknown(parameter, at, self.warnings),
            [] => {
                let mut error = self.unknown(parameter, at, &[]);
                if let Some(help) = &mut error.help {
                    help.push_str("; --allow-unknown-values makes the term false, as PICT does");
                }
                return Err(error.into());
            }
        };
        self.warnings.push(warning);
        Ok(equal)
    }

    /// The message for a value that is not declared, which follows the `earlier` warnings.
    fn unknown(
        &self,
        parameter: &Declared<'a>,
        string: Text<'a>,
        earlier: &[Diagnostic],
    ) -> Diagnostic {
        let (options, text) = (self.parameters.options, unescaped(&string));
        let error = string.blame(format!(
            "{} has no value {}",
            parameter.name,
            inside(string)
        ));
        if !Diagnostic::is_early(earlier) {
            return error;
        }
        let is_meant = |alias: &Text<'_>| options.fold(alias) == options.fold(&text);
        let mut values = parameter.values.iter();
        match values.find(|value| value.aliases.iter().any(is_meant)) {
            Some(value) => error.help(format!(
                "constraints know a value only by its first name, {}",
                value.name
            )),
            None => error.nearest(&text, parameter.values.iter().map(|it| it.name.as_str())),
        }
    }
}

fn among(parameter: &Declared<'_>, values: Vec<u32>, is_negated: bool) -> Condition {
    Condition::among(parameter.position, parameter.keys.len(), values, is_negated)
}

/// A name or string without its brackets or quotes.
fn inside(token: Text<'_>) -> Text<'_> {
    token.part(&token.as_str()[1..token.len() - 1])
}

/// What a name or string token spells.
fn unescaped(token: &str) -> String {
    let mut letters = token[1..token.len() - 1].chars().peekable();
    let mut text = String::new();
    while let Some(letter) = letters.next() {
        let escaped = letters.next_if(|next| letter == '\\' && matches!(next, '\\' | '"' | ']'));
        text.push(escaped.unwrap_or(letter));
    }
    text
}
