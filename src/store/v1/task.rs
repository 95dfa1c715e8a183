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

#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Task {
    pub key: TaskKey,
    /// The task's name is a file in the sources.
    #[serde(default, skip_serializing_if = "is_default")]
    pub in_sources: bool,
    /// The files that were verified, as far as they are known.
    #[serde(default, skip_serializing_if = "is_default")]
    pub inputs: Vec<String>,
    /// The files of the program that its findings run through; keys of the snapshot's `names`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sources: Vec<String>,
    /// What this run gave. Without it, the task is only carried over from the baseline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub run: Option<Run>,
    /// It has no result because a partial run left it out, and its last one was a verdict.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_left_out: bool,
    /// The latest earlier run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<Run>,
    /// Some run gave several traces, so the verifier does not stop at its first counterexample.
    #[serde(default, skip_serializing_if = "is_default")]
    pub gives_many_traces: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub findings: Vec<Finding>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub proof: Option<Proof>,
    /// What the latest run that gave up left unverified.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unverified: Option<Unverified>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mark: Option<AppliedMark>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Run {
    pub verdict: Verdict,
    /// The verifier's or BenchExec's words, such as `TIMEOUT` or `false(valid-free)`.
    #[serde(default, skip_serializing_if = "is_default")]
    pub status: String,
    #[serde(default, skip_serializing_if = "is_default")]
    pub expected: Option<Expected>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub verifier: Verifier,
    #[serde(default, skip_serializing_if = "is_default")]
    pub resources: Resources,
    /// The verifier found bugs but left other checks open, so there may be more.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_incomplete: bool,
    /// If the verifier lists them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Option<Checks>,
    /// The end of the log, kept when there is no verdict.
    #[serde(default, skip_serializing_if = "is_default")]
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
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Proof {
    pub state: State,
    #[serde(default, skip_serializing_if = "is_default")]
    pub witnesses: Vec<String>,
    /// The first few distinct invariants, shortened.
    #[serde(default, skip_serializing_if = "is_default")]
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
            findings: self.findings.convert(),
            proof: self.proof.convert(),
            unverified: self.unverified.convert(),
            mark: self.mark.convert(),
        }
    }
}

impl Convert<Task> for diff::TaskChange {
    fn convert(&self) -> Task {
        Task {
            key: self.key.convert(),
            in_sources: self.in_sources,
            inputs: self.inputs.clone(),
            sources: self.sources.clone(),
            run: self.run().map(Convert::convert),
            is_left_out: self.is_left_out(),
            previous: self.previous.convert(),
            gives_many_traces: self
                .latest_run()
                .is_some_and(|run| run.thoroughness == Thoroughness::EveryBug),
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
        }
    }
}

impl Convert<Run> for model::VerifierRun {
    fn convert(&self) -> Run {
        Run {
            verdict: self.verdict.convert(),
            status: self.status.clone(),
            expected: self.expected.convert(),
            verifier: self.verifier.convert(),
            resources: self.resources.convert(),
            is_incomplete: self.is_incomplete(),
            checks: self.checks.convert(),
            log_tail: self.log_tail.clone(),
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

impl Convert<Proof> for diff::ProofChange {
    fn convert(&self) -> Proof {
        Proof {
            state: self.state.convert(),
            witnesses: self.witnesses.clone(),
            invariants: self.invariants.convert(),
        }
    }
}

same_fields!(TaskKey, model::TaskKey { name, property, variant });
same_variants!(Verdict, model::Verdict { True, Unknown, False });
same_fields!(Checks, model::CheckedProperties { properties, are_bounded });
same_fields!(Verifier, model::Verifier { name, version, options });
same_fields!(Resources, model::Resources { cpu_seconds, wall_seconds, memory_bytes, disk_bytes });
same_fields!(Invariant, output::Invariant { scope, file, line, text });
