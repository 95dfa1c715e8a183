//! What a run changed, grouped and counted once for the comment, the terminal and the page.

mod counts;
mod entry;
pub mod gate;
mod headline;
mod resources;
mod section;
mod shared;
mod tasks;

use std::collections::BTreeSet;

pub use self::counts::Counts;
use self::entry::entries;
pub use self::entry::{Cause, Entry};
use self::section::causes_of_vacuity;
pub use self::section::{Kind, Note, Row, Section, Tone};
use self::tasks::SortedTasks;
use super::{Report, mutants, words};
use crate::compare::is_highlighted;
use crate::model::coverage::Tally;
use crate::model::diff::{Diff, FindingChange, TaskChange};
use crate::model::inventory::Affected;
use crate::model::mark::MarkRecord;
use crate::model::mutant::Mutant;
use crate::model::scope_change::Direction;
use crate::model::state::{AbsentReason, State};

const FIXED: State = State::Absent { reason: AbsentReason::Proved };

pub struct Changes<'a> {
    /// Such as `1 new bug, 1 fixed, 1 proof lost`; empty if nothing changed.
    pub headline: String,
    /// What is only counted, as sentences.
    pub background: String,
    /// One of each kind, empty or not, in the order in which a reader should see them.
    pub sections: Vec<Section<'a>>,
    pub counts: Counts,
    /// The proofs that `counts` has as lost and as new, with those that a listed bug accounts for.
    pub proofs_lost: Vec<&'a TaskChange>,
    pub proofs_new: Vec<&'a TaskChange>,
}

impl<'a> Changes<'a> {
    pub fn new(report: &'a Report) -> Self {
        let diff = &report.diff;
        let tasks = SortedTasks::new(diff);
        let in_trouble = || diff.marks.iter().filter(|record| record.standing.trouble().is_some());
        let is_old = |record: &&MarkRecord| !record.added;
        let mut sections = vec![
            Section::of_rows(
                Kind::MarksAdded,
                diff.marks.iter().filter(|record| record.added).map(Row::Mark),
            ),
            Section::of_rows(Kind::MarksInTrouble, in_trouble().filter(is_old).map(Row::Mark)),
            Section::of_rows(
                Kind::CoverageDrops,
                coverage_drops(report).into_iter().map(Row::Phrase),
            ),
            resources::section(&diff.tasks),
            other_proofs(report),
        ];
        sections.extend(left_out_sections(diff));
        sections.extend(question_sections(diff));
        sections.extend(bug_sections(diff));
        sections.extend(task_sections(&tasks));
        sections.sort_by_key(|section| section.kind);
        let counts = Counts { marks_in_trouble: in_trouble().count(), ..tasks.counts };
        Self {
            headline: headline::headline(&sections, report),
            background: headline::background(&sections, &counts, diff),
            sections,
            counts,
            proofs_lost: tasks.proofs_lost,
            proofs_new: tasks.proofs_new,
        }
    }
}

fn bug_sections(diff: &Diff) -> [Section<'_>; 8] {
    let old_marks = diff.marks.iter().filter(|record| !record.added);
    let old_marks: BTreeSet<&String> = old_marks.map(|record| &record.says.name).collect();
    let section = |kind, is_wanted: &dyn Fn(&TaskChange, &FindingChange) -> bool| {
        Section::of_bugs(kind, entries(diff, is_wanted))
    };
    [
        new_bugs(diff),
        section(Kind::Returned, &|_, finding| finding.has_returned),
        section(Kind::NewButMarked, &|_, finding| {
            let has_old_mark =
                finding.mark.as_ref().is_some_and(|mark| old_marks.contains(&mark.name));
            finding.state == State::New && !finding.has_returned && has_old_mark
        }),
        section(Kind::NewButExpected, &|task, finding| {
            finding.state == State::New
                && finding.mark.is_none()
                && task.expects(finding)
                && task.previous.is_some()
        }),
        section(Kind::Undecided, &|task, finding| {
            finding.state.is_undecided() && is_highlighted(task, finding)
        }),
        section(Kind::Fixed, &|_, finding| finding.state == FIXED),
        section(Kind::Gone, &|_, finding| finding.state.is_absent() && finding.state != FIXED),
        section(Kind::Touched, &|_, finding| {
            finding.state == State::Unchanged
                && finding.changed_line.is_some()
                && !finding.is_hidden()
        }),
    ]
}

fn is_new_bug(task: &TaskChange, finding: &FindingChange) -> bool {
    finding.state == State::New && is_highlighted(task, finding)
}

fn new_bugs(diff: &Diff) -> Section<'_> {
    let entries = entries(diff, is_new_bug);
    let count = entries.iter().map(Entry::bugs).sum();
    let mut rows = Vec::new();
    for entry in entries {
        match (rows.last_mut(), entry.cause()) {
            (Some(Row::NewBugs(Some(known), others)), Some(cause)) if *known == cause => {
                others.push(entry);
            }
            (_, cause) => rows.push(Row::NewBugs(cause, vec![entry])),
        }
    }
    Section { kind: Kind::New, count, rows }
}

