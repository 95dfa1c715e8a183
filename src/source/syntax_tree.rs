//! tree-sitter's parsers, one of each language for each thread.

use std::cell::RefCell;

use tree_sitter::{Parser, Range, Tree};

use super::Language;

thread_local!(static PARSERS: RefCell<[Parser; 2]> = RefCell::default());

impl Language {
    pub fn parse(self, text: impl AsRef<[u8]>) -> Option<Tree> {
        self.parse_parts(text, &[])
    }

    /// Parses only `parts` of `text`, or all of it if there are none. Nodes keep their places in
    /// `text`.
    pub(super) fn parse_parts(self, text: impl AsRef<[u8]>, parts: &[Range]) -> Option<Tree> {
        PARSERS.with_borrow_mut(|[c, rust]| {
            let (parser, grammar) = match self {
                Self::C => (c, tree_sitter_c::LANGUAGE),
                Self::Rust => (rust, tree_sitter_rust::LANGUAGE),
            };
            if parser.language().is_none() {
                parser.set_language(&grammar.into()).ok()?;
            }
            parser.set_included_ranges(parts).ok()?;
            parser.parse(text, None)
        })
    }
}
