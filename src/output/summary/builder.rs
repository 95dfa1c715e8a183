//! Fills the view, within a budget of traces and rows.

use std::collections::BTreeMap;

use super::view::{
    Baseline, Bug, CallPath, Cause, Caveat, MarkNote, Names, ProofNote, ReplayNote, TaskNote,
    UnverifiedPart, VerifierChange, View,
};
use crate::compare::needs_accepting;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::finding::{ChangedLine, Site};
use crate::model::mark::MarkRecord;
use crate::model::options::OptionChanges;
use crate::model::property::Property;
use crate::model::scope_change::Direction;
use crate::model::task::{Verifier, WrongVerdict};
use crate::model::text::shorten;
use crate::output::changes::{
    Changes, Entry, SharedChanges, coverage_drops, gate, new_other_proofs,
};
use crate::output::{Report, benchmark, marks, replay, scope, text, unverified, words};

/// How many names one list may have: of call paths, of tasks or of files.
const MAX_NAMES: usize = 20;
/// How many of the proofs that share a change are named.
const MAX_SHARERS: usize = 3;
const MAX_SCORES: usize = 60;
const MAX_NAME_CHARS: usize = 200;
/// Added marks get their rows first, but must leave room for the new bugs.
const MAX_MARKS: usize = 50;

#[derive(Clone, Copy)]
pub struct Budget {
    pub traces: usize,
    pub rows: usize,
}

struct Builder<'a> {
    report: &'a Report,
    left: Budget,
    dropped: Budget,
    /// Tasks need their variant to be told apart.
    has_variants: bool,
}

impl<'a> View<'a> {
    pub fn new(report: &'a Report, changes: &Changes<'a>, budget: Budget) -> Self {
        let (diff, presentation) = (&report.diff, &report.presentation);
        let has_variants =
            diff.tasks.windows(2).any(|pair| pair[0].key.variant != pair[1].key.variant);
        let mut builder =
            Builder { report, left: budget, dropped: Budget { traces: 0, rows: 0 }, has_variants };
        let why_lost = |task: &TaskChange| {
            task.proof
                .as_ref()
                .map(|it| words::why(task, &it.state, text::code_span))
                .unwrap_or_default()
        };
        let why_unknown = |task: &TaskChange| words::why_unknown(task, text::code_span);
        let baseline = |it: &'a Diff| Baseline {
            branch: it.branch.as_deref(),
            commit: it.commit.as_deref().map(words::short_commit),
        };
        // Fields are filled in this order, so the rows that matter most get the budget first.
        let problems = builder.rows(&diff.problems[..]).iter().collect();
        let marks_added = builder.marks(&changes.marks_added, MAX_MARKS);
        let (new, causes) = builder.new_bugs(changes);
        Self {
            problems,
            marks_added,
            new,
            causes,
            scores: benchmark::scores(diff).into_iter().take(MAX_SCORES).collect(),
            weaker: builder.proof_notes(&changes.shared(Direction::Weaker)),
            accepting_command: accepting_command(report),
            returned: builder.bugs(&changes.returned),
            new_but_marked: builder.bugs(&changes.new_but_marked),
            new_but_expected: builder.bugs(&changes.new_but_expected),
            undecided: builder.bugs(&changes.undecided),
            proofs_lost_otherwise: builder.notes(&changes.proofs_lost_otherwise(), why_lost),
            proofs_lost: changes
                .proofs_lost
                .iter()
                .take(budget.rows)
                .map(|it| builder.note(it, why_lost(it)))
                .collect(),
            wrong_verdicts: builder.notes(&changes.wrong_verdicts, wrong_verdict),
            unknown: builder.notes(&changes.unknown, why_unknown),
            unverified: builder
                .rows(&changes.unverified)
                .iter()
                .map(|task| UnverifiedPart {
                    task: builder.label(task),
                    property: words::checked(task).unwrap_or_default().to_owned(),
                    account: unverified::account(task, text::code_span),
                })
                .collect(),
            fixed: builder.bugs(&changes.fixed),
            gone: builder.bugs(&changes.gone),
            edited: builder.proof_notes(&changes.shared(Direction::Edited)),
            stronger: builder.proof_notes(&changes.shared(Direction::Stronger)),
            touched: builder.bugs(&changes.touched),
            proofs_new: builder.tasks(changes.proofs_new_otherwise().into_iter()),
            second_verifier: builder.notes(&changes.proofs_with_second_verifier(), |task| {
                text::markdown(&words::second_verifier(task).unwrap_or_default())
            }),
            proofs_removed: builder.tasks(changes.proofs_removed.iter().copied()),
            verifiers: changes
                .verifiers
                .iter()
                .take(3)
                .map(|(before, after)| verifier_change(before, after))
                .collect(),
            resources: builder
                .rows(&changes.resources)
                .iter()
                .map(|it| builder.note(it.0, it.1.clone()))
                .collect(),
            marks_in_trouble: builder.marks(&changes.marks_in_trouble, MAX_NAMES),
            coverage_drops: coverage_drops(report),
            warnings: diff
                .warnings
                .iter()
                .map(|it| Caveat {
                    message: &it.message,
                    subjects: Names::new(it.subjects.iter().cloned(), 3),
                })
                .collect(),
            name: if presentation.category == "default" {
                "proofwatch".to_owned()
            } else {
                format!("proofwatch ({})", presentation.category)
            },
            headline: changes.headline(report),
            background: changes.background(),
            failed: !report.failures.is_empty(),
            gate_loosened: gate::loosenings(report),
            standing_failures: gate::standing_failures(report, text::code_span),
            other_proofs: Names::new(new_other_proofs(report).into_iter().cloned(), MAX_NAMES),
            counts: changes.counts,
            baseline: report.baseline.as_ref().map(baseline),
            baseline_note: presentation.baseline_note.as_deref(),
            dropped_traces: builder.dropped.traces,
            dropped_rows: builder.dropped.rows,
        }
    }
}

