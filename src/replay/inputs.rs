//! What each call of an input function returns on a trace, and which allocations fail.

use super::case::StatementLines;
use super::facts::{self, Constraint};
use super::interface::{Interface, is_allocator};
use super::number::Number;
use super::receiver::{about_element, changes, mentions, receiver};
use super::route::{self, Visit};
use crate::locate::ResolvedFiles;
use crate::model::trace::{Step, Trace};

/// How many statements after an input are searched for its value.
const LOOKAHEAD: usize = 200;
/// CBMC hides its model of `malloc`, but counts its steps: about 9 to fail and 25 to succeed.
const STEPS_OF_SUCCESS: u32 = 18;

/// One call of an input function or an allocator.
#[derive(Clone, Debug, PartialEq)]
pub struct Input {
    pub function: String,
    pub place: Option<StatementLines>,
    /// For an allocator, 0 if it fails and 1 if not.
    pub value: Number,
    pub origin: Origin,
    /// It is one of several calls in the arguments of another, whose order C leaves open.
    pub is_argument: bool,
    /// The sources have such a call at its place.
    pub is_in_sources: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Origin {
    Stated,
    /// One of the values that the witness's bounds and branches allow.
    Allowed,
    Missing,
    /// An allocation whose result is tested, on a path that does not show how that came out.
    Undecided,
}

impl Input {
    /// A call that the witness says nothing about.
    pub fn missing(function: &str, place: Option<StatementLines>) -> Self {
        let value = if is_allocator(function) { Number::ONE } else { Number::ZERO };
        Self {
            function: function.to_owned(),
            place,
            value,
            origin: Origin::Missing,
            is_argument: false,
            is_in_sources: false,
        }
    }

    pub fn is_failed_allocation(&self) -> bool {
        is_allocator(&self.function) && self.value == Number::ZERO
    }
}

struct Recovery<'t> {
    files: &'t ResolvedFiles<'t>,
    trace: &'t Trace<'t>,
    interface: &'t Interface,
    visits: Vec<Visit<'t>>,
}

/// What is known about a call's result until the variable that holds it changes.
#[derive(Default)]
struct Later {
    assumed: Vec<Constraint>,
    /// What the outcomes of conditions say about its value.
    tested: Vec<Constraint>,
    /// A condition tests it, or it is returned.
    is_looked_at: bool,
}

/// The inputs that the trace takes, in its order.
pub fn recover(files: &ResolvedFiles<'_>, trace: &Trace<'_>, interface: &Interface) -> Vec<Input> {
    let recovery = Recovery { files, trace, interface, visits: route::visits(files, trace) };
    (0..recovery.visits.len()).flat_map(|index| recovery.inputs_at(index)).collect()
}

