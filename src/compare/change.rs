//! Which statements a change adds or edits, and whether a proof reaches them.
//!
//! A function that a scope of the baseline has is aligned with its old self. Of any other, the
//! baseline's index tells which statements its file had.

use std::collections::{BTreeMap, BTreeSet};
use std::sync::Arc;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::code_change::{Alignment, CodeChange, Fate, FunctionKey, key};
use crate::model::change::{ChangeReach, ChangedStatement, FileStatements, StatementIndex};
use crate::model::code::{FunctionCode, FunctionText};
use crate::model::diff::{Diff, TaskChange};
use crate::model::names::NameSet;
use crate::model::scope::{FunctionScope, Reach, Scope};
use crate::source::SourceTree;

/// A function in today's sources. Its line tells it from a namesake in another arm of an `#if`.
type Identity<'a> = (FunctionKey<'a>, u32);

/// What the tasks of both runs know of one function of today's sources.
#[derive(Default)]
struct Known<'a> {
    /// This run's tasks that may call it, each with whether it has coverage.
    now: Vec<(&'a FunctionScope, bool)>,
    before: Vec<&'a FunctionText>,
    alignment: Option<&'a Alignment>,
    /// Some task has it as a part of its own text.
    is_proof_code: bool,
    /// A task that had it has no result now.
    lacks_result: bool,
}

struct ChangeFinder<'a> {
    known: FxHashMap<Identity<'a>, Known<'a>>,
    /// The new name of each function that has one.
    renamed: FxHashMap<&'a str, &'a str>,
    earlier: &'a StatementIndex,
}

/// It leaves out tasks whose checks and coverage are unknown, since nothing can be said of their
/// lines.
pub fn index(tasks: &[TaskChange], baseline: Option<&Diff>, tree: &SourceTree) -> StatementIndex {
    let scopes = tasks.iter().filter_map(|task| task.scope.as_ref());
    let paths: BTreeSet<&str> =
        scopes.filter(|scope| tells_of_lines(scope)).flat_map(files_under_proof).collect();
    let statements_of = |path: &str| {
        let digest = tree.file(path)?.code().digest?;
        let file = match baseline.and_then(|baseline| baseline.statement_index.get(path)) {
            Some(earlier) if earlier.digest == digest => earlier.clone(),
            _ => {
                let functions = tree.functions_in(path);
                let texts = functions
                    .iter()
                    .flat_map(|code| &code.statements)
                    .map(|statement| statement.text);
                FileStatements { digest, statements: NameSet::of_hashes(texts.collect()) }
            }
        };
        Some((path.to_owned(), file))
    };
    paths.into_par_iter().filter_map(statements_of).collect()
}

fn tells_of_lines(scope: &Scope) -> bool {
    scope.premises.has_coverage || scope.classes.is_some()
}

fn files_under_proof(scope: &Scope) -> impl Iterator<Item = &str> {
    let subject = scope.subject_role();
    scope.files.iter().filter(move |file| file.role <= subject).map(|file| file.path.as_str())
}

/// Sorted by place. `diff` has its tasks and its index.
pub fn statements(
    diff: &Diff,
    baseline: &Diff,
    code: &CodeChange,
    tree: &SourceTree,
) -> Vec<ChangedStatement> {
    let Some(inventory) = &baseline.inventory else { return Vec::new() };
    let earlier = &baseline.statement_index;
    let is_changed = |path: &str, file: &FileStatements| match earlier.get(path) {
        Some(before) => before.digest != file.digest,
        // If no proof compiled an old file, the baseline does not tell what was in it.
        None => !inventory.source_files.contains(path),
    };
    let files = diff.statement_index.iter().filter(|(path, file)| is_changed(path, file));
    let files: BTreeMap<&str, Vec<Arc<FunctionCode>>> =
        files.map(|(path, _)| (path.as_str(), tree.functions_in(path))).collect();
    if files.is_empty() {
        return Vec::new();
    }
    let change = ChangeFinder::new(diff, baseline, code, earlier);
    let covering = verified_scopes(diff).filter(|scope| scope.premises.has_coverage);
    let covered: FxHashSet<&str> = covering.flat_map(files_under_proof).collect();
    let mut statements = Vec::new();
    for (path, functions) in &files {
        // A file of the code under proof may hold harnesses too.
        let role = tree.roles.of_file(path);
        for code in functions.iter().filter(|code| code.role <= role) {
            statements.extend(change.in_function(code, covered.contains(path)));
        }
    }
    for statement in statements.iter_mut().filter(|statement| statement.is_missed()) {
        let place = &statement.place;
        if tree.file(&place.file).is_some_and(|file| file.is_marked_unchecked(place.line)) {
            statement.reach = ChangeReach::OutsideProofs;
        }
    }
    // A verifier names only lines, so the statements of one line count as one.
    statements.sort();
    statements.dedup_by(|next, first| next.place == first.place);
    statements
}

