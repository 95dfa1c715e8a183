//! A value with a constant in it, where the other version lets the verifier choose, is one more way
//! to assume something. `let time = Time::new(kani::any(), Zone::Utc)` admits a part of what
//! `let time: Time = kani::any()` does, and `parse(text, 8)` a part of `parse(text, kani::any())`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::steps::{Local, Origin, Start, Step, StepKind, Unfolded};
use super::unfold::Surroundings;
use super::variables::{self, Identity};
use crate::model::expression::{Expression, Operator};

/// The name under which a chosen argument meets the constant that took its place.
const ARGUMENT: &str = "argument";
/// Each value costs a pass over the text. Any more than these are only called edited.
const MAX_VALUES: usize = 64;

/// Makes each such value an input of which something is assumed.
pub fn assume<'a>(versions: &mut [Unfolded<'a>; 2], surroundings: [&dyn Surroundings<'a>; 2]) {
    for side in [0, 1] {
        let [old, new] = &mut *versions;
        let (free, fixed) = if side == 0 { (old, new) } else { (new, old) };
        name_fixed_arguments(free, fixed, surroundings[1 - side]);
    }
    let identities = variables::identities(versions.each_ref());
    for side in [0, 1] {
        let [old, new] = &mut *versions;
        let (fixed, free) = if side == 0 { (old, &*new) } else { (new, &*old) };
        let values = ValueInspector { version: fixed, surroundings: surroundings[side] };
        let narrowed: Vec<(usize, &Local<'_>)> = (identities[side].iter().enumerate())
            .filter_map(|(local, identity)| Some((local, &free.locals[identity.partner?])))
            .filter(|(local, input)| {
                values.narrows(*local, &identities[side], input, surroundings[1 - side])
            })
            .take(MAX_VALUES)
            .filter(|(local, _)| is_new_value(&fixed.locals[*local], fixed, free))
            .collect();
        for (local, input) in narrowed {
            make_input(fixed, local, input.type_.clone());
        }
    }
}

/// Tells which of one version's values are constants, or have constants in them.
struct ValueInspector<'v, 'a> {
    version: &'v Unfolded<'a>,
    surroundings: &'v dyn Surroundings<'a>,
}

impl<'a> ValueInspector<'_, 'a> {
    /// Whether `local` admits only a part of the other version's `input`.
    fn narrows(
        &self,
        local: usize,
        identities: &[Identity],
        input: &Local<'_>,
        others: &dyn Surroundings<'a>,
    ) -> bool {
        let (identity, Some(value)) = (identities[local], self.version.locals[local].value())
        else {
            return false;
        };
        // A number is compared with the ranges that are assumed, which tells more.
        let is_plain_number = value.constant().is_some() && !identity.is_mutable;
        if !input.is_chosen || !identity.is_read || is_plain_number {
            return false;
        }
        let is_steady = |local: usize| !identities[local].is_mutable;
        self.is_constant(value)
            || self.has_constant(value, &is_steady) && !self.generator_narrows(input, others)
    }

    /// An `Arbitrary` implementation may have left out the same values all along.
    fn generator_narrows(&self, input: &Local<'_>, others: &dyn Surroundings<'a>) -> bool {
        let Expression::Name(type_) = &input.type_ else { return false };
        let Some(generator) = others.helper(&format!("{type_}::any")) else { return false };
        let narrows = |part: &Expression| match part.operation() {
            Some((Operator::Clause(_) | Operator::If, _)) => true,
            Some(_) => self.has_constant(part, &|_| false),
            None => false,
        };
        generator.syntax.body.parts().any(narrows)
    }

    /// Whether it has one value only, as `Zone::Utc` and `Vec::new()` do.
    fn is_constant(&self, value: &Expression) -> bool {
        match (value.unplaced(), self.parts_of(value)) {
            (Expression::Number(_) | Expression::Name(_), _) => true,
            (_, Some(parts)) => parts.iter().all(|part| self.is_constant(part)),
            (Expression::Operation(Operator::Float, _), _) => true,
            (Expression::Operation(Operator::Other, operands), _) => {
                operands.first() == Some(&Expression::name("literal"))
            }
            (value, _) => value.constant().is_some(),
        }
    }

    /// Whether some part of it is a constant. It looks through the variables that `is_steady`
    /// accepts.
    fn has_constant(&self, value: &Expression, is_steady: &dyn Fn(usize) -> bool) -> bool {
        let parts = match value.unplaced() {
            Expression::Variable(local) if is_steady(*local) => {
                return self.version.locals[*local]
                    .value()
                    .is_some_and(|first| self.is_constant(first));
            }
            // These never give every value: `n % 10`, `n & 7`, `n / 2` and `n >> 1`.
            Expression::Operation(
                Operator::Remainder | Operator::BitAnd | Operator::Divide | Operator::ShiftRight,
                operands,
            ) => &operands[..],
            _ => self.parts_of(value).unwrap_or_default(),
        };
        self.is_constant(value) || parts.iter().any(|part| self.has_constant(part, is_steady))
    }

    /// The values that a record holds, or that alone decide the result of a call.
    fn parts_of<'e>(&self, value: &'e Expression) -> Option<&'e [Expression]> {
        match value.operation()? {
            (Operator::Record, [_, parts @ ..]) => Some(parts),
            (Operator::Call, [Expression::Name(function), arguments @ ..])
                if self.surroundings.has_definite_result(function) =>
            {
                Some(arguments)
            }
            _ => None,
        }
    }
}

