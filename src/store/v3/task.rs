//! A task, with its runs and its proof.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{
    Affected, AppliedMark, CodeWriter, Finding, Scope, ScopeChange, SharedCode, State, Validation,
};
use super::{Checks, Expected, Invariant, Resources, TaskKey, Unverified, Verdict, Verifier};
use crate::model::{diff, task as model};
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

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
    /// It is a proof in the sources that has never left a result.
    #[serde(default, skip_serializing_if = "is_default")]
    pub never_ran: bool,
    /// What its latest verdict is about.
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope: Option<Scope>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub scope_changes: Vec<ScopeChange>,
    /// A task without a verdict has a digest of its code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code_digest: Option<u64>,
    /// It has no verdict, and this change adds it or edits its code.
    #[serde(default, skip_serializing_if = "is_default")]
    pub leaves_change_unverified: bool,
    /// A partial run left it out, although its last result may no longer hold.
    #[serde(default, skip_serializing_if = "is_default")]
    pub affected: Option<Affected>,
    /// The latest earlier run.
    #[serde(default, skip_serializing_if = "is_default")]
    pub previous: Option<Run>,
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

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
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
    pub thoroughness: Thoroughness,
    /// The properties that were checked, if the verifier lists its checks.
    #[serde(default, skip_serializing_if = "is_default")]
    pub checks: Option<Checks>,
    /// The end of the log, kept when there is no verdict.
    #[serde(default, skip_serializing_if = "is_default")]
    pub log_tail: Option<String>,
    /// What a second verifier makes of its proof, if this run asked one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub validation: Option<Validation>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub category: Option<Category>,
}

/// What BenchExec made of a run's status.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Category {
    Correct,
    Wrong,
    /// No answer, no expectation, or a witness that no validator confirmed.
    Unscored,
}

/// How far the verifier looked for bugs.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Thoroughness {
    FirstBug,
    EveryBug,
    /// It found bugs but left other checks open, so there may be more.
    Unfinished,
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

impl Task {
    /// `None` if it refers to code that the snapshot does not have.
    pub fn to_model(&self, code: &SharedCode) -> Option<diff::TaskChange> {
        Some(diff::TaskChange {
            never_ran: self.never_ran,
            scope: match &self.scope {
                Some(scope) => Some(scope.to_model(code)?),
                None => None,
            },
            code_digest: self.code_digest,
            affected: self.affected.convert(),
            leaves_change_unverified: self.leaves_change_unverified,
            scope_changes: self.scope_changes.convert(),
            key: self.key.convert(),
            in_sources: self.in_sources,
            inputs: self.inputs.clone(),
            sources: self.sources.clone(),
            presence: match &self.run {
                Some(ran) => diff::Presence::Ran(Box::new(ran.convert())),
                None if self.is_left_out => diff::Presence::LeftOut,
                None => diff::Presence::Missing,
            },
            previous: self.previous.convert(),
            findings: self.findings.convert(),
            proof: self.proof.convert(),
            unverified: self.unverified.convert(),
            mark: self.mark.convert(),
        })
    }

    pub fn new<'a>(task: &'a diff::TaskChange, code: &mut CodeWriter<'a>) -> Self {
        Self {
            never_ran: task.never_ran,
            scope: task.scope.as_ref().map(|scope| Scope::new(scope, code)),
            code_digest: task.code_digest,
            affected: task.affected.convert(),
            leaves_change_unverified: task.leaves_change_unverified,
            scope_changes: task.scope_changes.convert(),
            key: task.key.convert(),
            in_sources: task.in_sources,
            inputs: task.inputs.clone(),
            sources: task.sources.clone(),
            run: task.run().map(Convert::convert),
            is_left_out: task.is_left_out(),
            previous: task.previous.convert(),
            findings: task.findings.convert(),
            proof: task.proof.convert(),
            unverified: task.unverified.convert(),
            mark: task.mark.convert(),
        }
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

same_fields!(
    Run,
    model::VerifierRun {
        verdict,
        status,
        expected,
        verifier,
        resources,
        thoroughness,
        checks,
        log_tail,
        validation,
        category
    }
);
same_variants!(Category, model::Category { Correct, Wrong, Unscored });
same_variants!(Thoroughness, model::Thoroughness { FirstBug, EveryBug, Unfinished });
