//! Files and functions as the hashes that a snapshot keeps of them.

use std::collections::BTreeMap;

use super::c::tokens::{self, Token, TokenKind};
use super::c::{known_functions, spelling};
use super::file::SourceFile;
use super::outline::Function;
use crate::model::code::{Clause, ClauseKind, FileCode, FunctionCode, Role, StatementCode};
use crate::model::digest;

/// A constant's name, its line, and the hash of its definition.
pub type Constant<'a> = (&'a str, u32, u32);

pub fn of_file(file: &SourceFile) -> FileCode {
    let mut constants: BTreeMap<u32, u32> = BTreeMap::new();
    for (name, _, definition) in self::constants(file) {
        let known = constants.entry(digest::short(name)).or_default();
        *known = known.rotate_left(1) ^ definition;
    }
    let functions = file.outline().functions.iter().filter(|function| !function.is_proof_code);
    FileCode {
        path: file.path.clone(),
        role: file.role,
        declarations: declarations(file),
        functions: functions.fold(0, |all, function| all.wrapping_add(digest_of(file, function))),
        constants: constants.into_iter().collect(),
    }
}

pub fn of_function(file: &SourceFile, function: &Function) -> FunctionCode {
    let statements = &function.body(file).statements;
    let statement_code = |statement: &super::Statement| StatementCode {
        line: statement.first_line,
        text: digest::short(&statement.text),
        skeleton: digest::short_of(spelling::skeleton(&statement.text)),
        guard: statement.guard.map(|(test, _)| test),
    };
    let clause = |statement: &super::Statement| {
        let (kind, text) = condition_of(&statement.text)?;
        let (function, file) = (function.name.clone(), file.path.clone());
        Some(Clause { function, kind, text, file, line: statement.first_line })
    };
    let of_harness = function
        .clauses
        .iter()
        .filter(|it| matches!(it.kind, ClauseKind::Stub | ClauseKind::Bound));
    let words = words(&file.text[function.head.start..function.braces.end]);
    FunctionCode {
        name: function.name.clone(),
        file: file.path.clone(),
        role: if function.is_proof_code { Role::Proof } else { file.role },
        digest: digest_of(file, function),
        names: words.filter(|word| tokens::is_identifier(word)).collect(),
        locals: function.body(file).locals.iter().map(String::as_str).collect(),
        statements: statements.iter().map(statement_code).collect(),
        clauses: statements.iter().filter_map(clause).chain(of_harness.cloned()).collect(),
    }
}

/// What a statement assumes or asserts. An assertion's message is no part of that.
fn condition_of(statement: &str) -> Option<(ClauseKind, String)> {
    let words = tokens::split(statement);
    let (name, arguments) = spelling::call_at_start(&words)?;
    let kind = match name {
        _ if known_functions::sounds_like_assume(name) => ClauseKind::Assumes,
        _ if known_functions::sounds_like_assert(name) || name.ends_with("assert") => {
            ClauseKind::Asserts
        }
        _ => return None,
    };
    let mut arguments = tokens::split_at_top(arguments, ",");
    let is_message = |argument: &&[&str]| argument.first().is_none_or(|it| it.starts_with('"'));
    let message = arguments.iter().skip(1).position(is_message);
    arguments.truncate(message.map_or(usize::MAX, |position| position + 1));
    let text = match arguments[..] {
        [left, right] if name.ends_with("_eq") => [left, &["=="], right].concat(),
        [left, right] if name.ends_with("_ne") => [left, &["!="], right].concat(),
        _ => arguments.join(&","),
    };
    Some((kind, text.join(" ")))
}

/// The tokens of `text`, with those of its directives. A pragma only talks to tools.
fn words(text: &str) -> impl Iterator<Item = &str> {
    tokens::tokens(text).flat_map(|token| {
        let directive = token.text.strip_prefix('#').filter(|_| token.kind == TokenKind::Directive);
        let code = directive.filter(|it| !it.trim_start().starts_with("pragma"));
        let inner = tokens::tokens(code.unwrap_or_default()).map(|word| word.text);
        directive.is_none().then_some(token.text).into_iter().chain(inner)
    })
}

