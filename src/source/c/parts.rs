//! Cuts a C file into the bodies that bear only on their callers, and the rest.
//!
//! A body that nobody calls can still change a program: it may define a macro, or take the address
//! of a function, which a call through a pointer may then reach. Such a body counts as the rest.

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::tokens::{self, Token, TokenKind, is_identifier, is_member};
use crate::model::digest::Hasher;
use crate::model::inventory::FileParts;
use crate::source::SourceFile;

/// What the names in a set of files may stand for.
#[derive(Default)]
pub struct Vocabulary<'a> {
    /// Those that are called or declared as a function somewhere.
    functions: FxHashSet<&'a str>,
    /// Macros that may take an address, each with whether it has parameters.
    far_reaching: FxHashMap<&'a str, bool>,
    /// `__LINE__`, and the macros that use it.
    positional: FxHashSet<&'a str>,
}

struct Macro<'a> {
    name: &'a str,
    parameters: Option<&'a [String]>,
    replacement: Vec<&'a str>,
}

impl<'a> Vocabulary<'a> {
    pub fn new(files: &'a [Arc<SourceFile>]) -> Self {
        let mut vocabulary = Self::default();
        vocabulary.positional.insert("__LINE__");
        vocabulary.far_reaching.insert("__COUNTER__", true);
        for file in files {
            let words = tokens::split(&file.text);
            let is_called = |index: &usize| {
                is_identifier(words[*index])
                    && is_call(&words, *index)
                    && !is_member(&words, *index)
            };
            vocabulary.functions.extend((0..words.len()).filter(is_called).map(|at| words[at]));
        }
        vocabulary.add_macros(&files.iter().flat_map(|file| macros_of(file)).collect::<Vec<_>>());
        vocabulary
    }

