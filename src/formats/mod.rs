//! Readers of models, and readers and writers of suites.

pub mod models;
mod pict_output;
pub mod suites;
mod text;

pub use pict_output::{PictLayout, write_pict_output};
pub use text::{decode, read_source, read_source_from};