fn verified_scopes(diff: &Diff) -> impl Iterator<Item = &Scope> {
    diff.tasks.iter().filter(|task| task.has_verdict()).filter_map(|task| task.scope.as_ref())
}

fn identity(code: &FunctionCode) -> Identity<'_> {
    (key(code), code.line())
}

impl<'a> ChangeFinder<'a> {
    fn new(
        diff: &'a Diff,
        baseline: &'a Diff,
        code: &'a CodeChange,
        earlier: &'a StatementIndex,
    ) -> Self {
        let mut change =
            Self { known: FxHashMap::default(), renamed: FxHashMap::default(), earlier };
        for scope in verified_scopes(diff) {
            let subject = scope.subject_role();
            for function in scope.used_functions() {
                let known = change.known.entry(identity(&function.code)).or_default();
                known.now.push((function, scope.premises.has_coverage));
                known.is_proof_code |= function.code.role > subject;
            }
        }
        let without_result = diff.tasks.iter().filter(|task| !task.has_verdict());
        let without_result: FxHashSet<_> = without_result.map(|task| &task.key).collect();
        for task in &baseline.tasks {
            for function in task.scope.iter().flat_map(Scope::used_functions) {
                let Some(successor) = code.successor(&function.code) else { continue };
                if successor.code.name != function.code.name {
                    change.renamed.insert(&function.code.name, &successor.code.name);
                }
                let known = change.known.entry(identity(&successor.code)).or_default();
                known.before.push(&function.text);
                known.alignment = Some(&successor.alignment);
                known.lacks_result |= without_result.contains(&task.key);
            }
        }
        change
    }

    /// `is_covered` says whether a task with coverage compiles its file.
    fn in_function(&self, code: &FunctionCode, is_covered: bool) -> Vec<ChangedStatement> {
        let unknown = Known::default();
        let known = self.known.get(&identity(code)).unwrap_or(&unknown);
        if known.is_proof_code || self.does_the_same(known) {
            return Vec::new();
        }
        let old_texts =
            self.earlier.get(&code.file).map_or(&[][..], |file| file.statements.hashes());
        let is_changed = |index: &usize| match known.alignment {
            Some(alignment) => {
                !matches!(alignment.backward[*index], Some((_, Fate::Kept | Fate::Moved)))
            }
            None => old_texts.binary_search(&code.statements[*index].text).is_err(),
        };
        let statement = |index: usize| ChangedStatement {
            place: code.place_of(index),
            function: code.name.clone(),
            reach: if is_covered { known.reach_of(index) } else { ChangeReach::Unknown },
        };
        code.inner_statements().filter(is_changed).map(statement).collect()
    }

    /// As after a variable was renamed, or a number was given a name.
    fn does_the_same(&self, known: &Known<'_>) -> bool {
        let is_same = |before: &FunctionText, now: &FunctionText| {
            let callees = before
                .calls
                .iter()
                .map(|call| *self.renamed.get(&*call.name).unwrap_or(&&*call.name));
            before.behaviour == now.behaviour
                && before.syntax.meaning() == now.syntax.meaning()
                && callees.eq(now.calls.iter().map(|call| &*call.name))
        };
        let before: FxHashSet<&FunctionText> = known.before.iter().copied().collect();
        let mut now = known.now.iter().map(|(function, _)| &*function.text);
        !known.now.is_empty() && now.all(|now| before.iter().any(|before| is_same(before, now)))
    }
}

impl Known<'_> {
    fn reach_of(&self, statement: usize) -> ChangeReach {
        let covering = || {
            self.now.iter().filter(|(_, has_coverage)| *has_coverage).map(|(function, _)| function)
        };
        let any_says = |reach| covering().any(|function| function.reach[statement] == reach);
        if any_says(Reach::Reached) {
            ChangeReach::Reached
        } else if self.lacks_result || covering().count() < self.now.len() {
            ChangeReach::Unknown
        } else if covering().all(|function| function.count(Reach::Reached) == 0) {
            ChangeReach::OutsideProofs
        } else if any_says(Reach::Unreached) {
            ChangeReach::Missed
        } else {
            // It compiles to nothing, as a declaration or a branch of an `#if` may.
            ChangeReach::Unknown
        }
    }
}
