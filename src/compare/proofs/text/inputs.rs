//! A constant that is stored into a field of a fresh input is one more way to assume something.

use rustc_hash::FxHashSet;

use super::steps::{Local, Start, StepKind, Unfolded};
use crate::model::expression::{Expression, Operator};

/// Turns such stores into assumptions. Storing a free value there changes nothing.
pub fn assume_stored_constants(unfolded: &mut Unfolded<'_>) {
    let (mut passed_on, mut mentioned) = (FxHashSet::default(), FxHashSet::default());
    for step in &mut unfolded.steps {
        let locals = &unfolded.locals;
        let is_untouched = |place: &Expression| {
            !mentioned.contains(place)
                && fresh_owner(place, locals).is_some_and(|owner| !passed_on.contains(&owner))
        };
        let store = match step.expression.operation() {
            Some((Operator::Assign, [place, value])) if is_untouched(place) => {
                Some((place.clone(), value.clone()))
            }
            _ => None,
        };
        let first_value = match (step.kind, &step.expression) {
            (StepKind::Declaration, Expression::Variable(local)) => locals[*local].value(),
            _ => None,
        };
        for part in
            step.expression.parts().chain(first_value.into_iter().flat_map(Expression::parts))
        {
            match part.operation() {
                Some((Operator::Member, _)) => drop(mentioned.insert(part.clone())),
                Some((Operator::Call | Operator::Assign, operands)) => {
                    passed_on.extend(
                        operands.iter().filter_map(|operand| whole_variable(operand, locals)),
                    );
                }
                _ => {}
            }
        }
        match store {
            Some((place, value)) if value.constant().is_some() => {
                (step.kind, step.expression) =
                    (StepKind::Assumption, Operator::Equal.of([place, value]));
            }
            Some((_, Expression::Variable(value))) if locals[value].is_anonymous_input() => {
                (step.kind, step.expression) = (StepKind::Assumption, Expression::Number(1));
            }
            _ => {}
        }
    }
}

/// The variable whose field `place` is, if the verifier chose what that holds.
fn fresh_owner(place: &Expression, locals: &[Local<'_>]) -> Option<usize> {
    let (Operator::Member, [object, _]) = place.operation()? else { return None };
    let owner = whole_variable(object, locals);
    let is_fresh = |owner: &usize| match locals[*owner]
        .value()
        .map(without_casts)
        .and_then(Expression::operation)
    {
        Some((Operator::Call, [Expression::Name(function), ..])) => function == "malloc",
        _ => locals[*owner].start == Start::Free,
    };
    owner.filter(is_fresh).or_else(|| fresh_owner(object, locals))
}

/// The variable that an expression is, points to or lies behind, past any copies of it.
fn whole_variable(expression: &Expression, locals: &[Local<'_>]) -> Option<usize> {
    let (mut rest, mut found) = (expression, None);
    loop {
        rest = match without_casts(rest) {
            Expression::Operation(Operator::Address | Operator::Dereference, operands) => {
                operands.first()?
            }
            Expression::Variable(local) if found.is_none_or(|copy| *local < copy) => {
                found = Some(*local);
                let Some(value) = locals[*local].value() else { return found };
                value
            }
            _ => return found,
        };
    }
}

fn without_casts(expression: &Expression) -> &Expression {
    match expression.operation() {
        Some((Operator::Cast, [_, value])) => without_casts(value),
        _ => expression,
    }
}
