//! Phrases that several outputs share.

use crate::model::command::Tool;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::explanation::Explanation;
use crate::model::finding::{Site, TraceStep, position};
use crate::model::options::OptionChanges;
use crate::model::paths;
use crate::model::state::{AbsentReason, State, UndecidedReason};
use crate::model::task::{CUT_SHORT, PROVED_TOGETHER, REFUTED_PROOF, Verifier, VerifierRun};
use crate::model::text::shorten;
use crate::model::validation::{Outcome, Validation};
use crate::source::c::known_functions::is_generated;

const VACUOUS: &str = "it passes, but gets to no check in the code under proof";
const MAX_HARNESS_PREFIX_BYTES: usize = 16;
const MAX_PATH_BYTES: usize = 60;
const MAX_OPTIONS: usize = 20;
const MAX_VERIFIER_CHARS: usize = 400;
const MAX_VALUES: usize = 3;

/// Such as `1 bug` and `2 bugs`.
pub fn count(number: usize, noun: &str) -> String {
    format!("{number} {noun}{}", if number == 1 { "" } else { "s" })
}

pub fn is_or_are(number: usize) -> &'static str {
    if number == 1 { "is" } else { "are" }
}

pub fn capitalized(text: &str) -> String {
    let mut characters = text.chars();
    characters
        .next()
        .map_or_else(String::new, |first| first.to_uppercase().chain(characters).collect())
}

pub fn seconds(seconds: f64) -> String {
    if seconds < 10.0 { format!("{seconds:.1} s") } else { format!("{seconds:.0} s") }
}

pub fn bytes(bytes: u64) -> String {
    if bytes < 1_000_000_000 {
        format!("{} MB", bytes / 1_000_000)
    } else {
        format!("{:.1} GB", bytes as f64 / 1e9)
    }
}

pub fn short_commit(commit: &str) -> String {
    commit.chars().take(7).collect()
}

/// Why a result is absent or undecided, as a clause. `status` quotes the verifier's own words.
pub fn why(task: &TaskChange, state: &State, quote: impl Fn(&str) -> String) -> String {
    match state {
        State::New | State::Unchanged => String::new(),
        State::Absent { reason } => match reason {
            AbsentReason::Proved if task.is_proved_up_to_bound() => {
                "the task is now proved, but only up to its bound"
            }
            AbsentReason::Proved => "the task is now proved",
            AbsentReason::NotReported => "the task now fails only in other ways",
            AbsentReason::Removed if task.run().is_some() => "the task was replaced by another",
            AbsentReason::Removed => "the task was removed",
            AbsentReason::Violated => "the task now fails",
            AbsentReason::ProofChanged => "this is no fix, since the proof changed",
            AbsentReason::CheckDeleted => "this is no fix, since its check was deleted or changed",
        }
        .to_owned(),
        State::Undecided { reason, .. } => match (reason, task.run()) {
            (UndecidedReason::NotChecked, run)
                if run
                    .and_then(|run| run.checks.as_ref())
                    .is_some_and(|checks| checks.are_bounded) =>
            {
                "the verifier now cuts paths off at a bound, so it may miss this bug".to_owned()
            }
            (UndecidedReason::NotChecked, _) => {
                "its check is now unreachable, turned off or stubbed out".to_owned()
            }
            (UndecidedReason::SameSources, _) => {
                "the verifier no longer finds it, although the code that it depends on is the same"
                    .to_owned()
            }
            (UndecidedReason::ProofEdited, _) => {
                "it passes, but its proof was edited too, and may leave out the failing input"
                    .to_owned()
            }
            (UndecidedReason::Vacuous, _) => VACUOUS.to_owned(),
            (UndecidedReason::NoVerdict, Some(run)) => no_verdict(task, run, quote),
            (UndecidedReason::NoVerdict | UndecidedReason::NotRun, _) => {
                "the task left no result".to_owned()
            }
            (UndecidedReason::Unreadable, None) => {
                "the task's results are missing or unreadable".to_owned()
            }
            (UndecidedReason::Unreadable, _) => "witnesses are missing or unreadable".to_owned(),
            (UndecidedReason::Masked, Some(run)) if run.is_incomplete() => {
                no_verdict(task, run, quote)
            }
            (UndecidedReason::Masked, _) => {
                "the verifier stopped at another bug, so this one may still be there".to_owned()
            }
        },
    }
}

