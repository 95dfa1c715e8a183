//! Kani's log: regular, terse or from several threads, with any other lines between its own.

use std::borrow::Cow;
use std::iter::Peekable;
use std::sync::LazyLock;

use regex::Regex;
use rustc_hash::FxHashMap;

use super::check::{ListedCheck, split_name};
use super::harness::{Ending, HarnessResult};
use super::playback::Playback;
use crate::model::output::CheckTally;
use crate::model::paths;
use crate::model::task::CUT_SHORT;
use crate::model::text::pattern;
use crate::model::warning::WarningKind;
use crate::read::cbmc::warnings;

/// The task of a run that got to no harness.
const WHOLE_RUN: &str = "kani";
const NO_HARNESS: &str = "error: Kani found no harness; those in test code need --tests";
const MAX_MESSAGE_LINES: usize = 50;
const MAX_TEST_LINES: usize = 100_000;

/// What a CI's log puts before a line: a time stamp, perhaps after the job and the step.
static STAMP: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?:[^\t]*\t[^\t]*\t)?\u{feff}?[0-9]{4}-[0-9-]{5}T[0-9:.]+Z?(?: [0-9a-f]{2}[OE])?(?: |$)",
    )
});
static COUNT: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"^\*\* ([0-9]+) of ([0-9]+) (failed|cover properties)(?:.*?([0-9]+) unreachable)?")
});
static POSITION: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"^(?<file>.*?)(?::(?<line>[0-9]+))?(?::(?<column>[0-9]+))?(?: in function (?<function>.*))?$",
    )
});
static TERSE_POSITION: LazyLock<Regex> =
    LazyLock::new(|| pattern(r#"^File: "(?<file>.*)", line (?<line>[0-9]+), in (?<function>.*)$"#));

pub fn recognizes(start: &str) -> bool {
    start.lines().map(unstamped).any(|line| {
        let line = without_thread(line).1;
        line.starts_with("Kani Rust Verifier ")
            || line.starts_with("VERIFICATION:- ")
            || harness_in(line).is_some()
            || line.strip_prefix("Check 1: ").is_some_and(|name| {
                name.ends_with(char::is_numeric) && start.contains("- Status: ")
            })
    })
}

fn unstamped(line: &str) -> &str {
    let may_be_stamped = line.starts_with(|letter: char| !letter.is_whitespace())
        && line.contains('T')
        && line.contains('-');
    let stamp = may_be_stamped.then(|| STAMP.find(line)).flatten();
    line[stamp.map_or(0, |stamp| stamp.end())..].trim_end()
}

fn without_thread(line: &str) -> (Option<u32>, &str) {
    let threaded = || {
        let (number, rest) = line.strip_prefix("Thread ")?.split_once(':')?;
        Some((Some(number.parse().ok()?), rest.trim_start()))
    };
    threaded().unwrap_or((None, line))
}

/// Some versions name the thread only at the start of a result, and others on each of its lines.
fn without_repeated_thread<'a>(line: &'a str, latest: &mut Option<u32>) -> &'a str {
    let (Some(thread), rest) = without_thread(line) else { return line };
    let is_repeated = latest.replace(thread) == Some(thread) && harness_in(rest).is_none();
    if is_repeated { rest } else { line }
}

fn harness_in(line: &str) -> Option<&str> {
    let automatic = || {
        let name =
            line.strip_prefix("Autoharness: Checking function ")?.split_once(" against all")?.0;
        Some(name.trim_end_matches("'s contract"))
    };
    line.strip_prefix("Checking harness ")
        .and_then(|name| name.strip_suffix("..."))
        .or_else(automatic)
}

#[derive(Default)]
struct Reader<'a> {
    results: Vec<HarnessResult<'a>>,
    version: Option<&'a str>,
    /// The results of the current run of Kani, by their harness's name.
    by_name: FxHashMap<String, Vec<usize>>,
    /// Each thread's latest result.
    by_thread: FxHashMap<u32, usize>,
    /// The result that the next lines are about.
    current: Option<usize>,
    /// The first error of the run that is being read. The later ones only sum it up.
    error: Option<&'a str>,
    /// An error has stopped this run of Kani.
    has_failed: bool,
    has_ended: bool,
}

