//! The search for coverage, held against every choice of rows.

use fastca::sample::{Method, SampleOptions, Size, Study};
use fastca::{Budget, Error};
use proptest::prelude::*;

use crate::oracle::Oracle;
use crate::random::{job, seeded};

/// The most combinations in `more` rows besides the chosen ones, with the patterns held.
fn optimum(
    oracle: &Oracle,
    rows: &[&Vec<u32>],
    chosen: &[&Vec<u32>],
    more: usize,
) -> Option<usize> {
    if more == 0 {
        let is_allowed = oracle.absent_patterns(chosen.iter().copied()).is_empty();
        return is_allowed.then(|| oracle.combinations(chosen.iter().copied()).len());
    }
    let with = |at: usize| {
        optimum(
            oracle,
            &rows[at..],
            &[chosen, &[rows[at]]].concat(),
            more - 1,
        )
    };
    (0..rows.len()).filter_map(with).max()
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 64, ..seeded() })]

    #[test]
    fn small_models_reach_the_optimum_or_say_that_patterns_do_not_fit(
        (mut model, strength) in job(),
        count in 1..5_usize,
    ) {
        model.groups.clear();
        let oracle = Oracle::new(&model, strength);
        prop_assume!(oracle.valid_rows.len().pow(count as u32) <= 10_000);
        let best = optimum(&oracle, &Vec::from_iter(&oracle.valid_rows), &[], count);
        let options = SampleOptions {
            size: Size::Rows(count),
            method: Method::Search(Budget { steps: Some(6000), ..Budget::default() }),
            seed: 1,
        };
        let study = Study::new(&model, Some(strength), &()).unwrap();
        match study.sample(&options, &|_| {}) {
            Ok(samples) => {
                prop_assert_eq!(oracle.absent_patterns(&samples.suite.rows), [0; 0]);
                prop_assert_eq!(Some(oracle.combinations(&samples.suite.rows).len()), best);
            }
            Err(Error::Crowded(cause)) => {
                prop_assert!(best.is_none() && cause.message.contains("do not fit"), "{cause}");
            }
            Err(other) => panic!("{other}"),
        }
    }
}
