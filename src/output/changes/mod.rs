//! What a run changed, sorted for people: the common ground of the comment and the terminal.

mod counts;
mod entry;
pub mod gate;
mod shared;

use std::collections::BTreeSet;

pub use self::counts::Counts;
pub use self::entry::Entry;
use self::entry::entries;
pub use self::shared::SharedChanges;
use super::words::{self, count};
use super::{Report, unverified};
use crate::compare::{has_lost_verdict, is_highlighted};
use crate::model::coverage::Tally;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::{MarkRecord, MarkVerdict, Standing};
use crate::model::scope_change::Direction;
use crate::model::state::{AbsentReason, State};
use crate::model::task::{Verdict, Verifier, VerifierRun};

/// A change in time or memory is large if it is this many times, and more than the floors below.
const LARGE_FACTOR: f64 = 2.0;
const MIN_SECONDS: f64 = 10.0;
const MIN_BYTES: f64 = 200e6;

#[derive(Default)]
pub struct Changes<'a> {
    /// Those of one cause are together.
    pub new: Vec<Entry<'a>>,
    /// Known bugs whose path this change edits.
    pub touched: Vec<Entry<'a>>,
    pub weaker: Vec<&'a TaskChange>,
    /// Proofs whose own text was edited, so that nothing tells whether they say less or more.
    pub edited: Vec<&'a TaskChange>,
    pub stronger: Vec<&'a TaskChange>,
    /// Marked bugs that were fixed and are back.
    pub returned: Vec<Entry<'a>>,
    /// New, and covered by a mark that was there before.
    pub new_but_marked: Vec<Entry<'a>>,
    /// New in a task that the baseline has, and whose definition expects a violation.
    pub new_but_expected: Vec<Entry<'a>>,
    pub undecided: Vec<Entry<'a>>,
    pub fixed: Vec<Entry<'a>>,
    /// Absent, but not proved to be.
    pub gone: Vec<Entry<'a>>,
    pub proofs_lost: Vec<&'a TaskChange>,
    pub proofs_removed: Vec<&'a TaskChange>,
    pub proofs_new: Vec<&'a TaskChange>,
    /// Tasks without a verdict that are new, or whose loss of it no other list shows.
    pub unknown: Vec<&'a TaskChange>,
    /// Tasks whose unverified part is new, or differs from the baseline's.
    pub unverified: Vec<&'a TaskChange>,
    pub wrong_verdicts: Vec<&'a TaskChange>,
    pub verifiers: BTreeSet<(&'a Verifier, &'a Verifier)>,
    /// Large changes in time or memory, as clauses.
    pub resources: Vec<(&'a TaskChange, String)>,
    pub marks_added: Vec<&'a MarkRecord>,
    /// Older marks that disagree, have expired or match nothing.
    pub marks_in_trouble: Vec<&'a MarkRecord>,
    pub counts: Counts,
}

