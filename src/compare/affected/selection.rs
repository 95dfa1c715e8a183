//! The tasks that a pull request has to verify.

use std::collections::BTreeMap;

use rayon::prelude::*;

use super::{Impact, by_verifier, lacks_result};
use crate::compare::never_ran::{self, Unrun};
use crate::model::diff::{Diff, TaskChange};
use crate::model::inventory::Affected;
use crate::model::task::TaskKey;
use crate::source::SourceTree;

pub struct Selection {
    /// Sorted by name.
    pub chosen: Vec<AffectedTask>,
    /// How many tasks of the baseline keep their results.
    pub unaffected: usize,
}

pub struct AffectedTask {
    pub key: TaskKey,
    pub reason: Affected,
    /// What its last run took.
    pub seconds: Option<f64>,
}

/// `version` is that of the verifier that will run.
pub fn select(baseline: Option<&Diff>, tree: &SourceTree, version: Option<&str>) -> Selection {
    let tasks = baseline.map_or(&[][..], |baseline| &baseline.tasks);
    let inventory = baseline.and_then(|baseline| baseline.inventory.as_ref());
    let impact = inventory.map(|inventory| Impact::new(inventory, tree));
    let reason = |task: &TaskChange| {
        let by_change = impact.as_ref().map_or(Some(Affected::Unknown), |impact| impact.on(task));
        let by_change = by_change.or_else(|| by_verifier(task, version?));
        if lacks_result(task) && by_change.as_ref().is_none_or(|why| *why == Affected::Unknown) {
            return Some(Affected::Already);
        }
        by_change
    };
    let stays = |task: &&TaskChange| {
        (task.never_ran || task.is_remembered())
            && (!task.in_sources || tree.has_task(&task.key.name))
    };
    let known: Vec<_> = tasks.par_iter().filter(stays).map(|task| (task, reason(task))).collect();
    let unaffected = known.iter().filter(|(_, reason)| reason.is_none()).count();

    let mut chosen: BTreeMap<String, AffectedTask> = BTreeMap::new();
    for (task, reason) in known {
        let Some(reason) = reason else { continue };
        let resources = task.latest_run().map(|run| run.resources).unwrap_or_default();
        let seconds = resources.wall_seconds.or(resources.cpu_seconds);
        // The variants of a task have one name, and run together.
        let first = AffectedTask { key: task.key.clone(), reason, seconds: None };
        let entry = chosen.entry(task.key.name.clone()).or_insert(first);
        entry.seconds = [entry.seconds, seconds].into_iter().flatten().reduce(|a, b| a + b);
    }
    let (new, reason) = match baseline {
        Some(baseline) if !tasks.is_empty() => (new_proofs(baseline, tree), Affected::NewProof),
        _ => (never_ran::all_proofs(tree), Affected::Unknown),
    };
    for key in new {
        let name = key.name.clone();
        chosen.entry(name).or_insert(AffectedTask { key, reason: reason.clone(), seconds: None });
    }
    Selection { chosen: chosen.into_values().collect(), unaffected }
}

/// The proofs in the sources that the baseline has no result for, and that are not another job's.
pub fn new_proofs(baseline: &Diff, tree: &SourceTree) -> Vec<TaskKey> {
    let Unrun { mut beside, elsewhere } = Unrun::new(&baseline.tasks, tree);
    let is_new = |key: &TaskKey| {
        baseline.other_proofs.as_ref().is_none_or(|others| !others.contains(&key.name))
    };
    beside.extend(elsewhere.into_iter().filter(is_new));
    beside
}
