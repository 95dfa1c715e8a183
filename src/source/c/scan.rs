//! The functions, macros and includes of a C file.
//!
//! The top level is split by counting braces. That is fast enough for preprocessed files of many
//! megabytes, and a construct that no parser knows spoils one function at most.

use super::contracts;
use super::tokens::{self, Token, TokenKind};
use crate::source::file::SourceFile;
use crate::source::outline::{Function, Outline};

/// Words that are followed by parentheses in a function's head, and are not its name.
const DECORATIONS: [&str; 7] =
    ["__attribute__", "__attribute", "__declspec", "__asm__", "asm", "__typeof__", "typeof"];

pub fn outline(file: &SourceFile) -> Outline {
    let mut scanner = Scanner {
        file,
        outline: Outline::default(),
        state: Progress::default(),
        conditionals: Vec::new(),
    };
    for token in tokens::tokens(&file.text) {
        match token.kind {
            TokenKind::Directive => scanner.directive(&token.text[1..]),
            _ if scanner.state.braces > 0 => scanner.inside_braces(token),
            _ => scanner.top_level(token),
        }
    }
    scanner.outline
}

/// The names outside the functions' bodies and parameter lists, and those of macros.
pub fn declared_names(file: &SourceFile) -> impl Iterator<Item = &str> {
    let mut bodies = file.outline().functions.iter().map(|function| &function.braces).peekable();
    let (mut parentheses, mut before) = (0usize, ["", ""]);
    tokens::tokens(&file.text).filter_map(move |token| {
        while bodies.next_if(|body| body.end <= token.offset).is_some() {}
        if token.kind == TokenKind::Directive {
            let mut words = tokens::tokens(&token.text[1..]).map(|word| word.text);
            return words.next().filter(|word| *word == "define").and(words.next());
        }
        if bodies.peek().is_some_and(|body| body.contains(&token.offset)) {
            return None;
        }
        let is_function_pointer = before == ["(", "*"];
        before = [before[1], token.text];
        match token.text {
            "(" => parentheses += 1,
            ")" => parentheses = parentheses.saturating_sub(1),
            _ => {}
        }
        Some(token.text)
            .filter(|word| tokens::is_identifier(word) && (parentheses == 0 || is_function_pointer))
    })
}

struct Scanner<'a> {
    file: &'a SourceFile,
    outline: Outline,
    state: Progress<'a>,
    /// The brace depth at each open `#if`, since each of its branches starts from there.
    conditionals: Vec<usize>,
}

#[derive(Default)]
struct Progress<'a> {
    braces: usize,
    parentheses: usize,
    previous: Option<Token<'a>>,
    /// The best guess at a function's name in the current declaration, and how good it is.
    name: Option<(u8, Token<'a>)>,
    /// The name before the latest `;`, for definitions in the old K&R style.
    earlier_name: Option<Token<'a>>,
    has_initializer: bool,
    /// A nested name is then an attribute's, as in `struct __attribute__((aligned(8))) {`.
    has_attribute: bool,
    /// The name and the opening brace of the function that is being passed.
    open: Option<(Token<'a>, usize)>,
}

impl<'a> Scanner<'a> {
    fn top_level(&mut self, token: Token<'a>) {
        let state = &mut self.state;
        let previous = state.previous.replace(token);
        match token.text {
            "(" => {
                let candidate = previous
                    .filter(|word| state.name.is_none() || !contracts::is_contract_word(word.text))
                    .and_then(|word| Some((name_rank(word.text, state.parentheses)?, word)));
                if candidate.is_some_and(|new| state.name.is_none_or(|old| outranks(new.0, old.0)))
                {
                    state.name = candidate;
                }
                state.parentheses += 1;
            }
            word if DECORATIONS.contains(&word) => state.has_attribute = true,
            ")" => state.parentheses = state.parentheses.saturating_sub(1),
            "=" if state.parentheses == 0 => state.has_initializer = true,
            ";" => {
                let earlier_name = state.name.map(|name| name.1).or(state.earlier_name);
                *state = Progress { earlier_name, previous: state.previous, ..Progress::default() };
            }
            // The brace of `extern "C" {` opens no scope.
            "{" if previous.is_some_and(|token| token.kind == TokenKind::Literal) => {}
            "{" => {
                let name = match previous.map(|token| token.text) {
                    Some(";") => state.earlier_name,
                    Some(")") if !state.has_initializer => state
                        .name
                        .filter(|name| name.0 != NESTED || !state.has_attribute)
                        .map(|name| name.1),
                    _ => None,
                };
                state.open = name.map(|name| (name, token.offset));
                state.braces = 1;
            }
            _ => {}
        }
    }

    fn inside_braces(&mut self, token: Token<'a>) {
        match token.text {
            "{" => self.state.braces += 1,
            "}" => self.state.braces -= 1,
            _ => return,
        }
        if self.state.braces > 0 {
            return;
        }
        self.state.previous = Some(token);
        if let Some((name, brace)) = self.state.open.take() {
            self.outline.add(Function {
                name: name.text.to_owned(),
                first_line: self.file.line_at(name.offset),
                last_line: self.file.line_at(token.offset),
                head: name.offset..brace,
                braces: brace..token.offset + 1,
                is_proof_code: name.text.ends_with("harness"),
                ..Function::default()
            });
            self.state = Progress::default();
        }
    }

    fn directive(&mut self, text: &str) {
        let mut words = tokens::tokens(text);
        match words.next().map(|word| word.text) {
            Some("if" | "ifdef" | "ifndef") => self.conditionals.push(self.state.braces),
            Some("else" | "elif") => {
                self.state.braces = self.conditionals.last().copied().unwrap_or(self.state.braces);
            }
            Some("endif") => {
                self.conditionals.pop();
            }
            Some("include") => {
                let target = text.split_once("include").map_or("", |parts| parts.1.trim_start());
                let between = |open, close| Some(target.strip_prefix(open)?.split_once(close)?.0);
                // `<string.h>` is the system's even if we have one; `<lib/string.h>` may be ours.
                let angled = || between('<', '>').filter(|path| path.contains('/'));
                self.outline.includes.extend(between('"', '"').or_else(angled).map(str::to_owned));
                let system = between('<', '>').filter(|path| !path.contains('/'));
                self.outline.system_includes.extend(system.map(str::to_owned));
            }
            Some("define") => {
                let Some(name) = words.next() else { return };
                let rest = &text[name.offset + name.text.len()..];
                if let Some((_, replacement)) =
                    rest.strip_prefix('(').and_then(|inside| inside.split_once(')'))
                {
                    let known = self.outline.macros.entry(name.text.to_owned()).or_default();
                    known.push_str(replacement);
                    known.push('\n');
                }
            }
            _ => {}
        }
    }
}

const NESTED: u8 = 0;
const RESERVED: u8 = 1;
const PLAIN: u8 = 2;

/// How likely a word before `(` is the function's name. It is nested in `void (*get(int))(int)`,
/// and annotations such as `__acquires(lock)` have reserved names.
fn name_rank(word: &str, parentheses: usize) -> Option<u8> {
    let possible = tokens::is_identifier(word) && !DECORATIONS.contains(&word) && parentheses <= 1;
    possible.then(|| match parentheses {
        0 if word.starts_with("__") => RESERVED,
        0 => PLAIN,
        _ => NESTED,
    })
}

/// Among plain words the last wins, since a macro such as `API(int)` comes before the name.
fn outranks(new: u8, old: u8) -> bool {
    new > old || new == PLAIN
}
