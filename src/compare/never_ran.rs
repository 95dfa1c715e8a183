//! Proofs that are in the sources and have never left a result, as when they do not build.

use std::collections::{BTreeMap, BTreeSet};

use super::marks::Marks;
use crate::model::diff::{Diff, Presence, TaskChange};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{CUT_SHORT, TaskKey, Verdict, VerifierRun};
use crate::source::SourceTree;
use crate::source::rust::Harness;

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
    proof_folders(tasks, tree).into_iter().chain(harnesses(tasks, tree)).map(task).collect()
}

fn proof_folders(tasks: &[TaskChange], tree: &SourceTree) -> Vec<TaskKey> {
    let is_proof = |task: &&TaskChange| {
        task.run().is_some()
            && task.in_sources
            && task.key.property == Property::CbmcChecks
            && tree.is_proof_folder(&task.key.name)
    };
    let mut ran: BTreeMap<&str, usize> = BTreeMap::new();
    for task in tasks.iter().filter(is_proof) {
        *ran.entry(paths::folder(&task.key.name)).or_default() += 1;
    }
    if ran.is_empty() {
        return Vec::new();
    }
    // A proof's folder may hold several tasks.
    let taken: BTreeSet<&str> =
        tasks.iter().flat_map(|it| [&*it.key.name, paths::folder(&it.key.name)]).collect();
    let missing: Vec<String> =
        tree.proof_folders().into_iter().filter(|it| !taken.contains(&**it)).collect();
    let key = |name: &String| TaskKey {
        name: name.clone(),
        property: Property::CbmcChecks,
        variant: String::new(),
    };
    let mut keys = Vec::new();
    for (parent, ran) in ran {
        let beside: Vec<&String> =
            missing.iter().filter(|it| paths::folder(it) == parent).collect();
        // A job that runs the smaller part of a folder's proofs has picked those.
        if beside.len() <= ran {
            keys.extend(beside.into_iter().map(key));
        }
    }
    keys
}

fn harnesses(tasks: &[TaskChange], tree: &SourceTree) -> Vec<TaskKey> {
    let of_kani = || tasks.iter().filter(|task| task.key.property == Property::KaniChecks);
    // A run that was killed did not choose to leave out the rest.
    let was_killed = of_kani().filter_map(TaskChange::run).any(|run| run.status == CUT_SHORT);
    let mut ran: BTreeMap<&str, usize> = BTreeMap::new();
    for (package, _) in
        of_kani().filter(|it| it.run().is_some()).filter_map(|it| it.key.name.split_once("::"))
    {
        *ran.entry(package).or_default() += 1;
    }
    let last_name = |path: &str| path.rsplit("::").next().unwrap_or_default().to_owned();
    let taken: BTreeSet<_> =
        of_kani().map(|it| (it.inputs.first(), last_name(&it.key.name))).collect();
    let mut keys = Vec::new();
    for (package, ran) in ran {
        let in_crate = tree.harnesses().iter().filter(|harness| harness.package == package);
        let is_taken = |file, name: &str| {
            [Some(file), None].iter().any(|file| taken.contains(&(*file, last_name(name))))
        };
        let missing: BTreeSet<String> =
            in_crate.filter(|it| !is_taken(&it.file, &it.path)).map(Harness::task).collect();
        if was_killed || missing.len() <= ran {
            keys.extend(missing.into_iter().map(|name| TaskKey {
                name,
                property: Property::KaniChecks,
                variant: String::new(),
            }));
        }
    }
    keys
}
