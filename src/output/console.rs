//! The short report that a check prints.

use std::path::Path;

use anstyle::Style;

use super::changes::{Cause, Entry, Kind, Row, Tone, gate};
use super::terminal::{BLUE, BOLD, DIM, GREEN, RED, Screen, YELLOW};
use super::{Outputs, marks, mutants, questions, replay, scope, unverified, words};
use crate::model::diff::{Diff, TaskChange};
use crate::model::state::State;

pub fn report(Outputs { report, changes }: &Outputs<'_>, out: &Path) -> String {
    let mut screen = Screen::default();
    for section in &changes.sections {
        // Without a baseline every proof is new, and their number says enough.
        if section.kind != Kind::ProofsNew || report.baseline.is_some() {
            screen.each(&section.rows, |screen, shown| row(screen, section.kind, shown));
        }
    }
    for clause in gate::loosenings(report) {
        screen.row(RED, "gate loosened:", &clause);
    }
    for sentence in gate::standing_failures(report, str::to_owned) {
        screen.line(RED, &sentence);
    }
    screen.gap();

    let headline = if changes.headline.is_empty() { "no change" } else { &changes.headline };
    let style =
        if report.failures.is_empty() && report.diff.problems.is_empty() { GREEN } else { RED };
    let baseline =
        if report.baseline.is_none() { "There is no baseline, so everything is new. " } else { "" };
    screen.row(
        style,
        &format!("{}.", words::capitalized(headline)),
        &format!("{baseline}{}", changes.background),
    );
    let traces: usize = report
        .diff
        .findings()
        .filter(|(_, finding)| finding.state.is_live())
        .map(|(_, finding)| finding.traces)
        .sum();
    let tasks = report.diff.tasks.iter().filter(|task| task.run().is_some()).count();
    let unrelated = words::count(report.diff.unrelated_files, "unrelated file");
    let (tasks, traces) = (words::count(tasks, "task"), words::count(traces, "trace"));
    screen.line(
        DIM,
        &format!(
            "Read {tasks} and {traces}, passed over {unrelated}, and wrote to {}.",
            out.display()
        ),
    );
    screen.into_text()
}

fn row(screen: &mut Screen, kind: Kind, row: &Row<'_>) {
    let style = match kind.tone() {
        Tone::Bad => RED,
        Tone::Doubtful => YELLOW,
        Tone::Good => GREEN,
        Tone::Neutral => BOLD,
    };
    let label = &format!("{}:", kind.label().to_lowercase());
    match row {
        Row::NewBugs(cause, entries) => caused(screen, *cause, entries),
        Row::Bug(entry) => old_entry(screen, style, label, entry),
        Row::Tasks(tasks, note) => {
            let subject = match tasks[..] {
                [only] => name(only),
                _ => format!("each of {} tasks (such as {})", tasks.len(), name(tasks[0])),
            };
            screen.row(style, label, &(subject + &note.after(tasks, quoted, str::to_owned)));
        }
        Row::Names(tasks) => {
            screen.each(tasks, |screen, task| screen.row(style, label, &name(task)));
        }
        Row::OtherProofs(names) => {
            screen.each(names, |screen, name| screen.row(style, label, name));
        }
        Row::Unverified(task) => unverified_part(screen, task),
        Row::Mark(record) => {
            let (name, verdict) = (&record.says.name, record.says.verdict.name());
            screen.row(
                style,
                label,
                &format!("{name} ({verdict}: {}) {}", record.scope, marks::standing(record)),
            );
        }
        Row::Verifiers { before, after } => {
            screen.row(style, label, &words::verifier_change(before, after, quoted));
        }
        Row::Reach(statements) => screen.row(
            style,
            label,
            &questions::reach(statements, str::to_owned).unwrap_or_default(),
        ),
        Row::Mutants(missed) => {
            let (place, consequence) =
                (questions::short_position(&missed[0].place), mutants::of_line(missed, quoted));
            screen.row(style, label, &format!("at {place}, if {consequence}"));
        }
        Row::Phrase(phrase) => screen.row(style, label, phrase),
    }
}

fn quoted(code: &str) -> String {
    format!("`{code}`")
}

