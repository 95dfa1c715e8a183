//! Reads all inputs in parallel. Each trace is located and grouped as soon as it is read, so memory
//! follows the findings and not the input.

use std::collections::{BTreeMap, BTreeSet};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::{Result, ensure};
use indicatif::{ProgressBar, ProgressStyle};
use parking_lot::Mutex;
use rayon::prelude::*;

use super::ReadOptions;
use super::benchexec::{BenchExecRuns, FileKind};
use super::builder::RunBuilder;
use super::intake::Intake;
use super::validations::Validations;
use crate::model::diff::Diff;
use crate::model::mutant::{self, Mutant};
use crate::model::names::Names;
use crate::model::run::{Problem, Run};
use crate::model::text::decode;
use crate::model::warning::WarningKind;
use crate::read::{self, Benchmark, Document, Entry, InputFile};
use crate::source::scope::KnownScopes;

/// Fewer files than this are read too quickly for a progress bar to help.
const MANY_FILES: usize = 1000;

struct Collector<'a> {
    options: &'a ReadOptions,
    builder: &'a RunBuilder,
    intake: Intake<'a>,
    progress: ProgressBar,
    benchmarks: Mutex<BTreeMap<String, Benchmark>>,
    mutants: Mutex<Vec<Mutant>>,
    problems: Mutex<BTreeSet<Problem>>,
    unrelated: AtomicUsize,
}

/// What a file holds that BenchExec keeps beside its results.
#[derive(Clone, Copy, Default)]
struct Attachments {
    has_logs: bool,
    has_outputs: bool,
}

/// The run whose files are under `results`. The folder `out` is ours, and is passed over.
pub fn from_results(
    results: &[PathBuf],
    out: &Path,
    options: &ReadOptions,
    baseline: Option<&Diff>,
) -> Result<Run> {
    let (run, files) = read_files(results, out, options, baseline)?;
    let missing = if files > run.unrelated_files {
        "no verdict or witness, only coverage or results without runs,"
    } else {
        "no verifier output"
    };
    ensure!(
        !run.tasks.is_empty() || !run.problems.is_empty(),
        "found {missing} in {} ({} other files); check that the verifier ran, and that it writes there",
        results.iter().map(|path| path.display().to_string()).collect::<Vec<_>>().join(", "),
        run.unrelated_files,
    );
    Ok(run)
}

/// Like `from_results`, for a partial run, which may have had nothing to verify.
pub fn from_results_if_any(
    results: &[PathBuf],
    out: &Path,
    options: &ReadOptions,
    baseline: Option<&Diff>,
) -> Result<Run> {
    Ok(read_files(results, out, options, baseline)?.0)
}

/// Gives the run, and the number of files that were found.
fn read_files(
    results: &[PathBuf],
    out: &Path,
    options: &ReadOptions,
    baseline: Option<&Diff>,
) -> Result<(Run, usize)> {
    let (files, problems) = read::discover(results, Some(out))?;
    let builder = RunBuilder::default();
    let collector = Collector {
        options,
        builder: &builder,
        intake: Intake::new(options, &builder, results),
        progress: progress_bar(files.len()),
        benchmarks: Mutex::default(),
        mutants: Mutex::default(),
        problems: Mutex::new(problems.into_iter().collect()),
        unrelated: AtomicUsize::new(0),
    };
    let validations = collector.read_all(&files);
    let problems = collector.problems.into_inner().into_iter().collect();
    let unrelated_files = collector.unrelated.into_inner();
    let mutants = mutant::joined(collector.mutants.into_inner());
    let mut run = Run {
        mutants,
        problems,
        unrelated_files,
        ..builder.finish(&options.criteria, Some(&options.tree), &KnownScopes::of(baseline))
    };
    run.tasks.iter_mut().for_each(|task| validations.attach(task));
    Ok((Run { names: names(&run, options), ..run }, files.len()))
}

fn names(run: &Run, options: &ReadOptions) -> BTreeMap<String, Names> {
    let sources: BTreeSet<&String> = run.tasks.iter().flat_map(|task| &task.sources).collect();
    let names_in = |path: &String| Some((path.clone(), options.tree.file(path)?.names()));
    sources.into_par_iter().filter_map(names_in).collect()
}

