//! The formulas to decide.

use std::path::{Path, PathBuf};

use clap::ValueEnum;
use rand::{RngExt, SeedableRng};

use crate::cnf::{Cnf, Solver};
use crate::support::{self, Rng};
use crate::{Result, about};

pub struct Case {
    pub set: String,
    pub name: String,
    pub cnf: Cnf,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Set {
    /// 660 formulas of 3 to 10 variables and 4 to 50 clauses
    Small,
    /// 790 formulas of 20 to 27 variables and 40 to 100 clauses
    Big,
    /// 1,000 satisfiable formulas of 20 variables and 91 clauses
    Uf20,
}

impl Set {
    pub fn cases(self, seed: u64) -> impl Iterator<Item = Case> {
        let (set, count, variables, clauses) = match self {
            Self::Small => ("small", 660, 3..=10, 4..=50),
            Self::Big => ("big", 790, 20..=27, 40..=100),
            Self::Uf20 => ("uf20", 1000, 20..=20, 91..=91),
        };
        let mut rng = Rng::seed_from_u64(seed);
        (0..self as usize).for_each(|_| rng.jump());
        let formulas = std::iter::repeat_with(move || {
            let variables = rng.random_range(variables.clone());
            Cnf::random(variables, rng.random_range(clauses.clone()), 3, &mut rng)
        });
        let kept = formulas.filter(move |cnf| self != Self::Uf20 || Solver::new(cnf).allows(&[]));
        (1..=count).zip(kept).map(move |(number, cnf)| Case {
            set: set.into(),
            name: format!("{number:04}"),
            cnf,
        })
    }
}

/// The first `most` formulas of a folder.
pub fn read(path: &Path, most: usize) -> Result<Vec<Case>> {
    let set = support::file_name(&path.canonicalize().map_err(about(path))?);
    let case = |file: &PathBuf| {
        Ok(Case {
            set: set.clone(),
            name: support::file_name(&file.with_extension("")),
            cnf: Cnf::parse(&support::read(file)?).map_err(about(file))?,
        })
    };
    let files = support::files(path, &["cnf"])?;
    files.iter().take(most).map(case).collect()
}
