//! The truth about a small model, by trying every row. It takes only data types from the library.

use std::collections::BTreeSet;

use fastca::model::{Arithmetic, Comparison, Expr, Role, Term};
use fastca::{Model, Suite};

/// Parameters with their values, in the order of the parameters.
pub type Cells = Vec<(usize, u32)>;

pub struct Oracle<'a> {
    model: &'a Model,
    /// The sets of parameters whose combinations must be covered.
    scopes: BTreeSet<Vec<usize>>,
    /// Every valid row, as a suite would hold it.
    pub valid_rows: BTreeSet<Vec<u32>>,
}

impl<'a> Oracle<'a> {
    pub fn new(model: &'a Model, strength: usize) -> Self {
        let valid: Vec<_> = assignments(model)
            .filter(|full| model.rules.iter().all(|rule| truth(&rule.expr, full)))
            .collect();
        let covered = positions(model, |role| role == Role::Covered);
        let mut scopes = BTreeSet::new();
        let groups = model.groups.iter().map(|it| (&it.parameters, it.strength));
        let general = model.sub_models.is_empty().then_some((&covered, strength));
        for (members, strength) in groups.chain(general) {
            let mut members = members.clone();
            members.sort_unstable();
            // Smaller combinations count where blanks may keep them from growing.
            let always_applies = |&&at: &&usize| {
                (valid.iter()).all(|full| model.parameters[at].blank != Some(full[at]))
            };
            let certain = members.iter().filter(always_applies).count();
            let sizes = certain.max(1).min(strength)..=strength;
            scopes.extend(sizes.flat_map(|size| subsets(&members, size)));
        }
        if general.is_none() {
            scopes.extend(sub_model_scopes(model, &covered, strength));
        }
        let valid_rows = valid.iter().map(|full| visible(model, full)).collect();
        Self {
            model,
            scopes,
            valid_rows,
        }
    }

