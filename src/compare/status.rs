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

/// What the verifier's list of checks says of the check that the finding failed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CheckEvidence {
    /// Nothing speaks against the verdict.
    Sound,
    /// The run could not have found the bug.
    NotMade,
    /// The check fails in another way, and has room for one trace only.
    FailsOtherwise,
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
        CheckEvidence::NotMade => Status::Undecided(UndecidedReason::NoVerdict),
        CheckEvidence::FailsOtherwise => Status::Undecided(UndecidedReason::Masked),
    }
}

#[cfg(test)]
mod tests {
    use super::CheckEvidence::{FailsOtherwise, NotMade, Sound};
    use super::TaskOutcome::*;
    use super::Thoroughness::{EveryBug, FirstBug, Unfinished};
    use super::{Status, of_missing_finding};

    #[test]
    fn every_outcome_with_every_evidence_has_its_status() {
        let table = [
            (NoVerdict, ["no-verdict", "no-verdict", "no-verdict"]),
            (Distrusted, ["no-verdict", "no-verdict", "no-verdict"]),
            (Unreadable, ["unreadable", "unreadable", "unreadable"]),
            (Failed(FirstBug), ["masked", "masked", "masked"]),
            (Failed(Unfinished), ["masked", "masked", "masked"]),
            (Failed(EveryBug), ["not-reported", "no-verdict", "masked"]),
            (ProvedUnderOtherName, ["removed", "no-verdict", "masked"]),
            (Proved, ["proved", "no-verdict", "masked"]),
        ];
        for (task, row) in table {
            let found = [Sound, NotMade, FailsOtherwise].map(|check| {
                match of_missing_finding(task, check) {
                    Status::Absent(reason) => reason.name(),
                    Status::Undecided(reason) => reason.name(),
                    Status::LeftOut => "left out",
                }
            });
            assert_eq!(found, row, "{task:?}");
        }
    }
}
