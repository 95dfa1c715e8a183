//! Changes of proofs, grouped so that an edit which many proofs share is said once.

use std::collections::BTreeMap;

use crate::model::diff::TaskChange;
use crate::model::scope_change::{Direction, ScopeChange};

/// Changes that each of these proofs has.
pub struct SharedChanges<'a> {
    pub tasks: Vec<&'a TaskChange>,
    pub changes: Vec<&'a ScopeChange>,
}

/// Each change is in one group. The groups of the most proofs come first.
pub fn group<'a>(tasks: &[&'a TaskChange], direction: Direction) -> Vec<SharedChanges<'a>> {
    let mut sharers: BTreeMap<&ScopeChange, Vec<usize>> = BTreeMap::new();
    for (index, task) in tasks.iter().enumerate() {
        task.proof_changes(direction)
            .for_each(|change| sharers.entry(change).or_default().push(index));
    }
    let mut groups: BTreeMap<Vec<usize>, Vec<&ScopeChange>> = BTreeMap::new();
    sharers
        .into_iter()
        .for_each(|(change, indices)| groups.entry(indices).or_default().push(change));
    let shared = |(indices, changes): (Vec<usize>, _)| SharedChanges {
        tasks: indices.into_iter().map(|index| tasks[index]).collect(),
        changes,
    };
    let mut groups: Vec<SharedChanges<'a>> = groups.into_iter().map(shared).collect();
    groups.sort_by_key(|group| std::cmp::Reverse(group.tasks.len()));
    groups
}
