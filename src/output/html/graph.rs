//! The witness automaton, for the browser to lay out.

use rustc_hash::FxHashSet;
use serde::Serialize;

use super::proof::condition_at;
use super::{conditions, sources};
use crate::locate::ResolvedFiles;
use crate::model::finding::TraceStep;
use crate::model::is_default;
use crate::model::output::{AutomatonState, VerifierOutput};
use crate::model::text::shorten;
use crate::model::trace::{Step, Trace};

const MAX_LABEL_CHARS: usize = 120;

#[derive(Serialize)]
pub struct Graph {
    states: Vec<DrawnState>,
    edges: Vec<Edge>,
}

#[derive(Default, Serialize)]
struct DrawnState {
    name: String,
    #[serde(skip_serializing_if = "is_default")]
    role: Option<&'static str>,
    #[serde(skip_serializing_if = "is_default")]
    invariant: Option<String>,
}

#[derive(Default, Serialize)]
struct Edge {
    from: u32,
    to: u32,
    /// The step of the trace that takes this edge. If there is one, the page reads the edge's text
    /// and position from it.
    #[serde(skip_serializing_if = "is_default")]
    step: Option<usize>,
    #[serde(skip_serializing_if = "is_default")]
    text: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    file: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    line: Option<u32>,
    #[serde(skip_serializing_if = "is_default")]
    function: Option<String>,
}

impl Graph {
    /// `steps` are those that are shown, each with the witness's step that it is of.
    pub fn of_trace(
        witness: &VerifierOutput<'_>,
        trace: &Trace<'_>,
        steps: &[(TraceStep, Option<usize>)],
        resolved: &ResolvedFiles<'_>,
    ) -> Self {
        let mut seen = FxHashSet::default();
        let stated = steps.iter().enumerate().filter_map(|(shown, step)| {
            Some((shown, &trace.steps[step.1.filter(|origin| seen.insert(*origin))?]))
        });
        if witness.automaton.states.is_empty() {
            return Self::chain(stated.map(|numbered| numbered.0));
        }
        let key = |step: &Step<'_>| (step.transition, step.line, step.branch);
        let mut taken = FxHashSet::default();
        let on_path = stated.filter_map(|(shown, step)| {
            let (from, to) = step.transition?;
            taken.insert(key(step));
            Some(Edge { from, to, step: Some(shown), ..Edge::default() })
        });
        let mut edges: Vec<Edge> = on_path.collect();
        let detours =
            witness.automaton.detours.iter().filter(|detour| !taken.contains(&key(detour)));
        edges.extend(detours.filter_map(|step| Edge::of(step, resolved)));
        Self { states: witness.automaton.states.iter().map(DrawnState::of).collect(), edges }
    }

    pub fn of_proof(witness: &VerifierOutput<'_>, resolved: &ResolvedFiles<'_>) -> Option<Self> {
        let edges: Vec<_> =
            witness.explored.iter().filter_map(|step| Edge::of(step, resolved)).collect();
        let states = witness.automaton.states.iter().map(DrawnState::of).collect();
        (!edges.is_empty()).then_some(Self { states, edges })
    }

    /// A witness that is a list of steps is an automaton with one path.
    fn chain(steps: impl Iterator<Item = usize>) -> Self {
        let edge = |(from, step)| Edge { from, to: from + 1, step: Some(step), ..Edge::default() };
        let edges: Vec<Edge> = (0..).zip(steps).map(edge).collect();
        let state = |number: usize| DrawnState {
            name: number.to_string(),
            role: if number == edges.len() {
                Some("goal")
            } else {
                (number == 0).then_some("entry")
            },
            invariant: None,
        };
        Self { states: (0..=edges.len()).map(state).collect(), edges }
    }
}

impl DrawnState {
    fn of(state: &AutomatonState<'_>) -> Self {
        let roles = [(state.is_goal, "goal"), (state.is_entry, "entry"), (state.is_sink, "sink")];
        let invariant = state.invariant.as_deref().filter(|text| !matches!(*text, "true" | "1"));
        Self {
            name: shorten(&state.name, MAX_LABEL_CHARS),
            role: roles.into_iter().find(|role| role.0).map(|role| role.1),
            invariant: invariant.map(|text| shorten(text, MAX_LABEL_CHARS)),
        }
    }
}

impl Edge {
    fn of(step: &Step<'_>, resolved: &ResolvedFiles<'_>) -> Option<Self> {
        let (from, to) = step.transition?;
        let position = resolved.position(step);
        let (file, line) = resolved.original(position);
        let written = || Some(sources::quotable(resolved, position)?.line(position.line?)?.trim());
        let held = step.branch.and_then(|outcome| match step.text.as_deref() {
            Some(text) => conditions::held(text, outcome),
            None => conditions::held(&condition_at(resolved, position)?, outcome),
        });
        let condition = held.map(|held| format!("[{held}]"));
        let text = condition.as_deref().or(step.text.as_deref()).or_else(written);
        Some(Self {
            from,
            to,
            step: None,
            text: text.or(step.assumption_text()).map(|text| shorten(text, MAX_LABEL_CHARS)),
            file: line.and(file),
            line,
            function: position.function.map(|function| resolved.program.name(function).to_owned()),
        })
    }
}
