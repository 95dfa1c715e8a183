//! The variables that a function declares, and the lines on which each can be named.

use std::ops::{Range, RangeInclusive};

use rustc_hash::FxHashMap;

use super::tokens::{self, Token, TokenKind};
use crate::source::SourceFile;

/// The keywords that start a statement which declares nothing.
const STATEMENT_WORDS: [&str; 14] = [
    "break", "case", "continue", "default", "do", "else", "for", "goto", "if", "return", "sizeof",
    "switch", "typedef", "while",
];

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Declaration {
    /// The lines of the statement that declares it.
    pub lines: RangeInclusive<u32>,
    /// The first and the last line of its block. The function's own block has no limits, since the
    /// steps of a contract bear lines outside it.
    pub first_line: u32,
    pub last_line: u32,
    /// Other code follows on that line, so a step there may be outside the scope.
    pub shares_last_line: bool,
    pub has_initializer: bool,
    pub is_static: bool,
}

/// The declarations of a function's variables, by their names.
#[derive(Default)]
pub struct Declarations(FxHashMap<String, Vec<Declaration>>);

/// A block or a `for` that has not ended yet.
struct OpenBlock<'t> {
    is_loop: bool,
    first_line: u32,
    declared: Vec<(&'t str, Declaration)>,
}

impl SourceFile {
    /// The body of the C function on a line.
    pub fn braces_at(&self, line: u32) -> Option<&Range<usize>> {
        let outline = self.outline();
        self.is_c().then_some(&outline.functions[outline.function_at(line, None)?].braces)
    }
}

impl Declarations {
    /// `braces` is a function's body.
    pub fn new(file: &SourceFile, braces: &Range<usize>) -> Self {
        let code = tokens::tokens(&file.text[braces.clone()]);
        let code: Vec<Token<'_>> =
            code.filter(|token| token.kind != TokenKind::Directive).collect();
        let words: Vec<&str> = code.iter().map(|token| token.text).collect();
        let line = |index: usize| code.get(index).map(|at| file.line_at(braces.start + at.offset));
        let (mut all, mut scopes, mut index) = (Self::default(), Vec::<OpenBlock<'_>>::new(), 0);
        while let Some(&word) = words.get(index) {
            let starts_statement = index > 0 && matches!(words[index - 1], "{" | "}" | ";" | ":");
            let starts_loop = words[index..].starts_with(&["for", "("]);
            let start = if starts_loop { index + 2 } else { index };
            if word == "{" || starts_loop {
                scopes.push(OpenBlock {
                    is_loop: starts_loop,
                    first_line: line(index).unwrap_or(0),
                    declared: Vec::new(),
                });
            }
            if (starts_loop || starts_statement) && is_declaration(&words[start..]) {
                let statement = up_to_semicolon(&words[start..]);
                let last = line(start + statement.len()).unwrap_or(u32::MAX);
                let declaration = |has_initializer| Declaration {
                    lines: line(start).unwrap_or(last)..=last,
                    first_line: 0,
                    last_line: u32::MAX,
                    shares_last_line: false,
                    has_initializer,
                    is_static: statement.contains(&"static"),
                };
                let declared =
                    declarators(statement).map(|(name, is_set)| (name, declaration(is_set)));
                if let Some(scope) = scopes.last_mut() {
                    scope.declared.extend(declared);
                }
            }
            if starts_loop {
                index = tokens::closing_bracket(&words, index + 1).unwrap_or(words.len());
            } else if matches!(word, "}" | ";") {
                let mut ended = Vec::from_iter(if word == "}" { scopes.pop() } else { None });
                if words.get(index + 1) != Some(&"else") {
                    ended.extend(std::iter::from_fn(|| scopes.pop_if(|scope| scope.is_loop)));
                }
                for OpenBlock { first_line, declared, .. } in ended {
                    for (name, mut declaration) in declared {
                        if !scopes.is_empty() {
                            let next = (index + 1..words.len()).find(|next| words[*next] != "}");
                            declaration.first_line = first_line;
                            declaration.last_line = line(index).unwrap_or(u32::MAX);
                            declaration.shares_last_line = next.and_then(line) == line(index);
                        }
                        all.0.entry(name.to_owned()).or_default().push(declaration);
                    }
                }
            }
            index += 1;
        }
        for namesakes in all.0.values_mut() {
            namesakes.sort_by_key(|declaration| *declaration.lines.start());
        }
        all
    }

    /// The declaration of `name` on a line.
    pub fn on_line(&self, name: &str, line: u32) -> Option<&Declaration> {
        let namesakes = self.0.get(name)?;
        let earlier = namesakes.partition_point(|declaration| *declaration.lines.start() <= line);
        namesakes[..earlier].last().filter(|declaration| declaration.lines.contains(&line))
    }
}

/// `size_t n`, `item *next` and `const int (*f)()` declare; `n = 1` and `f(n)` do not.
fn is_declaration(words: &[&str]) -> bool {
    let is_word =
        |word: &str| word.starts_with(|first: char| first.is_alphabetic() || first == '_');
    match words {
        [first, ..] if !is_word(first) || STATEMENT_WORDS.contains(first) => false,
        [first, ..] if !tokens::is_identifier(first) => true,
        [_, second, ..] => is_word(second) || *second == "*",
        _ => false,
    }
}

fn up_to_semicolon<'a, 't>(words: &'a [&'t str]) -> &'a [&'t str] {
    let mut index = 0;
    while words.get(index).is_some_and(|word| !matches!(*word, ";" | "}" | ")")) {
        index = tokens::closing_bracket(words, index).unwrap_or(words.len() - 1) + 1;
    }
    &words[..index]
}

/// Each name that a statement declares, and whether it has an initializer.
fn declarators<'t>(statement: &[&'t str]) -> impl Iterator<Item = (&'t str, bool)> {
    tokens::split_at_top(statement, ",").into_iter().filter_map(|declarator| {
        let sides = tokens::split_at_top(declarator, "=");
        let head = sides[0];
        let end = head.iter().position(|word| matches!(*word, "[" | ")")).unwrap_or(head.len());
        let name = head[..end]
            .iter()
            .rfind(|word| tokens::is_identifier(word) && !word.starts_with("__attr"))?;
        Some((*name, sides.len() > 1))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_variable_ends_with_its_block_or_its_loop() {
        let text = "void f(void) {
            int x = 1, *p, a[2] = {1, 2};
            {
              item *x;
              x = 0;
            }
            for (int i = 0; i < 2; i++)
              if (i) x++;
              else x--;
            { int y; } void (*g)(int n) = 0;
        }";
        let file = SourceFile::new("f.c", text.into());
        let declarations = Declarations::new(&file, file.body_of("f").unwrap());
        for (name, line, expected) in [
            ("x", 2, Some((u32::MAX, true, false))),
            ("p", 2, Some((u32::MAX, false, false))),
            ("a", 2, Some((u32::MAX, true, false))),
            ("x", 4, Some((6, false, false))),
            ("x", 5, None),
            ("i", 7, Some((9, true, false))),
            ("y", 10, Some((10, false, true))),
            ("g", 10, Some((u32::MAX, true, false))),
            ("n", 10, None),
        ] {
            let found = declarations.on_line(name, line);
            let found = found.map(|at| (at.last_line, at.has_initializer, at.shares_last_line));
            assert_eq!(found, expected, "{name} on line {line}");
        }
    }
}
