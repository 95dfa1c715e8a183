//! A finding, with all that the comparison added.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{AppliedMark, Description, Matching, Replay, State, Validation};
use super::{Site, TraceStep};
use crate::model::{diff, explanation, finding as model, state};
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
    #[serde(default, skip_serializing_if = "is_default")]
    #[serde(rename = "account")]
    pub explanation: Account,
    pub description: Description,
    /// The steps of the representative trace that matter most.
    #[serde(default, skip_serializing_if = "is_default")]
    pub steps: Vec<TraceStep>,
    /// The statements that the representative of a new finding runs. Merging shards needs them.
    #[serde(default, skip_serializing_if = "is_default")]
    pub trail: Option<Trail>,
    /// For a new finding, this is the line that caused it. For a known one, it is a line on its
    /// path that changed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub changed_line: Option<ChangedLine>,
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
    /// What a second verifier makes of its witness, if this run asked one.
    #[serde(default, skip_serializing_if = "is_default")]
    pub validation: Option<Validation>,
}

/// The bug in one sentence, from the values that hold when it happens.
#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(default)]
pub struct Account {
    pub expression: String,
    pub claim: String,
    pub values: Vec<String>,
    pub inputs: Vec<String>,
    /// A unit test that runs it, if the verifier wrote one.
    #[serde(skip_serializing_if = "is_default")]
    pub test: Option<String>,
}

/// Runs of first lines of statements, each with its file; the latest first.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Trail {
    /// The statements that the failure depends on.
    pub decisive: Vec<(String, Vec<u32>)>,
    pub others: Vec<(String, Vec<u32>)>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedLine {
    pub file: String,
    pub line: u32,
    pub edit: Edit,
    /// What it is now.
    pub text: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum Edit {
    Changed,
    Added,
    Moved,
    /// The statement before it was deleted.
    DeletedBefore,
    /// The function that it calls has no body in the proof.
    LacksBody,
}

/// All that it takes to read a trace again.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct TraceAddress {
    pub witness: String,
    /// Which of the file's outputs.
    #[serde(default, skip_serializing_if = "is_default")]
    pub output: usize,
    /// Which of that output's traces.
    #[serde(default, skip_serializing_if = "is_default")]
    pub index: usize,
    /// The site, if it comes from the verifier's log and not from the witness.
    #[serde(default, skip_serializing_if = "is_default")]
    pub logged_site: Option<LoggedSite>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct LoggedSite {
    pub file: Option<String>,
    pub line: u32,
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
                explanation: self.explanation.convert(),
                description: self.description.convert(),
                steps: self.steps.convert(),
                trail: self.trail.convert().unwrap_or_default(),
                length: self.length,
                representative: self.representative.convert(),
                witnesses: self.witnesses.clone(),
                traces: self.traces,
                sparse_traces: self.sparse_traces,
                replay: self.replay.convert(),
                validation: self.validation.convert(),
            },
            id: self.id.clone(),
            fingerprint: self.fingerprint.clone(),
            state: self.state.convert(),
            matching: self.matching.convert(),
            shares_line: self.shares_line,
            mark: self.mark.convert(),
            has_returned: self.has_returned,
            changed_line: self.changed_line.convert(),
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
            explanation: self.explanation.convert(),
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
            trail: (self.state == state::State::New && !is_default(&self.trail))
                .then(|| self.trail.convert()),
            changed_line: self.changed_line.convert(),
            replay: self.replay.convert(),
            validation: self.validation.convert(),
        }
    }
}

impl Convert<model::Trail> for Trail {
    fn convert(&self) -> model::Trail {
        let places = |runs: &[(String, Vec<u32>)]| {
            runs.iter()
                .flat_map(|(file, lines)| lines.iter().map(|line| (file.clone(), *line)))
                .collect()
        };
        model::Trail { decisive: places(&self.decisive), others: places(&self.others) }
    }
}

impl Convert<Trail> for model::Trail {
    fn convert(&self) -> Trail {
        let runs = |places: &[(String, u32)]| {
            let runs = places.chunk_by(|a, b| a.0 == b.0);
            runs.map(|run| (run[0].0.clone(), run.iter().map(|place| place.1).collect())).collect()
        };
        Trail { decisive: runs(&self.decisive), others: runs(&self.others) }
    }
}

same_fields!(Account, explanation::Explanation { expression, claim, values, inputs, test });
same_fields!(ChangedLine, model::ChangedLine { file, line, edit, text });
same_variants!(Edit, model::Edit { Changed, Added, Moved, DeletedBefore, LacksBody });
same_fields!(TraceAddress, model::TraceAddress { witness, output, index, logged_site });
same_fields!(LoggedSite, model::LoggedSite { file, line });
