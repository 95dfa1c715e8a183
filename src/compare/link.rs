//! Which task of the baseline each task of this run is.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;

use rustc_hash::FxHashMap;

use super::checkout::Checkout;
use super::proofs::deleted;
use super::relation::Matcher;
use super::task_view::TaskView;
use crate::model::description::Description;
use crate::model::names::Names;
use crate::model::paths;
use crate::model::property::Property;
use crate::model::task::TaskKey;
use crate::store::v1::fingerprint;

/// A task's property and variant.
pub type TaskKind<'a> = (&'a Property, &'a str);

#[derive(Clone, Copy)]
pub struct Link {
    pub earlier: usize,
    /// It has another name now, so its being the same task is a guess.
    pub has_moved: bool,
}

struct Linker<'a> {
    earlier: &'a [TaskView<'a>],
    current: &'a [TaskView<'a>],
    links: Vec<Option<Link>>,
    is_taken: Vec<bool>,
}

/// A link for each of the `current` tasks that has one.
pub fn tasks(
    earlier: &[TaskView],
    current: &[TaskView],
    names: &BTreeMap<String, Names>,
    checkout: Checkout<'_>,
) -> Vec<Option<Link>> {
    let mut linker = Linker {
        earlier,
        current,
        links: vec![None; current.len()],
        is_taken: vec![false; earlier.len()],
    };
    linker.by(|task| Some(&task.key), |old, new| old.key == new.key);
    // A verifier that changes its witness format may state its specification, or stop to.
    linker.by(|task| Some((&task.key.name, &task.key.variant)), is_same_check);
    // A variant has its configuration in its name only while the task has several.
    linker.by(
        |task| {
            Some((
                &task.key.name,
                &task.key.property,
                &task.verifier?.name,
                &task.verifier?.options,
            ))
        },
        |old, new| {
            old.key.variant.starts_with(&new.key.variant)
                || new.key.variant.starts_with(&old.key.variant)
        },
    );
    // A task is named after its folder if its witnesses name no program, or none that tells.
    let is_named_by_folder = |task: &TaskView| task.folder == Some(task.key.short_name());
    let without_c = |task: &TaskView| task.key.name.trim_end_matches(".c").to_owned();
    let before_folders = linker.links.clone();
    linker.by(
        |task| Some((task.folder?, &task.key.variant)),
        |old, new| {
            is_same_check(old, new)
                && (is_named_by_folder(old) != is_named_by_folder(new)
                    || without_c(old) == without_c(new))
        },
    );
    for (link, _) in
        linker.links.iter_mut().zip(before_folders).filter(|(_, before)| before.is_none())
    {
        link.iter_mut().for_each(|link| link.has_moved = false);
    }

    let has_moved =
        |old: &TaskView, new: &TaskView| is_same_check(old, new) && checkout.has_lost(old);
    let by_file_name = |old: &TaskView, new: &TaskView| {
        has_moved(old, new) || !(old.in_sources && new.in_sources) && is_other_checkout(old, new)
    };
    linker.by(|task| Some((paths::file_name(&task.key.name), kind(task.key))), by_file_name);
    linker
        .by(|task| Some((&task.inputs, kind(task.key))).filter(|key| !key.0.is_empty()), has_moved);
    linker.by(
        |task| Some((fingerprint::of_routes(task.findings.first()?), kind(task.key))),
        has_moved,
    );
    linker.by_known_bug(names, checkout);
    linker.by(|task| Some((task.key.name.rsplit_once("::")?.1, kind(task.key))), has_moved);
    // A harness with another name is still the proof of the functions that it calls.
    let subjects = |task: &TaskView| {
        let names: BTreeSet<String> = deleted::subjects(task.scope?)
            .iter()
            .map(|function| function.code.name.clone())
            .collect();
        Some(names).filter(|names| !names.is_empty())
    };
    linker.by(|task| Some((subjects(task)?, kind(task.key))), has_moved);
    linker.links
}

pub fn kind(task: &TaskKey) -> TaskKind<'_> {
    (&task.property, &task.variant)
}

fn is_same_check(old: &TaskView, new: &TaskView) -> bool {
    old.key.variant == new.key.variant && old.key.property.agrees_with(&new.key.property)
}

/// Without sources, a name keeps the folder that the verifier ran in.
fn is_other_checkout(old: &TaskView, new: &TaskView) -> bool {
    let (old, new) = (&old.key.name, &new.key.name);
    paths::is_absolute(old) || paths::ends_with(old, new) || paths::ends_with(new, old)
}

impl<'a> Linker<'a> {
    fn unlinked(&self) -> (Vec<usize>, Vec<usize>) {
        let earlier = (0..self.earlier.len()).filter(|old| !self.is_taken[*old]).collect();
        (earlier, (0..self.current.len()).filter(|new| self.links[*new].is_none()).collect())
    }

    /// Links tasks that are alone with their key on both sides.
    fn by<K: Eq + Hash>(
        &mut self,
        key: impl Fn(&'a TaskView<'a>) -> Option<K>,
        is_allowed: impl Fn(&TaskView, &TaskView) -> bool,
    ) {
        let (earlier, current) = self.unlinked();
        if earlier.is_empty() {
            return;
        }
        let mut groups: FxHashMap<K, (Vec<usize>, Vec<usize>)> = FxHashMap::default();
        for (key, index) in
            earlier.into_iter().filter_map(|index| Some((key(&self.earlier[index])?, index)))
        {
            groups.entry(key).or_default().0.push(index);
        }
        for (key, index) in
            current.into_iter().filter_map(|index| Some((key(&self.current[index])?, index)))
        {
            groups.entry(key).or_default().1.push(index);
        }
        for group in groups.values() {
            if let (&[old], &[new]) = (&group.0[..], &group.1[..])
                && is_allowed(&self.earlier[old], &self.current[new])
            {
                self.link(old, new);
            }
        }
    }

    /// Links a task that moved and changed as well, by a bug that it still has.
    fn by_known_bug(&mut self, names: &BTreeMap<String, Names>, checkout: Checkout<'_>) {
        let has_site = |task: &TaskView| task.findings.iter().any(|bug| bug.site().is_some());
        let (mut earlier, mut current) = self.unlinked();
        earlier
            .retain(|old| has_site(&self.earlier[*old]) && checkout.has_lost(&self.earlier[*old]));
        current.retain(|new| has_site(&self.current[*new]));
        let mut fitting = Vec::new();
        for index in current {
            let new = &self.current[index];
            let names = new.sources.iter().filter_map(|file| names.get(file)).collect();
            let matcher = Matcher { names, ..Matcher::default() };
            let shares_bug = |old: &TaskView| {
                let is_known = |finding: &&Description| {
                    old.findings.iter().any(|known| matcher.relate(known, finding).is_some())
                };
                is_same_check(old, new) && new.findings.iter().any(is_known)
            };
            let fits = earlier.iter().filter(|old| shares_bug(&self.earlier[**old]));
            fitting.extend(fits.map(|old| (*old, index)));
        }
        for (old, new) in super::unique::unique_on_both_sides(&fitting) {
            self.link(old, new);
        }
    }

    fn link(&mut self, old: usize, new: usize) {
        let has_moved = {
            let (old, new) = (&self.earlier[old], &self.current[new]);
            let lost_its_folder = !new.in_sources && paths::ends_with(&old.key.name, &new.key.name);
            old.in_sources && old.key.name != new.key.name && !lost_its_folder
        };
        self.links[new] = Some(Link { earlier: old, has_moved });
        self.is_taken[old] = true;
    }
}
