//! A finding as the plain text of an alert, for SARIF, JUnit and GitLab's code quality.

use super::words::{
    abridged, capitalized, location, sentence, task_label, unlocated, validated, why,
};
use super::{replay, scope};
use crate::model::diff::{FindingChange, TaskChange};

/// Its first sentence serves as the title.
pub fn message(task: &TaskChange, finding: &FindingChange) -> String {
    let mut text = format!("{}, in task {}.", capitalized(&finding.title()), task_label(task));
    if let Some(sentence) = sentence(finding, str::to_owned, str::to_owned) {
        text += &format!(" {sentence}");
    } else if let Some(message) = &finding.message {
        text += &format!(" The verifier says: {}.", message.trim_end_matches('.'));
    }
    if let path @ [_, _, ..] = finding.description.call_path().as_slice() {
        text += &format!(" Reached by {}.", abridged(path).join(" > "));
    }
    match &finding.site {
        Some(site) if site.inferred => text += " The line is inferred from the sources.",
        Some(site) if location(task, finding).0 != site.file.as_deref().unwrap_or_default() => {
            text += &format!(" It is at {}.", site.position());
        }
        Some(_) => {}
        None => text += &format!(" {}.", capitalized(unlocated(finding))),
    }
    if let Some(line) = finding.cause() {
        text += &format!(" The cause: {}.", scope::edit(line, &line.position()));
    }
    if let Some(replay) = &finding.replay {
        let label = capitalized(replay::label(replay));
        text += &format!(" {label}. {}", replay::explanation(replay));
    }
    if let Some(validation) = &finding.validation {
        text += &format!(" {}.", capitalized(&validated(validation)));
    }
    if !finding.state.is_live() {
        text += &format!(
            " {}: {}.",
            capitalized(finding.state.name()),
            why(task, &finding.state, str::to_owned)
        );
    }
    text
}
