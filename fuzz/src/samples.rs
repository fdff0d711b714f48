//! The samples, combinations and counts that `sample` reads.

use std::sync::LazyLock;

use fastca::Model;
use fastca::sample::{CoverageOptions, Study};

use crate::{SHOP, accepted, file_of, model_of};

static SWITCHES: LazyLock<Model> = LazyLock::new(|| model_of(include_str!("../switches.cnf")));

thread_local! {
    static STUDIES: [Study<'static>; 2] =
        [&SHOP, &SWITCHES].map(|model| Study::new(model, Some(2), &()).unwrap());
}

pub fn samples(data: &[u8]) {
    let path = file_of(data);
    STUDIES.with(|studies| {
        for study in studies {
            accepted(study.read_combinations(&path));
            accepted(study.read_census(&path));
            if let Some(file) = accepted(study.read_samples(&path)) {
                let options = CoverageOptions::default();
                study.coverage(&file.suite, &options).unwrap();
            }
        }
    });
}
