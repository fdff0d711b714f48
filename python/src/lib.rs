//! `fastca._native`: the library's jobs, with parameters and values given by position. The Python
//! package turns the caller's objects into positions and back.

#[path = "../../src/cli/mod.rs"]
mod cli;
mod errors;
mod jobs;
mod model;
mod watch;

use std::ffi::OsString;
use std::io::Write;

use pyo3::prelude::*;

/// Runs the `fastca` command and gives its exit code.
#[pyfunction]
fn command(py: Python<'_>, words: Vec<OsString>) -> u8 {
    py.detach(|| {
        let exit = cli::run(words);
        // Only a Rust program's own `main` does this by itself.
        let _ = std::io::stdout().flush();
        exit as u8
    })
}

#[pymodule]
fn _native(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("__version__", env!("CARGO_PKG_VERSION"))?;
    module.add_class::<model::Model>()?;
    module.add_function(wrap_pyfunction!(command, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::generate, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::check, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::sample, module)?)?;
    module.add_function(wrap_pyfunction!(jobs::count, module)?)
}
