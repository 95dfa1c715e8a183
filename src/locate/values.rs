//! A verifier's assumptions, made fit to show.

use crate::model::text::shorten;
use crate::model::trace::Step;

const MAX_VALUES_CHARS: usize = 160;

/// Parts of the names that verifiers make up for themselves.
const INTERNAL: [&str; 7] =
    ["$", "tmp_cc", "__init_invariant", "__CPROVER_", "__ESBMC_", "__CPAchecker_", "malloc_size"];

/// Such as `len = 0, buf = 0`.
pub fn readable(step: &Step<'_>) -> Option<String> {
    let conjuncts = step
        .assumption
        .as_deref()?
        .split(';')
        .map(str::trim)
        .filter(|it| !matches!(*it, "" | "1" | "true"));
    let mut text = String::new();
    for conjunct in conjuncts {
        let fact = match conjunct.split_once(" == ").or_else(|| conjunct.split_once(" = ")) {
            Some((name, value)) if !conjunct.contains("&&") && !conjunct.contains("||") => {
                let Some(name) = readable_name(name, step) else { continue };
                let bare = value
                    .strip_prefix('(')
                    .and_then(|it| it.strip_suffix(')'))
                    .filter(|it| !it.contains(['(', ')']));
                format!("{name} = {}", readable_value(bare.unwrap_or(value)))
            }
            _ => conjunct.to_owned(),
        };
        text.extend([if text.is_empty() { "" } else { ", " }, &fact]);
        if text.len() > MAX_VALUES_CHARS {
            break;
        }
    }
    Some(shorten(&text, MAX_VALUES_CHARS)).filter(|text| !text.is_empty())
}

fn readable_name(name: &str, step: &Step<'_>) -> Option<String> {
    if let Some(function) = name.strip_prefix("return_value_") {
        return Some(format!("{}()", function.split('$').next()?));
    }
    match step.result_of.as_deref().filter(|_| name == "\\result") {
        // CBMC names the caller here, not the function that gave the result.
        Some(function) if step.scope.as_deref() != Some(function) => Some(format!("{function}()")),
        _ if name == "\\result" => Some("result".to_owned()),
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
