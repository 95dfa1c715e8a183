//! Fills the view, within a budget of traces and rows.

use std::collections::BTreeMap;

use minijinja::Value;
use minijinja::value::Serde;

use super::view::{
    Baseline, Bug, CallPath, Cause, Caveat, MarkNote, NameList, ReplayNote, Section, TaskNote,
    UnverifiedPart, VerifierChange, View,
};
use crate::compare::needs_accepting;
use crate::model::command::Tool;
use crate::model::diff::{Diff, FindingChange, TaskChange};
use crate::model::finding::{ChangedLine, Site};
use crate::model::mark::MarkRecord;
use crate::model::options::OptionChanges;
use crate::model::task::Verifier;
use crate::model::text::shorten;
use crate::model::warning::Warning;
use crate::output::changes::{self, Changes, Entry, Kind, Note, Row, gate};
use crate::output::{
    Report, benchmark, marks, mutants, questions, replay, scope, text, unverified, words,
};

/// How many names one list may have: of call paths, of tasks or of files.
const MAX_NAMES: usize = 20;
/// How many of the proofs that share a change are named.
const MAX_SHARERS: usize = 3;
/// Tasks that fail the gate are all named, up to this many in a row.
const MAX_FAILING_TASKS: usize = 200;
const MAX_MUTANTS: usize = 10;
const MAX_VERIFIERS: usize = 3;
const MAX_SCORES: usize = 60;
const MAX_NAME_CHARS: usize = 200;
/// Added marks get their rows first, but must leave room for the new bugs.
const MAX_MARKS: usize = 50;

#[derive(Clone, Copy)]
pub struct Budget {
    pub traces: usize,
    pub rows: usize,
    /// How many new bugs without a cause may have a line each, after those with a trace. Without
    /// this limit, each has its sentence and its call paths, and each path has its trace.
    pub brief_bugs: Option<usize>,
}

struct Builder<'a> {
    report: &'a Report,
    left: Budget,
    dropped_traces: usize,
    dropped_rows: usize,
    causes: Vec<Cause>,
    /// What each mark covers.
    covered: BTreeMap<&'a str, Vec<String>>,
    /// Tasks need their variant to be told apart.
    has_variants: bool,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report, changes: &Changes<'a>, budget: Budget) -> Self {
        let (diff, presentation) = (&report.diff, &report.presentation);
        let mut builder = Builder {
            report,
            left: budget,
            dropped_traces: 0,
            dropped_rows: 0,
            causes: Vec::new(),
            covered: marks::covered(diff),
            has_variants: diff
                .tasks
                .windows(2)
                .any(|pair| pair[0].key.variant != pair[1].key.variant),
        };
        // What comes first gets the budget first. A mark may hide a bug, so none is added unseen.
        let problems = builder.rows(&diff.problems, usize::MAX).iter().collect();
        let mut by_urgency: Vec<&changes::Section<'a>> = changes.sections.iter().collect();
        by_urgency.sort_by_key(|section| section.kind != Kind::MarksAdded);
        let mut sections: Vec<Section> =
            by_urgency.into_iter().map(|section| builder.section(section)).collect();
        sections.sort_by_key(|section| section.name);
        let baseline = |baseline: &'a Diff| Baseline {
            branch: baseline.branch.as_deref(),
            commit: baseline.commit.as_deref().map(words::short_commit),
        };
        let caveat = |warning: Warning<'a>| Caveat {
            message: warning.message,
            subjects: NameList::new(warning.subjects.into_iter(), 3),
        };
        Self {
            name: match &*presentation.category {
                "default" => "proofwatch".to_owned(),
                category => format!("proofwatch ({category})"),
            },
            headline: changes.headline.clone(),
            background: changes.background.clone(),
            failed: !report.failures.is_empty(),
            gate_loosened: gate::loosenings(report),
            standing_failures: gate::standing_failures(report, text::code_span),
            counts: changes.counts,
            baseline: report.baseline.as_ref().map(baseline),
            baseline_note: presentation.baseline_note.as_deref(),
            problems,
            scores: benchmark::scores(diff).into_iter().take(MAX_SCORES).collect(),
            causes: builder.causes,
            lists: sections.iter().map(|section| (section.name, list_of(section))).collect(),
            sections,
            accepting_command: accepting_command(report),
            warnings: diff.warnings.iter().map(caveat).collect(),
            dropped_traces: builder.dropped_traces,
            dropped_rows: builder.dropped_rows,
        }
    }
}

