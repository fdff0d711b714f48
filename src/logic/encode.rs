//! From a model's rules to clauses.
//!
//! Column `p` of the formula is parameter `p`. Further columns are helpers: a row of the model is
//! valid exactly when some choice of them satisfies the clauses. A move has to mend helpers along
//! with real cells, so a condition gets one only where multiplying it out would be large.

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::formula::{Formula, Layout, Literal};
use crate::error::{Diagnostic, Result};
use crate::limits;
use crate::lists::Lists;
use crate::model::{Arithmetic, Comparison, Expr, Model, Term};

/// The most clauses that multiplying out a disjunction may give.
const MAX_PRODUCT: usize = 1024;
/// The most clauses of an "at most one" that are written as plain pairs.
const MAX_PAIRS: usize = 50_000;
/// The most literals of a model that is multiplied out with no helpers.
const MAX_FLAT_LITERALS: usize = 5_000_000;

type Clause = Vec<Literal>;
/// A conjunction of clauses in normal form.
type Cnf = Vec<Clause>;

/// A model as a formula.
pub(crate) struct Encoding {
    pub formula: Formula,
    /// For each rule, the positions of its clauses.
    pub clauses_of_rule: Vec<Range<u32>>,
}

pub(crate) fn encode(model: &Model) -> Result<Encoding> {
    encode_with(model, true)
}

/// Multiplies every condition out. The rules must hold no arithmetic on two parameters.
pub(crate) fn encode_without_helpers(model: &Model) -> Result<Encoding> {
    encode_with(model, false)
}

fn encode_with(model: &Model, uses_helpers: bool) -> Result<Encoding> {
    let sizes = model
        .parameters
        .iter()
        .map(|parameter| parameter.values.len());
    let mut encoder = Encoder {
        layout: Layout::new(sizes),
        clauses: Lists::default(),
        shared: FxHashMap::default(),
        uses_helpers,
    };
    limits::check_values(encoder.layout.values())?;
    let mut clauses_of_rule = Vec::with_capacity(model.rules.len());
    for rule in &model.rules {
        let start = encoder.clauses.len() as u32;
        encoder.shared.clear();
        encoder.assert(&rule.expr).map_err(|TooLarge| {
            if !uses_helpers {
                let message = format!(
                    "multiplied out, the rules up to this one have more than {MAX_FLAT_LITERALS} literals"
                );
                return Diagnostic::new(message).at(rule.place.clone());
            }
            Diagnostic::new(format!(
                "the rules up to this one need more than {} literals or {} values as clauses",
                limits::MAX_LITERALS,
                limits::MAX_VALUES
            ))
            .at(rule.place.clone())
            .help("give the parameters in its arithmetic fewer values")
        })?;
        clauses_of_rule.push(start..encoder.clauses.len() as u32);
    }
    let Encoder {
        layout, clauses, ..
    } = encoder;
    Ok(Encoding {
        formula: Formula { layout, clauses },
        clauses_of_rule,
    })
}

struct TooLarge;
type Sized<T> = std::result::Result<T, TooLarge>;

/// A term as a function of at most one column. `None` stands for division by zero.
struct Table {
    column: Option<u32>,
    numbers: Vec<Option<i64>>,
}

impl Table {
    fn at(&self, position: usize) -> Option<i64> {
        self.numbers[if self.column.is_some() { position } else { 0 }]
    }

    /// Whether the two tables depend on different columns.
    fn crosses(&self, other: &Self) -> bool {
        self.column
            .zip(other.column)
            .is_some_and(|(ours, theirs)| ours != theirs)
    }
}

struct Encoder {
    layout: Layout,
    clauses: Lists<Literal>,
    /// The sides of equivalences, by address and truth. Each is needed twice, so without this the
    /// work would double with every level of nesting.
    shared: FxHashMap<(*const Expr, bool), Cnf>,
    uses_helpers: bool,
}

impl Encoder {
    fn assert(&mut self, expr: &Expr) -> Sized<()> {
        let cnf = self.cnf(expr, true)?;
        cnf.into_iter().try_for_each(|clause| self.emit(clause))
    }

    fn emit(&mut self, mut clause: Clause) -> Sized<()> {
        if self.layout.normalize(&mut clause) {
            self.clauses.push(&clause);
        }
        self.room_for(0)
    }

    fn room_for(&self, literals: usize) -> Sized<()> {
        let most = if self.uses_helpers {
            limits::MAX_LITERALS
        } else {
            MAX_FLAT_LITERALS
        };
        let fits = self.clauses.total().saturating_add(literals) <= most
            && self.layout.values() <= limits::MAX_VALUES;
        if fits { Ok(()) } else { Err(TooLarge) }
    }

    fn single(&self, mut clause: Clause) -> Cnf {
        let binds = self.layout.normalize(&mut clause);
        if binds { vec![clause] } else { Vec::new() }
    }

