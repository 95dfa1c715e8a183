//! From the events of CBMC's counterexample to steps, without CBMC's own bookkeeping.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::check::{Location, function_name};
use super::choices::Choices;
use super::java;
use super::memory::Recorder;
use super::memory::literal::{self, Lvalue};
use super::places::Places;
use crate::model::trace::{Hint, HintLevel, Step};
use crate::model::value::{Assumption, Literal, RESULT, Value};
use crate::read::numbering::Threads;

pub const INITIALIZER: &str = "__CPROVER_initialize";
/// CBMC follows one block, chosen freely, and reports a leak if that one is not freed.
const WATCHED_BLOCK: &str = "__CPROVER_memory_leak";
/// CBMC assigns what `f` returns to `goto_symex$$return_value$$f`.
const RETURNED: &str = "goto_symex$$return_value$$";
const PASSED_FAILURE: &str = "Another check has failed here already";

pub struct Event<'a> {
    pub action: Action<'a>,
    pub location: Location<'a>,
    pub thread: u64,
    pub is_hidden: bool,
    /// The type of what is assigned, or of its elements. It is empty if the format does not say.
    pub c_type: Cow<'a, str>,
}

pub enum Action<'a> {
    Pass,
    LoopHead,
    Call(Cow<'a, str>),
    Return(Cow<'a, str>),
    Assignment(Lvalue<'a>, Literal<'a>),
    Argument(Lvalue<'a>, Literal<'a>),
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
    pub memory: Recorder<'a>,
    pub choices: Choices<'a>,
    watched_block: Literal<'a>,
    threads: Threads,
    /// For each thread, the steps of the calls that have not returned.
    stacks: FxHashMap<u32, Vec<usize>>,
    is_initializing: bool,
    is_java: bool,
    /// While the library runs, this is the program's call of it.
    pub latest_own_step: Option<usize>,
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
        if let Action::Assignment(lvalue, _) | Action::Argument(lvalue, _) = &mut event.action
            && let Some(scope) = literal::split_name(&lvalue.text).0.rfind("$$")
            && !lvalue.text.starts_with(RETURNED)
        {
            lvalue.text = lvalue.text[scope + 2..].to_owned().into();
        }
        self.is_java |= java::is_java(&event.location);
        self.choices.follow(&event, &self.memory);
        self.memory.follow(&event, places);
        match &event.action {
            Action::Call(name) if name == INITIALIZER => self.is_initializing = true,
            Action::Return(name) if name == INITIALIZER => self.is_initializing = false,
            Action::Assignment(lvalue, block) if lvalue.text == WATCHED_BLOCK => self.watch(block),
            Action::Assignment(lvalue, value)
                if lvalue.text.ends_with(java::EXCEPTION)
                    && value.scalar() != Some("null")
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
            Action::Assignment(lvalue, _) | Action::Argument(lvalue, _)
                if is_bookkeeping(lvalue.text.trim_start_matches(RETURNED))
                    || self.is_java && java::is_generated(&lvalue.text) => {}
            Action::Pass if event.location.function.is_empty() => {}
            _ if event.is_hidden || event.location.is_built_in() => {}
            _ if event.location.line.is_some() => self.take(event, places),
            _ => {}
        }
    }

    /// Adds a step that shows what a call of the library, such as `memcpy`, has written.
    fn add_library_writes(&mut self, call: usize) {
        if let Some(step) = self.steps.get(call)
            && self.memory.view().memory.has_assignment_since(call)
        {
            let Step { file, line, thread, .. } = *step;
            self.steps.push(Step { file, line, thread, ..Step::default() });
            self.memory.end_step(self.steps.len() - 1);
        }
    }

    /// Whether `thread` is one that the program started, and has no call open.
    fn is_outermost(&mut self, thread: u64) -> bool {
        thread != 0 && self.stacks.get(&self.threads.number(thread)).is_none_or(Vec::is_empty)
    }

    fn is_in_empty_call(&self) -> bool {
        self.steps.last().is_some_and(|step| step.enters.is_some())
    }

    fn watch(&mut self, block: &Literal<'a>) {
        let is_null = block.scalar().is_some_and(|address| address.contains("NULL"));
        if *block != self.watched_block && !is_null {
            (self.watched_block, self.watched_allocation) = (block.clone(), self.latest_own_step);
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
            Action::Argument(lvalue, value) => {
                let value = stated(lvalue.text, value);
                let call = self.steps.last_mut().filter(|step| step.enters.is_some());
                if let Some((call, value)) = call.zip(value) {
                    call.scope.clone_from(&call.enters);
                    match call.assumption.as_deref_mut() {
                        Some(Assumption::Values(values)) => values.push(value),
                        _ => call.assumption = Some(Assumption::Values(vec![value]).into()),
                    }
                }
            }
            Action::Assignment(lvalue, value) => {
                let result_of = result_function(&lvalue.text);
                let subject = if result_of.is_some() { RESULT.into() } else { lvalue.text.clone() };
                if let Some(value) = stated(subject, value) {
                    step.assumption = Some(Assumption::Values(vec![value]).into());
                    step.result_of =
                        result_of.map(|name| function_name(name.into()).into_owned().into());
                    let function = function_name(event.location.function);
                    step.scope = (!function.is_empty()).then(|| function.into());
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
        if is_own && let Some(latest) = self.steps.len().checked_sub(1) {
            self.latest_own_step = Some(latest);
            self.memory.end_step(latest);
        }
    }

    /// One statement often fails several checks, and only an earlier statement is worth a word.
    fn mark_passed_failure(&mut self, failure: &Failure<'a>, latest: usize) {
        let place = |step: &Step<'_>| (step.file, step.line);
        let now = place(&self.steps[latest]);
        if let Some(step) = self.steps.get_mut(failure.step).filter(|step| place(step) != now) {
            step.hints.push(Hint { level: HintLevel::Detail, text: PASSED_FAILURE.into() });
        }
    }

    /// A step that only says that a line was reached makes way for the next one on that line.
    fn push(&mut self, step: Step<'a>) -> usize {
        let bare =
            Step { file: step.file, line: step.line, thread: step.thread, ..Step::default() };
        let is_failure =
            self.failure.as_ref().is_some_and(|failure| failure.step + 1 == self.steps.len());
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
pub fn is_bookkeeping(variable: &str) -> bool {
    let prefixes = ["__CPROVER_", "__write_set_", "__contract_", "__address_of_", "__car_"];
    prefixes.iter().any(|prefix| variable.starts_with(prefix)) || variable.contains(".$pad")
}

/// CBMC keeps the result of a call of `f` in `return_value_f`, or in `return_value_f$1`.
pub fn result_function(variable: &str) -> Option<&str> {
    let function = variable.strip_prefix("return_value_")?;
    let is_whole = !function.contains(['.', '[']);
    if is_whole { function.split('$').next() } else { None }
}

/// A scalar in CBMC's own words, which a replay needs.
fn stated<'a>(subject: Cow<'a, str>, value: Literal<'a>) -> Option<Value<'a>> {
    let literal = match value {
        Literal::Scalar(Cow::Borrowed(written)) => literal::plain(written).into(),
        Literal::Scalar(Cow::Owned(written)) => literal::plain(&written).to_owned().into(),
        Literal::Missing | Literal::Parts(_) => return None,
    };
    Some(Value { subject, literal })
}
