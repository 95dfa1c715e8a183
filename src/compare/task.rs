//! One task of this run, compared with the task that it was in the baseline.

use super::carry::CarryOver;
use super::causes::{Edits, MissingBodies, Suspect};
use super::matching::{self, Match};
use super::proofs::ScopeDiff;
use super::relation::AddedCalls;
use super::relation::Matcher;
use super::status::{self, CheckEvidence, Status, TaskOutcome};
use super::unverified;
use crate::model::description::Tier;
use crate::model::diff::{FindingChange, Presence, ProofChange, TaskChange};
use crate::model::finding::Finding;
use crate::model::mark::{AppliedMark, MarkVerdict};
use crate::model::run::TaskResult;
use crate::model::scope_change::ScopeChange;
use crate::model::state::{AbsentReason, Matching, State, UndecidedReason};
use crate::model::task::{CheckedProperties, Expected, Thoroughness, Verdict, VerifierRun};
use crate::source::SourceTree;
use crate::store::v1::fingerprint;

/// A task of this run, with each of its findings paired with one of the baseline or with none.
pub struct PairedTask<'a> {
    pub result: TaskResult,
    earlier: Option<Earlier<'a>>,
    /// For each of the result's findings, its match among the earlier task's open ones.
    pub matches: Vec<Option<Match>>,
    /// The findings without a match that are parts of a known one, which had no named check.
    parts: Vec<Option<usize>>,
    /// The known findings without a match that are other paths to a check which still fails.
    merged: Vec<usize>,
    scopes: Option<ScopeDiff<'a>>,
    edits: Edits,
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
pub struct RunFacts<'a> {
    pub commit: Option<&'a str>,
    /// Some input could not be read.
    pub has_problems: bool,
    pub has_baseline: bool,
    pub tree: &'a SourceTree,
}

impl<'a> PairedTask<'a> {
    pub fn new(
        mut result: TaskResult,
        earlier: Option<Earlier<'a>>,
        scopes: Option<ScopeDiff<'a>>,
        matcher: Matcher<'_>,
    ) -> Self {
        let edits = match &scopes {
            Some(scopes) if !result.findings.is_empty() => Edits::new(&scopes.versions),
            _ => Edits::default(),
        };
        let knows_edits = earlier.is_some_and(|earlier| {
            earlier.task.scope.as_ref().is_some_and(|scope| !scope.functions.is_empty())
        });
        let added_calls = if knows_edits { AddedCalls::Known(&edits) } else { AddedCalls::Unknown };
        let matcher = &Matcher { added_calls, ..matcher };
        let known: Vec<_> =
            earlier.iter().flat_map(|earlier| earlier.task.open_findings()).collect();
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
        let mut matches = matching::pair(matcher, &before, &after);
        let (parts, merged) = matching::regrouped(matcher, &before, &after, &mut matches);
        Self { result, earlier, matches, parts, merged, scopes, edits, lacks_traces }
    }

    pub fn earlier_run(&self) -> Option<&VerifierRun> {
        self.earlier?.task.latest_run()
    }

    /// For each new finding, the changed lines that may have caused it.
    pub fn suspects(&self, tree: &SourceTree) -> Vec<Vec<Suspect>> {
        let is_new = |index: &usize| self.matches[*index].is_none() && self.parts[*index].is_none();
        let new = (0..self.matches.len()).filter(is_new).map(|index| &self.result.findings[index]);
        let new: Vec<&Finding> = new.collect();
        let missing_bodies = MissingBodies::new(&new);
        // A run that stopped at its first bug does not show that the other checks held then.
        let before = self.earlier.and_then(|earlier| earlier.task.latest_run());
        let may_be_old = before.is_some_and(|run| {
            run.verdict == Verdict::False && run.thoroughness != Thoroughness::EveryBug
        });
        let suspects = |finding: &&Finding| match missing_bodies.suspects(finding) {
            calls if may_be_old || !calls.is_empty() => calls,
            _ => self.edits.suspects(finding, tree),
        };
        new.iter().map(suspects).collect()
    }

