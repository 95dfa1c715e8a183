//! A finding, with its state and its replay.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AppliedMark, Description, Tier};
use crate::model::{diff, finding as model, replay, state};
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

/// A class of equivalent traces in one task.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Finding {
    /// Taken from the fingerprint when first seen, then carried along every match.
    pub id: String,
    pub fingerprint: String,
    pub state: State,
    /// The narrowest property that the evidence allows.
    pub property: String,
    /// The verifier's description of the violation.
    #[serde(default, skip_serializing_if = "is_default")]
    pub message: Option<String>,
    /// A hash of the check that fails, from a verifier that gives one trace for each check.
    #[serde(default, skip_serializing_if = "is_default")]
    pub check: Option<String>,
    /// A run that cut paths off found it, so such a run can also show that it is gone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub is_within_bounds: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub site: Option<Site>,
    pub description: Description,
    /// The steps of the representative trace that matter most.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<TraceStep>,
    /// How many steps the representative has in all.
    #[serde(default, skip_serializing_if = "is_default")]
    pub length: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub representative: Option<TraceAddress>,
    /// Every member's file, spelled as found under the given path.
    #[serde(default, skip_serializing_if = "is_default")]
    pub witnesses: Vec<String>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub traces: usize,
    /// How many of the traces said less than the others, and fit this finding alone.
    #[serde(default, skip_serializing_if = "is_default")]
    pub sparse_traces: usize,
    #[serde(default, skip_serializing_if = "is_default")]
    pub matching: Option<Matching>,
    /// Another finding had the same line first, so this one's alert needs a hash of its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub shares_line: bool,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mark: Option<AppliedMark>,
    /// Its mark knows it as fixed, and this run brought it back.
    #[serde(default, skip_serializing_if = "is_default")]
    pub has_returned: bool,
    /// What came of running it as a test, if this run did.
    #[serde(default, skip_serializing_if = "is_default")]
    pub replay: Option<Replay>,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TraceAddress {
    pub witness: String,
    /// Which of the file's traces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub index: usize,
}

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum State {
    #[default]
    New,
    Unchanged,
    Absent {
        reason: Absence,
    },
    Undecided {
        reason: Doubt,
        /// The commit at which it turned undecided.
        since: Option<String>,
        /// It turned undecided in this run.
        fresh: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Absence {
    /// The task is now proved: the only reason that means fixed.
    Proved,
    /// The task fails only in other ways.
    NotReported,
    /// The task's file is gone from the sources.
    Removed,
    /// Of a proof: the task now fails.
    Violated,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    NoVerdict,
    Unreadable,
    NotRun,
    /// The verifier stops at its first counterexample, and that is now another one.
    Masked,
}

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

/// What matching made of a finding.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Matching {
    Matched {
        tier: Tier,
    },
    /// Nothing matched; this finding of the other run came nearest.
    Nearest {
        id: String,
        difference: String,
    },
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Replay {
    pub outcome: Outcome,
    /// Why it is not replayable.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<Obstacle>,
    /// What the execution showed, or what stood in its way, as plain sentences.
    pub detail: String,
    /// How many inputs of the execution the verifier gave no value for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub chosen_values: usize,
    /// Written to `replay/<id>/` in the output folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub test: Option<Test>,
}

/// Ordered from the strongest evidence to the weakest.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    /// An execution showed the same kind of violation, at the same site where that can be told.
    Confirmed,
    /// The program ran without showing it. That does not make it a false alarm.
    NotReproduced,
    NotReplayable,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    NoWitness,
    NoProgram,
    MissingValues,
    Threads,
    /// No execution can show a violation of the property.
    Property,
    NoCompiler,
    #[serde(rename = "no-32-bit-libraries")]
    No32BitLibraries,
    NoSanitizer,
    BuildFailed,
    Platform,
    /// The time for all replays of a check ran out first.
    OutOfTime,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Test {
    /// The text of `harness.c`.
    pub harness: String,
    /// The text of `build.sh`.
    pub script: String,
}

impl Convert<diff::FindingChange> for Finding {
    fn convert(&self) -> diff::FindingChange {
        diff::FindingChange {
            finding: model::Finding {
                property: self.property.convert(),
                message: self.message.clone(),
                check: self.check.clone(),
                is_within_bounds: self.is_within_bounds,
                site: self.site.convert(),
                description: self.description.convert(),
                steps: self.steps.convert(),
                length: self.length,
                representative: self.representative.convert(),
                witnesses: self.witnesses.clone(),
                traces: self.traces,
                sparse_traces: self.sparse_traces,
                replay: self.replay.convert(),
            },
            id: self.id.clone(),
            fingerprint: self.fingerprint.clone(),
            state: self.state.convert(),
            matching: self.matching.convert(),
            shares_line: self.shares_line,
            mark: self.mark.convert(),
            has_returned: self.has_returned,
        }
    }
}

impl Convert<Finding> for diff::FindingChange {
    fn convert(&self) -> Finding {
        Finding {
            id: self.id.clone(),
            fingerprint: self.fingerprint.clone(),
            state: self.state.convert(),
            property: self.property.convert(),
            message: self.message.clone(),
            check: self.check.clone(),
            is_within_bounds: self.is_within_bounds,
            site: self.site.convert(),
            description: self.description.convert(),
            steps: self.steps.convert(),
            length: self.length,
            representative: self.representative.convert(),
            witnesses: self.witnesses.clone(),
            traces: self.traces,
            sparse_traces: self.sparse_traces,
            matching: self.matching.convert(),
            shares_line: self.shares_line,
            mark: self.mark.convert(),
            has_returned: self.has_returned,
            replay: self.replay.convert(),
        }
    }
}

impl Convert<model::TraceAddress> for TraceAddress {
    fn convert(&self) -> model::TraceAddress {
        model::TraceAddress::new(&self.witness, 0, self.index)
    }
}

impl Convert<TraceAddress> for model::TraceAddress {
    fn convert(&self) -> TraceAddress {
        TraceAddress { witness: self.witness.clone(), index: self.index }
    }
}

same_variants!(State, state::State {
    New, Unchanged, Absent { reason }, Undecided { reason, since, fresh }
});
same_variants!(Absence, state::AbsentReason { Proved, NotReported, Removed, Violated });
same_variants!(Doubt, state::UndecidedReason { NoVerdict, Unreadable, NotRun, Masked });
same_variants!(Matching, state::Matching { Matched { tier }, Nearest { id, difference } });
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
same_fields!(Replay, replay::Replay { outcome, reason, detail, chosen_values, test });
same_variants!(Outcome, replay::Outcome { Confirmed, NotReproduced, NotReplayable });
same_variants!(
    Obstacle,
    replay::Obstacle {
        NoWitness,
        NoProgram,
        MissingValues,
        Threads,
        Property,
        NoCompiler,
        No32BitLibraries,
        NoSanitizer,
        BuildFailed,
        Platform,
        OutOfTime
    }
);
same_fields!(Test, replay::Test { harness, script });
