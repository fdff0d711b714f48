//! Who covers what.
//!
//! An [`Array`] holds rows as bits. A [`Scanner`] finds the tuples that it misses. A [`Cover`]
//! keeps, while cells change, the missing tuples (*gaps*) and each cell's *loss*: the weight of the
//! tuples that only its row covers through that cell.

mod array;
mod audit;
mod fold;
mod kernel;
mod ledger;
mod listed;
mod ranking;
mod risk;
mod scan;
mod state;
mod table;
#[cfg(test)]
mod tests;

pub(crate) use array::{Array, Holders};
pub(crate) use kernel::Sink;
pub(crate) use ledger::Ledger;

pub(crate) use scan::Scanner;
pub(crate) use state::{Cover, Tracking};
