//! `snapshot.json` as a whole.

use std::collections::BTreeMap;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{Coverage, CriteriaByProperty, MarkRecord, Names, Task};
use crate::model::diff::Diff;
use crate::model::run as model;
use crate::store::convert::same_fields;
use crate::store::{Convert, is_default};

/// All that a run found and how it compares: the next run's baseline.
#[derive(Deserialize)]
pub struct Snapshot {
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub criteria: CriteriaByProperty,
    pub tasks: Vec<Task>,
    #[serde(default)]
    pub names: BTreeMap<String, Names>,
    #[serde(default)]
    pub coverage: Coverage,
    #[serde(default)]
    pub marks: Vec<MarkRecord>,
    #[serde(default)]
    pub problems: Vec<Problem>,
    #[serde(default)]
    pub warnings: Vec<Warning>,
    #[serde(default)]
    pub unrelated_files: usize,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Problem {
    pub path: String,
    pub message: String,
}

/// One thing that makes the result less exact, however many files or tasks it holds for.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Warning {
    /// Our own words: what happened, and what to do.
    pub message: String,
    /// The files or tasks, sorted.
    #[serde(default, skip_serializing_if = "is_default")]
    pub subjects: Vec<String>,
}

impl Convert<Diff> for Snapshot {
    fn convert(&self) -> Diff {
        Diff {
            commit: self.commit.clone(),
            branch: self.branch.clone(),
            criteria: self.criteria.convert(),
            tasks: self.tasks.convert(),
            names: self.names.convert(),
            coverage: self.coverage.convert(),
            marks: self.marks.convert(),
            problems: self.problems.convert(),
            warnings: self.warnings.iter().map(Convert::convert).collect(),
            unrelated_files: self.unrelated_files,
            other_proofs: None,
            gate: None,
        }
    }
}

same_fields!(Problem, model::Problem { path, message });
same_fields!(Warning, model::Warning { message, subjects });
