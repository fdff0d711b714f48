//! Unit propagation and clause learning under a stack of assumptions.
//!
//! The compiler needs to see what each assumption implies, and to satisfy one component without
//! touching the rest; CaDiCaL offers neither. Learning never undoes an assumption, so a learned
//! clause may miss an implication at an earlier level, though never a conflict. Only reasons of
//! the newest level are ever read, so clauses can be forgotten whenever a level opens.

use super::cnf::{Cnf, Lit};
use super::guard::{Guard, Halting, Meter};

/// Learned literals to keep at first. More make each propagation slower than they save. Tests
/// forget and restart all the time.
const FIRST_CAPACITY: usize = if cfg!(test) { 100 } else { 100_000 };
/// Conflicts between restarts.
const RESTART_INTERVAL: u64 = if cfg!(test) { 3 } else { 100 };
/// The work of looking at one watch.
const WATCH_WORK: usize = 5;
/// The reason of a literal that has none.
const ASSUMED: u32 = u32::MAX;

#[derive(Clone, Copy)]
struct Clause {
    start: u32,
    length: u32,
    /// How many levels a learned clause spanned; 0 for a given one.
    glue: u32,
    enabled: bool,
}

impl Clause {
    fn range(self) -> std::ops::Range<usize> {
        self.start as usize..(self.start + self.length) as usize
    }
}

#[derive(Clone, Copy)]
struct Watch {
    /// If this is true, the clause need not be read.
    blocker: Lit,
    clause: u32,
}

pub(super) struct Engine {
    pub meter: Meter,
    /// By literal.
    truth: Vec<bool>,
    watches: Vec<Vec<Watch>>,
    /// By variable.
    level_of: Vec<u32>,
    reason: Vec<u32>,
    phase: Vec<bool>,
    seen: Vec<bool>,
    trail: Vec<Lit>,
    level_starts: Vec<usize>,
    propagated: usize,
    clauses: Vec<Clause>,
    /// The first two literals of each clause are watched.
    literals: Vec<Lit>,
    learned_literals: usize,
    capacity: usize,
    /// The variables that `satisfy` decides, last first. A variable may stand in it many times.
    queue: Vec<u32>,
}

impl Engine {
    /// Clause `n` of the formula is clause `n` here, until something is learned.
    pub fn new(cnf: &Cnf) -> Self {
        let variables = cnf.variables();
        let mut engine = Self {
            meter: Meter::default(),
            truth: vec![false; 2 * variables],
            watches: vec![Vec::new(); 2 * variables],
            level_of: vec![0; variables],
            reason: vec![ASSUMED; variables],
            phase: vec![false; variables],
            seen: vec![false; variables],
            trail: Vec::new(),
            level_starts: Vec::new(),
            propagated: 0,
            clauses: Vec::new(),
            literals: Vec::new(),
            learned_literals: 0,
            capacity: FIRST_CAPACITY,
            queue: Vec::new(),
        };
        for clause in cnf.clauses.iter() {
            engine.store(clause, 0);
        }
        let units = cnf.clauses.iter().filter(|clause| clause.len() == 1);
        for unit in units.map(|clause| clause[0]).chain([Lit::TRUE]) {
            if !engine.is_true(unit) {
                engine.assign(unit, ASSUMED);
            }
        }
        engine.propagate();
        engine
    }

    #[inline(always)]
    pub fn is_true(&self, literal: Lit) -> bool {
        self.truth[literal.code()]
    }

    /// The literal of a variable that is true, unless the variable is open.
    #[inline(always)]
    pub fn assigned(&self, variable: u32) -> Option<Lit> {
        let positive = Lit::new(variable, true);
        [positive, !positive]
            .into_iter()
            .find(|&it| self.is_true(it))
    }

    /// The literal of a variable that was true last: after `satisfy`, in the solution.
    pub fn latest(&self, variable: u32) -> Lit {
        Lit::new(variable, self.phase[variable as usize])
    }

    /// Has `satisfy` try this literal before its negation.
    pub fn prefer(&mut self, literal: Lit) {
        self.phase[literal.variable()] = literal.is_positive();
    }

    pub fn level(&self) -> usize {
        self.level_starts.len()
    }

    pub fn bytes(&self) -> usize {
        size_of_val(&self.literals[..])
            + self.clauses.len() * (size_of::<Clause>() + 2 * size_of::<Watch>())
    }

    /// The level at which a literal became true, if it is.
    pub fn level_of(&self, literal: Lit) -> Option<usize> {
        (self.is_true(literal)).then(|| self.level_of[literal.variable()] as usize)
    }