    /// `new_ids` are for the findings without a match, in their order.
    pub fn into_change(
        self,
        new_ids: Vec<String>,
        mark: Option<AppliedMark>,
        facts: RunFacts<'_>,
    ) -> TaskChange {
        let Self { result, earlier, matches, parts, merged, scopes, edits, lacks_traces } = self;
        let known: Vec<_> =
            earlier.iter().flat_map(|earlier| earlier.task.open_findings()).collect();
        let mut unmatched: Vec<Option<&FindingChange>> = known.iter().copied().map(Some).collect();
        merged.into_iter().for_each(|index| unmatched[index] = None);
        let mut new_ids = new_ids.into_iter();
        let mut findings = Vec::new();
        for ((finding, found), whole) in result.findings.into_iter().zip(matches).zip(parts) {
            let fingerprint = fingerprint::of_finding(&finding.description, &result.key);
            findings.push(
                match found.and_then(|found| Some((unmatched[found.old].take()?, found.tier))) {
                    Some((known, tier)) => FindingChange {
                        state: State::Unchanged,
                        matching: Some(Matching::Matched { tier }),
                        shares_line: known.shares_line,
                        mark: known.mark.clone(),
                        changed_line: edits.touch(&finding, facts.tree),
                        ..FindingChange::new(
                            in_rule_of(known, finding),
                            known.id.clone(),
                            fingerprint,
                        )
                    },
                    None => FindingChange {
                        state: if whole.is_some() { State::Unchanged } else { State::New },
                        matching: whole.map(|_| Matching::Matched { tier: Tier::Sparser }),
                        mark: whole.and_then(|whole| known[whole].mark.clone()),
                        ..FindingChange::new(
                            finding,
                            new_ids.next().unwrap_or_default(),
                            fingerprint,
                        )
                    },
                },
            );
        }
        let mut run = result.run;
        // A verifier that once went on after its first bug is trusted to have done so again,
        // unless it lists its checks and so says for itself whether it did.
        let before = earlier.and_then(|earlier| earlier.task.latest_run());
        if run.checks.is_none()
            && before.is_some_and(|run| run.thoroughness == Thoroughness::EveryBug)
        {
            run.thoroughness = run.thoroughness.max(Thoroughness::EveryBug);
        }
        if mark.as_ref().is_some_and(|mark| mark.verdict == MarkVerdict::MustFail) {
            run.expected =
                Some(Expected { verdict: Verdict::False, property: result.key.property.clone() });
        }
        let proof = result.proof.map(|proof| {
            let is_vacuous = scopes.as_ref().is_some_and(ScopeDiff::is_vacuous);
            let earlier = earlier.map(|earlier| earlier.task);
            let state = if run.wrong_verdict().is_some() {
                // A bug that the verifier misses is a wrong verdict, and no proof.
                State::Undecided { reason: UndecidedReason::NoVerdict, since: None, fresh: false }
            } else {
                proof_state(is_vacuous, earlier, facts)
            };
            ProofChange { proof, state }
        });
        let task = TaskChange {
            scope: None,
            code_digest: None,
            affected: None,
            leaves_change_unverified: false,
            scope_changes: scopes.iter().flat_map(|scopes| &scopes.changes).cloned().collect(),
            never_ran: false,
            key: result.key,
            in_sources: result.in_sources,
            inputs: result.inputs,
            sources: result.sources,
            presence: Presence::Ran(Box::new(run)),
            previous: None,
            findings,
            proof,
            unverified: result.unverified,
            mark,
        };
        let Some(earlier) = earlier else { return task };
        let missing: Vec<_> = unmatched.into_iter().flatten().collect();
        let is_unreadable = facts.has_problems || lacks_traces;
        let outcome = outcome(&task, is_unreadable, earlier.has_moved);
        with_history(task, earlier.task, &missing, outcome, scopes.as_ref(), facts)
    }
}

