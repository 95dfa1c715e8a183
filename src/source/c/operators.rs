//! The one place that knows how tightly C's operators bind.
//!
//! Functions are parsed by tree-sitter. This serves for single expressions that come from a
//! verifier, which are often no C that a parser takes: they may have `\result` or `main::x`, or be
//! cut short.

use super::tokens::{bracket_depth_change, split_at_top, unparenthesized};

const ASSIGNMENTS: [&str; 11] = ["=", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// From the loosest to the tightest.
const LEVELS: [&[&str]; 13] = [
    &[","],
    &ASSIGNMENTS,
    &["?"],
    &["||"],
    &["&&"],
    &["|"],
    &["^"],
    &["&"],
    &["==", "!="],
    &["<", "<=", ">", ">="],
    &["<<", ">>"],
    &["+", "-"],
    &["*", "/", "%"],
];

/// An expression, taken apart at the operator that is evaluated last.
#[derive(Debug, PartialEq)]
pub enum Outermost<'a, 't> {
    /// For `a ? b : c`, the operator is `?` and the right side is `b : c`.
    Binary(&'a [&'t str], &'t str, &'a [&'t str]),
    Not(&'a [&'t str]),
    /// Anything else, such as `-p->items[i]` or `f(a, b)`. It has no parentheses around it.
    Operand(&'a [&'t str]),
}

pub fn outermost<'a, 't>(words: &'a [&'t str]) -> Outermost<'a, 't> {
    let words = unparenthesized(words);
    let (mut depth, mut loosest) = (0, None);
    for (position, word) in words.iter().enumerate() {
        depth += bracket_depth_change(word);
        if depth == 0
            && position + 1 < words.len()
            && let Some(level) = LEVELS.iter().position(|level| level.contains(word))
            && ends_with_operand(&words[..position])
        {
            // `a - b - c` is `(a - b) - c`, but `a = b = c` is `a = (b = c)`.
            let groups_from_right = *word == "?" || ASSIGNMENTS.contains(word);
            let is_looser = |&(known, _): &(usize, usize)| {
                level < known || level == known && !groups_from_right
            };
            if loosest.as_ref().is_none_or(is_looser) {
                loosest = Some((level, position));
            }
        }
    }
    match (loosest, words) {
        (Some((_, at)), _) => Outermost::Binary(&words[..at], words[at], &words[at + 1..]),
        (None, ["!", operand @ ..]) if !operand.is_empty() => Outermost::Not(operand),
        (None, _) => Outermost::Operand(words),
    }
}

/// `a`, `b` and `c` for `a && b && c`, if `junction` is `&&`. `None` for any other expression.
pub fn joined_by<'a, 't>(words: &'a [&'t str], junction: &str) -> Option<Vec<&'a [&'t str]>> {
    let is_joined = matches!(outermost(words), Outermost::Binary(_, own, _) if own == junction);
    is_joined.then(|| split_at_top(unparenthesized(words), junction))
}

pub fn is_assignment(operator: &str) -> bool {
    matches!(operator, "++" | "--") || ASSIGNMENTS.contains(&operator)
}

/// Whether `left operator right` holds for two values that are ordered so. `None` for an operator
/// that is no comparison.
pub fn compares(operator: &str, ordering: std::cmp::Ordering) -> Option<bool> {
    Some(match operator {
        "==" => ordering.is_eq(),
        "!=" => ordering.is_ne(),
        "<" => ordering.is_lt(),
        "<=" => ordering.is_le(),
        ">" => ordering.is_gt(),
        ">=" => ordering.is_ge(),
        _ => return None,
    })
}

/// Whether a `*`, `&` or `-` after these words has two operands.
pub fn ends_with_operand(words: &[&str]) -> bool {
    match words {
        [.., ")"] => !closes_condition(words),
        [.., "]" | "++" | "--"] => true,
        [.., "return" | "else" | "do" | "sizeof"] | [] => false,
        [.., last] => {
            last.starts_with(|first: char| first.is_alphanumeric() || "_$'\"".contains(first))
        }
    }
}

/// Whether the words end as `if (ready)` does.
pub fn closes_condition(words: &[&str]) -> bool {
    let mut depth = 0;
    let open = words.iter().rposition(|word| {
        depth += i32::from(*word == ")") - i32::from(*word == "(");
        depth == 0
    });
    matches!(words[..open.unwrap_or(0)], [.., "if" | "while" | "for"])
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::source::c::tokens;

    /// The expression with parentheses around each operation.
    fn grouped(words: &[&str]) -> String {
        match outermost(words) {
            Outermost::Binary(left, operator, right) => {
                format!("({} {operator} {})", grouped(left), grouped(right))
            }
            Outermost::Not(operand) => format!("!{}", grouped(operand)),
            Outermost::Operand(words) => words.concat(),
        }
    }

    #[test]
    fn operators_bind_as_in_c() {
        for (text, expected) in [
            ("a || b && c", "(a || (b && c))"),
            ("a - b - c * d", "((a - b) - (c * d))"),
            ("a = b += c", "(a = (b += c))"),
            ("a & b == c", "(a & (b == c))"),
            ("!x == y", "(!x == y)"),
            ("!(x == y)", "!(x == y)"),
            ("*p * -q", "(*p * -q)"),
            ("((f(a, b) < v[i + 1]))", "(f(a,b) < v[i+1])"),
            ("\\result >= main::x", "(\\result >= main::x)"),
            ("a &&", "a&&"),
        ] {
            assert_eq!(grouped(&tokens::split(text)), expected, "{text}");
        }
    }
}
