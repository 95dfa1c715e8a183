//! The record that `proofwatch run` leaves beside a result.

use std::sync::Arc;

use anyhow::{Context, Result, ensure};

use super::command;
use super::origin::Origin;
use crate::model::code::Place;
use crate::model::compiled::{Compiled, CompiledFunction, ProgramDigest};
use crate::model::digest::Hasher;
use crate::model::lines::Lines;
use crate::model::output::{Companion, Job};
use crate::model::paths;
use crate::model::task::Resources;
use crate::store::record::{Ending, Function, Record, VERSION};

pub fn read(text: &str, origin: Origin<'_>) -> Result<Companion> {
    let record: Record = serde_json::from_str(text)
        .context("the record is cut short or damaged; use `proofwatch run` again")?;
    ensure!(record.version <= VERSION, "the record is from a newer proofwatch; upgrade this one");
    let mut job = job_of(&record, origin);
    let locator = Locator::new(&record, origin);
    let mut inputs = Vec::new();
    for (name, hash) in &record.inputs.sources {
        let Some(file) = locator.find(name).and_then(|path| origin.tree.file(&path)) else {
            continue;
        };
        if !file.has_hash(hash) {
            job.failure = Some(format!("a result older than {}", file.path));
            job.is_stale = true;
        }
        // A record of `cargo kani` lists a whole workspace, and not what one harness uses.
        if !matches!(paths::file_name(name).rsplit('.').next(), Some("rs" | "toml")) {
            inputs.push(file.path.clone());
        }
    }
    let commands = record.steps().map(|step| (step.folder.as_str(), &step.command[..]));
    let mut companion = command::companion_of(commands, job, origin);
    companion.result_file = Some(paths::join(paths::folder(origin.name), "result.json"));
    companion.compiled = compiled(&record, &locator).map(Arc::new);
    companion.inputs.append(&mut inputs);
    Ok(companion)
}

fn job_of(record: &Record, origin: Origin<'_>) -> Job {
    let program = paths::file_name(record.step.command.first().map_or("", String::as_str));
    let (failure, exit_error) = match (record.ending, &record.error) {
        (Ending::Exited(0), _) => (None, None),
        (Ending::Exited(_), Some(error)) => (None, Some(format!("{program} fails at {error}"))),
        (Ending::Exited(code), None) => (None, Some(format!("error: {program} exits with {code}"))),
        (Ending::Killed, _) => (Some("killed".to_owned()), None),
        (Ending::TimedOut, _) => (Some("TIMEOUT".to_owned()), None),
    };
    Job {
        folder: Some(paths::folder(origin.name).to_owned()),
        resources: Resources {
            // The time of a child that was stopped with the verifier is not counted.
            cpu_seconds: failure.is_none().then_some(record.cpu_seconds),
            wall_seconds: Some(record.wall_seconds),
            memory_bytes: Some(record.memory_bytes),
            disk_bytes: None,
        },
        failure,
        exit_error,
        log_tail: record.log_tail.clone(),
        ..Job::default()
    }
}

fn compiled(record: &Record, locator: &Locator<'_>) -> Option<Compiled> {
    let function = |(name, function): (&String, &Function)| {
        let file = locator.find_original(function.file.as_ref()?)?;
        Some(CompiledFunction {
            name: name.clone(),
            place: Place { file, line: function.line },
            is_entry: function.is_entry,
            digest: (!function.digest.is_empty()).then(|| Hasher::of([function.digest.as_str()])),
        })
    };
    let file = |name: &String| {
        let dropped =
            record.inputs.dropped_lines.get(name).and_then(|lines| lines.parse::<Lines>().ok());
        Some((locator.find_original(name)?, dropped.unwrap_or_default()))
    };
    let files = record.inputs.sources.keys().filter_map(file);
    Some(Compiled {
        program: ProgramDigest {
            version: record.verifier_version.clone()?,
            digest: record.program_digest()?,
        },
        functions: record.functions.iter().filter_map(function).collect(),
        files: (!record.inputs.is_guessed).then(|| files.collect()),
    })
}

/// Finds the files of a record in the sources.
struct Locator<'a> {
    origin: Origin<'a>,
    /// The record's paths start at our source root. One that is not there is then gone, as a
    /// generated file may be, and no namesake stands in for it.
    shares_root: bool,
}

impl<'a> Locator<'a> {
    fn new(record: &Record, origin: Origin<'a>) -> Self {
        let mut names = record.inputs.sources.keys();
        Self {
            origin,
            shares_root: record.version > 1 && names.any(|name| origin.tree.contains(name)),
        }
    }

    /// A build may compile a copy of a source, to make its static functions visible.
    fn find_original(&self, name: &str) -> Option<String> {
        let file = self.find(name)?;
        Some(self.origin.tree.original_of(&file).unwrap_or(file))
    }

    fn find(&self, name: &str) -> Option<String> {
        if !self.shares_root {
            return self.origin.find(name);
        }
        let tree = self.origin.tree;
        if paths::is_absolute(name) {
            let folder = tree.relative(paths::folder(name))?;
            return Some(paths::join(&folder, paths::file_name(name)));
        }
        tree.contains(name).then(|| name.to_owned())
    }
}
