//! What a summary template sees. Users' templates rely on these names.

use std::collections::BTreeMap;

use minijinja::Value;
use serde::Serialize;

use crate::model::run::Problem;
use crate::output::benchmark::Score;
use crate::output::changes::{Counts, Kind};
use crate::output::unverified;

#[derive(Serialize)]
pub struct View<'a> {
    /// `proofwatch`, with the category if it is not the default.
    pub name: String,
    /// Empty if nothing changed.
    pub headline: String,
    pub background: String,
    pub failed: bool,
    /// How this change's configuration lets more pass, as clauses.
    pub gate_loosened: Vec<String>,
    /// What fails the gate however old it is, as sentences in Markdown.
    pub standing_failures: Vec<String>,
    pub counts: Counts,
    pub baseline: Option<Baseline<'a>>,
    pub baseline_note: Option<&'a str>,
    pub problems: Vec<&'a Problem>,
    pub scores: Vec<Score>,
    pub causes: Vec<Cause>,
    pub sections: Vec<Section>,
    /// Each section's rows again, under its name.
    #[serde(flatten)]
    pub lists: BTreeMap<Kind, Value>,
    /// The command that accepts what is weaker or no longer checked. Empty if nothing is.
    pub accepting_command: Vec<String>,
    pub warnings: Vec<Caveat<'a>>,
    pub dropped_traces: usize,
    pub dropped_rows: usize,
}

#[derive(Serialize)]
pub struct Section {
    pub name: Kind,
    pub label: &'static str,
    pub count: usize,
    pub rows: Vec<Value>,
}

#[derive(Serialize)]
pub struct Baseline<'a> {
    pub branch: Option<&'a str>,
    pub commit: Option<String>,
}

/// A changed line, and the bugs that it caused.
#[derive(Serialize)]
pub struct Cause {
    /// Such as `src/buf.c:56 changed`, as Markdown.
    pub edit: String,
    /// What the line is now. Empty if the cause is that the baseline had no verdict.
    pub text: String,
    pub language: &'static str,
    pub checks: usize,
    pub tasks: NameList,
    /// Indices into the new bugs.
    pub bugs: Vec<usize>,
}

/// One faulty line.
#[derive(Serialize)]
pub struct Bug<'a> {
    pub fault: String,
    pub function: Option<String>,
    pub position: Option<String>,
    /// Already a valid URL.
    pub url: Option<String>,
    pub inferred: bool,
    /// Why there is no position.
    pub unlocated: Option<&'static str>,
    pub message: Option<&'a str>,
    /// What goes wrong, with which values and inputs, as Markdown.
    pub sentence: Option<String>,
    /// The lines of a unit test that the verifier wrote for it.
    pub test: Vec<&'a str>,
    /// The language of its code, for highlighting.
    pub language: &'static str,
    pub known_site: bool,
    /// It is listed under one of the causes.
    pub has_cause: bool,
    /// It gets one line, since others fill the comment.
    pub is_brief: bool,
    /// The line on its path that changed, as Markdown.
    pub edit: Option<String>,
    /// Why it is absent or undecided, as Markdown.
    pub why: String,
    pub tasks: NameList,
    pub traces: usize,
    pub paths: Vec<CallPath<'a>>,
    pub more_paths: usize,
}

/// The findings of a bug that have one call path.
#[derive(Serialize)]
pub struct CallPath<'a> {
    pub id: &'a str,
    pub calls: Vec<String>,
    pub values: Vec<String>,
    pub tasks: NameList,
    /// Empty if the trace did not fit.
    pub steps: Vec<String>,
    pub mark_commands: Vec<String>,
    pub replay: Option<ReplayNote>,
    /// What a second verifier makes of the witness, as a sentence.
    pub validation: Option<String>,
}

/// What came of running a finding as a test.
#[derive(Serialize)]
pub struct ReplayNote {
    pub confirmed: bool,
    pub label: String,
    pub explanation: String,
    /// In the output folder.
    pub harness: Option<String>,
    /// Already a valid URL.
    pub url: Option<String>,
}

#[derive(Serialize)]
pub struct TaskNote {
    pub task: String,
    pub property: String,
    /// A clause about that task, as Markdown.
    pub note: String,
    /// All tasks that the note holds for. `task` is the first of them.
    pub tasks: NameList,
    pub proofs: usize,
    /// What follows their names, as Markdown.
    pub remark: String,
}

#[derive(Serialize)]
pub struct MarkNote<'a> {
    pub name: &'a str,
    pub verdict: &'static str,
    pub reason: String,
    /// What it is meant to cover.
    pub scope: String,
    /// What it does cover.
    pub covers: NameList,
    /// A clause.
    pub standing: String,
}

/// What a task without a verdict has and has not verified.
#[derive(Serialize)]
pub struct UnverifiedPart {
    pub task: String,
    pub property: String,
    /// Its rows are Markdown.
    #[serde(rename = "account")]
    pub progress: Option<unverified::Progress>,
}

#[derive(Serialize)]
pub struct NameList {
    pub names: Vec<String>,
    pub more: usize,
}

#[derive(Serialize)]
pub struct VerifierChange {
    pub before: String,
    pub after: String,
    /// Both are empty unless nothing but the options changed.
    pub dropped: Vec<String>,
    pub added: Vec<String>,
}

#[derive(Serialize)]
pub struct Caveat<'a> {
    pub message: &'a str,
    pub subjects: NameList,
}
