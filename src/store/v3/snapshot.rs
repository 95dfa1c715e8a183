//! `snapshot.json` as a whole.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Warning;
use super::{
    ChangedStatement, Code, CodeWriter, Coverage, CriteriaByProperty, FileStatements, Inventory,
    MarkRecord, Mutant, Names, Task,
};
use crate::model::diff::Diff;
use crate::model::{gate, run};
use crate::store::convert::same_fields;
use crate::store::{Convert, is_default};

/// All that a run found and how it compares: the next run's baseline.
#[derive(Serialize, Deserialize, JsonSchema)]
pub struct Snapshot {
    pub version: u32,
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub criteria: CriteriaByProperty,
    /// Sorted by key.
    pub tasks: Vec<Task>,
    /// The files and functions of the tasks' scopes.
    #[serde(default, skip_serializing_if = "is_default")]
    pub code: Code,
    /// The names in each source file that a task with findings is made of.
    #[serde(default, skip_serializing_if = "is_default")]
    pub names: BTreeMap<String, Names>,
    /// What this run's coverage files say, summed.
    #[serde(default, skip_serializing_if = "is_default")]
    pub coverage: Coverage,
    /// The statements that were added or edited since the baseline.
    #[serde(default, skip_serializing_if = "is_default")]
    pub change: Vec<ChangedStatement>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub statement_index: BTreeMap<String, FileStatements>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub mutants: Vec<Mutant>,
    /// What became of each mark, sorted by name.
    #[serde(default, skip_serializing_if = "is_default")]
    pub marks: Vec<MarkRecord>,
    /// Inputs that could not be read.
    #[serde(default, skip_serializing_if = "is_default")]
    pub problems: Vec<Problem>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub warnings: Vec<Warning>,
    /// How many input files were not verifier output.
    #[serde(default, skip_serializing_if = "is_default")]
    pub unrelated_files: usize,
    /// The proofs in the sources that this job does not run, if they were looked for.
    #[serde(default, skip_serializing_if = "is_default")]
    pub other_proofs: Option<Vec<String>>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub gate: Option<GateSettings>,
    #[serde(default, skip_serializing_if = "is_default")]
    pub inventory: Option<Inventory>,
}

/// What the configuration file says of the gate.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct GateSettings {
    pub fail_on: Vec<String>,
    pub proof_code: Vec<String>,
    pub code_under_proof: Vec<String>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

same_fields!(Problem, run::Problem { path, message });
same_fields!(GateSettings, gate::GateSettings { fail_on, proof_code, code_under_proof });

impl Snapshot {
    /// `None` if a scope refers to code that it does not have.
    pub fn to_model(&self) -> Option<Diff> {
        let code = self.code.to_model()?;
        Some(Diff {
            commit: self.commit.clone(),
            branch: self.branch.clone(),
            criteria: self.criteria.convert(),
            tasks: self.tasks.iter().map(|task| task.to_model(&code)).collect::<Option<_>>()?,
            names: self.names.convert(),
            coverage: self.coverage.convert(),
            change: self.change.convert(),
            statement_index: self.statement_index.convert(),
            mutants: self.mutants.convert(),
            marks: self.marks.convert(),
            problems: self.problems.convert(),
            warnings: self.warnings.convert(),
            unrelated_files: self.unrelated_files,
            other_proofs: self.other_proofs.convert(),
            gate: self.gate.convert(),
            inventory: self.inventory.convert(),
        })
    }
}

impl Convert<Snapshot> for Diff {
    fn convert(&self) -> Snapshot {
        let mut writer = CodeWriter::default();
        let tasks = self.tasks.iter().map(|task| Task::new(task, &mut writer)).collect();
        Snapshot {
            version: crate::store::SNAPSHOT_VERSION,
            commit: self.commit.clone(),
            branch: self.branch.clone(),
            criteria: self.criteria.convert(),
            tasks,
            code: writer.code,
            names: self.names.convert(),
            coverage: self.coverage.convert(),
            change: self.change.convert(),
            statement_index: self.statement_index.convert(),
            mutants: self.mutants.convert(),
            marks: self.marks.convert(),
            problems: self.problems.convert(),
            warnings: self.warnings.convert(),
            unrelated_files: self.unrelated_files,
            other_proofs: self.other_proofs.convert(),
            gate: self.gate.convert(),
            inventory: self.inventory.convert(),
        }
    }
}
