//! What goes wrong at a failed check, in the values that the trace gives there.

use super::check::MISSING_BODY;
use super::memory::Memory;
use crate::model::account::Account;
use crate::model::check::{CheckClass, FailedCheck};
use crate::source::c::{spelling, tokens};

const MAX_VALUES: usize = 6;

/// `line` has the tokens of the failing statement, if the sources have it.
pub fn of_failure(
    check: &FailedCheck,
    description: &str,
    line: Option<&str>,
    memory: &Memory,
) -> Account {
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
    let pointer = pointer_of(&words).filter(|_| is_readable);
    let object = pointer.and_then(|pointer| memory.object_behind(pointer));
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
    let mut values: Vec<String> = Vec::new();
    for path in paths(&words) {
        // Of `*cursor`, what matters is not that `cursor` points to a variable.
        let target = [&["*"], path].concat();
        let is_indirect = memory.value(path).is_some_and(|it| it.starts_with('&'))
            && words.windows(target.len()).any(|it| it == target)
            && Some(path) != pointer;
        let path = if is_indirect { &target } else { path };
        let is_told = Some(path) == pointer
            && memory.value(path).zip(object.as_ref()).is_some_and(|(value, it)| {
                value.starts_with('{') || value == format!("byte 0 of {it}")
            });
        let is_the_access = path.len() == words.len() && pointer.is_some();
        let fact = memory.value(path).filter(|_| !is_told && !is_the_access).map(|value| {
            let value = object
                .iter()
                .filter(|it| claim.contains(*it))
                .fold(value, |value, it| value.replace(it, "them"));
            format!("{} = {value}", spelling::tidy(&path.join(" ")))
        });
        values.extend(fact.filter(|fact| !values.contains(fact)));
    }
    values.truncate(MAX_VALUES);
    let expression =
        if is_readable && !claim.is_empty() { check.subject.clone() } else { String::new() };
    Account {
        claim: if expression.is_empty() { String::new() } else { claim },
        expression,
        values,
        ..Account::default()
    }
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

/// What the expression reads: `v->items[v->size]`, `v->items` and `v->size`, but not `v` alone.
fn paths<'a, 't>(words: &'a [&'t str]) -> Vec<&'a [&'t str]> {
    let mut found = Vec::new();
    for start in (0..words.len())
        .filter(|at| tokens::is_identifier(words[*at]) && !tokens::is_member(words, *at))
    {
        let mut end = start + 1;
        while let Some(next) = words.get(end) {
            end = match *next {
                "." | "->" if end + 1 < words.len() => end + 2,
                "[" => match tokens::closing_bracket(words, end) {
                    Some(close) => {
                        found.push(&words[start..end]);
                        close + 1
                    }
                    None => break,
                },
                _ => break,
            };
        }
        // Of an array whose element can be told, that is enough.
        if words[end - 1] == "]"
            && end - start < words.len()
            && words.get(start + 2).is_some_and(|it| it.starts_with(char::is_numeric))
        {
            found.pop();
        }
        // A variable that is only assigned has no value that matters.
        if !matches!(words.get(end), Some(&"(" | &"=")) {
            found.push(&words[start..end]);
        }
    }
    found
}
