//! What the marks for families of findings, and for tasks, cover.

use super::named::{has_statement, is_same_expression, words_of};
use super::{Reach, shows_every_bug};
use crate::compare::checkout::Checkout;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::finding_name::SiteWords;
use crate::model::mark::{Glob, Mark, MarkScope, MarkVerdict, Pattern};
use crate::model::property::Property;
use crate::model::task::{TaskKey, Verdict};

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
        let findings = task.findings.iter().enumerate();
        let covered = findings.filter(|it| !is_for_tasks && covers(pattern, it.1));
        reach.findings.extend(covered.map(|finding| (index, finding.0)));
    }
    reach
}

pub fn covers_task(mark: &Mark, task: &TaskKey, verdict: Verdict) -> bool {
    let is_covered = match mark.says.verdict {
        MarkVerdict::KnownUnknown => verdict == Verdict::Unknown,
        MarkVerdict::UntrustedProof => verdict == Verdict::True,
        MarkVerdict::Weaker => true,
        MarkVerdict::MustFail => verdict != Verdict::Unknown,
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
        && (pattern.words == SiteWords::default() || has_words(finding, &pattern.words))
        && (pattern.paths.is_empty() || has_path())
        && (pattern.calls.is_empty() || has_calls())
        && (pattern.hints.is_empty() || has_hints())
}

fn has_words(finding: &FindingChange, given: &SiteWords) -> bool {
    let own = words_of(&finding.description);
    let has_expression =
        || is_same_expression(own.expression.as_deref(), given.expression.as_deref());
    let has_faults =
        || !own.faults.is_empty() && own.faults.iter().all(|it| given.faults.contains(it));
    (given.function.is_none() || given.function == own.function)
        && (given.expression.is_none() || has_expression())
        && has_statement(&own, given)
        && (given.faults.is_empty() || has_faults())
}
