//! Fields whose shape differs between producers: one text, a list or a mapping.

use std::fmt;

use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

/// The texts in a value, each with the key that it stands under, if any.
#[derive(Default)]
pub struct Loose(Vec<(Option<String>, String)>);

impl Loose {
    pub fn entries(&self) -> impl Iterator<Item = (Option<&str>, &str)> {
        self.0.iter().map(|(key, text)| (key.as_deref(), text.trim()))
    }

    /// The texts that are not blank.
    pub fn texts(&self) -> impl Iterator<Item = &str> {
        self.entries().map(|entry| entry.1).filter(|text| !text.is_empty())
    }

    pub fn joined(&self, separator: &str) -> String {
        self.texts().collect::<Vec<_>>().join(separator)
    }

    fn of<E>(scalar: impl ToString) -> Result<Self, E> {
        Ok(Self(vec![(None, scalar.to_string())]))
    }
}

impl<'de> Deserialize<'de> for Loose {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

impl<'de> Visitor<'de> for Loose {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("text, a list or a mapping")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        while let Some(Self(entries)) = items.next_element()? {
            self.0.extend(entries);
        }
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some((key, value)) = map.next_entry::<String, Self>()? {
            self.0.push((Some(key), value.joined(" ")));
        }
        Ok(self)
    }

    fn visit_str<E: Error>(self, text: &str) -> Result<Self, E> {
        Self::of(text)
    }

    fn visit_bool<E: Error>(self, value: bool) -> Result<Self, E> {
        Self::of(value)
    }

    fn visit_u64<E: Error>(self, value: u64) -> Result<Self, E> {
        Self::of(value)
    }

    fn visit_i64<E: Error>(self, value: i64) -> Result<Self, E> {
        Self::of(value)
    }

    fn visit_f64<E: Error>(self, value: f64) -> Result<Self, E> {
        Self::of(value)
    }

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}
