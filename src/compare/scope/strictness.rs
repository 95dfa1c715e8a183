//! Which of two comparisons allows less.

use crate::source::c::spelling;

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
    let words = spelling::bare(condition);
    let at = words.iter().position(|word| matches!(*word, "<" | "<=" | ">" | ">=" | "=="))?;
    let (left, operator, right) = (&words[..at], words[at], &words[at + 1..]);
    let mirrored = || match operator.starts_with('<') {
        true => operator.replace('<', ">"),
        false => operator.replace('>', "<"),
    };
    let (subject, operator, limit) = match (number(left), number(right)) {
        (_, Some(limit)) => ([left, &[]], operator.to_owned(), limit),
        (Some(limit), _) => ([right, &[]], mirrored(), limit),
        _ if left <= right => ([left, right], operator.to_owned(), 0),
        _ => ([right, left], mirrored(), 0),
    };
    let range = match operator.as_str() {
        "<" => (i128::MIN, limit - 1),
        "<=" => (i128::MIN, limit),
        ">" => (limit + 1, i128::MAX),
        ">=" => (limit, i128::MAX),
        _ => (limit, limit),
    };
    let is_one_comparison = !words.iter().any(|word| matches!(*word, "||" | "?" | "!" | "==>"));
    is_one_comparison.then(|| (subject.map(<[_]>::to_vec), range))
}

fn number(words: &[&str]) -> Option<i128> {
    let value = |digits: &str| {
        let digits = digits.trim_end_matches(['u', 'U', 'l', 'L']).replace('_', "");
        let parsed =
            digits.strip_prefix("0x").map_or(digits.parse(), |hex| u64::from_str_radix(hex, 16));
        parsed.ok().map(i128::from)
    };
    match words {
        ["-", digits] => value(digits).map(|value| -value),
        [digits] => value(digits),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::is_tighter;

    #[test]
    fn only_comparisons_of_the_same_operands_have_an_order() {
        for (old, new, expected) in [
            ("len < 10", "len < 2", Some(true)),
            ("len < 10", "10 >= len", Some(false)),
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
