//! Makes `#if` blocks fit for a parser that knows them only around whole statements.

use std::ops::Range;

use crate::source::c::tokens::{self, Token, TokenKind};

/// From an `#if`, `#elif` or `#else` to the next such line.
struct Arm {
    directive: Range<usize>,
    /// Its tokens, as indices.
    code: Range<usize>,
    is_dead: bool,
}

/// Blanks the code under `#if 0`, and the directives that cut through a statement. Of alternative
/// parts of one statement, the last is kept, so that the statement covers the lines of all.
pub fn simplify(text: String) -> String {
    if !text.contains('#') {
        return text;
    }
    let mut code: Vec<Token<'_>> = Vec::new();
    let mut open: Vec<Vec<Arm>> = Vec::new();
    let mut unwanted: Vec<Range<usize>> = Vec::new();
    for token in tokens::tokens(&text) {
        if token.kind != TokenKind::Directive {
            code.push(token);
            continue;
        }
        let words = tokens::split(&token.text[1..]);
        let directive = token.offset..token.offset + token.text.len();
        let arm = Arm { directive, code: code.len()..code.len(), is_dead: words == ["if", "0"] };
        match words.first().copied() {
            Some("if" | "ifdef" | "ifndef") => open.push(vec![arm]),
            Some(word @ ("elif" | "else" | "endif")) => {
                let Some(mut arms) = open.pop() else { continue };
                arms.last_mut().into_iter().for_each(|last| last.code.end = code.len());
                arms.push(arm);
                if word == "endif" {
                    unwanted.extend(unwanted_in(&arms, &code));
                } else {
                    open.push(arms);
                }
            }
            _ => {}
        }
    }
    blanked(&text, unwanted)
}

/// The last of `arms` is the `#endif`.
fn unwanted_in(arms: &[Arm], code: &[Token<'_>]) -> Vec<Range<usize>> {
    let inside = |pair: &[Arm]| pair[0].directive.end..pair[1].directive.start;
    let mut unwanted: Vec<_> = arms.windows(2).filter(|pair| pair[0].is_dead).map(inside).collect();
    let live: Vec<&[Arm]> = arms.windows(2).filter(|pair| !pair[0].is_dead).collect();
    let Some((_, others)) = live.split_last() else { return unwanted };
    // Whole statements are never dropped: bugs in them would all get one site.
    let is_fragment = |pair: &&[Arm]| {
        let own = &code[pair[0].code.clone()];
        own.iter().rev().skip(1).all(|token| token.text != ";")
    };
    if live.iter().any(|pair| cuts_a_statement(&pair[0], code)) && others.iter().all(is_fragment) {
        unwanted.extend(others.iter().map(|pair| inside(pair)));
        unwanted.extend(arms.iter().map(|arm| arm.directive.clone()));
    }
    unwanted
}

fn cuts_a_statement(arm: &Arm, code: &[Token<'_>]) -> bool {
    let is_boundary = |index: usize| {
        code[..index].last().is_none_or(|token| matches!(token.text, ";" | "{" | "}" | ":"))
    };
    let own = &code[arm.code.clone()];
    let count = |text: &str| own.iter().filter(|token| token.text == text).count();
    !is_boundary(arm.code.start)
        || !is_boundary(arm.code.end)
        || count("{") != count("}")
        || own.first().is_some_and(|token| matches!(token.text, "else" | "}"))
}

/// Lines keep their numbers.
fn blanked(text: &str, mut ranges: Vec<Range<usize>>) -> String {
    ranges.sort_by_key(|range| range.start);
    let (mut kept, mut done) = (String::new(), 0);
    for range in ranges {
        let (start, end) = (range.start.max(done), range.end.max(done));
        kept.push_str(&text[done..start]);
        kept.extend(text[start..end].matches('\n'));
        done = end;
    }
    kept + &text[done..]
}

#[cfg(test)]
mod tests {
    #[test]
    fn only_dead_code_and_parts_of_statements_are_dropped() {
        for (text, expected) in [
            ("x = a +|#if A|b;|#else|c;|#endif|", "x = a +||||c;||"),
            (";|#if A|if (a) {|#else|if (b) {|#endif|}", ";||||if (b) {||}"),
            ("f(a|#ifdef A|, b|#endif|);", "f(a||, b||);"),
            (";|#if 0|a();|#else|b();|#endif", ";|#if 0||#else|b();|#endif"),
        ] {
            assert_eq!(super::simplify(text.replace('|', "\n")), expected.replace('|', "\n"));
        }
        for kept in [
            ";|#if A|a();|#else|b();|#endif",
            ";|#if A|a(); if (a) {|#else|if (b) {|#endif|}",
            "a|#endif|#else|#if 0",
        ] {
            assert_eq!(super::simplify(kept.replace('|', "\n")), kept.replace('|', "\n"));
        }
    }
}
