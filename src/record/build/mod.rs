//! `run` without `--task`: every proof that a command runs becomes a task.

mod binaries;
mod call;
mod naming;
mod proofs;
mod session;
mod stand_in;
mod tee;

use std::fs;
use std::io::IsTerminal;
use std::path::Path;

use anyhow::Result;
use jiff::SignedDuration;
use rayon::prelude::*;
use walkdir::WalkDir;

use self::binaries::Binaries;
use self::call::Kind;
use self::proofs::RecordedProof;
pub use self::session::Session;
pub use self::stand_in::stand_in;
use self::tee::Tee;
use super::checkout::{Checkout, sha256_of_file};
use super::folder::{TaskFolder, read_record};
use super::{OUTPUT_LOG, RecordOptions, inputs, note_end, start, without_variables};
use crate::process::interrupt::Deferral;
use crate::process::{End, Isolation};
use crate::source::SourceTree;
use crate::store::record::{self, Ending, Record};

/// The task of a failure that belongs to no one proof.
const BUILD_TASK: &str = "build";

pub struct RecordedBuild {
    pub end: End,
    /// Each task that it left, by name.
    pub tasks: Vec<(String, Record)>,
    /// How many tasks of earlier runs still stand, and how many were outdated and are gone.
    pub kept: usize,
    pub forgotten: usize,
}

/// Runs `words`, which are not empty, with our own streams and in our own process group.
pub fn record_build(words: &[String], options: &RecordOptions) -> Result<RecordedBuild> {
    let _saves_first = Deferral::new();
    let checkout = Checkout::open(&options.root)?;
    let session = Session::begin(options, options.timeout)?;
    let mut own = Record::starting(checkout.step(without_variables(words)));
    let mut command = session.command(words)?;
    // A build shows colours and progress only on a terminal, where its log is seen anyway.
    let log = session.join(OUTPUT_LOG);
    let tee = (!std::io::stdout().is_terminal())
        .then(|| Tee::attach(&mut command, &log, &log))
        .transpose()?;
    let finished = start(&mut command, Isolation::None, None)?;
    tee.map(|tee| tee.finish(command)).transpose()?;
    note_end(&mut own, &finished);

    let (unnamed, calls): (Vec<_>, _) = session
        .calls()?
        .into_iter()
        .partition(|call| call.kind == Kind::FailedStep && call.name.is_none());
    let mut proofs = proofs::of_calls(calls);
    let has_failed = own.ending != Ending::Exited(0);
    if has_failed {
        proofs.extend(
            unnamed.into_iter().last().map(|call| RecordedProof::of_failed_step(BUILD_TASK, call)),
        );
    }
    let (kept, forgotten) = forget_outdated(&own, &proofs, &checkout, &options.results)?;
    let mut tasks = save(&proofs, options)?;
    if has_failed && tasks.iter().all(|(_, record)| record.ending == Ending::Exited(0)) {
        let folder = TaskFolder::take(&options.results.join(BUILD_TASK))?;
        if log.is_file() {
            fs::rename(&log, folder.join(record::BUILD_LOG))?;
        }
        own.is_from_build = true;
        folder.save(&mut own)?;
        tasks.push((BUILD_TASK.to_owned(), own));
    }
    Binaries::of(&options.results).prune();
    Ok(RecordedBuild { end: finished.end, tasks, kept, forgotten })
}

/// Our own runs of the verifier need as much memory as the build's, so no more run at a time.
fn save(proofs: &[RecordedProof], options: &RecordOptions) -> Result<Vec<(String, Record)>> {
    let tree = SourceTree::open(&options.root)?;
    let save = |proof: &RecordedProof| {
        let folder = TaskFolder::take(&options.results.join(&proof.name))?;
        let mut record = Record { is_from_build: true, ..proof.record() };
        inputs::add_originals(&mut record.inputs, &tree);
        folder.save(&mut record)?;
        let saved = proof.save_into(&folder, options);
        folder.save(&mut record)?;
        saved.map(|()| (proof.name.clone(), record))
    };
    let pool = rayon::ThreadPoolBuilder::new().num_threads(most_at_a_time(proofs)).build()?;
    // One folder that cannot be written must not cost the other tasks their results.
    let saved: Vec<Result<_>> =
        pool.install(|| proofs.par_iter().with_max_len(1).map(save).collect());
    saved.into_iter().collect()
}

