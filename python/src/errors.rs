//! The library's errors as the package's exceptions.

use fastca::Error;
use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;

use crate::cli::messages;

pyo3::import_exception!(fastca._errors, FastcaError);
pyo3::import_exception!(fastca._errors, InputError);
pyo3::import_exception!(fastca._errors, LimitError);
pyo3::import_exception!(fastca._errors, UnsatisfiableError);

pub fn raised(error: Error) -> PyErr {
    let message = messages::describe(&error);
    match error {
        Error::Input(_) | Error::Crowded(_) => InputError::new_err(message),
        Error::Unsatisfiable(_) => UnsatisfiableError::new_err(message),
        // With its number, an `OSError` becomes a `FileNotFoundError` and the like.
        Error::File { cause, .. } => match cause.raw_os_error() {
            Some(number) => PyOSError::new_err((number, message)),
            None => PyOSError::new_err(message),
        },
        _ => FastcaError::new_err(message),
    }
}
