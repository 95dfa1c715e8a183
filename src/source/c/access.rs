//! What the expressions of a C statement mean in a trace's memory.

use super::operators::{
    Outermost, closes_condition, compares, ends_with_operand, is_assignment, outermost,
};
use super::tokens::{self, integer};
use crate::model::trace::memory::{Member, ObjectKind, PartId, Scalar, View};

/// Beyond this, C's own arithmetic might wrap or convert where ours does not.
const MAX_PLAIN_NUMBER: i128 = i32::MAX as i128;
/// Nested indices take quadratic time, so nothing is said of what is longer than these.
const MAX_EXPRESSION_WORDS: usize = 100;
const MAX_STATEMENT_WORDS: usize = 1000;

/// An expression that names a variable or a part of one, such as `v->items[i]` or `*cursor`.
#[derive(Clone, Copy)]
pub struct Access<'a, 't> {
    pub words: &'a [&'t str],
    pub usage: AccessKind,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum AccessKind {
    Read,
    /// As in `x = 1`.
    Written,
    /// As in `x += 1` and `x++`.
    Updated,
    /// As in `&x`.
    AddressTaken,
}

/// The accesses in a statement without casts: `v->items[v->size]` and `v->size`, but not `v` alone.
pub fn accesses<'a, 't>(words: &'a [&'t str]) -> Vec<Access<'a, 't>> {
    let mut found = Vec::new();
    if words.len() > MAX_STATEMENT_WORDS {
        return found;
    }
    for name in 0..words.len() {
        let is_variable = tokens::is_identifier(words[name]) && !tokens::is_member(words, name);
        let end = if is_variable { end_of_access(words, name) } else { continue };
        let next = words.get(end).copied().unwrap_or_default();
        if next == "(" {
            continue;
        }
        let is_prefix = |index: usize, operator: &str| {
            index > 0 && words[index - 1] == operator && !ends_with_operand(&words[..index - 1])
        };
        // In `*p++`, it is the pointer that changes.
        let is_stepped = matches!(next, "++" | "--");
        let mut start = name;
        while !is_stepped && is_prefix(start, "*") {
            start -= 1;
        }
        let is_wrapped = is_prefix(start, "(") && next == ")" && !closes_condition(&words[..=end]);
        let next = if is_wrapped && !is_prefix(start - 1, "*") {
            words.get(end + 1).copied().unwrap_or_default()
        } else {
            next
        };
        if matches!(words[..start], [.., "sizeof"] | [.., "sizeof", "("]) {
            continue;
        }
        let usage = match next {
            "=" => AccessKind::Written,
            _ if is_assignment(next) || is_prefix(start, "++") || is_prefix(start, "--") => {
                AccessKind::Updated
            }
            _ if is_prefix(start, "&") => AccessKind::AddressTaken,
            _ => AccessKind::Read,
        };
        found.push(Access { words: &words[start..end], usage });
    }
    found
}

fn end_of_access(words: &[&str], name: usize) -> usize {
    let mut end = name + 1;
    loop {
        end = match words[end..] {
            ["." | "->", _, ..] => end + 2,
            ["[", ..] => match tokens::closing_bracket(words, end) {
                Some(close) => close + 1,
                None => return end,
            },
            _ => return end,
        };
    }
}

/// The part that an access means.
pub fn locate(view: View<'_>, words: &[&str]) -> Option<PartId> {
    follow(view, words, &mut Vec::new()).ok()
}

/// The parts whose values a statement uses, with the pointers on the way to them. Of an array
/// whose index cannot be told, that is all of it.
pub fn reads(view: View<'_>, words: &[&str]) -> Vec<PartId> {
    let mut parts = Vec::new();
    for access in accesses(words) {
        let found = follow(view, access.words, &mut parts);
        match found {
            _ if !matches!(access.usage, AccessKind::Read | AccessKind::Updated) => {}
            // An array stands for its address.
            Ok(part) if view.memory.member(part, &Member::Element(0)).is_some() => {}
            Ok(part) => parts.push(part),
            Err(array) => parts.extend(array),
        }
    }
    let called = words.windows(2).filter(|pair| pair[1] == "(");
    let results = called.filter_map(|pair| view.result(pair[0]));
    parts.extend(results.map(|result| view.memory.objects[result].whole));
    parts
}

/// Adds the pointers on the way to `pointers`. The error has the array whose index is unknown.
fn follow(
    view: View<'_>,
    words: &[&str],
    pointers: &mut Vec<PartId>,
) -> Result<PartId, Option<PartId>> {
    let memory = view.memory;
    if words.len() > MAX_EXPRESSION_WORDS {
        return Err(None);
    }
    let (mut part, mut rest) = match words {
        ["*", pointer @ ..] => {
            let pointer = follow(view, pointer, pointers)?;
            pointers.extend(memory.parts[pointer].members.is_empty().then_some(pointer));
            return view.element(pointer, 0).ok_or(None);
        }
        [name, rest @ ..] => (memory.objects[view.variable(name).ok_or(None)?].whole, rest),
        [] => return Err(None),
    };
    while !rest.is_empty() {
        let is_pointer = memory.parts[part].members.is_empty();
        pointers.extend(is_pointer.then_some(part));
        (part, rest) = match rest {
            ["->", field, rest @ ..] => (view.field_behind(part, field).ok_or(None)?, rest),
            // Java writes a dot after a reference.
            [".", field, rest @ ..] if is_pointer => {
                (view.field_behind(part, field).ok_or(None)?, rest)
            }
            [".", field, rest @ ..] => {
                (memory.member(part, &Member::Field((*field).into())).ok_or(None)?, rest)
            }
            ["[", ..] => {
                let close = tokens::closing_bracket(rest, 0).ok_or(None)?;
                let index = number(view, &rest[1..close]).ok_or_else(|| array_at(view, part))?;
                (view.element(part, index).ok_or(None)?, &rest[close + 1..])
            }
            _ => return Err(None),
        };
    }
    Ok(part)
}

