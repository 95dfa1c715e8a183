//! Which function of this run each function of the baseline's scope is.

use std::collections::BTreeMap;
use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::alignment::Alignment;
use crate::compare::matching::unique_on_both_sides;
use crate::model::code::{FunctionCode, Role};
use crate::model::scope::{FunctionScope, Scope};
use crate::source::SourceTree;

/// Beyond this many pairs, functions that were both renamed and edited are not looked for.
const MAX_PAIRS: usize = 10_000;

pub struct FunctionPair<'a> {
    pub old: &'a FunctionScope,
    pub new: Successor<'a>,
    /// The function is still in its file, and proof code of the same name has taken its place.
    pub is_stubbed: bool,
    pub alignment: Alignment,
}

pub enum Successor<'a> {
    InScope(&'a FunctionScope),
    /// It is in the sources, but no longer in this task.
    OutOfScope(Arc<FunctionCode>),
    Gone,
}

impl FunctionPair<'_> {
    /// The function as it is now.
    pub fn code(&self) -> Option<&FunctionCode> {
        self.new.code()
    }

    pub fn has_changed(&self) -> bool {
        self.code().is_none_or(|code| code.digest != self.old.code.digest)
    }
}

impl Successor<'_> {
    fn code(&self) -> Option<&FunctionCode> {
        match self {
            Self::InScope(function) => Some(&function.code),
            Self::OutOfScope(code) => Some(code),
            Self::Gone => None,
        }
    }
}

pub fn pair<'a>(old: &'a Scope, new: &'a Scope, tree: &SourceTree) -> Vec<FunctionPair<'a>> {
    let in_tree = |code: &FunctionCode| tree.file(&code.file)?.function_code(&code.name);
    let mut free: BTreeMap<(&str, &str), Vec<&FunctionScope>> = BTreeMap::new();
    for function in new.functions.iter().rev() {
        free.entry((&function.code.name, &function.code.file)).or_default().push(function);
    }
    let in_same_file =
        |it: &'a FunctionScope| free.get_mut(&(&*it.code.name, &*it.code.file))?.pop();
    let mut found: Vec<Option<&FunctionScope>> = old.functions.iter().map(in_same_file).collect();
    let mut by_name: FxHashMap<&str, Vec<&FunctionScope>> = FxHashMap::default();
    for function in free.into_values().flatten() {
        by_name.entry(&function.code.name).or_default().push(function);
    }
    for (function, found) in old.functions.iter().zip(&mut found) {
        *found = found.or_else(|| by_name.get_mut(&*function.code.name)?.pop());
    }
    let is_lost =
        |index: &usize| found[*index].is_none() && in_tree(&old.functions[*index].code).is_none();
    let lost: Vec<usize> = (0..found.len()).filter(is_lost).collect();
    let fresh: Vec<&FunctionScope> = by_name.into_values().flatten().collect();
    for (index, renamed) in renamed(old, &lost, &fresh) {
        found[index] = Some(renamed);
    }
    let pair = |(old, found): (&'a FunctionScope, Option<&'a FunctionScope>)| {
        let replaces =
            |new: &FunctionScope| new.code.role > old.code.role && new.code.file != old.code.file;
        let is_stubbed = found.is_some_and(replaces) && in_tree(&old.code).is_some();
        let new = match found {
            Some(function) => Successor::InScope(function),
            None => in_tree(&old.code).map_or(Successor::Gone, Successor::OutOfScope),
        };
        let statements = new.code().map_or(&[][..], |code| &code.statements);
        FunctionPair {
            alignment: Alignment::new(&old.code.statements, statements),
            old,
            new,
            is_stubbed,
        }
    };
    old.functions.iter().zip(found).map(pair).collect()
}

/// Pairs the `lost` functions of `old` with `fresh` ones, by ever weaker likeness.
fn renamed<'a>(
    old: &Scope,
    lost: &[usize],
    fresh: &[&'a FunctionScope],
) -> Vec<(usize, &'a FunctionScope)> {
    let tests: [fn(&FunctionCode, &FunctionCode) -> bool; 4] = [
        |a, b| a.name.ends_with(&b.name) || b.name.ends_with(&a.name),
        |a, b| skeletons(a).eq(skeletons(b)),
        share_most_statements,
        |a, b| a.role == Role::Proof && b.role == Role::Proof,
    ];
    let mut candidates: Vec<(usize, usize)> = Vec::new();
    if lost.len() * fresh.len() <= MAX_PAIRS {
        candidates.extend(lost.iter().flat_map(|from| (0..fresh.len()).map(|to| (*from, to))));
    }
    let mut pairs = Vec::new();
    for is_alike in tests {
        let fits =
            |(from, to): &(usize, usize)| is_alike(&old.functions[*from].code, &fresh[*to].code);
        let fitting: Vec<_> = candidates.iter().copied().filter(fits).collect();
        for (from, to) in unique_on_both_sides(&fitting) {
            candidates.retain(|other| other.0 != from && other.1 != to);
            pairs.push((from, fresh[to]));
        }
    }
    pairs
}

fn skeletons(code: &FunctionCode) -> impl Iterator<Item = u32> {
    code.inner_statements().map(|index| code.statements[index].skeleton)
}

fn share_most_statements(a: &FunctionCode, b: &FunctionCode) -> bool {
    let (a, b): (FxHashSet<u32>, FxHashSet<u32>) = (skeletons(a).collect(), skeletons(b).collect());
    let shared = a.intersection(&b).count();
    shared > 1 && 2 * shared > a.len().max(b.len())
}
