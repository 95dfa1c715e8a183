//! The blanks and scalars of plainly written YAML.

use std::borrow::Cow;
use std::fmt;

/// The text needs a full YAML parser, which also has the words for what may be wrong with it.
#[derive(Debug)]
pub struct Unusual;

pub struct Cursor<'a> {
    text: &'a str,
    position: usize,
    line_start: usize,
    /// Nothing but blanks comes before the position on its line.
    pub starts_line: bool,
}

pub struct Scalar<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

impl<'a> Cursor<'a> {
    pub fn new(text: &'a str) -> Self {
        let mut cursor = Self { text, position: 0, line_start: 0, starts_line: true };
        cursor.skip_blanks();
        if cursor.column() == Some(0) && cursor.rest().starts_with(b"---\n") {
            cursor.position += 3;
            cursor.skip_blanks();
        }
        cursor
    }

    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.position..]
    }

    pub fn peek(&self) -> Option<u8> {
        self.rest().first().copied()
    }

    /// `None` at the end of the text, which is thus left of every column.
    pub fn column(&self) -> Option<usize> {
        self.peek().map(|_| self.position - self.line_start)
    }

    /// Whether `sign` comes next, and is not just the start of a word.
    pub fn is_at(&self, sign: u8) -> bool {
        matches!(*self.rest(), [first] | [first, b' ' | b'\n', ..] if first == sign)
    }

    /// Moves past one ASCII character, and the blanks after it.
    pub fn advance(&mut self) {
        (self.position, self.starts_line) = (self.position + 1, false);
        self.skip_blanks();
    }

    fn skip_blanks(&mut self) {
        let bytes = self.text.as_bytes();
        loop {
            self.position += self.rest().iter().take_while(|byte| **byte == b' ').count();
            match self.peek() {
                Some(b'\n') => {
                    self.position += 1;
                    (self.line_start, self.starts_line) = (self.position, true);
                }
                Some(b'#') if self.starts_line || bytes[self.position - 1] == b' ' => {
                    let rest = self.rest();
                    self.position += memchr::memchr2(b'\n', b'\r', rest).unwrap_or(rest.len());
                }
                _ => return,
            }
        }
    }

    /// Reads a scalar and the blanks after it. A line that is indented more than `parent` continues
    /// it. Inside brackets there is no parent.
    pub fn scalar(&mut self, parent: Option<usize>) -> Result<Scalar<'a>, Unusual> {
        let is_quoted = matches!(self.peek(), Some(b'"' | b'\''));
        let text = if is_quoted { self.quoted()? } else { self.plain(parent)? };
        Ok(Scalar { text, is_quoted })
    }

    fn plain(&mut self, parent: Option<usize>) -> Result<Cow<'a, str>, Unusual> {
        let is_word = match self.rest() {
            [b'-', next, ..] => next.is_ascii_alphanumeric() || *next == b'(',
            [first, ..] => !b"-?:,[]{}#&*!|>%@`<.".contains(first),
            [] => false,
        };
        let mut text =
            Cow::Borrowed(self.words(parent.is_none()).filter(|_| is_word).ok_or(Unusual)?);
        loop {
            let end = self.position;
            self.skip_blanks();
            if !self.starts_line || parent.is_none() || self.column() <= parent {
                return Ok(text);
            }
            // After a blank line or a comment, other rules apply.
            let more = (self.line_start == end + 1).then(|| self.words(false)).flatten();
            text.to_mut().extend([" ", more.filter(|_| !self.is_at(b':')).ok_or(Unusual)?]);
        }
    }

    /// Up to the end of the line, a comment, a key's colon or, inside brackets, their punctuation.
    fn words(&mut self, is_in_brackets: bool) -> Option<&'a str> {
        let rest = self.rest();
        let ends_here = |(index, byte): (usize, &u8)| match byte {
            b':' => rest
                .get(index + 1)
                .is_none_or(|next| *next <= b' ' || is_in_brackets && b",[]{}".contains(next)),
            b'#' => index > 0 && rest[index - 1] == b' ',
            b',' | b'[' | b']' | b'{' | b'}' => is_in_brackets,
            _ => *byte < b' ',
        };
        let length = rest.iter().enumerate().position(ends_here).unwrap_or(rest.len());
        let words = self.text[self.position..self.position + length].trim_end_matches(' ');
        (self.position, self.starts_line) = (self.position + length, false);
        Some(words).filter(|words| !words.is_empty())
    }

    fn quoted(&mut self) -> Result<Cow<'a, str>, Unusual> {
        let quote = self.rest()[0];
        let escape = if quote == b'"' { b'\\' } else { quote };
        let mut text = Cow::Borrowed("");
        self.position += 1;
        loop {
            let length = memchr::memchr3(quote, escape, b'\n', self.rest()).ok_or(Unusual)?;
            let piece = &self.text[self.position..self.position + length];
            self.position += length;
            let (piece, meaning, skipped) = match *self.rest() {
                _ if piece.bytes().any(|byte| byte < b' ') => return Err(Unusual),
                [b'\'', b'\'', ..] => (piece, "'", 2),
                [b'\\', b'\\', ..] => (piece, "\\", 2),
                [b'\\', b'"', ..] => (piece, "\"", 2),
                [b'\\', b'n', ..] => (piece, "\n", 2),
                [b'\\', ..] => return Err(Unusual),
                [b'\n', ref next @ ..] => {
                    let indent = next.iter().take_while(|byte| **byte == b' ').count();
                    next.get(indent).filter(|first| indent > 0 && **first > b' ').ok_or(Unusual)?;
                    self.line_start = self.position + 1;
                    (piece.trim_end_matches(' '), " ", 1 + indent)
                }
                _ => {
                    self.advance();
                    return Ok(if text.is_empty() { piece.into() } else { text + piece });
                }
            };
            text.to_mut().extend([piece, meaning]);
            self.position += skipped;
        }
    }
}

impl Scalar<'_> {
    pub fn is_null(&self) -> bool {
        !self.is_quoted && (self.text == "~" || self.text.eq_ignore_ascii_case("null"))
    }
}

impl fmt::Display for Unusual {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("not plainly written YAML")
    }
}

impl std::error::Error for Unusual {}

impl serde::de::Error for Unusual {
    fn custom<T: fmt::Display>(_: T) -> Self {
        Self
    }
}
