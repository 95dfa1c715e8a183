//! What CBMC's messages and checks add up to, whichever syntax they came in.

use std::collections::VecDeque;

use anyhow::{Result, ensure};

use super::check::{ListedCheck, ListedStatus, Location, function_name};
use super::faults::Faults;
use super::goals::Goals;
use super::places::Places;
use super::trace::Path;
use super::warnings;
use crate::model::check::{Check, CheckClass};
use crate::model::code::ClauseKind;
use crate::model::command::Tool;
use crate::model::output::{Header, Premises, VerifierOutput};
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::Verdict;
use crate::model::task::{CUT_SHORT, Thoroughness};
use crate::model::text::log_tail;
use crate::model::trace::Step;
use crate::read::Document;
use crate::read::origin::Origin;

const MAX_STATUS_CHARS: usize = 160;
const MAX_LAST_MESSAGES: usize = 12;

pub struct Results<'a, 'o> {
    pub places: Places<'o>,
    producer: Option<String>,
    compiled_files: Vec<String>,
    faults: Faults<'a>,
    checks: Vec<Check<'a>>,
    premises: Premises,
    goals: Goals,
    /// How many failures were read since the last count, and what CBMC's counts have beyond those.
    failures: usize,
    unread_failures: usize,
    /// The first loop or recursion that was not unwound far enough.
    small_bound: Option<String>,
    error: Option<String>,
    /// In JSON and XML, these are all that there is of a log.
    last_messages: VecDeque<String>,
    /// The program that CBMC hands its formula to, such as `Z3`. None if it is built in.
    solver: Option<String>,
    runs: usize,
    finished_runs: usize,
    /// The gravest of CBMC's last words.
    verdict: Option<Verdict>,
    seen: Seen,
}

#[derive(Default)]
struct Seen {
    list_of_checks: bool,
    moot_check: bool,
    open_check: bool,
    start_of_search: bool,
    conditions: bool,
    loop_cut_off: bool,
    other_job: bool,
    coverage_total: bool,
    lost_start: bool,
}

