//! How a finding or a proof stands against the baseline.

use serde::Serialize;

use super::description::Tier;

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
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

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum UndecidedReason {
    NoVerdict,
    Unreadable,
    NotRun,
    /// The verifier stops at its first counterexample, and that is now another one.
    Masked,
    /// The check is unreachable, turned off or stubbed out.
    NotChecked,
    /// The task passes, but nothing changed that the failure depended on.
    SameSources,
    /// The task passes, but its proof was edited too.
    ProofEdited,
    /// The task had a proof, and now checks or reaches nothing of the code under proof.
    Vacuous,
}

/// What matching made of a finding.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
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

impl State {
    pub fn name(&self) -> &'static str {
        match self {
            Self::New => "new",
            Self::Unchanged => "unchanged",
            Self::Absent { .. } => "absent",
            Self::Undecided { .. } => "undecided",
        }
    }

    pub fn reason(&self) -> Option<&'static str> {
        match self {
            Self::New | Self::Unchanged => None,
            Self::Absent { reason } => Some(reason.name()),
            Self::Undecided { reason, .. } => Some(reason.name()),
        }
    }

    pub fn is_live(&self) -> bool {
        matches!(self, Self::New | Self::Unchanged)
    }

    pub fn is_absent(&self) -> bool {
        matches!(self, Self::Absent { .. })
    }

    pub fn is_undecided(&self) -> bool {
        matches!(self, Self::Undecided { .. })
    }

    pub fn turned_undecided(&self) -> bool {
        matches!(self, Self::Undecided { fresh: true, .. })
    }
}

impl AbsentReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::Proved => "proved",
            Self::NotReported => "not-reported",
            Self::Removed => "removed",
            Self::Violated => "violated",
            Self::ProofChanged => "proof-changed",
            Self::CheckDeleted => "check-deleted",
        }
    }
}

impl UndecidedReason {
    pub fn name(self) -> &'static str {
        match self {
            Self::NoVerdict => "no-verdict",
            Self::NotChecked => "not-checked",
            Self::Unreadable => "unreadable",
            Self::NotRun => "not-run",
            Self::Masked => "masked",
            Self::SameSources => "same-sources",
            Self::ProofEdited => "proof-edited",
            Self::Vacuous => "vacuous",
        }
    }
}