/// The array that a part is, or points into.
pub fn array_at(view: View<'_>, part: PartId) -> Option<PartId> {
    let element = view.element(part, 0).or_else(|| Some(view.address(part)?.part))?;
    match view.memory.parts[element].parent {
        Some((array, Member::Element(_))) => Some(array),
        _ => None,
    }
}

/// How a condition comes out, if it has only variables, small numbers and plain operators.
pub fn truth(view: View<'_>, condition: &[&str]) -> Option<bool> {
    let pointer =
        locate(view, tokens::unparenthesized(condition)).and_then(|part| view.scalar(part));
    match pointer {
        Some(Scalar::Address(_)) => Some(true),
        _ => Some(number(view, condition)? != 0),
    }
}

/// The types are not known, so there is no answer wherever they could change it.
fn number(view: View<'_>, words: &[&str]) -> Option<i128> {
    if words.len() > MAX_EXPRESSION_WORDS {
        return None;
    }
    match outermost(words) {
        Outermost::Binary(left, operator, right) => binary(view, left, operator, right),
        Outermost::Not(operand) => Some((!truth(view, operand)?).into()),
        Outermost::Operand(["NULL" | "false"]) => Some(0),
        Outermost::Operand(["true"]) => Some(1),
        Outermost::Operand([literal]) if !tokens::is_identifier(literal) => integer(literal),
        Outermost::Operand(access) => {
            let part = locate(view, access)?;
            match view.scalar(part)? {
                // A block of bytes is `unsigned char` even where the program reads it as `char`.
                Scalar::Integer(128..=255) if is_in_block(view, part) => None,
                Scalar::Integer(number) => Some(*number),
                Scalar::Null => Some(0),
                Scalar::Other(text) => integer(text),
                Scalar::Address(_) | Scalar::Unknown => None,
            }
        }
    }
}

fn is_in_block(view: View<'_>, part: PartId) -> bool {
    let object = view.memory.object_of(part);
    matches!(object.kind, ObjectKind::Block { .. })
        && matches!(view.memory.path(object.whole, part)[..], [Member::Element(_)])
}

fn binary(view: View<'_>, left: &[&str], operator: &str, right: &[&str]) -> Option<i128> {
    match operator {
        "||" => return Some((truth(view, left)? || truth(view, right)?).into()),
        "&&" => return Some((truth(view, left)? && truth(view, right)?).into()),
        "==" | "!=" if right == ["NULL"] => {
            return Some((truth(view, left)? == (operator == "!=")).into());
        }
        _ => {}
    }
    let is_plain_literal =
        matches!(right, [digits] if digits.bytes().all(|byte| byte.is_ascii_digit()));
    let (left, right) = (number(view, left)?, number(view, right)?);
    // Beside an unsigned operand, a negative one would be converted.
    if right < 0 || left < 0 && !is_plain_literal {
        return None;
    }
    let calculated = match operator {
        "|" => left | right,
        "&" => left & right,
        "+" => left.checked_add(right)?,
        "-" => left.checked_sub(right)?,
        "*" => left.checked_mul(right)?,
        "/" => left.checked_div(right)?,
        "%" => left.checked_rem(right)?,
        _ => compares(operator, left.cmp(&right))?.into(),
    };
    (0..=MAX_PLAIN_NUMBER).contains(&calculated).then_some(calculated)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::model::trace::memory::Memory;

    #[test]
    fn an_access_is_read_written_updated_or_only_pointed_to() {
        use AccessKind::{AddressTaken, Read, Updated, Written};
        for (statement, expected) in [
            ("v->a[i] = n * m", vec![("v->a[i]", Written), ("i", Read), ("n", Read), ("m", Read)]),
            (
                "*p++ += f(&x, a & b)",
                vec![("p", Updated), ("x", AddressTaken), ("a", Read), ("b", Read)],
            ),
            ("(*p)++ + (n)", vec![("*p", Updated), ("n", Read)]),
            ("p = f(sizeof *p, sizeof(q))", vec![("p", Written)]),
            ("if (c) *p = --n", vec![("c", Read), ("*p", Written), ("n", Updated)]),
        ] {
            let words = tokens::split(statement);
            let found: Vec<_> =
                accesses(&words).iter().map(|at| (at.words.concat(), at.usage)).collect();
            let expected: Vec<_> =
                expected.into_iter().map(|(text, usage)| (text.to_owned(), usage)).collect();
            assert_eq!(found, expected, "{statement}");
        }
    }

    #[test]
    fn a_condition_has_no_outcome_where_types_could_change_it() {
        let mut memory = Memory::default();
        for (name, value) in [("v", 3), ("minus", -1), ("zero", 0)] {
            let object = memory.add_object(ObjectKind::Variable, name, None);
            memory.write(memory.objects[object].whole, Scalar::Integer(value), false);
        }
        let view = View { memory: &memory, time: memory.now(), call: None };
        for (condition, expected) in [
            ("v > 0", Some(true)),
            ("!(v == 3) || zero", Some(false)),
            ("v - 1 - 1 == 1 && (v & 1)", Some(true)),
            ("minus < 0", Some(true)),
            ("minus < v", None),
            ("zero - 1 < 0", None),
            ("v > 1 ? zero : v", None),
            ("v++ > 0", None),
            ("f(v) > 0", None),
            ("v < LIMIT", None),
        ] {
            assert_eq!(truth(view, &tokens::split(condition)), expected, "{condition}");
        }
    }
}
