//! What a trace says about variables at each step, made fit to show.

use rustc_hash::{FxHashMap, FxHashSet};

use super::LocatedTrace;
use super::site::on_statement;
use super::stack::FrameId;
use crate::model::names::Names;
use crate::model::text::shorten;
use crate::model::trace::Step;
use crate::model::trace::memory::{
    Activation, Fact, Memory, ObjectId, ObjectKind, Scalar, Verbosity,
};
use crate::model::value::{Assumption, RESULT};
use crate::source::c::access::{self, AccessKind};
use crate::source::c::{spelling, tokens};

const MAX_LIST_CHARS: usize = 160;
const MAX_FACTS: usize = 64;
const MAX_VALUE_CHARS: usize = 2000;

/// Parts of the names that verifiers make up for themselves.
const INTERNAL: [&str; 7] =
    ["$", "tmp_cc", "__init_invariant", "__CPROVER_", "__ESBMC_", "__CPAchecker_", "malloc_size"];

/// One thing that holds after a step.
pub enum Stated {
    Value(Fact),
    /// Such as `len > 0`.
    Condition(String),
}

impl LocatedTrace<'_> {
    pub fn stated_at(&self, index: usize) -> Vec<Stated> {
        let step = &self.trace.steps[index];
        if step.scope.as_deref().is_some_and(|scope| self.patterns.is_known_assert(scope)) {
            return Vec::new();
        }
        if let Some(memory) = &self.trace.memory {
            let mut seen = FxHashSet::default();
            let parts = memory.assigned_by(index).filter(|part| seen.insert(*part));
            let facts = parts.filter_map(|part| memory.after(index).fact(part, Verbosity::Full));
            return facts.take(MAX_FACTS).map(Stated::Value).collect();
        }
        match step.assumption.as_deref() {
            Some(Assumption::Values(values)) => values
                .iter()
                .filter_map(|value| equation(&value.subject, &value.literal, step))
                .take(MAX_FACTS)
                .collect(),
            Some(Assumption::Text(text)) => text
                .split(';')
                .filter_map(|text| conjunct(text.trim(), step))
                .take(MAX_FACTS)
                .collect(),
            None => Vec::new(),
        }
    }

    /// Such as `len = 0, buf = 0`.
    pub(super) fn values_at(&self, step: usize) -> Option<String> {
        listed(self.stated_at(step).into_iter().map(|stated| match stated {
            Stated::Value(fact) => fact.to_string(),
            Stated::Condition(condition) => condition,
        }))
    }

    /// The values that a step's statement reads, as they are at that step.
    pub fn read_at(&self, step: usize) -> Vec<Fact> {
        let point = on_statement(self.files, self.trace, self.call_tree.points[step], None);
        let statement = self.files.statement(point.position);
        let statement =
            statement.filter(|statement| Some(statement.first_line) <= point.position.line);
        let Some((memory, statement)) = self.trace.memory.as_ref().zip(statement) else {
            return Vec::new();
        };
        let (view, words) = (memory.after(step), spelling::without_casts(&statement.text));
        let mut facts = Vec::new();
        for access in access::accesses(&words)
            .iter()
            .filter(|access| access.usage == AccessKind::Read)
            .take(MAX_FACTS)
        {
            let value = access::locate(view, access.words)
                .and_then(|part| view.value(part, Verbosity::Full));
            let fact =
                value.map(|value| Fact { name: spelling::tidy(&access.words.join(" ")), value });
            facts.extend(fact.filter(|fact| !facts.contains(fact)));
        }
        facts
    }

    /// The memory of a witness that states values only here and there. What it says through a
    /// pointer holds for that step alone, since another name may change it later.
    pub fn stated_memory(&self) -> Memory {
        let (mut memory, frames) = (Memory::default(), &self.call_tree.frames);
        let names: Vec<Names> =
            self.files.program.files().iter().map(|file| file.names()).collect();
        let mut last_steps = vec![0; frames.len()];
        let mut threads = vec![0; frames.len()];
        for (index, (step, point)) in
            self.trace.steps.iter().zip(&self.call_tree.points).enumerate()
        {
            (last_steps[point.frame], threads[point.frame]) = (index, step.thread);
        }
        for (id, frame) in frames.iter().enumerate().rev() {
            if let Some(call) = frame.call {
                last_steps[call.frame] = last_steps[call.frame].max(last_steps[id]);
            }
        }
        for (frame, thread) in frames.iter().zip(threads) {
            let caller = frame.call.map(|call| call.frame);
            memory.add_call(Activation {
                function: frame.name.into(),
                caller,
                thread,
                is_library: false,
            });
        }
        let mut variables: FxHashMap<(Option<FrameId>, String), ObjectId> = FxHashMap::default();
        let mut endings: FxHashMap<usize, Vec<ObjectId>> = FxHashMap::default();
        for (index, point) in self.call_tree.points.iter().enumerate() {
            for stated in self.stated_at(index) {
                let Stated::Value(Fact { name, value }) = stated else { continue };
                if name.contains(['*', '(']) || name.contains("->") || name == "result" {
                    continue;
                }
                let frame = self.owner_of(&name, index, &names);
                let variable = *variables.entry((frame, name)).or_insert_with_key(|(_, name)| {
                    let variable = memory.add_object(ObjectKind::Variable, name, frame);
                    if let Some(frame) = frame {
                        endings.entry(last_steps[frame]).or_default().push(variable);
                    }
                    variable
                });
                memory.write(memory.objects[variable].whole, Scalar::Other(value.into()), false);
            }
            memory.end_step(index, Some(point.frame));
            endings.remove(&index).into_iter().flatten().for_each(|variable| memory.end(variable));
        }
        memory
    }

    /// The call whose variable a step speaks of: its own, the one that it enters, or a caller. A
    /// global has none. `names` are those in the program, and any other is the verifier's.
    fn owner_of(&self, name: &str, index: usize, names: &[Names]) -> Option<FrameId> {
        let (tree, step) = (&self.call_tree, &self.trace.steps[index]);
        let point = tree.points[index];
        let entered =
            tree.points.get(index + 1).map(|next| next.frame).filter(|frame| {
                tree.frames[*frame].call.is_some_and(|call| call.step == point.step)
            });
        let mut frames = entered.into_iter().chain(tree.outwards(point).map(|outer| outer.frame));
        let frame = frames.find(|frame| step.scope.as_deref() == Some(tree.frames[*frame].name));
        let frame = frame.unwrap_or(point.frame);
        let program = &self.files.program;
        let function = program.function_named(tree.frames[frame].name, point.position.function);
        let variable = tokens::split(name).into_iter().next().unwrap_or_default();
        let is_global = function.is_some_and(|function| {
            !program.body(function).locals.iter().any(|local| local == variable)
        }) && names.iter().any(|names| names.identifiers.contains(variable));
        (!is_global).then_some(frame)
    }
}

