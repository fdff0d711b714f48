//! PICT's constraints: `IF [a] IN {1, 2} THEN [b] LIKE "x*" ELSE [b] <> [c];`.

use wildmatch::WildMatch;

use super::parameter::{Declared, Key, Parameters};
use crate::error::{Diagnostic, Result};
use crate::formats::models::boolean::{Boolean, Connective};
use crate::formats::models::condition::{Condition, Junction};
use crate::formats::models::infix::{Evaluator, Part};
use crate::formats::models::number::Number;
use crate::formats::models::words::Text;
use crate::model::Comparison;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/pict.pest"]
struct Grammar;

pub type Token<'a> = (Rule, Text<'a>);

pub fn tokens(line: Text<'_>) -> Vec<Token<'_>> {
    line.tokens::<Grammar, _>(Rule::tokens)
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
        let condition = if self.skip("IN") {
            self.set(parameter)?
        } else if self.skip("LIKE") {
            self.pattern(parameter)?
        } else if is_negated {
            return self.unexpected("IN or LIKE");
        } else {
            self.comparison(parameter)?
        };
        Ok(condition.negated_if(is_negated))
    }

    fn parameter(&mut self) -> Result<&'r Declared<'a>> {
        let name = self.take();
        self.parameters.require(&unescaped(&name), inside(name))
    }

    /// The parameter in the parentheses, or any if there is none, has a negative value.
    fn negativity(&mut self) -> Result<Condition> {
        self.expect("(")?;
        let length = self.rest.iter().position(|token| is(token, ")"));
        let named = match self.rest[..length.unwrap_or(0)] {
            [] => self.parameters.all(),
            [(Rule::name, _)] => std::slice::from_ref(self.parameter()?),
            ref words @ [(_, first), ..] => {
                self.rest = &self.rest[words.len()..];
                let name = first.through(words[words.len() - 1].1);
                std::slice::from_ref(self.parameters.require(&name, name)?)
            }
        };
        self.expect(")")?;
        let each = named.iter().map(|parameter| {
            let values = (0..).zip(&parameter.values);
            let negative = values.filter_map(|(at, value)| value.is_negative.then_some(at));
            Condition::one_of(parameter.position, negative)
        });
        let any = each.reduce(|left, right| left.join(Junction::Any, right));
        Ok(any.unwrap_or_else(|| Condition::constant(false)))
    }

    fn set(&mut self, parameter: &Declared<'a>) -> Result<Condition> {
        self.expect("{")?;
        let mut keys = vec![self.value(parameter)?];
        while self.skip(",") {
            keys.push(self.value(parameter)?);
        }
        self.expect("}")?;
        keys.sort_unstable();
        Ok(select(parameter, |key| keys.binary_search(key).is_ok()))
    }

    fn pattern(&mut self, parameter: &Declared<'a>) -> Result<Condition> {
        let (name, (_, at)) = (parameter.name, self.rest[0]);
        let Key::Text(pattern) = self.constant(parameter)? else {
            return at.fail(format!("LIKE is for text, and {name} holds numbers"));
        };
        let pattern = WildMatch::new(&pattern);
        let matches = |key: &Key| matches!(key, Key::Text(text) if pattern.matches(text));
        if !parameter.keys.iter().any(matches) {
            (self.warnings).push(at.blame(format!("no value of {name} is like {at}")));
        }
        Ok(select(parameter, matches))
    }

    fn comparison(&mut self, left: &Declared<'a>) -> Result<Condition> {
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
            let bound = match comparison {
                Comparison::Equal | Comparison::Unequal => self.value(left)?,
                _ => self.constant(left)?,
            };
            return Ok(select(left, |key| comparison.holds(key, &bound)));
        }
        let right = self.parameter()?;
        let (first, second) = (left.name, right.name);
        if left.position == right.position {
            return at.fail(format!("this compares {first} with itself"));
        } else if left.is_numeric() != right.is_numeric() {
            return at.fail(format!("only one of {first} and {second} holds numbers"));
        }
        let mut keys: Vec<&Key> = left.keys.iter().chain(&right.keys).collect();
        keys.sort_unstable();
        let rank = |own: &Key| keys.partition_point(|key| *key < own) as i64;
        let [left, right] = [left, right]
            .map(|side| Number::lookup(side.position, side.keys.iter().map(rank).collect()));
        Ok(left.compare(comparison, right))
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

    /// A constant that should be one of the parameter's values.
    fn value(&mut self, parameter: &Declared<'a>) -> Result<Key> {
        let (name, (_, at)) = (parameter.name, self.rest[0]);
        let key = self.constant(parameter)?;
        let values = parameter.values.iter().zip(&parameter.keys);
        let mut equal = values.filter_map(|(value, own)| (*own == key).then_some(value.name));
        match (equal.next(), equal.next()) {
            (Some(_), None) => {}
            (Some(one), Some(other)) => {
                (self.warnings).push(at.blame(format!("{at} stands for both {one} and {other}")));
            }
            (None, _) if key.is_number() => {
                (self.warnings).push(at.blame(format!("{name} has no value {at}")));
            }
            (None, _) if self.allows_unknown_values => {
                self.warnings.push(self.unknown(parameter, at));
            }
            (None, _) => {
                let mut error = self.unknown(parameter, at);
                if let Some(help) = &mut error.help {
                    help.push_str("; --allow-unknown-values makes the term false, as PICT does");
                }
                return Err(error.into());
            }
        }
        Ok(key)
    }

    fn unknown(&self, parameter: &Declared<'a>, string: Text<'a>) -> Diagnostic {
        let (options, text) = (self.parameters.options, unescaped(&string));
        let error = string.blame(format!(
            "{} has no value {}",
            parameter.name,
            inside(string)
        ));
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

fn select(parameter: &Declared<'_>, is_allowed: impl Fn(&Key) -> bool) -> Condition {
    let keys = &parameter.keys;
    Condition::select(parameter.position, keys.len(), |at| is_allowed(&keys[at]))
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
