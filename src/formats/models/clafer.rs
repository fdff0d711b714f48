//! The Clafer-like text that Baital reads: a feature a line, and constraints in brackets.
//!
//! As in Baital's sample files, the Boolean features come before the integers.

use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::boolean::{Boolean, Connective};
use super::condition::Condition;
use super::declarations::{Declarations, distinct, range};
use super::infix::{Evaluator, Language, Part};
use super::lexicon::{self, Token};
use super::limits;
use super::meaning::{Meaning, UnknownValues};
use super::words::Text;
use crate::error::{Result, Source};
use crate::model::{Expr, Model, Parameter, Rule};

pub fn read(source: &Arc<Source>) -> Result<Model> {
    let text = Text::of(source);
    let mut outline = Outline::default();
    for line in text.as_str().split(['\n', '\r']) {
        let indent = &line[..line.len() - line.trim_start().len()];
        let tokens: Vec<_> = lexicon::tokens(text.part(line)).collect::<Result<_>>()?;
        if !tokens.is_empty() {
            outline.add(indent, &tokens)?;
        }
    }
    outline.into_model(text)
}

/// What the lines say, before the names in them are looked up.
#[derive(Default)]
struct Outline<'a> {
    /// The root first.
    booleans: Vec<Text<'a>>,
    integers: Vec<Integer<'a>>,
    integer_positions: FxHashMap<&'a str, usize>,
    choices: Vec<Choice<'a>>,
    /// The indentation of the last choice, while lines may join it.
    open_choice: Option<&'a str>,
    /// The line that asserts the root, and so ends the features.
    instance: Option<Text<'a>>,
    /// Each with its whole line.
    constraints: Vec<(Vec<Token<'a>>, Text<'a>)>,
}

struct Integer<'a> {
    name: Text<'a>,
    least: Option<i64>,
    most: Option<i64>,
    listed: Vec<Text<'a>>,
}

/// An `xor` feature, by its position among the Booleans. Its options follow it there.
struct Choice<'a> {
    line: Text<'a>,
    feature: usize,
    option_indents: Vec<&'a str>,
}

impl<'a> Outline<'a> {
    fn add(&mut self, indent: &'a str, tokens: &[Token<'a>]) -> Result<()> {
        let last = tokens[tokens.len() - 1];
        let line = tokens[0].1.through(last.1);
        let words: Vec<&str> = tokens.iter().map(|(_, text)| text.as_str()).collect();
        let is_named = last.0 == lexicon::Rule::word;
        match (self.booleans.first(), &words[..]) {
            (None, ["abstract", .., _]) if is_named => self.booleans.push(last.1),
            (None, _) => return line.fail("expected the root, as in `abstract Kiosk`"),
            (_, ["[", .., "]"]) => {
                let inner = &tokens[1..tokens.len() - 1];
                if self.instance.is_some() || self.narrow(inner).is_none() {
                    self.constraints.push((inner.to_vec(), line));
                }
            }
            _ if self.instance.is_some() => return line.fail("expected a constraint in brackets"),
            (Some(root), [_, ":", name]) if *name == root.as_str() => self.instance = Some(line),
            (_, [name, "->", "integer" | "int"]) => {
                if self.is_option(indent, line)? {
                    return line.fail("an integer cannot be an option of an `xor` feature");
                }
                self.integer_positions.insert(name, self.integers.len());
                self.integers.push(Integer {
                    name: tokens[0].1,
                    least: None,
                    most: None,
                    listed: Vec::new(),
                });
            }
            (_, [_]) if is_named => {
                self.is_option(indent, line)?;
                self.booleans.push(last.1);
            }
            (_, ["xor", _]) if is_named => {
                if self.is_option(indent, line)? {
                    return line.fail("`xor` features cannot nest");
                }
                self.open_choice = Some(indent);
                self.choices.push(Choice {
                    line,
                    feature: self.booleans.len(),
                    option_indents: Vec::new(),
                });
                self.booleans.push(last.1);
            }
            _ => {
                return line.advise(
                    "this line is not understood",
                    "it may be `name`, `xor name`, `name -> integer`, `[a constraint]` or `Cp : Root`",
                );
            }
        }
        limits::PARAMETERS.check(self.booleans.len() + self.integers.len(), line)
    }

    /// Whether a feature stands under the last choice, which then counts it.
    fn is_option(&mut self, indent: &'a str, line: Text<'a>) -> Result<bool> {
        let Some((outer, choice)) = self.open_choice.zip(self.choices.last_mut()) else {
            return Ok(false);
        };
        if outer.starts_with(indent) {
            self.open_choice = None;
            return Ok(false);
        }
        choice.option_indents.push(indent);
        if !indent.starts_with(outer) || indent != choice.option_indents[0] {
            return line.advise(
                "the options of an `xor` feature must all be indented alike, and deeper than it",
                "use either tabs or spaces",
            );
        }
        Ok(true)
    }

    /// Takes a constraint as a bound or as the list of an integer's values, if it is one.
    fn narrow(&mut self, tokens: &[Token<'a>]) -> Option<()> {
        let position = *self.integer_positions.get(tokens.first()?.1.as_str())?;
        let integer = &mut self.integers[position];
        let terms = tokens.split(|(_, text)| &**text == "||").map(|term| {
            let (value, rest) = lexicon::operand(term.get(2..)?)?;
            let fits = rest.is_empty() && *term[0].1 == *integer.name;
            fits.then_some((term[1].1.as_str(), value, value.parse::<i64>().ok()?))
        });
        let terms: Vec<_> = terms.collect::<Option<_>>()?;
        match (&terms[..], integer.listed.is_empty()) {
            (&[(sign @ (">=" | ">"), _, bound)], true) => {
                let least = bound.checked_add((sign == ">").into())?;
                integer.least = integer.least.max(Some(least));
            }
            (&[(sign @ ("<=" | "<"), _, bound)], true) => {
                let most = bound.checked_sub((sign == "<").into())?;
                integer.most = Some(integer.most.map_or(most, |known| known.min(most)));
            }
            (_, true) if terms.iter().all(|&(sign, ..)| sign == "=") => {
                integer.listed = terms.iter().map(|&(_, value, _)| value).collect();
            }
            _ => return None,
        }
        Some(())
    }

    fn into_model(self, text: Text<'a>) -> Result<Model> {
        if self.booleans.is_empty() {
            return text.fail("there is nothing but comments");
        }
        let mut model = Model::default();
        let mut declared = Declarations::default();
        for &name in &self.booleans {
            declared.add(name, Parameter::new(&*name, ["0", "1"]), false, &mut model)?;
        }
        for integer in self.integers {
            let name = integer.name;
            let parameter = Parameter::new(&*name, integer.values(&mut model)?);
            declared.add(name, parameter, false, &mut model)?;
        }
        let mut require = |expr, line: Text<'_>| {
            let place = Some(line.place());
            model.rules.push(Rule { expr, place });
        };
        for choice in self.choices {
            if choice.option_indents.is_empty() {
                return choice
                    .line
                    .fail("this `xor` feature has no options under it");
            }
            let options =
                (1..=choice.option_indents.len()).map(|n| Expr::Is(choice.feature + n, 1));
            let options: Vec<Expr> = options.collect();
            let feature = Expr::Is(choice.feature, 1);
            let some = Expr::Iff(feature.into(), Expr::Any(options.clone()).into());
            require(Expr::All(vec![some, Expr::AtMost(1, options)]), choice.line);
        }
        if let Some(line) = self.instance {
            require(Expr::Is(0, 1), line);
        }
        let meaning = Meaning::new(&declared, UnknownValues::Numbers);
        for (tokens, line) in &self.constraints {
            // An integer alone says only that it exists.
            if !matches!(&tokens[..], [(_, name)] if self.integer_positions.contains_key(&**name)) {
                let condition = read_constraint(tokens, *line, &meaning, self.booleans.len())?;
                require(condition.finish(), *line);
            }
        }
        model.warnings.extend(meaning.into_warnings());
        Ok(model)
    }
}

