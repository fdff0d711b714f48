//! UVL's Boolean constraints.

use super::lines::{Rule, Token, beyond_boolean};
use crate::error::Result;
use crate::formats::models::boolean::{Boolean, Connective};
use crate::formats::models::condition::Condition;
use crate::formats::models::feature_tree::FeatureTree;
use crate::formats::models::infix::{Evaluator, Part};

/// Reads a constraint of at least one token.
pub fn read(tokens: &[Token<'_>], tree: &FeatureTree<'_>) -> Result<Condition> {
    refuse_higher_levels(tokens)?;
    let mut evaluator = Evaluator::new(&Boolean);
    for token in tokens {
        let text = token.text;
        let part = match &*text {
            "(" => Part::Open,
            ")" => Part::Close,
            "!" => Part::Prefix,
            "&" => Part::Infix(Connective::And),
            "|" => Part::Infix(Connective::Or),
            "=>" => Part::Infix(Connective::Implies),
            "<=>" => Part::Infix(Connective::Iff),
            _ if token.kind == Rule::symbol => {
                return text.advise(
                    format!("{text} is not an operator"),
                    "the operators are `!`, `&`, `|`, `=>` and `<=>`",
                );
            }
            _ => Part::Operand(tree.chosen(token.feature_name()?, text)?),
        };
        evaluator.push(part, text)?;
    }
    evaluator.finish(tokens[tokens.len() - 1].text)
}

/// Comes first, as the operands of these constructs would be taken for unknown features.
fn refuse_higher_levels(tokens: &[Token<'_>]) -> Result<()> {
    for (position, token) in tokens.iter().enumerate() {
        let is_called = tokens.get(position + 1).is_some_and(|next| next.is("("));
        let construct = match token.text.as_str() {
            "sum" | "avg" | "len" | "floor" | "ceil" if is_called => "a function",
            "==" | "!=" | "<" | "<=" | ">" | ">=" => "a comparison",
            "+" | "-" | "*" | "/" => "arithmetic",
            _ => continue,
        };
        return beyond_boolean(token.text, construct);
    }
    Ok(())
}
