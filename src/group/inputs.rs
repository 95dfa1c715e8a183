//! The inputs that a failure depends on: values that the verifier chose, followed through memory.

use std::collections::BTreeMap;

use rustc_hash::FxHashSet;

use crate::locate::LocatedTrace;
use crate::locate::steps::ShownStep;
use crate::model::trace::memory::{Fact, Memory, ObjectKind, PartId, Time, Verbosity, View, Write};
use crate::source::c::{access, known_functions, spelling, tokens};
use crate::source::{Statement, StatementKind};

const MAX_INPUTS: usize = 8;
const MAX_STEERING_INPUTS: usize = 2;
/// Beyond this many writes, the search keeps what it has found.
const MAX_WRITES: usize = 20_000;
/// More chosen elements of one array than this are shown as that array.
const MAX_SINGLE_MEMBERS: usize = 4;

pub struct Input {
    pub fact: Fact,
    /// A step that reads it on the way to the failure.
    pub step: usize,
    part: PartId,
}

struct Search<'m> {
    memory: &'m Memory,
    seen: FxHashSet<(PartId, Time)>,
    pending: Vec<(PartId, &'m Write)>,
    /// The chosen scalars, keyed by when the verifier chose them, each with the memory in which it
    /// was last read.
    chosen: BTreeMap<Time, (PartId, View<'m>)>,
}

impl LocatedTrace<'_> {
    /// The steps that read the inputs of the failure.
    pub fn steps_reading_inputs(&self) -> Vec<usize> {
        if self.trace.memory.is_none() {
            return Vec::new();
        }
        let events = self.events();
        let decisive =
            events.iter().zip(self.slice(&events)).filter(|(_, is_decisive)| *is_decisive);
        let decisive: Vec<&ShownStep> = decisive.map(|(event, _)| event).collect();
        self.inputs(&decisive).iter().map(|input| input.step).collect()
    }

    /// The inputs that the failure depends on, in the order in which the verifier chose them.
    pub fn inputs(&self, decisive: &[&ShownStep]) -> Vec<Input> {
        let Some(memory) = self.trace.memory.as_deref() else { return Vec::new() };
        let last = memory.after(self.trace.steps.len().saturating_sub(1));
        let mut search = Search {
            memory,
            seen: FxHashSet::default(),
            pending: Vec::new(),
            chosen: BTreeMap::new(),
        };
        let has_sources =
            self.call_tree.points.iter().any(|point| point.position.function.is_some());
        search.want(last, &memory.read_by_failure);
        if self.trace.clause.is_some() {
            // A macro in a contract, such as `array_bound(r->coeffs, …)`, does not show which
            // memory it reads through its pointer.
            let targets =
                memory.read_by_failure.iter().filter_map(|pointer| last.address(*pointer));
            let objects: Vec<PartId> = targets.map(|to| memory.object_of(to.part).whole).collect();
            search.want(last, &objects);
            // A trace also does not say what the return value in a postcondition was calculated
            // from.
            let parameters = memory.objects.iter().filter(|object| {
                object.call == last.call && matches!(object.kind, ObjectKind::Parameter(_))
            });
            search.want(last, &parameters.map(|parameter| parameter.whole).collect::<Vec<_>>());
        }
        if !has_sources {
            // Without the statements, any variable that still has its chosen value may matter.
            let variables = memory
                .objects
                .iter()
                .filter(|object| !object.is_block() && object.kind != ObjectKind::Result);
            search.want(last, &variables.map(|variable| variable.whole).collect::<Vec<_>>());
        }
        let (sites, others): (Vec<&ShownStep>, Vec<&ShownStep>) =
            decisive.iter().partition(|event| event.is_site);
        self.follow(&mut search, &sites);
        let direct: FxHashSet<Time> = search.chosen.keys().copied().collect();
        self.follow(&mut search, &others);
        // What only steers the path comes second to what the failing check is calculated from.
        let mut room = MAX_STEERING_INPUTS.max(MAX_INPUTS.saturating_sub(2 * direct.len()));
        search.chosen.retain(|time, _| {
            let is_kept = direct.contains(time) || room > 0;
            room = room.saturating_sub(usize::from(!direct.contains(time)));
            is_kept
        });
        let mut inputs = search.into_inputs();
        inputs.truncate(MAX_INPUTS);
        inputs
    }

    /// Follows what the sites, conditions and results among the `events` read, back to where it
    /// came from.
    fn follow(&self, search: &mut Search<'_>, events: &[&ShownStep]) {
        let memory = search.memory;
        for event in events {
            let Some(step) = event.point.step else { continue };
            let decides = |statement: &&Statement| {
                event.is_site
                    || matches!(statement.kind, StatementKind::Condition | StatementKind::Return)
            };
            for statement in self.statements_at(step).into_iter().filter(decides) {
                let view = memory.before(step);
                search.want(view, &access::reads(view, &spelling::without_casts(&statement.text)));
            }
        }
        while let Some((part, write)) = search.pending.pop() {
            let (view, parts) = self.sources_of(memory, part, write);
            search.want(view, &parts);
        }
    }

    fn statements_at(&self, step: usize) -> Vec<&Statement> {
        let position = self.call_tree.points.get(step).map(|point| point.position);
        let Some((function, line)) = position.and_then(|at| at.function.zip(at.line)) else {
            return Vec::new();
        };
        let body = self.files.program.body(function);
        let statements = body.statements_at(line).map(|index| body.statement(index));
        statements.filter(|statement| statement.first_line <= line).collect()
    }

    /// The parts that a write's value was calculated from, and the memory in which they were read.
    fn sources_of<'m>(
        &self,
        memory: &'m Memory,
        part: PartId,
        write: &Write,
    ) -> (View<'m>, Vec<PartId>) {
        let (mut step, object) = (memory.step_at(write.time), memory.object_of(part));
        let is_argument = matches!(object.kind, ObjectKind::Parameter(_))
            && memory.parts[part].writes[0].time == write.time;
        // A log shows no call, so its arguments arrive with the first step in the function.
        if is_argument && memory.after(step).call == object.call {
            step = step.saturating_sub(1);
        }
        let view = memory.before(step);
        let statements = self.statements_at(step);
        let mut statements: Vec<Vec<&str>> =
            statements.iter().map(|statement| spelling::without_casts(&statement.text)).collect();
        if let (ObjectKind::Parameter(position), Some(call)) = (&object.kind, object.call)
            && is_argument
        {
            let function = &memory.calls[call].function;
            let argument = statements.iter().find_map(|words| {
                Some(tokens::arguments(words, function)?.get(*position)?.to_vec())
            });
            match (argument, view.variable(&object.name)) {
                (Some(argument), _) => statements = vec![argument],
                // The function that checks a contract passes its own parameters on.
                (None, Some(namesake)) if statements.iter().all(Vec::is_empty) => {
                    return (view, vec![memory.objects[namesake].whole]);
                }
                (None, _) => {}
            }
        } else if statements.iter().any(|words| words.contains(&&*object.name)) {
            statements.retain(|words| words.contains(&&*object.name));
        }
        let mut parts = Vec::new();
        for words in &statements {
            let read = access::reads(view, words);
            if words.iter().any(|word| known_functions::accesses_memory(word)) {
                let behind = |pointer: &PartId| {
                    access::array_at(view, *pointer).or(view.address(*pointer).map(|to| to.part))
                };
                let taken = access::accesses(words)
                    .into_iter()
                    .filter_map(|at| access::locate(view, at.words));
                let copied = read.iter().filter_map(behind).chain(taken);
                parts
                    .extend(copied.filter(|source| {
                        memory.parts[*source].object != memory.parts[part].object
                    }));
            }
            parts.extend(read);
        }

        let narrowed = |source: PartId| same_member(memory, part, source).unwrap_or(source);
        (view, parts.into_iter().map(narrowed).collect())
    }
}