impl<'a> Builder<'a> {
    fn rows<'r, T>(&mut self, all: &'r [T]) -> &'r [T] {
        let kept = all.len().min(self.left.rows);
        self.left.rows -= kept;
        self.dropped.rows += all.len() - kept;
        &all[..kept]
    }

    fn marks(&mut self, records: &[&'a MarkRecord], limit: usize) -> Vec<MarkNote<'a>> {
        let (shown, rest) = records.split_at(limit.min(records.len()));
        self.dropped.rows += rest.len();
        let mut covered = marks::covered(&self.report.diff);
        let note = |record: &&'a MarkRecord| MarkNote {
            name: &record.says.name,
            verdict: record.says.verdict.name(),
            reason: shorten(&record.says.reason, MAX_NAME_CHARS),
            scope: shorten(&record.scope, 2 * MAX_NAME_CHARS),
            covers: Names::new(
                covered.remove(&*record.says.name).unwrap_or_default().into_iter(),
                3,
            ),
            standing: marks::standing(record),
        };
        self.rows(shown).iter().map(note).collect()
    }

    fn notes(
        &mut self,
        tasks: &[&TaskChange],
        note: impl Fn(&TaskChange) -> String,
    ) -> Vec<TaskNote> {
        self.rows(tasks).iter().map(|task| self.note(task, note(task))).collect()
    }

    fn proof_notes(&mut self, groups: &[SharedChanges<'_>]) -> Vec<ProofNote> {
        let groups = self.rows(groups);
        let note = |group: &SharedChanges<'_>| ProofNote {
            first: self.note(
                group.tasks[0],
                scope::joined(group.changes.iter().copied(), text::code_span),
            ),
            tasks: Names::new(group.tasks.iter().map(|task| self.label(task)), MAX_SHARERS),
            proofs: group.tasks.len(),
        };
        groups.iter().map(note).collect()
    }

    fn note(&self, task: &TaskChange, note: String) -> TaskNote {
        TaskNote {
            task: self.label(task),
            property: words::checked(task).unwrap_or_default().to_owned(),
            note,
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

    fn tasks<'t>(&self, tasks: impl Iterator<Item = &'t TaskChange>) -> Names {
        let mut tasks: Vec<&TaskChange> = tasks.collect();
        tasks.dedup_by_key(|task| &task.key);
        Names::new(tasks.into_iter().map(|task| self.label(task)), MAX_NAMES)
    }

    fn bugs(&mut self, entries: &[Entry<'a>]) -> Vec<Bug<'a>> {
        self.rows(entries).iter().map(|entry| self.bug(entry, false)).collect()
    }

    /// Of the bugs of one cause, only the first has its trace.
    fn new_bugs(&mut self, changes: &Changes<'a>) -> (Vec<Bug<'a>>, Vec<Cause>) {
        let (mut bugs, mut causes) = (Vec::new(), Vec::new());
        for entries in changes.by_cause() {
            let (first, shown) = (bugs.len(), entries.len().min(MAX_NAMES));
            self.dropped.rows += entries.len() - shown;
            for (number, entry) in self.rows(&entries[..shown]).iter().enumerate() {
                bugs.push(self.bug(entry, number == 0));
            }
            let mut tasks: Vec<&TaskChange> =
                entries.iter().flat_map(|it| &it.members).map(|it| it.0).collect();
            tasks.sort_by_key(|task| &task.key);
            causes.extend(entries[0].cause().filter(|_| bugs.len() > first).map(|line| Cause {
                edit: self.edit(line),
                text: line.text.clone(),
                language: language(&line.file),
                checks: entries.iter().map(Entry::bugs).sum(),
                tasks: self.tasks(tasks.into_iter()),
                bugs: (first..bugs.len()).collect(),
            }));
        }
        (bugs, causes)
    }

    fn edit(&self, line: &ChangedLine) -> String {
        let place = text::code_span(&line.position());
        let link = self.permalink(&line.file, line.line).map(|url| format!("[{place}]({url})"));
        scope::edit(line, &link.unwrap_or(place))
    }

    fn bug(&mut self, entry: &Entry<'a>, with_details: bool) -> Bug<'a> {
        let (task, finding) = entry.members[0];
        let site = finding.site.as_ref();
        let paths = by_call_path(&entry.members);
        let shows_traces = with_details && self.left.traces > 0;
        self.left.traces -= usize::from(shows_traces);
        self.dropped.traces += usize::from(with_details && !shows_traces);
        Bug {
            fault: finding.fault(),
            has_cause: entry.cause().is_some(),
            edit: finding.changed_line.as_ref().map(|line| self.edit(line)),
            function: finding.function().map(|name| shorten(name, MAX_NAME_CHARS)),
            position: site.map(Site::position),
            // The lines of a finding that this run does not have are those of an older commit.
            url: site.filter(|_| finding.state.is_live()).and_then(|site| self.url(site)),
            inferred: site.is_some_and(|site| site.inferred),
            unlocated: site.is_none().then(|| words::unlocated(finding)),
            message: finding.message.as_deref(),
            sentence: words::sentence(finding, text::code_span, text::markdown),
            test: finding
                .account
                .test
                .iter()
                .filter(|_| shows_traces)
                .flat_map(|test| test.lines())
                .collect(),
            language: match site.and_then(|site| site.file.as_deref()) {
                None if task.key.property == Property::KaniChecks => "rust",
                file => language(file.unwrap_or_default()),
            },
            known_site: entry.is_known_site,
            why: words::why_listed(task, finding, text::code_span),
            tasks: self.tasks(entry.members.iter().map(|it| it.0)),
            traces: entry.members.iter().map(|it| it.1.traces).sum(),
            more_paths: paths.len().saturating_sub(MAX_NAMES),
            paths: paths
                .iter()
                .take(MAX_NAMES)
                .map(|members| self.call_path(members, shows_traces))
                .collect(),
        }
    }

    fn call_path(
        &self,
        members: &[(&'a TaskChange, &'a FindingChange)],
        shows_trace: bool,
    ) -> CallPath<'a> {
        let finding = members[0].1;
        CallPath {
            id: &finding.id,
            replay: self.replay_note(members),
            validation: finding
                .validation
                .as_ref()
                .map(|it| words::capitalized(&words::validated(it))),
            calls: words::abridged(&finding.description.call_path())
                .into_iter()
                .map(|name| shorten(name, MAX_NAME_CHARS))
                .collect(),
            values: words::key_values(finding),
            tasks: self.tasks(members.iter().map(|it| it.0)),
            steps: if shows_trace { words::listing(&finding.steps) } else { Vec::new() },
            mark_commands: members
                .iter()
                .take(if shows_trace { MAX_NAMES } else { 0 })
                .map(|it| marks::command(it.0, it.1))
                .collect(),
        }
    }

    fn replay_note(&self, members: &[(&TaskChange, &FindingChange)]) -> Option<ReplayNote> {
        let replayed = members.iter().filter_map(|it| Some((it.1, it.1.replay.as_ref()?)));
        let (finding, best) = replayed.min_by_key(|it| it.1.outcome)?;
        let harness = replay::harness_path(finding);
        Some(ReplayNote {
            confirmed: finding.is_confirmed(),
            label: words::capitalized(replay::label(best)),
            explanation: replay::explanation(best),
            url: harness.as_deref().map(|it| self.report.presentation.output_link.to(it)),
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

impl Names {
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
    rows.sort_by_key(|row| !row.iter().any(|it| it.1.is_confirmed()));
    rows
}

fn wrong_verdict(task: &TaskChange) -> String {
    match task.run().and_then(|run| run.wrong_verdict()) {
        Some(WrongVerdict::MissedBug) => {
            "a missed bug: the task is expected to fail, but was proved"
        }
        _ => "a false alarm: the task is expected to hold, but failed",
    }
    .to_owned()
}

fn verifier_change(before: &Verifier, after: &Verifier) -> VerifierChange {
    let is_same_program = (&before.name, &before.version) == (&after.name, &after.version);
    let options = is_same_program.then(|| OptionChanges::between(&before.options, &after.options));
    let OptionChanges { dropped, added } = options.unwrap_or_default();
    let shown = |options: Vec<String>| {
        options.iter().take(MAX_NAMES).map(|it| shorten(it, MAX_NAME_CHARS)).collect()
    };
    VerifierChange {
        before: verifier(before),
        after: verifier(after),
        dropped: shown(dropped),
        added: shown(added),
    }
}

fn verifier(verifier: &Verifier) -> String {
    let parts = [&verifier.name, &verifier.version, &verifier.options].map(String::as_str);
    shorten(
        &parts.into_iter().filter(|part| !part.is_empty()).collect::<Vec<_>>().join(" "),
        2 * MAX_NAME_CHARS,
    )
}
