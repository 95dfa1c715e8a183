//! A task, with its runs and its proof.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AppliedMark, Finding, State, Unverified};
use crate::model::task::Thoroughness;
use crate::model::{diff, output, task as model};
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

#[derive(Deserialize)]
pub struct Task {
    pub key: TaskKey,
    #[serde(default)]
    pub in_sources: bool,
    #[serde(default)]
    pub inputs: Vec<String>,
    #[serde(default)]
    pub sources: Vec<String>,
    #[serde(default)]
    pub run: Option<Run>,
    #[serde(default)]
    pub is_left_out: bool,
    #[serde(default)]
    pub previous: Option<Run>,
    #[serde(default)]
    pub gives_many_traces: bool,
    #[serde(default)]
    pub findings: Vec<Finding>,
    #[serde(default)]
    pub proof: Option<Proof>,
    #[serde(default)]
    pub unverified: Option<Unverified>,
    #[serde(default)]
    pub mark: Option<AppliedMark>,
}

#[derive(Deserialize)]
pub struct Run {
    pub verdict: Verdict,
    #[serde(default)]
    pub status: String,
    #[serde(default)]
    pub expected: Option<Expected>,
    #[serde(default)]
    pub verifier: Verifier,
    #[serde(default)]
    pub resources: Resources,
    #[serde(default)]
    pub is_incomplete: bool,
    #[serde(default)]
    pub checks: Option<Checks>,
    #[serde(default)]
    pub log_tail: Option<String>,
}

/// What a verifier looked for, where that depends on its options and not on a specification.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Checks {
    /// Those that it made at least one check of. Empty if it named no check.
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

/// A `true` verdict, with what its correctness witnesses say.
#[derive(Deserialize)]
pub struct Proof {
    pub state: State,
    #[serde(default)]
    pub witnesses: Vec<String>,
    #[serde(default)]
    pub invariants: Vec<Invariant>,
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

impl Convert<diff::TaskChange> for Task {
    fn convert(&self) -> diff::TaskChange {
        let run = |run: &Run| run.to_model(self.gives_many_traces);
        diff::TaskChange {
            key: self.key.convert(),
            in_sources: self.in_sources,
            inputs: self.inputs.clone(),
            sources: self.sources.clone(),
            presence: match &self.run {
                Some(ran) => diff::Presence::Ran(Box::new(run(ran))),
                None if self.is_left_out => diff::Presence::LeftOut,
                None => diff::Presence::Missing,
            },
            previous: self.previous.as_ref().map(run),
            never_ran: false,
            scope: None,
            code_digest: None,
            leaves_change_unverified: false,
            scope_changes: Vec::new(),
            findings: self.findings.convert(),
            proof: self.proof.convert(),
            unverified: self.unverified.convert(),
            mark: self.mark.convert(),
        }
    }
}

impl Run {
    fn to_model(&self, gives_many_traces: bool) -> model::VerifierRun {
        model::VerifierRun {
            verdict: self.verdict.convert(),
            status: self.status.clone(),
            expected: self.expected.convert(),
            verifier: self.verifier.convert(),
            resources: self.resources.convert(),
            thoroughness: match (self.is_incomplete, gives_many_traces) {
                (true, _) => Thoroughness::Unfinished,
                (false, true) => Thoroughness::EveryBug,
                (false, false) => Thoroughness::FirstBug,
            },
            checks: self.checks.convert(),
            log_tail: self.log_tail.clone(),
            validation: None,
            category: None,
        }
    }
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

impl Convert<diff::ProofChange> for Proof {
    fn convert(&self) -> diff::ProofChange {
        let proof = model::Proof {
            witnesses: self.witnesses.clone(),
            invariants: self.invariants.convert(),
        };
        diff::ProofChange { proof, state: self.state.convert() }
    }
}

same_fields!(TaskKey, model::TaskKey { name, property, variant });
same_variants!(Verdict, model::Verdict { True, Unknown, False });
same_fields!(Checks, model::CheckedProperties { properties, are_bounded });
same_fields!(Verifier, model::Verifier { name, version, options });
same_fields!(Resources, model::Resources { cpu_seconds, wall_seconds, memory_bytes, disk_bytes });
same_fields!(Invariant, output::Invariant { scope, file, line, text });
