//! Tests a lower bound by searching all choices of valid rows for a smaller complete array.

use std::cmp::Reverse;

use super::array::Demands;

/// Looks at a target or a row that one search may take: some milliseconds.
const WORK: usize = 1_000_000;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Bound {
    /// No smaller array exists.
    Proved,
    /// A smaller one does.
    False,
    /// The search ran out of work.
    Open,
}

/// A *target* is a combination or a pattern that some row must hold.
#[derive(Default)]
struct Search {
    /// For each row, its targets.
    targets: Vec<Vec<usize>>,
    /// For each target, the rows that hold it.
    holders: Vec<Vec<usize>>,
    /// Lists of targets of which a row holds at most one.
    families: Vec<Vec<usize>>,
    /// For each target, how many chosen rows hold it.
    held: Vec<usize>,
    work: usize,
}

pub fn test(demands: &Demands<'_>, bound: usize) -> Bound {
    let Some(fewer) = bound.checked_sub(1) else {
        return Bound::Proved;
    };
    let is_small = |valid: &&[_]| valid.len() * demands.scopes() <= WORK / 4;
    let Some(valid) = demands.judge.rows().filter(is_small) else {
        return Bound::Open;
    };
    let mut search = Search {
        targets: vec![Vec::new(); valid.len()],
        ..Search::default()
    };
    for family in demands.holders(valid) {
        search.add(family);
    }
    search.needs_more_than(fewer)
}

impl Search {
    fn add(&mut self, family: Vec<Vec<usize>>) {
        let first = self.holders.len();
        for holders in family.into_iter().filter(|holders| !holders.is_empty()) {
            (holders.iter()).for_each(|&row| self.targets[row].push(self.holders.len()));
            self.holders.push(holders);
            self.held.push(0);
        }
        self.families.push((first..self.holders.len()).collect());
    }

    /// Whether the targets that are not held need more than so many further rows.
    fn needs_more_than(&mut self, rows: usize) -> Bound {
        let open = |targets: &[usize]| targets.iter().filter(|&&it| self.held[it] == 0).count();
        let mut gaps: Vec<usize> = (0..self.held.len())
            .filter(|&it| self.held[it] == 0)
            .collect();
        gaps.sort_by_key(|&target| self.holders[target].len());
        let Some(&rarest) = gaps.first() else {
            return Bound::False;
        };
        if self.families.iter().any(|family| open(family) > rows) || self.apart(&gaps) > rows {
            return Bound::Proved;
        }
        let mut choices = self.holders[rarest].clone();
        choices.sort_by_cached_key(|&row| Reverse(open(&self.targets[row])));
        self.work += choices.len() * self.families.len();
        for row in choices {
            self.work += 2 * self.held.len() + self.targets.len();
            if self.work > WORK {
                return Bound::Open;
            }
            self.targets[row].iter().for_each(|&it| self.held[it] += 1);
            let answer = self.needs_more_than(rows - 1);
            self.targets[row].iter().for_each(|&it| self.held[it] -= 1);
            if answer != Bound::Proved {
                return answer;
            }
        }
        Bound::Proved
    }

    /// The size of a greedy choice of targets no two of which share a row.
    fn apart(&self, targets: &[usize]) -> usize {
        let (mut is_taken, mut count) = (vec![false; self.targets.len()], 0);
        for holders in targets.iter().map(|&target| &self.holders[target]) {
            if holders.iter().all(|&row| !is_taken[row]) {
                holders.iter().for_each(|&row| is_taken[row] = true);
                count += 1;
            }
        }
        count
    }
}

#[cfg(test)]
mod tests {
    use super::super::{brute, instance::Instance, judge::Judge};
    use super::*;
    use crate::cnf::Cnf;

    #[test]
    fn the_pairs_of_four_switches_need_five_rows() {
        let instance = Instance::Formula(Cnf::parse("p cnf 4 0").unwrap());
        let valid = brute::of(&instance).unwrap().rows.unwrap();
        let demands = Demands::new(&instance, Judge::new(&instance, Some(&valid)), 2);
        assert_eq!(test(&demands, 5), Bound::Proved);
        assert_eq!(test(&demands, 6), Bound::False);
    }
}
