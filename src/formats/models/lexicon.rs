//! The tokens and operators that CTWedge and Clafer-like text share.

use super::boolean::Connective;
use super::infix::{Evaluator, Language, Part};
use super::meaning::{Operand, Operator};
use super::words::Text;
use crate::error::Result;

#[derive(pest_derive::Parser)]
#[grammar = "grammar/lexicon.pest"]
struct Grammar;

pub type Token<'a> = (Rule, Text<'a>);

pub fn tokens(text: Text<'_>) -> impl Iterator<Item = Result<Token<'_>>> {
    super::tokens::of::<Grammar, _>(text, Rule::tokens).map(|token| match token? {
        (Rule::open_comment, comment) => comment.fail("this comment is never closed"),
        token => Ok(token),
    })
}

/// The name, value or signed number that the tokens start with, and the tokens after it.
pub fn operand<'a, 't>(tokens: &'t [Token<'a>]) -> Option<(Text<'a>, &'t [Token<'a>])> {
    match tokens {
        [(Rule::word | Rule::quoted, word), rest @ ..] => {
            Some((word.part(word.as_str().trim_start_matches('^')), rest))
        }
        [(_, sign), (Rule::word, digits), rest @ ..] if &**sign == "-" => {
            let number = sign.through(*digits);
            number.parse::<i64>().is_ok().then_some((number, rest))
        }
        _ => None,
    }
}

/// The part that a token plays among conditions, if it is no piece of a comparison.
pub fn connective<Value>(token: &str) -> Option<Part<Value, Connective>> {
    Some(match token {
        "(" => Part::Open,
        ")" => Part::Close,
        "!" | "not" | "NOT" => Part::Prefix,
        "&&" | "&" | "and" | "AND" => Part::Infix(Connective::And),
        "||" | "|" | "or" | "OR" => Part::Infix(Connective::Or),
        "=>" | "->" => Part::Infix(Connective::Implies),
        "<=>" | "<->" => Part::Infix(Connective::Iff),
        _ => return None,
    })
}

/// Evaluates the tokens, which stand within `whole`.
pub fn evaluate<'a, L>(language: &L, tokens: &[Token<'a>], whole: Text<'a>) -> Result<Operand<'a>>
where
    L: Language<'a, Value = Operand<'a>, Operator = Operator>,
{
    let mut evaluator = Evaluator::new(language);
    let mut rest = tokens;
    while let [(rule, text), after @ ..] = rest {
        let (mut text, expects_operand) = (*text, evaluator.expects_operand());
        let word = operand(rest).filter(|_| expects_operand || *rule != Rule::symbol);
        rest = after;
        let part = match (connective::<()>(&text), word) {
            (Some(Part::Open), _) => Part::Open,
            (Some(Part::Close), _) => Part::Close,
            (Some(Part::Infix(connective)), _) => Part::Infix(Operator::Connect(connective)),
            (Some(_), _) => Part::Prefix,
            (None, Some((word, after))) => {
                (text, rest) = (word, after);
                Part::Operand(Operand::Word(word))
            }
            (None, None) if expects_operand && &*text == "-" => Part::Prefix,
            (None, None) => match Operator::on_values(&text) {
                Some(operator) => Part::Infix(operator),
                None => return text.fail(format!("{text} is not an operator")),
            },
        };
        evaluator.push(part, text)?;
    }
    evaluator.finish(tokens.last().map_or(whole, |&(_, last)| last))
}
