//! The variable or expression that holds the result of a call.

use super::facts::{self, Constraint};
use super::interface::is_allocator;
use super::number::without_casts;
use crate::model::only;
use crate::source::c::tokens;

const ASSIGNMENTS: [&str; 13] =
    ["=", "++", "--", "+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>="];

/// What holds the result of the call in a statement: the target of an assignment, or the call.
pub fn receiver(statement: &str, function: &str) -> Option<String> {
    let words = tokens::split(statement);
    let name = words.windows(2).position(|pair| pair == [function, "("]);
    // An allocator is often behind a macro, as in `p = NEW(node)`.
    let in_macro = || {
        words.windows(3).position(|three| three[0] == "=" && three[2] == "(").map(|index| index + 1)
    };
    let name = name.or_else(|| if is_allocator(function) { in_macro() } else { None })?;
    let call = &words[name..=tokens::closing_bracket(&words, name + 1)?];
    let Some(sign) = words[..name].iter().rposition(|word| *word == "=") else {
        return (words[0] != "return").then(|| call.join(" "));
    };
    let mut depth = 0;
    let is_in_target = |word: &&&str| {
        depth += i32::from(matches!(**word, ")" | "]")) - i32::from(matches!(**word, "(" | "["));
        depth >= 0
    };
    let length = words[..sign].iter().rev().take_while(is_in_target).count();
    let is_nested = length < sign;
    let end =
        if is_nested { tokens::closing_bracket(&words, sign - length - 1)? } else { words.len() };
    let target = &words[sign - length..sign];
    // Without the outline, a declaration still has its type.
    let is_word =
        |word: &str| word.starts_with(|first: char| first.is_ascii_alphabetic() || first == '_');
    let start = target
        .windows(2)
        .rposition(|pair| is_word(pair[0]) && is_word(pair[1]))
        .map_or(0, |index| index + 1);
    (without_casts(words.get(sign + 1..end)?) == call).then(|| facts::subject(&target[start..]))
}

/// The equation for `receiver`. Verifiers write `a[2]` for `a[i]`, and `dev.len` for `p->len`.
pub fn about_element<'f>(facts: &'f [Constraint], receiver: &str) -> Option<&'f Constraint> {
    fn last_name(subject: &str) -> Option<&str> {
        let (path, is_element) =
            subject.split_once(" [").map_or((subject, false), |(array, _)| (array, true));
        path.rsplit(' ').next().filter(|name| is_element || *name != path)
    }
    let equations = || facts.iter().filter(|fact| fact.is_equation());
    equations().find(|fact| fact.subject == receiver).or_else(|| {
        let name = last_name(receiver)?;
        only(equations().filter(|fact| last_name(&fact.subject) == Some(name)))
    })
}

pub fn mentions(statement: &str, receiver: &str) -> bool {
    let (words, wanted) = (tokens::split(statement), tokens::split(receiver));
    (0..words.len()).any(|at| {
        words[at..].starts_with(&wanted)
            && !matches!(words.get(at + wanted.len()), Some(&"->" | &"["))
    })
}

pub fn changes(statement: &str, receiver: &str) -> bool {
    let (words, wanted) = (tokens::split(statement), tokens::split(receiver));
    (0..words.len())
        .filter(|at| words[*at..].starts_with(&wanted) && !tokens::is_member(&words, *at))
        .any(|at| {
            let before = at.checked_sub(1).map(|index| words[index]);
            let is_written =
                words.get(at + wanted.len()).is_some_and(|next| ASSIGNMENTS.contains(next));
            is_written && before != Some("*") || matches!(before, Some("++" | "--" | "&"))
        })
}