/// `file` names the harness of a log that `--output-into-files` wrote.
pub fn read<'a>(text: &'a str, file: &str) -> Vec<HarnessResult<'a>> {
    let mut reader = Reader::default();
    let mut thread = None;
    let lines = text.lines().map(unstamped);
    let mut lines = lines.map(|line| without_repeated_thread(line, &mut thread)).peekable();
    while let Some(line) = lines.next() {
        reader.take(line, &mut lines);
    }
    reader.end_run();
    let is_alone = reader.results.len() == 1 && reader.version.is_none();
    for (result, number) in
        reader.results.iter_mut().filter(|result| result.name.is_empty()).zip(1..)
    {
        result.name = match is_alone {
            true => paths::file_name(paths::uncompressed(file)).to_owned(),
            false => format!("unnamed harness {number}"),
        };
        result.caveat = (!is_alone).then_some(WarningKind::UnnamedHarness);
    }
    reader.results
}

impl<'a> Reader<'a> {
    fn take(&mut self, line: &'a str, rest: &mut Peekable<impl Iterator<Item = &'a str>>) {
        let (thread, line) = without_thread(line);
        if let Some(banner) = line.strip_prefix("Kani Rust Verifier ") {
            self.end_run();
            self.version = banner.split(' ').next();
        } else if let Some(name) = harness_in(line) {
            let index = self.begin(name);
            self.by_thread.extend(thread.map(|thread| (thread, index)));
        } else if let Some(name) = line.strip_prefix("Verification failed for - ") {
            self.note_failure(name);
        } else if line.starts_with("Complete - ") {
            self.end_run();
            self.has_ended = true;
        } else if line.starts_with("No proof harnesses ") {
            self.error.get_or_insert(NO_HARNESS);
        } else if is_fatal(line) {
            self.error.get_or_insert(line);
            self.has_failed = true;
        } else {
            if self.current.is_none() && (line.starts_with("error: ") || line.starts_with("error["))
            {
                self.error.get_or_insert(line);
            }
            self.current =
                thread.and_then(|number| self.by_thread.get(&number).copied()).or(self.current);
            self.take_result(line, rest);
        }
    }

    fn begin(&mut self, name: &str) -> usize {
        let (index, namesakes) =
            (self.results.len(), self.by_name.entry(name.to_owned()).or_default());
        let namesakes_before = if name.is_empty() { 0 } else { namesakes.len() };
        namesakes.push(index);
        self.results.push(HarnessResult {
            name: name.to_owned(),
            namesakes: namesakes_before,
            version: self.version,
            ..HarnessResult::default()
        });
        *self.current.insert(index)
    }

    /// A run that announced itself and got to no harness must not pass for one without failures.
    fn end_run(&mut self) {
        let is_empty = self.by_name.is_empty() && self.version.is_some() && !self.has_ended;
        let error = self.error.take();
        if is_empty || self.has_failed && self.current.is_none() {
            let index = self.begin(WHOLE_RUN);
            self.results[index].trouble = Some(error.unwrap_or(CUT_SHORT).to_owned());
        }
        self.by_name.clear();
        self.by_thread.clear();
        (self.current, self.has_ended, self.has_failed) = (None, false, false);
    }

    /// The final list wins over a block that was lost or that another thread's was taken for.
    fn note_failure(&mut self, name: &str) {
        let is_known = |index: &usize| self.results[*index].ending != Ending::Successful;
        let namesakes = self.by_name.get(name).cloned().unwrap_or_default();
        if !namesakes.iter().any(is_known) {
            let index = namesakes.last().copied().unwrap_or_else(|| self.begin(name));
            self.results[index].ending = Ending::Failed;
        }
    }

