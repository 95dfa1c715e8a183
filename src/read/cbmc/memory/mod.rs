//! Records CBMC's assignments as a [`Memory`].
//!
//! CBMC names a variable without saying whose it is, and writes `count = 1` for `*p = 1` as well.
//! `owner` works out which variable is meant. Where it cannot, each that may be meant becomes
//! unknown, so that no wrong value is ever shown.

mod address;
pub mod literal;
mod owner;
mod store;

use std::borrow::Cow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use self::literal::{Lvalue, Target, UpdatedPart};
use super::check::{Location, function_name};
use super::java;
use super::places::Places;
use super::trace::{Action, Event, INITIALIZER, is_bookkeeping, result_function};
use crate::model::paths;
use crate::model::trace::memory::{
    Activation, CallId, Memory, ObjectId, ObjectKind, PartId, Time, View,
};
use crate::model::value::Literal;
use crate::source::c::scopes::Declaration;
use crate::source::c::tokens;

/// The functions of CBMC's library whose blocks may hold anything.
pub const ALLOCATORS: [&str; 2] = ["malloc", "__CPROVER_contracts_is_fresh"];

#[derive(Default)]
pub struct Recorder<'a> {
    memory: Memory,
    /// What CBMC says of each object beyond the model, by the object's id.
    traits: Vec<Traits>,
    /// The variables that are alive and the allocated blocks, by CBMC's names for them.
    alive: FxHashMap<String, Vec<ObjectId>>,
    /// The variables that an address such as `level!0@1` has meant.
    instances: FxHashMap<String, Vec<ObjectId>>,
    unions: FxHashSet<PartId>,
    stacks: FxHashMap<u64, Vec<Frame>>,
    thread: u64,
    /// Arguments whose call has no frame yet, in a trace or a thread that shows no calls.
    waiting_arguments: Vec<(String, Literal<'a>)>,
    functions_with_body: FxHashSet<String>,
    /// The latest line of the program's own code, and when the trace came to it.
    line: (Cow<'a, str>, u32),
    line_since: Time,
    /// The size that the latest allocation asked for.
    requested_bytes: Option<u64>,
    /// What a function without a body has just given back, which may be assigned next.
    chosen_result: Option<Literal<'a>>,
    phase: Phase,
    shows_calls: bool,
    has_contracts: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
enum Phase {
    #[default]
    Running,
    /// The globals get their first values.
    Initializing,
    /// A call has begun, and its arguments are still the caller's business.
    Entering,
    /// A function has returned. Its variables last until the step of its return has been taken.
    Leaving { had_body: bool },
}

struct Frame {
    call: CallId,
    variables: Vec<ObjectId>,
    parameters: usize,
}

#[derive(Default)]
struct Traits {
    /// CBMC's name for it.
    name: String,
    symbol: String,
    /// Its type, or that of its elements. Empty if the format does not say.
    element_type: String,
    is_array: bool,
    is_pointer: Option<bool>,
    /// A pointer may lead to it.
    is_shared: bool,
    /// The file and the line on which it came to be.
    origin: (String, u32),
    declaration: Option<Declaration>,
    members: usize,
}

/// One of CBMC's assignments.
struct Assignment<'e, 'a> {
    event: &'e Event<'a>,
    target: Target<'e>,
    symbol: &'e str,
    value: &'e Literal<'a>,
}

impl Assignment<'_, '_> {
    fn is_whole(&self) -> bool {
        self.target.path.is_empty()
            && self.target.extent == UpdatedPart::Whole
            && !self.target.is_cast
    }
}

impl<'a> Recorder<'a> {
    /// Applies one event to the memory. Hidden steps and those of the library count too.
    pub fn follow(&mut self, event: &Event<'a>, places: &mut Places<'_>) {
        let is_argument = matches!(event.action, Action::Argument(..));
        let was_entering = self.phase == Phase::Entering;
        if let Phase::Leaving { had_body } = self.phase {
            self.leave();
            self.chosen_result = (!had_body).then_some(Literal::Missing);
        }
        if self.phase != Phase::Initializing && !(was_entering && is_argument) {
            self.phase = Phase::Running;
        }
        self.thread = event.thread;
        self.memory.has_threads |= event.thread != 0;
        self.memory.has_references |= java::is_java(&event.location);
        if !is_argument && self.phase == Phase::Running {
            self.arrive(event, places);
        }
        match &event.action {
            Action::Call(name) if name == INITIALIZER => {
                (self.phase, self.shows_calls) = (Phase::Initializing, true);
            }
            Action::Return(name) if name == INITIALIZER => self.phase = Phase::Running,
            Action::Call(_) | Action::Return(_)
                if event.thread != 0 || self.phase == Phase::Initializing => {}
            Action::Call(name) => {
                self.has_contracts |=
                    name.starts_with("__CPROVER_contracts_") || name.starts_with("contract::");
                (self.phase, self.shows_calls) = (Phase::Entering, true);
                self.enter(&function_name(name.clone()));
            }
            Action::Return(name) => {
                let name = function_name(name.clone());
                let had_body = !was_entering || self.functions_with_body.contains(&*name);
                self.phase = Phase::Leaving { had_body };
            }
            Action::Assignment(lvalue, value) | Action::Argument(lvalue, value) => {
                self.assign(event, lvalue, value, places);
            }
            Action::Pass | Action::LoopHead | Action::Failure(..) => {}
        }
    }

    /// Notes where the trace is: which function runs, and which variables have gone out of scope.
    fn arrive(&mut self, event: &Event<'a>, places: &mut Places<'_>) {
        let location = &event.location;
        let function = function_name(location.function.clone());
        if !function.is_empty() && !self.functions_with_body.contains(&*function) {
            self.functions_with_body.insert(function.to_string());
        }
        // The steps of a thread come in the order of their effects, and its calls do not.
        let follows_names = event.thread != 0 || !self.shows_calls;
        if follows_names && !function.is_empty() && !event.is_hidden {
            self.switch_to(&function, event, places);
        }
        let call = self.stack().last().map(|frame| frame.call);
        let is_running = call.is_some_and(|call| *self.memory.calls[call].function == *function);
        if is_running && let Some(call) = call {
            self.memory.calls[call].is_library |= location.is_built_in();
        }
        let Some(line) = location.line else { return };
        if location.is_built_in() || (&self.line.0, self.line.1) == (&location.file, line) {
            return;
        }
        (self.line, self.line_since) = ((location.file.clone(), line), self.memory.now());
        self.chosen_result = None;
        if is_running {
            self.end_variables(|traits| {
                let is_outside = |at: &Declaration| line < at.first_line || line > at.last_line;
                traits.origin.0 == location.file
                    && traits.declaration.as_ref().is_some_and(is_outside)
            });
        }
    }

    /// Without calls to go by, a step in another function has entered it or returned to it.
    fn switch_to(&mut self, function: &str, event: &Event<'a>, places: &mut Places<'_>) {
        let is_it = |frame: &Frame| *self.memory.calls[frame.call].function == *function;
        match self.stack().iter().rposition(is_it) {
            Some(depth) if depth + 1 == self.stack().len() => {}
            Some(depth) => {
                self.waiting_arguments.clear();
                while self.stack().len() > depth + 1 {
                    self.leave();
                }
            }
            None => {
                self.enter(function);
                for (name, value) in std::mem::take(&mut self.waiting_arguments) {
                    let Some(target) = Target::parse(&name) else { continue };
                    self.pass(&Assignment { event, target, symbol: "", value: &value }, places);
                }
            }
        }
    }

    fn stack(&self) -> &[Frame] {
        self.stacks.get(&self.thread).map_or(&[], Vec::as_slice)
    }

    fn enter(&mut self, function: &str) {
        let call = self.memory.add_call(Activation {
            function: function.into(),
            caller: self.stack().last().map(|frame| frame.call),
            thread: self.thread as u32,
            is_library: function.starts_with("__CPROVER_") || function.starts_with("contract::"),
        });
        let frame = Frame { call, variables: Vec::new(), parameters: 0 };
        self.stacks.entry(self.thread).or_default().push(frame);
    }

    fn leave(&mut self) {
        self.end_variables(|_traits| true);
        self.stacks.entry(self.thread).or_default().pop();
    }

    /// Ends some variables of the innermost call.
    fn end_variables(&mut self, has_ended: impl Fn(&Traits) -> bool) {
        let Some(frame) = self.stacks.entry(self.thread).or_default().last_mut() else { return };
        for object in frame.variables.extract_if(.., |object| has_ended(&self.traits[*object])) {
            self.memory.end(object);
            if let Some(namesakes) = self.alive.get_mut(&self.traits[object].name) {
                namesakes.retain(|namesake| *namesake != object);
            }
        }
    }

    fn assign(
        &mut self,
        event: &Event<'a>,
        lvalue: &Lvalue<'a>,
        value: &Literal<'a>,
        places: &mut Places<'_>,
    ) {
        self.has_contracts |= lvalue.text.starts_with("__dfcc_");
        let target = Target::parse(&lvalue.text).filter(|target| !is_bookkeeping(target.root));
        let Some(target) = target else { return };
        let assignment = Assignment { event, target, symbol: &lvalue.symbol, value };
        let root = assignment.target.root;
        let is_argument = matches!(event.action, Action::Argument(..));
        let is_fresh_size =
            root == "size" && is_argument && self.callers().next() == Some(ALLOCATORS[1]);
        if is_fresh_size || matches!(root, "malloc_size" | "alloc_size") {
            let size = value.scalar().and_then(|size| tokens::integer(literal::plain(size)));
            self.requested_bytes = size.and_then(|size| size.try_into().ok());
        }
        if is_block(root) {
            self.assign_block(&assignment, places);
        } else if let Some(function) = result_function(root) {
            self.assign_result(&assignment, &function_name(function.into()), places);
        } else if self.is_temporary(&assignment, places) {
        } else if is_argument && self.phase == Phase::Entering {
            self.pass(&assignment, places);
        } else if is_argument || !self.shows_calls && self.is_argument_in_log(&assignment, places) {
            self.waiting_arguments.push((lvalue.text.to_string(), value.clone()));
        } else if self.phase == Phase::Initializing
            || !self.shows_calls && event.location.function.is_empty()
        {
            self.initialize(&assignment, places);
        } else if !self.stack().is_empty() {
            self.assign_variable(&assignment, places);
        }
    }

    /// A variable of CBMC's own making, such as `tmp_if_expr`.
    fn is_temporary(&self, assignment: &Assignment<'_, 'a>, places: &mut Places<'_>) -> bool {
        let Assignment { target: Target { root, .. }, symbol, event, .. } = assignment;
        if symbol.contains("$tmp") || root.contains(['$', '#']) && !root.contains("$link") {
            return true;
        }
        if self.memory.has_references {
            return java::is_generated(root);
        }
        (root.starts_with("tmp_") || root.starts_with("__"))
            && !matches!(event.action, Action::Argument(..) if root.starts_with("tmp_"))
            && self.alive.get(*root).is_none_or(Vec::is_empty)
            && !places
                .words_at(&event.location)
                .is_some_and(|words| words.iter().any(|word| word == root))
    }

    /// A block's first value says that it was allocated.
    fn assign_block(&mut self, assignment: &Assignment<'_, 'a>, places: &mut Places<'_>) {
        let (root, function) = (assignment.target.root, &*assignment.event.location.function);
        let is_chosen = ALLOCATORS.contains(&function);
        let block = match self.alive.get(root).and_then(|blocks| blocks.first()) {
            Some(block) => *block,
            // The instrumentation of contracts keeps its own books in blocks.
            None if function.starts_with("__CPROVER_contracts_") && !is_chosen => return,
            None => self.add_block(root, Some(assignment)),
        };
        let part = self.store(block, assignment, is_chosen, places);
        if !is_chosen && !matches!(function, "calloc" | "realloc") {
            self.note(assignment, part);
        }
    }

    fn add_block(&mut self, name: &str, first: Option<&Assignment<'_, 'a>>) -> ObjectId {
        let place = format!("{}:{}", paths::file_name(&self.line.0), self.line.1);
        let block = self.memory.add_block(&place, self.requested_bytes.take());
        self.register(block, name, first);
        // CBMC's JSON leaves out an array whose size is no constant, which is one of bytes.
        if self.traits[block].element_type.is_empty()
            && first.is_some_and(|first| *first.value == Literal::Missing)
        {
            (self.traits[block].element_type, self.traits[block].is_array) =
                ("char".to_owned(), true);
        }
        self.memory.objects[block].has_bytes = address::is_byte(&self.traits[block].element_type);
        block
    }

    /// CBMC keeps what `f` gives back in a variable of the caller, `return_value_f`.
    fn assign_result(
        &mut self,
        assignment: &Assignment<'_, 'a>,
        function: &str,
        places: &mut Places<'_>,
    ) {
        let event = assignment.event;
        if event.is_hidden || event.location.is_built_in() || function.starts_with("__CPROVER_") {
            return;
        }
        let latest = self.view().result(function);
        let result = match latest {
            Some(result) if !assignment.is_whole() => result,
            _ => {
                let root = assignment.target.root;
                self.end_variables(|traits| traits.name == root);
                self.add_variable(ObjectKind::Result, function, assignment)
            }
        };
        let is_chosen = !self.functions_with_body.contains(function)
            && (self.shows_calls || function.contains("nondet"));
        let part = self.store(result, assignment, is_chosen, places);
        self.note(assignment, part);
        self.chosen_result = is_chosen.then(|| assignment.value.clone());
    }

    /// Gives a parameter of the innermost call its value.
    fn pass(&mut self, assignment: &Assignment<'_, 'a>, places: &mut Places<'_>) {
        let Some(frame) = self.stacks.entry(self.thread).or_default().last_mut() else { return };
        if self.memory.calls[frame.call].is_library {
            return;
        }
        let root = assignment.target.root;
        let known = frame.variables.iter().find(|object| self.traits[**object].name == root);
        let parameter = known.copied().unwrap_or_else(|| {
            let position =
                self.stacks.entry(self.thread).or_default().last_mut().map_or(0, |frame| {
                    frame.parameters += 1;
                    frame.parameters - 1
                });
            // To check a contract, CBMC wraps the function in one whose parameters end in
            // `_wrapper`.
            let name =
                root.strip_suffix("_wrapper").filter(|name| self.has_contracts && !name.is_empty());
            self.add_variable(ObjectKind::Parameter(position), name.unwrap_or(root), assignment)
        });
        let is_of_entry = self.thread == 0 && self.shows_calls && self.stack().len() == 1;
        let part = self.store(parameter, assignment, is_of_entry, places);
        self.memory.note_assignment(part);
    }

    /// Gives a global or a static variable its first value, which CBMC may do field by field.
    fn initialize(&mut self, assignment: &Assignment<'_, 'a>, places: &mut Places<'_>) {
        let (root, location) = (assignment.target.root, &assignment.event.location);
        let is_it = |object: &ObjectId| self.traits[*object].origin == origin_of(location);
        let known = self.alive.get(root).into_iter().flatten().copied().find(is_it);
        let global = known.unwrap_or_else(|| {
            let kind = match function_name(location.function.clone()) {
                function if function.is_empty() || function.starts_with("__CPROVER_") => {
                    ObjectKind::Variable
                }
                function => ObjectKind::Static(Rc::from(&*function)),
            };
            let global = self.memory.add_object(kind, &function_name(root.into()), None);
            self.register(global, root, Some(assignment));
            global
        });
        self.store(global, assignment, false, places);
    }

    fn add_variable(
        &mut self,
        kind: ObjectKind,
        name: &str,
        first: &Assignment<'_, 'a>,
    ) -> ObjectId {
        let frame = self.stacks.entry(self.thread).or_default().last_mut();
        let variable = self.memory.add_object(kind, name, frame.as_ref().map(|frame| frame.call));
        if let Some(frame) = frame {
            frame.variables.push(variable);
        }
        self.register(variable, first.target.root, Some(first));
        variable
    }

    fn register(&mut self, object: ObjectId, name: &str, first: Option<&Assignment<'_, 'a>>) {
        let mut traits = Traits { name: name.to_owned(), ..Traits::default() };
        if let Some(first) = first {
            traits.origin = origin_of(&first.event.location);
            first.symbol.clone_into(&mut traits.symbol);
            if first.is_whole() {
                address::element_type(&first.event.c_type).clone_into(&mut traits.element_type);
                traits.is_array = first.event.c_type.ends_with(']');
                traits.is_pointer = owner::is_pointer(first);
            }
        }
        self.traits.push(traits);
        self.alive.entry(name.to_owned()).or_default().push(object);
    }

    /// Records that the current step shows this assignment.
    fn note(&mut self, assignment: &Assignment<'_, 'a>, part: PartId) {
        // The library writes a whole structure, and then each of its scalars again.
        let is_repeated = assignment.event.location.is_built_in()
            && !self.memory.parts[part].members.is_empty()
            && assignment.target.extent == UpdatedPart::Whole;
        if !is_repeated {
            self.memory.note_assignment(part);
        }
    }

    /// The memory as the program's running function sees it.
    pub fn view(&self) -> View<'_> {
        let calls = self.stack().iter().rev().skip(usize::from(self.phase == Phase::Entering));
        let call = calls.map(|frame| frame.call).find(|call| !self.memory.calls[*call].is_library);
        View { memory: &self.memory, time: self.memory.now(), call }
    }

    pub fn end_step(&mut self, step: usize) {
        self.memory.end_step(step, self.view().call);
    }

    /// The functions whose calls are open, innermost first.
    pub fn callers(&self) -> impl Iterator<Item = &str> {
        self.stack().iter().rev().map(|frame| &*self.memory.calls[frame.call].function)
    }

    /// Whether a name that CBMC assigns can mean something that exists already.
    pub fn knows(&self, name: &str) -> bool {
        let call = self.stack().last().map(|frame| frame.call);
        self.alive.get(name).into_iter().flatten().any(|object| {
            self.traits[*object].is_shared
                || self.memory.objects[*object].call.is_none_or(|own| Some(own) == call)
        })
    }

    /// `read_by_failure` is what the failing check reads.
    pub fn finish(self, read_by_failure: Vec<PartId>) -> Memory {
        let mut memory = self.memory;
        memory.read_by_failure = read_by_failure;
        memory
    }
}

fn origin_of(location: &Location<'_>) -> (String, u32) {
    (location.file.to_string(), location.line.unwrap_or(0))
}

pub fn is_block(name: &str) -> bool {
    name.strip_prefix("dynamic_object").is_some_and(|rest| {
        rest.is_empty() || rest.starts_with(|next: char| next == '$' || next.is_numeric())
    })
}
