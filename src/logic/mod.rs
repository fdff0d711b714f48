//! What the rules allow.
//!
//! A model becomes a [`Formula`]: columns of values, and clauses over them. Values are numbered
//! across all columns, a row is the set of its values, and a tuple is a list of values from
//! different columns. [`Rules`] is a formula made quick to obey, and a [`Problem`] is what is
//! left of a model to cover once everything that the rules decide has been taken out.

pub(crate) mod conflict;
pub(crate) mod draft;
pub(crate) mod encode;
mod essence;
pub(crate) mod fill;
pub(crate) mod formula;
mod hitting_set;
mod implications;
mod oracle;
mod pairs;
pub(crate) mod parts;
pub(crate) mod probe;
mod problem;
pub(crate) mod reduce;
pub(crate) mod rules;
mod settle;
pub(crate) mod solver;
mod threats;
mod twins;

pub(crate) use draft::{Change, Draft};
pub(crate) use formula::Layout;
pub(crate) use implications::Implications;
pub(crate) use oracle::Oracle;
pub(crate) use problem::{Problem, Scope};
pub(crate) use rules::Rules;

/// Asked often during long work; `true` abandons it.
pub(crate) type Cancel<'a> = &'a (dyn Fn() -> bool + Sync);

/// Values from different columns.
pub(crate) type Tuple = smallvec::SmallVec<[u32; 6]>;
