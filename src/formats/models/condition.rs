//! Builds an [`Expr`] from the leaves up, flattening chains and keeping count of the depth.

use std::collections::VecDeque;

use super::limits::check_depth;
use super::words::Text;
use crate::error::Result;
use crate::model::Expr;

/// An expression under construction.
pub struct Condition {
    shape: Shape,
    depth: usize,
}

/// How the parts of a chain are joined.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Junction {
    All,
    Any,
}

enum Shape {
    Done(Expr),
    /// A chain that may yet grow at either end.
    Chain(Junction, VecDeque<Expr>),
}

impl Condition {
    /// Wraps an expression that is at most this deep.
    pub fn new(expr: Expr, depth: usize) -> Self {
        Self {
            shape: Shape::Done(expr),
            depth,
        }
    }

    /// The parameter has one of these values.
    pub fn one_of(parameter: usize, values: impl IntoIterator<Item = u32>) -> Self {
        let leaves = values.into_iter().map(|value| Expr::Is(parameter, value));
        let mut leaves: Vec<Expr> = leaves.collect();
        match leaves.len() {
            0 => Self::constant(false),
            1 => Self::new(leaves.remove(0), 1),
            _ => Self {
                shape: Shape::Chain(Junction::Any, leaves.into()),
                depth: 2,
            },
        }
    }

    /// What [`Self::select`] gives for these values, or for all but these, in a time that follows
    /// their number and not the parameter's `count`.
    pub fn among(parameter: usize, count: usize, mut values: Vec<u32>, is_negated: bool) -> Self {
        values.sort_unstable();
        values.dedup();
        if 2 * values.len() < count {
            return Self::one_of(parameter, values).negated_if(is_negated);
        }
        Self::select(parameter, count, |value| {
            values.binary_search(&(value as u32)).is_ok() != is_negated
        })
    }

    /// The parameter has an allowed value, said with the shorter of the two lists.
    pub fn select(parameter: usize, count: usize, is_allowed: impl Fn(usize) -> bool) -> Self {
        let (allowed, banned): (Vec<_>, Vec<_>) =
            (0..count as u32).partition(|&value| is_allowed(value as usize));
        if allowed.len() <= banned.len() {
            Self::one_of(parameter, allowed)
        } else {
            !Self::one_of(parameter, banned)
        }
    }

    pub fn negated_if(self, is_negated: bool) -> Self {
        if is_negated { !self } else { self }
    }

    /// Always or never true.
    pub fn constant(truth: bool) -> Self {
        Self::new(Expr::constant(truth), 1)
    }

    /// Its truth, if it is plainly the same in every row.
    pub fn truth(&self) -> Option<bool> {
        let Shape::Done(expr) = &self.shape else {
            return None;
        };
        let is = |truth: &bool| *expr == Expr::constant(*truth) || *expr == !Expr::constant(!truth);
        [false, true].into_iter().find(is)
    }

    /// Both, or either. The shorter chain moves, so a long one is built in near linear time
    /// however it was bracketed.
    pub fn join(self, junction: Junction, other: Self) -> Self {
        let (mut left, left_depth) = self.into_parts(junction);
        let (mut right, right_depth) = other.into_parts(junction);
        if left.len() < right.len() {
            left.into_iter()
                .rev()
                .for_each(|part| right.push_front(part));
            left = right;
        } else {
            left.append(&mut right);
        }
        Self {
            shape: Shape::Chain(junction, left),
            depth: left_depth.max(right_depth),
        }
    }

    /// If this holds, so does `consequence`.
    pub fn implies(self, consequence: Self) -> Self {
        (!self).join(Junction::Any, consequence)
    }

    /// Both or neither.
    pub fn iff(self, other: Self) -> Self {
        let depth = self.depth.max(other.depth) + 1;
        Self::new(
            Expr::Iff(Box::new(self.finish()), Box::new(other.finish())),
            depth,
        )
    }

    /// No more than `most` of the parts.
    pub fn at_most(most: usize, parts: Vec<Self>) -> Self {
        let depth = parts.iter().map(|part| part.depth).max().unwrap_or(0) + 1;
        Self::new(
            Expr::AtMost(most, parts.into_iter().map(Self::finish).collect()),
            depth,
        )
    }

    /// Itself, unless it is too deep. To be asked after every step, as even dropping an
    /// expression recurses.
    pub fn checked(self, at: Text<'_>) -> Result<Self> {
        check_depth(self.depth, at).map(|()| self)
    }

    /// The expression.
    pub fn finish(self) -> Expr {
        match self.shape {
            Shape::Done(expr) => expr,
            Shape::Chain(Junction::All, parts) => Expr::All(parts.into()),
            Shape::Chain(Junction::Any, parts) => Expr::Any(parts.into()),
        }
    }

    /// What it adds to a chain, and the depth of a chain that holds that.
    fn into_parts(self, junction: Junction) -> (VecDeque<Expr>, usize) {
        let depth = self.depth;
        match self.shape {
            Shape::Chain(own, parts) if own == junction => (parts, depth),
            _ => (VecDeque::from([self.finish()]), depth + 1),
        }
    }
}

impl std::ops::Not for Condition {
    type Output = Self;

    fn not(self) -> Self {
        let depth = self.depth;
        match self.finish() {
            Expr::Not(inner) => Self::new(*inner, depth - 1),
            other => Self::new(!other, depth + 1),
        }
    }
}
