//! A verifier's assumptions, made fit to show.

use crate::model::text::shorten;
use crate::model::trace::Step;
use crate::model::value::{Assumption, RESULT};

const MAX_VALUES_CHARS: usize = 160;

/// Parts of the names that verifiers make up for themselves.
const INTERNAL: [&str; 7] =
    ["$", "tmp_cc", "__init_invariant", "__CPROVER_", "__ESBMC_", "__CPAchecker_", "malloc_size"];

/// Such as `len = 0, buf = 0`.
pub fn readable(step: &Step<'_>) -> Option<String> {
    let facts: Box<dyn Iterator<Item = String>> = match step.assumption.as_deref()? {
        Assumption::Values(values) => {
            Box::new(values.iter().filter_map(|value| match &value.in_words {
                Some(words) => Some(words.to_string()).filter(|it| !it.is_empty()),
                None => equation(&value.subject, &value.literal, step),
            }))
        }
        Assumption::Text(text) => {
            Box::new(text.split(';').filter_map(|it| conjunct(it.trim(), step)))
        }
    };
    let mut text = String::new();
    for fact in facts {
        text.extend([if text.is_empty() { "" } else { ", " }, &fact]);
        if text.len() > MAX_VALUES_CHARS {
            break;
        }
    }
    Some(shorten(&text, MAX_VALUES_CHARS)).filter(|text| !text.is_empty())
}

fn conjunct(text: &str, step: &Step<'_>) -> Option<String> {
    match text.split_once(" == ").or_else(|| text.split_once(" = ")) {
        Some((name, value)) if !text.contains("&&") && !text.contains("||") => {
            equation(name, value, step)
        }
        _ => (!matches!(text, "" | "1" | "true")).then(|| text.to_owned()),
    }
}

fn equation(name: &str, value: &str, step: &Step<'_>) -> Option<String> {
    let inside = value.strip_prefix('(').and_then(|it| it.strip_suffix(')'));
    let bare = inside.filter(|it| !it.contains(['(', ')'])).unwrap_or(value);
    Some(format!("{} = {}", readable_name(name, step)?, readable_value(bare)))
}

fn readable_name(name: &str, step: &Step<'_>) -> Option<String> {
    if let Some(function) = name.strip_prefix("return_value_") {
        return Some(format!("{}()", function.split('$').next()?));
    }
    match step.result_of.as_deref().filter(|_| name == RESULT) {
        // CBMC names the caller here, not the function that gave the result.
        Some(function) if step.scope.as_deref() != Some(function) => Some(format!("{function}()")),
        _ if name == RESULT => Some("result".to_owned()),
        _ => (!INTERNAL.iter().any(|part| name.contains(part))).then(|| name.to_owned()),
    }
}

/// CBMC writes the address of a variable as its name, thread and call: `start!0@1`.
fn readable_value(value: &str) -> String {
    let is_instance = |suffix: &str| {
        suffix.contains('@') && suffix.chars().all(|it| it.is_ascii_digit() || it == '@')
    };
    match value.split_once('!').filter(|parts| is_instance(parts.1)) {
        Some((variable, _)) => format!("&{}", variable.trim_start_matches('&')),
        None => value.to_owned(),
    }
}