    /// The result that has no verdict yet.
    fn open(&mut self) -> &mut HarnessResult<'a> {
        let open = self.current.filter(|index| self.results[*index].ending == Ending::CutShort);
        let index = open.unwrap_or_else(|| self.begin(""));
        &mut self.results[index]
    }

    fn take_result(&mut self, line: &'a str, rest: &mut Peekable<impl Iterator<Item = &'a str>>) {
        let trimmed = line.trim_start();
        if let Some(name) = numbered_check(line) {
            let result = self.open();
            result.checks.push(listed_check(name, rest));
            result.lists_every_check = true;
        } else if let Some(message) = line.strip_prefix("Failed Checks: ") {
            let (check, result) = (failed_check(message, rest), self.open());
            result.checks.extend((!result.lists_every_check).then_some(check));
        } else if let Some(verdict) = line.strip_prefix("VERIFICATION:- ") {
            self.open().ending = ending(verdict);
        } else if let Some(count) =
            trimmed.starts_with("** ").then(|| COUNT.captures(trimmed)).flatten()
        {
            let number = |group| {
                count.get(group).and_then(|digits| digits.as_str().parse().ok()).unwrap_or(0u32)
            };
            let result = self.open();
            let tally = result.premises.tally.get_or_insert(CheckTally::default());
            if &count[3] == "failed" {
                (tally.checks, tally.unreachable, result.failed) =
                    (number(2), number(4), number(1) as usize);
            } else {
                (tally.covers, tally.unsatisfied_covers) =
                    (number(2), number(2).saturating_sub(number(1)));
            }
        } else if let Some(result) = self.current.map(|index| &mut self.results[index]) {
            add_remark(result, trimmed, rest);
        }
    }
}

fn is_fatal(line: &str) -> bool {
    const STARTS: [&str; 5] = [
        "could not compile",
        "Failed to execute cargo",
        "no harnesses matched",
        "Failed to match the following",
        "aborting due to",
    ];
    line.strip_prefix("error: ")
        .is_some_and(|error| STARTS.iter().any(|start| error.starts_with(start)))
}

fn ending(verdict: &str) -> Ending {
    match verdict {
        _ if verdict.starts_with("SUCCESSFUL") => Ending::Successful,
        _ if verdict.contains("encountered no panics") => Ending::NoPanic,
        _ if verdict.contains("other than panics") => Ending::OtherFailure,
        _ if verdict.starts_with("FAILED") => Ending::Failed,
        _ => Ending::CutShort,
    }
}

/// What may come before or after a harness's verdict.
fn add_remark<'a>(
    result: &mut HarnessResult<'a>,
    line: &'a str,
    rest: &mut impl Iterator<Item = &'a str>,
) {
    if let Some(time) = line.strip_prefix("Verification Time: ") {
        result.seconds =
            time.trim_end_matches('s').parse().ok().filter(|seconds: &f64| seconds.is_finite());
    } else if let Some(path) = line.strip_prefix("Reading GOTO program from ") {
        // The file is called `TARGET-HASH_HARNESS.out`.
        result.target = paths::file_name(path).split_once('-').map(|parts| parts.0);
    } else if let Some(stub) = line.strip_prefix("- Stub: ") {
        result.premises.stubs.extend(stub.split(" -> ").next().map(|name| name.replace(' ', "")));
    } else if line.starts_with("CBMC timed out") {
        result.trouble = Some("TIMEOUT".to_owned());
    } else if line.starts_with("CBMC appears to have run out of memory")
        || line.starts_with("Solver ran out of memory")
    {
        result.trouble = Some("OUT OF MEMORY".to_owned());
    } else if line.starts_with("CBMC failed") {
        result.trouble.get_or_insert_with(|| format!("error: {line}"));
    } else if line.starts_with("Concrete playback unit test for") {
        let is_fence = |line: &&str| line.starts_with("```");
        let test = rest.skip(1).take(MAX_TEST_LINES).take_while(|line| !is_fence(line));
        result.playbacks.push(Playback::new(test));
    } else if line.starts_with("error: the solver backend") {
        result.has_dropped_quantifier = true;
    } else if line.starts_with("CBMC did not finish") || line.starts_with("Failed to prepare") {
        result.trouble.get_or_insert_with(|| format!("error: {line}"));
    } else if result.ending == Ending::CutShort {
        // Until the verdict, the lines are CBMC's. The compiler's may follow it.
        result.has_cut_loop |= warnings::cuts_loop_off(line);
        warnings::note_unsoundness(line, &mut result.premises);
    }
}

