//! From CBMC's failed checks to one trace for each fault.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::collections::btree_map::Entry;

use super::check::{ListedCheck, VAGUE_FREE, function_name, root_faults};
use super::explanation;
use super::java;
use super::places::Places;
use super::trace::Path;
use crate::model::check::Twin;
use crate::model::code::ClauseKind;
use crate::model::property::Property;
use crate::model::text::SharedText;
use crate::model::trace::{Calls, Step, Trace};
use crate::source::c::tokens;

#[derive(Default)]
pub struct Faults<'a> {
    /// One bad access fails up to six checks. Only the shortest of their traces is kept.
    traces: BTreeMap<Fault<'a>, Trace<'a>>,
    /// The description of each assertion, by its number. XML has none for those that pass.
    assertions: BTreeMap<Line<'a>, BTreeMap<u32, Cow<'a, str>>>,
    pub entry_function: Option<String>,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fault<'a> {
    /// The file and line of the check. In the library, those of the open calls come before it.
    route: Vec<(Option<u32>, Option<u32>)>,
    property: Property,
    /// Tells apart checks that have no position.
    text: Option<SharedText<'a>>,
    line: Line<'a>,
    subject: String,
    clause: Option<(ClauseKind, usize)>,
    /// The kind of fault, where each kind is a bug of its own.
    kinds: Vec<String>,
    /// The number of an assertion that may have twins.
    assertion: Option<u32>,
}

/// A file's name as CBMC spells it, and a line in that file.
type Line<'a> = (Cow<'a, str>, Option<u32>);

impl<'a> Faults<'a> {
    pub fn is_empty(&self) -> bool {
        self.traces.is_empty()
    }

    /// Takes every check, whether it passes or fails.
    pub fn list(&mut self, check: &ListedCheck<'a>) {
        if let Some(number) = check.assertion_number() {
            let line = (check.location.file.clone(), check.location.line);
            self.assertions.entry(line).or_default().insert(number, check.description.clone());
        }
    }

    pub fn add(
        &mut self,
        check: &ListedCheck<'a>,
        mut path: Path<'a>,
        failing_step: Option<usize>,
        places: &mut Places<'_>,
    ) {
        let property = check.property();
        let is_bare = path.steps.is_empty();
        let mut failing = failing_step
            .and_then(|step| path.steps.drain(step..).next())
            .unwrap_or_else(|| places.step(&check.location));
        let words = if check.description.is_empty() { &check.id } else { &check.description };
        if check.is_uncaught_exception()
            && let Some(thrown) =
                path.thrown_at.and_then(|step| Some((step, path.steps.get(step)?)))
        {
            failing = Step { file: thrown.1.file, line: thrown.1.line, ..failing };
            path.steps.truncate(thrown.0);
        }
        // The solver may take another path for each check of one access.
        let is_built_in = check.location.is_built_in();
        let mut route: Vec<_> =
            if is_built_in { path.call_sites(failing.thread).collect() } else { Vec::new() };
        route.push((failing.file, failing.line));
        let function = function_name(check.location.function.clone());
        let source_line = places.text_at(&failing);
        let (subject, clause) = (check.subject(), check.clause());
        // A check in the library is about the arguments of the program's call of it.
        let own_step = if is_built_in {
            path.latest_own_step.and_then(|index| path.steps.get(index))
        } else {
            None
        };
        let own_line = places.statement_at(own_step.unwrap_or(&failing));
        let mut failed = check.failed();
        let kinds = if failed.is_told_by_fault() { failed.faults.clone() } else { Vec::new() };
        let mut assertion = check.assertion_number();
        failed.twin = assertion.map(|_| Twin { index: 0, count: 1 });
        if source_line.as_deref().is_some_and(spells_one_assertion) {
            assertion = None;
        }
        let statement = if property.is_leak() { None } else { own_line.as_deref() };
        let (explanation, reads) =
            explanation::of_failure(&failed, words, statement, path.memory.view());
        let message = Some(words.to_string()).filter(|words| !java::says_nothing(words));
        let number = clause.map(|(_, number)| number.to_string()).unwrap_or_default();
        let identity = format!(
            "{function}\n{property}\n{subject}\n{}{number}",
            source_line.unwrap_or_default()
        );
        // Leaks are checked after the program has ended, so the check's position says nothing.
        let leaked_by =
            path.watched_allocation.filter(|step| property.is_leak() && *step < path.steps.len());
        if let Some(step) = leaked_by {
            path.steps[step].is_violation = true;
            route.push((path.steps[step].file, path.steps[step].line));
        } else if !property.is_leak() || is_bare {
            failing.text = failing.line.is_none().then(|| words.clone().into());
            failing.scope = Some(function)
                .filter(|text| !text.is_empty() && failing.line.is_some())
                .map(Into::into);
            path.steps.push(Step { is_violation: true, ..failing.clone() });
        }
        // A log names the function of each step, but no call.
        let first_function = || path.steps.iter().find_map(|step| step.scope.as_deref());
        if self.entry_function.is_none() && !is_bare {
            self.entry_function = path.entry.as_deref().or_else(first_function).map(str::to_owned);
        }
        let trace = Trace {
            calls: if path.entry.is_some() || is_bare { Calls::All } else { Calls::None },
            steps: path.steps,
            leaked_by,
            memory: (!is_bare).then(|| path.memory.finish(reads).into()),
            // A log does not tell declarations from assignments.
            choices: if path.entry.is_some() { path.choices.all } else { Vec::new() },
            property: property.clone(),
            message,
            check: Some(identity),
            clause,
            failed: Some(failed),
            explanation,
            ..Trace::default()
        };
        let line = (check.location.file.clone(), check.location.line);
        match self.traces.entry(Fault {
            route,
            property,
            text: failing.text,
            line,
            subject,
            clause,
            kinds,
            assertion,
        }) {
            Entry::Vacant(place) => drop(place.insert(trace)),
            Entry::Occupied(place) => keep_better(place.into_mut(), trace),
        }
    }

