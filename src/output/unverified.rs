//! What a verifier that gave up has and has not verified, in words.

use serde::Serialize;

use super::words::count;
use crate::model::diff::TaskChange;
use crate::model::finding::position;
use crate::model::task::Verdict;
use crate::model::unverified::{Extent, Operation, Unverified, Way};

/// How many ways of one kind are listed, and how many steps of each.
const MAX_WAYS: usize = 8;
const MAX_STEPS: usize = 8;

#[derive(Serialize)]
pub struct Progress {
    /// It differs from what an earlier run without a verdict left.
    pub changed: bool,
    pub sentence: &'static str,
    pub rows: Vec<Row>,
}

#[derive(Serialize)]
pub struct Row {
    /// Such as `not verified`.
    pub label: &'static str,
    pub text: String,
}

/// Whether what this task leaves unverified is new or differs from the baseline's.
pub fn is_news(task: &TaskChange) -> bool {
    let is_other = |part: &Unverified| part.change.is_some() || task.previous.is_none();
    task.run().is_some() && !task.is_excused() && task.unverified.as_ref().is_some_and(is_other)
}

pub fn has_changed(task: &TaskChange) -> bool {
    is_news(task) && task.previous.as_ref().is_some_and(|run| run.verdict == Verdict::Unknown)
}

/// `quote` marks the verifier's text.
pub fn progress(task: &TaskChange, quote: fn(&str) -> String) -> Option<Progress> {
    let unverified = task.unverified.as_ref()?;
    let gone = unverified.change.as_ref().map_or(&[][..], |change| &change.gone);
    let kinds = [
        (&unverified.ways[..], "not verified", "newly not verified"),
        (&unverified.assumptions, "assumed", "newly assumed"),
        (&unverified.verified, "verified", ""),
        (gone, "no longer listed", ""),
    ];
    let mut rows = Vec::new();
    let mut omitted = unverified.omitted;
    for (ways, known, new) in kinds {
        let mut ways: Vec<&Way> = ways.iter().collect();
        ways.sort_by_key(|way| !way.is_new);
        let row = |way: &&Way| Row {
            label: if way.is_new { new } else { known },
            text: path(way, quote),
        };
        rows.extend(ways.iter().take(MAX_WAYS).map(row));
        omitted += ways.len().saturating_sub(MAX_WAYS);
    }
    if omitted > 0 {
        rows.push(Row { label: "not shown", text: count(omitted, "more path") });
    }
    let sentence = match unverified.extent {
        Extent::Nothing => "the verifier says that it left no path unverified",
        Extent::Part => "part of the program is verified",
        Extent::Everything => "nothing is verified",
    };
    Some(Progress { changed: has_changed(task), sentence, rows })
}

/// Such as `after len > 8 (a.c:4), then !ready (a.c:9)`.
fn path(way: &Way, quote: fn(&str) -> String) -> String {
    let step = |step: &Operation| match step.line {
        Some(line) => {
            format!("{} ({})", quote(&step.text), quote(&position(step.file.as_deref(), line)))
        }
        None => quote(&step.text),
    };
    let hidden = way.steps.len().saturating_sub(MAX_STEPS);
    let left_out = hidden + way.skipped;
    let earlier = (left_out > 0).then(|| count(left_out, "earlier condition"));
    let steps: Vec<String> =
        earlier.into_iter().chain(way.steps[hidden..].iter().map(step)).collect();
    let assumption = way.assumption.as_deref().map(|text| format!("{} ", quote(text)));
    format!("{}after {}", assumption.unwrap_or_default(), steps.join(", then "))
}