    /// The combinations that the valid ones among these rows hold.
    pub fn combinations<'r>(
        &self,
        rows: impl IntoIterator<Item = &'r Vec<u32>>,
    ) -> BTreeSet<Cells> {
        let mut held = BTreeSet::new();
        for row in rows
            .into_iter()
            .filter(|row| self.valid_rows.contains(*row))
        {
            let cells = self.cells(row);
            for scope in &self.scopes {
                let inside = cells.iter().filter(|(at, _)| scope.contains(at));
                let inside: Cells = inside.copied().collect();
                if !inside.iter().any(|cell| self.is_blank(*cell)) {
                    held.insert(inside);
                }
            }
        }
        held
    }

    pub fn missing(&self, rows: &[Vec<u32>]) -> BTreeSet<Cells> {
        &self.combinations(&self.valid_rows) - &self.combinations(rows)
    }

    pub fn invalid_rows(&self, rows: &[Vec<u32>]) -> Vec<usize> {
        let invalid = |&at: &usize| !self.valid_rows.contains(&rows[at]);
        (0..rows.len()).filter(invalid).collect()
    }

    /// The patterns that none of the valid ones among these rows holds.
    pub fn absent_patterns<'r>(&self, rows: impl IntoIterator<Item = &'r Vec<u32>>) -> Vec<usize> {
        let mut absent: Vec<_> = (0..self.model.patterns.len()).collect();
        for row in rows
            .into_iter()
            .filter(|row| self.valid_rows.contains(*row))
        {
            absent.retain(|&at| !self.holds(row, &self.model.patterns[at].cells));
        }
        absent
    }

    pub fn dead_values(&self) -> Cells {
        let live: BTreeSet<_> = (self.valid_rows.iter().flat_map(|row| self.cells(row))).collect();
        let covered = positions(self.model, |role| role == Role::Covered).into_iter();
        let values = covered.flat_map(|at| {
            (0..self.model.parameters[at].values.len() as u32).map(move |value| (at, value))
        });
        values
            .filter(|cell| !live.contains(cell) && !self.is_blank(*cell))
            .collect()
    }

    /// Panics unless the suite is valid and complete, with the patterns in its first rows.
    pub fn assert_right(&self, Suite { rows }: &Suite) {
        assert_eq!(self.invalid_rows(rows), [0; 0], "invalid rows in {rows:?}");
        assert_eq!(self.missing(rows), BTreeSet::new(), "missing from {rows:?}");
        let leading = rows.iter().take(self.model.patterns.len());
        let absent = self.absent_patterns(leading);
        assert_eq!(absent, [0; 0], "patterns that do not lead {rows:?}");
    }

    /// Whether some right suite has at most `size` rows, if a short search can tell.
    pub fn fits_in(&self, size: usize) -> Option<bool> {
        let mut wanted = Vec::from_iter(self.combinations(&self.valid_rows));
        wanted.extend(self.model.patterns.iter().map(|it| it.cells.clone()));
        let rows: Vec<_> = self.valid_rows.iter().map(|row| self.cells(row)).collect();
        let holders = wanted.iter().map(|wanted| {
            let holds = |&row: &usize| wanted.iter().all(|cell| rows[row].contains(cell));
            (0..rows.len()).filter(holds).collect::<Vec<_>>()
        });
        let mut holders: Vec<_> = holders.collect();
        holders.sort_by_key(Vec::len);
        can_hit(&holders.iter().collect::<Vec<_>>(), size, &mut 300_000)
    }

    /// Whether a row breaks a rule, whatever the hidden parameters are.
    pub fn breaks(&self, row: &[u32], rule: usize) -> bool {
        let mut completions = assignments(self.model).filter(|it| visible(self.model, it) == row);
        completions.all(|full| !truth(&self.model.rules[rule].expr, &full))
    }

    pub fn cells(&self, row: &[u32]) -> Cells {
        let columns = positions(self.model, |role| role != Role::Hidden);
        columns.into_iter().zip(row.iter().copied()).collect()
    }

    fn is_blank(&self, (parameter, value): (usize, u32)) -> bool {
        self.model.parameters[parameter].blank == Some(value)
    }

    fn holds(&self, row: &[u32], wanted: &Cells) -> bool {
        let cells = self.cells(row);
        wanted.iter().all(|cell| cells.contains(cell))
    }
}

/// Each sub-model's sets of its own order act as values, beside the parameters outside.
fn sub_model_scopes(model: &Model, covered: &[usize], strength: usize) -> Vec<Vec<usize>> {
    let sub_models = model.sub_models.iter();
    let is_inside = |at: &usize| sub_models.clone().any(|it| it.parameters.contains(at));
    let outside = covered.iter().filter(|at| !is_inside(at));
    let inside = sub_models.clone().map(|it| {
        let order = it.strength.unwrap_or(strength);
        subsets(&it.parameters, order.min(it.parameters.len()))
    });
    let units: Vec<_> = inside.chain(outside.map(|&at| vec![vec![at]])).collect();
    let mut scopes = Vec::new();
    for chosen in subsets(
        &(0..units.len()).collect::<Vec<_>>(),
        strength.min(units.len()),
    ) {
        let mut unions = vec![BTreeSet::new()];
        for unit in chosen {
            let grown = unions.iter().flat_map(|union: &BTreeSet<usize>| {
                (units[unit].iter()).map(|set| union.iter().chain(set).copied().collect())
            });
            unions = grown.collect();
        }
        scopes.extend(unions.into_iter().map(Vec::from_iter));
    }
    scopes
}

/// Whether some row meets all of these rules.
pub fn satisfiable(model: &Model, rules: &[usize]) -> bool {
    assignments(model).any(|full| rules.iter().all(|&at| truth(&model.rules[at].expr, &full)))
}

/// Whether `size` rows can be picked so that each list holds one; `None` once `effort` is spent.
fn can_hit(lists: &[&Vec<usize>], size: usize, effort: &mut usize) -> Option<bool> {
    let Some(first) = lists.first() else {
        return Some(true);
    };
    for row in first.iter().filter(|_| size > 0) {
        *effort = effort.checked_sub(lists.len())?;
        let mut rest = lists.to_vec();
        rest.retain(|list| list.binary_search(row).is_err());
        if can_hit(&rest, size - 1, effort)? {
            return Some(true);
        }
    }
    Some(false)
}