/// Keeps as many whole items as fit on a line.
pub fn listed(items: impl Iterator<Item = String>) -> Option<String> {
    let mut text = String::new();
    for item in items {
        if text.len() + item.len() > MAX_LIST_CHARS && !text.is_empty() {
            return Some(text + ", …");
        }
        text.extend([if text.is_empty() { "" } else { ", " }, &shorten(&item, 2 * MAX_LIST_CHARS)]);
    }
    (!text.is_empty()).then_some(text)
}

fn conjunct(text: &str, step: &Step<'_>) -> Option<Stated> {
    match text.split_once(" == ").or_else(|| text.split_once(" = ")) {
        Some((name, value)) if !text.contains("&&") && !text.contains("||") => {
            equation(name, value, step)
        }
        _ if matches!(text, "" | "1" | "true") => None,
        _ => Some(Stated::Condition(shorten(text, MAX_VALUE_CHARS))),
    }
}

fn equation(name: &str, value: &str, step: &Step<'_>) -> Option<Stated> {
    let inside = value.strip_prefix('(').and_then(|rest| rest.strip_suffix(')'));
    let bare = inside.filter(|inside| !inside.contains(['(', ')'])).unwrap_or(value);
    let value = shorten(&readable_value(bare), MAX_VALUE_CHARS);
    Some(Stated::Value(Fact { name: readable_name(name, step)?, value }))
}

fn readable_name(name: &str, step: &Step<'_>) -> Option<String> {
    if let Some(function) = name.strip_prefix("return_value_") {
        return Some(format!("{}()", function.split('$').next()?));
    }
    match step.result_of.as_deref() {
        // CBMC names the caller here, not the function that gave the result.
        Some(function) if name == RESULT && step.scope.as_deref() != Some(function) => {
            Some(format!("{function}()"))
        }
        _ if name == RESULT => Some("result".to_owned()),
        _ => (!INTERNAL.iter().any(|part| name.contains(part))).then(|| name.to_owned()),
    }
}

/// CBMC writes the address of a variable as its name, thread and call: `start!0@1`.
fn readable_value(value: &str) -> String {
    let is_instance = |suffix: &str| {
        suffix.contains('@')
            && suffix.chars().all(|symbol| symbol.is_ascii_digit() || symbol == '@')
    };
    match value.split_once('!').filter(|parts| is_instance(parts.1)) {
        Some((variable, _)) => format!("&{}", variable.trim_start_matches('&')),
        None => value.to_owned(),
    }
}
