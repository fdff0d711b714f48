//! Pieces of a source that remember where they came from, so that any of them can be blamed.

use std::sync::Arc;

use crate::error::{Diagnostic, Place, Result, Source, shortened};

/// A piece of a source. It derefs to `str`.
#[derive(Clone, Copy)]
pub struct Text<'a> {
    source: &'a Arc<Source>,
    /// Always a slice of the source's text; its address gives its position.
    piece: &'a str,
}

impl<'a> Text<'a> {
    /// The whole of a source.
    pub fn of(source: &'a Arc<Source>) -> Self {
        Self {
            source,
            piece: &source.text,
        }
    }

    /// The characters, for as long as the source lives.
    pub fn as_str(self) -> &'a str {
        self.piece
    }

    /// Wraps another slice of the same source.
    pub fn part(self, piece: &'a str) -> Self {
        Self { piece, ..self }
    }

    /// From the start of this piece to the end of a later one.
    pub fn through(self, last: Self) -> Self {
        self.part(&self.source.text[self.start()..last.start() + last.len()])
    }

    /// Without the white space round it.
    pub fn trimmed(self) -> Self {
        self.part(self.piece.trim())
    }

    /// Its lines that are not blank, whichever way they end.
    pub fn filled_lines(self) -> impl DoubleEndedIterator<Item = Self> {
        let lines = self.piece.split(['\n', '\r']);
        lines
            .map(move |line| self.part(line).trimmed())
            .filter(|line| !line.is_empty())
    }

    /// What stands between white space.
    pub fn words(self) -> impl DoubleEndedIterator<Item = Self> {
        self.piece
            .split_whitespace()
            .map(move |word| self.part(word))
    }

    /// Reads the piece as a count; `what` says of what.
    pub fn count(self, what: &str) -> Result<usize> {
        self.parse()
            .or_else(|_| self.fail(format!("expected {what}, found {self}")))
    }

    /// Reads the piece as a whole number.
    pub fn integer(self) -> Result<i64> {
        self.parse()
            .or_else(|_| self.fail(format!("{self} is not a whole number of at most 64 bits")))
    }

    /// What stands before and after the first `separator`, both trimmed.
    pub fn split_at_first(self, separator: char) -> Option<(Self, Self)> {
        let (before, after) = self.piece.split_once(separator)?;
        Some((self.part(before).trimmed(), self.part(after).trimmed()))
    }

    /// What stands between separators, trimmed.
    pub fn items(self, separator: char) -> impl Iterator<Item = Self> {
        let items = self.piece.split(separator);
        items.map(move |item| self.part(item).trimmed())
    }

    /// Where it stands.
    pub fn place(self) -> Place {
        self.source.place(self.start()..self.start() + self.len())
    }

    /// A message that points here.
    pub fn blame(self, message: impl Into<String>) -> Diagnostic {
        Diagnostic::new(message).at(self.place())
    }

    /// An error that points here and says what to try.
    pub fn advise<T>(self, message: impl Into<String>, help: impl Into<String>) -> Result<T> {
        Err(self.blame(message).help(help).into())
    }

    /// An error that points here.
    pub fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.blame(message).into())
    }

    fn start(self) -> usize {
        self.piece.as_ptr().addr() - self.source.text.as_ptr().addr()
    }
}

impl std::ops::Deref for Text<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        self.piece
    }
}

/// Quotes the piece for a message, cut short if it is long.
impl std::fmt::Display for Text<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(out, "`{}`", shortened(self.piece, 80))
    }
}
