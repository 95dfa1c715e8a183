//! The text in which CBMC's XML and log give an assignment's two sides.

use std::borrow::Cow;

use crate::model::trace::memory::Member;
use crate::model::value::Literal;
use crate::source::c::{spelling, tokens};

const MAX_DEPTH: usize = 24;

/// What an assignment writes.
#[derive(Default)]
pub struct Lvalue<'a> {
    /// Such as `header.len`.
    pub text: Cow<'a, str>,
    /// CBMC's unique name for the variable, such as `main::1::2::count`. Only the XML has it.
    pub symbol: Cow<'a, str>,
}

impl<'a> From<&'a str> for Lvalue<'a> {
    fn from(text: &'a str) -> Self {
        Self { text: text.into(), ..Self::default() }
    }
}

/// An [`Lvalue`] taken apart.
pub struct Target<'t> {
    pub root: &'t str,
    pub path: Vec<Member>,
    pub extent: UpdatedPart,
    /// CBMC writes a cast where a pointer of another type leads to the variable.
    pub is_cast: bool,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum UpdatedPart {
    Whole,
    /// As in `byte_extract_little_endian(block, 2l, char [8])`.
    BytesFrom(u64),
    /// Something inside, but there is no telling what.
    Unknown,
}

impl<'t> Target<'t> {
    /// `None` for padding.
    pub fn parse(text: &'t str) -> Option<Self> {
        if text.bytes().all(is_in_name) {
            return Some(Self {
                root: text,
                path: Vec::new(),
                extent: UpdatedPart::Whole,
                is_cast: false,
            });
        }
        let (mut place, mut extent) = (text, UpdatedPart::Whole);
        if let Some((_, arguments)) = text.split_once("_endian(") {
            let mut arguments = Items { rest: arguments };
            place = arguments.next()?;
            let offset = arguments.next().and_then(|offset| tokens::integer(plain(offset)));
            let offset = offset.and_then(|offset| offset.try_into().ok());
            extent = offset.map_or(UpdatedPart::Unknown, UpdatedPart::BytesFrom);
        }
        if place.contains("_endian(") {
            return Some(Self {
                extent: UpdatedPart::Unknown,
                ..Self::parse(place.rsplit_once("_endian(")?.1.split(',').next()?)?
            });
        }
        let start = if place.starts_with('(') {
            let name = spelling::without_casts(place)
                .into_iter()
                .find(|word| tokens::is_identifier(word))?;
            name.as_ptr().addr() - place.as_ptr().addr()
        } else {
            0
        };
        let (root, rest) = split_name(&place[start..]);
        let (path, rest) = members(rest)?;
        if !rest.trim_matches(')').is_empty() {
            extent = UpdatedPart::Unknown;
        }
        Some(Self { root, path, extent, is_cast: start > 0 })
    }
}

fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'#') || !byte.is_ascii()
}

pub fn split_name(text: &str) -> (&str, &str) {
    text.split_at(text.bytes().position(|byte| !is_in_name(byte)).unwrap_or(text.len()))
}

/// The members in `.slot[1l].len`, and the text after them. `None` if they lead to padding.
pub fn members(mut text: &str) -> Option<(Vec<Member>, &str)> {
    let mut path = Vec::new();
    loop {
        text = text.trim_start_matches(')');
        if let Some(rest) = text.strip_prefix(".@") {
            // JBMC writes the fields of a base class as in `.@java.lang.Object.count`.
            text = &rest[rest.rfind('.')?..];
        } else if let Some(rest) = text.strip_prefix('.') {
            let (name, rest) = split_name(rest);
            match field(name) {
                Field::Named => path.push(Member::Field(name.into())),
                Field::Anonymous => {}
                Field::Padding => return None,
            }
            text = rest;
        } else if let Some((index, rest)) =
            text.strip_prefix('[').and_then(|rest| rest.split_once(']'))
            && let Some(index) = index_in(index)
        {
            path.push(Member::Element(index));
            text = rest;
        } else {
            return Some((path, text));
        }
    }
}

fn index_in(text: &str) -> Option<u64> {
    let number = plain(text).rsplit(')').next()?;
    tokens::integer(number)?.try_into().ok()
}

enum Field {
    Named,
    /// Its own fields are named as if they were its parent's.
    Anonymous,
    Padding,
}

fn field(name: &str) -> Field {
    match name.as_bytes() {
        [b'$', b'a', b'n', b'o', b'n', ..] => Field::Anonymous,
        [b'@', ..] if name != "@class_identifier" => Field::Anonymous,
        [b'$' | b'@', ..] | [] => Field::Padding,
        _ => Field::Named,
    }
}

/// Adds a structure's field to its `parts`.
pub fn add_field<'a>(parts: &mut Vec<(Member, Literal<'a>)>, name: &str, value: Literal<'a>) {
    match (field(name), value) {
        (Field::Named, value) => parts.push((Member::Field(name.into()), value)),
        (Field::Anonymous, Literal::Parts(inner)) => parts.extend(inner),
        (Field::Anonymous | Field::Padding, _) => {}
    }
}

