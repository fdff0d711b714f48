//! The feature tree that FeatureIDE's XML and UVL both describe, and its meaning as a model.

use rustc_hash::FxHashMap;

use super::condition::Condition;
use super::words::Text;
use super::{Cover, limits};
use crate::error::Result;
use crate::model::{Expr, Model, Parameter, Role, Rule};

/// Features, their groups, and constraints across the tree.
#[derive(Default)]
pub struct FeatureTree<'a> {
    features: Vec<Feature<'a>>,
    positions: FxHashMap<&'a str, usize>,
    groups: Vec<Group<'a>>,
    constraints: Vec<Rule>,
}

/// One Boolean of the model.
pub struct Feature<'a> {
    pub name: &'a str,
    pub is_abstract: bool,
    pub at: Text<'a>,
}

/// How many of a group's members a chosen parent needs.
#[derive(Clone, Copy)]
pub enum Choice {
    /// Every member.
    Mandatory,
    /// From so many to so many.
    Between(usize, usize),
}

impl Choice {
    pub const OPTIONAL: Self = Self::Between(0, usize::MAX);
    pub const OR: Self = Self::Between(1, usize::MAX);
    pub const ALTERNATIVE: Self = Self::Between(1, 1);
}

/// A group that features can join.
#[derive(Clone, Copy)]
pub struct GroupId(usize);

struct Group<'a> {
    parent: usize,
    choice: Choice,
    members: Vec<usize>,
    at: Text<'a>,
}

impl<'a> FeatureTree<'a> {
    /// Adds a member of a group, or the root, and gives its position.
    pub fn add_feature(&mut self, feature: Feature<'a>, group: Option<GroupId>) -> Result<usize> {
        let (position, at) = (self.features.len(), feature.at);
        limits::PARAMETERS.check(position + 1, at)?;
        if let Some(first) = self.positions.insert(feature.name, position) {
            let line = self.features[first].at.place().line();
            return at.fail(format!(
                "the feature `{}` is already declared on line {line}",
                feature.name
            ));
        }
        match group {
            Some(GroupId(group)) => self.groups[group].members.push(position),
            None if position == 0 => {}
            None => return at.fail("this is a second root, and a feature model has one"),
        }
        self.features.push(feature);
        Ok(position)
    }

    /// Adds a group below a feature. One that stays empty has no effect.
    pub fn add_group(&mut self, parent: usize, choice: Choice, at: Text<'a>) -> GroupId {
        self.groups.push(Group {
            parent,
            choice,
            members: Vec::new(),
            at,
        });
        GroupId(self.groups.len() - 1)
    }

    pub fn add_constraint(&mut self, condition: Condition, at: Text<'_>) {
        self.constraints.push(rule(condition.finish(), at));
    }

    /// The condition that the feature of this name is chosen.
    pub fn chosen(&self, name: &str, at: Text<'_>) -> Result<Condition> {
        let position = self.positions.get(name).ok_or_else(|| {
            let known = self.features.iter().map(|feature| feature.name);
            at.blame(format!("there is no feature `{name}`"))
                .nearest(name, known)
        })?;
        Ok(Condition::one_of(*position, [1]))
    }

    /// The model, with the values `0` and `1`. Errors point at `whole`.
    pub fn into_model(mut self, cover: Option<Cover>, whole: Text<'_>) -> Result<Model> {
        let Some(root) = self.features.first() else {
            return whole.fail("this model has no features");
        };
        let mut rules = vec![rule(on(0), root.at)];
        let mut is_leaf = vec![true; self.features.len()];
        for group in self.groups.iter().filter(|group| !group.members.is_empty()) {
            is_leaf[group.parent] = false;
            self.add_group_rules(group, &mut rules);
        }
        rules.append(&mut self.constraints);

        let parameters = self.features.iter().zip(is_leaf).map(|(feature, is_leaf)| {
            let is_covered = match cover.unwrap_or(Cover::Concrete) {
                Cover::All => true,
                Cover::Concrete => !feature.is_abstract,
                Cover::Leaves => is_leaf,
            };
            Parameter {
                role: if is_covered {
                    Role::Covered
                } else {
                    Role::Shown
                },
                ..Parameter::new(feature.name, ["0", "1"])
            }
        });
        let parameters: Vec<_> = parameters.collect();
        if parameters
            .iter()
            .all(|parameter| parameter.role == Role::Shown)
        {
            return root.at.advise(
                "every feature is abstract, so there is nothing to cover",
                "use --cover all or --cover leaves",
            );
        }
        Ok(Model {
            parameters,
            rules,
            ..Model::default()
        })
    }

    fn add_group_rules(&self, group: &Group<'_>, rules: &mut Vec<Rule>) {
        let (parent, size) = (group.parent, group.members.len());
        let members = || group.members.iter().copied();
        for member in members() {
            let at = self.features[member].at;
            rules.push(rule(Expr::Any(vec![off(member), on(parent)]), at));
            if matches!(group.choice, Choice::Mandatory) {
                rules.push(rule(Expr::Any(vec![off(parent), on(member)]), at));
            }
        }
        let Choice::Between(least, most) = group.choice else {
            return;
        };
        if least > 0 {
            let mut enough = vec![off(parent)];
            if least == 1 {
                enough.extend(members().map(on));
            } else if let Some(spare) = size.checked_sub(least) {
                enough.push(Expr::AtMost(spare, members().map(off).collect()));
            }
            rules.push(rule(Expr::Any(enough), group.at));
        }
        // This needs no condition: without the parent, no member is chosen.
        if most < size {
            rules.push(rule(
                Expr::AtMost(most, members().map(on).collect()),
                group.at,
            ));
        }
    }
}

fn on(feature: usize) -> Expr {
    Expr::Is(feature, 1)
}

fn off(feature: usize) -> Expr {
    Expr::Is(feature, 0)
}

fn rule(expr: Expr, at: Text<'_>) -> Rule {
    Rule {
        expr,
        place: Some(at.place()),
    }
}