fn most_at_a_time(proofs: &[RecordedProof]) -> usize {
    let span = |record: &Record| {
        let start = record.started?;
        Some([(start, 1), (start + SignedDuration::from_secs_f64(record.wall_seconds), -1)])
    };
    let mut events: Vec<_> =
        proofs.iter().flat_map(RecordedProof::records).filter_map(span).flatten().collect();
    events.sort();
    let running = events.iter().scan(0_isize, |running, (_, change)| {
        *running += change;
        Some(*running)
    });
    running.max().unwrap_or(1).max(1).unsigned_abs()
}

/// Several commands may share a results folder, and make skips the proofs that are up to date. So
/// the tasks of earlier builds stay, unless they are outdated. Gives how many stay and how many go.
fn forget_outdated(
    own: &Record,
    proofs: &[RecordedProof],
    checkout: &Checkout,
    results: &Path,
) -> Result<(usize, usize)> {
    let (mut kept, mut forgotten) = (0, 0);
    let walk = WalkDir::new(results)
        .into_iter()
        .filter_entry(|entry| entry.file_name() != record::WORK_FOLDER);
    let files: Vec<_> =
        walk.flatten().filter(|entry| entry.file_name() == record::FILE_NAME).collect();
    for folder in files.iter().filter_map(|file| file.path().parent()) {
        let Some(record) = read_record(folder).filter(|record| record.is_from_build) else {
            continue;
        };
        let is_replaced = proofs.iter().any(|proof| results.join(&proof.name) == folder);
        let is_deleted =
            record.harness.as_ref().is_some_and(|file| !checkout.path_of(file).exists());
        if is_replaced {
            continue;
        }
        if record.step == own.step || is_deleted || has_changed(&record, checkout) {
            TaskFolder::take(folder)?.forget()?;
            forgotten += 1;
        } else {
            kept += 1;
        }
    }
    Ok((kept, forgotten))
}

/// A file that is gone may have been generated, so only other content counts.
fn has_changed(record: &Record, checkout: &Checkout) -> bool {
    let mut sources = record.inputs.sources.iter();
    sources
        .any(|(name, hash)| sha256_of_file(checkout.path_of(name)).is_some_and(|now| now != *hash))
}

/// Adds what went into the goto binaries of the record's command, if a run saw them being built.
pub fn add_known_builds(record: &mut Record, results: &Path) {
    record.inputs = Binaries::of(results).inputs_of(&record.step.command).unwrap_or_default();
}

/// Completes the task of a script that ran in `session`, and whose own record is `script`.
///
/// If it ran one proof, that is the task, whatever the script did with its output. Otherwise its
/// output is the result, of all the files that its proofs took in.
pub fn complete_task(
    session: &Session,
    mut script: Record,
    folder: &TaskFolder,
    options: &RecordOptions,
) -> Result<Record> {
    let proofs = proofs::of_calls(session.calls()?);
    match &proofs[..] {
        [proof] if !proof.is_failed_step() => {
            fs::rename(folder.join(OUTPUT_LOG), folder.join(record::BUILD_LOG))?;
            proof.save_into(folder, options)?;
            let mut record = proof.record();
            // The script may have been stopped, or have failed at something else.
            if record.ending == Ending::Exited(0) || script.ending == Ending::TimedOut {
                record.ending = script.ending;
            }
            Ok(record)
        }
        _ => {
            for record in proofs.iter().flat_map(RecordedProof::records) {
                inputs::merge(&mut script.inputs, record.inputs.clone());
                script.inputs.build.push(record.step.clone());
                script.error = script.error.take().or(record.error.clone());
                script.log_tail = script.log_tail.take().or(record.log_tail.clone());
            }
            Ok(script)
        }
    }
}
