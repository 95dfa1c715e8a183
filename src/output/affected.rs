//! The affected tasks, as people, runners and CI matrices take them.

use std::collections::{BTreeMap, BTreeSet};

use serde::Serialize;

use super::text;
use crate::compare::affected::{AffectedTask, Selection};
use crate::model::command::Tool;
use crate::model::inventory::Affected;
use crate::model::paths;
use crate::source::SourceTree;

#[derive(Serialize)]
struct Matrix {
    include: Vec<Shard>,
}

#[derive(Serialize)]
struct Shard {
    shard: usize,
    shards: usize,
    tasks: Vec<String>,
    /// For `run-cbmc-proofs.py` or `cargo kani`.
    arguments: String,
    seconds: u64,
}

/// Finishes the sentence "It is affected because …".
pub fn reason(reason: &Affected, quote: impl Fn(&str) -> String) -> String {
    match reason {
        Affected::Function { name, file } => format!("{} changed in {}", quote(name), quote(file)),
        Affected::File { file } => format!("{} changed", quote(file)),
        Affected::FileAdded { file } => format!("{} is new", quote(file)),
        Affected::FileRemoved { file } => format!("{} is gone", quote(file)),
        Affected::Verifier { version } => format!("the verifier is now {}", quote(version)),
        Affected::NewProof => "it is new".to_owned(),
        Affected::Unknown => "no baseline says what it depends on".to_owned(),
        Affected::Already => "it had no current verdict before this change".to_owned(),
    }
}

pub fn lines(selection: &Selection, says_why: bool) -> String {
    let line = |task: &AffectedTask| {
        let name = text::one_line(&task.key.name);
        if says_why {
            format!("{name}\t{}\n", reason(&task.reason, text::one_line))
        } else {
            format!("{name}\n")
        }
    };
    selection.chosen.iter().map(line).collect()
}

/// What `run-cbmc-proofs.py` takes. Without arguments it would verify everything.
pub fn for_starter_kit(selection: &Selection, tree: &SourceTree) -> String {
    let tasks: Vec<&AffectedTask> = selection.chosen.iter().filter(|task| !is_kani(task)).collect();
    match (&tasks[..], selection.unaffected) {
        ([], 0) => String::new(),
        ([], _) => "--help".to_owned(),
        _ => kit_arguments(&tasks, tree),
    }
}

/// What `cargo kani` takes. Without arguments it would verify everything.
pub fn for_kani(selection: &Selection, tree: &SourceTree) -> String {
    let tasks: Vec<&AffectedTask> = selection.chosen.iter().filter(|task| is_kani(task)).collect();
    match (&tasks[..], selection.unaffected) {
        ([], 0) => String::new(),
        ([], _) => "--version".to_owned(),
        // An edit affects a whole crate, and may add harnesses that only the compiler sees.
        _ => {
            kani_arguments(&tasks, tasks.iter().all(|task| task.reason == Affected::Already), tree)
        }
    }
}

/// At most `count` shards that take about the same time.
pub fn matrix(
    selection: &Selection,
    count: usize,
    tree: &SourceTree,
) -> serde_json::Result<String> {
    let mut times: Vec<f64> = selection.chosen.iter().filter_map(|task| task.seconds).collect();
    times.sort_by(f64::total_cmp);
    let usual = times.get(times.len() / 2).copied().unwrap_or(1.0);
    // The tasks of one proof's folder can only run together.
    let mut units: BTreeMap<&str, (f64, Vec<&AffectedTask>)> = BTreeMap::new();
    for task in &selection.chosen {
        let name = if is_kani(task) { &task.key.name } else { kit_name(task, tree) };
        let (seconds, tasks) = units.entry(name).or_default();
        *seconds += task.seconds.unwrap_or(usual);
        tasks.push(task);
    }
    let mut units: Vec<(f64, Vec<&AffectedTask>)> = units.into_values().collect();
    units.sort_by(|(a, _), (b, _)| b.total_cmp(a));
    let mut shards: Vec<(f64, Vec<&AffectedTask>)> =
        vec![(0.0, Vec::new()); count.min(units.len())];
    for (seconds, tasks) in units {
        let least_loaded = shards
            .iter_mut()
            .min_by(|(a, some), (b, others)| a.total_cmp(b).then(some.len().cmp(&others.len())));
        if let Some((total, shard)) = least_loaded {
            *total += seconds;
            shard.extend(tasks);
        }
    }
    let shard = |(index, (seconds, tasks)): (usize, &(f64, Vec<&AffectedTask>))| Shard {
        shard: index + 1,
        shards: shards.len(),
        tasks: tasks.iter().map(|task| task.key.name.clone()).collect(),
        arguments: if tasks.iter().all(|task| is_kani(task)) {
            kani_arguments(tasks, true, tree)
        } else {
            kit_arguments(tasks, tree)
        },
        seconds: seconds.round() as u64,
    };
    serde_json::to_string(&Matrix { include: shards.iter().enumerate().map(shard).collect() })
}

fn is_kani(task: &AffectedTask) -> bool {
    task.key.is_of(Tool::Kani)
}

/// The starter kit knows a proof by the last name of its folder.
fn kit_name<'a>(task: &'a AffectedTask, tree: &SourceTree) -> &'a str {
    let name = task.key.name.split('@').next().unwrap_or_default();
    let folder = paths::folder(name);
    let is_in_kit_folder = tree.contains(&paths::join(folder, "cbmc-proof.txt"));
    paths::file_name(if is_in_kit_folder && !tree.is_proof_folder(name) { folder } else { name })
}

fn kit_arguments(tasks: &[&AffectedTask], tree: &SourceTree) -> String {
    let names: BTreeSet<&str> = tasks.iter().map(|task| kit_name(task, tree)).collect();
    if !names.iter().all(|name| is_plain(name)) {
        return String::new();
    }
    ["-p"].into_iter().chain(names).collect::<Vec<_>>().join(" ")
}

fn kani_arguments(tasks: &[&AffectedTask], names_harnesses: bool, tree: &SourceTree) -> String {
    let (mut packages, mut harnesses) = (BTreeSet::new(), BTreeSet::new());
    for task in tasks {
        let name = task.key.name.split(" (").next().unwrap_or_default();
        let in_crate = name.split_once("::").and_then(|(first, path)| {
            Some((tree.crates().all.iter().find(|known| known.name == first)?, path))
        });
        packages.insert(in_crate.map(|(known, _)| known.package.as_str()));
        harnesses.insert(in_crate.map_or(name, |(_, path)| path));
    }
    // Where a task's crate is unknown, the command's own choice of packages must hold.
    let packages: Vec<&str> = packages.into_iter().collect::<Option<_>>().unwrap_or_default();
    if !packages.iter().chain(&harnesses).all(|word| is_plain(word)) {
        return String::new();
    }
    let mut words: Vec<&str> = packages.into_iter().flat_map(|package| ["-p", package]).collect();
    if names_harnesses {
        words.push("--exact");
        words.extend(harnesses.into_iter().flat_map(|harness| ["--harness", harness]));
    }
    words.join(" ")
}

/// Whether a shell passes it on as it is. Otherwise no names are given, and everything runs.
fn is_plain(word: &str) -> bool {
    !word.starts_with('-')
        && word.chars().all(|sign| sign.is_alphanumeric() || "_-.:+".contains(sign))
}
