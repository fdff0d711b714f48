//! The part of SMT-LIB's `QF_BV` that Baital reads. Formulas speak of the positions of values.

mod header;
mod term;

use std::sync::Arc;

use rustc_hash::FxHashMap;

use self::term::{BOOL, MAX_WIDTH, Table, Term};
use super::declarations::Declarations;
use super::limits::Expansion;
use super::tokens;
use super::words::Text;
use crate::error::{Diagnostic, Result, Source};
use crate::model::{self, Model, Parameter, Role};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/smt.pest"]
struct Grammar;

/// The widest vector that the comment lines need not list, since each of its numbers is a value.
const MAX_UNLISTED_WIDTH: u32 = 16;

pub fn read(source: &Arc<Source>) -> Result<Model> {
    let text = Text::of(source);
    let mut reader = Reader::default();
    let features = header::read(text)?;
    reader.has_header = !features.is_empty();
    let names: Vec<_> = features.iter().map(|&(name, _)| name).collect();
    for (name, values) in features {
        let parameter = Parameter::new(&*name, values);
        (reader.declared).add(name, parameter, false, &mut reader.model)?;
    }
    let tokens = tokens::of::<Grammar, _>(text, Rule::tokens);
    let mut tokens = tokens.map(|token| token.map(|(_, text)| text));
    while let Some(first) = tokens.next() {
        reader.command(&command(first?, &mut tokens)?)?;
    }
    if let Some(name) = (names.iter()).find(|name| !reader.symbols.contains_key(name.as_str())) {
        return name.fail(format!("{name} is never declared"));
    }
    if reader.model.parameters.is_empty() {
        return Err(Diagnostic::new(format!("{} declares nothing", source.name)).into());
    }
    Ok(reader.model)
}

/// The tokens of the command that starts with `first`, its parentheses included.
fn command<'a>(
    first: Text<'a>,
    rest: impl Iterator<Item = Result<Text<'a>>>,
) -> Result<Vec<Text<'a>>> {
    if &*first != "(" {
        return first.fail(format!("expected `(`, found {first}"));
    }
    let (mut tokens, mut depth) = (vec![first], 1);
    for token in rest {
        let token = token?;
        tokens.push(token);
        depth += i32::from(&*token == "(") - i32::from(&*token == ")");
        if depth == 0 {
            return Ok(tokens);
        }
    }
    first.fail("this `(` is never closed")
}

#[derive(Default)]
struct Reader<'a> {
    model: Model,
    declared: Declarations<'a>,
    has_header: bool,
    symbols: FxHashMap<&'a str, Table>,
}

/// A function that waits for its arguments.
struct Call<'a> {
    name: Text<'a>,
    /// Set for `zero_extend`.
    added_bits: Option<usize>,
    arguments: Vec<Term>,
}

