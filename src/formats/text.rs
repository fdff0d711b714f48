//! From bytes to text.

use std::fs::File;
use std::io::Read;
use std::path::Path;
use std::sync::Arc;

use crate::error::{Diagnostic, Error, Result, Source};

/// The size of the largest file that is read, and of a workbook's parts when unpacked.
pub(super) const MAX_BYTES: usize = 256 << 20;

/// Reads a file as text.
///
/// # Errors
/// If the file cannot be read, or [`decode`] refuses it.
pub fn read_source(path: &Path) -> Result<Arc<Source>> {
    decode(&path.display().to_string(), &read_bytes(path)?)
}

/// Reads a file, but no more of it than shows that it is too large.
pub(super) fn read_bytes(path: &Path) -> Result<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes))
        .map_err(|cause| Error::File {
            path: path.to_owned(),
            cause,
        })?;
    Ok(bytes)
}

/// Decodes UTF-8, or UTF-16 with a byte-order mark.
///
/// # Errors
/// If the bytes are neither, or more than 256 MiB.
pub fn decode(name: &str, bytes: &[u8]) -> Result<Arc<Source>> {
    if bytes.len() > MAX_BYTES {
        let message = format!("{name} is larger than the limit of {} MiB", MAX_BYTES >> 20);
        return Err(Diagnostic::new(message).into());
    }
    let (text, encoding, malformed) = encoding_rs::UTF_8.decode(bytes);
    let source = Source::new(name, text);
    let marker = if malformed {
        char::REPLACEMENT_CHARACTER
    } else {
        '\0'
    };
    if let Some(start) = source.text.find(marker) {
        return Err(
            Diagnostic::new(format!("this is not {} text", encoding.name()))
                .at(source.place(start..start + marker.len_utf8()))
                .help("save the file as UTF-8")
                .into(),
        );
    }
    Ok(source)
}