impl<'a, 'o> Results<'a, 'o> {
    pub fn new(origin: Origin<'o>) -> Self {
        Self {
            places: Places::new(origin),
            producer: None,
            compiled_files: Vec::new(),
            faults: Faults::default(),
            checks: Vec::new(),
            premises: Premises::default(),
            goals: Goals::default(),
            failures: 0,
            unread_failures: 0,
            small_bound: None,
            error: None,
            last_messages: VecDeque::new(),
            solver: None,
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

    /// The output begins in the middle of a run, so checks and warnings may be missing.
    pub fn note_lost_start(&mut self) {
        self.seen.lost_start = true;
    }

    /// The run lists properties, loops or coverage.
    pub fn note_other_job(&mut self) {
        self.seen.other_job = true;
    }

    pub fn add_message(&mut self, text: &str, is_error: bool) {
        if self.last_messages.len() == MAX_LAST_MESSAGES {
            self.last_messages.pop_front();
        }
        self.last_messages.push_back(text.to_owned());
        warnings::note(text, &mut self.premises);
        self.seen.start_of_search |= text.starts_with("Starting Bounded Model Checking");
        self.seen.conditions |= text.starts_with("Passing problem to")
            || text.starts_with("Generated ") && !text.starts_with("Generated 0 ");
        let count = text.trim_start().strip_prefix("** ").and_then(|rest| rest.split_once(" of "));
        if let Some((failed, _)) = count.filter(|parts| parts.1.contains(" failed")) {
            let read = std::mem::take(&mut self.failures);
            self.unread_failures += failed.parse().unwrap_or(0usize).saturating_sub(read);
        }
        self.compiled_files
            .extend(text.strip_prefix("Type-checking ").map(|stem| format!("{stem}.c")));
        self.seen.loop_cut_off |= warnings::cuts_loop_off(text);
        if let Some(solver) = text.strip_prefix("Running SMT2 ") {
            self.solver = solver.rsplit_once(" using ").map(|(_, name)| name.trim().to_owned());
        }
        if is_error && self.error.is_none() {
            self.error = Some(text.lines().next().unwrap_or_default().to_owned());
        }
    }

    /// The output of a coverage run is there to its end.
    pub fn end_coverage(&mut self) {
        self.seen.coverage_total = true;
    }

    /// A block of a coverage run, or some of its lines.
    pub fn add_goal(&mut self, place: &Location<'_>, lines: &str, status: &str) {
        self.seen.other_job = true;
        let is_reached = status.eq_ignore_ascii_case("satisfied");
        // A solver that gives up says nothing of any block.
        self.seen.open_check |= !is_reached && !status.eq_ignore_ascii_case("failed");
        let start = Location { line: Some(1), ..place.clone() };
        if let Some(file) = self.places.step(&start).file
            && !place.is_built_in()
        {
            self.goals.add(file, lines, is_reached);
        }
    }

    pub fn end_run(&mut self, word: &str) {
        let verdict = match word.to_ascii_lowercase().as_str() {
            "success" | "successful" => Verdict::True,
            "failure" | "failed" => Verdict::False,
            // CBMC says no more than this when it cannot start the solver.
            "error" => {
                let name = self.solver.as_ref().map_or(String::new(), |name| format!(" {name}"));
                self.error.get_or_insert(format!(
                    "the solver{name} gave no answer; check that it is installed"
                ));
                Verdict::Unknown
            }
            other => {
                self.error.get_or_insert_with(|| format!("verification {other}"));
                Verdict::Unknown
            }
        };
        self.finished_runs += 1;
        self.verdict = self.verdict.max(Some(verdict));
    }

    pub fn add_check(&mut self, mut check: ListedCheck<'a>, mut path: Path<'a>) {
        let own_failure =
            path.failure.take().filter(|failure| check.id.is_empty() || failure.id == check.id);
        let failing_step = own_failure.map(|failure| {
            (check.id, check.description) = (failure.id, failure.description);
            (check.status, check.location) = ("FAILURE".into(), failure.location);
            failure.step
        });
        self.premises.checks_bounds |= check.is_bound();
        self.failures += usize::from(check.outcome() == ListedStatus::Failed);
        if !check.is_bound() {
            self.list(&check);
        }
        match check.outcome() {
            ListedStatus::Passed => {}
            ListedStatus::Moot => self.seen.moot_check = true,
            ListedStatus::Open => self.seen.open_check = true,
            ListedStatus::Failed if check.is_bound() => {
                self.small_bound.get_or_insert_with(|| describe_bound(&check));
            }
            ListedStatus::Failed => self.faults.add(&check, path, failing_step, &mut self.places),
        }
    }

    fn list(&mut self, check: &ListedCheck<'a>) {
        let function = function_name(check.location.function.clone());
        let is_built_in = check.location.is_built_in() || function.starts_with("__CPROVER_");
        let clause = match check.clause() {
            _ if is_built_in => None,
            _ if check.proves_contract() => {
                self.premises.proved_contracts.insert(function.to_string());
                Some(ClauseKind::Ensures)
            }
            Some((kind, _)) => {
                let callee = check.id.split('.').next().unwrap_or_default();
                self.premises.used_contracts.insert(function_name(callee.into()).into_owned());
                Some(kind)
            }
            None => None,
        };
        self.premises.stubs.extend(check.missing_function().map(str::to_owned));
        self.faults.list(check);
        let place: Step<'_> = self.places.step(&check.location);
        self.checks.push(Check {
            class: check.class(),
            property: check.property(),
            description: check.description.clone(),
            function,
            file: place.file,
            line: place.line,
            status: check.status(),
            // The check for leaks is the program's, although it runs after the program has ended.
            is_built_in: is_built_in && check.class() != CheckClass::Leak,
            clause,
        });
    }

    pub fn finish(self, is_log: bool) -> Result<Document<'a>> {
        let is_failed_coverage = self.seen.other_job && self.verdict == Some(Verdict::Unknown);
        if (self.verdict.is_none() || is_failed_coverage)
            && self.faults.is_empty()
            && self.is_other_job()
        {
            return Ok(self.into_coverage());
        }
        ensure!(
            self.unread_failures == 0 || self.seen.lost_start,
            "CBMC counts {} more failed checks than could be read; keep other output out of this file, or use --json-ui",
            self.unread_failures
        );
        let doubt = self.doubt();
        let is_unexplained = self.verdict == Some(Verdict::False) && self.small_bound.is_none();
        let verdict = match doubt {
            _ if !self.faults.is_empty() || is_unexplained => Verdict::False,
            Some(_) => Verdict::Unknown,
            None => Verdict::True,
        };
        // Old versions list nothing with `--stop-on-fail`, and that is no sign of having no checks.
        let lists_checks = !self.checks.is_empty()
            || self.seen.start_of_search && !self.seen.conditions
            || self.seen.list_of_checks;
        let lists_checks = lists_checks && !self.seen.lost_start;
        let has_messages_as_log =
            verdict == Verdict::Unknown && !is_log && !self.last_messages.is_empty();
        Ok(Document::Outputs(vec![VerifierOutput {
            is_log,
            log_tail: has_messages_as_log
                .then(|| log_tail(&Vec::from(self.last_messages).join("\n"))),
            header: Header {
                producer: self.producer,
                tool: Some(Tool::Cbmc),
                compiled_files: self.compiled_files,
                specification: Property::CbmcChecks,
                entry_function: self.faults.entry_function.clone(),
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
            checks: lists_checks.then_some(self.checks),
            premises: self.premises,
            status: doubt.map(|doubt| doubt.chars().take(MAX_STATUS_CHARS).collect()),
            files: self.places.files.names,
            traces: self.faults.into_traces(),
            ..VerifierOutput::default()
        }]))
    }

    /// A coverage run that failed or was cut short is no evidence.
    fn into_coverage(self) -> Document<'a> {
        let is_whole = self.seen.coverage_total && self.error.is_none() && !self.seen.open_check;
        // The entry is always reached, unless the solver failed.
        if !is_whole || !self.goals.is_any_met() {
            return Document::Unrelated;
        }
        Document::Companions(vec![self.goals.into_companion(&self.places.files.names)])
    }

    /// Only the starter kit's file names tell what a run was for that stopped before its output.
    fn is_other_job(&self) -> bool {
        let name = paths::file_name(self.places.origin.name);
        self.seen.other_job
            || ["coverage.", "property."].iter().any(|start| name.starts_with(start))
    }

    /// Why there may be more bugs than were found.
    fn doubt(&self) -> Option<String> {
        let seen = &self.seen;
        let is_unchecked =
            self.premises.cuts_paths || seen.list_of_checks && !self.premises.checks_bounds;
        if self.finished_runs < self.runs.max(1) || self.verdict == Some(Verdict::Unknown) {
            Some(self.error.as_ref().map_or(CUT_SHORT.into(), |error| {
                format!("error: {}", error.trim_start_matches("Error: "))
            }))
        } else if seen.lost_start {
            Some(warnings::LOST_START.into())
        } else if let Some(bound) = &self.small_bound {
            Some(format!("bound too small: {bound}"))
        } else if seen.loop_cut_off && is_unchecked && self.faults.is_empty() {
            Some(warnings::LOOP_CUT_OFF.into())
        } else {
            let is_open = seen.open_check || seen.moot_check && self.faults.is_empty();
            is_open.then(|| "some checks were left open".into())
        }
    }
}

/// Such as `loop sum_to.0 at box.c:21`, which is the name that `--unwindset` takes.
fn describe_bound(check: &ListedCheck<'_>) -> String {
    let name = match check.id.split_once(".unwind.") {
        Some((function, number)) => format!("loop {}.{number}", function_name(function.into())),
        None if check.id.is_empty() => check.description.to_string(),
        None => check.id.to_string(),
    };
    match check.location.line {
        Some(line) => format!("{name} at {}:{line}", paths::file_name(&check.location.file)),
        None => name,
    }
}
