//! A finding's site, and the steps of its trace.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::finding as model;
use crate::store::convert::same_fields;
use crate::store::is_default;

/// The statement that a developer must look at.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Site {
    pub file: Option<String>,
    pub line: u32,
    #[serde(default, skip_serializing_if = "is_default")]
    pub function: Option<String>,
    /// Worked out from the sources; the witness does not name this line.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inferred: bool,
    /// GitHub's hash of the line. Only a file in the sources has one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub line_hash: Option<String>,
    /// The line and its neighbours.
    #[serde(default, skip_serializing_if = "is_default")]
    pub snippet: Vec<(u32, String)>,
}

/// A step as people see it: placed in the original sources and in the call tree.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct TraceStep {
    #[serde(skip_serializing_if = "is_default")]
    pub thread: u32,
    /// How many calls are open around it.
    pub depth: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub function: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub line: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub text: Option<String>,
    /// The function that the step calls.
    #[serde(skip_serializing_if = "is_default")]
    pub calls: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub returns: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub branch: Option<bool>,
    #[serde(skip_serializing_if = "is_default")]
    pub loop_head: bool,
    #[serde(skip_serializing_if = "is_default")]
    pub starts_thread: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    pub values: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub hints: Vec<String>,
    /// The step is the site.
    #[serde(skip_serializing_if = "is_default")]
    pub violation: bool,
    /// The step is the site, a hint or a call that leads to one.
    #[serde(skip_serializing_if = "is_default")]
    pub essential: bool,
    /// Worked out from the sources; the witness has no such step.
    #[serde(skip_serializing_if = "is_default")]
    pub inferred: bool,
}

same_fields!(Site, model::Site { file, line, function, inferred, line_hash, snippet });
same_fields!(
    TraceStep,
    model::TraceStep {
        thread,
        depth,
        function,
        file,
        line,
        text,
        calls,
        returns,
        branch,
        loop_head,
        starts_thread,
        values,
        hints,
        violation,
        essential,
        inferred
    }
);
