//! Marks in words: what a run has to say about them, and their list in the terminal.

use std::collections::BTreeMap;

use super::terminal::{BLUE, BOLD, DIM, Screen, YELLOW};
use super::words::{self, count};
use crate::compare::marks;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::{Mark, MarkRecord, Standing};

/// The command that marks a finding, which works without this run's files. It says `--as bug`, so
/// running it unchanged hides nothing.
pub fn command(task: &TaskChange, finding: &FindingChange) -> String {
    let name = marks::name_of(task, finding);
    let mut flags = vec![("task", &*name.task)];
    flags.extend(name.property.iter().map(|property| ("property", property.name())));
    flags.extend(name.words.function.iter().map(|function| ("function", &**function)));
    flags.extend(name.words.expression.iter().map(|expression| ("expression", &**expression)));
    flags.extend(name.words.statement.iter().map(|statement| ("statement", &**statement)));
    flags.extend(name.words.faults.iter().map(|fault| ("fault", &**fault)));
    flags.extend(name.words.through.iter().map(|caller| ("through", &**caller)));
    // No shell word can hold a NUL. Without that flag, the mark is said to match nothing.
    let spelled = |(flag, value)| Some(format!(" --{flag} {}", shlex::try_quote(value).ok()?));
    let flags: String = flags.into_iter().filter_map(spelled).collect();
    format!("proofwatch mark {} --as bug --reason \"To be fixed\"{flags}", name.id)
}

/// Such as `invalid free in buf_resize, src/buf.c:21, task read`.
pub fn finding_in_words(task: &TaskChange, finding: &FindingChange) -> String {
    let position = finding.site.as_ref().map(|site| format!(", {}", site.position()));
    format!("{}{}, task {}", finding.title(), position.unwrap_or_default(), words::task_label(task))
}

/// What each mark decides on. The file may claim anything; this is what the run found.
pub fn covered(diff: &Diff) -> BTreeMap<&str, Vec<String>> {
    let mut covered: BTreeMap<&str, Vec<String>> = BTreeMap::new();
    for task in &diff.tasks {
        if let Some(mark) = &task.mark {
            covered
                .entry(&mark.name)
                .or_default()
                .push(format!("task {}", words::task_label(task)));
        }
        for finding in task.findings.iter().filter(|finding| !finding.state.is_absent()) {
            if let Some(mark) = &finding.mark {
                covered.entry(&mark.name).or_default().push(finding_in_words(task, finding));
            }
        }
    }
    covered
}

/// `records` is empty if there is no run to hold the marks against.
pub fn list(marks: &[Mark], records: &[MarkRecord]) -> String {
    let mut screen = Screen::default();
    for (index, mark) in marks.iter().enumerate() {
        let says = &mark.says;
        let label = format!("{} {}:", says.name, says.verdict.name());
        screen.row(BOLD, &label, &mark.scope.in_words());
        screen.row(BLUE, "   ", &says.reason);
        let details = [
            says.status.map(|status| format!("{status:?}").to_lowercase()),
            says.link.clone(),
            (!says.tags.is_empty()).then(|| format!("tags {}", says.tags.join(", "))),
            mark.expires.map(|date| format!("until {date}")),
        ];
        let details: Vec<String> = details.into_iter().flatten().collect();
        if !details.is_empty() {
            screen.row(BLUE, "   ", &details.join("; "));
        }
        if let Some(record) = records.get(index) {
            let style = if record.standing.trouble().is_some() { YELLOW } else { DIM };
            screen.line(style, &format!("    It {}.", standing(record)));
        }
    }
    screen.line(DIM, &format!("{}.", words::capitalized(&count(marks.len(), "mark"))));
    screen.into_text()
}

/// A clause, such as `covers 2 findings`.
pub fn standing(record: &MarkRecord) -> String {
    let noun = if record.says.verdict.is_for_tasks() { "task" } else { "finding" };
    match (record.standing.trouble(), record.standing) {
        (Some(trouble), _) => trouble.to_owned(),
        (None, Standing::Fixed) => "waits in case the bug comes back".to_owned(),
        (None, Standing::Unchecked) => "matches nothing, but this run cannot tell".to_owned(),
        (None, _) => format!("covers {}", count(record.covers, noun)),
    }
}
