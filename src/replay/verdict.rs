//! Whether an execution shows the violation that its witness describes.

use std::fmt;

use super::build_dir::{Limits, MAX_OUTPUT_MEGABYTES};
use super::case::TestCase;
use super::inputs::{Input, Origin};
use super::interface::is_allocator;
use super::observe::{Execution, FAILED_ASSERTION, Fault};
use super::recipe;
use super::symbols::Frame;
use crate::model::property::Property;
use crate::model::replay::{Outcome, Replay, ReplayObstacle};
use crate::output::words::count;
use crate::process::End;

/// How many places with uninitialized memory are named.
const MAX_NAMED: usize = 3;

/// Why a test cannot be run. It is a result, and no error of ours.
#[derive(Debug)]
pub struct Blocked {
    obstacle: ReplayObstacle,
    detail: String,
}

impl Blocked {
    pub fn new(obstacle: ReplayObstacle, detail: impl Into<String>) -> Self {
        Self { obstacle, detail: detail.into() }
    }
}

impl fmt::Display for Blocked {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        formatter.write_str(&self.detail)
    }
}

impl std::error::Error for Blocked {}

impl From<Blocked> for Replay {
    fn from(Blocked { obstacle, detail }: Blocked) -> Self {
        let (outcome, reason) = (Outcome::NotReplayable, Some(obstacle));
        Self { outcome, reason, detail, chosen_values: 0, test: None }
    }
}

/// What is known to stand in the way before anything is compiled.
pub fn obstacle(case: &TestCase) -> Option<Blocked> {
    let property = &case.goal.property;
    let is_concurrent = matches!(property, Property::NoDataRace | Property::NoDeadlock);
    Some(if case.interface.starts_threads || is_concurrent {
        Blocked::new(
            ReplayObstacle::Threads,
            "The program has threads, and a test cannot force their schedule.",
        )
    } else if recipe::sanitizers(property).is_none() {
        Blocked::new(ReplayObstacle::Property, "No test can show a violation of this property.")
    } else if case.goal.is_clause {
        Blocked::new(ReplayObstacle::Property, "A test does not check the clauses of a contract.")
    } else if !case.has_program() {
        let detail = "The program's C files were not found. Pass --source-root, or name them with `proofwatch replay --program`.";
        Blocked::new(ReplayObstacle::NoProgram, detail)
    } else {
        Blocked::new(ReplayObstacle::MissingValues, case.check_values().err()?.to_string())
    })
}

/// `answers` are what the harness returned in the execution.
pub fn judge(case: &TestCase, answers: &[Input], execution: &Execution, limits: Limits) -> Replay {
    let with = |origins: &[Origin]| {
        let is_decided =
            |input: &&Input| !is_allocator(&input.function) || input.is_failed_allocation();
        answers.iter().filter(is_decided).filter(|input| origins.contains(&input.origin)).count()
    };
    let missing = with(&[Origin::Missing]);
    let chosen_values = with(&[Origin::Missing, Origin::Allowed, Origin::Undecided]);
    let replay =
        |outcome, reason, detail| Replay { outcome, reason, detail, chosen_values, test: None };
    if let Some(fault) = execution.faults.iter().find(|fault| is_the_violation(case, fault)) {
        let failed = answers.iter().filter(|input| input.is_failed_allocation()).count();
        let after = (failed > 0).then(|| format!(", after {}", count(failed, "failed allocation")));
        let detail =
            format!("The test ran into {}{}.", described(case, fault), after.unwrap_or_default());
        return replay(Outcome::Confirmed, None, detail);
    }
    let mut what_happened = what_happened(case, execution, limits);
    if case.goal.property == Property::Unknown {
        what_happened +=
            " The witness does not say what was checked, so its site is a guess; pass --property.";
    }
    let Some(lack) = lacking_values(case, missing) else {
        return replay(Outcome::NotReproduced, None, what_happened);
    };
    replay(
        Outcome::NotReplayable,
        Some(ReplayObstacle::MissingValues),
        format!("{lack} {what_happened}"),
    )
}

