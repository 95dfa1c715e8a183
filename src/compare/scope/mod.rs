//! A task's scope against the baseline's: what the change touched, and what the proof lost.

mod alignment;
pub mod causes;
mod conditions;
mod evidence;
mod functions;
mod losses;
mod strictness;

use std::collections::BTreeSet;

use self::functions::{FunctionPair, Successor};
use crate::model::code::{FileCode, Role};
use crate::model::diff::TaskChange;
use crate::model::options::OptionChanges;
use crate::model::scope::{Scope, ScopeChange, ScopeChangeKind as Kind};
use crate::source::SourceTree;

pub struct ScopeDiff<'a> {
    old: &'a Scope,
    new: &'a Scope,
    tree: &'a SourceTree,
    /// Code with a greater role is proof code.
    subject: Role,
    /// One for each function of the old scope.
    pairs: Vec<FunctionPair<'a>>,
    /// The code under proof is not what it was, or nothing tells.
    has_code_changed: bool,
    have_declarations_changed: bool,
    options: OptionChanges,
    /// Sorted.
    pub changes: Vec<ScopeChange>,
}

/// What else bears on whether a difference is a loss.
#[derive(Clone, Copy)]
pub struct Setting<'a, 'r> {
    pub tree: &'a SourceTree,
    /// Another version of a verifier makes other checks.
    pub is_same_verifier: bool,
    /// The verifier's options in this run; empty if they are not known.
    pub options: &'r str,
    /// What the task was in the baseline.
    pub earlier: Option<&'a TaskChange>,
    /// The functions whose contracts some task of this run proves.
    pub proved_contracts: &'a BTreeSet<&'a str>,
}

impl Setting<'_, '_> {
    fn option_changes(&self) -> OptionChanges {
        let before = self.earlier.and_then(TaskChange::latest_run);
        OptionChanges::between(before.map_or("", |run| &run.verifier.options), self.options)
    }

    fn was_proved(&self) -> bool {
        self.earlier.is_some_and(|task| task.open_findings().next().is_none())
    }
}

impl<'a> ScopeDiff<'a> {
    /// A baseline without a scope is one with an empty scope: nothing can be lost from it.
    pub fn new(old: &'a Scope, new: &'a Scope, setting: Setting<'a, '_>) -> Self {
        let subject = if old.files.is_empty() { new.subject_role() } else { old.subject_role() };
        let mut diff = Self {
            old,
            new,
            tree: setting.tree,
            subject,
            pairs: functions::pair(old, new, setting.tree),
            has_code_changed: true,
            have_declarations_changed: true,
            options: setting.option_changes(),
            changes: Vec::new(),
        };
        if diff.knows_sources() {
            let mut files = old.files.iter();
            diff.have_declarations_changed =
                files.any(|it| diff.differs(it, |code| code.declarations));
            diff.has_code_changed = diff.has_changed(|role| role <= subject);
        }
        if *old != Scope::default() {
            diff.changes = [conditions::changes(&diff), losses::changes(&diff, setting)].concat();
            // What an edited assumption does may show in what is no longer reached.
            if diff.changes.iter().any(|change| change.kind == Kind::ReachLost) {
                let edited =
                    diff.changes.iter_mut().filter(|it| it.kind == Kind::AssumptionChanged);
                edited.for_each(|change| change.kind = Kind::AssumptionAdded);
            }
            diff.count_edits_of_failed_checks_as_losses(setting.earlier);
            diff.changes.sort();
            diff.changes.dedup();
        }
        diff
    }

    /// An assertion that failed, and passes as another one, no longer says what it said.
    fn count_edits_of_failed_checks_as_losses(&mut self, earlier: Option<&TaskChange>) {
        for change in self.changes.iter_mut().filter(|it| it.kind == Kind::AssertionChanged) {
            let mut known = earlier.iter().flat_map(|task| task.open_findings());
            if known.any(|finding| evidence::asserts(finding, &change.detail)) {
                change.kind = Kind::AssertionRemoved;
                std::mem::swap(&mut change.subject, &mut change.detail);
            }
        }
    }

    pub fn is_vacuous(&self) -> bool {
        // Once the code under proof is deleted, what remains is all that there is to prove.
        let remains =
            |pair: &FunctionPair<'_>| pair.old.code.role <= self.subject && pair.code().is_some();
        let subject =
            if self.pairs.iter().any(remains) { self.subject } else { self.new.subject_role() };
        self.new.is_vacuous(subject)
    }

    fn knows_sources(&self) -> bool {
        self.old.files.iter().any(|file| self.tree.contains(&file.path))
            || !self.old.files.is_empty() && !self.new.files.is_empty()
    }

    fn differs(&self, file: &FileCode, part: fn(&FileCode) -> u32) -> bool {
        self.tree.file(&file.path).is_none_or(|now| part(&now.code()) != part(file))
    }

    /// Whether any code of the old scope whose role is `wanted` changed, assumptions aside.
    fn has_changed(&self, wanted: impl Fn(Role) -> bool) -> bool {
        let mut files = self.old.files.iter().filter(|file| wanted(file.role));
        let mut functions = self.pairs.iter().filter(|pair| wanted(pair.old.code.role));
        // Only in C does a call's name tell which function it means.
        let is_outlined = |file: &FileCode| {
            !self.pairs.is_empty() && self.tree.file(&file.path).is_some_and(|it| it.is_c())
        };
        functions.any(|pair| !pair.is_stubbed && pair.has_changed())
            || files.any(|file| {
                self.differs(file, |code| code.declarations)
                    || !is_outlined(file) && self.differs(file, |code| code.functions)
            })
    }

    fn pair_named(&self, function: &str) -> Option<&FunctionPair<'a>> {
        self.pairs.iter().find(|pair| pair.old.code.name == function)
    }

    fn is_in_scope(&self, function: &str) -> bool {
        self.pair_named(function)
            .is_some_and(|pair| matches!(pair.new, Successor::InScope(_)) && !pair.is_stubbed)
    }
}
