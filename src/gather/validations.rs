//! BenchExec's runs of validators, which check the witnesses that other runs left.

use rustc_hash::{FxHashMap, FxHashSet};

use super::benchexec::unpacked;
use crate::model::paths;
use crate::model::run::TaskResult;
use crate::model::task::{Verdict, VerifierRun};
use crate::model::validation::Validation;

const OUTPUT_FOLDER: &str = ".files/";

/// Each validator's name and verdict, by the witness that it was given.
#[derive(Default)]
pub struct Validations(FxHashMap<String, Vec<(String, Verdict)>>);

impl Validations {
    /// Takes the `run` if its options name an output of one of the `executions` other than its own.
    pub fn take(&mut self, run: &VerifierRun, own: &str, executions: &FxHashSet<&str>) -> bool {
        let mut named = run.verifier.options.split_whitespace().filter_map(from_execution_on);
        let Some(witness) = named.find(|path| {
            let execution = path.split(OUTPUT_FOLDER).next().unwrap_or_default();
            execution != own && executions.contains(execution)
        }) else {
            return false;
        };
        self.0
            .entry(witness.to_owned())
            .or_default()
            .push((run.verifier.name.clone(), run.verdict));
        true
    }

    pub fn attach(&self, task: &mut TaskResult) {
        for finding in &mut task.findings {
            finding.validation = self.of(&finding.witnesses, Verdict::False);
        }
        task.run.validation =
            task.proof.as_ref().and_then(|proof| self.of(&proof.witnesses, Verdict::True));
        task.drop_refuted_proof();
    }

    fn of(&self, witnesses: &[String], claimed: Verdict) -> Option<Validation> {
        let answers =
            witnesses.iter().filter_map(|name| self.0.get(from_execution_on(&unpacked(name))?));
        let validation =
            |(name, answered): &(String, _)| Validation::of_answer(name, claimed, *answered);
        Validation::join(answers.flatten().map(validation).collect())
    }
}

/// `cpa.2026-01-02.files/a.yml/witness.yml`, however the way to that folder is spelled.
fn from_execution_on(path: &str) -> Option<&str> {
    let end = path.rfind(OUTPUT_FOLDER)?;
    Some(&path[end - paths::file_name(&path[..end]).len()..])
}
