//! All that the results of one run say, before they are compared with anything.

use std::collections::BTreeMap;

use serde::Serialize;

use super::coverage::Coverage;
use super::criteria::CriteriaByProperty;
use super::finding::Finding;
use super::is_default;
use super::mutant::Mutant;
use super::names::Names;
use super::scope::Scope;
use super::task::{Proof, REFUTED_PROOF, TaskKey, Verdict, VerifierRun};
use super::unverified::Unverified;
use super::validation::Outcome;

#[derive(Clone, Debug, Default)]
pub struct Run {
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub criteria: CriteriaByProperty,
    /// Sorted by key.
    pub tasks: Vec<TaskResult>,
    /// The names in each source file that a task with findings is made of.
    pub names: BTreeMap<String, Names>,
    /// What the coverage files say, summed.
    pub coverage: Coverage,
    /// What `proofwatch mutate` tried on these sources; sorted.
    pub mutants: Vec<Mutant>,
    /// Inputs that could not be read.
    pub problems: Vec<Problem>,
    pub warnings: Warnings,
    /// How many input files were not verifier output.
    pub unrelated_files: usize,
}

#[derive(Clone, Debug, Default)]
pub struct TaskResult {
    pub key: TaskKey,
    /// The task's name is a file or a proof's folder in the sources.
    pub in_sources: bool,
    /// The files that were verified, as far as they are known.
    pub inputs: Vec<String>,
    /// The files of the program that its findings run through; keys of the run's `names`.
    pub sources: Vec<String>,
    pub run: VerifierRun,
    pub scope: Option<Scope>,
    /// Sorted by position.
    pub findings: Vec<Finding>,
    /// Present if the verdict is `true`.
    pub proof: Option<Proof>,
    /// What a run that gave up left unverified.
    pub unverified: Option<Unverified>,
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

/// One thing that makes the result less exact, however many files or tasks it holds for.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Warning {
    /// Our own words: what happened, and what to do.
    pub message: String,
    /// The files or tasks, sorted.
    #[serde(skip_serializing_if = "is_default")]
    pub subjects: Vec<String>,
}

/// Sorted by message, with each message once.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Warnings(Vec<Warning>);

impl TaskResult {
    /// A refuted proof is no verdict, so it fixes nothing and is checked anew in the next run.
    pub fn drop_refuted_proof(&mut self) {
        if self
            .run
            .validation
            .as_ref()
            .is_some_and(|validation| validation.outcome == Outcome::Refuted)
        {
            (self.run.verdict, self.run.status) = (Verdict::Unknown, REFUTED_PROOF.to_owned());
            (self.proof, self.scope) = (None, None);
        }
    }
}

impl Warnings {
    pub fn add(&mut self, message: &str, subjects: impl IntoIterator<Item = String>) {
        let found = self.0.binary_search_by(|warning| warning.message.as_str().cmp(message));
        let index = found.unwrap_or_else(|index| {
            self.0.insert(index, Warning { message: message.to_owned(), subjects: Vec::new() });
            index
        });
        let known = &mut self.0[index].subjects;
        for subject in subjects {
            if let Err(place) = known.binary_search(&subject) {
                known.insert(place, subject);
            }
        }
    }
}

impl std::ops::Deref for Warnings {
    type Target = [Warning];

    fn deref(&self) -> &[Warning] {
        &self.0
    }
}

impl FromIterator<Warning> for Warnings {
    fn from_iter<I: IntoIterator<Item = Warning>>(all: I) -> Self {
        let mut warnings = Self::default();
        all.into_iter().for_each(|warning| warnings.add(&warning.message, warning.subjects));
        warnings
    }
}
