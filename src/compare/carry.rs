//! Results of the baseline that this run does not have, carried over with their new state.

use super::status::Status;
use crate::model::diff::{FindingChange, Presence, ProofChange, TaskChange};
use crate::model::finding::{Finding, Trail};
use crate::model::inventory::Affected;
use crate::model::state::{State, UndecidedReason};
use crate::model::task::{Proof, VerifierRun};
use crate::model::unverified::Unverified;

/// Carries results of one task of the baseline into the run of `commit`.
#[derive(Clone, Copy)]
pub struct CarryOver<'a> {
    pub earlier: &'a TaskChange,
    pub commit: Option<&'a str>,
}

impl CarryOver<'_> {
    /// What remains of a task that has no result in this run.
    pub fn task(self, status: Status) -> Option<TaskChange> {
        let earlier = self.earlier;
        let states = earlier.findings.iter().map(|finding| &finding.state);
        let was_decided = states
            .chain(earlier.proof.as_ref().map(|proof| &proof.state))
            .all(|state| !state.is_undecided());
        let is_left_out = status == Status::LeftOut && (was_decided || earlier.is_left_out());
        let task = TaskChange {
            key: earlier.key.clone(),
            in_sources: earlier.in_sources,
            inputs: earlier.inputs.clone(),
            sources: earlier.sources.clone(),
            presence: if is_left_out { Presence::LeftOut } else { Presence::Missing },
            never_ran: false,
            previous: self.latest_run(),
            scope: earlier.scope.clone(),
            code_digest: earlier.code_digest,
            affected: (is_left_out && earlier.affected.is_some()).then_some(Affected::Already),
            leaves_change_unverified: false,
            scope_changes: Vec::new(),
            findings: earlier.open_findings().map(|known| self.finding(known, status)).collect(),
            proof: earlier.open_proof().map(|known| self.proof(known, status)),
            unverified: earlier.unverified.clone().map(Unverified::without_change),
            mark: None,
        };
        (is_left_out || !task.findings.is_empty() || task.proof.is_some()).then_some(task)
    }

    pub fn finding(self, known: &FindingChange, status: Status) -> FindingChange {
        // Its witnesses were another run's, and their names may now be those of other files.
        let finding = Finding {
            witnesses: Vec::new(),
            representative: None,
            replay: None,
            validation: None,
            trail: Trail::default(),
            ..known.finding.clone()
        };
        FindingChange {
            state: self.state(&known.state, status),
            shares_line: known.shares_line,
            mark: known.mark.clone(),
            ..FindingChange::new(finding, known.id.clone(), known.fingerprint.clone())
        }
    }

    pub fn proof(self, known: &ProofChange, status: Status) -> ProofChange {
        let proof = Proof { witnesses: Vec::new(), invariants: known.invariants.clone() };
        ProofChange { proof, state: self.state(&known.state, status) }
    }

    pub fn latest_run(self) -> Option<VerifierRun> {
        self.earlier.latest_run().map(|run| VerifierRun {
            log_tail: None,
            validation: None,
            ..run.clone()
        })
    }

    fn state(self, before: &State, status: Status) -> State {
        let (earlier_reason, since) = match before {
            State::Undecided { reason, since, .. } => (Some(*reason), since.clone()),
            _ => (None, self.commit.map(str::to_owned)),
        };
        match status {
            Status::Absent(reason) => State::Absent { reason },
            Status::Undecided(reason) => {
                State::Undecided { reason, since, fresh: self.is_news(earlier_reason, reason) }
            }
            Status::LeftOut => {
                let reason = earlier_reason.unwrap_or(UndecidedReason::NotRun);
                State::Undecided { reason, since, fresh: false }
            }
        }
    }

    /// A result fails the gate when it turns undecided, and not in each later run.
    fn is_news(self, before: Option<UndecidedReason>, now: UndecidedReason) -> bool {
        match before {
            None => true,
            // A task that was left out on purpose had not lost its verdict.
            Some(_) if self.earlier.is_left_out() => true,
            Some(before) if before == now => false,
            // The task of a masked bug had a verdict, which it has lost now.
            Some(UndecidedReason::Masked) => true,
            // The task had a verdict, and only this result was in doubt. Now the task has none.
            Some(
                UndecidedReason::NotChecked
                | UndecidedReason::SameSources
                | UndecidedReason::ProofEdited
                | UndecidedReason::Vacuous,
            ) => {
                matches!(
                    now,
                    UndecidedReason::NoVerdict
                        | UndecidedReason::NotRun
                        | UndecidedReason::Unreadable
                )
            }
            // A run without a verdict may have hidden the change that emptied the proof.
            Some(_)
                if self.earlier.scope.is_some()
                    && matches!(
                        now,
                        UndecidedReason::NotChecked
                            | UndecidedReason::SameSources
                            | UndecidedReason::ProofEdited
                    ) =>
            {
                true
            }
            // A task that timed out may now fail and lack its witnesses, and that may be a new bug.
            Some(_) => now == UndecidedReason::Unreadable,
        }
    }
}