fn task_sections<'a>(tasks: &SortedTasks<'a>) -> [Section<'a>; 12] {
    let those =
        |all: &[&'a TaskChange], is_wanted: &dyn Fn(&TaskChange) -> bool| -> Vec<&'a TaskChange> {
            all.iter().copied().filter(|task| is_wanted(task)).collect()
        };
    let lost = those(&tasks.proofs_lost, &|task| {
        !task.findings.iter().any(|finding| is_new_bug(task, finding))
    });
    // A proof that turned vacuous is told once, as lost, with what made it so.
    let vacuous: BTreeSet<_> =
        lost.iter().filter(|task| task.is_vacuous()).map(|task| &task.key).collect();
    let changed = |kind,
                   all: &[&'a TaskChange],
                   direction,
                   is_counted: &dyn Fn(&TaskChange) -> bool| {
        let groups = shared::group(&those(all, &|task| !vacuous.contains(&task.key)), direction);
        let rows =
            groups.into_iter().map(|group| Row::Tasks(group.tasks, Note::Changes(group.changes)));
        Section { kind, count: those(all, is_counted).len(), rows: rows.collect() }
    };
    let reason = |task: &'a TaskChange| {
        let state = task
            .proof
            .iter()
            .map(|proof| &proof.state)
            .chain(task.findings.iter().map(|finding| &finding.state));
        let reason = state.into_iter().find(|state| !state.is_live()).map(State::reason);
        (
            reason,
            task.never_ran,
            task.leaves_change_unverified,
            task.run().map(|run| &run.status),
            causes_of_vacuity(task),
        )
    };
    let wrong_verdict = |task: &TaskChange| task.verdict();
    let newly_proved = those(&tasks.proofs_new, &|task| {
        task.findings.iter().all(|finding| finding.state != FIXED)
    });
    let (bounded, whole) = newly_proved.into_iter().partition(|task| task.is_proved_up_to_bound());
    let checked_twice = those(&tasks.proofs_new, &|task| words::second_verifier(task).is_some());
    let verifiers = tasks.verifiers.iter().map(|(before, after)| Row::Verifiers { before, after });
    [
        Section {
            count: tasks.proofs_lost.len(),
            ..Section::of_tasks(Kind::ProofsLost, &lost, reason, || Note::ProofLost)
        },
        changed(Kind::Weaker, &tasks.weaker, Direction::Weaker, &|task| !task.is_vacuous()),
        changed(Kind::Edited, &tasks.edited, Direction::Edited, &|task| {
            !task.is_weakened() && !task.is_vacuous()
        }),
        changed(Kind::Stronger, &tasks.stronger, Direction::Stronger, &|_task| true),
        Section::of_tasks(Kind::WrongVerdicts, &tasks.wrong_verdicts, wrong_verdict, || {
            Note::WrongVerdict
        }),
        Section::of_tasks(Kind::Unknown, &tasks.unknown, reason, || Note::NoVerdict),
        Section::of_rows(Kind::Unverified, tasks.unverified.iter().copied().map(Row::Unverified)),
        Section::of_names(Kind::ProofsNew, whole),
        Section::of_names(Kind::ProofsBounded, bounded),
        Section::of_tasks(
            Kind::SecondVerifier,
            &checked_twice,
            |task| &task.key,
            || Note::SecondVerifier,
        ),
        Section::of_names(Kind::ProofsRemoved, tasks.proofs_removed.clone()),
        Section::of_rows(Kind::Verifiers, verifiers),
    ]
}

/// The tasks that this change affects, and that a partial run left out.
fn left_out_sections(diff: &Diff) -> [Section<'_>; 2] {
    let (mut old, mut new) = (Vec::new(), Vec::new());
    for task in &diff.tasks {
        match task.affected {
            None | Some(Affected::Already) => {}
            Some(Affected::NewProof) => new.push(task),
            Some(_) => old.push(task),
        }
    }
    [
        Section::of_tasks(Kind::NotVerifiedAgain, &old, |task| &task.affected, || Note::Affected),
        Section::of_names(Kind::NotVerifiedYet, new),
    ]
}

fn question_sections(diff: &Diff) -> [Section<'_>; 2] {
    let count = diff.change.iter().filter(|statement| statement.is_missed()).count();
    let rows = if count > 0 { vec![Row::Reach(&diff.change)] } else { Vec::new() };
    let mut missed: Vec<&Mutant> =
        diff.mutants.iter().filter(|mutant| mutant.is_missed()).collect();
    missed.sort_by_key(|mutant| (&mutant.place, !mutants::drops_statement(mutant)));
    let lines = missed
        .chunk_by(|one, next| one.place == next.place)
        .map(|line| Row::Mutants(line.to_vec()));
    [
        Section { kind: Kind::Unreached, count, rows },
        Section { kind: Kind::MissedMutants, count: missed.len(), rows: lines.collect() },
    ]
}

/// The proofs that this change adds to the sources, and that may be for another job.
fn other_proofs(report: &Report) -> Section<'_> {
    let mut names = Vec::new();
    if let Some(baseline) = &report.baseline
        && let (Some(now), Some(before)) = (&report.diff.other_proofs, &baseline.other_proofs)
    {
        let tasks: BTreeSet<&String> = baseline.tasks.iter().map(|task| &task.key.name).collect();
        names.extend(now.difference(before).filter(|name| !tasks.contains(name)));
    }
    let count = names.len();
    let rows = if names.is_empty() { Vec::new() } else { vec![Row::OtherProofs(names)] };
    Section { kind: Kind::OtherProofs, count, rows }
}

/// Such as `80.0% of 50 lines, down from 92.0% of 50 lines (unreach-call)`. A partial run
/// covers less for that reason alone.
fn coverage_drops(report: &Report) -> Vec<String> {
    let is_partial = report.diff.tasks.iter().any(TaskChange::is_left_out);
    let (Some(baseline), false) = (&report.baseline, is_partial) else { return Vec::new() };
    let share = |lines: Tally| format!("{:.1}% of {} lines", lines.percent(), lines.total);
    let drops = report.diff.coverage.drops_since(&baseline.coverage).into_iter();
    drops
        .map(|(property, before, now)| {
            format!("{}, down from {} ({property})", share(now), share(before))
        })
        .collect()
}
