//! What became of each function and statement of the baseline: worked out once for a run, and
//! asked by findings, scopes and causes alike.

mod alignment;
mod renames;

use std::sync::Arc;

use rustc_hash::{FxHashMap, FxHashSet};

pub use self::alignment::{Alignment, Fate};
use crate::model::code::FunctionCode;
use crate::model::scope::Scope;
use crate::source::SourceTree;

#[derive(Default)]
pub struct CodeChange {
    /// The key is the address of the baseline's function, which all its tasks share.
    successors: FxHashMap<usize, Successor>,
}

/// What a function of the baseline is in today's sources, whether a task has it or not.
pub struct Successor {
    pub code: Arc<FunctionCode>,
    pub alignment: Alignment,
}

/// A function's file, name and qualifier.
pub type FunctionKey<'a> = (&'a str, &'a str, &'a str);

pub fn key(code: &FunctionCode) -> FunctionKey<'_> {
    (&code.file, &code.name, &code.qualifier)
}

impl CodeChange {
    pub fn new<'a>(
        old: impl Iterator<Item = &'a Scope>,
        new: impl Iterator<Item = &'a Scope>,
        tree: &SourceTree,
    ) -> Self {
        let (old, new) = (distinct(old), distinct(new));
        let known: FxHashSet<FunctionKey<'_>> = old.iter().map(|code| key(code)).collect();
        let mut in_run: FxHashMap<FunctionKey<'_>, Vec<Arc<FunctionCode>>> = FxHashMap::default();
        for code in &new {
            in_run.entry(key(code)).or_default().push(Arc::clone(code));
        }
        let (mut change, mut lost) = (Self::default(), Vec::new());
        for code in old {
            let same = in_run.get(&key(code)).and_then(|all| most_alike(code, all));
            let in_file = || {
                let mut namesakes = tree.functions_named(&code.file, &code.name);
                namesakes.retain(|other| key(other) == key(code) || !known.contains(&key(other)));
                most_alike(code, &namesakes)
            };
            match same.filter(|same| same.role == code.role).or_else(in_file) {
                Some(successor) => change.link(code, successor),
                None => lost.push(code),
            }
        }
        let taken: FxHashSet<_> =
            change.successors.values().map(|found| key(&found.code)).collect();
        let fresh: Vec<_> =
            new.iter().copied().filter(|code| !taken.contains(&key(code))).collect();
        let renamed = renames::find(&lost, &fresh);
        for code in lost {
            let moved = || {
                let file = code.file.ends_with(".c").then(|| tree.file_defining(&code.name))??;
                let is_same_kind = |other: &Arc<FunctionCode>| {
                    other.role == code.role && !known.contains(&key(other))
                };
                most_alike(code, &tree.functions_named(file, &code.name)).filter(is_same_kind)
            };
            if let Some(successor) =
                renamed.get(&key(code)).map(|new| Arc::clone(new)).or_else(moved)
            {
                change.link(code, successor);
            }
        }
        change
    }

    /// `None` if the function is gone from the sources.
    pub fn successor(&self, old: &Arc<FunctionCode>) -> Option<&Successor> {
        self.successors.get(&address(old))
    }

    fn link(&mut self, old: &Arc<FunctionCode>, code: Arc<FunctionCode>) {
        let alignment = Alignment::new(&old.statements, &code.statements);
        self.successors.insert(address(old), Successor { code, alignment });
    }
}

fn address(code: &Arc<FunctionCode>) -> usize {
    Arc::as_ptr(code).addr()
}

fn distinct<'a>(scopes: impl Iterator<Item = &'a Scope>) -> Vec<&'a Arc<FunctionCode>> {
    let mut seen = FxHashSet::default();
    let all = scopes.flat_map(|scope| &scope.functions).map(|function| &function.code);
    all.filter(|code| seen.insert(address(code))).collect()
}

/// A file may define a name once in each module, or in each arm of an `#if`.
fn most_alike(old: &FunctionCode, namesakes: &[Arc<FunctionCode>]) -> Option<Arc<FunctionCode>> {
    if let [only] = namesakes {
        return Some(only.clone());
    }
    let texts: FxHashSet<u32> = old.statements.iter().map(|statement| statement.text).collect();
    let likeness = |new: &&Arc<FunctionCode>| {
        let shared = new.statements.iter().filter(|statement| texts.contains(&statement.text));
        let distance = std::cmp::Reverse(new.line().abs_diff(old.line()));
        (new.qualifier == old.qualifier, new.role == old.role, shared.count(), distance)
    };
    namesakes.iter().max_by_key(likeness).cloned()
}