/// Why the execution may not have had the verifier's values. `missing` inputs had none.
fn lacking_values(case: &TestCase, missing: usize) -> Option<String> {
    let unset = &case.unset;
    if unset.is_empty() {
        let inputs = (missing > 0).then(|| count(missing, "input"))?;
        return Some(format!("The witness has no value for {inputs}, so 0 was tried."));
    }
    let named = unset[..unset.len().min(MAX_NAMED)].join(", ");
    let more = if unset.len() > MAX_NAMED { ", and more" } else { "" };
    Some(if case.plan.has_choices() {
        format!("The trace has no value that a test can use for {named}{more}, so 0 was tried.")
    } else {
        format!(
            "The program takes input from uninitialized memory, which this witness does not give: \
             {named}{more}. CBMC's traces in JSON and XML give it."
        )
    })
}

fn is_the_violation(case: &TestCase, fault: &Fault) -> bool {
    let goal = &case.goal;
    let is_same_kind = match &goal.property {
        Property::ValidMemcleanup => fault.property.is_leak(),
        Property::DefBehavior => {
            !fault.property.is_leak() && fault.property != Property::UnreachCall
        }
        property => property.agrees_with(&fault.property),
    };
    let Some(site) = &goal.site else {
        // In a program with `reach_error()`, only that call is the violation, and a failed `assert`
        // is not.
        let is_other_check =
            fault.what == FAILED_ASSERTION && !case.interface.error_functions.is_empty();
        return is_same_kind && !is_other_check;
    };
    let Some(depth) = fault.stack.iter().position(|frame| site.covers(&frame.place)) else {
        return false;
    };
    let (inner, outer) = fault.stack.split_at(depth);
    // A leak's site may be the call of a function that wraps the allocator.
    let is_at_site =
        fault.property.is_leak() || inner.iter().all(|frame| is_helper(case, fault, frame));
    let mut calls = outer.iter().rev();
    let is_cut_short =
        outer.last().is_some_and(|frame| frame.function != "main" && frame.function != case.entry);
    let has_same_callers = goal.callers.iter().all(|caller| {
        let has_place =
            |frame: &Frame| caller.lines.as_ref().is_some_and(|lines| lines.covers(&frame.place));
        calls.any(|frame| frame.function == caller.name || has_place(frame))
    });
    is_same_kind && is_at_site && (has_same_callers || is_cut_short)
}

fn is_helper(case: &TestCase, fault: &Fault, frame: &Frame) -> bool {
    fault.property == Property::UnreachCall && case.goal.assert_helpers.contains(&frame.function)
}

/// Such as `a double free in buf_free at src/buf.c:7, called from buf_resize`.
fn described(case: &TestCase, fault: &Fault) -> String {
    let mut frames = fault.stack.iter().skip_while(|frame| is_helper(case, fault, frame));
    let Some(frame) = frames.next().or(fault.stack.last()) else { return fault.what.to_owned() };
    let caller = frames.next().map(|frame| format!(", called from {}", frame.function));
    let (function, position) = (&frame.function, frame.place.position());
    format!("{} in {function} at {position}{}", fault.what, caller.unwrap_or_default())
}

fn what_happened(case: &TestCase, execution: &Execution, limits: Limits) -> String {
    if let Some(fault) = execution.faults.first() {
        return format!("The test ran into something else: {}.", described(case, fault));
    }
    if let Some(stack) = &execution.failed_assumption {
        let place = stack
            .first()
            .map(|frame| format!(" in {} at {}", frame.function, frame.place.position()));
        return format!(
            "The test stopped at an assumption that does not hold{}.",
            place.unwrap_or_default()
        );
    }
    let end = match execution.end {
        _ if execution.is_out_of_memory => {
            format!("was stopped at {} MB of memory", limits.megabytes)
        }
        End::Exited(code) => format!("ended with exit code {code}"),
        End::Signalled(signal) => format!("was ended by signal {signal}"),
        End::OutOfTime => format!("was stopped after {} s", limits.time.as_secs()),
        End::TooMuchOutput => format!("was stopped after {MAX_OUTPUT_MEGABYTES} MB of output"),
    };
    format!("The test {end}, without showing the violation.")
}
