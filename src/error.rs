//! Errors, and the places in a user's file that they point to.

use std::fmt;
use std::num::NonZeroUsize;
use std::ops::Range;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use annotate_snippets::{AnnotationKind, Level, Renderer, Snippet};

/// The result of anything in this crate that can fail.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a job gave no result.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// Bad input, a bad setting, or input past a stated limit.
    #[error("{0}")]
    Input(Box<Diagnostic>),
    /// A file could not be read or written.
    #[error("{}: {cause}", path.display())]
    File {
        /// The file.
        path: PathBuf,
        /// What the system said.
        cause: std::io::Error,
    },
    /// The rules allow no row. Holds conflicting rules, none of which can be left out.
    #[error("the constraints allow no row{}", list_places(.0))]
    Unsatisfiable(Vec<Place>),
    /// The required rows do not fit in the rows that the job may give, or no way was found.
    #[error("{0}")]
    Crowded(Box<Diagnostic>),
    /// The job was cancelled before it had a result.
    #[error("stopped before there was a result")]
    Cancelled,
    /// A result failed its final check. This is a fault in fastca, never in the input.
    #[error("internal error, please report it: {0}")]
    Internal(String),
}

impl From<Diagnostic> for Error {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Input(Box::new(diagnostic))
    }
}

fn list_places(places: &[Place]) -> String {
    let lines = places
        .iter()
        .map(|place| format!("\n  {place}: {}", shortened(place.text(), 200)));
    lines.collect()
}

/// A text on one line, cut after so many characters.
pub(crate) fn shortened(text: &str, most: usize) -> String {
    let (kept, cut) = match text.char_indices().nth(most) {
        Some((end, _)) => (&text[..end], "..."),
        None => (text, ""),
    };
    let lines = kept.split(['\n', '\r']).filter(|line| !line.is_empty());
    lines.collect::<Vec<_>>().join(" ") + cut
}

/// A text that the user gave, under the name that messages use for it.
#[derive(Debug)]
pub struct Source {
    /// Usually the path.
    pub name: String,
    /// The whole text.
    pub text: String,
    /// The line ends before each block, counted when a line number is first needed.
    ends_before: OnceLock<Vec<usize>>,
}

/// The bytes in a block of a text, and so the most that are read to find a line number.
const BLOCK: usize = 1024;

impl PartialEq for Source {
    fn eq(&self, other: &Self) -> bool {
        self.name == other.name && self.text == other.text
    }
}

impl Eq for Source {}

impl Source {
    /// Wraps a text so that places can share it.
    pub fn new(name: impl Into<String>, text: impl Into<String>) -> Arc<Self> {
        Arc::new(Self {
            name: name.into(),
            text: text.into(),
            ends_before: OnceLock::new(),
        })
    }

    /// The place of these bytes of the text.
    pub fn place(self: &Arc<Self>, span: Range<usize>) -> Place {
        Place {
            source: Arc::clone(self),
            span,
            line: None,
        }
    }

    /// The line of a byte, or of the end of the text.
    fn line_at(&self, offset: usize) -> usize {
        let ends_before = self.ends_before.get_or_init(|| {
            let mut counts = vec![0];
            for block in 0..self.text.len() / BLOCK {
                counts.push(counts[block] + self.line_ends(block * BLOCK..(block + 1) * BLOCK));
            }
            counts
        });
        let block = offset / BLOCK;
        ends_before[block] + self.line_ends(block * BLOCK..offset) + 1
    }

    fn line_ends(&self, span: Range<usize>) -> usize {
        let bytes = self.text.as_bytes();
        let follows_return = |at: usize| at > 0 && bytes[at - 1] == b'\r';
        span.filter(|&at| bytes[at] == b'\r' || bytes[at] == b'\n' && !follows_return(at))
            .count()
    }
}

/// A stretch of a [`Source`]. Displays as `name:line`.
#[derive(Clone, PartialEq, Eq)]
pub struct Place {
    source: Arc<Source>,
    span: Range<usize>,
    /// Given if the source is only an excerpt of its file.
    line: Option<NonZeroUsize>,
}

impl Place {
    /// The same stretch of an excerpt, which starts on this line of its file.
    pub(crate) fn on_line(mut self, line: usize) -> Self {
        self.line = NonZeroUsize::new(line);
        self
    }

    /// The line on which the stretch starts, counted from 1.
    pub fn line(&self) -> usize {
        let counted = || self.source.line_at(self.before().len());
        self.line.map_or_else(counted, NonZeroUsize::get)
    }

