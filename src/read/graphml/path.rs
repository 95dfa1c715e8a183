//! From the automaton to traces: a shortest path from the entry to each violation node.

use std::collections::VecDeque;

use anyhow::Result;
use rustc_hash::FxHashMap;

use super::graph::{Graph, NO_THREAD, Node, ends};
use crate::model::property::Property;
use crate::model::trace::{Counters, HintLevel, Remainder, Step, Trace};
use crate::read::limits::{Limits, exceeded};

pub fn to_goals<'a>(graph: &mut Graph<'a>, limits: &Limits) -> Result<Vec<Trace<'a>>> {
    let outgoing = Outgoing::new(graph);
    let arrivals = outgoing.search(graph, &entries(graph));
    let reached = |wanted: fn(&Node<'_>) -> bool| -> Vec<usize> {
        (0..graph.nodes.len())
            .filter(|node| wanted(&graph.nodes[*node]) && arrivals[*node] != ReachedBy::Never)
            .collect()
    };
    let mut goals = reached(|node| node.is_violation);
    if goals.is_empty() {
        goals = reached(|node| node.is_cycle_head);
    }
    goals.sort_by(|a, b| graph.nodes[*a].id.cmp(&graph.nodes[*b].id));
    let is_only = goals.len() == 1;
    if !is_only {
        check_repetition(graph, &arrivals, &goals, limits)?;
    }
    let trace_to = |goal| {
        let path = path_to(graph, &arrivals, goal);
        if graph.nodes[goal].is_violation {
            violation(graph, &outgoing, &path, goal, is_only)
        } else {
            lasso(graph, &outgoing, path, goal)
        }
    };
    let mut traces: Vec<_> = goals.into_iter().map(trace_to).collect();
    traces.iter_mut().for_each(number_threads);
    Ok(traces)
}

/// Paths share their starts, so a small file can stand for a great many steps.
fn check_repetition(
    graph: &Graph<'_>,
    arrivals: &[ReachedBy],
    goals: &[usize],
    limits: &Limits,
) -> Result<()> {
    let allowed = graph.edges.len().saturating_add(limits.repeated_steps);
    let mut steps = 0;
    for goal in goals {
        // The way round a loop is searched for in the whole graph.
        let search = if graph.nodes[*goal].is_violation { 0 } else { graph.edges.len() };
        steps += path_to(graph, arrivals, *goal).len() + search;
        if steps > allowed {
            let what = format!(
                "the paths to its {} violations repeat over {} steps",
                goals.len(),
                limits.repeated_steps
            );
            return Err(exceeded(&what, "repeated-steps"));
        }
    }
    Ok(())
}

/// A witness still claims a bug if it flags no node, as AProVE's do, or if its path has a gap.
pub fn without_goal<'a>(graph: &Graph<'a>) -> Trace<'a> {
    let outgoing = Outgoing::new(graph);
    let (arrivals, farthest) = outgoing.search_to_end(graph, &entries(graph));
    let path = farthest.map(|node| path_to(graph, &arrivals, node)).unwrap_or_default();
    // After a gap, the last edge still says where the violation is.
    let last = graph.edges.iter().filter(|edge| graph.nodes[ends(edge).1].is_violation);
    let last = last.min_by_key(|edge| edge.line);
    let edges = path.iter().map(|edge| &graph.edges[*edge]).chain(last);
    let mut trace = Trace { steps: edges.cloned().collect(), ..Trace::default() };
    number_threads(&mut trace);
    trace
}

/// The flagged nodes or, in a file that flags none, those that no edge leads to.
fn entries(graph: &Graph<'_>) -> Vec<usize> {
    let mut is_entry: Vec<bool> = graph.nodes.iter().map(|node| node.is_entry).collect();
    if !is_entry.contains(&true) {
        is_entry.fill(true);
        graph.edges.iter().for_each(|edge| is_entry[ends(edge).1] = false);
    }
    (0..is_entry.len()).filter(|node| is_entry[*node]).collect()
}