    pub fn into_traces(mut self) -> Vec<Trace<'a>> {
        let mut failing_before: BTreeMap<_, usize> = BTreeMap::new();
        for (fault, trace) in &mut self.traces {
            let Some(failed) = &mut trace.failed else { continue };
            failed.faults = root_faults(std::mem::take(&mut failed.faults));
            if let Some((number, on_line)) = fault.assertion.zip(self.assertions.get(&fault.line)) {
                failed.twin = twin_among(on_line, number);
            }
            if let Some((identity, _)) = trace.check.as_mut().zip(fault.assertion) {
                let before = failing_before.entry((&fault.line, identity.clone())).or_default();
                if *before > 0 {
                    *identity += &format!("\n{before}");
                }
                *before += 1;
            }
        }
        self.traces.into_values().collect()
    }
}

/// Then several checks on the line are copies of it, as in the body of a loop that has a contract.
fn spells_one_assertion(line: &str) -> bool {
    let is_assertion = |word: &&str| matches!(*word, "assert" | "__CPROVER_assert");
    tokens::split(line).into_iter().filter(is_assertion).count() == 1
}

/// XML describes only what fails. There all assertions of the line count, so that a place does not
/// change with what fails beside it.
fn twin_among(on_line: &BTreeMap<u32, Cow<'_, str>>, number: u32) -> Option<Twin> {
    let own = on_line.get(&number)?;
    let are_described = on_line.values().all(|words| !words.is_empty());
    let twins = || on_line.iter().filter(|(_, words)| *words == own || !are_described);
    Some(Twin { index: twins().position(|(other, _)| *other == number)?, count: twins().count() })
}

/// Keeps the trace of the fault that the others follow from, and of those the shortest.
fn keep_better<'a>(known: &mut Trace<'a>, mut other: Trace<'a>) {
    let rank = |trace: &Trace<'_>| {
        let message = trace.message.as_deref().unwrap_or_default();
        let is_root = ["pointer NULL", "pointer invalid"].map(|root| !message.contains(root));
        (
            is_root,
            message.starts_with(VAGUE_FREE),
            message.starts_with("pointer arithmetic"),
            trace.steps.len(),
        )
    };
    if let Some((known, other)) = known.failed.as_mut().zip(other.failed.as_mut()) {
        known.faults.append(&mut other.faults);
        known.class = known.class.min(other.class);
        other.clone_from(known);
    }
    if rank(&other) < rank(known) {
        *known = other;
    }
}
