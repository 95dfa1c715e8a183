//! Proofs that are in the sources and have never left a result, as when they do not build.

use std::collections::BTreeSet;

use super::marks::Marks;
use crate::model::diff::{Diff, Presence, TaskChange};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{NO_RESULT, TaskKey, Verdict, VerifierRun};
use crate::model::text::last_name;
use crate::source::SourceTree;
use crate::source::rust::Harness;

#[derive(Default)]
pub struct Unrun {
    /// The proofs that lie beside a task that did run.
    pub beside: Vec<TaskKey>,
    /// The proofs that may be for another job: in another folder or crate, or for other
    /// features or another target.
    pub elsewhere: BTreeSet<TaskKey>,
}

impl Unrun {
    pub fn new(tasks: &[TaskChange], tree: &SourceTree) -> Self {
        let mut unrun = Self::default();
        let with = |property: Property| {
            tasks.iter().filter(|task| task.key.property == property).collect::<Vec<_>>()
        };
        unrun.add_c_proofs(&with(Property::CbmcChecks), tree);
        unrun.add_kani_harnesses(&with(Property::KaniChecks), tree);
        unrun
    }

    fn add(&mut self, name: String, property: Property, is_beside: bool) {
        let key = key(name, property);
        if is_beside {
            self.beside.push(key);
        } else {
            self.elsewhere.insert(key);
        }
    }

    /// A proof is a folder, or a harness file beside others.
    fn add_c_proofs(&mut self, tasks: &[&TaskChange], tree: &SourceTree) {
        let ran = || {
            tasks.iter().filter(|task| has_run(task) && task.in_sources).map(|task| &task.key.name)
        };
        if ran().next().is_none() {
            return;
        }
        let (folders, files): (Vec<&String>, Vec<&String>) =
            ran().partition(|name| tree.is_proof_folder(name));
        let parents: BTreeSet<&str> = folders.into_iter().map(|name| paths::folder(name)).collect();
        let with_harnesses: BTreeSet<&str> = files.iter().map(|name| paths::folder(name)).collect();
        let compiled = tasks
            .iter()
            .flat_map(|task| &task.scope)
            .flat_map(|scope| &scope.files)
            .map(|file| &file.path);
        let used = tasks
            .iter()
            .flat_map(|task| task.inputs.iter().chain([&task.key.name]))
            .chain(compiled);
        let taken: BTreeSet<&str> = used.map(|path| without_ending(path)).collect();
        // A proof's folder may hold several tasks.
        let has_task: BTreeSet<&str> =
            taken.iter().flat_map(|name| [name, paths::folder(name)]).collect();
        for folder in
            tree.proof_folders().into_iter().filter(|folder| !has_task.contains(&**folder))
        {
            let is_beside = parents.contains(paths::folder(&folder));
            self.add(folder, Property::CbmcChecks, is_beside);
        }
        let keeps_ending = files.iter().any(|name| name.ends_with(".c"));
        for file in tree.files_named(|name| name.ends_with("harness.c")) {
            if with_harnesses.contains(paths::folder(&file))
                && !taken.contains(without_ending(&file))
            {
                self.add(
                    if keeps_ending { file.clone() } else { without_ending(&file).to_owned() },
                    Property::CbmcChecks,
                    true,
                );
            }
        }
    }

    fn add_kani_harnesses(&mut self, tasks: &[&TaskChange], tree: &SourceTree) {
        let ran = tasks.iter().filter(|task| has_run(task));
        let packages: BTreeSet<&str> =
            ran.filter_map(|task| Some(task.key.name.split_once("::")?.0)).collect();
        if packages.is_empty() {
            return;
        }
        let names: BTreeSet<&str> = tasks.iter().map(|task| &*task.key.name).collect();
        // `#[path]` gives a module another name than its file's, so only the last name is sure.
        let renamed = tasks.iter().filter(|task| !tree.harnesses().has_task(&task.key.name));
        let guessed: BTreeSet<_> = renamed
            .filter(|task| has_run(task))
            .map(|task| (task.inputs.first(), last_name(&task.key.name)))
            .collect();
        let is_taken = |harness: &Harness| {
            names.contains(&*harness.task())
                || [Some(&harness.file), None]
                    .into_iter()
                    .any(|file| guessed.contains(&(file, last_name(&harness.path))))
        };
        for harness in tree.harnesses().iter().filter(|harness| !is_taken(harness)) {
            let is_beside = packages.contains(&*harness.package) && !harness.is_conditional(tree);
            self.add(harness.task(), Property::KaniChecks, is_beside);
        }
        self.beside.sort();
        self.beside.dedup();
    }

    /// A task without a verdict for each of those beside the others.
    pub fn tasks(&self, baseline: Option<&Diff>, marks: &Marks<'_>) -> Vec<TaskChange> {
        let names = baseline.iter().flat_map(|baseline| {
            baseline
                .tasks
                .iter()
                .map(|task| &task.key.name)
                .chain(baseline.other_proofs.iter().flatten())
        });
        let known: BTreeSet<&String> = names.collect();
        // A baseline that did not look for them all cannot tell which are new.
        let is_blind = baseline.is_some_and(|baseline| baseline.other_proofs.is_none());
        let task = |key: &TaskKey| {
            let run = VerifierRun {
                verdict: Verdict::Unknown,
                status: NO_RESULT.to_owned(),
                ..VerifierRun::default()
            };
            let is_known = is_blind || known.contains(&key.name);
            TaskChange {
                key: key.clone(),
                in_sources: true,
                never_ran: true,
                leaves_change_unverified: baseline.is_some() && !is_known,
                previous: is_known.then(|| run.clone()),
                presence: Presence::Ran(Box::new(run)),
                mark: marks
                    .of_task(key, Verdict::Unknown)
                    .or_else(|| marks.accepting(key, baseline)),
                ..TaskChange::default()
            }
        };
        self.beside.iter().map(task).collect()
    }
}

/// The proofs that follow the conventions of the starter kit or of Kani.
pub fn all_proofs(tree: &SourceTree) -> Vec<TaskKey> {
    let mut keys = Vec::new();
    for folder in tree.proof_folders() {
        let harnesses = tree.files_of_task(&folder);
        if harnesses.len() > 1 && !tree.contains(&paths::join(&folder, "cbmc-proof.txt")) {
            keys.extend(harnesses.iter().map(|file| without_ending(file).to_owned()));
        } else {
            keys.push(folder);
        }
    }
    let in_c = keys.into_iter().map(|name| key(name, Property::CbmcChecks));
    in_c.chain(tree.harnesses().iter().map(|harness| key(harness.task(), Property::KaniChecks)))
        .collect()
}

fn key(name: String, property: Property) -> TaskKey {
    TaskKey { name, property, variant: String::new() }
}

/// Whether this job runs the task, if not always.
fn has_run(task: &TaskChange) -> bool {
    task.run().is_some() || task.is_left_out()
}

fn without_ending(path: &str) -> &str {
    path.strip_suffix(".c").unwrap_or(path)
}
