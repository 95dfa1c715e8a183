//! What makes a run fail.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::change::ChangedStatement;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::MarkVerdict;
use crate::model::state::{AbsentReason, State, UndecidedReason};
use crate::model::task::VerifierRun;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    /// A new finding that is neither marked nor expected, or a verdict that this change made wrong
    New,
    /// A lost verdict, a bug that is no longer checked, a new task that proves nothing, or an edit
    /// of code whose task has no verdict
    Undecided,
    /// A proof that this change made weaker, or deleted while its function stays
    Weakened,
    /// A proof whose own text this change edited
    Edited,
    /// A changed statement that no proof reaches, in a function that a proof runs
    Unreached,
    /// Any task without a verdict and without a mark, new ones too, and any affected task that
    /// --partial left out
    NoVerdict,
    /// All of new, undecided, weakened, no-verdict and wrong-verdict
    Strict,
    /// A proof that turned into a violation or undecided
    ProofLost,
    /// A verdict other than the task definition expects
    WrongVerdict,
    /// A marked bug that was fixed and is back
    Returned,
    /// Any finding that is neither marked nor expected, new or not
    Finding,
    /// Nothing: only report
    None,
}

impl FailOn {
    pub const DEFAULT: [Self; 3] = [Self::New, Self::Undecided, Self::Weakened];

    const STRICT: [Self; 5] =
        [Self::New, Self::Undecided, Self::Weakened, Self::NoVerdict, Self::WrongVerdict];

    pub fn name(self) -> String {
        self.to_possible_value().map_or_else(String::new, |value| value.get_name().to_owned())
    }

    /// The conditions that this one stands for. Most stand only for themselves.
    pub fn parts(&self) -> &[Self] {
        match self {
            Self::Strict => &Self::STRICT,
            Self::None => &[],
            _ => std::slice::from_ref(self),
        }
    }

    fn holds_for(self, task: &TaskChange) -> bool {
        let mut counted =
            task.findings.iter().filter(|finding| finding.mark.is_none() && !task.expects(finding));
        let proof = task.proof.as_ref().map(|proof| &proof.state);
        match self {
            Self::New => {
                counted.any(|finding| finding.state == State::New) || has_turned_wrong(task)
            }
            Self::Undecided => {
                has_lost_verdict(task) || task.leaves_change_unverified && !is_accepted(task)
            }
            Self::ProofLost => {
                !task.is_excused()
                    && proof.is_some_and(|state| {
                        state.turned_undecided()
                            || *state == State::Absent { reason: AbsentReason::Violated }
                    })
            }
            Self::WrongVerdict => {
                !task.is_excused() && task.run().is_some_and(|run| run.wrong_verdict().is_some())
            }
            Self::Returned => task.findings.iter().any(|finding| finding.has_returned),
            Self::Finding => counted.any(|finding| !finding.state.is_absent()),
            Self::Weakened => task.is_weakened() && !is_accepted(task),
            Self::Edited => task.is_edited() && !is_accepted(task),
            Self::NoVerdict => {
                let falls_short =
                    task.run().is_some_and(|run| !run.is_whole() || task.is_vacuous());
                !is_accepted(task) && (falls_short || task.affected.is_some())
            }
            Self::Unreached | Self::Strict | Self::None => false,
        }
    }

    fn holds(self, diff: &Diff) -> bool {
        match self {
            Self::Unreached => diff.change.iter().any(ChangedStatement::is_missed),
            _ => failing_tasks(diff, self).next().is_some(),
        }
    }
}

/// Those of the `conditions` that hold.
pub fn failures(diff: &Diff, conditions: &[FailOn]) -> Vec<FailOn> {
    let mut holding = Vec::new();
    for part in conditions.iter().flat_map(FailOn::parts) {
        if !holding.contains(part) && part.holds(diff) {
            holding.push(*part);
        }
    }
    holding
}

pub fn failing_tasks(diff: &Diff, condition: FailOn) -> impl Iterator<Item = &TaskChange> {
    diff.tasks.iter().filter(move |task| condition.holds_for(task))
}

/// Whether `mark --as weaker` is what the task lacks to pass the default gate, and the `failures`.
pub fn needs_accepting(task: &TaskChange, failures: &[FailOn]) -> bool {
    let asked =
        failures.iter().filter(|condition| matches!(condition, FailOn::Edited | FailOn::NoVerdict));
    asked.chain(&[FailOn::Undecided, FailOn::Weakened]).any(|condition| condition.holds_for(task))
}

fn is_accepted(task: &TaskChange) -> bool {
    task.is_excused() || task.is_marked(MarkVerdict::Weaker)
}

/// A task that must fail and passes is an alarm in every run.
fn has_turned_wrong(task: &TaskChange) -> bool {
    let Some(wrong) = task.run().and_then(VerifierRun::wrong_verdict) else { return false };
    let was_otherwise =
        task.previous.as_ref().is_some_and(|previous| previous.wrong_verdict() != Some(wrong));
    let is_marked =
        !task.findings.is_empty() && task.findings.iter().all(|finding| finding.mark.is_some());
    task.is_marked(MarkVerdict::MustFail) || was_otherwise && !task.is_excused() && !is_marked
}

/// Whether this run took the task's verdict, a part of it or its witnesses, and no mark says so.
pub fn has_lost_verdict(task: &TaskChange) -> bool {
    let is_loss = |state: &State| {
        state.turned_undecided()
            && !matches!(state, State::Undecided { reason: UndecidedReason::Masked, .. })
    };
    let proof = task.proof.as_ref().map(|proof| &proof.state);
    let stops_early = task.run().is_some_and(|run| run.is_incomplete())
        && task.previous.as_ref().is_some_and(VerifierRun::is_whole);
    !is_accepted(task)
        && (stops_early
            || task.findings.iter().map(|finding| &finding.state).chain(proof).any(is_loss))
}

/// Whether this run made the finding new or undecided, and nobody has accounted for that.
pub fn is_highlighted(task: &TaskChange, finding: &FindingChange) -> bool {
    match finding.state {
        State::New => finding.mark.is_none() && !task.expects(finding),
        _ => finding.state.turned_undecided() && !finding.is_hidden() && !is_accepted(task),
    }
}