impl Collector<'_> {
    /// BenchExec's results tell which task a log belongs to, and a log may tell where a trace ends.
    /// So they are read in this order.
    fn read_all(&self, files: &[InputFile]) -> Validations {
        let attachments: Vec<_> =
            files.par_iter().map(|file| self.read_independent(file)).collect();
        let benchmarks = std::mem::take(&mut *self.benchmarks.lock());
        let runs = BenchExecRuns::register(benchmarks, self.options, self.builder);
        let files = || files.par_iter().zip(&attachments);
        files().filter(|(_, held)| held.has_logs).for_each(|(file, held)| {
            self.each_entry(file, |entry| self.read_log(entry, &runs));
            self.progress.inc(u64::from(!held.has_outputs));
        });
        files().filter(|(_, held)| held.has_outputs).for_each(|(file, _)| {
            self.each_entry(file, |entry| match FileKind::of(entry.name()) {
                FileKind::Output => self.read_document(entry, Some(&runs)),
                FileKind::Independent | FileKind::Log => Ok(()),
            });
            self.progress.inc(1);
        });
        self.progress.finish_and_clear();
        runs.validations
    }

    /// Reads what needs no BenchExec results, and tells what else the file holds.
    fn read_independent(&self, file: &InputFile) -> Attachments {
        let mut held = Attachments::default();
        match FileKind::of(&file.name) {
            FileKind::Output => held.has_outputs = true,
            // Old versions of BenchExec keep the outputs among the logs.
            FileKind::Log => held = Attachments { has_logs: true, has_outputs: true },
            FileKind::Independent => self.each_entry(file, |entry| {
                match FileKind::of(entry.name()) {
                    FileKind::Independent => self.read_document(entry, None)?,
                    FileKind::Output => held.has_outputs = true,
                    FileKind::Log => held.has_logs = true,
                }
                Ok(())
            }),
        }
        self.progress.inc(u64::from(!held.has_logs && !held.has_outputs));
        held
    }

    fn read_log(&self, entry: Entry<'_>, runs: &BenchExecRuns) -> Result<()> {
        let name = entry.name();
        if FileKind::of(name) != FileKind::Log {
            return Ok(());
        }
        if let Some(task) = runs.task_of_log(name) {
            let bytes = entry.bytes_if(|_| true)?.unwrap_or_default();
            self.intake.add_log(name, task, &decode(&bytes));
        } else if !runs.has_log(name) && !name.ends_with(".log") {
            self.read_document(entry, Some(runs))?;
        } else if !runs.has_log(name) {
            self.unrelated.fetch_add(1, Ordering::Relaxed);
        }
        Ok(())
    }

    fn read_document(&self, entry: Entry<'_>, runs: Option<&BenchExecRuns>) -> Result<()> {
        let name = entry.name();
        read::read(entry, &self.options.tree, &self.options.limits, |document| {
            match document {
                Document::Outputs(outputs) => self.intake.add_outputs(name, outputs, runs),
                Document::Companions(companions) => self.intake.add_companions(name, companions),
                Document::Conditions(automaton) => {
                    self.intake.add_conditions(name, &automaton, runs);
                }
                Document::Coverage(records) => self.intake.add_coverage(name, &records, runs),
                Document::Mutants(Some(mutants)) => self.mutants.lock().extend(mutants),
                Document::Mutants(None) => {
                    self.builder.warn(WarningKind::OutdatedMutants, name.to_owned());
                }
                Document::Benchmark(benchmark) if runs.is_none() => {
                    self.benchmarks.lock().insert(name.to_owned(), benchmark);
                }
                Document::Benchmark(_) | Document::Unrelated => {
                    self.unrelated.fetch_add(1, Ordering::Relaxed);
                }
            }
            Ok(())
        })
    }

    /// One unreadable file does not stop the run.
    fn each_entry(&self, file: &InputFile, mut read: impl FnMut(Entry<'_>) -> Result<()>) {
        let report = |path: &str, result: Result<()>| {
            if let Err(error) = result {
                let problem = Problem { path: path.to_owned(), message: format!("{error:#}") };
                self.problems.lock().insert(problem);
            }
        };
        let mut visit = |entry: Entry<'_>| report(entry.name(), read(entry));
        match file.for_each_entry(&self.options.limits, &mut visit) {
            // The verdicts are in the results, so the logs only add reasons.
            Err(_) if file.name.ends_with(".logfiles.zip") => {
                self.builder.warn(WarningKind::DamagedLogs, file.name.clone());
            }
            result => report(&file.name, result),
        }
    }
}

/// indicatif draws nothing unless standard error is a terminal.
fn progress_bar(files: usize) -> ProgressBar {
    let style = ProgressStyle::with_template("reading {wide_bar} {human_pos}/{human_len} files");
    match style {
        Ok(style) if files >= MANY_FILES => ProgressBar::new(files as u64).with_style(style),
        _ => ProgressBar::hidden(),
    }
}
