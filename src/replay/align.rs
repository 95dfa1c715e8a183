//! Deals a witness's values to the calls that an execution made.
//!
//! A harness answers calls in their order. A witness may skip calls, and a compiler may evaluate
//! arguments in another order than the verifier did, so values are dealt by the place of the call.

use std::collections::VecDeque;

use super::case::StatementLines;
use super::inputs::Input;
use super::interface::is_allocator;
use super::observe::{AnsweredCall, Execution};

/// The values that one statement gets from one function.
struct Queue<'a> {
    function: &'a str,
    place: Option<&'a StatementLines>,
    /// Indices into all inputs.
    inputs: VecDeque<usize>,
}

/// What each call of the execution should have returned, and the values that are left over.
pub fn deal(inputs: &[Input], execution: &Execution) -> (Vec<Input>, Vec<Input>) {
    let calls = &execution.calls;
    let mut queues = queues(inputs, calls);
    let mut answer = |call: &AnsweredCall| {
        let mut fitting = queues.iter_mut().filter(|queue| queue.serves(call));
        match fitting.find_map(|queue| queue.inputs.pop_front()) {
            Some(index) => inputs[index].clone(),
            None => Input::missing(&call.function, call.place.clone()),
        }
    };
    let is_same_statement = |a: &AnsweredCall, b: &AnsweredCall| {
        a.function == b.function && a.place == b.place && a.address < b.address
    };
    let mut dealt = Vec::with_capacity(calls.len());
    for same_statement in calls.chunk_by(is_same_statement) {
        let start = dealt.len();
        dealt.extend(same_statement.iter().map(&mut answer));
        if execution.is_right_to_left && dealt[start].is_argument {
            dealt[start..].reverse();
        }
    }
    let mut left: Vec<usize> = queues.into_iter().flat_map(|queue| queue.inputs).collect();
    left.sort_unstable();
    (dealt, left.into_iter().map(|index| inputs[index].clone()).collect())
}

fn queues<'a>(inputs: &'a [Input], calls: &[AnsweredCall]) -> Vec<Queue<'a>> {
    let by_place = grouped(inputs, |input| input.place.as_ref());
    // If neither the sources nor the execution have a call where the witness says, only order
    // counts.
    let has_places = |function: &str| {
        let mut own =
            by_place.iter().filter(|queue| queue.function == function && queue.place.is_some());
        own.any(|queue| {
            inputs[queue.inputs[0]].is_in_sources || calls.iter().any(|call| queue.serves(call))
        })
    };
    let mut functions: Vec<&str> = by_place.iter().map(|queue| queue.function).collect();
    functions.retain(|function| is_allocator(function) || has_places(function));
    grouped(inputs, |input| {
        if functions.contains(&input.function.as_str()) { input.place.as_ref() } else { None }
    })
}

fn grouped<'a>(
    inputs: &'a [Input],
    place_of: impl Fn(&'a Input) -> Option<&'a StatementLines>,
) -> Vec<Queue<'a>> {
    let mut queues: Vec<Queue<'a>> = Vec::new();
    for (index, input) in inputs.iter().enumerate() {
        let (function, place) = (input.function.as_str(), place_of(input));
        match queues.iter_mut().find(|queue| queue.function == function && queue.place == place) {
            Some(queue) => queue.inputs.push_back(index),
            None => queues.push(Queue { function, place, inputs: VecDeque::from([index]) }),
        }
    }
    queues
}

impl Queue<'_> {
    fn serves(&self, call: &AnsweredCall) -> bool {
        let is_here =
            |own: &StatementLines| call.place.as_ref().is_some_and(|place| own.covers(place));
        self.function == call.function && self.place.is_none_or(is_here)
    }
}