impl Recovery<'_> {
    fn inputs_at(&self, index: usize) -> Vec<Input> {
        let visit = &self.visits[index];
        let mut inputs = self.results(visit);
        // In `x = f(input())`, the trace comes back to the line after `f`, and calls no input again.
        let is_return = visit.is_call
            && visit.steps.first().is_some_and(|step| self.trace.steps[*step].leaves.is_some());
        for function in visit.external_calls.iter().filter(|name| self.interface.answers(name)) {
            if !is_return && inputs.iter().all(|input| input.function != *function) {
                inputs.extend(self.through_receiver(index, function));
            }
        }
        inputs
    }

    /// The values that the witness gives as those of calls.
    fn results(&self, visit: &Visit<'_>) -> Vec<Input> {
        let mut inputs = Vec::new();
        for step in &visit.assumptions {
            let mut facts = assumed(step);
            // CBMC 6 sometimes repeats an earlier step's text, even on a line without a call.
            facts.retain(|_| {
                step.counters.is_none() || visit.text.contains('(') || visit.function.is_none()
            });
            for same_call in facts.chunk_by(|a, b| a.subject == b.subject) {
                if let Some(function) = self.function_behind(&same_call[0].subject, step, visit) {
                    inputs.push(self.input(function, visit, same_call));
                }
            }
        }
        inputs
    }

    fn function_behind<'a>(
        &self,
        subject: &'a str,
        step: &'a Step<'_>,
        visit: &'a Visit<'_>,
    ) -> Option<&'a str> {
        let function = if subject == "\\ result" {
            // CBMC names the caller, and YAML witnesses name no function.
            let named =
                step.result_of.as_deref().filter(|name| step.scope.as_deref() != Some(name));
            let mut called =
                visit.external_calls.iter().filter(|name| self.interface.answers(name));
            match named {
                Some(name) => name,
                None if step.leaves.is_none() => called.next()?,
                None => return None,
            }
        } else {
            subject.strip_prefix("return_value_")?.split('$').next()?
        };
        self.interface.answers(function).then_some(function)
    }

    /// The values that the witness gives for what a call is assigned to, or by how it is tested.
    fn through_receiver(&self, index: usize, function: &str) -> Vec<Input> {
        let visit = &self.visits[index];
        let receiver = receiver(&visit.text, function);
        let assigned = |step: &&Step<'_>| {
            let facts = self.in_scope(step, visit).then(|| assumed(step))?;
            let fact = about_element(&facts, receiver.as_deref()?)?;
            Some(self.input(function, visit, std::slice::from_ref(fact)))
        };
        let is_the_call = |step: &&&Step<'_>| {
            step.branch.is_none() && step.enters.is_none() && !step.assumes_before
        };
        let mut inputs: Vec<Input> =
            visit.assumptions.iter().filter(is_the_call).filter_map(assigned).collect();
        if inputs.is_empty() {
            let later = self.later(index, receiver.as_deref(), is_allocator(function));
            let mut input = self.input(function, visit, &later.assumed);
            if input.origin != Origin::Stated {
                input = self.input(function, visit, &[later.assumed, later.tested].concat());
                if input.origin == Origin::Stated && !is_allocator(function) {
                    input.origin = Origin::Allowed;
                }
            }
            if is_allocator(function) && input.origin == Origin::Missing {
                match self.fails_by_step_count(visit) {
                    Some(fails) => input = allocation(input, fails),
                    None if later.is_looked_at => input.origin = Origin::Undecided,
                    None => {}
                }
            }
            inputs.push(input);
        }
        inputs
    }

    /// The tests of an allocation count even where the witness has no step on them.
    fn later(&self, index: usize, receiver: Option<&str>, is_allocation: bool) -> Later {
        let start = &self.visits[index];
        let mut later =
            Later { is_looked_at: start.text.starts_with("return"), ..Later::default() };
        let Some(receiver) = receiver else { return later };
        let is_about = |fact: &Constraint| fact.subject == receiver;
        let in_frame = self.visits[index..].iter().take(LOOKAHEAD);
        let in_frame =
            in_frame.take_while(|visit| visit.function.is_none() || visit.depth >= start.depth);
        for (distance, visit) in
            in_frame.filter(|visit| visit.function == start.function).enumerate()
        {
            let is_again = visit.place == start.place && visit.text == start.text;
            let is_last = distance > 0 && (is_again || changes(&visit.text, receiver));
            let holds = |step: &&&Step<'_>| {
                self.in_scope(step, visit)
                    && if step.assumes_before { distance > 0 } else { !is_last }
            };
            let steps = visit.assumptions.iter().filter(holds);
            later.assumed.extend(steps.flat_map(|step| assumed(step)).filter(is_about));
            if is_last {
                break;
            }
            if let Some(outcome) = visit.outcome
                && (is_allocation || visit.is_shown)
            {
                later
                    .tested
                    .extend(facts::of_condition(&visit.text, outcome).into_iter().filter(is_about));
            }
            later.is_looked_at |= visit.is_condition && mentions(&visit.text, receiver)
                || visit.text.strip_prefix("return ") == Some(receiver);
        }
        later
    }

    /// CBMC puts a callee's parameters on the line of the call.
    fn in_scope(&self, step: &Step<'_>, visit: &Visit<'_>) -> bool {
        let function = visit.function.map(|id| self.files.program.name(id));
        step.scope.as_deref().zip(function).is_none_or(|(scope, function)| scope == function)
    }

    /// CBMC's GraphML never gives the result of an allocation.
    fn fails_by_step_count(&self, visit: &Visit<'_>) -> Option<bool> {
        if visit.is_condition || visit.is_call {
            return None;
        }
        let index = *visit.steps.first()?;
        let step = &self.trace.steps[index];
        step.assumption.as_ref()?.first_subject().filter(|subject| *subject == "malloc_size")?;
        let (instruction, length) = match self.trace.steps.get(index + 1) {
            Some(next @ Step { counters: Some(after), .. }) => {
                let is_here = self.files.position(next).function == visit.function;
                (
                    is_here.then_some(after.instruction),
                    after.ordinal.checked_sub(step.counters?.ordinal)?,
                )
            }
            _ => self
                .trace
                .remainder
                .map(|remainder| (Some(remainder.instruction), remainder.length))?,
        };
        // Checks that were passed on the way count as steps too.
        match instruction.zip(step.counters).and_then(|(to, from)| to.checked_sub(from.instruction))
        {
            Some(passed) if passed <= length => Some(length - passed < STEPS_OF_SUCCESS),
            _ => (length < STEPS_OF_SUCCESS).then_some(true),
        }
    }

    fn input(&self, function: &str, visit: &Visit<'_>, facts: &[Constraint]) -> Input {
        let missing = Input {
            is_argument: visit.is_in_several_arguments(function),
            is_in_sources: visit.function.is_some()
                && visit.external_calls.iter().any(|name| name == function),
            ..Input::missing(function, visit.place.clone())
        };
        let equation = facts.iter().find(|fact| fact.is_equation());
        let is_bounded = facts.iter().any(|fact| fact.operand.is_some());
        if is_allocator(function) {
            let fails = equation.is_some_and(|fact| fact.operand == Some(Number::ZERO));
            return if facts.is_empty() { missing } else { allocation(missing, fails) };
        }
        let stated = facts.iter().filter(|fact| fact.is_equation()).find_map(|fact| fact.operand);
        let fits = |value| self.interface.value_of(function, value) == Some(value);
        let fits = |value: Number| fits(value) || fits(Number::Real(value.as_real()));
        match (stated, facts::solution(facts, fits)) {
            (Some(value), _) => Input { value, origin: Origin::Stated, ..missing },
            (None, Some(value)) if is_bounded => {
                Input { value, origin: Origin::Allowed, ..missing }
            }
            (None, _) => missing,
        }
    }
}

fn allocation(input: Input, fails: bool) -> Input {
    Input { value: Number::Integer((!fails).into()), origin: Origin::Stated, ..input }
}

fn assumed(step: &Step<'_>) -> Vec<Constraint> {
    step.assumption.as_deref().map(facts::of_assumption).unwrap_or_default()
}
