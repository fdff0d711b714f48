//! What `generate` and `check` promise, on random models.

use std::collections::BTreeSet;
use std::sync::atomic::{AtomicUsize, Ordering};

use fastca::model::Pattern;
use fastca::{
    Budget, CheckOptions, Error, GenerateOptions, Model, Observer, Shard, Stop, Suite, check,
    generate, resume,
};
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::Index;

use crate::oracle::{Cells, Oracle, satisfiable};
use crate::random;

pub fn options(strength: usize, steps: u64, seed: u64, threads: usize) -> GenerateOptions {
    GenerateOptions {
        strength: Some(strength),
        budget: Budget {
            steps: Some(steps),
            ..Budget::default()
        },
        seed,
        threads,
        ..GenerateOptions::default()
    }
}

/// Fewer cases, for properties that are slow to judge.
pub fn a_quarter() -> ProptestConfig {
    let mut config = random::seeded();
    config.cases = config.cases.div_ceil(4);
    config
}

fn steps() -> impl Strategy<Value = u64> {
    prop_oneof![Just(0), 1..50_u64, Just(2000)]
}

/// A cell to overwrite, a row to drop or a row to repeat.
type Damage = (u8, Index, Index, Index);

fn damage(model: &Model, suite: &mut Suite, (kind, row, column, value): Damage) {
    if suite.rows.is_empty() {
        return;
    }
    let row = row.index(suite.rows.len());
    match kind {
        0 => drop(suite.rows.remove(row)),
        1 => suite.rows.push(suite.rows[row].clone()),
        _ => {
            let sizes: Vec<_> = model.columns().map(|(_, it)| it.values.len()).collect();
            let column = column.index(sizes.len());
            suite.rows[row][column] = value.index(sizes[column]) as u32;
        }
    }
}

/// A job in which up to three values are invalid ones.
pub fn with_invalid_values() -> impl Strategy<Value = (Model, usize)> {
    let cells = vec(any::<(Index, Index)>(), 0..4);
    (random::job(), cells).prop_map(|((mut model, strength), cells)| {
        let shown: Vec<_> = model.columns().map(|(at, _)| at).collect();
        for (parameter, value) in cells {
            let parameter = &mut model.parameters[*parameter.get(&shown)];
            let value = value.index(parameter.values.len()) as u32;
            if value > 0 && !parameter.negative.contains(&value) {
                parameter.negative.push(value);
                parameter.negative.sort_unstable();
            }
        }
        (model, strength)
    })
}

/// The oracle's answers for a model with invalid values.
pub struct Truth<'a> {
    model: &'a Model,
    oracle: Oracle<'a>,
    pub valid_rows: Vec<Vec<u32>>,
}

impl<'a> Truth<'a> {
    pub fn new(model: &'a Model, strength: usize) -> Self {
        let mut truth = Self {
            model,
            oracle: Oracle::new(model, strength),
            valid_rows: Vec::new(),
        };
        let rows = truth.oracle.valid_rows.iter();
        let rows = rows.filter(|row| truth.invalid_in(&truth.oracle.cells(row)) < 2);
        truth.valid_rows = rows.cloned().collect();
        truth
    }

    fn invalid_in(&self, cells: &Cells) -> usize {
        let is_invalid =
            |(at, value): &&(usize, u32)| self.model.parameters[*at].negative.contains(value);
        cells.iter().filter(is_invalid).count()
    }

    fn counts_for(&self, row: &Vec<u32>, wanted: &Cells) -> bool {
        let cells = self.oracle.cells(row);
        wanted.iter().all(|cell| cells.contains(cell))
            && self.invalid_in(&cells) == self.invalid_in(wanted)
            && self.valid_rows.binary_search(row).is_ok()
    }

    /// The combinations that these rows count for.
    pub fn covered(&self, rows: &[Vec<u32>]) -> BTreeSet<Cells> {
        let counted = |row| {
            let held = self.oracle.combinations([row]).into_iter();
            held.filter(move |cells| self.counts_for(row, cells))
        };
        rows.iter().flat_map(counted).collect()
    }

    pub fn absent_patterns(&self, rows: &[Vec<u32>]) -> Vec<usize> {
        let patterns = &self.model.patterns;
        let is_absent = |&at: &usize| {
            !rows
                .iter()
                .any(|row| self.counts_for(row, &patterns[at].cells))
        };
        (0..patterns.len()).filter(is_absent).collect()
    }

