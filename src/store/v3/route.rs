//! The statements on the way to a finding.

use std::fmt::Write;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::description as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

/// The calls that lead to a site or a hint, and then that statement itself.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Route {
    pub to: Goal,
    pub anchors: Vec<usize>,
    /// The hint's words, without numbers.
    #[serde(default, skip_serializing_if = "is_default")]
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Goal {
    Site,
    Warning,
    Note,
}

/// A statement, and enough of its surroundings to tell it from one that reads the same.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Anchor {
    #[serde(skip_serializing_if = "is_default")]
    pub function: String,
    /// The file's name without its folder, where no function is known.
    #[serde(skip_serializing_if = "is_default")]
    pub file: String,
    /// Its tokens; empty if neither the witness nor the sources have them.
    #[serde(skip_serializing_if = "is_default")]
    pub text: String,
    /// For messages, and the last resort where there is no text. Never in the fingerprint.
    #[serde(skip_serializing_if = "is_default")]
    pub line: u32,
    /// Without an outline: the lines from the first step in this call of the function.
    #[serde(skip_serializing_if = "is_default")]
    pub offset: i64,
    #[serde(skip_serializing_if = "is_default")]
    pub context: Option<Context>,
}

/// What the outline knows about a statement's function.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Context {
    /// The statements around it, itself included.
    pub body: Sketch,
    /// Its place in `body`.
    pub index: usize,
    /// The shapes of the enclosing conditions, innermost first, and which branch it is in.
    #[serde(skip_serializing_if = "is_default")]
    pub guards: Vec<(u16, bool)>,
    /// Parameters first, then variables in order of declaration.
    #[serde(skip_serializing_if = "is_default")]
    pub locals: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub parameters: usize,
}

/// Statements as hashes, stored as eight hex digits each.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(try_from = "String", into = "String")]
#[schemars(with = "String")]
pub struct Sketch(Vec<model::StatementHash>);

impl From<Sketch> for String {
    fn from(sketch: Sketch) -> Self {
        sketch.0.iter().fold(String::new(), |mut text, hash| {
            let _ = write!(text, "{:04x}{:04x}", hash.text, hash.shape);
            text
        })
    }
}

impl TryFrom<String> for Sketch {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        let half = |at: usize| u16::from_str_radix(text.get(at..at + 4)?, 16).ok();
        let hash = |at: usize| Some(model::StatementHash { text: half(at)?, shape: half(at + 4)? });
        let hashes: Option<Vec<_>> = (0..text.len()).step_by(8).map(hash).collect();
        hashes.map(Self).ok_or("expected eight hex digits for each statement")
    }
}

impl Convert<model::Sketch> for Sketch {
    fn convert(&self) -> model::Sketch {
        model::Sketch(self.0.clone())
    }
}

impl Convert<Sketch> for model::Sketch {
    fn convert(&self) -> Sketch {
        Sketch(self.0.clone())
    }
}

same_fields!(Route, model::Route { to, anchors, text });
same_variants!(Goal, model::Goal { Site, Warning, Note });
same_fields!(Anchor, model::Anchor { function, file, text, line, offset, context });
same_fields!(Context, model::Context { body, index, guards, locals, parameters });