    /// The text of the stretch.
    pub fn text(&self) -> &str {
        self.source.text.get(self.span.clone()).unwrap_or_default()
    }

    fn before(&self) -> &str {
        self.source.text.get(..self.span.start).unwrap_or_default()
    }

    /// The stretch's first line, with the stretch marked.
    fn snippet(&self) -> Snippet<'_, annotate_snippets::Annotation<'_>> {
        let before = self.before();
        let line_start = before.rfind(['\n', '\r']).map_or(0, |end| end + 1);
        let line = self.source.text[line_start..]
            .split(['\n', '\r'])
            .next()
            .unwrap_or_default();
        let start = before.len() - line_start;
        let end = line.len().min(start + self.text().len());
        Snippet::source(line)
            .path(&self.source.name)
            .line_start(self.line())
            .annotation(AnnotationKind::Primary.span(start..end))
    }
}

impl fmt::Display for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}:{}", self.source.name, self.line())
    }
}

impl fmt::Debug for Place {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, out)
    }
}

/// A message about the input: the body of an error or a warning. It displays as the message, the
/// marked line and the help, ready to follow `error: ` or `warning: `.
#[derive(Clone, Debug)]
pub struct Diagnostic {
    /// What is wrong.
    pub message: String,
    /// Where, if it is in a file.
    pub place: Option<Place>,
    /// What to try.
    pub help: Option<String>,
}

impl Diagnostic {
    /// A message with no place.
    pub fn new(message: impl Into<String>) -> Self {
        Self {
            message: message.into(),
            place: None,
            help: None,
        }
    }

    /// Points the message to a place.
    #[must_use]
    pub fn at(mut self, place: impl Into<Option<Place>>) -> Self {
        self.place = place.into();
        self
    }

    /// Adds what to try.
    #[must_use]
    pub fn help(mut self, help: impl Into<String>) -> Self {
        self.help = Some(help.into());
        self
    }

    /// Whether a warning that follows these is early enough to be read. Only such a one is worth
    /// a search through all names, which for every warning would take quadratic time.
    pub(crate) fn is_early(earlier: &[Self]) -> bool {
        earlier.len() < 20
    }

    /// Offers the known name that is nearest to an unknown one.
    #[must_use]
    pub fn nearest<'a>(self, unknown: &str, known: impl IntoIterator<Item = &'a str>) -> Self {
        // Distances take quadratic time, so only the start of a long name counts.
        let key = |name: &str| shortened(name, 80).to_lowercase();
        let unknown = key(unknown);
        let distance = |name: &&str| strsim::osa_distance(&unknown, &key(name));
        match known.into_iter().min_by_key(distance) {
            Some(name) => self.help(format!("the nearest is `{}`", shortened(name, 80))),
            None => self,
        }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(place) = &self.place else {
            out.write_str(&self.message)?;
            return (self.help.iter()).try_for_each(|help| write!(out, "\n  = help: {help}"));
        };
        let report = (Level::ERROR.no_name().primary_title(&self.message))
            .element(place.snippet())
            .elements(self.help.iter().map(|help| Level::HELP.message(help)));
        out.write_str(&Renderer::plain().render(&[report]))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn shows_the_line_with_a_marker() {
        let source = Source::new("m.txt", "one\r\ntwo thre four\r\n");
        let message = Diagnostic::new("no such number").at(source.place(9..13));
        let shown = message.nearest("thre", ["two", "three"]).to_string();
        let expected = [
            "no such number",
            " --> m.txt:2:5",
            "  |",
            "2 | two thre four",
            "  |     ^^^^",
            "  |",
            "  = help: the nearest is `three`",
        ];
        assert_eq!(shown, expected.join("\n"));
    }

    #[test]
    fn cuts_a_long_line_round_the_place() {
        let side = "é ".repeat(20_000);
        let source = Source::new("m.txt", format!("{side}here{side}"));
        for span in [side.len()..side.len() + 4, side.len()..source.text.len()] {
            let shown = Diagnostic::new("odd").at(source.place(span)).to_string();
            assert!(shown.contains("here") && shown.len() < 800, "{shown}");
        }
    }

    #[test]
    fn counts_lines_however_they_end() {
        let source = Source::new("m.txt", "a\nb\r\nc\rd");
        assert_eq!(source.place(7..8).to_string(), "m.txt:4");
        // Some block ends within a line end.
        let source = Source::new("m.txt", "a\r\n".repeat(BLOCK));
        for line in 0..=BLOCK {
            assert_eq!(source.place(3 * line..3 * line).line(), line + 1);
        }
    }
}
