//! A suite and what is known about it, as one HTML page that needs no other file.
//!
//! Every text of the user's reaches the page through `escaped`, or as JSON that holds no `<`.

mod chart;
mod map;
mod measure;
mod page;
mod rows;

use std::borrow::Cow;
use std::time::Duration;

use crate::error::Result;
use crate::model::{Model, Suite};
use crate::{Observer, Verdict};

/// What to report on. The coverage, the faults and what is impossible are worked out from it.
#[derive(Clone, Debug)]
pub struct Report<'a> {
    /// The page's heading, such as the name of the model's file.
    pub title: String,
    /// The model.
    pub model: &'a Model,
    /// Its suite, which may be incomplete or hold invalid rows.
    pub suite: &'a Suite,
    /// How many parameters each combination spans. Unless given, the model's own, or else 2.
    pub strength: Option<usize>,
    /// What [`check`](crate::check) said of the suite, to save asking again.
    pub verdict: Option<&'a Verdict>,
    /// Whether the suite is known to be complete. Counting what it misses is then cheap enough
    /// at any size; otherwise that is left out above strength 2 in a large model.
    pub is_complete: bool,
    /// No complete suite is smaller.
    pub lower_bound: Option<usize>,
    /// How the search went, if there was one.
    pub history: History,
}

impl<'a> Report<'a> {
    /// A report on a suite of which nothing else is known.
    pub fn new(title: impl Into<String>, model: &'a Model, suite: &'a Suite) -> Self {
        Self {
            title: title.into(),
            model,
            suite,
            strength: None,
            verdict: None,
            is_complete: false,
            lower_bound: None,
            history: History::default(),
        }
    }

    /// The page.
    ///
    /// # Errors
    /// As [`check`](crate::check), or if the observer cancels the job.
    pub fn html(&self, observer: &dyn Observer) -> Result<String> {
        Ok(page::page(self, &measure::Measures::of(self, observer)?))
    }
}

/// The size of the best suite and the lower bound, over the time of a search.
#[derive(Clone, Debug, Default)]
pub struct History(Vec<Milestone>);

#[derive(Clone, Copy, Debug)]
struct Milestone {
    time: Duration,
    rows: usize,
    lower_bound: usize,
}

impl History {
    /// Notes where a search stands after so much CPU time. Keeps only changes and the latest
    /// time, so it may be called for every [`Progress`](crate::Progress).
    pub fn record(&mut self, time: Duration, rows: usize, lower_bound: usize) {
        let is_same = |known: &Milestone| (known.rows, known.lower_bound) == (rows, lower_bound);
        if self
            .0
            .last_chunk::<2>()
            .is_some_and(|last| last.iter().all(is_same))
        {
            self.0.pop();
        }
        self.0.push(Milestone {
            time,
            rows,
            lower_bound,
        });
    }
}

/// Safe between tags and in a quoted attribute.
fn escaped(text: &str) -> Cow<'_, str> {
    html_escape::encode_quoted_attribute(text)
}

/// `1,234,567`.
fn grouped(number: impl ToString + Copy) -> String {
    let mut digits = number.to_string();
    for end in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(end, ',');
    }
    digits
}

/// A share in words. It is rounded down, so that 100% means all.
///
/// ```
/// use fastca::report::percentage;
///
/// assert_eq!(percentage(999_999, 1_000_000), "99.99%");
/// assert_eq!(percentage(46, 50), "92.00%");
/// assert_eq!(percentage(0, 0), "100%");
/// ```
pub fn percentage(part: u128, whole: u128) -> String {
    if part >= whole {
        return "100%".into();
    }
    let hundredths = part.saturating_mul(10_000) / whole;
    format!("{}.{:02}%", hundredths / 100, hundredths % 100)
}
