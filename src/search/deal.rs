//! Dealing the values of new columns so that they meet the hardest columns evenly.
//!
//! An even array has no combination with few rows to spare, so later columns fit into it with far
//! fewer gaps than into a random one.

use rand::seq::SliceRandom;

use crate::bits::BitMatrix;
use crate::logic::{Draft, Rules};
use crate::random::{Rng, below};

/// A new column is balanced against the combinations of this many of the hardest.
const LEADS: usize = 8;
/// How often each cell of a new column is chosen anew; once less far up the ladder.
const SWEEPS: usize = 3;
/// A cell of a wide column chooses among this many neighbouring values.
const MAX_CHOICES: usize = 32;

/// Gives the `fresh` columns of valid rows new values, as far as the rules allow while the `settled`
/// ones stay as they are. Returns the work done.
pub(super) fn deal(
    rules: &Rules,
    rows: &mut BitMatrix,
    settled: &[u32],
    fresh: &[u32],
    strength: usize,
    rng: &mut Rng,
) -> u64 {
    let layout = &rules.layout;
    let mut classes = Classes::new(rows.len(), strength);
    for &column in settled.iter().take(LEADS) {
        let cells = rows
            .iter()
            .map(|row| layout.position(layout.value_in(row, column)));
        classes.add_lead(layout.size(column), &cells.collect::<Vec<_>>());
    }
    let mut work = 0;
    let mut hands = Vec::new();
    for &column in fresh {
        let sweeps = if settled.len() < 3 * LEADS {
            SWEEPS
        } else {
            SWEEPS - 1
        };
        let hand = classes.even_column(layout.size(column), sweeps, rng, &mut work);
        if classes.leads < LEADS {
            classes.add_lead(layout.size(column), &hand);
        }
        hands.push(hand);
    }
    let mut draft = Draft::new(rules, rows.set(0));
    for slot in 0..rows.len() {
        let row = rows.set_mut(slot as u32);
        draft.load(row);
        for &column in settled
            .iter()
            .filter(|&&column| rules.is_constrained(column))
        {
            draft.keep(layout.value_in(row, column));
            work += 30;
        }
        let wishes = fresh.iter().zip(&hands);
        draft.wish(
            wishes.map(|(&column, hand)| layout.value(column as usize, hand[slot])),
            rng,
        );
        row.copy_from_slice(draft.row());
    }
    work + draft.work + (rows.len() * (2 * settled.len() + 30 * fresh.len())) as u64
}

/// Some of the leading columns, fewer than the strength, as a way to class the rows.
struct Partition {
    columns: usize,
    /// The number of classes: the combinations of the columns' values.
    volume: usize,
    /// By row.
    classes: Vec<u32>,
}

struct Classes {
    strength: usize,
    leads: usize,
    partitions: Vec<Partition>,
}

impl Classes {
    fn new(rows: usize, strength: usize) -> Self {
        let whole = Partition {
            columns: 0,
            volume: 1,
            classes: vec![0; rows],
        };
        Self {
            strength,
            leads: 0,
            partitions: vec![whole],
        }
    }

    fn add_lead(&mut self, size: usize, cells: &[u32]) {
        // With more classes than rows, most are empty and there is nothing to even out.
        let coarse = self
            .partitions
            .iter()
            .filter(|it| it.columns + 1 < self.strength && it.volume * size <= 2 * cells.len());
        let finer = coarse.map(|it| Partition {
            columns: it.columns + 1,
            volume: it.volume * size,
            classes: (it.classes.iter().zip(cells))
                .map(|(class, cell)| class * size as u32 + cell)
                .collect(),
        });
        let finer: Vec<_> = finer.collect();
        self.partitions.extend(finer);
        self.leads += 1;
    }

    /// A column of this size whose values are spread evenly within every class.
    fn even_column(&self, size: usize, sweeps: usize, rng: &mut Rng, work: &mut u64) -> Vec<u32> {
        let rows = self.partitions[0].classes.len();
        // By partition, class and value: the rows there, each weighted by how small its class is.
        let mut tallies: Vec<Vec<f32>> = self
            .partitions
            .iter()
            .map(|it| vec![0.0; it.volume * size])
            .collect();
        let weights: Vec<f32> = self.partitions.iter().map(|it| it.volume as f32).collect();
        let mut hand = vec![0; rows];
        let mut order: Vec<usize> = (0..rows).collect();
        let choices = size.min(MAX_CHOICES);
        let mut values: Vec<usize> = (0..choices).collect();
        let mut crowding = vec![0.0; choices];

        for sweep in 0..sweeps {
            order.shuffle(rng);
            for &row in &order {
                crowding.fill(0.0);
                // The windows at the two ends are picked more often, so that no value is left out.
                let first = if size > choices {
                    below(rng, size + choices - 1)
                        .saturating_sub(choices - 1)
                        .min(size - choices)
                } else {
                    0
                };
                for ((partition, tally), weight) in
                    self.partitions.iter().zip(&mut tallies).zip(&weights)
                {
                    let class = &mut tally[partition.classes[row] as usize * size..][..size];
                    if sweep > 0 {
                        class[hand[row] as usize] -= weight;
                    }
                    crowding
                        .iter_mut()
                        .zip(&class[first..])
                        .for_each(|(sum, rows)| *sum += rows);
                }
                values.shuffle(rng);
                let least = values
                    .iter()
                    .min_by(|&&left, &&right| crowding[left].total_cmp(&crowding[right]));
                let value = first + least.copied().unwrap_or(0);
                hand[row] = value as u32;
                for ((partition, tally), weight) in
                    self.partitions.iter().zip(&mut tallies).zip(&weights)
                {
                    tally[partition.classes[row] as usize * size + value] += weight;
                }
            }
        }
        *work +=
            (sweeps * rows * (self.partitions.len() * (6 + choices / 2) + 10 * choices)) as u64;
        hand
    }
}
