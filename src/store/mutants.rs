//! `proofwatch-mutants.json`: what `proofwatch mutate` leaves among the results for a check.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::v3::Mutant;

pub const FILE_NAME: &str = "proofwatch-mutants.json";
pub const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
pub struct Mutants {
    pub version: u32,
    /// The SHA-256 of each file of the proofs that were asked. The outcomes hold for these alone.
    pub sources: BTreeMap<String, String>,
    pub mutants: Vec<Mutant>,
}