/// Whether the `other` version has fewer such values. Otherwise only the names of variables were
/// passed on, as when `let x = any(); let x = wrap(x, 8)` becomes `let x = wrap(any(), 8)`.
fn is_new_value(local: &Local<'_>, own: &Unfolded<'_>, other: &Unfolded<'_>) -> bool {
    let shape = |local: &Local<'_>| {
        let mut without_variables =
            |part: &Expression| matches!(part, Expression::Variable(_)).then_some(0);
        local.value().map(|value| value.digest_with(&mut without_variables))
    };
    let wanted = shape(local);
    let count = |version: &Unfolded<'_>| {
        version.locals.iter().filter(|local| shape(local) == wanted).count()
    };
    count(own) > count(other)
}

/// Turns `let x = value` into `let x = any; assume(is_fixed(x))`.
fn make_input(version: &mut Unfolded<'_>, local: usize, type_: Expression) {
    let variable = Expression::Variable(local);
    let declares =
        |step: &Step<'_>| step.kind == StepKind::Declaration && step.expression == variable;
    let Some(position) = version.steps.iter().position(declares) else { return };
    let declared = &mut version.locals[local];
    (declared.start, declared.type_) = (Start::Free, type_);
    let expression = Expression::other("is fixed", [variable]);
    let Step { guard, origin, .. } = version.steps[position];
    let origin = Origin { is_statement: true, ..origin };
    let assumption = Step { kind: StepKind::Assumption, expression, guard, origin };
    version.insert(position + 1, assumption);
}

/// Where both versions have one call of a function, or one record of a type, and `fixed` has a
/// constant for an input of `free`: gives that constant a variable, which is then the input's
/// partner.
fn name_fixed_arguments<'a>(
    free: &mut Unfolded<'a>,
    fixed: &mut Unfolded<'a>,
    surroundings: &dyn Surroundings<'a>,
) {
    let mut replaced = Vec::new();
    let kept_names = fixed.locals.iter().map(|local| local.name).collect();
    let (with_inputs, values) = (sole_uses(free), ValueInspector { version: fixed, surroundings });
    for (head, (whole, origin)) in sole_uses(fixed) {
        let Some((other, _)) = with_inputs.get(&head) else { continue };
        let pairs = whole.operands().iter().zip(other.operands());
        for (slot, (own, other)) in pairs.enumerate().skip(1) {
            if let Expression::Variable(input) = other
                && is_gone(&free.locals[*input], &kept_names)
                && values.is_constant(own)
            {
                replaced.push((*input, head, slot, own.clone(), origin));
            }
        }
    }
    replaced.sort_by_key(|(input, head, slot, ..)| (*input, *head, *slot));
    replaced.dedup_by_key(|(input, ..)| *input);
    replaced.truncate(MAX_VALUES);
    for (input, head, slot, constant, origin) in replaced {
        let input = &mut free.locals[input];
        (input.name, input.function) = (ARGUMENT, "");
        let variable = Expression::Variable(fixed.locals.len());
        let start = Start::Value(constant);
        fixed.locals.push(Local { start, is_chosen: false, type_: input.type_.clone(), ..*input });
        for expression in fixed.expressions_mut() {
            replace_operand(expression, head, slot, &variable);
        }
        let (kind, origin) = (StepKind::Declaration, Origin { is_statement: true, ..origin });
        fixed.insert(0, Step { kind, expression: variable, guard: None, origin });
    }
}

/// Whether the verifier chooses `input`, and the other version has no variable of its name.
fn is_gone(input: &Local<'_>, kept_names: &FxHashSet<&str>) -> bool {
    input.is_chosen
        && input.start == Start::Free
        && (input.is_anonymous_input() || !kept_names.contains(input.name))
}

/// The calls and records of which there is only one with their head, each with its place.
fn sole_uses<'v, 'a>(version: &'v Unfolded<'a>) -> FxHashMap<u64, (&'v Expression, Origin<'a>)> {
    let mut uses: FxHashMap<u64, Option<(&Expression, Origin<'a>)>> = FxHashMap::default();
    for step in &version.steps {
        let expression = match (step.kind, &step.expression) {
            (StepKind::Declaration, Expression::Variable(local)) => version.locals[*local].value(),
            (_, expression) => Some(expression),
        };
        for part in expression.into_iter().flat_map(Expression::parts) {
            let Some(head) = head(part) else { continue };
            // A call is a step by itself, and is also part of the value that it is used in.
            uses.entry(head)
                .or_insert(Some((part, step.origin)))
                .take_if(|(known, _)| *known != part);
        }
    }
    uses.into_iter().filter_map(|(head, only)| Some((head, only?))).collect()
}

/// A digest of a call's function or a record's type, and of the number of values.
fn head(expression: &Expression) -> Option<u64> {
    match expression {
        Expression::Operation(Operator::Call | Operator::Record, operands) => {
            Some(operands.first()?.digest().wrapping_add(operands.len() as u64))
        }
        _ => None,
    }
}

fn replace_operand(expression: &mut Expression, wanted: u64, slot: usize, by: &Expression) {
    let is_wanted = head(expression) == Some(wanted);
    let Expression::Operation(_, operands) = expression else { return };
    for operand in operands.iter_mut() {
        replace_operand(operand, wanted, slot, by);
    }
    if is_wanted {
        operands[slot] = by.clone();
    }
}
