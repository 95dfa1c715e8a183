//! Which new function each function that left its place has become.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hash;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::{FunctionKey, key};
use crate::compare::unique::unique_on_both_sides;
use crate::model::code::FunctionCode;

/// A statement that more functions than this have, such as `return 0`, tells none of them apart.
const MAX_SHARERS: usize = 16;

type Function<'a> = &'a Arc<FunctionCode>;

struct Pairing<'a> {
    lost: BTreeMap<FunctionKey<'a>, Function<'a>>,
    fresh: BTreeMap<FunctionKey<'a>, Function<'a>>,
    pairs: FxHashMap<FunctionKey<'a>, Function<'a>>,
}

/// Pairs `lost` and `fresh` functions by name and body, then by name alone, then by body alone. If
/// two functions fit equally well, neither is paired.
pub fn find<'a>(
    lost: &[Function<'a>],
    fresh: &[Function<'a>],
) -> FxHashMap<FunctionKey<'a>, Function<'a>> {
    let by_key = |all: &[Function<'a>]| all.iter().map(|code| (key(code), *code)).collect();
    let mut pairing =
        Pairing { lost: by_key(lost), fresh: by_key(fresh), pairs: FxHashMap::default() };
    let name = |code: &'a FunctionCode| Some(code.name.as_str());
    let without_prefix = |code: &'a FunctionCode| Some(code.name.split_once('_')?.1);
    let named_body = |code: &'a FunctionCode| Some((&code.name, skeletons(code)));
    let body = |code: &'a FunctionCode| {
        Some((code.role, skeletons(code))).filter(|(_, all)| !all.is_empty())
    };
    pairing.by(named_body, named_body);
    pairing.by(name, name);
    pairing.by(name, without_prefix);
    pairing.by(without_prefix, name);
    pairing.by(body, body);
    pairing.by_shared_statements();
    pairing.pairs
}

fn skeletons(code: &FunctionCode) -> Vec<u32> {
    code.inner_statements().map(|index| code.statements[index].skeleton).collect()
}

impl<'a> Pairing<'a> {
    fn by<K: Eq + Hash>(
        &mut self,
        of_lost: impl Fn(&'a FunctionCode) -> Option<K>,
        of_fresh: impl Fn(&'a FunctionCode) -> Option<K>,
    ) {
        let mut groups: FxHashMap<K, (Vec<Function<'a>>, Vec<Function<'a>>)> = FxHashMap::default();
        for (likeness, code) in self.lost.values().filter_map(|code| Some((of_lost(code)?, *code)))
        {
            groups.entry(likeness).or_default().0.push(code);
        }
        for (likeness, code) in
            self.fresh.values().filter_map(|code| Some((of_fresh(code)?, *code)))
        {
            groups.entry(likeness).or_default().1.push(code);
        }
        for (lost, fresh) in groups.into_values() {
            if let ([old], [new]) = (&lost[..], &fresh[..]) {
                self.link(old, new);
            }
        }
    }

    /// Pairs those that share more than one statement, and more than half of all.
    fn by_shared_statements(&mut self) {
        let kinds = |code: &FunctionCode| skeletons(code).into_iter().collect::<FxHashSet<u32>>();
        let lost: Vec<Function<'a>> = self.lost.values().copied().collect();
        let fresh: Vec<(Function<'a>, FxHashSet<u32>)> =
            self.fresh.values().map(|code| (*code, kinds(code))).collect();
        let mut sharers: FxHashMap<u32, Vec<usize>> = FxHashMap::default();
        for (index, (_, own)) in fresh.iter().enumerate() {
            own.iter().for_each(|skeleton| sharers.entry(*skeleton).or_default().push(index));
        }
        sharers.retain(|_, all| all.len() <= MAX_SHARERS);
        let mut fitting = Vec::new();
        for (from, old) in lost.iter().map(|code| kinds(code)).enumerate() {
            let candidates: BTreeSet<usize> =
                old.iter().filter_map(|kind| sharers.get(kind)).flatten().copied().collect();
            let is_alike = |to: &usize| {
                let shared = old.intersection(&fresh[*to].1).count();
                shared > 1 && 2 * shared > old.len().max(fresh[*to].1.len())
            };
            fitting.extend(candidates.into_iter().filter(is_alike).map(|to| (from, to)));
        }
        for (from, to) in unique_on_both_sides(&fitting) {
            self.link(lost[from], fresh[to].0);
        }
    }

    fn link(&mut self, old: Function<'a>, new: Function<'a>) {
        self.lost.remove(&key(old));
        self.fresh.remove(&key(new));
        self.pairs.insert(key(old), new);
    }
}
