//! Helpers for text that every layer needs.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

/// Invisible, not white space, and no part of a name or a command.
pub const WORD_JOINER: char = '\u{2060}';

/// A step's text. It takes just a pointer's room, and the steps that repeat it can share it.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SharedText<'a>(Rc<Cow<'a, str>>);

impl<'a, T: Into<Cow<'a, str>>> From<T> for SharedText<'a> {
    fn from(text: T) -> Self {
        Self(Rc::new(text.into()))
    }
}

impl Deref for SharedText<'_> {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The text of any file: UTF-8, or what its byte-order mark says. Other bytes become U+FFFD.
pub fn decode(bytes: &[u8]) -> Cow<'_, str> {
    encoding_rs::UTF_8.decode(bytes).0
}

/// The first `max_chars` characters of `text`, with an ellipsis if there were more.
pub fn shorten(text: &str, max_chars: usize) -> String {
    match text.char_indices().nth(max_chars) {
        Some((end, _)) => format!("{}…", &text[..end]),
        None => text.to_owned(),
    }
}

/// The first error among a compiler's `lines`, as in `buf.c:3:1: expected ';'`.
pub fn compiler_error<'a>(mut lines: impl Iterator<Item = &'a str>) -> Option<String> {
    const MAX_CHARS: usize = 180;
    let (place, error) = lines.find_map(|line| line.split_once(" error: "))?;
    Some(shorten(&format!("{} {error}", super::paths::file_name(place)), MAX_CHARS))
}
