//! The parts of the format that we use. Producers leave out any field, so all are optional.

use std::fmt;

use serde::de::value::MapAccessDeserializer;
use serde::de::{Error, MapAccess, SeqAccess, Visitor};
use serde::{Deserialize, Deserializer};

use super::loose::Loose;
use super::sequence::Sequence;
pub use crate::read::scalar::YamlText as Text;

#[derive(Clone, Copy)]
pub enum Kind {
    Violation,
    Proof,
    /// It is about another entry, and claims nothing about the program.
    Remark,
}

pub fn kind(entry_type: &str) -> Option<Kind> {
    match entry_type {
        "violation_sequence" => Some(Kind::Violation),
        "invariant_set"
        | "entry_set"
        | "ghost_instrumentation"
        | "lemma_set"
        | "loop_invariant"
        | "location_invariant"
        | "flow_insensitive_invariant"
        | "precondition_loop_invariant" => Some(Kind::Proof),
        other if other.ends_with("invariant_certificate") => Some(Kind::Remark),
        _ => None,
    }
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Entry<'a> {
    pub entry_type: Option<Text<'a>>,
    pub metadata: Option<Metadata<'a>>,
    pub content: Option<Content<'a>>,
    /// In version 0.1, each invariant is an entry.
    pub location: Option<Location<'a>>,
    #[serde(
        alias = "invariant",
        alias = "location_invariant",
        alias = "flow_insensitive_invariant"
    )]
    pub loop_invariant: Option<Expression<'a>>,
    pub precondition: Option<Expression<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Metadata<'a> {
    pub producer: Option<Producer<'a>>,
    pub task: Option<Task<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Producer<'a> {
    pub name: Option<Text<'a>>,
    pub version: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Task<'a> {
    #[serde(default)]
    pub input_files: Loose,
    #[serde(default)]
    pub input_file_hashes: Loose,
    #[serde(default)]
    pub specification: Loose,
    pub data_model: Option<Text<'a>>,
}

/// A list of segments or invariants, or the mapping that holds ghosts.
#[derive(Default)]
pub struct Content<'a> {
    pub sequence: Sequence<'a>,
    pub claims: Vec<Claim<'a>>,
    pub lemmas: Vec<Expression<'a>>,
    pub ghosts: Ghosts<'a>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct Item<'a> {
    segment: Option<Vec<SegmentItem<'a>>>,
    #[serde(alias = "contract")]
    invariant: Option<Claim<'a>>,
    lemma: Option<Expression<'a>>,
    /// In Ultimate's `entry_set`, the item itself is the claim.
    r#type: Option<Text<'a>>,
    location: Option<Location<'a>>,
    value: Option<Text<'a>>,
    #[serde(default)]
    requires: Loose,
    #[serde(default)]
    ensures: Loose,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
struct SegmentItem<'a> {
    waypoint: Option<Waypoint<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Waypoint<'a> {
    pub r#type: Option<Text<'a>>,
    pub action: Option<Text<'a>>,
    pub thread_id: Option<Text<'a>>,
    pub location: Option<Location<'a>>,
    pub constraint: Option<Expression<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Location<'a> {
    pub file_name: Option<Text<'a>>,
    pub line: Option<Text<'a>>,
    pub column: Option<Text<'a>>,
    pub function: Option<Text<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Expression<'a> {
    #[serde(alias = "string")]
    pub value: Option<Text<'a>>,
}

/// An invariant or a contract.
#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Claim<'a> {
    pub r#type: Option<Text<'a>>,
    pub location: Option<Location<'a>>,
    pub value: Option<Text<'a>>,
    #[serde(default)]
    pub requires: Loose,
    #[serde(default)]
    pub ensures: Loose,
}

#[derive(Default, Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct Ghosts<'a> {
    pub ghost_variables: Option<Vec<GhostVariable<'a>>>,
    pub ghost_updates: Option<Vec<GhostUpdates<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct GhostVariable<'a> {
    pub name: Option<Text<'a>>,
    pub initial: Option<Expression<'a>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct GhostUpdates<'a> {
    pub location: Option<Location<'a>>,
    pub updates: Option<Vec<GhostUpdate<'a>>>,
}

#[derive(Deserialize)]
#[serde(bound(deserialize = "'de: 'a"))]
pub struct GhostUpdate<'a> {
    pub variable: Option<Text<'a>>,
    pub value: Option<Text<'a>>,
}

/// A field's text, unless it is absent or blank.
pub fn text<'t>(field: &'t Option<Text<'_>>) -> Option<&'t str> {
    field.as_ref().map(|text| text.0.trim()).filter(|text| !text.is_empty())
}

/// Lines and columns count from 1, and producers write 0 for none.
pub fn position(field: &Option<Text<'_>>) -> Option<u32> {
    text(field)?.parse().ok().filter(|number| *number > 0)
}

impl<'de: 'a, 'a> Deserialize<'de> for Content<'a> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_any(Self::default())
    }
}

/// Each waypoint becomes a step at once, so that a long trace is held only once.
impl<'de: 'a, 'a> Visitor<'de> for Content<'a> {
    type Value = Self;

    fn expecting(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str("a list of segments or invariants")
    }

    fn visit_seq<A: SeqAccess<'de>>(mut self, mut items: A) -> Result<Self, A::Error> {
        let mut is_empty = true;
        while let Some(item) = items.next_element::<Item<'a>>()? {
            for waypoint in item.segment.into_iter().flatten().filter_map(|item| item.waypoint) {
                self.sequence.add(waypoint);
            }
            self.claims.extend(item.invariant);
            self.lemmas.extend(item.lemma);
            if text(&item.r#type).is_some_and(|kind| !kind.starts_with("ghost")) {
                let Item { r#type, location, value, requires, ensures, .. } = item;
                self.claims.push(Claim { r#type, location, value, requires, ensures });
            }
            is_empty = false;
        }
        self.sequence.states_no_place |= is_empty;
        Ok(self)
    }

    fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Self, A::Error> {
        Ok(Self { ghosts: Ghosts::deserialize(MapAccessDeserializer::new(map))?, ..self })
    }

    fn visit_unit<E: Error>(self) -> Result<Self, E> {
        Ok(self)
    }
}
