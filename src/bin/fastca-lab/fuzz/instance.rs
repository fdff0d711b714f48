//! What the tools are asked about: a formula or a model.

use std::fmt;
use std::path::Path;

use super::model::Model;
use crate::cnf::Cnf;
use crate::{Result, about, support};

pub const EXTENSIONS: [&str; 5] = ["cnf", "wcnf", "pcnf", "pwcnf", "model"];

#[derive(Clone)]
pub enum Instance {
    Formula(Cnf),
    Model(Model),
}

impl Instance {
    pub fn read(path: &Path) -> Result<Self> {
        let text = support::read(path)?;
        let extension = path.extension().unwrap_or_default();
        let instance = if extension.eq_ignore_ascii_case("model") {
            Model::parse(&text).map(Self::Model)
        } else {
            Cnf::parse(&text).map(Self::Formula)
        };
        Ok(instance.map_err(about(path))?)
    }

    pub fn extension(&self) -> String {
        match self {
            Self::Formula(cnf) => format!("{}cnf", cnf.prefix()),
            Self::Model(_) => "model".into(),
        }
    }

    /// For each column of an array, the names of its values.
    pub fn columns(&self) -> Vec<Vec<String>> {
        match self {
            Self::Formula(cnf) => vec![vec!["0".into(), "1".into()]; cnf.counted().len()],
            Self::Model(model) => (0..model.columns).map(|at| model.values(at)).collect(),
        }
    }
}

impl fmt::Display for Instance {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Formula(cnf) => cnf.fmt(out),
            Self::Model(model) => model.fmt(out),
        }
    }
}
