//! Which of two comparisons allows less.

use crate::source::c::{constant, spelling, tokens};

/// The least and the greatest value of a difference, such as `len - size`.
type Range = (i128, i128);

/// Whether `new` allows fewer values than `old`, if both hold one expression against a number or
/// compare the same two expressions.
pub fn is_tighter(old: &str, new: &str) -> Option<bool> {
    let ((old_subject, old), (new_subject, new)) = (allowed_range(old)?, allowed_range(new)?);
    let is_within = |inner: Range, outer: Range| outer.0 <= inner.0 && inner.1 <= outer.1;
    (old_subject == new_subject && is_within(new, old) != is_within(old, new))
        .then(|| is_within(new, old))
}

/// `len` and up to 9, for `len < 10`; `len`, `size` and up to -1, for `len < size`.
fn allowed_range(condition: &str) -> Option<([Vec<&str>; 2], Range)> {
    let words = spelling::without_casts(condition);
    let words = tokens::unparenthesized(&words);
    let at = words.iter().position(|word| matches!(*word, "<" | "<=" | ">" | ">=" | "=="))?;
    let (left, operator, right) = (&words[..at], words[at], &words[at + 1..]);
    let limits = (constant::value(left), constant::value(right));
    let (left, right) = (bare(left), bare(right));
    let mirrored = || match operator.starts_with('<') {
        true => operator.replace('<', ">"),
        false => operator.replace('>', "<"),
    };
    let (subject, operator, limit) = match limits {
        (_, Some(limit)) => ([left, Vec::new()], operator.to_owned(), limit),
        (Some(limit), _) => ([right, Vec::new()], mirrored(), limit),
        _ if left <= right => ([left, right], operator.to_owned(), 0),
        _ => ([right, left], mirrored(), 0),
    };
    let range = match operator.as_str() {
        "<" => (i128::MIN, limit.saturating_sub(1)),
        "<=" => (i128::MIN, limit),
        ">" => (limit.saturating_add(1), i128::MAX),
        ">=" => (limit, i128::MAX),
        _ => (limit, limit),
    };
    let is_one_comparison = !words.iter().any(|word| matches!(*word, "||" | "?" | "!" | "==>"));
    is_one_comparison.then_some((subject, range))
}

fn bare<'t>(words: &[&'t str]) -> Vec<&'t str> {
    words.iter().copied().filter(|word| !matches!(*word, "(" | ")")).collect()
}

#[cfg(test)]
mod tests {
    use super::is_tighter;

    #[test]
    fn only_comparisons_of_the_same_operands_have_an_order() {
        for (old, new, expected) in [
            ("len < 10", "len < 2", Some(true)),
            ("len < 10", "10 >= len", Some(false)),
            ("(len) < (8 - 1)", "len < 2 * (1 + 2)", Some(true)),
            ("y < x", "y <= x", Some(false)),
            ("y <= x", "x > y", Some(true)),
            ("y <= x", "x == y", Some(true)),
            ("y < x", "y > x", None),
            ("y < x", "y <= z", None),
            ("y < x || a", "y <= x || a", None),
        ] {
            assert_eq!(is_tighter(old, new), expected, "{old}, {new}");
        }
    }
}
