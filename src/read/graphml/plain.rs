//! A shortcut for nodes and edges that are written the usual way, which is nearly all of a witness.
//!
//! It takes an element whole or not at all. Whatever it leaves, such as comments, CDATA, prefixes,
//! single quotes and every mistake, goes to quick-xml.

use std::borrow::Cow;

use super::keys::Key;

pub type Data<'a> = Vec<(Key, Cow<'a, str>)>;

pub enum Element<'a> {
    Node { id: &'a str },
    Edge { source: &'a str, target: &'a str },
}

/// The element at the start of `text` and its length. Its `<data>` is put into `data`.
pub fn element<'a>(
    text: &'a str,
    key_of: impl Fn(&str) -> Key,
    data: &mut Data<'a>,
) -> Option<(Element<'a>, usize)> {
    let mut cursor = Cursor { text, at: 0 };
    cursor.skip_space();
    let (element, end_tag) = if cursor.eat("<node id=\"") {
        (Element::Node { id: cursor.attribute_value()? }, "</node>")
    } else {
        if cursor.eat("<edge id=\"") {
            cursor.attribute_value()?;
        } else {
            cursor.expect("<edge")?;
        }
        cursor.expect(" source=\"")?;
        let source = cursor.attribute_value()?;
        cursor.expect(" target=\"")?;
        (Element::Edge { source, target: cursor.attribute_value()? }, "</edge>")
    };
    data.clear();
    if cursor.eat("/>") {
        return Some((element, cursor.at));
    }
    cursor.expect(">")?;
    loop {
        cursor.skip_space();
        if !cursor.eat("<data key=\"") {
            return cursor.eat(end_tag).then_some((element, cursor.at));
        }
        let key = key_of(cursor.attribute_value()?);
        cursor.expect(">")?;
        let value = cursor.content()?;
        cursor.expect("</data>")?;
        if key != Key::Unused {
            data.push((key, value));
        }
    }
}

struct Cursor<'a> {
    text: &'a str,
    at: usize,
}

impl<'a> Cursor<'a> {
    fn rest(&self) -> &'a [u8] {
        &self.text.as_bytes()[self.at..]
    }

    fn skip_space(&mut self) {
        self.at += self.rest().iter().take_while(|byte| byte.is_ascii_whitespace()).count();
    }

    fn eat(&mut self, literal: &str) -> bool {
        let is_there = self.rest().starts_with(literal.as_bytes());
        self.at += if is_there { literal.len() } else { 0 };
        is_there
    }

    fn expect(&mut self, literal: &str) -> Option<()> {
        self.eat(literal).then_some(())
    }

    fn take(&mut self, length: usize) -> &'a str {
        self.at += length;
        &self.text[self.at - length..self.at]
    }

    /// Up to the closing quote, and past it. Values are too short for memchr to pay.
    fn attribute_value(&mut self) -> Option<&'a str> {
        let value = self.take(self.rest().iter().position(|byte| matches!(byte, b'"' | b'&'))?);
        self.eat("\"").then_some(value)
    }

    /// Up to the next tag, unescaped and trimmed.
    fn content(&mut self) -> Option<Cow<'a, str>> {
        let length = memchr::memchr2(b'<', b'&', self.rest())?;
        if self.rest()[length] == b'<' {
            return Some(Cow::Borrowed(self.take(length).trim()));
        }
        let escaped = self.take(memchr::memchr(b'<', self.rest())?);
        let text = quick_xml::escape::unescape(escaped).ok()?;
        Some(if text.trim().len() == text.len() { text } else { text.trim().to_owned().into() })
    }
}