    pub fn invalid_rows(&self, rows: &[Vec<u32>]) -> Vec<usize> {
        let is_invalid = |&at: &usize| self.valid_rows.binary_search(&rows[at]).is_err();
        (0..rows.len()).filter(is_invalid).collect()
    }

    /// Whether there is something to cover, and a right suite.
    pub fn is_possible(&self) -> bool {
        self.absent_patterns(&self.valid_rows).is_empty()
            && !self.covered(&self.valid_rows).is_empty()
    }

    pub fn assert_right(&self, rows: &[Vec<u32>]) {
        assert_eq!(self.invalid_rows(rows), [0; 0], "invalid rows in {rows:?}");
        assert_eq!(self.covered(rows), self.covered(&self.valid_rows));
        assert_eq!(self.absent_patterns(rows), [0; 0], "absent from {rows:?}");
    }
}

/// Cancels once it has been asked so many times.
pub struct Impatient(pub AtomicUsize);

impl Observer for Impatient {
    fn cancelled(&self) -> bool {
        let count_down = |left: usize| left.checked_sub(1);
        let asked = (self.0).fetch_update(Ordering::Relaxed, Ordering::Relaxed, count_down);
        asked.is_err()
    }
}

proptest! {
    #![proptest_config(random::seeded())]

    #[test]
    fn suites_are_right_and_bounds_are_true(
        (model, strength) in random::job(), steps in steps(), seed: u64, threads in 1..3_usize,
    ) {
        let outcome = generate(&model, &options(strength, steps, seed, threads), &())?;
        let oracle = Oracle::new(&model, strength);
        oracle.assert_right(&outcome.suite);

        let (rows, bound) = (outcome.suite.rows.len(), outcome.lower_bound);
        prop_assert!((1..=rows).contains(&bound), "{rows} rows, bound {bound}");
        prop_assert_ne!(oracle.fits_in(bound - 1), Some(true), "bound {}", bound);
        prop_assert_eq!(outcome.stop == Stop::Minimum, rows == bound);
        prop_assert_eq!(outcome.strength, strength);
        prop_assert_eq!(outcome.dead_values, oracle.dead_values());
    }

    #[test]
    fn the_same_seed_gives_the_same_suite(
        (model, strength) in random::job(), steps in steps(), seed: u64, threads in 1..3_usize,
    ) {
        let options = options(strength, steps, seed, threads);
        let (one, other) = (generate(&model, &options, &())?, generate(&model, &options, &())?);
        prop_assert_eq!((one.suite, one.steps), (other.suite, other.steps));
    }

    #[test]
    fn a_cancelled_job_gives_a_right_suite_or_none(
        (model, strength) in random::job(), patience in 0..40_usize, threads in 1..3_usize,
    ) {
        let observer = Impatient(patience.into());
        match generate(&model, &options(strength, 2000, 1, threads), &observer) {
            Ok(outcome) => Oracle::new(&model, strength).assert_right(&outcome.suite),
            Err(error) => prop_assert!(matches!(error, Error::Cancelled), "{error}"),
        }
    }

    #[test]
    fn check_agrees_with_the_oracle_on_damaged_suites(
        (model, strength) in random::job(),
        damages in vec((0..5_u8, any::<Index>(), any::<Index>(), any::<Index>()), 0..8),
        threads in 1..3_usize,
    ) {
        let mut suite = generate(&model, &options(strength, 0, 1, 1), &())?.suite;
        for harm in damages {
            damage(&model, &mut suite, harm);
        }
        let options = CheckOptions { strength: Some(strength), list: usize::MAX, threads, ..CheckOptions::default() };
        let verdict = check(&model, &suite, &options, &())?;
        let oracle = Oracle::new(&model, strength);

        let invalid: Vec<_> = verdict.invalid_rows.iter().map(|invalid| invalid.row).collect();
        prop_assert_eq!(invalid, oracle.invalid_rows(&suite.rows));
        for invalid in &verdict.invalid_rows {
            let has_hidden = model.columns().count() < model.parameters.len();
            let is_to_blame = |rule| oracle.breaks(&suite.rows[invalid.row], rule);
            prop_assert!(invalid.rule.map_or(has_hidden, is_to_blame), "{invalid:?}");
        }
        let missing = oracle.missing(&suite.rows);
        let mut listed = verdict.missing_listed.clone();
        for cells in &mut listed {
            cells.sort_unstable();
        }
        prop_assert_eq!(&BTreeSet::from_iter(listed), &missing);
        prop_assert_eq!(verdict.missing, missing.len() as u128);
        prop_assert_eq!(verdict.covered, oracle.combinations(&suite.rows).len() as u128);
        prop_assert_eq!(verdict.absent_patterns, oracle.absent_patterns(&suite.rows));
    }

    #[test]
    fn conflicting_rules_are_named_and_none_is_spare(model in random::model(3..12)) {
        let all: Vec<_> = (0..model.rules.len()).collect();
        match generate(&model, &options(1, 0, 1, 1), &()) {
            Err(Error::Unsatisfiable(places)) => {
                let conflict: Vec<_> = places.iter().map(|place| place.line() - 1).collect();
                prop_assert!(!satisfiable(&model, &conflict), "{conflict:?} is no conflict");
                for spared in 0..conflict.len() {
                    let rest = [&conflict[..spared], &conflict[spared + 1..]].concat();
                    prop_assert!(satisfiable(&model, &rest), "{conflict:?} is not minimal");
                }
            }
            result => {
                result?;
                prop_assert!(satisfiable(&model, &all));
            }
        }
    }

    #[test]
    fn a_pattern_is_refused_exactly_if_no_valid_row_holds_it(
        (mut model, strength) in random::job(), values in vec(any::<Option<Index>>(), 9),
    ) {
        let cells = model.columns().zip(values).filter_map(|((position, parameter), value)| {
            Some((position, value?.index(parameter.values.len()) as u32))
        });
        let (cells, place) = (cells.collect(), Some(random::line(model.patterns.len())));
        model.patterns.push(Pattern { cells, place: place.clone() });
        let oracle = Oracle::new(&model, strength);
        let is_possible = oracle.absent_patterns(&oracle.valid_rows).is_empty();
        match generate(&model, &options(strength, 50, 1, 1), &()) {
            Err(Error::Input(diagnostic)) if !is_possible => prop_assert_eq!(diagnostic.place, place),
            result => oracle.assert_right(&result?.suite),
        }
    }
}

