//! From bytes to text.

use std::fs::File;
use std::io::{self, Read};
use std::ops::Range;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use encoding_rs::Encoding;

use crate::error::{Diagnostic, Error, Place, Result, Source};

/// The size of the largest file that is held whole.
pub(super) const MAX_BYTES: usize = 256 << 20;

/// Reads a file as text.
///
/// # Errors
/// If the file cannot be read, or [`decode`] refuses it.
pub fn read_source(path: &Path) -> Result<Arc<Source>> {
    read_source_from(&path.display().to_string(), &mut open(path)?)
}

/// Reads a stream as text, which messages call `name`.
///
/// # Errors
/// If the stream fails, or [`decode`] refuses it.
pub fn read_source_from(name: &str, input: &mut dyn Read) -> Result<Arc<Source>> {
    decode(name, &read_bytes(name, input)?)
}

pub(super) fn open(path: &Path) -> Result<File> {
    File::open(path).map_err(|cause| unreadable(path, cause))
}

pub(super) fn unreadable(path: impl Into<PathBuf>, cause: io::Error) -> Error {
    let path = path.into();
    Error::File { path, cause }
}

/// Reads a stream, but no more of it than shows that it is too large.
pub(super) fn read_bytes(name: &str, input: impl Read) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    let read = input.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes);
    read.map(|_| bytes).map_err(|cause| unreadable(name, cause))
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark.
///
/// # Errors
/// If the bytes are neither, or more than 256 MiB.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    if bytes.len() > MAX_BYTES {
        let message = format!("{name} is larger than the limit of {} MiB", MAX_BYTES >> 20);
        let help = "check that this is the right file, or split it";
        return Err(Diagnostic::new(message).help(help).into());
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(name, text);
    match find_non_text(&source.text, malformed) {
        Some(span) => Err(not_text(encoding, source.place(span))),
        None => Ok(source),
    }
}

/// Where a decoded text shows that its bytes were none: at what the decoder replaced, or a null.
pub(super) fn find_non_text(text: &str, is_malformed: bool) -> Option<Range<usize>> {
    let marker = if is_malformed {
        char::REPLACEMENT_CHARACTER
    } else {
        '\0'
    };
    let start = text.find(marker)?;
    Some(start..start + marker.len_utf8())
}

pub(super) fn not_text(encoding: &'static Encoding, place: Place) -> Error {
    let message = format!("this is not {} text", encoding.name());
    Diagnostic::new(message)
        .at(place)
        .help("save the file as UTF-8")
        .into()
}