    /// Clauses that can be satisfied exactly when `expr` has this truth.
    fn cnf(&mut self, expr: &Expr, truth: bool) -> Sized<Cnf> {
        match expr {
            Expr::Is(parameter, position) => {
                let value = self.layout.value(*parameter, *position);
                let literal = if truth { Literal::is } else { Literal::is_not };
                Ok(self.single(vec![literal(value)]))
            }
            Expr::Not(inner) => self.cnf(inner, !truth),
            Expr::All(parts) | Expr::Any(parts) => {
                let mut operands = Vec::with_capacity(parts.len());
                for part in parts {
                    operands.push(self.cnf(part, truth)?);
                }
                if matches!(expr, Expr::All(_)) == truth {
                    Ok(self.conjunction(operands))
                } else {
                    self.disjunction(operands)
                }
            }
            Expr::Iff(left, right) => self.equivalence(left, right, truth),
            Expr::AtMost(most, parts) if truth => self.at_most(*most, parts, true),
            Expr::AtMost(most, parts) => match parts.len().checked_sub(most.saturating_add(1)) {
                Some(most_false) => self.at_most(most_false, parts, false),
                None => Ok(vec![Vec::new()]),
            },
            Expr::Compare(comparison, left, right) => self.compare(*comparison, left, right, truth),
        }
    }

    fn equivalence(&mut self, left: &Expr, right: &Expr, truth: bool) -> Sized<Cnf> {
        let mut halves = Vec::new();
        for side in [false, true] {
            let operands = vec![
                self.shared_cnf(left, side)?,
                self.shared_cnf(right, side != truth)?,
            ];
            halves.push(self.disjunction(operands)?);
        }
        Ok(self.conjunction(halves))
    }

    fn shared_cnf(&mut self, expr: &Expr, truth: bool) -> Sized<Cnf> {
        let key = (std::ptr::from_ref(expr), truth);
        if let Some(known) = self.shared.get(&key) {
            return Ok(known.clone());
        }
        let cnf = self.cnf(expr, truth)?;
        let cnf = self.within(MAX_PRODUCT / 4, cnf)?;
        self.shared.insert(key, cnf.clone());
        Ok(cnf)
    }

    fn conjunction(&self, operands: Vec<Cnf>) -> Cnf {
        self.without_subsumed(operands.into_iter().flatten().collect())
    }

    fn disjunction(&mut self, operands: Vec<Cnf>) -> Sized<Cnf> {
        if operands.iter().any(Vec::is_empty) {
            return Ok(Vec::new());
        }
        let (singles, others): (Vec<_>, Vec<_>) =
            operands.into_iter().partition(|cnf| cnf.len() == 1);
        let mut product = self.single(singles.into_iter().flatten().flatten().collect());
        for mut factor in others {
            if product.len() > 1 && product.len() * factor.len() > MAX_PRODUCT {
                if product.len() > factor.len() {
                    std::mem::swap(&mut product, &mut factor);
                }
                factor = self.within(1, factor)?;
            }
            let literals = |cnf: &Cnf| cnf.iter().map(Vec::len).sum::<usize>();
            self.room_for(literals(&product) * factor.len() + literals(&factor) * product.len())?;
            let joined = product
                .iter()
                .flat_map(|left| factor.iter().map(move |right| [&left[..], right].concat()))
                .flat_map(|clause| self.single(clause));
            product = self.without_subsumed(joined.collect());
        }
        Ok(product)
    }

    /// Replaces more than `most` clauses by a new two-valued column that implies them.
    fn within(&mut self, most: usize, cnf: Cnf) -> Sized<Cnf> {
        if cnf.len() <= most {
            return Ok(cnf);
        } else if !self.uses_helpers {
            return self.room_for(cnf.iter().map(Vec::len).sum()).map(|()| cnf);
        }
        let column = self.layout.push(2);
        let off = self.layout.range(column).start;
        for mut clause in cnf {
            clause.push(Literal::is(off));
            self.emit(clause)?;
        }
        Ok(vec![vec![Literal::is(off + 1)]])
    }

    fn without_subsumed(&self, mut cnf: Cnf) -> Cnf {
        if cnf.len() < 2 || cnf.len() > MAX_PRODUCT {
            return cnf;
        }
        cnf.sort_by_key(Vec::len);
        let mut kept: Vec<(u64, Clause)> = Vec::new();
        for clause in cnf {
            let columns = clause
                .iter()
                .map(|literal| self.layout.column(literal.value()));
            let signature = columns.fold(0u64, |bits, column| bits | 1 << (column % 64));
            let subsumes = |(bits, shorter): &(u64, Clause)| {
                bits & !signature == 0
                    && shorter
                        .iter()
                        .all(|literal| clause.binary_search(literal).is_ok())
            };
            if !kept.iter().any(subsumes) {
                kept.push((signature, clause));
            }
        }
        kept.into_iter().map(|(_, clause)| clause).collect()
    }

