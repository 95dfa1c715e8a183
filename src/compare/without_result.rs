//! The tasks of the baseline that have no result in this run.

use rustc_hash::FxHashSet;

use super::carry::CarryOver;
use super::checkout::Checkout;
use super::gate::has_lost_verdict;
use super::link::{self, Link, TaskKind};
use super::moved_tasks::MovedTasks;
use super::policy::{Omissions, Policy};
use super::status::Status;
use super::task_view::TaskView;
use crate::model::diff::TaskChange;
use crate::model::run::Run;
use crate::model::state::{AbsentReason, UndecidedReason};
use crate::model::task::Verdict;
use crate::model::warning::{WarningKind, Warnings};

/// Whether a task without a result is still in the sources.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Whereabouts {
    Present,
    Deleted,
    /// Its file is gone, and a new task without a verdict may be it under another name.
    PerhapsRenamed,
}

pub struct Unlinked<'a> {
    pub run: &'a Run,
    pub earlier: &'a [&'a TaskChange],
    /// For each task of the run, the earlier one that it is.
    pub links: &'a [Option<Link>],
    pub checkout: Checkout<'a>,
    pub policy: &'a Policy<'a>,
}

impl Unlinked<'_> {
    /// What remains of them, and a warning if some may only have been renamed. `old` and `new` are
    /// the views of the earlier tasks and of the run's.
    pub fn carry_over(&self, old: &[TaskView], new: &[TaskView]) -> (Vec<TaskChange>, Warnings) {
        let linked: FxHashSet<usize> =
            self.links.iter().flatten().map(|link| link.earlier).collect();
        let unfinished = self.unfinished_newcomers();
        let mut moves = MovedTasks::of(old, new, self.links);
        let (mut carried, mut warnings) = (Vec::new(), Warnings::default());
        for index in (0..old.len()).filter(|index| !linked.contains(index)) {
            let task = self.earlier[index];
            let is_lost = self.checkout.has_lost(&old[index]);
            let moved = is_lost.then(|| moves.follow(task, self.checkout.tree)).flatten();
            let whereabouts = if !is_lost || moved.is_some() {
                Whereabouts::Present
            } else if unfinished.contains(&link::kind(&task.key)) {
                Whereabouts::PerhapsRenamed
            } else {
                Whereabouts::Deleted
            };
            let earlier = moved.as_ref().unwrap_or(task);
            let carry_over = CarryOver { earlier, commit: self.run.commit.as_deref() };
            let Some(task) = carry_over.task(self.status(whereabouts)) else { continue };
            if whereabouts == Whereabouts::PerhapsRenamed && has_lost_verdict(&task) {
                warnings.add(WarningKind::MayBeRenamed, [task.key.name.clone()]);
            }
            carried.push(task);
        }
        (carried, warnings)
    }

    fn status(&self, whereabouts: Whereabouts) -> Status {
        if !self.run.problems.is_empty() {
            return Status::Undecided(UndecidedReason::Unreadable);
        }
        match (whereabouts, self.policy.omissions) {
            (Whereabouts::Deleted, _) | (_, Omissions::Dropped) => {
                Status::Absent(AbsentReason::Removed)
            }
            (Whereabouts::Present, Omissions::Partial) => Status::LeftOut,
            _ => Status::Undecided(UndecidedReason::NotRun),
        }
    }

    /// The kinds of the tasks that have neither a link nor a verdict. With no finding or proof to
    /// tell by, such a task may be any deleted one of its kind.
    fn unfinished_newcomers(&self) -> FxHashSet<TaskKind<'_>> {
        let tasks = self.run.tasks.iter().zip(self.links);
        let unfinished = tasks.filter(|(task, link)| {
            link.is_none()
                && task.run.verdict == Verdict::Unknown
                && self.policy.marks.of_task(&task.key, Verdict::Unknown).is_none()
        });
        unfinished.map(|(task, _)| link::kind(&task.key)).collect()
    }
}
