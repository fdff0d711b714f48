//! The largest models that are read.
//!
//! A reader checks each limit as it goes, before it builds what is counted, so that a refusal
//! costs no more than reading a model at the limit.

use std::cell::Cell;

use super::words::Text;
use crate::error::Result;
use crate::model::Expr;

/// The longest list of values that a short term, such as `n < 5`, is spelt out as.
pub const MOST_LISTED: usize = 32;

/// How many of some things a model may have.
pub struct Limit {
    most: usize,
    things: &'static str,
    help: &'static str,
}

/// No job takes more, since a parameter has a value; and this many are read in a blink.
pub const PARAMETERS: Limit = Limit {
    most: crate::limits::MAX_VALUES,
    things: "parameters",
    help: "split the model into parts that no constraint joins",
};

/// Over all parameters. `convert` can use more than the other jobs.
pub const VALUES: Limit = Limit {
    most: 1_000_000,
    things: "values",
    help: "keep only the values that matter, such as the ends of ranges",
};

/// Brackets round a chain are no levels of nesting, and some writers put a pair round each link.
pub const OPEN_BRACKETS: Limit = Limit {
    most: 1_000_000,
    things: "open brackets",
    help: "split the constraint into several",
};

/// XML is parsed whole before its features can be counted.
pub const XML_TAGS: Limit = Limit {
    most: 2_000_000,
    things: "tags",
    help: "export the model as UVL or DIMACS",
};

/// The XML parser takes quadratic time in these.
pub const XML_NAMES: Limit = Limit {
    most: 256,
    things: "attributes in one tag, or namespaces",
    help: "take out those that FeatureIDE does not use",
};

const SPELT_OUT: Limit = Limit {
    most: 10_000_000,
    things: "values when spelt out",
    help: "give fewer values to the parameters that are named here",
};

impl Limit {
    /// Refuses too many, pointing at the text that asks for them.
    pub fn check(&self, count: usize, at: Text<'_>) -> Result<()> {
        let Self { most, things, help } = *self;
        if count > most {
            let message = format!("this makes {count} {things}, and the limit is {most}");
            return at.advise(message, help);
        }
        Ok(())
    }
}

/// Refuses nesting that the walks over an expression have no stack for.
pub fn check_depth(depth: usize, at: Text<'_>) -> Result<()> {
    let limit = Expr::MAX_DEPTH;
    if depth > limit {
        return at.advise(
            format!("this constraint is nested deeper than the limit of {limit} levels"),
            "split it into several constraints",
        );
    }
    Ok(())
}

/// Counts the values behind short texts that stand for many, such as a pattern, so that a small
/// file cannot ask for all the memory.
#[derive(Default)]
pub struct Expansion(Cell<usize>);

impl Expansion {
    /// Counts the values that the text `at` stands for. A few are in proportion to any text.
    pub fn add(&self, values: usize, at: Text<'_>) -> Result<()> {
        if values > MOST_LISTED {
            self.0.set(self.0.get() + values);
        }
        SPELT_OUT.check(self.0.get(), at)
    }
}
