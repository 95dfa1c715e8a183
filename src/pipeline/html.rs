//! A snapshot keeps only excerpts, so the interactive report reads the witnesses again.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rayon::prelude::*;

use crate::gather::ReadOptions;
use crate::locate::{LocatedTrace, locate};
use crate::model::diff::{Diff, FindingChange, Presence, ProofChange, TaskChange};
use crate::model::finding::{Finding, TraceAddress};
use crate::model::output::VerifierOutput;
use crate::model::paths;
use crate::model::state::State;
use crate::model::task::{Proof, TaskKey, Verdict, Verifier, VerifierRun};
use crate::model::trace::MAX_SHOWN_STEPS;
use crate::output::Outputs;
use crate::output::html::{self, Details, PagePart};
use crate::read::{self, Document, InputFile};

/// Besides the representatives, this many traces can be opened: of one finding, and in all.
const MAX_OTHER_TRACES: usize = 9;
const MAX_ALL_OTHER_TRACES: usize = 200;

/// What a witness is read again for.
#[derive(Clone, Copy)]
enum Purpose<'a> {
    Trace(&'a TaskChange, &'a FindingChange, &'a TraceAddress),
    /// The number is the witness's position among those of the finding.
    OtherTrace(&'a TaskChange, &'a FindingChange, usize),
    /// The number is the task's position in the snapshot.
    Proof(&'a TaskChange, usize),
}

/// What each witness is read again for, by the witness's name.
type Wanted<'a> = BTreeMap<&'a str, Vec<Purpose<'a>>>;
type Found<'a> = Vec<(Purpose<'a>, Result<PagePart>)>;

/// The page for a run whose witnesses are in `results`.
pub fn report(
    outputs: &Outputs<'_>,
    results: &[PathBuf],
    out: &Path,
    options: &ReadOptions,
) -> Result<Vec<u8>> {
    let wanted = wanted(&outputs.report.diff);
    let (files, _) = read::discover(results, Some(out))?;
    let found: Found<'_> =
        files.par_iter().flat_map(|file| reread(file, &wanted, options)).collect();
    let mut details = gathered(found)?;
    for (_, finding) in outputs.report.diff.findings() {
        if !details.traces.contains_key(&finding.id) {
            let excerpt = html::excerpt_detail(finding, Some(&options.tree))?;
            details.traces.insert(finding.id.clone(), excerpt);
        }
    }
    html::report(outputs, details, &options.tree)
}

/// The page for one file.
pub fn witness(
    name: &str,
    outputs: Vec<VerifierOutput<'_>>,
    options: &ReadOptions,
) -> Result<Vec<u8>> {
    let mut ids = 1..;
    let tasks = outputs
        .iter()
        .enumerate()
        .map(|numbered| lone_task(name, numbered, &mut ids, options))
        .collect();
    let diff = Diff { criteria: options.criteria.by_property.clone(), tasks, ..Diff::default() };
    let purposes = wanted(&diff).remove(name).unwrap_or_default();
    let details = gathered(details_in(name, outputs, &purposes, options))?;
    html::witness(&diff, details, &options.tree)
}

fn wanted(diff: &Diff) -> Wanted<'_> {
    let mut wanted = Wanted::new();
    for (position, task) in diff.tasks.iter().enumerate() {
        for finding in task.findings.iter().filter(|finding| is_shown_whole(finding)) {
            if let Some(address) = &finding.representative {
                wanted
                    .entry(&address.witness)
                    .or_default()
                    .push(Purpose::Trace(task, finding, address));
            }
        }
        let proof = task.proof.as_ref().filter(|proof| proof.state.is_live());
        if let Some(witness) = proof.and_then(|proof| proof.witnesses.first()) {
            wanted.entry(witness).or_default().push(Purpose::Proof(task, position));
        }
    }
    let mut live: Vec<_> = diff.findings().filter(|(_, finding)| is_shown_whole(finding)).collect();
    live.sort_by_key(|(_, finding)| finding.state != State::New);
    let others = live.into_iter().flat_map(|(task, finding)| {
        let shown = finding.representative.as_ref().map(|address| &address.witness);
        let others = finding
            .witnesses
            .iter()
            .enumerate()
            .filter(move |(_, witness)| Some(*witness) != shown);
        others
            .take(MAX_OTHER_TRACES)
            .map(move |(number, witness)| (witness, Purpose::OtherTrace(task, finding, number)))
    });
    for (witness, purpose) in others.take(MAX_ALL_OTHER_TRACES) {
        wanted.entry(witness).or_default().push(purpose);
    }
    wanted
}

fn is_shown_whole(finding: &FindingChange) -> bool {
    finding.state.is_live() && finding.length <= MAX_SHOWN_STEPS
}

