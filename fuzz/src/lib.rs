//! What the fuzz targets do with their bytes. Each may refuse its input, but only by blaming it.
//!
//! Options are taken from the input's length, so that any real file is a seed as it stands.

pub mod models;
pub mod samples;
pub mod suites;

use std::path::PathBuf;
use std::sync::LazyLock;

use fastca::formats::models::{ReadOptions, parse_model};
use fastca::{Error, Model, Result, Source};

/// The value, unless the input was refused. The refusal must be fit to print.
fn accepted<T>(result: Result<T>) -> Option<T> {
    match result {
        Ok(value) => Some(value),
        Err(Error::Internal(fault)) => panic!("{fault}"),
        Err(error) => {
            assert!(!error.to_string().is_empty());
            None
        }
    }
}

/// A file with these bytes, for readers that take a path. It lasts until the next call.
fn file_of(data: &[u8]) -> PathBuf {
    static FOLDER: LazyLock<tempfile::TempDir> = LazyLock::new(|| tempfile::tempdir().unwrap());
    let path = FOLDER.path().join("input");
    // Some file systems flush a file that is overwritten.
    let _ = std::fs::remove_file(&path);
    std::fs::write(&path, data).unwrap();
    path
}

fn model_of(text: &str) -> Model {
    parse_model(&Source::new("model", text), &ReadOptions::default()).unwrap()
}

/// The model that suites, samples and rules given in code are read against.
static SHOP: LazyLock<Model> = LazyLock::new(|| model_of(include_str!("../shop.model")));
