//! The stages of a check, in order.

pub mod html;
pub mod replay;
pub mod validate;

use std::path::PathBuf;
use std::time::Duration;

use anyhow::Result;
use jiff::civil::Date;
use tempfile::TempDir;

use self::replay::ReplayOptions;
use self::validate::{ValidateOptions, Validator};
use crate::compare::marks::Marks;
use crate::compare::{self, FailOn, Omissions, Policy};
use crate::gather::{self, ReadOptions};
use crate::model::diff::Diff;
use crate::model::gate::GateSettings;
use crate::model::mark::Mark;
use crate::model::run::{Run, TaskResult};
use crate::output::{Outputs, Presentation, Report, console};
use crate::source::SourceTree;

/// How a run is compared and reported.
pub struct CompareOptions {
    pub baseline: Option<Diff>,
    pub marks: Vec<Mark>,
    pub today: Date,
    pub commit: Option<String>,
    pub branch: Option<String>,
    pub omissions: Omissions,
    pub base: Option<Base>,
    pub fail_on: Vec<FailOn>,
    pub gate: GateSettings,
    pub presentation: Presentation,
    pub out: PathBuf,
    pub writes_html: bool,
}

/// The sources that a change starts from.
pub struct Base {
    pub tree: SourceTree,
    /// If they were written out for this run, they are deleted with this.
    pub _folder: Option<TempDir>,
}

/// A run whose outputs are written.
pub struct Checked {
    pub report: Report,
    pub for_terminal: String,
}

/// With `replay`, new findings are run as tests for as long as it says.
pub fn check(
    results: &[PathBuf],
    reading: &ReadOptions,
    options: CompareOptions,
    replay: Option<(ReplayOptions, Duration)>,
    validate: Option<ValidateOptions>,
) -> Result<Checked> {
    // Where no proof is affected, nothing runs, and nothing makes the results' folder.
    let may_be_empty = options.omissions == Omissions::Partial && options.baseline.is_some();
    let results: Vec<PathBuf> =
        results.iter().filter(|path| !may_be_empty || path.exists()).cloned().collect();
    let results = &results[..];
    // A run may have gigabytes of traces, so each is read, located and grouped before the next.
    let read = if may_be_empty { gather::from_results_if_any } else { gather::from_results };
    let run = read(results, &options.out, reading, options.baseline.as_ref())?;
    let mut diff = compare(run, &options, reading);
    if let Some(validate) = &validate {
        // Only a comparison tells what is new, and a refuted proof then changes the comparison.
        let mut run = Validator { reading, options: validate }.new_results(diff).into_run();
        run.tasks.iter_mut().for_each(TaskResult::drop_refuted_proof);
        diff = compare(run, &options, reading);
    }
    let diff = match replay {
        Some((replay, budget)) => replay::new_findings(diff, &replay, budget, reading)?,
        None => diff,
    };
    render(diff, options, results, reading)
}

/// The comparison alone, without marks and without outputs.
#[cfg(unix)]
pub fn compare_only(
    results: &std::path::Path,
    baseline: Option<&Diff>,
    reading: &ReadOptions,
) -> Result<Diff> {
    let run =
        gather::from_results(&[results.to_owned()], std::path::Path::new(""), reading, baseline)?;
    let policy = Policy {
        omissions: Omissions::Unexpected,
        marks: Marks { all: &[], today: Date::default() },
        gate: &GateSettings::default(),
        tree: &reading.tree,
        base: None,
    };
    Ok(compare::compare(run, baseline, &policy))
}

pub fn merge(
    shards: &[PathBuf],
    expected: Option<usize>,
    reading: &ReadOptions,
    options: CompareOptions,
) -> Result<Checked> {
    let run = gather::from_shards(shards, &options.out, expected, options.commit.as_deref())?;
    let diff = compare(run, &options, reading);
    render(diff, options, &[], reading)
}

fn compare(run: Run, options: &CompareOptions, reading: &ReadOptions) -> Diff {
    let commit = options.commit.clone().or(run.commit);
    let branch = options.branch.clone().or(run.branch);
    let policy = Policy {
        omissions: options.omissions,
        marks: Marks { all: &options.marks, today: options.today },
        gate: &options.gate,
        tree: &reading.tree,
        base: options.base.as_ref().map(|base| &base.tree),
    };
    compare::compare(Run { commit, branch, ..run }, options.baseline.as_ref(), &policy)
}

/// Writes every output. The HTML page reads whole traces from `results` again.
fn render(
    diff: Diff,
    options: CompareOptions,
    results: &[PathBuf],
    reading: &ReadOptions,
) -> Result<Checked> {
    let failures = compare::failures(&diff, &options.fail_on);
    let report =
        Report { diff, baseline: options.baseline, failures, presentation: options.presentation };
    let outputs = Outputs::new(&report);
    let page = || html::report(&outputs, results, &options.out, reading);
    outputs.write(options.writes_html.then(page).transpose()?, &options.out)?;
    let for_terminal = console::report(&outputs, &options.out);
    Ok(Checked { report, for_terminal })
}