    /// Switches a clause off, and undoes the level that rests on it, if any.
    pub fn suspend(&mut self, clause: u32) {
        self.clauses[clause as usize].enabled = false;
        let literals = self.literals[self.clauses[clause as usize].range()].iter();
        let mut forced = literals.filter(|it| self.reason[it.variable()] == clause);
        if let Some(level) = forced.find_map(|&literal| self.level_of(literal)) {
            self.backtrack(level.saturating_sub(1));
        }
    }

    /// Switches a clause on again. The levels that are open may overlook it.
    pub fn resume(&mut self, clause: u32) {
        self.clauses[clause as usize].enabled = true;
    }

    /// Takes out a clause that is switched off, so that it costs nothing any more.
    pub fn remove(&mut self, clause: u32) {
        self.clauses[clause as usize].length = 0;
    }

    /// The given clauses that are switched on.
    pub fn given(&self) -> impl Iterator<Item = &[Lit]> {
        let given = self.clauses.iter().filter(|it| it.enabled && it.glue == 0);
        given.map(|clause| &self.literals[clause.range()])
    }

    /// Adds a clause that leaves the formula satisfiable, of literals that level 0 leaves open.
    /// The levels that are open may overlook it, and a unit undoes them.
    pub fn add(&mut self, clause: &[Lit]) {
        if let [unit] = *clause {
            self.backtrack(0);
            self.force(unit);
        } else {
            self.store(clause, 0);
        }
    }

    /// Opens a level and makes an open literal true; `false` on a conflict, which is learned.
    pub fn assume(&mut self, literal: Lit) -> bool {
        self.forget();
        self.open_level();
        self.assign(literal, ASSUMED);
        let conflict = self.propagate();
        if let Some(conflict) = conflict {
            self.queue.clear();
            let (clause, glue) = self.analyze(conflict);
            self.store(&clause, glue);
        }
        conflict.is_none()
    }

    pub fn open_level(&mut self) {
        self.level_starts.push(self.trail.len());
    }

    /// Makes an open literal true at the current level; `false` on a conflict.
    pub fn force(&mut self, literal: Lit) -> bool {
        self.assign(literal, ASSUMED);
        self.propagate().is_none()
    }

    /// Undoes the levels above this one.
    pub fn backtrack(&mut self, level: usize) {
        let Some(&start) = self.level_starts.get(level) else {
            return;
        };
        for literal in self.trail.drain(start..) {
            self.truth[literal.code()] = false;
            self.phase[literal.variable()] = literal.is_positive();
        }
        self.level_starts.truncate(level);
        self.propagated = start;
    }

    /// Whether these variables have values that break no clause; `None` after too many conflicts.
    pub fn satisfy(
        &mut self,
        variables: &[u32],
        most_conflicts: u64,
        guard: &Guard<'_>,
    ) -> Halting<Option<bool>> {
        // What is learned to follow from the assumptions goes on a level of its own.
        self.open_level();
        let floor = self.level();
        self.queue.clear();
        self.queue.extend(variables.iter().rev());
        let (mut next, mut conflicts) = (self.queue.len(), 0);
        let answer = loop {
            if let Some(conflict) = self.propagate() {
                if self.level() == floor {
                    break Some(false);
                }
                conflicts += 1;
                if conflicts > most_conflicts {
                    break None;
                }
                self.learn(conflict, floor);
                if conflicts % RESTART_INTERVAL == 0 {
                    self.restart(floor);
                }
                next = self.queue.len();
                self.meter.add(next);
                self.meter.check(guard, 0)?;
                continue;
            }
            let is_open = |&variable: &u32| self.assigned(variable).is_none();
            let Some(position) = self.queue[..next].iter().rposition(is_open) else {
                break Some(true);
            };
            next = position;
            self.open_level();
            self.assign(self.latest(self.queue[next]), ASSUMED);
        };
        self.meter.add(4 * variables.len());
        self.backtrack(floor - 1);
        Ok(answer)
    }

    fn learn(&mut self, conflict: u32, floor: usize) {
        let (clause, glue) = self.analyze(conflict);
        let level = clause.get(1).map_or(0, |it| self.level_of[it.variable()]);
        self.backtrack(floor.max(level as usize));
        let reason = self.store(&clause, glue);
        self.assign(clause[0], reason);
    }

    fn restart(&mut self, floor: usize) {
        self.backtrack(floor);
        self.forget();
        self.queue.reverse();
        let seen = &mut self.seen;
        (self.queue).retain(|&variable| !std::mem::replace(&mut seen[variable as usize], true));
        self.queue.reverse();
        (self.queue.iter()).for_each(|&variable| seen[variable as usize] = false);
    }

    #[inline(always)]
    fn assign(&mut self, literal: Lit, reason: u32) {
        self.truth[literal.code()] = true;
        self.level_of[literal.variable()] = self.level() as u32;
        self.reason[literal.variable()] = reason;
        self.trail.push(literal);
    }

