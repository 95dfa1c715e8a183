//! Finds the line of an operation of which only the text is known.

use rustc_hash::FxHashMap;

use super::c::tokens::{self, TokenKind};
use super::{Program, SourceFile, StatementKind};
use crate::model::only;

pub struct TextIndex<'p> {
    program: &'p Program,
    /// For each file, its tokens and their offsets.
    files: Vec<(Vec<&'p str>, Vec<usize>)>,
    known: FxHashMap<(String, bool), Option<(usize, u32)>>,
}

impl<'p> TextIndex<'p> {
    pub fn new(program: &'p Program) -> Self {
        let code = |file: &'p SourceFile| {
            let code =
                tokens::tokens(&file.text).filter(|token| token.kind != TokenKind::Directive);
            code.map(|token| (token.text, token.offset)).unzip()
        };
        let files = program.files().iter().map(|file| code(file)).collect();
        Self { program, files, known: FxHashMap::default() }
    }

    /// The only line that tests `text` or its negation.
    pub fn condition(&mut self, text: &str) -> Option<(&'p SourceFile, u32)> {
        self.find(text, true)
    }

    /// The only line on which this statement starts.
    pub fn statement(&mut self, text: &str) -> Option<(&'p SourceFile, u32)> {
        self.find(text, false)
    }

    fn find(&mut self, text: &str, is_condition: bool) -> Option<(&'p SourceFile, u32)> {
        let key = (text.to_owned(), is_condition);
        if !self.known.contains_key(&key) {
            let found = self.search(&tokens::split(text), is_condition);
            self.known.insert(key.clone(), found);
        }
        self.known[&key].map(|(file, line)| (&*self.program.files()[file], line))
    }

    fn search(&self, mut wanted: &[&str], is_condition: bool) -> Option<(usize, u32)> {
        wanted = wanted.strip_suffix(&[";"]).unwrap_or(wanted);
        while let ["!", rest @ ..] = wanted
            && let inside = tokens::unparenthesized(rest)
            && (inside.len() < rest.len() || rest.len() == 1)
        {
            wanted = inside;
        }
        wanted.first()?;
        let mut places = Vec::new();
        for (file, (words, offsets)) in self.files.iter().enumerate() {
            for at in (0..words.len()).filter(|at| words[*at..].starts_with(wanted)) {
                let line = self.program.files()[file].line_at(offsets[at]);
                let (before, after) = (&words[..at], &words[at + wanted.len()..]);
                let fits = match is_condition {
                    true => self.is_tested(before, after, file, line),
                    false => is_statement(before, after),
                };
                places.extend(
                    Some((file, line)).filter(|place| fits && places.last() != Some(place)),
                );
            }
        }
        only(places)
    }

    fn is_tested(&self, before: &[&str], after: &[&str], file: usize, line: u32) -> bool {
        let mut outwards = before.iter().rev().copied();
        let mut left = outwards.by_ref().skip_while(|word| matches!(*word, "(" | "!"));
        let right = after.iter().copied().find(|word| *word != ")");
        let is_in_condition = || {
            let body = self.program.function_at(file, line).map(|id| self.program.body(id));
            body.is_some_and(|body| {
                body.statements_at(line)
                    .any(|statement| body.statement(statement).kind == StatementKind::Condition)
            })
        };
        let ends = matches!(after.first(), Some(&(")" | "&&" | "||" | ";" | "?")));
        ends && match (left.next(), right) {
            (Some("if" | "while" | "&&" | "||"), _) => true,
            (Some("=" | "return" | ","), Some("&&" | "||" | "?")) => true,
            (Some(";"), Some(";" | "&&" | "||")) => is_in_condition(),
            _ => false,
        }
    }
}

fn is_statement(before: &[&str], after: &[&str]) -> bool {
    matches!(before.last(), None | Some(&(";" | "{" | "}" | "(" | ")" | ":" | "else" | "do")))
        && matches!(after.first(), Some(&(";" | ")")))
}
