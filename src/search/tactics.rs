//! How a walk leaves local optima: by weights or by noise, in spells whose lengths follow success.
//!
//! Weights win on short arrays and under tight rules, noise on long arrays. Each also frees a walk
//! that the other has led astray. But while gaps still close quickly, heavy weights beat both: they
//! force the costly moves that a gap needs when cheap ones only pass it back and forth.

use super::step::Policy;
use crate::cover::{Array, Ledger};
use crate::logic::Problem;
use crate::random::{Rng, below};

/// The temperature of the noise, in tuples.
const NOISE: f32 = 0.2;
/// The weight that a hard gap gains at a time, divided by the rows, and the most that it may be.
const WEIGHT_STEP_ROWS: usize = 800;
const MAX_WEIGHT_STEP: usize = 10;
/// Heavy weights add about this much for each row in the course of a walk. So their step falls as
/// walks grow longer, from a tuple's own weight down to the most that light ones take.
const HEAVY_WEIGHT_PER_ROW: f32 = 100.0;
/// The share that the last walk has in the usual length of one.
const WALK_SHARE: f32 = 0.3;
/// The policy is worked out anew after so many steps.
const POLICY_STEPS: u64 = 64;
/// At this many rows weights and noise start out as equals.
const EVEN_ROWS: f32 = 400.0;
/// The steps in two spells together, for each row and at least.
const CYCLE_STEPS_PER_ROW: usize = 60;
const LEAST_CYCLE_STEPS: usize = 20_000;
/// No spell is a smaller share of a cycle.
const LEAST_SHARE: f32 = 0.05;
/// The guess from the number of rows counts as much as this many successes.
const PRIOR_SUCCESSES: f32 = 3.0;
/// What is left of earlier successes after each new one.
const MEMORY: f32 = 0.9;
/// Rules are tight if they forbid this share of changes to one cell.
const TIGHT_SHARE: f64 = 0.25;
const CHANGES_SAMPLED: usize = 1000;
/// Under tight rules, arrays up to this long have all their rows ranked in each step.
const MAX_RANKED_ROWS: usize = 1000;

#[derive(Clone)]
pub(super) struct Tactics {
    is_tight: bool,
    is_noisy: bool,
    steps_left: usize,
    /// Recent successes of weights, and of noise.
    successes: [f32; 2],
    /// The steps of the walk in hand, and the usual number in one that closes its gaps.
    walked: u64,
    usual_walk: f32,
}

impl Tactics {
    pub fn new(problem: &Problem, sample: &Array, rng: &mut Rng) -> Self {
        let layout = problem.layout();
        let changes = (0..CHANGES_SAMPLED).filter_map(|_| {
            let row = sample.row(sample.live()[below(rng, sample.len())]);
            let new = below(rng, layout.values()) as u32;
            let old = layout.value_in(row, layout.column(new));
            (old != new).then(|| !problem.rules.allows_change(row, old, new))
        });
        let changes: Vec<bool> = changes.collect();
        let forbidden = changes.iter().filter(|&&is_forbidden| is_forbidden).count() as f64
            / changes.len().max(1) as f64;

        Self {
            is_tight: forbidden > TIGHT_SHARE,
            is_noisy: true,
            steps_left: 0,
            successes: [0.0; 2],
            walked: 0,
            usual_walk: 0.0,
        }
    }

    pub fn is_tight(&self) -> bool {
        self.is_tight
    }

    pub fn policy(&self, rows: usize) -> Policy {
        let walk = self.usual_walk.max(self.walked as f32) + 1.0;
        let heavy_step = (HEAVY_WEIGHT_PER_ROW * rows as f32 / walk) as usize;
        let weight_step = if heavy_step > MAX_WEIGHT_STEP {
            heavy_step.min(Ledger::UNIT as usize)
        } else if self.is_noisy {
            0
        } else if self.is_tight {
            MAX_WEIGHT_STEP
        } else {
            (WEIGHT_STEP_ROWS / rows).clamp(1, MAX_WEIGHT_STEP)
        };
        Policy {
            noise: if weight_step == 0 { NOISE } else { 0.0 },
            weight_step: weight_step as i32,
            all_rows: self.is_tight && rows <= MAX_RANKED_ROWS,
        }
    }

    /// Counts a step. Returns whether the policy may have changed with it.
    #[inline]
    pub fn step(&mut self, rows: usize) -> bool {
        self.walked += 1;
        if self.steps_left > 0 {
            self.steps_left -= 1;
            return self.walked % POLICY_STEPS == 1;
        }
        let length = rows as f32 / EVEN_ROWS;
        let prior = if self.is_tight {
            0.0
        } else {
            length * length / (1.0 + length * length)
        };
        let [weights, noise] = self.successes;
        let noisy_share = ((noise + PRIOR_SUCCESSES * prior) / (weights + noise + PRIOR_SUCCESSES))
            .min(1.0 - LEAST_SHARE);

        // Noise wipes out the weights, which a spell too short to achieve anything is not worth.
        self.is_noisy = !self.is_noisy && noisy_share >= LEAST_SHARE;
        let share = if self.is_noisy {
            noisy_share
        } else {
            1.0 - noisy_share
        };
        self.steps_left = (share * cycle_steps(rows) as f32) as usize;
        true
    }

    /// Forgets how long walks have been. Those of a climb's few columns would else keep the weights
    /// light in the descent that follows, which would then never speed up again.
    pub fn begin_attempt(&mut self) {
        (self.walked, self.usual_walk) = (0, 0.0);
    }

    /// Notes that the last gap closed after this many steps.
    pub fn succeeded(&mut self, steps: u64, rows: usize) {
        self.walked = 0;
        self.usual_walk += WALK_SHARE * (steps as f32 - self.usual_walk);
        // Only a walk that both have had a go at says which is better.
        if steps >= cycle_steps(rows) as u64 {
            self.successes = self.successes.map(|successes| MEMORY * successes);
            self.successes[usize::from(self.is_noisy)] += 1.0;
        }
    }
}

fn cycle_steps(rows: usize) -> usize {
    LEAST_CYCLE_STEPS.max(CYCLE_STEPS_PER_ROW * rows)
}
