//! Runs a test until its harness answers each call as the witness says.

use anyhow::Result;

use super::align;
use super::build_dir::BuildDir;
use super::case::TestCase;
use super::inputs::{Input, Origin};
use super::number::Number;
use super::verdict::{self, Blocked};
use crate::model::replay::{Outcome, Replay, ReplayObstacle};

/// A witness may skip calls, so a test is run again with its values moved to the right calls.
const MAX_ROUNDS: usize = 12;
/// A test records at most this many of its calls.
const MAX_CALLS: usize = 50_000;
const MAX_UNDECIDED_ALLOCATIONS: usize = 6;

/// What came of a case, and what its harness returns call by call.
pub struct Attempt {
    pub replay: Replay,
    pub answers: Vec<Input>,
}

/// A value that the witness states is never changed, and no other value is searched for. Only an
/// allocation that the program tests, and whose outcome the witness leaves open, is tried both ways.
pub fn run(case: &TestCase, build_dir: &mut BuildDir<'_>) -> Result<Attempt> {
    let blocked = |why: Blocked| Attempt { replay: why.into(), answers: case.inputs.clone() };
    if !cfg!(target_os = "linux") {
        return Ok(blocked(Blocked::new(ReplayObstacle::Platform, "Tests are run on Linux only.")));
    }
    search(case, build_dir).or_else(|error| error.downcast().map(blocked))
}

fn search(case: &TestCase, build_dir: &mut BuildDir<'_>) -> Result<Attempt> {
    let first = settle(case, &case.inputs, build_dir)?;
    if first.replay.outcome == Outcome::Confirmed {
        return Ok(first);
    }
    let undecided =
        (0..case.inputs.len()).filter(|index| case.inputs[*index].origin == Origin::Undecided);
    for index in undecided.rev().take(MAX_UNDECIDED_ALLOCATIONS) {
        let mut inputs = case.inputs.clone();
        inputs[index].value = Number::ZERO;
        let attempt = settle(case, &inputs, build_dir)?;
        if attempt.replay.outcome == Outcome::Confirmed {
            return Ok(attempt);
        }
    }
    Ok(first)
}

/// Only an execution in which each call got its own value counts.
fn settle(case: &TestCase, inputs: &[Input], build_dir: &mut BuildDir<'_>) -> Result<Attempt> {
    let mut answers = inputs.to_vec();
    for _ in 0..MAX_ROUNDS {
        let execution = build_dir.execute(case, &answers)?;
        let (mut dealt, undealt) = align::deal(inputs, &execution);
        if is_what_was_returned(&dealt, &answers) {
            let replay = verdict::judge(case, &dealt, &execution, build_dir.limits);
            let is_whole = replay.outcome == Outcome::Confirmed && dealt.len() < MAX_CALLS;
            return Ok(Attempt { replay, answers: if is_whole { dealt } else { answers } });
        }
        // The values that no call has taken yet go last, for calls that the next round may reach.
        dealt.extend(undealt);
        answers = dealt;
    }
    let detail = "The witness skips too many calls to tell which of its values belongs to which.";
    Err(Blocked::new(ReplayObstacle::MissingValues, detail).into())
}

fn is_what_was_returned(dealt: &[Input], answers: &[Input]) -> bool {
    let mut functions: Vec<&str> = dealt.iter().map(|input| input.function.as_str()).collect();
    functions.sort_unstable();
    functions.dedup();
    functions.into_iter().all(|function| {
        let is_own = |input: &&Input| input.function == function;
        let beyond = std::iter::repeat(Input::missing(function, None).value);
        let returned = answers.iter().filter(is_own).map(|input| input.value).chain(beyond);
        dealt.iter().filter(is_own).zip(returned).all(|(input, value)| input.value.is(value))
    })
}