fn proof_state(is_vacuous: bool, earlier: Option<&TaskChange>, facts: RunFacts<'_>) -> State {
    let before = earlier.and_then(TaskChange::open_proof).map(|proof| &proof.state);
    let reason = UndecidedReason::Vacuous;
    match before {
        Some(State::Undecided { reason: UndecidedReason::Vacuous, since, .. }) if is_vacuous => {
            State::Undecided { reason, since: since.clone(), fresh: false }
        }
        _ if is_vacuous => {
            // A baseline without a scope may have been just as vacuous.
            let fresh = before.is_none() && facts.has_baseline
                || earlier.is_some_and(|earlier| earlier.scope.is_some());
            State::Undecided { reason, since: facts.commit.map(str::to_owned), fresh }
        }
        Some(_) => State::Unchanged,
        None => State::New,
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
    scopes: Option<&ScopeDiff<'_>>,
    facts: RunFacts<'_>,
) -> TaskChange {
    let carry_over = CarryOver { earlier, commit: facts.commit };
    let has_traces = task.findings.iter().any(|finding| !finding.is_bare());
    let carry = |known: &&FindingChange| {
        let status = if known.is_bare() && has_traces && matches!(outcome, TaskOutcome::Failed(_)) {
            // Nothing tells which bug a bare verdict was about, so it gives way to the traced ones.
            Status::Absent(AbsentReason::NotReported)
        } else {
            let check = match check_evidence(known, earlier, &task, scopes, facts.tree) {
                CheckEvidence::NotMade
                | CheckEvidence::SameSources
                | CheckEvidence::ProofEdited
                    if task.is_marked(MarkVerdict::Weaker) =>
                {
                    CheckEvidence::ProofChanged
                }
                evidence => evidence,
            };
            status::of_missing_finding(outcome, check)
        };
        carry_over.finding(known, status)
    };
    let carried: Vec<_> = missing.iter().map(carry).collect();
    if let Some(known) = earlier.open_proof() {
        let fails = !task.findings.is_empty() || task.verdict() == Some(Verdict::False);
        task.proof = Some(match task.proof {
            Some(proof) => proof,
            None if fails => carry_over.proof(known, Status::Absent(AbsentReason::Violated)),
            None => carry_over.proof(known, Status::Undecided(UndecidedReason::NoVerdict)),
        });
    }
    let is_avoided = |known: &&FindingChange| {
        use AbsentReason::{CheckDeleted, ProofChanged};
        matches!(known.state, State::Absent { reason: ProofChanged | CheckDeleted })
    };
    if let Some(avoided) = carried.iter().find(is_avoided)
        && !task.is_weakened()
    {
        task.scope_changes.insert(0, ScopeChange::BugAvoided { title: avoided.title() });
    }
    task.findings.extend(carried);
    task.previous = carry_over.latest_run();
    task.unverified =
        task.unverified.map(|now| unverified::compare(now, earlier.unverified.as_ref()));
    task
}

fn check_evidence(
    finding: &FindingChange,
    earlier: &TaskChange,
    task: &TaskChange,
    scopes: Option<&ScopeDiff<'_>>,
    tree: &SourceTree,
) -> CheckEvidence {
    let checks = task.run().and_then(|run| run.checks.as_ref());
    if is_behind_another(finding, earlier, task) {
        return CheckEvidence::FailsOtherwise;
    }
    // A verifier that gives some traces and no checks may give other ones each time.
    let is_decided = checks.is_some() || task.verdict() == Some(Verdict::True);
    let evidence = match scopes {
        Some(scopes) if is_decided => scopes.evidence(finding),
        _ => CheckEvidence::Sound,
    };
    let could_miss_it = |checks: &CheckedProperties| {
        // A fix may take the program's last check of a kind with it, but not without an edit.
        let is_unchecked =
            !checks.cover(&finding.description.property) && is_untouched(finding, earlier, tree);
        is_unchecked || checks.are_bounded && !finding.is_within_bounds
    };
    if evidence != CheckEvidence::Deleted && checks.is_some_and(could_miss_it) {
        CheckEvidence::NotMade
    } else {
        evidence
    }
}

/// A check has one trace, however many ways there are to fail it. Two findings of one run are
/// therefore of two checks, even if these read the same.
fn is_behind_another(finding: &FindingChange, earlier: &TaskChange, task: &TaskChange) -> bool {
    let was_beside = |other: &FindingChange| {
        finding.state.is_live()
            && earlier.findings.iter().any(|known| known.id == other.id && known.state.is_live())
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
            let body = program.function_named(&anchor.function, None).map(|id| program.body(id));
            body.is_some_and(|body| {
                body.statements.iter().any(|statement| statement.text == anchor.text)
            })
        })
}