/// What a template gets under a section's name: its rows or, if it only names tasks, those names.
fn list_of(section: &Section) -> Value {
    match section.name {
        Kind::ProofsNew
        | Kind::ProofsBounded
        | Kind::ProofsRemoved
        | Kind::OtherProofs
        | Kind::NotVerifiedYet => section
            .rows
            .first()
            .cloned()
            .unwrap_or_else(|| value(NameList::new(std::iter::empty(), 0))),
        _ => section.rows.clone().into(),
    }
}

fn value(row: impl serde::Serialize) -> Value {
    Value::from(Serde(&row))
}

impl<'a> Builder<'a> {
    /// The first rows, as many as the budget and the `limit` leave room for.
    fn rows<'r, T>(&mut self, all: &'r [T], limit: usize) -> &'r [T] {
        let kept = all.len().min(self.left.rows).min(limit);
        self.left.rows -= kept;
        self.dropped_rows += all.len() - kept;
        &all[..kept]
    }

    fn section(&mut self, section: &changes::Section<'a>) -> Section {
        let limit = match section.kind {
            Kind::MarksAdded => MAX_MARKS,
            Kind::MarksInTrouble => MAX_NAMES,
            Kind::Verifiers => MAX_VERIFIERS,
            Kind::MissedMutants => MAX_MUTANTS,
            _ => usize::MAX,
        };
        let mut rows = Vec::new();
        let shown =
            if section.kind == Kind::New { &section.rows } else { self.rows(&section.rows, limit) };
        for row in shown {
            rows.push(match row {
                Row::NewBugs(cause, entries) => {
                    self.add_new_bugs(*cause, entries, &mut rows);
                    continue;
                }
                Row::Bug(entry) => value(self.bug(entry, false)),
                Row::Tasks(tasks, note) => value(self.note(tasks, note)),
                Row::Names(tasks) => value(self.tasks(tasks.iter().copied())),
                Row::OtherProofs(names) => {
                    value(NameList::new(names.iter().copied().cloned(), MAX_NAMES))
                }
                Row::Unverified(task) => value(UnverifiedPart {
                    task: self.label(task),
                    property: words::checked(task).unwrap_or_default().to_owned(),
                    progress: unverified::progress(task, text::code_span),
                }),
                Row::Mark(record) => value(self.mark(record)),
                Row::Verifiers { before, after } => value(verifier_change(before, after)),
                Row::Reach(statements) => Value::from_safe_string(
                    questions::reach(statements, text::code_span).unwrap_or_default(),
                ),
                Row::Mutants(missed) => {
                    let mutant = missed[0];
                    let place = self.link(
                        &questions::short_position(&mutant.place),
                        &mutant.place.file,
                        mutant.place.line,
                    );
                    Value::from_safe_string(format!(
                        "at {place}, if {}",
                        mutants::of_line(missed, text::code_span)
                    ))
                }
                Row::Phrase(phrase) => value(phrase),
            });
        }
        Section { name: section.kind, label: section.kind.label(), count: section.count, rows }
    }

    fn mark(&mut self, record: &'a MarkRecord) -> MarkNote<'a> {
        MarkNote {
            name: &record.says.name,
            verdict: record.says.verdict.name(),
            reason: shorten(&record.says.reason, MAX_NAME_CHARS),
            scope: shorten(&record.scope, 2 * MAX_NAME_CHARS),
            covers: NameList::new(
                self.covered.remove(&*record.says.name).unwrap_or_default().into_iter(),
                3,
            ),
            standing: marks::standing(record),
        }
    }

    fn note(&self, tasks: &[&TaskChange], note: &Note<'_>) -> TaskNote {
        let named = match note {
            Note::ProofLost | Note::NoVerdict | Note::WrongVerdict => MAX_FAILING_TASKS,
            Note::Affected => MAX_NAMES,
            Note::Changes(_) | Note::SecondVerifier | Note::Resources(_) => MAX_SHARERS,
        };
        TaskNote {
            task: self.label(tasks[0]),
            property: words::checked(tasks[0]).unwrap_or_default().to_owned(),
            note: note.clause(tasks[0], text::code_span, text::markdown),
            tasks: NameList::new(tasks.iter().map(|task| self.label(task)), named),
            proofs: tasks.len(),
            remark: note.after(tasks, text::code_span, text::markdown),
        }
    }

    fn label(&self, task: &TaskChange) -> String {
        match task.key.variant.as_str() {
            variant if self.has_variants && !variant.is_empty() => {
                format!("{} ({variant})", words::task_label(task))
            }
            _ => words::task_label(task),
        }
    }

    fn tasks<'t>(&self, tasks: impl Iterator<Item = &'t TaskChange>) -> NameList {
        let mut tasks: Vec<&TaskChange> = tasks.collect();
        tasks.dedup_by_key(|task| &task.key);
        NameList::new(tasks.into_iter().map(|task| self.label(task)), MAX_NAMES)
    }

    /// Adds the bugs of one cause. Only the first gets its trace.
    fn add_new_bugs(
        &mut self,
        cause: Option<changes::Cause<'a>>,
        entries: &[Entry<'a>],
        bugs: &mut Vec<Value>,
    ) {
        let is_brief = cause.is_none() && self.left.traces == 0 && self.left.brief_bugs.is_some();
        let limit = if is_brief { self.left.brief_bugs.unwrap_or(0) } else { MAX_NAMES };
        let first = bugs.len();
        for (number, entry) in self.rows(entries, limit).iter().enumerate() {
            bugs.push(value(Bug { is_brief, ..self.bug(entry, number == 0 && !is_brief) }));
        }
        if is_brief {
            self.left.brief_bugs = Some(limit.saturating_sub(1));
        }
        let (Some(cause), true) = (cause, bugs.len() > first) else { return };
        let mut tasks: Vec<&TaskChange> =
            entries.iter().flat_map(|entry| &entry.members).map(|(task, _)| *task).collect();
        tasks.sort_by_key(|task| &task.key);
        let (edit, text, language) = match cause {
            changes::Cause::Line(line) => {
                (self.edit(line), line.text.clone(), language(&line.file))
            }
            changes::Cause::NoEarlierVerdict => {
                ("The baseline had no verdict".to_owned(), String::new(), "")
            }
        };
        self.causes.push(Cause {
            edit,
            text,
            language,
            checks: entries.iter().map(Entry::bugs).sum(),
            tasks: self.tasks(tasks.into_iter()),
            bugs: (first..bugs.len()).collect(),
        });
    }

    fn edit(&self, line: &ChangedLine) -> String {
        scope::edit(line, &self.link(&line.position(), &line.file, line.line))
    }

    fn link(&self, name: &str, file: &str, line: u32) -> String {
        let name = text::code_span(name);
        self.permalink(file, line).map_or_else(|| name.clone(), |url| format!("[{name}]({url})"))
    }

    fn bug(&mut self, entry: &Entry<'a>, with_details: bool) -> Bug<'a> {
        let (task, finding) = entry.members[0];
        let site = finding.site.as_ref();
        let paths = by_call_path(&entry.members);
        let shows_traces = with_details && self.left.traces > 0;
        self.left.traces -= usize::from(shows_traces);
        self.dropped_traces += usize::from(with_details && !shows_traces);
        let is_compact = self.left.brief_bugs.is_some();
        let shown_paths = if is_compact { MAX_SHARERS } else { MAX_NAMES };
        let test = if shows_traces { finding.explanation.test.as_deref() } else { None };
        Bug {
            is_brief: false,
            fault: finding.fault(),
            has_cause: entry.cause().is_some(),
            edit: finding.changed_line.as_ref().map(|line| self.edit(line)),
            function: finding.function().map(|name| shorten(name, MAX_NAME_CHARS)),
            position: site.map(words::short_position),
            // The lines of a finding that this run does not have are those of an older commit.
            url: if finding.state.is_live() { site.and_then(|site| self.url(site)) } else { None },
            inferred: site.is_some_and(|site| site.inferred),
            unlocated: site.is_none().then(|| words::unlocated(finding)),
            message: finding.message.as_deref(),
            sentence: words::sentence(finding, text::code_span, text::markdown),
            test: test.unwrap_or_default().lines().collect(),
            language: match site.and_then(|site| site.file.as_deref()) {
                None if task.key.is_of(Tool::Kani) => "rust",
                file => language(file.unwrap_or_default()),
            },
            known_site: entry.is_known_site,
            why: words::why_listed(task, finding, text::code_span),
            tasks: self.tasks(entry.members.iter().map(|(task, _)| *task)),
            traces: entry.members.iter().map(|(_, finding)| finding.traces).sum(),
            more_paths: paths.len().saturating_sub(shown_paths),
            paths: (paths.iter().take(shown_paths).enumerate())
                .map(|(number, members)| {
                    self.call_path(
                        members,
                        shows_traces && (number == 0 || !is_compact),
                        shown_paths,
                    )
                })
                .collect(),
        }
    }

    fn call_path(
        &self,
        members: &[(&'a TaskChange, &'a FindingChange)],
        shows_trace: bool,
        max_commands: usize,
    ) -> CallPath<'a> {
        let finding = members[0].1;
        CallPath {
            id: &finding.id,
            replay: self.replay_note(members),
            validation: finding
                .validation
                .as_ref()
                .map(|second| words::capitalized(&words::validated(second))),
            calls: words::abridged(&finding.description.call_path())
                .into_iter()
                .map(|name| shorten(name, MAX_NAME_CHARS))
                .collect(),
            values: words::key_values(finding),
            tasks: self.tasks(members.iter().map(|(task, _)| *task)),
            steps: if shows_trace { words::listing(&finding.steps) } else { Vec::new() },
            mark_commands: members
                .iter()
                .take(if shows_trace { max_commands } else { 0 })
                .map(|(task, finding)| marks::command(task, finding))
                .collect(),
        }
    }

    fn replay_note(&self, members: &[(&TaskChange, &FindingChange)]) -> Option<ReplayNote> {
        let replayed =
            members.iter().filter_map(|(_, finding)| Some((*finding, finding.replay.as_ref()?)));
        let (finding, best) = replayed.min_by_key(|(_, replay)| replay.outcome)?;
        let harness = replay::harness_path(finding);
        Some(ReplayNote {
            confirmed: finding.is_confirmed(),
            label: words::capitalized(replay::label(best)),
            explanation: replay::explanation(best),
            url: harness.as_deref().map(|path| self.report.presentation.output_link.to(path)),
            harness,
        })
    }

    fn url(&self, site: &Site) -> Option<String> {
        self.permalink(site.line_hash.as_ref().and(site.file.as_deref())?, site.line)
    }

    fn permalink(&self, file: &str, line: u32) -> Option<String> {
        let base = self.report.presentation.link_base.as_ref()?;
        Some(format!("{base}/{}#L{line}", text::uri(file)))
    }
}