/// Follows a member back through a copy of its structure: for `a.len` after `a = b`, it gives
/// `b.len`.
fn same_member(memory: &Memory, copy: PartId, source: PartId) -> Option<PartId> {
    let path = memory.path(memory.object_of(copy).whole, copy);
    (0..path.len()).find_map(|start| {
        path[start..].iter().try_fold(source, |part, member| memory.member(part, member))
    })
}

impl<'m> Search<'m> {
    fn want(&mut self, view: View<'m>, parts: &[PartId]) {
        for leaf in parts.iter().flat_map(|part| self.memory.leaves(*part)) {
            let Some(write) = view.latest_write(leaf) else { continue };
            if self.seen.len() == MAX_WRITES {
                return;
            } else if !self.seen.insert((leaf, write.time)) {
            } else if write.is_chosen {
                self.chosen.insert(write.time, (leaf, view));
            } else {
                self.pending.push((leaf, write));
            }
        }
    }

    fn into_inputs(self) -> Vec<Input> {
        let memory = self.memory;
        let parent = |leaf: PartId| memory.parts[leaf].parent.as_ref().map(|(parent, _)| *parent);
        let chosen: Vec<(Time, (PartId, View<'_>))> = self.chosen.into_iter().collect();
        let mut inputs: Vec<Input> = Vec::new();
        for siblings in chosen.chunk_by(|(_, (one, _)), (_, (other, _))| {
            parent(*one).is_some() && parent(*one) == parent(*other)
        }) {
            let array = parent(siblings[0].1.0).filter(|array| {
                siblings.len() > MAX_SINGLE_MEMBERS && memory.length_of(*array).is_some()
            });
            let shown = if array.is_some() { &siblings[siblings.len() - 1..] } else { siblings };
            for (time, (leaf, reading)) in shown {
                let part = array.unwrap_or(*leaf);
                let Some(value) = View { time: *time, ..*reading }.value(part, Verbosity::Full)
                else {
                    continue;
                };
                // A heap block is named as it was where it was allocated, since a reader knows the
                // harness's name for it.
                let calls = std::iter::successors(reading.call, |call| memory.calls[*call].caller);
                let views: Vec<View<'_>> =
                    calls.map(|call| View { call: Some(call), ..*reading }).collect();
                let name = if memory.object_of(part).is_block() {
                    views.iter().rev().find_map(|view| view.name(part))
                } else {
                    View { call: memory.object_of(part).call, ..*reading }.name(part)
                };
                inputs.extend(name.map(|name| Input {
                    fact: Fact { name, value },
                    step: memory.step_at(reading.time + 1),
                    part,
                }));
            }
        }
        tell_namesakes_apart(memory, &mut inputs);
        inputs
    }
}

/// An input `n` beside another `n` of the failing function becomes `n = 8 in harness`.
fn tell_namesakes_apart(memory: &Memory, inputs: &mut [Input]) {
    let last = memory.after(usize::MAX);
    for input in inputs {
        let object = memory.object_of(input.part);
        let namesake = last.variable(&object.name).map(|namesake| &memory.objects[namesake]);
        let is_other = namesake.is_some_and(|namesake| {
            namesake.call != object.call
                && input.part == object.whole
                && memory.read_by_failure.contains(&namesake.whole)
                && last.value(namesake.whole, Verbosity::Full).as_ref() != Some(&input.fact.value)
        });
        if is_other && let Some(call) = object.call {
            input.fact.value += &format!(" in {}", memory.calls[call].function);
        }
    }
}
