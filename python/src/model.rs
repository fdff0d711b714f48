//! A model, and the files that go with it.

use std::io::{BufWriter, Write};
use std::path::PathBuf;

use atomic_write_file::AtomicWriteFile;
use fastca::formats::models::{self, CasaConstraints, Cover, ReadOptions};
use fastca::formats::suites::{self, SuiteFormat};
use fastca::model::{Parameter, Rule};
use fastca::{Diagnostic, Error, Source, Suite};
use pyo3::prelude::*;

use crate::cli::messages;
use crate::errors::raised;
use crate::watch::watched;

pub type Rows = Vec<Vec<u32>>;
/// Parameters with their values.
pub type Cells = Vec<(usize, u32)>;

#[pyclass(frozen, module = "fastca._native")]
pub struct Model(pub fastca::Model);

#[derive(FromPyObject)]
enum Constraint {
    Text(String),
    /// The name of a Python function, and the combinations that it rejects.
    Table(String, Vec<Cells>),
}

#[pymethods]
impl Model {
    #[new]
    fn new(
        py: Python<'_>,
        parameters: Vec<(String, Vec<String>)>,
        constraints: Vec<Constraint>,
    ) -> PyResult<Self> {
        watched(py, None, move |_| {
            let parameters = parameters.into_iter();
            let mut model = fastca::Model::new(parameters.map(|it| Parameter::new(it.0, it.1)));
            let is_text = |it: &Constraint| matches!(it, Constraint::Text(_));
            // In their order, which gives them their numbers; texts in as few calls as can be.
            for run in constraints.chunk_by(|one, next| is_text(one) && is_text(next)) {
                if let [Constraint::Table(name, rejected)] = run {
                    let number = model.rules.len() + 1;
                    let source = Source::new(format!("constraint {number}"), name);
                    model.rules.push(Rule {
                        place: Some(source.place(0..name.len())),
                        ..Rule::forbidding(rejected.iter().cloned())
                    });
                } else {
                    let texts = run
                        .iter()
                        .map(|(Constraint::Text(it) | Constraint::Table(it, _))| it);
                    models::add_constraints(&mut model, texts)?;
                }
            }
            Ok(Self(model))
        })
    }

    #[staticmethod]
    fn read(
        py: Python<'_>,
        path: PathBuf,
        cover: Option<&str>,
        constraints: Option<PathBuf>,
        no_constraints: bool,
    ) -> PyResult<Self> {
        let options = ReadOptions {
            cover: cover.map(cover_named).transpose().map_err(raised)?,
            constraints: match constraints {
                Some(path) => CasaConstraints::File(path),
                None if no_constraints => CasaConstraints::None,
                None => CasaConstraints::Beside,
            },
            ..ReadOptions::default()
        };
        watched(py, None, move |_| models::read_model(&path, &options)).map(Self)
    }

    /// The position, name and values of each parameter that has a column.
    fn columns(&self) -> Vec<(usize, &str, Vec<String>)> {
        let columns = self.0.columns();
        columns
            .map(|(at, it)| (at, it.name.as_str(), it.values.clone()))
            .collect()
    }

    /// Every name that stands for a value of a parameter, with the value's position.
    fn names(&self, parameter: usize) -> Vec<(&str, u32)> {
        let parameter = self.0.parameters.get(parameter);
        parameter.into_iter().flat_map(Parameter::names).collect()
    }

    fn warnings(&self) -> Vec<String> {
        self.0.warnings.iter().map(messages::render).collect()
    }

    fn printed(&self, rows: Rows) -> Vec<Vec<String>> {
        let owned = |row: Vec<&str>| row.into_iter().map(str::to_owned).collect();
        self.0.printed(&Suite { rows }).map(owned).collect()
    }

    fn read_suite(&self, py: Python<'_>, path: PathBuf) -> PyResult<Rows> {
        let file = watched(py, None, move |_| suites::read_suite(&path, &self.0))?;
        Ok(file.suite.rows)
    }

    fn write_suite(&self, py: Python<'_>, path: PathBuf, rows: Rows) -> PyResult<()> {
        watched(py, None, |_| {
            // Not `text`, whose last line says that the suite is complete.
            let format = SuiteFormat::of_path(&path).filter(|format| format.name() != "text");
            let format = format.ok_or_else(|| {
                let error = Diagnostic::new(format!("{} names no format", path.display()));
                error.help("end it with .csv, .tsv, .json, .md or .xlsx")
            })?;
            let written = AtomicWriteFile::open(&path).and_then(|mut file| {
                let mut out = BufWriter::new(&mut file);
                suites::write_suite(&mut out, &self.0, &Suite { rows }, format)?;
                out.flush()?;
                drop(out);
                file.commit()
            });
            written.map_err(|cause| Error::File { path, cause })
        })
    }
}

fn cover_named(name: &str) -> fastca::Result<Cover> {
    match name {
        "all" => Ok(Cover::All),
        "concrete" => Ok(Cover::Concrete),
        "leaves" => Ok(Cover::Leaves),
        _ => Err(Diagnostic::new(format!("cover is all, concrete or leaves, not {name}")).into()),
    }
}
