//! FeatureIDE's XML.

use std::sync::Arc;

use roxmltree::{Document, Node};

use super::condition::{Condition, Junction};
use super::feature_tree::{Choice, Feature, FeatureTree, GroupId};
use super::words::Text;
use super::{Cover, limits};
use crate::error::{Result, Source};
use crate::model::Model;

/// Elements that say nothing about which configurations are valid.
const REMARKS: [&str; 9] = [
    "attribute",
    "calculations",
    "comments",
    "description",
    "featureOrder",
    "graphics",
    "properties",
    "property",
    "tags",
];

/// Reads a feature model.
pub fn read(source: &Arc<Source>, cover: Option<Cover>) -> Result<Model> {
    let text = Text::of(source).trimmed();
    check_size(text)?;
    let document = Document::parse(text.as_str()).or_else(|error| malformed(text, &error))?;
    let root = Element {
        node: document.root_element(),
        document: text,
    };
    if !matches!(root.name(), "featureModel" | "extendedFeatureModel") {
        return root.tag().fail(format!(
            "this XML is not a FeatureIDE model: it starts with <{}>, not <featureModel>",
            root.name()
        ));
    }
    let mut tree = FeatureTree::default();
    let mut rules = Vec::new();
    for part in root.children() {
        match part.name() {
            "struct" => read_features(part, &mut tree)?,
            "constraints" => rules.extend(part.children()),
            _ => return part.unexpected("<struct> or <constraints>"),
        }
    }
    for rule in rules {
        tree.add_constraint(read_rule(rule, &tree)?, rule.whole());
    }
    tree.into_model(cover, root.tag())
}

/// Judges by signs alone, before the parser spends anything.
fn check_size(text: Text<'_>) -> Result<()> {
    let tags = text.bytes().filter(|&byte| byte == b'<').count();
    limits::XML_TAGS.check(tags, text)?;
    let tree = text.split("</struct>").next().unwrap_or_default();
    limits::PARAMETERS.check(tree.matches("<feature ").count(), text)?;
    limits::XML_NAMES.check(text.matches("xmlns:").count(), text)?;
    text.as_str().split('<').try_for_each(|tag| {
        let is_quoted = |rest: &&str| rest.trim_start().starts_with(['"', '\'']);
        let attributes = tag.split('=').filter(is_quoted).count();
        limits::XML_NAMES.check(attributes, text.part(tag))
    })
}

fn malformed<T>(text: Text<'_>, error: &roxmltree::Error) -> Result<T> {
    use roxmltree::Error::{DtdDetected, UnclosedRootNode, UnexpectedEndOfStream};
    if matches!(error, DtdDetected) {
        let start = text.find("<!DOCTYPE").unwrap_or(0);
        return text.part(&text.as_str()[start..]).advise(
            "a document type is not read, since its entities could stand for anything",
            "take it out, and write what each entity stands for",
        );
    }
    let rest = if matches!(error, UnclosedRootNode | UnexpectedEndOfStream) {
        &text.as_str()[text.len()..]
    } else {
        let position = error.pos();
        let line = text
            .as_str()
            .split('\n')
            .nth(position.row as usize - 1)
            .unwrap_or(text.as_str());
        let column = line.char_indices().nth(position.col as usize - 1);
        &line[column.map_or(0, |(start, _)| start)..]
    };
    text.part(&rest[..0])
        .fail(format!("this is not well-formed XML: {error}"))
}

fn read_features<'a>(structure: Element<'a>, tree: &mut FeatureTree<'a>) -> Result<()> {
    // A stack in place of recursion, filled backwards so that features keep the file's order.
    let mut pending: Vec<(_, Option<GroupId>)> = structure
        .children()
        .rev()
        .map(|root| (root, None))
        .collect();
    while let Some((element, group)) = pending.pop() {
        let at = element.tag();
        let choice = match element.name() {
            "and" | "feature" => None,
            "or" => Some(Choice::OR),
            "alt" => Some(Choice::ALTERNATIVE),
            _ => return element.unexpected("<and>, <or>, <alt> or <feature>"),
        };
        let Some(name) = element
            .node
            .attribute("name")
            .map(str::trim)
            .filter(|name| !name.is_empty())
        else {
            return at.fail("this feature has no name");
        };
        let feature = Feature {
            name,
            is_abstract: element.flag("abstract")?,
            at,
        };
        let parent = tree.add_feature(feature, group)?;
        let ordinary = tree.add_group(parent, choice.unwrap_or(Choice::OPTIONAL), at);
        let mandatory = tree.add_group(parent, Choice::Mandatory, at);
        for child in element.children().rev() {
            // FeatureIDE ignores the flag below <or> and <alt>.
            let is_mandatory = choice.is_none() && child.flag("mandatory")?;
            pending.push((child, Some(if is_mandatory { mandatory } else { ordinary })));
        }
    }
    Ok(())
}