impl<'a> Changes<'a> {
    pub fn new(diff: &'a Diff) -> Self {
        let absent_as = |finding: &FindingChange, proved| matches!(finding.state, State::Absent { reason } if (reason == AbsentReason::Proved) == proved);
        let marks = || diff.marks.iter();
        let in_trouble = || marks().filter(|it| it.standing.trouble().is_some());
        let old_marks: BTreeSet<_> =
            marks().filter(|it| !it.added).map(|it| &it.says.name).collect();
        let has_old_mark =
            |it: &FindingChange| it.mark.as_ref().is_some_and(|it| old_marks.contains(&it.name));
        let mut changes = Self {
            returned: entries(diff, |_, it| it.has_returned),
            new_but_marked: entries(diff, |_, it| {
                it.state == State::New && !it.has_returned && has_old_mark(it)
            }),
            new_but_expected: entries(diff, |task, it| {
                it.state == State::New
                    && it.mark.is_none()
                    && task.expects(it)
                    && task.previous.is_some()
            }),
            marks_added: marks().filter(|it| it.added).collect(),
            marks_in_trouble: in_trouble().filter(|it| !it.added).collect(),
            counts: Counts { marks_in_trouble: in_trouble().count(), ..Counts::default() },
            new: entries(diff, |task, it| it.state == State::New && is_highlighted(task, it)),
            undecided: entries(diff, |task, it| {
                it.state.is_undecided() && is_highlighted(task, it)
            }),
            touched: entries(diff, |_, it| {
                it.state == State::Unchanged && it.changed_line.is_some() && !it.is_hidden()
            }),
            fixed: entries(diff, |_, it| absent_as(it, true)),
            gone: entries(diff, |_, it| absent_as(it, false)),
            ..Self::default()
        };
        for task in &diff.tasks {
            task.findings.iter().for_each(|finding| changes.counts.add(task, finding));
            changes.add_proof(task);
            if task.is_left_out() {
                changes.counts.left_out += task.findings.len() + usize::from(task.proof.is_some());
            }
            let is_shown = |it: &FindingChange| it.state.is_undecided() && is_highlighted(task, it);
            if has_lost_verdict(task)
                && task.proof.as_ref().is_none_or(|it| !it.state.is_undecided())
                && !task.findings.iter().any(is_shown)
            {
                changes.unknown.push(task);
            }
            changes.unverified.extend(Some(task).filter(|task| unverified::is_news(task)));
            if let Some(run) = task.run() {
                changes.add_run(task, run);
            }
        }
        changes
    }

    /// The new entries by their cause. One without a known cause stands alone.
    pub fn by_cause(&self) -> impl Iterator<Item = &[Entry<'a>]> {
        self.new.chunk_by(|a, b| a.cause().is_some() && a.cause() == b.cause())
    }

