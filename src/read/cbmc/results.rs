//! What CBMC's messages and checks add up to, whichever syntax they came in.

use std::borrow::Cow;
use std::collections::btree_map::Entry;
use std::collections::{BTreeMap, BTreeSet};

use super::check::{ListedCheck, Outcome, function_name};
use super::trace::{Path, Places};
use crate::model::check::Check;
use crate::model::output::{Header, Premises, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::Thoroughness;
use crate::model::task::Verdict;
use crate::model::trace::{Calls, Hint, HintLevel, Step, Trace};
use crate::read::origin::Origin;

const UNSOUND: &str = "CBMC ran with --depth or without --unwinding-assertions, so these proofs hold only up to their bounds.";
/// The first of the checks on `free`. A later one says what exactly is wrong.
const VAGUE_FREE: &str = "free argument must be NULL or valid";
const MAX_STATUS_CHARS: usize = 160;

pub struct Results<'a, 'o> {
    pub places: Places<'o>,
    producer: Option<String>,
    entry_function: Option<String>,
    /// One bad access fails up to six checks. Only the shortest of their traces is kept.
    faults: BTreeMap<Fault<'a>, Trace<'a>>,
    checks: Vec<Check<'a>>,
    /// The ids of the assertions on each line, whether they pass or fail.
    assertions: BTreeMap<Line<'a>, BTreeSet<Cow<'a, str>>>,
    /// The first loop or recursion that was not unwound far enough.
    small_bound: Option<String>,
    error: Option<String>,
    runs: usize,
    finished_runs: usize,
    /// The gravest of CBMC's last words.
    verdict: Option<Verdict>,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    list_of_checks: bool,
    bound_check: bool,
    moot_check: bool,
    open_check: bool,
    unsound_warning: bool,
    loop_cut_off: bool,
    other_job: bool,
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Fault<'a> {
    /// The files and lines of the open calls, and then of the check.
    route: Vec<(Option<u32>, Option<u32>)>,
    property: Property,
    /// Tells apart checks that have no position.
    text: Option<Cow<'a, str>>,
    line: Line<'a>,
    subject: String,
}

/// A file as CBMC spells it, and a line.
type Line<'a> = (Cow<'a, str>, Option<u32>);

impl<'a, 'o> Results<'a, 'o> {
    pub fn new(origin: Origin<'o>) -> Self {
        Self {
            places: Places::new(origin),
            producer: None,
            entry_function: None,
            faults: BTreeMap::new(),
            checks: Vec::new(),
            assertions: BTreeMap::new(),
            small_bound: None,
            error: None,
            runs: 0,
            finished_runs: 0,
            verdict: None,
            seen: Seen::default(),
        }
    }

    pub fn begin_run(&mut self) {
        self.runs += 1;
    }

    /// Takes `CBMC 6.6.0 (cbmc-6.6.0)` or `CBMC version 6.6.0 (cbmc-6.6.0) 64-bit x86_64 linux`.
    pub fn name_producer(&mut self, text: &str) {
        let words = text.split_whitespace().filter(|word| *word != "version").take(2);
        self.producer = Some(words.collect::<Vec<_>>().join(" "));
    }

    /// CBMC reports on all checks, and does not stop at the first that fails.
    pub fn begin_list(&mut self) {
        self.seen.list_of_checks = true;
    }

    /// The run lists properties, loops or coverage.
    pub fn note_other_job(&mut self) {
        self.seen.other_job = true;
    }

    pub fn add_message(&mut self, text: &str, is_error: bool) {
        self.seen.unsound_warning |= text.contains("WARNING: Use --unwinding-assertions")
            || text.contains("WARNING: Depth-bounded analysis");
        self.seen.loop_cut_off |= text.starts_with("Not unwinding ");
        if is_error && self.error.is_none() {
            self.error = Some(text.lines().next().unwrap_or_default().to_owned());
        }
    }

    pub fn end_run(&mut self, word: &str) {
        let verdict = match word.to_ascii_lowercase().as_str() {
            "success" | "successful" => Verdict::True,
            "failure" | "failed" => Verdict::False,
            other => {
                self.error.get_or_insert_with(|| format!("verification {other}"));
                Verdict::Unknown
            }
        };
        self.finished_runs += 1;
        self.verdict = self.verdict.max(Some(verdict));
    }