fn positions(model: &Model, wanted: impl Fn(Role) -> bool) -> Vec<usize> {
    let all = 0..model.parameters.len();
    all.filter(|&at| wanted(model.parameters[at].role))
        .collect()
}

fn visible(model: &Model, full: &[u32]) -> Vec<u32> {
    let columns = positions(model, |role| role != Role::Hidden);
    columns.into_iter().map(|at| full[at]).collect()
}

fn subsets(items: &[usize], size: usize) -> Vec<Vec<usize>> {
    match (items.split_last(), size) {
        (_, 0) => vec![Vec::new()],
        (None, _) => Vec::new(),
        (Some((&last, rest)), _) => {
            let mut all = subsets(rest, size - 1);
            for subset in &mut all {
                subset.push(last);
            }
            all.extend(subsets(rest, size));
            all
        }
    }
}

/// Every way to give each parameter a value.
fn assignments(model: &Model) -> impl Iterator<Item = Vec<u32>> {
    let sizes = || model.parameters.iter().map(|it| it.values.len());
    (0..sizes().product()).map(move |mut number: usize| {
        let digits = sizes().map(|size| {
            let digit = number % size;
            number /= size;
            digit as u32
        });
        digits.collect()
    })
}

fn truth(expr: &Expr, full: &[u32]) -> bool {
    let true_ones = |parts: &[Expr]| parts.iter().filter(|part| truth(part, full)).count();
    match expr {
        Expr::Is(parameter, value) => full[*parameter] == *value,
        Expr::Not(inner) => !truth(inner, full),
        Expr::All(parts) => true_ones(parts) == parts.len(),
        Expr::Any(parts) => true_ones(parts) > 0,
        Expr::AtMost(most, parts) => true_ones(parts) <= *most,
        Expr::Iff(left, right) => truth(left, full) ^ !truth(right, full),
        Expr::Compare(comparison, left, right) => {
            let (Some(left), Some(right)) = (number(left, full), number(right, full)) else {
                return false;
            };
            let signs: &[i128] = match comparison {
                Comparison::Equal => &[0],
                Comparison::Unequal => &[-1, 1],
                Comparison::Less => &[-1],
                Comparison::LessOrEqual => &[-1, 0],
                Comparison::Greater => &[1],
                Comparison::GreaterOrEqual => &[0, 1],
            };
            signs.contains(&(left - right).signum())
        }
    }
}

fn number(term: &Term, full: &[u32]) -> Option<i128> {
    match term {
        Term::Number(number) => Some((*number).into()),
        Term::Lookup(parameter, numbers) => Some(numbers[full[*parameter] as usize].into()),
        Term::Apply(operation, left, right) => {
            let (left, right) = (number(left, full)?, number(right, full)?);
            let quotient = (right != 0).then(|| left.abs() / right.abs() * (left * right).signum());
            match operation {
                Arithmetic::Add => Some(left + right),
                Arithmetic::Subtract => Some(left - right),
                Arithmetic::Multiply => Some(left * right),
                Arithmetic::Divide => quotient,
                Arithmetic::Remainder => Some(left - quotient? * right),
            }
        }
    }
}

#[test]
fn four_switches_need_five_rows_for_their_pairs() {
    let model = Model {
        parameters: vec![fastca::model::Parameter::new("switch", ["off", "on"]); 4],
        ..Model::default()
    };
    let oracle = Oracle::new(&model, 2);
    assert_eq!(oracle.missing(&[]).len(), 24);
    assert_eq!(oracle.missing(&[vec![0, 1, 0, 1]]).len(), 18);
    assert_eq!(oracle.fits_in(4), Some(false));
    assert_eq!(oracle.fits_in(5), Some(true));
}