fn read_rule(rule: Element<'_>, tree: &FeatureTree<'_>) -> Result<Condition> {
    if rule.name() != "rule" {
        return rule.unexpected("<rule>");
    }
    // Each element is met twice: to queue its operands, and to take their conditions.
    let mut pending = vec![(rule, None)];
    let mut done = Vec::new();
    while let Some((element, first_operand)) = pending.pop() {
        if let Some(first) = first_operand {
            let operands = done.split_off(first);
            done.push(combine(element, operands, tree)?.checked(element.tag())?);
        } else {
            pending.push((element, Some(done.len())));
            pending.extend(element.children().rev().map(|operand| (operand, None)));
        }
    }
    Ok(done.remove(0))
}

fn combine(
    element: Element<'_>,
    operands: Vec<Condition>,
    tree: &FeatureTree<'_>,
) -> Result<Condition> {
    let (name, count) = (element.name(), operands.len());
    let fold = |operands: Vec<_>, wanted: usize, join: fn(Condition, Condition) -> Condition| {
        let joined = operands
            .into_iter()
            .reduce(join)
            .filter(|_| count == wanted);
        joined.ok_or_else(|| {
            element
                .tag()
                .blame(format!("<{name}> cannot take {count} operands"))
                .into()
        })
    };
    match name {
        "var" if count == 0 => tree.chosen(
            element.node.text().unwrap_or_default().trim(),
            element.whole(),
        ),
        "rule" => fold(operands, 1, |only, _| only),
        "not" => fold(operands, 1, |only, _| only).map(|only| !only),
        "imp" => fold(operands, 2, Condition::implies),
        "eq" => fold(operands, 2, Condition::iff),
        "conj" => fold(operands, count, |left, right| {
            left.join(Junction::All, right)
        }),
        "disj" => fold(operands, count, |left, right| {
            left.join(Junction::Any, right)
        }),
        "atmost1" => Ok(Condition::at_most(1, operands)),
        _ => {
            element.unexpected("<var> with a name, <not>, <conj>, <disj>, <imp>, <eq> or <atmost1>")
        }
    }
}

#[derive(Clone, Copy)]
struct Element<'a> {
    node: Node<'a, 'a>,
    document: Text<'a>,
}

impl<'a> Element<'a> {
    fn name(self) -> &'a str {
        self.node.tag_name().name()
    }

    /// The elements within that are not remarks.
    fn children(self) -> impl DoubleEndedIterator<Item = Self> {
        let elements = self.node.children().filter(Node::is_element);
        elements
            .map(move |node| Self { node, ..self })
            .filter(|child| !REMARKS.contains(&child.name()))
    }

    fn whole(self) -> Text<'a> {
        self.document
            .part(&self.document.as_str()[self.node.range()])
    }

    /// The opening tag.
    fn tag(self) -> Text<'a> {
        let whole = self.whole();
        whole
            .as_str()
            .split_inclusive('>')
            .next()
            .map_or(whole, |tag| whole.part(tag))
    }

    fn flag(self, name: &str) -> Result<bool> {
        match self.node.attribute(name) {
            None | Some("false") => Ok(false),
            Some("true") => Ok(true),
            Some(_) => self
                .tag()
                .fail(format!("`{name}` must be \"true\" or \"false\"")),
        }
    }

    fn unexpected<T>(self, expected: &str) -> Result<T> {
        self.tag()
            .fail(format!("expected {expected}, found <{}>", self.name()))
    }
}
