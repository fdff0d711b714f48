//! Rules on how many conditions hold, rewritten so that they are quick to count.
//!
//! The encoder multiplies such a rule out and leaves its helpers free where it can, which suits a
//! search. A count wants the opposite: a running tally, which the conditions fix and which is all
//! that the later conditions need to know of the earlier ones.

use std::borrow::Cow;

use crate::limits::MAX_VALUES;
use crate::model::{Expr, Model, Parameter, Role, Rule};

/// The most conditions that need no tally.
const FEW: usize = 8;
/// The same for "at most one", whose pairs propagate at once.
const FEW_ALTERNATIVES: usize = 64;

/// Gives each large [`Expr::AtMost`] of a sound model a tally. Its cells are new parameters, which
/// are hidden only if they depend on a hidden one. Old parameters and rules keep their positions.
pub(super) fn add_tallies(model: &mut Cow<'_, Model>) {
    let values: usize = model.parameters.iter().map(|it| it.values.len()).sum();
    // A cell has two values, and half the room is left to the encoder's helpers.
    let mut room = MAX_VALUES.saturating_sub(values) / 4;
    for position in 0..model.rules.len() {
        if !needs_tally(&model.rules[position].expr) {
            continue;
        }
        let model = model.to_mut();
        let mut expr = std::mem::replace(&mut model.rules[position].expr, Expr::constant(true));
        rewrite(&mut expr, model, &mut room);
        model.rules[position].expr = expr;
    }
}

fn is_large(most: usize, parts: &[Expr]) -> bool {
    let few = if most == 1 { FEW_ALTERNATIVES } else { FEW };
    (1..parts.len().saturating_sub(1)).contains(&most) && parts.len() > few
}

fn needs_tally(expr: &Expr) -> bool {
    match expr {
        Expr::Is(..) | Expr::Compare(..) => false,
        Expr::Not(inner) => needs_tally(inner),
        Expr::All(parts) | Expr::Any(parts) => parts.iter().any(needs_tally),
        Expr::Iff(left, right) => needs_tally(left) || needs_tally(right),
        Expr::AtMost(most, parts) => is_large(*most, parts) || parts.iter().any(needs_tally),
    }
}

/// Adds at most `room` cells.
fn rewrite(expr: &mut Expr, model: &mut Model, room: &mut usize) {
    match expr {
        Expr::Is(..) | Expr::Compare(..) => {}
        Expr::Not(inner) => rewrite(inner, model, room),
        Expr::Iff(left, right) => [left, right]
            .into_iter()
            .for_each(|it| rewrite(it, model, room)),
        Expr::All(parts) | Expr::Any(parts) | Expr::AtMost(_, parts) => {
            parts.iter_mut().for_each(|part| rewrite(part, model, room));
        }
    }
    if let Expr::AtMost(most, parts) = expr
        && is_large(*most, parts)
    {
        let cells = (*most + 1) * (parts.len() - *most) + parts.len();
        if cells <= *room {
            *room -= cells;
            *expr = !more_than(*most, std::mem::take(parts), model);
        }
    }
}

fn more_than(most: usize, parts: Vec<Expr>, model: &mut Model) -> Expr {
    let total = parts.len();
    // `reached[n]` says that at least `n` of the parts seen so far hold.
    let mut reached = vec![Expr::constant(false); most + 2];
    reached[0] = Expr::constant(true);
    for (seen, part) in parts.into_iter().enumerate() {
        let part = define(part, model);
        let to_come = total - seen - 1;
        for count in ((most + 1).saturating_sub(to_come).max(1)..=most.min(seen) + 1).rev() {
            let just_now = Expr::All(vec![reached[count - 1].clone(), part.clone()]);
            reached[count] = define(Expr::Any(vec![reached[count].clone(), just_now]), model);
        }
    }
    reached.swap_remove(most + 1)
}

/// A condition on one parameter that holds exactly when `expr` does.
fn define(expr: Expr, model: &mut Model) -> Expr {
    if matches!(expr, Expr::Is(..)) {
        return expr;
    }
    let mut cell = Parameter::new("", ["0", "1"]);
    if expr.mentions(&|parameter| model.parameters[parameter].role == Role::Hidden) {
        cell.role = Role::Hidden;
    }
    let holds = Expr::Is(model.parameters.len(), 1);
    model.parameters.push(cell);
    model.rules.push(Rule {
        expr: Expr::Iff(Box::new(holds.clone()), Box::new(expr)),
        place: None,
    });
    holds
}
