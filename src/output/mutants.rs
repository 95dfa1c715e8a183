//! The words for mutants.

use crate::model::mutant::{Mutant, MutantOutcome};

const MAX_TASKS: usize = 3;

/// As in ``src/buf.c:21: `len < cap` becomes `len <= cap`, and get and put still pass``.
pub fn question(mutant: &Mutant) -> String {
    format!("{}, and {}", change(mutant), still_pass(mutant, str::to_owned))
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
pub fn still_pass(mutant: &Mutant, quote: impl Fn(&str) -> String) -> String {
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
