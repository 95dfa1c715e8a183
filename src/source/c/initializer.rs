//! Values in the notation of C's initializers, as verifiers write arrays and structures.

use super::tokens::{self, Token};

const MAX_DEPTH: usize = 12;

/// The scalars in the first `max_tokens` of `value`, each with what follows the variable's name:
/// `.b[3]` and `2` for `{ .b={ [3]=2 } }`. Padding is left out.
pub fn scalars(value: &str, max_tokens: usize) -> Vec<(String, &str)> {
    if !value.starts_with('{') {
        return Vec::from_iter((!value.is_empty()).then_some((String::new(), value)));
    }
    let words: Vec<Token<'_>> = tokens::tokens(value).take(max_tokens).collect();
    let mut found = Vec::new();
    add_parts("", &words[1..], value, &mut found, 0);
    found
}

/// `inside` starts after an opening brace.
fn add_parts<'v>(
    path: &str,
    inside: &[Token<'_>],
    value: &'v str,
    found: &mut Vec<(String, &'v str)>,
    depth: usize,
) {
    let mut nesting = 0;
    let parts = inside.split(|word| {
        nesting +=
            i32::from(matches!(word.text, "{" | "(")) - i32::from(matches!(word.text, "}" | ")"));
        nesting < 0 || nesting == 0 && word.text == ","
    });
    for (position, part) in parts.filter(|part| !part.is_empty()).enumerate() {
        let Some((designator, rest)) = designated(part, position) else { continue };
        let path = format!("{path}{designator}");
        match rest {
            [open, inside @ ..] if open.text == "{" && depth < MAX_DEPTH => {
                add_parts(&path, inside, value, found, depth + 1);
            }
            [first, ..] if first.text != "{" => {
                let last = rest.last().unwrap_or(first);
                // The comment tells an enumerator from a pointer.
                let before = &value[..first.offset];
                let start = before.strip_suffix(ENUMERATOR).unwrap_or(before).len();
                found.push((path, &value[start..last.offset + last.text.len()]));
            }
            _ => {}
        }
    }
}

/// What CBMC writes before the name of an enumerator.
pub const ENUMERATOR: &str = "/*enum*/";

/// What names a part, and its value.
fn designated<'p, 't>(part: &'p [Token<'t>], position: usize) -> Option<(String, &'p [Token<'t>])> {
    Some(match part {
        [dot, field, _, rest @ ..] if dot.text == "." => match field.text.strip_prefix('$') {
            // The fields of a member without a name are its parent's.
            Some(made_up) => (made_up.starts_with("anon").then(String::new)?, rest),
            None => {
                (format!(".{}", Some(field.text).filter(|it| tokens::is_identifier(it))?), rest)
            }
        },
        [open, index, _, _, rest @ ..] if open.text == "[" => {
            let index: u64 = index.text.trim_end_matches(['u', 'l']).parse().ok()?;
            (format!("[{index}]"), rest)
        }
        element => (format!("[{position}]"), element),
    })
}
