//! Edits C text token by token. No edit adds or removes a line.

use std::borrow::Cow;
use std::ops::Range;

use crate::source::c::tokens::{self, TokenKind};

pub struct Rewrite<'a> {
    text: &'a str,
    /// The tokens as they were, without directives.
    pub words: Vec<&'a str>,
    offsets: Vec<usize>,
    spellings: Vec<Cow<'a, str>>,
}

impl<'a> Rewrite<'a> {
    pub fn new(text: &'a str) -> Self {
        let code = tokens::tokens(text).filter(|token| token.kind != TokenKind::Directive);
        let (words, offsets): (Vec<_>, _) = code.map(|token| (token.text, token.offset)).unzip();
        Self { text, spellings: words.iter().map(|word| (*word).into()).collect(), words, offsets }
    }

    /// The tokens that start within these bytes.
    pub fn tokens_in(&self, bytes: &Range<usize>) -> Range<usize> {
        let index = |offset| self.offsets.partition_point(|start| *start < offset);
        index(bytes.start)..index(bytes.end)
    }

    /// The parenthesis that closes the arguments after the token at `callee`.
    pub fn end_of_call(&self, callee: usize) -> Option<usize> {
        self.words.get(callee + 1).filter(|word| **word == "(")?;
        tokens::closing_bracket(&self.words, callee + 1)
    }

    pub fn replace(&mut self, index: usize, spelling: impl Into<Cow<'a, str>>) {
        self.spellings[index] = spelling.into();
    }

    pub fn append(&mut self, index: usize, text: &str) {
        self.spellings[index].to_mut().push_str(text);
    }

    /// Removes the tokens, and gives them on one line, as edited so far.
    pub fn cut(&mut self, range: Range<usize>) -> String {
        self.spellings[range].iter_mut().map(std::mem::take).collect::<Vec<_>>().join(" ")
    }

    pub fn finish(self) -> String {
        let (mut text, mut copied) = (String::new(), 0);
        for ((word, offset), spelling) in self.words.iter().zip(self.offsets).zip(&self.spellings) {
            text.extend([&self.text[copied..offset], spelling]);
            copied = offset + word.len();
        }
        text + &self.text[copied..]
    }
}