    /// The changes of proofs in one direction, each said once.
    pub fn shared(&self, direction: Direction) -> Vec<SharedChanges<'a>> {
        let tasks = match direction {
            Direction::Weaker => &self.weaker,
            Direction::Edited => &self.edited,
            Direction::Stronger => &self.stronger,
        };
        shared::group(tasks, direction)
    }

    /// The lost proofs that no listed bug accounts for.
    pub fn proofs_lost_otherwise(&self) -> Vec<&'a TaskChange> {
        let has_listed_bug = |task: &TaskChange| {
            task.findings.iter().any(|it| it.state == State::New && is_highlighted(task, it))
        };
        self.proofs_lost.iter().copied().filter(|task| !has_listed_bug(task)).collect()
    }

    /// The new proofs that no fixed bug accounts for.
    pub fn proofs_new_otherwise(&self) -> Vec<&'a TaskChange> {
        let is_fixed =
            |it: &FindingChange| it.state == State::Absent { reason: AbsentReason::Proved };
        self.proofs_new.iter().copied().filter(|task| !task.findings.iter().any(is_fixed)).collect()
    }

    /// The new proofs that a second verifier had a part in.
    pub fn proofs_with_second_verifier(&self) -> Vec<&'a TaskChange> {
        let proofs = self.proofs_new.iter().copied();
        proofs.filter(|task| words::second_verifier(task).is_some()).collect()
    }

    fn add_proof(&mut self, task: &'a TaskChange) {
        let has = |direction| task.proof_changes(direction).next().is_some();
        self.weaker.extend(has(Direction::Weaker).then_some(task));
        self.edited.extend(has(Direction::Edited).then_some(task));
        self.stronger.extend((has(Direction::Stronger) && !task.is_vacuous()).then_some(task));
        self.counts.proofs_weakened = self.weaker.len();
        match task.proof.as_ref().map(|proof| &proof.state) {
            None => {}
            Some(State::New | State::Unchanged) if task.is_excused() => {
                self.counts.proofs_untrusted += 1;
            }
            Some(State::Undecided { .. })
                if task.run().is_some_and(|it| it.wrong_verdict().is_some()) => {}
            Some(State::Undecided { fresh: false, .. })
                if task.is_vacuous() && task.previous.is_none() =>
            {
                self.unknown.push(task);
            }
            Some(State::New) if task.is_weakened() || task.open_findings().next().is_some() => {}
            Some(State::New) => self.proofs_new.push(task),
            Some(State::Unchanged) => {
                self.counts.proofs_unchanged += usize::from(task.scope_changes.is_empty());
            }
            Some(State::Absent { reason: AbsentReason::Removed }) if task.is_weakened() => {}
            Some(State::Absent { reason: AbsentReason::Removed }) => self.proofs_removed.push(task),
            Some(State::Absent { .. }) => self.proofs_lost.push(task),
            Some(State::Undecided { fresh: true, .. })
                if !task.is_excused() && !task.is_marked(MarkVerdict::Weaker) =>
            {
                self.proofs_lost.push(task);
            }
            Some(State::Undecided { .. }) => self.counts.still_undecided += 1,
        }
        self.counts.proofs_new = self.proofs_new.len();
        self.counts.proofs_lost = self.proofs_lost.len();
    }

    fn add_run(&mut self, task: &'a TaskChange, run: &'a VerifierRun) {
        self.counts.unknown_tasks += usize::from(run.verdict == Verdict::Unknown);
        if run.wrong_verdict().is_some()
            && run.wrong_verdict() != task.previous.as_ref().and_then(VerifierRun::wrong_verdict)
        {
            self.wrong_verdicts.push(task);
        }
        let Some(previous) = &task.previous else {
            self.unknown.extend(
                Some(task).filter(|_| run.verdict == Verdict::Unknown && !task.is_excused()),
            );
            return;
        };
        let is_listed =
            self.unknown.last().is_some_and(|last| last.key == task.key) || has_lost_verdict(task);
        self.unknown.extend(
            (task.leaves_change_unverified && !task.is_excused() && !is_listed).then_some(task),
        );
        // A witness need not name its producer.
        if previous.verifier != run.verifier
            && !previous.verifier.name.is_empty()
            && !run.verifier.name.is_empty()
        {
            self.verifiers.insert((&previous.verifier, &run.verifier));
        }
        if run.verdict != Verdict::Unknown && previous.verdict != Verdict::Unknown {
            self.resources.extend(resource_changes(previous, run).map(|change| (task, change)));
        }
    }

    fn newly_expired(&self, report: &Report) -> usize {
        let is_expired = |record: &&MarkRecord| record.standing == Standing::Expired;
        let earlier = report.baseline.iter().flat_map(|baseline| &baseline.marks);
        let known: BTreeSet<_> = earlier.filter(is_expired).map(|it| &it.digest).collect();
        let expired = self.marks_in_trouble.iter().copied().filter(is_expired);
        expired.filter(|record| !known.contains(&record.digest)).count()
    }

    pub fn background(&self) -> String {
        let background = self.counts.background(self.unknown.len());
        match self.touched.iter().map(Entry::bugs).sum() {
            0 => background,
            touched => format!(
                "{background} This change edits the path of {}.",
                count(touched, "known bug")
            ),
        }
    }

    /// Such as `1 new bug, 1 fixed, 1 proof lost`; empty if nothing changed.
    pub fn headline(&self, report: &Report) -> String {
        let bugs = |entries: &[Entry<'_>]| entries.iter().map(Entry::bugs).sum::<usize>();
        let mut noun = Some("bug");
        let mut state = |entries: &[Entry<'_>], state: &str| {
            let number = Some(bugs(entries)).filter(|number| *number > 0)?;
            Some(match noun.take() {
                Some(noun) if state == "new" => count(number, &format!("new {noun}")),
                Some(noun) => format!("{} {state}", count(number, noun)),
                None => format!("{number} {state}"),
            })
        };
        let part = |number: usize, noun: &str, rest: &str| {
            (number > 0).then(|| format!("{}{rest}", count(number, noun)))
        };
        let parts = [
            (!gate::loosenings(report).is_empty()).then(|| "the gate is loosened".to_owned()),
            part(report.diff.problems.len(), "missing or unreadable input", ""),
            state(&self.new, "new").map(|bugs| match self.by_cause().collect::<Vec<_>>()[..] {
                [[_, _, ..]] => format!("{bugs} from 1 change"),
                _ => bugs,
            }),
            part(bugs(&self.returned), "fixed bug", " back"),
            state(&self.undecided, "undecided"),
            state(&self.fixed, "fixed"),
            state(&self.gone, "no longer reported"),
            part(self.proofs_lost.len(), "proof", " lost"),
            part(self.weaker.iter().filter(|it| !it.is_vacuous()).count(), "weaker proof", ""),
            part(self.edited.iter().filter(|task| !task.is_weakened()).count(), "edited proof", ""),
            part(self.stronger.len(), "stronger proof", ""),
            part(self.proofs_new_otherwise().len(), "new proof", ""),
            part(self.proofs_removed.len(), "proof", " removed"),
            part(new_other_proofs(report).len(), "new proof", " that this job does not run"),
            part(self.wrong_verdicts.len(), "wrong verdict", ""),
            part(self.unknown.len(), "task", " without a verdict"),
            part(
                self.unverified.iter().filter(|it| unverified::has_changed(it)).count(),
                "unverified part",
                " changed",
            ),
            part(bugs(&self.new_but_marked), "new finding", " covered by marks"),
            part(
                bugs(&self.new_but_expected),
                "new finding",
                " in tasks that are expected to fail",
            ),
            part(self.marks_added.len(), "mark", " added"),
            part(self.newly_expired(report), "mark", " expired"),
            (!self.verifiers.is_empty()).then(|| {
                let is_same = |(a, b): &(&Verifier, &Verifier)| {
                    (&a.name, &a.version) == (&b.name, &b.version)
                };
                if self.verifiers.iter().all(is_same) {
                    "options changed"
                } else {
                    "verifier changed"
                }
                .to_owned()
            }),
            part(self.resources.len(), "large change", " in time or memory"),
            (!coverage_drops(report).is_empty()).then(|| "coverage fell".to_owned()),
        ];
        parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
    }
}

