//! A bug in one sentence, from the values that hold when it happens.

use serde::Serialize;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Explanation {
    /// What was accessed, computed or asserted, such as `buf[len]`. Empty if it is not known.
    pub expression: String,
    /// What is wrong with it, such as `is outside the 4 bytes allocated at harness.c:9`.
    pub claim: String,
    /// The expression's variables when it fails, such as `len = 5`.
    pub values: Vec<String>,
    /// What the verifier chose freely, in the order of the trace.
    pub inputs: Vec<String>,
    /// A unit test that runs it, if the verifier wrote one.
    #[serde(skip)]
    pub test: Option<String>,
}
