//! A finding, with its state and its replay.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AppliedMark, Description, Tier};
use crate::model::account::Account;
use crate::model::{diff, finding as model, replay, state};
use crate::store::convert::{same_fields, same_variants};
use crate::store::{Convert, is_default};

/// A class of equivalent traces in one task.
#[derive(Deserialize)]
pub struct Finding {
    pub id: String,
    pub fingerprint: String,
    pub state: State,
    pub property: String,
    #[serde(default)]
    pub message: Option<String>,
    #[serde(default)]
    pub check: Option<String>,
    #[serde(default)]
    pub is_within_bounds: bool,
    #[serde(default)]
    pub site: Option<Site>,
    pub description: Description,
    #[serde(default)]
    pub steps: Vec<TraceStep>,
    #[serde(default)]
    pub length: usize,
    #[serde(default)]
    pub representative: Option<TraceAddress>,
    #[serde(default)]
    pub witnesses: Vec<String>,
    #[serde(default)]
    pub traces: usize,
    #[serde(default)]
    pub sparse_traces: usize,
    #[serde(default)]
    pub matching: Option<Matching>,
    #[serde(default)]
    pub shares_line: bool,
    #[serde(default)]
    pub mark: Option<AppliedMark>,
    #[serde(default)]
    pub has_returned: bool,
    #[serde(default)]
    pub replay: Option<Replay>,
}

#[derive(Deserialize)]
pub struct TraceAddress {
    pub witness: String,
    #[serde(default)]
    pub index: usize,
}

#[derive(Deserialize)]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum State {
    New,
    Unchanged,
    Absent { reason: Absence },
    Undecided { reason: Doubt, since: Option<String>, fresh: bool },
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Absence {
    Proved,
    NotReported,
    Removed,
    Violated,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Doubt {
    NoVerdict,
    Unreadable,
    NotRun,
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
#[derive(Deserialize)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Matching {
    Matched { tier: Tier },
    Nearest { id: String, difference: String },
}

#[derive(Deserialize)]
pub struct Replay {
    pub outcome: Outcome,
    #[serde(default)]
    pub reason: Option<Obstacle>,
    pub detail: String,
    #[serde(default)]
    pub chosen_values: usize,
    #[serde(default)]
    pub test: Option<Test>,
}

/// Ordered from the strongest evidence to the weakest.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Outcome {
    Confirmed,
    NotReproduced,
    NotReplayable,
}

#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Obstacle {
    NoWitness,
    NoProgram,
    MissingValues,
    Threads,
    Property,
    NoCompiler,
    #[serde(rename = "no-32-bit-libraries")]
    No32BitLibraries,
    NoSanitizer,
    BuildFailed,
    Platform,
    OutOfTime,
}

#[derive(Deserialize)]
pub struct Test {
    pub harness: String,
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
                account: Account::default(),
                trail: model::Trail::default(),
                length: self.length,
                representative: self.representative.convert(),
                witnesses: self.witnesses.clone(),
                traces: self.traces,
                sparse_traces: self.sparse_traces,
                replay: self.replay.convert(),
                validation: None,
            },
            id: self.id.clone(),
            fingerprint: self.fingerprint.clone(),
            state: self.state.convert(),
            matching: self.matching.convert(),
            shares_line: self.shares_line,
            mark: self.mark.convert(),
            has_returned: self.has_returned,
            changed_line: None,
        }
    }
}

impl Convert<model::TraceAddress> for TraceAddress {
    fn convert(&self) -> model::TraceAddress {
        model::TraceAddress::new(&self.witness, 0, self.index)
    }
}

same_variants!(State => state::State {
    New, Unchanged, Absent { reason }, Undecided { reason, since, fresh }
});
same_variants!(Absence => state::AbsentReason { Proved, NotReported, Removed, Violated });
same_variants!(Doubt => state::UndecidedReason { NoVerdict, Unreadable, NotRun, Masked });
same_variants!(Matching => state::Matching { Matched { tier }, Nearest { id, difference } });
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
same_fields!(Replay => replay::Replay { outcome, reason, detail, chosen_values, test });
same_variants!(Outcome => replay::Outcome { Confirmed, NotReproduced, NotReplayable });
same_variants!(
    Obstacle =>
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

impl Convert<replay::Test> for Test {
    fn convert(&self) -> replay::Test {
        let Self { harness, script } = self;
        replay::Test { harness: harness.clone(), script: script.clone(), copies: Vec::new() }
    }
}
