//! What the tools are asked about: a formula or a model.

use std::fmt;
use std::ops::Range;
use std::path::Path;

use super::model::{Model, Parameter};
use crate::cnf::Cnf;
use crate::{Result, about, support};

pub const EXTENSIONS: [&str; 6] = ["cnf", "wcnf", "pcnf", "pwcnf", "model", "pict"];

/// A column of an array.
pub struct Column {
    pub name: String,
    pub values: Vec<String>,
    /// How many values there are, with the blank that may follow them.
    pub states: usize,
    pub invalid: Range<usize>,
}

impl Column {
    pub fn text(&self, value: usize) -> &str {
        self.values.get(value).map_or("", String::as_str)
    }

    pub fn may_be_blank(&self) -> bool {
        self.states > self.values.len()
    }
}

#[derive(Clone)]
pub enum Instance {
    Formula(Cnf),
    Model(Model),
}

impl Instance {
    pub fn read(path: &Path) -> Result<Self> {
        let text = support::read(path)?;
        let extension = path.extension().unwrap_or_default();
        let instance = if ["model", "pict"]
            .iter()
            .any(|it| extension.eq_ignore_ascii_case(it))
        {
            Model::parse(&text).map(Self::Model)
        } else {
            Cnf::parse(&text).map(Self::Formula)
        };
        Ok(instance.map_err(about(path))?)
    }

    pub fn extension(&self) -> String {
        match self {
            Self::Formula(cnf) => format!("{}cnf", cnf.prefix()),
            Self::Model(model) if model.is_pict => "pict".into(),
            Self::Model(_) => "model".into(),
        }
    }

    pub fn columns(&self) -> Vec<Column> {
        match self {
            Self::Formula(cnf) => {
                let column = |variable| Column {
                    name: format!("x{variable}"),
                    values: vec!["0".into(), "1".into()],
                    states: 2,
                    invalid: 0..0,
                };
                cnf.counted().into_iter().map(column).collect()
            }
            Self::Model(model) => {
                let column = |(at, it): (usize, &Parameter)| Column {
                    name: format!("p{at}"),
                    values: model.values(at),
                    states: it.states(),
                    invalid: it.size - it.invalid..it.size,
                };
                let parameters = model.parameters[..model.columns].iter();
                parameters.enumerate().map(column).collect()
            }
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
