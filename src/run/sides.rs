//! Files that speak of a task without giving its verdict, and which task each belongs to.

use std::collections::BTreeMap;

use super::task_builder::TaskBuilder;
use crate::model::output::SideOutput;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::TaskKey;

/// Words in the names of such files that are no part of their task's name.
const SIDE_WORDS: [&str; 5] = ["coverage", "cover", "cov", "err-log", "stderr"];

pub struct Side {
    pub task: String,
    pub in_sources: bool,
    pub output: SideOutput,
}

/// The name that the result beside `file` would have: `parse.json` for `parse.coverage.json`.
pub fn result_name(file: &str) -> String {
    let file = paths::uncompressed(file);
    let stem = paths::stem(file);
    let ends_name = |rest: &&str| rest.is_empty() || rest.ends_with(['.', '-', '_']);
    let rest = SIDE_WORDS.iter().find_map(|word| stem.strip_suffix(word).filter(ends_name));
    let stem = rest.map_or(stem, |rest| rest.trim_end_matches(['.', '-', '_']));
    paths::join(paths::folder(file), &format!("{stem}.result.json"))
}

/// Gives each side to its tasks, and returns the files of those that have none but should.
pub fn attach(sides: BTreeMap<(String, usize), Side>, tasks: &mut Vec<TaskBuilder>) -> Vec<String> {
    let mut by_last_name: BTreeMap<String, Vec<usize>> = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        by_last_name.entry(paths::file_name(&task.key.name).to_owned()).or_default().push(index);
    }
    let mut strays = Vec::new();
    for ((file, _), side) in sides {
        let namesakes = by_last_name.entry(paths::file_name(&side.task).to_owned()).or_default();
        let mut owners = namesakes.clone();
        // A record names its result by a path of the machine that ran it.
        if owners.len() > 1 || side.output.result_file.is_none() {
            owners.retain(|index| tasks[*index].key.name == side.task);
        }
        if owners.is_empty() && side.output.failure.is_some() {
            let key =
                TaskKey { name: side.task, property: Property::CbmcChecks, variant: String::new() };
            namesakes.push(tasks.len());
            owners.push(tasks.len());
            let mut task = TaskBuilder::new(key);
            task.in_sources = side.in_sources;
            tasks.push(task);
        } else if owners.is_empty() && side.output.premises.has_coverage {
            strays.push(file);
        }
        owners.into_iter().for_each(|index| tasks[index].add_side(&side.output));
    }
    tasks.sort_by(|a, b| a.key.cmp(&b.key));
    strays
}