fn numbered_check(line: &str) -> Option<&str> {
    let (number, name) = line.strip_prefix("Check ")?.split_once(": ")?;
    let is_check = number.bytes().all(|digit| digit.is_ascii_digit())
        && name.contains('.')
        && name.ends_with(char::is_numeric);
    is_check.then_some(name)
}

fn listed_check<'a>(
    name: &'a str,
    rest: &mut Peekable<impl Iterator<Item = &'a str>>,
) -> ListedCheck<'a> {
    let (function, class) = split_name(name);
    let mut check =
        ListedCheck { class: class.into(), function: function.into(), ..ListedCheck::default() };
    let field =
        |line: &'a str, name: &str| line.trim_start().strip_prefix("- ")?.strip_prefix(name);
    if let Some(status) = rest.next_if(|line| field(line, "Status: ").is_some()) {
        check.status = field(status, "Status: ").unwrap_or_default().into();
    }
    if let Some(first) = rest.next_if(|line| field(line, "Description: ").is_some()) {
        let first = field(first, "Description: ").unwrap_or_default();
        let is_end = |line: &'a str| {
            field(line, "Location: ").is_some() || line.is_empty() || is_own_line(line)
        };
        check.description = continued(first.trim_matches('"'), rest, is_end);
    }
    let place = rest.next_if(|line| field(line, "Location: ").is_some());
    if let Some(parts) = place.and_then(|line| POSITION.captures(field(line, "Location: ")?)) {
        let text = |name| parts.name(name).map(|part| part.as_str());
        check.file =
            text("file").filter(|file| !file.starts_with("Unknown ")).unwrap_or_default().into();
        check.line = text("line").and_then(|digits| digits.parse().ok());
        check.column = text("column").and_then(|digits| digits.parse().ok());
        check.function = text("function").unwrap_or(function).into();
    }
    check
}

fn failed_check<'a>(
    message: &'a str,
    rest: &mut Peekable<impl Iterator<Item = &'a str>>,
) -> ListedCheck<'a> {
    let is_position = |line: &str| line.trim_start().starts_with("File: \"");
    let description =
        continued(message, rest, |line| is_position(line) || line.is_empty() || is_own_line(line));
    let mut check = ListedCheck { status: "FAILURE".into(), description, ..ListedCheck::default() };
    if let Some(parts) = rest
        .next_if(|line| is_position(line))
        .and_then(|position| TERSE_POSITION.captures(position.trim_start()))
    {
        let text = |name| parts.name(name).map_or("", |part| part.as_str());
        (check.file, check.function) = (text("file").into(), text("function").into());
        check.line = text("line").parse().ok();
    }
    check
}

fn is_own_line(line: &str) -> bool {
    ["Failed Checks: ", "VERIFICATION", "Check", "Thread ", "SUMMARY:"]
        .iter()
        .any(|start| line.starts_with(start))
}

/// A message may span lines.
fn continued<'a>(
    first: &'a str,
    rest: &mut Peekable<impl Iterator<Item = &'a str>>,
    is_end: impl Fn(&'a str) -> bool,
) -> Cow<'a, str> {
    let mut message = Cow::Borrowed(first);
    for line in std::iter::from_fn(|| rest.next_if(|line| !is_end(line))).take(MAX_MESSAGE_LINES) {
        message.to_mut().extend([" ", line.trim()]);
    }
    message
}