/// Why a finding is listed apart from the new ones, as a clause.
pub fn why_listed(
    task: &TaskChange,
    finding: &FindingChange,
    quote: impl Fn(&str) -> String,
) -> String {
    match &finding.mark {
        Some(mark) if finding.state.is_live() => format!(
            "mark {} has it as {}: {}",
            quote(&mark.name),
            mark.verdict.name(),
            quote(&shorten(&mark.reason, 200))
        ),
        _ if finding.state == State::New && task.expects(finding) => {
            "the task's definition expects a violation".to_owned()
        }
        _ => why(task, &finding.state, quote),
    }
}

/// Why a task has no usable verdict, as a clause.
pub fn why_unknown(task: &TaskChange, quote: impl Fn(&str) -> String) -> String {
    match (task.findings.iter().find(|finding| finding.state.turned_undecided()), task.run()) {
        (Some(finding), _) => why(task, &finding.state, quote),
        _ if task.is_vacuous() => VACUOUS.to_owned(),
        (None, Some(run)) if task.leaves_change_unverified && task.previous.is_some() => {
            format!("this change edits its code, and {}", no_verdict(task, run, quote))
        }
        (None, run) => run.as_ref().map(|run| no_verdict(task, run, quote)).unwrap_or_default(),
    }
}

/// Such as `the task now times out after 900 s; it took 12 s`.
pub fn no_verdict(task: &TaskChange, run: &VerifierRun, quote: impl Fn(&str) -> String) -> String {
    if run.verdict == crate::model::task::Verdict::True {
        return "the task's proof is not trusted".to_owned();
    }
    if let Some(validation) = &run.validation
        && run.status == REFUTED_PROOF
    {
        return format!("the task's proof is refuted: {}", quote(&validation.reason));
    }
    if run.is_incomplete() {
        let status = if run.status.is_empty() { CUT_SHORT } else { &run.status };
        return format!("the task found bugs, but left other checks open: {}", quote(status));
    }
    if task.never_ran {
        return "it is in the sources, but left no result".to_owned();
    }
    let outcome = match run.status.as_str() {
        CUT_SHORT => "is cut short, perhaps by a time limit".to_owned(),
        "" => "was not finished".to_owned(),
        status if status.starts_with("TIMEOUT") => "times out".to_owned(),
        status if status.starts_with("OUT OF") => "runs out of memory".to_owned(),
        // The time says nothing of such an end.
        status => {
            let now = if task.previous.is_some() { " now" } else { "" };
            return format!("the task{now} ends with {}", quote(status));
        }
    };
    let time = |run: &VerifierRun| run.resources.seconds().map(seconds);
    let after = time(run).map(|time| format!(" after {time}")).unwrap_or_default();
    match &task.previous {
        Some(previous) => format!(
            "the task now {outcome}{after}{}",
            time(previous).map(|time| format!("; it took {time}")).unwrap_or_default()
        ),
        None => format!("the task {outcome}{after}"),
    }
}

/// What goes wrong, with which values, and for which inputs. `plain` is for what is not code.
pub fn sentence(
    finding: &FindingChange,
    quote: impl Fn(&str) -> String,
    plain: impl Fn(&str) -> String,
) -> Option<String> {
    let explanation = &finding.explanation;
    let list =
        |facts: &[String]| facts.iter().map(|fact| quote(fact)).collect::<Vec<_>>().join(", ");
    let mut text = match &finding.message {
        _ if !explanation.claim.is_empty() => {
            format!("{} {}", quote(&explanation.expression), plain(&explanation.claim))
        }
        _ if explanation.values.is_empty() && explanation.inputs.is_empty() => return None,
        Some(message) => format!("The verifier says {}", quote(message)),
        None => "It fails".to_owned(),
    };
    if !explanation.values.is_empty() {
        text += &format!(", with {}", list(&explanation.values));
    }
    match explanation.inputs.len() {
        0 => {}
        1 => text += &format!(". The input is {}", list(&explanation.inputs)),
        _ => text += &format!(". The inputs are {}", list(&explanation.inputs)),
    }
    Some(text + ".")
}

