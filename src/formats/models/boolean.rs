//! The operators on conditions, for languages whose operands are whole conditions.

use super::condition::{Condition, Junction};
use super::infix::Language;
use super::words::Text;
use crate::error::Result;

/// Loosest first.
#[derive(Clone, Copy)]
pub enum Connective {
    Iff,
    Implies,
    Or,
    And,
}

/// Its one prefix operator is negation.
pub struct Boolean;

impl<'a> Language<'a> for Boolean {
    type Value = Condition;
    type Operator = Connective;

    fn precedence(operator: Connective) -> u8 {
        operator as u8
    }

    fn prefix(&self, at: Text<'a>, operand: Condition) -> Result<Condition> {
        (!operand).checked(at)
    }

    fn infix(
        &self,
        operator: Connective,
        at: Text<'a>,
        left: Condition,
        right: Condition,
    ) -> Result<Condition> {
        let condition = match operator {
            Connective::Iff => left.iff(right),
            Connective::Implies => left.implies(right),
            Connective::Or => left.join(Junction::Any, right),
            Connective::And => left.join(Junction::All, right),
        };
        condition.checked(at)
    }
}
