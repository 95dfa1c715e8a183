//! GraphML 1.0 witnesses.

mod graph;
mod keys;
mod path;

use anyhow::Result;

use self::graph::{Graph, ends};
use super::Limits;
use crate::model::output::{AutomatonState, Claim, ClaimKind, Invariant, VerifierOutput};
use crate::model::property::Property;
use crate::model::task::Verdict;
use crate::model::trace::MAX_SHOWN_STEPS;
use crate::model::warning::WarningKind;

/// Reads a witness. A graph that has nothing of a witness, such as a diagram, gives `None`.
pub fn read<'a>(text: &'a str, limits: &Limits) -> Result<Option<VerifierOutput<'a>>> {
    let mut graph = Graph::parse(text)?;
    let has_goal = graph.nodes.iter().any(graph::Node::is_goal);
    let is_violation = match graph.witness_type.as_deref() {
        Some(stated) if stated.contains("correctness") => false,
        Some(stated) if stated.contains("violation") => true,
        Some("false_witness") => true,
        Some("true_witness") => false,
        _ if has_goal || graph.nodes.iter().any(|node| node.is_entry) => has_goal,
        _ => return Ok(None),
    };
    let mut witness = VerifierOutput::default();
    if is_violation {
        witness.verdict = Verdict::False;
        witness.traces = path::to_goals(&mut graph, limits)?;
        if witness.traces.is_empty() {
            witness.traces.push(path::without_goal(&graph));
            witness.caveats.push(WarningKind::NoPathToViolation);
        }
        graph.header.lines_are_mapped =
            witness.traces.iter().any(|trace| trace.remainder.is_some());
        witness.automaton.detours = graph.edges;
        if witness.traces.iter().all(|trace| trace.steps.len() > MAX_SHOWN_STEPS) {
            graph.nodes = Vec::new();
        }
    } else {
        witness.verdict = Verdict::True;
        witness.invariants = invariants(&graph);
        witness.claims = claims(&graph);
        // CBMC writes a failure inside its library, or of a bound, as a path with no violation.
        // Invariants alone prove nothing either, unless the file says what they are to prove.
        witness.is_unconfirmed = graph.witness_type.is_none()
            && (witness.invariants.is_empty() || graph.header.specification == Property::Unknown);
        witness.explored = graph.edges;
    }
    witness.automaton.states = graph.nodes.into_iter().map(state).collect();
    witness.header = graph.header;
    witness.files = graph.files;
    Ok(Some(witness))
}

fn state(node: graph::Node<'_>) -> AutomatonState<'_> {
    AutomatonState {
        is_entry: node.is_entry,
        is_sink: node.is_sink,
        is_goal: node.is_goal(),
        invariant: node.facts.and_then(|facts| facts.invariant).map(Into::into),
        name: node.id,
    }
}

/// An invariant holds after the edges into its node, so one of them gives its position.
fn invariants(graph: &Graph<'_>) -> Vec<Invariant> {
    let mut arrival = vec![None; graph.nodes.len()];
    for edge in graph.edges.iter().filter(|edge| edge.line.is_some()) {
        arrival[ends(edge).1].get_or_insert(edge);
    }
    let with_invariant = graph.nodes.iter().zip(arrival).filter_map(|(node, step)| {
        let facts = node.facts.as_ref()?;
        Some(Invariant {
            text: facts.invariant.as_deref()?.to_owned(),
            scope: facts.invariant_scope.as_deref().map(str::to_owned),
            file: step.and_then(|step| graph.files.get(step.file? as usize)).cloned(),
            line: step.and_then(|step| step.line),
        })
    });
    with_invariant.collect()
}

/// To be checked, an invariant must stand before an operation: one of those that leave its node.
fn claims(graph: &Graph<'_>) -> Vec<Claim> {
    let mut departure = vec![None; graph.nodes.len()];
    for edge in &graph.edges {
        let line = &mut departure[ends(edge).0];
        *line = Option::or(*line, edge.line);
    }
    let with_invariant = graph.nodes.iter().zip(departure).filter_map(|(node, line)| {
        let text = node.facts.as_ref()?.invariant.as_deref()?.to_owned();
        Some(Claim { kind: ClaimKind::State, line, text })
    });
    with_invariant.collect()
}