impl<'a> From<&'a str> for Literal<'a> {
    fn from(text: &'a str) -> Self {
        parse(text, &Cow::Borrowed, 0)
    }
}

impl<'a> From<Cow<'a, str>> for Literal<'a> {
    fn from(text: Cow<'a, str>) -> Self {
        match text {
            Cow::Borrowed(text) => text.into(),
            Cow::Owned(text) => parse(&text, &|scalar| scalar.to_owned().into(), 0),
        }
    }
}

/// Reads an initializer such as `{ .kind=0, .data={ [3]=2 } }`. What a log cuts off is left out.
fn parse<'t, 'a>(
    text: &'t str,
    keep: &dyn Fn(&'t str) -> Cow<'a, str>,
    depth: usize,
) -> Literal<'a> {
    let text = text.trim();
    let Some(inside) = text.strip_prefix('{') else {
        return if text.is_empty() { Literal::Missing } else { Literal::Scalar(keep(text)) };
    };
    let mut items = Items { rest: inside };
    let mut parts = Vec::new();
    for (position, item) in (0..).zip(items.by_ref()) {
        let (designator, value) = match item.split_once('=') {
            Some(sides) if item.starts_with(['.', '[']) => sides,
            _ => ("", item),
        };
        let value =
            if depth < MAX_DEPTH { parse(value, keep, depth + 1) } else { Literal::Missing };
        match designator.strip_prefix('.') {
            Some(name) => add_field(&mut parts, name, value),
            None if item.is_empty() => {}
            None if designator.is_empty() => parts.push((Member::Element(position), value)),
            None => {
                let index = index_in(designator.trim_matches(['[', ']']));
                parts.extend(index.map(|index| (Member::Element(index), value)));
            }
        }
    }
    // CBMC may leave an expression unevaluated, as in `{ 1, 2 }[i]`.
    if items.rest.trim().is_empty() { Literal::Parts(parts) } else { Literal::Missing }
}

/// The whole array in `byte_extract_little_endian({ 1, 2, 3 }, 1l, short)`.
pub fn array_behind(extract: &str) -> Option<Literal<'_>> {
    let array = Items { rest: extract.split_once("_endian(")?.1 }.next()?;
    array.starts_with('{').then(|| array.into())
}

/// The items of a list with commas, up to its closing bracket.
struct Items<'t> {
    rest: &'t str,
}

impl<'t> Iterator for Items<'t> {
    type Item = &'t str;

    fn next(&mut self) -> Option<&'t str> {
        let (bytes, mut index, mut depth, mut quote) = (self.rest.as_bytes(), 0, 0, None);
        while let Some(&byte) = bytes.get(index) {
            match byte {
                b'\\' => index += 1,
                _ if quote.is_some() => drop(quote.take_if(|quote| *quote == byte)),
                b'\'' | b'"' => quote = Some(byte),
                b'{' | b'(' | b'[' => depth += 1,
                b'}' | b')' | b']' if depth > 0 => depth -= 1,
                b',' if depth > 0 => {}
                b',' | b'}' | b')' => {
                    let item = self.rest[..index].trim();
                    // The closing bracket stays until the last item has been taken.
                    let is_end = byte != b',' && index == 0;
                    self.rest = &self.rest[index + usize::from(byte == b',' || is_end)..];
                    return (!is_end).then_some(item);
                }
                _ => {}
            }
            index += 1;
        }
        self.rest = "";
        None
    }
}

/// A scalar in its simplest spelling.
pub fn plain(written: &str) -> &str {
    // A folded constant is written as in `sizeof(int) * 4ul /*16ul*/`.
    let folded = written.trim_end().strip_suffix("*/").and_then(|text| text.rsplit_once("/*"));
    match folded.map_or(written, |(_, constant)| constant).trim() {
        "TRUE" | "true" => "1",
        "FALSE" | "false" => "0",
        null if null.starts_with("((") && null.ends_with(")NULL)") => "NULL",
        literal => literal,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_initializer_keeps_every_scalar_whole() {
        for (text, expected) in [
            ("{ ',', '}', '\\'' }", "[0]=',' [1]='}' [2]='\\''"),
            (
                "{ .a=1, .$pad1=0, .b={ [3ul]=f(1, 2) }, .$anon0={ .c=\"x=y\" } }",
                ".a=1 .b[3]=f(1, 2) .c=\"x=y\"",
            ),
            ("{ .a=1, .cut=12", ".a=1"),
            ("{  }", ""),
            ("{ 1, 2 }[i]", "=?"),
        ] {
            let literal = Literal::from(text);
            let scalars = literal.scalars().into_iter();
            let scalars = scalars.map(|(path, scalar)| format!("{path}={}", scalar.unwrap_or("?")));
            assert_eq!(scalars.collect::<Vec<_>>().join(" "), expected, "{text}");
        }
    }
}
