//! What a second verifier makes of a witness.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::validation as model;
use crate::store::convert::{same_fields, same_variants};

#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
pub struct Validation {
    pub outcome: ValidationOutcome,
    pub reason: String,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "lowercase")]
pub enum ValidationOutcome {
    Confirmed,
    Refuted,
    Unknown,
}

same_fields!(Validation, model::Validation { outcome, reason });
same_variants!(ValidationOutcome, model::Outcome { Confirmed, Refuted, Unknown });