    fn add_macros(&mut self, macros: &[Macro<'a>]) {
        let mut users: FxHashMap<&str, Vec<&Macro<'a>>> = FxHashMap::default();
        for user in macros {
            user.replacement.iter().for_each(|word| users.entry(word).or_default().push(user));
        }
        let mut pending: Vec<&Macro<'a>> = macros.iter().collect();
        while let Some(Macro { name, parameters, replacement }) = pending.pop() {
            let is_parameter = |word: &str| parameters.iter().copied().flatten().any(|p| p == word);
            // `##` may make any name.
            let reaches_far = replacement.windows(2).any(|pair| pair == ["#", "#"])
                || (0..replacement.len())
                    .any(|at| !is_parameter(replacement[at]) && self.reaches_far(replacement, at));
            let is_positional = replacement.iter().any(|word| self.positional.contains(word));
            let mut is_news = is_positional && self.positional.insert(name);
            if reaches_far && !self.far_reaching.contains_key(name) {
                self.far_reaching.insert(name, parameters.is_some());
                is_news = true;
            }
            if is_news {
                pending.extend(users.get(name).into_iter().flatten());
            }
        }
    }

    fn reaches_far(&self, words: &[&str], index: usize) -> bool {
        match self.far_reaching.get(words[index]) {
            _ if is_member(words, index) => false,
            Some(true) => true,
            // `#define add lib_add` names a function, and `add(…)` only calls it.
            Some(false) => !is_call(words, index),
            None => self.functions.contains(words[index]) && !is_call(words, index),
        }
    }

    pub fn parts(&self, file: &SourceFile) -> FileParts {
        let all: Vec<Token<'_>> = tokens::tokens(&file.text).collect();
        let (mut parts, mut rest, mut done) = (FileParts::default(), Hasher::new("rest"), 0);
        // After a `#line`, nothing tells which function of a compiled program a body is.
        let functions =
            if file.has_line_directives() { &[] } else { &file.outline().functions[..] };
        for function in functions {
            let [start, end] = [function.braces.start, function.braces.end]
                .map(|offset| all.partition_point(|token| token.offset < offset).max(done));
            let body = &all[start..end];
            let words: Vec<&str> = body.iter().map(|token| token.text).collect();
            if body.iter().any(|token| token.kind == TokenKind::Directive)
                || (0..words.len()).any(|at| self.reaches_far(&words, at))
            {
                continue;
            }
            rest = self.hash(rest, file, &all[done..start]);
            done = end;
            // Each arm of an `#if` may define the function.
            let digest = parts.bodies.entry(function.name.clone()).or_default();
            *digest = self.hash(Hasher::new("body").number(*digest), file, body).finish();
        }
        FileParts { rest: self.hash(rest, file, &all[done..]).finish(), ..parts }
    }

    fn hash(&self, mut hasher: Hasher, file: &SourceFile, tokens: &[Token<'_>]) -> Hasher {
        for token in tokens {
            hasher = match token.kind {
                TokenKind::Directive => hash_directive(hasher, &token.text[1..]),
                _ => hasher.word(token.text),
            };
            if self.positional.contains(token.text) {
                hasher = hasher.number(file.line_at(token.offset).into());
            }
        }
        hasher
    }
}

fn hash_directive(hasher: Hasher, line: &str) -> Hasher {
    let words: Vec<Token<'_>> = tokens::tokens(line).collect();
    // Only a space tells `#define f (x)` from `#define f(x)`.
    let is_joined =
        matches!(&words[..], [_, name, next, ..] if name.offset + name.text.len() == next.offset);
    let start = hasher.word("#").number(is_joined.into());
    words.iter().map(|word| word.text).fold(start, Hasher::word).word("\n")
}

fn is_call(words: &[&str], index: usize) -> bool {
    words.get(index + 1) == Some(&"(")
}

fn macros_of(file: &SourceFile) -> impl Iterator<Item = Macro<'_>> {
    file.directives().macros.iter().flat_map(|(name, definitions)| {
        definitions.iter().map(move |definition| Macro {
            name,
            parameters: definition.parameters.as_deref(),
            replacement: definition.replacement.iter().flatten().map(String::as_str).collect(),
        })
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    const START: &str = "int h(void);\n#define TAKE() (p = h)\n#define WRAP() TAKE()\n\
        #define alias h\n#define CALL() h()\n#define HERE __LINE__\n#define FAIL() log(HERE)\n";

    /// The parts that differ between two bodies of `f`. `g` stands after it, and `k` knows its line.
    fn differences(before: &str, after: &str) -> String {
        let [old, new] = [before, after].map(|body| {
            let text =
                format!("{START}void f() {{ {body} }}\nvoid g() {{}}\nvoid k() {{ FAIL(); }}");
            let files = [Arc::new(SourceFile::new("a.c", text.into_bytes()))];
            Vocabulary::new(&files).parts(&files[0])
        });
        let bodies = old.bodies.iter().filter(|(name, body)| new.bodies.get(*name) != Some(body));
        let rest = (old.rest != new.rest).then_some("rest");
        bodies.map(|(name, _)| name.as_str()).chain(rest).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn an_edit_bears_on_its_function_unless_it_can_reach_further() {
        for (before, after, expected) in [
            ("x = 1;", "x=1; /* One. */", ""),
            ("x = 1;", "x = 2;", "f"),
            ("s = \"a b\";", "s = \"a  b\";", "f"),
            ("x = 1;", "x = 1;\n", "k"),
            ("x = 1;", "h();", "f"),
            ("x = 1;", "CALL();", "f"),
            ("x = 1;", "alias();", "f"),
            ("x = 1;", "s.h = 1;", "f"),
            ("x = 1;", "p = h;", "f rest"),
            ("x = 1;", "p = alias;", "f rest"),
            ("WRAP();", "x = 1;", "rest"),
            ("\n#define N 1\n", "\n#define N 2\n", "rest"),
            ("\n#define N(a)\n", "\n#define N (a)\n", "rest"),
            ("\n#define N 1\n", "\n# define N  1 // One.\n", ""),
        ] {
            assert_eq!(differences(before, after), expected, "{before} to {after}");
        }
    }
}
