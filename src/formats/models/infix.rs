//! Operator precedence by the shunting-yard method, which needs no recursion.

use super::words::Text;
use crate::error::Result;

/// What the operators of a constraint language mean. All prefix operators bind tighter than the
/// infix ones.
pub trait Language<'a> {
    /// What an operand or an operation comes to.
    type Value;
    /// An operator between two operands.
    type Operator: Copy;

    /// Whether infix operators of one level group to the right.
    const GROUPS_RIGHT: bool = false;

    /// The higher, the tighter.
    fn precedence(operator: Self::Operator) -> u8;

    /// Applies the prefix operator written at `at`.
    fn prefix(&self, at: Text<'a>, operand: Self::Value) -> Result<Self::Value>;

    /// Applies the infix operator written at `at`.
    fn infix(
        &self,
        operator: Self::Operator,
        at: Text<'a>,
        left: Self::Value,
        right: Self::Value,
    ) -> Result<Self::Value>;
}

/// The part that a token plays.
pub enum Part<Value, Operator> {
    Operand(Value),
    Prefix,
    Infix(Operator),
    Open,
    Close,
}

/// Takes the tokens of one expression in turn.
pub struct Evaluator<'a, 'l, L: Language<'a>> {
    language: &'l L,
    waiting: Vec<(Waiting<'a, L>, Text<'a>)>,
    /// The operand just completed; none while one is expected.
    current: Option<L::Value>,
}

enum Waiting<'a, L: Language<'a>> {
    Open,
    Prefix,
    Infix(L::Value, L::Operator),
}

impl<'a, 'l, L: Language<'a>> Evaluator<'a, 'l, L> {
    pub fn new(language: &'l L) -> Self {
        Self {
            language,
            waiting: Vec::new(),
            current: None,
        }
    }

    /// Whether an operand must come next, so that a `-` would be a sign.
    pub fn expects_operand(&self) -> bool {
        self.current.is_none()
    }

    pub fn push(&mut self, part: Part<L::Value, L::Operator>, at: Text<'a>) -> Result<()> {
        match (self.current.take(), part) {
            (None, Part::Operand(value)) => self.current = Some(value),
            (None, Part::Prefix) => self.waiting.push((Waiting::Prefix, at)),
            (None, Part::Open) => self.waiting.push((Waiting::Open, at)),
            (None, _) => return at.fail(format!("expected a name or value, found {at}")),
            (Some(value), Part::Infix(operator)) => {
                let left =
                    self.reduce(value, L::precedence(operator) + u8::from(L::GROUPS_RIGHT))?;
                self.waiting.push((Waiting::Infix(left, operator), at));
            }
            (Some(value), Part::Close) => {
                self.current = Some(self.reduce(value, 0)?);
                if self.waiting.pop().is_none() {
                    return at.fail("this `)` closes nothing");
                }
            }
            (Some(_), _) => return at.fail(format!("expected an operator before {at}")),
        }
        Ok(())
    }

    /// The value of the expression, which ends with the text `last`.
    pub fn finish(mut self, last: Text<'a>) -> Result<L::Value> {
        let Some(value) = self.current.take() else {
            return last.fail(format!("the constraint breaks off after {last}"));
        };
        let value = self.reduce(value, 0)?;
        match self.waiting.pop() {
            Some((_, open)) => open.fail("this `(` is never closed"),
            None => Ok(value),
        }
    }

    /// Applies the waiting operators that bind at least this tightly, back to the last `(`.
    fn reduce(&mut self, mut value: L::Value, precedence: u8) -> Result<L::Value> {
        while let Some((waiting, at)) = self.waiting.pop() {
            value = match waiting {
                Waiting::Prefix => self.language.prefix(at, value)?,
                Waiting::Infix(left, operator) if L::precedence(operator) >= precedence => {
                    self.language.infix(operator, at, left, value)?
                }
                looser => {
                    self.waiting.push((looser, at));
                    break;
                }
            };
        }
        Ok(value)
    }
}
