//! One spelling for expressions that C lets people write in several ways.

use super::operators::{Outermost, outermost};
use super::tokens::closing_brackets;

const MAX_DEPTH: usize = 32;

/// Equal for `a += b` and `a = a + b`, `a > b` and `b < a`, `p == NULL` and `!p`, and the like.
pub fn form(words: &[&str]) -> String {
    match words {
        [variable @ .., step @ ("++" | "--")] | [step @ ("++" | "--"), variable @ ..] => {
            binary(nested(variable, 0), &format!("{}=", &step[..1]), "1".to_owned())
        }
        _ => nested(words, 0),
    }
}

fn nested(words: &[&str], depth: usize) -> String {
    if depth == MAX_DEPTH {
        return words.join(" ");
    }
    let inner = |words| nested(words, depth + 1);
    match outermost(words) {
        Outermost::Binary(target, "=", value)
            if let Outermost::Binary(left, sign, right) = outermost(value) =>
        {
            let (target, left, right) = (inner(target), inner(left), inner(right));
            if left == target {
                binary(target, &format!("{sign}="), right)
            } else if right == target && is_commutative(sign) {
                binary(target, &format!("{sign}="), left)
            } else {
                binary(target, "=", binary(left, sign, right))
            }
        }
        Outermost::Binary(left, sign, right) => binary(inner(left), sign, inner(right)),
        Outermost::Not(operand) => format!("!{}", inner(operand)),
        Outermost::Operand(words) => operand(words, depth),
    }
}

fn binary(left: String, sign: &str, right: String) -> String {
    match sign {
        "==" if right == "0" => format!("!{left}"),
        "==" if left == "0" => format!("!{right}"),
        ">" | ">=" => format!("({right} {} {left})", sign.replace('>', "<")),
        _ if is_commutative(sign) && right < left => format!("({right} {sign} {left})"),
        _ => format!("({left} {sign} {right})"),
    }
}

fn is_commutative(sign: &str) -> bool {
    matches!(sign, "==" | "!=" | "+" | "*")
}

/// Parentheses in it leave a trace only if they hold an operation, so `(p)->next` is `p->next`.
fn operand(words: &[&str], depth: usize) -> String {
    let mut parts = Vec::new();
    let (closing, mut index) = (closing_brackets(words), 0);
    while let Some(word) = words.get(index) {
        let close = if *word == "(" { closing[index] } else { None };
        parts.push(match close.map(|close| &words[index + 1..close]) {
            Some(inner)
                if inner.iter().skip(1).step_by(2).all(|word| matches!(*word, "->" | ".")) =>
            {
                inner.join(" ")
            }
            Some(inner) => format!("({})", nested(inner, depth + 1)),
            None if *word == "NULL" => "0".to_owned(),
            None => (*word).to_owned(),
        });
        index = close.unwrap_or(index) + 1;
    }
    parts.join(" ")
}

#[cfg(test)]
mod tests {
    fn form(text: &str) -> String {
        super::form(&crate::source::c::tokens::split(text))
    }

    #[test]
    fn other_spellings_are_equal() {
        for (a, b) in [
            ("s->n -= e->size", "s->n = s->n - e->size"),
            ("check(n >= 0 && n <= MAX)", "check(0 <= n && (n <= MAX))"),
            ("p == NULL", "!p"),
            ("i++", "i += 1"),
            ("x = a * b", "x = b * a"),
        ] {
            assert_eq!(form(a), form(b));
        }
    }

    /// Writing `a += 1` as `a = a + 1` would double the text at each level.
    #[test]
    fn a_nested_assignment_is_not_written_out_again_at_each_level() {
        let nested = "(".repeat(30) + "a" + &" += 1)".repeat(30);
        assert!(form(&nested).len() < 3 * nested.len());
    }

    #[test]
    fn other_meanings_differ() {
        for (a, b) in [
            ("a < b", "b < a"),
            ("a < b", "a <= b"),
            ("x -= a - b", "x = x - a - b"),
            ("a / b * c", "c * a / b"),
            ("(a + b) * c", "a + b * c"),
        ] {
            assert_ne!(form(a), form(b));
        }
    }
}
