//! Exact counting and sampling of valid configurations.
//!
//! A *configuration* gives a value to each of [`Model::columns`], such that some values of the
//! hidden parameters satisfy the rules and at most one value is invalid. The model is compiled to
//! a decision-DNNF circuit, on which a count or a draw takes one pass.
//!
//! ```
//! use fastca::count::{Answer, CountOptions, count};
//! use fastca::formats::models::{ReadOptions, parse_model};
//!
//! let source = fastca::Source::new("either.cnf", "p cnf 3 1\n1 2 0\n");
//! let model = parse_model(&source, &ReadOptions::default())?;
//! let answer = count(&model, &CountOptions::default(), &())?;
//! assert_eq!(answer, Answer::Exact(6.into()));
//! # Ok::<(), fastca::Error>(())
//! ```

mod cache;
mod circuit;
mod cnf;
mod compile;
mod components;
mod engine;
mod fraction;
mod guard;
mod memory;
mod order;
mod projection;
mod sampler;
mod simplify;
mod tally;
mod weights;

use std::time::{Duration, Instant};

pub use fraction::Fraction;
pub use guard::{Limit, Limits};
pub use num_bigint::{BigInt, BigUint};
pub(crate) use sampler::Sampler;
pub use weights::Weights;

use crate::budget::Observer;
use crate::error::{Diagnostic, Error, Result};
use crate::logic::Problem;
use crate::logic::encode::{Encoding, encode_for_counting};
use crate::logic::solver::Solver;
use crate::model::{Model, Parameter, Role};
use circuit::Circuit;
use cnf::{Cnf, Lit};
use guard::{Guard, Halt, Halting};

/// What to count, and when to give up.
#[derive(Clone, Debug, Default)]
pub struct CountOptions {
    /// A configuration counts as the product of the weights of its values.
    pub weights: Weights,
    /// When to give up.
    pub limits: Limits,
}

/// How a count ended.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Answer {
    /// The number of configurations, or the sum of their weights, which may be zero or less.
    Exact(Fraction),
    /// There is no configuration.
    Unsatisfiable,
    /// The count is not known.
    GaveUp(Limit),
}

/// A model with what its file says about counting it.
#[derive(Clone, Debug)]
pub struct Question {
    /// The model. What a projection leaves out is hidden.
    pub model: Model,
    /// The weights, if the file asks for a weighted count.
    pub weights: Option<Weights>,
    /// Whether the file asks for a projected count.
    pub projected: bool,
}

/// Counts the configurations of a model exactly.
///
/// # Errors
/// If the model or the weights are unsound or too large, or if `observer` cancels the count.
pub fn count(model: &Model, options: &CountOptions, observer: &dyn Observer) -> Result<Answer> {
    let guard = Guard::start(options.limits, observer);
    options.weights.validate(model)?;
    let clauses = encode_configurations(model)?;
    let total = compile(&clauses, &guard).and_then(|compiled| {
        let total = compiled.map(|compiled| options.weights.total(model, &compiled, &guard));
        total.transpose()
    });
    match total {
        Ok(Some(total)) => Ok(Answer::Exact(total)),
        Ok(None) => Ok(Answer::Unsatisfiable),
        Err(Halt::Limit(limit)) => Ok(Answer::GaveUp(limit)),
        Err(Halt::Cancelled) => Err(Error::Cancelled),
    }
}

/// Why a model has no configuration, as the error that other jobs give. `None` if it has one, or if
/// finding the rules that conflict takes longer than `patience`.
pub fn conflict(model: &Model, patience: Duration) -> Option<Error> {
    let start = Instant::now();
    let error = Problem::reduced(model, 1, &|| start.elapsed() > patience).err();
    error.filter(|error| matches!(error, Error::Unsatisfiable(_)))
}

/// A model as a circuit whose solutions match its configurations one to one.
struct Compiled {
    circuit: Circuit,
    /// For each parameter, the literal of each value. Empty for a hidden parameter.
    literals: Vec<Vec<Lit>>,
}

/// A model's rules as clauses, with the rule that at most one value is invalid.
struct Configurations {
    encoding: Encoding,
    /// For the first columns, whether they tell configurations apart. The others do not.
    counted: Vec<bool>,
    /// How many columns are the model's parameters.
    parameters: usize,
}

fn encode_configurations(model: &Model) -> Result<Configurations> {
    let mut whole = model.with_one_invalid_value_at_most();
    // A model with nothing to cover still has a count, which one more value does not change.
    if model.covered().next().is_none() {
        whole.to_mut().parameters.push(Parameter::new("", [""]));
    }
    whole.validate(Some(1))?;
    tally::add_tallies(&mut whole);
    let roles = whole.parameters.iter().map(|parameter| parameter.role);
    Ok(Configurations {
        encoding: encode_for_counting(&whole)?,
        counted: roles.map(|role| role != Role::Hidden).collect(),
        parameters: model.parameters.len(),
    })
}

/// `None` if the model has no configuration.
fn compile(clauses: &Configurations, guard: &Guard<'_>) -> Halting<Option<Compiled>> {
    guard.check(0)?;
    let formula = &clauses.encoding.formula;
    guard.observer.stage(crate::Stage::Rules);
    let satisfiable = Solver::new(formula, &|| guard.must_stop()).allows(&[], &[]);
    if !satisfiable.map_err(|_| guard.reason())? {
        return Ok(None);
    }
    guard.observer.stage(crate::Stage::Count);
    let mut cnf = Cnf::new(formula, &clauses.counted);
    cnf.literals.truncate(clauses.parameters);
    simplify::simplify(&mut cnf, guard)?;
    projection::count_defined_variables(&mut cnf, guard)?;
    cnf.split_long_clauses();
    Ok(Some(Compiled {
        circuit: compile::compile(&cnf, guard)?,
        literals: cnf.literals,
    }))
}

impl From<Limit> for Diagnostic {
    fn from(limit: Limit) -> Self {
        Self::new(format!("exact counting gave up at {limit}"))
    }
}
