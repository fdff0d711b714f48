//! Small constrained covering arrays, fast.
//!
//! Data flows one way: `formats` reads a [`Model`], `logic` turns it into clauses, a job
//! ([`generate`] or [`check`]) works on those, and `formats` writes the resulting [`Suite`].
//!
//! # Build a model, generate and check
//!
//! ```
//! use fastca::formats::models::add_constraints;
//! use fastca::model::Parameter;
//! use fastca::{CheckOptions, GenerateOptions, Model, check, generate};
//!
//! let mut model = Model::new([
//!     Parameter::new("os", ["linux", "macos", "windows"]),
//!     Parameter::new("browser", ["firefox", "safari"]),
//!     Parameter::new("ipv6", ["true", "false"]),
//! ]);
//! add_constraints(&mut model, ["browser = safari => os = macos"])?;
//!
//! let mut suite = generate(&model, &GenerateOptions::default(), &())?.suite;
//! assert!(model.printed(&suite).any(|row| row == ["macos", "safari", "true"]));
//! assert!(check(&model, &suite, &CheckOptions::default(), &())?.is_right());
//!
//! suite.rows.pop();
//! assert!(check(&model, &suite, &CheckOptions::default(), &())?.missing > 0);
//! # Ok::<(), fastca::Error>(())
//! ```
//!
//! # Read a model, watch the search and cancel it
//!
//! ```
//! use std::sync::atomic::{AtomicBool, Ordering};
//!
//! use fastca::formats::models::{ReadOptions, parse_model};
//! use fastca::{Budget, GenerateOptions, Observer, Progress, Source, generate};
//!
//! #[derive(Default)]
//! struct GoodEnough(AtomicBool);
//!
//! impl Observer for GoodEnough {
//!     fn progress(&self, progress: &Progress) {
//!         if progress.rows.is_some_and(|rows| rows <= 14) {
//!             self.0.store(true, Ordering::Relaxed);
//!         }
//!     }
//!
//!     fn cancelled(&self) -> bool {
//!         self.0.load(Ordering::Relaxed)
//!     }
//! }
//!
//! let text = "a: 1,2,3\nb: 1,2,3\nc: 1,2,3\nd: 1,2,3\ne: 1,2,3\nf: 1,2,3";
//! let model = parse_model(&Source::new("six.pict", text), &ReadOptions::default())?;
//! let options = GenerateOptions {
//!     budget: Budget { unlimited: true, ..Budget::default() },
//!     ..GenerateOptions::default()
//! };
//! let outcome = generate(&model, &options, &GoodEnough::default())?;
//! assert!(outcome.suite.rows.len() <= 14);
//! # Ok::<(), fastca::Error>(())
//! ```
//!
//! [`sample`] and [`count`] have examples of their own.

mod bits;
mod budget;
mod check;
pub mod count;
mod cover;
mod error;
pub mod explain;
mod field;
pub mod formats;
mod generate;
mod limits;
mod lists;
mod logic;
pub mod model;
mod partial;
mod random;
pub mod report;
pub mod sample;
mod search;
mod threads;
pub mod update;

pub use budget::*;
pub use check::*;
pub use error::{Diagnostic, Error, Place, Result, Source};
pub use generate::*;
pub use model::{Model, Suite};
