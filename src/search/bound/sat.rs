//! Several valid rows in one CaDiCaL, which stops after counted work and so repeats exactly.

use crate::bits::set_of;
use crate::logic::Problem;
use crate::logic::formula::Formula;

/// Up to this many values, a column's exclusions are written as pairs.
const MAX_PAIRWISE: usize = 6;
/// Rows are ordered by this many of their first values; later ones seldom break a tie.
const ORDERED_VALUES: usize = 64;
/// The work of handing the solver one literal, and one variable.
const LITERAL_WORK: u64 = 60;
const VARIABLE_WORK: u64 = 150;

/// Counts what the solver does: it has no other clock that repeats.
#[derive(Default)]
struct Meter {
    /// The solver polls after about ten decisions or conflicts.
    polls: u64,
    conflicts: u64,
}

impl cadical::Callbacks for Meter {
    fn terminate(&mut self) -> bool {
        self.polls += 1;
        false
    }

    fn max_length(&self) -> i32 {
        i32::MAX
    }

    fn learn(&mut self, _clause: &[i32]) {
        self.conflicts += 1;
    }
}

pub(super) struct RowSolver<'a> {
    formula: &'a Formula,
    cadical: cadical::Solver<Meter>,
    /// For each row, the solver's literal for each value.
    rows: Vec<Vec<i32>>,
    variables: i32,
    /// The literals in all clauses.
    pub size: usize,
    pub work: u64,
}

/// The literals that one row takes, roughly.
pub(super) fn row_size(problem: &Problem) -> usize {
    problem.formula.clauses.total() + 3 * problem.layout().values()
}

impl<'a> RowSolver<'a> {
    /// For many easy questions, each of which would undo the preprocessing.
    pub fn for_questions(problem: &'a Problem) -> Self {
        Self::new(problem, "plain")
    }

    /// For a hard one.
    pub fn for_proofs(problem: &'a Problem) -> Self {
        Self::new(problem, "default")
    }

    fn new(problem: &'a Problem, preset: &str) -> Self {
        let mut cadical = cadical::Solver::with_config(preset).expect("CaDiCaL has this preset");
        cadical.set_callbacks(Some(Meter::default()));
        Self {
            formula: &problem.formula,
            cadical,
            rows: Vec::new(),
            variables: 0,
            size: 0,
            work: 50_000,
        }
    }

    pub fn rows(&self) -> usize {
        self.rows.len()
    }

    fn variable(&mut self) -> i32 {
        self.work += VARIABLE_WORK;
        self.variables += 1;
        self.variables
    }

    fn clause(&mut self, literals: impl IntoIterator<Item = i32>) {
        let mut length = 0;
        (self.cadical).add_clause(literals.into_iter().inspect(|_| length += 1));
        self.size += length;
        self.work += LITERAL_WORK * length as u64;
    }

    /// Adds a valid row that has none of the banned values.
    pub fn add_row(&mut self, banned: impl Iterator<Item = u32>) {
        let formula = self.formula;
        let mut row = Vec::with_capacity(formula.layout.values());
        for column in 0..formula.layout.columns() as u32 {
            row.extend(self.one_of(formula.layout.size(column)));
        }
        self.cadical.reserve(self.variables);
        banned.for_each(|value| self.clause([-row[value as usize]]));
        for clause in formula.clauses.iter() {
            self.clause(clause.iter().map(|literal| {
                row[literal.value() as usize] * if literal.is_negative() { -1 } else { 1 }
            }));
        }
        self.rows.push(row);
    }

    /// New literals of which exactly one is true.
    fn one_of(&mut self, count: usize) -> Vec<i32> {
        let first = self.variable();
        if count == 2 {
            return vec![-first, first];
        }
        let mut literals = vec![first];
        // What the next literal must exclude: the earlier ones, or a variable that they imply.
        let mut earlier = vec![first];
        for _ in 1..count {
            if earlier.len() == MAX_PAIRWISE {
                let any = self.variable();
                earlier.drain(..).for_each(|it| self.clause([-it, any]));
                earlier.push(any);
            }
            let next = self.variable();
            earlier.iter().for_each(|&it| self.clause([-it, -next]));
            earlier.push(next);
            literals.push(next);
        }
        self.clause(literals.iter().copied());
        literals
    }

    /// Keeps the last two rows in lexicographic order.
    pub fn order_last_rows(&mut self) {
        let last = self.rows.len() - 1;
        let mut tied = self.variable();
        self.clause([tied]);
        for value in 0..ORDERED_VALUES.min(self.formula.layout.values()) {
            let (upper, lower) = (self.rows[last - 1][value], self.rows[last][value]);
            let still_tied = self.variable();
            self.clause([-tied, upper, -lower]);
            self.clause([-tied, upper, still_tied]);
            self.clause([-tied, -lower, still_tied]);
            tied = still_tied;
        }
    }

    /// Demands that one of these rows holds all the values.
    pub fn demand(&mut self, values: &[u32], rows: impl Iterator<Item = usize>) {
        let mut holders = Vec::new();
        for row in rows {
            let holds = self.variable();
            for &value in values {
                self.clause([-holds, self.rows[row][value as usize]]);
            }
            holders.push(holds);
        }
        self.clause(holders);
    }

    /// Whether the rows exist, with these values in the first, if about `work` can tell.
    pub fn solve(&mut self, assumed: &[u32], work: u64) -> Option<bool> {
        let conflict_work = 4000 + 120 * (self.size as u64).isqrt();
        let conflicts = (work / conflict_work).clamp(10, 100_000) as i32;
        let limited = self.cadical.set_limit("conflicts", conflicts);
        limited.expect("CaDiCaL has this limit");
        let assumed = assumed.iter().map(|&value| self.rows[0][value as usize]);
        let answer = self.cadical.solve_with(assumed);
        let meter = self.cadical.get_callbacks().map(std::mem::take);
        let Meter { polls, conflicts } = meter.unwrap_or_default();
        self.work += 3000 + 1500 * polls + conflict_work * conflicts;
        if answer == Some(true) {
            self.work += 40 * self.variables as u64 + 2 * self.size as u64;
        }
        answer
    }

    /// One of the rows, after [`Self::solve`] has found them.
    pub fn row(&mut self, row: usize) -> Vec<u64> {
        let (layout, literals) = (&self.formula.layout, &self.rows[row]);
        self.work += 15 * literals.len() as u64;
        let is_true = |value: &u32| self.cadical.value(literals[*value as usize]) == Some(true);
        let cell = |column| layout.range(column).find(is_true);
        let cells = (0..layout.columns() as u32)
            .map(|column| cell(column).unwrap_or(layout.range(column).start));
        set_of(layout.values(), cells)
    }
}
