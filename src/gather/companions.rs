//! Files that speak of a task without giving its verdict, and which task each belongs to.

use std::collections::{BTreeMap, BTreeSet};

use super::task_builder::TaskBuilder;
use crate::model::command::Tool;
use crate::model::output::{Companion, Job};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::{CUT_SHORT, TaskKey};

/// Words in the names of such files that are no part of their task's name.
const COMPANION_WORDS: [&str; 5] = ["coverage", "cover", "cov", "err-log", "stderr"];

/// Coverage, standard error or the record of a job.
pub struct CompanionFile {
    /// The name that a result in its place would give its task.
    pub task: String,
    pub in_sources: bool,
    pub output: Companion,
}

/// The name that the result beside `file` would have: `parse.json` for `parse.coverage.json`.
pub fn result_name(file: &str) -> String {
    let file = paths::uncompressed(file);
    let stem = paths::stem(file);
    let ends_name = |rest: &&str| rest.is_empty() || rest.ends_with(['.', '-', '_']);
    let rest = COMPANION_WORDS.iter().find_map(|word| stem.strip_suffix(word).filter(ends_name));
    let stem = rest.map_or(stem, |rest| rest.trim_end_matches(['.', '-', '_']));
    paths::join(paths::folder(file), &format!("{stem}.result.json"))
}

/// Gives each companion to its tasks, and returns the files of those that have none but should.
pub fn attach(
    companions: BTreeMap<(String, usize), CompanionFile>,
    tasks: &mut Vec<TaskBuilder>,
) -> Vec<String> {
    let mut owners = Owners::new(companions.values(), tasks);
    let mut strays = Vec::new();
    // A job may have left nothing but its record, and its task must be there for the other
    // companions.
    let (jobs, others): (Vec<_>, Vec<_>) =
        companions.into_iter().partition(|(_, companion)| companion.output.job.is_some());
    for ((file, _), mut companion) in jobs.into_iter().chain(others) {
        let found = owners.of(&companion, tasks);
        if found.is_empty() && companion.output.premises.has_coverage {
            strays.push(file);
        }
        let job = companion.output.job.take();
        for index in &found {
            tasks[*index].outputs.scope.add_companion(&companion.output);
        }
        let Some(job) = job else { continue };
        if let Some(job) = give_job(job, &found, tasks) {
            owners.by_name.entry(companion.task.clone()).or_default().push(tasks.len());
            tasks.push(task_without_result(companion, job));
        }
    }
    tasks.sort_by(|a, b| a.key.cmp(&b.key));
    strays
}

/// Tells the `owners` how their job went. Gives the job back if it needs a task of its own, since
/// it went wrong and none of them shows that.
fn give_job(mut job: Job, owners: &[usize], tasks: &mut [TaskBuilder]) -> Option<Job> {
    let has_harnesses = owners.iter().any(|index| tasks[*index].key.is_of(Tool::Kani));
    if !has_harnesses {
        for index in owners {
            tasks[*index].outputs.verdicts.job = Some(job.clone());
        }
        // A helper that succeeds need not be a verifier.
        let is_missed = job.failure.is_some()
            || job.exit_error.is_some()
            || job.folder.is_some() && job.tool.is_some();
        return (owners.is_empty() && is_missed).then_some(job);
    }
    // A harness that Kani finished stands, whatever became of the others and of the whole job.
    let mut is_shown = job.is_stale;
    for index in owners {
        let task = &mut tasks[*index];
        let is_struck = job.is_stale || !task.has_verdict();
        is_shown |= is_struck || job.failure.is_none() && task.has_traces();
        let failure = if is_struck { job.failure.clone() } else { None };
        let (options, is_stale) = (job.options.clone(), job.is_stale);
        task.outputs.verdicts.job = Some(Job { options, failure, is_stale, ..Job::default() });
    }
    job.tool = Some(Tool::Kani);
    (!is_shown && (job.failure.is_some() || job.exit_error.is_some())).then_some(job)
}

fn task_without_result(companion: CompanionFile, mut job: Job) -> TaskBuilder {
    let property = job.tool.and_then(Tool::own_checks).unwrap_or(Property::CbmcChecks);
    job.failure = job.failure.take().or(job.exit_error.take()).or(Some(CUT_SHORT.to_owned()));
    let mut task =
        TaskBuilder::new(TaskKey { name: companion.task, property, variant: String::new() });
    task.in_sources = companion.in_sources;
    task.outputs.verdicts.job = Some(job);
    task
}

/// The indices of tasks, by what a companion may know them by.
#[derive(Default)]
struct Owners {
    by_name: BTreeMap<String, Vec<usize>>,
    by_last_name: BTreeMap<String, Vec<usize>>,
    /// The key is the nearest folder around a task's results that has a run's record.
    by_folder: BTreeMap<String, Vec<usize>>,
    /// How many of litani's jobs have each last name.
    jobs: BTreeMap<String, usize>,
}

impl Owners {
    fn new<'a>(companions: impl Iterator<Item = &'a CompanionFile>, tasks: &[TaskBuilder]) -> Self {
        let mut owners = Self::default();
        for companion in companions {
            match companion.output.job.as_ref().map(|job| &job.folder) {
                Some(Some(folder)) => drop(owners.by_folder.insert(folder.clone(), Vec::new())),
                Some(None) => {
                    *owners
                        .jobs
                        .entry(paths::file_name(&companion.task).to_owned())
                        .or_default() += 1;
                }
                None => {}
            }
        }
        for (index, task) in tasks.iter().enumerate() {
            let name = &task.key.name;
            owners.by_name.entry(name.clone()).or_default().push(index);
            owners.by_last_name.entry(paths::file_name(name).to_owned()).or_default().push(index);
            let recorded = |folder: &String| {
                let mut around = std::iter::successors(Some(folder.as_str()), |folder| {
                    (!folder.is_empty()).then(|| paths::folder(folder))
                });
                around.find(|folder| owners.by_folder.contains_key(*folder)).map(str::to_owned)
            };
            let folders: BTreeSet<String> =
                task.result_files.folders.iter().filter_map(recorded).collect();
            for folder in folders {
                owners.by_folder.entry(folder).or_default().push(index);
            }
        }
        owners
    }

    fn of(&self, companion: &CompanionFile, tasks: &[TaskBuilder]) -> Vec<usize> {
        let job = companion.output.job.as_ref();
        let in_folder = job.and_then(|job| self.by_folder.get(job.folder.as_ref()?));
        if let Some(found) =
            in_folder.filter(|found| !found.is_empty()).or(self.by_name.get(&companion.task))
        {
            return found.clone();
        }
        // litani names a result by a path of the machine that ran it, so only its end may fit.
        let last_name = paths::file_name(&companion.task);
        let is_only_job = job.is_some_and(|job| job.folder.is_none()) && self.jobs[last_name] == 1;
        match self.by_last_name.get(last_name).map(Vec::as_slice) {
            Some(&[index]) if is_only_job && !(companion.in_sources && tasks[index].in_sources) => {
                vec![index]
            }
            _ => Vec::new(),
        }
    }
}
