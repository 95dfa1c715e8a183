//! What the marks for families of findings, and for tasks, cover.

use super::directory::Directory;
use super::named::has_statement;
use super::{Covered, FindingIndex};
use crate::model::diff::FindingChange;
use crate::model::finding_name::SiteWords;
use crate::model::mark::{Glob, Mark, MarkScope, MarkVerdict, Pattern};
use crate::model::property::Property;
use crate::model::task::{TaskKey, Verdict};
use crate::read::marks::words::is_same_expression;

pub fn covered(mark: &Mark, pattern: &Pattern, directory: &Directory<'_>) -> Covered {
    let tasks = &directory.diff.tasks;
    let is_named = |task: &usize| names_task(pattern, &tasks[*task].key);
    let named = || (0..tasks.len()).filter(is_named);
    let mut covered = Covered::default();
    if mark.says.verdict.is_for_tasks() {
        let is_covered = |index: &usize| {
            let task = &tasks[*index];
            task.verdict().is_some_and(|verdict| covers_task(mark, &task.key, verdict))
        };
        covered.tasks = named().filter(is_covered).collect();
    } else {
        let findings_of = |task: usize| (0..tasks[task].findings.len()).map(move |at| (task, at));
        covered.findings =
            match pattern.words.expression.as_ref().or(pattern.words.statement.as_ref()) {
                Some(code) => directory.with_code(Some(code)).to_vec(),
                None => named().flat_map(findings_of).collect(),
            };
        covered.findings.retain(|index: &FindingIndex| {
            is_named(&index.0)
                && covers(pattern, directory.finding(*index), directory.words(*index))
        });
    }
    let gives_evidence = |task: usize| match mark.says.verdict {
        MarkVerdict::KnownUnknown => tasks[task].run().is_some(),
        MarkVerdict::UntrustedProof => tasks[task].verdict() == Some(Verdict::False),
        _ => directory.shows_every_bug(task),
    };
    // A run may leave out the tasks that the pattern is about.
    let verifies_paths = |index: usize| {
        let task = &tasks[index];
        let mut files = task.inputs.iter().chain(&task.sources).chain([&task.key.name]);
        pattern.paths.is_empty()
            || files.any(|file| pattern.paths.iter().any(|glob| glob.fits(file)))
    };
    covered.is_conclusive =
        covered.findings.is_empty() && named().any(verifies_paths) && named().all(gives_evidence);
    covered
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
    pattern.property.as_ref().is_none_or(|given| given == property || *given == property.family())
}

fn covers(pattern: &Pattern, finding: &FindingChange, words: &SiteWords) -> bool {
    let file = finding.site.as_ref().and_then(|site| site.file.as_deref());
    let has_path = || file.is_some_and(|file| pattern.paths.iter().any(|glob| glob.fits(file)));
    let includes = |globs: &[Glob], texts: &[&str]| {
        pattern.comparison.holds(globs, texts, |glob, text| glob.fits(text))
    };
    let description = &finding.description;
    let has_calls = || {
        description
            .routes
            .iter()
            .any(|route| includes(&pattern.calls, &description.functions_of(route)))
    };
    let has_hints = || {
        let hints = finding.steps.iter().flat_map(|step| &step.hints).map(String::as_str);
        includes(&pattern.hints, &hints.collect::<Vec<_>>())
    };
    has_property(pattern, &finding.property)
        && has_words(words, &pattern.words)
        && (pattern.paths.is_empty() || has_path())
        && (pattern.calls.is_empty() || has_calls())
        && (pattern.hints.is_empty() || has_hints())
}

fn has_words(own: &SiteWords, given: &SiteWords) -> bool {
    let has_expression =
        || is_same_expression(own.expression.as_deref(), given.expression.as_deref());
    let has_faults =
        || !own.faults.is_empty() && own.faults.iter().all(|fault| given.faults.contains(fault));
    (given.function.is_none() || given.function == own.function)
        && (given.expression.is_none() || has_expression())
        && has_statement(own, given)
        && (given.faults.is_empty() || has_faults())
}