/// Such as `witness confirmed: CBMC reaches the violation`.
pub fn validated(validation: &Validation) -> String {
    let label = match validation.outcome {
        Outcome::Confirmed => "witness confirmed",
        Outcome::Refuted => "witness refuted",
        Outcome::Unknown => "witness not validated",
    };
    format!("{label}: {}", validation.reason)
}

/// What a second verifier adds to this run's proof of the task.
pub fn second_verifier(task: &TaskChange) -> Option<String> {
    let run = task.run()?;
    let together = (run.status == PROVED_TOGETHER).then(|| run.status.clone());
    together.or_else(|| run.validation.as_ref().map(validated))
}

/// Such as ``now with `--unwind 9` in place of `--unwind 4` ``.
pub fn verifier_change(before: &Verifier, after: &Verifier, quote: fn(&str) -> String) -> String {
    let list = |options: &[String]| {
        options.iter().take(MAX_OPTIONS).map(|option| quote(option)).collect::<Vec<_>>().join(", ")
    };
    let OptionChanges { dropped, added } = option_changes(before, after);
    match (dropped.is_empty(), added.is_empty()) {
        (true, true) => format!("{} is now {}", quote(&verifier(before)), quote(&verifier(after))),
        (true, false) => format!("now with {}", list(&added)),
        (false, true) => format!("now without {}", list(&dropped)),
        (false, false) => format!("now with {} in place of {}", list(&added), list(&dropped)),
    }
}

/// Empty unless nothing but the options changed.
pub fn option_changes(before: &Verifier, after: &Verifier) -> OptionChanges {
    let is_same_program = (&before.name, &before.version) == (&after.name, &after.version);
    if is_same_program {
        OptionChanges::between(&before.options, &after.options)
    } else {
        OptionChanges::default()
    }
}

pub fn verifier(verifier: &Verifier) -> String {
    let parts = [&verifier.name, &verifier.version, &verifier.options].map(String::as_str);
    shorten(
        &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "),
        MAX_VERIFIER_CHARS,
    )
}

/// Why a finding has no site.
pub fn unlocated(finding: &FindingChange) -> &'static str {
    if finding.traces == 0 {
        "the verifier left no witness"
    } else {
        "the verifier gives no position in the sources"
    }
}

/// A call path without generated functions and, if it is long, without its middle.
pub fn abridged<'a>(path: &[&'a str]) -> Vec<&'a str> {
    let Some((site, callers)) = path.split_last() else { return Vec::new() };
    let callers = callers.iter().map(|name| if is_generated(name) { "…" } else { name });
    let mut path: Vec<&str> = callers.chain([*site]).collect();
    path.dedup_by(|a, b| *a == "…" && *b == "…");
    match path.len() {
        0..=10 => path,
        length => [&path[..3], &["…"], &path[length - 6..]].concat(),
    }
}

/// What a task checks, unless that would tell a reader nothing.
pub fn checked(task: &TaskChange) -> Option<&str> {
    (!task.key.property.is_open()).then(|| task.key.property.name())
}

pub fn task_label(task: &TaskChange) -> String {
    task.key.short_name().to_owned()
}

/// A relative file and a line for formats that need one: the site, else the task.
pub fn location<'a>(task: &'a TaskChange, finding: &'a FindingChange) -> (&'a str, u32) {
    let site = finding.site.as_ref().and_then(|site| Some((site.file.as_deref()?, site.line)));
    site.filter(|site| is_relative(site.0)).unwrap_or_else(|| (task_file(task), 1))
}

pub fn task_file(task: &TaskChange) -> &str {
    match task.key.name.as_str() {
        _ if task.key.is_of(Tool::Kani) && !task.inputs.is_empty() => &task.inputs[0],
        name if is_relative(name) => name,
        name => Some(paths::file_name(name)).filter(|name| !name.is_empty()).unwrap_or("unknown"),
    }
}

pub fn is_relative(file: &str) -> bool {
    !file.is_empty() && !paths::is_absolute(file) && !file.starts_with('<')
}