/// Goes through an archive once, however many of its witnesses are wanted. What cannot be read
/// any more is shown as an excerpt, and the page says so.
fn reread<'a>(file: &InputFile, wanted: &Wanted<'a>, options: &ReadOptions) -> Found<'a> {
    let inside = format!("{}/", file.name);
    let holds_some = wanted.contains_key(file.name.as_str())
        || wanted
            .range(inside.as_str()..)
            .next()
            .is_some_and(|(name, _)| name.starts_with(&inside));
    let mut found = Vec::new();
    if holds_some {
        let _ = file.for_each_entry(&options.limits, &mut |entry| {
            let name = entry.name();
            let Some(purposes) = wanted.get(name) else { return };
            let _ = read::read(entry, &options.tree, &options.limits, |document| {
                if let Document::Outputs(outputs) = document {
                    found.extend(details_in(name, outputs, purposes, options));
                }
                Ok(())
            });
        });
    }
    found
}

fn details_in<'a>(
    name: &str,
    outputs: Vec<VerifierOutput<'_>>,
    purposes: &[Purpose<'a>],
    options: &ReadOptions,
) -> Found<'a> {
    let is_alone = outputs.len() == 1;
    let mut found = Vec::new();
    for (number, mut output) in outputs.into_iter().enumerate() {
        let is_about = |purpose: &&Purpose<'a>| match purpose {
            Purpose::Trace(_, _, address) => address.output == number,
            // A snapshot does not say which of a file's several traces is a finding's other one.
            Purpose::OtherTrace(..) => is_alone && output.traces.len() == 1,
            Purpose::Proof(task, _) => {
                is_alone || output.header.task.as_ref() == Some(&task.key.name)
            }
        };
        let purposes: Vec<_> = purposes.iter().filter(is_about).collect();
        for purpose in purposes {
            if let Purpose::Trace(_, _, address) = purpose {
                output = output.with_logged_site(address);
            }
            found.extend(detail(name, &output, *purpose, options).map(|detail| (*purpose, detail)));
        }
    }
    found
}

fn detail(
    name: &str,
    output: &VerifierOutput<'_>,
    purpose: Purpose<'_>,
    options: &ReadOptions,
) -> Option<Result<PagePart>> {
    let (task, finding, index) = match purpose {
        Purpose::Proof(task, _) => {
            let located =
                locate(output, options.task(name, &task.inputs, task.key.property.clone()));
            return Some(html::proof_detail(output, &located.files, &task.inputs));
        }
        Purpose::Trace(task, finding, address) => (task, finding, address.index),
        Purpose::OtherTrace(task, finding, _) => (task, finding, 0),
    };
    let property = finding.description.property.clone();
    let located = locate(output, options.task(name, &task.inputs, property));
    let trace = located.trace(index)?;
    Some(html::trace_detail(finding, output, trace.trace, &located.files, &trace))
}

fn gathered(found: Found<'_>) -> Result<Details> {
    let mut details = Details::default();
    for (purpose, detail) in found {
        match purpose {
            Purpose::Trace(_, finding, _) => details.traces.insert(finding.id.clone(), detail?),
            Purpose::OtherTrace(_, finding, position) => {
                details.other_traces.insert((finding.id.clone(), position), detail?)
            }
            Purpose::Proof(_, position) => details.proofs.insert(position, detail?),
        };
    }
    Ok(details)
}

/// An output as a task of its own, with one finding for each trace. Their ids count on from `ids`.
fn lone_task(
    name: &str,
    (number, output): (usize, &VerifierOutput<'_>),
    ids: &mut impl Iterator<Item = usize>,
    options: &ReadOptions,
) -> TaskChange {
    let header = &output.header;
    let specification = options.specification_in(header);
    let located = locate(output, options.task(name, &[], specification.clone()));
    let finding = |((index, trace), id): ((usize, LocatedTrace<'_>), usize)| {
        let finding = Finding {
            property: trace.property().clone(),
            site: trace.site(),
            message: trace.trace.message.clone(),
            representative: Some(TraceAddress::new(name, number, index)),
            witnesses: vec![name.to_owned()],
            traces: 1,
            ..Finding::without_trace(specification.clone())
        };
        FindingChange::new(finding, id.to_string(), String::new())
    };
    let run = VerifierRun {
        verdict: output.verdict,
        status: output.status.clone().unwrap_or_default(),
        verifier: Verifier {
            name: header.producer.clone().unwrap_or_default(),
            ..Verifier::default()
        },
        ..VerifierRun::default()
    };
    let proof = Proof { witnesses: vec![name.to_owned()], ..Proof::default() };
    let program = paths::file_name(header.program_file.as_deref().unwrap_or(name));
    TaskChange {
        findings: located.traces().enumerate().zip(ids).map(finding).collect(),
        key: TaskKey {
            name: header.task.as_deref().unwrap_or(program).to_owned(),
            property: specification,
            variant: String::new(),
        },
        proof: (output.verdict == Verdict::True)
            .then_some(ProofChange { proof, state: State::New }),
        presence: Presence::Ran(Box::new(run)),
        ..TaskChange::default()
    }
}