    pub fn add_check(&mut self, mut check: ListedCheck<'a>, mut path: Path<'a>) {
        let own_failure = path.failure.take().filter(|it| check.id.is_empty() || it.id == check.id);
        let failing_step = own_failure.map(|failure| {
            (check.id, check.description) = (failure.id, failure.description);
            (check.status, check.location) = ("FAILURE".into(), failure.location);
            failure.step
        });
        self.seen.bound_check |= check.is_bound();
        let property = Some(check.property()).filter(|_| !check.is_bound());
        if property == Some(Property::UnreachCall) && check.location.line.is_some() {
            let line = (check.location.file.clone(), check.location.line);
            self.assertions.entry(line).or_default().insert(check.id.clone());
        }
        if let Some(property) = property {
            let place: Step<'_> = self.places.step(&check.location);
            self.checks.push(Check {
                class: check.class(),
                property,
                description: check.description.clone(),
                function: function_name(check.location.function.clone()),
                file: place.file,
                line: place.line,
                status: check.status(),
            });
        }
        match check.outcome() {
            Outcome::Passed => {}
            Outcome::Moot => self.seen.moot_check = true,
            Outcome::Open => self.seen.open_check = true,
            Outcome::Failed if check.is_bound() => {
                self.small_bound.get_or_insert_with(|| describe_bound(&check));
            }
            Outcome::Failed => self.add_fault(&check, path, failing_step),
        }
    }

    fn add_fault(
        &mut self,
        check: &ListedCheck<'a>,
        mut path: Path<'a>,
        failing_step: Option<usize>,
    ) {
        let property = check.property();
        let is_bare = path.steps.is_empty();
        let mut failing = failing_step
            .and_then(|step| path.steps.drain(step..).next())
            .unwrap_or_else(|| self.places.step(&check.location));
        let words = if check.description.is_empty() { &check.id } else { &check.description };
        let mut route: Vec<_> = path.call_sites(failing.thread).collect();
        route.push((failing.file, failing.line));
        let function = function_name(check.location.function.clone());
        let source_line = self.places.text_at(&failing);
        let subject = check.subject().to_owned();
        let identity =
            [&function, property.name(), &subject, source_line.as_deref().unwrap_or("")].join("\n");
        // Leaks are checked after the program has ended, so the check's position says nothing.
        let leaked_by =
            path.watched_allocation.filter(|step| property.is_leak() && *step < path.steps.len());
        if let Some(step) = leaked_by {
            path.steps[step].is_violation = true;
            route.push((path.steps[step].file, path.steps[step].line));
        } else if !property.is_leak() || is_bare {
            failing.text = Some(words.clone()).filter(|_| failing.line.is_none());
            failing.scope = Some(function).filter(|it| !it.is_empty() && failing.line.is_some());
            // A function's clauses are all one statement to the outline, but each is a site.
            if property == Property::CorrectAnnotations
                && let Some(clause) = source_line
            {
                failing.hints.push(Hint { level: HintLevel::Warning, text: clause.into() });
            }
            path.steps.push(Step { is_violation: true, ..failing.clone() });
        }
        // A log names the function of each step, but no call.
        let first_function = || path.steps.iter().find_map(|step| step.scope.as_ref());
        if self.entry_function.is_none() && !is_bare {
            self.entry_function = path.entry.as_ref().or_else(first_function).map(Cow::to_string);
        }
        let trace = Trace {
            calls: if path.entry.is_some() || is_bare { Calls::All } else { Calls::None },
            steps: path.steps,
            leaked_by,
            property: property.clone(),
            message: Some(words.to_string()),
            check: Some(identity),
            failed: Some(check.failed()),
            ..Trace::default()
        };
        let line = (check.location.file.clone(), check.location.line);
        match self.faults.entry(Fault { route, property, text: failing.text, line, subject }) {
            Entry::Vacant(place) => drop(place.insert(trace)),
            Entry::Occupied(place) => keep_better(place.into_mut(), trace),
        }
    }

