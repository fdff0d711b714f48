//! UVL text as lines of tokens. A line goes on while a bracket is open.

use crate::error::Result;
use crate::formats::models::words::Text;
use crate::formats::models::{limits, tokens};

#[derive(pest_derive::Parser)]
#[grammar = "grammar/uvl.pest"]
struct Grammar;

#[derive(Clone, Copy)]
pub struct Token<'a> {
    pub kind: Rule,
    pub text: Text<'a>,
}

pub struct Line<'a> {
    pub indent: &'a str,
    /// Never empty, and with every bracket closed.
    pub tokens: Vec<Token<'a>>,
}

impl<'a> Token<'a> {
    /// Whether it is spelt so. A quoted name never equals a keyword.
    pub fn is(self, spelling: &str) -> bool {
        &*self.text == spelling
    }

    /// The name of a feature that it stands for.
    pub fn feature_name(self) -> Result<&'a str> {
        let text = self.text;
        if self.kind != Rule::name {
            return text.advise(
                format!("expected the name of a feature, found {text}"),
                "a name that does not start with a letter needs quotes",
            );
        }
        let quoted = text
            .as_str()
            .strip_prefix('"')
            .and_then(|rest| rest.strip_suffix('"'));
        match quoted {
            Some(name) if !name.contains('"') => Ok(name),
            None if !text.contains('.') => Ok(text.as_str()),
            _ => beyond_boolean(text, "a reference to an attribute or an import"),
        }
    }

    /// By how much it changes the depth of brackets.
    fn nesting(self) -> isize {
        match &*self.text {
            "(" | "[" | "{" => 1,
            ")" | "]" | "}" => -1,
            _ => 0,
        }
    }
}

/// Refuses a construct by name.
pub fn beyond_boolean<T>(at: Text<'_>, construct: &str) -> Result<T> {
    at.fail(format!(
        "{at} is {construct}; only the Boolean level of UVL is read"
    ))
}

/// The text of some tokens, at least one.
pub fn text_of<'a>(tokens: &[Token<'a>]) -> Text<'a> {
    tokens[0].text.through(tokens[tokens.len() - 1].text)
}

/// Hands over each line that holds tokens.
pub fn for_each<'a>(text: Text<'a>, mut take: impl FnMut(Line<'a>) -> Result<()>) -> Result<()> {
    let is_blank = |letter: char| letter.is_whitespace() && !matches!(letter, '\n' | '\r');
    let margin = text.len() - text.trim_start_matches(is_blank).len();
    let mut line = Line {
        indent: &text.as_str()[..margin],
        tokens: Vec::new(),
    };
    let mut take = |line: Line<'a>| {
        if line.tokens.is_empty() {
            Ok(())
        } else {
            take(line)
        }
    };
    let mut open: Vec<Text<'_>> = Vec::new();
    for token in tokens::of::<Grammar, _>(text, Rule::tokens) {
        let (kind, text) = token?;
        match kind {
            Rule::indent if open.is_empty() => {
                let (indent, tokens) = (text.as_str(), Vec::new());
                take(std::mem::replace(&mut line, Line { indent, tokens }))?;
            }
            Rule::indent => {}
            Rule::open_comment => return text.fail("this comment is never closed"),
            _ => {
                follow_brackets(Token { kind, text }, &mut open)?;
                line.tokens.push(Token { kind, text });
            }
        }
    }
    match open.pop() {
        Some(bracket) => bracket.fail(format!("this {bracket} is never closed")),
        None => take(line),
    }
}

fn follow_brackets<'a>(token: Token<'a>, open: &mut Vec<Text<'a>>) -> Result<()> {
    let text = token.text;
    match token.nesting() {
        1 => open.push(text),
        -1 => match (open.pop().as_deref(), &*text) {
            (Some("("), ")") | (Some("["), "]") | (Some("{"), "}") => {}
            _ => return text.fail(format!("this {text} matches no open bracket")),
        },
        _ => {}
    }
    limits::OPEN_BRACKETS.check(open.len(), text)
}

/// The items of a list that the tokens are, if they are one pair of these brackets round it.
pub fn items<'t, 'a>(tokens: &'t [Token<'a>], bracket: &str) -> Option<Vec<&'t [Token<'a>]>> {
    let [first, inner @ .., _] = tokens else {
        return None;
    };
    let (mut depth, mut closes_early) = (0, false);
    let items = inner.split(|token| {
        depth += token.nesting();
        closes_early |= depth < 0;
        depth == 0 && token.is(",")
    });
    let items = items.filter(|item| !item.is_empty()).collect();
    (first.is(bracket) && !closes_early).then_some(items)
}