/// The proofs that this change adds to the sources, and that may be for another job.
pub fn new_other_proofs(report: &Report) -> Vec<&String> {
    let Some(baseline) = &report.baseline else { return Vec::new() };
    let (Some(now), Some(before)) = (&report.diff.other_proofs, &baseline.other_proofs) else {
        return Vec::new();
    };
    let tasks: BTreeSet<&String> = baseline.tasks.iter().map(|task| &task.key.name).collect();
    now.difference(before).filter(|name| !tasks.contains(name)).collect()
}

/// Such as `80.0% of 50 lines, down from 92.0% of 50 lines (unreach-call)`. A partial run
/// covers less for that reason alone.
pub fn coverage_drops(report: &Report) -> Vec<String> {
    let is_whole = report.diff.tasks.iter().all(|task| !task.is_left_out());
    let Some(baseline) = report.baseline.as_ref().filter(|_| is_whole) else { return Vec::new() };
    let share = |lines: Tally| format!("{:.1}% of {} lines", lines.percent(), lines.total);
    let drops = report.diff.coverage.drops_since(&baseline.coverage).into_iter();
    drops.map(|it| format!("{}, down from {} ({})", share(it.2), share(it.1), it.0)).collect()
}

fn resource_changes(before: &VerifierRun, after: &VerifierRun) -> impl Iterator<Item = String> {
    let is_large =
        |a: f64, b: f64, floor: f64| a.max(b) >= a.min(b) * LARGE_FACTOR && (a - b).abs() >= floor;
    let (before, after) = (before.resources, after.resources);
    let times =
        before.cpu_seconds.zip(after.cpu_seconds).or(before.wall_seconds.zip(after.wall_seconds));
    let time = times.filter(|(a, b)| is_large(*a, *b, MIN_SECONDS));
    let memory = before
        .memory_bytes
        .zip(after.memory_bytes)
        .filter(|(a, b)| is_large(*a as f64, *b as f64, MIN_BYTES));
    let time =
        time.map(|(a, b)| format!("takes {}; it took {}", words::seconds(b), words::seconds(a)));
    time.into_iter().chain(
        memory.map(|(a, b)| format!("needs {}; it needed {}", words::bytes(b), words::bytes(a))),
    )
}
