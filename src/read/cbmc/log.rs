//! CBMC's ordinary output. Its traces have lines and values, but no calls.

use std::borrow::Cow;
use std::sync::LazyLock;

use regex::{Captures, Regex};

use super::check::{ListedCheck, ListedStatus, Location};
use super::results::Results;
use super::trace::{Action, Event, Failure, Path};
use crate::model::text::pattern;

const VIOLATION: &str = "Violated property:";

/// What `--timestamp` or a CI runner puts before a line.
static STAMP: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:[0-9-]{10}T[0-9:.]+Z?|[0-9]+\.[0-9]{6})(?: |$)"));
static BANNER: LazyLock<Regex> = LazyLock::new(|| pattern(r"^[CJ]BMC version [0-9]"));
/// What CBMC prints when it refuses its options, whichever syntax they ask for.
static USAGE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\* \* +[CJ]BMC [0-9]"));
static COVERED: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\*\* [0-9]+ of [0-9]+ covered"));
static HEADING: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"^(?:(?<file>\S.*) )?function (?<function>[^\s(]+(?:\(.*\)\S*)?)$"));
static CHECK: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^\[(?<id>\S*)\] (?:file (?<file>.+?) )?(?:line (?<line>[0-9]+) )?(?<text>.*?)(?:: (?<status>[A-Z ]+))?$",
    )
});
static STATUS: LazyLock<Regex> = LazyLock::new(|| pattern(r": (SUCCESS|FAILURE|UNKNOWN|ERROR)$"));
/// Older versions put the function after the line, and give a failure no thread.
static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(concat!(
        r"^(?:file (?<file>.+?) )?(?:function (?<function>[^\s(]+(?:\(.*\)\S*)?) ?)?(?:line (?<line>[0-9]+) ?)?",
        r"(?:function (?<later>\S+) ?)?(?:bytecode-index [0-9]+ ?)?(?:thread (?<thread>[0-9]+))?$",
    ))
});

static COUNT: LazyLock<Regex> = LazyLock::new(|| pattern(r"^\*\* [0-9]+ of [0-9]+ failed \("));
static STATE: LazyLock<Regex> = LazyLock::new(|| pattern(r"^State [0-9]+ file .* thread [0-9]+$"));

/// A quiet log has no banner, and `| tail` keeps only a log's end. Neither may hide a failure.
pub fn recognizes(start: &str) -> bool {
    start.lines().map(unstamped).any(|line| {
        BANNER.is_match(line)
            || USAGE.is_match(line)
            || COUNT.is_match(line)
            || STATE.is_match(line)
            || line.starts_with('[') && line.ends_with(": FAILURE") && line.contains("] line ")
            || matches!(
                line,
                "** Results:" | VIOLATION | "VERIFICATION FAILED" | "VERIFICATION ERROR"
            )
    })
}

fn unstamped(line: &str) -> &str {
    let is_stamped = line.starts_with(|letter: char| letter.is_ascii_digit());
    let stamp = is_stamped.then(|| STAMP.find(line)).flatten();
    line[stamp.map_or(0, |stamp| stamp.end())..].trim_end()
}

#[derive(Default)]
struct LogReader<'a> {
    heading: Location<'a>,
    /// A check whose message has line breaks, until the line with its status comes.
    unfinished: Option<ListedCheck<'a>>,
    is_in_list: bool,
    /// The checks that failed and have had no trace yet.
    failed: Vec<ListedCheck<'a>>,
    /// The trace that is being read, and the id of its check if there is a list.
    trace: Option<(&'a str, Path<'a>)>,
}

pub fn read<'a>(text: &'a str, results: &mut Results<'a, '_>) {
    let mut run = LogReader::default();
    let mut lines = text.lines().map(unstamped);
    let mut has_begun = false;
    while let Some(line) = lines.next() {
        has_begun |= BANNER.is_match(line) || matches!(line, "** Results:" | "Counterexample:");
        if !has_begun && (line == VIOLATION || line.starts_with("VERIFICATION ")) {
            results.note_lost_start();
        }
        if line == VIOLATION && run.trace.is_none() {
            run.trace = Some(("", Path::default()));
        }
        if BANNER.is_match(line) {
            std::mem::take(&mut run).end(results);
            results.begin_run();
            results.name_producer(line);
        } else if let Some(word) = line.strip_prefix("VERIFICATION ") {
            std::mem::take(&mut run).end(results);
            results.end_run(word);
        } else if line.starts_with("** ") && line.contains(" failed") {
            // The count comes after the traces, and is held against the failures before it.
            std::mem::take(&mut run).end(results);
            results.add_message(line, false);
        } else if let Some(id) = traced_check(line) {
            run.end_trace(results);
            run.trace = Some((id, Path::default()));
        } else if let Some((_, path)) = &mut run.trace {
            if let Some(event) = event(line, &mut lines) {
                path.add(event, &mut results.places);
            }
        } else {
            run.take(line, results);
        }
    }
    run.end(results);
}

