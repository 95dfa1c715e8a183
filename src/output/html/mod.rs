//! `report.html`: one file that holds the page's code, an index of the run, and compressed chunks
//! that the browser unpacks only when a view needs them.

mod assets;
mod change;
mod chunk;
mod conditions;
mod coverage;
mod graph;
mod index;
mod invariants;
mod logic;
mod memory;
mod packer;
mod proof;
mod scope;
mod sections;
mod sources;
mod trace;

use std::collections::BTreeMap;
use std::io::Read;
use std::path::Path;

use anyhow::Result;
use rayon::prelude::*;
use sha2::{Digest, Sha256};

use self::chunk::Chunk;
pub use self::chunk::PagePart;
use self::index::Index;
use self::packer::Packer;
pub use self::proof::proof_detail;
pub use self::trace::{excerpt_detail, trace_detail};
use super::Outputs;
use crate::model::diff::{Diff, FindingChange, TaskChange};
use crate::model::state::State;
use crate::model::task::TaskKey;
use crate::source::SourceTree;

pub const FILE_NAME: &str = "report.html";
/// What would make the page larger than this is shown as the excerpt that the snapshot keeps.
const SIZE_BUDGET: usize = 22_000_000;

/// What was read again from the witnesses.
#[derive(Default)]
pub struct Details {
    /// Each finding's representative trace, by the finding's id.
    pub traces: BTreeMap<String, PagePart>,
    /// Its other traces, by that id and their position among the finding's witnesses.
    pub other_traces: BTreeMap<(String, usize), PagePart>,
    /// Each proof, by its task's position in the snapshot.
    pub proofs: BTreeMap<usize, PagePart>,
    /// Named chunks: the changed lines, and then each task's scope and coverage, changed ones first.
    pub scopes: Vec<(String, PagePart)>,
}

/// The page for a whole run.
pub fn report(outputs: &Outputs<'_>, details: Details, tree: &SourceTree) -> Result<Vec<u8>> {
    let report = outputs.report;
    let baseline = report.baseline.as_ref();
    let coverage = coverage::of_run(&report.diff, baseline)?;
    let mut tasks: Vec<&TaskChange> = report.diff.tasks.iter().collect();
    tasks.sort_by_key(|task| task.scope_changes.is_empty());
    let of_task = |task: &TaskChange| -> Result<Vec<(String, PagePart)>> {
        let Some(scope) = scope::current(task) else { return Ok(Vec::new()) };
        let id = task_id(&task.key);
        let mut details = vec![(format!("scope/{id}"), scope::scope_detail(task, scope)?)];
        details.extend(
            coverage::of_task(task, baseline)?.map(|detail| (format!("coverage/{id}"), detail)),
        );
        Ok(details)
    };
    let scopes: Vec<_> = tasks.into_par_iter().map(of_task).collect::<Result<_>>()?;
    let change = change::detail(&report.diff)?.map(|detail| ("change".to_owned(), detail));
    let details = Details {
        scopes: change.into_iter().chain(scopes.into_iter().flatten()).collect(),
        ..details
    };
    page(Index::of_run(outputs), &report.diff, details, coverage, tree, SIZE_BUDGET)
}

/// The page for one witness, which `snapshot` presents as its only task.
pub fn witness(diff: &Diff, details: Details, tree: &SourceTree) -> Result<Vec<u8>> {
    page(Index::of_witness(diff), diff, details, None, tree, usize::MAX)
}

fn page(
    index: Index<'_>,
    diff: &Diff,
    details: Details,
    coverage: Option<PagePart>,
    tree: &SourceTree,
    budget: usize,
) -> Result<Vec<u8>> {
    let Details { mut traces, other_traces, proofs, scopes } = details;
    let wanted = traces
        .values()
        .chain(other_traces.values())
        .chain(proofs.values())
        .chain(scopes.iter().map(|(_, detail)| detail));
    let sources = sources::read(tree, wanted.chain(&coverage).flat_map(|detail| &detail.files))?;
    let mut packer = Packer::new(sources, budget);
    packer.add("index".to_owned(), Chunk::of(&index)?);
    let mut findings: Vec<&FindingChange> = diff.findings().map(|(_, finding)| finding).collect();
    for finding in &findings {
        packer.add(format!("finding/{}", finding.id), excerpt_detail(finding, None)?.chunk);
    }
    let covered_files = coverage.map(|PagePart { chunk, files }| {
        packer.add("coverage".to_owned(), chunk);
        files
    });

    // The rest goes in while there is room, the most wanted first.
    findings.sort_by_key(|finding| finding.state != State::New);
    for (id, detail) in findings.iter().filter_map(|finding| traces.remove_entry(&finding.id)) {
        packer.offer(format!("finding/{id}"), detail);
    }
    for (position, detail) in proofs {
        packer.offer(format!("proof/{}", task_id(&diff.tasks[position].key)), detail);
    }
    scopes.into_iter().for_each(|(name, detail)| packer.offer(name, detail));
    covered_files.iter().flatten().for_each(|file| packer.offer_source(file));
    for ((id, position), detail) in other_traces {
        packer.offer(format!("finding/{id}/{}", position + 1), detail);
    }
    assets::page(&index.title(), &packer.chunks)
}

/// The name of the page in `folder`, if it is one that we wrote.
pub fn earlier_page(folder: &Path) -> Option<String> {
    is_ours(&folder.join(FILE_NAME)).then(|| FILE_NAME.to_owned())
}

fn is_ours(path: &Path) -> bool {
    let mut start = Vec::new();
    path.is_file()
        && std::fs::File::open(path).and_then(|file| file.take(256).read_to_end(&mut start)).is_ok()
        && String::from_utf8_lossy(&start).contains(r#"name="generator" content="proofwatch"#)
}

/// The page shows what stands between backticks as code.
fn quoted(code: &str) -> String {
    format!("`{}`", code.replace('`', "'"))
}

/// A task's name in URL fragments. It stays the same from run to run.
fn task_id(key: &TaskKey) -> String {
    let hash = Sha256::digest([&key.name, key.property.name(), &key.variant].join("\0"));
    hex::encode(&hash[..6])
}
