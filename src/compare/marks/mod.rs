//! Applies the marks to a compared run, and records what became of each.

mod comments;
mod directory;
mod named;
mod pattern;

use jiff::civil::Date;
use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use self::directory::Directory;
pub use self::named::name_of;
use super::checkout::Checkout;
use super::task_view::TaskView;
use crate::model::diff::Diff;
use crate::model::diff::TaskChange;
use crate::model::mark::{
    AppliedMark, Mark, MarkRecord, MarkScope, MarkStatus, MarkVerdict, Standing,
};
use crate::model::run::TaskResult;
use crate::model::state::State;
use crate::model::task::{Obstacle, TaskKey, Verdict, VerifierRun};
use crate::source::SourceTree;

/// A finding, by the index of its task and its index there.
pub type FindingIndex = (usize, usize);

pub struct Marks<'a> {
    pub all: &'a [Mark],
    pub today: Date,
}

/// What a mark covers in one run.
#[derive(Default)]
pub struct Covered {
    pub findings: Vec<FindingIndex>,
    pub tasks: Vec<usize>,
    /// If it covers nothing, the run is evidence that there is nothing to cover.
    is_conclusive: bool,
}

impl Marks<'_> {
    /// The mark that a task with this verdict has.
    pub fn of_task(&self, task: &TaskKey, verdict: Verdict) -> Option<AppliedMark> {
        let is_in_force = |mark: &&Mark| {
            !mark.has_expired(self.today) && mark.says.verdict != MarkVerdict::Weaker
        };
        let mut in_force = self.all.iter().filter(is_in_force);
        in_force
            .find(|mark| pattern::covers_task(mark, task, verdict))
            .map(|mark| mark.says.clone())
    }

    /// The same, or else one that accepts what this change takes from the task.
    pub fn of_result(
        &self,
        result: &TaskResult,
        before: Option<&VerifierRun>,
        baseline: Option<&Diff>,
    ) -> Option<AppliedMark> {
        // A mark for a slow task is not for one that stops to build, nor the other way round.
        let usual = before.map(|before| before.obstacle().unwrap_or(Obstacle::Limit));
        let has_other_reason =
            result.run.obstacle().zip(usual).is_some_and(|(now, usual)| now != usual);
        let is_old = |mark: &AppliedMark| {
            baseline
                .iter()
                .flat_map(|baseline| &baseline.marks)
                .any(|known| known.says.name == mark.name)
        };
        let mark = self
            .of_task(&result.key, result.run.verdict)
            .filter(|mark| !(has_other_reason && is_old(mark)));
        mark.or_else(|| self.accepting(&result.key, baseline))
    }

    /// A mark accepts a weaker proof only in the change that adds it. Else it would accept all later
    /// ones too.
    pub fn accepting(&self, task: &TaskKey, baseline: Option<&Diff>) -> Option<AppliedMark> {
        let is_spent = |mark: &Mark| {
            baseline
                .iter()
                .flat_map(|baseline| &baseline.marks)
                .any(|known| known.digest == mark.digest)
        };
        let in_force = self.all.iter().filter(|mark| {
            mark.says.verdict == MarkVerdict::Weaker && !mark.has_expired(self.today)
        });
        let mut covering =
            in_force.filter(|mark| pattern::covers_task(mark, task, Verdict::Unknown));
        covering.find(|mark| !is_spent(mark)).map(|mark| mark.says.clone())
    }

    /// What becomes of each mark in a run that was made with other marks.
    pub fn records(&self, mut diff: Diff, tree: &SourceTree) -> Vec<MarkRecord> {
        for task in &mut diff.tasks {
            task.mark = task.verdict().and_then(|verdict| self.of_task(&task.key, verdict));
        }
        self.apply(diff, None, tree).marks
    }

    /// A finding hands its mark on only while that is the mark which `known` recorded.
    fn forget_edited(&self, tasks: &mut [TaskChange], known: &[MarkRecord]) {
        let digests: FxHashSet<&String> = self.all.iter().map(|mark| &mark.digest).collect();
        let unedited = known.iter().filter(|record| digests.contains(&record.digest));
        let names: FxHashSet<&String> = unedited.map(|record| &record.says.name).collect();
        for finding in tasks.iter_mut().flat_map(|task| &mut task.findings) {
            finding.mark.take_if(|mark| !names.contains(&mark.name));
        }
    }

    pub(super) fn apply(&self, mut diff: Diff, baseline: Option<&Diff>, tree: &SourceTree) -> Diff {
        let known = baseline.map_or(&diff.marks, |baseline| &baseline.marks).clone();
        self.forget_edited(&mut diff.tasks, &known);
        let all_covered = covered(self.all, &diff, &known, tree);
        let mut covering: FxHashMap<FindingIndex, Vec<&Mark>> = FxHashMap::default();
        for (mark, covered) in self.all.iter().zip(&all_covered) {
            if !mark.has_expired(self.today) {
                for place in &covered.findings {
                    covering.entry(*place).or_default().push(mark);
                }
            }
        }
        let disagreeing: FxHashSet<&str> = covering
            .values()
            .filter(|marks| marks.iter().any(|mark| mark.says.verdict != marks[0].says.verdict))
            .flat_map(|marks| marks.iter().map(|mark| mark.says.name.as_str()))
            .collect();
        let earlier: FxHashMap<&str, &MarkRecord> = baseline
            .iter()
            .flat_map(|diff| &diff.marks)
            .map(|record| (&*record.digest, record))
            .collect();

        for (task_index, task) in diff.tasks.iter_mut().enumerate() {
            for (index, finding) in task.findings.iter_mut().enumerate() {
                let marks = covering.get(&(task_index, index)).map_or(&[][..], Vec::as_slice);
                let is_family = |mark: &Mark| matches!(mark.scope, MarkScope::Pattern(_));
                let winner = marks.iter().min_by_key(|mark| (mark.says.verdict, is_family(mark)));
                finding.mark = winner.map(|mark| mark.says.clone());
                finding.has_returned = finding.state == State::New
                    && marks.iter().any(|mark| !is_family(mark) && was_fixed(mark, &earlier));
            }
        }
        let record = |(mark, covered): (&Mark, &Covered)| {
            let state = |&(task, index): &FindingIndex| &diff.tasks[task].findings[index].state;
            let states = || covered.findings.iter().map(state);
            let covers = states().filter(|state| !state.is_absent()).count() + covered.tasks.len();
            let says_fixed = mark.says.status == Some(MarkStatus::Fixed);
            let standing = match covers {
                _ if mark.has_expired(self.today) => Standing::Expired,
                0 if says_fixed => Standing::Fixed,
                0 if covered.is_conclusive || !covered.findings.is_empty() => Standing::Stale,
                0 => Standing::Unchecked,
                _ if disagreeing.contains(mark.says.name.as_str()) => Standing::Disagrees,
                _ if says_fixed && states().any(State::is_live) => Standing::NotFixed,
                _ => Standing::Applies,
            };
            let digest = mark.digest.clone();
            let added = !earlier.contains_key(digest.as_str());
            let (scope, expires) = (mark.scope.in_words(), mark.expires.map(|day| day.to_string()));
            MarkRecord { says: mark.says.clone(), scope, expires, digest, standing, covers, added }
        };
        diff.marks = self.all.iter().zip(&all_covered).map(record).collect();
        comments::apply(&mut diff, baseline);
        diff
    }
}