fn violation<'a>(
    graph: &mut Graph<'a>,
    outgoing: &Outgoing,
    path: &[usize],
    goal: usize,
    may_take: bool,
) -> Trace<'a> {
    // Older CBMC puts the failing statement on an edge that leaves the violation node.
    let mut leaving = outgoing.of(goal).map(|edge| &graph.edges[edge]);
    let leaving = leaving.find(|step| step.line.is_some()).cloned();
    let mut steps = match may_take {
        true => take_path(&mut graph.edges, path),
        false => path.iter().map(|edge| graph.edges[*edge].clone()).collect(),
    };
    for step in &mut steps {
        step.counters = counters(&graph.nodes[ends(step).0].id);
        step.is_violation = step.hints.iter().any(|hint| hint.level == HintLevel::Warning);
    }
    let facts = graph.nodes[goal].facts.as_ref();
    let stated = facts.and_then(|facts| facts.violated_property.as_deref()).unwrap_or_default();
    let mut warnings =
        steps.iter().flat_map(|step| &step.hints).filter(|hint| hint.level == HintLevel::Warning);
    let warning = warnings.next_back().map(|hint| hint.text.to_string());
    let property = Property::named_in(stated).unwrap_or_default();
    let mut trace = Trace {
        message: warning.or_else(|| {
            Some(stated.to_owned()).filter(|words| !words.is_empty() && words != property.name())
        }),
        property,
        steps,
        ..Trace::default()
    };
    if trace.steps.iter().any(|step| step.is_violation) {
        return trace;
    }
    let last = trace.steps.iter().rev().find(|step| step.line.is_some());
    if let Some(line) = line_named_in(stated) {
        let (file, thread) = last.map_or((None, NO_THREAD), |step| (step.file, step.thread));
        let named =
            file_named_in(stated).and_then(|name| graph.files.iter().position(|file| file == name));
        let file = named.map(|index| index as u32).or(file);
        // A call that fails on its own line fails in an argument, before the callee starts.
        if let Some(call) =
            trace.steps.last_mut().filter(|step| (step.file, step.line) == (file, Some(line)))
        {
            call.enters.take_if(|_| trace.property.family() == Property::ValidMemsafety);
        }
        trace.steps.push(Step {
            file,
            thread,
            line: Some(line),
            is_violation: true,
            ..Step::default()
        });
    } else if let Some(step) = leaving {
        trace.steps.push(Step { is_violation: true, ..step });
    } else if let Some(last) = trace.steps.last() {
        let (before, at) = (last.counters, counters(&graph.nodes[goal].id));
        trace.remainder = before.zip(at).map(|(before, at)| Remainder {
            instruction: at.instruction,
            length: at.ordinal.saturating_sub(before.ordinal),
        });
    }
    trace
}

/// Removes the path's edges. It sorts them in place, since a copy would double the memory.
fn take_path<'a>(edges: &mut Vec<Step<'a>>, path: &[usize]) -> Vec<Step<'a>> {
    let mut places = vec![None; edges.len()];
    path.iter().zip(0u32..).for_each(|(edge, place)| places[*edge] = Some(place));
    for index in 0..edges.len() {
        while let Some(place) =
            places[index].map(|place| place as usize).filter(|place| *place != index)
        {
            edges.swap(index, place);
            places.swap(index, place);
        }
    }
    let others = edges.split_off(path.len());
    std::mem::replace(edges, others)
}

/// Non-termination: the stem, and then one round of the loop.
fn lasso<'a>(
    graph: &Graph<'a>,
    outgoing: &Outgoing,
    mut path: Vec<usize>,
    head: usize,
) -> Trace<'a> {
    let arrivals = outgoing.search(graph, &[head]);
    let closing = (0..graph.edges.len()).filter(|edge| {
        ends(&graph.edges[*edge]).1 == head
            && arrivals[ends(&graph.edges[*edge]).0] != ReachedBy::Never
    });
    let rounds = closing
        .map(|edge| [path_to(graph, &arrivals, ends(&graph.edges[edge]).0), vec![edge]].concat());
    path.extend(rounds.min_by_key(Vec::len).unwrap_or_default());
    let steps = path.iter().map(|edge| graph.edges[*edge].clone()).collect();
    Trace { steps, property: Property::Termination, ..Trace::default() }
}

/// CBMC names a node by its instruction and its step in the execution, as in `53.55`.
fn counters(node_id: &str) -> Option<Counters> {
    node_id.as_bytes().first().filter(|first| first.is_ascii_digit())?;
    let (instruction, step) = node_id.split_once('.')?;
    Some(Counters { instruction: instruction.parse().ok()?, ordinal: step.parse().ok()? })
}