/// Warnings and problems, for standard error.
pub fn diagnostics(diff: &Diff) -> String {
    let mut screen = Screen::default();
    for warning in diff.warnings.iter() {
        screen.row(YELLOW, "warning:", warning.message);
        warning.subjects.iter().take(3).for_each(|subject| screen.row(DIM, "  -", subject));
        if warning.subjects.len() > 3 {
            screen.row(DIM, "  -", &format!("and {} more", warning.subjects.len() - 3));
        }
    }
    screen.each(&diff.problems, |screen, problem| {
        screen.row(RED, "error:", &format!("{}: {}", problem.path, problem.message));
    });
    screen.into_text()
}

/// The first entry in full, and the others a line each.
fn caused(screen: &mut Screen, cause: Option<Cause<'_>>, entries: &[Entry<'_>]) {
    match cause {
        Some(Cause::Line(line)) => {
            screen.row(RED, "cause:", &scope::edit(line, &line.position()));
            screen.row(RED, &format!("{:5} >", line.line), &line.text);
        }
        Some(Cause::NoEarlierVerdict) => screen.row(
            RED,
            "cause:",
            "unknown; the baseline had no verdict, so these bugs may be older",
        ),
        None => {}
    }
    new_entry(screen, &entries[0]);
    screen.each(&entries[1..], |screen, entry| {
        let (task, finding) = entry.members[0];
        screen.row(
            RED,
            "  also:",
            &format!("{} {}", finding.id, marks::finding_in_words(task, finding)),
        );
    });
    screen.gap();
}

fn new_entry(screen: &mut Screen, entry: &Entry<'_>) {
    let finding = entry.members[0].1;
    screen.row(
        RED,
        if entry.is_known_site { "new path to a known site:" } else { "new:" },
        &finding.title(),
    );
    match &finding.site {
        Some(site) => screen.site(site),
        None => screen.row(BLUE, "    -->", words::unlocated(finding)),
    }
    if let Some(sentence) = words::sentence(finding, quoted, str::to_owned) {
        screen.row(BLUE, "      =", &sentence);
    } else if let Some(message) = &finding.message {
        screen.row(BLUE, "      =", &format!("the verifier says: {message}"));
    }
    screen.each(&entry.members, |screen, (task, finding)| {
        let path = words::abridged(&finding.description.call_path());
        let values = words::key_values(finding).join(", ");
        let values = (!values.is_empty()).then(|| format!("with {values}"));
        let parts: Vec<String> = [
            Some(format!("task {}", words::task_label(task))),
            // A path of one function adds nothing, since the title names that.
            (path.len() > 1).then(|| path.join(" > ")),
            values,
        ]
        .into_iter()
        .flatten()
        .collect();
        screen.row(BLUE, "      =", &format!("{}: {}", finding.id, parts.join(", ")));
        finding.replay.iter().for_each(|outcome| replay::row(screen, "        ", outcome));
        finding
            .validation
            .iter()
            .for_each(|second| screen.row(BLUE, "       ", &words::validated(second)));
    });
    screen.gap();
}

fn unverified_part(screen: &mut Screen, task: &TaskChange) {
    let Some(progress) = unverified::progress(task, str::to_owned) else { return };
    let label = if progress.changed { "unverified part changed:" } else { "unfinished:" };
    screen.row(YELLOW, label, &format!("{}; {}", name(task), progress.sentence));
    for row in progress.rows {
        screen.row(BLUE, &format!("    {}:", row.label), &row.text);
    }
    task.unverified.iter().for_each(|part| screen.row(DIM, "    read from:", &part.automaton));
}

fn old_entry(screen: &mut Screen, style: Style, label: &str, entry: &Entry<'_>) {
    let (task, finding) = entry.members[0];
    let position = finding
        .site
        .as_ref()
        .map(|site| format!(", {}", words::short_position(site)))
        .unwrap_or_default();
    let others = match entry.members.len() - 1 {
        0 => String::new(),
        more => format!(" and {more} more"),
    };
    let why = match &finding.changed_line {
        Some(line) if finding.state == State::Unchanged && !finding.has_returned => {
            scope::edit(line, &line.position())
        }
        _ => words::why_listed(task, finding, str::to_owned),
    };
    screen.row(
        style,
        label,
        &format!(
            "{}{position} ({} in task {}{others}); {why}",
            finding.title(),
            finding.id,
            words::task_label(task)
        ),
    );
}

fn name(task: &TaskChange) -> String {
    let property = words::checked(task).map(|name| format!(" ({name})"));
    words::task_label(task) + &property.unwrap_or_default()
}
