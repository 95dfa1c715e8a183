//! `proofwatch mutate`: puts small faults into reached statements, and asks the proofs about each.

mod copy;
mod faults;
mod plan;

use std::collections::{BTreeMap, BTreeSet};
use std::path::PathBuf;
use std::sync::OnceLock;
use std::time::{Duration, Instant};

use anyhow::{Result, anyhow};
use parking_lot::Mutex;

use self::copy::{Answer, Attempt, CheckoutCopy};
use self::plan::{Candidate, PassingProof};
pub use self::plan::{Selection, candidates};
use crate::gather::ReadOptions;
use crate::model::code::Place;
use crate::model::digest::sha256;
use crate::model::mutant::{Mutant, MutantOutcome};
use crate::output::{json, write_atomically};
use crate::process::interrupt::{self, Deferral};
use crate::store::Convert;
use crate::store::mutants::{self, Mutants};

/// A mutant's proof may take this long, or a multiple of the unchanged proof's time if that is
/// longer.
const MIN_TIME: Duration = Duration::from_secs(30);
const TIME_FACTOR: u32 = 5;

pub struct MutateOptions {
    pub results: PathBuf,
    pub command: Vec<String>,
    pub jobs: usize,
    pub budget: Duration,
    /// For one proof of one mutant, in place of a time that follows the unchanged proof's.
    pub timeout: Option<Duration>,
}

/// What became of one candidate.
pub enum Trial {
    Done(Mutant),
    /// The compiled programs are the same with it, so it is no fault.
    Equivalent,
    /// The budget ran out, or we were interrupted.
    NotFinished,
}

struct Session<'a> {
    options: &'a MutateOptions,
    deadline: Instant,
    /// How each proof did in an unchanged copy, by its task. It has no attempt if time ran out.
    unchanged: BTreeMap<&'a str, OnceLock<Result<Option<Attempt>, String>>>,
}

/// Tries the `candidates` in their order, and tells `report` of each. The outcome so far is always
/// in the results folder.
pub fn mutate(
    candidates: &[Candidate],
    options: &MutateOptions,
    reading: &ReadOptions,
    report: impl Fn(&Trial) + Sync,
) -> Result<Vec<Mutant>> {
    let _removes_copies_first = Deferral::new();
    let proofs = || candidates.iter().flat_map(|candidate| &candidate.proofs);
    let unchanged = proofs().map(|proof| (proof.task.as_str(), OnceLock::new())).collect();
    let session = Session { options, deadline: Instant::now() + options.budget, unchanged };
    let files: BTreeSet<&String> = proofs().flat_map(|proof| &proof.files).collect();
    let hashed = |file: &String| Some((file.clone(), sha256(&reading.tree.read(file)?)));
    let sources: BTreeMap<String, String> = files.into_iter().filter_map(hashed).collect();
    let save = |done: &[Mutant]| {
        let mutants = done.iter().map(Convert::convert).collect();
        let stored = Mutants { version: mutants::VERSION, sources: sources.clone(), mutants };
        write_atomically(&options.results.join(mutants::FILE_NAME), &json::pretty(&stored)?)
    };
    save(&[])?;
    let (pending, done) = (Mutex::new(candidates.iter()), Mutex::new(Vec::new()));
    let work = || {
        let copy = CheckoutCopy::new(options, reading)?;
        let stop_other_workers = |_: &_| *pending.lock() = [].iter();
        // The lock must be given back before the work starts.
        let next = || pending.lock().next();
        while let Some(candidate) = next() {
            let trial = session.try_out(candidate, &copy).inspect_err(stop_other_workers)?;
            report(&trial);
            if let Trial::Done(mutant) = trial {
                let mut done = done.lock();
                done.push(mutant);
                done.sort();
                save(&done)?;
            }
        }
        anyhow::Ok(())
    };
    std::thread::scope(|scope| {
        let workers: Vec<_> =
            (0..options.jobs.min(candidates.len())).map(|_| scope.spawn(work)).collect();
        workers.into_iter().try_for_each(|worker| worker.join().expect("a worker does not panic"))
    })?;
    Ok(done.into_inner())
}

