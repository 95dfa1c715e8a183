//! What a reviewer must know of the gate itself.

use crate::compare::{FailOn, failing_tasks};
use crate::output::{Report, words};

const MAX_NAMES: usize = 10;

/// How this change's configuration lets more pass than the baseline's, as clauses.
pub fn loosenings(report: &Report) -> Vec<String> {
    let before = report.baseline.as_ref().and_then(|baseline| baseline.gate.as_ref());
    let Some((before, now)) = before.zip(report.diff.gate.as_ref()) else { return Vec::new() };
    let clause = |start: &str, items: Vec<&String>| {
        let items: Vec<&str> = items.into_iter().map(String::as_str).collect();
        (!items.is_empty()).then(|| format!("{start} {}", items.join(", ")))
    };
    // Code that changes sides is held to other rules, whichever way it goes.
    let clauses = [
        clause("fail-on no longer has", before.fail_on.difference(&now.fail_on).collect()),
        clause(
            "proof-code has changed by",
            before.proof_code.symmetric_difference(&now.proof_code).collect(),
        ),
        clause(
            "code-under-proof has changed by",
            before.code_under_proof.symmetric_difference(&now.code_under_proof).collect(),
        ),
    ];
    clauses.into_iter().flatten().collect()
}

/// A sentence for each condition that can fail a run in which nothing is new, with its tasks.
pub fn standing_failures(report: &Report, quote: impl Fn(&str) -> String) -> Vec<String> {
    let sentence = |condition: &FailOn| {
        let (what, advice) = match condition {
            FailOn::Unreached => {
                return Some(
                    "The gate fails for changed statements that no proof reaches.".to_owned(),
                );
            }
            FailOn::NoVerdict => {
                ("without a verdict", " A known-unknown mark excuses a task for good.")
            }
            FailOn::WrongVerdict => ("with a wrong verdict", ""),
            FailOn::Finding => ("with an unmarked bug", ""),
            _ => return None,
        };
        let tasks: Vec<_> = failing_tasks(&report.diff, *condition).collect();
        let mut names: Vec<String> =
            tasks.iter().take(MAX_NAMES).map(|task| quote(&words::task_label(task))).collect();
        names.extend(
            (tasks.len() > MAX_NAMES).then(|| format!("and {} more", tasks.len() - MAX_NAMES)),
        );
        Some(format!(
            "The gate fails for {} {what}: {}.{advice}",
            words::count(tasks.len(), "task"),
            names.join(", ")
        ))
    };
    report.failures.iter().filter_map(sentence).collect()
}
