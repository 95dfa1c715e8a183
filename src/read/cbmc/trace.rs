//! From the events of CBMC's counterexample to steps, without CBMC's own bookkeeping.

use std::borrow::Cow;

use rustc_hash::{FxHashMap, FxHashSet};

use super::check::{Location, function_name};
use super::choices::Choices;
use super::java;
use super::memory::{self, Memory, Write};
use super::places::Places;
use crate::model::paths;
use crate::model::trace::{Hint, HintLevel, Step};
use crate::model::value::{Assumption, RESULT, Value};
use crate::read::numbering::Threads;

const INITIALIZER: &str = "__CPROVER_initialize";
/// CBMC follows one block, chosen freely, and reports a leak if that one is not freed.
const WATCHED_BLOCK: &str = "__CPROVER_memory_leak";
const PASSED_FAILURE: &str = "Another check has failed here already";
const MAX_INPUTS: usize = 64;

pub struct Event<'a> {
    pub action: Action<'a>,
    pub location: Location<'a>,
    pub thread: u64,
    pub is_hidden: bool,
    /// Of what is assigned, or of its elements. Empty if the format does not say.
    pub c_type: Cow<'a, str>,
}

pub enum Action<'a> {
    Pass,
    LoopHead,
    Call(Cow<'a, str>),
    Return(Cow<'a, str>),
    /// A variable and its value.
    Assignment(Cow<'a, str>, Cow<'a, str>),
    Argument(Cow<'a, str>, Cow<'a, str>),
    /// A check's id and description.
    Failure(Cow<'a, str>, Cow<'a, str>),
}

#[derive(Default)]
pub struct Path<'a> {
    pub steps: Vec<Step<'a>>,
    /// The first function that was called. Without one, the path shows no calls.
    pub entry: Option<Cow<'a, str>>,
    /// The last check that failed. A path goes on after a failure, to that of its own check.
    pub failure: Option<Failure<'a>>,
    /// The call that allocated the block that CBMC watches for leaks.
    pub watched_allocation: Option<usize>,
    /// The last step that throws an exception.
    pub thrown_at: Option<usize>,
    pub memory: Memory,
    pub choices: Choices<'a>,
    /// What the verifier chose freely.
    pub inputs: Vec<Input>,
    /// The line on which a function without a body has just given a value.
    line_of_input: Option<u32>,
    /// What the library has written into the program's variables, until it returns.
    library_writes: Vec<String>,
    /// Such as `harness.c:9`: the latest step in the program's own code.
    latest_own_place: (Cow<'a, str>, u32),
    watched_block: Cow<'a, str>,
    threads: Threads,
    /// For each thread, the steps of the calls that have not returned.
    stacks: FxHashMap<u32, Vec<usize>>,
    /// The latest assignment was to a variable whose name another one hides.
    wrote_behind: bool,
    is_initializing: bool,
    has_threads: bool,
    pub is_java: bool,
    /// While the library runs, this is the program's call of it.
    pub latest_own_step: Option<usize>,
}

pub struct Input {
    variable: String,
    /// Such as `len = 5`.
    pub fact: String,
    line: Option<u32>,
    /// A function without a body gave it. Otherwise it is what a variable starts with.
    is_chosen: bool,
}

pub struct Failure<'a> {
    pub id: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub location: Location<'a>,
    pub step: usize,
}

impl<'a> Path<'a> {
    pub fn add(&mut self, mut event: Event<'a>, places: &mut Places<'_>) {
        // A variable that hides another is written as in `main$$1$$count`.
        if let Action::Assignment(name, _) | Action::Argument(name, _) = &mut event.action
            && let Some(scope) = memory::split(name).0.rfind("$$")
        {
            *name = name[scope + 2..].to_owned().into();
        }
        self.is_java |= java::is_java(&event.location);
        self.follow(&event, places);
        match &event.action {
            Action::Call(name) if name == INITIALIZER => self.is_initializing = true,
            Action::Return(name) if name == INITIALIZER => self.is_initializing = false,
            Action::Assignment(name, block) if name == WATCHED_BLOCK => self.watch(block.clone()),
            Action::Assignment(name, value)
                if name.ends_with(java::EXCEPTION)
                    && value != "null"
                    && event.location.line.is_some() =>
            {
                self.take(Event { action: Action::Pass, ..event }, places);
                self.thrown_at = self.steps.len().checked_sub(1);
            }
            Action::Failure(..) => self.take(event, places),
            _ if self.is_initializing => {}
            // A thread starts and ends inside the library, which would hide all that it does.
            Action::Call(_) if event.location.is_built_in() && self.is_outermost(event.thread) => {}
            Action::Return(_) if self.is_outermost(event.thread) => {}
            Action::Return(name) if is_internal(name) && self.is_in_empty_call() => {
                self.stacks.entry(self.threads.number(event.thread)).or_default().pop();
                self.steps.pop();
            }
            Action::Call(_) | Action::Return(_) => self.take(event, places),
            Action::Assignment(name, _) | Action::Argument(name, _) if is_bookkeeping(name) => {}
            Action::Assignment(name, _) | Action::Argument(name, _)
                if self.is_java && java::is_generated(name) => {}
            Action::Pass if event.location.function.is_empty() => {}
            _ if event.is_hidden || event.location.is_built_in() => {}
            _ if event.location.line.is_some() => self.take(event, places),
            _ => {}
        }
    }