fn traced_check(line: &str) -> Option<&str> {
    let id = || line.strip_prefix("Trace for ")?.strip_suffix(':');
    if line == "Counterexample:" { Some("") } else { id() }
}

impl<'a> LogReader<'a> {
    fn take(&mut self, line: &'a str, results: &mut Results<'a, '_>) {
        let listed = line.starts_with('[').then(|| CHECK.captures(line)).flatten();
        if let Some(parts) =
            listed.filter(|parts| self.is_in_list || parts.name("status").is_some())
        {
            let mut location = self.heading.clone();
            location.line = part(&parts, "line").parse().ok();
            if parts.name("file").is_some() {
                location.file = part(&parts, "file");
            }
            let (id, description) = (part(&parts, "id"), part(&parts, "text"));
            // The heading may be lost with the log's start, but `f.assertion.1` names `f` too.
            if !self.is_in_list && location.function.is_empty() {
                location.function = id.rsplitn(3, '.').nth(2).unwrap_or_default().to_owned().into();
            }
            let check = ListedCheck { id, description, status: part(&parts, "status"), location };
            self.add(check, results);
        } else if let Some(status) = self.unfinished.as_ref().and_then(|_| STATUS.captures(line)) {
            let check = self.unfinished.take().unwrap_or_default();
            self.add(ListedCheck { status: status[1].to_owned().into(), ..check }, results);
        } else if USAGE.is_match(line) {
            results.add_message("CBMC refused its options", true);
        } else if line == "** Results:" {
            self.is_in_list = true;
            results.begin_list();
        } else if COVERED.is_match(line) || line.starts_with("Property ") && line.ends_with(':') {
            results.note_other_job();
        } else {
            if let Some(parts) = HEADING.captures(line) {
                let (file, function) = (part(&parts, "file"), part(&parts, "function"));
                self.heading = Location { file, function, ..Location::default() };
            }
            let is_error = ["Failed to ", "Out of memory", "SAT checker ran out"]
                .iter()
                .any(|start| line.starts_with(start));
            let is_refusal = line.ends_with(" is unsound");
            results.add_message(line, is_error || is_refusal || line.ends_with(" ERROR"));
        }
    }

    fn add(&mut self, check: ListedCheck<'a>, results: &mut Results<'a, '_>) {
        self.unfinished = None;
        if check.status.is_empty() {
            self.unfinished = Some(check);
        } else if check.outcome() == ListedStatus::Failed {
            self.failed.push(check);
        } else {
            results.add_check(check, Path::default());
        }
    }

    /// A trace that was cut off, or that has another form, adds nothing to the list of checks.
    fn end_trace(&mut self, results: &mut Results<'a, '_>) {
        let Some((id, mut path)) = self.trace.take() else { return };
        let listed = self.failed.iter().position(|check| check.id == id);
        let is_own = |failure: &&mut Failure<'_>| {
            listed.is_none_or(|index| self.failed[index].description == failure.description)
        };
        if let Some(failure) = path.failure.as_mut().filter(is_own) {
            failure.id = id.into();
            let check = listed.map(|index| self.failed.remove(index)).unwrap_or_default();
            results.add_check(check, path);
        }
    }

    fn end(mut self, results: &mut Results<'a, '_>) {
        self.end_trace(results);
        for check in self.failed {
            results.add_check(check, Path::default());
        }
    }
}

/// Reads the assignment or the failure that starts at `line`.
fn event<'a>(line: &'a str, rest: &mut impl Iterator<Item = &'a str>) -> Option<Event<'a>> {
    let (position, action) = if line == VIOLATION {
        (rest.next()?, Action::Failure(Cow::default(), rest.next()?.trim().into()))
    } else {
        let position = line.strip_prefix("State ")?.split_once(' ')?.1;
        let (variable, value) = rest.nth(1)?.trim().split_once('=')?;
        // The value is followed by its bits.
        let value = value.rsplit_once(" (").map_or(value, |parts| parts.0);
        (position, Action::Assignment(variable.into(), value.into()))
    };
    let parts = POSITION.captures(position.trim())?;
    let location = Location {
        file: part(&parts, "file"),
        function: part(&parts, if parts.name("later").is_some() { "later" } else { "function" }),
        line: part(&parts, "line").parse().ok(),
        ..Location::default()
    };
    let thread = part(&parts, "thread").parse().unwrap_or(0);
    Some(Event { action, location, thread, is_hidden: false, c_type: Cow::default() })
}

fn part<'a>(parts: &Captures<'a>, name: &str) -> Cow<'a, str> {
    parts.name(name).map_or("", |part| part.as_str()).into()
}
