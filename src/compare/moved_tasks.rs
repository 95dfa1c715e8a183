//! Where a task without a result has gone, if its neighbours moved.

use std::collections::{BTreeMap, BTreeSet};

use rustc_hash::FxHashSet;

use super::link::Link;
use super::task_view::TaskView;
use crate::model::diff::TaskChange;
use crate::model::paths;
use crate::model::task::TaskKey;
use crate::source::SourceTree;

pub struct MovedTasks {
    /// The folders that tasks left, each with those that they went to.
    folders: BTreeMap<String, BTreeSet<String>>,
    taken: FxHashSet<TaskKey>,
}

impl MovedTasks {
    pub fn of(earlier: &[TaskView], current: &[TaskView], links: &[Option<Link>]) -> Self {
        let mut folders: BTreeMap<String, BTreeSet<String>> = BTreeMap::new();
        for (task, link) in current.iter().zip(links) {
            if let Some(link) = link.filter(|link| link.has_moved) {
                let (from, to) =
                    without_common_end(&earlier[link.earlier].key.name, &task.key.name);
                folders.entry(from.to_owned()).or_default().insert(to.to_owned());
            }
        }
        let mut taken = FxHashSet::default();
        if !folders.is_empty() {
            taken.extend(current.iter().chain(earlier).map(|task| task.key.clone()));
        }
        Self { folders, taken }
    }

    /// `task` under the name that it has in the sources now.
    pub fn follow(&mut self, task: &TaskChange, tree: &SourceTree) -> Option<TaskChange> {
        let name = &task.key.name;
        let splits = name.rmatch_indices('/').map(|(at, _)| (&name[..at], &name[at + 1..]));
        let names = splits.chain([("", name.as_str())]).flat_map(|(from, rest)| {
            self.folders.get(from).into_iter().flatten().map(move |to| paths::join(to, rest))
        });
        let key = names
            .map(|name| TaskKey { name, ..task.key.clone() })
            .find(|key| !self.taken.contains(key) && tree.has_task(&key.name))?;
        self.taken.insert(key.clone());
        Some(TaskChange { key, ..task.clone() })
    }
}

fn without_common_end<'a>(mut old: &'a str, mut new: &'a str) -> (&'a str, &'a str) {
    while !old.is_empty() && paths::file_name(old) == paths::file_name(new) {
        (old, new) = (paths::folder(old), paths::folder(new));
    }
    (old, new)
}
