//! A run's tasks, sorted by what happened to each.

use std::collections::BTreeSet;

use super::counts::Counts;
use crate::compare::{has_lost_verdict, is_highlighted};
use crate::model::diff::{Diff, FindingChange, TaskChange};
use crate::model::mark::MarkVerdict;
use crate::model::scope_change::Direction;
use crate::model::state::{AbsentReason, State};
use crate::model::task::{Verdict, Verifier, VerifierRun};
use crate::output::unverified;

#[derive(Default)]
pub struct SortedTasks<'a> {
    pub weaker: Vec<&'a TaskChange>,
    /// Proofs whose own text was edited, so that nothing tells whether they say less or more.
    pub edited: Vec<&'a TaskChange>,
    pub stronger: Vec<&'a TaskChange>,
    pub proofs_lost: Vec<&'a TaskChange>,
    pub proofs_removed: Vec<&'a TaskChange>,
    pub proofs_new: Vec<&'a TaskChange>,
    /// Tasks without a verdict that are new, or whose loss of it no other list shows.
    pub unknown: Vec<&'a TaskChange>,
    /// Tasks whose unverified part is new, or differs from the baseline's.
    pub unverified: Vec<&'a TaskChange>,
    pub wrong_verdicts: Vec<&'a TaskChange>,
    pub verifiers: BTreeSet<(&'a Verifier, &'a Verifier)>,
    pub counts: Counts,
}

impl<'a> SortedTasks<'a> {
    pub fn new(diff: &'a Diff) -> Self {
        let mut sorted = Self::default();
        for task in &diff.tasks {
            task.findings.iter().for_each(|finding| sorted.counts.add(task, finding));
            sorted.add_proof(task);
            if task.is_left_out() {
                sorted.counts.left_out += task.findings.len() + usize::from(task.proof.is_some());
            }
            let is_shown = |finding: &FindingChange| {
                finding.state.is_undecided() && is_highlighted(task, finding)
            };
            if has_lost_verdict(task)
                && task.proof.as_ref().is_none_or(|proof| !proof.state.is_undecided())
                && !task.findings.iter().any(is_shown)
            {
                sorted.unknown.push(task);
            }
            sorted.unverified.extend(Some(task).filter(|task| unverified::is_news(task)));
            if let Some(run) = task.run() {
                sorted.add_run(task, run);
            }
        }
        sorted
    }

    fn add_proof(&mut self, task: &'a TaskChange) {
        let has = |direction| task.proof_changes(direction).next().is_some();
        self.weaker.extend(has(Direction::Weaker).then_some(task));
        self.edited.extend(has(Direction::Edited).then_some(task));
        self.stronger.extend((has(Direction::Stronger) && !task.is_vacuous()).then_some(task));
        self.counts.proofs_bounded += usize::from(task.is_proved_up_to_bound());
        self.counts.proofs_weakened = self.weaker.len();
        match task.proof.as_ref().map(|proof| &proof.state) {
            None => {}
            Some(State::New | State::Unchanged) if task.is_excused() => {
                self.counts.proofs_untrusted += 1;
            }
            Some(State::Undecided { .. })
                if task.run().is_some_and(|run| run.wrong_verdict().is_some()) => {}
            Some(State::Undecided { fresh: false, .. })
                if task.is_vacuous() && task.previous.is_none() =>
            {
                self.unknown.push(task);
            }
            Some(State::New) if task.is_weakened() || task.open_findings().next().is_some() => {}
            Some(State::New) => self.proofs_new.push(task),
            Some(State::Unchanged) => {
                self.counts.proofs_unchanged += usize::from(task.scope_changes.is_empty());
            }
            Some(State::Absent { reason: AbsentReason::Removed }) if task.is_weakened() => {}
            Some(State::Absent { reason: AbsentReason::Removed }) => self.proofs_removed.push(task),
            Some(State::Absent { .. }) => self.proofs_lost.push(task),
            Some(State::Undecided { fresh: true, .. })
                if !task.is_excused() && !task.is_marked(MarkVerdict::Weaker) =>
            {
                self.proofs_lost.push(task);
            }
            Some(State::Undecided { .. }) => self.counts.still_undecided += 1,
        }
        self.counts.proofs_new = self.proofs_new.len();
        self.counts.proofs_lost = self.proofs_lost.len();
    }

    fn add_run(&mut self, task: &'a TaskChange, run: &'a VerifierRun) {
        self.counts.unknown_tasks += usize::from(run.verdict == Verdict::Unknown);
        if run.wrong_verdict().is_some()
            && run.wrong_verdict() != task.previous.as_ref().and_then(VerifierRun::wrong_verdict)
        {
            self.wrong_verdicts.push(task);
        }
        let Some(previous) = &task.previous else {
            if run.verdict == Verdict::Unknown && !task.is_excused() {
                self.unknown.push(task);
            }
            return;
        };
        let is_listed =
            self.unknown.last().is_some_and(|last| last.key == task.key) || has_lost_verdict(task);
        if task.leaves_change_unverified && !task.is_excused() && !is_listed {
            self.unknown.push(task);
        }
        // A witness need not name its producer.
        if previous.verifier != run.verifier
            && !previous.verifier.name.is_empty()
            && !run.verifier.name.is_empty()
        {
            self.verifiers.insert((&previous.verifier, &run.verifier));
        }
    }
}
