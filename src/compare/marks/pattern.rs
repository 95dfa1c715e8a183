//! What the marks for families of findings, and for tasks, cover.

use super::{Reach, shows_every_bug};
use crate::compare::checkout::Checkout;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::{CheckPattern, Glob, Mark, MarkScope, MarkVerdict, Pattern};
use crate::model::property::Property;
use crate::model::task::{TaskKey, Verdict};
use crate::source::c::spelling::bare;

pub fn reach(mark: &Mark, pattern: &Pattern, diff: &Diff, checkout: Checkout<'_>) -> Reach {
    let named = || diff.tasks.iter().enumerate().filter(|it| names_task(pattern, &it.1.key));
    let is_for_tasks = mark.says.verdict.is_for_tasks();
    let gives_evidence = |task: &TaskChange| match mark.says.verdict {
        MarkVerdict::KnownUnknown => task.run().is_some(),
        MarkVerdict::UntrustedProof => task.verdict() == Some(Verdict::False),
        _ => shows_every_bug(task, diff, checkout),
    };
    // A run may leave out the tasks that the pattern is about.
    let verifies_paths = |task: &TaskChange| {
        let mut files = task.inputs.iter().chain(&task.sources).chain([&task.key.name]);
        pattern.paths.is_empty()
            || files.any(|file| pattern.paths.iter().any(|glob| glob.fits(file)))
    };
    let mut reach = Reach {
        is_conclusive: named().any(|it| verifies_paths(it.1))
            && named().all(|it| gives_evidence(it.1)),
        ..Reach::default()
    };
    for (index, task) in named() {
        reach.tasks.extend(
            task.verdict().is_some_and(|it| covers_task(mark, &task.key, it)).then_some(index),
        );
        // A finding hands the mark of its check on, and so keeps it through renames and edits.
        let has_it = |finding: &FindingChange| {
            pattern.check.is_some()
                && finding.mark.as_ref().is_some_and(|it| it.name == mark.says.name)
        };
        let covered = task
            .findings
            .iter()
            .enumerate()
            .filter(|it| !is_for_tasks && (has_it(it.1) || covers(pattern, it.1)));
        reach.findings.extend(covered.map(|finding| (index, finding.0)));
    }
    reach
}

pub fn covers_task(mark: &Mark, task: &TaskKey, verdict: Verdict) -> bool {
    let is_covered = match mark.says.verdict {
        MarkVerdict::KnownUnknown => verdict == Verdict::Unknown,
        MarkVerdict::UntrustedProof => verdict == Verdict::True,
        MarkVerdict::Weaker | MarkVerdict::MustFail => verdict != Verdict::Unknown,
        _ => false,
    };
    let MarkScope::Pattern(pattern) = &mark.scope else { return false };
    is_covered && names_task(pattern, task) && has_property(pattern, &task.property)
}

fn names_task(pattern: &Pattern, task: &TaskKey) -> bool {
    pattern.tasks.is_empty() || pattern.tasks.iter().any(|glob| glob.names(task))
}

fn has_property(pattern: &Pattern, property: &Property) -> bool {
    pattern.property.as_ref().is_none_or(|it| it == property || *it == property.family())
}

fn covers(pattern: &Pattern, finding: &FindingChange) -> bool {
    let file = finding.site.as_ref().and_then(|site| site.file.as_deref());
    let has_path = || file.is_some_and(|file| pattern.paths.iter().any(|glob| glob.fits(file)));
    let includes = |globs: &[Glob], texts: &[&str]| {
        pattern.comparison.holds(globs, texts, |glob, text| glob.fits(text))
    };
    let description = &finding.description;
    let has_calls = || {
        description.routes.iter().any(|it| includes(&pattern.calls, &description.functions_of(it)))
    };
    let has_hints = || {
        let hints = finding.steps.iter().flat_map(|step| &step.hints).map(String::as_str);
        includes(&pattern.hints, &hints.collect::<Vec<_>>())
    };
    has_property(pattern, &finding.property)
        && pattern.check.as_ref().is_none_or(|check| is_check_of(check, finding))
        && (pattern.paths.is_empty() || has_path())
        && (pattern.calls.is_empty() || has_calls())
        && (pattern.hints.is_empty() || has_hints())
}

fn is_check_of(pattern: &CheckPattern, finding: &FindingChange) -> bool {
    finding.description.check.as_ref().is_some_and(|check| {
        check.function == pattern.function
            && pattern.expression.as_ref().is_none_or(|it| bare(it) == bare(&check.subject))
            && (pattern.faults.is_empty()
                || check.faults.iter().all(|it| pattern.faults.contains(it)))
    })
}

/// The words that name a finding's check, if they name no other finding of its task.
pub fn naming(task: &TaskChange, finding: &FindingChange) -> Option<CheckPattern> {
    let check = finding.description.check.as_ref().filter(|check| !check.subject.is_empty())?;
    let pattern = CheckPattern {
        function: check.function.clone(),
        expression: Some(check.subject.clone()),
        faults: check.faults.clone(),
    };
    let is_twin = |other: &FindingChange| {
        other.id != finding.id && other.property == finding.property && is_check_of(&pattern, other)
    };
    (!task.open_findings().any(is_twin)).then_some(pattern)
}
