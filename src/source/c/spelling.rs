//! Views of an expression in which casts, names or spacing do not count.

use super::tokens::{self, closing_bracket, is_identifier};

const TYPE_WORDS: [&str; 16] = [
    "_Bool", "bool", "char", "const", "double", "enum", "float", "int", "long", "short", "signed",
    "struct", "union", "unsigned", "void", "volatile",
];

/// The tokens of `text` without casts: `p [ 3 ]` for `((uint8_t *)p)[(signed long int)3]`.
pub fn without_casts(text: &str) -> Vec<&str> {
    let words = tokens::split(text);
    let mut kept: Vec<&str> = Vec::new();
    let mut index = 0;
    while let Some(&word) = words.get(index) {
        let is_call = |before: &[&str]| {
            before.last().is_some_and(|last| is_identifier(last) || *last == "sizeof")
        };
        if word == "("
            && !is_call(&kept)
            && let Some(length) = cast_length(&words[index..])
        {
            index += length;
            continue;
        }
        // Rust writes `n as usize`.
        if word == "as" && words.get(index + 1).is_some_and(|type_| is_identifier(type_)) {
            index += 2;
            continue;
        }
        match kept[..] {
            [.., "(", only] if word == ")" && !is_call(&kept[..kept.len() - 2]) => {
                kept.truncate(kept.len() - 2);
                kept.push(only);
            }
            _ => kept.push(word),
        }
        index += 1;
    }
    kept
}

/// How many of the tokens at the start of `words`, which is a parenthesis, are a cast.
fn cast_length(words: &[&str]) -> Option<usize> {
    let is_part = |word: &&&str| is_identifier(word) || TYPE_WORDS.contains(word) || **word == "*";
    let inner = &words[1..=words[1..].iter().take_while(is_part).count()];
    let [")", next, ..] = words[inner.len() + 1..] else { return None };
    let starts_operand = next.starts_with(|letter: char| letter.is_alphanumeric() || letter == '_');
    let is_type = match inner {
        [] => false,
        [.., "*"] => true,
        [name] if name.ends_with("_t") || starts_operand && next != "as" => true,
        _ => TYPE_WORDS.contains(&inner[0]),
    };
    is_type.then_some(inner.len() + 2)
}

/// Without casts and parentheses, which verifiers add and drop as they print an expression.
pub fn bare(text: &str) -> Vec<&str> {
    let mut words = without_casts(text);
    words.retain(|word| !matches!(*word, "(" | ")"));
    words
}

/// Equal for texts that differ only in names, casts and parentheses.
pub fn skeleton(text: &str) -> impl Iterator<Item = &str> {
    bare(text).into_iter().map(|word| if is_identifier(word) { "_" } else { word })
}

/// The arguments of the call that `words` start with, as in `assert ( a , b )` or `assert ! ( a )`.
pub fn call_at_start<'a, 't>(words: &'a [&'t str]) -> Option<(&'t str, &'a [&'t str])> {
    let is_path = |word: &&&str| is_identifier(word) || matches!(**word, ":" | "!");
    let open = words.iter().take_while(is_path).count();
    let name = words[..open].iter().rfind(|word| is_identifier(word))?;
    if words.get(open) != Some(&"(") {
        return None;
    }
    Some((name, &words[open + 1..closing_bracket(words, open)?]))
}

/// Tokens as a person would space them: `p->a[i] < f(x)` for `p -> a [ i ] < f ( x )`.
pub fn tidy(text: &str) -> String {
    let words = tokens::split(text);
    let is_word = |word: &str| {
        word.starts_with(|letter: char| letter.is_alphanumeric() || "_\"'".contains(letter))
    };
    let ends_operand = |word: &str| word != "return" && is_word(word) || matches!(word, ")" | "]");
    let mut spelled = String::new();
    for (index, word) in words.iter().enumerate() {
        let before =
            |distance: usize| index.checked_sub(distance).map_or("", |earlier| words[earlier]);
        let is_path = |colon: &str, other: &str| colon == ":" && other == ":";
        let follows_prefix = matches!(before(1), "" | "(" | "[" | "." | "->" | "!" | "~")
            || matches!(before(1), "*" | "&" | "-" | "++" | "--") && !ends_operand(before(2))
            || is_path(before(1), before(2));
        let is_suffix = matches!(*word, ")" | "]" | "," | ";" | "." | "->")
            || matches!(*word, "(" | "[" | "++" | "--" | "!") && ends_operand(before(1))
            || is_path(word, before(1))
            || is_path(word, words.get(index + 1).unwrap_or(&""));
        if !follows_prefix && !is_suffix {
            spelled.push(' ');
        }
        spelled.push_str(word);
    }
    spelled
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn casts_go_and_calls_stay() {
        let plain = |text| tidy(&without_casts(text).join(" "));
        assert_eq!(plain("((uint8_t *)p)[(signed long int)3]"), "p[3]");
        assert_eq!(
            plain("f(x) + sizeof(int) * (Size) n - (a) * b"),
            "f(x) + sizeof(int) * n - a * b"
        );
        assert_eq!(plain("total += (n as u64) * size as c_ulong"), "total += n * size");
        assert_eq!(plain("*q = -(a + b) & !c"), "*q = -(a + b) & !c");
    }
}
