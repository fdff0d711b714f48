//! The Universal Variability Language, at its Boolean level.

mod constraint;
mod lines;

use std::sync::Arc;

use self::lines::{Line, Rule, Token, beyond_boolean, items, text_of};
use super::Cover;
use super::feature_tree::{Choice, Feature, FeatureTree, GroupId};
use super::words::Text;
use crate::error::{Result, Source};
use crate::model::Model;

/// Reads a feature model.
pub fn read(source: &Arc<Source>, cover: Option<Cover>) -> Result<Model> {
    let text = Text::of(source);
    let lines = lines::split(text)?;
    let margin = lines.first().map(|first| first.indent);
    let is_heading = |line: &Line<'_>| {
        let keywords = ["namespace", "include", "imports", "features", "constraints"];
        Some(line.indent) == margin && keywords.contains(&line.tokens[0].text.as_str())
    };
    let mut reader = Reader::default();
    for section in lines.chunk_by(|_, next| !is_heading(next)) {
        reader.section(&section[0], &section[1..])?;
    }
    let mut tree = reader.tree;
    for tokens in reader.constraints {
        tree.add_constraint(constraint::read(tokens, &tree)?, text_of(tokens));
    }
    tree.into_model(cover, text.trimmed())
}

#[derive(Default)]
struct Reader<'a> {
    tree: FeatureTree<'a>,
    /// Read last, since an attribute's constraint may name a later feature.
    constraints: Vec<&'a [Token<'a>]>,
}

/// What a line of the tree declares. The two kinds alternate from level to level.
#[derive(Clone, Copy)]
enum Node {
    Feature(usize),
    Group(GroupId),
}

impl<'a> Reader<'a> {
    fn section(&mut self, heading: &Line<'a>, body: &'a [Line<'a>]) -> Result<()> {
        let text = text_of(&heading.tokens);
        match (heading.tokens[0].text.as_str(), heading.tokens.len()) {
            ("features", 1) => self.features(body)?,
            ("constraints", 1) => self
                .constraints
                .extend(body.iter().map(|line| &line.tokens[..])),
            ("imports", 1) if !body.is_empty() => {
                return text_of(&body[0].tokens).advise(
                    "imports of other UVL files are not supported",
                    "copy the imported features into this file",
                );
            }
            // The levels that a file includes matter only where it uses them.
            ("include" | "imports", 1) | ("namespace", _) => {
                if let Some(stray) = body.iter().find(|line| line.indent == heading.indent) {
                    return not_a_heading(text_of(&stray.tokens));
                }
            }
            _ => return not_a_heading(text),
        }
        Ok(())
    }

    fn features(&mut self, lines: &'a [Line<'a>]) -> Result<()> {
        let mut ancestors: Vec<(&str, Node)> = Vec::new();
        for (position, line) in lines.iter().enumerate() {
            let text = text_of(&line.tokens);
            let mut sibling = None;
            while let Some((indent, _)) =
                ancestors.pop_if(|(outer, _)| !is_deeper(line.indent, outer))
            {
                sibling = Some(indent);
            }
            if sibling.is_some_and(|indent| indent != line.indent) {
                return text.advise(
                    "this line's indentation matches no level above it",
                    "indent with tabs alone or blanks alone, and end the tree with `constraints`",
                );
            }
            let node = match ancestors.last() {
                None => Node::Feature(self.feature(&line.tokens, None)?),
                Some(&(_, Node::Group(group))) => {
                    Node::Feature(self.feature(&line.tokens, Some(group))?)
                }
                Some(&(_, Node::Feature(parent))) => {
                    let Some(choice) = read_choice(&line.tokens)? else {
                        return text.advise(format!("expected a group, found {text}"), "below a feature comes `mandatory`, `optional`, `or`, `alternative` or `[n..m]`");
                    };
                    if !lines
                        .get(position + 1)
                        .is_some_and(|next| is_deeper(next.indent, line.indent))
                    {
                        return text.fail("this group has no features indented below it");
                    }
                    Node::Group(self.tree.add_group(parent, choice, text))
                }
            };
            ancestors.push((line.indent, node));
        }
        Ok(())
    }

