//! What the configuration file says of the gate. A change can edit that file along with the code.

use std::collections::BTreeSet;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct GateSettings {
    /// The names of the conditions, with `strict` written out.
    pub fail_on: BTreeSet<String>,
    pub proof_code: BTreeSet<String>,
    pub code_under_proof: BTreeSet<String>,
}
