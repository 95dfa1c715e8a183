//! How a finding or a proof stands against the baseline.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use super::Tier;
use crate::model::state;
use crate::store::convert::same_variants;

#[derive(Default, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "is", rename_all = "lowercase")]
pub enum State {
    #[default]
    New,
    Unchanged,
    Absent {
        reason: AbsentReason,
    },
    Undecided {
        reason: UndecidedReason,
        /// The commit at which it turned undecided.
        since: Option<String>,
        /// It turned undecided in this run.
        fresh: bool,
    },
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum AbsentReason {
    /// The task is now proved: the only reason that means fixed.
    Proved,
    /// The task fails only in other ways.
    NotReported,
    /// The task's file is gone from the sources.
    Removed,
    /// The task had a proof, and now fails.
    Violated,
    /// Only proof code changed, as by a new assumption.
    ProofChanged,
    /// The assertion or the clause that failed was deleted.
    CheckDeleted,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum UndecidedReason {
    NoVerdict,
    Unreadable,
    NotRun,
    /// The verifier stops at its first counterexample, and that is now another one.
    Masked,
    /// The check is unreachable, turned off or stubbed out.
    NotChecked,
    /// The task passes, but none of its sources changed.
    SameSources,
    /// The task passes, but its proof was edited too.
    ProofEdited,
    /// The task had a proof, and now checks or reaches nothing of the code under proof.
    Vacuous,
}

/// What matching made of a finding.
#[derive(PartialEq, Serialize, Deserialize, JsonSchema)]
#[serde(tag = "outcome", rename_all = "lowercase")]
pub enum Matching {
    Matched {
        tier: Tier,
    },
    /// Nothing matched; this finding of the other run came nearest.
    Nearest {
        id: String,
        difference: String,
    },
}

same_variants!(State, state::State {
    New, Unchanged, Absent { reason }, Undecided { reason, since, fresh }
});
same_variants!(
    AbsentReason,
    state::AbsentReason { Proved, NotReported, Removed, Violated, ProofChanged, CheckDeleted }
);
same_variants!(
    UndecidedReason,
    state::UndecidedReason {
        NoVerdict,
        Unreadable,
        NotRun,
        Masked,
        NotChecked,
        SameSources,
        ProofEdited,
        Vacuous
    }
);
same_variants!(Matching, state::Matching { Matched { tier }, Nearest { id, difference } });
