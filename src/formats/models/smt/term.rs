//! What the operators of `QF_BV` come to.
//!
//! A term over at most one feature is kept as the table of its values. Most assertions in Baital's
//! files only tie a feature to its own bits or bound it by its size, and so vanish.

use std::rc::Rc;
use std::sync::Arc;

use crate::error::Result;
use crate::formats::models::boolean::{Boolean, Connective};
use crate::formats::models::condition::Condition;
use crate::formats::models::infix::Language;
use crate::formats::models::limits::{Expansion, MOST_LISTED};
use crate::formats::models::number::Number;
use crate::formats::models::ranking::Ranking;
use crate::formats::models::words::Text;
use crate::model::{Arithmetic, Comparison};

/// The widest vector, so that sums fit in 64 bits.
pub const MAX_WIDTH: u32 = 62;
/// The width that stands for the sort `Bool`.
pub const BOOL: u32 = 0;

pub enum Term {
    Table(Table),
    Condition(Condition),
    Vector(Number, u32),
}

#[derive(Clone)]
pub struct Table {
    /// None for a constant.
    pub parameter: Option<usize>,
    /// By the position of the parameter's value.
    pub numbers: Arc<[i64]>,
    pub width: u32,
    /// Set for a feature of many values, where a new table for each comparison would be slow.
    ranking: Option<Rc<Ranking>>,
}

#[derive(Clone, Copy)]
enum Operator {
    Connect(Connective),
    Compare(Comparison),
    Add,
    Mask,
}

impl Table {
    pub fn constant(number: i64, width: u32) -> Self {
        Self {
            parameter: None,
            numbers: [number].into(),
            width,
            ranking: None,
        }
    }

    /// A feature itself.
    pub fn positions(parameter: usize, count: usize, width: u32) -> Self {
        let numbers: Arc<[i64]> = (0..count as i64).collect();
        let ranking = || Rc::new(Ranking::of_numbers(parameter, Arc::clone(&numbers)));
        Self {
            parameter: Some(parameter),
            ranking: (count > MOST_LISTED).then(ranking),
            numbers,
            width,
        }
    }

    pub fn map(&self, width: u32, change: impl Fn(i64) -> i64) -> Self {
        Self {
            parameter: self.parameter,
            numbers: self.numbers.iter().copied().map(change).collect(),
            width,
            ranking: None,
        }
    }

    /// The comparison of a feature of many values with a constant; none for other operands.
    fn compare_ranked(&self, comparison: Comparison, other: &Self) -> Option<Term> {
        let ranking = self.ranking.as_ref()?;
        let bound = other.parameter.is_none().then(|| other.numbers[0])?;
        let condition = ranking.compare(comparison, |value| (value as i64).cmp(&bound));
        Some(match condition.truth() {
            Some(truth) => Term::Table(Self::constant(truth.into(), BOOL)),
            None => Term::Condition(condition),
        })
    }

    /// None if the two depend on different parameters.
    fn combine(&self, operator: Operator, other: &Self) -> Option<Self> {
        let parameter = self.parameter.or(other.parameter);
        if other.parameter.is_some() && other.parameter != parameter {
            return None;
        }
        let length = self.numbers.len().max(other.numbers.len());
        let pairs = self
            .numbers
            .iter()
            .cycle()
            .zip(other.numbers.iter().cycle());
        let numbers = pairs.take(length).map(|(&left, &right)| match operator {
            Operator::Connect(Connective::And) | Operator::Mask => left & right,
            Operator::Connect(Connective::Or) => left | right,
            Operator::Connect(Connective::Implies) => (left <= right).into(),
            Operator::Connect(Connective::Iff) => (left == right).into(),
            Operator::Compare(comparison) => comparison.holds(&left, &right).into(),
            Operator::Add => (left + right) % (1 << self.width),
        });
        let is_vector = matches!(operator, Operator::Add | Operator::Mask);
        Some(Self {
            parameter,
            numbers: numbers.collect(),
            width: if is_vector { self.width } else { BOOL },
            ranking: None,
        })
    }
}

impl Term {
    fn width(&self) -> u32 {
        match self {
            Self::Table(Table { width, .. }) | Self::Vector(_, width) => *width,
            Self::Condition(_) => BOOL,
        }
    }

    /// How many numbers it holds.
    pub fn size(&self) -> usize {
        match self {
            Self::Table(table) => table.numbers.len(),
            _ => 1,
        }
    }

    pub fn is_always_true(&self) -> bool {
        matches!(self, Self::Table(table) if table.width == BOOL && !table.numbers.contains(&0))
    }

    pub fn into_condition(self, at: Text<'_>) -> Result<Condition> {
        match self {
            Self::Condition(condition) => Ok(condition),
            Self::Table(table) if table.width == BOOL => {
                let holds = |value: usize| table.numbers[value] == 1;
                Ok(match table.parameter {
                    Some(parameter) => Condition::select(parameter, table.numbers.len(), holds),
                    None => Condition::constant(holds(0)),
                })
            }
            _ => at.fail(format!("{at} needs a Boolean, not a bit vector")),
        }
    }

