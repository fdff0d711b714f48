//! From clauses to a circuit: decide a variable, propagate, split, and remember each component.
//!
//! The search enters a branch only once all its components are known to be satisfiable. So what
//! learned clauses imply within a component follows from that component alone, and its node is
//! right wherever the component turns up again. For the same reason a component without a counted
//! variable adds nothing.

use super::cache::Cache;
use super::circuit::Circuit;
use super::cnf::{Cnf, Lit};
use super::components::{Component, Splitter};
use super::engine::Engine;
use super::guard::{Guard, Halt, Halting, Limit};
use super::order;

pub(super) fn compile(cnf: &Cnf, guard: &Guard<'_>) -> Halting<Circuit> {
    let compiler = Compiler {
        cnf,
        guard,
        splitter: Splitter::new(cnf, order::depths(cnf, guard)?),
        engine: Engine::new(cnf),
        cache: Cache::default(),
        circuit: Circuit::new(cnf.variables()),
        solution: vec![Lit::TRUE; cnf.variables()],
        has_hidden: (cnf.constrained().iter()).any(|&it| !cnf.counted[it as usize]),
    };
    compiler.run()
}

/// A product that is being built.
#[derive(Default)]
struct Branch {
    /// The nodes that are known.
    factors: Vec<u32>,
    /// The components that have none yet.
    pending: Vec<Component>,
}

/// A component that is being compiled. Each frame has one level of the engine.
struct Frame {
    component: Component,
    decision: Lit,
    /// The factors under `decision`, once the search has gone on to its negation.
    first: Option<Vec<u32>>,
    /// The branch that waits for this component.
    parent: Branch,
}

impl Frame {
    fn bytes(&self) -> usize {
        let factors = self.first.as_ref().map_or(0, Vec::len) + self.parent.factors.len();
        let pending = self.parent.pending.len() * size_of::<Component>();
        // The pending components lie within the frame below, which counts for them too.
        2 * self.component.bytes() + pending + factors * size_of::<u32>()
    }
}

struct Compiler<'a> {
    cnf: &'a Cnf,
    guard: &'a Guard<'a>,
    splitter: Splitter<'a>,
    engine: Engine,
    cache: Cache,
    circuit: Circuit,
    /// By variable. It satisfies every pending component.
    solution: Vec<Lit>,
    has_hidden: bool,
}