    fn feature(&mut self, tokens: &'a [Token<'a>], group: Option<GroupId>) -> Result<usize> {
        if read_choice(tokens)?.is_some() {
            let text = text_of(tokens);
            return text.advise(
                format!("expected a feature, found the group {text}"),
                "a group is indented below its feature",
            );
        }
        let is_typed = tokens.get(1).is_some_and(|next| next.kind == Rule::name);
        let tokens = match tokens[0].text.as_str() {
            "Boolean" if is_typed => &tokens[1..],
            "Integer" | "Real" | "String" if is_typed => {
                return beyond_boolean(tokens[0].text, "a type of feature");
            }
            _ => tokens,
        };
        let (name, rest) = (tokens[0].feature_name()?, &tokens[1..]);
        let mut is_abstract = false;
        if let Some(next) = rest.first() {
            if next.is("cardinality") {
                return beyond_boolean(
                    text_of(&rest[..rest.len().min(2)]),
                    "a feature cardinality",
                );
            }
            let Some(attributes) = items(rest, "{") else {
                return text_of(rest).advise(
                    "only attributes in braces can follow a feature's name",
                    "a name with blanks or signs needs quotes",
                );
            };
            for attribute in attributes {
                is_abstract |= self.attribute(attribute)?;
            }
        }
        self.tree.add_feature(
            Feature {
                name,
                is_abstract,
                at: tokens[0].text,
            },
            group,
        )
    }

    /// Keeps an attribute's constraints, and tells whether it makes its feature abstract.
    fn attribute(&mut self, tokens: &'a [Token<'a>]) -> Result<bool> {
        let (key, value) = (tokens[0], &tokens[1..]);
        let malformed = |expected: &str| text_of(tokens).fail(format!("expected {expected}"));
        match (key.text.as_str(), value) {
            ("abstract" | "\"abstract\"", []) => return Ok(true),
            ("abstract" | "\"abstract\"", [flag]) if flag.is("true") || flag.is("false") => {
                return Ok(flag.is("true"));
            }
            ("abstract" | "\"abstract\"", _) => {
                return malformed("`abstract`, `abstract true` or `abstract false`");
            }
            ("constraint", []) => return malformed("a constraint after `constraint`"),
            ("constraint", _) => self.constraints.push(value),
            ("constraints", _) => match items(value, "[") {
                Some(list) => self.constraints.extend(list),
                None => return malformed("`constraints [A, B, ...]`"),
            },
            _ if value
                .iter()
                .any(|token| token.is("constraint") || token.is("constraints")) =>
            {
                return malformed("a constraint to be an attribute of its own, after a comma");
            }
            (_, []) => {}
            (_, [only]) if !only.is("abstract") => {}
            _ if items(value, "[").or_else(|| items(value, "{")).is_some() => {}
            _ => return malformed("a key and one value, with commas between attributes"),
        }
        Ok(false)
    }
}

fn is_deeper(indent: &str, outer: &str) -> bool {
    indent.len() > outer.len() && indent.starts_with(outer)
}

/// The kind of group that a line declares, if it declares one.
fn read_choice(tokens: &[Token<'_>]) -> Result<Option<Choice>> {
    let &[Token { kind, text }] = tokens else {
        return Ok(None);
    };
    Ok(Some(match text.as_str() {
        "mandatory" => Choice::Mandatory,
        "optional" => Choice::OPTIONAL,
        "or" => Choice::OR,
        "alternative" => Choice::ALTERNATIVE,
        range if kind == Rule::cardinality => {
            let range = range.trim_matches(['[', ']']);
            let (least, most) = range.split_once("..").unwrap_or((range, range));
            let bound = |bound| match text.part(bound).trimmed() {
                any if &*any == "*" => Ok(usize::MAX),
                number => number.count("a number of features"),
            };
            let (least, most) = (bound(least)?, bound(most)?);
            if least > most {
                return text.fail(format!("the range {text} is empty"));
            }
            Choice::Between(least, most)
        }
        _ => return Ok(None),
    }))
}

fn not_a_heading<T>(text: Text<'_>) -> Result<T> {
    text.fail(format!(
        "expected `namespace`, `include`, `imports`, `features` or `constraints`, found {text}"
    ))
}
