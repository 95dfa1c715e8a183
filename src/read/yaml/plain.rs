//! YAML as verifiers write it: one document, with no anchors, tags, block scalars or rare escapes.
//! Reading just that is many times as fast as a full parser, which gets every other file.
//! All scalars are text.

use std::borrow::Cow;

use serde::de::{DeserializeSeed, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer, forward_to_deserialize_any};

use super::cursor::{Cursor, Scalar, Unusual};

pub fn parse<'a, T: Deserialize<'a>>(text: &'a str, max_nesting: u8) -> Option<T> {
    let mut cursor = Cursor::new(text);
    let kind = Kind::of_list(&cursor)?;
    let value =
        T::deserialize(Node { cursor: &mut cursor, kind, nesting_left: max_nesting }).ok()?;
    cursor.peek().is_none().then_some(value)
}

/// A value whose kind is known, and which is next in the text.
struct Node<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    kind: Kind<'a>,
    nesting_left: u8,
}

enum Kind<'a> {
    Null,
    Text(Cow<'a, str>),
    List(Layout),
    /// In a block, only its first key shows that it is a mapping, so that has been read.
    Mapping(Layout, Option<Cow<'a, str>>),
}

#[derive(Clone, Copy)]
enum Layout {
    /// Its entries start in this column.
    Block(usize),
    /// It ends with this bracket.
    Flow(u8),
}

struct Entries<'c, 'a> {
    cursor: &'c mut Cursor<'a>,
    layout: Layout,
    first_key: Option<Cow<'a, str>>,
    is_first: bool,
    nesting_left: u8,
}

impl<'a> Kind<'a> {
    fn of_list(cursor: &Cursor<'a>) -> Option<Self> {
        match cursor.peek()? {
            b'[' => Some(Self::List(Layout::Flow(b']'))),
            _ => cursor.is_at(b'-').then_some(Self::List(Layout::Block(cursor.column()?))),
        }
    }

    fn of_scalar(scalar: Scalar<'a>) -> Self {
        if scalar.is_null() { Self::Null } else { Self::Text(scalar.text) }
    }

    /// Of the value that follows a key or a dash in a collection with the layout `parent`.
    fn of_value(
        cursor: &mut Cursor<'a>,
        parent: Layout,
        follows_key: bool,
    ) -> Result<Self, Unusual> {
        let indent = match parent {
            Layout::Block(indent) => Some(indent),
            Layout::Flow(_) => None,
        };
        let column = cursor.column();
        // A key's list may start in the key's own column.
        let is_aligned_list = follows_key && column == indent && cursor.is_at(b'-');
        if indent.is_some() && column <= indent && !is_aligned_list {
            return Ok(Self::Null);
        }
        let may_be_block = indent.is_some() && (cursor.starts_line || !follows_key);
        if cursor.peek() == Some(b'{') {
            return Ok(Self::Mapping(Layout::Flow(b'}'), None));
        }
        match Self::of_list(cursor) {
            Some(Self::List(Layout::Block(_))) if !may_be_block => return Err(Unusual),
            Some(list) => return Ok(list),
            None => {}
        }
        let scalar = cursor.scalar(indent)?;
        match column.filter(|_| may_be_block && cursor.is_at(b':') && !cursor.starts_line) {
            Some(column) => Ok(Self::Mapping(Layout::Block(column), Some(scalar.text))),
            None => Ok(Self::of_scalar(scalar)),
        }
    }
}

impl<'a> Deserializer<'a> for Node<'_, 'a> {
    type Error = Unusual;

    fn deserialize_any<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Unusual> {
        let Self { cursor, kind, nesting_left } = self;
        let entries = move |layout, first_key| {
            let (cursor, nesting_left) = (cursor, nesting_left.checked_sub(1).ok_or(Unusual)?);
            Ok(Entries { cursor, layout, first_key, is_first: true, nesting_left })
        };
        match kind {
            Kind::Null => visitor.visit_unit(),
            Kind::Text(Cow::Borrowed(text)) => visitor.visit_borrowed_str(text),
            Kind::Text(Cow::Owned(text)) => visitor.visit_string(text),
            Kind::List(layout) => visitor.visit_seq(entries(layout, None)?),
            Kind::Mapping(layout, first_key) => visitor.visit_map(entries(layout, first_key)?),
        }
    }

    fn deserialize_option<V: Visitor<'a>>(self, visitor: V) -> Result<V::Value, Unusual> {
        if matches!(self.kind, Kind::Null) {
            visitor.visit_none()
        } else {
            visitor.visit_some(self)
        }
    }

    /// serde would also fill a struct from a list.
    fn deserialize_struct<V: Visitor<'a>>(
        self,
        _: &'static str,
        _: &'static [&'static str],
        visitor: V,
    ) -> Result<V::Value, Unusual> {
        if matches!(self.kind, Kind::Mapping(..)) {
            self.deserialize_any(visitor)
        } else {
            Err(Unusual)
        }
    }

    forward_to_deserialize_any! {
        <W: Visitor<'a>>
        bool i8 i16 i32 i64 u8 u16 u32 u64 f32 f64 char str string bytes byte_buf unit unit_struct
        newtype_struct seq tuple tuple_struct map enum identifier ignored_any
    }
}

