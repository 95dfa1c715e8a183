//! All that the results of one run say, before they are compared with anything.

use std::collections::BTreeMap;

use serde::Serialize;

use super::coverage::Coverage;
use super::criteria::CriteriaByProperty;
use super::finding::Finding;
use super::mutant::Mutant;
use super::names::Names;
use super::scope::Scope;
use super::task::{Proof, REFUTED_PROOF, TaskKey, Verdict, VerifierRun};
use super::unverified::Unverified;
use super::validation::Outcome;
use super::warning::Warnings;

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
