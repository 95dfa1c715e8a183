//! Helpers for text that every layer needs.

use std::borrow::Cow;
use std::ops::Deref;
use std::rc::Rc;

use regex::Regex;

/// Invisible, not white space, and no part of a name or a command.
pub const WORD_JOINER: char = '\u{2060}';

/// For the regular expressions that are written in this program.
pub fn pattern(text: &str) -> Regex {
    Regex::new(text).expect("the pattern is valid")
}

/// `parse` for Rust's `codec::Frame::parse`.
pub fn last_name(path: &str) -> &str {
    path.rsplit("::").next().unwrap_or(path)
}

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

/// The end of a log, for the report. A line that repeats a command is left out, as make and
/// `set -x` print them, since its definitions and variables may hold secrets.
pub fn log_tail(log: &str) -> String {
    const LINES: usize = 12;
    const LINE_CHARS: usize = 1000;
    let sets_value = |word: &str| {
        let name = word.split_once('=').map_or("", |(name, _)| name);
        let is_variable = name.len() > 1
            && name.chars().all(|letter| letter.is_ascii_uppercase() || letter == '_');
        is_variable || word.trim_start_matches(['\'', '"']).starts_with("-D")
    };
    let is_shown = |line: &&str| {
        !line.trim().is_empty() && !line.starts_with("+ ") && !line.split(' ').any(sets_value)
    };
    let last = log.lines().rev().filter(is_shown).take(LINES);
    let mut lines: Vec<String> = last.map(|line| shorten(line.trim_end(), LINE_CHARS)).collect();
    lines.reverse();
    lines.join("\n")
}

#[cfg(test)]
mod tests {
    #[test]
    fn the_end_of_a_log_has_no_commands() {
        let log =
            "+ login secret\nAPI_KEY=secret make\ncbmc '-DT=secret' a.c\n\na.c:3: error: x=1\n";
        assert_eq!(super::log_tail(log), "a.c:3: error: x=1");
    }
}
