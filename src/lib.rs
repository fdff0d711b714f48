//! Small constrained covering arrays, fast.
//!
//! Data flows one way: `formats` reads a [`Model`], `logic` turns it into clauses, a job
//! ([`generate`] or [`check`]) works on those, and `formats` writes the resulting [`Suite`].

mod check;
mod error;
pub mod formats;
mod generate;
pub mod model;
mod search;

pub use check::{CheckOptions, InvalidRow, Verdict, check};
pub use error::{Diagnostic, Error, Place, Result, Source};
pub use generate::{GenerateOptions, Outcome, generate};
pub use model::{Model, Suite};
pub use search::budget::{Budget, Observer, Progress, Stop};