/// What each of `marks` would cover, expired or not. `known` are the marks that the findings of
/// `diff` may have been handed.
pub fn covered(
    marks: &[Mark],
    diff: &Diff,
    known: &[MarkRecord],
    tree: &SourceTree,
) -> Vec<Covered> {
    if marks.is_empty() {
        return Vec::new();
    }
    let tasks: Vec<TaskView> = diff.tasks.iter().map(TaskView::from).collect();
    let directory = Directory::new(diff, Checkout::new(tree, &tasks));
    let heirs = heirs(diff);
    let known: FxHashSet<&str> = known.iter().map(|record| &*record.digest).collect();
    let covered = |mark: &Mark| match &mark.scope {
        MarkScope::Named(name) => {
            let heirs = heirs.get(&*mark.says.name).map_or(&[][..], Vec::as_slice);
            named::covered(name, heirs, known.contains(&*mark.digest), &directory)
        }
        MarkScope::Pattern(pattern) => pattern::covered(mark, pattern, &directory),
    };
    marks.par_iter().map(covered).collect()
}

/// The findings that the baseline handed each mark to, which outlasts any number of edits.
fn heirs(diff: &Diff) -> FxHashMap<&str, Vec<FindingIndex>> {
    let mut heirs: FxHashMap<&str, Vec<FindingIndex>> = FxHashMap::default();
    for (task_index, task) in diff.tasks.iter().enumerate() {
        for (index, finding) in task.findings.iter().enumerate() {
            if let Some(mark) = &finding.mark {
                heirs.entry(&mark.name).or_default().push((task_index, index));
            }
        }
    }
    heirs
}

/// Its status says so, or the baseline showed that it was gone.
fn was_fixed(mark: &Mark, earlier: &FxHashMap<&str, &MarkRecord>) -> bool {
    let before = earlier.get(mark.digest.as_str());
    let was_gone = before.is_some_and(|record| record.standing == Standing::Stale);
    mark.says.verdict != MarkVerdict::FalseAlarm
        && (mark.says.status == Some(MarkStatus::Fixed) || was_gone)
}
