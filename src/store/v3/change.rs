//! What the proofs say about the statements that a change touched.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::{NameSet, Place};
use crate::model::{change as model, mutant};
use crate::store::convert::{same_fields, same_variants};
use crate::store::is_default;

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct ChangedStatement {
    pub place: Place,
    pub function: String,
    pub reach: ChangeReach,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum ChangeReach {
    Reached,
    /// A proof runs its function, and none gets to it.
    Missed,
    OutsideProofs,
    Unknown,
}

/// The digest of a file, and the hashes of its statements.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct FileStatements {
    pub digest: u64,
    pub statements: NameSet,
}

/// A small fault that `proofwatch mutate` made, and whether a proof noticed it.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Mutant {
    pub place: Place,
    pub original: String,
    pub replacement: String,
    pub outcome: MutantOutcome,
    /// The proof that caught it, or else those that were asked.
    pub tasks: Vec<String>,
    /// Why it is undecided.
    #[serde(default, skip_serializing_if = "is_default")]
    pub reason: Option<String>,
}

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum MutantOutcome {
    Caught,
    Missed,
    Undecided,
}

same_fields!(ChangedStatement, model::ChangedStatement { place, function, reach });
same_variants!(ChangeReach, model::ChangeReach { Reached, Missed, OutsideProofs, Unknown });
same_fields!(FileStatements, model::FileStatements { digest, statements });
same_fields!(Mutant, mutant::Mutant { place, original, replacement, outcome, tasks, reason });
same_variants!(MutantOutcome, mutant::MutantOutcome { Caught, Missed, Undecided });
