//! What can be said of the tasks that a partial run left out: whether this change affects them,
//! and what it did to their own text.

use std::collections::BTreeSet;

use rayon::prelude::*;

use super::affected::{self, Impact};
use super::code_change::CodeChange;
use super::proofs::{Runs, ScopeDiff};
use crate::model::diff::{Diff, Presence, TaskChange};
use crate::model::inventory::{Affected, Inventory};
use crate::model::run::TaskResult;
use crate::model::scope::Scope;
use crate::model::scope_change::ScopeChange;
use crate::model::task::Verifier;
use crate::source::SourceTree;
use crate::source::scope::{self, Evidence, KnownScopes};

pub struct Partial<'a> {
    pub baseline: &'a Diff,
    pub tree: &'a SourceTree,
    /// The sources that this change starts from, if they are newer than the baseline's.
    pub base: Option<&'a SourceTree>,
}

impl Partial<'_> {
    /// Says of each `carried` task whether its result still stands.
    pub fn follow(&self, carried: &mut [TaskChange], results: &[TaskResult]) {
        let at_base: Option<Inventory> =
            self.base.map(|base| affected::take_inventory(&self.baseline.tasks, base));
        let [since_baseline, since_base] = [&self.baseline.inventory, &at_base]
            .map(|inventory| Some(Impact::new(inventory.as_ref()?, self.tree)));
        let verifiers: BTreeSet<&Verifier> =
            results.iter().map(|task| &task.run.verifier).collect();
        let scopes = self.baseline.tasks.iter().filter_map(|task| task.scope.as_ref());
        let proved = scopes.flat_map(|scope| &scope.premises.proved_contracts);
        let proved_contracts: BTreeSet<&str> = proved.map(String::as_str).collect();
        carried.par_iter_mut().filter(|task| !task.is_removed()).for_each(|task| {
            let mut reason =
                since_baseline.as_ref().map_or(Some(Affected::Unknown), |impact| impact.on(task));
            if let (Some(_), Some(impact)) = (&reason, &since_base) {
                reason = impact.on(task).or(Some(Affected::Already));
            }
            if reason.as_ref().is_some_and(|reason| reason.file().is_some()) {
                task.scope_changes = self.text_changes(task, &proved_contracts);
            }
            task.affected =
                reason.or_else(|| by_verifier(task, &verifiers)).or(task.affected.take());
        });
    }

    /// The scopes of the proofs that are new in the sources. One may replace a deleted proof.
    pub fn new_scopes(&self) -> Vec<Scope> {
        let new = affected::new_proofs(self.baseline, self.tree).into_iter();
        new.map(|key| scope_in(self.tree, &TaskChange { key, ..TaskChange::default() })).collect()
    }

    /// Makes a proof that has never run one that is left out, if this change adds it.
    pub fn new_proof(&self, task: TaskChange) -> Option<TaskChange> {
        let is_older = self.base.is_some_and(|base| base.has_task(&task.key.name));
        let mut task = Some(task).filter(|task| task.leaves_change_unverified)?;
        task.affected = Some(if is_older { Affected::Already } else { Affected::NewProof });
        if is_older {
            task.scope_changes = self.text_changes(&task, &BTreeSet::new());
        }
        Some(TaskChange { presence: Presence::LeftOut, leaves_change_unverified: false, ..task })
    }

    /// Whether the default branch had deleted the task before this change.
    pub fn was_deleted_before(&self, task: &TaskChange) -> bool {
        task.is_removed() && self.base.is_some_and(|base| !base.has_task(&task.key.name))
    }

    fn text_changes(&self, task: &TaskChange, proved: &BTreeSet<&str>) -> Vec<ScopeChange> {
        let at_base = self.base.map(|base| scope_in(base, task));
        let Some(old) = at_base.as_ref().or(task.scope.as_ref()) else { return Vec::new() };
        let new = scope_in(self.tree, task);
        let code = CodeChange::new([old].into_iter(), [&new].into_iter(), self.tree);
        let verifier = task.latest_run().map(|run| run.verifier.clone()).unwrap_or_default();
        let runs = Runs {
            old_verifier: verifier.clone(),
            new_verifier: verifier,
            was_proved: task.findings.is_empty(),
            proved_contracts: proved,
        };
        let mut changes = ScopeDiff::new(old, &new, &code, runs).changes;
        changes.retain(ScopeChange::shows_in_sources);
        changes
    }
}

fn by_verifier(task: &TaskChange, verifiers: &BTreeSet<&Verifier>) -> Option<Affected> {
    let own = task.latest_run()?.verifier.program();
    let namesakes = verifiers.iter().filter(|other| other.program() == own);
    let reasons: Option<Vec<Affected>> = namesakes
        .map(|other| affected::by_verifier(task, &format!("{} {}", other.name, other.version)))
        .collect();
    reasons?.pop()
}

/// The task's scope in `tree`, if the verifier said of each function what it said last time.
pub fn scope_in(tree: &SourceTree, task: &TaskChange) -> Scope {
    let files = task.inputs.iter().chain(&task.sources);
    let mut evidence = Evidence::of_task(&task.key.name, files, task.scope.as_ref(), tree);
    let Some(known) = &task.scope else {
        return scope::read(&mut evidence, tree, &KnownScopes::default());
    };
    let code = CodeChange::new([known].into_iter(), std::iter::empty(), tree);
    for function in known.functions.iter().filter(|function| function.is_attested()) {
        let Some(successor) = code.successor(&function.code) else { continue };
        let lines = evidence.lines.entry(successor.code.file.clone()).or_default();
        for (before, reach) in function.reach.iter().enumerate() {
            // What was said of a statement that is gone still shows that its function runs.
            let now = successor.alignment.same(before).unwrap_or(0);
            let line = lines.entry(successor.code.statements[now].line).or_default();
            line.reach = line.reach.max(*reach);
            line.checks.extend(function.classes_at(before).iter().map(|class| (class, 1)));
        }
    }
    Scope { classes: known.classes, ..scope::read(&mut evidence, tree, &KnownScopes::default()) }
}
