//! Finds the finding of a mark in any version of the sources: the mark serves as a tiny baseline.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;

use super::{FindingIndex, Reach, shows_every_bug};
use crate::compare::checkout::Checkout;
use crate::compare::link::TaskView;
use crate::compare::relation::Matcher;
use crate::compare::same_check::AddedCalls;
use crate::compare::{link, matching};
use crate::model::description::Description;
use crate::model::diff::Diff;
use crate::model::diff::FindingChange;
use crate::model::diff::TaskChange;
use crate::model::mark::{Mark, MarkScope};
use crate::model::mark_target::MarkTarget;
use crate::model::names::NameSet;
use crate::model::state::State;
use crate::model::task::TaskKey;

/// Keeps a mark small. Among more lookalikes than this, a match is ambiguous anyway.
const MAX_LOOKALIKES: usize = 8;
const SEARCH_RADIUS: usize = 200;
/// Beyond this many tasks or names, only a baseline carries a mark through a move or a rename.
const MAX_NAMES: usize = 300;

pub fn target(diff: &Diff, task: &TaskChange, finding: &FindingChange) -> MarkTarget {
    let own = &finding.description;
    let index = task.findings.iter().position(|it| it.id == finding.id).unwrap_or(0);
    let is_lookalike = |(at, other): &(usize, &FindingChange)| {
        *at != index && !other.state.is_absent() && could_be_renamed(own, &other.description)
    };
    let nearby = task.findings.iter().enumerate().skip(index.saturating_sub(SEARCH_RADIUS));
    let mut lookalikes: Vec<_> = nearby.take(2 * SEARCH_RADIUS).filter(is_lookalike).collect();
    lookalikes.sort_by_key(|it| it.0.abs_diff(index));
    lookalikes.truncate(MAX_LOOKALIKES);
    lookalikes.sort_by_key(|it| it.0);
    let is_sibling = |it: &&TaskChange| {
        it.key.name != task.key.name && it.key.property.agrees_with(&task.key.property)
    };
    let other_tasks = diff.tasks.iter().filter(is_sibling).map(|it| it.key.name.as_str());
    let declared = NameSet::union(diff.names_of(task).into_iter().map(|names| &names.declared));
    let if_few = |names: NameSet| Some(names).filter(|names| names.count() <= MAX_NAMES);
    MarkTarget {
        task: task.key.clone(),
        in_sources: task.in_sources,
        inputs: task.inputs.clone(),
        criteria: diff.criteria.of(&task.key.property).clone(),
        property: finding.property.clone(),
        description: own.clone(),
        rank: lookalikes.iter().filter(|it| it.0 < index).count(),
        lookalikes: lookalikes.iter().map(|it| it.1.description.clone()).collect(),
        other_tasks: if_few(other_tasks.collect()),
        declared: if_few(declared),
    }
}

/// For two subjects that were given one id, in runs that may not have known of each other.
pub fn is_same_target(old: &MarkTarget, new: &MarkTarget) -> bool {
    old.task == new.task && could_be_renamed(&old.description, &new.description)
}

fn could_be_renamed(old: &Description, new: &Description) -> bool {
    Matcher { forgives_names: true, ..Matcher::default() }.relate(old, new).is_some()
}

pub struct Follower<'a> {
    diff: &'a Diff,
    checkout: Checkout<'a>,
    /// The task of this run that each marked task is.
    tasks: BTreeMap<TaskKey, usize>,
    /// The baseline's findings hand their marks on, which outlasts any number of edits.
    inherited: FxHashMap<&'a str, FindingIndex>,
}

impl<'a> Follower<'a> {
    pub fn new(marks: &[Mark], diff: &'a Diff, tasks: &[TaskView], checkout: Checkout<'a>) -> Self {
        let mut marked: BTreeMap<&TaskKey, TaskView> = BTreeMap::new();
        for mark in marks {
            if let MarkScope::Finding(target) = &mark.scope {
                let task = marked.entry(&target.task).or_insert_with(|| task_of(target));
                task.findings.push(&target.description);
            }
        }
        let marked: Vec<TaskView> = marked.into_values().collect();
        let links = link::tasks(&marked, tasks, &diff.names, checkout).into_iter().enumerate();
        let tasks = links.filter_map(|(index, it)| Some((marked[it?.earlier].key.clone(), index)));
        let mut inherited = FxHashMap::default();
        for (task_index, task) in diff.tasks.iter().enumerate() {
            for (index, finding) in task.findings.iter().enumerate() {
                inherited.extend(finding.mark.as_ref().map(|it| (&*it.name, (task_index, index))));
            }
        }
        Self { diff, checkout, tasks: tasks.collect(), inherited }
    }

    pub fn reach(&self, name: &str, target: &MarkTarget) -> Reach {
        let could_be_it = |index: &usize| {
            let name = &self.diff.tasks[*index].key.name;
            *name == target.task.name
                || target.other_tasks.as_ref().is_some_and(|others| !others.contains(name))
        };
        let index = self.tasks.get(&target.task).copied().filter(could_be_it);
        let matched =
            || index.and_then(|index| Some((index, self.find(target, &self.diff.tasks[index])?)));
        let is_open = |it: &FindingIndex| !self.diff.tasks[it.0].findings[it.1].state.is_absent();
        let inherited = self.inherited.get(name).copied();
        Reach {
            findings: inherited
                .filter(is_open)
                .or_else(matched)
                .or(inherited)
                .into_iter()
                .collect(),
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
        verifier: None,
    }
}