/// CPAchecker writes `__VERIFIER_error(); called in line 410`.
fn line_named_in(message: &str) -> Option<u32> {
    let (_, rest) = message.split_once(" line ").or_else(|| message.split_once(" lines "))?;
    rest.split(|sign: char| !sign.is_ascii_digit()).next()?.parse().ok().filter(|line| *line > 0)
}

/// With `#line` directives it writes `invalid pointer dereference in drivers/led.c, line 41`.
fn file_named_in(message: &str) -> Option<&str> {
    Some(message.rsplit_once(", line")?.0.rsplit_once(" in ")?.1)
}

/// Numbers threads by first appearance. An edge that names none stays in the thread before it.
fn number_threads(trace: &mut Trace<'_>) {
    let first = trace.steps.iter().map(|step| step.thread).find(|thread| *thread != NO_THREAD);
    let mut numbers = FxHashMap::from_iter(first.map(|first| (first, 0)));
    let mut number = |thread: u32| {
        let next = numbers.len() as u32;
        *numbers.entry(thread).or_insert(next)
    };
    let mut current = 0;
    for (index, step) in trace.steps.iter_mut().enumerate() {
        // Sequential programs "create" their only thread.
        let creates_itself = index == 0 && step.thread == NO_THREAD && first.is_none();
        if step.thread != NO_THREAD {
            current = number(step.thread);
        }
        step.thread = current;
        step.starts_thread = step
            .starts_thread
            .map(&mut number)
            .filter(|child| *child != current && !creates_itself);
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum ReachedBy {
    Never,
    Start,
    By(u32),
}

fn path_to(graph: &Graph<'_>, arrivals: &[ReachedBy], mut node: usize) -> Vec<usize> {
    let mut path = Vec::new();
    while let ReachedBy::By(edge) = arrivals[node] {
        path.push(edge as usize);
        node = ends(&graph.edges[edge as usize]).0;
    }
    path.reverse();
    path
}

/// The edges that leave each node, in an order that does not depend on the file's.
struct Outgoing {
    edges: Vec<u32>,
    starts: Vec<u32>,
}

impl Outgoing {
    fn new(graph: &Graph<'_>) -> Self {
        let step = |edge: &u32| &graph.edges[*edge as usize];
        let mut edges: Vec<u32> = (0..graph.edges.len() as u32).collect();
        edges.retain(|edge| !graph.nodes[ends(step(edge)).1].is_dead_end());
        edges.sort_unstable_by_key(|edge| {
            let (source, target) = ends(step(edge));
            (source, step(edge).line, step(edge).branch, &graph.nodes[target].id, *edge)
        });
        let mut starts = vec![0; graph.nodes.len() + 1];
        edges.iter().for_each(|edge| starts[ends(step(edge)).0 + 1] += 1);
        (1..starts.len()).for_each(|node| starts[node] += starts[node - 1]);
        Self { edges, starts }
    }

    fn of(&self, node: usize) -> impl Iterator<Item = usize> {
        let range = self.starts[node] as usize..self.starts[node + 1] as usize;
        self.edges[range].iter().map(|edge| *edge as usize)
    }

    fn search(&self, graph: &Graph<'_>, from: &[usize]) -> Vec<ReachedBy> {
        self.search_to_end(graph, from).0
    }

    /// Breadth first, so each node is reached by a shortest path. Also gives the farthest node.
    fn search_to_end(&self, graph: &Graph<'_>, from: &[usize]) -> (Vec<ReachedBy>, Option<usize>) {
        let mut farthest = None;
        let mut arrivals = vec![ReachedBy::Never; graph.nodes.len()];
        from.iter().for_each(|node| arrivals[*node] = ReachedBy::Start);
        let mut queue: VecDeque<usize> = from.iter().copied().collect();
        while let Some(node) = queue.pop_front() {
            farthest = Some(node);
            for edge in self.of(node) {
                let target = ends(&graph.edges[edge]).1;
                if arrivals[target] == ReachedBy::Never {
                    arrivals[target] = ReachedBy::By(edge as u32);
                    queue.push_back(target);
                }
            }
        }
        (arrivals, farthest)
    }
}