fn digest_of(file: &SourceFile, function: &Function) -> u32 {
    let head = tokens::split(&file.text[function.head.clone()]);
    let open = head.iter().position(|word| *word == "(").unwrap_or(0);
    // A contract may follow the parameters.
    let parameters = tokens::closing_bracket(&head, open).map_or(&[][..], |end| &head[open..end]);
    let mut body: Vec<&str> = Vec::new();
    let mut words = words(&file.text[function.braces.clone()]);
    while let Some(word) = words.next() {
        if known_functions::sounds_like_assume(word) {
            let start = body.iter().rposition(|it| matches!(*it, ";" | "{" | "}" | ")"));
            body.truncate(start.map_or(0, |start| start + 1));
            words.find(|word| *word == ";");
        } else {
            body.push(word);
        }
    }
    digest::short_of(parameters.iter().copied().chain(body))
}

/// The items outside functions. Each ends with a `;`, or is a directive.
fn items(file: &SourceFile) -> Vec<Vec<Token<'_>>> {
    let (mut items, mut item) = (Vec::new(), Vec::new());
    let mut bodies = file.outline().functions.iter().map(|it| &it.braces).peekable();
    // In Rust these are attributes, and those of proofs are compared as clauses.
    let counts = |token: &Token<'_>| file.is_c() || token.kind != TokenKind::Directive;
    for token in tokens::tokens(&file.text).filter(counts) {
        while bodies.next_if(|body| body.end <= token.offset).is_some() {}
        if bodies.peek().is_some_and(|body| body.contains(&token.offset)) {
            item.clear();
        } else if token.kind == TokenKind::Directive {
            items.push(vec![token]);
        } else if token.text == ";" {
            items.push(std::mem::take(&mut item));
        } else {
            item.push(token);
        }
    }
    items.push(item);
    items
}

fn words_of<'a>(item: &[Token<'a>]) -> Vec<&'a str> {
    item.iter().flat_map(|token| words(token.text)).collect()
}

/// The order of the items does not count, so moving one changes nothing.
fn declarations(file: &SourceFile) -> u32 {
    let is_prototype = |item: &[Token<'_>]| {
        item.last().is_some_and(|last| last.text == ")")
            && !item.iter().any(|token| matches!(token.text, "=" | "typedef"))
    };
    let items = items(file);
    let kept = items.iter().filter(|item| !is_prototype(item)).map(|item| words_of(item));
    kept.filter(|words| !words.is_empty()).map(digest::short_of).fold(0, u32::wrapping_add)
}

/// Its macros, and the variables and constants that it gives a value outside functions.
pub fn constants(file: &SourceFile) -> Vec<Constant<'_>> {
    let items = items(file);
    let constants = items.iter().filter_map(|item| {
        let words = words_of(item);
        let name = match words[..] {
            ["define", name, ..] => name,
            _ => {
                let declared = &words[..words.iter().position(|word| *word == "=")?];
                let before_type = declared.split(|word| matches!(*word, "[" | ":")).next()?;
                before_type.iter().copied().rfind(|word| tokens::is_identifier(word))?
            }
        };
        let named = item.iter().find(|token| token.text == name).or(item.first())?;
        Some((name, file.line_at(named.offset), digest::short_of(words)))
    });
    constants.collect()
}

/// The name and the rest of each `#define`.
pub fn macros(file: &SourceFile) -> Vec<(&str, &str)> {
    let directives = tokens::tokens(&file.text).filter(|it| it.kind == TokenKind::Directive);
    let definitions = directives.filter_map(|directive| {
        let text = directive.text.strip_prefix('#')?;
        let mut words = tokens::tokens(text);
        let name = words.next().filter(|it| it.text == "define").and(words.next())?;
        Some((name.text, &text[name.offset + name.text.len()..]))
    });
    // A parenthesis right after the name opens a list of parameters.
    definitions.filter(|(_, rest)| !rest.starts_with('(')).collect()
}
