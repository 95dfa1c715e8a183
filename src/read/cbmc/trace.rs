//! From the events of CBMC's counterexample to steps, without CBMC's own bookkeeping.

use std::borrow::Cow;

use rustc_hash::FxHashMap;

use super::check::{Location, function_name};
use crate::model::paths;
use crate::model::trace::Step;
use crate::model::value::{Assumption, RESULT, Value};
use crate::read::numbering::{Files, Threads};
use crate::read::origin::Origin;
use crate::source::c::tokens;

const INITIALIZER: &str = "__CPROVER_initialize";
/// CBMC follows one block, chosen freely, and reports a leak if that one is not freed.
const WATCHED_BLOCK: &str = "__CPROVER_memory_leak";
/// JBMC keeps the exception that is on its way up in this variable.
const EXCEPTION: &str = "@inflight_exception";

pub struct Event<'a> {
    pub action: Action<'a>,
    pub location: Location<'a>,
    pub thread: u64,
    pub is_hidden: bool,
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

/// Numbers files, which CBMC spells relative to wherever the compiler ran.
pub struct Places<'o> {
    pub origin: Origin<'o>,
    pub files: Files,
    /// By file, and then by folder.
    known: FxHashMap<String, Vec<(String, u32)>>,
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
    watched_block: Cow<'a, str>,
    threads: Threads,
    /// For each thread, the steps of the calls that have not returned.
    stacks: FxHashMap<u32, Vec<usize>>,
    is_initializing: bool,
    /// While the library runs, this is the program's call of it.
    latest_own_step: Option<usize>,
}

pub struct Failure<'a> {
    pub id: Cow<'a, str>,
    pub description: Cow<'a, str>,
    pub location: Location<'a>,
    pub step: usize,
}

impl<'o> Places<'o> {
    pub fn new(origin: Origin<'o>) -> Self {
        Self { origin, files: Files::default(), known: FxHashMap::default() }
    }

    pub fn step<'a>(&mut self, location: &Location<'_>) -> Step<'a> {
        let line = location.line.filter(|line| *line > 0 && !location.file.is_empty());
        Step { file: line.map(|_| self.number(location)), line, ..Step::default() }
    }

    /// The tokens of a step's line.
    pub fn text_at(&self, step: &Step<'_>) -> Option<String> {
        let path = self.origin.find(&self.files.names[step.file? as usize])?;
        Some(tokens::normalize(self.origin.tree.file(&path)?.line(step.line?)?))
    }

    fn number(&mut self, location: &Location<'_>) -> u32 {
        let Location { file, folder, .. } = location;
        if let Some(known) =
            self.known.get(&**file).into_iter().flatten().find(|it| it.0 == *folder)
        {
            return known.1;
        }
        // Every proof has a `harness.c`, and only the folder tells them apart. A log names no
        // folder, but lies in one that is called like it.
        let in_folder = |folder| self.origin.find(&paths::join(folder, file));
        let own_folder = paths::file_name(paths::without_logs(paths::folder(self.origin.name)));
        let found = match &**folder {
            _ if location.is_built_in() => None,
            "" => self.origin.find(file).or_else(|| in_folder(own_folder)),
            folder => in_folder(folder),
        };
        let found = found.filter(|found| paths::ends_with(found, &paths::without_parents(file)));
        let number = self.files.number(found.as_deref().unwrap_or(file));
        self.known.entry(file.to_string()).or_default().push((folder.to_string(), number));
        number
    }
}

impl<'a> Path<'a> {
    pub fn add(&mut self, event: Event<'a>, places: &mut Places<'_>) {
        match &event.action {
            Action::Call(name) if name == INITIALIZER => self.is_initializing = true,
            Action::Return(name) if name == INITIALIZER => self.is_initializing = false,
            Action::Assignment(name, block) if name == WATCHED_BLOCK => self.watch(block.clone()),
            Action::Assignment(name, value)
                if name.ends_with(EXCEPTION)
                    && value != "null"
                    && event.location.line.is_some() =>
            {
                self.take(Event { action: Action::Pass, ..event }, places);
                self.thrown_at = self.steps.len().checked_sub(1);
            }
            Action::Failure(..) => self.take(event, places),
            _ if self.is_initializing => {}
            Action::Return(name) if is_internal(name) && self.is_in_empty_call() => {
                self.stacks.entry(self.threads.number(event.thread)).or_default().pop();
                self.steps.pop();
            }
            Action::Call(_) | Action::Return(_) => self.take(event, places),
            Action::Assignment(name, _) | Action::Argument(name, _) if is_bookkeeping(name) => {}
            Action::Pass if event.location.function.is_empty() => {}
            _ if event.is_hidden || event.location.is_built_in() => {}
            _ if event.location.line.is_some() => self.take(event, places),
            _ => {}
        }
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
        let mut step = Step { thread, ..places.step(&event.location) };
        let is_own = !event.location.is_built_in();
        match event.action {
            Action::Pass => drop(self.push(step)),
            Action::LoopHead => drop(self.push(Step { loop_head: true, ..step })),
            Action::Call(name) => {
                let name = function_name(name);
                self.entry.get_or_insert_with(|| name.clone());
                let call = self.push(Step { enters: Some(name), ..step });
                self.stacks.entry(thread).or_default().push(call);
            }
            Action::Return(name) => {
                self.stacks.entry(thread).or_default().pop();
                self.push(Step { leaves: Some(function_name(name)), ..step });
            }
            Action::Argument(name, value) => {
                let call = self.steps.last_mut().filter(|it| it.enters.is_some());
                if let Some((call, value)) = call.zip(scalar(name, value)) {
                    call.scope.clone_from(&call.enters);
                    match &mut call.assumption {
                        Some(Assumption::Values(values)) => values.push(value),
                        none => *none = Some(Assumption::Values(vec![value])),
                    }
                }
            }
            Action::Assignment(name, value) => {
                let result_of = result_function(&name);
                let subject = if result_of.is_some() { RESULT.into() } else { name.clone() };
                if let Some(value) = scalar(subject, value) {
                    step.assumption = Some(Assumption::Values(vec![value]));
                    step.result_of =
                        result_of.map(|it| function_name(it.into()).into_owned().into());
                    step.scope =
                        Some(function_name(event.location.function)).filter(|it| !it.is_empty());
                }
                self.push(step);
            }
            Action::Failure(id, description) => {
                let step = self.push(step);
                self.failure = Some(Failure { id, description, location: event.location, step });
            }
        }
        if is_own {
            self.latest_own_step = self.steps.len().checked_sub(1);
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

/// Arrays and structures are left out: their elements follow one by one.
fn scalar<'a>(subject: Cow<'a, str>, written: Cow<'a, str>) -> Option<Value<'a>> {
    let literal: Cow<'a, str> = match written {
        Cow::Borrowed(written) => literal(written).into(),
        Cow::Owned(written) => literal(&written).to_owned().into(),
    };
    let is_scalar = !literal.is_empty() && !literal.starts_with('{');
    (is_scalar && !subject.contains('$')).then_some(Value { subject, literal })
}

fn literal(written: &str) -> &str {
    // A folded constant is written as in `sizeof(int) * 4ul /*16ul*/`.
    let folded = written.trim_end().strip_suffix("*/").and_then(|it| it.rsplit_once("/*"));
    match folded.map_or(written, |parts| parts.1).trim() {
        "TRUE" | "true" => "1",
        "FALSE" | "false" => "0",
        null if null.ends_with("*)NULL)") => "NULL",
        literal => literal,
    }
}
