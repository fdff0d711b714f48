//! Tabu search for a cyclic vector whose entries show every difference at every distance.
//!
//! A demand is a distance with a difference. It is the same demand as its negative, so each pair
//! of entries meets exactly one, and `meetings` counts the pairs that meet each.

use super::effort::Effort;

pub(super) struct Differences {
    length: usize,
    modulus: usize,
    /// The places that hold a residue.
    places: Vec<usize>,
    /// The vector twice over, with twice the modulus where it has a hole.
    entries: Vec<usize>,
    /// The demand that two entries meet, by the difference of their [`Self::key`]s.
    demand_of: Vec<u16>,
    /// The distance and difference of each demand.
    demands: Vec<(usize, usize)>,
    meetings: Vec<u16>,
    /// The residue of each number below twice the modulus; the modulus for those from holes.
    residue: Vec<usize>,
}

impl Differences {
    /// Random residues in the places that are not holes.
    pub fn new(holes: &[bool], modulus: usize, effort: &mut Effort) -> Self {
        let length = holes.len();
        let mut demands = Vec::new();
        let mut numbers = vec![0; length * modulus];
        for distance in 1..=length / 2 {
            for difference in 0..modulus {
                let negative = (length - distance, (modulus - difference) % modulus);
                if (distance, difference) <= negative {
                    numbers[distance * modulus + difference] = demands.len() as u16;
                    numbers[negative.0 * modulus + negative.1] = demands.len() as u16;
                    demands.push((distance, difference));
                }
            }
        }
        let by_key = |key: usize| numbers[key / (2 * modulus) % length * modulus + key % modulus];
        let entry = |&hole: &bool| {
            if hole {
                2 * modulus
            } else {
                effort.pick(modulus)
            }
        };
        let residue = |sum| {
            if sum < 2 * modulus {
                sum % modulus
            } else {
                modulus
            }
        };
        let mut vector = Self {
            length,
            modulus,
            places: (0..length).filter(|&place| !holes[place]).collect(),
            entries: holes.iter().map(entry).collect::<Vec<_>>().repeat(2),
            demand_of: (0..4 * length * modulus).map(by_key).collect(),
            meetings: vec![0; demands.len()],
            demands,
            residue: (0..=3 * modulus).map(residue).collect(),
        };
        for (index, &place) in vector.places.iter().enumerate() {
            for &other in &vector.places[..index] {
                let demand = vector.demands_from(place)[vector.key(other)];
                vector.meetings[usize::from(demand)] += 1;
            }
        }
        effort.spend(length * (40 * modulus + 2 * length));
        vector
    }

    /// The entry at a place that is not a hole.
    pub fn entry(&self, place: usize) -> usize {
        self.entries[place]
    }

    fn key(&self, place: usize) -> usize {
        2 * self.modulus * place + self.entries[place]
    }

    /// The demand that the entry at `place` meets with an entry of each key.
    fn demands_from(&self, place: usize) -> &[u16] {
        &self.demand_of[(2 * self.length + 1) * self.modulus - self.key(place)..]
    }

    /// Lists the demands that the entry at `place` meets with each of the others.
    fn list_met(&self, place: usize, met: &mut Vec<u16>) {
        let demands = self.demands_from(place);
        met.clear();
        met.extend(self.places.iter().map(|&other| demands[self.key(other)]));
        met.swap_remove(self.places.partition_point(|&other| other < place));
    }

    /// Takes meetings away, and adds the demands that this opens to `gaps`.
    fn withdraw(&mut self, met: &[u16], gaps: &mut Vec<u16>) {
        // Whether a demand opens is too unpredictable for a branch.
        let mut open = gaps.len();
        gaps.extend_from_slice(met);
        for &demand in met {
            let meetings = &mut self.meetings[usize::from(demand)];
            *meetings -= 1;
            gaps[open] = demand;
            open += usize::from(*meetings == 0);
        }
        gaps.truncate(open);
    }

    fn restore(&mut self, met: &[u16]) {
        for &demand in met {
            self.meetings[usize::from(demand)] += 1;
        }
    }

    /// Counts how many of `gaps` each residue would close at `place`.
    fn count_gains(&self, place: usize, gaps: &[u16], gains: &mut [usize]) {
        gains.fill(0);
        for &gap in gaps {
            let (distance, difference) = self.demands[usize::from(gap)];
            let ahead = self.residue[self.entries[place + distance] + self.modulus - difference];
            let behind = self.residue[self.entries[place + self.length - distance] + difference];
            gains[ahead] += 1;
            gains[behind] += usize::from(behind != ahead);
        }
    }

    /// Makes the best change of one entry, up to `steps` times. Returns the fewest gaps seen; if
    /// that is zero, the vector is complete.
    pub fn search(&mut self, steps: usize, effort: &mut Effort) -> usize {
        let (modulus, free) = (self.modulus, self.places.len());
        let mut gaps: Vec<_> = (0..self.demands.len() as u16).collect();
        let mut tabu_until = vec![0; self.length * modulus];
        let (mut met, mut gains) = (Vec::new(), vec![0; modulus + 1]);
        let mut fewest = usize::MAX;
        for step in 0..steps {
            gaps.retain(|&gap| self.meetings[usize::from(gap)] == 0);
            let open = gaps.len();
            fewest = fewest.min(open);
            if open == 0 || !effort.remains() {
                break;
            }
            let mut best = (usize::MAX, 0, 0);
            let first = effort.pick(free);
            for index in (first..free).chain(0..first) {
                let place = self.places[index];
                self.list_met(place, &mut met);
                self.withdraw(&met, &mut gaps);
                self.count_gains(place, &gaps, &mut gains);
                gains[self.entries[place]] = 0;
                for (residue, &gain) in gains[..modulus].iter().enumerate() {
                    let left = gaps.len() - gain;
                    if left < best.0
                        && gain > 0
                        && (left == 0 || tabu_until[place * modulus + residue] <= step)
                    {
                        best = (left, place, residue);
                    }
                }
                effort.spend(40 + 4 * free + 4 * gaps.len() + 2 * modulus);
                gaps.truncate(open);
                self.restore(&met);
            }
            let (left, place, residue) = best;
            if left < usize::MAX {
                tabu_until[place * modulus + self.entries[place]] = step + 2 + effort.pick(free);
                self.list_met(place, &mut met);
                self.withdraw(&met, &mut gaps);
                self.entries[place] = residue;
                self.entries[place + self.length] = residue;
                self.list_met(place, &mut met);
                self.restore(&met);
            }
        }
        fewest
    }
}