    /// A macro may hold several assertions. They are one statement to the outline, but each is a site.
    fn tell_assertions_apart(&mut self) {
        for (fault, trace) in &mut self.faults {
            let is_one_of_many = self.assertions.get(&fault.line).is_some_and(|ids| ids.len() > 1);
            if let Some(failing) = trace.steps.last_mut()
                && fault.property == Property::UnreachCall
                && is_one_of_many
            {
                let text = fault.subject.clone().into();
                failing.hints.push(Hint { level: HintLevel::Warning, text });
            }
        }
    }

    pub fn finish(mut self) -> Option<VerifierOutput<'a>> {
        if self.verdict.is_none() && self.faults.is_empty() && self.is_other_job() {
            return None;
        }
        self.tell_assertions_apart();
        let doubt = self.doubt();
        let is_unexplained = self.verdict == Some(Verdict::False) && self.small_bound.is_none();
        let verdict = match doubt {
            _ if !self.faults.is_empty() || is_unexplained => Verdict::False,
            Some(_) => Verdict::Unknown,
            None => Verdict::True,
        };
        let is_unsound = verdict == Verdict::True && self.seen.unsound_warning;
        Some(VerifierOutput {
            header: Header {
                producer: self.producer,
                specification: Property::CbmcChecks,
                entry_function: self.entry_function,
                lines_are_mapped: true,
                is_named_by_file: true,
                ..Header::default()
            },
            verdict,
            thoroughness: match doubt {
                Some(_) => Thoroughness::Unfinished,
                // When all checks pass, `--stop-on-fail` lists them too.
                None if self.seen.list_of_checks && verdict == Verdict::False => {
                    Thoroughness::EveryBug
                }
                None => Thoroughness::FirstBug,
            },
            checks: Some(self.checks),
            premises: Premises { cuts_paths: self.seen.unsound_warning, ..Premises::default() },
            status: doubt.map(|doubt| doubt.chars().take(MAX_STATUS_CHARS).collect()),
            files: self.places.files.names,
            traces: self.faults.into_values().collect(),
            caveats: Vec::from_iter(is_unsound.then_some(UNSOUND)),
            ..VerifierOutput::default()
        })
    }

    /// Only the starter kit's file names tell what a run was for that stopped before its output.
    fn is_other_job(&self) -> bool {
        let name = paths::file_name(self.places.origin.name);
        self.seen.other_job || ["coverage.", "property."].iter().any(|it| name.starts_with(it))
    }

    /// Why there may be more bugs than were found.
    fn doubt(&self) -> Option<String> {
        let seen = &self.seen;
        let is_unchecked = seen.unsound_warning || seen.list_of_checks && !seen.bound_check;
        if self.finished_runs < self.runs.max(1) || self.verdict == Some(Verdict::Unknown) {
            Some(self.error.as_ref().map_or("cut short".into(), |error| format!("error: {error}")))
        } else if let Some(bound) = &self.small_bound {
            Some(format!("bound too small: {bound}"))
        } else if seen.loop_cut_off && is_unchecked && self.faults.is_empty() {
            Some("bound too small: a loop was cut off without an unwinding assertion".into())
        } else {
            let is_open = seen.open_check || seen.moot_check && self.faults.is_empty();
            is_open.then(|| "some checks were left open".into())
        }
    }
}

fn keep_better<'a>(known: &mut Trace<'a>, mut other: Trace<'a>) {
    if !known.message.as_ref().is_some_and(|message| message.starts_with(VAGUE_FREE)) {
        other.message.clone_from(&known.message);
    }
    if other.steps.len() < known.steps.len() {
        *known = other;
    } else {
        known.message = other.message;
    }
}

/// Such as `sum_to.unwind.0 at src/box.c:21`.
fn describe_bound(check: &ListedCheck<'_>) -> String {
    let name = if check.id.is_empty() { &check.description } else { &check.id };
    match check.location.line {
        Some(line) => format!("{name} at {}:{line}", paths::file_name(&check.location.file)),
        None => name.to_string(),
    }
}
