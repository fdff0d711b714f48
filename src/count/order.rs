//! Which variables to decide first: those near the root of a tree decomposition.
//!
//! Variables are linked if they share a clause. Eliminating them one by one, each time linking
//! the neighbours of the one that goes, gives a tree in which the variables above a subtree cut it
//! off from the rest. Once those are decided the subtree is a component, and the cache knows it by
//! the few of them that it touches. The variables of one column act as one.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use rustc_hash::FxHashSet;

use super::cnf::Cnf;
use super::guard::{Guard, Halting, Meter};

/// The work after which the variables that are left share the root.
const WORK: u64 = 3_000_000_000;
/// The work of one look-up in a set of neighbours.
const LOOKUP_WORK: usize = 8;
/// The bytes of one link, in both its sets.
const LINK_BYTES: usize = 20;
/// How much taller the tree may grow to spare one link.
const HEIGHT_PER_LINK: u64 = 8;

/// For each variable, the depth of its bag in the tree.
pub(super) fn depths(cnf: &Cnf, guard: &Guard<'_>) -> Halting<Vec<u32>> {
    let mut graph = Graph::new(cnf.variables());
    for clause in cnf.clauses.iter() {
        let mut variables: Vec<u32> = clause.iter().map(|it| cnf.leaders[it.variable()]).collect();
        variables.dedup();
        if !graph.link_all(&variables, guard)? {
            return Ok(vec![0; cnf.variables()]);
        }
    }
    let eliminated = graph.eliminate_all(guard)?;

    let mut position = vec![usize::MAX; cnf.variables()];
    for (at, (variable, _)) in eliminated.iter().enumerate() {
        position[*variable as usize] = at;
    }
    let mut depths = vec![0; cnf.variables()];
    let mut bag_goes_on = vec![false; cnf.variables()];
    for (variable, above) in eliminated.iter().rev() {
        let Some(&parent) = above.iter().min_by_key(|&&it| (position[it as usize], it)) else {
            continue;
        };
        let parent = parent as usize;
        // One child that is linked to all that its parent is can share the parent's bag.
        let is_twin = (eliminated.get(position[parent]))
            .is_some_and(|(_, higher)| above.len() == higher.len() + 1);
        let shares = is_twin && !std::mem::replace(&mut bag_goes_on[parent], true);
        depths[*variable as usize] = depths[parent] + u32::from(!shares);
    }
    Ok(cnf.leaders.iter().map(|&it| depths[it as usize]).collect())
}

struct Graph {
    neighbours: Vec<FxHashSet<u32>>,
    /// For each variable, the links among its neighbours.
    triangles: Vec<u64>,
    /// For each variable, the height of the tree of those eliminated below it.
    heights: Vec<u64>,
    /// The variables whose cost has changed, each once.
    changed: Vec<u32>,
    has_changed: Vec<bool>,
    links: usize,
    meter: Meter,
}

impl Graph {
    fn new(variables: usize) -> Self {
        Self {
            neighbours: vec![FxHashSet::default(); variables],
            triangles: vec![0; variables],
            heights: vec![0; variables],
            changed: (0..variables as u32).collect(),
            has_changed: vec![true; variables],
            links: 0,
            meter: Meter::default(),
        }
    }

    /// The links that eliminating a variable would add. Height counts a little too, so that a
    /// chain gives a balanced tree and not a path.
    fn cost(&self, variable: u32) -> u64 {
        let variable = variable as usize;
        let degree = self.neighbours[variable].len() as u64;
        let fill = degree * degree.saturating_sub(1) / 2 - self.triangles[variable];
        fill * HEIGHT_PER_LINK + self.heights[variable]
    }

    /// The variables in the order of their elimination, each with its neighbours at that time.
    fn eliminate_all(&mut self, guard: &Guard<'_>) -> Halting<Vec<(u32, Vec<u32>)>> {
        let mut eliminated = Vec::new();
        let mut is_gone = vec![false; self.neighbours.len()];
        let mut queue = BinaryHeap::new();
        loop {
            while let Some(variable) = self.changed.pop() {
                self.has_changed[variable as usize] = false;
                queue.push(Reverse((self.cost(variable), variable)));
            }
            let Some(Reverse((cost, variable))) = queue.pop() else {
                return Ok(eliminated);
            };
            if is_gone[variable as usize] || cost != self.cost(variable) {
                continue;
            }
            let mut above = self.neighbours[variable as usize]
                .iter()
                .copied()
                .collect::<Vec<_>>();
            above.sort_unstable();
            if !self.link_all(&above, guard)? {
                return Ok(eliminated);
            }
            is_gone[variable as usize] = true;
            let height = self.heights[variable as usize] + 1;
            for &other in &above {
                self.touch(other);
                let other = other as usize;
                self.neighbours[other].remove(&variable);
                self.triangles[other] -= above.len() as u64 - 1;
                self.heights[other] = self.heights[other].max(height);
            }
            eliminated.push((variable, above));
        }
    }

    /// Links every two of these variables; `false` if the work has run out.
    fn link_all(&mut self, variables: &[u32], guard: &Guard<'_>) -> Halting<bool> {
        for (position, &first) in variables.iter().enumerate() {
            for &second in &variables[..position] {
                self.link(first, second);
            }
            self.meter.add(LOOKUP_WORK * position);
            self.meter.check(guard, self.links * LINK_BYTES)?;
            if self.meter.work > WORK {
                return Ok(false);
            }
        }
        Ok(true)
    }

    fn link(&mut self, first: u32, second: u32) {
        if !self.neighbours[first as usize].insert(second) {
            return;
        }
        self.neighbours[second as usize].insert(first);
        self.links += 1;
        let [ours, theirs] = [first, second].map(|end| &self.neighbours[end as usize]);
        self.meter.add(LOOKUP_WORK * ours.len().min(theirs.len()));
        let common: Vec<u32> = ours.intersection(theirs).copied().collect();
        for end in [first, second] {
            self.triangles[end as usize] += common.len() as u64;
        }
        for other in common {
            self.triangles[other as usize] += 1;
            self.touch(other);
        }
    }

    fn touch(&mut self, variable: u32) {
        if !std::mem::replace(&mut self.has_changed[variable as usize], true) {
            self.changed.push(variable);
        }
    }
}
