//! Most of a run's time on many proofs goes into parsing sources that did not change. The scope of
//! a task in C follows from its files and its evidence alone, so the baseline's serves again.

use rustc_hash::FxHashMap;

use super::Evidence;
use crate::model::diff::Diff;
use crate::model::digest::Hasher;
use crate::model::scope::Scope;
use crate::source::Program;

/// The baseline's scopes, by what they were read from.
#[derive(Default)]
pub struct KnownScopes<'a>(FxHashMap<u64, &'a Scope>);

impl<'a> KnownScopes<'a> {
    pub fn of(baseline: Option<&'a Diff>) -> Self {
        let tasks = baseline.into_iter().flat_map(|baseline| &baseline.tasks);
        let scopes = tasks.filter_map(|task| task.scope.as_ref());
        Self(scopes.filter_map(|scope| Some((scope.read_from?, scope))).collect())
    }

    pub(super) fn get(&self, read_from: u64) -> Option<&'a Scope> {
        self.0.get(&read_from).copied()
    }
}

/// A digest of all that a scope follows from. That includes our version, since another release may
/// read the same files better.
pub(super) fn digest(program: &Program, evidence: &Evidence) -> Option<u64> {
    let Evidence { files, lines, build, premises, lists_checks, compiled, earlier: None } =
        evidence
    else {
        return None;
    };
    let mut hasher = Hasher::new(env!("CARGO_PKG_VERSION")).value((
        files,
        lines,
        build,
        premises,
        lists_checks,
        compiled,
    ));
    for file in program.files() {
        hasher = hasher.value((&file.path, file.role, file.digest()));
    }
    Some(hasher.finish())
}
