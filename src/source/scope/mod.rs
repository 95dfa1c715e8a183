//! Reads a task's scope from the sources: its functions as the verifier saw them, and all that
//! they use.

mod assembly;
mod c;
mod lowered;
mod reuse;
mod rust;

use std::collections::{BTreeMap, BTreeSet};
use std::ops::RangeInclusive;
use std::sync::Arc;

pub(super) use self::lowered::{Locals, Lowered, Mention, MentionedIn, too_deep, written};
pub use self::reuse::KnownScopes;
use super::{Body, SourceTree};
use crate::model::check::CheckClass;
use crate::model::code::{Definition, FunctionCode};
use crate::model::compiled::Compiled;
use crate::model::output::Premises;
use crate::model::scope::{Build, Contract, Reach, Scope, Setting};

/// What a task's outputs say of the sources.
#[derive(Clone, Default)]
pub struct Evidence {
    /// Files that belong to the task, although nothing may be said of their lines.
    pub files: BTreeSet<String>,
    /// What is known of each line, by its file in the sources and its number.
    pub lines: BTreeMap<String, BTreeMap<u32, LineEvidence>>,
    pub build: Build,
    pub premises: Premises,
    pub lists_checks: bool,
    pub compiled: Option<Arc<Compiled>>,
    /// The scope of an earlier version of the sources, if that one's program was recorded.
    pub earlier: Option<Scope>,
}

#[derive(Clone, Default, Hash)]
pub struct LineEvidence {
    pub checks: BTreeMap<CheckClass, u32>,
    pub reach: Reach,
    /// No execution gets to some or all of its code.
    pub has_missed_code: bool,
    /// The contract there is proved.
    pub proves_contract: bool,
    /// A trace may run through it.
    pub is_on_trace: bool,
}

/// What each language must give. `Id` stands for a function.
trait Reader {
    type Id: Copy + Ord;

    fn entries(&self) -> Vec<Self::Id>;

    /// The functions that have a part of a line.
    fn functions_on(&self, file: &str, line: u32) -> Vec<Self::Id>;

    /// Its statements, if lines can be told to belong to them.
    fn body(&self, function: Self::Id) -> Option<&Body>;

    fn code(&self, function: Self::Id) -> Arc<FunctionCode>;

    fn read(&self, function: Self::Id) -> Arc<Reading<Self::Id>>;

    /// The contract of a function that is called by `name`, if the task has any use for it.
    fn contract(
        &self,
        name: &str,
        function: Option<Self::Id>,
    ) -> Option<(Contract, Reading<Self::Id>)>;

    fn settings(&self) -> Vec<Setting>;

    /// The functions of the compiled program, each with the digest of its instructions.
    fn linked(&self) -> BTreeMap<Self::Id, Option<u64>> {
        BTreeMap::new()
    }

    /// Whether it is known not to run although a name may mean it, as when the build linked a
    /// namesake.
    fn is_left_out(&self, _function: Self::Id) -> bool {
        false
    }
}

/// A function or a contract, and what its names stand for.
#[derive(Clone)]
pub(super) struct Reading<Id> {
    pub lowered: Arc<Lowered>,
    pub uses: Vec<(Mention, Arc<Meaning<Id>>)>,
    /// The macros and constants that were expanded.
    pub expanded: Vec<Arc<Definition>>,
    /// A digest of code that may be compiled, and is not in the tree.
    pub undecided: u64,
}

/// What a name stands for, with all that this names in turn.
pub(super) struct Meaning<Id> {
    pub functions: Vec<Id>,
    /// Otherwise the functions are only candidates.
    pub is_certain: bool,
    pub definitions: Vec<Arc<Definition>>,
}

/// The scope that `evidence` is about, as far as the sources tell. Adds to `evidence.files` those
/// that it had to look for.
pub fn read(evidence: &mut Evidence, tree: &SourceTree, known: &KnownScopes<'_>) -> Scope {
    evidence.files.extend(evidence.lines.keys().cloned());
    evidence.files.retain(|path| tree.file(path).is_some());
    let is_rust =
        evidence.build.harness.is_some() || evidence.files.iter().any(|path| path.ends_with(".rs"));
    let mut scope = if is_rust {
        rust::read(evidence, tree)
    } else {
        let program = c::link::program(evidence, tree);
        let read_from = reuse::digest(&program, evidence);
        if let Some(scope) = read_from.and_then(|digest| known.get(digest)) {
            return scope.clone();
        }
        Scope { read_from, ..c::read(evidence, &program) }
    };
    let of_functions = scope.functions.iter().map(|function| &function.code.file);
    let places = scope.definitions.iter().filter_map(|used| used.definition.place.as_ref());
    let of_scope = of_functions.chain(places.map(|place| &place.file));
    let paths: BTreeSet<&String> =
        of_scope.chain(&evidence.files).chain(scope.files.iter().map(|file| &file.path)).collect();
    scope.files = paths.into_iter().filter_map(|path| Some(tree.file(path)?.code())).collect();
    scope.build = evidence.build.clone();
    scope.premises.add(&evidence.premises);
    scope
}

impl Evidence {
    /// What is known of a task without a run. `known` is the scope of its last verdict.
    pub fn of_task<'a>(
        task: &str,
        files: impl Iterator<Item = &'a String>,
        known: Option<&Scope>,
        tree: &SourceTree,
    ) -> Self {
        let mut evidence = Self { lists_checks: true, ..Self::default() };
        evidence.files.extend(tree.files_of_task(task).into_iter().chain(files.cloned()));
        if let Some(known) = known {
            evidence.files.extend(known.files.iter().map(|file| file.path.clone()));
            (evidence.build, evidence.premises) = (known.build.clone(), known.premises.clone());
            evidence.build.has_all_files = false;
            if evidence.build.program.take().is_some() {
                evidence.earlier = Some(known.clone());
            }
            evidence.lists_checks = known.classes.is_some();
        }
        if let Some((_, path)) = task.split_once("::")
            && tree.harnesses().has_task(task)
        {
            evidence.build.harness.get_or_insert_with(|| path.to_owned());
        }
        evidence
    }

    /// Whether the verifier's output has a check or a goal of coverage on any of these lines.
    fn attests(&self, file: &str, lines: RangeInclusive<u32>) -> bool {
        let known = self.lines.get(file).into_iter().flat_map(|known| known.range(lines.clone()));
        known.into_iter().any(|(_, line)| !line.checks.is_empty() || line.reach != Reach::Unknown)
    }
}

impl<Id> Default for Meaning<Id> {
    fn default() -> Self {
        Self { functions: Vec::new(), is_certain: true, definitions: Vec::new() }
    }
}
