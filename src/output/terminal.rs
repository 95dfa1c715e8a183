//! The short report in the terminal. Colours are taken out again where they are not wanted.

use std::fmt::Write;
use std::path::Path;

use anstyle::{AnsiColor, Style};

use super::changes::{Changes, Entry, gate, new_other_proofs};
use super::text::terminal as plain;
use super::{Report, marks, scope, words};
use crate::model::diff::Diff;
use crate::model::diff::TaskChange;
use crate::model::finding::Site;
use crate::model::scope_change::Direction;
use crate::model::task::WrongVerdict;

pub const BOLD: Style = Style::new().bold();
pub const DIM: Style = Style::new().dimmed();
pub const RED: Style = AnsiColor::Red.on_default().bold();
pub const YELLOW: Style = AnsiColor::Yellow.on_default().bold();
pub const GREEN: Style = AnsiColor::Green.on_default().bold();
pub const BLUE: Style = AnsiColor::Blue.on_default().bold();

/// How many rows of one kind are shown.
const MAX_ROWS: usize = 10;

/// Lines of styled text. Whatever is added is made harmless first.
#[derive(Default)]
pub struct Screen(String);

impl Screen {
    pub fn line(&mut self, style: Style, text: &str) {
        self.row(style, text, "");
    }

    /// A styled label, and plain text after it.
    pub fn row(&mut self, style: Style, label: &str, text: &str) {
        let gap = if text.is_empty() { "" } else { " " };
        let _ = writeln!(self.0, "{style}{}{style:#}{gap}{}", plain(label), plain(text).trim_end());
    }

    pub fn gap(&mut self) {
        if !self.0.is_empty() && !self.0.ends_with("\n\n") {
            self.0.push('\n');
        }
    }

    pub fn site(&mut self, site: &Site) {
        self.row(
            BLUE,
            "    -->",
            &(site.position() + if site.inferred { " (inferred)" } else { "" }),
        );
        for (number, text) in &site.snippet {
            let (style, marker) = if *number == site.line { (RED, '>') } else { (BLUE, '|') };
            self.row(style, &format!("{number:5} {marker}"), &text.replace('\t', "    "));
        }
    }

    fn each<T>(&mut self, items: &[T], mut show: impl FnMut(&mut Self, &T)) {
        items.iter().take(MAX_ROWS).for_each(|item| show(self, item));
        if items.len() > MAX_ROWS {
            self.line(DIM, &format!("and {} more like these", items.len() - MAX_ROWS));
        }
    }

    pub fn into_text(self) -> String {
        self.0
    }
}

