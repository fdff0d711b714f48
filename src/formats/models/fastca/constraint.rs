//! From the tokens of a constraint to operands and operators.
//!
//! FastCA's bare names and values may hold any character, so a run of tokens that spells a
//! declared one is a single operand: `1-2` and `C++` are not arithmetic.

use pest::Parser;

use super::{Grammar, Rule};
use crate::error::Result;
use crate::formats::models::boolean::Connective;
use crate::formats::models::condition::Condition;
use crate::formats::models::declarations::{Declarations, Declared};
use crate::formats::models::infix::{Evaluator, Part};
use crate::formats::models::meaning::{Meaning, Operand, Operator};
use crate::formats::models::tokens;
use crate::formats::models::words::Text;

type Token<'a> = (Rule, Text<'a>);

/// The most tokens that a bare name or value can span.
const LONGEST_RUN: usize = 32;

/// Reads one line of `[Constraint]`.
pub fn read<'a>(line: Text<'a>, meaning: &Meaning<'a, '_>) -> Result<Condition> {
    let label = Grammar::parse(Rule::label, line.as_str()).map_or(0, |it| it.as_str().len());
    let tokens = tokens::of::<Grammar, _>(line.part(&line.as_str()[label..]), Rule::tokens);
    let tokens = tokens.map(|token| token.map(|(rule, text)| (rule, text.trimmed())));
    let tokens: Vec<_> = tokens.collect::<Result<_>>()?;
    let declared = meaning.declared;
    let mut evaluator = Evaluator::new(meaning);
    // The parameter just read, and the one that the next operand is compared with.
    let (mut named, mut compared) = (None, None);
    let mut rest = &tokens[..];
    while let Some(&(rule, first)) = rest.first() {
        let run = evaluator
            .expects_operand()
            .then(|| operand_length(rest, compared, declared))
            .flatten();
        let length = run.unwrap_or(1);
        let text = spelling(&rest[..length]);
        let part = match rule {
            _ if run.is_some() => Part::Operand(Operand::Word(text)),
            Rule::word | Rule::quoted => Part::Operand(Operand::Word(text)),
            _ => symbol(first, evaluator.expects_operand())?,
        };
        compared = named.filter(|_| matches!(part, Part::Infix(Operator::Compare(_))));
        named = declared.get(&text);
        evaluator.push(part, text)?;
        rest = &rest[length..];
    }
    let whole = evaluator.finish(tokens.last().map_or(line, |&(_, last)| last))?;
    meaning.condition(whole)
}

/// How many tokens the next operand takes, if more than the grammar alone can tell.
fn operand_length(
    tokens: &[Token<'_>],
    compared: Option<&Declared<'_>>,
    declared: &Declarations<'_>,
) -> Option<usize> {
    let lengths = 1..=tokens.len().min(LONGEST_RUN);
    let run = |length: usize| spelling(&tokens[..length]);
    let value = compared.and_then(|parameter| {
        let mut complete = lengths
            .clone()
            .filter(|&length| ends_operand(tokens.get(length)));
        let spelt = complete
            .clone()
            .rfind(|&length| parameter.spelt(&run(length)).is_some());
        // Arithmetic makes no sense beside text, so it is a misspelt value, to be shown whole.
        let is_text = parameter.numbers.is_none() && !parameter.is_boolean;
        spelt.or_else(|| {
            complete
                .next()
                .filter(|_| is_text && tokens[0].0 == Rule::word)
        })
    });
    let name = || {
        let fitting = lengths
            .clone()
            .skip(1)
            .take_while(|&length| run(length).len() <= declared.longest_name);
        fitting
            .filter(|&length| declared.get(&run(length)).is_some())
            .last()
    };
    let negative =
        || (tokens.len() > 1 && &*tokens[0].1 == "-" && run(2).parse::<i64>().is_ok()).then_some(2);
    value.or_else(name).or_else(negative)
}

fn spelling<'a>(run: &[Token<'a>]) -> Text<'a> {
    run[0].1.through(run[run.len() - 1].1)
}

/// Whether the right side of a comparison cannot go on with this token.
fn ends_operand(next: Option<&Token<'_>>) -> bool {
    next.is_none_or(|(_, text)| {
        matches!(
            &**text,
            ")" | "&&" | "||" | "=>" | "<=>" | "=" | "==" | "!=" | "&" | "|" | "--"
        )
    })
}

fn symbol(text: Text<'_>, expects_operand: bool) -> Result<Part<Operand<'_>, Operator>> {
    let unknown = |help: &str| text.advise(format!("{text} is not an operator"), help);
    Ok(Part::Infix(match &*text {
        "(" => return Ok(Part::Open),
        ")" => return Ok(Part::Close),
        "!" | "~" => return Ok(Part::Prefix),
        "-" if expects_operand => return Ok(Part::Prefix),
        "=>" => Operator::Connect(Connective::Implies),
        "||" => Operator::Connect(Connective::Or),
        "&&" => Operator::Connect(Connective::And),
        "&" => return unknown("write `&&`"),
        "|" => return unknown("write `||`"),
        "<=>" => return unknown("write `(A) = (B)` to say that two conditions agree"),
        "--" => return unknown("a comment needs a line of its own"),
        other => match Operator::on_values(other) {
            Some(operator) => operator,
            None => return text.fail("this quote is never closed"),
        },
    }))
}
