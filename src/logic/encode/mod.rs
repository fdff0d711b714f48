//! From a model's rules to clauses.
//!
//! Column `p` of the formula is parameter `p`. Further columns are helpers: a row of the model is
//! valid exactly when some choice of them satisfies the clauses. A move has to mend helpers along
//! with real cells, so a condition gets one only where multiplying it out would be large.

mod compare;
mod table;
#[cfg(test)]
mod tests;

use std::ops::Range;

use rustc_hash::FxHashMap;

use super::formula::{Formula, Layout, Literal};
use crate::error::{Diagnostic, Result};
use crate::limits;
use crate::lists::Lists;
use crate::model::{Expr, Model};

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

/// Which helpers an encoding may have.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Helpers {
    None,
    /// Those for arithmetic follow from the parameters.
    Exact,
    /// Those for arithmetic may be mere bounds.
    Loose,
}

pub(crate) fn encode(model: &Model) -> Result<Encoding> {
    encode_with(model, Helpers::Loose)
}

/// Gives arithmetic only helpers that the parameters fix, on which a count can branch.
pub(crate) fn encode_for_counting(model: &Model) -> Result<Encoding> {
    encode_with(model, Helpers::Exact)
}

/// Multiplies every condition out. The rules must hold no arithmetic on two parameters.
pub(crate) fn encode_without_helpers(model: &Model) -> Result<Encoding> {
    encode_with(model, Helpers::None)
}

fn encode_with(model: &Model, helpers: Helpers) -> Result<Encoding> {
    let sizes = model
        .parameters
        .iter()
        .map(|parameter| parameter.values.len());
    let mut encoder = Encoder {
        layout: Layout::new(sizes),
        clauses: Lists::default(),
        shared: FxHashMap::default(),
        helpers,
    };
    limits::check_values(encoder.layout.values())?;
    let mut clauses_of_rule = Vec::with_capacity(model.rules.len());
    for rule in &model.rules {
        let start = encoder.clauses.len() as u32;
        encoder.shared.clear();
        let asserted = encoder.assert(&rule.expr);
        asserted.map_err(|excess| excess.in_words(helpers).at(rule.place.clone()))?;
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

/// What a model has too much of, with the figure so far.
enum TooLarge {
    Cases { count: usize, most: usize },
    Literals(usize),
    Values(usize),
}

type Sized<T> = std::result::Result<T, TooLarge>;

impl TooLarge {
    fn in_words(&self, helpers: Helpers) -> Diagnostic {
        let message = match *self {
            Self::Cases { count, most } => format!(
                "this rule's arithmetic has {count} or more cases to work out; the limit is {most}"
            ),
            Self::Literals(_) if helpers == Helpers::None => {
                return Diagnostic::new(format!(
                    "multiplied out, the rules up to this one have more than {MAX_FLAT_LITERALS} literals"
                ));
            }
            Self::Literals(literals) => format!(
                "the rules up to this one need {literals} or more literals as clauses; the limit is {}",
                limits::MAX_LITERALS
            ),
            Self::Values(values) => format!(
                "with their helpers, the rules up to this one need {values} or more values; the limit is {}",
                limits::MAX_VALUES
            ),
        };
        Diagnostic::new(message).help(
            "give the parameters in its arithmetic fewer values, such as the ends of their ranges and a few between",
        )
    }
}

struct Encoder {
    layout: Layout,
    clauses: Lists<Literal>,
    /// The sides of equivalences, by address and truth. Each is needed twice, so without this the
    /// work would double with every level of nesting.
    shared: FxHashMap<(*const Expr, bool), Cnf>,
    helpers: Helpers,
}

impl Encoder {
    fn assert(&mut self, expr: &Expr) -> Sized<()> {
        let cnf = self.cnf(expr, true)?;
        cnf.iter().for_each(|clause| self.clauses.push(clause));
        self.room_for(0)
    }

    fn emit(&mut self, clause: &mut Clause) {
        if self.layout.normalize(clause) {
            self.clauses.push(clause);
        }
    }

    fn room_for(&self, literals: usize) -> Sized<()> {
        let most = match self.helpers {
            Helpers::None => MAX_FLAT_LITERALS,
            Helpers::Exact | Helpers::Loose => limits::MAX_LITERALS,
        };
        match (
            self.clauses.total().saturating_add(literals),
            self.layout.values(),
        ) {
            (literals, _) if literals > most => Err(TooLarge::Literals(literals)),
            (_, values) if values > limits::MAX_VALUES => Err(TooLarge::Values(values)),
            _ => Ok(()),
        }
    }

    /// The literal that a condition has this truth, if it is about one value.
    fn literal(&self, expr: &Expr, truth: bool) -> Option<Literal> {
        match expr {
            Expr::Is(parameter, position) => {
                let literal = if truth { Literal::is } else { Literal::is_not };
                Some(literal(self.layout.value(*parameter, *position)))
            }
            Expr::Not(inner) => self.literal(inner, !truth),
            _ => None,
        }
    }

    fn single(&self, mut clause: Clause) -> Cnf {
        let binds = self.layout.normalize(&mut clause);
        if binds { vec![clause] } else { Vec::new() }
    }

    /// Clauses that can be satisfied exactly when `expr` has this truth.
    fn cnf(&mut self, expr: &Expr, truth: bool) -> Sized<Cnf> {
        match expr {
            Expr::Is(..) => Ok(self.single(Vec::from_iter(self.literal(expr, truth)))),
            Expr::Not(inner) => self.cnf(inner, !truth),
            Expr::All(parts) | Expr::Any(parts) if matches!(expr, Expr::All(_)) == truth => {
                let mut operands = Vec::with_capacity(parts.len());
                for part in parts {
                    operands.push(self.cnf(part, truth)?);
                }
                Ok(self.conjunction(operands))
            }
            Expr::All(parts) | Expr::Any(parts) => {
                let (mut literals, mut operands) = (Vec::new(), Vec::new());
                for part in parts {
                    match self.literal(part, truth) {
                        Some(literal) => literals.push(literal),
                        None => operands.push(self.cnf(part, truth)?),
                    }
                }
                if operands.is_empty() {
                    return Ok(self.single(literals));
                }
                operands.push(self.single(literals));
                self.disjunction(operands)
            }
            Expr::Iff(left, right) => self.equivalence(left, right, truth),
            Expr::AtMost(most, parts) if truth => self.at_most(*most, parts, true),
            Expr::AtMost(most, parts) => match parts.len().checked_sub(most.saturating_add(1)) {
                Some(most_false) => self.at_most(most_false, parts, false),
                None => Ok(vec![Vec::new()]),
            },
            Expr::Compare(comparison, left, right) => {
                self.compare(*comparison, [left, right], truth)
            }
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
        } else if self.helpers == Helpers::None {
            return self.room_for(cnf.iter().map(Vec::len).sum()).map(|()| cnf);
        }
        let column = self.layout.push(2);
        let off = self.layout.range(column).start;
        for mut clause in cnf {
            clause.push(Literal::is(off));
            self.emit(&mut clause);
        }
        self.room_for(0)?;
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
}
