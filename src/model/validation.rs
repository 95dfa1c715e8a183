//! What a second verifier makes of a witness.

use serde::Serialize;

use super::task::Verdict;

#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Validation {
    pub outcome: Outcome,
    /// A clause that names the validator, such as `CBMC reaches the violation`.
    pub reason: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum Outcome {
    Confirmed,
    Refuted,
    Unknown,
}

impl Validation {
    pub fn new(outcome: Outcome, reason: impl Into<String>) -> Self {
        Self { outcome, reason: reason.into() }
    }

    pub fn unknown(reason: impl Into<String>) -> Self {
        Self::new(Outcome::Unknown, reason)
    }

    /// A validator answers like a verifier: it confirms a witness by coming to the same verdict.
    pub fn of_answer(validator: &str, claimed: Verdict, answered: Verdict) -> Self {
        let (outcome, words) = match answered {
            Verdict::Unknown => (Outcome::Unknown, "comes to no verdict"),
            _ if answered == claimed => (Outcome::Confirmed, "accepts the witness"),
            _ => (Outcome::Refuted, "rejects the witness"),
        };
        Self::new(outcome, format!("{validator} {words}"))
    }

    /// One outcome for several validators. Where they contradict each other, nothing is known.
    pub fn join(all: Vec<Self>) -> Option<Self> {
        let with = |outcome| all.iter().find(|validation| validation.outcome == outcome);
        match (with(Outcome::Confirmed), with(Outcome::Refuted)) {
            (Some(one), Some(other)) => {
                Some(Self::unknown(format!("{}, but {}", one.reason, other.reason)))
            }
            (one, other) => one.or(other).or(all.first()).cloned(),
        }
    }
}
