//! One spelling for expressions that C lets people write in several ways.

use super::tokens::{closing_brackets, split_at_top, unparenthesized};

/// From the loosest to the tightest.
const OPERATORS: [&str; 19] = [
    ",", "=", "+=", "-=", "*=", "/=", "|=", "&=", "?", "||", "&&", "==", "!=", "<", "<=", ">",
    ">=", "+", "*",
];
const MAX_DEPTH: usize = 32;

/// Equal for `a += b` and `a = a + b`, `a > b` and `b < a`, `p == NULL` and `!p`, and the like.
pub fn form(words: &[&str]) -> String {
    nested(words, 0)
}

fn nested(words: &[&str], depth: usize) -> String {
    let words = unparenthesized(words);
    if depth == MAX_DEPTH {
        return words.join(" ");
    }
    if let [variable @ .., step @ ("++" | "--")] | [step @ ("++" | "--"), variable @ ..] = words
        && depth == 0
    {
        return nested(&[variable, &["="], variable, &[&step[..1], "1"]].concat(), 1);
    }
    let split = OPERATORS.into_iter().map(|operator| (operator, split_at_top(words, operator)));
    let Some((operator, parts)) = split
        .into_iter()
        .find(|split| split.1.len() > 1 && split.1.iter().all(|part| !part.is_empty()))
    else {
        return flat(words, depth);
    };
    let is_simple = |part: &&[&str]| {
        ["-", "/", "%", "<<", ">>", "&", "|", "^"]
            .iter()
            .all(|operator| split_at_top(part, operator).len() == 1)
    };
    match (operator, &parts[..]) {
        // The target is written twice, so one that assigns too would double at each level.
        ("+=" | "-=" | "*=" | "/=" | "|=" | "&=", [target, value])
            if !target.iter().any(|word| word.ends_with('=')) =>
        {
            let value =
                if value.len() > 1 { [&["("], *value, &[")"]].concat() } else { value.to_vec() };
            return nested(
                &[target, &["="][..], target, &[&operator[..1]], &value].concat(),
                depth + 1,
            );
        }
        ("==", [value, ["0" | "NULL"]] | [["0" | "NULL"], value]) => {
            return nested(&[&["!", "("], *value, &[")"]].concat(), depth + 1);
        }
        _ => {}
    }
    let mut operands: Vec<String> = parts.iter().map(|part| nested(part, depth + 1)).collect();
    match (operator, &parts[..]) {
        (">" | ">=", [_, _]) => {
            return format!("({} {} {})", operands[1], operator.replace('>', "<"), operands[0]);
        }
        ("==" | "!=" | "+" | "*", [_, _]) if parts.iter().all(is_simple) => {
            operands.sort_unstable();
        }
        _ => {}
    }
    format!("({})", operands.join(&format!(" {operator} ")))
}

/// Words with no operator that we know at their top level. Parentheses around a plain variable or
/// field mean nothing.
fn flat(words: &[&str], depth: usize) -> String {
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

    /// `a += 1` becomes `a = a + 1`, which names its target twice.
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
