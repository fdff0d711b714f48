//! From a first array to the smallest that the budget allows.

pub(crate) mod budget;
mod construct;
