//! The chunk of one proof.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;
use serde::Serialize;

use super::chunk::{Chunk, PagePart};
use super::conditions::{self, ExploredBranch, Unified};
use super::graph::Graph;
use super::invariants::{self, InvariantsInScope};
use super::sources;
use crate::locate::reach;
use crate::locate::{Position, ResolvedFiles};
use crate::model::output::{Invariant, VerifierOutput};
use crate::model::text::shorten;
use crate::model::trace::Step;
use crate::output::inspect::lacks;
use crate::source::StatementKind;

const MAX_TEXT_CHARS: usize = 300;

#[derive(Serialize)]
struct ProofData<'a> {
    lines: Vec<ExploredLine>,
    invariants: Vec<Invariant>,
    /// Contracts, lemmas and ghost variables.
    annotations: Vec<Invariant>,
    /// An automaton's invariant holds after the operation on its line, not before it.
    invariants_follow: bool,
    scopes: Vec<InvariantsInScope>,
    gaps: Vec<Gap>,
    /// The witness has branches, and the sources are there to follow them in.
    tells_gaps: bool,
    files: BTreeSet<String>,
    stale_files: BTreeSet<&'a str>,
    lacks: Vec<&'static str>,
    graph: Option<Graph>,
}

#[derive(Serialize)]
struct ExploredLine {
    file: String,
    line: u32,
    function: Option<String>,
    /// The witness's words for it, for when the sources are missing.
    text: Option<String>,
    condition: Option<Unified>,
}

/// Code that the proof never reaches.
#[derive(Serialize)]
struct Gap {
    file: String,
    function: String,
    is_whole_function: bool,
    lines: Vec<u32>,
}

pub fn proof_detail(
    witness: &VerifierOutput<'_>,
    resolved: &ResolvedFiles<'_>,
    inputs: &[String],
) -> Result<PagePart> {
    let lines = explored_lines(witness, resolved);
    let shown = |stated: &[Invariant]| {
        let telling = stated.iter().filter(|invariant| !invariants::is_trivial(invariant));
        let placed: BTreeSet<Invariant> =
            telling.map(|invariant| placed(invariant, witness, resolved)).collect();
        Vec::from_iter(placed)
    };
    let (invariants, annotations) = (shown(&witness.invariants), shown(&witness.annotations));
    let is_placed_branch =
        |step: &Step<'_>| step.branch.is_some() && resolved.position(step).function.is_some();
    let tells_gaps = witness.explored.iter().any(is_placed_branch);
    let program = resolved.original(resolved.position(&Step::default())).0;
    let files = (lines.iter().map(|line| line.file.as_str()))
        .chain(invariants.iter().filter_map(|invariant| invariant.file.as_deref()))
        .chain(program.as_deref())
        .chain(inputs.iter().map(String::as_str));
    let data = ProofData {
        files: sources::usable(resolved, files),
        stale_files: sources::stale_files(resolved),
        scopes: invariants::by_scope(&invariants, !witness.automaton.states.is_empty()),
        gaps: if tells_gaps { gaps(witness, resolved) } else { Vec::new() },
        tells_gaps,
        invariants_follow: !witness.automaton.states.is_empty(),
        lacks: lacks(witness),
        graph: Graph::of_proof(witness, resolved),
        lines,
        invariants,
        annotations,
    };
    Ok(PagePart { chunk: Chunk::of(&data)?, files: data.files })
}

fn explored_lines(witness: &VerifierOutput<'_>, resolved: &ResolvedFiles<'_>) -> Vec<ExploredLine> {
    let mut by_line: BTreeMap<(String, u32), Vec<&Step<'_>>> = BTreeMap::new();
    for step in &witness.explored {
        if let (file, Some(line)) = resolved.original(resolved.position(step)) {
            by_line.entry((file.unwrap_or_default(), line)).or_default().push(step);
        }
    }
    let explored = |((file, line), steps): (_, Vec<&Step<'_>>)| {
        let position = resolved.position(steps[0]);
        let condition = condition_at(resolved, position);
        let test = |step: &&Step<'_>| {
            let outcome = step.branch?;
            let stated = step.text.as_deref().and_then(|text| conditions::literal(text, outcome));
            let held = stated.or_else(|| {
                conditions::literal(condition.as_deref().unwrap_or("taken"), outcome)
            })?;
            Some(ExploredBranch { held, outcome, transition: step.transition })
        };
        let tests: Vec<ExploredBranch> = steps.iter().filter_map(test).collect();
        ExploredLine {
            file,
            line,
            function: position.function.map(|function| resolved.program.name(function).to_owned()),
            text: steps
                .iter()
                .find_map(|step| step.text.as_deref())
                .map(|text| shorten(text, MAX_TEXT_CHARS)),
            condition: (!tests.is_empty()).then(|| conditions::unify(&tests, condition.as_deref())),
        }
    };
    by_line.into_iter().map(explored).collect()
}

/// The source text of the condition on a line.
pub fn condition_at(resolved: &ResolvedFiles<'_>, position: Position) -> Option<String> {
    let (body, source) = (resolved.program.body(position.function?), resolved.source(position)?);
    let mut statements = body.statements_at(position.line?).map(|index| body.statement(index));
    let statement = statements.find(|statement| statement.kind == StatementKind::Condition)?;
    let lines = (statement.first_line..=statement.last_line).filter_map(|line| source.line(line));
    let written = lines.collect::<Vec<_>>().join("\n");
    conditions::held(&written, true).or_else(|| conditions::held(&statement.text, true))
}

/// The invariant at its position in the sources, and with the scope that follows from that.
fn placed(
    invariant: &Invariant,
    witness: &VerifierOutput<'_>,
    resolved: &ResolvedFiles<'_>,
) -> Invariant {
    let file = witness.files.iter().position(|file| Some(file) == invariant.file.as_ref());
    let step =
        Step { file: file.map(|index| index as u32), line: invariant.line, ..Step::default() };
    let position = resolved.position(&step);
    let (file, line) = resolved.original(position);
    let function = || position.function.map(|function| resolved.program.name(function).to_owned());
    let text =
        invariant.text.trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" ");
    Invariant { scope: invariant.scope.clone().or_else(function), file, line, text }
}

fn gaps(witness: &VerifierOutput<'_>, resolved: &ResolvedFiles<'_>) -> Vec<Gap> {
    let gap = |unreached: reach::Unreached| {
        let file = Some(unreached.function.file() as u32);
        let original = |line: &u32| {
            resolved.original(Position { file, line: Some(*line), ..Position::default() })
        };
        let (file, _) = original(unreached.lines.first()?);
        let in_file = unreached.lines.iter().map(original).filter(|(other, _)| *other == file);
        Some(Gap {
            lines: in_file.filter_map(|(_, line)| line).collect(),
            file: file?,
            function: resolved.program.name(unreached.function).to_owned(),
            is_whole_function: unreached.is_whole_function,
        })
    };
    reach::unreached(resolved, &witness.explored).into_iter().filter_map(gap).collect()
}
