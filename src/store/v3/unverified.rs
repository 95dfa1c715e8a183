//! What a verifier that gave up left unverified.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::unverified as model;
use crate::store::convert::{same_fields, same_variants};
use crate::store::is_default;

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Unverified {
    /// The assumption automaton, spelled as found under the given path.
    pub automaton: String,
    pub extent: Extent,
    /// Each way into the unverified part, shortest first.
    #[serde(skip_serializing_if = "is_default")]
    pub ways: Vec<Way>,
    /// Each way into code that is verified only where an assumption holds.
    #[serde(skip_serializing_if = "is_default")]
    pub assumptions: Vec<Way>,
    /// Each way after which everything is verified.
    #[serde(skip_serializing_if = "is_default")]
    pub verified: Vec<Way>,
    /// How many ways and assumptions are left out of a very long list.
    #[serde(skip_serializing_if = "is_default")]
    pub omitted: usize,
    /// A hash of all ways and assumptions, without positions.
    pub digest: String,
    /// Set by the run in which the unverified part differs from the baseline's.
    #[serde(skip_serializing_if = "is_default")]
    pub change: Option<Change>,
}

/// How much of the program is unverified.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Extent {
    Nothing,
    Part,
    #[default]
    Everything,
}

/// A shortest path from the start of the program.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Way {
    /// The branch conditions on it, and its last operation even if that is no branch.
    pub steps: Vec<Operation>,
    /// How many earlier conditions are left out of a very long path.
    #[serde(skip_serializing_if = "is_default")]
    pub skipped: usize,
    #[serde(skip_serializing_if = "is_default")]
    pub assumption: Option<String>,
    /// The baseline's automaton did not have it.
    #[serde(skip_serializing_if = "is_default")]
    pub is_new: bool,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Operation {
    /// A condition that holds, such as `!(sum >= 0)`, or a statement.
    pub text: String,
    #[serde(skip_serializing_if = "is_default")]
    pub is_branch: bool,
    /// Known if the text matches just one place in the sources.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<u32>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Change {
    /// The baseline's ways and assumptions that are gone.
    pub gone: Vec<Way>,
}

same_fields!(
    Unverified,
    model::Unverified { automaton, extent, ways, assumptions, verified, omitted, digest, change }
);
same_variants!(Extent, model::Extent { Nothing, Part, Everything });
same_fields!(Way, model::Way { steps, skipped, assumption, is_new });
same_fields!(Operation, model::Operation { text, is_branch, file, line });
same_fields!(Change, model::Change { gone });
