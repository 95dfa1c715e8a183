//! A proof's scope and its changes, in words.

use super::questions::short_position;
use super::words::{count, task_label};
use crate::model::diff::TaskChange;
use crate::model::finding::{ChangedLine, Edit};
use crate::model::scope_change::{
    Direction, OptionEdit, ReachChange, ScopeChange, TextEdit, TextPart,
};
use crate::model::text::shorten;

const MAX_SUBJECT_CHARS: usize = 160;
/// How many changes of one proof a sentence names.
const MAX_CHANGES: usize = 4;
/// A longer command would crowd the comment, so it names all tasks with one pattern.
const MAX_COMMAND_CHARS: usize = 6000;

type Quote<'a> = &'a dyn Fn(&str) -> String;

/// What follows a proof's name, such as ``now assumes `len < 2` (parse_harness.c:12)``.
pub fn clause(change: &ScopeChange, quote: impl Fn(&str) -> String) -> String {
    clause_after(None, change, quote)
}

/// The same, without the name of an edited function that the `previous` clause has given.
fn clause_after(
    previous: Option<&ScopeChange>,
    change: &ScopeChange,
    quote: impl Fn(&str) -> String,
) -> String {
    let named = previous.and_then(ScopeChange::text_edit).map(|edit| &edit.part);
    let code = &|text: &str| quote(&shorten(text, MAX_SUBJECT_CHARS));
    let directed = |edit, verb, effect| {
        condition(edit, verb, code)
            .unwrap_or_else(|| format!("{effect}: it {}", edited(edit, named, code)))
    };
    let text = match change {
        ScopeChange::ProofDeleted { function, .. } => {
            format!("is deleted, but {} stays", code(function))
        }
        ScopeChange::AssumesMore { edit } => directed(edit, "assumes", "admits fewer inputs"),
        ScopeChange::AssumesLess { edit } => directed(edit, "assumes", "admits more inputs"),
        ScopeChange::AssertsLess { edit } => directed(edit, "proves", "asks less"),
        ScopeChange::AssertsMore { edit } => directed(edit, "proves", "asks more"),
        ScopeChange::TextEdited { edit } => edited(edit, named, code),
        ScopeChange::Stubbed { function, .. } => {
            format!("now has a stub, or no body, for {}", code(function))
        }
        ScopeChange::NotCalled { function, .. } => format!("no longer calls {}", code(function)),
        ScopeChange::ContractUnchecked { function, .. } => {
            format!("no longer checks the contract of {}", code(function))
        }
        ScopeChange::OptionCutsMore { option }
        | ScopeChange::OptionEdited { option }
        | ScopeChange::OptionCutsLess { option } => with_option(option, code),
        ScopeChange::ChecksOff { class, function: None, .. } => {
            format!("no longer checks {}", class.object())
        }
        ScopeChange::ChecksOff { class, function: Some(function), .. } => {
            format!("no longer checks {} in {}", class.object(), code(function))
        }
        ScopeChange::ChecksOn { class } => format!("now checks {}", class.object()),
        ScopeChange::BoundAdded => "now cuts paths off at a bound".to_owned(),
        ScopeChange::BoundLifted => "no longer cuts paths off at a bound".to_owned(),
        ScopeChange::WarningAdded { warning } => {
            format!("now gets the verifier's warning {}", code(warning))
        }
        ScopeChange::FailureExpected { check } => {
            format!("now passes although {} fails", code(check))
        }
        ScopeChange::CheckUnreachable { check } => format!("no longer gets to {}", code(check)),
        ScopeChange::MoreUnreachable { are_covers, before, now } => {
            let noun = if *are_covers { "cover" } else { "check" };
            format!(
                "has {} that no execution gets to, where it had {before}",
                count(*now as usize, noun)
            )
        }
        ScopeChange::ReachLost { reach } => format!("no longer reaches {}", stretch(reach, code)),
        ScopeChange::ReachGained { reach } => format!("now reaches {}", stretch(reach, code)),
        ScopeChange::BugAvoided { title } => {
            format!("passes only because its proof code changed; it had the {}", code(title))
        }
        ScopeChange::Recorded { text, .. } => format!("has the change {}", code(text)),
    };
    match change.place() {
        Some(place) => format!("{text} ({})", quote(&short_position(place))),
        None => text,
    }
}

/// An edit of an assumption or an assertion itself.
fn condition(edit: &TextEdit, verb: &str, code: Quote<'_>) -> Option<String> {
    if edit.part != TextPart::Condition {
        return None;
    }
    Some(match (edit.before.as_deref().map(code), edit.after.as_deref().map(code)) {
        (None, after) => format!("now {verb} {}", after?),
        (Some(before), None) => format!("no longer {verb} {before}"),
        (Some(before), Some(after)) => format!("now {verb} {after} in place of {before}"),
    })
}