impl<'a> Entries<'_, 'a> {
    /// Moves to the next entry, or past the end.
    fn has_next(&mut self) -> Result<bool, Unusual> {
        let is_first = std::mem::take(&mut self.is_first);
        let cursor = &mut *self.cursor;
        match self.layout {
            Layout::Block(_) if is_first => Ok(true),
            Layout::Block(_) if cursor.peek().is_none() => Ok(false),
            Layout::Block(indent) if cursor.starts_line && cursor.column() <= Some(indent) => {
                Ok(cursor.column() == Some(indent))
            }
            Layout::Flow(bracket) => {
                if is_first || cursor.peek() == Some(b',') {
                    cursor.advance();
                } else if cursor.peek() != Some(bracket) {
                    return Err(Unusual);
                }
                let is_at_end = cursor.peek() == Some(bracket);
                if is_at_end {
                    cursor.advance();
                }
                Ok(!is_at_end)
            }
            Layout::Block(_) => Err(Unusual),
        }
    }

    fn read<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
        kind: Kind<'a>,
    ) -> Result<S::Value, Unusual> {
        seed.deserialize(Node { cursor: self.cursor, kind, nesting_left: self.nesting_left })
    }
}

impl<'a> SeqAccess<'a> for Entries<'_, 'a> {
    type Error = Unusual;

    fn next_element_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Unusual> {
        let is_block = matches!(self.layout, Layout::Block(_));
        if !self.has_next()? || is_block && !self.cursor.is_at(b'-') {
            return Ok(None);
        }
        if is_block {
            self.cursor.advance();
        }
        let kind = Kind::of_value(self.cursor, self.layout, false)?;
        self.read(seed, kind).map(Some)
    }
}

impl<'a> MapAccess<'a> for Entries<'_, 'a> {
    type Error = Unusual;

    fn next_key_seed<S: DeserializeSeed<'a>>(
        &mut self,
        seed: S,
    ) -> Result<Option<S::Value>, Unusual> {
        if !self.has_next()? {
            return Ok(None);
        }
        let (key, is_block) = match (self.first_key.take(), self.layout) {
            (Some(key), _) => (key, true),
            // No line continues a key.
            (None, Layout::Block(_)) => (self.cursor.scalar(Some(usize::MAX))?.text, true),
            (None, Layout::Flow(_)) => (self.cursor.scalar(None)?.text, false),
        };
        let has_colon =
            if is_block { self.cursor.is_at(b':') } else { self.cursor.peek() == Some(b':') };
        if !has_colon || self.cursor.starts_line {
            return Err(Unusual);
        }
        self.cursor.advance();
        self.read(seed, Kind::Text(key)).map(Some)
    }

    fn next_value_seed<S: DeserializeSeed<'a>>(&mut self, seed: S) -> Result<S::Value, Unusual> {
        let kind = Kind::of_value(self.cursor, self.layout, true)?;
        self.read(seed, kind)
    }
}
