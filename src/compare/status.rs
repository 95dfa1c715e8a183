//! What becomes of a known finding that this run does not show. This is the only rule that can
//! make a finding absent, and nothing is absent without evidence.

use crate::model::state::{AbsentReason, UndecidedReason};
use crate::model::task::Thoroughness;

/// What becomes of a result of the baseline that this run does not have.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Status {
    Absent(AbsentReason),
    Undecided(UndecidedReason),
    /// A partial run did not include its task.
    LeftOut,
}

/// What this run says of the finding's task.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum TaskOutcome {
    NoVerdict,
    /// An input could not be read, or a failure came without its trace. Either may hold any bug.
    Unreadable,
    Failed(Thoroughness),
    /// A mark or the task's definition speaks against the proof.
    Distrusted,
    /// A task with another name is proved, which is only likely to be the same task.
    ProvedUnderOtherName,
    Proved,
}

/// What the checks and the sources say of the check that the finding failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckEvidence {
    /// Nothing speaks against the verdict.
    Sound,
    /// The run could not have found the bug.
    NotMade,
    /// The check fails in another way, and has room for one trace only.
    FailsOtherwise,
    /// Nothing changed that the failure depended on.
    SameSources,
    /// The check is made, but only proof code changed, or the proof assumes more.
    ProofChanged,
    /// The code changed, and so did the proof, which may no longer admit the failing input.
    ProofEdited,
    /// The assertion or the clause was deleted.
    Deleted,
}

pub fn of_missing_finding(task: TaskOutcome, check: CheckEvidence) -> Status {
    let reason = match task {
        TaskOutcome::NoVerdict | TaskOutcome::Distrusted => {
            return Status::Undecided(UndecidedReason::NoVerdict);
        }
        TaskOutcome::Unreadable => return Status::Undecided(UndecidedReason::Unreadable),
        TaskOutcome::Failed(Thoroughness::FirstBug | Thoroughness::Unfinished) => {
            return Status::Undecided(UndecidedReason::Masked);
        }
        TaskOutcome::Failed(Thoroughness::EveryBug) => AbsentReason::NotReported,
        TaskOutcome::ProvedUnderOtherName => AbsentReason::Removed,
        TaskOutcome::Proved => AbsentReason::Proved,
    };
    match check {
        CheckEvidence::Sound => Status::Absent(reason),
        CheckEvidence::NotMade => Status::Undecided(UndecidedReason::NotChecked),
        CheckEvidence::SameSources => Status::Undecided(UndecidedReason::SameSources),
        CheckEvidence::ProofChanged => Status::Absent(AbsentReason::ProofChanged),
        CheckEvidence::ProofEdited => Status::Undecided(UndecidedReason::ProofEdited),
        CheckEvidence::Deleted => Status::Absent(AbsentReason::CheckDeleted),
        CheckEvidence::FailsOtherwise => Status::Undecided(UndecidedReason::Masked),
    }
}

#[cfg(test)]
mod tests {
    use super::CheckEvidence::*;
    use super::TaskOutcome::*;
    use super::Thoroughness::{EveryBug, FirstBug, Unfinished};
    use super::{Status, of_missing_finding};

    #[test]
    fn every_outcome_with_every_evidence_has_its_status() {
        let evidence =
            [Sound, NotMade, FailsOtherwise, SameSources, ProofChanged, ProofEdited, Deleted];
        let decided = |sound| {
            [
                sound,
                "Undecided(NotChecked)",
                "Undecided(Masked)",
                "Undecided(SameSources)",
                "Absent(ProofChanged)",
                "Undecided(ProofEdited)",
                "Absent(CheckDeleted)",
            ]
        };
        let table = [
            (NoVerdict, ["Undecided(NoVerdict)"; 7]),
            (Distrusted, ["Undecided(NoVerdict)"; 7]),
            (Unreadable, ["Undecided(Unreadable)"; 7]),
            (Failed(FirstBug), ["Undecided(Masked)"; 7]),
            (Failed(Unfinished), ["Undecided(Masked)"; 7]),
            (Failed(EveryBug), decided("Absent(NotReported)")),
            (ProvedUnderOtherName, decided("Absent(Removed)")),
            (Proved, decided("Absent(Proved)")),
        ];
        for (task, row) in table {
            let found: [Status; 7] = evidence.map(|check| of_missing_finding(task, check));
            assert_eq!(found.map(|status| format!("{status:?}")), row, "{task:?}");
        }
    }
}
