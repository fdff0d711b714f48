//! Small constrained covering arrays, fast.
//!
//! Data flows one way: `formats` reads a [`Model`], `logic` turns it into clauses, a job
//! ([`generate`] or [`check`]) works on those, and `formats` writes the resulting [`Suite`].

mod bits;
mod check;
mod cover;
mod error;
pub mod formats;
mod generate;
mod limits;
mod lists;
mod logic;
pub mod model;
mod random;
mod search;
mod threads;

macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static VALUE: std::sync::LazyLock<Option<f64>> = std::sync::LazyLock::new(|| {
            std::env::var($name).ok().and_then(|text| text.parse().ok())
        });
        VALUE.unwrap_or($default)
    }};
}
use tune;

pub use check::{CheckOptions, InvalidRow, Verdict, check};
pub use error::{Diagnostic, Error, Place, Result, Source};
pub use generate::{GenerateOptions, Outcome, generate};
pub use model::{Model, Suite};
pub use search::budget::{Budget, Observer, Progress, Stop};
