//! The words for mutants.

use crate::model::mutant::{Mutant, MutantOutcome};
use crate::model::text::shorten;

const MAX_TASKS: usize = 3;
const MAX_CODE_CHARS: usize = 160;
/// What stands in for a statement that is dropped.
const NOTHING: &str = "{}";

/// As in ``src/buf.c:21: `len < cap` becomes `len <= cap`, and get and put still pass``.
pub fn question(mutant: &Mutant) -> String {
    format!("{}, and {}", change(mutant), still_pass(mutant, str::to_owned))
}

/// What follows "if", as in ``` `len < cap` becomes `len <= cap`, `get` still passes ```.
pub fn consequence(mutant: &Mutant, quote: fn(&str) -> String) -> String {
    let code = |text: &str| quote(&shorten(text, MAX_CODE_CHARS));
    let fate = if drops_statement(mutant) {
        "is dropped".to_owned()
    } else {
        format!("becomes {}", code(&mutant.replacement))
    };
    format!("{} {fate}, {}", code(&mutant.original), still_pass(mutant, quote))
}

/// The [`consequence`] of the first of a line's mutants, and how many others there are.
pub fn of_line(mutants: &[&Mutant], quote: fn(&str) -> String) -> String {
    match (consequence(mutants[0], quote), mutants.len() - 1) {
        (first, 0) => first,
        (first, others) => format!("{first} (and {others} more there)"),
    }
}

pub fn drops_statement(mutant: &Mutant) -> bool {
    mutant.replacement == NOTHING
}

pub fn in_words(mutant: &Mutant) -> String {
    let (change, reason) = (change(mutant), mutant.reason.as_deref().unwrap_or_default());
    match mutant.outcome {
        MutantOutcome::Caught => format!("caught by {}: {change}", mutant.tasks.join(", ")),
        MutantOutcome::Missed => format!("missed: {change}"),
        MutantOutcome::Undecided => format!("undecided ({reason}): {change}"),
    }
}

/// As in `get and put still pass`, with each name passed through `quote`.
fn still_pass(mutant: &Mutant, quote: impl Fn(&str) -> String) -> String {
    let mut names: Vec<String> =
        mutant.tasks.iter().take(MAX_TASKS).map(|task| quote(task)).collect();
    if mutant.tasks.len() > MAX_TASKS {
        names.push(format!("{} more", mutant.tasks.len() - MAX_TASKS));
    }
    match names.split_last() {
        Some((last, others @ [_, ..])) => format!("{} and {last} still pass", others.join(", ")),
        _ => format!("{} still passes", names.concat()),
    }
}

fn change(mutant: &Mutant) -> String {
    format!(
        "{}:{}: `{}` becomes `{}`",
        mutant.place.file, mutant.place.line, mutant.original, mutant.replacement
    )
}
