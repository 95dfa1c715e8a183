//! A thin layer over quick-xml whose tags and text borrow from the input.
//! A DOCTYPE is passed over: no DTD or entity is ever loaded.

use std::borrow::Cow;

use anyhow::{Error, Result, anyhow};
use quick_xml::events::attributes::Attributes;
use quick_xml::events::{BytesStart, Event};
use quick_xml::{Reader, escape};

const ENDS_EARLY: &str = "the XML ends too early";

pub struct Xml<'a> {
    input: &'a str,
    reader: Reader<&'a [u8]>,
    /// A text of several pieces, such as `p-&gt;next`. The room is kept from one text to the next.
    joined: String,
}

#[derive(Clone, Copy)]
pub struct Tag<'a> {
    /// Without a namespace prefix.
    pub name: &'a str,
    /// All of them, as written.
    pub attributes: &'a str,
    pub is_empty: bool,
}

/// The first tag, if the text starts like XML.
pub fn root_tag(start: &str) -> Option<Tag<'_>> {
    let start = start.trim_start();
    start.starts_with('<').then(|| Xml::new(start).root().ok())?
}

impl<'a> Xml<'a> {
    pub fn new(input: &'a str) -> Self {
        let mut reader = Reader::from_str(input);
        // CBMC has written `p = &x;` unescaped.
        reader.config_mut().allow_dangling_amp = true;
        Self { input, reader, joined: String::new() }
    }

    pub fn root(&mut self) -> Result<Tag<'a>> {
        self.next_tag()?.ok_or_else(|| self.error("no root element"))
    }

    /// The next child of `parent`. The one before must have been read or skipped to its end.
    #[inline(always)]
    pub fn child_of(&mut self, parent: &Tag<'_>) -> Result<Option<Tag<'a>>> {
        if parent.is_empty { Ok(None) } else { self.next_tag() }
    }

    // Copying events and tags between these functions would cost as much as parsing them.
    #[inline(always)]
    fn next_tag(&mut self) -> Result<Option<Tag<'a>>> {
        // Otherwise the indentation would be a third of all events.
        self.reader.config_mut().trim_text_start = true;
        loop {
            match &self.reader.read_event() {
                Ok(Event::Start(start)) => return Ok(Some(self.tag(start, false))),
                Ok(Event::Empty(start)) => return Ok(Some(self.tag(start, true))),
                Ok(Event::End(_)) => return Ok(None),
                Ok(Event::Eof) => return Err(self.error(ENDS_EARLY)),
                Ok(_) => {}
                Err(error) => return Err(self.malformed(error)),
            }
        }
    }

    /// The text inside `tag`, trimmed, up to its end.
    #[inline(always)]
    pub fn text(&mut self, tag: &Tag<'_>) -> Result<Cow<'a, str>> {
        self.reader.config_mut().trim_text_start = false;
        let mut first = "";
        let mut depth = usize::from(!tag.is_empty);
        self.joined.clear();
        while depth > 0 {
            let piece = match self.reader.read_event() {
                Ok(Event::Text(piece)) => piece.into_inner(),
                Ok(Event::CData(piece)) => piece.into_inner(),
                Ok(Event::GeneralRef(name)) => resolve(&name),
                Ok(Event::Start(_)) => {
                    depth += 1;
                    continue;
                }
                Ok(Event::End(_)) => {
                    depth -= 1;
                    continue;
                }
                Ok(Event::Eof) => return Err(self.error(ENDS_EARLY)),
                Ok(_) => continue,
                Err(error) => return Err(self.malformed(&error)),
            };
            match piece {
                Cow::Borrowed(piece) if first.is_empty() && self.joined.is_empty() => first = piece,
                _ => self.joined.extend([std::mem::take(&mut first), &piece]),
            }
        }
        Ok(if self.joined.is_empty() {
            Cow::Borrowed(first.trim_ascii())
        } else {
            Cow::Owned(self.joined.trim_ascii().to_owned())
        })
    }

    /// What follows the last tag.
    pub fn rest(&self) -> &'a str {
        &self.input[self.input.len() - self.reader.get_ref().len()..]
    }

    #[inline(always)]
    pub fn skip(&mut self, tag: &Tag<'_>) -> Result<()> {
        let mut depth = usize::from(!tag.is_empty);
        while depth > 0 {
            match self.next_tag()? {
                Some(inner) => depth += usize::from(!inner.is_empty),
                None => depth -= 1,
            }
        }
        Ok(())
    }

    #[cold]
    fn malformed(&self, error: &quick_xml::Error) -> Error {
        self.error(&format!("not well-formed XML ({error})"))
    }

    /// Finds the tag that was just read in the input, to get the input's lifetime.
    #[inline(always)]
    fn tag(&self, start: &BytesStart<'_>, is_empty: bool) -> Tag<'a> {
        let end = self.reader.buffer_position() as usize - if is_empty { 2 } else { 1 };
        let content = self.input.get(end.saturating_sub(start.len())..end).unwrap_or_default();
        let (name, attributes) = content.split_at_checked(start.name().0.len()).unwrap_or_default();
        let prefix = name.bytes().rposition(|byte| byte == b':').map_or(0, |colon| colon + 1);
        Tag { name: &name[prefix..], attributes, is_empty }
    }

    /// An error at the current line.
    #[cold]
    pub fn error(&self, cause: &str) -> Error {
        let read = &self.input.as_bytes()
            [..(self.reader.buffer_position() as usize).min(self.input.len())];
        let line = memchr::memchr_iter(b'\n', read).count() + 1;
        anyhow!("line {line}: {cause}; the file is cut short or damaged, so run the verifier again")
    }
}

impl<'a> Tag<'a> {
    #[inline]
    pub fn attribute(&self, name: &str) -> Option<Cow<'a, str>> {
        let [value] = self.attributes_named([name]);
        value
    }

    /// Finds several in one pass.
    #[inline]
    pub fn attributes_named<const N: usize>(&self, names: [&str; N]) -> [Option<Cow<'a, str>>; N] {
        let mut values = [const { None }; N];
        let mut attributes = Attributes::new(self.attributes, 0);
        attributes.with_checks(false);
        while values.iter().any(Option::is_none)
            && let Some(Ok(found)) = attributes.next()
        {
            if let Some(index) = names.iter().position(|name| found.key.0 == *name) {
                values[index].get_or_insert_with(|| match found.value {
                    Cow::Borrowed(value) => unescape(value),
                    Cow::Owned(value) => Cow::Owned(unescape(&value).into_owned()),
                });
            }
        }
        values
    }
}

/// What the reference `&name;` stands for.
fn resolve(name: &str) -> Cow<'static, str> {
    match escape::resolve_predefined_entity(name) {
        Some(text) => Cow::Borrowed(text),
        None => Cow::Owned(unescape(&format!("&{name};")).into_owned()),
    }
}

/// What is not a known reference stays as written.
#[inline]
fn unescape(text: &str) -> Cow<'_, str> {
    // Most attributes are a few bytes long, and the library's search is slow to start.
    if !text.bytes().any(|byte| byte == b'&') {
        return Cow::Borrowed(text);
    }
    escape::unescape(text).unwrap_or(Cow::Borrowed(text))
}
