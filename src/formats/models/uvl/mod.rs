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
    let mut reader = Reader::default();
    lines::for_each(text, |line| reader.line(line))?;
    reader.end_group("")?;
    let mut tree = reader.tree;
    for tokens in reader.constraints {
        tree.add_constraint(constraint::read(&tokens, &tree)?, text_of(&tokens));
    }
    tree.into_model(cover, text.trimmed())
}

#[derive(Default)]
struct Reader<'a> {
    /// The section that is being read, and the indentation of every heading.
    section: Option<(Section, &'a str)>,
    tree: FeatureTree<'a>,
    /// The lines above that the next may stand under, each with its indentation.
    ancestors: Vec<(&'a str, Node<'a>)>,
    /// Read last, since an attribute's constraint may name a later feature.
    constraints: Vec<Vec<Token<'a>>>,
}

#[derive(Clone, Copy)]
enum Section {
    Features,
    Constraints,
    Imports,
    /// The namespace, or the levels that a file includes, which matter only where it uses them.
    Unused,
}

/// What a line of the tree declares. The two kinds alternate from level to level.
#[derive(Clone, Copy)]
enum Node<'a> {
    Feature(usize),
    Group(GroupId, Text<'a>),
}

impl<'a> Reader<'a> {
    fn line(&mut self, line: Line<'a>) -> Result<()> {
        let (first, text) = (line.tokens[0].text.as_str(), text_of(&line.tokens));
        let is_keyword =
            ["namespace", "include", "imports", "features", "constraints"].contains(&first);
        let Some((section, margin)) =
            (self.section).filter(|&(_, margin)| !is_keyword || line.indent != margin)
        else {
            self.end_group("")?;
            self.ancestors.clear();
            let section = match (first, line.tokens.len()) {
                ("features", 1) => Section::Features,
                ("constraints", 1) => Section::Constraints,
                ("imports", 1) => Section::Imports,
                ("include", 1) | ("namespace", _) => Section::Unused,
                _ => return not_a_heading(text),
            };
            self.section = Some((section, line.indent));
            return Ok(());
        };
        match section {
            Section::Features => self.node(&line)?,
            Section::Constraints => self.constraints.push(line.tokens),
            Section::Imports => {
                return text.advise(
                    "imports of other UVL files are not supported",
                    "copy the imported features into this file",
                );
            }
            Section::Unused if line.indent == margin => return not_a_heading(text),
            Section::Unused => {}
        }
        Ok(())
    }

    /// Refuses a group on the last line, unless the next, with this indentation, stands under it.
    fn end_group(&self, next: &str) -> Result<()> {
        match self.ancestors.last() {
            Some(&(indent, Node::Group(_, text))) if !is_deeper(next, indent) => {
                text.fail("this group has no features indented below it")
            }
            _ => Ok(()),
        }
    }

    fn node(&mut self, line: &Line<'a>) -> Result<()> {
        self.end_group(line.indent)?;
        let text = text_of(&line.tokens);
        let mut sibling = None;
        while let Some((indent, _)) =
            (self.ancestors).pop_if(|(outer, _)| !is_deeper(line.indent, outer))
        {
            sibling = Some(indent);
        }
        if sibling.is_some_and(|indent| indent != line.indent) {
            return text.advise(
                "this line's indentation matches no level above it",
                "indent with tabs alone or blanks alone, and end the tree with `constraints`",
            );
        }
        let node = match self.ancestors.last() {
            None => Node::Feature(self.feature(&line.tokens, None)?),
            Some(&(_, Node::Group(group, _))) => {
                Node::Feature(self.feature(&line.tokens, Some(group))?)
            }
            Some(&(_, Node::Feature(parent))) => {
                let Some(choice) = read_choice(&line.tokens)? else {
                    return text.advise(
                        format!("expected a group, found {text}"),
                        "below a feature comes `mandatory`, `optional`, `or`, `alternative` or `[n..m]`",
                    );
                };
                Node::Group(self.tree.add_group(parent, choice, text), text)
            }
        };
        self.ancestors.push((line.indent, node));
        Ok(())
    }

    fn feature(&mut self, tokens: &[Token<'a>], group: Option<GroupId>) -> Result<usize> {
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
    fn attribute(&mut self, tokens: &[Token<'a>]) -> Result<bool> {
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
            ("constraint", _) => self.constraints.push(value.to_vec()),
            ("constraints", _) => match items(value, "[") {
                Some(list) => self.constraints.extend(list.into_iter().map(Vec::from)),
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