impl Session<'_> {
    fn try_out(&self, candidate: &Candidate, copy: &CheckoutCopy<'_>) -> Result<Trial> {
        let faulty = candidate.fault.applied_to(&candidate.source);
        let (original, replacement) = candidate.fault.shown(&candidate.source);
        let mut mutant = Mutant {
            place: Place::new(&candidate.file, candidate.fault.line),
            original,
            replacement,
            outcome: MutantOutcome::Missed,
            tasks: Vec::new(),
            reason: None,
        };
        for proof in &candidate.proofs {
            let Some(unchanged) = self.unchanged(proof, copy)? else {
                return Ok(Trial::NotFinished);
            };
            let time = self.options.timeout.unwrap_or(MIN_TIME.max(unchanged.time * TIME_FACTOR));
            copy.write(&candidate.file, &faulty)?;
            let attempt = self.attempt(proof, copy, time);
            copy.write(&candidate.file, &candidate.source)?;
            let Some(attempt) = attempt? else { return Ok(Trial::NotFinished) };
            let has_fault = attempt.sources.get(&candidate.file) == Some(&sha256(&faulty));
            let reason = match attempt.answer {
                Answer::NoVerdict(status) => Some(status),
                // A build may have the path of the real checkout written down.
                _ if !has_fault => Some("the build did not compile the changed file".to_owned()),
                Answer::Fails => {
                    let tasks = vec![proof.task.clone()];
                    return Ok(Trial::Done(Mutant {
                        outcome: MutantOutcome::Caught,
                        tasks,
                        reason: None,
                        ..mutant
                    }));
                }
                Answer::Passes
                    if !attempt.programs.is_empty() && attempt.programs == unchanged.programs =>
                {
                    continue;
                }
                Answer::Passes => None,
            };
            mutant.tasks.push(proof.task.clone());
            if reason.is_some() {
                (mutant.outcome, mutant.reason) =
                    (MutantOutcome::Undecided, mutant.reason.or(reason));
            }
        }
        Ok(if mutant.tasks.is_empty() { Trial::Equivalent } else { Trial::Done(mutant) })
    }

    /// Makes sure, once, that `proof` passes in a copy without a fault.
    fn unchanged(&self, proof: &PassingProof, copy: &CheckoutCopy<'_>) -> Result<Option<&Attempt>> {
        let verify = || {
            let attempt = self
                .attempt(proof, copy, self.options.budget)
                .map_err(|error| format!("{error:#}"))?;
            let outcome = match attempt.as_ref().map(|attempt| &attempt.answer) {
                None | Some(Answer::Passes) => return Ok(attempt),
                Some(Answer::Fails) => "a check fails",
                Some(Answer::NoVerdict(status)) => status,
            };
            Err(format!(
                "{} does not pass in an unchanged copy of the checkout ({outcome}); give the command that runs it, with {{task}} or {{name}} where the proof's name goes. Its output ends with:\n{}",
                proof.task,
                copy.log()
            ))
        };
        let known = self.unchanged[proof.task.as_str()].get_or_init(verify);
        known.as_ref().map(Option::as_ref).map_err(|error| anyhow!(error.clone()))
    }

    /// `None` if the budget or an interrupt cut it short.
    fn attempt(
        &self,
        proof: &PassingProof,
        copy: &CheckoutCopy<'_>,
        time: Duration,
    ) -> Result<Option<Attempt>> {
        let is_over = || interrupt::is_pending() || Instant::now() >= self.deadline;
        if is_over() {
            return Ok(None);
        }
        let attempt =
            copy.attempt(proof, time.min(self.deadline.saturating_duration_since(Instant::now())));
        if is_over() { Ok(None) } else { attempt.map(Some) }
    }
}
