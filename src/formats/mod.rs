//! Readers of models, and readers and writers of suites.

pub mod models;
pub mod suites;
mod text;

pub use text::{decode, read_source};