    fn store(&mut self, literals: &[Lit], glue: u32) -> u32 {
        let (clause, start) = (self.clauses.len() as u32, self.literals.len());
        self.literals.extend_from_slice(literals);
        // A unit needs a second literal to watch.
        let length = literals.len().max(2);
        self.literals.resize(start + length, Lit::FALSE);
        for (watched, other) in [(start, start + 1), (start + 1, start)] {
            let blocker = self.literals[other];
            self.watches[self.literals[watched].code()].push(Watch { blocker, clause });
        }
        self.clauses.push(Clause {
            start: start as u32,
            length: length as u32,
            glue,
            enabled: true,
        });
        if glue > 0 {
            self.learned_literals += length;
        }
        clause
    }

    /// Draws all consequences of the trail, or finds a clause that it breaks.
    fn propagate(&mut self) -> Option<u32> {
        let mut conflict = None;
        while conflict.is_none() && self.propagated < self.trail.len() {
            let falsified = !self.trail[self.propagated];
            self.propagated += 1;
            let mut watches = std::mem::take(&mut self.watches[falsified.code()]);
            self.meter.add(WATCH_WORK * (2 + watches.len()));
            watches.retain_mut(|watch| {
                self.is_true(watch.blocker)
                    || conflict.is_some()
                    || self.visit(watch, falsified, &mut conflict)
            });
            self.watches[falsified.code()] = watches;
        }
        conflict
    }

    /// Looks at a clause whose watched literal became false, and says whether the watch stays.
    #[inline(always)]
    fn visit(&mut self, watch: &mut Watch, falsified: Lit, conflict: &mut Option<u32>) -> bool {
        let clause = self.clauses[watch.clause as usize];
        if !clause.enabled {
            return clause.length > 0;
        }
        let literals = &mut self.literals[clause.range()];
        if literals[0] == falsified {
            literals.swap(0, 1);
        }
        let other = literals[0];
        watch.blocker = other;
        if self.truth[other.code()] {
            return true;
        }
        self.meter.add(literals.len());
        let is_possible = |literal: &Lit| !self.truth[(!*literal).code()];
        if let Some(position) = literals[2..].iter().position(is_possible) {
            literals.swap(1, position + 2);
            self.watches[literals[1].code()].push(*watch);
            return false;
        }
        if self.is_true(!other) {
            *conflict = Some(watch.clause);
        } else {
            self.assign(other, watch.clause);
        }
        true
    }

    /// The first-UIP clause of a conflict, newest literals first, and its glue.
    fn analyze(&mut self, conflict: u32) -> (Vec<Lit>, u32) {
        let level = self.level() as u32;
        let first_met = self.queue.len();
        let mut learned = Vec::new();
        let (mut clause, mut unresolved, mut position) = (conflict, 0, self.trail.len());
        loop {
            for &literal in &self.literals[self.clauses[clause as usize].range()] {
                let variable = literal.variable();
                if self.level_of[variable] > 0 && !self.seen[variable] {
                    self.seen[variable] = true;
                    self.queue.push(variable as u32);
                    if self.level_of[variable] == level {
                        unresolved += 1;
                    } else {
                        learned.push(literal);
                    }
                }
            }
            let is_seen = |literal: &Lit| self.seen[literal.variable()];
            position = (self.trail[..position].iter().rposition(is_seen))
                .expect("a conflict has a literal of the newest level");
            unresolved -= 1;
            if unresolved == 0 {
                break;
            }
            clause = self.reason[self.trail[position].variable()];
        }
        learned.push(!self.trail[position]);
        for &variable in &self.queue[first_met..] {
            self.seen[variable as usize] = false;
        }
        self.meter.add(50 * (self.queue.len() - first_met));
        let level_of = |literal: &Lit| self.level_of[literal.variable()];
        learned.sort_by_key(|literal| std::cmp::Reverse(level_of(literal)));
        let glue = learned.chunk_by(|a, b| level_of(a) == level_of(b)).count();
        (learned, glue as u32)
    }

    /// If there are too many learned clauses, drops the half that spans the most levels.
    fn forget(&mut self) {
        if self.learned_literals < self.capacity {
            return;
        }
        self.capacity += FIRST_CAPACITY / 20;
        let mut clauses = std::mem::take(&mut self.clauses);
        let literals = std::mem::take(&mut self.literals);
        self.watches.iter_mut().for_each(Vec::clear);
        self.learned_literals = 0;
        clauses.sort_by_key(|clause| (clause.glue, std::cmp::Reverse(clause.start)));
        for clause in clauses.into_iter().filter(|clause| clause.enabled) {
            if self.learned_literals < self.capacity / 2 {
                self.store(&literals[clause.range()], clause.glue);
            }
        }
        self.meter.add(10 * literals.len());
    }
}