/// The latest values on the way to the site, such as `len = 0`. Addresses tell a reader little.
pub fn key_values(finding: &FindingChange) -> Vec<String> {
    if finding.description.check.is_some() && finding.explanation != Explanation::default() {
        return Vec::new();
    }
    let is_plain = |fact: &&str| {
        fact.split_once(" = ").is_some_and(|(name, value)| {
            !name.contains('(')
                && name != "result"
                && value.trim_start_matches('-').starts_with(|first: char| first.is_ascii_digit())
        })
    };
    let mut values: Vec<String> = Vec::new();
    for fact in finding
        .steps
        .iter()
        .rev()
        .filter_map(|step| step.values.as_deref())
        .flat_map(|values| values.split(", "))
        .filter(is_plain)
    {
        let name = fact.split(" = ").next();
        let is_used = || {
            name.is_some_and(|name| {
                finding
                    .description
                    .anchors
                    .iter()
                    .any(|anchor| read_by(&anchor.text).any(|word| word == name))
            })
        };
        if values.len() < MAX_VALUES
            && is_used()
            && !values.iter().any(|known| known.split(" = ").next() == name)
        {
            values.push(shorten(fact, 60));
        }
    }
    values.reverse();
    values
}

/// A statement's words, without the variable that it only assigns.
fn read_by(statement: &str) -> impl Iterator<Item = &str> {
    let value = statement.split_once(" = ").filter(|parts| !parts.0.contains(' '));
    value.map_or(statement, |parts| parts.1).split(' ')
}

/// What a step does, without its position: `if (!buf)`, or `call of free`.
pub fn action(step: &TraceStep) -> String {
    match (&step.text, &step.calls, step.starts_thread) {
        (Some(text), ..) => text.clone(),
        (None, _, Some(thread)) => format!("start of thread {thread}"),
        (None, Some(callee), _) => format!("call of {callee}"),
        (None, None, _) if step.returns => "return".to_owned(),
        _ => step
            .function
            .as_ref()
            .map_or_else(|| "step".to_owned(), |function| format!("in {function}")),
    }
}

/// What is known about a step besides its action.
pub fn remarks(step: &TraceStep) -> Vec<String> {
    let shows_outcome = step.text.as_ref().is_some_and(|text| text.starts_with('['));
    let branch = if shows_outcome { None } else { step.branch };
    let inferred = step.inferred.then(|| "inferred".to_owned());
    branch
        .map(|outcome| outcome.to_string())
        .into_iter()
        .chain(step.values.clone())
        .chain(step.hints.iter().cloned())
        .chain(inferred)
        .collect()
}

/// Steps as aligned lines of plain text.
pub fn listing(steps: &[TraceStep]) -> Vec<String> {
    let has_threads = steps.iter().any(|step| step.thread != 0);
    let place = |step: &TraceStep| {
        let thread = if has_threads { format!("T{} ", step.thread) } else { String::new() };
        thread
            + &step
                .line
                .map(|line| position(step.file.as_deref().map(short_file_name).as_deref(), line))
                .unwrap_or_default()
    };
    let width = steps.iter().map(|step| place(step).chars().count()).max().unwrap_or(0);
    let line = |step: &TraceStep| {
        let remarks = remarks(step).join("; ");
        let indent = "  ".repeat(step.depth.min(20) as usize);
        let marker = if step.violation { '>' } else { ' ' };
        let comment = if remarks.is_empty() { "" } else { "  // " };
        format!("{marker} {:width$}  {indent}{}{comment}{remarks}", place(step), action(step))
    };
    steps.iter().map(line).collect()
}

/// A site's position. A long absolute path from a build machine is cut to its last three parts.
pub fn short_position(site: &Site) -> String {
    let Some(file) =
        site.file.as_deref().filter(|file| paths::is_absolute(file) && file.len() > MAX_PATH_BYTES)
    else {
        return site.position();
    };
    let start = file.rmatch_indices('/').nth(2).map_or(0, |(slash, _)| slash);
    format!("…{}:{}", &file[start..], site.line)
}

/// The starter kit names a harness after its function, which would push the code out of sight.
fn short_file_name(path: &str) -> String {
    let name = paths::file_name(path);
    match name.strip_suffix("_harness.c") {
        Some(function) if function.len() > MAX_HARNESS_PREFIX_BYTES => "…_harness.c".to_owned(),
        _ => name.to_owned(),
    }
}
