//! One task of this run, compared with the task that it was in the baseline.

use super::carry::Carrier;
use super::matching::{self, Match};
use super::relation::Matcher;
use super::status::{self, CheckEvidence, Status, TaskOutcome};
use super::unverified;
use crate::model::diff::{FindingChange, Presence, ProofChange, TaskChange};
use crate::model::finding::Finding;
use crate::model::mark::AppliedMark;
use crate::model::run::TaskResult;
use crate::model::state::{AbsentReason, Matching, State, UndecidedReason};
use crate::model::task::{Proof, Thoroughness, Verdict};
use crate::source::SourceTree;
use crate::store::v1::fingerprint;

/// A task of this run, with each of its findings paired with one of the baseline or with none.
pub struct PairedTask<'a> {
    pub result: TaskResult,
    earlier: Option<Earlier<'a>>,
    /// For each of the result's findings, its match among the earlier task's open ones.
    pub matches: Vec<Option<Match>>,
    /// The verdict is `false`, and no trace tells why.
    lacks_traces: bool,
}

#[derive(Clone, Copy)]
pub struct Earlier<'a> {
    pub task: &'a TaskChange,
    /// The task has another name now, so its being the same task is a guess.
    pub has_moved: bool,
}

/// What holds for all tasks of a run.
#[derive(Clone, Copy)]
pub struct Circumstances<'a> {
    pub commit: Option<&'a str>,
    /// Some input could not be read.
    pub has_problems: bool,
    pub tree: &'a SourceTree,
}

impl<'a> PairedTask<'a> {
    pub fn new(
        mut result: TaskResult,
        earlier: Option<Earlier<'a>>,
        matcher: &Matcher<'_>,
    ) -> Self {
        let known: Vec<_> = earlier.iter().flat_map(|it| it.task.open_findings()).collect();
        let lacks_traces = result.findings.iter().any(Finding::is_bare);
        // A bare `false` may be about any known bug of its kind, so it is no new one.
        result.findings.retain(|finding| {
            let property = &finding.description.property;
            let explains = |known: &&FindingChange| {
                !known.is_bare() && known.description.property.agrees_with(property)
            };
            !finding.is_bare() || !known.iter().any(explains)
        });
        let before: Vec<_> = known.iter().map(|finding| &finding.description).collect();
        let after: Vec<_> = result.findings.iter().map(|finding| &finding.description).collect();
        let matches = matching::pair(matcher, &before, &after);
        Self { result, earlier, matches, lacks_traces }
    }

    /// `new_ids` are for the findings without a match, in their order.
    pub fn into_change(
        self,
        new_ids: Vec<String>,
        mark: Option<AppliedMark>,
        circumstances: Circumstances<'_>,
    ) -> TaskChange {
        let Self { result, earlier, matches, lacks_traces } = self;
        let known = earlier.iter().flat_map(|earlier| earlier.task.open_findings());
        let mut unmatched: Vec<Option<&FindingChange>> = known.map(Some).collect();
        let mut new_ids = new_ids.into_iter();
        let mut findings = Vec::new();
        for (finding, found) in result.findings.into_iter().zip(matches) {
            let fingerprint = fingerprint::of_finding(&finding.description, &result.key);
            findings.push(match found.and_then(|it| Some((unmatched[it.old].take()?, it.tier))) {
                Some((known, tier)) => FindingChange {
                    state: State::Unchanged,
                    matching: Some(Matching::Matched { tier }),
                    shares_line: known.shares_line,
                    mark: known.mark.clone(),
                    ..FindingChange::new(in_rule_of(known, finding), known.id.clone(), fingerprint)
                },
                None => {
                    FindingChange::new(finding, new_ids.next().unwrap_or_default(), fingerprint)
                }
            });
        }
        let mut run = result.run;
        // A verifier that once went on after its first bug is trusted to have done so again,
        // unless it lists its checks and so says for itself whether it did.
        let before = earlier.and_then(|earlier| earlier.task.latest_run());
        if run.checks.is_none()
            && before.is_some_and(|it| it.thoroughness == Thoroughness::EveryBug)
        {
            run.thoroughness = run.thoroughness.max(Thoroughness::EveryBug);
        }
        let task = TaskChange {
            key: result.key,
            in_sources: result.in_sources,
            inputs: result.inputs,
            sources: result.sources,
            presence: Presence::Ran(Box::new(run)),
            previous: None,
            findings,
            proof: result.proof.map(|proof| ProofChange { proof, state: State::New }),
            unverified: result.unverified,
            mark,
        };
        let Some(earlier) = earlier else { return task };
        let missing: Vec<_> = unmatched.into_iter().flatten().collect();
        let is_unreadable = circumstances.has_problems || lacks_traces;
        let outcome = outcome(&task, is_unreadable, earlier.has_moved);
        with_history(task, earlier.task, &missing, outcome, circumstances)
    }
}