impl Integer<'_> {
    fn values(self, model: &mut Model) -> Result<Vec<String>> {
        let name = self.name;
        if self.listed.is_empty() {
            let Some((least, most)) = self.least.zip(self.most) else {
                return name.advise(
                    format!("{name} needs a lower and an upper bound, or a list of values"),
                    format!("write [{0} >= 0] and [{0} <= 9] under it", &*name),
                );
            };
            return range(name, least, most, 1);
        }
        let bounds = self.least.unwrap_or(i64::MIN)..=self.most.unwrap_or(i64::MAX);
        let listed = distinct(name, self.listed, &mut model.warnings).into_iter();
        let within = listed.filter(|value| value.parse().is_ok_and(|n: i64| bounds.contains(&n)));
        Ok(within.map(|value| value.as_str().into()).collect())
    }
}

/// Comparisons bind tighter than `not`, so each is evaluated on its own.
fn read_constraint<'a>(
    tokens: &[Token<'a>],
    line: Text<'a>,
    meaning: &Meaning<'a, '_>,
    booleans: usize,
) -> Result<Condition> {
    let is_piece = |(_, text): &Token<'_>| lexicon::connective::<()>(text).is_none();
    let mut evaluator = Evaluator::new(&Connectives);
    for run in tokens.chunk_by(|left, right| is_piece(left) && is_piece(right)) {
        let first = run[0].1;
        let part = match (lexicon::connective(&first), meaning.declared.get(&first)) {
            (Some(part), _) => part,
            (_, Some(feature)) if run.len() == 1 && feature.position < booleans => {
                Part::Operand(Condition::one_of(feature.position, [1]))
            }
            _ => Part::Operand(meaning.condition(lexicon::evaluate(meaning, run, line)?)?),
        };
        evaluator.push(part, first)?;
    }
    evaluator.finish(tokens.last().map_or(line, |&(_, last)| last))
}

/// Baital's reading: `=>` is tighter than `&&` and `||`, which share a level.
struct Connectives;

impl<'a> Language<'a> for Connectives {
    type Value = Condition;
    type Operator = Connective;

    const GROUPS_RIGHT: bool = true;

    fn precedence(operator: Connective) -> u8 {
        matches!(operator, Connective::Implies | Connective::Iff).into()
    }

    fn prefix(&self, at: Text<'a>, operand: Condition) -> Result<Condition> {
        Boolean.prefix(at, operand)
    }

    fn infix(
        &self,
        operator: Connective,
        at: Text<'a>,
        left: Condition,
        right: Condition,
    ) -> Result<Condition> {
        Boolean.infix(operator, at, left, right)
    }
}
