//! The chunk of one finding.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::chunk::{Chunk, PagePart};
use super::graph::Graph;
use super::memory::MemoryData;
use super::{conditions, sources};
use crate::locate::values::Stated;
use crate::locate::{LocatedTrace, ResolvedFiles};
use crate::model::diff::FindingChange;
use crate::model::finding::{ChangedLine, TraceStep};
use crate::model::is_default;
use crate::model::output::VerifierOutput;
use crate::model::replay::Replay;
use crate::model::trace::Trace;
use crate::model::trace::memory::{CallId, Fact, Memory};
use crate::output::inspect::lacks;
use crate::source::SourceTree;

#[derive(Default, Serialize)]
struct TraceData<'a> {
    steps: Vec<Row>,
    memory: MemoryData,
    /// The row at which the changed line runs.
    cause: Option<usize>,
    /// The rows that read the inputs of the failure.
    input_rows: BTreeSet<usize>,
    /// The steps are only those that the snapshot keeps.
    is_excerpt: bool,
    length: usize,
    snippet: &'a [(u32, String)],
    files: BTreeSet<String>,
    stale_files: BTreeSet<&'a str>,
    representative: Option<&'a str>,
    witnesses: &'a [String],
    sparse_traces: usize,
    lacks: Vec<&'static str>,
    replay: Option<&'a Replay>,
    graph: Option<Graph>,
}

#[derive(Serialize)]
struct Row {
    #[serde(flatten)]
    step: TraceStep,
    /// For a branch, the C expression that held.
    #[serde(skip_serializing_if = "is_default")]
    held: Option<String>,
    /// What the step assigns, or the witness states there.
    #[serde(skip_serializing_if = "is_default")]
    facts: Vec<Fact>,
    /// The values that a step which assigns nothing uses.
    #[serde(skip_serializing_if = "is_default")]
    reads: Vec<Fact>,
    /// The call in the memory whose variables the step can name.
    #[serde(skip_serializing_if = "is_default")]
    call: Option<CallId>,
}

/// A finding with all of its representative trace.
pub fn trace_detail(
    finding: &FindingChange,
    witness: &VerifierOutput<'_>,
    trace: &Trace<'_>,
    resolved: &ResolvedFiles<'_>,
    located: &LocatedTrace<'_>,
) -> Result<PagePart> {
    let steps = located.steps_with_origins();
    let files = steps.iter().filter_map(|(step, _)| step.file.as_deref());
    let memory = match &trace.memory {
        Some(memory) => memory,
        None => &located.stated_memory(),
    };
    let mut rows_of_steps = Vec::new();
    for (row, (_, origin)) in steps.iter().enumerate() {
        rows_of_steps.resize(origin.map_or(0, |origin| origin + 1).max(rows_of_steps.len()), row);
    }
    let row = |(step, origin): (TraceStep, Option<usize>)| match origin {
        Some(origin) => Row::of_witness(step, origin, located, memory),
        None => Row::new(step),
    };
    let stale_files = &sources::stale_files(resolved) | &sources::files_without_their_code(located);
    let input_steps = located.steps_reading_inputs();
    let data = TraceData {
        files: sources::usable(resolved, files.filter(|file| !stale_files.contains(file))),
        stale_files,
        cause: finding.changed_line.as_ref().and_then(|changed| row_of_cause(changed, &steps)),
        input_rows: input_steps
            .iter()
            .filter_map(|step| rows_of_steps.get(*step))
            .copied()
            .collect(),
        length: steps.len(),
        memory: MemoryData::new(memory, &rows_of_steps),
        lacks: lacks(witness),
        graph: Some(Graph::of_trace(witness, trace, &steps, resolved)),
        steps: steps.into_iter().map(row).collect(),
        ..TraceData::of(finding)
    };
    Ok(PagePart { chunk: Chunk::of(&data)?, files: data.files })
}

/// A finding with the steps that the snapshot keeps. They are shown on the sources in `tree` only
/// if the finding is from this run and its site still reads the same there.
pub fn excerpt_detail(finding: &FindingChange, tree: Option<&SourceTree>) -> Result<PagePart> {
    let is_current = |tree: &SourceTree| {
        let site = finding.site.as_ref()?;
        Some(tree.file(site.file.as_deref()?)?.line_hash(site.line)? == *site.line_hash.as_ref()?)
    };
    let has_sources = finding.state.is_live() && tree.and_then(is_current) == Some(true);
    let files = finding.steps.iter().filter_map(|step| step.file.clone());
    let data = TraceData {
        steps: finding.steps.iter().cloned().map(Row::new).collect(),
        is_excerpt: true,
        files: if has_sources { files.collect() } else { BTreeSet::new() },
        ..TraceData::of(finding)
    };
    Ok(PagePart { chunk: Chunk::of(&data)?, files: data.files })
}

/// The step to open for a changed line: its last visit. For a condition in a loop, it is the last
/// visit with the rarer outcome, since that round differs from the others.
fn row_of_cause(changed: &ChangedLine, steps: &[(TraceStep, Option<usize>)]) -> Option<usize> {
    let is_on_line = |row: &usize| {
        let (step, _) = &steps[*row];
        step.line == Some(changed.line) && step.file.as_ref() == Some(&changed.file)
    };
    let visits: Vec<usize> = (0..steps.len()).filter(is_on_line).collect();
    let with_outcome =
        |outcome: bool| visits.iter().filter(move |row| steps[**row].0.branch == Some(outcome));
    let outcomes =
        [true, false].into_iter().filter(|outcome| with_outcome(*outcome).next().is_some());
    let rarer = outcomes.min_by_key(|outcome| with_outcome(*outcome).count());
    rarer.and_then(|outcome| with_outcome(outcome).next_back()).or(visits.last()).copied()
}

impl<'a> TraceData<'a> {
    fn of(finding: &'a FindingChange) -> Self {
        Self {
            length: finding.length,
            snippet: finding.site.as_ref().map_or(&[], |site| &site.snippet),
            representative: finding.representative.as_ref().map(|address| address.witness.as_str()),
            witnesses: &finding.witnesses,
            sparse_traces: finding.sparse_traces,
            replay: finding.replay.as_ref(),
            ..Self::default()
        }
    }
}

impl Row {
    fn new(step: TraceStep) -> Self {
        let test = step.text.as_deref().zip(step.branch);
        let held = test.and_then(|(text, outcome)| conditions::held(text, outcome));
        Self { step, held, facts: Vec::new(), reads: Vec::new(), call: None }
    }

    /// `origin` is the number of the witness's step.
    fn of_witness(
        mut step: TraceStep,
        origin: usize,
        located: &LocatedTrace<'_>,
        memory: &Memory,
    ) -> Self {
        let stated = &located.trace.steps[origin];
        let position = located.files.position(stated);
        if stated.text.is_none()
            && step.text.is_some()
            && sources::quotable(located.files, position).is_none()
        {
            step.text = None;
        }
        let (mut facts, mut conditions) = (Vec::new(), Vec::new());
        for stated in located.stated_at(origin) {
            match stated {
                Stated::Value(fact) => facts.push(fact),
                Stated::Condition(condition) => conditions.push(condition),
            }
        }
        step.values = (!conditions.is_empty()).then(|| conditions.join(", "));
        let is_reading = step.violation || facts.is_empty() && !step.returns;
        let reads = if is_reading { located.read_at(origin) } else { Vec::new() };
        Self { facts, reads, call: memory.after(origin).call, ..Self::new(step) }
    }
}
