//! ESBMC's log, which alone has the true files, the stack and the verdict.

use std::collections::BTreeMap;
use std::sync::LazyLock;

use regex::Regex;

use super::{header, is_bound, kind};
use crate::model::check::{CheckClass, FailedCheck};
use crate::model::output::{Detail, VerifierOutput};
use crate::model::task::{CUT_SHORT, Thoroughness, Verdict};
use crate::model::text::{pattern, shorten};
use crate::model::trace::{Calls, Step, Trace};
use crate::model::value::{Assumption, Value};
use crate::read::cbmc::warnings;
use crate::read::is_prose;
use crate::read::numbering::Files;
use crate::read::origin::Origin;
use crate::source::c::{known_functions, tokens};

const MAX_STATUS_CHARS: usize = 160;
/// With `--multi-property`, each check that fails has such a line, even under `--result-only`.
const FAILED_CHECK: &str = "✗ FAILED: '";

static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"file (?<file>.+?) line (?<line>[0-9]+)(?: column [0-9]+)?(?: function (?<function>.+?))?(?: thread (?<thread>[0-9]+))?$",
    )
});

#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
struct LoggedPlace<'a> {
    file: &'a str,
    line: u32,
    function: &'a str,
    thread: u32,
}

#[derive(Default)]
struct Counterexample<'a> {
    /// Each with a variable and its value.
    assignments: Vec<(LoggedPlace<'a>, &'a str, &'a str)>,
    place: LoggedPlace<'a>,
    /// With `--show-stacktrace`: each open function and its call, from the innermost.
    stack: Vec<(&'a str, LoggedPlace<'a>)>,
    description: &'a str,
}

pub fn recognizes(name: &str, start: &str) -> bool {
    // The banner goes to standard output, which may come after all of standard error.
    let is_own = |line: &str| {
        line.starts_with("ESBMC version ")
            || line.starts_with("Target: ") && line.contains("esbmclibc")
            || line == "[Counterexample]"
            || line.starts_with(FAILED_CHECK)
    };
    !is_prose(name) && start.lines().any(is_own)
}

pub fn read<'a>(text: &'a str, origin: Origin<'_>) -> VerifierOutput<'a> {
    let mut output = VerifierOutput {
        header: header(None, None),
        detail: Some(Detail::Log),
        ..VerifierOutput::default()
    };
    let (mut files, mut found, mut current) =
        (Files::default(), Vec::new(), Counterexample::default());
    let (mut error, mut is_exhaustive) = (None, false);
    let (mut verdicts, mut runs) = (Vec::new(), 0);
    // In the other steps of k-induction, a failure only asks for a greater bound.
    let (mut listed, mut is_base_case) = (Vec::new(), true);
    let mut lines = text.lines().map(str::trim_end).peekable();
    while let Some(line) = lines.next() {
        if let Some(version) = line.strip_prefix("ESBMC version ") {
            output.header.producer =
                version.split(' ').next().map(|number| format!("ESBMC {number}"));
        } else if let Some(file) = line.strip_prefix("Parsing ") {
            files.number(file);
            output.header.program_file = Some(file.to_owned());
        } else if let Some(word) = line.strip_prefix("VERIFICATION ") {
            verdicts.push(word);
        } else if line.starts_with("Target: ") {
            (runs, is_base_case) = (runs + 1, true);
        } else if let Some(step) =
            line.strip_prefix("Checking ").filter(|step| step.contains(", k = "))
        {
            is_base_case = step.starts_with("base case");
        } else if let Some(check) = line.strip_prefix(FAILED_CHECK) {
            listed.extend(is_base_case.then(|| Counterexample::listed(check)).flatten());
        } else if line.starts_with("WARNING: ") {
            warnings::note_unsoundness(line, &mut output.premises);
        } else if let Some(message) = line.strip_prefix("ERROR: ") {
            error.get_or_insert(message);
        } else if line.starts_with("Properties: ") {
            is_exhaustive = true;
        } else if line == "[Counterexample]" {
            current = Counterexample::default();
        } else if let Some(state) = line.starts_with("State ").then(|| place(line)).flatten() {
            lines.next_if(|line| line.starts_with("---"));
            let assignment = lines
                .next_if(|line| line.starts_with("  "))
                .and_then(|line| line.trim().split_once(" = "));
            current.assignments.extend(assignment.map(|(name, value)| (state, name, value)));
        } else if line == "Violated property:" {
            current.read_violation(std::iter::from_fn(|| lines.next_if(|line| !line.is_empty())));
            found.push(std::mem::take(&mut current));
        }
    }
    let verdict = gravest(&verdicts, runs);
    if found.is_empty() && verdicts.contains(&"FAILED") {
        found = listed;
    }
    let bound = found.iter().find(|failure| is_bound(failure.description));
    let doubt = match (verdict, error, bound) {
        (_, _, Some(bound)) => Some(format!("bound too small: a loop in {}", bound.place.function)),
        (Some("SUCCESSFUL" | "FAILED"), ..) => None,
        (_, Some("Timed out"), _) => Some("TIMEOUT".to_owned()),
        (_, Some(error), _) => Some(format!("error: {error}")),
        (other, ..) => Some(other.map_or(CUT_SHORT.to_owned(), str::to_lowercase)),
    };
    // ESBMC goes on past a loop that it has cut off, and may then fail a check that holds.
    let is_spoilt = |failure: &Counterexample<'_>| {
        is_bound(failure.description)
            || found.iter().any(|bound| is_bound(bound.description) && !failure.comes_before(bound))
    };
    // With `--k-induction` each bound shows a failure again.
    let mut distinct = BTreeMap::new();
    for counterexample in found.iter().filter(|failure| !is_spoilt(failure)) {
        distinct
            .entry((counterexample.place, counterexample.description, &counterexample.stack))
            .or_insert(counterexample);
    }
    output.traces =
        distinct.into_values().map(|failure| failure.trace(&mut files, origin)).collect();
    output.verdict = match (&doubt, verdict) {
        _ if !output.traces.is_empty() => Verdict::False,
        (None, Some("FAILED")) => Verdict::False,
        (_, None) if verdicts.contains(&"FAILED") && bound.is_none() => Verdict::False,
        (None, _) => Verdict::True,
        _ => Verdict::Unknown,
    };
    output.thoroughness = match doubt {
        Some(_) => Thoroughness::Unfinished,
        None if is_exhaustive && output.verdict == Verdict::False => Thoroughness::EveryBug,
        None => Thoroughness::FirstBug,
    };
    output.status = doubt.map(|doubt| shorten(&doubt, MAX_STATUS_CHARS));
    output.files = files.names;
    output
}

