//! Where results go. A file is replaced whole or not at all.

use std::fs::{self, OpenOptions};
use std::io::{self, BufWriter, ErrorKind, Write};
use std::path::{Path, PathBuf};

use atomic_write_file::AtomicWriteFile;
use fastca::{Diagnostic, Error, Result};
use same_file::Handle;

use super::input::is_standard_stream;

/// A place that was found to be writable.
pub enum Output {
    Standard,
    /// A device, a pipe or the file behind standard error, which must not be replaced.
    Stream(PathBuf),
    /// A regular file, by its canonical path.
    File(PathBuf),
}

impl Output {
    /// Makes sure that `path` can be written and is none of `inputs`. Changes nothing on disk.
    pub fn prepare(path: &Path, inputs: &[PathBuf]) -> Result<Self> {
        if is_standard_stream(path) {
            return Ok(Self::Standard);
        }
        if path.is_file() && inputs.iter().any(|input| is_input(path, input)) {
            let message = format!("{} is an input of this command", path.display());
            let help = "write the result to another file";
            return Err(Diagnostic::new(message).help(help).into());
        }
        Self::probe(path).map_err(|cause| Error::File {
            path: path.to_owned(),
            cause,
        })
    }

    fn probe(path: &Path) -> io::Result<Self> {
        let target = match fs::metadata(path) {
            Ok(found) if found.is_dir() => return Err(ErrorKind::IsADirectory.into()),
            Ok(found) if !found.is_file() => return Ok(Self::Stream(path.to_owned())),
            Ok(_) if is_open_as(path, Handle::stdout()) => return Ok(Self::Standard),
            Ok(_) if is_open_as(path, Handle::stderr()) => {
                return Ok(Self::Stream(path.to_owned()));
            }
            Ok(_) => {
                // Renaming over a file would get round its being read-only.
                OpenOptions::new().append(true).open(path)?;
                fs::canonicalize(path)?
            }
            Err(error) if error.kind() == ErrorKind::NotFound => canonical_new_file(path)?,
            Err(error) => return Err(error),
        };
        // Not kept open: a run that is killed must leave no temporary file.
        AtomicWriteFile::open(&target)?.discard()?;
        Ok(Self::File(target))
    }

    /// Prepares each path that is given, named by its flag. No two may be the same file.
    pub fn prepare_all<const N: usize>(
        paths: [(&str, Option<&Path>, &[PathBuf]); N],
    ) -> Result<[Option<Self>; N]> {
        let mut outputs = [const { None }; N];
        for (at, (flag, path, inputs)) in paths.into_iter().enumerate() {
            let Some(path) = path else { continue };
            let output = Self::prepare(path, inputs)?;
            let collides = |other: &Option<Self>| other.iter().any(|it| it.collides_with(&output));
            if let Some(other) = outputs.iter().position(collides) {
                let message = format!("{} and {flag} name the same file", paths[other].0);
                return Err(Diagnostic::new(message).into());
            }
            outputs[at] = Some(output);
        }
        Ok(outputs)
    }

    /// Whether writing to one would replace the other.
    pub fn collides_with(&self, other: &Self) -> bool {
        matches!((self, other), (Self::File(one), Self::File(other)) if one == other)
    }

    /// Whether none of these goes to standard output, so that words for the user may.
    pub fn leave_screen_free(outputs: [&Option<Self>; 2]) -> bool {
        !outputs.iter().any(|it| matches!(it, Some(Self::Standard)))
    }

    /// Whether writing would replace this input.
    pub fn replaces(&self, input: &Path) -> bool {
        matches!(self, Self::File(path) if is_input(path, input))
    }

    /// Writes what `content` writes. A reader that has gone away is no failure.
    pub fn write(&self, content: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<()> {
        let buffered = |sink: &mut dyn Write| {
            let mut sink = BufWriter::new(sink);
            content(&mut sink)?;
            sink.flush()
        };
        let (path, written) = match self {
            Self::Standard => (Path::new("<stdout>"), buffered(&mut io::stdout().lock())),
            Self::Stream(path) => {
                let stream = OpenOptions::new().append(true).open(path);
                (&**path, stream.and_then(|mut sink| buffered(&mut sink)))
            }
            Self::File(path) => {
                let written = AtomicWriteFile::open(path).and_then(|mut file| {
                    buffered(&mut file)?;
                    file.commit()
                });
                (&**path, written)
            }
        };
        match written {
            Err(cause) if cause.kind() != ErrorKind::BrokenPipe => Err(Error::File {
                path: path.to_owned(),
                cause,
            }),
            _ => Ok(()),
        }
    }
}

fn is_input(path: &Path, input: &Path) -> bool {
    if is_standard_stream(input) {
        is_open_as(path, Handle::stdin())
    } else {
        input.is_file() && is_open_as(path, Handle::from_path(input))
    }
}

fn is_open_as(path: &Path, handle: io::Result<Handle>) -> bool {
    matches!((Handle::from_path(path), handle), (Ok(one), Ok(other)) if one == other)
}

fn canonical_new_file(path: &Path) -> io::Result<PathBuf> {
    let path = std::path::absolute(path)?;
    let names_folder = path.to_string_lossy().ends_with(std::path::is_separator);
    match (path.parent(), path.file_name()) {
        (Some(folder), Some(name)) if !names_folder => Ok(fs::canonicalize(folder)?.join(name)),
        _ => Err(ErrorKind::IsADirectory.into()),
    }
}
