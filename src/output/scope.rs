//! A proof's scope and its changes, in words.

use super::words::{count, task_label};
use crate::model::diff::TaskChange;
use crate::model::finding::{ChangedLine, Edit, position};
use crate::model::paths;
use crate::model::scope::{Direction, ScopeChange, ScopeChangeKind as Kind};
use crate::model::text::shorten;

const MAX_SUBJECT_CHARS: usize = 160;
/// How many changes of one proof a sentence names.
const MAX_CHANGES: usize = 4;

/// What follows a proof's name, such as ``now assumes `len < 2` (parse_harness.c:12)``.
pub fn clause(change: &ScopeChange, quote: impl Fn(&str) -> String) -> String {
    let (plain, detail) = (&change.subject, &change.detail);
    let subject = quote(&shorten(plain, MAX_SUBJECT_CHARS));
    let other = quote(&shorten(detail, MAX_SUBJECT_CHARS));
    let before = if detail.is_empty() { String::new() } else { format!(" in place of {other}") };
    let text = match change.kind {
        Kind::AssumptionAdded | Kind::AssumptionChanged => format!("now assumes {subject}{before}"),
        Kind::AssumptionRemoved if detail.is_empty() => format!("no longer assumes {subject}"),
        Kind::AssumptionRemoved => format!("now assumes {other} in place of {subject}"),
        Kind::AssertionAdded | Kind::AssertionChanged => format!("now proves {subject}{before}"),
        Kind::AssertionRemoved if detail.is_empty() => format!("no longer proves {subject}"),
        Kind::AssertionRemoved => format!("now proves {other} in place of {subject}"),
        Kind::Stubbed => format!("now has a stub, or no body, for {subject}"),
        Kind::NotCalled => format!("no longer calls {subject}"),
        Kind::ContractUnchecked => format!("no longer checks the contract of {subject}"),
        Kind::ChecksOff if detail.is_empty() => format!("no longer checks {plain}"),
        Kind::ChecksOff => format!("no longer checks {plain} in {}", quote(detail)),
        Kind::ChecksOn => format!("now checks {plain}"),
        Kind::BoundAdded => "now cuts paths off at a bound".to_owned(),
        Kind::BoundLifted => "no longer cuts paths off at a bound".to_owned(),
        Kind::BoundLowered => format!("now has the bound {subject}{before}"),
        Kind::WarningAdded => format!("now has the verifier {subject}"),
        Kind::CheckUnreachable if detail.is_empty() => format!("no longer gets to {subject}"),
        Kind::CheckUnreachable => format!("has more {plain} that no execution gets to: {detail}"),
        Kind::ReachLost | Kind::ReachGained => {
            let (now, before) = detail.split_once(", was ").unwrap_or_default();
            // An added assumption is a statement too, and can make up the number.
            if change.kind == Kind::ReachLost && now.split(' ').next() == Some(before) {
                format!("no longer reaches a part of {subject}")
            } else {
                format!("reaches {now} statements of {subject}, where it reached {before}")
            }
        }
        Kind::BugAvoided => {
            format!("passes only because its proof code changed; it had the {subject}")
        }
    };
    match &change.place {
        Some((file, line)) => {
            format!("{text} ({})", quote(&position(Some(paths::file_name(file)), *line)))
        }
        None => text,
    }
}

/// The task's changes in one direction, as one clause. Empty if there are none.
pub fn clauses(task: &TaskChange, direction: Direction, quote: impl Fn(&str) -> String) -> String {
    let is_of_reach =
        |change: &&ScopeChange| matches!(change.kind, Kind::ReachLost | Kind::ReachGained);
    let (of_reach, others): (Vec<_>, Vec<_>) = task.proof_changes(direction).partition(is_of_reach);
    let is_same_loss = |a: &&ScopeChange, b: &&ScopeChange| {
        a.kind == Kind::ChecksOff && (a.kind, &a.subject) == (b.kind, &b.subject)
    };
    let others: Vec<&[&ScopeChange]> = others.chunk_by(is_same_loss).collect();
    let with_the_rest = |first: &ScopeChange, all: usize| match all {
        1 => clause(first, &quote),
        _ => format!(
            "{}, and likewise in {}",
            clause(first, &quote),
            count(all - 1, "other function")
        ),
    };
    let mut parts: Vec<String> =
        others.iter().take(MAX_CHANGES).map(|alike| with_the_rest(alike[0], alike.len())).collect();
    if others.len() > MAX_CHANGES {
        parts.push(count(others.len() - MAX_CHANGES, "more change"));
    }
    // The function that is still reached in part is where the others were cut off.
    if let Some(first) = of_reach.iter().min_by_key(|change| change.detail.starts_with("0 ")) {
        parts.push(with_the_rest(first, of_reach.len()));
    }
    parts.join("; ")
}

/// Such as `src/buf.c:56 changed`, where `place` stands for the position.
pub fn edit(line: &ChangedLine, place: &str) -> String {
    match line.edit {
        Edit::Changed => format!("{place} changed"),
        Edit::Added => format!("{place} was added"),
        Edit::Moved => format!("{place} was moved"),
        Edit::DeletedBefore => format!("code before {place} was deleted"),
    }
}

/// The command that accepts this run's weakening of `tasks`.
pub fn accepting_command<'a>(tasks: impl Iterator<Item = &'a TaskChange>) -> String {
    let flag = |task: &TaskChange| {
        let glob = globset::escape(&task_label(task));
        format!(" --task {}", shlex::try_quote(&glob).unwrap_or_default())
    };
    format!(
        "proofwatch mark --as weaker --reason \"Intended\"{}",
        tasks.map(flag).collect::<String>()
    )
}
