//! Finds the finding of a version 1 mark in any version of the sources: the mark serves as a tiny
//! baseline.

use std::collections::BTreeMap;

use super::{FindingIndex, Reach, shows_every_bug};
use crate::compare::checkout::Checkout;
use crate::compare::link::TaskView;
use crate::compare::relation::Matcher;
use crate::compare::same_check::AddedCalls;
use crate::compare::{link, matching};
use crate::model::description::Description;
use crate::model::diff::Diff;
use crate::model::diff::TaskChange;
use crate::model::mark::{Mark, MarkScope};
use crate::model::mark_target::MarkTarget;
use crate::model::state::State;
use crate::model::task::TaskKey;

/// For two targets that were given one id, in runs that may not have known of each other.
pub fn is_same_target(old: &MarkTarget, new: &MarkTarget) -> bool {
    let matcher = Matcher { forgives_names: true, ..Matcher::default() };
    old.task == new.task && matcher.relate(&old.description, &new.description).is_some()
}

pub struct Follower<'a> {
    diff: &'a Diff,
    checkout: Checkout<'a>,
    /// The task of this run that each marked task is.
    tasks: BTreeMap<TaskKey, usize>,
}

impl<'a> Follower<'a> {
    pub fn new(marks: &[Mark], diff: &'a Diff, tasks: &[TaskView], checkout: Checkout<'a>) -> Self {
        let mut marked: BTreeMap<&TaskKey, TaskView> = BTreeMap::new();
        for mark in marks {
            if let MarkScope::Described(target) = &mark.scope {
                let task = marked.entry(&target.task).or_insert_with(|| task_of(target));
                task.findings.push(&target.description);
            }
        }
        let marked: Vec<TaskView> = marked.into_values().collect();
        let links = link::tasks(&marked, tasks, &diff.names, checkout).into_iter().enumerate();
        let tasks = links.filter_map(|(index, it)| Some((marked[it?.earlier].key.clone(), index)));
        Self { diff, checkout, tasks: tasks.collect() }
    }

    /// `heir` is the finding that got the mark from the baseline.
    pub fn reach(&self, target: &MarkTarget, heir: Option<FindingIndex>) -> Reach {
        let could_be_it = |index: &usize| {
            let name = &self.diff.tasks[*index].key.name;
            *name == target.task.name
                || target.other_tasks.as_ref().is_some_and(|others| !others.contains(name))
        };
        let index = self.tasks.get(&target.task).copied().filter(could_be_it);
        let matched =
            || index.and_then(|index| Some((index, self.find(target, &self.diff.tasks[index])?)));
        let is_open = |it: &FindingIndex| !self.diff.tasks[it.0].findings[it.1].state.is_absent();
        Reach {
            findings: heir.filter(is_open).or_else(matched).or(heir).into_iter().collect(),
            tasks: Vec::new(),
            is_conclusive: match index {
                Some(index) => shows_every_bug(&self.diff.tasks[index], self.diff, self.checkout),
                None => self.checkout.has_lost(&task_of(target)),
            },
        }
    }

    fn find(&self, target: &MarkTarget, task: &TaskChange) -> Option<usize> {
        let criteria = self.diff.criteria.of(&task.key.property);
        let criteria = Some(criteria).filter(|it| **it == target.criteria);
        // Another path to a known check is the solver's choice, unless the finding is new for it.
        let has_news =
            task.previous.is_some() && task.findings.iter().any(|it| it.state == State::New);
        let matcher = Matcher {
            added_calls: if has_news { AddedCalls::AnyOther } else { AddedCalls::Unknown },
            names: target.declared.iter().flat_map(|_| self.diff.names_of(task)).collect(),
            declared_before: target.declared.iter().collect(),
            forgives_names: false,
            criteria,
        };
        let mut old: Vec<&Description> = target.lookalikes.iter().collect();
        let rank = target.rank.min(old.len());
        old.insert(rank, &target.description);
        let is_candidate =
            |new: &Description| old.iter().any(|old| matcher.relate(old, new).is_some());
        let descriptions = task.findings.iter().map(|it| &it.description).enumerate();
        let (indices, new): (Vec<usize>, Vec<&Description>) =
            descriptions.filter(|it| is_candidate(it.1)).unzip();
        let matches = matching::pair(&matcher, &old, &new);
        Some(indices[matches.iter().position(|it| it.is_some_and(|it| it.old == rank))?])
    }
}

fn task_of(target: &MarkTarget) -> TaskView<'_> {
    let MarkTarget { task: key, inputs, .. } = target;
    TaskView {
        key,
        in_sources: target.in_sources,
        inputs,
        sources: &[],
        findings: Vec::new(),
        folder: None,
        scope: None,
        verifier: None,
    }
}
