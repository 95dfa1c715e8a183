//! The clauses of function contracts, on definitions and on declarations.
//!
//! Projects wrap CBMC's keywords in macros of their own, such as `__contract__(requires(..))` or
//! `REQUIRES(..)`. So a clause is known by the last word of its name.

use super::tokens::{self, Token, TokenKind};
use crate::model::code::{Clause, ClauseKind};
use crate::source::file::SourceFile;

/// The clauses in a file, in order.
pub fn clauses(file: &SourceFile) -> Vec<Clause> {
    let mut code = tokens::tokens(&file.text).filter(|token| token.kind != TokenKind::Directive);
    let mut bodies = file.outline().functions.iter().map(|function| &function.braces).peekable();
    let (mut found, mut function, mut before) = (Vec::new(), "", None::<Token<'_>>);
    let mut parentheses = 0usize;
    while let Some(token) = code.next() {
        while bodies.next_if(|body| body.end <= token.offset).is_some() {}
        if bodies.peek().is_some_and(|body| body.contains(&token.offset)) {
            (function, before) = ("", None);
            continue;
        }
        let word = before.replace(token).filter(|token| token.kind == TokenKind::Word);
        let kind =
            if function.is_empty() { None } else { word.and_then(|word| kind_of(word.text)) };
        match (token.text, word, kind) {
            ("(", Some(word), Some(kind)) => {
                found.push(Clause {
                    function: function.to_owned(),
                    kind,
                    text: enclosed(&mut code),
                    file: file.path.clone(),
                    line: file.line_at(word.offset),
                });
                before = None;
            }
            ("(", ..) => {
                let is_name = |word: &Token<'_>| parentheses == 0 && is_function_name(word.text);
                function = word.filter(is_name).map_or(function, |word| word.text);
                parentheses += 1;
            }
            (")", ..) => parentheses = parentheses.saturating_sub(1),
            (";", ..) => (function, parentheses) = ("", 0),
            _ => {}
        }
    }
    found
}

pub fn kind_of(name: &str) -> Option<ClauseKind> {
    let last_word = name.trim_matches('_').rsplit('_').next()?;
    match last_word.to_ascii_lowercase().as_str() {
        "requires" => Some(ClauseKind::Requires),
        "ensures" => Some(ClauseKind::Ensures),
        "assigns" | "frees" => Some(ClauseKind::Assigns),
        _ => None,
    }
}

/// Whether `name` is a word of a contract, which follows a function's name and is not one.
pub fn is_contract_word(name: &str) -> bool {
    kind_of(name).is_some() || name.trim_matches('_').to_ascii_lowercase().ends_with("contract")
}

fn is_function_name(word: &str) -> bool {
    tokens::is_identifier(word) && !word.starts_with("__") && !is_contract_word(word)
}

/// The tokens up to the parenthesis that closes the one just read.
fn enclosed<'a>(code: &mut impl Iterator<Item = Token<'a>>) -> String {
    let (mut words, mut depth) = (Vec::new(), 1usize);
    for token in code {
        match token.text {
            "(" => depth += 1,
            ")" if depth == 1 => break,
            ")" => depth -= 1,
            _ => {}
        }
        words.push(token.text);
    }
    words.join(" ")
}