impl<'a> Reader<'a> {
    fn command(&mut self, tokens: &[Text<'a>]) -> Result<()> {
        let whole = tokens[0].through(tokens[tokens.len() - 1]);
        let words: Vec<&str> = tokens.iter().map(|token| token.as_str()).collect();
        match &words[1..words.len() - 1] {
            ["declare-fun", _, "(", ")", sort @ ..] | ["declare-const", _, sort @ ..] => {
                let width = match sort {
                    ["Bool"] | ["(", "_", "Bool", ")"] => BOOL,
                    ["(", "_", "BitVec", width, ")"] => read_width(whole.part(width))?,
                    _ => {
                        return whole.fail("the sorts that are read are `Bool` and `(_ BitVec N)`");
                    }
                };
                self.declare(tokens[2], width, sort.len() > 1 && width == BOOL)
            }
            ["assert", _, ..] => {
                let term = self.term(&tokens[2..], &words[2..])?;
                self.declared.expansion.add(term.size(), whole)?;
                if !term.is_always_true() {
                    self.model.rules.push(model::Rule {
                        expr: term.into_condition(tokens[1])?.finish(),
                        place: Some(whole.place()),
                    });
                }
                Ok(())
            }
            [
                "set-logic" | "set-info" | "set-option" | "check-sat" | "get-model" | "exit",
                ..,
            ] => Ok(()),
            _ => whole.fail("expected `(declare-fun NAME () SORT)` or `(assert TERM)`"),
        }
    }

    /// `may_be_bit` is for the sort `(_ Bool)`, which Baital gives to `v_0`, the lowest bit of `v`.
    fn declare(&mut self, name: Text<'a>, width: u32, may_be_bit: bool) -> Result<()> {
        let name = name.part(name.as_str().trim_matches('|'));
        let bit = name.rsplit_once('_').and_then(|(vector, bit)| {
            let (vector, bit) = (self.symbols.get(vector)?, bit.parse::<u32>().ok()?);
            let is_bit = may_be_bit && bit < vector.width && self.declared.get(&name).is_none();
            is_bit.then(|| vector.map(BOOL, |number| number >> bit & 1))
        });
        let table = bit.map_or_else(|| self.feature(name, width), Ok)?;
        self.declared.expansion.add(table.numbers.len(), name)?;
        match self.symbols.insert(name.as_str(), table) {
            Some(_) => name.fail(format!("{name} is declared twice")),
            None => Ok(()),
        }
    }

    fn feature(&mut self, name: Text<'a>, width: u32) -> Result<Table> {
        let room = 1_u64 << width.max(1);
        if self.declared.get(&name).is_none() {
            if width > MAX_UNLISTED_WIDTH {
                return name.advise(
                    format!("{name} has {room} values, which is too many"),
                    format!(
                        "give their number on the first line, as in `;; {}=100`",
                        &*name
                    ),
                );
            }
            let mut parameter = Parameter::new(&*name, (0..room).map(|n| n.to_string()));
            if self.has_header {
                parameter.role = Role::Hidden;
            }
            self.declared.add(name, parameter, false, &mut self.model)?;
        }
        let feature = self.declared.require(name)?;
        let count = feature.values.len();
        if count as u64 > room {
            return name.fail(format!("the sort of {name} cannot hold its {count} values"));
        }
        Ok(Table::positions(feature.position, count, width))
    }

    /// Evaluates the one term that stands before the `)` that ends the tokens.
    fn term(&mut self, tokens: &[Text<'a>], words: &[&'a str]) -> Result<Term> {
        let mut calls: Vec<Call<'a>> = Vec::new();
        let mut at = 0;
        loop {
            let token = tokens[at];
            let call = |name, added_bits| Call {
                name: token.part(name),
                added_bits,
                arguments: Vec::new(),
            };
            let (length, term) = match words[at..] {
                ["(", "_", digits, width, ")", ..] if digits.starts_with("bv") => {
                    let width = read_width(token.part(width))?;
                    (5, Some(self.constant(token.part(&digits[2..]), 10, width)?))
                }
                ["(", "(", "_", name @ "zero_extend", bits, ")", ..] => {
                    calls.push(call(
                        name,
                        Some(token.part(bits).count("a number of bits")?),
                    ));
                    (6, None)
                }
                ["(", name, ..] if !matches!(name, "(" | ")") => {
                    calls.push(call(name, None));
                    (2, None)
                }
                [")", ..] if !calls.is_empty() => {
                    let finish = |call: Call<'_>| call.finish(&self.declared.expansion);
                    (1, calls.pop().map(finish).transpose()?)
                }
                _ => (1, Some(self.atom(token)?)),
            };
            at += length;
            let Some(term) = term else { continue };

            match calls.last_mut() {
                Some(call) => call.arguments.push(term),
                None if at + 1 == tokens.len() => return Ok(term),
                None => return tokens[at].fail("`assert` takes one term"),
            }
        }
    }

    fn atom(&mut self, token: Text<'a>) -> Result<Term> {
        let word = token.as_str();
        if let Some(table) = self.symbols.get(word.trim_matches('|')) {
            return Ok(Term::Table(table.clone()));
        }
        let bits = match (word, word.get(..2)) {
            ("true" | "false", _) => {
                return Ok(Term::Table(Table::constant((word == "true").into(), BOOL)));
            }
            ("(" | ")", _) => return token.fail("this term is not understood"),
            (_, Some("#b")) => 1,
            (_, Some("#x")) => 4,
            _ => return Err(self.declared.unknown(token).into()),
        };
        let width = (bits * (word.len() - 2)).min(MAX_WIDTH as usize) as u32;
        self.constant(token.part(&word[2..]), 1 << bits, width)
    }

    fn constant(&mut self, digits: Text<'a>, radix: u32, width: u32) -> Result<Term> {
        let Ok(number) = u64::from_str_radix(&digits, radix) else {
            return digits.fail(format!("{digits} is not a number of at most 64 bits"));
        };
        let wrapped = number % (1 << width);
        if wrapped != number {
            self.model.warnings.push(digits.blame(format!(
                "{number} does not fit in {width} bits, so it stands for {wrapped}"
            )));
        }
        Ok(Term::Table(Table::constant(wrapped as i64, width)))
    }
}

impl Call<'_> {
    fn finish(mut self, expansion: &Expansion) -> Result<Term> {
        let Some(bits) = self.added_bits else {
            return Term::apply(self.name, self.arguments, expansion);
        };
        match self.arguments.pop().filter(|_| self.arguments.is_empty()) {
            Some(vector) => vector.extended(bits, self.name),
            None => self.name.fail("`zero_extend` takes one argument"),
        }
    }
}

fn read_width(word: Text<'_>) -> Result<u32> {
    match word.parse() {
        Ok(width @ 1..=MAX_WIDTH) => Ok(width),
        _ => word.fail(format!(
            "expected a width from 1 to {MAX_WIDTH}, found {word}"
        )),
    }
}
