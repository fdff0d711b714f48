//! Small constrained covering arrays, fast.
//!
//! Data flows one way: `formats` reads a [`Model`], `logic` turns it into clauses, a job
//! ([`generate`] or [`check`]) works on those, and `formats` writes the resulting [`Suite`].

mod bits;
mod check;
pub mod count;
mod cover;
mod error;
pub mod explain;
pub mod formats;
mod generate;
mod limits;
mod lists;
mod logic;
pub mod model;
pub mod partial;
mod random;
pub mod report;
pub mod sample;
mod search;
mod threads;
pub mod update;

macro_rules! tune {
    ($name:literal, $default:expr) => {{
        static VALUE: std::sync::LazyLock<Option<f64>> = std::sync::LazyLock::new(|| {
            std::env::var($name).ok().and_then(|text| text.parse().ok())
        });
        VALUE.unwrap_or($default)
    }};
}
use tune;

pub use check::*;
pub use error::{Diagnostic, Error, Place, Result, Source};
pub use generate::*;
pub use model::{Model, Suite};
pub use search::budget::*;
