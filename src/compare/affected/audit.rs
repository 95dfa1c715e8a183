//! A run that verifies everything tests `affected`: a proof that it would leave out must not change.

use std::cell::LazyCell;
use std::collections::BTreeMap;

use super::{Impact, lacks_result};
use crate::model::diff::{Diff, TaskChange};
use crate::model::task::{TaskKey, Verdict};
use crate::source::SourceTree;

/// The names of the `tasks` that changed, although nothing did that they are known to depend on.
pub fn missed(tasks: &[TaskChange], baseline: &Diff, tree: &SourceTree) -> Vec<String> {
    let Some(inventory) = &baseline.inventory else { return Vec::new() };
    let impact = LazyCell::new(|| Impact::new(inventory, tree));
    let earlier: BTreeMap<&TaskKey, &TaskChange> =
        baseline.tasks.iter().map(|task| (&task.key, task)).collect();
    let is_missed = |task: &&TaskChange| {
        earlier.get(&task.key).is_some_and(|before| {
            !lacks_result(before) && has_changed(before, task) && impact.on(before).is_none()
        })
    };
    tasks.iter().filter(is_missed).map(|task| task.key.name.clone()).collect()
}

/// Only a recorded program or a harness of Kani counts. Of other results too little is known.
fn has_changed(before: &TaskChange, now: &TaskChange) -> bool {
    let (Some(old), Some(new)) = (&before.scope, &now.scope) else { return false };
    let (Some(last), Some(run)) = (before.latest_run(), now.run()) else { return false };
    let has_other_verdict = last.verdict != run.verdict && run.verdict != Verdict::Unknown;
    match old.build.program.as_ref().zip(new.build.program.as_ref()) {
        Some((old, new)) => old != new || has_other_verdict,
        None => new.build.harness.is_some() && has_other_verdict,
    }
}
