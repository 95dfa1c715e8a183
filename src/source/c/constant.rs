//! The numbers that constant expressions and macros stand for.

use std::collections::BTreeMap;

use super::spelling::without_casts;
use super::tokens::{self, split_at_top, unparenthesized};

/// From the loosest to the tightest.
const OPERATORS: [&[&str]; 3] = [&["<<", ">>"], &["+", "-"], &["*", "/"]];
/// No bound is written with more, and this limits the recursion.
const MAX_WORDS: usize = 64;
/// How many macros may lie between a name and its number.
const MAX_INDIRECTIONS: usize = 8;
const MAX_DEFINITIONS: usize = 8;

/// Each macro's definitions. `#if` decides which of several holds.
pub type Macros<'a> = BTreeMap<&'a str, Vec<&'a str>>;
type Numbers<'a> = BTreeMap<&'a str, i128>;

/// 7 for `(1u << 3) - 1`.
pub fn value(words: &[&str]) -> Option<i128> {
    value_with(words, &Numbers::new())
}

/// The macros that are numbers, as in `8`, or `8 or 4` for one with two definitions.
pub fn numbers_of(macros: &Macros<'_>) -> BTreeMap<String, String> {
    let most = macros.values().map(Vec::len).max().unwrap_or(0).min(MAX_DEFINITIONS);
    let mut found: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for (name, number) in (0..most).flat_map(|choice| resolve(macros, choice)) {
        found.entry(name).or_default().push(number.to_string());
    }
    let joined = |(name, mut numbers): (&str, Vec<String>)| {
        numbers.dedup();
        (name.to_owned(), numbers.join(" or "))
    };
    found.into_iter().map(joined).collect()
}

/// Takes each macro's definition with the index `choice`, or its last.
fn resolve<'a>(macros: &Macros<'a>, choice: usize) -> Numbers<'a> {
    let chosen = macros.iter().filter_map(|(name, definitions)| {
        Some((*name, without_casts(definitions.get(choice).or(definitions.last())?)))
    });
    let mut open: Vec<(&str, Vec<&str>)> = chosen.collect();
    let mut known = Numbers::new();
    for _ in 0..=MAX_INDIRECTIONS {
        open.retain(|(name, words)| {
            value_with(words, &known).map(|number| known.insert(name, number)).is_none()
        });
    }
    known
}

fn value_with(words: &[&str], known: &Numbers<'_>) -> Option<i128> {
    match unparenthesized(words) {
        [word] => known.get(word).copied().or_else(|| literal(word)),
        words if words.len() > MAX_WORDS => None,
        words => match last_operator(words) {
            Some(at) => {
                let left = value_with(&words[..at], known)?;
                apply(left, words[at], value_with(&words[at + 1..], known)?)
            }
            None => value_with(words.strip_prefix(&["-"])?, known)?.checked_neg(),
        },
    }
}

/// The index of the binary operator that is applied last.
fn last_operator(words: &[&str]) -> Option<usize> {
    let last = |operator: &&str| {
        let at = words.len().checked_sub(split_at_top(words, operator).last()?.len() + 1)?;
        let before = words.get(at.checked_sub(1)?)?;
        (*before == ")" || tokens::is_identifier(before) || literal(before).is_some()).then_some(at)
    };
    OPERATORS.iter().find_map(|level| level.iter().filter_map(last).max())
}

fn apply(left: i128, operator: &str, right: i128) -> Option<i128> {
    match operator {
        "<<" => left.checked_mul(2i128.checked_pow(right.try_into().ok()?)?),
        ">>" => left.checked_shr(right.try_into().ok()?),
        "+" => left.checked_add(right),
        "-" => left.checked_sub(right),
        "*" => left.checked_mul(right),
        _ => left.checked_div(right),
    }
}

fn literal(word: &str) -> Option<i128> {
    let digits = word.trim_end_matches(['u', 'U', 'l', 'L']).replace('_', "");
    let (digits, radix) = match digits.as_bytes() {
        [b'0', b'x' | b'X', ..] => (&digits[2..], 16),
        [b'0', ..] => (&*digits, 8),
        _ => (&*digits, 10),
    };
    u64::from_str_radix(digits, radix).ok().map(i128::from)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn expressions_have_the_values_of_c() {
        for (text, expected) in [
            ("(1u << 3) - 1", Some(7)),
            ("1 << 3 - 1", Some(4)),
            ("10 - 2 - 3", Some(5)),
            ("-010 + 0x10 / 2 * 3", Some(16)),
            ("1 / 0", None),
            ("1 << 500", None),
            ("size - 1", None),
            ("", None),
        ] {
            assert_eq!(value(&tokens::split(text)), expected, "{text}");
        }
    }

    #[test]
    fn macros_are_followed_through_each_of_their_definitions() {
        let macros = Macros::from([
            ("LIMIT", vec!["(size_t) (MAX + 1)"]),
            ("MAX", vec!["8", "4"]),
            ("ONE", vec!["1U"]),
            ("SELF", vec!["SELF"]),
        ]);
        let numbers: Vec<String> = numbers_of(&macros).into_values().collect();
        assert_eq!(numbers, ["9 or 5", "8 or 4", "1"]);
    }
}