    /// Keeps the memory up to date. Hidden steps and those of the library count too.
    fn follow(&mut self, event: &Event<'a>, places: &mut Places<'_>) {
        let is_own = !event.location.is_built_in() && event.location.line.is_some();
        if is_own {
            self.latest_own_place = (event.location.file.clone(), event.location.line.unwrap_or(0));
        }
        // The frames of several threads are not followed, and so nothing is said of them.
        self.has_threads |= event.thread != 0;
        self.choices.follow(event, &self.memory);
        match &event.action {
            Action::Call(name) | Action::Return(name) if name == INITIALIZER => {}
            _ if self.has_threads => self.memory = Memory::default(),
            Action::Call(name) => self.memory.enter(&function_name(name.clone())),
            Action::Return(_) => self.memory.leave(),
            Action::Assignment(name, _) if name.contains('(') => self.memory.forget(name),
            Action::Assignment(name, value) | Action::Argument(name, value)
                if !is_bookkeeping(name) =>
            {
                let is_argument = matches!(event.action, Action::Argument(..));
                let is_known = self.memory.knows(name);
                let is_whole = memory::split(name).1.is_empty();
                // CBMC hides the start of a variable's life if it is given a value at once.
                let kind = match is_own {
                    _ if is_argument || event.is_hidden && is_whole && (is_own || !is_known) => {
                        Write::Declaration
                    }
                    true if self.is_behind(name, value, &event.location, places) => Write::Behind,
                    true => Write::Plain,
                    false if is_whole && !is_known && value.starts_with('{') => Write::Declaration,
                    false => Write::Library,
                };
                self.wrote_behind = kind == Write::Behind;
                let (file, line) = &self.latest_own_place;
                self.memory
                    .write(name, value, kind, || format!("{}:{line}", paths::file_name(file)));
                if kind == Write::Library {
                    self.library_writes.push(name.to_string());
                } else if self.is_java {
                    // Java has no unset variables, so only the entry's arguments are free.
                    if is_argument
                        && self.memory.callers().count() == 1
                        && !java::is_generated(name)
                    {
                        self.note_input(name, true, event.location.line);
                    }
                } else if is_own && !is_argument && !event.is_hidden && !self.is_initializing {
                    let is_unset =
                        !is_known && is_whole && !places.is_initialized(name, &event.location);
                    self.note_input(name, is_unset, event.location.line);
                }
            }
            _ => {}
        }
    }

    /// CBMC names what is written and not the pointer, so `*count = 1` may read as `count = 1`.
    fn is_behind(
        &self,
        name: &str,
        value: &str,
        location: &Location<'_>,
        places: &mut Places<'_>,
    ) -> bool {
        self.memory.is_ambiguous(name)
            && (self.memory.misfits(name, value)
                || places.is_written_through_pointer(memory::split(name).0, location))
    }

    fn note_input(&mut self, name: &str, is_unset: bool, line: Option<u32>) {
        if let Some(function) = result_function(name) {
            self.line_of_input = line.filter(|_| function.contains("nondet"));
            return;
        }
        let (root, part) = memory::split(name);
        // A variable that is given a value later was no input, but merely declared.
        self.inputs.retain(|input| input.variable != root || input.is_chosen || input.line == line);
        let is_chosen = self.line_of_input.take().is_some_and(|it| Some(it) == line);
        if is_unset || is_chosen {
            let fact = self.memory.name_in_source(name).zip(self.memory.shown(root, &part));
            let fact = fact
                .filter(|(name, _)| self.inputs.len() < MAX_INPUTS && !name.starts_with("tmp_"));
            self.inputs.extend(fact.map(|(name, value)| Input {
                variable: root.to_owned(),
                fact: format!("{name} = {value}"),
                line,
                is_chosen,
            }));
        }
    }

