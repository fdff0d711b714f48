//! Published records, and the model that each is about.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::{Result, about, support};

/// A line of a records file. It names its model by `file`, by `instance` alone, or by the
/// `parameters` and `values` of a uniform model without constraints.
#[derive(Deserialize)]
pub struct Record {
    instance: Option<String>,
    file: Option<String>,
    parameters: Option<usize>,
    values: Option<usize>,
    pub strength: usize,
    #[serde(alias = "min")]
    pub best_size: usize,
    #[serde(alias = "mean")]
    pub best_mean: Option<f64>,
    pub seconds: Option<f64>,
    pub tool: Option<String>,
}

enum ModelSource {
    File(PathBuf),
    Uniform { parameters: usize, values: usize },
}

pub struct Case {
    pub instance: String,
    /// The model's file as the table names it, without the folder of this machine.
    pub file: String,
    model: ModelSource,
    pub record: Record,
}

impl Case {
    /// The model's file, which is written to `scratch` if there is none.
    pub fn path(&self, scratch: &Path) -> Result<PathBuf> {
        match self.model {
            ModelSource::File(ref path) => Ok(path.clone()),
            ModelSource::Uniform { parameters, values } => {
                let path = scratch.join("uniform.model");
                support::write(&path, uniform_model(parameters, values)).map(|()| path)
            }
        }
    }
}

/// The records whose models are in `folder` or need no file, in the file's order.
pub fn read(folder: &Path, records: &Path) -> Result<Vec<Case>> {
    let folder = folder.canonicalize().map_err(about(folder))?;
    let mut cases = Vec::new();
    for record in support::read_csv(records)? {
        cases.extend(locate(record, &folder)?);
    }
    Ok(cases)
}

fn locate(record: Record, folder: &Path) -> Result<Option<Case>> {
    let (name, file, model) = match (&record.file, &record.instance) {
        (Some(file), _) => {
            let Some(path) = by_path(folder, Path::new(file)) else {
                return Ok(None);
            };
            let stem = path.file_stem().unwrap_or_default().display().to_string();
            (stem, file.clone(), ModelSource::File(path))
        }
        (None, Some(instance)) if record.parameters.is_none() => {
            let Some(path) = by_stem(folder, instance)? else {
                return Ok(None);
            };
            let file = path.file_name().unwrap_or_default().display().to_string();
            (instance.clone(), file, ModelSource::File(path))
        }
        _ => {
            let (parameters, values) = (record.parameters.zip(record.values))
                .ok_or("a record needs `file`, `instance`, or `parameters` and `values`")?;
            let model = ModelSource::Uniform { parameters, values };
            (format!("{values}^{parameters}"), String::new(), model)
        }
    };
    Ok(Some(Case {
        instance: record.instance.clone().unwrap_or(name),
        file,
        model,
        record,
    }))
}

/// `casa/gcc.model` is found from `casa`'s parent and from `casa` itself, but from no sibling:
/// a model of the same name in another encoding has other records.
fn by_path(folder: &Path, file: &Path) -> Option<PathBuf> {
    let mut paths = folder.ancestors().map(|root| root.join(file));
    paths.find(|path| path.starts_with(folder) && path.is_file())
}

fn by_stem(folder: &Path, instance: &str) -> Result<Option<PathBuf>> {
    let mut found = Vec::new();
    for entry in folder.read_dir().map_err(about(folder))? {
        let path = entry?.path();
        let is_model = path.is_file() && path.extension().is_none_or(|end| end != "constraints");
        if is_model && path.file_stem().is_some_and(|stem| stem == instance) {
            found.push(path);
        }
    }
    if found.len() > 1 {
        return Err(format!("`{instance}` could be any of {found:?}").into());
    }
    Ok(found.pop())
}

/// The text of a model whose parameters all have the same values.
fn uniform_model(parameters: usize, values: usize) -> String {
    let values: Vec<_> = (0..values).map(|value| value.to_string()).collect();
    let values = values.join(", ");
    let lines = (0..parameters).map(|position| format!("p{position}(int): {values}\n"));
    std::iter::once("[Parameter]\n".to_owned())
        .chain(lines)
        .collect()
}
