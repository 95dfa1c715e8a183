//! A task as far as it takes to recognize it in another run.

use crate::model::description::Description;
use crate::model::diff::TaskChange;
use crate::model::paths;
use crate::model::run::TaskResult;
use crate::model::scope::Scope;
use crate::model::task::{TaskKey, Verifier};

/// What a task is recognized by, whether it comes from a run, a baseline or a mark.
pub struct TaskView<'a> {
    pub key: &'a TaskKey,
    pub in_sources: bool,
    pub inputs: &'a [String],
    pub sources: &'a [String],
    pub findings: Vec<&'a Description>,
    /// The last name of the folder that its results were in.
    pub folder: Option<&'a str>,
    pub verifier: Option<&'a Verifier>,
    pub scope: Option<&'a Scope>,
}

impl<'a> From<&'a TaskResult> for TaskView<'a> {
    fn from(task: &'a TaskResult) -> Self {
        let TaskResult { key, inputs, sources, .. } = task;
        let findings = task.findings.iter().map(|finding| &finding.description).collect();
        let of_findings = task.findings.iter().flat_map(|finding| &finding.witnesses);
        let folder =
            folder_of(of_findings.chain(task.proof.iter().flat_map(|proof| &proof.witnesses)));
        Self {
            key,
            in_sources: task.in_sources,
            inputs,
            sources,
            findings,
            folder,
            verifier: Some(&task.run.verifier),
            scope: task.scope.as_ref(),
        }
    }
}

impl<'a> From<&'a TaskChange> for TaskView<'a> {
    fn from(task: &'a TaskChange) -> Self {
        let TaskChange { key, inputs, sources, .. } = task;
        let findings = task.findings.iter().map(|finding| &finding.description).collect();
        let of_findings = task.findings.iter().flat_map(|finding| &finding.witnesses);
        let folder =
            folder_of(of_findings.chain(task.proof.iter().flat_map(|proof| &proof.witnesses)));
        let verifier = task.latest_run().map(|run| &run.verifier);
        Self {
            key,
            in_sources: task.in_sources,
            inputs,
            sources,
            findings,
            folder,
            verifier,
            scope: task.scope.as_ref(),
        }
    }
}

fn folder_of<'a>(mut witnesses: impl Iterator<Item = &'a String>) -> Option<&'a str> {
    witnesses.next().map(|witness| paths::file_name(paths::folder(witness)))
}