/// With `--multi-property --k-induction`, FAILED at one bound is followed by SUCCESSFUL for the
/// checks that are left. A script may also append one run to another.
fn gravest<'a>(verdicts: &[&'a str], runs: usize) -> Option<&'a str> {
    if verdicts.len() < runs {
        return None;
    }
    verdicts.iter().copied().max_by_key(|word| (*word == "FAILED", *word != "SUCCESSFUL"))
}

fn place(line: &str) -> Option<LoggedPlace<'_>> {
    let parts = POSITION.captures(line)?;
    let text = |name| parts.name(name).map_or("", |part| part.as_str());
    let (line, thread) = (text("line").parse().ok()?, text("thread").parse().unwrap_or(0));
    Some(LoggedPlace { file: text("file"), line, function: text("function"), thread })
}

impl LoggedPlace<'_> {
    /// ESBMC's model of the C library lies in a folder of its own sources.
    fn is_in_library(&self) -> bool {
        self.file.contains("/c2goto/")
    }
}

impl<'a> Counterexample<'a> {
    /// Reads `TEXT at file a.c line 3 …`. Versions differ in where they close the quote.
    fn listed(check: &'a str) -> Option<Self> {
        let at = check.rfind(" at file ")?;
        let place = place(check[at..].trim_end_matches('\''))?;
        Some(Self { place, description: check[..at].trim_end_matches('\''), ..Self::default() })
    }

    fn read_violation(&mut self, lines: impl Iterator<Item = &'a str>) {
        for line in lines.map(str::trim).filter(|line| *line != "Stack trace:") {
            let symbol = line
                .split(" at file ")
                .next()
                .filter(|line| line.starts_with("c:") && line.contains("@F@"));
            match (symbol, place(line)) {
                // Before version 8, the outermost function has no position.
                (Some(symbol), call) => {
                    // `c:buf.c@F@buf_free` is the static function `buf_free`.
                    let name = symbol.rsplit("@F@").next().unwrap_or(symbol);
                    self.stack
                        .push((name.split('#').next().unwrap_or(name), call.unwrap_or_default()));
                }
                (_, Some(place)) if line.starts_with("file ") => self.place = place,
                _ if self.description.is_empty() => self.description = line,
                _ => {}
            }
        }
    }

