//! Which variable of the new text each variable of the old one is.

use std::hash::Hash;

use rustc_hash::{FxHashMap, FxHashSet};

use super::steps::{Local, Start, StepKind, Unfolded, changed_variable};
use crate::model::expression::Expression;

#[derive(Clone, Copy)]
pub struct Identity {
    /// A variable and its partner in the other version have the same id.
    pub id: u64,
    /// Its index in the other version.
    pub partner: Option<usize>,
    /// Either version assigns to it, or takes its address.
    pub is_mutable: bool,
    pub is_read: bool,
}

/// Gives an identity to each local variable of each version.
pub fn identities(versions: [&Unfolded<'_>; 2]) -> [Vec<Identity>; 2] {
    let mut partners = versions.map(|version| vec![None; version.locals.len()]);
    let is_value = |local: &Local<'_>| matches!(local.start, Start::Value(_));
    pair_by(versions, &mut partners, |local| (local.function, local.name), false);
    pair_by(versions, &mut partners, |local| local.name, false);
    pair_by(versions, &mut partners, |local| (local.type_.digest(), is_value(local)), true);
    pair_by(versions, &mut partners, |local| local.start == Start::Free, true);
    let uses = versions.map(uses);
    [0, 1].map(|side| {
        let identity = |(local, partner): (usize, &Option<usize>)| Identity {
            id: match (side, partner) {
                (0, _) => local,
                (_, Some(old)) => *old,
                (_, None) => versions[0].locals.len() + local,
            } as u64,
            partner: *partner,
            is_mutable: uses[side].changed.contains(&local)
                || partner.is_some_and(|other| uses[1 - side].changed.contains(&other)),
            is_read: uses[side].read.contains(&local),
        };
        partners[side].iter().enumerate().map(identity).collect()
    })
}

/// Pairs the variables that are left and have the same key, in their order.
fn pair_by<'a, K: Eq + Hash>(
    versions: [&Unfolded<'a>; 2],
    partners: &mut [Vec<Option<usize>>; 2],
    key: impl Fn(&Local<'a>) -> K,
    needs_as_many: bool,
) {
    let mut groups: FxHashMap<K, [Vec<usize>; 2]> = FxHashMap::default();
    for (side, version) in versions.into_iter().enumerate() {
        for (index, local) in
            version.locals.iter().enumerate().filter(|(index, _)| partners[side][*index].is_none())
        {
            groups.entry(key(local)).or_default()[side].push(index);
        }
    }
    for [old, new] in
        groups.into_values().filter(|[old, new]| !needs_as_many || old.len() == new.len())
    {
        for (old, new) in old.into_iter().zip(new) {
            (partners[0][old], partners[1][new]) = (Some(new), Some(old));
        }
    }
}

#[derive(Default)]
struct Uses {
    changed: FxHashSet<usize>,
    read: FxHashSet<usize>,
}

fn uses(version: &Unfolded<'_>) -> Uses {
    let steps = version
        .steps
        .iter()
        .filter(|step| step.kind != StepKind::Declaration)
        .map(|step| &step.expression);
    let guards = version.guards.iter().map(|guard| &guard.condition);
    let mut uses = Uses::default();
    for part in steps
        .chain(guards)
        .chain(version.locals.iter().filter_map(Local::value))
        .flat_map(Expression::parts)
    {
        uses.changed.extend(changed_variable(part));
        if let Expression::Variable(local) = part {
            uses.read.insert(*local);
        }
    }
    uses
}