fn language(file: &str) -> &'static str {
    match file.rsplit('.').next() {
        Some("rs") => "rust",
        Some("java") => "java",
        _ => "c",
    }
}

fn accepting_command(report: &Report) -> Vec<String> {
    let mut tasks =
        report.diff.tasks.iter().filter(|task| needs_accepting(task, &report.failures)).peekable();
    Vec::from_iter(tasks.peek().is_some().then(|| scope::accepting_command(tasks)))
}

impl NameList {
    fn new(names: impl ExactSizeIterator<Item = String>, limit: usize) -> Self {
        let more = names.len().saturating_sub(limit);
        Self { names: names.take(limit).map(|name| shorten(&name, MAX_NAME_CHARS)).collect(), more }
    }
}

/// Tasks that reach a site by the same calls share a row. Two findings of one task never do.
fn by_call_path<'a>(
    members: &[(&'a TaskChange, &'a FindingChange)],
) -> Vec<Vec<(&'a TaskChange, &'a FindingChange)>> {
    let mut rows: BTreeMap<_, Vec<_>> = BTreeMap::new();
    for same_task in members.chunk_by(|a, b| a.0.key == b.0.key) {
        let mut seen = BTreeMap::new();
        for member in same_task {
            let path = member.1.description.call_path();
            let repeats: &mut usize = seen.entry(path.clone()).or_default();
            *repeats += 1;
            rows.entry((path, *repeats)).or_default().push(*member);
        }
    }
    let mut rows: Vec<_> = rows.into_values().collect();
    rows.sort_by_key(|row| !row.iter().any(|(_, finding)| finding.is_confirmed()));
    rows
}

fn verifier_change(before: &Verifier, after: &Verifier) -> VerifierChange {
    let OptionChanges { dropped, added } = words::option_changes(before, after);
    let shown = |options: Vec<String>| {
        options.iter().take(MAX_NAMES).map(|option| shorten(option, MAX_NAME_CHARS)).collect()
    };
    VerifierChange {
        before: words::verifier(before),
        after: words::verifier(after),
        dropped: shown(dropped),
        added: shown(added),
    }
}
