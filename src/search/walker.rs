//! A walk through arrays of one rung, in search of one without gaps.
//!
//! With several threads a stalled walk becomes a race. The winner is the racer that needs the least
//! counted work, whichever thread the system favours, so races repeat exactly.

use std::sync::atomic::{AtomicU64, Ordering};

use rand::{Rng as _, SeedableRng};

use super::step::Stepper;
use super::tactics::Tactics;
use crate::cover::{Array, Cover};
use crate::logic::fill::fill_at_random;
use crate::logic::{Cancel, Draft, Problem};
use crate::random::{Rng, below};
use crate::threads::in_parallel;

/// The work between two looks at the budget.
const STRIDE: u64 = 200_000;
/// The least work of a race, which must outweigh starting its threads.
const LEAST_RACE: u64 = 4_000_000;
/// Progress is closing one in so many of the fewest gaps so far at this size.
const MILESTONES: usize = 50;
/// What is left of added weight when a row goes.
const WEIGHT_KEPT: f64 = 0.7;
/// How many gaps are offered to a new row.
const GAPS_OFFERED: usize = 200;
/// How many of the rows that were least needed are compared when one must go.
const DROP_CANDIDATES: usize = 16;

#[derive(Clone)]
pub(super) struct Walker<'a> {
    problem: &'a Problem,
    pub cover: Cover<'a>,
    pub tactics: Tactics,
    stepper: Stepper<'a>,
    rng: Rng,
    /// The work that it took to set up the books.
    pub build_work: u64,
    /// The work up to which [`Self::take_costs`] has reported, and the steps since.
    reported_work: u64,
    unreported_steps: u64,
    /// The steps since the array last had no gap.
    steps: u64,
    /// The gaps, the work and the steps at the last progress.
    least: (usize, u64, u64),
    /// Rows by falling loss, and the work at which they were ranked.
    ranked: (Vec<u32>, u64),
    faded_at: u64,
}

impl<'a> Walker<'a> {
    pub fn new(
        problem: &'a Problem,
        witness: &'a Array,
        cover: Cover<'a>,
        tactics: Tactics,
        rng: &mut Rng,
    ) -> Self {
        Self {
            problem,
            stepper: Stepper::new(
                problem,
                witness,
                &cover,
                tactics.policy(cover.array().len()),
            ),
            tactics,
            rng: Rng::seed_from_u64(rng.next_u64()),
            build_work: cover.work,
            reported_work: 0,
            unreported_steps: 0,
            steps: 0,
            least: (cover.ledger().gap_count(), cover.work, 0),
            ranked: (Vec::new(), 0),
            faded_at: cover.work,
            cover,
        }
    }

    pub fn rows(&self) -> usize {
        self.cover.array().len()
    }

    pub fn gaps(&self) -> usize {
        self.cover.ledger().gap_count()
    }

    pub fn least_gaps(&self) -> usize {
        self.least.0
    }

    /// How many gaps must close to count as progress.
    pub fn milestone(&self) -> usize {
        self.least.0.div_ceil(MILESTONES)
    }

    /// The work and the steps since the last progress.
    pub fn stall(&self) -> (u64, u64) {
        (self.cover.work - self.least.1, self.steps - self.least.2)
    }

    /// Measures progress from here on.
    pub fn start_afresh(&mut self) {
        self.least = (self.gaps(), self.cover.work, self.steps);
    }

    /// The work and the steps since the last call.
    pub fn take_costs(&mut self) -> (u64, u64) {
        let reported = std::mem::replace(&mut self.reported_work, self.cover.work);
        (
            self.cover.work - reported,
            std::mem::take(&mut self.unreported_steps),
        )
    }

    /// Walks for a while, at most this many steps, and no further than to an array without gaps.
    pub fn walk(&mut self, steps: u64, threads: usize, stop: Cancel<'_>) {
        let (stalled, _) = self.stall();
        let length = LEAST_RACE.max(self.cover.copy_work() * 8);
        if threads > 1 && stalled > length / 8 && steps >= threads as u64 {
            self.race(
                length.max(stalled / 8),
                steps / threads as u64,
                threads,
                stop,
            );
        } else {
            self.walk_until(self.cover.work + STRIDE, steps);
        }
    }