/// An alert would close and open again if its rule changed, so the narrower property stays.
fn in_rule_of(known: &Finding, finding: Finding) -> Finding {
    Finding { property: finding.property.narrowed_by(&known.property), ..finding }
}

pub fn outcome(task: &TaskChange, is_unreadable: bool, has_moved: bool) -> TaskOutcome {
    let Some(run) = task.run() else { return TaskOutcome::NoVerdict };
    match run.verdict {
        Verdict::Unknown => TaskOutcome::NoVerdict,
        _ if is_unreadable => TaskOutcome::Unreadable,
        Verdict::False => TaskOutcome::Failed(run.thoroughness),
        Verdict::True if !task.has_trusted_verdict() => TaskOutcome::Distrusted,
        Verdict::True if has_moved => TaskOutcome::ProvedUnderOtherName,
        Verdict::True => TaskOutcome::Proved,
    }
}

/// Adds what only the baseline has: its run, its `missing` findings, and a proof that is lost.
fn with_history(
    mut task: TaskChange,
    earlier: &TaskChange,
    missing: &[&FindingChange],
    outcome: TaskOutcome,
    circumstances: Circumstances<'_>,
) -> TaskChange {
    let carrier = Carrier { earlier, commit: circumstances.commit };
    let has_traces = task.findings.iter().any(|finding| !finding.is_bare());
    let carry = |known: &&FindingChange| {
        let status = if known.is_bare() && has_traces && matches!(outcome, TaskOutcome::Failed(_)) {
            // Nothing tells which bug a bare verdict was about, so it gives way to the traced ones.
            Status::Absent(AbsentReason::NotReported)
        } else {
            let check = check_evidence(known, earlier, &task, circumstances.tree);
            status::of_missing_finding(outcome, check)
        };
        carrier.finding(known, status)
    };
    let carried: Vec<_> = missing.iter().map(carry).collect();
    if let Some(known) = earlier.open_proof() {
        let fails = !task.findings.is_empty() || task.verdict() == Some(Verdict::False);
        task.proof = Some(match task.proof {
            Some(ProofChange { proof, .. }) => unchanged(proof),
            None if fails => carrier.proof(known, Status::Absent(AbsentReason::Violated)),
            None => carrier.proof(known, Status::Undecided(UndecidedReason::NoVerdict)),
        });
    }
    task.findings.extend(carried);
    task.previous = carrier.latest_run();
    task.unverified =
        task.unverified.map(|now| unverified::compare(now, earlier.unverified.as_ref()));
    task
}

fn unchanged(proof: Proof) -> ProofChange {
    ProofChange { proof, state: State::Unchanged }
}

fn check_evidence(
    finding: &FindingChange,
    earlier: &TaskChange,
    task: &TaskChange,
    tree: &SourceTree,
) -> CheckEvidence {
    let Some(checks) = task.run().and_then(|run| run.checks.as_ref()) else {
        return CheckEvidence::Sound;
    };
    // A fix may take the program's last check of a kind with it, but not without an edit.
    let is_unchecked =
        !checks.cover(&finding.description.property) && is_untouched(finding, earlier, tree);
    if is_unchecked || checks.are_bounded && !finding.is_within_bounds {
        CheckEvidence::NotMade
    } else if is_behind_another(finding, earlier, task) {
        CheckEvidence::FailsOtherwise
    } else {
        CheckEvidence::Sound
    }
}

/// A check has one trace, however many ways there are to fail it. Two findings of one run are
/// therefore of two checks, even if these read the same.
fn is_behind_another(finding: &FindingChange, earlier: &TaskChange, task: &TaskChange) -> bool {
    let was_beside = |other: &FindingChange| {
        finding.state.is_live()
            && earlier.findings.iter().any(|it| it.id == other.id && it.state.is_live())
    };
    finding.check.is_some()
        && task.findings.iter().any(|other| other.check == finding.check && !was_beside(other))
}

/// Whether the sources still have its site and every call that leads there.
fn is_untouched(finding: &FindingChange, earlier: &TaskChange, tree: &SourceTree) -> bool {
    let program = tree.program(earlier.sources.iter().cloned().collect());
    let anchors = &finding.description.anchors;
    let mut outlined = anchors.iter().filter(|anchor| anchor.context.is_some()).peekable();
    outlined.peek().is_some()
        && outlined.all(|anchor| {
            let body = program.function_named(&anchor.function, None).map(|it| program.body(it));
            body.is_some_and(|body| body.statements.iter().any(|it| it.text == anchor.text))
        })
}
