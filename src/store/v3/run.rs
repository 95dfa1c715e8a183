//! The parts of a verifier's run on one task.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::{output, task as model};
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TaskKey {
    pub name: String,
    pub property: String,
    /// BenchExec's run definition, such as 32 or 64 bit.
    #[serde(default, skip_serializing_if = "is_default")]
    pub variant: String,
}

/// Ordered so that the greater one wins a conflict.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum Verdict {
    True,
    #[default]
    Unknown,
    False,
}

/// What a verifier looked for, where that depends on its options and not on a specification.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Checks {
    /// The properties that the verifier made at least one check of. It is empty if no check was
    /// named.
    #[serde(skip_serializing_if = "is_default")]
    pub properties: Vec<String>,
    /// It cut paths off at a bound, and did not test whether they go on.
    #[serde(skip_serializing_if = "is_default")]
    pub are_bounded: bool,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Expected {
    pub verdict: Verdict,
    /// The part of the specification that is expected to fail.
    #[serde(default, skip_serializing_if = "is_default")]
    pub property: Option<String>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Verifier {
    pub name: String,
    #[serde(skip_serializing_if = "is_default")]
    pub version: String,
    #[serde(skip_serializing_if = "is_default")]
    pub options: String,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Resources {
    #[serde(skip_serializing_if = "is_default")]
    pub cpu_seconds: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub wall_seconds: Option<f64>,
    #[serde(skip_serializing_if = "is_default")]
    pub memory_bytes: Option<u64>,
    /// Read and written.
    #[serde(skip_serializing_if = "is_default")]
    pub disk_bytes: Option<u64>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Invariant {
    /// The function whose variables it uses.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub scope: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub line: Option<u32>,
    pub text: String,
}

impl Convert<model::Expected> for Expected {
    fn convert(&self) -> model::Expected {
        let property = self.property.as_ref().map(Convert::convert).unwrap_or_default();
        model::Expected { verdict: self.verdict.convert(), property }
    }
}

impl Convert<Expected> for model::Expected {
    fn convert(&self) -> Expected {
        let property = (!is_default(&self.property)).then(|| self.property.convert());
        Expected { verdict: self.verdict.convert(), property }
    }
}

same_fields!(TaskKey, model::TaskKey { name, property, variant });
same_variants!(Verdict, model::Verdict { True, Unknown, False });
same_fields!(Checks, model::CheckedProperties { properties, are_bounded });
same_fields!(Verifier, model::Verifier { name, version, options });
same_fields!(Resources, model::Resources { cpu_seconds, wall_seconds, memory_bytes, disk_bytes });
same_fields!(Invariant, output::Invariant { scope, file, line, text });