    fn into_number(self, at: Text<'_>) -> Result<Number> {
        match self {
            Self::Vector(number, _) => Ok(number),
            Self::Table(table) if table.width != BOOL => Ok(match table.parameter {
                Some(parameter) => Number::lookup(parameter, table.numbers),
                None => Number::constant(table.numbers[0]),
            }),
            _ => at.fail(format!("{at} needs a bit vector, not a Boolean")),
        }
    }

    /// The same vector with more leading zeros.
    pub fn extended(self, bits: usize, at: Text<'_>) -> Result<Self> {
        let width = bits.saturating_add(self.width() as usize);
        if width > MAX_WIDTH as usize {
            return at.fail(format!("a bit vector may have at most {MAX_WIDTH} bits"));
        }
        let width = width as u32;
        match self {
            Self::Table(table) if table.width != BOOL => Ok(Self::Table(Table { width, ..table })),
            other => Ok(Self::Vector(other.into_number(at)?, width)),
        }
    }

    /// Applies the function called `name`.
    pub fn apply(name: Text<'_>, mut arguments: Vec<Self>, expansion: &Expansion) -> Result<Self> {
        let (operator, is_chain) = match &*name {
            "not" if arguments.len() == 1 => {
                arguments.push(Self::Table(Table::constant(0, BOOL)));
                (Operator::Connect(Connective::Implies), false)
            }
            "not" => return name.fail("`not` takes one argument"),
            "and" => (Operator::Connect(Connective::And), true),
            "or" => (Operator::Connect(Connective::Or), true),
            "=>" => (Operator::Connect(Connective::Implies), false),
            "=" => (Operator::Compare(Comparison::Equal), false),
            "distinct" => (Operator::Compare(Comparison::Unequal), false),
            "bvult" => (Operator::Compare(Comparison::Less), false),
            "bvule" => (Operator::Compare(Comparison::LessOrEqual), false),
            "bvugt" => (Operator::Compare(Comparison::Greater), false),
            "bvuge" => (Operator::Compare(Comparison::GreaterOrEqual), false),
            "bvadd" => (Operator::Add, true),
            "bvand" => (Operator::Mask, true),
            _ => {
                return name.advise(
                    format!("{name} is outside the part of QF_BV that is read"),
                    "that has not, and, or, =>, =, distinct, bvult, bvule, bvugt, bvuge, bvadd, bvand and zero_extend",
                );
            }
        };
        let fits = is_chain || arguments.len() == 2;
        let mut arguments = arguments.into_iter();
        match arguments.next().filter(|_| fits) {
            Some(first) => arguments.try_fold(first, |left, right| {
                left.join(operator, name, right, expansion)
            }),
            None => name.fail(format!("{name} takes two arguments")),
        }
    }

    fn join(
        self,
        operator: Operator,
        at: Text<'_>,
        right: Self,
        expansion: &Expansion,
    ) -> Result<Self> {
        let width = self.width();
        let suits = match operator {
            Operator::Connect(_) => width == BOOL,
            Operator::Compare(Comparison::Equal | Comparison::Unequal) => true,
            _ => width != BOOL,
        };
        if !suits || width != right.width() {
            return at.fail(format!(
                "the arguments of {at} are of the wrong sort or width"
            ));
        }
        if let (Self::Table(left), Operator::Compare(comparison), Self::Table(right)) =
            (&self, operator, &right)
            && let Some(term) = left.compare_ranked(comparison, right)
        {
            return Ok(term);
        }
        expansion.add(self.size().max(right.size()), at)?;
        if let (Self::Table(left), Self::Table(right)) = (&self, &right)
            && let Some(table) = left.combine(operator, right)
        {
            return Ok(Self::Table(table));
        }
        let condition = match operator {
            _ if &*at == "not" => !self.into_condition(at)?,
            Operator::Connect(connective) => {
                let left = self.into_condition(at)?;
                Boolean.infix(connective, at, left, right.into_condition(at)?)?
            }
            Operator::Compare(comparison) if width == BOOL => {
                let agree = self.into_condition(at)?.iff(right.into_condition(at)?);
                agree.negated_if(comparison == Comparison::Unequal)
            }
            Operator::Compare(comparison) => {
                (self.into_number(at)?).compare(comparison, right.into_number(at)?)
            }
            Operator::Add => {
                let left = self.into_number(at)?;
                let sum = left.apply(Arithmetic::Add, right.into_number(at)?, at)?;
                let wrapped = sum.apply(Arithmetic::Remainder, Number::constant(1 << width), at)?;
                return Ok(Self::Vector(wrapped, width));
            }
            Operator::Mask => return at.fail("`bvand` is read only within one feature"),
        };
        condition.checked(at).map(Self::Condition)
    }
}