    /// Returns the steps taken.
    fn walk_until(&mut self, work: u64, steps: u64) -> u64 {
        let mut taken = 0;
        while self.gaps() > 0 && self.cover.work < work && taken < steps {
            if self.tactics.step(self.rows()) {
                self.stepper.policy = self.tactics.policy(self.rows());
                if self.stepper.policy.weight_step == 0 {
                    self.cover.fade_weights(0.0);
                }
            }
            self.stepper.step(&mut self.cover, &mut self.rng);
            taken += 1;
            self.steps += 1;
            if self.gaps() + self.milestone() <= self.least.0 {
                self.start_afresh();
            }
        }
        if self.gaps() == 0 {
            self.tactics.succeeded(self.steps, self.rows());
            self.steps = 0;
            self.start_afresh();
        }
        self.unreported_steps += taken;
        taken
    }

    fn race(&mut self, work: u64, steps: u64, threads: usize, stop: Cancel<'_>) {
        let finish = AtomicU64::new(self.cover.work + work);
        let steps_before = self.unreported_steps;
        let mut seeds: Vec<u64> = (0..threads).map(|_| self.rng.next_u64()).collect();
        let start = &*self;
        let racers = in_parallel(&mut seeds, |_, &mut seed| {
            let mut racer = start.clone();
            racer.rng = Rng::seed_from_u64(seed);
            let mut left = steps;
            while racer.gaps() > 0 && left > 0 && !stop() {
                let finish = finish.load(Ordering::Relaxed);
                if racer.cover.work >= finish {
                    break;
                }
                left -= racer.walk_until(finish.min(racer.cover.work + STRIDE), left);
            }
            if racer.gaps() == 0 {
                finish.fetch_min(racer.cover.work, Ordering::Relaxed);
            }
            racer
        });
        if let Some(winner) = racers
            .into_iter()
            .min_by_key(|it| (it.gaps(), it.cover.work))
        {
            *self = winner;
            self.unreported_steps += (self.unreported_steps - steps_before) * (threads as u64 - 1);
            self.cover.work += self.cover.copy_work();
        }
    }

    /// Adds a row that closes some gaps. The books must have room for it.
    pub fn add_row(&mut self) {
        let mut draft = Draft::new(&self.problem.rules, &self.problem.valid_row);
        let gaps = self.gaps();
        let first = below(&mut self.rng, gaps);
        // A stride that is prime, so that neighbouring gaps, which tend to conflict, are passed over.
        for position in (0..gaps.min(GAPS_OFFERED)).map(|offer| (first + offer * 7919) % gaps) {
            // A gap that does not fit is left to the walk.
            let _ = draft.write(&self.cover.ledger().gap(position).tuple, &mut self.rng);
        }
        fill_at_random(self.problem.layout(), &mut draft, &mut self.rng);
        self.cover.add_row(draft.row());
        self.cover.work += draft.work + 40 * self.problem.layout().columns() as u64;
        self.start_afresh();
    }

    /// Removes a row that little depends on.
    pub fn drop_row(&mut self) {
        let ranking_work = self.cover.ledger().cells() as u64 / 2 + 30 * self.rows() as u64;
        if self.cover.work >= self.faded_at + self.cover.fade_work() {
            self.cover.fade_weights(WEIGHT_KEPT);
            self.faded_at = self.cover.work;
        }
        if self.ranked.0.is_empty() || self.cover.work >= self.ranked.1 + 4 * ranking_work {
            let losses = self.cover.ledger().row_losses();
            let mut slots = self.cover.array().live().to_vec();
            slots.sort_by_key(|&slot| std::cmp::Reverse(losses[slot as usize]));
            self.cover.work += ranking_work;
            self.ranked = (slots, self.cover.work);
        }
        let slots = &mut self.ranked.0;
        let candidates = (slots.len().saturating_sub(DROP_CANDIDATES)..slots.len()).rev();
        let least =
            candidates.min_by_key(|&position| self.cover.ledger().row_loss(slots[position]));
        let slot = slots.remove(least.expect("a walk has a row"));
        self.cover.work += (2 * DROP_CANDIDATES * self.problem.layout().columns()) as u64;
        self.cover.remove_row(slot);
        self.start_afresh();
    }
}