    /// Its position in each open function, from the outermost.
    fn route(&self) -> impl Iterator<Item = LoggedPlace<'a>> {
        let calls =
            self.stack.iter().rev().map(|call| call.1).filter(|place| !place.function.is_empty());
        calls.chain([self.place])
    }

    /// Whether it fails on an earlier line than `other` where their stacks part.
    fn comes_before(&self, other: &Self) -> bool {
        let parting = self
            .route()
            .zip(other.route())
            .find(|(own, other)| (own.function, own.line) != (other.function, other.line));
        parting.is_some_and(|(own, other)| own.function == other.function && own.line < other.line)
    }

    fn trace(&self, files: &mut Files, origin: Origin<'_>) -> Trace<'a> {
        let (class, property) = kind(self.description);
        let mut step = |place: LoggedPlace<'a>| {
            let file = if place.is_in_library() { "<esbmc library>" } else { place.file };
            let scope = (!place.function.is_empty()).then(|| place.function.into());
            Step {
                file: Some(files.number(file)),
                line: Some(place.line).filter(|line| *line > 0),
                thread: place.thread,
                scope,
                ..Step::default()
            }
        };
        let allocation = (class == CheckClass::Leak).then(|| self.allocation(origin)).flatten();
        let call = if allocation.is_none() { self.library_call(origin) } else { None };
        let mut steps = Vec::new();
        let add_assignments =
            |steps: &mut Vec<Step<'a>>,
             step: &mut dyn FnMut(LoggedPlace<'a>) -> Step<'a>,
             wanted: &dyn Fn(&LoggedPlace<'_>) -> bool| {
                for (place, name, value) in
                    self.assignments.iter().filter(|(place, ..)| wanted(place))
                {
                    let literal = value.rsplit_once(" (").map_or(*value, |parts| parts.0);
                    let value = Value { subject: (*name).into(), literal: literal.into() };
                    let assumption =
                        (!literal.starts_with('{')).then(|| Assumption::Values(vec![value]));
                    steps.push(Step { assumption: assumption.map(Box::new), ..step(*place) });
                }
            };
        if let Some(allocation) = allocation {
            steps.push(Step { is_violation: true, ..step(allocation) });
        } else {
            if self.stack.is_empty() {
                add_assignments(&mut steps, &mut step, &|place| {
                    call.is_none() || !place.is_in_library()
                });
            }
            // The log does not say when a call began, so each open function has its own steps.
            for (function, call) in self.stack.iter().rev() {
                let site = if call.function.is_empty() { Step::default() } else { step(*call) };
                steps.push(Step { enters: Some((*function).into()), scope: None, ..site });
                add_assignments(&mut steps, &mut step, &|place| place.function == *function);
            }
            let thread = self.assignments.last().map_or(0, |(place, ..)| place.thread);
            if !self.stack.is_empty() {
                steps.iter_mut().for_each(|step| step.thread = thread);
            }
            let failing = match &call {
                Some((place, function)) => {
                    Step { scope: Some(function.clone().into()), ..step(*place) }
                }
                None => step(self.place),
            };
            steps.push(Step { is_violation: true, thread, ..failing });
        }
        // What follows the kind of fault is a name that ESBMC made up.
        let fault =
            self.description.trim_start_matches("dereference failure: ").split([':', '`']).next();
        let failed = FailedCheck {
            class,
            faults: Vec::from_iter(if class == CheckClass::Assertion {
                None
            } else {
                fault.map(str::to_owned)
            }),
            is_in_library: call.is_some(),
            function: call.map_or_else(
                || allocation.unwrap_or(self.place).function.to_owned(),
                |(_, function)| function,
            ),
            ..FailedCheck::default()
        };
        Trace {
            calls: if self.stack.is_empty() && allocation.is_none() {
                Calls::None
            } else {
                Calls::All
            },
            leaked_by: allocation.map(|_| 0),
            message: Some(
                self.description.split(": dynamic_").next().unwrap_or_default().to_owned(),
            ),
            check: Some(format!("{}\n{property}\n{}", failed.function, failed.faults.join(""))),
            failed: Some(failed),
            steps,
            property,
            ..Trace::default()
        }
    }

    /// Without a stack, a failure in the library is put at the likeliest call of that function:
    /// the first after the program's last known step. That call's function comes with it.
    fn library_call(&self, origin: Origin<'_>) -> Option<(LoggedPlace<'a>, String)> {
        if !self.stack.is_empty() || !self.place.is_in_library() {
            return None;
        }
        let last = self
            .assignments
            .iter()
            .map(|(place, ..)| *place)
            .rfind(|place| !place.is_in_library())?;
        let source = origin.tree.file(&origin.find(last.file)?)?;
        let callee = self.place.function.trim_start_matches('_').trim_end_matches("_impl");
        let is_call = |line: &u32| {
            let words = tokens::split(source.line(*line).unwrap_or_default());
            words.windows(2).any(|pair| pair == [callee, "("])
                && source.function_name_at(*line).is_some()
        };
        let calls: Vec<u32> = (1..=source.line_count()).filter(is_call).collect();
        let follows = |line: &&u32| {
            **line >= last.line && source.function_name_at(**line) == Some(last.function)
        };
        let line = calls.iter().find(follows).or(calls.first()).map_or(last.line, |line| *line);
        Some((LoggedPlace { line, ..last }, source.function_name_at(line)?.to_owned()))
    }

    /// The first assignment that names the lost block, else the only line that allocates.
    fn allocation(&self, origin: Origin<'_>) -> Option<LoggedPlace<'a>> {
        let allocates = |place: &LoggedPlace<'_>| {
            let file = origin.find(place.file).and_then(|path| origin.tree.file(&path));
            let words = file.as_ref().and_then(|file| file.line(place.line)).map(tokens::split);
            words.is_some_and(|words| words.into_iter().any(known_functions::allocates))
        };
        let block = self.description.rsplit(' ').next()?;
        let holders = || {
            self.assignments
                .iter()
                .filter(|(.., value)| value.contains(block))
                .map(|(place, ..)| *place)
        };
        let mut allocating = self.assignments.iter().map(|(place, ..)| *place).filter(allocates);
        holders().find(allocates).or_else(|| allocating.next()).or_else(|| holders().next())
    }
}