impl Compiler<'_> {
    fn run(mut self) -> Halting<Circuit> {
        let all: Vec<u32> = (0..self.cnf.variables() as u32).collect();
        let mut branch = (self.branch(&all, false)?).expect("the formula is satisfiable");
        let mut stack: Vec<Frame> = Vec::new();
        loop {
            self.check(&stack)?;
            if let Some(component) = branch.pending.pop() {
                let pivot = component.pivot.expect("a pending component has a pivot");
                let decision = self.solution[pivot as usize];
                let first = self.decide(decision, &component, true)?;
                let first = first.expect("the solution lies in this branch");
                stack.push(Frame {
                    component,
                    decision,
                    first: None,
                    parent: std::mem::replace(&mut branch, first),
                });
                continue;
            }
            let Some(mut frame) = stack.pop() else {
                self.circuit.push(&branch.factors, &[]);
                return Ok(self.circuit);
            };
            self.engine.backtrack(stack.len());
            if frame.first.is_none() {
                if let Some(second) = self.decide(!frame.decision, &frame.component, false)? {
                    frame.first = Some(std::mem::replace(&mut branch, second).factors);
                    stack.push(frame);
                    continue;
                }
                self.engine.backtrack(stack.len());
            }
            let other = frame.first.unwrap_or_default();
            let node = self.circuit.push(&branch.factors, &other);
            self.cache.insert(&frame.component.key, node);
            branch = frame.parent;
            branch.factors.push(node);
        }
    }

    fn check(&mut self, stack: &[Frame]) -> Halting<()> {
        if !self.engine.meter.is_due() {
            return Ok(());
        }
        if self.circuit.is_full() {
            return Err(Halt::Limit(Limit::Memory));
        }
        let frames: usize = stack.iter().map(Frame::bytes).sum();
        (self.guard).check(frames + self.circuit.bytes() + self.cache.bytes() + self.engine.bytes())
    }

    fn decide(
        &mut self,
        decision: Lit,
        component: &Component,
        is_solved: bool,
    ) -> Halting<Option<Branch>> {
        if !self.engine.assume(decision) {
            return Ok(None);
        }
        self.branch(&component.variables, is_solved)
    }

    /// What is left of these variables, unless it has no solution. `is_solved` says that
    /// `self.solution` is one.
    fn branch(&mut self, variables: &[u32], is_solved: bool) -> Halting<Option<Branch>> {
        if self.has_hidden && !self.assign_pure(variables)? {
            return Ok(None);
        }
        let is_counted = |variable: u32| self.cnf.counted[variable as usize];
        let counted = variables.iter().copied().filter(|&it| is_counted(it));
        let assigned = counted.filter_map(|variable| self.engine.assigned(variable));
        let mut branch = Branch {
            factors: assigned.map(Circuit::literal).collect(),
            pending: Vec::new(),
        };
        let components = self.splitter.split(variables, &mut self.engine, |free| {
            if is_counted(free) {
                branch.factors.push(self.circuit.free(free));
            }
        });
        for component in components {
            if let Some(node) = self.cache.get(&component.key) {
                branch.factors.push(node);
            } else if !is_solved && !self.solve(&component.variables)? {
                return Ok(None);
            } else if component.pivot.is_some() {
                branch.pending.push(component);
            }
        }
        Ok(Some(branch))
    }

    /// Puts a solution for a component in `self.solution`, if it has one.
    fn solve(&mut self, variables: &[u32]) -> Halting<bool> {
        let solved = self.engine.satisfy(variables, u64::MAX, self.guard)? == Some(true);
        for &variable in variables {
            self.solution[variable as usize] = self.engine.latest(variable);
        }
        Ok(solved)
    }

    /// Sets each hidden variable that the clauses want only one way; `false` on a conflict. That
    /// loses no configuration, and keeps spent helpers from telling equal components apart.
    fn assign_pure(&mut self, variables: &[u32]) -> Halting<bool> {
        let mut open = variables.to_vec();
        open.retain(|&variable| !self.cnf.counted[variable as usize]);
        loop {
            open.retain(|&variable| self.engine.assigned(variable).is_none());
            let mut changed = false;
            for &variable in &open {
                let positive = Lit::new(variable, true);
                if self.engine.assigned(variable).is_none()
                    && let Some(unwanted) = [positive, !positive]
                        .into_iter()
                        .find(|&literal| !self.splitter.is_wanted(literal, &mut self.engine))
                {
                    changed = true;
                    if !self.engine.force(!unwanted) {
                        return Ok(false);
                    }
                }
            }
            if !changed {
                return Ok(true);
            }
            // A chain comes loose in one pass, if that runs the right way.
            open.reverse();
            if open.len() > 1000 {
                self.guard.check(0)?;
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crate::count::{Answer, CountOptions, count};
    use crate::model::{Expr, Model, Parameter, Rule};

    /// Most branches end in a conflict, so this leans on learning and forgetting.
    #[test]
    fn eight_queens_stand_in_92_ways() {
        let mut queens = Model::default();
        for file in 0..8 {
            let ranks = (0..8).map(|rank| rank.to_string());
            queens
                .parameters
                .push(Parameter::new(file.to_string(), ranks));
            for (other, square) in
                (0..file).flat_map(|it| (0..64u32).map(move |square| (it, square)))
            {
                let (rank, other_rank) = (square / 8, square % 8);
                if [0, file - other].contains(&(rank.abs_diff(other_rank) as usize)) {
                    let expr = !Expr::All(vec![Expr::Is(file, rank), Expr::Is(other, other_rank)]);
                    queens.rules.push(Rule { expr, place: None });
                }
            }
        }
        let answer = count(&queens, &CountOptions::default(), &()).unwrap();
        assert_eq!(answer, Answer::Exact(92.into()));
    }
}
