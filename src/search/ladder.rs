//! The columns to cover from the hardest to the easiest, and the rungs at which a climb pauses.
//!
//! A *rung* is a number of columns: the problem restricted to that many of the hardest.

use crate::bits::{Bits, set_of};
use crate::logic::{Problem, Scope};

/// Each rung has about this many times the columns of the one below.
const GROWTH: f64 = 1.2;
/// A column counts as larger by this much for each rule that a random row would break through it,
const PRESSURE_WEIGHT: f64 = 1.5;
/// but by no more than this share.
const MAX_PRESSURE_GAIN: f64 = 0.9;

/// A random row of a loose rung breaks about one rule or fewer.
const MAX_LOOSE_PRESSURE: f64 = 2.5;

pub(super) struct Ladder<'a> {
    problem: &'a Problem,
    /// The hardest first.
    pub columns: Vec<u32>,
    /// The highest strength of any scope.
    pub strength: usize,
    /// Ascending; the last is the top, which holds all columns.
    rungs: Vec<usize>,
    /// By column; see [`pressures`].
    pressures: Vec<f64>,
}

impl<'a> Ladder<'a> {
    pub fn new(problem: &'a Problem) -> Self {
        let layout = problem.layout();
        let mut strengths = vec![0; layout.columns()];
        for scope in &problem.scopes {
            for &column in &scope.columns {
                strengths[column as usize] = scope.strength.max(strengths[column as usize]);
            }
        }
        let pressures = pressures(problem);
        let difficulty = |&column: &u32| {
            let gain = MAX_PRESSURE_GAIN.min(PRESSURE_WEIGHT * pressures[column as usize]);
            strengths[column as usize] as f64 * libm::log(layout.size(column) as f64 * (1.0 + gain))
        };
        let covered = (0..layout.columns() as u32).filter(|&column| strengths[column as usize] > 0);
        let mut columns: Vec<u32> = covered.collect();
        columns.sort_by(|left, right| difficulty(right).total_cmp(&difficulty(left)));
        let strength = strengths.iter().copied().max().unwrap_or(0);

        // A rung is best placed where the columns become much easier.
        let drop_at = |count: usize| match columns.get(count) {
            Some(next) => difficulty(&columns[count - 1]) - difficulty(next),
            None => f64::INFINITY,
        };
        let mut rungs = Vec::new();
        let mut count = strength;
        while count < columns.len() {
            let at =
                |growth: f64| ((count as f64 * growth) as usize).clamp(count + 1, columns.len());

            let usual = at(GROWTH);
            let nearby = (at(libm::sqrt(GROWTH))..=at(GROWTH * libm::sqrt(GROWTH))).chain([usual]);
            count = nearby
                .max_by(|&left, &right| drop_at(left).total_cmp(&drop_at(right)))
                .unwrap_or(usual);
            rungs.push(count);
        }
        if rungs.is_empty() {
            rungs.push(columns.len());
        }
        Self {
            problem,
            columns,
            strength,
            rungs,
            pressures,
        }
    }

    /// Whether the rules seldom bear on the columns of a rung.
    pub fn is_loose(&self, rung: usize) -> bool {
        self.columns[..rung]
            .iter()
            .map(|&column| self.pressures[column as usize])
            .sum::<f64>()
            <= MAX_LOOSE_PRESSURE
    }

    pub fn top(&self) -> usize {
        self.columns.len()
    }

    /// The next rung above this many columns, or the top.
    pub fn above(&self, count: usize) -> usize {
        let higher = self.rungs.iter().copied().find(|&rung| rung > count);
        higher.unwrap_or(self.top())
    }

    /// What there is to cover at a rung.
    pub fn scopes(&self, rung: usize) -> Vec<Scope> {
        let layout = self.problem.layout();
        let active = set_of(layout.columns(), self.columns[..rung].iter().copied());
        let restricted = self.problem.scopes.iter().map(|scope| Scope {
            columns: scope
                .columns
                .iter()
                .copied()
                .filter(|&column| active.has(column))
                .collect(),
            values: scope
                .values
                .iter()
                .copied()
                .filter(|&value| active.has(layout.column(value)))
                .collect(),
            strength: scope.strength,
        });
        restricted
            .filter(|scope| scope.columns.len() >= scope.strength)
            .collect()
    }
}

/// For each column, how many of its clauses a row drawn without regard to them would break.
fn pressures(problem: &Problem) -> Vec<f64> {
    let layout = problem.layout();
    let mut pressures = vec![0.0; layout.columns()];
    for clause in problem.formula.clauses.iter() {
        let runs = clause
            .chunk_by(|left, right| layout.column(left.value()) == layout.column(right.value()));
        let chances = runs.clone().map(|run| {
            let size = layout.size(layout.column(run[0].value())) as f64;
            if run[0].is_negative() {
                1.0 / size
            } else {
                1.0 - run.len() as f64 / size
            }
        });
        let broken: f64 = chances.product();
        for run in runs {
            pressures[layout.column(run[0].value()) as usize] += broken;
        }
    }
    pressures
}
