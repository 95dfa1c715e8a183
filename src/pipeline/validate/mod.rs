//! Has a second verifier check witnesses: one that the user names, or those that a run adds.

mod cbmc;
mod command;
mod scratch;

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use crate::gather::ReadOptions;
use crate::model::diff::{Diff, TaskChange};
use crate::model::finding::{TraceAddress, TraceStep};
use crate::model::output::VerifierOutput;
use crate::model::property::Property;
use crate::model::state::State;
use crate::model::task::Verdict;
use crate::model::validation::Validation;

/// In a check, one hard witness must leave time for the others.
pub const SECONDS_FOR_A_WITNESS: u32 = 90;

pub struct ValidateOptions {
    /// CBMC, with `goto-cc` and `goto-instrument` beside it.
    pub cbmc: PathBuf,
    /// The command of a validator to use instead, or nothing.
    pub command: Vec<String>,
    /// For all witnesses together.
    pub budget: Duration,
}

pub struct Validator<'a> {
    pub reading: &'a ReadOptions,
    pub options: &'a ValidateOptions,
}

pub struct Checked {
    pub validation: Validation,
    pub execution: Option<Execution>,
}

/// The execution that shows the outcome, with its values.
pub struct Execution {
    pub steps: Vec<TraceStep>,
    /// CBMC's output, which can be replayed.
    pub trace: Vec<u8>,
}

impl From<Validation> for Checked {
    fn from(validation: Validation) -> Self {
        Self { validation, execution: None }
    }
}

impl Validator<'_> {
    /// Checks each new proof, and then each new finding that no mark hides. Proofs come first,
    /// since they decide what is fixed.
    pub fn new_results(&self, mut diff: Diff) -> Diff {
        let deadline = Instant::now() + self.options.budget;
        for task in &mut diff.tasks {
            let new_proof = task.proof.as_ref().filter(|proof| proof.state == State::New);
            let address =
                new_proof.and_then(|proof| Some(TraceAddress::new(proof.witnesses.first()?, 0, 0)));
            let is_open = task.run().is_some_and(|run| run.validation.is_none());
            if new_proof.is_some() && is_open {
                let validation = self.of_task(task, address, deadline);
                task.set_validation(validation);
            }
        }
        for task in &mut diff.tasks {
            for index in 0..task.findings.len() {
                let finding = &task.findings[index];
                if finding.state == State::New
                    && !finding.is_hidden()
                    && finding.validation.is_none()
                {
                    let validation = self.of_task(task, finding.representative.clone(), deadline);
                    task.findings[index].finding.validation = Some(validation);
                }
            }
        }
        diff
    }

    fn of_task(
        &self,
        task: &TaskChange,
        address: Option<TraceAddress>,
        deadline: Instant,
    ) -> Validation {
        let Some(address) = address else { return Validation::unknown("there is no witness") };
        if Instant::now() >= deadline {
            return Validation::unknown("the time for validation was spent");
        }
        let deadline =
            deadline.min(Instant::now() + Duration::from_secs(SECONDS_FOR_A_WITNESS.into()));
        let checked = self.reading.reopen(&address, |name, mut witness| {
            if address.index < witness.traces.len() {
                witness.traces = vec![witness.traces.swap_remove(address.index)];
            }
            self.validate(name, &witness, &task.inputs, &task.key.property, deadline).validation
        });
        checked.unwrap_or_else(|| Validation::unknown("the witness cannot be read again"))
    }

    /// `inputs` and `property` are the task's, where they are known.
    pub fn validate(
        &self,
        name: &str,
        witness: &VerifierOutput<'_>,
        inputs: &[String],
        property: &Property,
        deadline: Instant,
    ) -> Checked {
        let tree = &self.reading.tree;
        let folder = self.reading.folder_in_sources(name);
        let stated = witness.header.program_file.as_ref();
        let named = stated.and_then(|file| tree.resolve_for_witness(file, &[], folder.as_deref()));
        let file = inputs.first().or(named.as_ref()).and_then(|path| tree.file(path));
        let checked = match file.filter(|file| file.is_c() && inputs.len() < 2) {
            // A verifier's own list of checks depends on options that it does not state, so it
            // cannot be checked again.
            _ if witness.checks.is_some() || witness.is_log => {
                Err("this is a verifier's own result, and no witness".to_owned())
            }
            _ if witness.verdict == Verdict::Unknown
                || witness.is_unconfirmed && witness.invariants.is_empty() =>
            {
                Err("the file states neither a violation nor a proof".to_owned())
            }
            None => Err(
                "the program must be one C file in the source root; `validate --program` names it"
                    .to_owned(),
            ),
            Some(file) if self.options.command.is_empty() => {
                let specification = self.reading.specification(property, witness);
                cbmc::validate(self, name, witness, &file, &specification, deadline)
            }
            Some(file) => {
                let (words, program) = (&self.options.command, tree.root().join(&file.path));
                command::validate(words, Path::new(name), &program, witness.verdict, deadline)
                    .map(Checked::from)
            }
        };
        checked.unwrap_or_else(|reason| Validation::unknown(reason).into())
    }
}
