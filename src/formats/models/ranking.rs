//! A parameter's values in their order, so that a comparison with a constant takes a binary search
//! and little room, however many values there are.

use std::cmp::Ordering;
use std::ops::Range;
use std::sync::Arc;

use super::condition::Condition;
use super::limits::MOST_LISTED;
use super::number::Number;
use crate::model::Comparison;

pub struct Ranking {
    parameter: usize,
    /// The positions of the values, least value first. Equal values keep their order.
    order: Vec<u32>,
    /// For each value, a number that rises as the values do; and those as a term.
    numbers: Arc<[i64]>,
    term: Number,
}

impl Ranking {
    /// Orders `count` values by the keys of their positions.
    pub fn new<Key: Ord>(parameter: usize, count: usize, key: impl Fn(usize) -> Key) -> Self {
        let mut ranks = vec![0; count];
        for (rank, value) in (0..).zip(order(count, key)) {
            ranks[value as usize] = rank;
        }
        Self::of_numbers(parameter, ranks.into())
    }

    /// Orders values that stand for these numbers.
    pub fn of_numbers(parameter: usize, numbers: Arc<[i64]>) -> Self {
        Self {
            parameter,
            order: order(numbers.len(), |value| numbers[value]),
            term: Number::lookup(parameter, Arc::clone(&numbers)),
            numbers,
        }
    }

    /// The positions of the values that equal a constant. `versus` tells how the value
    /// at a position compares with that.
    pub fn equal(&self, versus: impl Fn(usize) -> Ordering) -> &[u32] {
        &self.order[self.span(versus)]
    }

    /// That the parameter compares so with a constant.
    pub fn compare(&self, comparison: Comparison, versus: impl Fn(usize) -> Ordering) -> Condition {
        let among = |values: &[u32], is_negated| {
            Condition::among(
                self.parameter,
                self.order.len(),
                values.to_vec(),
                is_negated,
            )
        };
        let equal = self.span(versus);
        let (cut, wants_lower) = match comparison {
            Comparison::Equal => return among(&self.order[equal], false),
            Comparison::Unequal => return among(&self.order[equal], true),
            Comparison::Less => (equal.start, true),
            Comparison::LessOrEqual => (equal.end, true),
            Comparison::Greater => (equal.end, false),
            Comparison::GreaterOrEqual => (equal.start, false),
        };
        let (lower, upper) = self.order.split_at(cut);
        if lower.len() <= MOST_LISTED {
            among(lower, !wants_lower)
        } else if upper.len() <= MOST_LISTED {
            among(upper, wants_lower)
        } else {
            let bound = Number::constant(self.numbers[upper[0] as usize]);
            let is_lower = self.term.clone().compare(Comparison::Less, bound);
            is_lower.negated_if(!wants_lower)
        }
    }

    fn span(&self, versus: impl Fn(usize) -> Ordering) -> Range<usize> {
        let count = |holds: fn(Ordering) -> bool| {
            (self.order).partition_point(|&value| holds(versus(value as usize)))
        };
        count(Ordering::is_lt)..count(Ordering::is_le)
    }
}

fn order<Key: Ord>(count: usize, key: impl Fn(usize) -> Key) -> Vec<u32> {
    let mut order: Vec<u32> = (0..count as u32).collect();
    order.sort_by_key(|&value| key(value as usize));
    order
}

/// That two parameters, each with the keys of its values, compare so.
pub fn between<Key: Ord>(
    left: (usize, &[Key]),
    comparison: Comparison,
    right: (usize, &[Key]),
) -> Condition {
    let mut keys: Vec<&Key> = left.1.iter().chain(right.1).collect();
    keys.sort_unstable();
    let rank = |own: &Key| keys.partition_point(|key| *key < own) as i64;
    let [left, right] = [left, right]
        .map(|(parameter, keys)| Number::lookup(parameter, keys.iter().map(rank).collect()));
    left.compare(comparison, right)
}
