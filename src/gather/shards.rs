//! Joins the snapshots of shards into the run that a single check of everything would give.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use sha2::{Digest, Sha256};

use super::builder::RunBuilder;
use crate::locate::CompiledCriteria;
use crate::model::mutant;
use crate::model::run::{Problem, Run};
use crate::read::{self, InputFile};
use crate::source::scope::KnownScopes;
use crate::store::load_snapshot;

/// `arguments` are snapshots, or folders with snapshots somewhere in them.
pub fn from_shards(
    arguments: &[PathBuf],
    out: &Path,
    expected: Option<usize>,
    commit: Option<&str>,
) -> Result<Run> {
    let (mut files, mut problems) = read::discover(arguments, Some(out))?;
    files.retain(|file| arguments.contains(&file.path) || file.path.ends_with("snapshot.json"));
    let given =
        arguments.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", ");
    ensure!(
        !files.is_empty(),
        "found no snapshot.json in {given}; download the shards' artifacts there first"
    );
    let shards = load(&files, commit, &mut problems)?;
    if let Some(expected) = expected.filter(|expected| *expected != shards.len()) {
        let message = format!(
            "expected {expected} shards but found {}; run the missing jobs again, or correct --shards",
            shards.len()
        );
        problems.push(Problem { path: given, message });
    }
    let mut run = joined(shards)?;
    run.problems.append(&mut problems);
    run.problems.sort();
    Ok(run)
}

/// The distinct shards among `files`. Those that cannot be used go to `problems`.
fn load(
    files: &[InputFile],
    commit: Option<&str>,
    problems: &mut Vec<Problem>,
) -> Result<Vec<Run>> {
    let mut commit = commit.map(str::to_owned);
    let mut shards: Vec<Run> = Vec::new();
    let mut seen = BTreeSet::new();
    for file in files {
        match load_snapshot(&file.path).and_then(|diff| of_commit(diff.into_run(), &mut commit)) {
            // An artifact that was downloaded twice does not stand in for a missing one.
            Ok(_) if !seen.insert(Sha256::digest(std::fs::read(&file.path)?)) => {}
            Ok(shard) => {
                ensure!(
                    shards.first().is_none_or(|first| first.criteria == shard.criteria),
                    "{} was made with other criteria than the shards before it; give all shards one configuration",
                    file.name
                );
                shards.push(shard);
            }
            Err(error) => {
                problems.push(Problem { path: file.name.clone(), message: format!("{error:#}") });
            }
        }
    }
    Ok(shards)
}

/// An older commit's proof would pass for a fix. With no `commit` yet, the first shard sets it.
fn of_commit(shard: Run, commit: &mut Option<String>) -> Result<Run> {
    if let Some(own) = &shard.commit {
        let commit = commit.get_or_insert_with(|| own.clone());
        ensure!(
            own.starts_with(&*commit) || commit.starts_with(own),
            "it is of commit {own} and not {commit}; merge the shards of one run, and check out or pass its --commit"
        );
    }
    Ok(shard)
}

fn joined(mut shards: Vec<Run>) -> Result<Run> {
    let criteria = shards.first().map(|shard| shard.criteria.clone()).unwrap_or_default();
    let builder = RunBuilder::default();
    for result in shards.iter_mut().flat_map(|shard| shard.tasks.drain(..)) {
        builder.update(&result.key.clone(), |task| task.add_result(result));
    }
    let mut run = builder.finish(&CompiledCriteria::new(criteria)?, None, &KnownScopes::default());
    for mut shard in shards {
        run.commit = run.commit.or(shard.commit);
        run.branch = run.branch.or(shard.branch);
        run.names.append(&mut shard.names);
        run.coverage.add(shard.coverage);
        run.mutants.append(&mut shard.mutants);
        run.problems.append(&mut shard.problems);
        run.unrelated_files += shard.unrelated_files;
        run.warnings.append(shard.warnings.clone());
    }
    Ok(Run { mutants: mutant::joined(run.mutants), ..run })
}
