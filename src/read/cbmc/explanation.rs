//! What goes wrong at a failed check, in the values that the trace gives there.

use crate::model::check::MISSING_BODY;
use crate::model::check::{CheckClass, FailedCheck};
use crate::model::explanation::Explanation;
use crate::model::trace::memory::{Fact, Member, PartId, Verbosity, View};
use crate::source::c::access::{self, AccessKind};
use crate::source::c::{spelling, tokens};

const MAX_VALUES: usize = 6;

/// `line` has the tokens of the failing statement, if the sources have it. Also gives the parts
/// that the check reads.
pub fn of_failure(
    check: &FailedCheck,
    description: &str,
    line: Option<&str>,
    view: View<'_>,
) -> (Explanation, Vec<PartId>) {
    let is_condition = description.starts_with("assertion ");
    let quotes_code =
        !check.subject.is_empty() && (is_condition || check.class != CheckClass::Assertion);
    let is_readable =
        quotes_code && !check.subject.contains('$') && !check.subject.contains("return_value_");
    let words = spelling::without_casts(if is_readable {
        &check.subject
    } else {
        line.unwrap_or_default()
    });
    let is_access =
        !matches!(check.class, CheckClass::Assertion | CheckClass::Division | CheckClass::Overflow);
    let pointer = if is_readable && is_access { pointer_of(&words) } else { None };
    let holder = pointer.and_then(|pointer| access::locate(view, pointer));
    let object = holder.and_then(|holder| object_behind(view, holder));
    let claim = match (check.class, check.faults.first().map(String::as_str), &object) {
        (_, Some(MISSING_BODY), _) => {
            "has no body in this proof. Add its source file, or a stub".to_owned()
        }
        (_, Some("null pointer"), _) => "goes through a null pointer".to_owned(),
        (_, Some("invalid pointer"), _) => {
            "goes through a pointer that points to nothing".to_owned()
        }
        (_, Some("freed memory"), Some(object)) => format!("is in {object}, after they were freed"),
        (_, Some("freed memory"), None) => "is in memory that was freed".to_owned(),
        (_, Some("variable out of scope"), _) => "is in a variable whose life has ended".to_owned(),
        (_, Some("out of bounds" | "negative index"), Some(object)) => {
            format!("is outside {object}")
        }
        (_, Some("out of bounds" | "negative index"), None) => "is out of bounds".to_owned(),
        (CheckClass::Overflow, ..) => "overflows its type".to_owned(),
        (CheckClass::Division, ..) => "divides by zero".to_owned(),
        (CheckClass::Assertion, ..) => "does not hold".to_owned(),
        (CheckClass::Frame, ..) => "is written, although the contract does not allow it".to_owned(),
        _ => String::new(),
    };
    let is_object_told = object.as_ref().is_some_and(|object| claim.contains(object));
    let mut values: Vec<String> = Vec::new();
    for shown in shown_accesses(&words, pointer) {
        // An element outside its array has no value, so the pointer to the array is shown.
        let mut spellings = [shown].into_iter().chain(pointer_of(shown));
        let located = spellings.find_map(|shown| Some((shown, access::locate(view, shown)?)));
        let Some((shown, part)) = located else { continue };
        let is_holder = Some(part) == holder;
        let value = match view.address(part) {
            None if is_holder && !view.memory.parts[part].members.is_empty() => None,
            Some(address) if is_object_told && is_in_same_block(view, part, holder) => {
                let whole = view.memory.object_of(address.part).whole;
                let path = view.memory.path(whole, address.part);
                let is_at_start =
                    matches!(path[..], [] | [Member::Element(0)]) && address.offset == Some(0);
                (!is_holder || !is_at_start).then(|| view.memory.address_in_words(address, "them"))
            }
            _ => view.value(part, Verbosity::Full),
        };
        let fact =
            value.map(|value| Fact { name: spelling::tidy(&shown.join(" ")), value }.to_string());
        values.extend(fact.filter(|fact| !values.contains(fact)));
    }
    values.truncate(MAX_VALUES);
    let expression =
        if is_readable && !claim.is_empty() { check.subject.clone() } else { String::new() };
    let claim = if expression.is_empty() { String::new() } else { claim };
    // No input makes a body go missing.
    let has_body = check.faults.first().is_none_or(|fault| fault != MISSING_BODY);
    let reads = if has_body { access::reads(view, &words) } else { Vec::new() };
    (Explanation { claim, expression, values, ..Explanation::default() }, reads)
}

/// The block or the array that a part points into or is.
fn object_behind(view: View<'_>, holder: PartId) -> Option<String> {
    let memory = view.memory;
    let part = match view.address(holder) {
        Some(address) => memory.object_of(address.part).whole,
        None if memory.parts[holder].members.is_empty() => return None,
        None => holder,
    };
    let object = memory.object_of(part);
    if object.is_block() && part == object.whole {
        return Some(memory.object_in_words(object, Verbosity::Full));
    }
    let name = if part == object.whole { object.name.to_string() } else { view.name(part)? };
    Some(match memory.length_of(part) {
        Some(length) => format!("the {length} elements of {name}"),
        None => name,
    })
}

fn is_in_same_block(view: View<'_>, pointer: PartId, other: Option<PartId>) -> bool {
    let object = |pointer: PartId| Some(view.memory.parts[view.address(pointer)?.part].object);
    object(pointer).is_some_and(|own| {
        view.memory.objects[own].is_block() && other.and_then(object) == Some(own)
    })
}

/// `p` for `*p`, `p->next` and `p[i]`.
fn pointer_of<'a, 't>(words: &'a [&'t str]) -> Option<&'a [&'t str]> {
    if let ["*", pointer @ ..] = words {
        return Some(tokens::unparenthesized(pointer));
    }
    let mut depth = 0;
    let last_access = words.iter().rposition(|word| {
        depth += i32::from(*word == "]") - i32::from(*word == "[");
        depth == 0 && matches!(*word, "[" | "->")
    })?;
    Some(tokens::unparenthesized(&words[..last_access]))
}

/// What the expression reads. The access that fails has no value, so its `pointer` stands for it.
fn shown_accesses<'a, 't>(
    words: &'a [&'t str],
    pointer: Option<&'a [&'t str]>,
) -> Vec<&'a [&'t str]> {
    let mut shown = Vec::from_iter(pointer);
    let read = access::accesses(words).into_iter().filter(|access| {
        matches!(access.usage, AccessKind::Read | AccessKind::Updated)
            && (pointer.is_none() || access.words.len() < words.len())
    });
    shown.extend(read.map(|access| access.words));
    shown
}