proptest! {
    #![proptest_config(a_quarter())]

    #[test]
    fn a_row_with_an_invalid_value_counts_only_for_that_value(
        (model, strength) in with_invalid_values(),
        steps in steps(),
        damages in vec((0..5_u8, any::<Index>(), any::<Index>(), any::<Index>()), 0..8),
        shards in 1..4_usize,
    ) {
        let truth = Truth::new(&model, strength);
        let outcome = generate(&model, &options(strength, steps, 1, 1), &());
        if !truth.is_possible() {
            prop_assert!(matches!(outcome, Err(Error::Input(_))), "{outcome:?}");
            return Ok(());
        }
        let outcome = outcome?;
        let mut suite = outcome.suite;
        truth.assert_right(&suite.rows);
        prop_assert!(outcome.steps <= steps && outcome.lower_bound <= suite.rows.len());

        for harm in damages {
            damage(&model, &mut suite, harm);
        }
        let (mut invalid, mut absent, mut listed) = (Vec::new(), Vec::new(), Vec::new());
        let (mut covered, mut missing) = (0, 0);
        for number in 1..=shards {
            let shard = Shard::new(number, shards)?;
            let options = CheckOptions { strength: Some(strength), list: usize::MAX, threads: number, shard };
            let verdict = check(&model, &suite, &options, &())?;
            invalid.extend(verdict.invalid_rows.iter().map(|invalid| invalid.row));
            absent.extend(verdict.absent_patterns);
            listed.extend(verdict.missing_listed);
            (covered, missing) = (covered + verdict.covered, missing + verdict.missing);
        }
        invalid.sort_unstable();
        absent.sort_unstable();
        listed.sort_unstable();
        let held = truth.covered(&suite.rows);
        prop_assert_eq!(invalid, truth.invalid_rows(&suite.rows));
        prop_assert_eq!(absent, truth.absent_patterns(&suite.rows));
        prop_assert_eq!((covered, missing), (held.len() as u128, listed.len() as u128));
        prop_assert_eq!(listed, Vec::from_iter(&truth.covered(&truth.valid_rows) - &held));
    }

    #[test]
    fn a_resumed_suite_stays_right_and_does_not_grow((model, strength) in with_invalid_values()) {
        let truth = Truth::new(&model, strength);
        prop_assume!(truth.is_possible());
        let first = generate(&model, &options(strength, 0, 1, 1), &())?.suite;
        let resumed = resume(&model, &first, &options(strength, 200, 2, 1), &())?.suite;
        truth.assert_right(&resumed.rows);
        prop_assert!(resumed.rows.len() <= first.rows.len());
    }
}