pub fn report(report: &Report, out: &Path) -> String {
    let changes = Changes::new(&report.diff);
    let mut screen = Screen::default();
    screen.each(&changes.by_cause().collect::<Vec<_>>(), |screen, entries| caused(screen, entries));
    screen.each(&changes.returned, |screen, entry| {
        old_entry(screen, RED, "fixed bug is back:", entry);
    });
    screen.each(&changes.undecided, |screen, entry| old_entry(screen, YELLOW, "undecided:", entry));
    screen.each(&changes.proofs_lost_otherwise(), |screen, task| {
        let why = task.proof.as_ref().map(|proof| words::why(task, &proof.state, str::to_owned));
        screen.row(RED, "proof lost:", &format!("{}; {}", name(task), why.unwrap_or_default()));
    });
    for (style, label, direction) in [
        (YELLOW, "weaker:", Direction::Weaker),
        (BOLD, "edited:", Direction::Edited),
        (GREEN, "stronger:", Direction::Stronger),
    ] {
        screen.each(&changes.shared(direction), |screen, shared| {
            let clauses = scope::joined(shared.changes.iter().copied(), |text| format!("`{text}`"));
            let subject = match shared.tasks[..] {
                [only] => name(only),
                ref all => format!("each of {} proofs, such as {},", all.len(), name(all[0])),
            };
            screen.row(style, label, &format!("{subject} {clauses}"));
        });
    }
    screen.each(&changes.wrong_verdicts, |screen, task| {
        let is_missed =
            task.run().and_then(|run| run.wrong_verdict()) == Some(WrongVerdict::MissedBug);
        screen.row(
            YELLOW,
            if is_missed { "missed bug:" } else { "false alarm:" },
            &format!("{} is expected to {}", name(task), if is_missed { "fail" } else { "hold" }),
        );
    });
    screen.each(&changes.unknown, |screen, task| {
        let why = words::why_unknown(task, str::to_owned);
        screen.row(YELLOW, "no verdict:", &format!("{}; {why}", name(task)));
    });
    screen.each(&changes.unverified, |screen, task| unverified_part(screen, task));
    screen.each(&changes.fixed, |screen, entry| old_entry(screen, GREEN, "fixed:", entry));
    screen
        .each(&changes.gone, |screen, entry| old_entry(screen, BOLD, "no longer reported:", entry));
    // Without a baseline every proof is new, and their number says enough.
    let proofs_new =
        if report.baseline.is_some() { changes.proofs_new_otherwise() } else { Vec::new() };
    screen.each(&proofs_new, |screen, task| screen.row(GREEN, "newly proved:", &name(task)));
    screen.each(&changes.proofs_with_second_verifier(), |screen, task| {
        let remark = words::second_verifier(task).unwrap_or_default();
        screen.row(BOLD, "proof:", &format!("{}; {remark}", name(task)));
    });
    screen.each(&changes.proofs_removed, |screen, task| {
        screen.row(BOLD, "proof removed with its task:", &name(task));
    });
    screen.each(&changes.new_but_marked, |screen, entry| {
        old_entry(screen, BOLD, "new, but marked:", entry);
    });
    screen.each(&changes.new_but_expected, |screen, entry| {
        old_entry(screen, BOLD, "new, but expected:", entry);
    });
    for (style, label, records) in
        [(BOLD, "mark added:", &changes.marks_added), (YELLOW, "mark:", &changes.marks_in_trouble)]
    {
        screen.each(records, |screen, record| {
            let (name, verdict) = (&record.says.name, record.says.verdict.name());
            screen.row(
                style,
                label,
                &format!("{name} ({verdict}: {}) {}", record.scope, marks::standing(record)),
            );
        });
    }
    screen.each(&new_other_proofs(report), |screen, name| {
        screen.row(YELLOW, "new, but not run by this job:", name)
    });
    gate::loosenings(report).iter().for_each(|clause| screen.row(RED, "gate loosened:", clause));
    gate::standing_failures(report, str::to_owned)
        .iter()
        .for_each(|sentence| screen.line(RED, sentence));
    screen.gap();

    let headline = Some(changes.headline(report))
        .filter(|it| !it.is_empty())
        .unwrap_or_else(|| "no change".to_owned());
    let style =
        if report.failures.is_empty() && report.diff.problems.is_empty() { GREEN } else { RED };
    let baseline =
        if report.baseline.is_none() { "There is no baseline, so everything is new. " } else { "" };
    screen.row(
        style,
        &format!("{}.", words::capitalized(&headline)),
        &format!("{baseline}{}", changes.background()),
    );
    let traces: usize =
        report.diff.findings().filter(|it| it.1.state.is_live()).map(|it| it.1.traces).sum();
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

/// Warnings and problems, for standard error.
pub fn diagnostics(diff: &Diff) -> String {
    let mut screen = Screen::default();
    for warning in diff.warnings.iter() {
        screen.row(YELLOW, "warning:", &warning.message);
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
fn caused(screen: &mut Screen, entries: &[Entry<'_>]) {
    if let Some(line) = entries[0].cause() {
        screen.row(RED, "cause:", &scope::edit(line, &line.position()));
        screen.row(RED, &format!("{:5} >", line.line), &line.text);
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
    if let Some(sentence) = words::sentence(finding, |code| format!("`{code}`"), str::to_owned) {
        screen.row(BLUE, "      =", &sentence);
    } else if let Some(message) = &finding.message {
        screen.row(BLUE, "      =", &format!("the verifier says: {message}"));
    }
    screen.each(&entry.members, |screen, (task, finding)| {
        let path = words::abridged(&finding.description.call_path());
        let values = Some(words::key_values(finding).join(", "))
            .filter(|it| !it.is_empty())
            .map(|it| format!("with {it}"));
        let parts: Vec<String> = [
            Some(format!("task {}", words::task_label(task))),
            // One function alone is in the title.
            (path.len() > 1).then(|| path.join(" > ")),
            values,
        ]
        .into_iter()
        .flatten()
        .collect();
        screen.row(BLUE, "      =", &format!("{}: {}", finding.id, parts.join(", ")));
        finding.replay.iter().for_each(|it| super::replay::row(screen, "        ", it));
        finding.validation.iter().for_each(|it| screen.row(BLUE, "       ", &words::validated(it)));
    });
    screen.gap();
}

fn unverified_part(screen: &mut Screen, task: &TaskChange) {
    let Some(account) = super::unverified::account(task, str::to_owned) else { return };
    let label = if account.changed { "unverified part changed:" } else { "unfinished:" };
    screen.row(YELLOW, label, &format!("{}; {}", name(task), account.sentence));
    for row in account.rows {
        screen.row(BLUE, &format!("    {}:", row.label), &row.text);
    }
    task.unverified.iter().for_each(|it| screen.row(DIM, "    read from:", &it.automaton));
}

fn old_entry(screen: &mut Screen, style: Style, label: &str, entry: &Entry<'_>) {
    let (task, finding) = entry.members[0];
    let position =
        finding.site.as_ref().map(|site| format!(", {}", site.position())).unwrap_or_default();
    let others = Some(entry.members.len() - 1)
        .filter(|it| *it > 0)
        .map(|it| format!(" and {it} more"))
        .unwrap_or_default();
    let why = words::why_listed(task, finding, str::to_owned);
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
