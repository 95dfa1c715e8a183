//! Gathers a run from many threads and in any order.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rayon::prelude::*;

use super::companions::{self, CompanionFile};
use super::residual;
use super::task_builder::TaskBuilder;
use crate::locate::CompiledCriteria;
use crate::model::coverage::Coverage;
use crate::model::options;
use crate::model::property::Property;
use crate::model::run::Run;
use crate::model::task::TaskKey;
use crate::model::warning::{WarningKind, Warnings};
use crate::source::SourceTree;
use crate::source::scope::KnownScopes;

#[derive(Default)]
pub struct RunBuilder {
    tasks: Mutex<BTreeMap<TaskKey, Arc<Mutex<TaskBuilder>>>>,
    warnings: Mutex<Warnings>,
    coverage: Mutex<Coverage>,
    /// The files without a verdict, by their name and by their number within the file.
    companions: Mutex<BTreeMap<(String, usize), CompanionFile>>,
}

impl RunBuilder {
    /// Works on one task, which is made if it is new, without holding up the others.
    pub fn update<T>(&self, key: &TaskKey, change: impl FnOnce(&mut TaskBuilder) -> T) -> T {
        let task = {
            let mut tasks = self.tasks.lock();
            let new = || Arc::new(Mutex::new(TaskBuilder::new(key.clone())));
            tasks
                .get(key)
                .cloned()
                .unwrap_or_else(|| tasks.entry(key.clone()).or_insert_with(new).clone())
        };
        change(&mut task.lock())
    }

    pub fn warn(&self, kind: WarningKind, subject: String) {
        self.warnings.lock().add(kind, [subject]);
    }

    pub fn warn_of_conflict(&self, task: &TaskKey) {
        self.warn(WarningKind::ResultsDisagree, task.name.clone());
    }

    pub fn add_coverage(&self, coverage: Coverage) {
        self.coverage.lock().add(coverage);
    }

    pub fn add_companion(&self, file: &str, number: usize, companion: CompanionFile) {
        self.companions.lock().insert((file.to_owned(), number), companion);
    }

    /// Shards bring their scopes along, and need no `tree`.
    pub fn finish(
        self,
        criteria: &CompiledCriteria,
        tree: Option<&SourceTree>,
        known: &KnownScopes<'_>,
    ) -> Run {
        let shared = std::mem::take(&mut *self.tasks.lock());
        let tasks = shared.into_values().map(|task| std::mem::take(&mut *task.lock()));
        let mut tasks = join_unspecified(tasks);
        for task in &mut tasks {
            task.key.variant = options::public_variant(&task.key.variant);
        }
        let companions = std::mem::take(&mut *self.companions.lock());
        companions::attach(companions, &mut tasks)
            .into_iter()
            .for_each(|file| self.warn(WarningKind::StrayCoverage, file));
        if let Some(tree) = tree {
            tasks = residual::join(tasks, tree);
        }
        let tasks = tasks.into_par_iter().map(|task| task.finish(criteria, tree, known, &self));
        Run {
            criteria: criteria.by_property.clone(),
            tasks: tasks.collect(),
            coverage: self.coverage.into_inner(),
            warnings: self.warnings.into_inner(),
            ..Run::default()
        }
    }
}

/// A witness that names no specification belongs to its program's task, if there is just one.
/// `tasks` are sorted, so such a witness's task comes last of those with its name.
fn join_unspecified(tasks: impl Iterator<Item = TaskBuilder>) -> Vec<TaskBuilder> {
    let mut joined: Vec<TaskBuilder> = Vec::new();
    for task in tasks {
        let namesakes = joined.iter().rev().take_while(|other| other.key.name == task.key.name);
        let has_one_namesake = namesakes.take(2).count() == 1;
        let is_unspecified = task.key.property == Property::Unknown && task.benchmark.is_none();
        match joined.last_mut() {
            Some(host)
                if is_unspecified && has_one_namesake && host.key.variant == task.key.variant =>
            {
                host.absorb_unspecified(task);
            }
            _ => joined.push(task),
        }
    }
    joined
}
