//! What makes a run fail.

use clap::ValueEnum;
use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::MarkVerdict;
use crate::model::state::{AbsentReason, State, UndecidedReason};
use crate::model::task::VerifierRun;

#[derive(Clone, Copy, Debug, PartialEq, Eq, ValueEnum, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "kebab-case")]
pub enum FailOn {
    /// A new finding that is neither marked nor expected, or a passing task that is marked must-fail
    New,
    /// A task that lost its verdict or its witnesses, a bug that is no longer checked, or a proof that turned vacuous
    Undecided,
    /// A proof that this run made weaker
    Weakened,
    /// Any task without a verdict and without a mark, new ones too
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
    pub const DEFAULT: [Self; 2] = [Self::New, Self::Undecided];

    const STRICT: [Self; 5] =
        [Self::New, Self::Undecided, Self::Weakened, Self::NoVerdict, Self::WrongVerdict];

    fn holds_for(self, task: &TaskChange) -> bool {
        let mut counted = task.findings.iter().filter(|it| it.mark.is_none() && !task.expects(it));
        let proof = task.proof.as_ref().filter(|_| !task.is_excused()).map(|proof| &proof.state);
        match self {
            Self::New => {
                let passes = task.run().is_some_and(|run| run.wrong_verdict().is_some());
                counted.any(|finding| finding.state == State::New)
                    || passes && task.is_marked(MarkVerdict::MustFail)
            }
            Self::Undecided => has_lost_verdict(task),
            Self::ProofLost => proof.is_some_and(|it| {
                it.turned_undecided() || *it == State::Absent { reason: AbsentReason::Violated }
            }),
            Self::WrongVerdict => {
                !task.is_excused() && task.run().is_some_and(|run| run.wrong_verdict().is_some())
            }
            Self::Returned => task.findings.iter().any(|finding| finding.has_returned),
            Self::Finding => counted.any(|finding| !finding.state.is_absent()),
            Self::Weakened => {
                task.is_weakened() && !task.is_excused() && !task.is_marked(MarkVerdict::Weaker)
            }
            Self::NoVerdict => {
                !task.is_excused()
                    && task.run().is_some_and(|run| {
                        !run.is_whole() || task.is_vacuous() && !task.is_marked(MarkVerdict::Weaker)
                    })
            }
            Self::Strict | Self::None => false,
        }
    }
}

/// Those of the `conditions` that hold.
pub fn failures(diff: &Diff, conditions: &[FailOn]) -> Vec<FailOn> {
    let mut holding = Vec::new();
    for condition in conditions {
        let parts = if *condition == FailOn::Strict { &FailOn::STRICT[..] } else { &[*condition] };
        for part in parts {
            if !holding.contains(part) && diff.tasks.iter().any(|task| part.holds_for(task)) {
                holding.push(*part);
            }
        }
    }
    holding
}

/// Whether this run took the task's verdict, a part of it or its witnesses, and no mark says so.
pub fn has_lost_verdict(task: &TaskChange) -> bool {
    let is_loss = |state: &State| {
        state.turned_undecided()
            && !matches!(state, State::Undecided { reason: UndecidedReason::Masked, .. })
    };
    let proof = task
        .proof
        .as_ref()
        .filter(|_| !task.is_marked(MarkVerdict::Weaker))
        .map(|proof| &proof.state);
    let stops_early = task.run().is_some_and(|run| run.is_incomplete())
        && task.previous.as_ref().is_some_and(VerifierRun::is_whole);
    !task.is_excused()
        && (stops_early || task.findings.iter().map(|it| &it.state).chain(proof).any(is_loss))
}

/// Whether this run made the finding new or undecided, and nobody has accounted for that.
pub fn is_highlighted(task: &TaskChange, finding: &FindingChange) -> bool {
    match finding.state {
        State::New => finding.mark.is_none() && !task.expects(finding),
        _ => finding.state.turned_undecided() && !finding.is_hidden() && !task.is_excused(),
    }
}