    /// A variable with the value that it has now. For an array or a structure, the parts follow.
    fn value(
        &self,
        subject: Cow<'a, str>,
        written: Cow<'a, str>,
        is_whole_wanted: bool,
    ) -> Option<Value<'a>> {
        let literal: Cow<'a, str> = match written {
            Cow::Borrowed(written) => literal(written).into(),
            Cow::Owned(written) => literal(&written).to_owned().into(),
        };
        if literal.is_empty() || literal.starts_with('{') && !is_whole_wanted {
            return None;
        }
        let (root, part) = memory::split(&subject);
        let value = if literal.starts_with('{') {
            self.memory.shown(root, &part)
        } else {
            self.memory.in_words(&literal)
        };
        let in_words = match self.memory.name_in_source(&subject).zip(value) {
            _ if subject == RESULT && !literal.contains("dynamic_object") => None,
            Some((name, value)) if subject != RESULT => Some(format!("{name} = {value}")),
            _ => Some(String::new()),
        };
        let in_words = in_words.map(|it| if self.is_java { java::in_words(&it) } else { it });
        Some(Value { subject, literal, in_words: in_words.map(Into::into) })
    }

    /// Shows what a call of the library, such as `memcpy`, left in the program's variables.
    fn add_library_writes(&mut self, call: usize) {
        let written = std::mem::take(&mut self.library_writes);
        let mut seen = FxHashSet::default();
        let value = |name: &String| {
            let (root, part) = memory::split(name);
            let literal = self
                .memory
                .shown(root, &part)
                .filter(|it| !it.starts_with('{') && self.memory.function_of(name).is_some())?;
            let in_words = Some(format!("{root}{part} = {literal}").into());
            Some(Value { subject: name.clone().into(), literal: literal.into(), in_words })
        };
        let values: Vec<Value<'a>> =
            written.iter().filter(|it| seen.insert(*it)).filter_map(value).collect();
        let scope = values
            .first()
            .and_then(|it| self.memory.function_of(&it.subject))
            .map(|it| it.to_owned().into());
        if let Some(call) = self.steps.get(call).filter(|_| !values.is_empty()) {
            let (file, line, thread) = (call.file, call.line, call.thread);
            self.steps.push(Step {
                file,
                line,
                thread,
                scope,
                assumption: Some(Assumption::Values(values).into()),
                ..Step::default()
            });
        }
    }

    /// Whether `thread` is one that the program started, and has no call open.
    fn is_outermost(&mut self, thread: u64) -> bool {
        thread != 0 && self.stacks.get(&self.threads.number(thread)).is_none_or(Vec::is_empty)
    }

    fn is_in_empty_call(&self) -> bool {
        self.steps.last().is_some_and(|step| step.enters.is_some())
    }

    fn watch(&mut self, block: Cow<'a, str>) {
        if block != self.watched_block && !block.contains("NULL") {
            (self.watched_block, self.watched_allocation) = (block, self.latest_own_step);
        }
    }

    fn take(&mut self, event: Event<'a>, places: &mut Places<'_>) {
        let thread = self.threads.number(event.thread);
        let is_own = !event.location.is_built_in();
        // The library has no text to show, so a return from it needs no place.
        let has_place = is_own || !matches!(event.action, Action::Return(_));
        let place = if has_place { places.step(&event.location) } else { Step::default() };
        let mut step = Step { thread, ..place };
        match event.action {
            Action::Pass => drop(self.push(step)),
            Action::LoopHead => drop(self.push(Step { loop_head: true, ..step })),
            Action::Call(name) => {
                let name = function_name(name);
                self.entry.get_or_insert_with(|| name.clone());
                let call = self.push(Step { enters: Some(name.into()), ..step });
                self.stacks.entry(thread).or_default().push(call);
            }
            Action::Return(name) => {
                let call = self.stacks.entry(thread).or_default().pop();
                self.push(Step { leaves: Some(function_name(name).into()), ..step });
                if let Some(call) =
                    call.filter(|call| !is_own && Some(*call) == self.latest_own_step)
                {
                    self.add_library_writes(call);
                }
            }
            Action::Argument(name, value) => {
                let value = self.value(name, value, false);
                let call = self.steps.last_mut().filter(|it| it.enters.is_some());
                if let Some((call, value)) = call.zip(value) {
                    call.scope.clone_from(&call.enters);
                    match call.assumption.as_deref_mut() {
                        Some(Assumption::Values(values)) => values.push(value),
                        _ => call.assumption = Some(Assumption::Values(vec![value]).into()),
                    }
                }
            }
            Action::Assignment(name, value) => {
                let result_of = result_function(&name);
                let subject = if result_of.is_some() { RESULT.into() } else { name.clone() };
                // The parts of a variable that starts without a value are not listed one by one.
                let is_input = self.inputs.last().is_some_and(|input| input.variable == name);
                if let Some(value) = self.value(subject, value, is_input) {
                    step.assumption = Some(Assumption::Values(vec![value]).into());
                    step.result_of =
                        result_of.map(|it| function_name(it.into()).into_owned().into());
                    let function = function_name(event.location.function);
                    // Through a pointer, a function may write its caller's variable.
                    let owner = match self.wrote_behind {
                        true => Some(self.memory.function_behind(&name).unwrap_or_default()),
                        false => self.memory.function_of(&name),
                    };
                    let owner = owner.filter(|it| *it != function && self.entry.is_some());
                    step.scope = Some(owner.map_or(function, |it| it.to_owned().into()))
                        .filter(|it| !it.is_empty())
                        .map(Into::into);
                }
                self.push(step);
            }
            Action::Failure(id, description) => {
                let step = self.push(step);
                if let Some(earlier) = self.failure.take() {
                    self.mark_passed_failure(&earlier, step);
                }
                self.failure = Some(Failure { id, description, location: event.location, step });
            }
        }
        if is_own {
            self.latest_own_step = self.steps.len().checked_sub(1);
        }
    }

    /// One statement often fails several checks, and only an earlier statement is worth a word.
    fn mark_passed_failure(&mut self, failure: &Failure<'a>, latest: usize) {
        let place = |step: &Step<'_>| (step.file, step.line);
        let now = place(&self.steps[latest]);
        if let Some(step) = self.steps.get_mut(failure.step).filter(|it| place(it) != now) {
            step.hints.push(Hint { level: HintLevel::Detail, text: PASSED_FAILURE.into() });
        }
    }

    /// A step that only says that a line was reached makes way for the next one on that line.
    fn push(&mut self, step: Step<'a>) -> usize {
        let bare =
            Step { file: step.file, line: step.line, thread: step.thread, ..Step::default() };
        let is_failure = self.failure.as_ref().is_some_and(|it| it.step + 1 == self.steps.len());
        self.steps.pop_if(|last| *last == bare && !is_failure);
        self.steps.push(step);
        self.steps.len() - 1
    }

    /// The positions of the calls that are open in `thread` at the end.
    pub fn call_sites(&self, thread: u32) -> impl Iterator<Item = (Option<u32>, Option<u32>)> {
        let calls = self.stacks.get(&thread).into_iter().flatten();
        calls.filter_map(|call| self.steps.get(*call)).map(|call| (call.file, call.line))
    }
}

fn is_internal(function: &str) -> bool {
    function_name(function.into()).starts_with("__CPROVER_")
}

/// A variable that CBMC or its contracts added, or the padding in a structure.
fn is_bookkeeping(variable: &str) -> bool {
    let prefixes = ["__CPROVER_", "__write_set_", "__contract_", "__address_of_", "__car_"];
    prefixes.iter().any(|prefix| variable.starts_with(prefix)) || variable.contains(".$pad")
}

/// CBMC keeps the result of a call of `f` in `return_value_f`, or in `return_value_f$1`.
fn result_function(variable: &str) -> Option<&str> {
    let function = variable.strip_prefix("return_value_")?;
    let is_whole = !function.contains(['.', '[']);
    function.split('$').next().filter(|_| is_whole)
}

pub fn literal(written: &str) -> &str {
    // A folded constant is written as in `sizeof(int) * 4ul /*16ul*/`.
    let folded = written.trim_end().strip_suffix("*/").and_then(|it| it.rsplit_once("/*"));
    match folded.map_or(written, |parts| parts.1).trim() {
        "TRUE" | "true" => "1",
        "FALSE" | "false" => "0",
        null if null.ends_with("*)NULL)") => "NULL",
        literal => literal,
    }
}
