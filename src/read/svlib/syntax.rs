//! SMT-LIB's S-expressions, in one flat list so that nothing recurses.

use anyhow::{Context, Result, bail};

use crate::read::limits::{Limits, exceeded};

const ADVICE: &str = "the file is cut short or damaged, so run the verifier again";

pub struct Forest<'a> {
    text: &'a str,
    /// A list is followed by all that is in it.
    nodes: Vec<Node>,
}

struct Node {
    start: usize,
    end: usize,
    /// The index of the node after this one and all that is in it.
    next: usize,
    line: u32,
}

#[derive(Clone, Copy)]
pub struct Term<'f, 'a> {
    forest: &'f Forest<'a>,
    index: usize,
}

#[derive(Clone)]
pub struct Terms<'f, 'a> {
    forest: &'f Forest<'a>,
    indices: std::ops::Range<usize>,
}

impl<'a> Forest<'a> {
    pub fn parse(text: &'a str, limits: &Limits) -> Result<Self> {
        let bytes = text.as_bytes();
        let (mut nodes, mut open) = (Vec::<Node>::new(), Vec::new());
        let (mut start, mut line) = (0, 1u32);
        while let Some(byte) = bytes.get(start) {
            let end = token_end(bytes, start).with_context(|| {
                format!("line {line}: a string or a quoted symbol does not end; {ADVICE}")
            })?;
            match byte {
                b')' => {
                    let Some(list) = open.pop() else {
                        bail!("line {line}: a `)` closes nothing; {ADVICE}")
                    };
                    let next = nodes.len();
                    let list: &mut Node = &mut nodes[list];
                    (list.end, list.next) = (end, next);
                }
                b'(' if open.len() == limits.svlib_nesting => {
                    let what = format!("line {line}: nested over {} deep", open.len());
                    return Err(exceeded(&what, "svlib-nesting"));
                }
                _ if *byte == b';' || byte.is_ascii_whitespace() => {}
                _ => {
                    open.extend((*byte == b'(').then_some(nodes.len()));
                    nodes.push(Node { start, end, next: nodes.len() + 1, line });
                }
            }
            let breaks = bytes[start..end].iter().filter(|byte| **byte == b'\n').count();
            (start, line) = (end, line.saturating_add(breaks as u32));
        }
        match open.last() {
            Some(list) => bail!("line {}: a `(` is never closed; {ADVICE}", nodes[*list].line),
            None => Ok(Self { text, nodes }),
        }
    }

    pub fn roots(&self) -> Terms<'_, 'a> {
        Terms { forest: self, indices: 0..self.nodes.len() }
    }
}

fn token_end(bytes: &[u8], start: usize) -> Option<usize> {
    let find = |from: usize, wanted: u8| Some(from + memchr::memchr(wanted, &bytes[from..])?);
    let ends_word = |byte: &u8| byte.is_ascii_whitespace() || b"();\"|".contains(byte);
    Some(match bytes[start] {
        b';' => find(start, b'\n').unwrap_or(bytes.len()),
        b'|' => find(start + 1, b'|')? + 1,
        b'"' => {
            let mut end = start;
            // Two quotes in a string stand for one.
            while bytes.get(end) == Some(&b'"') {
                end = find(end + 1, b'"')? + 1;
            }
            end
        }
        byte if ends_word(&byte) => start + 1,
        _ => bytes[start..].iter().position(ends_word).map_or(bytes.len(), |length| start + length),
    })
}

impl<'f, 'a> Term<'f, 'a> {
    fn node(self) -> &'f Node {
        &self.forest.nodes[self.index]
    }

    pub fn line(self) -> u32 {
        self.node().line
    }

    fn source(self) -> &'a str {
        &self.forest.text[self.node().start..self.node().end]
    }

    pub fn is_list(self) -> bool {
        self.source().starts_with('(')
    }

    /// A symbol, keyword, number or string, without its quotes: `|a|` is `a`.
    pub fn atom(self) -> Option<&'a str> {
        let source = self.source();
        let is_quoted = source.starts_with(['|', '"']);
        (!self.is_list()).then(|| if is_quoted { &source[1..source.len() - 1] } else { source })
    }

    pub fn keyword(self) -> Option<&'a str> {
        Some(self.source()).filter(|source| source.starts_with(':'))
    }

    pub fn items(self) -> Terms<'f, 'a> {
        Terms { forest: self.forest, indices: self.index + 1..self.node().next }
    }

    /// A list's first word, and the rest of it.
    pub fn command(self) -> Option<(&'a str, Terms<'f, 'a>)> {
        let mut items = self.items();
        Some((items.next()?.atom()?, items))
    }

    /// Itself and all that is in it, at any depth.
    pub fn descendants(self) -> impl ExactSizeIterator<Item = Self> {
        (self.index..self.node().next).map(move |index| Self { index, ..self })
    }

    /// On one line and without comments, so that formatting changes nothing.
    pub fn spelled(self) -> String {
        let mut text = String::new();
        let mut ends = Vec::new();
        for term in self.descendants() {
            if !text.is_empty() && !text.ends_with('(') {
                text.push(' ');
            }
            if term.is_list() {
                text.push('(');
                ends.push(term.node().next);
            } else {
                text.push_str(term.source());
            }
            while ends.pop_if(|end| *end == term.index + 1).is_some() {
                text.push(')');
            }
        }
        text
    }
}

impl<'f, 'a> Iterator for Terms<'f, 'a> {
    type Item = Term<'f, 'a>;

    fn next(&mut self) -> Option<Self::Item> {
        let term = Term { forest: self.forest, index: self.indices.next()? };
        self.indices.start = term.node().next;
        Some(term)
    }
}

impl<'f, 'a> Terms<'f, 'a> {
    /// Each keyword, and the value after it if it has one.
    pub fn attributes(self) -> impl Iterator<Item = (&'a str, Option<Term<'f, 'a>>)> {
        let mut terms = self.peekable();
        std::iter::from_fn(move || {
            let keyword = terms.find_map(Term::keyword)?;
            Some((keyword, terms.next_if(|value| value.keyword().is_none())))
        })
    }

    /// Such as `:check-true (<= n 9)`.
    pub fn spelled(self) -> String {
        self.map(Term::spelled).collect::<Vec<_>>().join(" ")
    }
}