fn edited(edit: &TextEdit, named: Option<&TextPart>, code: Quote<'_>) -> String {
    let (before, after) = (edit.before.as_deref().map(code), edit.after.as_deref().map(code));
    let has = |place: String| match (&before, &after) {
        (Some(before), Some(after)) if before != after => {
            format!("now has {after} in place of {before}{place}")
        }
        (Some(_), Some(after)) => format!("has a change in {after}{place}"),
        (None, Some(after)) => format!("now has {after}{place}"),
        (Some(before), None) => format!("no longer has {before}{place}"),
        (None, None) => format!("has a change{place}"),
    };
    match &edit.part {
        TextPart::Condition | TextPart::File => has(String::new()),
        TextPart::Guard => has(" as a condition".to_owned()),
        TextPart::Statement { .. } if named == Some(&edit.part) => has(String::new()),
        TextPart::Statement { function } => has(format!(" in {}", code(function))),
        TextPart::Definition { name } if before == after => {
            format!("has a change in {}", code(name))
        }
        TextPart::Definition { name } => has(format!(" for {}", code(name))),
        TextPart::Compiled { function } => {
            format!("compiles {} differently, although its source is the same", code(function))
        }
        TextPart::Model { function, is_added: true } => {
            format!("now has a model of {}", code(function))
        }
        TextPart::Model { function, is_added: false } => {
            format!("no longer has its model of {}", code(function))
        }
    }
}

fn with_option(option: &OptionEdit, code: Quote<'_>) -> String {
    match (option.before.as_deref().map(code), option.after.as_deref().map(code)) {
        (Some(before), Some(after)) => format!("now runs with {after} in place of {before}"),
        (None, after) => format!("now runs with {}", after.unwrap_or_default()),
        (Some(before), None) => format!("now runs without {before}"),
    }
}

fn stretch(reach: &ReachChange, code: Quote<'_>) -> String {
    let (function, first, last) = (code(&reach.function), reach.place.line, reach.last_line);
    match reach.is_whole_function {
        true => function,
        false if first == last => format!("line {first} of {function}"),
        false => format!("lines {first} to {last} of {function}"),
    }
}

/// The task's changes in one direction, as one clause. Empty if there are none.
pub fn clauses(task: &TaskChange, direction: Direction, quote: impl Fn(&str) -> String) -> String {
    joined(task.proof_changes(direction), quote)
}

pub fn joined<'a>(
    changes: impl IntoIterator<Item = &'a ScopeChange>,
    quote: impl Fn(&str) -> String,
) -> String {
    let (of_reach, others): (Vec<_>, Vec<_>) =
        changes.into_iter().partition(|change| change.reach().is_some());
    let is_same_loss = |one: &&ScopeChange, next: &&ScopeChange| match (one, next) {
        (ScopeChange::ChecksOff { class: one, .. }, ScopeChange::ChecksOff { class: next, .. }) => {
            one == next
        }
        _ => false,
    };
    let others: Vec<&[&ScopeChange]> = others.chunk_by(is_same_loss).collect();
    let with_the_rest = |clause: String, all: usize| match all {
        1 => clause,
        _ => format!("{clause}, and likewise in {}", count(all - 1, "other function")),
    };
    let mut parts = Vec::new();
    let mut previous = None;
    for alike in others.iter().take(MAX_CHANGES) {
        parts.push(with_the_rest(clause_after(previous, alike[0], &quote), alike.len()));
        previous = Some(alike[0]);
    }
    if others.len() > MAX_CHANGES {
        parts.push(count(others.len() - MAX_CHANGES, "more change"));
    }
    // If many functions lost code, name one that is still reached in part, since that is where
    // execution now stops.
    if let Some(first) = of_reach
        .iter()
        .min_by_key(|change| change.reach().is_some_and(|reach| reach.is_whole_function))
    {
        parts.push(with_the_rest(clause(first, &quote), of_reach.len()));
    }
    parts.join("; ")
}

/// Such as `src/buf.c:56 changed`, where `place` stands for the position.
pub fn edit(line: &ChangedLine, place: &str) -> String {
    match line.edit {
        Edit::Changed => format!("{place} changed"),
        Edit::Added => format!("{place} was added"),
        Edit::LacksBody => format!("{place} calls a function that has no body in the proof"),
        Edit::Moved => format!("{place} was moved"),
        Edit::DeletedBefore => format!("code before {place} was deleted"),
    }
}

/// The command that accepts what this run took from `tasks`.
pub fn accepting_command<'a>(tasks: impl Iterator<Item = &'a TaskChange>) -> String {
    let flag = |task: &TaskChange| {
        let glob = globset::escape(&task_label(task));
        format!(" --task {}", shlex::try_quote(&glob).unwrap_or_default())
    };
    let mut flags: Vec<String> = tasks.map(flag).collect();
    flags.dedup();
    let flags = Some(flags.concat()).filter(|flags| flags.len() <= MAX_COMMAND_CHARS);
    format!(
        "proofwatch mark --as weaker --reason \"Intended\"{}",
        flags.as_deref().unwrap_or(" --task '*'")
    )
}
