//! Rows in the order of their use: each next one adds the most new tuples.
//!
//! The work goes in stages. Each lists the tuples that the rows placed so far lack: all of them if
//! that is cheap, which ends the job exactly, or else a sample that serves until most of it is
//! covered.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rand::SeedableRng;

use super::space::{Part, Space};
use crate::bits::BitMatrix;
use crate::cover::{Array, Scanner, Sink};
use crate::lists::Lists;
use crate::logic::{Problem, Tuple};
use crate::random::Rng;

/// The work of listing every tuple that is always worth it: a few milliseconds.
const EXACT_WORK: f64 = 1.2e7;
/// The least and the most work for one sampled stage.
const STAGE_WORK: (f64, f64) = (3e6, 1e8);
/// In between, a stage gets this share of the work of one scan, of which a run needs several.
const SHARE_OF_SCAN: f64 = 0.005;
/// After this many stages so little is left that the order of the other rows hardly matters.
const STAGES: usize = 8;
/// A sample is renewed when only one part in this many is left.
const RENEWAL: usize = 4;

/// The positions of the rows, most useful first. The first `leading` rows stay where they are.
pub(crate) fn useful_order(problem: &Problem, rows: &BitMatrix, leading: usize) -> Vec<usize> {
    Space::of(problem).order(rows, leading, rows.len())
}

impl Space<'_> {
    /// As [`useful_order`], but only the first `wanted` positions need be in order.
    pub(super) fn order(&self, rows: &BitMatrix, leading: usize, wanted: usize) -> Vec<usize> {
        let mut order: Vec<usize> = (0..rows.len()).collect();
        if leading + 1 >= rows.len() || wanted <= leading {
            return order;
        }
        let all = Array::of(self.width(), rows.iter(), 0);
        let mut placed = Array::of(self.width(), rows.iter().take(leading), 0);
        let mut is_placed: Vec<bool> = (0..rows.len()).map(|row| row < leading).collect();
        order.truncate(leading);
        let stage_work = (self.scan_work() * SHARE_OF_SCAN).clamp(STAGE_WORK.0, STAGE_WORK.1);
        let mut rng = Rng::seed_from_u64(0);
        // Every candidate, and every row that holds it.
        let mut listing_work = 20.0 * self.size() + 6.0 * self.per_row() * rows.len() as f64;
        for stages_left in (0..STAGES).rev() {
            let is_exact = self.scan_work() + listing_work <= EXACT_WORK;
            let mut greedy = Greedy::new(&all);
            if is_exact {
                self.list_gaps(&placed, &mut greedy);
            } else {
                let draws = self.sample_gaps(&placed, stage_work as u64, &mut greedy, &mut rng);
                listing_work = greedy.work as f64 * self.size() / (draws * RENEWAL) as f64;
            }
            let is_last = is_exact || stages_left == 0;
            let left = if is_last { 0 } else { greedy.len() / RENEWAL };
            for slot in greedy.picks(wanted.saturating_sub(order.len()), left) {
                placed.push(all.row(slot));
                is_placed[slot as usize] = true;
                order.push(slot as usize);
            }
            if is_last || order.len() >= wanted {
                break;
            }
        }
        order.extend((0..rows.len()).filter(|&row| !is_placed[row]));
        order
    }

    fn list_gaps(&self, placed: &Array, greedy: &mut Greedy<'_>) {
        for part in &self.parts {
            let scanner = Scanner::new(&self.problem.rules, greedy.rows, &part.scope);
            let gaps = Gaps {
                space: self,
                part,
                greedy,
            };
            scanner.scan(placed, &mut [gaps]);
        }
    }

    /// Returns the number of draws.
    fn sample_gaps(
        &self,
        placed: &Array,
        work: u64,
        greedy: &mut Greedy<'_>,
        rng: &mut Rng,
    ) -> usize {
        const DRAW_WORK: u64 = 80;
        let (mut tuple, mut draws) = (Tuple::new(), 0);
        while greedy.work + draws * DRAW_WORK < work {
            draws += 1;
            if self.draw(rng, &mut tuple) && !self.has_conflict(&tuple) && !placed.covers(&tuple) {
                greedy.want(&tuple);
            }
        }
        draws as usize
    }
}

struct Gaps<'a, 'b> {
    space: &'a Space<'a>,
    part: &'a Part,
    greedy: &'a mut Greedy<'b>,
}

impl Sink for Gaps<'_, '_> {
    const WANTS_SOLE: bool = false;

    fn gap(&mut self, tuple: &[u32]) {
        if !self.space.is_shared(self.part, tuple) {
            self.greedy.want(tuple);
        }
    }
}

/// Picks, again and again, the row that holds the most of the wanted tuples that are left.
pub(crate) struct Greedy<'a> {
    rows: &'a Array,
    /// By wanted tuple.
    holders: Lists<u32>,
    slots: Vec<u32>,
    work: u64,
}

impl<'a> Greedy<'a> {
    pub fn new(rows: &'a Array) -> Self {
        Self {
            rows,
            holders: Lists::default(),
            slots: Vec::new(),
            work: 0,
        }
    }

    pub fn want(&mut self, tuple: &[u32]) {
        self.slots.clear();
        self.slots.extend(self.rows.slots_with(tuple));
        self.work += (20 + 4 * self.rows.blocks() + 6 * self.slots.len()) as u64;
        if !self.slots.is_empty() {
            self.holders.push(&self.slots);
        }
    }

    /// The number of wanted tuples that some row holds.
    fn len(&self) -> usize {
        self.holders.len()
    }

    /// Picks at most `most` slots, until no more than `left` tuples are left. Ties go to the first.
    pub fn picks(&self, most: usize, left: usize) -> Vec<u32> {
        let held = (self.holders).index_by(self.rows.slots(), |slot| slot as usize);
        let mut gains: Vec<usize> = held.iter().map(<[u32]>::len).collect();
        let mut queue: BinaryHeap<_> = gains.iter().copied().zip((0..).map(Reverse)).collect();
        let mut is_covered = vec![false; self.len()];
        let (mut open, mut picks) = (self.len(), Vec::new());
        while open > left
            && picks.len() < most
            && let Some((promised, Reverse(slot))) = queue.pop()
        {
            if promised > gains[slot as usize] {
                queue.push((gains[slot as usize], Reverse(slot)));
                continue;
            }
            picks.push(slot);
            open -= promised;
            for &tuple in held.get(slot) {
                if !std::mem::replace(&mut is_covered[tuple as usize], true) {
                    (self.holders.get(tuple).iter()).for_each(|&other| gains[other as usize] -= 1);
                }
            }
        }
        picks
    }
}
