//! From bytes to text.

use std::path::Path;
use std::sync::Arc;

use crate::error::{Diagnostic, Error, Result, Source};

/// Reads a file as text.
///
/// # Errors
/// If the file cannot be read, or [`decode`] refuses it.
pub fn read_source(path: &Path) -> Result<Arc<Source>> {
    let bytes = std::fs::read(path).map_err(|cause| Error::File {
        path: path.to_owned(),
        cause,
    })?;
    decode(&path.display().to_string(), &bytes)
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark.
///
/// # Errors
/// If the bytes are neither.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(name, text);
    if malformed {
        let marker = char::REPLACEMENT_CHARACTER;
        let start = source.text.find(marker).unwrap_or_default();
        return Err(
            Diagnostic::new(format!("this is not {} text", encoding.name()))
                .at(source.place(start..start + marker.len_utf8()))
                .help("save the file as UTF-8")
                .into(),
        );
    }
    Ok(source)
}