    /// At most `most` of the parts have this truth.
    fn at_most(&mut self, most: usize, parts: &[Expr], truth: bool) -> Sized<Cnf> {
        if most >= parts.len() {
            return Ok(Vec::new());
        }
        let largest = if most == 1 {
            MAX_PAIRS
        } else {
            MAX_PRODUCT / 4
        };
        // `so_far[n]` says that at most `n` of the parts seen so far count.
        let mut so_far = vec![Cnf::new(); most + 1];
        for (seen, part) in parts.iter().enumerate() {
            let not_counted = self.cnf(part, !truth)?;
            let not_counted = self.within(1, not_counted)?;
            let to_come = parts.len() - seen - 1;
            for count in (most.saturating_sub(to_come)..=most.min(seen)).rev() {
                let fewer = match count {
                    0 => vec![Vec::new()],
                    _ => so_far[count - 1].clone(),
                };
                let mut cnf = std::mem::take(&mut so_far[count]);
                cnf.extend(self.disjunction(vec![not_counted.clone(), fewer])?);
                let allowed = if count == most {
                    largest
                } else {
                    MAX_PRODUCT / 4
                };
                so_far[count] = self.within(allowed, cnf)?;
            }
        }
        Ok(so_far.swap_remove(most))
    }

    fn compare(
        &mut self,
        comparison: Comparison,
        left: &Term,
        right: &Term,
        truth: bool,
    ) -> Sized<Cnf> {
        let (left, right) = (self.table(left)?, self.table(right)?);
        let wanted = |left: Option<i64>, right: Option<i64>| {
            left.zip(right)
                .is_some_and(|(left, right)| comparison.holds(&left, &right))
                == truth
        };
        if left.crosses(&right) {
            self.room_for(left.numbers.len() * right.numbers.len())?;
            let cases = self.values(&left).zip(&left.numbers);
            let clauses = cases.flat_map(|(value, &number)| {
                let partners = self.values(&right).zip(&right.numbers);
                let fitting = partners.filter(|&(_, &other)| wanted(number, other));
                let literals = fitting.map(|(partner, _)| Literal::is(partner));
                self.single(literals.chain([Literal::is_not(value)]).collect())
            });
            return Ok(clauses.collect());
        }
        let Some(column) = left.column.or(right.column) else {
            let holds = wanted(left.at(0), right.at(0));
            return Ok(if holds { Vec::new() } else { vec![Vec::new()] });
        };
        let values = self.layout.range(column).enumerate();
        let fitting = values.filter(|&(position, _)| wanted(left.at(position), right.at(position)));
        Ok(self.single(fitting.map(|(_, value)| Literal::is(value)).collect()))
    }

    fn values(&self, table: &Table) -> Range<u32> {
        table
            .column
            .map_or(0..0, |column| self.layout.range(column))
    }

    fn table(&mut self, term: &Term) -> Sized<Table> {
        match term {
            Term::Number(number) => Ok(Table {
                column: None,
                numbers: vec![Some(*number)],
            }),
            Term::Lookup(parameter, numbers) => Ok(Table {
                column: Some(*parameter as u32),
                numbers: numbers.iter().copied().map(Some).collect(),
            }),
            Term::Apply(operation, left, right) => {
                let (left, right) = (self.table(left)?, self.table(right)?);
                self.apply(*operation, &left, &right)
            }
        }
    }

    /// Arithmetic on two columns gets a helper column that holds its result.
    fn apply(&mut self, operation: Arithmetic, left: &Table, right: &Table) -> Sized<Table> {
        let result = |left: Option<i64>, right: Option<i64>| operation.apply(left?, right?);
        if !left.crosses(right) {
            let positions = 0..left.numbers.len().max(right.numbers.len());
            return Ok(Table {
                column: left.column.or(right.column),
                numbers: positions
                    .map(|at| result(left.at(at), right.at(at)))
                    .collect(),
            });
        }
        self.room_for(3 * left.numbers.len() * right.numbers.len())?;
        let results = left
            .numbers
            .iter()
            .flat_map(|&a| right.numbers.iter().map(move |&b| result(a, b)));
        let mut numbers: Vec<_> = results.collect();
        numbers.sort_unstable();
        numbers.dedup();
        let column = self.layout.push(numbers.len());
        for (first, &a) in self.values(left).zip(&left.numbers) {
            for (second, &b) in self.values(right).zip(&right.numbers) {
                let position = numbers.partition_point(|&number| number < result(a, b));
                let outcome = self.layout.value(column as usize, position as u32);
                self.emit(vec![
                    Literal::is_not(first),
                    Literal::is_not(second),
                    Literal::is(outcome),
                ])?;
            }
        }
        Ok(Table {
            column: Some(column),
            numbers,
        })
    }
}
