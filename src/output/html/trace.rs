//! The chunk of one finding.

use std::collections::BTreeSet;

use anyhow::Result;
use serde::Serialize;

use super::chunk::{Chunk, Detail};
use super::graph::Graph;
use super::{conditions, sources};
use crate::locate::{LocatedTrace, ResolvedFiles};
use crate::model::diff::FindingChange;
use crate::model::finding::TraceStep;
use crate::model::is_default;
use crate::model::names::Names;
use crate::model::output::VerifierOutput;
use crate::model::replay::Replay;
use crate::model::trace::{Step, Trace};
use crate::output::inspect::lacks;
use crate::source::SourceTree;
use crate::source::c::tokens;

#[derive(Default, Serialize)]
struct TraceData<'a> {
    steps: Vec<Row>,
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
    #[serde(skip_serializing_if = "is_default")]
    facts: Vec<Fact>,
}

/// A variable's value after a step.
#[derive(PartialEq, Serialize)]
struct Fact {
    name: String,
    value: String,
    /// The function that it belongs to; none for a global.
    scope: Option<String>,
}

/// A finding with all of its representative trace.
pub fn trace_detail(
    finding: &FindingChange,
    witness: &VerifierOutput<'_>,
    trace: &Trace<'_>,
    resolved: &ResolvedFiles<'_>,
    located: &LocatedTrace<'_>,
) -> Result<Detail> {
    let steps = located.steps_with_origins();
    let files = steps.iter().filter_map(|it| it.0.file.as_deref());
    let names: Vec<Names> = resolved.program.files().iter().map(|file| file.names()).collect();
    let row = |(step, origin): (TraceStep, Option<usize>)| match origin {
        Some(origin) => Row::of_witness(step, &trace.steps[origin], resolved, &names),
        None => Row::of_excerpt(step),
    };
    let data = TraceData {
        files: sources::usable(resolved, files),
        stale_files: sources::stale_files(resolved),
        length: steps.len(),
        lacks: lacks(witness),
        graph: Some(Graph::of_trace(witness, trace, &steps, resolved)),
        steps: steps.into_iter().map(row).collect(),
        ..TraceData::of(finding)
    };
    Ok(Detail { chunk: Chunk::of(&data)?, files: data.files })
}

/// A finding with the steps that the snapshot keeps. They are shown on the sources in `tree` only
/// if the finding is from this run and its site still reads the same there.
pub fn excerpt_detail(finding: &FindingChange, tree: Option<&SourceTree>) -> Result<Detail> {
    let is_current = |tree: &SourceTree| {
        let site = finding.site.as_ref().filter(|_| finding.state.is_live())?;
        Some(tree.file(site.file.as_deref()?)?.line_hash(site.line)? == *site.line_hash.as_ref()?)
    };
    let has_sources = tree.and_then(is_current) == Some(true);
    let files = finding.steps.iter().filter_map(|step| step.file.clone());
    let data = TraceData {
        steps: finding.steps.iter().cloned().map(Row::of_excerpt).collect(),
        is_excerpt: true,
        files: files.filter(|_| has_sources).collect(),
        ..TraceData::of(finding)
    };
    Ok(Detail { chunk: Chunk::of(&data)?, files: data.files })
}

impl<'a> TraceData<'a> {
    fn of(finding: &'a FindingChange) -> Self {
        Self {
            length: finding.length,
            snippet: finding.site.as_ref().map_or(&[], |site| &site.snippet),
            representative: finding.representative.as_ref().map(|it| it.witness.as_str()),
            witnesses: &finding.witnesses,
            sparse_traces: finding.sparse_traces,
            replay: finding.replay.as_ref(),
            ..Self::default()
        }
    }
}

impl Row {
    fn new(step: TraceStep, scope: Option<&str>, is_global: impl Fn(&str) -> bool) -> Self {
        let held =
            step.text.as_deref().zip(step.branch).and_then(|it| conditions::held(it.0, it.1));
        let fact = |(name, value): (&str, &str)| {
            let variable = tokens::split(name).into_iter().find(|it| tokens::is_identifier(it));
            let is_result = name == "result" || name.ends_with("()");
            let is_local = is_result || !variable.is_some_and(&is_global);
            let scope = scope.or(step.function.as_deref()).unwrap_or_default();
            Fact {
                name: name.to_owned(),
                value: value.to_owned(),
                scope: is_local.then(|| scope.to_owned()),
            }
        };
        let facts = step.values.iter().flat_map(|it| assignments(it)).map(fact).collect();
        Self { step, held, facts }
    }

    /// Without the witness, nothing tells a global from a local.
    fn of_excerpt(step: TraceStep) -> Self {
        Self::new(step, None, |_| false)
    }

    /// `names` are those in the program. Any other is one that the verifier made up.
    fn of_witness(
        mut step: TraceStep,
        origin: &Step<'_>,
        resolved: &ResolvedFiles<'_>,
        names: &[Names],
    ) -> Self {
        let position = resolved.position(origin);
        if origin.text.is_none() && sources::quotable(resolved, position).is_none() {
            step.text = None;
        }
        let function = origin.scope.as_deref().or(step.function.as_deref());
        let function =
            function.and_then(|name| resolved.program.function_named(name, position.function));
        let is_global = |name: &str| {
            function.is_some_and(|it| !resolved.program.body(it).locals.iter().any(|it| it == name))
                && names.iter().any(|names| names.identifiers.contains(name))
        };
        Self::new(step, origin.scope.as_deref(), is_global)
    }
}

/// The names and values in a text such as `len = 0, pair = { .a = 1, .b = 2 }`.
fn assignments(values: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut depth = 0;
    let is_separator = move |character| {
        depth += i32::from("([{".contains(character)) - i32::from(")]}".contains(character));
        character == ',' && depth == 0
    };
    values.split(is_separator).filter_map(|fact| fact.trim().split_once(" = "))
}
