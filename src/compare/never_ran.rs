//! Proofs that are in the sources and have never left a result, as when they do not build.

use std::collections::BTreeSet;

use super::marks::Marks;
use crate::model::diff::{Diff, Presence, TaskChange};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{TaskKey, Verdict, VerifierRun};
use crate::source::SourceTree;

const STATUS: &str = "no result";

/// Those beside the `tasks` that ran. Elsewhere, the sources may have proofs for another job.
pub fn tasks(
    tasks: &[TaskChange],
    baseline: Option<&Diff>,
    marks: &Marks<'_>,
    tree: &SourceTree,
) -> Vec<TaskChange> {
    let known: BTreeSet<&str> =
        baseline.iter().flat_map(|it| &it.tasks).map(|it| &*it.key.name).collect();
    // A baseline without scopes could not know of them, so they are no news to it.
    let is_blind = baseline.is_some_and(|it| it.tasks.iter().all(|task| task.scope.is_none()));
    let task = |key: TaskKey| {
        let run = VerifierRun {
            verdict: Verdict::Unknown,
            status: STATUS.to_owned(),
            ..VerifierRun::default()
        };
        TaskChange {
            in_sources: true,
            never_ran: true,
            previous: (is_blind || known.contains(&*key.name)).then(|| run.clone()),
            presence: Presence::Ran(Box::new(run)),
            mark: marks.of_task(&key, Verdict::Unknown),
            key,
            ..TaskChange::default()
        }
    };
    proof_folders(tasks, tree).into_iter().map(task).collect()
}

fn proof_folders(tasks: &[TaskChange], tree: &SourceTree) -> Vec<TaskKey> {
    let is_proof = |task: &&TaskChange| {
        task.run().is_some()
            && task.in_sources
            && task.key.property == Property::CbmcChecks
            && tree.is_proof_folder(&task.key.name)
    };
    let parents: BTreeSet<&str> =
        tasks.iter().filter(is_proof).map(|it| paths::folder(&it.key.name)).collect();
    if parents.is_empty() {
        return Vec::new();
    }
    // A proof's folder may hold several tasks.
    let taken: BTreeSet<&str> =
        tasks.iter().flat_map(|it| [&*it.key.name, paths::folder(&it.key.name)]).collect();
    let is_missing =
        |folder: &String| parents.contains(paths::folder(folder)) && !taken.contains(&**folder);
    let key = |name| TaskKey { name, property: Property::CbmcChecks, variant: String::new() };
    tree.proof_folders().into_iter().filter(is_missing).map(key).collect()
}
